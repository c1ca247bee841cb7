// The maths library. The fast intrinsics are given the accurate functions' values.
// provides: (__)?(r?sqrt|r?cbrt|floor|ceil|trunc|l{0,2}rint|nearbyint|l{0,2}round|fabs|exp(2|10|m1)?|log(2|10|1p)?)f?
// provides: (__)?(a?(sin|cos|tan)h?|atan2|(sin|cos|sincos)(pi)?|erfc?|[lt]gamma|normcdf|pow|r?hypot|copysign|fdivide)f?
// provides: (fmod|remainder|fmin|fmax|fdim|fma|ldexp|scalbn|frexp|modf|nextafter|r?norm3d|nan)f? isnan isinf isfinite
// provides: signbit u?l{0,2}(min|max) l{0,2}abs __saturatef MIN MAX r?norm4df? i?logbf?
// provides: __(isnan|isinf|finite|signbit)f? (erfc?inv|erfcx|normcdfinv|[jy][01]|cyl_bessel_i[01])f?

// Each has a float and a double overload, and a float version with an f after its name.
#define UNARY(name, ...) \
  float name##f(float x) { typedef float T; return __VA_ARGS__; } \
  float name(float x) { typedef float T; return __VA_ARGS__; } \
  double name(double x) { typedef double T; return __VA_ARGS__; }
#define BINARY(name, ...) \
  float name##f(float x, float y) { typedef float T; return __VA_ARGS__; } \
  float name(float x, float y) { typedef float T; return __VA_ARGS__; } \
  double name(double x, double y) { typedef double T; return __VA_ARGS__; }
#define DIRECT(name) UNARY(name, __cl_##name(x))

DIRECT(sqrt) DIRECT(cbrt) DIRECT(floor) DIRECT(ceil) DIRECT(trunc) DIRECT(rint)
DIRECT(exp) DIRECT(exp2) DIRECT(expm1) DIRECT(log) DIRECT(log2) DIRECT(log10) DIRECT(log1p)
DIRECT(sin) DIRECT(cos) DIRECT(tan) DIRECT(asin) DIRECT(acos) DIRECT(atan)
DIRECT(sinh) DIRECT(cosh) DIRECT(tanh) DIRECT(asinh) DIRECT(acosh) DIRECT(atanh)
DIRECT(erf) DIRECT(erfc) DIRECT(lgamma)
UNARY(fabs, __cl_abs(x))
UNARY(nearbyint, __cl_rint(x))
UNARY(round, __cl_trunc(x) + __cl_copysign(T(__cl_abs(x - __cl_trunc(x)) >= T(0.5)), x))
UNARY(rsqrt, 1 / __cl_sqrt((double)x))
UNARY(rcbrt, 1 / __cl_cbrt((double)x))
UNARY(exp10, __cl_pow(T(10), x))
UNARY(sinpi, __cl_sin(M_PI * __cl_rem((double)x, 2.0)))
UNARY(cospi, __cl_cos(M_PI * __cl_rem((double)x, 2.0)))
UNARY(normcdf, __cl_erfc(-M_SQRT1_2 * x) / 2)
UNARY(tgamma, __cl_exp(__cl_lgamma((double)x)) * (x < 0 && __cl_rem(__cl_floor(x), T(2)) != 0 ? -1 : 1))
BINARY(pow, __cl_pow(x, y))
BINARY(atan2, __cl_atan2(x, y))
BINARY(hypot, __cl_hypot(x, y))
BINARY(rhypot, 1 / __cl_hypot((double)x, (double)y))
BINARY(copysign, __cl_copysign(x, y))
BINARY(fmod, __cl_rem(x, y))
BINARY(fmin, __cl_min(x, y))
BINARY(fmax, __cl_max(x, y))
BINARY(fdim, x <= y ? T(0) : x - y)
BINARY(fdivide, x / y)

float fmaf(float x, float y, float z) { return __cl_fma(x, y, z); }
float fma(float x, float y, float z) { return __cl_fma(x, y, z); }
double fma(double x, double y, double z) { return __cl_fma(x, y, z); }
#define NORMS(T, f) \
  T norm4d##f(T x, T y, T z, T w) { return __cl_hypot(__cl_hypot((double)x, y), __cl_hypot((double)z, w)); } \
  T norm3d##f(T x, T y, T z) { return __cl_hypot(__cl_hypot((double)x, y), z); } \
  T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d(x, y, z, w); } \
  T rnorm3d##f(T x, T y, T z) { return 1 / norm3d(x, y, z); }
NORMS(float, f) NORMS(double, )

#define UNCOMPUTED(name) UNARY(name, __cl_data<T>(#name "()", x))
UNCOMPUTED(erfinv) UNCOMPUTED(erfcinv) UNCOMPUTED(erfcx) UNCOMPUTED(normcdfinv) UNCOMPUTED(j0) UNCOMPUTED(j1)
UNCOMPUTED(y0) UNCOMPUTED(y1) UNCOMPUTED(cyl_bessel_i0) UNCOMPUTED(cyl_bessel_i1)
float nanf(const char*) { return NAN; }
double nan(const char*) { return NAN; }

