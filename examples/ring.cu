// A ring of two stages. One warp fills them by bulk copies, and four others sum what lands.
// The consumers hand a stage back before they have read it, so the next copy may land under them.
#include <cuda/ptx>

namespace ptx = cuda::ptx;
constexpr int STAGES = 2, WIDTH = 128, BYTES = WIDTH * sizeof(float);

__global__ void sum_rows(const float* rows, float* sums, int count) {
  __shared__ alignas(16) float tile[STAGES][WIDTH];
  __shared__ uint64_t full[STAGES], empty[STAGES];
  int t = threadIdx.x;
  if (t < STAGES) {
    ptx::mbarrier_init(&full[t], 1);
    ptx::mbarrier_init(&empty[t], WIDTH);
    ptx::fence_proxy_async();
  }
  __syncthreads();

  if (t == WIDTH) {
    for (int row = 0; row < count; ++row) {
      int stage = row % STAGES, lap = row / STAGES;
      while (!ptx::mbarrier_try_wait_parity(&empty[stage], (lap & 1) ^ 1)) {}
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full[stage], BYTES);
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile[stage], rows + row * WIDTH, BYTES, &full[stage]);
    }
  } else if (t < WIDTH) {
    float sum = 0;
    for (int row = 0; row < count; ++row) {
      int stage = row % STAGES, lap = row / STAGES;
      while (!ptx::mbarrier_try_wait_parity(&full[stage], lap & 1)) {}
      ptx::mbarrier_arrive(&empty[stage]);
      sum += tile[stage][t];
    }
    sums[t] = sum;
  }
}

void run(const float* rows, float* sums) { sum_rows<<<1, WIDTH + 32>>>(rows, sums, 6); }
