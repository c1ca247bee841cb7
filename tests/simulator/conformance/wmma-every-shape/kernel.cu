// For each shape and type: which row and column each lane holds in fragment.x, and a product of the fragments.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
#include <type_traits>

using namespace nvcuda::wmma;

// Fills the tile with each element's row, or with its column, and gives what the fragment then holds.
template <class T, class Use, int M, int N, int K, class Element, class Layout>
__device__ void positions(void* room, short*& out) {
  constexpr bool by_rows = !std::is_same_v<Layout, col_major>;
  fragment<Use, M, N, K, Element, Layout> f;
  T* tile = (T*)room;
  for (int axis = 0; axis < 2; ++axis, out += 512) {
    for (int i = threadIdx.x; i < 1024; i += 32) tile[i] = (T)(float)((axis == 0) == by_rows ? i / 32 : i % 32);
    __syncwarp();
    if constexpr (std::is_same_v<Use, accumulator>) load_matrix_sync(f, tile, 32, mem_row_major);
    else load_matrix_sync(f, tile, 32);
    for (int i = 0; i < f.num_elements; ++i) out[threadIdx.x * 16 + i] = (float)f.x[i];
    __syncwarp();
  }
}

template <int M, int N, int K, class T, class Sum, class LayoutA, class LayoutB>
__device__ void product(const void* values, int stride, double*& out) {
  fragment<matrix_a, M, N, K, T, LayoutA> a;
  fragment<matrix_b, M, N, K, T, LayoutB> b;
  fragment<accumulator, M, N, K, Sum> c;
  using Stored = typename decltype(a)::storage_element_type;
  __shared__ __align__(32) Sum sums[256];
  load_matrix_sync(a, (const Stored*)values, stride);
  load_matrix_sync(b, (const Stored*)((const char*)values + 2048), stride);
  fill_fragment(c, 1);
  mma_sync(c, a, b, c);
  store_matrix_sync(sums, c, M, mem_col_major);
  __syncwarp();
  for (int i = threadIdx.x; i < M * N; i += 32) out[i] = (double)(float)sums[i];
  __syncwarp();
  out += 256;
}

template <int M, int N, int K, class T, class Sum, class Element = T>
__device__ void shape(void* room, const void* values, short*& places, double*& sums) {
  positions<T, matrix_a, M, N, K, Element, row_major>(room, places);
  positions<T, matrix_a, M, N, K, Element, col_major>(room, places);
  positions<T, matrix_b, M, N, K, Element, row_major>(room, places);
  positions<T, matrix_b, M, N, K, Element, col_major>(room, places);
  positions<Sum, accumulator, M, N, K, Sum, void>(room, places);
  product<M, N, K, Element, Sum, col_major, row_major>(values, 32, sums);
}

template <int M, int N>
__device__ void every_type(void* room, const char* pools, short*& places, double*& sums) {
  shape<M, N, 16, half, half>(room, pools, places, sums);
  shape<M, N, 16, __nv_bfloat16, float>(room, pools + 4096, places, sums);
  shape<M, N, 16, signed char, int>(room, pools + 4 * 4096, places, sums);
}

__global__ void shapes(const unsigned char* bytes, short* places, double* sums) {
  __shared__ __align__(32) double room[1024];
  const char* pools = (const char*)bytes;
  every_type<16, 16>(room, pools, places, sums);
  every_type<32, 8>(room, pools, places, sums);
  every_type<8, 32>(room, pools, places, sums);
  shape<16, 16, 8, float, float, precision::tf32>(room, pools + 2 * 4096, places, sums);
  shape<8, 8, 4, double, double>(room, pools + 5 * 4096, places, sums);

  fragment<matrix_a, 8, 8, 32, experimental::precision::s4, row_major> a4;
  fragment<matrix_b, 8, 8, 32, experimental::precision::s4, col_major> b4;
  fragment<accumulator, 8, 8, 32, int> c4;
  load_matrix_sync(a4, pools + 4 * 4096, 64);
  load_matrix_sync(b4, pools + 4 * 4096 + 1024, 32);
  fill_fragment(c4, 0);
  mma_sync(c4, a4, b4, c4);
  sums[threadIdx.x] = c4.x[0], sums[32 + threadIdx.x] = c4.x[1];

  fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major> a1;
  fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major> b1;
  fragment<accumulator, 8, 8, 128, int> c1;
  load_matrix_sync(a1, pools + 4 * 4096, 256);
  load_matrix_sync(b1, pools + 4 * 4096 + 1024, 128);
  fill_fragment(c1, 0);
  bmma_sync(c1, a1, b1, c1);
  sums[64 + threadIdx.x] = c1.x[0];
  bmma_sync(c1, a1, b1, c1, experimental::bmmaBitOpAND);
  sums[96 + threadIdx.x] = c1.x[1];
}
