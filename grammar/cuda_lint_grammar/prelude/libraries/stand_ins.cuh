// What stands in for a function object or a class, as the guessed argument of a template that nothing instantiates.
// provides: __cl_sum __cl_comparison __cl_atomic_int __cl_pairs

using __cl_atomic_int = cuda::atomic<int>;
using __cl_pairs = std::pair<int, int>*;

struct __cl_sum {
  template <class A, class... Rest> A operator()(const A first, const Rest... rest) const {
    if constexpr (std::is_arithmetic_v<A> && (std::is_arithmetic_v<Rest> && ...)) return (first + ... + rest);
    else return first;
  }
};

struct __cl_comparison {
  template <class A> bool operator()(const A only) const { return only > A(); }
  template <class A, class B, class... Rest> bool operator()(const A a, const B b, const Rest...) const {
    if constexpr (requires { a.first < b.first; }) return a.first < b.first;
    else return a < b;
  }
};
