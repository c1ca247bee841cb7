// CUB's device-wide calls, and the names of its block-wide ones that the host's half of a file may hold.
#pragma once
#include <limits>

#include "thrust/algorithms.h"

#define CUB_VERSION 300001
#define CubDebug(error) cudaError_t(error)
#define CubDebugExit(error) if (CubDebug(error)) exit(1)

namespace cub {

#define __CL_CUB_FUNCTOR(name, value) \
  struct name { template <class A, class B> auto operator()(const A& a, const B& b) const { return value; } };
__CL_CUB_FUNCTOR(Sum, a + b)
__CL_CUB_FUNCTOR(Min, b < a ? b : a)
__CL_CUB_FUNCTOR(Max, a < b ? b : a)
__CL_CUB_FUNCTOR(Equality, a == b)

struct NullType {};
template <class K, class V> struct KeyValuePair { K key; V value; };
template <class T> struct DoubleBuffer {
  T* d_buffers[2];
  int selector = 0;
  DoubleBuffer(T* current = nullptr, T* other = nullptr) : d_buffers{current, other} {}
  T* Current() { return d_buffers[selector]; }
  T* Alternate() { return d_buffers[selector ^ 1]; }
};
template <class T> using CountingInputIterator = thrust::counting_iterator<T>;
template <class T> using ConstantInputIterator = thrust::constant_iterator<T>;
template <class T, class F, class It> using TransformInputIterator = thrust::transform_iterator<F, It>;

struct CachingDeviceAllocator {
  explicit CachingDeviceAllocator(bool = false) {}
  cudaError_t DeviceAllocate(void** pointer, size_t size, cudaStream_t = 0) { return cudaMalloc(pointer, size); }
  cudaError_t DeviceFree(void* pointer) { return cudaFree(pointer); }
};

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
#define __CL_CUB_ALGORITHMS(Name, P) \
  enum Name {                        \
    P##_DIRECT,                      \
    P##_STRIPED,                     \
    P##_VECTORIZE,                   \
    P##_TRANSPOSE,                   \
    P##_WARP_TRANSPOSE,              \
    P##_WARP_TRANSPOSE_TIMESLICED    \
  };
__CL_CUB_ALGORITHMS(BlockLoadAlgorithm, BLOCK_LOAD)
__CL_CUB_ALGORITHMS(BlockStoreAlgorithm, BLOCK_STORE)
#define __CL_CUB_COLLECTIVE(Name) template <class T, int... Sizes> struct Name { struct TempStorage {}; };
__CL_CUB_COLLECTIVE(BlockReduce) __CL_CUB_COLLECTIVE(BlockScan) __CL_CUB_COLLECTIVE(BlockLoad)
__CL_CUB_COLLECTIVE(BlockStore) __CL_CUB_COLLECTIVE(BlockExchange) __CL_CUB_COLLECTIVE(BlockDiscontinuity)
__CL_CUB_COLLECTIVE(BlockHistogram) __CL_CUB_COLLECTIVE(WarpReduce) __CL_CUB_COLLECTIVE(WarpScan)
template <class Key, int Threads, int Items, class Value = NullType, int... Options> struct BlockRadixSort {
  struct TempStorage {};
};

}  // namespace cub

