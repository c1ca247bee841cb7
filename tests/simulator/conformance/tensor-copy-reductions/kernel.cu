// The stores add to what is there.
#include <cuda.h>
#include <cuda/ptx>

namespace ptx = cuda::ptx;

// Loads one box and dumps the tile, then stores the tile to another box.
template <int Rank>
__device__ void round_trip(const CUtensorMap* map, const int (&from)[Rank], const int (&to)[Rank], unsigned bytes,
                           int offset, unsigned*& out) {
  __shared__ alignas(1024) unsigned tile[512];
  __shared__ uint64_t landed;
  for (int i = threadIdx.x; i < 512; i += 32) tile[i] = 0x11111111;
  if (threadIdx.x == 0) ptx::mbarrier_init(&landed, 1);
  ptx::fence_proxy_async();
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &landed, bytes);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile + offset / 4, map, from, &landed);
  }
  bool has_landed = false;
  for (int tries = 0; tries < 100000 && !has_landed; ++tries) has_landed = ptx::mbarrier_test_wait_parity(&landed, 0);
  for (int i = threadIdx.x; i < 512; i += 32) out[i] = has_landed ? tile[i] : ~tile[i];
  out += 512;
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::cp_reduce_async_bulk_tensor(ptx::space_global, ptx::space_shared, ptx::op_add, map, to, tile + offset / 4);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
  }
  __syncthreads();
}

#define MAP const __grid_constant__ CUtensorMap
__global__ void boxes(MAP whole, MAP real, MAP halves, unsigned* out) {
  round_trip<2>(&whole, {0, 0}, {24, 1}, 128, 0, out);
  round_trip<2>(&real, {0, 0}, {8, 6}, 128, 0, out);
  round_trip<2>(&halves, {0, 0}, {8, 1}, 64, 0, out);
}
