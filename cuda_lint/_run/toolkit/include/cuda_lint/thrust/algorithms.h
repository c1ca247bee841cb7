// Thrust's algorithms. What is not named at the end of this file is not supported.
#pragma once
#include "vectors.h"

// Each takes the side to run on first.
namespace __cl { namespace algorithms {

#define __CL_ON(...) template <class On, class It, __VA_ARGS__>
#define __CL_RANGE On side, It first, It last
#define __CL_ALL fetch(side, first, last - first)
#define __CL_LESS class Less = std::less<ValueOf<It>>
#define __CL_EQUAL class Equal = std::equal_to<ValueOf<It>>
#define __CL_PLUS class Op = std::plus<void>

// Element by element

__CL_ON(class F) It for_each(__CL_RANGE, F f) { return run(side, last - first, Visit<It, F>{first, f}), last; }
__CL_ON(class F) It for_each_n(On side, It first, long count, F f) {
  return algorithms::for_each(side, first, first + count, f);
}
__CL_ON(class F) void generate(__CL_RANGE, F f) { run(side, last - first, Generate<It, F>{first, f}); }
__CL_ON(class F) It generate_n(On side, It first, long count, F f) {
  return algorithms::generate(side, first, first + count, f), first + count;
}
__CL_ON(class Out, class F) Out transform(__CL_RANGE, Out out, F f) {
  return run(side, last - first, Map<It, Out, F>{first, out, f}), out + (last - first);
}
__CL_ON(class In, class Out, class F) Out transform(__CL_RANGE, In other, Out out, F f) {
  return run(side, last - first, MapPairs<It, In, Out, F>{first, other, out, f}), out + (last - first);
}
__CL_ON(class F) void tabulate(__CL_RANGE, F f) {
  const thrust::counting_iterator<long> zero;
  algorithms::transform(side, zero, zero + (last - first), first, f);
}
__CL_ON(class T) It fill_n(On side, It first, long count, T value) { return store(side, List<T>(count, value), first); }
__CL_ON(class T) void fill(__CL_RANGE, T value) { algorithms::fill_n(side, first, last - first, value); }
__CL_ON(class T = ValueOf<It>, class Step = T) void sequence(__CL_RANGE, T start = 0, Step step = 1) {
  List<ValueOf<It>> list;
  for (long at = 0; at < last - first; ++at) list.push_back(start + step * at);
  store(side, list, first);
}

// Rearranging

__CL_ON(class Out) Out copy(__CL_RANGE, Out out) { return store(side, __CL_ALL, out); }
__CL_ON(class Out) Out copy_n(On side, It first, long count, Out out) {
  return algorithms::copy(side, first, first + count, out);
}
__CL_ON(class Out) Out reverse_copy(__CL_RANGE, Out out) {
  auto list = __CL_ALL;
  return std::reverse(list.begin(), list.end()), store(side, list, out);
}
template <class On, class It> void reverse(__CL_RANGE) { algorithms::reverse_copy(side, first, last, first); }
__CL_ON(class Out) Out swap_ranges(__CL_RANGE, Out other) {
  const auto list = __CL_ALL;
  return algorithms::copy_n(side, other, list.size(), first), store(side, list, other);
}
__CL_ON(class In, class Out) Out gather(__CL_RANGE, In from, Out out) {
  const auto source = thrust::make_permutation_iterator(from, first);
  return run(side, last - first, Move<decltype(source), Out>{source, out}), out + (last - first);
}
__CL_ON(class In, class Out) void scatter(__CL_RANGE, In places, Out out) {
  run(side, last - first, Move<It, thrust::permutation_iterator<Out, In>>{first, {out, places}});
}

// Choosing

template <class On, class It, class T> Flags matches(__CL_RANGE, T value) {
  return tested(side, first, thrust::make_constant_iterator(value), last - first, std::equal_to<void>());
}
template <class On, class T, class Out>
void store_at(On side, const std::vector<T>& list, const Indices& places, Out out) {
  Buffer<long, On> indices(side, places);
  store(side, list, thrust::make_permutation_iterator(out, indices.start));
}
#define __CL_TESTED(start) tested(side, start, last - first, f)

__CL_ON(class In, class Out, class F) Out copy_if(__CL_RANGE, In stencil, Out out, F f) {
  return store(side, picked(__CL_ALL, where(__CL_TESTED(stencil))), out);
}
__CL_ON(class Out, class F) Out copy_if(__CL_RANGE, Out out, F f) {
  return algorithms::copy_if(side, first, last, first, out, f);
}
__CL_ON(class In, class Out, class F) Out remove_copy_if(__CL_RANGE, In stencil, Out out, F f) {
  return store(side, picked(__CL_ALL, where(__CL_TESTED(stencil), false)), out);
}
__CL_ON(class Out, class F) Out remove_copy_if(__CL_RANGE, Out out, F f) {
  return algorithms::remove_copy_if(side, first, last, first, out, f);
}
__CL_ON(class In, class F) It remove_if(__CL_RANGE, In stencil, F f) {
  return algorithms::remove_copy_if(side, first, last, stencil, first, f);
}
__CL_ON(class F) It remove_if(__CL_RANGE, F f) { return algorithms::remove_copy_if(side, first, last, first, f); }
__CL_ON(class Out, class T) Out remove_copy(__CL_RANGE, Out out, T value) {
  return store(side, picked(__CL_ALL, where(matches(side, first, last, value), false)), out);
}
__CL_ON(class T) It remove(__CL_RANGE, T value) { return algorithms::remove_copy(side, first, last, first, value); }
__CL_ON(class In, class F, class T) void replace_if(__CL_RANGE, In stencil, F f, T value) {
  const Indices places = where(__CL_TESTED(stencil));
  store_at(side, List<T>(places.size(), value), places, first);
}
__CL_ON(class F, class T) void replace_if(__CL_RANGE, F f, T value) {
  algorithms::replace_if(side, first, last, first, f, value);
}
__CL_ON(class T) void replace(__CL_RANGE, T old, T value) {
  const Indices places = where(matches(side, first, last, old));
  store_at(side, List<T>(places.size(), value), places, first);
}
__CL_ON(class In, class Out, class G, class F) Out transform_if(__CL_RANGE, In stencil, Out out, G change, F f) {
  Buffer<long, On> places(side, where(__CL_TESTED(stencil)));
  const auto chosen = thrust::make_permutation_iterator(first, places.start);
  algorithms::transform(side, chosen, chosen + places.values().size(),
                        thrust::make_permutation_iterator(out, places.start), change);
  return out + (last - first);
}
__CL_ON(class Out, class G, class F) Out transform_if(__CL_RANGE, Out out, G change, F f) {
  return algorithms::transform_if(side, first, last, first, out, change, f);
}
__CL_ON(class F) It stable_partition(__CL_RANGE, F f) {
  const auto list = __CL_ALL;
  const Flags flags = __CL_TESTED(first);
  const It middle = store(side, picked(list, where(flags)), first);
  return store(side, picked(list, where(flags, false)), middle), middle;
}
__CL_ON(class F) It partition(__CL_RANGE, F f) { return algorithms::stable_partition(side, first, last, f); }
__CL_ON(class Out, __CL_EQUAL) Out unique_copy(__CL_RANGE, Out out, Equal equal = {}) {
  const auto list = __CL_ALL;
  return store(side, picked(list, where(heads_of(side, list, equal))), out);
}
__CL_ON(__CL_EQUAL) It unique(__CL_RANGE, Equal equal = {}) {
  return algorithms::unique_copy(side, first, last, first, equal);
}
__CL_ON(class In, __CL_EQUAL) std::pair<It, In> unique_by_key(__CL_RANGE, In values, Equal equal = {}) {
  const auto keys = __CL_ALL;
  const Indices kept = where(heads_of(side, keys, equal));
  return {store(side, picked(keys, kept), first), store(side, picked(fetch(side, values, keys.size()), kept), values)};
}

// Searching

__CL_ON(class F) long count_if(__CL_RANGE, F f) { return where(__CL_TESTED(first)).size(); }
__CL_ON(class T) long count(__CL_RANGE, T value) { return where(matches(side, first, last, value)).size(); }
__CL_ON(class T) It find(__CL_RANGE, T value) { return first + first_where(matches(side, first, last, value)); }
__CL_ON(class F) It find_if(__CL_RANGE, F f) { return first + first_where(__CL_TESTED(first)); }
__CL_ON(class F) It find_if_not(__CL_RANGE, F f) { return first + first_where(__CL_TESTED(first), false); }
__CL_ON(class F) bool any_of(__CL_RANGE, F f) { return algorithms::find_if(side, first, last, f) != last; }
__CL_ON(class F) bool none_of(__CL_RANGE, F f) { return algorithms::find_if(side, first, last, f) == last; }
__CL_ON(class F) bool all_of(__CL_RANGE, F f) { return algorithms::find_if_not(side, first, last, f) == last; }
__CL_ON(class In, class Equal = std::equal_to<void>)
std::pair<It, In> mismatch(__CL_RANGE, In other, Equal equal = {}) {
  const long at = first_where(tested(side, first, other, last - first, equal), false);
  return {first + at, other + at};
}
__CL_ON(class In, class Equal = std::equal_to<void>) bool equal(__CL_RANGE, In other, Equal same = {}) {
  return algorithms::mismatch(side, first, last, other, same).first == last;
}
__CL_ON(__CL_LESS) It min_element(__CL_RANGE, Less less = {}) { return first + least(side, __CL_ALL, less); }
__CL_ON(__CL_LESS) It max_element(__CL_RANGE, Less less = {}) { return first + greatest(side, __CL_ALL, less); }
__CL_ON(__CL_LESS) std::pair<It, It> minmax_element(__CL_RANGE, Less less = {}) {
  return {algorithms::min_element(side, first, last, less), algorithms::max_element(side, first, last, less)};
}

__CL_ON(class In, class Less) Indices bounds(__CL_RANGE, In values, long count, bool isUpper, Less less) {
  Buffer<long, On> found(side, count);
  run(side, count, Search<It, In, Less>{first, values, found.start, last - first, isUpper, less});
  return found.values();
}
#define __CL_BOUND(name, isUpper)                                                                          \
  __CL_ON(class T, __CL_LESS) It name(__CL_RANGE, T value, Less less = {}) {                               \
    return first + bounds(side, first, last, thrust::make_constant_iterator(value), 1, isUpper, less)[0];  \
  }                                                                                                        \
  __CL_ON(class In, class Out, __CL_LESS) Out name(__CL_RANGE, In values, In end, Out out, Less less = {}) { \
    return store(side, bounds(side, first, last, values, end - values, isUpper, less), out);               \
  }
__CL_BOUND(lower_bound, false)
__CL_BOUND(upper_bound, true)
__CL_ON(class T, __CL_LESS) bool binary_search(__CL_RANGE, T value, Less less = {}) {
  return algorithms::lower_bound(side, first, last, value, less) !=
         algorithms::upper_bound(side, first, last, value, less);
}

// Sorting

__CL_ON(__CL_LESS) void stable_sort(__CL_RANGE, Less less = {}) {
  const auto list = __CL_ALL;
  store(side, picked(list, order_of(side, list, less)), first);
}
__CL_ON(class In, __CL_LESS) void stable_sort_by_key(__CL_RANGE, In values, Less less = {}) {
  const auto keys = __CL_ALL;
  const Indices order = order_of(side, keys, less);
  store(side, picked(keys, order), first);
  store(side, picked(fetch(side, values, keys.size()), order), values);
}
template <class... Ts> void sort(Ts... arguments) { algorithms::stable_sort(arguments...); }
template <class... Ts> void sort_by_key(Ts... arguments) { algorithms::stable_sort_by_key(arguments...); }
__CL_ON(__CL_LESS) bool is_sorted(__CL_RANGE, Less less = {}) {
  return last - first < 2 || where(tested(side, first + 1, first, last - first - 1, less)).empty();
}
__CL_ON(class In, class Out, __CL_LESS) Out merge(__CL_RANGE, In other, In end, Out out, Less less = {}) {
  auto list = __CL_ALL;
  for (const auto& each : fetch(side, other, end - other)) list.push_back(each);
  return store(side, picked(list, order_of(side, list, less)), out);
}

// Sums

__CL_ON(class T = ValueOf<It>, __CL_PLUS) T reduce(__CL_RANGE, T init = {}, Op op = {}) {
  return reduced(side, fetch_as<T>(side, first, last - first), init, op);
}
__CL_ON(class F, class T, class Op) T transform_reduce(__CL_RANGE, F f, T init, Op op) {
  return reduced(side, mapped<T>(side, first, last - first, f), init, op);
}
__CL_ON(class In, class T, __CL_PLUS, class F = std::multiplies<void>)
T inner_product(__CL_RANGE, In other, T init, Op op = {}, F f = {}) {
  return reduced(side, mapped<T>(side, first, other, last - first, f), init, op);
}
__CL_ON(class In, class Keys, class Out, __CL_EQUAL, __CL_PLUS)
std::pair<Keys, Out> reduce_by_key(__CL_RANGE, In values, Keys keysOut, Out out, Equal equal = {}, Op op = {}) {
  const auto keys = __CL_ALL;
  const Flags heads = heads_of(side, keys, equal);
  const auto sums = totals(side, fetch(side, values, keys.size()), op, heads);
  return {store(side, picked(keys, where(heads)), keysOut), store(side, sums, out)};
}
__CL_ON(class Out, __CL_PLUS) Out inclusive_scan(__CL_RANGE, Out out, Op op = {}) {
  return store(side, scanned(side, __CL_ALL, op), out);
}
__CL_ON(class Out, class T = ValueOf<It>, __CL_PLUS) Out exclusive_scan(__CL_RANGE, Out out, T init = {}, Op op = {}) {
  return store(side, scanned_from(side, fetch_as<T>(side, first, last - first), Stored<T>(init), op), out);
}
__CL_ON(class Out, class F, class Op) Out transform_inclusive_scan(__CL_RANGE, Out out, F f, Op op) {
  return store(side, scanned(side, mapped<ValueOf<Out>>(side, first, last - first, f), op), out);
}
__CL_ON(class Out, class F, class T, class Op) Out transform_exclusive_scan(__CL_RANGE, Out out, F f, T init, Op op) {
  return store(side, scanned_from(side, mapped<T>(side, first, last - first, f), Stored<T>(init), op), out);
}
__CL_ON(class In, class Out, __CL_EQUAL, __CL_PLUS)
Out inclusive_scan_by_key(__CL_RANGE, In values, Out out, Equal equal = {}, Op op = {}) {
  return store(side, scanned(side, fetch(side, values, last - first), op, heads_of(side, __CL_ALL, equal)), out);
}
__CL_ON(class In, class Out, class T = ValueOf<In>, __CL_EQUAL, __CL_PLUS)
Out exclusive_scan_by_key(__CL_RANGE, In values, Out out, T init = {}, Equal equal = {}, Op op = {}) {
  const List<T> list = fetch_as<T>(side, values, last - first);
  return store(side, scanned_from(side, list, Stored<T>(init), op, heads_of(side, __CL_ALL, equal)), out);
}
__CL_ON(class Out, class Op = std::minus<void>) Out adjacent_difference(__CL_RANGE, Out out, Op op = {}) {
  if (first == last) return out;
  auto list = mapped<ValueOf<It>>(side, first + 1, first, last - first - 1, op);
  list.insert(list.begin(), fetch(side, first, 1)[0]);
  return store(side, list, out);
}

}  // namespace algorithms

template <class T>
using IsPolicy = std::integral_constant<bool, std::is_same<T, OnHost>::value || std::is_same<T, OnDevice>::value>;

template <class On, class Work> auto finished(On side, Work work, std::true_type) { work(), finish(side); }
template <class On, class Work> auto finished(On side, Work work, std::false_type) {
  auto result = work();
  return finish(side), result;
}

// Runs an algorithm on the side that its policy names, or else on that of its iterators.
template <class Algorithm, class On, class... Ts> auto dispatch(Algorithm run, std::true_type, On side, Ts... values) {
  const auto work = [&] { return run(side, values...); };
  return finished(side, work, std::is_void<decltype(work())>());
}
template <class Algorithm, class... Ts> auto dispatch(Algorithm run, std::false_type, Ts... values) {
  return dispatch(run, std::true_type(), side_of<Ts...>(), values...);
}

template <class T> Literal<T> operand(T value) { return {value}; }
template <class F> F operand(Expression<F> expression) { return expression.f; }
template <class T> struct IsExpression : std::false_type {};
template <class F> struct IsExpression<Expression<F>> : std::true_type {};
#define __CL_PLACEHOLDERS(symbol, Op)                                                                            \
  template <class A, class B, class = std::enable_if_t<IsExpression<A>::value || IsExpression<B>::value>>        \
  auto operator symbol(A a, B b) {                                                                               \
    return Expression<Applied<Op<void>, decltype(operand(a)), decltype(operand(b))>>{{operand(a), operand(b)}};  \
  }
__CL_PLACEHOLDERS(+, std::plus) __CL_PLACEHOLDERS(-, std::minus) __CL_PLACEHOLDERS(*, std::multiplies)
__CL_PLACEHOLDERS(/, std::divides) __CL_PLACEHOLDERS(%, thrust::modulus) __CL_PLACEHOLDERS(==, std::equal_to)
__CL_PLACEHOLDERS(!=, std::not_equal_to) __CL_PLACEHOLDERS(<, std::less) __CL_PLACEHOLDERS(<=, std::less_equal)
__CL_PLACEHOLDERS(>, std::greater) __CL_PLACEHOLDERS(>=, std::greater_equal) __CL_PLACEHOLDERS(&, thrust::bit_and)
__CL_PLACEHOLDERS(&&, thrust::logical_and) __CL_PLACEHOLDERS(||, thrust::logical_or)

}  // namespace __cl

