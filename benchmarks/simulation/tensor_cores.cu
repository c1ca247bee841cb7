#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

// Each warp makes one 16 by 16 tile, and a block has four side by side.
__global__ void gemm(const half* in, float* out, int n) {
  int row = blockIdx.y * 16, column = (blockIdx.x * 4 + threadIdx.x / 32) * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.0f);
  for (int k = 0; k < n; k += 16) {
    wmma::load_matrix_sync(left, in + row * n + k, n);
    wmma::load_matrix_sync(right, in + k * n + column, n);
    wmma::mma_sync(sum, left, right, sum);
  }
  wmma::store_matrix_sync(out + row * n + column, sum, n, wmma::mem_row_major);
}
