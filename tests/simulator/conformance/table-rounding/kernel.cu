// Each row of `out` is one expression, on edge cases and random numbers.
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

  row(__float2int_rn(x));
  row(__float2int_rz(x));
  row(__float2int_ru(x));
  row(__float2int_rd(x));
  row(__float2uint_rn(x));
  row(__float2uint_rz(x));
  row(__float2uint_ru(x));
  row(__float2uint_rd(x));
  row(__float2ll_rn(x));
  row(__float2ll_rz(x));
  row(__float2ll_ru(x));
  row(__float2ll_rd(x));
  row(__float2ull_rn(x));
  row(__float2ull_rz(x));
  row(__float2ull_ru(x));
  row(__float2ull_rd(x));
  row(__double2int_rn(d));
  row(__double2int_rz(d));
  row(__double2int_ru(d));
  row(__double2int_rd(d));
  row(__double2uint_rn(d));
  row(__double2uint_rz(d));
  row(__double2uint_ru(d));
  row(__double2uint_rd(d));
  row(__double2ll_rn(d));
  row(__double2ll_rz(d));
  row(__double2ll_ru(d));
  row(__double2ll_rd(d));
  row(__double2ull_rn(d));
  row(__double2ull_rz(d));
  row(__double2ull_ru(d));
  row(__double2ull_rd(d));
  row(__double2float_rn(d));
  row(__double2float_rz(d));
  row(__double2float_ru(d));
  row(__double2float_rd(d));
  row(__int2float_rn(i));
  row(__int2float_rz(i));
  row(__int2float_ru(i));
  row(__int2float_rd(i));
  row(__uint2float_rn(a));
  row(__uint2float_rz(a));
  row(__uint2float_ru(a));
  row(__uint2float_rd(a));
  row(__ll2float_rn(L));
  row(__ull2float_rn(U));
  row(__ll2double_rn(L));
  row(__ull2double_rn(U));
  row(__fadd_rn(x, y));
  row(__fadd_rz(x, y));
  row(__fadd_ru(x, y));
  row(__fadd_rd(x, y));
  row(__fsub_rn(x, y));
  row(__fsub_rz(x, y));
  row(__fsub_ru(x, y));
  row(__fsub_rd(x, y));
  row(__fmul_rn(x, y));
  row(__fmul_rz(x, y));
  row(__fmul_ru(x, y));
  row(__fmul_rd(x, y));
  row(__fdiv_rn(x, y));
  row(__fdiv_rz(x, y));
  row(__fdiv_ru(x, y));
  row(__fdiv_rd(x, y));
  row(__dadd_rn(d, e));
  row(__dadd_rz(d, e));
  row(__dadd_ru(d, e));
  row(__dadd_rd(d, e));
  row(__dsub_rn(d, e));
  row(__dsub_rz(d, e));
  row(__dsub_ru(d, e));
  row(__dsub_rd(d, e));
  row(__dmul_rn(d, e));
  row(__ddiv_rn(d, e));
  row(__frcp_rn(x));
  row(__frcp_rz(x));
  row(__frcp_ru(x));
  row(__frcp_rd(x));
  row(__fsqrt_rn(x));
  row(__fsqrt_rz(x));
  row(__fsqrt_ru(x));
  row(__fsqrt_rd(x));
  row(__drcp_rn(d));
  row(__dsqrt_rn(d));
  row(__fmaf_rn(x, y, z));
  row(__fma_rn(d, e, d));
  row(__frsqrt_rn(x));
}
