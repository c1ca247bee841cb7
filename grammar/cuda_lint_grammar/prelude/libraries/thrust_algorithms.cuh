// Thrust's iterators, its algorithms under `thrust::seq`, and the jobs that `syntax/parallel_algorithms.py` launches.
// provides thrust: seq __cl_sequential (make_)?(counting|constant|transform)_iterator distance advance next prev
// provides thrust: identity raw_reference_cast
// provides thrust: for_each(_n)? transform(_reduce)? copy(_n|_if)? fill(_n)? sequence reduce inner_product count(_if)?
// provides thrust: find(_if)? (any|all|none)_of (min|max)_element (lower|upper)_bound binary_search equal reverse
// provides thrust: remove(_if)? unique replace (stable_)?sort(_by_key)? is_sorted (in|ex)clusive_scan swap_ranges
// provides thrust::__cl_jobs: Job job for_each(_n)? transform tabulate

namespace thrust {

#define RANDOM_ACCESS(Self, position) \
  typedef long difference_type; \
  decltype(auto) operator*() const { return (*this)[0]; } \
  Self& operator+=(long distance) { position += distance; return *this; } \
  Self& operator++() { return *this += 1; } \
  Self& operator--() { return *this += -1; } \
  Self operator++(int) { Self old = *this; ++*this; return old; } \
  Self operator+(long distance) const { Self moved = *this; return moved += distance; } \
  Self operator-(long distance) const { return *this + -distance; } \
  long operator-(const Self& other) const { return position - other.position; } \
  bool operator==(const Self& other) const { return position == other.position; } \
  bool operator!=(const Self& other) const { return position != other.position; } \
  bool operator<(const Self& other) const { return position < other.position; }

template <class T, class... Options> struct counting_iterator {
  typedef T value_type;
  T first;
  explicit counting_iterator(T first = T()) : first(first) {}
  T operator[](long at) const { return first + at; }
  RANDOM_ACCESS(counting_iterator, first)
};
template <class T, class... Options> struct constant_iterator {
  typedef T value_type;
  T value;
  long index;
  constant_iterator(T value, long index = 0) : value(value), index(index) {}
  T operator[](long) const { return value; }
  RANDOM_ACCESS(constant_iterator, index)
};
template <class F, class Base, class... Options> struct transform_iterator {
  typedef std::decay_t<std::invoke_result_t<F, decltype(*std::declval<Base>())>> value_type;
  Base base;
  F function;
  transform_iterator(Base base, F function) : base(base), function(function) {}
  value_type operator[](long at) const { return function(base[at]); }
  RANDOM_ACCESS(transform_iterator, base)
};
template <class T> counting_iterator<T> make_counting_iterator(T first) { return counting_iterator<T>(first); }
template <class T> constant_iterator<T> make_constant_iterator(T value) { return value; }
template <class Base, class F> transform_iterator<F, Base> make_transform_iterator(Base base, F f) { return {base, f}; }
template <class It> long distance(It first, It last) { return last - first; }
template <class It> void advance(It& it, long distance) { it += distance; }
template <class It> It next(It it, long distance = 1) { return it + distance; }
template <class It> It prev(It it, long distance = 1) { return it - distance; }
template <class T = void> struct identity { template <class U> U operator()(U value) const { return value; } };

template <class T> T&& raw_reference_cast(T&& value) { return (T&&)value; }

struct __cl_sequential {};
constexpr __cl_sequential seq = {};

#define ALGORITHM(Result, name, parameters, ...) \
  template <class It __VA_OPT__(,) __VA_ARGS__> Result name(__cl_sequential, It first, It last UNWRAP parameters)
#define UNWRAP(...) __VA_OPT__(,) __VA_ARGS__
#define EACH for (; first != last; ++first)
#define LESS class Less = std::less<>
#define PLUS class Op = std::plus<>
#define VALUE std::decay_t<decltype(*std::declval<It>())>

ALGORITHM(It, for_each, (F f), class F) { EACH f(*first); return last; }
ALGORITHM(Out, transform, (Out out, F f), class Out, class F) { EACH *out = f(*first), ++out; return out; }
ALGORITHM(Out, transform, (In other, Out out, F f), class In, class Out, class F) {
  EACH *out = f(*first, *other), ++other, ++out;
  return out;
}
ALGORITHM(Out, copy, (Out out), class Out) { EACH *out = *first, ++out; return out; }
ALGORITHM(Out, copy_if, (Out out, F f), class Out, class F) { EACH if (f(*first)) *out = *first, ++out; return out; }
ALGORITHM(void, fill, (const T value), class T) { EACH *first = value; }
ALGORITHM(void, sequence, (T value = 0, T step = 1), class T = VALUE) { EACH *first = value, value += step; }
ALGORITHM(T, reduce, (T total = T(), Op op = Op()), class T = VALUE, PLUS) {
  EACH total = op(total, *first);
  return total;
}
ALGORITHM(T, transform_reduce, (F f, T total, Op op), class F, class T, class Op) {
  EACH total = op(total, f(*first));
  return total;
}
ALGORITHM(T, inner_product, (In other, T total), class In, class T) {
  EACH total = total + *first * *other, ++other;
  return total;
}
ALGORITHM(long, count_if, (F f), class F) { long found = 0; EACH found += bool(f(*first)); return found; }
ALGORITHM(long, count, (const T value), class T) { long found = 0; EACH found += *first == value; return found; }
ALGORITHM(It, find_if, (F f), class F) { EACH if (f(*first)) break; return first; }
ALGORITHM(It, find, (const T value), class T) { EACH if (*first == value) break; return first; }
ALGORITHM(bool, any_of, (F f), class F) { return find_if(seq, first, last, f) != last; }
ALGORITHM(bool, none_of, (F f), class F) { return !any_of(seq, first, last, f); }
ALGORITHM(bool, all_of, (F f), class F) { EACH if (!f(*first)) return false; return true; }
ALGORITHM(bool, equal, (In other), class In) { EACH { if (!(*first == *other)) return false; ++other; } return true; }
ALGORITHM(It, min_element, (Less less = Less()), LESS) {
  It best = first;
  EACH if (less(*first, *best)) best = first;
  return best;
}
ALGORITHM(It, max_element, (Less less = Less()), LESS) {
  It best = first;
  EACH if (less(*best, *first)) best = first;
  return best;
}
#define BISECT(name, is_before) ALGORITHM(It, name, (const T value, Less less = Less()), class T, LESS) { \
    for (long length = last - first; length > 0;) { \
      It middle = first + length / 2; \
      if (is_before) first = middle + 1, length -= length / 2 + 1; \
      else length /= 2; \
    } \
    return first; \
  }
