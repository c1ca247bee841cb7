// The types that stand behind two parts of the language: pointers to members, and the result of `<=>`.
// provides: __cl_(member|three_way)
// provides std: (strong|weak|partial)_ordering __cl_order

// `T C::*`. The front end makes one for `&C::x`, and applies it for `.*` and `->*`.
#define NULLABLE(field) \
  constexpr __cl_member(decltype(nullptr)) : field() {} \
  constexpr explicit operator bool() const { return field; } \
  constexpr bool operator==(const __cl_member& other) const { return field == other.field; }
template <class C, class T> struct __cl_member {
  long end;  // one past the offset, so that zero is null
  __cl_member() = default;
  constexpr __cl_member(long offset, int) : end(offset + 1) {}
  template <class U> requires std::is_same_v<const U, T>
  constexpr __cl_member(__cl_member<C, U> other) : end(other.end) {}
  NULLABLE(end)
  constexpr T& of(C& object) const { return *(T*)((char*)std::addressof(object) + end - 1); }
  constexpr const T& of(const C& object) const { return of(const_cast<C&>(object)); }
};
template <class C, class R, class... Ts> struct __cl_member<C, R(Ts...)> {
  R (*function)(C*, Ts...);
  long unused;
  __cl_member() = default;
  constexpr __cl_member(void* function, int) : function((R(*)(C*, Ts...))function), unused() {}
  NULLABLE(function)
  auto of(const C& object) const {
    return [called = function, self = (C*)std::addressof(object)](Ts... values) -> R {
      return called(self, (Ts&&)values...);
    };
  }
};

namespace std {

struct __cl_order { signed char value; };
struct partial_ordering {
  signed char value;  // 2 where there is no order
  static constexpr __cl_order less{-1}, equal{0}, equivalent{0}, greater{1}, unordered{2};
  constexpr partial_ordering(int value) : value(value) {}
  constexpr partial_ordering(__cl_order named) : value(named.value) {}
#define WITH_ZERO(op, ...) \
  friend constexpr bool operator op(partial_ordering a, int) { return (__VA_ARGS__ a.value != 2) && a.value op 0; } \
  friend constexpr bool operator op(int, partial_ordering a) { return (__VA_ARGS__ a.value != 2) && 0 op a.value; }
  WITH_ZERO(<) WITH_ZERO(<=) WITH_ZERO(>) WITH_ZERO(>=) WITH_ZERO(==) WITH_ZERO(!=, true ||)
  friend constexpr bool operator==(partial_ordering a, partial_ordering b) { return a.value == b.value; }
};
typedef partial_ordering strong_ordering, weak_ordering;

}  // namespace std

template <class A, class B> constexpr std::partial_ordering __cl_three_way(A a, B b) {
  return {a < b ? -1 : a > b ? 1 : a == b ? 0 : 2};
}
