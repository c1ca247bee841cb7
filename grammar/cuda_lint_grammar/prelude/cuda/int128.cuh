// 128-bit integers, as a class.
// provides: __u?int128_t __cl_wide

#define OPERATOR(op, ...) \
  friend constexpr Wide operator op(const Wide a, const Wide b) { return __VA_ARGS__; } \
  template <class T> requires(!__cl_trait<T>("class")) \
  friend constexpr Wide operator op(const Wide a, T b) { return a op Wide(b); } \
  template <class T> requires(!__cl_trait<T>("class")) \
  friend constexpr Wide operator op(T a, const Wide b) { return Wide(a) op b; } \
  constexpr Wide& operator op##=(const Wide other) { return *this = *this op other; }
#define RELATION(op, ...) \
  friend constexpr bool operator op(const Wide a, const Wide b) { return __VA_ARGS__; } \
  template <class T> requires(!__cl_trait<T>("class")) \
  friend constexpr bool operator op(const Wide a, T b) { return a op Wide(b); } \
  template <class T> requires(!__cl_trait<T>("class")) \
  friend constexpr bool operator op(T a, const Wide b) { return Wide(a) op b; }
#define BITWISE(op) OPERATOR(op, Wide(a.low op b.low, a.high op b.high))

template <class High> struct alignas(16) __cl_wide {
  typedef __cl_wide Wide;
  unsigned long low;
  High high;
  __cl_wide() = default;
  constexpr __cl_wide(unsigned long low, High high) : low(low), high(high) {}
  template <class T> constexpr __cl_wide(T x) {
    if constexpr (__cl_trait<T>("class")) *this = Wide(x.low, x.high);
    else if constexpr (!std::is_floating_point_v<T>) *this = Wide(x, x < 0 ? -1 : 0);
    else if (x < 0) *this = -Wide(-x);
    else *this = Wide(__cl_rem((double)x, 0x1p64), x / 0x1p64);
  }
  template <class T> requires(!__cl_trait<T>("class")) constexpr operator T() const {
    if constexpr (std::is_same_v<T, bool>) return low | high;
    else if constexpr (std::is_floating_point_v<T>) return High(high + (low >> 63)) * 0x1p64 + (long)low;
    else return low;
  }
  OPERATOR(+, Wide(a.low + b.low, a.high + b.high + (a.low + b.low < a.low)))
  OPERATOR(-, Wide(a.low - b.low, a.high - b.high - (a.low < b.low)))
  OPERATOR(*, Wide(a.low * b.low, __cl_mul_high(a.low, b.low) + a.low * b.high + a.high * b.low))
  OPERATOR(<<, b.low < 64 ? Wide(a.low << b.low, a.high << b.low | a.low >> 1 >> 63 - b.low)
                          : Wide(0, a.low << b.low - 64))
  BITWISE(&) BITWISE(|) BITWISE(^)
  OPERATOR(/, divided(a, b)) OPERATOR(%, a - divided(a, b) * b)
  static constexpr Wide divided(const Wide a, const Wide b) {
    if (!a.high && !b.high) return Wide(a.low / b.low, 0);
    typedef __cl_wide<unsigned long> Bits;
    Bits rest = a.high < 0 ? -a : a, divisor = b.high < 0 ? -b : b, quotient = 0;
    for (int bit = 127; bit >= 0; --bit) {
      if (rest >> bit >= divisor) rest -= divisor << bit, quotient |= Bits(1) << bit;
    }
    return (a.high < 0) == (b.high < 0) ? Wide(quotient) : -Wide(quotient);
  }
  friend constexpr Wide operator>>(const Wide a, int n) {
    if (n >= 64) return Wide(a.high >> n - 64, a.high >> 63 >> 1);
    return Wide(a.low >> n | (unsigned long)a.high << 1 << 63 - n, a.high >> n);
  }
  constexpr Wide& operator>>=(int n) { return *this = *this >> n; }
  friend constexpr Wide operator-(const Wide a) { return Wide(0) - a; }
  friend constexpr Wide operator~(const Wide a) { return Wide(~a.low, ~a.high); }
  RELATION(==, (a.low == b.low) & (a.high == b.high)) RELATION(!=, !(a == b))
  RELATION(<, (a.high < b.high) | (a.high == b.high) & (a.low < b.low))
  RELATION(>, b < a) RELATION(<=, !(b < a)) RELATION(>=, !(a < b))
};
typedef __cl_wide<long> __int128_t;
typedef __cl_wide<unsigned long> __uint128_t;
