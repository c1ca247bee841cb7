// The 16-bit floats, as the host has them. Each operation is done in float, and rounded to the nearest even.
#pragma once
#include "cuda_runtime.h"

#ifdef __cplusplus
#include <math.h>

#include <type_traits>

#define __CUDA_FP16_H__
#define __CUDA_BF16_H__

namespace __cl {

// For a format with a sign, `15 - Digits` bits of exponent and `Digits` bits of fraction.
template <int Digits> struct Format16 {
  static constexpr int INFINITE = 0x7fff >> Digits << Digits, BIAS = (INFINITE >> Digits) / 2;

  static unsigned short narrow(double value) {
    if (value != value) return 0x7fff;
    const double size = fabs(value);
    int exponent = size ? ilogb(size) : 1 - BIAS;
    exponent = exponent < 1 - BIAS ? 1 - BIAS : exponent;
    // A fraction that rounds up to 2 carries into the exponent.
    const int bits = exponent > BIAS ? INFINITE
                                     : ((exponent + BIAS - 1) << Digits) + int(rint(ldexp(size, Digits - exponent)));
    return bits | (copysign(1, value) < 0) << 15;
  }

  static float widen(unsigned short bits) {
    const int field = (bits & INFINITE) >> Digits, fraction = bits & ((1 << Digits) - 1);
    const float size = (bits & INFINITE) == INFINITE ? (fraction ? NAN : INFINITY)
                       : field                       ? ldexpf(fraction | 1 << Digits, field - BIAS - Digits)
                                                     : ldexpf(fraction, 1 - BIAS - Digits);
    return bits >> 15 ? -size : size;
  }
};

template <class T> using IfNumber = typename std::enable_if<std::is_arithmetic<T>::value>::type;

}  // namespace __cl

#define __CL_ARITHMETIC16(T, Pair, word, symbol)                                                      \
  inline T operator symbol(const T& a, const T& b) { return float(a) symbol float(b); }               \
  inline T& operator symbol##=(T& a, const T& b) { return a = a symbol b; }                           \
  inline T __h##word(T a, T b) { return a symbol b; }                                                 \
  inline Pair operator symbol(const Pair& a, const Pair& b) { return {a.x symbol b.x, a.y symbol b.y}; } \
  inline Pair& operator symbol##=(Pair& a, const Pair& b) { return a = a symbol b; }                  \
  inline Pair __h##word##2(Pair a, Pair b) { return a symbol b; }
#define __CL_COMPARISON16(T, word, symbol)                                                 \
  inline bool operator symbol(const T& a, const T& b) { return float(a) symbol float(b); } \
  inline bool __h##word(T a, T b) { return a symbol b; }

#define __CL_FLOAT16(T, Pair, name, Digits)                                                                       \
  struct T##_raw { unsigned short x; };                                                                           \
  struct Pair##_raw { unsigned short x, y; };                                                                     \
  struct T {                                                                                                      \
    T() = default;                                                                                                \
    constexpr T(const T##_raw& raw) : __x(raw.x) {}                                                               \
    template <class N, class = __cl::IfNumber<N>> T(N value) : __x(__cl::Format16<Digits>::narrow(value)) {}      \
    operator float() const { return __cl::Format16<Digits>::widen(__x); }                                         \
    operator T##_raw() const { return {__x}; }                                                                    \
    unsigned short __x;                                                                                           \
  };                                                                                                              \
  struct __align__(4) Pair { T x, y; Pair() = default; constexpr Pair(T low, T high) : x(low), y(high) {} };      \
  __CL_ARITHMETIC16(T, Pair, add, +) __CL_ARITHMETIC16(T, Pair, sub, -)                                           \
  __CL_ARITHMETIC16(T, Pair, mul, *) __CL_ARITHMETIC16(T, Pair, div, /)                                           \
  __CL_COMPARISON16(T, eq, ==) __CL_COMPARISON16(T, ne, !=) __CL_COMPARISON16(T, lt, <)                           \
  __CL_COMPARISON16(T, le, <=) __CL_COMPARISON16(T, gt, >) __CL_COMPARISON16(T, ge, >=)                           \
  inline T operator-(const T& a) { return -float(a); }                                                            \
  inline T __hneg(T a) { return -a; }                                                                             \
  inline T __habs(T a) { return fabsf(a); }                                                                       \
  inline T __hmin(T a, T b) { return fminf(a, b); }                                                               \
  inline T __hmax(T a, T b) { return fmaxf(a, b); }                                                               \
  inline bool __hisnan(T a) { return a != a; }                                                                    \
  inline T __float2##name(float value) { return value; }                                                          \
  inline T __float2##name##_rn(float value) { return value; }                                                     \
  inline T __double2##name(double value) { return value; }                                                        \
  inline T __int2##name##_rn(int value) { return value; }                                                         \
  inline T __ushort_as_##name(unsigned short bits) { return T##_raw{bits}; }                                      \
  inline T __short_as_##name(short bits) { return T##_raw{(unsigned short)bits}; }                                \
  inline float __##name##2float(T value) { return value; }                                                        \
  inline int __##name##2int_rz(T value) { return int(float(value)); }                                             \
  inline unsigned short __##name##_as_ushort(T value) { return value.__x; }                                       \
  inline short __##name##_as_short(T value) { return value.__x; }                                                 \
  inline Pair make_##name##2(T low, T high) { return {low, high}; }                                               \
  inline Pair __halves2##name##2(T low, T high) { return {low, high}; }                                           \
  inline Pair __##name##2##name##2(T both) { return {both, both}; }                                               \
  inline Pair __float2##name##2_rn(float both) { return {both, both}; }                                           \
  inline Pair __floats2##name##2_rn(float low, float high) { return {low, high}; }                                \
  inline Pair __float22##name##2_rn(float2 pair) { return {pair.x, pair.y}; }                                     \
  inline float2 __##name##22float2(Pair pair) { return {pair.x, pair.y}; }                                        \
  inline T __low2##name(Pair pair) { return pair.x; }                                                             \
  inline T __high2##name(Pair pair) { return pair.y; }                                                            \
  inline float __low2float(Pair pair) { return pair.x; }                                                          \
  inline float __high2float(Pair pair) { return pair.y; }

__CL_FLOAT16(__half, __half2, half, 10)
__CL_FLOAT16(__nv_bfloat16, __nv_bfloat162, bfloat16, 7)

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#endif  // __cplusplus
