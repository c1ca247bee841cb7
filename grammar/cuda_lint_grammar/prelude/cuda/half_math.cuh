// Arithmetic, comparisons and functions on half and bfloat16, and on their pairs.
// provides: h2?(exp(2|10)?|log(2|10)?|r?sqrt|rcp|sin|cos|tanh|floor|ceil|rint|trunc)(_approx)? __h2div
// provides: __h(add|sub|mul|div|fma|neg|abs|min|max|isnan|isinf)2?(_sat|_rn|_relu|_nan)? __cl_fused
// provides: __hb?(eq|ne|lt|le|gt|ge)u?2?(_mask)?

#define BOTH(DEFINE, ...) DEFINE(__half, __VA_ARGS__) DEFINE(__nv_bfloat16, __VA_ARGS__)
#define ONE(T, name, value) T name(T a) { return value; }
#define TWO(T, name, value) T name(T a, T b) { return value; }
#define THREE(T, name, value) T name(T a, T b, T c) { return value; }
#define ONE2(T, name, single) T##2 name(const T##2 a) { return {single(a.x), single(a.y)}; }
#define TWO2(T, name, single) T##2 name(const T##2 a, const T##2 b) { return {single(a.x, b.x), single(a.y, b.y)}; }
#define THREE2(T, name, single) T##2 name(const T##2 a, const T##2 b, const T##2 c) { \
    return {single(a.x, b.x, c.x), single(a.y, b.y, c.y)}; \
  }
#define INTRINSIC(ARITY, name, suffix, value) \
  BOTH(ARITY, __h##name##suffix, value) BOTH(ARITY##2, __h##name##2##suffix, __h##name##suffix)
#define ARITHMETIC(name, op) \
  INTRINSIC(TWO, name, , a op b) INTRINSIC(TWO, name, _rn, a op b) INTRINSIC(TWO, name, _sat, __saturatef(a op b))
ARITHMETIC(add, +) ARITHMETIC(sub, -) ARITHMETIC(mul, *)
BOTH(TWO, __hdiv, a / b) BOTH(TWO2, __h2div, __hdiv)
// An addend that a double loses beside the product still decides which way a tie is rounded.
double __cl_fused(__half a, __half b, __half c) { return (double)a * (double)b + (double)c; }
double __cl_fused(__nv_bfloat16 a, __nv_bfloat16 b, __nv_bfloat16 c) {
  double product = (double)a * (double)b, addend = c, sum = product + addend;
  return sum == product && addend != 0 && isfinite(sum) ? product + __cl_copysign(product * 0x1p-40, addend) : sum;
}
INTRINSIC(THREE, fma, , __cl_fused(a, b, c))
INTRINSIC(THREE, fma, _sat, __saturatef(__hfma(a, b, c)))
INTRINSIC(THREE, fma, _relu, __hmax_nan(__hfma(a, b, c), decltype(a)(0)))
INTRINSIC(ONE, neg, , -a) INTRINSIC(ONE, abs, , __cl_abs(a))
INTRINSIC(TWO, min, , __cl_min(a, b)) INTRINSIC(TWO, min, _nan, a != a || b != b ? a + b : __cl_min(a, b))
INTRINSIC(TWO, max, , __cl_max(a, b)) INTRINSIC(TWO, max, _nan, a != a || b != b ? a + b : __cl_max(a, b))

#define TEST(T, name, value) \
  bool __h##name(T a, T b) { return value; } \
  TWO2(T, __h##name##2, __h##name) \
  bool __hb##name##2(const T##2 a, const T##2 b) { return __h##name(a.x, b.x) & __h##name(a.y, b.y); } \
  unsigned __h##name##2_mask(const T##2 a, const T##2 b) { \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000; \
  }
BOTH(TEST, eq, a == b) BOTH(TEST, ne, a < b || a > b) BOTH(TEST, equ, !__hne(a, b)) BOTH(TEST, neu, a != b)
BOTH(TEST, lt, a < b) BOTH(TEST, le, a <= b) BOTH(TEST, gt, a > b) BOTH(TEST, ge, a >= b)
BOTH(TEST, ltu, !(a >= b)) BOTH(TEST, leu, !(a > b)) BOTH(TEST, gtu, !(a <= b)) BOTH(TEST, geu, !(a < b))
#define CLASSIFY(T, ...) \
  bool __hisnan(T a) { return a != a; } \
  ONE2(T, __hisnan2, __hisnan) \
  int __hisinf(T a) { return ((float)a == INFINITY) - ((float)a == -INFINITY); }
BOTH(CLASSIFY)

#define FUNCTION(name, value) BOTH(ONE, h##name, value) BOTH(ONE2, h2##name, h##name)
#define DIRECT(name) FUNCTION(name, __cl_##name(a))
DIRECT(exp) DIRECT(exp2) DIRECT(log) DIRECT(log2) DIRECT(log10) DIRECT(sqrt) DIRECT(sin) DIRECT(cos) DIRECT(tanh)
DIRECT(floor) DIRECT(ceil) DIRECT(rint) DIRECT(trunc)
FUNCTION(exp10, exp10f(a)) FUNCTION(rsqrt, rsqrtf(a)) FUNCTION(rcp, 1.0f / a) FUNCTION(tanh_approx, __cl_tanh(a))
