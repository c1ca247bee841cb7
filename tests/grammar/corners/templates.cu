// pattern_in_a_pack = 59
template <int> struct C {};
template <class...> struct L {};
template <int... I> HD int f(L<C<I>...>) { return (I + ...); }
template <class T> HD int f(T) { return -1; }
HD long long t(int x) { return f(L<C<1>, C<5>>{}) * 10 + f(L<C<1>, int>{}); }

// pack_for_fixed_parameters = 510
template <class A, class B = char> struct P {};
template <class... T> HD int f(P<T...>) { return (sizeof(T) + ...); }
HD long long t(int x) { return f(P<int>{}) * 100 + f(P<double, short>{}); }

// one_of_many_bases = 71
template <int I, class T> struct Leaf {
  T v;
};
struct S : Leaf<0, char>, Leaf<1, int> {};
template <int I, class T> HD T get(Leaf<I, T>& l) { return l.v; }
HD long long t(int x) {
  S s{{1}, {x}};
  return get<1>(s) * 10 + get<0>(s);
}

// auto_keeps_its_type = 480
template <auto V> struct C {
  static constexpr int n = sizeof(V);
};
HD long long t(int x) { return C<1>::n * 100 + C<1L>::n * 10 + std::is_same_v<C<true>, C<1>>; }

// most_specialised = 123
template <class, class> struct Z {
  static const int v = 0;
};
template <class A, class B> struct Z<A*, B> {
  static const int v = 1;
};
template <class A> struct Z<A*, A*> {
  static const int v = 2;
};
template <class A, class B> struct Z<const A*, B> {
  static const int v = 3;
};
HD long long t(int x) { return Z<int*, int>::v * 100 + Z<int*, int*>::v * 10 + Z<const int*, int>::v; }

// enable_if_in_a_specialisation = 123
template <class T, class = void> struct Z {
  static const int v = 1;
};
template <class T> struct Z<T, std::enable_if_t<std::is_integral<T>::value>> {
  static const int v = 2;
};
template <class T> struct Z<T, std::void_t<typename T::type>> {
  static const int v = 3;
};
struct S {
  using type = int;
};
HD long long t(int x) { return Z<float>::v * 100 + Z<int>::v * 10 + Z<S>::v; }

// enable_if_in_a_parameter = 12
template <class T> HD int f(T, std::enable_if_t<(sizeof(T) > 2), int> = 0) { return 1; }
template <class T> HD int f(T, std::enable_if_t<(sizeof(T) <= 2), long> = 0) { return 2; }
HD long long t(int x) { return f(x) * 10 + f('a'); }

// constrained_specialisation = 12
template <class T> struct Z {
  static const int v = 1;
};
template <class T>
  requires(sizeof(T) > 4)
struct Z<T> {
  static const int v = 2;
};
HD long long t(int x) { return Z<int>::v * 10 + Z<long>::v; }

// members_of_specialisations = 3894
template <class T, int N> struct P {
  HD int f();
};
template <> struct P<float, 1> {
  HD int f();
  template <class U> HD int g(U);
};
template <class T> struct P<T*, 2> {
  HD int f();
};
template <class U, int M> HD int P<U, M>::f() { return M; }
HD int P<float, 1>::f() { return 8; }
template <class U> HD int P<float, 1>::g(U) { return sizeof(U); }
template <class T> HD int P<T*, 2>::f() { return 9; }
HD long long t(int x) {
  return P<int, 3>().f() * 1000 + P<float, 1>().f() * 100 + P<int*, 2>().f() * 10 + P<float, 1>().g(x);
}

// same_class_name_twice = 12
namespace a {
struct I {
  HD int f();
};
HD int I::f() { return 1; }
}
namespace b {
struct I {
  HD int f();
};
}
HD int b::I::f() { return 2; }
HD long long t(int x) { return a::I().f() * 10 + b::I().f(); }

// member_of_a_nested_class = 14
template <class T> struct O {
  struct I {
    HD int f();
  };
};
template <class U> HD int O<U>::I::f() { return sizeof(U); }
HD long long t(int x) { return O<char>::I().f() * 10 + O<int>::I().f(); }

// static_member_outside = 49
template <class T> struct S {
  static const int n;
};
template <class T> const int S<T>::n = sizeof(T);
template <> const int S<char>::n = 9;
HD long long t(int x) { return S<int>::n * 10 + S<char>::n; }

// template_template = 26
template <class T, int N = 2> struct A {
  T v[N];
};
template <class...> struct L {};
template <template <class...> class C, class... T> HD int f(C<T...>) { return sizeof...(T); }
template <template <class> class C> struct U {
  C<short> c;
};
template <class T> using A3 = A<T, 3>;
HD long long t(int x) { return f(L<int, int>{}) * 10 + sizeof(U<A3>); }

