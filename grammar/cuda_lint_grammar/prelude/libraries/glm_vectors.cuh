// GLM's vectors, and its functions on them and on numbers.
// provides glm: length_t qualifier precision (packed_)?(high|medium|low)p defaultp vec t?[biufd]?vec[1-4] make_vec[2-4]
// provides glm: [iuf](8|16|32|64)vec[2-4] uint abs sign floor ceil round trunc fract (inverse)?sqrt (exp|log)2? pow mod
// provides glm: a?(sin|cos|tan) tanh radians degrees min max clamp mix lerp (smooth)?step fma dot cross normalize
// provides glm: (length|distance)2? reflect refract any all (lessThan|greaterThan)(Equal)? equal notEqual isnan isinf
// provides glm: (two_|half_|one_over_)?pi epsilon value_ptr comp(Min|Max|Add) __cl_(at|scalar|components)

namespace glm {

typedef int length_t;
typedef unsigned uint;
enum qualifier { packed_highp, packed_mediump, packed_lowp, highp = 0, mediump, lowp, defaultp = 0 };
typedef qualifier precision;

#define EACH for (constexpr int i : L)
#define AT(v) (&(v).x)[i]
#define BINARY(op) \
  friend constexpr vec operator op(const vec& a, const vec& b) { \
    vec result; EACH AT(result) = AT(a) op AT(b); return result; \
  } \
  friend constexpr vec operator op(const vec& a, T b) { vec result; EACH AT(result) = AT(a) op b; return result; } \
  friend constexpr vec operator op(T a, const vec& b) { vec result; EACH AT(result) = a op AT(b); return result; } \
  constexpr vec& operator op##=(const vec& other) { EACH AT(*this) op##= AT(other); return *this; } \
  constexpr vec& operator op##=(T other) { EACH AT(*this) op##= other; return *this; }

template <length_t L, class T> struct __cl_components;
#define COMPONENTS(L, position, colour) template <class T> struct __cl_components<L, T> { \
    union { struct { T UNWRAP position; }; struct { T UNWRAP colour; }; }; \
  };
#define UNWRAP(...) __VA_ARGS__
COMPONENTS(1, (x), (r)) COMPONENTS(2, (x, y), (r, g)) COMPONENTS(3, (x, y, z), (r, g, b))
COMPONENTS(4, (x, y, z, w), (r, g, b, a))

#define OTHER(name, M) const vec<M, U, P>& name
template <length_t L, class T, qualifier Q = defaultp> struct vec : __cl_components<L, T> {
  typedef T value_type;
  typedef length_t length_type;
  vec() = default;
  constexpr explicit vec(T all) { EACH AT(*this) = all; }
  constexpr vec(T x, T y) { this->x = x; this->y = y; }
  constexpr vec(T x, T y, T z) { this->x = x; this->y = y; this->z = z; }
  constexpr vec(T x, T y, T z, T w) { this->x = x; this->y = y; this->z = z; this->w = w; }
  template <length_t M, class U, qualifier P> requires(M != L || !std::is_same_v<T, U>)
  constexpr vec(OTHER(v, M)) { EACH AT(*this) = AT(v); }
  template <length_t M, class U, qualifier P> constexpr vec(OTHER(v, M), T last) {
    EACH AT(*this) = i < M ? T(AT(v)) : last;
  }
  template <length_t M, class U, qualifier P> constexpr vec(T first, OTHER(v, M)) {
    EACH AT(*this) = i ? T((&v.x)[i - 1]) : first;
  }
  template <class U, qualifier P> constexpr vec(OTHER(v, 2), T z, T w) : vec(v.x, v.y, z, w) {}
  template <class U, qualifier P> constexpr vec(OTHER(v, 2), OTHER(w, 2)) : vec(v.x, v.y, w.x, w.y) {}
  static constexpr length_t length() { return L; }
  constexpr T& operator[](length_t i) { return AT(*this); }
  constexpr const T& operator[](length_t i) const { return AT(*this); }
  BINARY(+) BINARY(-) BINARY(*) BINARY(/) BINARY(%) BINARY(&) BINARY(|) BINARY(^) BINARY(<<)
  friend constexpr vec operator-(const vec& a) { vec result; EACH AT(result) = -AT(a); return result; }
  friend constexpr vec operator+(const vec& a) { return a; }
  friend constexpr bool operator==(const vec& a, const vec& b) { return all(equal(a, b)); }
  friend constexpr bool operator!=(const vec& a, const vec& b) { return !(a == b); }
};

#define NAMED(prefix, T) \
  typedef vec<1, T> prefix##vec1; typedef vec<2, T> prefix##vec2; \
  typedef vec<3, T> prefix##vec3; typedef vec<4, T> prefix##vec4;
NAMED(, float) NAMED(f, float) NAMED(d, double) NAMED(i, int) NAMED(u, unsigned) NAMED(b, bool)
#define SIZED(L) \
  template <class T, qualifier Q = defaultp> using tvec##L = vec<L, T, Q>; \
  typedef vec<L, float> f32vec##L; typedef vec<L, double> f64vec##L; typedef vec<L, int> i32vec##L; \
  typedef vec<L, unsigned> u32vec##L; typedef vec<L, unsigned char> u8vec##L; typedef vec<L, long> i64vec##L; \
  template <class T> vec<L, T> make_vec##L(const T* values) { return *(const vec<L, T>*)values; }
SIZED(2) SIZED(3) SIZED(4)

