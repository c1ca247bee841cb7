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
    typedef cub::BlockReduce<int, 128, cub::BLOCK_REDUCE_RAKING> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int sum = op.Sum(i % 999);
    return t ? 0 : sum;
  }());
  row([&] {
    typedef cub::BlockReduce<int, 128, cub::BLOCK_REDUCE_RAKING> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int sum = op.Sum(i % 999, 77);
    return t ? 0 : sum;
  }());
  row([&] {
    typedef cub::BlockReduce<int, 128, cub::BLOCK_REDUCE_RAKING> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int sum = op.Reduce(i, [](int m, int n) { return max(m, n); });
    return t ? 0 : sum;
  }());
  row([&] {
    typedef cub::BlockReduce<int, 128, cub::BLOCK_REDUCE_WARP_REDUCTIONS> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int sum = op.Sum(i % 999);
    return t ? 0 : sum;
  }());
  row([&] {
    typedef cub::BlockReduce<int, 128, cub::BLOCK_REDUCE_WARP_REDUCTIONS> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int sum = op.Sum(i % 999, 77);
    return t ? 0 : sum;
  }());
  row([&] {
    typedef cub::BlockReduce<int, 128, cub::BLOCK_REDUCE_WARP_REDUCTIONS> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int sum = op.Reduce(i, [](int m, int n) { return max(m, n); });
    return t ? 0 : sum;
  }());
  row([&] {
    typedef cub::BlockReduce<float, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    float sum = op.Sum((i % 9999) * 0.1f);
    return t ? 0 : sum;
  }());
  row([&] {
    typedef cub::BlockReduce<cub::KeyValuePair<int, int>, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    auto best = op.Reduce(cub::KeyValuePair<int, int>(t, i % 7), cub::ArgMax());
    return t ? 0 : best.key;
  }());
  row([&] {
    typedef cub::BlockScan<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, all = 0;
    op.ExclusiveSum(v, v);
    return v[0] * 1000003ll + v[1] * 1009 + v[2] + all;
  }());
  row([&] {
    typedef cub::BlockScan<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, all = 0;
    op.InclusiveSum(v, v, all);
    return v[0] * 1000003ll + v[1] * 1009 + v[2] + all;
  }());
  row([&] {
    typedef cub::BlockScan<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, all = 0;
    op.ExclusiveSum(v[0], v[1], all);
    return v[0] * 1000003ll + v[1] * 1009 + v[2] + all;
  }());
  row([&] {
    typedef cub::BlockScan<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, all = 0;
    op.InclusiveScan(v, v, [](int m, int n) { return max(m, n); });
    return v[0] * 1000003ll + v[1] * 1009 + v[2] + all;
  }());
  row([&] {
    typedef cub::BlockScan<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, all = 0;
    op.ExclusiveScan(v, v, -5, [](int m, int n) { return max(m, n); });
    return v[0] * 1000003ll + v[1] * 1009 + v[2] + all;
  }());
  row([&] {
    typedef cub::BlockScan<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int v[3] = {i % 100, j % 100, k % 100}, all = 0;
    op.ExclusiveScan(v[0], v[0], 7, [](int m, int n) { return m + n; }, all);
    return v[0] * 1000003ll + v[1] * 1009 + v[2] + all;
  }());
  row([&] {
    typedef cub::BlockScan<int, 128> C;
    __shared__ typename C::TempStorage room;
    C op(room);
    int o;
    auto before = [](int all) { return all % 5; };
    op.ExclusiveSum(i % 99, o, before);
    return o;
  }());
  row([&] {
    typedef cub::WarpReduce<int, 32> C;
    __shared__ typename C::TempStorage room[128 / 32];
    C op(room[t / 32]);
    int sum = op.Sum(i % 99);
    return t % 32 ? 0 : sum;
  }());
  row([&] {
    typedef cub::WarpReduce<int, 32> C;
    __shared__ typename C::TempStorage room[128 / 32];
    C op(room[t / 32]);
    int sum = op.Sum(i % 99, 5);
    return t % 32 ? 0 : sum;
  }());
  row([&] {
    typedef cub::WarpReduce<int, 32> C;
    __shared__ typename C::TempStorage room[128 / 32];
    C op(room[t / 32]);
    int sum = op.Reduce(i, [](int m, int n) { return max(m, n); });
    return t % 32 ? 0 : sum;
  }());
  row([&] {
    typedef cub::WarpReduce<int, 8> C;
    __shared__ typename C::TempStorage room[128 / 8];
    C op(room[t / 8]);
    int sum = op.Sum(i % 99);
    return t % 8 ? 0 : sum;
  }());
  row([&] {
    typedef cub::WarpReduce<int, 8> C;
    __shared__ typename C::TempStorage room[128 / 8];
    C op(room[t / 8]);
    int sum = op.Sum(i % 99, 5);
    return t % 8 ? 0 : sum;
  }());
  row([&] {
    typedef cub::WarpReduce<int, 8> C;
    __shared__ typename C::TempStorage room[128 / 8];
    C op(room[t / 8]);
    int sum = op.Reduce(i, [](int m, int n) { return max(m, n); });
    return t % 8 ? 0 : sum;
  }());
  row([&] {
    typedef cub::WarpReduce<int> C;
    __shared__ typename C::TempStorage room[128 / 32];
    C op(room[t / 32]);
    int sum = op.HeadSegmentedSum(i % 99, a % 5 == 0);
    return a % 5 ? 0 : sum;
  }());
  row([&] {
    typedef cub::WarpScan<int, 32> C;
    __shared__ typename C::TempStorage room[128 / 32];
    C op(room[t / 32]);
    int o = 0, all = 0;
    op.InclusiveSum(i % 99, o, all);
    return o * 10007 + all;
  }());
  row([&] {
    typedef cub::WarpScan<int, 32> C;
    __shared__ typename C::TempStorage room[128 / 32];
    C op(room[t / 32]);
    int o = 0, all = 0;
    op.ExclusiveSum(i % 99, o);
    return o * 10007 + all;
  }());
  row([&] {
    typedef cub::WarpScan<int, 32> C;
    __shared__ typename C::TempStorage room[128 / 32];
    C op(room[t / 32]);
    int o = 0, all = 0;
    op.ExclusiveScan(i % 99, o, 3, [](int m, int n) { return max(m, n); });
    return o * 10007 + all;
  }());
  row([&] {
    typedef cub::WarpScan<int, 32> C;
    __shared__ typename C::TempStorage room[128 / 32];
    C op(room[t / 32]);
    int o = 0, all = 0;
    o = op.Broadcast(i % 99, 3);
    return o * 10007 + all;
  }());
  row([&] {
    typedef cub::WarpScan<int, 16> C;
    __shared__ typename C::TempStorage room[128 / 16];
    C op(room[t / 16]);
    int o = 0, all = 0;
    op.InclusiveSum(i % 99, o, all);
    return o * 10007 + all;
  }());
  row([&] {
    typedef cub::WarpScan<int, 16> C;
    __shared__ typename C::TempStorage room[128 / 16];
    C op(room[t / 16]);
    int o = 0, all = 0;
    op.ExclusiveSum(i % 99, o);
    return o * 10007 + all;
  }());
  row([&] {
    typedef cub::WarpScan<int, 16> C;
    __shared__ typename C::TempStorage room[128 / 16];
    C op(room[t / 16]);
    int o = 0, all = 0;
    op.ExclusiveScan(i % 99, o, 3, [](int m, int n) { return max(m, n); });
    return o * 10007 + all;
  }());
  row([&] {
    typedef cub::WarpScan<int, 16> C;
    __shared__ typename C::TempStorage room[128 / 16];
    C op(room[t / 16]);
    int o = 0, all = 0;
    o = op.Broadcast(i % 99, 3);
    return o * 10007 + all;
  }());
}
