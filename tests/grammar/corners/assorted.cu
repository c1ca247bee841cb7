// comma_stmt = 72
struct F {
  long long* p;
  HD F operator,(int x) {
    *p = *p * 10 + x;
    return *this;
  }
};
HD long long t(int x) {
  long long r = 0;
  F{&r}, x, 2;
  return r;
}

// addr = 7
struct S {
  int a, b;
  HD int* operator&() { return &b; }
};
HD long long t(int x) {
  S s{1, x};
  return *(int*)&s;
}

// virt_size = 16
struct A {
  int v;
  HD virtual int f() { return v; }
};
HD long long t(int x) { return sizeof(A); }

// virt = 2
struct A {
  HD virtual int f() { return 1; }
};
struct B : A {
  HD int f() override { return 2; }
};
HD long long t(int x) {
  B b;
  A* a = &b;
  return a->f();
}

// packcast = 2
struct __attribute__((packed)) H {
  char t;
  int n;
};
HD long long t(int x) {
  alignas(8) char b[16] = {0, 1, 0, 0, 0, 0, 2, 0, 0, 0};
  return ((H*)b)[1].n;
}

// packbits = 1
struct __attribute__((packed)) H {
  unsigned a : 4, b : 4;
};
HD long long t(int x) { return sizeof(H); }

// packenum = 1
enum __attribute__((packed)) E { A, B };
HD long long t(int x) { return sizeof(E); }

// nouniq = 4
struct E {};
struct S {
  [[no_unique_address]] E e;
  int v;
};
HD long long t(int x) { return sizeof(S); }

// tailpad = 8
struct A {
  HD A() {}
  int a;
  char c;
};
struct B : A {
  char d;
};
HD long long t(int x) { return sizeof(B); }

// ebo = 4
struct E {};
struct B : E {
  int d;
};
HD long long t(int x) { return sizeof(B); }

// bigenum = 4294967304
enum E { A = 1, B = 0x100000000LL };
HD long long t(int x) { return (long long)B + sizeof(E); }

// uenum = 1
enum E { A, B = 0x80000000u };
HD long long t(int x) {
  E e = B;
  return e > 0;
}

// gotodtor = 7
struct G {
  long long& r;
  HD ~G() { r++; }
};
HD long long t(int x) {
  long long r = 0;
  int i = 0;
a:
  {
    G g{r};
    if (++i < x) goto a;
  }
  return r;
}

// arrdtor = 321
struct G {
  long long* r;
  int v;
  HD ~G() { *r = *r * 10 + v; }
};
HD long long t(int x) {
  long long r = 0;
  { G g[3] = {{&r, 1}, {&r, 2}, {&r, 3}}; }
  return r;
}

// copyctor = 9
struct S {
  int v;
  HD S(int a) : v(a) {}
  HD S(const S& o) : v(o.v + 1) {}
};
struct W {
  S s;
};
HD int f(W w) { return w.s.v; }
HD long long t(int x) {
  W w{S(x)};
  W u = w;
  return f(u);
}

// lamcopy = 9
struct S {
  int v;
  HD S(int a) : v(a) {}
  HD S(const S& o) : v(o.v + 1) {}
};
HD long long t(int x) {
  S s(x);
  auto l = [s] { return s.v; };
  auto m = l;
  return m();
}

// rref = 123
HD int f(int&) { return 1; }
HD int f(int&&) { return 2; }
HD int f(const int&) { return 3; }
HD long long t(int x) {
  const int c = 1;
  return f(x) * 100 + f(x + 1) * 10 + f(c);
}

// mutable = 907
HD long long t(int x) {
  int a = x;
  auto l = [a]() mutable { return ++a; };
  l();
  return l() * 100 + a;
}

// evalord = 0
HD long long t(int x) {
  int a[4] = {0, 0, 0, 0};
  int i = 0;
  a[i++] = i;
  return a[0] * 10 + a[1];
}

// udl = 3079
HD constexpr long long operator""_k(unsigned long long v) { return v * 1024; }
HD long long t(int x) { return 3_k + x; }

// multichar = 24939
HD long long t(int x) { return 'ab' + sizeof(L'a') + sizeof(u"ab") + '\377'; }

// rawstr = 95
HD long long t(int x) {
  const char* s = R"(a\nb)";
  return s[1] + sizeof("é");
}

