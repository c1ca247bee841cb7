// Each function is run by its name. `expect` marks a finding's own line, and `also` another line that it must show.
#include <cstdio>
#include <cstring>
#include <cooperative_groups.h>
#include <cublas_v2.h>
#include <unistd.h>

__global__ void fill(int* values) { values[threadIdx.x] = threadIdx.x; }  // also: fill

static int* allocated(int count) {
  int* made;
  cudaMalloc(&made, count * sizeof(int));  // also: allocated
  return made;
}

__global__ void overrun(int* values) {
  values[threadIdx.x + 1] = 0;  // expect: in_kernels global-out-of-bounds launch allocated
}
__global__ void total(int* sum) {
  atomicAdd(sum, 1);  // expect: in_kernels global-uninitialized
}
__global__ void after_free(int* values) {
  *values = 1;  // expect: in_kernels invalid-pointer freed
}
__global__ void scatter(const int* places, int* out) {
  out[places[threadIdx.x] / 2] = threadIdx.x;  // expect: in_kernels global-race
}
__global__ void tolerated(int* out) {
  *out = threadIdx.x;  // cuda-lint: ignore[global-race] any thread's number will do
}
__global__ void unchanged(int* values) {
  const int neighbour = values[threadIdx.x ^ 32];
  values[threadIdx.x] = values[threadIdx.x];
  values[64 + threadIdx.x] = neighbour;
}
static void in_kernels() {
  int *values = allocated(128), *stale = allocated(1);
  fill<<<1, 128>>>(values);
  unchanged<<<1, 64>>>(values);
  scatter<<<1, 64>>>(values, allocated(64));
  for (int round = 0; round < 3; ++round) overrun<<<1, 128>>>(values);  // also: launch
  total<<<1, 1>>>(allocated(1));
  cudaFree(stale);  // also: freed
  after_free<<<1, 1>>>(stale);
  tolerated<<<1, 64>>>(values);
}

struct List { int* items; };
__global__ void first_item(const List* list, int* out) {
  *out = list->items[0];  // expect: shallow_copy invalid-pointer
}
static void shallow_copy() {
  int items[1] = {1};
  List list = {items}, *copy = (List*)allocated(2);
  cudaMemcpy(copy, &list, sizeof list, cudaMemcpyHostToDevice);
  first_item<<<1, 1>>>(copy, allocated(1));
}

static void on_host() {
  int host[8], *values = allocated(4);
  cudaMemcpy(host, values, 16, cudaMemcpyDeviceToHost);  // expect: on_host global-uninitialized
  cudaMemset(values, 0, sizeof host);                    // expect: on_host invalid-copy allocated
  cudaMemcpy(host, values, 16, cudaMemcpyHostToDevice);  // expect: on_host invalid-copy
  fill<<<1, 2048>>>(values);                             // expect: on_host block-limit
  cublasHandle_t handle;
  cublasCreate(&handle);
  const float two = 2;
  cublasSscal(handle, 5, &two, (float*)values, 1);  // expect: on_host global-out-of-bounds
  cudaFree(values);
  cudaFree(values);  // expect: on_host invalid-pointer
}

__global__ void produce(int* values) { values[threadIdx.x] = 1; }  // also: produce
__global__ void consume(const int* values, int* out) {
  out[threadIdx.x] = values[2 * threadIdx.x + 31];  // expect: streams stream-race produce
}
__managed__ int answer[1];
static void streams() {
  cudaStream_t first, second;
  cudaEvent_t too_early;
  cudaStreamCreate(&first);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreate(&too_early);
  int *values = allocated(128), *pinned;
  cudaMallocHost(&pinned, 4 * sizeof(int));
  cudaMemset(values, 0, 128 * sizeof(int));
  cudaDeviceSynchronize();
  cudaEventRecord(too_early, first);
  produce<<<1, 32, 0, first>>>(values);
  cudaStreamWaitEvent(second, too_early);
  consume<<<1, 32, 0, second>>>(values, allocated(32));
  cudaDeviceSynchronize();

  cudaMemcpyAsync(values, pinned, 4 * sizeof(int), cudaMemcpyHostToDevice, first);  // also: upload
  const int read_only = *(volatile int*)pinned;
  pinned[3] = read_only;  // expect: streams stream-race upload
  fill<<<1, 1>>>(answer);
  printf("%d\n", answer[0]);  // expect: streams stream-race fill
}

__global__ void branch(int* value) {
  *value += 1;  // expect: graph stream-race
}
static void graph() {
  int* value = allocated(1);
  cudaMemset(value, 0, sizeof *value);
  void* arguments[] = {&value};
  const cudaKernelNodeParams launch = {(void*)branch, 1, 1, 0, arguments, nullptr};
  cudaGraph_t both;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  cudaGraphCreate(&both, 0);
  for (int count = 0; count < 2; ++count) cudaGraphAddKernelNode(&node, both, nullptr, 0, &launch);
  cudaGraphInstantiate(&executable, both);
  cudaGraphLaunch(executable, 0);
}

__global__ void meet() {
  cooperative_groups::this_grid().sync();  // expect: not_cooperative cross-block-wait
}
static void not_cooperative() {
  cudaLaunchCooperativeKernel(meet, 2, 32, nullptr);
  meet<<<2, 32>>>();
}

static void dereference() {
  int host[4], *values = allocated(4);
  memcpy(host, values, getpid() ? sizeof host : 1);  // expect: dereference invalid-pointer allocated
}

static void crash() { *(volatile int*)nullptr = 1; }

__device__ int mystery();
__global__ void unsupported(int* out) { *out = mystery(); }
static void refused() {
  printf("kept\n");
  unsupported<<<1, 1>>>(allocated(1));
  printf("lost\n");
}

__global__ void wait_for_host(volatile int* flag) {
  while (!*flag) {}
}
static void handshake() {
  int* flag;
  cudaMallocHost(&flag, sizeof *flag);
  *flag = 0;
  wait_for_host<<<1, 1>>>(flag);
  *flag = 1;
}

__global__ void count_for_ever(unsigned long long* count) {
  while (++*count) {}
}
static void endless() {
  int* count = allocated(2);
  cudaMemset(count, 0, 8);
  printf("started\n");
  fflush(stdout);
  count_for_ever<<<1, 1>>>((unsigned long long*)count);
}

int main(int, char** argv) {
#define CASE(name) if (!strcmp(argv[1], #name)) name();
  CASE(in_kernels) CASE(shallow_copy) CASE(on_host) CASE(streams) CASE(graph) CASE(dereference) CASE(crash)
  CASE(refused) CASE(handshake) CASE(endless) CASE(not_cooperative)
}
