// The host's calls that allocate, free, copy and fill memory.
// provides: cudaMalloc(Managed|Async|Pitch|Host|3D)? cudaHost(Alloc|Register|GetDevicePointer) cudaFree(Async|Host)?
// provides: cudaMem(set|cpy)(2D)?(Async)? cudaMemcpy(To|From)Symbol(Async)? __cl_(device|managed|pinned|heap)
// provides: cudaMemcpy(Kind|Default|(Host|Device)To(Host|Device))

enum { __cl_device, __cl_managed, __cl_pinned, __cl_heap };  // as in `host_operations.Allocator`

#define ALLOCATES(name, allocator) cudaError_t name(void* pointer, size_t bytes, ...) { \
    *(void**)pointer = __cl_host_allocate(bytes, allocator); \
    return 0; \
  }
ALLOCATES(cudaMalloc, __cl_device) ALLOCATES(cudaMallocAsync, __cl_device) ALLOCATES(cudaMallocManaged, __cl_managed)
ALLOCATES(cudaMallocHost, __cl_pinned) ALLOCATES(cudaHostAlloc, __cl_pinned)

// Devices since sm_20 pad each row to 512 bytes.
cudaError_t cudaMallocPitch(void* pointer, size_t* pitch, size_t width, size_t height) {
  *pitch = (width + 511) / 512 * 512;
  return cudaMalloc(pointer, *pitch * height);
}
cudaError_t cudaMalloc3D(cudaPitchedPtr* made, cudaExtent extent) {
  made->xsize = extent.width;
  made->ysize = extent.height;
  return cudaMallocPitch(&made->ptr, &made->pitch, extent.width, extent.height * extent.depth);
}
cudaError_t cudaHostRegister(void* pointer, ...) { __cl_host_register(pointer); return 0; }
cudaError_t cudaHostGetDevicePointer(void* alias, void* pointer, ...) {
  __cl_host_register(*(void**)alias = pointer);
  return 0;
}

#define FREES(name, allocator) cudaError_t name(const void* pointer, ...) { \
    __cl_host_free(pointer, allocator); \
    return 0; \
  }
FREES(cudaFree, __cl_device) FREES(cudaFreeAsync, __cl_device) FREES(cudaFreeHost, __cl_pinned)

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault,
};
#define EXTENT(pitch) (pitch * (height - 1) + width)
#define MOVES(Async) \
  cudaError_t cudaMemcpy##Async(void* target, const void* source, size_t bytes, int kind = cudaMemcpyDefault, ...) { \
    __cl_host_copy(target, bytes, source, bytes, kind); \
    return 0; \
  } \
  cudaError_t cudaMemcpy2D##Async(void* target, size_t to_pitch, const void* source, size_t from_pitch, size_t width, \
                                  size_t height, int kind, ...) { \
    __cl_host_copy(target, EXTENT(to_pitch), source, EXTENT(from_pitch), kind); \
    return 0; \
  } \
  template <class T> \
  cudaError_t cudaMemcpyToSymbol##Async(const T& symbol, const void* source, size_t bytes, size_t offset = 0, ...) { \
    __cl_host_copy((char*)&symbol + offset, bytes, source, bytes, cudaMemcpyDefault); \
    return 0; \
  } \
  template <class T> \
  cudaError_t cudaMemcpyFromSymbol##Async(void* target, const T& symbol, size_t bytes, size_t offset = 0, ...) { \
    __cl_host_copy(target, bytes, (char*)&symbol + offset, bytes, cudaMemcpyDefault); \
    return 0; \
  } \
  cudaError_t cudaMemset##Async(void* target, int byte, size_t bytes, ...) { \
    __cl_host_fill(target, bytes, byte); \
    return 0; \
  } \
  cudaError_t cudaMemset2D##Async(void* target, size_t pitch, int byte, size_t width, size_t height, ...) { \
    __cl_host_fill(target, EXTENT(pitch), byte); \
    return 0; \
  }
MOVES() MOVES(Async)
