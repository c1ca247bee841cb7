// The parts of the host's runtime API that decide how a kernel is launched.
// provides: cu(Launch(Cooperative)?Kernel|FuncSetAttribute) CU_FUNC_ATTRIBUTE_MAX_DYN\w+ cudaGetFuncBySymbol
// provides: cudaFunction_t cudaFuncSetAttribute cudaSuccess cudaError(_t)?
// provides: cudaLaunch(Kernel|KernelExC?|CooperativeKernel|Config_t|Attribute\w*) cudaFuncAttribute\w+ cudaDevAttr\w+
// provides: cudaStream_t cudaDeviceProp cudaGetDeviceProperties cudaDeviceGetAttribute cudaOccupancyMax\w+
// provides: cudaKernelNodeParams cudaGraphAddKernelNode __cl_launch_configured (make_)?cuda(Extent|Pos|PitchedPtr)

typedef int cudaError_t, cudaError;
typedef void* cudaStream_t;
constexpr int cudaSuccess = 0;

struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };
cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
cudaPitchedPtr make_cudaPitchedPtr(void* ptr, size_t pitch, size_t x, size_t y) { return {ptr, pitch, x, y}; }

enum { cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout };
cudaError_t cudaFuncSetAttribute(const void* kernel, int attribute, int value) {
  return attribute == cudaFuncAttributeMaxDynamicSharedMemorySize ? __cl_host_opt_in(kernel, value) : 0;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void* arguments, size_t bytes = 0, ...) {
  __cl_launch(kernel, grid, block, arguments, bytes, false);
  return 0;
}
cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void* arguments, size_t bytes = 0,
                                        ...) {
  __cl_launch(kernel, grid, block, arguments, bytes, true);
  return 0;
}

typedef void* cudaFunction_t;
cudaError_t cudaGetFuncBySymbol(void* function, const void* kernel) { *(const void**)function = kernel; return 0; }
enum { CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = cudaFuncAttributeMaxDynamicSharedMemorySize };
template <class Function> int cuFuncSetAttribute(Function kernel, int attribute, int value) {
  return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
#define BY_DRIVER(name, is_cooperative) \
  template <class Function, class Stream> \
  int name(Function kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, \
           unsigned bytes, Stream, void* arguments, ...) { \
    __cl_launch((const void*)kernel, dim3(gx, gy, gz), dim3(bx, by, bz), arguments, bytes, is_cooperative); \
    return 0; \
  }
BY_DRIVER(cuLaunchKernel, false) BY_DRIVER(cuLaunchCooperativeKernel, true)

enum { cudaLaunchAttributeCooperative = 2, cudaLaunchAttributeClusterDimension = 4 };
struct cudaLaunchAttribute {
  int id;
  union { int cooperative; uint3 clusterDim; } val;
};
struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
};
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void* arguments) {
  size_t bytes = config->dynamicSmemBytes;
  bool is_cooperative = false;
  dim3 cluster;
  for (constexpr int at : 4) {
    if (at < config->numAttrs) {
      const cudaLaunchAttribute& each = config->attrs[at];
      if (each.id == cudaLaunchAttributeCooperative) is_cooperative = each.val.cooperative;
      if (each.id == cudaLaunchAttributeClusterDimension) cluster = each.val.clusterDim;
    }
  }
  if (is_cooperative) __cl_launch(kernel, config->gridDim, config->blockDim, arguments, bytes, true, cluster);
  else __cl_launch(kernel, config->gridDim, config->blockDim, arguments, bytes, false, cluster);
  return 0;
}
template <class... Parameters>
cudaError_t __cl_launch_configured(const cudaLaunchConfig_t* config, const void* kernel, Parameters... arguments) {
  void* addresses[] = {&arguments..., nullptr};
  return cudaLaunchKernelExC(config, kernel, addresses);
}
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...), Arguments... values) {
  return __cl_launch_configured<Parameters...>(config, kernel, values...);
}

struct cudaKernelNodeParams {
  void* func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
};
template <class Node, class Graph, class Earlier>
cudaError_t cudaGraphAddKernelNode(Node, Graph, Earlier, size_t, const cudaKernelNodeParams* node) {
  __cl_host_defer();
  return cudaLaunchKernel(node->func, node->gridDim, node->blockDim, node->kernelParams, node->sharedMemBytes);
}

// Occupancy depends on registers, which only the compiler knows. One block always fits, and code has to work with that.
#define OCCUPANCY(suffix) \
  template <class Kernel> \
  cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor##suffix(int* blocks, Kernel, ...) { \
    *blocks = __cl_host_device_limit(cudaDevAttrMultiProcessorCount) > 0; \
    return 0; \
  } \
  template <class Kernel> \
  cudaError_t cudaOccupancyMaxPotentialBlockSize##suffix(int* grid, int* threads, Kernel, size_t = 0, int most = 0) { \
    *grid = __cl_host_device_limit(cudaDevAttrMultiProcessorCount); \
    *threads = __cl_min(__cl_unknown<int>("the block size from {}") + 31 & ~31, most ? most : 1024); \
    return 0; \
  }
OCCUPANCY() OCCUPANCY(WithFlags)

// In the order of `devices.QUERIES`.
enum {
  cudaDevAttrComputeCapabilityMajor,
  cudaDevAttrComputeCapabilityMinor,
  cudaDevAttrMultiProcessorCount,
  cudaDevAttrMaxThreadsPerBlock,
  cudaDevAttrMaxThreadsPerMultiProcessor,
  cudaDevAttrMaxSharedMemoryPerBlock,
  cudaDevAttrMaxSharedMemoryPerBlockOptin,
  cudaDevAttrMaxSharedMemoryPerMultiprocessor,
  cudaDevAttrWarpSize,
  cudaDevAttrMaxBlockDimX,
  cudaDevAttrMaxBlockDimY,
  cudaDevAttrMaxBlockDimZ,
  cudaDevAttrMaxGridDimX,
  cudaDevAttrMaxGridDimY,
  cudaDevAttrMaxGridDimZ,
};
cudaError_t cudaDeviceGetAttribute(int* value, int attribute, ...) {
  const int fixed[] = {32, 1024, 1024, 64, INT_MAX, 65535, 65535};
  *value = attribute < cudaDevAttrWarpSize ? __cl_host_device_limit(attribute) : fixed[attribute - cudaDevAttrWarpSize];
  return 0;
}
struct cudaDeviceProp {
  int major, minor, multiProcessorCount, maxThreadsPerBlock, maxThreadsPerMultiProcessor;
  size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
  int warpSize, maxThreadsDim[3], maxGridSize[3];
};
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, ...) {
#define LIMIT(n) __cl_host_device_limit(n)
  *properties = {LIMIT(0), LIMIT(1), LIMIT(2), LIMIT(3), LIMIT(4), LIMIT(5), LIMIT(6), LIMIT(7),
                 32, {1024, 1024, 64}, {INT_MAX, 65535, 65535}};
  return 0;
}
