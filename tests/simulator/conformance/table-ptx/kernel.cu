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

#define PTX(T, constraint, text, ...)                 \
  [&] {                                               \
    T o;                                              \
    asm volatile(text : constraint(o) : __VA_ARGS__); \
    return o;                                         \
  }()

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

  row(PTX(unsigned, "=r", "add.s32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "add.sat.s32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "sub.sat.s32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "mul.lo.s32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "mul.hi.s32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "mul.hi.u32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "mul24.lo.s32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "min.s32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "max.u32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "shl.b32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "shr.s32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "shr.u32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "xor.b32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "add.f16x2 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "mul.f16x2 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "sub.f16x2 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "max.f16x2 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "add.bf16x2 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "shl.b32 %0, %1, %2;", "r"(a), "r"(b % 40)));
  row(PTX(unsigned, "=r", "shr.s32 %0, %1, %2;", "r"(a), "r"(b % 40)));
  row(PTX(unsigned, "=r", "shr.u32 %0, %1, %2;", "r"(a), "r"(b % 40)));
  row(PTX(unsigned, "=r", "mad.lo.s32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "mad.hi.u32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "sad.s32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "prmt.b32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "shf.l.wrap.b32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "shf.r.clamp.b32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "dp4a.u32.s32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "dp4a.s32.s32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "fma.rn.f16x2 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "fma.rn.bf16x2 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "slct.b32.s32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "bfe.u32 %0, %1, %2, %3;", "r"(a), "r"(b % 40), "r"(c % 40)));
  row(PTX(unsigned, "=r", "bfe.s32 %0, %1, %2, %3;", "r"(a), "r"(b % 40), "r"(c % 40)));
  row(PTX(unsigned, "=r", "bfi.b32 %0, %1, %2, %3, %4;", "r"(a), "r"(b), "r"(c % 40), "r"(b % 36)));
  row(PTX(unsigned, "=r", "lop3.b32 %0, %1, %2, %3, 0xea;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "lop3.b32 %0, %1, %2, %3, 0x1b;", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "popc.b32 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "clz.b32 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "brev.b32 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "bfind.u32 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "bfind.s32 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "bfind.shiftamt.u32 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "not.b32 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "cnot.b32 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "abs.s32 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "neg.s32 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "cvt.s32.s8 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "cvt.u32.u16 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "cvt.sat.u8.s32 %0, %1;", "r"(a)));
  row(PTX(unsigned, "=r", "cvt.sat.s16.s32 %0, %1;", "r"(a)));
  row(PTX(unsigned long long, "=l", "mul.wide.s32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned long long, "=l", "mul.wide.u32 %0, %1, %2;", "r"(a), "r"(b)));
  row(PTX(unsigned long long, "=l", "mad.wide.u32 %0, %1, %2, %3;", "r"(a), "r"(b), "l"(U)));
  row(PTX(unsigned long long, "=l", "mul.hi.u64 %0, %1, %2;", "l"(U), "l"(V)));
  row(PTX(unsigned, "=r", "bfind.u64 %0, %1;", "l"(U)));
  row(PTX(unsigned long long, "=l", "cvt.s64.s32 %0, %1;", "r"(a)));
  row(PTX(unsigned long long, "=l", "mov.b64 %0, {%1, %2};", "r"(a), "r"(b)));
  row(PTX(unsigned, "=r", "{ .reg .b16 lo, hi; mov.b32 {lo, hi}, %1; mov.b32 %0, {hi, lo}; }", "r"(a)));
  row(PTX(unsigned, "=r", "{ .reg .u32 t; add.cc.u32 t, %1, %2; addc.u32 %0, %3, 0; }", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "{ .reg .u32 t; sub.cc.u32 t, %1, %2; subc.u32 %0, %3, 0; }", "r"(a), "r"(b), "r"(c)));
  row(PTX(unsigned, "=r", "{ .reg .u32 t; mad.lo.cc.u32 t, %1, %2, %3; madc.hi.u32 %0, %1, %2, 0; }", "r"(a), "r"(b),
          "r"(c)));
  row(PTX(unsigned, "=r", "{ .reg .pred p; setp.ltu.f32 p, %1, %2; selp.u32 %0, 7, 9, p; }", "f"(x), "f"(y)));
  row(PTX(unsigned, "=r", "cvt.rni.s32.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned, "=r", "cvt.rni.u32.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned, "=r", "cvt.rzi.s32.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned, "=r", "cvt.rzi.u32.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned, "=r", "cvt.rmi.s32.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned, "=r", "cvt.rmi.u32.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned, "=r", "cvt.rpi.s32.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned, "=r", "cvt.rpi.u32.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned, "=r", "cvt.rni.sat.s8.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned, "=r", "cvt.rni.sat.u8.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned short, "=h", "cvt.rn.f16.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned short, "=h", "cvt.rn.bf16.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned, "=r", "cvt.rn.f16x2.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(unsigned, "=r", "cvt.rn.bf16x2.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(unsigned, "=r", "cvt.rna.tf32.f32 %0, %1;", "f"(x)));
  row(PTX(float, "=f", "cvt.f32.f16 %0, %1;", "h"(s)));
  row(PTX(float, "=f", "cvt.rni.f32.f32 %0, %1;", "f"(x)));
  row(PTX(float, "=f", "cvt.sat.f32.f32 %0, %1;", "f"(x)));
  row(PTX(unsigned short, "=h", "cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(unsigned, "=r", "cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
  row(PTX(float, "=f", "add.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(float, "=f", "add.rz.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(float, "=f", "add.ftz.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(float, "=f", "add.sat.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(float, "=f", "mul.ftz.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(float, "=f", "mul.rm.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(float, "=f", "div.rn.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(float, "=f", "min.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(float, "=f", "max.NaN.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(float, "=f", "copysign.f32 %0, %1, %2;", "f"(x), "f"(y)));
  row(PTX(float, "=f", "fma.rn.f32 %0, %1, %2, %3;", "f"(x), "f"(y), "f"(z)));
  row(PTX(float, "=f", "fma.rn.ftz.f32 %0, %1, %2, %3;", "f"(x), "f"(y), "f"(z)));
  row(PTX(float, "=f", "sqrt.rn.f32 %0, %1;", "f"(x)));
  row(PTX(float, "=f", "rcp.rn.f32 %0, %1;", "f"(x)));
  row(PTX(float, "=f", "abs.f32 %0, %1;", "f"(x)));
  row(PTX(float, "=f", "neg.f32 %0, %1;", "f"(x)));
}
