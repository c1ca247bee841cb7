// points_at_itself = 1234
struct S {
  int v;
  int* p;
  HD S(int a) : v(a), p(&v) {}
  HD S(const S& o) : v(o.v), p(&v) {}
};
HD S mk(int a) { return S(a); }
HD S named(int a) {
  S s(a);
  s.v++;
  return s;
}
struct W {
  int pad;
  S s;
  HD W(int a) : s(mk(a)) {}
};
HD long long t(int x) {
  S a = mk(x), b = named(x), c[2] = {mk(1), S(2)};
  W w(3);
  a.v = 1;
  b.v = 2;
  c[1].v = 3;
  w.s.v = 4;
  return *a.p * 1000 + *b.p * 100 + *c[1].p * 10 + *w.s.p;
}

// conditional_of_temporaries = 951
struct G {
  long long& r;
  int v;
  HD G(long long& r, int v) : r(r), v(v) {}
  HD G(const G& o) : r(o.r), v(o.v + 4) {}
  HD ~G() { r = r * 10 + v; }
};
HD long long t(int x) {
  long long r = 0;
  {
    G a = x > 1 ? G(r, 1) : G(r, 2);
    G b = x > 1 ? a : G(r, 3);
    r = r * 10 + 9;
  }
  return r;
}

// temporary_in_a_branch = 91993
struct G {
  long long& r;
  int v;
  HD ~G() { r = r * 10 + v; }
  HD bool ok() { return true; }
};
HD int note(long long& r, bool) {
  r = r * 10 + 9;
  return 0;
}
HD long long t(int x) {
  long long r = 0;
  note(r, x > 1 && G{r, 1}.ok());
  note(r, x < 1 && G{r, 2}.ok());
  note(r, x > 1 ? G{r, 3}.ok() : G{r, 4}.ok());
  return r;
}

// lifetime_extension = 821521
struct B {
  long long& r;
  HD ~B() { r = r * 10 + 1; }
};
struct D : B {
  int m;
  HD ~D() { r = r * 10 + 2; }
};
HD long long t(int x) {
  long long r = 0;
  {
    const B& b = D{{r}, 0};
    r = r * 10 + 8;
  }
  {
    const int& m = D{{r}, 5}.m;
    r = r * 10 + m;
  }
  return r;
}

// each_declarator_is_a_full_expression = 1
struct G {
  int& r;
  HD ~G() { r++; }
  HD int get() { return r; }
};
HD long long t(int x) {
  int r = 0;
  int a = G{r}.get(), b = G{r}.get();
  return a * 10 + b;
}

// temporary_in_a_member_initialiser = 78
struct G {
  int& r;
  HD ~G() { r++; }
  HD int get() { return r; }
};
struct S {
  int a, b;
  HD S(int& r) : a(G{r}.get()), b(r) {}
};
HD long long t(int x) {
  int r = x;
  S s(r);
  return s.a * 10 + s.b;
}

// returned_parameter_moves = 1101
struct S {
  int v;
  HD S() : v(0) {}
  HD S(const S& o) : v(o.v + 1) {}
  HD S(S&& o) : v(o.v + 10) {}
};
HD S f(S s) { return s; }
HD S g(S& s) { return s; }
HD long long t(int x) {
  S s;
  return f(s).v * 100 + g(s).v;
}

// sliced_temporary = 8
struct B {
  int v;
  HD B(int a) : v(a) {}
  HD B(const B& o) : v(o.v + 1) {}
};
struct D : B {
  HD D(int a) : B(a) {}
};
HD long long t(int x) {
  B b = D(x);
  return b.v;
}

// range_of_a_temporary = 1290
struct R {
  long long& r;
  int a[3];
  HD int* begin() { return a; }
  HD int* end() { return a + 2; }
  HD int size() { return 3; }
  HD ~R() { r = r * 10 + 9; }
};
HD long long t(int x) {
  long long r = 0;
  for (int v : R{r, {1, 2, 3}}) r = r * 10 + v;
  return r * 10;
}

// range_by_free_functions = 27
namespace n {
struct R {
  int a[3];
};
HD int* begin(R& r) { return r.a + 1; }
HD int* end(R& r) { return r.a + 3; }
}
HD long long t(int x) {
  n::R q{{1, 2, x}};
  int r = 0;
  for (int v : q) r = r * 10 + v;
  return r;
}

// virtual_through_a_second_base = 1662
struct A {
  int a = 1;
  HD virtual int f() { return a; }
};
struct B {
  int b = 2;
  HD virtual int g(int k = 3) const { return b * k; }
};
struct D : A, B {
  int d = 5;
  HD int g(int k) const override { return d * k + a; }
};
HD int call(const B& b) { return b.g(); }
HD long long t(int x) {
  D d;
  B b;
  return call(d) * 100 + call(b) * 10 + d.B::g(1);
}

