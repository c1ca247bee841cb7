// Tensor maps, with the conditions under which the driver refuses one.
#include "cuda.h"
#include "remote.h"

namespace {

constexpr unsigned ENCODED = 0x7e4503a9;  // the prelude's `__cl_encoded`
constexpr unsigned ELEMENT_BYTES[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};

}  // namespace

CUresult cuInit(unsigned flags) { return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS; }

CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = error ? "CUDA_ERROR_INVALID_VALUE" : "CUDA_SUCCESS";
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = cudaGetErrorString(cudaError_t(error));
  return CUDA_SUCCESS;
}

CUresult cuTensorMapEncodeTiled __CL_ENCODE_TILED {
  if (interleave) __clRefuse("an interleaved tensor map");
  bool isSound = dimensions >= 1 && dimensions <= 5 && address && (uint64_t)address % 16 == 0;
  const unsigned rowBytes = isSound ? box[0] * ELEMENT_BYTES[element] : 0;
  isSound = isSound && rowBytes % 16 == 0 && (!swizzle || rowBytes <= 16u << swizzle);
  *map = {address};
  for (unsigned axis = 0; axis < 5 && isSound; ++axis) {
    const bool isUsed = axis < dimensions;
    isSound = !isUsed || (sizes[axis] - 1 < 1ull << 32 && box[axis] - 1 < 256 && steps[axis] - 1 < 8);
    isSound = isSound && (!isUsed || !axis || (strides[axis - 1] % 16 == 0 && strides[axis - 1] < 1ull << 40));
    map->sizes[axis] = isUsed ? sizes[axis] : 1;
    map->box[axis] = isUsed ? box[axis] : 1;
    map->steps[axis] = isUsed ? steps[axis] : 1;
    if (isUsed && axis) map->strides[axis - 1] = strides[axis - 1];
  }
  map->element = element, map->dimensions = dimensions, map->swizzle = swizzle, map->fills_with_nan = fill;
  map->mark = isSound ? ENCODED : 0;
  return isSound ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address) {
  map->address = address;
  return CUDA_SUCCESS;
}
