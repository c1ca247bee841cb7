// Shuffles, votes and reductions in a warp. None of them orders memory.
// provides: __shfl\w* __(all|any|uni|ballot)(_sync)? __match_\w+ __reduce_\w+ __activemask __cl_warp_fold

// A lane whose source would lie outside its segment of `width` lanes keeps its own value.
#define SHUFFLE(name, source) \
  template <class T> T name##_sync(unsigned mask, const T value, unsigned n, int width = 32) { \
    return __cl_exchange(mask, value, source); \
  } \
  template <class T> T name(const T value, unsigned n, int width = 32) { \
    return name##_sync(__cl_active_mask(), value, n, width); \
  }
#define LANE __cl_lane()
SHUFFLE(__shfl, LANE & -width | n & (width - 1))
SHUFFLE(__shfl_up, (LANE & (width - 1)) >= (n & 31) ? LANE - (n & 31) : LANE)
SHUFFLE(__shfl_down, (LANE & (width - 1)) + (n & 31) < width ? LANE + (n & 31) : LANE)
SHUFFLE(__shfl_xor, width == 32 || (LANE ^ n & 31) <= (LANE | width - 1) ? LANE ^ n & 31 : LANE)

unsigned __activemask() { return __cl_active_mask(); }
unsigned __ballot_sync(unsigned mask, int predicate) { return __cl_ballot(mask, predicate != 0); }
int __any_sync(unsigned mask, int predicate) { return __cl_ballot(mask, predicate != 0) != 0; }
int __all_sync(unsigned mask, int predicate) { return __cl_ballot(mask, predicate == 0) == 0; }
int __uni_sync(unsigned mask, int predicate) { return __all_sync(mask, predicate) | __all_sync(mask, !predicate); }
unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
int __any(int predicate) { return __any_sync(__activemask(), predicate); }
int __all(int predicate) { return __all_sync(__activemask(), predicate); }

template <class T> unsigned __match_any_sync(unsigned mask, T value) {
  return __cl_match(mask, __cl_bits<unsigned long>(value));
}
template <class T> unsigned __match_all_sync(unsigned mask, T value, int* same) {
  unsigned peers = __match_any_sync(mask, value);
  *same = peers == __cl_ballot(mask, true);
  return *same ? mask : 0;
}

// Combines the values of the lanes that take part, and gives each of them the result.
template <class T, class Op> T __cl_warp_fold(unsigned mask, T value, Op op) {
  unsigned rest = __cl_ballot(mask, true);
  if (rest == 0xffffffff) {
    for (constexpr int level : 5) value = op(value, __cl_exchange(mask, value, LANE ^ 16 >> level));
    return __cl_exchange(mask, value, 0);
  }
  T total = __cl_exchange(mask, value, __ffs(rest) - 1);
  while (rest &= rest - 1) total = op(total, __cl_exchange(mask, value, __ffs(rest) - 1));
  return total;
}
#define REDUCE(name, T) T __reduce_##name##_sync(unsigned mask, T value) { \
    return __cl_warp_fold(mask, value, [](T a, T b) { return __cl_##name(a, b); }); \
  }
REDUCE(add, int) REDUCE(min, int) REDUCE(max, int) REDUCE(add, unsigned) REDUCE(min, unsigned) REDUCE(max, unsigned)
REDUCE(and, unsigned) REDUCE(or, unsigned) REDUCE(xor, unsigned)
