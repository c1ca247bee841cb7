// long_table = -98392
HD constexpr int at(int i) {
  constexpr std::array<int, 110> v = {
      1, 2,   3, 4, 5, 6, 7, 8, 9, -10, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0x10, 1, 2, 3, 4, 5, 6, 7, 8,
      9, 010, 1, 2, 3, 4, 5, 6, 7, 8,   9, 0, 1, 2, 3, 4, 5, 6, 7, 8,    9, 0, 1, 2, 3, 4, 5, 6,
      7, 8,   9, 0, 1, 2, 3, 4, 5, 6,   7, 8, 9, 0, 1, 2, 3, 4, 5, 6,    7, 8, 9, 0, 1, 2, 3, 4,
      5, 6,   7, 8, 9, 0, 1, 2, 3, 4,   5, 6, 7, 8, 9, 0, 1, 2, 3, 4,    5, 6, 7, 8, 9,
  };
  return v[i];
}
HD long long t(int x) { return at(x + 2) * 10000 + at(x + 12) * 100 + at(x + 22) + at(109); }

// optional = 112781
struct P {
  int a, b;
  HD P(int a, int b) : a(a), b(b) {}
};
HD long long t(int x) {
  std::optional<int> a, b = x;
  std::optional<P> p(std::in_place, 1, 2);
  std::optional<long> c = b;
  a.emplace(3);
  return (a < b) * 100000 + (b == 7) * 10000 + p->b * 1000 + *c * 100 + sizeof(b) * 10 +
         (std::optional<int>() == std::nullopt);
}

// variant = 722818
struct V {
  HD int operator()(int v) const { return v; }
  HD int operator()(float) const { return 1; }
  HD int operator()(std::monostate) const { return 2; }
};
HD long long t(int x) {
  std::variant<std::monostate, int, float> a, b = x, c = 2.f;
  a = b;
  b.emplace<0>();
  return std::visit(V{}, a) * 100000 + std::visit(V{}, b) * 10000 + c.index() * 1000 + sizeof(a) * 100 +
         std::holds_alternative<float>(c) * 10 + !std::get_if<int>(&c) + std::get<1>(a);
}

// constructible = 87271
struct A {
  HD A(int) {}
};
struct B {
  HD explicit B(int) {}
  B() = default;
};
template <class... T> constexpr int bits(T... v) {
  int r = 0;
  ((r = r * 2 + v), ...);
  return r;
}
HD long long t(int x) {
  using namespace std;
  return bits(is_constructible_v<A, int>, is_default_constructible_v<A>, is_default_constructible_v<B>,
              is_convertible_v<int, B>, is_constructible_v<B, int>, is_convertible_v<const int*, int*>,
              is_assignable_v<int&, long>, is_assignable_v<int, int>, is_convertible_v<int, int&>,
              is_trivially_copyable_v<A>, is_empty_v<A>, is_invocable_v<int (*)(int), char>, is_invocable_v<A, int>,
              is_pointer_v<nullptr_t>, is_same_v<decay_t<int (&)[2]>, int*>, extent_v<int[2][3], 1> == 3,
              is_same_v<tuple_element_t<1, const tuple<int, char&>>, char&>);
}

// constexpr_glue = 161821
template <class A, class B> struct P {
  A a;
  B b;
};
template <class A, class B> HD constexpr auto pair(const A& a, const B& b) { return P<A, B>{a, b}; }
template <class T> HD constexpr auto& second(T& p) { return p.b; }
template <class T> HD constexpr auto twice(T p) {
  auto f = [&](auto v) {
    second(p) += v;
    return p.b > 9 ? p.a : p.b;
  };
  f(1);
  return pair(f(p.a), p);
}
HD long long t(int x) {
  int r = 0;
  for (int i = 0; i < 3; ++i) {
    auto q = twice(pair(i + x, (short)i));
    r = r * 100 + q.a + second(second(q));
  }
  return r;
}

// greatest_common_divisor = 247786
HD long long t(int x) {
  return std::gcd(16 / sizeof(float), x * 2) * 100000 + std::gcd(-12, 8) * 10000 + std::gcd(21, x * 5) * 1000 +
         std::gcd(0, x) * 100 + std::gcd(8, 0) * 10 + std::lcm(2, 3);
}

