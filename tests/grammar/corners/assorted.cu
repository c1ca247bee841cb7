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