#define CONSTANT(name, value) template <class T> constexpr T name() { return value; }
CONSTANT(pi, M_PI) CONSTANT(two_pi, 2 * M_PI) CONSTANT(half_pi, M_PI_2) CONSTANT(one_over_pi, M_1_PI)
CONSTANT(epsilon, std::numeric_limits<T>::epsilon())

// A number counts as a vector that has it in every place.
template <class T> using __cl_scalar = std::enable_if_t<!__cl_trait<T>("class"), T>;
template <class T> constexpr __cl_scalar<T> __cl_at(T number, int) { return number; }
#define VECTOR template <length_t L, class T, qualifier Q>
#define V vec<L, T, Q>
VECTOR constexpr T __cl_at(const V& v, int i) { return AT(v); }

#define FUNCTION(name, formula, ...) \
  template <class T, class = __cl_scalar<T>> constexpr T name(T x __VA_OPT__(,) __VA_ARGS__) { return formula; }
#define LIFTED(name, R) template <length_t L, class T, qualifier Q, class... Rest> \
  constexpr vec<L, R, Q> name(const V& v, const Rest&... rest) { \
    vec<L, R, Q> result; \
    EACH AT(result) = name<T>(AT(v), __cl_at(rest, i)...); \
    return result; \
  }
#define LANEWISE(name, ...) FUNCTION(name, __VA_ARGS__) LIFTED(name, T)
#define DIRECT(name) LANEWISE(name, __cl_##name(x))
DIRECT(abs) DIRECT(floor) DIRECT(ceil) DIRECT(trunc) DIRECT(sqrt) DIRECT(exp) DIRECT(exp2) DIRECT(log) DIRECT(log2)
DIRECT(sin) DIRECT(cos) DIRECT(tan) DIRECT(asin) DIRECT(acos) DIRECT(atan) DIRECT(tanh)
FUNCTION(atan, __cl_atan2(x, y), T y)
LANEWISE(round, ::round(x))
LANEWISE(sign, (x > 0) - (x < 0))
LANEWISE(fract, x - __cl_floor(x))
LANEWISE(inversesqrt, 1 / __cl_sqrt(x))
LANEWISE(radians, x * T(M_PI / 180))
LANEWISE(degrees, x * T(180 / M_PI))
LANEWISE(pow, __cl_pow(x, y), T y)
LANEWISE(mod, x - y * __cl_floor(x / y), T y)
LANEWISE(min, y < x ? y : x, T y)
LANEWISE(max, x < y ? y : x, T y)
LANEWISE(clamp, min(max(x, low), high), T low, T high)
LANEWISE(mix, x * (1 - t) + y * t, T y, std::type_identity_t<T> t)
LANEWISE(lerp, mix(x, y, t), T y, T t)
LANEWISE(fma, x * y + z, T y, T z)
LANEWISE(step, y >= x, T y)
LANEWISE(smoothstep, ({ T t = clamp((z - x) / (y - x), T(0), T(1)); t * t * (3 - 2 * t); }), T y, T z)
VECTOR V step(T edge, const V& v) { return step(V(edge), v); }
VECTOR V smoothstep(T low, T high, const V& v) { return smoothstep(V(low), high, v); }
#define TEST(name, formula, ...) \
  template <class T, class = __cl_scalar<T>> constexpr bool name(T x __VA_OPT__(,) __VA_ARGS__) { return formula; } \
  LIFTED(name, bool)
TEST(lessThan, x < y, T y) TEST(lessThanEqual, x <= y, T y) TEST(greaterThan, x > y, T y)
TEST(greaterThanEqual, x >= y, T y) TEST(equal, x == y, T y) TEST(notEqual, x != y, T y)
TEST(isnan, x != x) TEST(isinf, __cl_abs(x) == INFINITY)

#define FOLDED(name, formula) VECTOR constexpr T name(const V& v) { \
    T x = v.x; \
    for (constexpr int i : L - 1) { T y = (&v.x)[i + 1]; x = formula; } \
    return x; \
  }
FOLDED(any, x | y) FOLDED(all, x & y) FOLDED(compAdd, x + y) FOLDED(compMin, min(x, y)) FOLDED(compMax, max(x, y))

VECTOR constexpr T dot(const V& a, const V& b) {
  T sum = a.x * b.x;
  for (constexpr int i : L - 1) sum += (&a.x)[i + 1] * (&b.x)[i + 1];
  return sum;
}
template <class T, qualifier Q> constexpr vec<3, T, Q> cross(const vec<3, T, Q>& a, const vec<3, T, Q>& b) {
  return {a.y * b.z - b.y * a.z, a.z * b.x - b.z * a.x, a.x * b.y - b.x * a.y};
}
VECTOR T length2(const V& v) { return dot(v, v); }
VECTOR T length(const V& v) { return __cl_sqrt(dot(v, v)); }
VECTOR T distance2(const V& a, const V& b) { return length2(b - a); }
VECTOR T distance(const V& a, const V& b) { return length(b - a); }
VECTOR V normalize(const V& v) { return v * inversesqrt(dot(v, v)); }
VECTOR V reflect(const V& ray, const V& normal) { return ray - normal * dot(normal, ray) * T(2); }
VECTOR V refract(const V& ray, const V& normal, T ratio) {
  T cosine = dot(normal, ray), rest = 1 - ratio * ratio * (1 - cosine * cosine);
  return rest < 0 ? V(0) : ratio * ray - (ratio * cosine + __cl_sqrt(rest)) * normal;
}
template <class Whole> typename Whole::value_type* value_ptr(const Whole& whole) {
  return (typename Whole::value_type*)&whole;
}

}  // namespace glm
