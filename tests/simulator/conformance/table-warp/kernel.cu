// Each row of `out` is one expression, on edge cases and random numbers.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
namespace cg = cooperative_groups;
typedef unsigned long long Word;

// The bits of a result. Which NaN it is does not count.
template <class T>
__device__ Word bits(T value) {
  return (Word)value;
}
__device__ Word bits(float value) { return value != value ? ~0ull : __float_as_uint(value); }
__device__ Word bits(double value) { return value != value ? ~0ull : __double_as_longlong(value); }
__device__ Word bits(__half value) { return bits(__half2float(value)); }
__device__ Word bits(__nv_bfloat16 value) { return bits(__bfloat162float(value)); }
__device__ Word bits(__half2 value) { return bits(value.x) << 32 | (unsigned)bits(value.y); }
__device__ Word bits(__nv_bfloat162 value) { return bits(value.x) << 32 | (unsigned)bits(value.y); }

#define PTX(T, constraint, text, ...)                 \
  [&] {                                               \
    T o;                                              \
    asm volatile(text : constraint(o) : __VA_ARGS__); \
    return o;                                         \
  }()

__global__ void table(const unsigned* words, const float* floats, const double* doubles, Word* out) {
  int t = threadIdx.x;
  unsigned a = words[t], b = words[128 + t], c = words[256 + t];
  int i = a, j = b, k = c;
  unsigned short s = a;
  Word U = (Word)a << 32 | c, V = t & 1 ? b : (Word)b << 32 | a;
  long long L = U, M = V;
  float x = floats[t], y = floats[128 + t], z = floats[256 + t];
  double d = doubles[t], e = doubles[128 + t];
  __half h = __float2half(x), g = __float2half(y), f = __float2half(z);
  __half2 h2 = __halves2half2(h, f), g2 = __halves2half2(g, h), f2 = __halves2half2(f, g);
  __nv_bfloat16 p = __float2bfloat16(x), q = __float2bfloat16(y), r = __float2bfloat16(z);
  __nv_bfloat162 p2 = __halves2bfloat162(p, r), q2 = __halves2bfloat162(q, p), r2 = __halves2bfloat162(r, q);
  auto row = [&](auto value) {
    out[t] = bits(value);
    out += 128;
  };

  row(__shfl_sync(~0u, a, b % 40, 32));
  row(__shfl_sync(~0u, a, b % 32, 8));
  row(__shfl_sync(~0u, U, 3, 4));
  row(__shfl_sync(~0u, d, 9, 16));
  row(__shfl_sync(~0u, h2, k, 32));
  row(__shfl_up_sync(~0u, a, b % 40, 32));
  row(__shfl_up_sync(~0u, a, b % 32, 8));
  row(__shfl_up_sync(~0u, U, 3, 4));
  row(__shfl_up_sync(~0u, d, 9, 16));
  row(__shfl_up_sync(~0u, h2, k, 32));
  row(__shfl_down_sync(~0u, a, b % 40, 32));
  row(__shfl_down_sync(~0u, a, b % 32, 8));
  row(__shfl_down_sync(~0u, U, 3, 4));
  row(__shfl_down_sync(~0u, d, 9, 16));
  row(__shfl_down_sync(~0u, h2, k, 32));
  row(__shfl_xor_sync(~0u, a, b % 40, 32));
  row(__shfl_xor_sync(~0u, a, b % 32, 8));
  row(__shfl_xor_sync(~0u, U, 3, 4));
  row(__shfl_xor_sync(~0u, d, 9, 16));
  row(__shfl_xor_sync(~0u, h2, k, 32));
  row(__ballot_sync(~0u, a & 1));
  row(__match_any_sync(~0u, a % 5));
  row(__match_any_sync(~0u, U % 3));
  row([&] {
    int all;
    return __match_all_sync(~0u, t / 32, &all) + all;
  }());
  row(__uni_sync(~0u, t < 40));
  row(__reduce_add_sync(~0u, a));
  row(__reduce_min_sync(~0u, i));
  row(__reduce_max_sync(~0u, a));
  row(__reduce_and_sync(~0u, a));
  row(__reduce_or_sync(~0u, a));
  row(__reduce_xor_sync(~0u, a));
  row(__reduce_add_sync(0xffu << (t & 24), a));
  row(cg::tiled_partition<4>(cg::this_thread_block()).shfl(a, b % 4));
  row(cg::tiled_partition<4>(cg::this_thread_block()).shfl_up(a, 3));
  row(cg::tiled_partition<4>(cg::this_thread_block()).shfl_down(a, 2));
  row(cg::tiled_partition<4>(cg::this_thread_block()).shfl_xor(a, 3));
  row(cg::tiled_partition<4>(cg::this_thread_block()).ballot(a & 1));
  row(cg::tiled_partition<4>(cg::this_thread_block()).any(a % 7 == 0));
  row(cg::tiled_partition<4>(cg::this_thread_block()).all(a & 3));
  row(cg::tiled_partition<4>(cg::this_thread_block()).match_any(a % 3));
  row(cg::tiled_partition<4>(cg::this_thread_block()).meta_group_rank());
  row(cg::tiled_partition<4>(cg::this_thread_block()).meta_group_size());
  row(cg::tiled_partition<16>(cg::this_thread_block()).shfl(a, b % 4));
  row(cg::tiled_partition<16>(cg::this_thread_block()).shfl_up(a, 3));
  row(cg::tiled_partition<16>(cg::this_thread_block()).shfl_down(a, 2));
  row(cg::tiled_partition<16>(cg::this_thread_block()).shfl_xor(a, 3));
  row(cg::tiled_partition<16>(cg::this_thread_block()).ballot(a & 1));
  row(cg::tiled_partition<16>(cg::this_thread_block()).any(a % 7 == 0));
  row(cg::tiled_partition<16>(cg::this_thread_block()).all(a & 3));
  row(cg::tiled_partition<16>(cg::this_thread_block()).match_any(a % 3));
  row(cg::tiled_partition<16>(cg::this_thread_block()).meta_group_rank());
  row(cg::tiled_partition<16>(cg::this_thread_block()).meta_group_size());
  row(cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), i, cg::less<int>()));
  row(cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), i, cg::greater<int>()));
  row(cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), i, cg::bit_xor<int>()));
  row(cg::inclusive_scan(cg::tiled_partition<8>(cg::this_thread_block()), i, cg::plus<int>()));
  row(cg::exclusive_scan(cg::tiled_partition<8>(cg::this_thread_block()), i, cg::plus<int>()));
  row([&] {
    auto part = cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), int(a % 3));
    return part.thread_rank() * 100 + part.size();
  }());
  row([&] {
    auto part = cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), int(a % 3));
    return part.shfl(a, 0);
  }());
  row([&] {
    auto part = cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), int(a % 3));
    return part.ballot(b & 1);
  }());
  row([&] {
    auto part = cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), int(a % 3));
    return cg::reduce(part, a, cg::plus<unsigned>());
  }());
  row([&] {
    auto part = cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), int(a % 3));
    return cg::inclusive_scan(part, a);
  }());
  row([&] {
    auto part = cg::binary_partition(cg::tiled_partition<32>(cg::this_thread_block()), bool(a & 1));
    return part.thread_rank() * 100 + part.size();
  }());
  row([&] {
    auto part = cg::binary_partition(cg::tiled_partition<32>(cg::this_thread_block()), bool(a & 1));
    return part.shfl(a, 0);
  }());
  row([&] {
    auto part = cg::binary_partition(cg::tiled_partition<32>(cg::this_thread_block()), bool(a & 1));
    return part.ballot(b & 1);
  }());
  row([&] {
    auto part = cg::binary_partition(cg::tiled_partition<32>(cg::this_thread_block()), bool(a & 1));
    return cg::reduce(part, a, cg::plus<unsigned>());
  }());
  row([&] {
    auto part = cg::binary_partition(cg::tiled_partition<32>(cg::this_thread_block()), bool(a & 1));
    return cg::inclusive_scan(part, a);
  }());
  row(PTX(unsigned, "=r", "shfl.sync.up.b32 %0, %1, %2, 0, -1;", "r"(a), "r"(b % 8)));
  row(PTX(unsigned, "=r", "shfl.sync.up.b32 %0, %1, %2, 0x1800, -1;", "r"(a), "r"(b % 8)));
  row(PTX(unsigned, "=r", "shfl.sync.down.b32 %0, %1, %2, 0x181f, -1;", "r"(a), "r"(b % 8)));
  row(PTX(unsigned, "=r", "shfl.sync.bfly.b32 %0, %1, %2, 31, -1;", "r"(a), "r"(b % 8)));
  row(PTX(unsigned, "=r", "shfl.sync.idx.b32 %0, %1, %2, 0x101f, -1;", "r"(a), "r"(b % 8)));
}