BISECT(lower_bound, less(*middle, value)) BISECT(upper_bound, !less(value, *middle))
ALGORITHM(bool, binary_search, (const T value, Less less = Less()), class T, LESS) {
  first = lower_bound(seq, first, last, value, less);
  return first != last && !less(value, *first);
}
ALGORITHM(void, reverse, ()) { for (; last - first > 1; ++first) std::swap(*first, *--last); }
ALGORITHM(Other, swap_ranges, (Other other), class Other) { EACH std::swap(*first, *other), ++other; return other; }
ALGORITHM(void, replace, (const T old, const T value), class T) { EACH if (*first == old) *first = value; }
ALGORITHM(It, remove_if, (F f), class F) {
  It out = first = find_if(seq, first, last, f);
  EACH if (!f(*first)) *out = *first, ++out;
  return out;
}
ALGORITHM(It, remove, (const T value), class T) {
  return remove_if(seq, first, last, [=](const VALUE item) { return item == value; });
}
ALGORITHM(It, unique, (Same same = Same()), class Same = std::equal_to<>) {
  if (first == last) return last;
  It out = first;
  while (++first != last) if (!same(*out, *first)) *++out = *first;
  return out + 1;
}
ALGORITHM(bool, is_sorted, (Less less = Less()), LESS) {
  for (; last - first > 1; ++first) if (less(first[1], *first)) return false;
  return true;
}
#define INSERTION(...) \
  for (long sorted = 1; sorted < last - first; ++sorted) \
    for (long at = sorted; at > 0 && less(first[at], first[at - 1]); --at) { \
      std::swap(first[at], first[at - 1]); \
      __VA_ARGS__; \
    }
#define SORTS(name) \
  ALGORITHM(void, name, (Less less = Less()), LESS) { INSERTION() } \
  ALGORITHM(void, name##_by_key, (Values values, Less less = Less()), class Values, LESS) { \
    INSERTION(std::swap(values[at], values[at - 1])) \
  }
SORTS(sort) SORTS(stable_sort)
ALGORITHM(Out, exclusive_scan, (Out out, T total = T(), Op op = Op()), class Out, class T = VALUE, PLUS) {
  EACH { T item = *first; *out = total; ++out; total = op(total, item); }
  return out;
}
ALGORITHM(Out, inclusive_scan, (Out out, Op op = Op()), class Out, PLUS) {
  if (first == last) return out;
  VALUE total = *first;
  for (*out = total; ++out, ++first != last;) *out = total = op(total, *first);
  return out;
}
#define COUNTED(name, Result, returned, ...) template <class It, class N, class T> \
  Result name##_n(__cl_sequential, It first, N count, T given) { \
    __VA_ARGS__ name(seq, first, first + count, given); \
    returned; \
  }
COUNTED(for_each, It, , return) COUNTED(copy, T, , return) COUNTED(fill, It, return first + count)

namespace __cl_jobs {

// One thread for each item.
template <class Action, class Result> struct Job {
  long count;
  Action action;
  Result result;
  void run() {
    long at = (long)blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) action(at);
  }
  Result finish() { return result; }
};
template <class Action, class Result> Job<Action, Result> job(long count, Result result, Action action) {
  return {count, action, result};
}

// Each may be given an execution policy first.
#define JOB(name, head, parameters, ...) \
  template <UNPACK head> auto name(UNPACK parameters) { return job(__VA_ARGS__); } \
  template <class Policy, UNPACK head> auto name(const Policy&, UNPACK parameters) { return job(__VA_ARGS__); }
#define UNPACK(...) __VA_ARGS__
JOB(for_each, (class It, class F), (It first, It last, F f), last - first, last, [=](long at) mutable { f(first[at]); })
JOB(for_each_n, (class It, class F), (It first, long count, F f), count, first + count,
    [=](long at) mutable { f(first[at]); })
JOB(tabulate, (class It, class F), (It first, It last, F f), last - first, 0,
    [=](long at) mutable { first[at] = f(at); })
JOB(transform, (class It, class Out, class F), (It first, It last, Out out, F f), last - first, out + (last - first),
    [=](long at) mutable { out[at] = f(first[at]); })
JOB(transform, (class It, class In, class Out, class F), (It first, It last, In other, Out out, F f), last - first,
    out + (last - first), [=](long at) mutable { out[at] = f(first[at], other[at]); })

}  // namespace __cl_jobs

}  // namespace thrust
