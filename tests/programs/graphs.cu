// Streams, events and graphs, all rightly ordered.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

__global__ void add(int* values, int step, int term) { values[threadIdx.x * step] += term; }
__global__ void sum(const int* values, int* total) { atomicAdd(total, values[threadIdx.x]); }
static void CUDART_CB note(void* total) { printf("noted %d\n", *(int*)total); }
static void CUDART_CB called(cudaStream_t, cudaError_t status, void* total) { printf("called %d %d\n", status, *(int*)total); }

int main() {
  int *values, *total, *managed, *own = (int*)aligned_alloc(4096, 4096);
  cudaStream_t even, odd;
  cudaEvent_t fork, join;
  cudaStreamCreate(&even);
  cudaStreamCreateWithFlags(&odd, cudaStreamNonBlocking);
  cudaEventCreate(&fork);
  cudaEventCreate(&join);
  cudaMallocHost(&total, sizeof *total);
  cudaMallocManaged(&managed, 64 * sizeof(int));
  cudaMallocAsync(&values, 64 * sizeof(int), even);
  cudaMemsetAsync(values, 0, 64 * sizeof(int), even);
  *total = 0;

  // Two streams share every word's neighbours, and the host works on the same page meanwhile.
  add<<<1, 16, 0, even>>>(managed, 2, 1);
  add<<<1, 16, 0, odd>>>(managed + 1, 2, 2);
  managed[40] = 5;
  cudaStreamSynchronize(odd);
  printf("odd %d\n", managed[31]);
  sum<<<1, 64>>>(managed, total);
  cudaStreamAddCallback(0, called, total, 0);
  cudaStreamSynchronize(0);

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(even, cudaStreamCaptureModeGlobal);
  cudaEventRecord(fork, even);
  cudaStreamWaitEvent(odd, fork);
  add<<<1, 32, 0, even>>>(values, 2, 1);
  add<<<1, 32, 0, odd>>>(values + 1, 2, 10);
  cudaEventRecord(join, odd);
  cudaStreamWaitEvent(even, join);
  sum<<<1, 64, 0, even>>>(values, total);
  cudaLaunchHostFunc(even, note, total);
  cudaStreamEndCapture(even, &graph);
  cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  for (int round = 0; round < 2; ++round) cudaGraphLaunch(executable, even);
  cudaStreamSynchronize(even);

  cudaHostRegister(own, 4096, cudaHostRegisterMapped);
  cudaGraphNode_t fill, kernel, copy;
  cudaGraphCreate(&graph, 0);
  int step = 1, term = 3;
  void* arguments[] = {&values, &step, &term};
  cudaKernelNodeParams launch = {(void*)add, 1, 64, 0, arguments, nullptr};
  const cudaMemsetParams pattern = {values, 0, 1000, 4, 64, 1};
  cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch);
  cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern);
  cudaGraphAddDependencies(graph, &fill, &kernel,
#if CUDART_VERSION >= 13000
                           nullptr,
#endif
                           1);
  cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, own, values, 64 * sizeof(int), cudaMemcpyDeviceToHost);
  cudaGraphInstantiate(&executable, graph, 0);
  for (term = 4; term < 6; ++term) {
    cudaGraphLaunch(executable, odd);
    cudaEventRecord(join, odd);
    cudaEventSynchronize(join);
    printf("built %d\n", own[63]);
    cudaGraphExecKernelNodeSetParams(executable, kernel, &launch);
  }
  add<<<1, 1>>>(own + 63, 1, 7);
  cudaFreeAsync(values, even);
  cudaDeviceSynchronize();
  printf("registered %d, %s\n", own[63], cudaGetErrorName(cudaGetLastError()));
}