// hexfl = 1104
HD long long t(int x) { return (long long)(0x1.8p3f * x) + 1'000 + 0b101 + 017; }

// int128 = 6
HD long long t(int x) {
  unsigned __int128 v = (unsigned __int128)0xffffffffffffffffULL * x;
  return (long long)(v >> 64);
}

// desig = 173
struct S {
  int a = 1, b = 2, c = 3;
};
HD long long t(int x) {
  S s{.b = x};
  return s.a * 100 + s.b * 10 + s.c;
}

// nsdmi_order = 608
struct S {
  int a, b;
  HD S(int x) : b(x), a(5) { b += a; }
  HD S() : S(3) { a++; }
};
HD long long t(int x) {
  S s;
  return s.a * 100 + s.b;
}

// andop = 7
struct S {
  int v;
  HD S operator&&(S o) { return {v + o.v}; }
};
HD long long t(int x) { return (S{0} && S{x}).v; }

// spaceship = 0
struct S {
  int a, b;
  HD bool operator==(const S& o) const { return a == o.a; }
};
HD long long t(int x) { return S{1, 2} != S{1, 3}; }

// arrow = 7
struct P {
  int v;
};
struct A {
  P* p;
  HD P* operator->() { return p; }
};
struct B {
  A a;
  HD A operator->() { return a; }
};
HD long long t(int x) {
  P p{x};
  B b{{&p}};
  return b->v;
}

// postinc = 719
struct S {
  int v;
  HD S operator++(int) {
    S t = *this;
    v += 2;
    return t;
  }
  HD S& operator++() {
    v += 10;
    return *this;
  }
};
HD long long t(int x) {
  S s{x};
  S t = s++;
  ++s;
  return t.v * 100 + s.v;
}

// adl = 1
namespace n {
struct S {};
HD int f(S, int) { return 1; }
}
HD int f(n::S, long) { return 2; }
HD long long t(int x) { return f(n::S{}, x); }

// lateovl = 1
HD int g(double) { return 1; }
HD int h(int v) { return g(v); }
HD int g(int) { return 2; }
HD long long t(int x) { return h(x); }

// promote = 13465
HD int f(int) { return 1; }
HD int f(unsigned) { return 2; }
HD int f(long) { return 3; }
HD int f(long long) { return 4; }
HD int f(char) { return 5; }
HD int f(signed char) { return 6; }
HD long long t(int x) { return f((short)1) * 10000 + f(1L) * 1000 + f(1LL) * 100 + f((signed char)1) * 10 + f('a'); }

// elvis = 7
HD long long t(int x) { return x ?: 3; }

// stmtexpr = 49
HD long long t(int x) {
  return ({
    int t = x;
    t* t;
  });
}

// decltypeauto = 7
HD decltype(auto) f(int& a) { return (a); }
HD long long t(int x) {
  int a = 1;
  f(a) = x;
  return a;
}

// boolmath = -327619557
HD long long t(int x) {
  bool b = x;
  b += 1;
  bool c = 0.5f;
  unsigned char u = 200;
  u += 100;
  short s = 32767;
  s += x;
  return b + c * 2 + u * 10 + (long long)s * 10000;
}

// mixcomp = -1270
HD long long t(int x) {
  int i = x;
  i *= 0.5f;
  i += 0.9;
  unsigned u = 1;
  return i * 10 + (-1 < u) + (-7 / 2) * 100 + (-7 % 2) * 1000;
}

// static_local = 7
HD int f() {
  static int n = 5;
  return ++n;
}
HD long long t(int x) {
  f();
  return f();
}

// unionpun = 16608
union U {
  float f;
  unsigned u;
  unsigned char b[4];
};
HD long long t(int x) {
  U u;
  u.f = x;
  return u.b[2] + u.b[3] * 256;
}

// assignop = 82
struct S {
  int v;
  HD S& operator=(const S& o) {
    v = o.v + 1;
    return *this;
  }
};
struct W {
  S s[2];
};
HD long long t(int x) {
  W a{{{x}, {1}}}, b{};
  b = a;
  return b.s[0].v * 10 + b.s[1].v;
}

// rvo = 7
struct S {
  int v;
  HD S(int a) : v(a) {}
  HD S(const S& o) : v(o.v + 1) {}
};
HD S mk(int x) { return S(x); }
HD long long t(int x) {
  S s = mk(x);
  return s.v;
}

// explicit_spec = 21
template <class T> struct Z {
  HD static int f() { return 1; }
};
template <> HD int Z<char>::f() { return 2; }
HD long long t(int x) { return Z<char>::f() * 10 + Z<signed char>::f(); }

// longvslonglong = 12
template <class T> struct Z {
  static const int v = 1;
};
template <> struct Z<long> {
  static const int v = 2;
};
HD long long t(int x) { return Z<long long>::v * 10 + Z<long>::v; }

// volspec = 12
template <class T> struct Z {
  static const int v = 1;
};
template <class T> struct Z<volatile T> {
  static const int v = 2;
};
HD long long t(int x) { return Z<int>::v * 10 + Z<volatile int>::v; }

// member_pointers = 41411
struct B {
  int pad;
};
struct S : B {
  int a, b;
  HD int f(int k) { return a * k; }
  HD int g(int k) { return b + k; }
};
HD long long t(int x) {
  S s{{0}, 2, 3}, *p = &s;
  int S::* m = x > 3 ? &S::b : &S::a;
  int (S::*h)(int) = &S::f;
  s.*m += 1;
  auto i = &S::g;
  return p->*m * 10000 + (s.*h)(x) * 100 + (p->*i)(x);
}

// three_way = 1011
struct S {
  int a, b;
  auto operator<=>(const S&) const = default;
};
struct T {
  int v;
  HD int operator<=>(int o) const { return o - v; }
};
HD long long t(int x) {
  S p{1, x}, q{1, 9};
  return (p < q) * 1000 + (p == q) * 100 + ((x <=> 3) > 0) * 10 + (T{1} > 2);
}

// long_double = 84
HD long long t(int x) { return sizeof(1.0f + 1.0) * 10 + sizeof(x ? 1 : 2.f); }

// shifts_of_narrow_types = 2995
HD long long t(int x) {
  unsigned char c = 200;
  signed char d = -x;
  return (c << 4) + (d >> 1) + (~c) + (1ull << 40 >> 38) + (-x >> 1u);
}

// array_of_arrays = 424437
HD long long t(int x) {
  int a[2][3] = {1, 2, 3, 4}, b[][2] = {{1}, {2, 3}, 4};
  int (*p)[3] = a + 1;
  char s[] = {"ab"}, w[5] = "ab";
  return (*p)[0] * 100000 + sizeof b * 1000 + b[2][0] * 100 + sizeof s * 10 + w[4] + (&a[1][2] - &a[0][1]) + 2 [a[0]];
}

// list_refers_to_itself = 1610
struct S {
  int a, b = a + 1, c = b * 2;
};
HD long long t(int x) {
  S s{x}, u{1, 5};
  return s.c * 100 + u.c;
}

// order_of_a_braced_list = 78910
struct S {
  int a, b;
  HD S(int a, int b) : a(a), b(b) {}
};
HD long long t(int x) {
  int i = x;
  S s{i++, i++};
  int v[] = {i, ++i, i};
  return s.a * 10000 + s.b * 1000 + v[0] * 100 + v[2];
}

// bool_conversions = 1111
enum class E : bool { n, y };
HD long long t(int x) {
  bool b = 256;
  bool c = (bool)0.1;
  bool d = &x;
  unsigned char u = (unsigned char)256;
  b = b + b;
  return b * 1000 + c * 100 + d * 10 + u + (int)E(x > 0) + (int)(char)300.0f * 0;
}

// unsigned_to_float = 117
HD long long t(int x) {
  unsigned long long u = ~0ull - x;
  float f = u;
  double d = 16777217;
  float g = 16777217;
  return (f > 1e19f) * 100 + (int)(d - g) * 10 + (unsigned)(float)(x + 0.99);
}

// nested_lambdas_and_this = 909
struct S {
  int v;
  HD auto f() {
    return [*this](int k) mutable { return [&] { return v += k; }(); };
  }
  HD auto g() {
    return [this] { return ++v; };
  }
};
HD long long t(int x) {
  S s{x};
  auto a = s.f();
  auto b = s.g();
  a(1);
  b();
  b();
  return a(1) * 100 + s.v;
}

// init_capture_of_a_pack = 2415
template <class... T> HD int f(T... a) {
  return [... b = a + 1] { return (b * ...); }();
}
HD long long t(int x) {
  int y = 1;
  auto l = [&r = y, z = x * 2] { r += z; };
  l();
  return f(1, 2, 3) * 100 + y;
}

// static_member_and_local = 31
template <class T> HD int count() {
  static int n;
  return ++n;
}
HD long long t(int x) {
  count<int>();
  count<int>();
  return count<int>() * 10 + count<char>();
}

// default_argument_each_time = 2
HD int next() {
  static int n = 0;
  return ++n;
}
HD int f(int a = next()) { return a; }
HD long long t(int x) {
  f();
  f(9);
  return f();
}

// friend_found_by_argument = 88
template <class T> struct S {
  T v;
  friend HD S operator+(S a, S b) { return {a.v + b.v}; }
  friend HD int size(S) { return sizeof(T); }
  HD S(T v) : v(v) {}
};
HD long long t(int x) {
  S<long> s(x);
  return (s + 1).v * 10 + size(s);
}

// conversion_to_a_reference = 32
struct R {
  int* p;
  HD operator int&() const { return *p; }
};
HD void inc(int& v) { ++v; }
HD long long t(int x) {
  R r{&x};
  inc(r);
  int& q = r;
  q *= 2;
  return x + r;
}

// explicit_bool = 1100
struct S {
  int v;
  HD explicit operator bool() const { return v > 1; }
  HD operator int() const { return 0; }
};
HD long long t(int x) {
  S s{x};
  bool b = s;
  return (s ? 100 : 0) + !s * 10 + b + (s && true) * 1000;
}

// enum_arithmetic = 438402
enum A : unsigned char { a = 200, b };
enum class C : long { c = -1 };
HD constexpr C operator|(C p, C q) { return C((long)p + (long)q); }
enum { n = sizeof(A), m = n + 3 };
HD long long t(int x) {
  A v = b;
  return v + v + (long)(C::c | C::c) * 1000 + m * 10000 + sizeof(+a) * 100000;
}

// using_enum_and_inline_namespace = 42
namespace n {
inline namespace v1 {
enum class E { a = 3, b };
}
namespace {
const int k = 2;
}
}
namespace al = n::v1;
HD long long t(int x) {
  using enum al::E;
  return (int)b * 10 + n::k;
}

// alignment_of_locals_and_typedefs = 32642404
typedef int wide __attribute__((aligned(16)));
struct S {
  char c;
  wide w;
};
struct alignas(32) A {
  char c;
};
struct B {
  char a;
  alignas(8) char b, c;
};
struct F {
  int n;
  char tail[];
};
HD long long t(int x) { return sizeof(S) * 1000000 + sizeof(A[2]) * 10000 + sizeof(B) * 100 + sizeof(F); }

// attribute_on_one_declarator = 128
struct S {
  char a __attribute__((aligned(8))), b;
  int c __attribute__((packed));
};
HD long long t(int x) {
  S s;
  return (&s.b - &s.a) * 100 + ((char*)&s.c - &s.a) * 10 + sizeof(S);
}

// bit_field_arithmetic = 81711
struct S {
  unsigned a : 3;
  int b : 4;
  bool c : 1;
  unsigned long d : 40;
};
HD long long t(int x) {
  S s{7, -3, 1, 1};
  s.a++;
  s.b *= 3;
  int v = (s.a = x + 2);
  s.d <<= 39;
  s.d *= 3;
  return v * 1000 + s.b * 100 + (s.a - 2 < 0) * 10 + (s.d >> 39) + sizeof(s.d + 0) * 10000;
}

// comma_and_assignment_values = 207
HD long long t(int x) {
  int a, b, c[2] = {};
  (a = 1) = 2;
  (b = a, a) += 3;
  ++ ++a;
  c[a > b] = a--;
  (a > b ? a : b) = 0;
  return a * 1000 + b * 100 + c[1];
}

// constexpr_evaluation = 553
HD constexpr int fib(int n) {
  int a = 0, b = 1;
  while (n--) {
    int c = a + b;
    a = b;
    b = c;
  }
  return a;
}
HD constexpr int len(const char* s) { return *s ? 1 + len(s + 1) : 0; }
template <int N> struct C {
  enum { v = N };
};
HD long long t(int x) { return C<fib(10)>::v * 10 + C<len("abc")>::v; }

// crtp_and_hiding = 54
template <class D> struct B {
  HD int f() { return static_cast<D*>(this)->g(); }
  HD int g() { return 1; }
  HD int h(int) { return 3; }
};
struct P {
  int pad;
};
struct D : P, B<D> {
  int v = 5;
  HD int g() { return v; }
  HD int h(double) { return 4; }
};
HD long long t(int x) {
  D d;
  return d.f() * 10 + d.h(1);
}

// same_base_twice = 71
struct A {
  int v;
  HD int get() { return v; }
};
struct L : A {};
struct R : A {};
struct D : L, R {};
HD long long t(int x) {
  D d;
  d.L::v = 1;
  d.R::v = x;
  return d.R::get() * 10 + static_cast<L&>(d).v;
}

// delegation_and_arrays_of_objects = 44243
struct S {
  int v;
  HD S() : S(4) {}
  HD S(int a) : v(a) {}
};
struct W {
  S a[3]{1};
  S b[2];
  HD W() : b{{}, x(2)} {}
  HD static int x(int k) { return k; }
};
HD long long t(int x) {
  W w;
  S c[2][2] = {{1}, {2, 3}};
  return w.a[2].v * 10000 + w.b[0].v * 1000 + w.b[1].v * 100 + c[0][1].v * 10 + c[1][1].v;
}

// paren_initialised_aggregate = 12705
struct S {
  int a;
  double b;
};
HD long long t(int x) {
  S s(x, 2.5);
  int v[](1, 2, 3);
  return s.a * 100 + s.b * 2 + sizeof v * 1000;
}

// placement_arrays_and_new_operator = 354
struct S {
  int v = 3;
};
HD long long t(int x) {
  alignas(8) char b[32] = {};
  S* p = new (b) S[3];
  int* q = new (b + 16) int[2]{4, 5};
  return p[2].v * 100 + q[1] * 10 + q[0];
}

// if_and_while_declarations = 72
struct G {
  int& r;
  int v;
  HD ~G() { r++; }
  HD explicit operator bool() { return v; }
};
HD long long t(int x) {
  int r = 0, n = 3;
  while (G g{r, n--}) r += 10;
  if (G g{r, 0})
    r = 0;
  else
    r *= 2;
  for (int i = 0; G g{r, 2 - i}; ++i) {}
  return r;
}

// range_for_with_a_setup = 50
HD long long t(int x) {
  int r = 0;
  for (int k = 2; int v : {1, 2, x}) r += k++ * v;
  int a[2][2] = {1, 2, 3, 4};
  for (auto& [p, q] : a) r += p * q;
  return r;
}

// character_functions = 303293
HD long long t(int x) {
  char b[8];
  const char* s = "abc";
  __builtin_memcpy(b, s, 4);
  return __builtin_popcount(x) * 1000 + __builtin_clz(x) * 10 + __builtin_ctzll(8) + __builtin_strlen(b) * 100000;
}

// overflow_builtins = 179211
HD long long t(int x) {
  int r;
  bool o = __builtin_add_overflow(x, 2147483647, &r);
  return o * 10 + (r < 0) + __builtin_bswap32(x) / 65536 * 100LL;
}

// wide_division = -23893
HD long long t(int x) {
  __int128 a = (__int128)x << 80, b = -a / 3;
  unsigned __int128 u = a;
  return (long long)(b >> 70) * 10 + (long long)(u % 11);
}

// min_returns_a_reference = 331
HD long long t(int x) {
  int a = 1, b = x;
  const int& r = std::max(a, b);
  b = 3;
  auto p = std::make_pair(a, b);
  std::swap(p.first, p.second);
  return r * 100 + p.first * 10 + p.second;
}

// tuple_comparison = 21071
HD long long t(int x) {
  std::tuple<int, char> a{1, 2}, b{1, x};
  auto c = std::tuple_cat(a, b);
  std::array<int, 2> p{1, 2}, q = p;
  return (a < b) * 1000 + (a == b) * 100 + std::get<3>(c) * 10 + (p == q) + std::get<char>(a) * 10000;
}

// span = 25730812
HD long long t(int x) {
  int a[5] = {1, 2, 3, 4, x};
  std::span<int> s(a);
  std::span<int, 5> f(a);
  std::span<const int> c = s.subspan(1, 3);
  std::span d(a);
  return s.last(2)[1] * 100000 + c.first(2).back() * 10000 + sizeof f * 100 + c.size_bytes() + d.extent * 1000000 +
         std::span<int>(a + 1, a + 3).size() * 10000000;
}

