// const_reference_to_a_pattern = 21
template <class T> struct B {};
template <class T> HD int f(T) { return 1; }
template <class T> HD int f(const B<T>&) { return 2; }
HD long long t(int x) {
  B<int> b;
  return f(b) * 10 + f(x);
}

// one_worse_argument = 1
HD int f(long, int) { return 1; }
HD int f(unsigned, long) { return 2; }
HD long long t(int x) { return f(x, x); }

// same_parameter_twice = 21
template <class A, class B> HD int f(A, B) { return 1; }
template <class A> HD int f(A, A) { return 2; }
HD long long t(int x) { return f(x, x) * 10 + f(x, 1.0); }

// pack_loses = 2143
template <class... T> HD int f(T...) { return 1; }
template <class T> HD int f(T) { return 2; }
template <class T, class... R> HD int g(T, R...) { return 3; }
template <class T> HD int g(T) { return 4; }
HD long long t(int x) { return f(x) * 1000 + f(x, x) * 100 + g(x) * 10 + g(x, x); }

// forwarding_against_const = 12134
template <class T> HD int f(T&&) { return 1; }
template <class T> HD int f(const T&) { return 2; }
template <class T> HD int g(T&) { return 3; }
template <class T> HD int g(T&&) { return 4; }
HD long long t(int x) {
  const int c = x;
  return f(x) * 10000 + f(c) * 1000 + f(1) * 100 + g(x) * 10 + g(1);
}

// reference_qualifiers = 1232
struct S {
  HD int f() & { return 1; }
  HD int f() && { return 2; }
  HD int f() const& { return 3; }
};
HD long long t(int x) {
  S s;
  const S c{};
  return s.f() * 1000 + S{}.f() * 100 + c.f() * 10 + std::move(s).f();
}

// member_of_an_rvalue = 1222
struct I {};
struct S {
  I i;
  I a[2];
};
HD int f(I&) { return 1; }
HD int f(I&&) { return 2; }
HD long long t(int x) {
  S s;
  return f(s.i) * 1000 + f(S{}.i) * 100 + f(std::move(s).i) * 10 + f(std::move(s).a[1]);
}

// mutable_member = 12
struct S {
  mutable int a;
  int b;
};
HD int f(int&) { return 1; }
HD int f(const int&) { return 2; }
HD long long t(int x) {
  const S s{1, 2};
  return f(s.a) * 10 + f(s.b);
}

// captures_are_const = 211
HD int f(int&) { return 1; }
HD int f(const int&) { return 2; }
HD long long t(int x) {
  return [=] { return f(x); }() * 100 + [&] { return f(x); }() * 10 + [=]() mutable { return f(x); }();
}

// nearer_base = 232
struct A {};
struct B : A {};
struct C : B {};
HD int f(A*) { return 1; }
HD int f(B*) { return 2; }
HD int f(void*) { return 3; }
HD int f(bool) { return 4; }
HD int g(const A&) { return 1; }
HD int g(const B&) { return 2; }
HD long long t(int x) {
  C c;
  return f(&c) * 100 + f(&x) * 10 + g(c);
}

// enum_promotes_to_its_base = 12
enum E : short { a };
enum F { b };
HD int f(short) { return 1; }
HD int f(int) { return 2; }
HD int f(long) { return 3; }
HD long long t(int x) { return f(a) * 10 + f(b); }

// declared_later = 132
HD int g(long) { return 1; }
template <class T> HD int h(T v) { return g(v); }
HD int g(int) { return 2; }
struct S {
  HD operator long() const { return 0; }
};
HD int g(S) { return 3; }
HD long long t(int x) { return h(x) * 100 + h(S{}) * 10 + g(x); }

// prototype_before_definition = 2
HD int g(long);
HD int g(int);
HD int h(int v) { return g(v); }
HD int g(long) { return 1; }
HD int g(int) { return 2; }
HD long long t(int x) { return h(x); }

// default_of_another_overload = 7
HD int g(int, int = 5);
HD int g(float, float b) { return 1; }
HD int g(int a, int b) { return a + b; }
HD long long t(int x) { return g(2.5f); }

// later_name_does_not_hide = 12
const int n = 1;
namespace a {
HD int f() { return n; }
const int n = 2;
}
HD long long t(int x) { return a::f() * 10 + a::n; }

// dependent_base_is_not_searched = 12
HD int f() { return 1; }
template <class T> struct B {
  HD int f() { return 2; }
};
template <class T> struct D : B<T> {
  HD int g() { return f() * 10 + this->f(); }
};
HD long long t(int x) { return D<int>().g(); }

