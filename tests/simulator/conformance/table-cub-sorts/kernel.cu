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
    typedef cub::BlockRadixSort<int, 128, 3, int> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, w[3] = {t, t + 1000, t + 2000};
    op.Sort(v, w);
    return v[0] * 1000003ll + v[1] * 1009 + v[2] + w[1] * 77;
  }());
  row([&] {
    typedef cub::BlockRadixSort<int, 128, 3, int> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, w[3] = {t, t + 1000, t + 2000};
    op.SortDescending(v, w);
    return v[0] * 1000003ll + v[1] * 1009 + v[2] + w[1] * 77;
  }());
  row([&] {
    typedef cub::BlockRadixSort<int, 128, 3, int> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, w[3] = {t, t + 1000, t + 2000};
    op.SortBlockedToStriped(v, w);
    return v[0] * 1000003ll + v[1] * 1009 + v[2] + w[1] * 77;
  }());
  row([&] {
    typedef cub::BlockRadixSort<int, 128, 3, int> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, w[3] = {t, t + 1000, t + 2000};
    op.SortDescendingBlockedToStriped(v, w);
    return v[0] * 1000003ll + v[1] * 1009 + v[2] + w[1] * 77;
  }());
  row([&] {
    typedef cub::BlockRadixSort<int, 128, 3, int> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, w[3] = {t, t + 1000, t + 2000};
    op.Sort(v, w, 2, 5);
    return v[0] * 1000003ll + v[1] * 1009 + v[2] + w[1] * 77;
  }());
  row([&] {
    typedef cub::BlockRadixSort<float, 128, 2> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    float v[2] = {x == x ? x : 1, y == y ? y : 2};
    op.Sort(v);
    return v[1];
  }());
  row([&] {
    typedef cub::BlockMergeSort<int, 128, 3> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100};
    op.Sort(v, [](int m, int n) { return m > n; });
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
  row([&] {
    typedef cub::WarpMergeSort<int, 3, 16> C;
    __shared__ typename C::TempStorage room[128 / 16];
    C op(room[t / 16]);
    int v[3] = {i % 100, j % 100, k % 100};
    op.Sort(v, [](int m, int n) { return m < n; });
    return v[0] * 1000003ll + v[1] * 1009 + v[2];
  }());
}
