// Pairs, tuples and function objects.
// provides std: swap exchange move forward addressof launder as_const invoke apply pair make_pair get tie ignore
// provides std: tuple make_tuple forward_as_tuple tuple_(size(_v)?|element(_t)?) reference_wrapper c?ref
// provides std: plus minus multiplies divides negate identity (less|greater)(_equal)? (not_)?equal_to
// provides std: (bit|logical)_(and|or) bit_xor __cl_apply __cl_ignore tuple_cat operator(==|[<>]=?)
// provides cuda: minimum maximum proclaim_(return_type|copyable_arguments)

namespace std {

template <class T> constexpr void swap(T& a, T& b) { T held = (T&&)a; a = (T&&)b; b = (T&&)held; }
template <class T, size_t N> constexpr void swap(T (&a)[N], T (&b)[N]) {
  for (constexpr int at : N) swap(a[at], b[at]);
}
template <class T, class U> constexpr T exchange(T& place, U value) { T held = place; place = value; return held; }
template <class T> constexpr remove_reference_t<T>&& move(T&& value) { return value; }
template <class T> constexpr T&& forward(remove_reference_t<T>& value) { return value; }
template <class T> constexpr T&& forward(remove_reference_t<T>&& value) { return value; }
template <class T> constexpr T* addressof(T& value) { return (T*)&(char&)value; }
template <class T> constexpr T* launder(T* pointer) { return pointer; }
template <class T> constexpr const T& as_const(T& value) { return value; }
template <class F, class... Ts> constexpr decltype(auto) invoke(F&& f, Ts&&... values) {
  return f(static_cast<Ts&&>(values)...);
}

template <class A, class B> struct pair {
  typedef A first_type;
  typedef B second_type;
  A first;
  B second;
  template <class C, class D> constexpr operator pair<C, D>() const { return {first, second}; }
  friend constexpr bool operator==(const pair& a, const pair& b) { return a.first == b.first && a.second == b.second; }
  friend constexpr bool operator<(const pair& a, const pair& b) {
    return a.first < b.first || (!(b.first < a.first) && a.second < b.second);
  }
};
template <class A, class B> constexpr pair<A, B> make_pair(A first, B second) { return {first, second}; }

template <class... Ts> struct tuple {};
template <class T> struct tuple<T> {
  T first;
  tuple() = default;
  constexpr tuple(T first) : first(first) {}
  template <class U> constexpr tuple(const tuple<U>& other) : first(other.first) {}
  template <size_t I> constexpr T& get() { return first; }
  template <class U> constexpr tuple& operator=(const tuple<U>& other) { first = other.first; return *this; }
};
template <class T, class U, class... Rest> struct tuple<T, U, Rest...> {
  T first;
  tuple<U, Rest...> rest;
  tuple() = default;
  constexpr tuple(T first, U second, Rest... others) : first(first), rest(second, others...) {}
  template <class... Us> constexpr tuple(const tuple<Us...>& other) : first(other.first), rest(other.rest) {}
  template <size_t I> constexpr auto& get() {
    if constexpr (I == 0) return first;
    else return rest.template get<I - 1>();
  }
  template <class... Us> constexpr tuple& operator=(const tuple<Us...>& other) {
    first = other.first;
    rest = other.rest;
    return *this;
  }
  template <class A, class B> constexpr tuple& operator=(const pair<A, B>& other) {
    first = other.first;
    rest.first = other.second;
    return *this;
  }
};
template <class... Ts> tuple(Ts...) -> tuple<Ts...>;
template <class... Ts> constexpr tuple<Ts...> make_tuple(Ts... values) { return {values...}; }
template <class... Ts> constexpr tuple<Ts&...> tie(Ts&... places) { return {places...}; }
template <class... Ts> constexpr tuple<Ts&...> forward_as_tuple(Ts&&... places) { return {places...}; }
struct __cl_ignore { template <class T> constexpr void operator=(const T&) const {} };
constexpr __cl_ignore ignore = {};

template <size_t I, class... Ts> constexpr auto& get(const tuple<Ts...>& all) {
  return const_cast<tuple<Ts...>&>(all).template get<I>();
}
template <size_t I, class A, class B> constexpr auto& get(const pair<A, B>& both) {
  if constexpr (I == 0) return const_cast<A&>(both.first);
  else return const_cast<B&>(both.second);
}
template <size_t I, class T, size_t N> constexpr T& get(const array<T, N>& all) { return const_cast<T&>(all[I]); }

template <class T, class... Ts> constexpr auto& get(const tuple<Ts...>& all) {
  return get<__cl_index_of<T, Ts...>>(all);
}
template <class... Ts, class... Us> constexpr bool operator==(const tuple<Ts...>& a, const tuple<Us...>& b) {
  if constexpr (sizeof...(Ts) > 1) return a.first == b.first && a.rest == b.rest;
  else return a.first == b.first;
}
template <class... Ts, class... Us> constexpr bool operator<(const tuple<Ts...>& a, const tuple<Us...>& b) {
  if constexpr (sizeof...(Ts) > 1) return a.first < b.first || (!(b.first < a.first) && a.rest < b.rest);
  else return a.first < b.first;
}
#define FROM_LESS(op, ...) template <class... Ts, class... Us> \
  constexpr bool operator op(const tuple<Ts...>& a, const tuple<Us...>& b) { return __VA_ARGS__; }
FROM_LESS(>, b < a) FROM_LESS(<=, !(b < a)) FROM_LESS(>=, !(a < b))
template <class... Ts> constexpr tuple<Ts...> tuple_cat(const tuple<Ts...>& only) { return only; }
template <class... Ts, class... Us, class... Rest>
constexpr auto tuple_cat(const tuple<Ts...>& a, const tuple<Us...>& b, const Rest&... rest) {
  auto joined = [&](auto&... front) {
    return apply([&](auto&... back) { return tuple<Ts..., Us...>(front..., back...); }, b);
  };
  return tuple_cat(apply(joined, a), rest...);
}

template <class T> struct tuple_size {};
template <class T> struct tuple_size<const T> : tuple_size<T> {};
template <class... Ts> struct tuple_size<tuple<Ts...>> : integral_constant<size_t, sizeof...(Ts)> {};
template <class A, class B> struct tuple_size<pair<A, B>> : integral_constant<size_t, 2> {};
template <class T, size_t N> struct tuple_size<array<T, N>> : integral_constant<size_t, N> {};
template <class T> constexpr size_t tuple_size_v = tuple_size<T>::value;
template <size_t I, class T> struct tuple_element {};
template <size_t I, class T> using tuple_element_t = typename tuple_element<I, T>::type;
template <size_t I, class T> requires(tuple_size<T>::value > I)
struct tuple_element<I, const T> { typedef const tuple_element_t<I, T> type; };
template <size_t I, class T, class... Ts>
struct tuple_element<I, tuple<T, Ts...>> : tuple_element<I - 1, tuple<Ts...>> {};
template <class T, class... Ts> struct tuple_element<0, tuple<T, Ts...>> { typedef T type; };
template <size_t I, class A, class B> struct tuple_element<I, pair<A, B>> : conditional<I == 0, A, B> {};
template <size_t I, class T, size_t N> struct tuple_element<I, array<T, N>> { typedef T type; };
template <class F, class T, size_t... Is> constexpr decltype(auto) __cl_apply(F& f, T& all, index_sequence<Is...>) {
  return f(get<Is>(all)...);
}
template <class F, class T> constexpr decltype(auto) apply(F&& f, T&& all) {
  return __cl_apply(f, all, make_index_sequence<tuple_size_v<remove_reference_t<T>>>());
}

template <class T> struct reference_wrapper {
  T* target;
  constexpr reference_wrapper(T& target) : target(&target) {}
  constexpr T& get() const { return *target; }
  constexpr operator T&() const { return *target; }
  template <class... Ts> constexpr decltype(auto) operator()(Ts&&... values) const {
    return (*target)((Ts&&)values...);
  }
};
template <class T> constexpr reference_wrapper<T> ref(T& target) { return target; }
template <class T> constexpr reference_wrapper<const T> cref(const T& target) { return target; }

#define FUNCTOR(name, Result, value) \
  template <class T = void> struct name { constexpr Result operator()(T a, T b) const { return value; } }; \
  template <> struct name<void> { \
    template <class A, class B> constexpr auto operator()(A a, B b) const { return value; } \
  };
FUNCTOR(plus, T, a + b) FUNCTOR(minus, T, a - b) FUNCTOR(multiplies, T, a * b) FUNCTOR(divides, T, a / b)
FUNCTOR(bit_and, T, a & b) FUNCTOR(bit_or, T, a | b) FUNCTOR(bit_xor, T, a ^ b)
FUNCTOR(less, bool, a < b) FUNCTOR(less_equal, bool, a <= b) FUNCTOR(equal_to, bool, a == b)
FUNCTOR(greater, bool, a > b) FUNCTOR(greater_equal, bool, a >= b) FUNCTOR(not_equal_to, bool, a != b)
FUNCTOR(logical_and, bool, a && b) FUNCTOR(logical_or, bool, a || b)
template <class T = void> struct negate { template <class U> constexpr U operator()(U a) const { return -a; } };
struct identity { template <class T> constexpr T operator()(T a) const { return a; } };

}  // namespace std

namespace cuda {
FUNCTOR(minimum, T, b < a ? b : a) FUNCTOR(maximum, T, a < b ? b : a)
template <class Result, class F> F proclaim_return_type(F f) { return f; }
template <class F> F proclaim_copyable_arguments(F f) { return f; }
}  // namespace cuda
