// Prints the code that each call returns.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) do { __VA_ARGS__; show(#__VA_ARGS__, cudaGetLastError()); } while (0)
static void show(const char* call, cudaError_t code) { printf("%s: %s\n", call, cudaGetErrorName(code)); }

__device__ int table[4];
__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void store(int* to) { *to = 1; }
__global__ void check(int n) { assert(n); }
__global__ void trap() { __trap(); }
__global__ void greet() { printf("from the device\n"); }

static void memory() {
  int host[8] = {}, *device, *other, *pinned, *managed;
  void* none = host;
  size_t size;
  SHOW(cudaMalloc(&none, 0));
  printf("null: %d\n", none == nullptr);
  SHOW(cudaMallocManaged(&none, 0));
  SHOW(cudaMallocHost(&none, 0));
  SHOW(cudaMalloc((void**)nullptr, 4));
  SHOW(cudaMalloc(&device, 16));
  SHOW(cudaMalloc(&other, 16));
  SHOW(cudaMallocHost(&pinned, 16));
  SHOW(cudaMallocManaged(&managed, 16));
  SHOW(cudaMemset(device, 0, 16));
  SHOW(cudaMemcpy(device, host, 32, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device, 32, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, pinned, 32, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 16, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 16, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(host, device, 16, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(other, device, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(other, device, 16, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 16, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(pinned, device, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, pinned, 16, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(host, host + 4, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(managed, host, 16, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 16, (cudaMemcpyKind)7));
  SHOW(cudaMemcpy(nullptr, host, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, nullptr, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 4, host, 8, 8, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(device, 0, 32));
  SHOW(cudaMemset(host, 0, 16));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemcpyToSymbol(table, host, 32));
  SHOW(cudaMemcpyToSymbol(host, host, 4));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaGetSymbolSize(&size, host));
  SHOW(cudaHostGetDevicePointer(&none, host, 0));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostRegister(host, sizeof host, 0));
  SHOW(cudaHostRegister(host, sizeof host, 0));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaMemPrefetchAsync(device, 16, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0));
  SHOW(cudaFree(host));
  SHOW(cudaFree(device + 1));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(other));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaFree(device));
  SHOW(cudaFree(device));
  SHOW(cudaMemcpy(device, host, 16, cudaMemcpyHostToDevice));
}

static void launches() {
  LAUNCH(nothing<<<1, 2048>>>());
  LAUNCH(nothing<<<1, dim3(64, 32)>>>());
  LAUNCH(nothing<<<1, dim3(1, 1, 128)>>>());
  LAUNCH(nothing<<<0, 1>>>());
  LAUNCH(nothing<<<1, 0>>>());
  LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
  LAUNCH(nothing<<<1, 1, 49153>>>());
  LAUNCH(bounded<<<1, 128>>>());
  SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
  LAUNCH(nothing<<<1, 1, 2048>>>());
  SHOW(cudaLaunchCooperativeKernel((void*)nothing, 100000, 1024, nullptr));
}

static void streams() {
  cudaStream_t stream, second;
  cudaEvent_t timed, untimed;
  cudaGraph_t graph;
  float time;
  int host, *device;
  cudaMalloc(&device, 4);
  cudaStreamCreate(&stream);
  cudaStreamCreate(&second);
  cudaEventCreate(&timed);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  SHOW(cudaEventQuery(timed));
  SHOW(cudaEventSynchronize(timed));
  SHOW(cudaStreamWaitEvent(stream, timed));
  cudaEventRecord(timed);
  cudaEventRecord(untimed);
  cudaDeviceSynchronize();
  SHOW(cudaEventElapsedTime(&time, timed, untimed));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaStreamDestroy(0));
  SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamEndCapture(stream, &graph));
#define CAPTURED(...) \
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); \
  SHOW(__VA_ARGS__); \
  SHOW(cudaMemsetAsync(device, 0, 4, stream)); \
  SHOW(cudaStreamEndCapture(stream, &graph));
  CAPTURED(cudaStreamSynchronize(stream))
  CAPTURED(cudaDeviceSynchronize())
  CAPTURED(cudaMalloc(&device, 4))
  cudaMalloc(&device, 4);
  CAPTURED(cudaMemcpy(device, &host, 4, cudaMemcpyHostToDevice))
  CAPTURED(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal))
  CAPTURED((cudaEventRecord(untimed, stream), cudaStreamWaitEvent(second, untimed), cudaMemsetAsync(device, 0, 4, second)))
}

static void after_failure() {
  int* device;
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaMalloc(&device, 4));
  LAUNCH(nothing<<<1, 1>>>());
  SHOW(cudaSetDevice(0));
  SHOW(cudaDeviceReset());
}

int main(int, char** argv) {
  const auto is = [&](const char* name) { return !strcmp(argv[1], name); };
  int* device;
  if (is("memory")) memory();
  if (is("launches")) launches();
  if (is("streams")) streams();
  if (is("null")) store<<<1, 1>>>(nullptr), after_failure();
  if (is("misaligned")) cudaMalloc(&device, 8), store<<<1, 1>>>((int*)((char*)device + 1)), after_failure();
  if (is("assertion")) check<<<1, 1>>>(0), after_failure();
  if (is("trap")) trap<<<1, 1>>>(), after_failure();
  if (is("exit")) greet<<<1, 1>>>(), puts("from the host");
}
