// Each row of `out` is one expression, on edge cases and random numbers.
#include <cuda/atomic>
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
    __shared__ int cell[128];
    cell[t] = i;
    int* at = cell + t;
    auto old = atomicAdd(at, j);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ int cell[128];
    cell[t] = i;
    int* at = cell + t;
    auto old = atomicSub(at, j);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ int cell[128];
    cell[t] = i;
    int* at = cell + t;
    auto old = atomicMin(at, j);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ int cell[128];
    cell[t] = i;
    int* at = cell + t;
    auto old = atomicMax(at, j);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ int cell[128];
    cell[t] = i;
    int* at = cell + t;
    auto old = atomicAnd(at, j);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ int cell[128];
    cell[t] = i;
    int* at = cell + t;
    auto old = atomicOr(at, j);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ int cell[128];
    cell[t] = i;
    int* at = cell + t;
    auto old = atomicXor(at, j);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ int cell[128];
    cell[t] = i;
    int* at = cell + t;
    auto old = atomicExch(at, j);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ unsigned cell[128];
    cell[t] = a;
    unsigned* at = cell + t;
    auto old = atomicInc(at, b);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ unsigned cell[128];
    cell[t] = a;
    unsigned* at = cell + t;
    auto old = atomicDec(at, b);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ unsigned cell[128];
    cell[t] = a;
    unsigned* at = cell + t;
    auto old = atomicMin(at, b);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ unsigned cell[128];
    cell[t] = a;
    unsigned* at = cell + t;
    auto old = atomicMax(at, b);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ unsigned cell[128];
    cell[t] = a % 4;
    unsigned* at = cell + t;
    auto old = atomicInc(at, b % 4);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ unsigned cell[128];
    cell[t] = a % 4;
    unsigned* at = cell + t;
    auto old = atomicDec(at, b % 4);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ Word cell[128];
    cell[t] = U;
    Word* at = cell + t;
    auto old = atomicAdd(at, V);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ Word cell[128];
    cell[t] = U;
    Word* at = cell + t;
    auto old = atomicMin(at, V);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ Word cell[128];
    cell[t] = U;
    Word* at = cell + t;
    auto old = atomicMax(at, V);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ Word cell[128];
    cell[t] = U;
    Word* at = cell + t;
    auto old = atomicXor(at, V);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ Word cell[128];
    cell[t] = U;
    Word* at = cell + t;
    auto old = atomicExch(at, V);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ long long cell[128];
    cell[t] = L;
    long long* at = cell + t;
    auto old = atomicMin(at, M);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ long long cell[128];
    cell[t] = L;
    long long* at = cell + t;
    auto old = atomicMax(at, M);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ float cell[128];
    cell[t] = x;
    float* at = cell + t;
    auto old = atomicAdd(at, y);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ float cell[128];
    cell[t] = x;
    float* at = cell + t;
    auto old = atomicExch(at, y);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ double cell[128];
    cell[t] = d;
    double* at = cell + t;
    auto old = atomicAdd(at, e);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ __half cell[128];
    cell[t] = h;
    __half* at = cell + t;
    auto old = atomicAdd(at, g);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ __half2 cell[128];
    cell[t] = h2;
    __half2* at = cell + t;
    auto old = atomicAdd(at, g2);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ __nv_bfloat16 cell[128];
    cell[t] = p;
    __nv_bfloat16* at = cell + t;
    auto old = atomicAdd(at, q);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ unsigned short cell[128];
    cell[t] = a % 2;
    unsigned short* at = cell + t;
    auto old = atomicCAS(at, (unsigned short)(b % 2), s);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ Word cell[128];
    cell[t] = a % 2;
    Word* at = cell + t;
    auto old = atomicCAS_block(at, Word(b % 2), U);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ int cell[128];
    cell[t] = i;
    int* at = cell + t;
    auto old = (cuda::atomic_ref<int, cuda::thread_scope_block>(*at)).fetch_sub(j);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ int cell[128];
    cell[t] = i;
    int* at = cell + t;
    auto old = (cuda::atomic_ref<int, cuda::thread_scope_block>(*at)).fetch_max(j);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ int cell[128];
    cell[t] = i;
    int* at = cell + t;
    auto old = (cuda::atomic_ref<int, cuda::thread_scope_block>(*at))++;
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ unsigned cell[128];
    cell[t] = a;
    unsigned* at = cell + t;
    auto old = (cuda::atomic_ref<unsigned, cuda::thread_scope_block>(*at)) ^= b;
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ float cell[128];
    cell[t] = x;
    float* at = cell + t;
    auto old = (cuda::atomic_ref<float, cuda::thread_scope_block>(*at)).fetch_add(y);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ float cell[128];
    cell[t] = i;
    float* at = cell + t;
    auto old = (cuda::atomic_ref<float, cuda::thread_scope_block>(*at)).fetch_min(j);
    return bits(old) * 31 + bits(*at);
  }());
  row([&] {
    __shared__ int cell[128];
    cell[t] = i;
    int* at = cell + t;
    auto old = (cuda::atomic_ref<int, cuda::thread_scope_block>(*at)).exchange(j);
    return bits(old) * 31 + bits(*at);
  }());
}
