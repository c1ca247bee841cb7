// Kokkos's views and atomics, and the jobs that `syntax/parallel_algorithms.py` launches for a range of indices.
// provides Kokkos: View Layout(Left|Right) MemoryTraits Unmanaged RandomAccess Atomic Restrict RangePolicy fence
// provides Kokkos: atomic_(fetch_)?(add|sub|min|max|and|or) atomic_(inc|increment|exchange|load|store)
// provides Kokkos: __cl_(atomic_element|is_atomic|shape)
// provides Kokkos: min max abs fabs sqrt exp log pow sin cos floor ceil Cuda CudaSpace DefaultExecutionSpace
// provides Kokkos::__cl_jobs: range parallel_(for|reduce)

namespace Kokkos {

using std::min, std::max, ::abs, ::fabs, ::sqrt, ::exp, ::log, ::pow, ::sin, ::cos, ::floor, ::ceil;

struct Cuda {};
struct CudaSpace {};
typedef Cuda DefaultExecutionSpace;
struct LayoutLeft {};
struct LayoutRight {};
enum { Unmanaged = 1, RandomAccess = 2, Atomic = 4, Restrict = 8 };
template <unsigned Flags> struct MemoryTraits {};
template <class... Ts> void fence(const Ts&...) { cudaDeviceSynchronize(); }

#define ATOMIC(name, ...) \
  template <class T, class U> T atomic_fetch_##name(T* place, U value) { return __VA_ARGS__; } \
  template <class T, class U> void atomic_##name(T* place, U value) { atomic_fetch_##name(place, value); }
ATOMIC(add, __cl_atomic_add(place, value)) ATOMIC(sub, __cl_atomic_add(place, -value))
ATOMIC(min, atomicMin(place, (T)value)) ATOMIC(max, atomicMax(place, (T)value))
ATOMIC(and, atomicAnd(place, (T)value)) ATOMIC(or, atomicOr(place, (T)value))
template <class T> void atomic_inc(T* place) { atomic_add(place, 1); }
template <class T> void atomic_increment(T* place) { atomic_add(place, 1); }
template <class T, class U> T atomic_exchange(T* place, U value) { return __cl_atomic_exchange(place, value); }
template <class T> T atomic_load(T* place) { return __cl_atomic_load(place); }
template <class T, class U> void atomic_store(T* place, U value) { __cl_atomic_store(place, value); }

template <class T> struct __cl_atomic_element {
  T* place;
  operator T() const { return atomic_load(place); }
  void operator=(T value) const { atomic_store(place, value); }
  void operator+=(T value) const { atomic_add(place, value); }
  void operator-=(T value) const { atomic_sub(place, value); }
  T operator++(int) const { return atomic_fetch_add(place, 1); }
  void operator++() const { atomic_add(place, 1); }
};
template <class Option> constexpr bool __cl_is_atomic = false;
template <unsigned Flags> constexpr bool __cl_is_atomic<MemoryTraits<Flags>> = Flags & Atomic;

// `double**[3]` has two extents that are given at run time, and then one of 3.
template <class T> struct __cl_shape { typedef T type; static constexpr int given = 0; };
template <class T> struct __cl_shape<T*> : __cl_shape<T> { static constexpr int given = __cl_shape<T>::given + 1; };
template <class T, size_t N> struct __cl_shape<T[N]> : __cl_shape<T> {};

template <class Data, class... Options> struct View {
  typedef typename __cl_shape<Data>::type value_type;
  static constexpr int given = __cl_shape<Data>::given, rank = given + std::rank_v<Data>;
  static constexpr bool is_row_major = (std::is_same_v<Options, LayoutRight> || ...);
  value_type* items;
  size_t extents[given ? given : 1];
  View() = default;
  template <class... Sizes> explicit View(value_type* items, Sizes... sizes)
      : items(items), extents{(size_t)sizes...} {}
  template <class Label, class... Sizes>
  requires(!std::is_convertible_v<Label, value_type*> && (sizeof...(Sizes) || !given))
  explicit View(const Label&, Sizes... sizes) : extents{(size_t)sizes...} {
    cudaMalloc(&items, size() * sizeof(value_type));
    cudaMemset((void*)items, 0, size() * sizeof(value_type));
  }
  template <class Other, class... Others> View(const View<Other, Others...>& other) : items(other.items) {
    for (constexpr int at : given) extents[at] = other.extent(at);
  }
  value_type* data() const { return items; }
  size_t extent(int axis) const {
    if (axis < given) return extents[axis];
    return axis >= rank ? 1 : axis == given ? std::extent_v<Data> : std::extent_v<Data, 1>;
  }
  int extent_int(int axis) const { return extent(axis); }
  size_t size() const {
    size_t count = 1;
    for (constexpr int axis : rank) count *= extent(axis);
    return count;
  }
  template <class... Indices> decltype(auto) operator()(Indices... indices) const {
    long offset = 0, all[] = {(long)indices..., 0};
    for (constexpr int step : rank) {
      constexpr int axis = is_row_major ? step : rank - 1 - step;
      offset = offset * extent(axis) + all[axis];
    }
    if constexpr ((__cl_is_atomic<Options> || ...)) return __cl_atomic_element<value_type>{items + offset};
    else return items[offset];
  }
  template <class Index> decltype(auto) operator[](Index at) const { return (*this)(at); }
};

template <class... Options> struct RangePolicy {
  long first, last;
  RangePolicy(long first, long last) : first(first), last(last) {}
  template <class Space> RangePolicy(const Space&, long first, long last) : first(first), last(last) {}
};

namespace __cl_jobs {

RangePolicy<> range(long count) { return {0, count}; }
template <class... Options> RangePolicy<> range(RangePolicy<Options...> policy) { return {policy.first, policy.last}; }

template <class Range, class F> auto parallel_for(const Range& given, F f) {
  long first = range(given).first;
  return thrust::__cl_jobs::job(range(given).last - first, 0, [=](long at) { f(first + at); });
}
template <class Label, class Range, class F> auto parallel_for(const Label&, const Range& given, F f) {
  return parallel_for(given, f);
}
// Each index adds to a total of its own. The result is not computed.
template <class Range, class F, class T> auto parallel_reduce(const Range& given, F f, T&& total) {
  typedef std::remove_reference_t<T> Total;
  if constexpr (std::is_arithmetic_v<Total>) total = __cl_unknown<Total>("the result of {}");
  return parallel_for(given, [=](long at) { Total own{}; f(at, own); });
}
template <class Label, class Range, class F, class T>
auto parallel_reduce(const Label&, const Range& given, F f, T&& total) {
  return parallel_reduce(given, f, total);
}

}  // namespace __cl_jobs

}  // namespace Kokkos
