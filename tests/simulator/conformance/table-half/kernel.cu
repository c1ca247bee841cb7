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

  row(__float2half_rn(x));
  row(__float2half_rz(x));
  row(__float2half_ru(x));
  row(__float2half_rd(x));
  row(__double2half(d));
  row(__half2float(h));
  row(__half2int_rn(h));
  row(__half2int_rz(h));
  row(__half2int_ru(h));
  row(__half2int_rd(h));
  row(__half2uint_rn(h));
  row(__half2uint_rz(h));
  row(__half2uint_ru(h));
  row(__half2uint_rd(h));
  row(__half2short_rn(h));
  row(__half2short_rz(h));
  row(__half2short_ru(h));
  row(__half2short_rd(h));
  row(__half2ushort_rn(h));
  row(__half2ushort_rz(h));
  row(__half2ushort_ru(h));
  row(__half2ushort_rd(h));
  row(__half2ll_rn(h));
  row(__half2ll_rz(h));
  row(__half2ll_ru(h));
  row(__half2ll_rd(h));
  row(__half2ull_rn(h));
  row(__half2ull_rz(h));
  row(__half2ull_ru(h));
  row(__half2ull_rd(h));
  row(__int2half_rn(i));
  row(__int2half_rz(i));
  row(__int2half_ru(i));
  row(__int2half_rd(i));
  row(__uint2half_rn(a));
  row(__uint2half_rz(a));
  row(__uint2half_ru(a));
  row(__uint2half_rd(a));
  row(__short2half_rn((short)i));
  row(__short2half_rz((short)i));
  row(__short2half_ru((short)i));
  row(__short2half_rd((short)i));
  row(__ushort2half_rn((unsigned short)a));
  row(__ushort2half_rz((unsigned short)a));
  row(__ushort2half_ru((unsigned short)a));
  row(__ushort2half_rd((unsigned short)a));
  row(__ll2half_rn(L));
  row(__ull2half_rn(U));
  row(__hadd(h, g));
  row(__hsub(h, g));
  row(__hmul(h, g));
  row(__hadd_sat(h, g));
  row(__hsub_sat(h, g));
  row(__hmul_sat(h, g));
  row(__hadd_rn(h, g));
  row(__hmax(h, g));
  row(__hmin(h, g));
  row(__hmax_nan(h, g));
  row(__hmin_nan(h, g));
  row(__heq(h, g));
  row(__hne(h, g));
  row(__hlt(h, g));
  row(__hle(h, g));
  row(__hgt(h, g));
  row(__hge(h, g));
  row(__hequ(h, g));
  row(__hneu(h, g));
  row(__hltu(h, g));
  row(__hleu(h, g));
  row(__hgtu(h, g));
  row(__hgeu(h, g));
  row(__hfma(h, g, f));
  row(__hfma_sat(h, g, f));
  row(__hfma_relu(h, g, f));
  row(__hneg(h));
  row(__habs(h));
  row(__hisnan(h));
  row(__hisinf(h));
  row(hfloor(h));
  row(hceil(h));
  row(hrint(h));
  row(htrunc(h));
  row(__hadd2(h2, g2));
  row(__hsub2(h2, g2));
  row(__hmul2(h2, g2));
  row(__hadd2_sat(h2, g2));
  row(__hmax2(h2, g2));
  row(__hmin2(h2, g2));
  row(__hmax2_nan(h2, g2));
  row(__heq2(h2, g2));
  row(__hne2(h2, g2));
  row(__hlt2(h2, g2));
  row(__hgeu2(h2, g2));
  row(__hbeq2(h2, g2));
  row(__hbne2(h2, g2));
  row(__hblt2(h2, g2));
  row(__hbgeu2(h2, g2));
  row(__hbneu2(h2, g2));
  row(__heq2_mask(h2, g2));
  row(__hgtu2_mask(h2, g2));
  row(__hfma2(h2, g2, f2));
  row(__hfma2_relu(h2, g2, f2));
  row(__hneg2(h2));
  row(__habs2(h2));
  row(__hisnan2(h2));
  row(__lowhigh2highlow(h2));
  row(__lows2half2(h2, g2));
  row(__highs2half2(h2, g2));
  row(__high2float(h2));
  row(__floats2half2_rn(x, y));
  row(h + g);
  row(h * g);
  row(h < g);
  row(h != g);
  row(h2 == g2);
  row(h2 != g2);
  row(h2 < g2);
  row((int)h);
  row((unsigned char)h);
  row((short)h);
  row((bool)h);
  row(__half(i));
  row(__half(d));
  row(-h);
  row(__half2char_rz(h));
  row(__half2uchar_rz(h));
}
