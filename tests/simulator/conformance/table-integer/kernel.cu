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

  row(__popc(a));
  row(__clz(a));
  row(__ffs(a));
  row(__brev(a));
  row(__builtin_popcount(a));
  row(abs(i));
  row(llabs(L));
  row(__popcll(U));
  row(__clzll(L));
  row(__ffsll(L));
  row(__brevll(U));
  row(__mul24(i, j));
  row(__mulhi(i, j));
  row(__hadd(i, j));
  row(__rhadd(i, j));
  row(min(i, j));
  row(max(i, j));
  row(__umul24(a, b));
  row(__umulhi(a, b));
  row(__uhadd(a, b));
  row(__urhadd(a, b));
  row(umin(a, b));
  row(umax(a, b));
  row(__mul64hi(L, M));
  row(__umul64hi(U, V));
  row(__sad(i, j, c));
  row(__usad(a, b, c));
  row(__byte_perm(a, b, c));
  row(__byte_perm(a, b, c & 0x7777));
  row(__dp4a(i, j, k));
  row(__dp4a(a, b, c));
  row(__dp2a_lo(i, j, k));
  row(__dp2a_hi(a, b, c));
  row(__dp2a_lo(a, b, c));
  row(__dp2a_hi(i, j, k));
  row(__fns(a, b % 32, k % 5));
  row(__fns(a, b % 32, 1));
  row(min(a, j));
  row(max(i, b));
  row(min(L, V));
  row(a << (b & 31));
  row(i >> (b & 31));
  row(U >> (b & 63));
  row(L << (b & 63));
  row(j && !(j == -1) ? i / j : 0);
  row(j && !(j == -1) ? i % j : 0);
  row(b ? a / b : 0);
  row(M && M != -1 ? L / M : 0);
  row(V ? U % V : 0);
  row((short)a * (char)b);
  row((unsigned char)a - (signed char)b);
  row(~(unsigned short)a);
  row((long long)((__int128)L * M >> 40));
  row(__funnelshift_l(a, b, c));
  row(__funnelshift_l(a, b, c % 40));
  row(__funnelshift_r(a, b, c));
  row(__funnelshift_r(a, b, c % 40));
  row(__funnelshift_lc(a, b, c));
  row(__funnelshift_lc(a, b, c % 40));
  row(__funnelshift_rc(a, b, c));
  row(__funnelshift_rc(a, b, c % 40));
}
