// Each row of `out` is one expression, on edge cases and random numbers.
#include <cub/block/block_shuffle.cuh>
#include <cub/cub.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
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

  row([&] {
    typedef cub::BlockExchange<int, 128, 3> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100};
    op.StripedToBlocked(v, v);
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockExchange<int, 128, 3> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100};
    op.BlockedToStriped(v, v);
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockExchange<int, 128, 3> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100};
    op.WarpStripedToBlocked(v, v);
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockExchange<int, 128, 3> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100};
    op.BlockedToWarpStriped(v, v);
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockExchange<int, 128, 3> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, to[3] = {383 - t, t, 128 + t};
    op.ScatterToBlocked(v, v, to);
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockExchange<int, 128, 3> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, to[3] = {383 - t, t, 128 + t};
    op.ScatterToStriped(v, v, to);
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockLoad<int, 128, 3, cub::BLOCK_LOAD_DIRECT> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3];
    op.Load((const int*)words, v, 300, -1);
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockLoad<int, 128, 3, cub::BLOCK_LOAD_STRIPED> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3];
    op.Load((const int*)words, v, 300, -1);
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockLoad<int, 128, 3, cub::BLOCK_LOAD_VECTORIZE> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3];
    op.Load((const int*)words, v, 300, -1);
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockLoad<int, 128, 3, cub::BLOCK_LOAD_TRANSPOSE> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3];
    op.Load((const int*)words, v, 300, -1);
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockLoad<int, 128, 3, cub::BLOCK_LOAD_WARP_TRANSPOSE> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3];
    op.Load((const int*)words, v, 300, -1);
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockDiscontinuity<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int w[3] = {i & 1, j & 1, k & 1}, v[3];
    op.FlagHeads(v, w, [](int m, int n) { return m != n; });
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockDiscontinuity<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int w[3] = {i & 1, j & 1, k & 1}, v[3];
    op.FlagTails(v, w, [](int m, int n) { return m != n; });
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockAdjacentDifference<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int w[3] = {i % 99, j % 99, k % 99}, v[3];
    op.SubtractLeft(w, v, [](int m, int n) { return m - n; });
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockAdjacentDifference<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int w[3] = {i % 99, j % 99, k % 99}, v[3];
    op.SubtractRight(w, v, [](int m, int n) { return m - n; });
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::BlockShuffle<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int o = -1;
    op.Offset(i, o, 5);
    return o;
  }());
  row([&] {
    typedef cub::BlockShuffle<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int o = -1;
    op.Offset(i, o, -3);
    return o;
  }());
  row([&] {
    typedef cub::BlockShuffle<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int o = -1;
    op.Rotate(i, o, 7);
    return o;
  }());
  row([&] {
    typedef cub::BlockHistogram<unsigned char, 128, 2, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    __shared__ unsigned bins[128];
    unsigned char v[2] = {(unsigned char)(a % 128), (unsigned char)(b % 64)};
    op.Histogram(v, bins);
    __syncthreads();
    return bins[t];
  }());
}
