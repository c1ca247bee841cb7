// The intrinsics that work on each byte, or each half, of a word. In each formula, a and b are one lane's operands.
// provides: __v(abs|neg|add|sub|avg|hadd|max|min|sad|cmp|set)\w*[24] __vi(add)?m(ax|in)\w+

#define LANE(T, n, formula) ({ int a = (T)(x >> 8 * sizeof(T) * n), b = (T)(y >> 8 * sizeof(T) * n); formula; })
#define PLACED(T, n, formula) (LANE(T, n, formula) & (1u << 8 * sizeof(T)) - 1) << 8 * sizeof(T) * n
#define LANEWISE(name, sign, formula) \
  unsigned name##2(unsigned x, unsigned y = 0) { \
    typedef sign short T; \
    return PLACED(T, 0, formula) | PLACED(T, 1, formula); \
  } \
  unsigned name##4(unsigned x, unsigned y = 0) { \
    typedef sign char T; \
    return PLACED(T, 0, formula) | PLACED(T, 1, formula) | PLACED(T, 2, formula) | PLACED(T, 3, formula); \
  }
#define SATURATED(value) __cl_max(__cl_min(value, MOST), T(-1) < 0 ? -MOST - 1 : 0)
#define MOST ((1 << 8 * (int)sizeof(T) - (T(-1) < 0)) - 1)
#define BOTH(name, formula) LANEWISE(name##s, signed, formula) LANEWISE(name##u, unsigned, formula)
#define ORDERED(name, op) BOTH(__vcmp##name, -(a op b)) BOTH(__vset##name, a op b)

LANEWISE(__vadd, unsigned, a + b) LANEWISE(__vsub, unsigned, a - b)
LANEWISE(__vabs, signed, __cl_abs(a)) LANEWISE(__vneg, signed, -a)
LANEWISE(__vabsss, signed, SATURATED(__cl_abs(a))) LANEWISE(__vnegss, signed, SATURATED(-a))
LANEWISE(__vaddss, signed, SATURATED(a + b)) LANEWISE(__vaddus, unsigned, SATURATED(a + b))
LANEWISE(__vsubss, signed, SATURATED(a - b)) LANEWISE(__vsubus, unsigned, SATURATED(a - b))
LANEWISE(__vhaddu, unsigned, a + b >> 1)
LANEWISE(__vcmpeq, unsigned, -(a == b)) LANEWISE(__vcmpne, unsigned, -(a != b))
LANEWISE(__vseteq, unsigned, a == b) LANEWISE(__vsetne, unsigned, a != b)
BOTH(__vabsdiff, __cl_abs(a - b)) BOTH(__vmax, __cl_max(a, b)) BOTH(__vmin, __cl_min(a, b))
BOTH(__vavg, a + b + (a + b >= 0) >> 1)
ORDERED(lt, <) ORDERED(le, <=) ORDERED(gt, >) ORDERED(ge, >=)

#define SUMMED(s) \
  unsigned __vsad##s##2(unsigned x, unsigned y) { \
    unsigned d = __vabsdiff##s##2(x, y); return (d & 65535) + (d >> 16); \
  } \
  unsigned __vsad##s##4(unsigned x, unsigned y) { return __dp4a(__vabsdiff##s##4(x, y), 0x01010101u, 0u); }
SUMMED(s) SUMMED(u)

#define DYNAMIC_PROGRAMMING(op, suffix, T) \
  T __vi##op##3_##suffix(T a, T b, T c) { return __cl_##op(__cl_##op(a, b), c); } \
  T __viadd##op##_##suffix(T a, T b, T c) { return __cl_##op(a + b, c); }
DYNAMIC_PROGRAMMING(max, s32, int) DYNAMIC_PROGRAMMING(max, u32, unsigned)
DYNAMIC_PROGRAMMING(min, s32, int) DYNAMIC_PROGRAMMING(min, u32, unsigned)
#define PAIRED(op, s) \
  unsigned __vi##op##3_##s##16x2(unsigned a, unsigned b, unsigned c) { return __v##op##s##2(__v##op##s##2(a, b), c); } \
  unsigned __viadd##op##_##s##16x2(unsigned a, unsigned b, unsigned c) { return __v##op##s##2(__vadd2(a, b), c); }
#define RECTIFIED(name) \
  int name##_s32_relu(int a, int b, int c) { return __cl_max(name##_s32(a, b, c), 0); } \
  unsigned name##_s16x2_relu(unsigned a, unsigned b, unsigned c) { return __vmaxs2(name##_s16x2(a, b, c), 0); }
#define VARIANTS(op) \
  PAIRED(op, s) PAIRED(op, u) RECTIFIED(__vi##op##3) RECTIFIED(__viadd##op) \
  int __vi##op##_s32_relu(int a, int b) { return __vi##op##3_s32_relu(a, b, b); } \
  unsigned __vi##op##_s16x2_relu(unsigned a, unsigned b) { return __vi##op##3_s16x2_relu(a, b, b); }
VARIANTS(max) VARIANTS(min)
