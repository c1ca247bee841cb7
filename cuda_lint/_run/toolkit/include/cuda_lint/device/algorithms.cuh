// The parts of Thrust and CUB that run a program's own functions, and so have to be kernels. Both the host's compiler
// and the simulator's front end read this file. A job is called once for each index, on either side.
#pragma once
#include "iterator.h"

// It is in no namespace, since g++ would leave that out of the names of its template arguments.
template <class Job> __global__ void __each_index(long count, Job job) {
  const long at = long(blockIdx.x) * blockDim.x + threadIdx.x;
  if (at < count) job(at);
}

namespace __cl {

template <class In, class F> struct Visit {
  In in;
  F f;
  __CL_BOTH void operator()(long at) { f(in[at]); }
};
template <class Out, class F> struct Generate {
  Out out;
  F f;
  __CL_BOTH void operator()(long at) { out[at] = f(); }
};
template <class In, class Out> struct Move {
  In in;
  Out out;
  __CL_BOTH void operator()(long at) { out[at] = in[at]; }
};
template <class In, class Out, class F> struct Map {
  In in;
  Out out;
  F f;
  __CL_BOTH void operator()(long at) { out[at] = f(in[at]); }
};
template <class A, class B, class Out, class F> struct MapPairs {
  A a;
  B b;
  Out out;
  F f;
  __CL_BOTH void operator()(long at) { out[at] = f(a[at], b[at]); }
};

// A scan combines neighbours into a list of half the length, scans that, and spreads the result. `heads` marks the
// elements at which it starts afresh.
template <class T, class Op> struct Halve {
  const T* in;
  const unsigned char* heads;
  T* half;
  Op op;
  __CL_BOTH void operator()(long at) {
    half[at] = heads[2 * at + 1] ? in[2 * at + 1] : T(op(in[2 * at], in[2 * at + 1]));
  }
};
template <class T, class Op> struct Spread {
  T* whole;
  const unsigned char* heads;
  const T* half;
  Op op;
  __CL_BOTH void operator()(long at) {
    if (at % 2) whole[at] = half[at / 2];
    else if (at && !heads[at]) whole[at] = op(half[at / 2 - 1], whole[at]);
  }
};

// One pass of a stable merge sort of indices: each finds its place by a search in the run beside its own.
template <class T, class Less> struct Merge {
  const T* keys;
  const long* in;
  long* out;
  long width, count;
  Less less;
  __CL_BOTH void operator()(long at) {
    const long own = at / width * width, other = own ^ width;
    long low = other < count ? other : count, high = other + width < count ? other + width : count;
    const long start = low;
    while (low < high) {
      const long middle = (low + high) / 2;
      if (other < own ? !less(keys[in[at]], keys[in[middle]]) : less(keys[in[middle]], keys[in[at]])) low = middle + 1;
      else high = middle;
    }
    out[(other < own ? other : own) + (at - own) + (low - start)] = in[at];
  }
};

// The number of sorted keys that come before each value, or with `isUpper`, that do not come after it.
template <class Keys, class Values, class Less> struct Search {
  Keys keys;
  Values values;
  long* out;
  long count;
  bool isUpper;
  Less less;
  __CL_BOTH void operator()(long at) {
    long low = 0, high = count;
    while (low < high) {
      const long middle = (low + high) / 2;
      if (isUpper ? !less(values[at], keys[middle]) : less(keys[middle], values[at])) low = middle + 1;
      else high = middle;
    }
    out[at] = low;
  }
};

template <class F> struct Truth {
  F f;
  template <class... Ts> __CL_BOTH unsigned char operator()(Ts&&... values) { return f(values...) ? 1 : 0; }
};

struct Nothing {
  char unused;
  template <class T> __CL_BOTH void operator=(const T&) const {}
};

// Expressions of placeholders, such as `_1 * 2 + _2`.
template <int Number> struct Argument {
  template <class A> __CL_BOTH A operator()(const A& a) const { return a; }
  template <class A, class B> __CL_BOTH auto operator()(const A& a, const B& b) const {
    return thrust::get<Number>(thrust::make_tuple(a, b));
  }
};
template <class T> struct Literal {
  T value;
  template <class... Ts> __CL_BOTH T operator()(const Ts&...) const { return value; }
};
template <class Op, class A, class B> struct Applied {
  A a;
  B b;
  template <class... Ts> __CL_BOTH auto operator()(const Ts&... values) const {
    return Op()(a(values...), b(values...));
  }
};
template <class F> struct Expression {
  F f;
  template <class... Ts> __CL_BOTH auto operator()(const Ts&... values) const { return f(values...); }
};

}  // namespace __cl

