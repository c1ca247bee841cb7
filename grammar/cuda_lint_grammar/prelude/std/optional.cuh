// Optionals and variants, laid out as the real ones are. They do not run the destructors of what they hold.
// provides std: optional make_optional nullopt(_t)? in_place(_t)? monostate variant
// provides std: variant_(size(_v)?|alternative(_t)?)
// provides std: holds_alternative get get_if visit __cl_(index_of|picker|best_of|visit_from)

namespace std {

struct nullopt_t { constexpr explicit nullopt_t(int) {} };
constexpr nullopt_t nullopt(0);
struct in_place_t {};
constexpr in_place_t in_place = {};

#define COMPARE(op) \
  friend constexpr bool operator op(const optional& a, const optional& b) { \
    return a.is_set && b.is_set ? a.item op b.item : a.is_set op b.is_set; \
  } \
  friend constexpr bool operator op(const optional& a, const T& b) { return a.is_set ? a.item op b : 0 op 1; } \
  friend constexpr bool operator op(const T& a, const optional& b) { return b.is_set ? a op b.item : 1 op 0; } \
  friend constexpr bool operator op(const optional& a, nullopt_t) { return a.is_set op false; }
#define ACCESS(qualifier) \
  constexpr qualifier T& value() qualifier { if (!is_set) __cl_trap(); return item; } \
  constexpr qualifier T& operator*() qualifier { return item; } \
  constexpr qualifier T* operator->() qualifier { return &item; }

template <class T> struct optional {
  typedef T value_type;
  union { T item; };
  bool is_set = false;
  constexpr optional() {}
  constexpr optional(nullopt_t) {}
  constexpr optional(const T& item) : item(item), is_set(true) {}
  template <class U, class = enable_if_t<is_convertible_v<U, T>>>
  constexpr optional(const U& item) : item(item), is_set(true) {}
  template <class U, class = enable_if_t<is_convertible_v<U, T>>>
  constexpr optional(const optional<U>& other) { if (other.is_set) emplace(other.item); }
  template <class... Ts> constexpr explicit optional(in_place_t, Ts&&... values) : item(values...), is_set(true) {}
  constexpr bool has_value() const { return is_set; }
  constexpr explicit operator bool() const { return is_set; }
  ACCESS() ACCESS(const)
  template <class U> constexpr T value_or(U other) const { return is_set ? item : T(other); }
  template <class... Ts> constexpr T& emplace(Ts&&... values) { is_set = true; return *new (&item) T(values...); }
  constexpr void reset() { is_set = false; }
  constexpr void swap(optional& other) { std::swap(*this, other); }
  COMPARE(==) COMPARE(!=) COMPARE(<) COMPARE(<=) COMPARE(>) COMPARE(>=)
};
template <class T> optional(T) -> optional<T>;
template <class T> constexpr optional<T> make_optional(T item) { return item; }

struct monostate {};

template <class T, class... Ts> constexpr size_t __cl_index_of = 0;
template <class T, class First, class... Rest>
constexpr size_t __cl_index_of<T, First, Rest...> = is_same_v<T, First> ? 0 : 1 + __cl_index_of<T, Rest...>;

// A value becomes the alternative that overload resolution picks, among those that do not narrow it.
template <class T> struct __cl_picker {
  template <class U, class = enable_if_t<!is_arithmetic_v<T> || !is_arithmetic_v<U> || is_same_v<T, U> ||
      (is_integral_v<T> == is_integral_v<U> && (sizeof(T) > sizeof(U) && is_signed_v<T> >= is_signed_v<U>))>>
  static T pick(T, U*);
};
template <class... Ts> struct __cl_best_of : __cl_picker<Ts>... { using __cl_picker<Ts>::pick...; };

template <class... Ts> struct variant {
  alignas(Ts...) char bytes[max({sizeof(Ts)...})];
  unsigned char held;
  variant() { emplace<0>(); }
  template <class U, class T = decltype(__cl_best_of<Ts...>::pick(declval<U>(), declval<U*>()))>
  variant(const U& value) { emplace<T>(value); }
  template <class T, class... Us> T& emplace(Us&&... values) {
    held = __cl_index_of<T, Ts...>;
    return *new (bytes) T(values...);
  }
  template <size_t I, class... Us> auto& emplace(Us&&... values) {
    held = I;
    return *new (bytes) tuple_element_t<I, tuple<Ts...>>(values...);
  }
  size_t index() const { return held; }
};
template <class T> struct variant_size;
template <class... Ts> struct variant_size<variant<Ts...>> : integral_constant<size_t, sizeof...(Ts)> {};
template <class T> constexpr size_t variant_size_v = variant_size<remove_const_t<T>>::value;
template <size_t I, class T> struct variant_alternative;
template <size_t I, class... Ts> struct variant_alternative<I, variant<Ts...>> : tuple_element<I, tuple<Ts...>> {};
template <size_t I, class T> using variant_alternative_t = typename variant_alternative<I, T>::type;

template <class T, class... Ts> bool holds_alternative(const variant<Ts...>& v) {
  return v.held == __cl_index_of<T, Ts...>;
}
#define GETTERS(qualifier) \
  template <size_t I, class... Ts> auto* get_if(qualifier variant<Ts...>* v) { \
    return v && v->held == I ? (qualifier tuple_element_t<I, tuple<Ts...>>*)v->bytes : nullptr; \
  } \
  template <size_t I, class... Ts> auto& get(qualifier variant<Ts...>& v) { \
    if (v.held != I) __cl_trap(); \
    return *(qualifier tuple_element_t<I, tuple<Ts...>>*)v.bytes; \
  } \
  template <class T, class... Ts> auto* get_if(qualifier variant<Ts...>* v) { \
    return get_if<__cl_index_of<T, Ts...>>(v); \
  } \
  template <class T, class... Ts> auto& get(qualifier variant<Ts...>& v) { return get<__cl_index_of<T, Ts...>>(v); }
GETTERS() GETTERS(const)

template <size_t I, class F, class V> decltype(auto) __cl_visit_from(F& f, V& v) {
  if constexpr (I + 1 < variant_size_v<V>) {
    if (v.held != I) return __cl_visit_from<I + 1>(f, v);
  }
  return f(get<I>(v));
}
template <class F, class V> decltype(auto) visit(F&& f, V&& v) { return __cl_visit_from<0>(f, v); }

}  // namespace std