// virtual_in_a_constructor = 1211
struct A {
  int seen;
  HD A() { seen = f(); }
  HD virtual int f() { return 1; }
};
struct B : A {
  HD int f() override { return 2; }
};
HD long long t(int x) {
  B b;
  A& a = b;
  A sliced = b;
  A other;
  other = b;
  A *p = &other, *q = &sliced;
  return b.seen * 1000 + a.f() * 100 + q->f() * 10 + p->f();
}

// pure_virtual_and_destructor = 22
struct A {
  HD virtual int f() = 0;
  HD virtual ~A() {}
};
template <int N> struct B : A {
  int& r;
  HD B(int& r) : r(r) {}
  HD int f() override { return N; }
  HD ~B() { r += N; }
};
HD long long t(int x) {
  int r = 0;
  alignas(8) char room[16];
  A* a = x > 3 ? (A*)new (room) B<2>(r) : new (room) B<3>(r);
  int v = a->f();
  a->~A();
  return v * 10 + r;
}

// null_stays_null = 1
struct A {
  int a;
};
struct B {
  int b;
};
struct D : A, B {};
HD long long t(int x) {
  D* d = nullptr;
  D e;
  if (x < 0) d = &e;
  B* b = d;
  return b == nullptr;
}

// bindings = 37459
struct B {
  int a : 3;
  int b;
};
struct D : B {};
HD long long t(int x) {
  D d{{1, 2}};
  auto& [p, q] = d;
  p = 3;
  q = x;
  auto [u, v] = std::make_pair(4, 5);
  std::array<int, 2> r{8, 9};
  auto [s, w] = r;
  return d.a * 10000 + d.b * 1000 + u * 100 + v * 10 + w;
}

// union_keeps_every_byte = 9
union U {
  struct {
    char a;
    int b;
  } s;
  unsigned char raw[8];
};
HD long long t(int x) {
  U u;
  for (int i = 0; i < 8; i++) u.raw[i] = i + x;
  U v = u;
  return v.raw[2];
}

// union_with_a_default = 52
union U {
  int a = 5;
  float f;
  HD U() {}
  HD U(float v) : f(v) {}
};
HD long long t(int x) { return U().a * 10 + (int)U(2.f).f; }

// value_initialised = 1
struct S {
  int a;
  S() = default;
  HD S(int) {}
};
struct W {
  S s;
  int b;
  HD W() : s(), b() {}
};
HD long long t(int x) {
  S s = S();
  W w;
  int z[3]{};
  return s.a + w.s.a + w.b + z[2] + 1;
}

// inherited_constructor = 84
struct B {
  int v;
  HD B(int a) : v(a) {}
  HD B(const B& o) : v(o.v + 1) {}
};
struct D : B {
  using B::B;
  int w = 3;
};
HD long long t(int x) {
  D a(x);
  a.w = 4;
  D b(a);
  return b.v * 10 + b.w;
}

// switch_with_a_setup = 14
HD long long t(int x) {
  switch (int y = x * 2; y) {
    case 14:
      return y;
    default:
      return 0;
  }
}

// strings = 1216361951
HD int name_length() { return sizeof(__func__); }
HD long long t(int x) {
  const char* s = "\xe9é";
  return sizeof(
             L"ab"
             "c") *
             1000000 +
         sizeof(u8"é") * 100000 + sizeof(u"😀") * 10000 + (unsigned char)s[1] * 10 + name_length() * 100000000LL +
         (U'😀' >> 16);
}

// constant_condition_converts = 835
struct S {
  int v;
  HD S(int a) : v(a) {}
  HD S(const S& o) : v(o.v + 1) {}
};
HD long long t(int x) {
  S s(x);
  int a = 1, b = 2;
  (true ? a : b) = 5;
  return (true ? s : S(1)).v * 100 + (false ? s : 3).v * 10 + a;
}

// members_of_a_packed_struct = 785
struct __attribute__((packed)) P {
  char c;
  int n[2];
  struct {
    short s;
    long l;
  } in;
};
HD long long t(int x) {
  alignas(8) char room[64];
  P* p = (P*)room;
  *p = P{1, {2, 3}, {4, 5}};
  p->n[x - 6] += 4;
  p->in.l++;
  P q = *p;
  return q.n[1] * 100 + q.in.l * 10 + sizeof(P);
}

// wide_enumerators = 181
enum E { a = 1u << 31, b };
enum F { c = (long)1 << 40 };
HD int f(E) { return 1; }
HD int f(unsigned) { return 2; }
HD long long t(int x) { return f(b) * 100 + sizeof(F) * 10 + (b > 0); }

// copy_keeps_a_high_bool_bit = 1
struct S {
  char : 7;
  bool b : 1;
};
HD long long t(int x) {
  S s;
  s.b = x;
  S c = s;
  return c.b;
}

// conditional_of_a_base_and_a_derived_class = 9
struct T {
  int v;
  HD T(int v) : v(v) {}
  HD T(const T& o) : v(o.v + 1) {}
};
struct D : T {
  HD D(T t) : T(t) {}
};
HD long long t(int x) { return (x > 0 ? D(T(x)) : T(1)).v; }

