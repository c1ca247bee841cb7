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

  row(__vabs2(a));
  row(__vabs4(a));
  row(__vabsss2(a));
  row(__vabsss4(a));
  row(__vneg2(a));
  row(__vneg4(a));
  row(__vnegss2(a));
  row(__vnegss4(a));
  row(__vadd2(a, b));
  row(__vadd4(a, b));
  row(__vaddss2(a, b));
  row(__vaddss4(a, b));
  row(__vaddus2(a, b));
  row(__vaddus4(a, b));
  row(__vsub2(a, b));
  row(__vsub4(a, b));
  row(__vsubss2(a, b));
  row(__vsubss4(a, b));
  row(__vsubus2(a, b));
  row(__vsubus4(a, b));
  row(__vabsdiffs2(a, b));
  row(__vabsdiffs4(a, b));
  row(__vabsdiffu2(a, b));
  row(__vabsdiffu4(a, b));
  row(__vavgs2(a, b));
  row(__vavgs4(a, b));
  row(__vavgu2(a, b));
  row(__vavgu4(a, b));
  row(__vhaddu2(a, b));
  row(__vhaddu4(a, b));
  row(__vmaxs2(a, b));
  row(__vmaxs4(a, b));
  row(__vmaxu2(a, b));
  row(__vmaxu4(a, b));
  row(__vmins2(a, b));
  row(__vmins4(a, b));
  row(__vminu2(a, b));
  row(__vminu4(a, b));
  row(__vsads2(a, b));
  row(__vsads4(a, b));
  row(__vsadu2(a, b));
  row(__vsadu4(a, b));
  row(__vcmpeq2(a, b));
  row(__vcmpeq4(a, b));
  row(__vcmpne2(a, b));
  row(__vcmpne4(a, b));
  row(__vcmpges2(a, b));
  row(__vcmpges4(a, b));
  row(__vcmpgeu2(a, b));
  row(__vcmpgeu4(a, b));
  row(__vcmpgts2(a, b));
  row(__vcmpgts4(a, b));
  row(__vcmpgtu2(a, b));
  row(__vcmpgtu4(a, b));
  row(__vcmples2(a, b));
  row(__vcmples4(a, b));
  row(__vcmpleu2(a, b));
  row(__vcmpleu4(a, b));
  row(__vcmplts2(a, b));
  row(__vcmplts4(a, b));
  row(__vcmpltu2(a, b));
  row(__vcmpltu4(a, b));
  row(__vseteq2(a, b));
  row(__vseteq4(a, b));
  row(__vsetne2(a, b));
  row(__vsetne4(a, b));
  row(__vsetges2(a, b));
  row(__vsetges4(a, b));
  row(__vsetgeu2(a, b));
  row(__vsetgeu4(a, b));
  row(__vsetgts2(a, b));
  row(__vsetgts4(a, b));
  row(__vsetgtu2(a, b));
  row(__vsetgtu4(a, b));
  row(__vsetles2(a, b));
  row(__vsetles4(a, b));
  row(__vsetleu2(a, b));
  row(__vsetleu4(a, b));
  row(__vsetlts2(a, b));
  row(__vsetlts4(a, b));
  row(__vsetltu2(a, b));
  row(__vsetltu4(a, b));
  row(__vimax3_s32(a, b, c));
  row(__vimax3_u32(a, b, c));
  row(__vimax3_s16x2(a, b, c));
  row(__vimax3_u16x2(a, b, c));
  row(__vimax3_s32_relu(a, b, c));
  row(__vimax3_s16x2_relu(a, b, c));
  row(__vimin3_s32(a, b, c));
  row(__vimin3_u32(a, b, c));
  row(__vimin3_s16x2(a, b, c));
  row(__vimin3_u16x2(a, b, c));
  row(__vimin3_s32_relu(a, b, c));
  row(__vimin3_s16x2_relu(a, b, c));
  row(__viaddmax_s32(a, b, c));
  row(__viaddmax_u32(a, b, c));
  row(__viaddmax_s16x2(a, b, c));
  row(__viaddmax_u16x2(a, b, c));
  row(__viaddmax_s32_relu(a, b, c));
  row(__viaddmax_s16x2_relu(a, b, c));
  row(__viaddmin_s32(a, b, c));
  row(__viaddmin_u32(a, b, c));
  row(__viaddmin_s16x2(a, b, c));
  row(__viaddmin_u16x2(a, b, c));
  row(__viaddmin_s32_relu(a, b, c));
  row(__viaddmin_s16x2_relu(a, b, c));
  row(__vimax_s32_relu(i, j));
  row(__vimin_s16x2_relu(a, b));
}
