// Launches, and questions about a kernel.
#include <alloca.h>
#include <stdlib.h>

#include "remote.h"

using namespace __cl;

namespace {

constexpr size_t END = ~size_t(0);
constexpr size_t MOST_PARAMETER_BYTES = 32768;
constexpr size_t MOST_PARAMETERS = 1024;
constexpr int TYPICAL_REGISTERS = 32;  // only NVIDIA's compiler knows the real number

struct Stub {
  const Kernel* kernel;
  size_t sizes[MOST_PARAMETERS];
};

__thread const Configuration* innermost = nullptr;
__thread Stub* asked = nullptr;

// Learns what a stub stands for by calling it. It then takes only the addresses of its parameters, so it does not
// matter that it gets none, as long as the stack has room where they would be.
__attribute__((noinline)) cudaError_t ask(const void* address, Stub& stub) {
  stub.kernel = nullptr;
  char* volatile room = (char*)alloca(MOST_PARAMETER_BYTES);
  asked = &stub;
  if (address) ((void (*)())address)();
  asked = nullptr;
  room[0] = 0;
  return recorded(stub.kernel ? cudaSuccess : cudaErrorInvalidDeviceFunction);
}

cudaError_t start(const Kernel* kernel, const cudaLaunchConfig_t& with, const void* const* arguments,
                  const size_t* sizes) {
  Launch made = {kernel, {with.gridDim.x, with.gridDim.y, with.gridDim.z},
                 {with.blockDim.x, with.blockDim.y, with.blockDim.z}, {}, with.dynamicSmemBytes};
  for (const cudaLaunchAttribute* each = with.attrs; each != with.attrs + with.numAttrs; ++each) {
    const uint3 cluster = each->val.clusterDim;
    if (each->id == cudaLaunchAttributeCooperative) made.isCooperative = each->val.cooperative != 0;
    if (each->id != cudaLaunchAttributeClusterDimension) continue;
    made.cluster[0] = cluster.x, made.cluster[1] = cluster.y, made.cluster[2] = cluster.z;
  }
  for (const size_t* size = sizes; *size != END; ++size) made.argumentBytes += sizeof *size + *size;
  char* at = (char*)alloca(made.argumentBytes);
  made.arguments = at;
  for (; *sizes != END; at += sizeof *sizes + *sizes, ++sizes, ++arguments) {
    memcpy(at, sizes, sizeof *sizes);
    if (*sizes) memcpy(at + sizeof *sizes, *arguments, *sizes);
  }
  return __clLaunch(&made, with.stream);
}

}  // namespace

Configuration::Configuration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream)
    : sizes{grid, block, sharedBytes, stream}, outer(innermost) {
  innermost = this;
}

Configuration::~Configuration() { innermost = outer; }

void __cl::enter(const Kernel& kernel, const void* const* arguments, const size_t* sizes) {
  if (asked) {
    asked->kernel = &kernel;
    for (size_t at = 0; at < MOST_PARAMETERS && (asked->sizes[at] = sizes[at]) != END;) ++at;
  } else if (innermost) {
    start(&kernel, innermost->sizes, arguments, sizes);
  } else {
    recorded(cudaErrorMissingConfiguration);
  }
}

cudaError_t __cl::launch(const void* kernel, const cudaLaunchConfig_t& configuration, void** arguments) {
  Stub stub;
  if (const cudaError_t error = ask(kernel, stub)) return error;
  return start(stub.kernel, configuration, arguments, stub.sizes);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* configuration, const void* kernel, void** arguments) {
  return launch(kernel, *configuration, arguments);
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) {
  return launch(kernel, {grid, block, sharedBytes, stream}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                                        cudaStream_t stream) {
  cudaLaunchAttribute cooperative = {cudaLaunchAttributeCooperative, {1}};
  return launch(kernel, {grid, block, sharedBytes, stream, &cooperative, 1}, arguments);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* to, const void* kernel) {
  Stub stub;
  KernelLimits limits;
  if (const cudaError_t error = ask(kernel, stub)) return error;
  if (const cudaError_t error = __clKernelLimits(&limits, stub.kernel)) return error;
  *to = {};
  to->sharedSizeBytes = limits.staticShared, to->maxDynamicSharedSizeBytes = limits.dynamicShared;
  to->maxThreadsPerBlock = limits.threads, to->ptxVersion = to->binaryVersion = limits.architecture;
  to->numRegs = TYPICAL_REGISTERS, to->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  Stub stub;
  if (const cudaError_t error = ask(kernel, stub)) return error;
  return attribute == cudaFuncAttributeMaxDynamicSharedMemorySize ? __clOptIn(stub.kernel, value) : __clCheck();
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache) {
  Stub stub;
  return ask(kernel, stub);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                          size_t sharedBytes) {
  Stub stub;
  if (const cudaError_t error = ask(kernel, stub)) return error;
  return __clOccupancy(blocks, stub.kernel, threads, sharedBytes);
}
