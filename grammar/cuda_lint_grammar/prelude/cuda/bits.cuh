// Integer intrinsics, reinterpretation, and arithmetic and conversions with a stated rounding.
// provides: __(popc|clz|ffs|brev)(ll)? __u?mul(24|hi|64hi) __u?sad __u?r?hadd __byte_perm __dp[24]a\w*
// provides: __(float|double|u?int|longlong)_as_(float|double|u?int|longlong) __double2(hi|lo)int __hiloint2double
// provides: __(float|double|u?int|u?ll)2(float|double|u?int|u?ll)_r[nzud] __funnelshift_\w+ __fns
// provides: __[fd](add|sub|mul|div|rcp|r?sqrt|maf?)_r[nzud] __cl_round_(up|down|in) __cl_sum_up
// provides: __builtin_(popcount|clz|ctz|ffs)(ll?)?

int __popc(unsigned x) { return __cl_popcount(x); }
int __popcll(unsigned long long x) { return __cl_popcount(x); }
int __clz(unsigned x) { return __cl_leading_zeros(x); }
int __clzll(unsigned long long x) { return __cl_leading_zeros(x); }
int __ffs(unsigned x) { return 32 - __clz(x & -x); }
int __ffsll(unsigned long long x) { return 64 - __clzll(x & -x); }
unsigned __brev(unsigned x) { return __cl_bit_reverse(x); }
unsigned long long __brevll(unsigned long long x) { return __cl_bit_reverse(x); }
int __mul24(int x, int y) { return (x << 8 >> 8) * (y << 8 >> 8); }
unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
int __mulhi(int x, int y) { return __cl_mul_high(x, y); }
unsigned __umulhi(unsigned x, unsigned y) { return __cl_mul_high(x, y); }
long long __mul64hi(long long x, long long y) { return __cl_mul_high(x, y); }
unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return __cl_mul_high(x, y); }
unsigned __sad(int x, int y, unsigned z) { return __cl_max(x, y) - __cl_min(x, y) + z; }
unsigned __usad(unsigned x, unsigned y, unsigned z) { return __cl_max(x, y) - __cl_min(x, y) + z; }
int __hadd(int x, int y) { return ((long)x + y) >> 1; }
int __rhadd(int x, int y) { return ((long)x + y + 1) >> 1; }
unsigned __uhadd(unsigned x, unsigned y) { return ((long)x + y) >> 1; }
unsigned __urhadd(unsigned x, unsigned y) { return ((long)x + y + 1) >> 1; }

#define PAIR (((unsigned long)high << 32) | low)
#define PICK(n) (((unsigned)(PAIR >> 8 * (selector >> 4 * n & 7)) & 0xff) << 8 * n)
unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) { return PICK(0) | PICK(1) | PICK(2) | PICK(3); }
unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) { return PAIR << (shift & 31) >> 32; }
unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) { return PAIR << __cl_min(shift, 32u) >> 32; }
unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) { return PAIR >> (shift & 31); }
unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) { return PAIR >> __cl_min(shift, 32u); }

#define PRODUCT(Byte, n) (Byte)(x >> 8 * n) * (Byte)(y >> 8 * n)
#define DOT(T, Byte) \
  T __dp4a(T x, T y, T z) { return z + PRODUCT(Byte, 0) + PRODUCT(Byte, 1) + PRODUCT(Byte, 2) + PRODUCT(Byte, 3); }
DOT(int, signed char)
DOT(unsigned, unsigned char)
int __dp4a(const char4 x, const char4 y, int z) { return z + x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w; }
#define HALF_DOT(name, T, Short, Byte, shift) T __dp2a_##name(T x, T y, T z) { \
    return z + (Short)x * (Byte)(y >> shift) + (Short)(x >> 16) * (Byte)(y >> shift + 8); \
  }
HALF_DOT(lo, int, short, signed char, 0) HALF_DOT(lo, unsigned, unsigned short, unsigned char, 0)
HALF_DOT(hi, int, short, signed char, 16) HALF_DOT(hi, unsigned, unsigned short, unsigned char, 16)

// The place of the n-th set bit from `base` on, downwards for a negative n.
unsigned __fns(unsigned mask, unsigned base, int n) {
  if (n == 0) return mask >> base & 1 ? base : ~0u;
  for (int left = __cl_abs(n); base < 32; base += n > 0 ? 1 : -1) {
    if (mask >> base & 1 && --left == 0) return base;
  }
  return ~0u;
}

#define BUILTINS(l, T) \
  constexpr int __builtin_popcount##l(T x) { return __cl_popcount(x); } \
  constexpr int __builtin_clz##l(T x) { return __cl_leading_zeros(x); } \
  constexpr int __builtin_ctz##l(T x) { return __cl_popcount(~x & x - 1); } \
  constexpr int __builtin_ffs##l(T x) { return 8 * sizeof x - __cl_leading_zeros(x & -x); }
BUILTINS(, unsigned) BUILTINS(l, unsigned long) BUILTINS(ll, unsigned long long)