namespace __cl {

template <> struct IsOurs<cub::Sum> : std::true_type {};
template <> struct IsOurs<cub::Min> : std::true_type {};
template <> struct IsOurs<cub::Max> : std::true_type {};

// With no scratch memory, a call only says how much it needs. A write to it shows if it is too small, or shared.
template <class Work> cudaError_t with_scratch(void* scratch, size_t& size, cudaStream_t stream, Work work) {
  constexpr size_t SCRATCH_BYTES = 255;
  if (!scratch) return size = SCRATCH_BYTES, cudaSuccess;
  if (size < SCRATCH_BYTES) return cudaErrorInvalidValue;
  try {
    store(OnDevice{stream}, List<char>(SCRATCH_BYTES), (char*)scratch);
    work(OnDevice{stream});
  } catch (const thrust::system_error& error) {
    return error.error;
  }
  return cudaSuccess;
}

template <class T, class Out> void store_one(OnDevice side, T value, Out out) { store(side, List<T>(1, value), out); }

// A key's bits, such that they sort as the keys do.
template <class T> unsigned long long sortable(T key, int low, int high) {
  unsigned long long bits = 0;
  memcpy(&bits, &key, sizeof key);
  const unsigned long long sign = 1ull << (8 * sizeof key - 1);
  if (!std::is_integral<T>::value) bits = bits == sign ? sign : bits & sign ? ~bits : bits | sign;
  else if (std::is_signed<T>::value) bits ^= sign;
  return high > low ? bits << (64 - high) >> (64 - high + low) : 0;
}

template <class T>
Indices radix_sort(OnDevice side, const T* in, T* out, long count, int low, int high, bool descends) {
  const List<T> keys = fetch(side, in, count);
  std::vector<unsigned long long> digits;
  for (const auto& each : keys)
    digits.push_back(descends ? ~sortable(T(each), low, high) : sortable(T(each), low, high));
  const Indices order = order_of(side, digits, std::less<void>());
  return store(side, picked(keys, order), out), order;
}

template <class In, class Out, class Count>
void split(OnDevice side, In in, const Flags& flags, Out out, Count selected, bool keepsRest) {
  const auto list = fetch(side, in, flags.size());
  Indices chosen = where(flags), rest = where(flags, false);
  store_one(side, chosen.size(), selected);
  if (keepsRest) chosen.insert(chosen.end(), rest.rbegin(), rest.rend());
  store(side, picked(list, chosen), out);
}

template <class In, class Counter, class Bin>
void histogram(OnDevice side, In in, long count, Counter* out, int bins, Bin bin) {
  List<Counter> counts(bins);
  for (const auto& each : fetch(side, in, count)) {
    const long at = bin(each);
    if (at >= 0 && at < bins) ++counts[at];
  }
  store(side, counts, out);
}

}  // namespace __cl

#define __CL_CUB(name, ...) \
  static cudaError_t name(void* scratch, size_t& scratchBytes, __VA_ARGS__, cudaStream_t stream = 0)
#define __CL_DOES(...)                                                                  \
  {                                                                                     \
    return __cl::with_scratch(scratch, scratchBytes, stream, [&](__cl::OnDevice side) { \
      using namespace __cl;                                                             \
      __VA_ARGS__;                                                                      \
    });                                                                                 \
  }
#define __CL_IN_OUT template <class In, class Out>
#define __CL_IN_OUT_AND(...) template <class In, class Out, __VA_ARGS__>
#define __CL_LIMIT(which) std::numeric_limits<__cl::ValueOf<In>>::which()