// lookup_by_template_argument = 4
template <class T> struct W {};
namespace n {
struct S {};
HD int f(W<S>) { return 4; }
}
HD long long t(int x) { return f(W<n::S>{}); }

// parentheses_stop_lookup = 2
namespace n {
struct S {};
HD int f(S, int) { return 1; }
}
HD int f(n::S, long) { return 2; }
HD long long t(int x) { return (f)(n::S{}, x); }

// forwarding_constructor = 121
struct S {
  int v;
  HD S() : v(0) {}
  template <class T> HD S(T&&) : v(1) {}
  HD S(const S&) : v(2) {}
};
HD long long t(int x) {
  S a;
  const S c;
  S b(a), d(c), e(std::move(a));
  return b.v * 100 + d.v * 10 + e.v;
}

// defaulted_move = 2532
struct S {
  int v;
  HD S() : v(5) {}
  HD S(const S&) : v(2) {}
  S(S&&) = default;
  S& operator=(S&&) = default;
  HD S& operator=(const S&) {
    v = 3;
    return *this;
  }
};
HD long long t(int x) {
  S a, b(a), c(std::move(a)), d, e;
  d = a;
  e = std::move(b);
  return b.v * 1000 + c.v * 100 + d.v * 10 + e.v;
}

// template_assignment = 29
struct S {
  int v;
  template <class T> HD S& operator=(const T&) {
    v = 9;
    return *this;
  }
};
HD long long t(int x) {
  S a{1}, b{2}, c{3};
  a = b;
  c = x;
  return a.v * 10 + c.v;
}

// logical_operators_with_a_conversion = 71
struct S {
  int v;
  HD operator bool() const { return v; }
};
HD int operator&&(S a, S b) { return a.v + b.v; }
HD long long t(int x) { return (S{0} && S{x}) * 10 + (S{0} || S{x}); }

// comma_in_a_fold = 1237
struct S {
  int v;
  HD S operator,(int a) { return {v * 10 + a}; }
};
template <class... T> HD int f(T... a) { return (S{1}, ..., a).v; }
HD long long t(int x) { return f(2, 3, x); }

// inequality_from_equality = 11
struct S {
  int v;
  HD bool operator==(int o) const { return v + 1 == o; }
  HD operator long() const { return v; }
};
HD long long t(int x) {
  S s{x};
  return (s != 8) * 100 + (8 == s) * 10 + (7 != s);
}

// defaulted_equality = 101
struct I {
  int a;
  bool operator==(const I&) const = default;
};
struct S {
  I i;
  int b[2];
  bool operator==(const S&) const = default;
};
HD long long t(int x) {
  S a{{1}, {2, x}}, b = a, c{{1}, {2, 3}};
  return (a == b) * 100 + (a == c) * 10 + (a != c);
}

// conversion_operators = 121
struct S {
  HD operator int() const { return 1; }
  HD operator float() const { return 2; }
  template <class T> HD operator T*() const { return nullptr; }
};
HD long long t(int x) {
  S s;
  int a = s;
  float b = s;
  char* p = s;
  return a * 100 + b * 10 + !p;
}

// braces_choose = 122
struct P {
  int a, b;
};
struct Q {
  int* p;
};
HD int f(P) { return 1; }
HD int f(Q) { return 2; }
HD int g(int) { return 1; }
HD int g(std::initializer_list<int>) { return 2; }
HD long long t(int x) { return f({1, 2}) * 100 + f({&x}) * 10 + g({1}); }

// null_pointer = 1234
HD int f(int) { return 1; }
HD int f(char*) { return 2; }
HD int g(decltype(nullptr)) { return 3; }
HD int g(int*) { return 4; }
HD long long t(int x) { return f(0) * 1000 + f(nullptr) * 100 + g(nullptr) * 10 + g(&x); }

// array_or_pointer = 341
template <class T> HD int f(T&) { return 1; }
template <class T, int N> HD int f(T (&)[N]) { return N; }
HD long long t(int x) {
  int a[3], b[4][2];
  return f(a) * 100 + f(b) * 10 + f(x);
}

// wide_characters = 2341
HD int f(int) { return 1; }
HD int f(wchar_t) { return 2; }
HD int f(char16_t) { return 3; }
HD int f(unsigned) { return 4; }
HD long long t(int x) { return f(L'a') * 1000 + f(u'a') * 100 + f(U'a') * 10 + f('a'); }

// start_of_a_pack = 13
template <class... T> HD int f(T... a) { return (sizeof(a) + ...); }
HD long long t(int x) { return f<char>(x, 1.0, x); }

