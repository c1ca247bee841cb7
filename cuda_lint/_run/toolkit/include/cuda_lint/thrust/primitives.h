// The few steps that every algorithm of Thrust and CUB is made of here.
//
// Elements are fetched into a list on the host, rearranged there, and stored back. A program's own function may read
// device memory, or exist only on the device, so it is always run by a kernel, under every check.
#pragma once
#include <algorithm>
#include <numeric>
#include <vector>

#include "iterators.h"

namespace __cl {

struct OnHost {};
struct OnDevice {
  cudaStream_t stream;
  bool waits;  // the host, for the stream, at the end of the algorithm
  OnDevice on(cudaStream_t chosen) const { return {chosen, waits}; }
};

inline void finish(OnHost) {}
inline void finish(OnDevice side) {
  if (side.waits) require(cudaStreamSynchronize(side.stream));
}

// A vector of bool has no array behind it.
template <class T> using Stored = std::conditional_t<std::is_same<T, bool>::value, unsigned char, T>;
template <class T> using List = std::vector<Stored<T>>;
typedef List<bool> Flags;
typedef List<long> Indices;

template <class Job> void run(OnHost, long count, Job job) {
  for (long at = 0; at < count; ++at) job(at);
}
template <class Job> void run(OnDevice side, long count, Job job) {
  constexpr unsigned THREADS = 256;
  void* arguments[] = {&count, &job};
#ifdef __CUDACC__
  if (count > 0)
    require(cudaLaunchKernel(__each_index<Job>, (count + THREADS - 1) / THREADS, THREADS, arguments, 0, side.stream));
#else
  require(__clRefuse("Thrust's work on the device, in a file that is not compiled as CUDA,"));
#endif
}

// Elements that need not be constructible, to be filled in.
template <class T> List<T> room(long count) {
  alignas(Stored<T>) unsigned char zeros[sizeof(T)] = {};
  return List<T>(count > 0 ? count : 0, *(const Stored<T>*)zeros);
}

// An array on one side, for the time of an algorithm.
template <class T, class On> struct Buffer {
  Buffer(On, long count) : list(room<T>(count)), start(list.data()) {}
  Buffer(On, const List<T>& values) : list(values), start(list.data()) {}
  List<T> values() { return list; }
  List<T> list;
  Stored<T>* start;
};
template <class T> struct Buffer<T, OnDevice> {
  Buffer(OnDevice side, long count) : side(side), count(count > 0 ? count : 0) {
    require(cudaMallocAsync(&start, this->count * sizeof(T), side.stream));
  }
  Buffer(OnDevice side, const List<T>& values) : Buffer(side, values.size()) {
    require(__clLibraryCopy(start, values.data(), count * sizeof(T), cudaMemcpyHostToDevice, side.stream));
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFreeAsync(start, side.stream); }
  List<T> values() {
    List<T> list = room<T>(count);
    require(__clLibraryCopy(list.data(), start, count * sizeof(T), cudaMemcpyDeviceToHost, side.stream));
    return list;
  }
  OnDevice side;
  long count;
  Stored<T>* start;
};

template <class It> It unwrapped(It it) { return it; }
template <class T> T* unwrapped(thrust::device_ptr<T> it) { return it.get(); }
template <class It> using IsPointer = std::is_pointer<decltype(unwrapped(std::declval<It>()))>;

// The elements of a range, each converted to T.
template <class T, class It> List<T> fetch_as(OnHost, It first, long count, std::false_type = {}) {
  List<T> list;
  for (; count > 0; --count, ++first) list.push_back(T(*first));
  return list;
}
template <class T, class It> List<T> fetch_as(OnDevice side, It first, long count, std::true_type) {
  List<ValueOf<It>> list = room<ValueOf<It>>(count);
  const size_t size = list.size() * sizeof(ValueOf<It>);
  require(__clLibraryCopy(list.data(), unwrapped(first), size, cudaMemcpyDeviceToHost, side.stream));
  return List<T>(list.begin(), list.end());
}
template <class T, class It> List<T> fetch_as(OnDevice side, It first, long count, std::false_type) {
  Buffer<T, OnDevice> buffer(side, count);
  run(side, count, Move<It, Stored<T>*>{first, buffer.start});
  return buffer.values();
}
template <class T, class It> List<T> fetch_as(OnDevice side, It first, long count) {
  return fetch_as<T>(side, first, count, IsPointer<It>());
}
template <class On, class It> List<ValueOf<It>> fetch(On side, It first, long count) {
  return fetch_as<ValueOf<It>>(side, first, count);
}

// Writes a list, and gives the iterator after it.
template <class T, class Out> Out store(OnHost, const std::vector<T>& list, Out out) {
  for (const T& each : list) *out = each, ++out;
  return out;
}
template <class T, class Out> void store(OnDevice side, const std::vector<T>& list, Out out, std::true_type) {
  const List<ValueOf<Out>> converted(list.begin(), list.end());
  const size_t size = list.size() * sizeof(ValueOf<Out>);
  require(__clLibraryCopy(unwrapped(out), converted.data(), size, cudaMemcpyHostToDevice, side.stream));
}
template <class T, class Out> void store(OnDevice side, const std::vector<T>& list, Out out, std::false_type) {
  Buffer<T, OnDevice> buffer(side, list);
  run(side, list.size(), Move<T*, Out>{buffer.start, out});
}
template <class T, class Out> Out store(OnDevice side, const std::vector<T>& list, Out out) {
  store(side, list, out, IsPointer<Out>());
  return out + list.size();
}

template <class T, class On, class It, class F> List<T> mapped(On side, It first, long count, F f) {
  Buffer<T, On> results(side, count);
  run(side, count, Map<It, Stored<T>*, F>{first, results.start, f});
  return results.values();
}
template <class T, class On, class A, class B, class F> List<T> mapped(On side, A a, B b, long count, F f) {
  Buffer<T, On> results(side, count);
  run(side, count, MapPairs<A, B, Stored<T>*, F>{a, b, results.start, f});
  return results.values();
}
template <class On, class It, class F> Flags tested(On side, It first, long count, F f) {
  return mapped<bool>(side, first, count, Truth<F>{f});
}
template <class On, class A, class B, class F> Flags tested(On side, A a, B b, long count, F f) {
  return mapped<bool>(side, a, b, count, Truth<F>{f});
}

// The library's own functions on numbers give the same on the host, which is much quicker.
template <class Op> struct IsOurs : std::false_type {};
#define __CL_OURS(name) template <class T> struct IsOurs<name<T>> : std::true_type {};
__CL_OURS(std::plus) __CL_OURS(std::multiplies) __CL_OURS(std::less) __CL_OURS(std::greater) __CL_OURS(std::equal_to)
__CL_OURS(cuda::minimum) __CL_OURS(cuda::maximum)
template <class On> OnHost side_for(On, std::true_type) { return {}; }
template <class On> On side_for(On side, std::false_type) { return side; }
template <class T, class On, class Op> auto side_for(On side, const Op&) {
  return side_for(side, std::integral_constant<bool, IsOurs<Op>::value && std::is_arithmetic<T>::value>());
}

// The inclusive scan of a list. It is a tree, as on a GPU, so a long sum of floats is as accurate.
template <class On, class T, class Op>
std::vector<T> scanned(On given, const std::vector<T>& list, Op op, Flags heads = {}) {
  const long count = list.size();
  if (count < 2) return list;
  auto side = side_for<T>(given, op);
  heads.resize(count);
  Flags halfHeads(count / 2);
  for (long at = 0; at < count / 2; ++at) halfHeads[at] = heads[2 * at] | heads[2 * at + 1];
  Buffer<T, decltype(side)> whole(side, list), half(side, count / 2);
  Buffer<bool, decltype(side)> marks(side, heads);
  run(side, count / 2, Halve<T, Op>{whole.start, marks.start, half.start, op});
  Buffer<T, decltype(side)> sums(side, scanned(side, half.values(), op, halfHeads));
  run(side, count, Spread<T, Op>{whole.start, marks.start, sums.start, op});
  return whole.values();
}

template <class On, class T, class Init, class Op> Init reduced(On side, std::vector<T> list, Init init, Op op) {
  list.insert(list.begin(), init);
  return scanned(side, list, op).back();
}

// The same with `init` at each head, and each element left out of its own result.
template <class On, class T, class Op>
std::vector<T> scanned_from(On side, const std::vector<T>& list, T init, Op op, const Flags& heads = {}) {
  std::vector<T> shifted;
  for (size_t at = 0; at < list.size(); ++at)
    shifted.push_back(!at || (heads.size() && heads[at]) ? init : list[at - 1]);
  return scanned(side, shifted, op, heads);
}

inline Indices counted(long count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// The indices of a list's elements in their stable order.
template <class T, class Less> Indices order_on(OnHost, const std::vector<T>& keys, Less less) {
  Indices order = counted(keys.size());
  const T* const start = keys.data();
  std::stable_sort(order.data(), order.data() + order.size(), [&](long a, long b) { return less(start[a], start[b]); });
  return order;
}
template <class T, class Less> Indices order_on(OnDevice side, const std::vector<T>& list, Less less) {
  const long count = list.size();
  Buffer<T, OnDevice> keys(side, list);
  Buffer<long, OnDevice> order(side, counted(count)), merged(side, count);
  for (long width = 1; width < count; width *= 2) {
    run(side, count, Merge<T, Less>{keys.start, order.start, merged.start, width, count, less});
    std::swap(order.start, merged.start);
  }
  return order.values();
}
template <class On, class T, class Less> Indices order_of(On side, const std::vector<T>& keys, Less less) {
  return order_on(side_for<T>(side, less), keys, less);
}

template <class On, class T, class Equal> Flags heads_of(On given, const std::vector<T>& list, Equal equal) {
  if (list.empty()) return {};
  auto side = side_for<T>(given, equal);
  Buffer<T, decltype(side)> keys(side, list);
  Flags heads = tested(side, keys.start, keys.start + 1, list.size() - 1, equal);
  for (auto& each : heads) each = !each;
  heads.insert(heads.begin(), 1);
  return heads;
}

inline Indices where(const Flags& flags, bool wanted = true) {
  Indices found;
  for (size_t at = 0; at < flags.size(); ++at) {
    if (bool(flags[at]) == wanted) found.push_back(at);
  }
  return found;
}
inline long first_where(const Flags& flags, bool wanted = true) {
  return std::find(flags.begin(), flags.end(), wanted) - flags.begin();
}

template <class T> std::vector<T> picked(const std::vector<T>& list, const Indices& indices) {
  std::vector<T> found;
  for (long at : indices) found.push_back(list[at]);
  return found;
}

// The total of each run of elements.
template <class On, class T, class Op> std::vector<T> totals(On side, const std::vector<T>& list, Op op, Flags heads) {
  const std::vector<T> running = scanned(side, list, op, heads);
  if (heads.size()) std::rotate(heads.begin(), heads.begin() + 1, heads.end());
  return picked(running, where(heads));
}

// The index of the first of the least elements.
template <class On, class T, class Less> long least(On side, const std::vector<T>& list, Less less) {
  return list.empty() ? 0 : order_of(side, list, less).front();
}
template <class On, class T, class Less> long greatest(On side, const std::vector<T>& list, Less less) {
  if (list.empty()) return 0;
  const std::vector<T> backwards(list.rbegin(), list.rend());
  return list.size() - 1 - order_of(side, backwards, less).back();
}

}  // namespace __cl
