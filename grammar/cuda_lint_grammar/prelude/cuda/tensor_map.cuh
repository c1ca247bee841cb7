// Tensor maps. The real one is opaque. This one keeps what the host encoded as plain fields, which the copies read.
// provides: CUtensorMap\w* CU_TENSOR_MAP_\w+ cuTensorMap(EncodeTiled|ReplaceAddress) cuuint(32|64)_t __cl_copy_tensor
// provides: __cl_encoded

typedef unsigned cuuint32_t;
typedef unsigned long cuuint64_t;

#define TYPE(name) CU_TENSOR_MAP_DATA_TYPE_##name
enum CUtensorMapDataType {
  TYPE(UINT8), TYPE(UINT16), TYPE(UINT32), TYPE(INT32), TYPE(UINT64), TYPE(INT64), TYPE(FLOAT16), TYPE(FLOAT32),
  TYPE(FLOAT64), TYPE(BFLOAT16), TYPE(FLOAT32_FTZ), TYPE(TFLOAT32), TYPE(TFLOAT32_FTZ), TYPE(16U4_ALIGN8B),
  TYPE(16U4_ALIGN16B), TYPE(16U6_ALIGN16B)
};
#define NAME(name) CU_TENSOR_MAP_##name
enum CUtensorMapInterleave { NAME(INTERLEAVE_NONE), NAME(INTERLEAVE_16B), NAME(INTERLEAVE_32B) };
enum CUtensorMapSwizzle {
  NAME(SWIZZLE_NONE), NAME(SWIZZLE_32B), NAME(SWIZZLE_64B), NAME(SWIZZLE_128B), NAME(SWIZZLE_128B_ATOM_32B),
  NAME(SWIZZLE_128B_ATOM_32B_FLIP_8B), NAME(SWIZZLE_128B_ATOM_64B)
};
enum CUtensorMapL2promotion {
  NAME(L2_PROMOTION_NONE), NAME(L2_PROMOTION_L2_64B), NAME(L2_PROMOTION_L2_128B), NAME(L2_PROMOTION_L2_256B)
};
enum CUtensorMapFloatOOBfill { NAME(FLOAT_OOB_FILL_NONE), NAME(FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA) };

// Each array has an entry for each dimension, the contiguous one first. `strides`, in bytes, start with the second.
struct alignas(64) CUtensorMap {
  void* address;
  unsigned long sizes[5], strides[4];
  unsigned short box[5];
  unsigned char steps[5], element, dimensions, swizzle, fills_with_nan;
  unsigned mark;
};
typedef CUtensorMap CUtensorMap_st;
constexpr unsigned __cl_encoded = 0x7e4503a9;  // which made-up contents are unlikely to hold

int cuTensorMapEncodeTiled(CUtensorMap* map, int element, unsigned dimensions, void* address, const cuuint64_t* sizes,
                           const cuuint64_t* strides, const cuuint32_t* box, const cuuint32_t* steps, int interleave,
                           int swizzle, int promotion, int fill) {
  map->address = address;
  for (constexpr int axis : 5) {
    map->sizes[axis] = axis < dimensions ? sizes[axis] : 1;
    map->box[axis] = axis < dimensions ? box[axis] : 1;
    map->steps[axis] = axis < dimensions ? steps[axis] : 1;
  }
  for (constexpr int axis : 4) map->strides[axis] = axis + 1 < dimensions ? strides[axis] : 0;
  map->element = element;
  map->dimensions = dimensions;
  map->swizzle = swizzle;
  map->fills_with_nan = fill;
  map->mark = interleave ? 0 : __cl_encoded;
  return 0;
}
int cuTensorMapReplaceAddress(CUtensorMap* map, void* address) {
  map->address = address;
  return 0;
}

// With no barrier, it stores the tile, or combines it with the tensor by the IR's reduction of that number.
#define FIVE(name) map.name[0], map.name[1], map.name[2], map.name[3], map.name[4]
void __cl_copy_tensor(const void* tile, const void* tensor_map, void* barrier, unsigned ranks, int reduction, int x,
                      int y = 0, int z = 0, int w = 0, int v = 0) {
  const CUtensorMap& map = *(const CUtensorMap*)tensor_map;
  __cl_tensor_copy(tile, barrier, ranks, reduction, map.address, map.mark == __cl_encoded, map.element, map.dimensions,
                   map.swizzle, map.fills_with_nan, FIVE(sizes), 0, map.strides[0], map.strides[1], map.strides[2],
                   map.strides[3], FIVE(box), FIVE(steps), x, y, z, w, v);
}