namespace thrust {

#define __CL_FUNCTOR(name, symbol)                                                                        \
  template <class T = void> struct name {                                                                 \
    template <class A, class B> __CL_BOTH auto operator()(const A& a, const B& b) const { return a symbol b; } \
  };
__CL_FUNCTOR(modulus, %)
__CL_FUNCTOR(logical_and, &&)
__CL_FUNCTOR(logical_or, ||)
__CL_FUNCTOR(bit_and, &)
__CL_FUNCTOR(bit_or, |)
__CL_FUNCTOR(bit_xor, ^)
template <class T = void> struct logical_not {
  template <class A> __CL_BOTH bool operator()(const A& a) const { return !a; }
};
template <class T = void> struct square {
  template <class A> __CL_BOTH auto operator()(const A& a) const { return a * a; }
};
template <class Argument, class Result> struct unary_function {};
template <class First, class Second, class Result> struct binary_function {};

template <class Its> struct zip_iterator;
template <class... Its> struct zip_iterator<tuple<Its...>> {
  tuple<Its...> starts;
  long index;
  __CL_BOTH zip_iterator(tuple<Its...> starts) : starts(starts), index(0) {}
  template <size_t... I> __CL_BOTH auto elements(long at, std::index_sequence<I...>) const {
    return tuple<decltype(get<I>(starts)[at])...>(get<I>(starts)[at]...);
  }
  template <size_t... I> __CL_BOTH tuple<Its...> moved(std::index_sequence<I...>) const {
    return tuple<Its...>((get<I>(starts) + index)...);
  }
  __CL_BOTH tuple<Its...> get_iterator_tuple() const { return moved(std::make_index_sequence<sizeof...(Its)>()); }
  __CL_BOTH auto operator[](long at) const { return elements(index + at, std::make_index_sequence<sizeof...(Its)>()); }
  __CL_BOTH long distance(const zip_iterator& from) const {
    return starts.first - from.starts.first + index - from.index;
  }
  __CL_ITERATOR(zip_iterator, index += step, distance(other))
};

template <class Base, class Indices> struct permutation_iterator {
  Base base;
  Indices indices;
  __CL_BOTH permutation_iterator(Base base, Indices indices) : base(base), indices(indices) {}
  __CL_BOTH decltype(auto) operator[](long at) const { return base[indices[at]]; }
  __CL_ITERATOR(permutation_iterator, indices += step, indices - other.indices)
};

template <class Base> struct reverse_iterator {
  Base end;
  __CL_BOTH explicit reverse_iterator(Base end) : end(end) {}
  __CL_BOTH Base base() const { return end; }
  __CL_BOTH decltype(auto) operator[](long at) const { return end[-1 - at]; }
  __CL_ITERATOR(reverse_iterator, end += -step, other.end - end)
};

template <class T = void> struct discard_iterator {
  long index;
  __CL_BOTH explicit discard_iterator(long index = 0) : index(index) {}
  __CL_BOTH __cl::Nothing operator[](long) const { return __cl::Nothing(); }
  __CL_ITERATOR(discard_iterator, index += step, index - other.index)
};

// The "minimal standard" generator of Park and Miller.
struct minstd_rand {
  typedef unsigned result_type;
  static constexpr unsigned multiplier = 48271, modulus = 2147483647, min = 1, max = modulus - 1;
  unsigned state;
  __CL_BOTH explicit minstd_rand(unsigned value = 1) { seed(value); }
  __CL_BOTH void seed(unsigned value = 1) { state = value % modulus ? value % modulus : 1; }
  __CL_BOTH unsigned operator()() { return state = 1ull * state * multiplier % modulus; }
  __CL_BOTH void discard(unsigned long long count) {
    for (unsigned long long factor = multiplier; count; count /= 2, factor = factor * factor % modulus) {
      if (count % 2) state = state * factor % modulus;
    }
  }
};
typedef minstd_rand default_random_engine;

template <class T = double> struct uniform_real_distribution {
  T low, high;
  __CL_BOTH explicit uniform_real_distribution(T low = 0, T high = 1) : low(low), high(high) {}
  template <class Engine> __CL_BOTH T operator()(Engine& engine) const {
    return T(engine() - Engine::min) / (1 + T(Engine::max - Engine::min)) * (high - low) + low;
  }
};
template <class T = int> struct uniform_int_distribution {
  T low, high;
  __CL_BOTH explicit uniform_int_distribution(T low = 0, T high = std::numeric_limits<T>::max())
      : low(low), high(high) {}
  template <class Engine> __CL_BOTH T operator()(Engine& engine) const {
    return T(uniform_real_distribution<double>(low, high + 1.0)(engine));
  }
};
namespace random {
using thrust::default_random_engine;
using thrust::minstd_rand;
using thrust::uniform_int_distribution;
using thrust::uniform_real_distribution;
}  // namespace random

}  // namespace thrust
