// Errors, and what a program can ask or tell of its one device.
#include <stdio.h>

#include "cuda.h"
#include "remote.h"

using __cl::recorded;

namespace {

__thread cudaError_t lastError = cudaSuccess;
unsigned deviceFlags = cudaDeviceMapHost;
size_t limits[] = {1024, 8650752, 8 << 20, 2, 2048, 64, 0};  // by cudaLimit
constexpr int GREATEST_PRIORITY = -5;

cudaError_t ofDevice(int device) { return recorded(device ? cudaErrorInvalidDevice : cudaSuccess); }

template <class T> cudaError_t give(T* to, T value) {
  if (to) *to = value;
  return recorded(to ? cudaSuccess : cudaErrorInvalidValue);
}

// Clocks, buses and caches are not simulated. They have plausible values, since programs divide by them.
cudaDeviceProp describe() {
  __cl::Limits target = {};
  __clLimits(&target);
  cudaDeviceProp p = {};
  snprintf(p.name, sizeof p.name, "%s", target.name);
  p.major = target.major, p.minor = target.minor, p.multiProcessorCount = target.sms;
  p.totalGlobalMem = target.memory, p.totalConstMem = 65536, p.memPitch = INT_MAX;
  p.sharedMemPerBlock = target.sharedPerBlock, p.sharedMemPerBlockOptin = target.sharedOptIn;
  p.sharedMemPerMultiprocessor = target.sharedPerSm, p.reservedSharedMemPerBlock = p.major >= 8 ? 1024 : 0;
  p.regsPerBlock = target.registersPerBlock, p.regsPerMultiprocessor = target.registersPerSm;
  p.maxThreadsPerMultiProcessor = target.threadsPerSm, p.maxBlocksPerMultiProcessor = target.blocksPerSm;
  p.warpSize = 32, p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = 1024, p.maxThreadsDim[2] = 64;
  p.maxGridSize[0] = p.major < 3 ? 65535 : INT_MAX, p.maxGridSize[1] = p.maxGridSize[2] = 65535;
  p.textureAlignment = p.surfaceAlignment = 512, p.texturePitchAlignment = 32;
  p.maxTexture1D = p.maxTexture2D[0] = 131072, p.maxTexture2D[1] = 65536, p.maxTexture1DLinear = 1 << 28;
  p.maxTexture3D[0] = p.maxTexture3D[1] = p.maxTexture3D[2] = 16384;
  p.maxTexture1DLayered[0] = p.maxTexture2DLayered[0] = p.maxTexture2DLayered[1] = 32768;
  p.maxTexture1DLayered[1] = p.maxTexture2DLayered[2] = 2048;
  p.clockRate = p.memoryClockRate = 1000000, p.memoryBusWidth = 256, p.l2CacheSize = 4 << 20;
  p.asyncEngineCount = p.singleToDoublePrecisionPerfRatio = 2;
  p.deviceOverlap = p.concurrentKernels = p.streamPrioritiesSupported = p.computePreemptionSupported = 1;
  p.canMapHostMemory = p.unifiedAddressing = p.managedMemory = p.concurrentManagedAccess = 1;
  p.hostRegisterSupported = p.canUseHostPointerForRegisteredMem = p.memoryPoolsSupported = 1;
  p.globalL1CacheSupported = p.localL1CacheSupported = 1;
  p.cooperativeLaunch = p.major >= 6, p.clusterLaunch = p.major >= 9;
  return p;
}

const cudaDeviceProp& properties() {
  static const cudaDeviceProp described = describe();
  return described;
}

}  // namespace

cudaError_t __cl::recorded(int error) { return error ? lastError = cudaError_t(error) : cudaSuccess; }

cudaError_t cudaPeekAtLastError() { return lastError; }

cudaError_t cudaGetLastError() {
  const cudaError_t error = lastError;
  lastError = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) {
#define __CL_ERROR(name, number, text) if (error == name) return #name;
#include "cuda_lint/errors.h"
#undef __CL_ERROR
  return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
#define __CL_ERROR(name, number, text) if (error == name) return text;
#include "cuda_lint/errors.h"
#undef __CL_ERROR
  return "unrecognized error code";
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* to, int device) {
  return device ? ofDevice(device) : give(to, properties());
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (device) return ofDevice(device);
#define __CL_ATTRIBUTE(name, number, field) if (attribute == number) return give(value, int(properties().field));
#include "cuda_lint/attributes.h"
#undef __CL_ATTRIBUTE
  return recorded(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return limit < sizeof limits / sizeof *limits ? give(value, limits[limit]) : recorded(cudaErrorUnsupportedLimit);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  if (limit >= sizeof limits / sizeof *limits) return recorded(cudaErrorUnsupportedLimit);
  limits[limit] = value;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = GREATEST_PRIORITY;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) { return give(count, 1); }
cudaError_t cudaGetDevice(int* device) { return give(device, 0); }
cudaError_t cudaSetDevice(int device) { return ofDevice(device); }
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return give(device, 0); }
cudaError_t cudaGetDeviceFlags(unsigned* flags) { return give(flags, deviceFlags); }
cudaError_t cudaSetDeviceFlags(unsigned flags) { return give(&deviceFlags, flags | cudaDeviceMapHost); }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return cudaSuccess; }
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cudaSuccess; }
cudaError_t cudaDeviceCanAccessPeer(int* can, int a, int b) { return a | b ? ofDevice(a | b) : give(can, 0); }
cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) { return recorded(cudaErrorInvalidDevice); }
cudaError_t cudaDriverGetVersion(int* version) { return give(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return give(version, CUDART_VERSION); }
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long,
                                    cudaDriverEntryPointQueryResult* result) {
  if (strcmp(name, "cuTensorMapEncodeTiled")) return __clRefuse(name);
  if (result) *result = cudaDriverEntryPointSuccess;
  return give(function, (void*)cuTensorMapEncodeTiled);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned, unsigned long long flags,
                                             cudaDriverEntryPointQueryResult* result) {
  return cudaGetDriverEntryPoint(name, function, flags, result);
}
