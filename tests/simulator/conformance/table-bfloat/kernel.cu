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

  row(__float2bfloat16_rn(x));
  row(__float2bfloat16_rz(x));
  row(__float2bfloat16_ru(x));
  row(__float2bfloat16_rd(x));
  row(__double2bfloat16(d));
  row(__bfloat162float(p));
  row(__bfloat162int_rn(p));
  row(__bfloat162int_rz(p));
  row(__bfloat162int_ru(p));
  row(__bfloat162int_rd(p));
  row(__bfloat162uint_rn(p));
  row(__bfloat162uint_rz(p));
  row(__bfloat162uint_ru(p));
  row(__bfloat162uint_rd(p));
  row(__bfloat162short_rn(p));
  row(__bfloat162short_rz(p));
  row(__bfloat162short_ru(p));
  row(__bfloat162short_rd(p));
  row(__bfloat162ushort_rn(p));
  row(__bfloat162ushort_rz(p));
  row(__bfloat162ushort_ru(p));
  row(__bfloat162ushort_rd(p));
  row(__bfloat162ll_rn(p));
  row(__bfloat162ll_rz(p));
  row(__bfloat162ll_ru(p));
  row(__bfloat162ll_rd(p));
  row(__bfloat162ull_rn(p));
  row(__bfloat162ull_rz(p));
  row(__bfloat162ull_ru(p));
  row(__bfloat162ull_rd(p));
  row(__int2bfloat16_rn(i));
  row(__int2bfloat16_rz(i));
  row(__int2bfloat16_ru(i));
  row(__int2bfloat16_rd(i));
  row(__uint2bfloat16_rn(a));
  row(__uint2bfloat16_rz(a));
  row(__uint2bfloat16_ru(a));
  row(__uint2bfloat16_rd(a));
  row(__short2bfloat16_rn((short)i));
  row(__short2bfloat16_rz((short)i));
  row(__short2bfloat16_ru((short)i));
  row(__short2bfloat16_rd((short)i));
  row(__ushort2bfloat16_rn((unsigned short)a));
  row(__ushort2bfloat16_rz((unsigned short)a));
  row(__ushort2bfloat16_ru((unsigned short)a));
  row(__ushort2bfloat16_rd((unsigned short)a));
  row(__ll2bfloat16_rn(L));
  row(__ull2bfloat16_rn(U));
  row(__hadd(p, q));
  row(__hsub(p, q));
  row(__hmul(p, q));
  row(__hadd_sat(p, q));
  row(__hsub_sat(p, q));
  row(__hmul_sat(p, q));
  row(__hadd_rn(p, q));
  row(__hmax(p, q));
  row(__hmin(p, q));
  row(__hmax_nan(p, q));
  row(__hmin_nan(p, q));
  row(__heq(p, q));
  row(__hne(p, q));
  row(__hlt(p, q));
  row(__hle(p, q));
  row(__hgt(p, q));
  row(__hge(p, q));
  row(__hequ(p, q));
  row(__hneu(p, q));
  row(__hltu(p, q));
  row(__hleu(p, q));
  row(__hgtu(p, q));
  row(__hgeu(p, q));
  row(__hfma(p, q, r));
  row(__hfma_sat(p, q, r));
  row(__hfma_relu(p, q, r));
  row(__hneg(p));
  row(__habs(p));
  row(__hisnan(p));
  row(__hisinf(p));
  row(hfloor(p));
  row(hceil(p));
  row(hrint(p));
  row(htrunc(p));
  row(__hadd2(p2, q2));
  row(__hsub2(p2, q2));
  row(__hmul2(p2, q2));
  row(__hadd2_sat(p2, q2));
  row(__hmax2(p2, q2));
  row(__hmin2(p2, q2));
  row(__hmax2_nan(p2, q2));
  row(__heq2(p2, q2));
  row(__hne2(p2, q2));
  row(__hlt2(p2, q2));
  row(__hgeu2(p2, q2));
  row(__hbeq2(p2, q2));
  row(__hbne2(p2, q2));
  row(__hblt2(p2, q2));
  row(__hbgeu2(p2, q2));
  row(__hbneu2(p2, q2));
  row(__heq2_mask(p2, q2));
  row(__hgtu2_mask(p2, q2));
  row(__hfma2(p2, q2, r2));
  row(__hfma2_relu(p2, q2, r2));
  row(__hneg2(p2));
  row(__habs2(p2));
  row(__hisnan2(p2));
  row(__lowhigh2highlow(p2));
  row(__lows2bfloat162(p2, q2));
  row(__highs2bfloat162(p2, q2));
  row(__high2float(p2));
  row(__floats2bfloat162_rn(x, y));
  row(p + q);
  row(p * q);
  row(p < q);
  row(p != q);
  row(p2 == q2);
  row(p2 != q2);
  row(p2 < q2);
  row((int)p);
  row((unsigned char)p);
  row((short)p);
  row((bool)p);
  row(__nv_bfloat16(i));
  row(__nv_bfloat16(d));
  row(-p);
  row(__bfloat162char_rz(p));
  row(__bfloat162uchar_rz(p));
}
