// CUB's sorts and ranks. They start with writes to the TempStorage, hold barriers, and end with reads of it, as CUB's
// own do. The method differs: CUB's scatter by the keys, which would leave the checker guessing at the addresses.
// provides cub: Block(Radix|Merge)Sort WarpMergeSort BlockRadixRank(Match)? (BFE|Shift)DigitExtractor
// provides cub: __cl_sorter __cl_(rank|radix|merge)_storage

namespace cub {

#define WITH_STORAGE(Primitive) \
  TempStorage& storage; \
  Primitive() : storage(__cl_private<TempStorage>()) {} \
  Primitive(TempStorage& storage) : storage(storage) {}
#define EACH for (constexpr int at : N)

// A stable odd-even transposition sort, of items that the threads hold in order.
// `Real` is laid out as CUB's storage is, of which CUB writes the first `Used` bytes.
template <class Key, class Value, int Threads, int N, class Real, size_t Used, bool InWarp = false> struct __cl_sorter {
  static constexpr bool has_values = !std::is_same_v<Value, NullType>;
  struct Item { Key key; Value value; };
  struct TempStorage { union { Key keys[Threads]; Value values[Threads]; Real real; }; };
  WITH_STORAGE(__cl_sorter)
  static int rank() { return __cl_rank() % Threads; }
  static void wait() {
    if constexpr (InWarp) __cl_warp_barrier(__cl_segment_mask<Threads>());
    else __cl_barrier();
  }

  void cover() {
    __cl_cover<Used>(&storage, rank());
    wait();
  }

  template <class T> T pass(T* slots, T own, int from) {
    slots[rank()] = own;
    wait();
    return slots[from];
  }
  // Gives one item, and gets the one that the thread `from` gives.
  Item trade(Item own, int from) {
    Item result = own;
    wait();
    result.key = pass(storage.keys, own.key, from);
    if constexpr (has_values) {
      wait();
      result.value = pass(storage.values, own.value, from);
    }
    return result;
  }

  template <bool ToStriped, class Less> void sort(Key (&keys)[N], Value* values, Less less, int valid = Threads * N) {
    Item items[N];
    EACH {
      items[at].key = keys[at];
      if (has_values && values) items[at].value = values[at];
    }
    storage.keys[rank()] = keys[0];
    wait();
    cover();
    for (int round = 0; round < Threads * N; ++round) {
      int first = rank() * N;
      Item left = trade(items[N - 1], max(rank() - 1, 0)), right = trade(items[0], min(rank() + 1, Threads - 1));
      if ((first + round) % 2 && first > 0 && first < valid && less(items[0].key, left.key)) items[0] = left;
      for (constexpr int at : N) {
        if ((first + at + round) % 2 || first + at + 1 >= valid) continue;
        if constexpr (at == N - 1) {
          if (less(right.key, items[at].key)) items[at] = right;
        } else if (less(items[at + 1].key, items[at].key)) {
          std::swap(items[at], items[at + 1]);
        }
      }
    }
    EACH {
      Item item = items[at];
      if constexpr (ToStriped) {
        int position = at * Threads + rank();
        for (constexpr int held : N) {
          Item offered = trade(items[held], position / N);
          if (position % N == held) item = offered;
        }
      }
      keys[at] = item.key;
      if (has_values && values) values[at] = item.value;
    }
  }
};

// The bits of a key, such that they are in the keys' order.
template <class Key> struct BFEDigitExtractor {
  typedef std::make_unsigned_t<Key> Bits;
  unsigned start, length;
  explicit BFEDigitExtractor(unsigned start = 0, unsigned length = 0) : start(start), length(length) {}
  unsigned long Digit(Bits bits) const { return (unsigned long)bits >> start & ~0ul >> 64 - length; }
  unsigned long ordered(Key key) const {
    constexpr Bits sign = Bits(1) << 8 * sizeof(Key) - 1;
    if constexpr (std::is_integral_v<Key>) return Digit(key ^ (std::is_signed_v<Key> ? sign : 0));
    else return Digit(key < Key(0) ? ~__cl_bits<Bits>(key) : __cl_bits<Bits>(key) | sign);
  }
};
template <class Key> using ShiftDigitExtractor = BFEDigitExtractor<Key>;

// Two 16-bit counters for each thread and pair of digits, with a pair to spare.
template <int Threads, int Bits, int Scan> struct alignas(16) __cl_rank_storage {
  unsigned counters[(1 << Bits - 1) + 1][Threads];
  typename BlockScan<unsigned, Threads, (BlockScanAlgorithm)Scan>::TempStorage scan;
};
template <class Key, class Value, int Threads, int N, int Bits, int Scan> union __cl_radix_storage {
  __cl_rank_storage<Threads, Bits, Scan> ranks;
  typename BlockExchange<Key, Threads, N>::TempStorage keys;
  typename BlockExchange<Value, Threads, N>::TempStorage values;
};
template <class Key, class Value, int Items> union __cl_merge_storage { Key keys[Items + 1]; Value values[Items + 1]; };

#define RADIX_SORTER __cl_sorter<Key, Value, X * Y * Z, N, __cl_radix_storage<Key, Value, X * Y * Z, N, Bits, Scan>, \
                                 max(sizeof(Key) * N, (1ul << Bits + 1) + 4) * X * Y * Z>
template <class Key, int X, int N, class Value = NullType, int Bits = 4, bool = true, int Scan = BLOCK_SCAN_WARP_SCANS,
          int Banks = 0, int Y = 1, int Z = 1, int = 0>
struct BlockRadixSort : RADIX_SORTER {
  using RADIX_SORTER::__cl_sorter;
#define SORT(name, to_striped, op) \
  void name(Key (&keys)[N], Value* values, int start = 0, int end = 8 * sizeof(Key)) { \
    BFEDigitExtractor<Key> digits(start, end - start); \
    auto comes_first = [=](Key a, Key b) { return digits.ordered(a) op digits.ordered(b); }; \
    this->template sort<to_striped>(keys, values, comes_first); \
  } \
  void name(Key (&keys)[N], int start = 0, int end = 8 * sizeof(Key)) { name(keys, (Value*)nullptr, start, end); }
  SORT(Sort, false, <) SORT(SortBlockedToStriped, true, <)
  SORT(SortDescending, false, >) SORT(SortDescendingBlockedToStriped, true, >)
};

#define MERGE_SORT(name) \
  template <class Less> void name(Key (&keys)[N], Less less) { this->template sort<false>(keys, nullptr, less); } \
  template <class Less> void name(Key (&keys)[N], Less less, int valid, Key) { \
    this->template sort<false>(keys, nullptr, less, valid); \
  } \
  template <class Less> void name(Key (&keys)[N], Value (&values)[N], Less less) { \
    this->template sort<false>(keys, values, less); \
  } \
  template <class Less> void name(Key (&keys)[N], Value (&values)[N], Less less, int valid, Key) { \
    this->template sort<false>(keys, values, less, valid); \
  }
#define MERGE_SORTER(threads, in_warp) \
  __cl_sorter<Key, Value, threads, N, __cl_merge_storage<Key, Value, threads * N>, sizeof(Key) * threads * N, in_warp>
template <class Key, int X, int N, class Value = NullType, int Y = 1, int Z = 1>
struct BlockMergeSort : MERGE_SORTER(X * Y * Z, false) {
  using MERGE_SORTER(X * Y * Z, false)::__cl_sorter;
  MERGE_SORT(Sort) MERGE_SORT(StableSort)
};
template <class Key, int N, int Width = 32, class Value = NullType, int = 0>
struct WarpMergeSort : MERGE_SORTER(Width, true) {
  using MERGE_SORTER(Width, true)::__cl_sorter;
  MERGE_SORT(Sort) MERGE_SORT(StableSort)
};

// The ranks are not computed. They stand in as those of sorted keys, which at least differ from each other.
#define RANKS(Name, position, ...) \
  static constexpr int threads = X * Y * Z, BINS_TRACKED_PER_THREAD = ((1 << Bits) + threads - 1) / threads; \
  struct TempStorage { union { int counters[threads]; __VA_ARGS__ real; }; }; \
  WITH_STORAGE(Name) \
  template <class Key, int N, class Digits> void RankKeys(Key (&keys)[N], int (&ranks)[N], Digits) { \
    int rank = __cl_rank(); \
    storage.counters[rank] = keys[0]; \
    __cl_barrier(); \
    int nothing = __cl_data<bool>("a rank from CUB", storage.counters[threads - 1 - rank]) >> 1; \
    EACH ranks[at] = position + nothing; \
  } \
  template <class Key, int N, class Digits> \
  void RankKeys(Key (&keys)[N], int (&ranks)[N], Digits digits, int (&starts)[BINS_TRACKED_PER_THREAD], ...) { \
    RankKeys(keys, ranks, digits); \
    for (constexpr int at : BINS_TRACKED_PER_THREAD) starts[at] = __cl_data<int>("a rank from CUB", ranks[0], at); \
  }
template <int X, int Bits, bool IsDescending, bool = true, int Scan = BLOCK_SCAN_WARP_SCANS, int Banks = 0, int Y = 1,
          int Z = 1, int = 0>
struct BlockRadixRank { RANKS(BlockRadixRank, rank * N + at, __cl_rank_storage<threads, Bits, Scan>) };
template <int X, int Bits, bool IsDescending, int Scan = BLOCK_SCAN_WARP_SCANS, int Y = 1, int Z = 1, int = 0>
struct BlockRadixRankMatch {
  static constexpr int cells = ((X * Y * Z + 31) / 32 | 1) << Bits;
  struct Real {
    typename BlockScan<int, X * Y * Z, (BlockScanAlgorithm)Scan>::TempStorage scan;
    alignas(16) int grid[X * Y * Z][DivideAndRoundUp(cells, X * Y * Z) | 1];
  };
  RANKS(BlockRadixRankMatch, (rank & ~31) * N + at * 32 + (rank & 31), Real)
};

}  // namespace cub
