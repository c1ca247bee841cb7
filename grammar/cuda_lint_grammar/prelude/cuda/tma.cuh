// libcu++'s experimental functions for bulk and tensor copies.
// provides cuda::device::experimental: cp_async_bulk_\w+ fence_proxy_async_shared_cta

namespace cuda::device::experimental {

template <class Barrier>
void cp_async_bulk_global_to_shared(void* target, const void* source, unsigned size, Barrier& barrier) {
  __cl_bulk_copy(target, source, size, &barrier, 0, 0, 0);
}
void cp_async_bulk_shared_to_global(void* target, const void* source, unsigned size) {
  __cl_bulk_copy(target, source, size, nullptr, 0, 0, 0);
}

#define LIST(...) __VA_ARGS__
#define TENSOR(n, parameters, position) \
  template <class Barrier> \
  void cp_async_bulk_tensor_##n##d_global_to_shared(void* tile, const void* map, LIST parameters, Barrier& barrier) { \
    __cl_copy_tensor(tile, map, &barrier, 0, 0, LIST position); \
  } \
  void cp_async_bulk_tensor_##n##d_shared_to_global(const void* map, LIST parameters, const void* tile) { \
    __cl_copy_tensor(tile, map, nullptr, 0, 0, LIST position); \
  }
TENSOR(1, (int x), (x))
TENSOR(2, (int x, int y), (x, y))
TENSOR(3, (int x, int y, int z), (x, y, z))
TENSOR(4, (int x, int y, int z, int w), (x, y, z, w))
TENSOR(5, (int x, int y, int z, int w, int v), (x, y, z, w, v))

void fence_proxy_async_shared_cta() { __cl_proxy_fence(); }
void cp_async_bulk_commit_group() { __cl_bulk_commit(); }
template <int Newest> void cp_async_bulk_wait_group_read() { __cl_bulk_wait(Newest, true); }

}  // namespace cuda::device::experimental