namespace thrust {

constexpr __cl::OnHost host = {}, seq = {};
constexpr __cl::OnDevice device = {0, true};
namespace cuda { constexpr __cl::OnDevice par = {0, true}, par_nosync = {0, false}; }
namespace placeholders {
constexpr __cl::Expression<__cl::Argument<0>> _1 = {};
constexpr __cl::Expression<__cl::Argument<1>> _2 = {};
}  // namespace placeholders

#define __CL_EXPORT(name)                                                                         \
  template <class First, class... Rest> auto name(First first, Rest... rest) {                    \
    const auto run = [](auto... arguments) { return __cl::algorithms::name(arguments...); };      \
    return __cl::dispatch(run, __cl::IsPolicy<First>(), first, rest...);                          \
  }
#define __CL_EXPORT4(a, b, c, d) __CL_EXPORT(a) __CL_EXPORT(b) __CL_EXPORT(c) __CL_EXPORT(d)
__CL_EXPORT4(for_each, for_each_n, generate, generate_n)
__CL_EXPORT4(transform, transform_if, tabulate, sequence)
__CL_EXPORT4(fill, fill_n, replace, replace_if)
__CL_EXPORT4(copy, copy_n, copy_if, swap_ranges)
__CL_EXPORT4(reverse, reverse_copy, gather, scatter)
__CL_EXPORT4(remove, remove_if, remove_copy, remove_copy_if)
__CL_EXPORT4(unique, unique_copy, unique_by_key, merge)
__CL_EXPORT4(partition, stable_partition, count, count_if)
__CL_EXPORT4(find, find_if, find_if_not, mismatch)
__CL_EXPORT4(any_of, none_of, all_of, equal)
__CL_EXPORT4(min_element, max_element, minmax_element, is_sorted)
__CL_EXPORT4(lower_bound, upper_bound, binary_search, adjacent_difference)
__CL_EXPORT4(sort, stable_sort, sort_by_key, stable_sort_by_key)
__CL_EXPORT4(reduce, transform_reduce, inner_product, reduce_by_key)
__CL_EXPORT4(inclusive_scan, exclusive_scan, inclusive_scan_by_key, exclusive_scan_by_key)
__CL_EXPORT(transform_inclusive_scan)
__CL_EXPORT(transform_exclusive_scan)

// With no policy, a copy may go from one side to the other.
template <class It, class Out> Out copy(It first, It last, Out out) {
  const auto side = __cl::side_of<Out>();
  out = __cl::store(side, __cl::gathered<__cl::ValueOf<It>>(first, last), out);
  return __cl::finish(side), out;
}
template <class It, class Count, class Out> Out copy_n(It first, Count count, Out out) {
  return thrust::copy(first, first + count, out);
}

}  // namespace thrust
