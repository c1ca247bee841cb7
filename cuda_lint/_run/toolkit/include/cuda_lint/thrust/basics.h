// Thrust's small types. Those that can reach a kernel have the names and the layouts of the front end's own.
#pragma once
#include <complex>
#include <functional>
#include <iterator>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "../device/iterator.h"
#include "../device_types.h"
#include "../library.h"

#define THRUST_VERSION 300001
#define THRUST_MAJOR_VERSION 3
#define THRUST_MINOR_VERSION 0
#define THRUST_SUBMINOR_VERSION 1

namespace thrust {

using std::abs; using std::arg; using std::complex; using std::conj; using std::norm; using std::polar;
using std::advance; using std::distance; using std::iterator_traits; using std::next; using std::prev;
using std::make_pair; using std::max; using std::min; using std::pair; using std::swap;
using std::divides; using std::minus; using std::multiplies; using std::negate; using std::plus;
using std::equal_to; using std::greater; using std::greater_equal; using std::less; using std::less_equal;
using std::not_equal_to; using ::cuda::maximum; using ::cuda::minimum;

template <class T = void> struct identity {
  template <class U> U operator()(U value) const { return value; }
};

struct system_error : std::runtime_error {
  explicit system_error(cudaError_t error)
      : runtime_error(std::string(cudaGetErrorName(error)) + ": " + cudaGetErrorString(error)), error(error) {}
  cudaError_t error;
};
namespace system { using thrust::system_error; }

template <class... Ts> struct tuple {};
template <class T> struct tuple<T> {
  T first;
  tuple() : first() {}
  tuple(T first) : first(first) {}
  tuple(const tuple&) = default;
  template <class U> tuple(const tuple<U>& other) : first(other.first) {}
  tuple& operator=(const tuple& other) { return first = other.first, *this; }
  template <class U> tuple& operator=(const tuple<U>& other) { return first = other.first, *this; }
};
template <class T, class U, class... Rest> struct tuple<T, U, Rest...> {
  T first;
  tuple<U, Rest...> rest;
  tuple() : first() {}
  tuple(T first, U second, Rest... others) : first(first), rest(second, others...) {}
  tuple(const tuple&) = default;
  template <class... Us> tuple(const tuple<Us...>& other) : first(other.first), rest(other.rest) {}
  tuple& operator=(const tuple& other) { return first = other.first, rest = other.rest, *this; }
  template <class... Us> tuple& operator=(const tuple<Us...>& other) {
    return first = other.first, rest = other.rest, *this;
  }
  template <class A, class B> tuple& operator=(const pair<A, B>& other) {
    return first = other.first, rest.first = other.second, *this;
  }
};
template <class... Ts> tuple<Ts...> make_tuple(Ts... values) { return {values...}; }
template <class... Ts> tuple<Ts&...> tie(Ts&... places) { return {places...}; }

using std::get;
template <size_t I> struct __Element {
  template <class Tuple> static auto& of(Tuple& all) { return __Element<I - 1>::of(all.rest); }
};
template <> struct __Element<0> {
  template <class Tuple> static auto& of(Tuple& all) { return all.first; }
};
template <size_t I, class... Ts> auto& get(const tuple<Ts...>& all) {
  return __Element<I>::of(const_cast<tuple<Ts...>&>(all));
}

template <class T, class U> bool operator==(const tuple<T>& a, const tuple<U>& b) { return a.first == b.first; }
template <class T, class U> bool operator<(const tuple<T>& a, const tuple<U>& b) { return a.first < b.first; }
template <class... Ts, class... Us> bool operator==(const tuple<Ts...>& a, const tuple<Us...>& b) {
  return a.first == b.first && a.rest == b.rest;
}
template <class... Ts, class... Us> bool operator<(const tuple<Ts...>& a, const tuple<Us...>& b) {
  return a.first < b.first || (!(b.first < a.first) && a.rest < b.rest);
}
template <class... Ts, class... Us> bool operator!=(const tuple<Ts...>& a, const tuple<Us...>& b) { return !(a == b); }

}  // namespace thrust

namespace __cl {

inline void require(cudaError_t error) {
  if (error == cudaErrorMemoryAllocation) throw std::bad_alloc();
  if (error) throw thrust::system_error(error);
}

// Copies, and waits for the copy.
inline void transfer(const void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  require(__clLibraryCopy((void*)to, from, size, kind, 0));
  require(cudaStreamSynchronize(0));
}

// Where an iterator's elements are. Those of a counting iterator are wherever they are needed.
enum Side { EITHER, HOST, DEVICE };
constexpr Side together() { return EITHER; }
template <class... Rest> constexpr Side together(Side first, Rest... rest) {
  return first > together(rest...) ? first : together(rest...);
}

template <class... Ts> struct Always { typedef void type; };
template <class T> constexpr Side side_of_type(decltype(T::side)*, int) { return T::side; }
template <class T, class = typename std::iterator_traits<T>::iterator_category>
constexpr Side side_of_type(void*, long) {
  return std::is_function<std::remove_pointer_t<T>>::value ? EITHER : HOST;
}
template <class T> constexpr Side side_of_type(...) { return EITHER; }
template <class T> struct SideOf { static constexpr Side value = side_of_type<T>(nullptr, 0); };

template <class It> using ValueOf = std::remove_cv_t<typename std::iterator_traits<It>::value_type>;

template <class Value, Side Where, class Reference = Value> struct Iterator {
  typedef std::random_access_iterator_tag iterator_category;
  typedef Value value_type;
  typedef Reference reference;
  typedef void pointer;
  static constexpr Side side = Where;
};

// What a function gives for an argument. The host cannot tell that for every function of the device's.
template <class F, class Argument, class = void> struct ResultOf { typedef void type; };
template <class F, class Argument>
struct ResultOf<F, Argument, typename Always<decltype(std::declval<F&>()(std::declval<Argument>()))>::type> {
  typedef std::decay_t<decltype(std::declval<F&>()(std::declval<Argument>()))> type;
};

}  // namespace __cl
