// Each row of `out` is one expression, on edge cases and random numbers.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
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

  row(__nv_fp8_e4m3(x).__x);
  row(__nv_fp8_e4m3(d).__x);
  row(__nv_fp8_e4m3(h).__x);
  row(__nv_fp8_e4m3(p).__x);
  row(__nv_fp8_e4m3(i).__x);
  row(__nv_fp8_e5m2(x).__x);
  row(__nv_fp8_e5m2(h).__x);
  row(__nv_fp8_e5m2(p).__x);
  row(__nv_fp8_e5m2(i).__x);
  row(__nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E4M3));
  row(__nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E5M2));
  row(__nv_cvt_float_to_fp8(x, __NV_SATFINITE, __NV_E4M3));
  row(__nv_cvt_float_to_fp8(x, __NV_SATFINITE, __NV_E5M2));
  row([&] {
    __nv_fp8_e4m3 v;
    v.__x = a;
    return float(v);
  }());
  row([&] {
    __nv_fp8_e4m3 v;
    v.__x = a;
    return __half(v);
  }());
  row([&] {
    __nv_fp8_e4m3 v;
    v.__x = a;
    return int(v);
  }());
  row([&] {
    __nv_fp8_e5m2 v;
    v.__x = a;
    return float(v);
  }());
  row([&] {
    __nv_fp8_e5m2 v;
    v.__x = a;
    return __half(v);
  }());
  row([&] {
    __nv_fp8_e5m2 v;
    v.__x = a;
    return int(v);
  }());
  row(__nv_cvt_fp8_to_halfraw(a, __NV_E4M3).x);
  row(__nv_fp8x2_e4m3(make_float2(x, y)).__x);
  row(__nv_fp8x4_e5m2(make_float4(x, y, z, 1)).__x);
}