// pack_of_bases = 42
template <int N> struct B {
  int v;
  HD B(int a) : v(a * N) {}
};
template <int... N> struct D : B<N>... {
  HD D(int a) : B<N>(a)... {}
  HD int sum() { return (B<N>::v + ...); }
};
HD long long t(int x) { return D<1, 2, 3>(x).sum(); }

// overloaded_lambdas = 17
template <class... F> struct O : F... {
  using F::operator()...;
};
template <class... F> O(F...) -> O<F...>;
HD long long t(int x) {
  O o{[](int) { return 1; }, [x](float) { return x; }};
  return o(1) * 10 + o(1.f);
}

// nested_expansions = 100
template <class... T> HD int sum(T... a) { return (a + ... + 0); }
template <class... T> HD int f(T... a) { return sum(sum(a...) * a...); }
HD long long t(int x) { return f(1, 2, x); }

// decltype_forms = 1412114
struct S {
  int a;
  int& r;
};
template <class T> constexpr int kind = std::is_lvalue_reference_v<T>   ? 1
                                        : std::is_rvalue_reference_v<T> ? 2
                                        : std::is_const_v<T>            ? 3
                                                                        : 4;
HD long long t(int x) {
  const S s{1, x};
  int&& m = 5;
  decltype(auto) q = (x);
  return kind<decltype((x))> * 1000000 + kind<decltype(s.a)> * 100000 + kind<decltype(s.r)> * 10000 +
         kind<decltype(m)> * 1000 + kind<decltype(q)> * 100 + kind<decltype(x ? x : x)> * 10 + kind<decltype(x++)>;
}

// noexcept_operator = 101
HD void a() noexcept {}
HD void b() {}
HD long long t(int x) { return noexcept(a()) * 100 + noexcept(b()) * 10 + noexcept(x + 1); }

// requirement_on_a_result = 100
template <class T>
concept C = requires(T t) {
  { t.f() } -> std::same_as<int>;
};
struct A {
  int f();
};
struct B {
  float f();
};
HD long long t(int x) { return C<A> * 100 + C<B> * 10 + C<int>; }

// literal_operator_template = 4
template <char... C> HD constexpr int operator""_n() { return sizeof...(C); }
HD long long t(int x) { return 1234_n; }

// detects_a_member = 122
template <class T> HD auto f(T t, int) -> decltype(t.size(), 1) { return 1; }
template <class T> HD int f(T, long) { return 2; }
struct S {
  HD int size() { return 0; }
};
struct N {};
HD long long t(int x) { return f(S{}, 0) * 100 + f(N{}, 0) * 10 + f(x, 0); }

// deduction_from_a_constructor = 84
template <class T> struct S;
template <class U> struct S {
  U v;
  HD S(U a) : v(a) {}
  HD S(U* p, int) : v(*p) {}
};
HD long long t(int x) {
  S a(1.5);
  S b(&x, 0);
  return sizeof(a) * 10 + sizeof(b);
}

// value_of_an_empty_argument = 36
template <int N> struct C {
  static constexpr int value = N;
  HD constexpr operator int() const { return N; }
};
template <int A, int B> HD constexpr C<A * B> operator*(C<A>, C<B>) { return {}; }
template <class T> HD int f(T n) {
  int a[decltype(n * n)::value];
  if constexpr (decltype(n * n){} == 9)
    return sizeof a;
  else
    return 0;
}
HD long long t(int x) { return f(C<3>{}); }

// function_types = 223
template <class> struct F;
template <class R, class... A> struct F<R(A...)> {
  static const int n = sizeof(R) * 10 + sizeof...(A);
};
template <class R, class... A> HD int g(R (*)(A...)) { return sizeof...(A); }
HD int h(int, int, char) { return 0; }
HD long long t(int x) { return F<short(int, int)>::n * 10 + g(h); }

// generic_lambda_recursion = 120
HD long long t(int x) {
  auto f = [](auto&& self, int n) -> int { return n ? n * self(self, n - 1) : 1; };
  return f(f, 5);
}

// constexpr_table = 916
struct T {
  int v[5];
  constexpr HD T() : v() {
    for (int i = 0; i < 5; i++) v[i] = i * i;
  }
};
template <int N> struct C {
  static const int n = N;
};
HD long long t(int x) {
  constexpr T t;
  return C<t.v[3]>::n * 100 + t.v[x - 3];
}

// using_a_member_of_a_base = 81
namespace n {
constexpr int g = 4;
}
using n::g;
template <class T> struct B {
  const T k;
  HD B(T k) : k(k) {}
};
template <class T> struct D : B<T> {
  using B<T>::k;
  HD D(T v) : B<T>(v) {}
  HD int f() { return k; }
};
HD long long t(int x) {
  D<int> d(x);
  return d.f() * 10 + d.k + g;
}

