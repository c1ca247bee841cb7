// The types and constants of the runtime API.
#pragma once
#include <limits.h>
#include <stddef.h>

#include "vector_types.h"

typedef enum cudaError {
#define __CL_ERROR(name, number, text) name = number,
#include "cuda_lint/errors.h"
#undef __CL_ERROR
} cudaError_t;

typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef struct CUgraph_st* cudaGraph_t;
typedef struct CUgraphNode_st* cudaGraphNode_t;
typedef struct CUgraphExec_st* cudaGraphExec_t;
typedef struct CUmemPoolHandle_st* cudaMemPool_t;
typedef struct cudaArray* cudaArray_t;
typedef const struct cudaArray* cudaArray_const_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
typedef void (*cudaHostFn_t)(void* data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void* data);

#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaEventInterprocess 4
#define cudaEventRecordDefault 0
#define cudaEventWaitDefault 0
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaHostRegisterReadOnly 8
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceMapHost 8
#define cudaDeviceLmemResizeToMax 16
#define cudaArrayDefault 0
#define cudaArrayLayered 1
#define cudaArraySurfaceLoadStore 2
#define cudaArrayTextureGather 8
#define cudaOccupancyDefault 0
#define cudaEnableDefault 0
#define cudaCpuDeviceId (-1)
#define cudaInvalidDeviceId (-2)

// Memory

__CL_ENUM(cudaMemcpyKind, {
  cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault
});
__CL_ENUM(cudaMemoryType,
          {cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged});
__CL_ENUM(cudaMemoryAdvise, {
  cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly, cudaMemAdviseSetPreferredLocation,
  cudaMemAdviseUnsetPreferredLocation, cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy
});
__CL_ENUM(cudaMemLocationType, {cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice, cudaMemLocationTypeHost});
__CL_ENUM(cudaMemPoolAttr, {cudaMemPoolAttrReleaseThreshold = 4});
__CL_STRUCT(cudaMemLocation, { cudaMemLocationType type; int id; });
__CL_STRUCT(cudaPointerAttributes, { cudaMemoryType type; int device; void *devicePointer, *hostPointer; });
__CL_STRUCT(cudaExtent, { size_t width, height, depth; });
__CL_STRUCT(cudaPos, { size_t x, y, z; });
__CL_STRUCT(cudaPitchedPtr, { void* ptr; size_t pitch, xsize, ysize; });
__CL_STRUCT(cudaMemcpy3DParms, {
  cudaArray_t srcArray; cudaPos srcPos; cudaPitchedPtr srcPtr;
  cudaArray_t dstArray; cudaPos dstPos; cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
});

// Textures and surfaces

__CL_ENUM(cudaChannelFormatKind, {
  cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat, cudaChannelFormatKindNone
});
__CL_ENUM(cudaResourceType, {cudaResourceTypeArray, cudaResourceTypeLinear = 2, cudaResourceTypePitch2D});
__CL_ENUM(cudaTextureAddressMode, {
  cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder
});
__CL_ENUM(cudaTextureFilterMode, {cudaFilterModePoint, cudaFilterModeLinear});
__CL_ENUM(cudaTextureReadMode, {cudaReadModeElementType, cudaReadModeNormalizedFloat});
__CL_ENUM(cudaSurfaceBoundaryMode, {cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap});
__CL_STRUCT(cudaChannelFormatDesc, { int x, y, z, w; cudaChannelFormatKind f; });
__CL_STRUCT(cudaResourceDesc, {
  cudaResourceType resType;
  union {
    struct { cudaArray_t array; } array;
    struct { void* devPtr; cudaChannelFormatDesc desc; size_t sizeInBytes; } linear;
    struct { void* devPtr; cudaChannelFormatDesc desc; size_t width, height, pitchInBytes; } pitch2D;
  } res;
});
__CL_STRUCT(cudaTextureDesc, {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode;
  cudaTextureReadMode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned maxAnisotropy;
});
typedef struct cudaResourceViewDesc cudaResourceViewDesc;

// The device

