// What `std` takes over from C, and its own small functions on numbers.
// provides std: u?int(8|16|32|64|ptr)_t nullptr_t byte l{0,2}(abs|round|rint) exit abort memset
// provides std: (fabs|sqrt|cbrt|pow|exp(2|m1)?|log(2|10|1p)?|floor|ceil|round|trunc|fmod|fmin|fmax|a?(sin|cos|tan)h?)f?
// provides std: atan2 erfc? [lt]gamma hypot fma copysign nearbyint remainder fdim ldexp frexp modf nextafter scalbn
// provides std: isnan isinf isfinite signbit min max clamp gcd lcm lerp bit_(cast|ceil|floor|width) popcount
// provides std: count[lr]_(zero|one) rot[lr] has_single_bit numbers (min|max)_element
// provides std: l{0,2}div(_t)?
// provides: __cl_(min|max)_place l{0,2}div(_t)?
// provides cuda: std ceil_div round_up round_down fast_mod_div

#define DIVISION(name, T) struct name##_t { T quot, rem; }; \
  constexpr name##_t name(T a, T b) { return {a / b, a % b}; }
DIVISION(div, int) DIVISION(ldiv, long) DIVISION(lldiv, long long)
constexpr ldiv_t div(long a, long b) { return ldiv(a, b); }
constexpr lldiv_t div(long long a, long long b) { return lldiv(a, b); }

namespace std {

using ::div_t, ::ldiv_t, ::lldiv_t, ::div, ::ldiv, ::lldiv;
using ::intptr_t, ::uintptr_t, ::int8_t, ::int16_t, ::int32_t, ::int64_t;
using ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::exit, ::abort, ::memset;
using ::abs, ::labs, ::llabs, ::lround, ::llround, ::lrint, ::llrint, ::rint, ::atan2, ::erf, ::erfc, ::lgamma;
using ::tgamma, ::hypot, ::fma, ::copysign, ::nearbyint, ::remainder, ::fdim, ::ldexp, ::frexp, ::modf, ::nextafter;
using ::scalbn, ::isnan, ::isinf, ::isfinite, ::signbit;
#define BOTH(name) using ::name, ::name##f;
BOTH(fabs) BOTH(sqrt) BOTH(cbrt) BOTH(pow) BOTH(exp) BOTH(exp2) BOTH(expm1) BOTH(log) BOTH(log2) BOTH(log10)
BOTH(log1p) BOTH(floor) BOTH(ceil) BOTH(round) BOTH(trunc) BOTH(fmod) BOTH(fmin) BOTH(fmax) BOTH(sin) BOTH(cos)
BOTH(tan) BOTH(asin) BOTH(acos) BOTH(atan) BOTH(sinh) BOTH(cosh) BOTH(tanh) BOTH(asinh) BOTH(acosh) BOTH(atanh)

typedef decltype(nullptr) nullptr_t;
enum class byte : unsigned char {};

template <class T> constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T max(T a, T b) { return a < b ? b : a; }
template <class T, class Less> constexpr T min(T a, T b, Less less) { return less(b, a) ? b : a; }
template <class T, class Less> constexpr T max(T a, T b, Less less) { return less(a, b) ? b : a; }
#define OF_LIST(name, beats) template <class T, size_t N> constexpr T name(const T (&items)[N]) { \
    T best = items[0]; \
    for (constexpr int at : N - 1) best = name<T>(best, items[at + 1]); \
    return best; \
  } \
  template <class Iterator> constexpr Iterator name##_element(Iterator best, Iterator end) { \
    for (Iterator at = best; at != end; ++at) if (beats) best = at; \
    return best; \
  } \
  template <class List, class T = typename List::value_type> constexpr T name(const List& items) { \
    return *name##_element(items.begin(), items.end()); \
  }
OF_LIST(min, *at < *best) OF_LIST(max, *best < *at)
template <class T> constexpr T clamp(T x, T low, T high) { return x < low ? low : high < x ? high : x; }
template <class T> constexpr T lerp(T a, T b, T t) { return a + t * (b - a); }
// With a power of two, as when a vector's width is picked, it only tests remainders, which the checker can follow.
#define HALVING(power, other) if (power > 0 && !(power & power - 1)) { \
    while (other % power) power /= 2; \
    return power; \
  }
template <class A, class B> constexpr common_type_t<A, B> gcd(A first, B second) {
  common_type_t<A, B> a = first < 0 ? -first : first, b = second < 0 ? -second : second;
  HALVING(a, b) HALVING(b, a)
  while (b) a = exchange(b, a % b);
  return a;
}
template <class A, class B> constexpr auto lcm(A a, B b) { return a && b ? __cl_abs(a / gcd(a, b) * b) : 0; }

template <class To, class From> constexpr To bit_cast(From value) {
  if constexpr (__cl_trait<To>("class") || __cl_trait<From>("class")) return *(To*)&value;
  else return __cl_bits<To>(value);
}
template <class T> constexpr int popcount(T x) { return __cl_popcount((unsigned long)x); }
template <class T> constexpr int bit_width(T x) { return 64 - __cl_leading_zeros((unsigned long)x); }
template <class T> constexpr int countl_zero(T x) { return 8 * sizeof(T) - bit_width(x); }
template <class T> constexpr int countr_zero(T x) { return popcount(T(~x & x - 1)); }
template <class T> constexpr int countr_one(T x) { return countr_zero(T(~x)); }
template <class T> constexpr int countl_one(T x) { return countl_zero(T(~x)); }
template <class T> constexpr T rotl(T x, int n) { return x << (n & 8 * sizeof(T) - 1) | x >> (-n & 8 * sizeof(T) - 1); }
template <class T> constexpr T rotr(T x, int n) { return rotl(x, -n); }
template <class T> constexpr bool has_single_bit(T x) { return popcount(x) == 1; }
template <class T> constexpr T bit_ceil(T x) { return x > 1 ? T(1) << bit_width(T(x - 1)) : 1; }
template <class T> constexpr T bit_floor(T x) { return x ? T(1) << bit_width(x) - 1 : 0; }

namespace numbers {
// provides std::numbers: (pi|e|ln2|log2e|sqrt2)(_v)?
#define NUMBER(name, value) template <class T> constexpr T name##_v = value; constexpr double name = value;
NUMBER(pi, M_PI) NUMBER(e, M_E) NUMBER(ln2, M_LN2) NUMBER(log2e, M_LOG2E) NUMBER(sqrt2, M_SQRT2)
}  // namespace numbers

}  // namespace std

namespace cuda {

namespace std = ::std;
template <class A, class B> constexpr auto ceil_div(A a, B b) { return (a + b - 1) / b; }
template <class A, class B> constexpr auto round_up(A a, B b) { return ceil_div(a, b) * b; }
template <class A, class B> constexpr auto round_down(A a, B b) { return a / b * b; }

template <class T, bool IsNeverOne = false> struct fast_mod_div {
  T divisor, multiplier;
  unsigned add;
  int shift;
  explicit fast_mod_div(T divisor) : divisor(divisor), multiplier(0), add(0), shift(0) {}
  operator T() const { return divisor; }
};

}  // namespace cuda

template <class T> constexpr const T& __cl_min_place(const T& a, const T& b) { return b < a ? b : a; }
template <class T> constexpr const T& __cl_max_place(const T& a, const T& b) { return a < b ? b : a; }