#define REINTERPRET(from, From, to, To) To __##from##_as_##to(From x) { return __cl_bits<To>(x); }
REINTERPRET(float, float, int, int) REINTERPRET(float, float, uint, unsigned)
REINTERPRET(int, int, float, float) REINTERPRET(uint, unsigned, float, float)
REINTERPRET(double, double, longlong, long long) REINTERPRET(longlong, long long, double, double)
int __double2hiint(double x) { return __cl_bits<long>(x) >> 32; }
int __double2loint(double x) { return __cl_bits<long>(x); }
double __hiloint2double(unsigned high, unsigned low) { return __cl_bits<double>(PAIR); }

#define TO_INTEGER(From, to, To) \
  To __##From##2##to##_rn(From x) { return __cl_rint(x); } \
  To __##From##2##to##_rz(From x) { return x; } \
  To __##From##2##to##_ru(From x) { return __cl_ceil(x); } \
  To __##From##2##to##_rd(From x) { return __cl_floor(x); }
TO_INTEGER(float, int, int) TO_INTEGER(float, uint, unsigned)
TO_INTEGER(float, ll, long long) TO_INTEGER(float, ull, unsigned long long)
TO_INTEGER(double, int, int) TO_INTEGER(double, uint, unsigned)
TO_INTEGER(double, ll, long long) TO_INTEGER(double, ull, unsigned long long)

// Directed rounding to float, of a value that a double holds exactly.
float __cl_round_up(double x) { float near = x; return near < x ? nextafterf(near, INFINITY) : near; }
float __cl_round_down(double x) { return -__cl_round_up(-x); }
float __cl_round_in(double x) { return x < 0 ? __cl_round_up(x) : __cl_round_down(x); }
#define ROUNDED(name, parameters, exact) \
  float __##name##_rn parameters { return exact; } \
  float __##name##_rz parameters { return __cl_round_in(exact); } \
  float __##name##_ru parameters { return __cl_round_up(exact); } \
  float __##name##_rd parameters { return __cl_round_down(exact); }
ROUNDED(int2float, (int x), x)
ROUNDED(uint2float, (unsigned x), x)
ROUNDED(double2float, (double x), x)
ROUNDED(fmul, (float x, float y), (double)x * y)
ROUNDED(fdiv, (float x, float y), (double)x / y)
ROUNDED(frcp, (float x), 1.0 / x)
ROUNDED(fsqrt, (float x), __cl_sqrt((double)x))

// The error of a rounded sum is exact, and says which way the sum went.
template <class T> T __cl_sum_up(T x, T y) {
  T sum = x + y, part = sum - x;
  bool overflows_downwards = sum == -INFINITY && isfinite(x) && isfinite(y);
  return x - (sum - part) + (y - part) > 0 || overflows_downwards ? nextafter(sum, T(INFINITY)) : sum;
}
#define SUMS(T, add, sub) \
  T add##_ru(T x, T y) { return __cl_sum_up(x, y); } \
  T add##_rd(T x, T y) { return -__cl_sum_up(-x, -y); } \
  T add##_rz(T x, T y) { return x + y > 0 ? add##_rd(x, y) : add##_ru(x, y); } \
  T sub##_ru(T x, T y) { return add##_ru(x, -y); } \
  T sub##_rd(T x, T y) { return add##_rd(x, -y); } \
  T sub##_rz(T x, T y) { return add##_rz(x, -y); }
SUMS(float, __fadd, __fsub) SUMS(double, __dadd, __dsub)

#define UNCOMPUTED(T, name, parameters, ...) \
  T name##_rz parameters { return __cl_data<T>(#name "_rz()", __VA_ARGS__); } \
  T name##_ru parameters { return __cl_data<T>(#name "_ru()", __VA_ARGS__); } \
  T name##_rd parameters { return __cl_data<T>(#name "_rd()", __VA_ARGS__); }
UNCOMPUTED(float, __fmaf, (float x, float y, float z), x, y, z)
UNCOMPUTED(double, __fma, (double x, double y, double z), x, y, z)
UNCOMPUTED(double, __dmul, (double x, double y), x, y) UNCOMPUTED(double, __ddiv, (double x, double y), x, y)
UNCOMPUTED(double, __drcp, (double x), x) UNCOMPUTED(double, __dsqrt, (double x), x)

float __ll2float_rn(long long x) { return x; }
float __ull2float_rn(unsigned long long x) { return x; }
double __int2double_rn(int x) { return x; }
double __uint2double_rn(unsigned x) { return x; }
double __ll2double_rn(long long x) { return x; }
double __ull2double_rn(unsigned long long x) { return x; }
float __fadd_rn(float x, float y) { return x + y; }
float __fsub_rn(float x, float y) { return x - y; }
float __frsqrt_rn(float x) { return 1 / __cl_sqrt((double)x); }
float __fmaf_rn(float x, float y, float z) { return __cl_fma(x, y, z); }
double __dadd_rn(double x, double y) { return x + y; }
double __dsub_rn(double x, double y) { return x - y; }
double __dmul_rn(double x, double y) { return x * y; }
double __ddiv_rn(double x, double y) { return x / y; }
double __drcp_rn(double x) { return 1 / x; }
double __dsqrt_rn(double x) { return __cl_sqrt(x); }
double __fma_rn(double x, double y, double z) { return __cl_fma(x, y, z); }