__CL_ENUM(cudaComputeMode, {
  cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited, cudaComputeModeExclusiveProcess
});
__CL_ENUM(cudaLimit, {
  cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize, cudaLimitDevRuntimeSyncDepth,
  cudaLimitDevRuntimePendingLaunchCount, cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize
});
typedef enum cudaDeviceAttr {
#define __CL_ATTRIBUTE(name, number, field) cudaDevAttr##name = number,
#include "cuda_lint/attributes.h"
#undef __CL_ATTRIBUTE
} cudaDeviceAttr;
__CL_STRUCT(cudaUUID_t, { char bytes[16]; });
__CL_STRUCT(cudaDeviceProp, {
  char name[256];
  cudaUUID_t uuid;
  size_t totalGlobalMem, totalConstMem, memPitch, textureAlignment, texturePitchAlignment, surfaceAlignment;
  size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, reservedSharedMemPerBlock;
  int major, minor, multiProcessorCount, warpSize, regsPerBlock, regsPerMultiprocessor;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
  int clockRate, memoryClockRate, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, accessPolicyMaxWindowSize;
  int maxTexture1D, maxTexture1DLinear, maxTexture2D[2], maxTexture3D[3], maxTexture1DLayered[2],
      maxTexture2DLayered[3];
  int deviceOverlap, asyncEngineCount, concurrentKernels, kernelExecTimeoutEnabled, integrated, computeMode;
  int canMapHostMemory, unifiedAddressing, managedMemory, concurrentManagedAccess, pageableMemoryAccess;
  int hostRegisterSupported, canUseHostPointerForRegisteredMem, hostNativeAtomicSupported, memoryPoolsSupported;
  int cooperativeLaunch, cooperativeMultiDeviceLaunch, clusterLaunch, streamPrioritiesSupported;
  int globalL1CacheSupported, localL1CacheSupported, computePreemptionSupported, singleToDoublePrecisionPerfRatio;
  int ECCEnabled, tccDriver, isMultiGpuBoard, pciBusID, pciDeviceID, pciDomainID;
});

// Kernels

__CL_ENUM(cudaFuncCache, {
  cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual
});
__CL_ENUM(cudaSharedMemConfig, {
  cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte
});
__CL_ENUM(cudaSharedCarveout, {
  cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1, cudaSharedmemCarveoutMaxShared = 100
});
__CL_ENUM(cudaFuncAttribute, {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout,
  cudaFuncAttributeNonPortableClusterSizeAllowed = 14, cudaFuncAttributeClusterSchedulingPolicyPreference
});
__CL_STRUCT(cudaFuncAttributes, {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
  int maxDynamicSharedSizeBytes, preferredShmemCarveout;
});
__CL_ENUM(cudaLaunchAttributeID, {
  cudaLaunchAttributeIgnore, cudaLaunchAttributeCooperative = 2, cudaLaunchAttributeClusterDimension = 4,
  cudaLaunchAttributeProgrammaticStreamSerialization = 6, cudaLaunchAttributePriority = 8
});
typedef union cudaLaunchAttributeValue {
  int cooperative, programmaticStreamSerializationAllowed, priority;
  uint3 clusterDim;
} cudaLaunchAttributeValue;
__CL_STRUCT(cudaLaunchAttribute, { cudaLaunchAttributeID id; cudaLaunchAttributeValue val; });
__CL_STRUCT(cudaLaunchConfig_t, {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
});

// Graphs

__CL_ENUM(cudaStreamCaptureMode, {
  cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed
});
__CL_ENUM(cudaStreamCaptureStatus, {
  cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive, cudaStreamCaptureStatusInvalidated
});
__CL_ENUM(cudaGraphExecUpdateResult, {
  cudaGraphExecUpdateSuccess, cudaGraphExecUpdateError, cudaGraphExecUpdateErrorTopologyChanged
});
__CL_STRUCT(cudaGraphExecUpdateResultInfo, {
  cudaGraphExecUpdateResult result;
  cudaGraphNode_t errorNode, errorFromNode;
});
__CL_STRUCT(cudaKernelNodeParams, {
  void* func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
});
__CL_STRUCT(cudaMemsetParams, { void* dst; size_t pitch; unsigned value, elementSize; size_t width, height; });
__CL_STRUCT(cudaHostNodeParams, { cudaHostFn_t fn; void* userData; });

// Libraries

__CL_ENUM(cudaDataType_t, {
  CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_8I, CUDA_C_32F, CUDA_C_64F, CUDA_R_32I = 10, CUDA_R_16BF = 14
});
typedef cudaDataType_t cudaDataType;
__CL_ENUM(cudaDriverEntryPointQueryResult, {cudaDriverEntryPointSuccess, cudaDriverEntryPointSymbolNotFound});