namespace cub {

struct DeviceReduce {
  __CL_IN_OUT_AND(class Op, class T) __CL_CUB(Reduce, In in, Out out, long count, Op op, T init) __CL_DOES(
    typedef std::common_type_t<T, ValueOf<In>> Total;
    store_one(side, algorithms::reduce(side, in, in + count, Total(init), op), out))
  __CL_IN_OUT_AND(class Op, class F, class T) __CL_CUB(TransformReduce, In in, Out out, long count, Op op, F f, T init)
      __CL_DOES(store_one(side, algorithms::transform_reduce(side, in, in + count, f, init, op), out))
  __CL_IN_OUT __CL_CUB(Sum, In in, Out out, long count) {
    return Reduce(scratch, scratchBytes, in, out, count, cub::Sum(), __cl::ValueOf<Out>(), stream);
  }
  __CL_IN_OUT __CL_CUB(Min, In in, Out out, long count) {
    return Reduce(scratch, scratchBytes, in, out, count, cub::Min(), __CL_LIMIT(max), stream);
  }
  __CL_IN_OUT __CL_CUB(Max, In in, Out out, long count) {
    return Reduce(scratch, scratchBytes, in, out, count, cub::Max(), __CL_LIMIT(lowest), stream);
  }
#define __CL_CUB_ARG(name, find, none)                                                                        \
  __CL_IN_OUT __CL_CUB(name, In in, Out out, long count) __CL_DOES(                                           \
    const auto list = fetch(side, in, count);                                                                 \
    const int at = count ? find(side, list, std::less<void>()) : 1;                                           \
    store_one(side, ValueOf<Out>{at, count ? list[at] : __CL_LIMIT(none)}, out))
  __CL_CUB_ARG(ArgMin, least, max)
  __CL_CUB_ARG(ArgMax, greatest, lowest)
  __CL_IN_OUT_AND(class Values, class Totals, class Count, class Op)
  __CL_CUB(ReduceByKey, In keys, Out unique, Values values, Totals sums, Count runs, Op op, long count)
  __CL_DOES(const auto ends = algorithms::reduce_by_key(side, keys, keys + count, values, unique, sums,
                                                        std::equal_to<void>(), op);
            store_one(side, ends.first - unique, runs))
};

struct DeviceSegmentedReduce {
  __CL_IN_OUT_AND(class Starts, class Ends, class Op, class T)
  __CL_CUB(Reduce, In in, Out out, long segments, Starts starts, Ends ends, Op op, T init) __CL_DOES(
    typedef std::common_type_t<T, ValueOf<In>> Total;
    const Indices firsts = fetch_as<long>(side, starts, segments), lasts = fetch_as<long>(side, ends, segments);
    List<Total> results;
    for (long at = 0; at < segments; ++at) {
      results.push_back(algorithms::reduce(side, in + firsts[at], in + lasts[at], Total(init), op));
    }
    store(side, results, out))
#define __CL_CUB_SEGMENTS(name, init)                                                                               \
  __CL_IN_OUT_AND(class Starts, class Ends) __CL_CUB(name, In in, Out out, long segments, Starts starts, Ends ends) { \
    return Reduce(scratch, scratchBytes, in, out, segments, starts, ends, cub::name(), init, stream);               \
  }
  __CL_CUB_SEGMENTS(Sum, __cl::ValueOf<Out>())
  __CL_CUB_SEGMENTS(Min, __CL_LIMIT(max))
  __CL_CUB_SEGMENTS(Max, __CL_LIMIT(lowest))
};

struct DeviceScan {
  __CL_IN_OUT_AND(class Op) __CL_CUB(InclusiveScan, In in, Out out, Op op, long count)
      __CL_DOES(algorithms::inclusive_scan(side, in, in + count, out, op))
  __CL_IN_OUT_AND(class Op, class T) __CL_CUB(ExclusiveScan, In in, Out out, Op op, T init, long count)
      __CL_DOES(algorithms::exclusive_scan(side, in, in + count, out, std::common_type_t<T, ValueOf<In>>(init), op))
  __CL_IN_OUT_AND(class = __cl::IfIterator<Out>) __CL_CUB(InclusiveSum, In in, Out out, long count) __CL_DOES(
    store(side, scanned(side, fetch_as<decltype(ValueOf<In>() + ValueOf<In>())>(side, in, count), cub::Sum()), out))
  __CL_IN_OUT_AND(class = __cl::IfIterator<Out>) __CL_CUB(ExclusiveSum, In in, Out out, long count) {
    const auto zero = __cl::ValueOf<In>() + __cl::ValueOf<In>();
    return ExclusiveScan(scratch, scratchBytes, in, out, cub::Sum(), zero, count, stream);
  }
  template <class It> __CL_CUB(InclusiveSum, It data, long count) {
    return InclusiveSum(scratch, scratchBytes, data, data, count, stream);
  }
  template <class It> __CL_CUB(ExclusiveSum, It data, long count) {
    return ExclusiveSum(scratch, scratchBytes, data, data, count, stream);
  }
};

struct DeviceRadixSort {
#define __CL_BITS long count, int low = 0, int high = 8 * sizeof(K)
#define __CL_CUB_RADIX(suffix, descends)                                                                \
  template <class K> __CL_CUB(SortKeys##suffix, const K* in, K* out, __CL_BITS) __CL_DOES(              \
    radix_sort(side, in, out, count, low, high, descends))                                              \
  template <class K, class V>                                                                           \
  __CL_CUB(SortPairs##suffix, const K* in, K* out, const V* values, V* sorted, __CL_BITS) __CL_DOES(    \
    const Indices order = radix_sort(side, in, out, count, low, high, descends);                        \
    store(side, picked(fetch(side, values, count), order), sorted))                                     \
  template <class K> __CL_CUB(SortKeys##suffix, DoubleBuffer<K>& keys, __CL_BITS) __CL_DOES(            \
    radix_sort(side, keys.Current(), keys.Alternate(), count, low, high, descends);                     \
    keys.selector ^= 1)                                                                                 \
  template <class K, class V>                                                                           \
  __CL_CUB(SortPairs##suffix, DoubleBuffer<K>& keys, DoubleBuffer<V>& values, __CL_BITS) __CL_DOES(     \
    const Indices order = radix_sort(side, keys.Current(), keys.Alternate(), count, low, high, descends);\
    store(side, picked(fetch(side, values.Current(), count), order), values.Alternate());               \
    keys.selector ^= 1, values.selector ^= 1)
  __CL_CUB_RADIX(, false)
  __CL_CUB_RADIX(Descending, true)
};

struct DeviceMergeSort {
#define __CL_CUB_MERGE(prefix)                                                                                       \
  template <class It, class Less> __CL_CUB(prefix##SortKeys, It keys, long count, Less less)                         \
      __CL_DOES(algorithms::sort(side, keys, keys + count, less))                                                    \
  template <class It, class In, class Less> __CL_CUB(prefix##SortPairs, It keys, In values, long count, Less less)   \
      __CL_DOES(algorithms::sort_by_key(side, keys, keys + count, values, less))
  __CL_CUB_MERGE()
  __CL_CUB_MERGE(Stable)
};

#define __CL_CUB_SPLIT(keepsRest)                                                                                    \
  __CL_IN_OUT_AND(class Count, class F) __CL_CUB(If, In in, Out out, Count selected, long count, F f)                \
      __CL_DOES(split(side, in, tested(side, in, count, f), out, selected, keepsRest))                               \
  __CL_IN_OUT_AND(class Marks, class Count) __CL_CUB(Flagged, In in, Marks marks, Out out, Count selected, long count) \
      __CL_DOES(split(side, in, tested(side, marks, count, thrust::identity<>()), out, selected, keepsRest))
struct DevicePartition { __CL_CUB_SPLIT(true) };
struct DeviceSelect {
  __CL_CUB_SPLIT(false)
  __CL_IN_OUT_AND(class Count) __CL_CUB(Unique, In in, Out out, Count selected, long count)
      __CL_DOES(store_one(side, algorithms::unique_copy(side, in, in + count, out) - out, selected))
};

struct DeviceRunLengthEncode {
  __CL_IN_OUT_AND(class Lengths, class Count)
  __CL_CUB(Encode, In in, Out out, Lengths lengths, Count runs, long count) {
    const thrust::constant_iterator<long> ones(1);
    return DeviceReduce::ReduceByKey(scratch, scratchBytes, in, out, ones, lengths, runs, cub::Sum(), count, stream);
  }
};

struct DeviceHistogram {
  template <class In, class Counter, class T>
  __CL_CUB(HistogramEven, In in, Counter* out, int levels, T low, T high, long count) __CL_DOES(
    histogram(side, in, count, out, levels - 1, [&](ValueOf<In> sample) -> long {
      if (!(sample >= low && sample < high)) return -1;
      if (std::is_integral<T>::value) return (long long)(sample - low) * (levels - 1) / (long long)(high - low);
      return (sample - low) * (T(levels - 1) / (high - low));
    }))
  template <class In, class Counter, class T>
  __CL_CUB(HistogramRange, In in, Counter* out, int levels, const T* edges, long count) __CL_DOES(
    const List<T> list = fetch(side, edges, levels);
    histogram(side, in, count, out, levels - 1, [&](ValueOf<In> sample) -> long {
      return std::upper_bound(list.begin(), list.end(), sample) - list.begin() - 1;
    }))
};

}  // namespace cub
