// Complex numbers: cuComplex.h's, and the class that the standard library, Thrust and PyTorch each have.
// provides: (make_)?cu(Float|Double)?Complex cuC(real|imag|add|sub|mul|div|abs|fma)f? cuConjf?
// provides: cuComplex(FloatToDouble|DoubleToFloat) cufft(Double)?(Complex|Real)
// provides std: complex real imag conj norm arg polar abs exp

#define FAMILY(T, name, f) \
  typedef T##2 name; \
  name make_##name(T x, T y) { return {x, y}; } \
  T cuCreal##f(const name a) { return a.x; } \
  T cuCimag##f(const name a) { return a.y; } \
  T cuCabs##f(const name a) { return __cl_hypot(a.x, a.y); } \
  name cuConj##f(const name a) { return {a.x, -a.y}; } \
  name cuCadd##f(const name a, const name b) { return {a.x + b.x, a.y + b.y}; } \
  name cuCsub##f(const name a, const name b) { return {a.x - b.x, a.y - b.y}; } \
  name cuCmul##f(const name a, const name b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
  name cuCfma##f(const name a, const name b, const name c) { return cuCadd##f(cuCmul##f(a, b), c); } \
  name cuCdiv##f(const name a, const name b) { \
    T scale = __cl_max(__cl_abs(b.x), __cl_abs(b.y)), x = b.x / scale, y = b.y / scale, size = x * x + y * y; \
    return {(a.x / scale * x + a.y / scale * y) / size, (a.y / scale * x - a.x / scale * y) / size}; \
  }
FAMILY(float, cuFloatComplex, f)
FAMILY(double, cuDoubleComplex, )
typedef float2 cuComplex, cufftComplex;
typedef double2 cufftDoubleComplex;
typedef float cufftReal;
typedef double cufftDoubleReal;
float2 make_cuComplex(float x, float y) { return {x, y}; }
double2 cuComplexFloatToDouble(const float2 a) { return {a.x, a.y}; }
float2 cuComplexDoubleToFloat(const double2 a) { return {a.x, a.y}; }

namespace std {

#define OPERATOR(op, ...) \
  friend constexpr complex operator op(const complex a, const complex b) { return {__VA_ARGS__}; } \
  constexpr complex& operator op##=(const complex other) { return *this = *this op other; }

template <class T> struct complex {
  typedef T value_type;
  T x, y;
  constexpr complex(T x = 0, T y = 0) : x(x), y(y) {}
  template <class U> constexpr complex(const complex<U>& other) : x(other.x), y(other.y) {}
  constexpr T real() const { return x; }
  constexpr T imag() const { return y; }
  constexpr void real(T value) { x = value; }
  constexpr void imag(T value) { y = value; }
  OPERATOR(+, a.x + b.x, a.y + b.y)
  OPERATOR(-, a.x - b.x, a.y - b.y)
  OPERATOR(*, a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x)
  OPERATOR(/, (a.x * b.x + a.y * b.y) / norm(b), (a.y * b.x - a.x * b.y) / norm(b))
  friend constexpr complex operator*(const complex a, T factor) { return {a.x * factor, a.y * factor}; }
  friend constexpr complex operator*(T factor, const complex a) { return {a.x * factor, a.y * factor}; }
  friend constexpr complex operator/(const complex a, T divisor) { return {a.x / divisor, a.y / divisor}; }
  friend constexpr complex operator-(const complex a) { return {-a.x, -a.y}; }
  friend constexpr bool operator==(const complex a, const complex b) { return a.x == b.x && a.y == b.y; }
  friend constexpr bool operator!=(const complex a, const complex b) { return !(a == b); }
};
template <class T> constexpr T real(const complex<T> a) { return a.x; }
template <class T> constexpr T imag(const complex<T> a) { return a.y; }
template <class T> constexpr T norm(const complex<T> a) { return a.x * a.x + a.y * a.y; }
template <class T> constexpr complex<T> conj(const complex<T> a) { return {a.x, -a.y}; }
template <class T> T abs(const complex<T> a) { return __cl_hypot(a.x, a.y); }
template <class T> T arg(const complex<T> a) { return __cl_atan2(a.y, a.x); }
template <class T> complex<T> polar(T size, T angle) { return {size * __cl_cos(angle), size * __cl_sin(angle)}; }
template <class T> complex<T> exp(const complex<T> a) { return polar(__cl_exp(a.x), a.y); }

}  // namespace std
