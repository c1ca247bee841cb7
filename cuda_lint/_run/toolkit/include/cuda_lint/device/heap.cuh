// The heap of kernels. It is one array that is handed out from its start, so nothing checks one block's bounds.

namespace __cl {
constexpr size_t HEAP_BYTES = 256 << 20;
alignas(16) __device__ char heap[HEAP_BYTES];
__device__ unsigned long long heap_used;
// It has no definition, so a run that gets there is refused, by this name.
__device__ void* malloc_of_over_256_MiB_in_all();
}  // namespace __cl

__device__ void* __run_malloc(size_t size) {
  const unsigned long long room = (size + 15) / 16 * 16, start = atomicAdd(&__cl::heap_used, room);
  return start + room <= __cl::HEAP_BYTES ? __cl::heap + start : __cl::malloc_of_over_256_MiB_in_all();
}
__device__ void __run_free(const void*) {}