#define FAST(name) float __##name(float x) { return name(x); }
FAST(expf) FAST(exp10f) FAST(logf) FAST(log2f) FAST(log10f) FAST(sinf) FAST(cosf) FAST(tanf) FAST(tanhf)
float __powf(float x, float y) { return powf(x, y); }
float __fdividef(float x, float y) { return x / y; }
float __saturatef(float x) { return __cl_min(__cl_max(x, 0.0f), 1.0f); }
void __sincosf(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }

#define FOR_TYPE(T, f, Bits, tiniest) \
  void sincos##f(T x, T* sine, T* cosine) { *sine = sin(x); *cosine = cos(x); } \
  void sincospi##f(T x, T* sine, T* cosine) { *sine = sinpi(x); *cosine = cospi(x); } \
  long lrint##f(T x) { return rint(x); } \
  long long llrint##f(T x) { return rint(x); } \
  long lround##f(T x) { return round(x); } \
  long long llround##f(T x) { return round(x); } \
  T ldexp##f(T x, int n) { return x * __cl_exp2((double)(n / 2)) * __cl_exp2((double)(n - n / 2)); } \
  T scalbn##f(T x, int n) { return ldexp(x, n); } \
  T modf##f(T x, T* whole) { *whole = trunc(x); return copysign(isinf(x) ? T(0) : x - trunc(x), x); } \
  T frexp##f(T x, int* exponent) { \
    *exponent = 0; \
    if (x == 0 || !isfinite(x)) return x; \
    int scale = fabs(x) < 1 ? 64 : 0; \
    *exponent = (int)(__cl_bits<unsigned long>(ldexp((double)x, scale)) >> 52 & 0x7ff) - 1022 - scale; \
    return ldexp(x, -*exponent); \
  } \
  int ilogb##f(T x) { \
    int exponent; \
    frexp(x, &exponent); \
    return isinf(x) ? INT_MAX : x == 0 || x != x ? INT_MIN : exponent - 1; \
  } \
  T logb##f(T x) { return x == 0 ? -INFINITY : isfinite(x) ? ilogb(x) : fabs(x); } \
  T nextafter##f(T x, T y) { \
    if (x != x || y != y) return x + y; \
    if (x == y) return y; \
    if (x == 0) return copysign(tiniest, y); \
    return __cl_bits<T>(__cl_bits<Bits>(x) + ((x < y) == (x > 0) ? 1 : -1)); \
  } \
  T remainder##f(T x, T y) { \
    T size = fabs(y), rest = fabs(fmod(x, 2 * y)); \
    if (2 * rest > size) { \
      rest -= size; \
      if (2 * rest >= size) rest -= size; \
    } \
    return signbit(x) ? -rest : rest; \
  }
FOR_TYPE(float, f, int, 0x1p-149f)
FOR_TYPE(float, , int, 0x1p-149f)
FOR_TYPE(double, , long, 0x1p-1074)

#define CLASSIFY(T, Bits) \
  bool isnan(T x) { return x != x; } \
  bool isinf(T x) { return __cl_abs(x) == INFINITY; } \
  bool isfinite(T x) { return __cl_abs(x) < INFINITY; } \
  bool signbit(T x) { return __cl_bits<Bits>(x) < 0; }
CLASSIFY(float, int)
CLASSIFY(double, long)
#define OLD_NAMES(T, f) \
  int __isnan##f(T x) { return isnan(x); } \
  int __isinf##f(T x) { return isinf(x); } \
  int __finite##f(T x) { return isfinite(x); } \
  int __signbit##f(T x) { return signbit(x); }
OLD_NAMES(float, f) OLD_NAMES(double, )

// CUDA's overloads for mixed operands follow the usual arithmetic conversions.
template <class A, class B> auto min(A x, B y) -> decltype(__cl_min(+x, +y)) { return __cl_min(+x, +y); }
template <class A, class B> auto max(A x, B y) -> decltype(__cl_max(+x, +y)) { return __cl_max(+x, +y); }
// As the macros of sys/param.h.
template <class A, class B> constexpr auto MIN(A x, B y) { return x < y ? x : y; }
template <class A, class B> constexpr auto MAX(A x, B y) { return x > y ? x : y; }
#define EXTREMES(prefix, T) \
  T prefix##min(T x, T y) { return __cl_min(x, y); } \
  T prefix##max(T x, T y) { return __cl_max(x, y); }
EXTREMES(u, unsigned) EXTREMES(ll, long long) EXTREMES(ull, unsigned long long)

int abs(int x) { return __cl_abs(x); }
long abs(long x) { return __cl_abs(x); }
long long abs(long long x) { return __cl_abs(x); }
float abs(float x) { return __cl_abs(x); }
double abs(double x) { return __cl_abs(x); }
long labs(long x) { return __cl_abs(x); }
long long llabs(long long x) { return __cl_abs(x); }
