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

  row(floorf(x));
  row(ceilf(x));
  row(truncf(x));
  row(rintf(x));
  row(nearbyintf(x));
  row(roundf(x));
  row(fabsf(x));
  row(sqrtf(x));
  row(lrintf(x));
  row(llrintf(x));
  row(lroundf(x));
  row(llroundf(x));
  row(ilogbf(x));
  row(logbf(x));
  row(floor(d));
  row(ceil(d));
  row(trunc(d));
  row(rint(d));
  row(nearbyint(d));
  row(round(d));
  row(fabs(d));
  row(sqrt(d));
  row(lrint(d));
  row(llrint(d));
  row(lround(d));
  row(llround(d));
  row(ilogb(d));
  row(logb(d));
  row(fmodf(x, y));
  row(remainderf(x, y));
  row(fminf(x, y));
  row(fmaxf(x, y));
  row(fdimf(x, y));
  row(copysignf(x, y));
  row(nextafterf(x, y));
  row(fmod(d, e));
  row(remainder(d, e));
  row(fmin(d, e));
  row(fmax(d, e));
  row(fdim(d, e));
  row(copysign(d, e));
  row(nextafter(d, e));
  row(fmaf(x, y, z));
  row(fma(d, e, d));
  row(ldexpf(x, k % 200));
  row(ldexp(d, k % 1500));
  row(scalbnf(x, k % 40));
  row(__saturatef(x));
  row((bool)isnan(x));
  row((bool)isinf(d));
  row((bool)isfinite(x));
  row((bool)signbit(x));
  row(min(x, y));
  row(max(d, e));
  row(max(x, d));
  row(x / y);
  row(d / e);
  row((int)x);
  row((unsigned)x);
  row((long long)d);
  row((unsigned long long)x);
  row((unsigned char)x);
  row((short)x);
  row((signed char)d);
  row((unsigned short)d);
  row((bool)x);
  row((float)U);
  row((float)d);
  row(__double2hiint(d));
  row(__hiloint2double(i, j));
  row([&] {
    int p;
    return frexpf(x, &p);
  }());
  row([&] {
    int p;
    frexp(d, &p);
    return isfinite(d) ? p : 0;
  }());
  row([&] {
    float p;
    return modff(x, &p);
  }());
  row([&] {
    double p;
    modf(d, &p);
    return p;
  }());
}
