// The pairs of half and bfloat16, and conversions. The front end knows __half and __nv_bfloat16 as arithmetic types.
// provides: (__|make_|nv_)?half2? (__)?nv_bfloat162? make_bfloat162 __(nv_bfloat16|half)2?_raw
// provides: __\w*(half|bfloat16)\w* __(low|high|lowhigh)2\w+ __cl_nudge CUDART_\w+_(FP|BF)16

typedef __half half, nv_half;
typedef __nv_bfloat16 nv_bfloat16;

// The neighbour of `near` towards or away from zero, where the exact value lies on that side of it.
template <class T> T __cl_nudge(T near, bool inwards, bool outwards) {
  return __cl_bits<T>((unsigned short)(__cl_bits<unsigned short>(near) + outwards - inwards));
}

#define OPERATOR(T2, op) \
  friend T2 operator op(const T2 a, const T2 b) { return {a.x op b.x, a.y op b.y}; } \
  T2& operator op##=(const T2 b) { x = x op b.x; y = y op b.y; return *this; }
#define RELATION(T2, op) friend bool operator op(const T2 a, const T2 b) { return (a.x op b.x) & (a.y op b.y); }
#define INTEGER(T, t, name, Integer) \
  T __##name##2##t##_rn(Integer x) { return x; } \
  Integer __##t##2##name##_rn(T x) { return (T)__cl_rint((float)x); } \
  Integer __##t##2##name##_rd(T x) { return (T)__cl_floor((float)x); } \
  Integer __##t##2##name##_ru(T x) { return (T)__cl_ceil((float)x); } \
  Integer __##t##2##name##_rz(T x) { return x; }
#define DIRECTED(T, t, name, Integer) \
  T __##name##2##t##_rz(Integer x) { return __float2##t##_rz(__cl_round_in(x)); } \
  T __##name##2##t##_ru(Integer x) { return __float2##t##_ru(__cl_round_up(x)); } \
  T __##name##2##t##_rd(Integer x) { return __float2##t##_rd(__cl_round_down(x)); }

#define FAMILY(T, T2, t, NAME, most) \
  struct alignas(4) T2 { \
    T x, y; \
    T2() = default; \
    constexpr T2(T x, T y) : x(x), y(y) {} \
    OPERATOR(T2, +) OPERATOR(T2, -) OPERATOR(T2, *) OPERATOR(T2, /) \
    RELATION(T2, ==) RELATION(T2, !=) RELATION(T2, <) RELATION(T2, <=) RELATION(T2, >) RELATION(T2, >=) \
    friend T2 operator-(const T2 a) { return {-a.x, -a.y}; } \
  }; \
  struct T##_raw { \
    unsigned short x; \
    T##_raw() = default; \
    constexpr T##_raw(unsigned short x) : x(x) {} \
    T##_raw(T value) : x(__cl_bits<unsigned short>(value)) {} \
    constexpr operator T() const { return __cl_bits<T>(x); } \
  }; \
  struct alignas(4) T2##_raw { \
    unsigned short x, y; \
    T2##_raw() = default; \
    constexpr T2##_raw(unsigned short x, unsigned short y) : x(x), y(y) {} \
    T2##_raw(const T2 v) : x(__cl_bits<unsigned short>(v.x)), y(__cl_bits<unsigned short>(v.y)) {} \
    operator T2() const { return {__cl_bits<T>(x), __cl_bits<T>(y)}; } \
  }; \
  constexpr T CUDART_ZERO_##NAME = 0, CUDART_ONE_##NAME = 1, CUDART_MAX_NORMAL_##NAME = most; \
  constexpr T CUDART_INF_##NAME = INFINITY, CUDART_NAN_##NAME = NAN; \
  INTEGER(T, t, int, int) INTEGER(T, t, uint, unsigned) INTEGER(T, t, short, short) \
  INTEGER(T, t, ushort, unsigned short) INTEGER(T, t, ll, long long) INTEGER(T, t, ull, unsigned long long) \
  DIRECTED(T, t, int, int) DIRECTED(T, t, uint, unsigned) DIRECTED(T, t, short, short) \
  DIRECTED(T, t, ushort, unsigned short) \
  signed char __##t##2char_rz(T x) { return x; } \
  unsigned char __##t##2uchar_rz(T x) { return x; } \
  float __##t##2float(T x) { return x; } \
  T __double2##t(double x) { return x; } \
  T __float2##t(float x) { return x; } \
  T __float2##t##_rn(float x) { return x; } \
  T __float2##t##_rz(float x) { T near = x; return __cl_nudge(near, fabsf(near) > fabsf(x), false); } \
  T __float2##t##_ru(float x) { T near = x; return __cl_nudge(near, near < x && x < 0, near < x && x > 0); } \
  T __float2##t##_rd(float x) { return -__float2##t##_ru(-x); } \
  short __##t##_as_short(T x) { return __cl_bits<short>(x); } \
  unsigned short __##t##_as_ushort(T x) { return __cl_bits<unsigned short>(x); } \
  T __short_as_##t(short x) { return __cl_bits<T>(x); } \
  T __ushort_as_##t(unsigned short x) { return __cl_bits<T>(x); } \
  T2 make_##t##2(T x, T y) { return {x, y}; } \
  T2 __halves2##t##2(T x, T y) { return {x, y}; } \
  T2 __##t##2##t##2(T x) { return {x, x}; } \
  T2 __float2##t##2_rn(float x) { return {x, x}; } \
  T2 __floats2##t##2_rn(float x, float y) { return {x, y}; } \
  T2 __float22##t##2_rn(const float2 v) { return {v.x, v.y}; } \
  float2 __##t##22float2(const T2 v) { return {v.x, v.y}; } \
  T __low2##t(const T2 v) { return v.x; } \
  T __high2##t(const T2 v) { return v.y; } \
  float __low2float(const T2 v) { return v.x; } \
  float __high2float(const T2 v) { return v.y; } \
  T2 __low2##t##2(const T2 v) { return {v.x, v.x}; } \
  T2 __high2##t##2(const T2 v) { return {v.y, v.y}; } \
  T2 __lows2##t##2(const T2 a, const T2 b) { return {a.x, b.x}; } \
  T2 __highs2##t##2(const T2 a, const T2 b) { return {a.y, b.y}; } \
  T2 __lowhigh2highlow(const T2 v) { return {v.y, v.x}; }

FAMILY(__half, __half2, half, FP16, 65504.0)
FAMILY(__nv_bfloat16, __nv_bfloat162, bfloat16, BF16, 0x1.fep127)
typedef __half2 half2, nv_half2;
typedef __nv_bfloat162 nv_bfloat162;
