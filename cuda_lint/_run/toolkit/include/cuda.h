// Of the driver's interface, only what programs of the runtime use beside it: tensor maps.
#pragma once
#include <stdint.h>

#include "host_defines.h"

#define CUDA_VERSION 13000
#define CUDAAPI

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef unsigned long long CUdeviceptr;
typedef struct CUstream_st* CUstream;
__CL_ENUM(CUresult, {CUDA_SUCCESS, CUDA_ERROR_INVALID_VALUE});

#define __CL_TYPE(name) CU_TENSOR_MAP_DATA_TYPE_##name
__CL_ENUM(CUtensorMapDataType, {
  __CL_TYPE(UINT8), __CL_TYPE(UINT16), __CL_TYPE(UINT32), __CL_TYPE(INT32), __CL_TYPE(UINT64), __CL_TYPE(INT64),
  __CL_TYPE(FLOAT16), __CL_TYPE(FLOAT32), __CL_TYPE(FLOAT64), __CL_TYPE(BFLOAT16), __CL_TYPE(FLOAT32_FTZ),
  __CL_TYPE(TFLOAT32), __CL_TYPE(TFLOAT32_FTZ)
});
__CL_ENUM(CUtensorMapInterleave, {
  CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_INTERLEAVE_16B, CU_TENSOR_MAP_INTERLEAVE_32B
});
__CL_ENUM(CUtensorMapSwizzle, {
  CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_SWIZZLE_64B, CU_TENSOR_MAP_SWIZZLE_128B
});
__CL_ENUM(CUtensorMapL2promotion, {
  CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_L2_PROMOTION_L2_64B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
  CU_TENSOR_MAP_L2_PROMOTION_L2_256B
});
__CL_ENUM(CUtensorMapFloatOOBfill, {
  CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA
});

// The fields are those of the front end's `prelude/cuda/tensor_map.cuh`.
typedef struct __align__(64) CUtensorMap {
  void* address;
  uint64_t sizes[5], strides[4];
  unsigned short box[5];
  unsigned char steps[5], element, dimensions, swizzle, fills_with_nan;
  unsigned mark;
} CUtensorMap;

__CL_BEGIN_C

CUresult cuInit(unsigned flags);
CUresult cuGetErrorName(CUresult error, const char** name);
CUresult cuGetErrorString(CUresult error, const char** text);
#define __CL_ENCODE_TILED                                                                                          \
  (CUtensorMap * map, CUtensorMapDataType element, cuuint32_t dimensions, void* address, const cuuint64_t* sizes,  \
   const cuuint64_t* strides, const cuuint32_t* box, const cuuint32_t* steps, CUtensorMapInterleave interleave,    \
   CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill)
CUresult cuTensorMapEncodeTiled __CL_ENCODE_TILED;
CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address);
typedef CUresult(*PFN_cuTensorMapEncodeTiled) __CL_ENCODE_TILED;
typedef PFN_cuTensorMapEncodeTiled PFN_cuTensorMapEncodeTiled_v12000;

__CL_END_C
