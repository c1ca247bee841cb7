// CUB's primitives that move items between threads. Where CUB passes them through its TempStorage, these use the same
// bytes for the same items, and the same barriers.
// provides cub: (Block|Warp)(Exchange|Load|Store)(Algorithm)? (BLOCK|WARP)_(LOAD|STORE|EXCHANGE)_\w+
// provides cub: (Load|Store)Direct\w+ Block(Discontinuity|AdjacentDifference|Shuffle|Histogram(Algorithm)?)
// provides cub: BLOCK_HISTO_\w+ __cl_(arrangement|position|mover|neighbours|blocked|striped|warp_striped)

namespace cub {

#define WITH_STORAGE(Primitive) \
  TempStorage& storage; \
  Primitive() : storage(__cl_private<TempStorage>()) {} \
  Primitive(TempStorage& storage) : storage(storage) {}
#define RANK ((int)__cl_rank())
#define EACH for (constexpr int at : N)

// Where, in a tile, a thread's item is.
enum __cl_arrangement { __cl_blocked, __cl_striped, __cl_warp_striped };
template <__cl_arrangement How, int Threads, int N> int __cl_position(int rank, int at) {
  if constexpr (How == __cl_blocked) return rank * N + at;
  else if constexpr (How == __cl_striped) return at * Threads + rank;
  else return (rank & ~31) * N + at * 32 + (rank & 31);
}

#define DIRECT(name, How, ...) \
  template <__VA_ARGS__ class Source, class T, int N, class... Guard> \
  void LoadDirect##name(int rank, Source source, T (&items)[N], Guard... guard) { \
    __cl_mover<T, THREADS(__VA_ARGS__), N>::template read<How>(rank, source, items, guard...); \
  } \
  template <__VA_ARGS__ class Target, class T, int N, class... Guard> \
  void StoreDirect##name(int rank, Target target, T (&items)[N], Guard... guard) { \
    __cl_mover<T, THREADS(__VA_ARGS__), N>::template write<How>(rank, target, items, guard...); \
  }
#define THREADS(...) 0 __VA_OPT__(+ Threads)
DIRECT(Blocked, __cl_blocked) DIRECT(BlockedVectorized, __cl_blocked) DIRECT(WarpStriped, __cl_warp_striped)
DIRECT(Striped, __cl_striped, int Threads,)

#define POSITION(How) __cl_position<How, Threads, N>(rank, at)
template <class T, int Threads, int N> struct __cl_mover {
  template <__cl_arrangement How, class Source> static void read(int rank, Source source, T (&items)[N]) {
    EACH items[at] = source[POSITION(How)];
  }
  template <__cl_arrangement How, class Source, class... Filler>
  static void read(int rank, Source source, T (&items)[N], int valid, Filler... filler) {
    EACH {
      if (POSITION(How) < valid) items[at] = source[POSITION(How)];
      else ((items[at] = filler), ...);
    }
  }
  template <__cl_arrangement How, class Target> static void write(int rank, Target target, T (&items)[N]) {
    EACH target[POSITION(How)] = items[at];
  }
  template <__cl_arrangement How, class Target> static void write(int rank, Target target, T (&items)[N], int valid) {
    EACH if (POSITION(How) < valid) target[POSITION(How)] = items[at];
  }
};

#define TRANSPOSE(name, From, To) \
  template <class U> void name(const T (&items)[N], U (&results)[N]) { move<From, To>(items, results); } \
  void name(T (&items)[N]) { move<From, To>(items, items); }
#define SCATTER(name, To, condition, ...) \
  template <class U, class Rank __VA_OPT__(, class Flag)> \
  void name(const T (&items)[N], U (&results)[N], Rank (&ranks)[N] __VA_OPT__(,) __VA_ARGS__) { \
    EACH if (condition) slot(ranks[at]) = items[at]; \
    wait<false>(); \
    EACH results[at] = slot(__cl_position<To, threads, N>(rank(), at)); \
  } \
  template <class Rank __VA_OPT__(, class Flag)> \
  void name(T (&items)[N], Rank (&ranks)[N] __VA_OPT__(,) __VA_ARGS__) { \
    name(items, items, ranks __VA_OPT__(, flags)); \
  }
// With time slicing, the warps take turns at a storage that holds the items of one.
#define IN_SLICE room == threads * N || place / room == slice
#define EXCHANGES(alignment, spare) \
  static constexpr bool is_padded = N > 4 && (N & N - 1) == 0; \
  struct alignment TempStorage { union { T items[room + is_padded * room / 32 + spare]; }; }; \
  T& slot(int position) { return storage.items[position + is_padded * (position >> 5)]; } \
  template <__cl_arrangement From, __cl_arrangement To, class U> void move(const T (&items)[N], U (&results)[N]) { \
    constexpr bool in_warp = From == __cl_warp_striped || To == __cl_warp_striped; \
    T moved[N]; \
    for (constexpr int slice : threads * N / room) { \
      if constexpr (room < threads * N && (slice || To != __cl_warp_striped)) __cl_barrier(); \
      EACH if (int place = __cl_position<From, threads, N>(rank(), at); IN_SLICE) slot(place % room) = items[at]; \
      wait<in_warp>(); \
      EACH if (int place = __cl_position<To, threads, N>(rank(), at); IN_SLICE) moved[at] = slot(place % room); \
    } \
    EACH results[at] = moved[at]; \
  } \
  TRANSPOSE(BlockedToStriped, __cl_blocked, __cl_striped) TRANSPOSE(StripedToBlocked, __cl_striped, __cl_blocked) \
  SCATTER(ScatterToStriped, __cl_striped, true)

template <class T, int X, int N, bool IsTimeSliced = false, int Y = 1, int Z = 1, int = 0> struct BlockExchange {
  static constexpr int threads = X * Y * Z, room = (IsTimeSliced ? min(threads, 32) : threads) * N;
  static int rank() { return RANK; }
  template <bool InWarp> static void wait() {
    if constexpr (InWarp) __cl_warp_barrier(0xffffffff);
    else __cl_barrier();
  }
  EXCHANGES(alignas(16), 0) WITH_STORAGE(BlockExchange)
  TRANSPOSE(BlockedToWarpStriped, __cl_blocked, __cl_warp_striped)
  TRANSPOSE(WarpStripedToBlocked, __cl_warp_striped, __cl_blocked)
  SCATTER(ScatterToBlocked, __cl_blocked, true)
  SCATTER(ScatterToStripedGuarded, __cl_striped, ranks[at] >= 0)
  SCATTER(ScatterToStripedFlagged, __cl_striped, flags[at], Flag (&flags)[N])
};

enum WarpExchangeAlgorithm { WARP_EXCHANGE_SMEM, WARP_EXCHANGE_SHUFFLE };
template <class T, int N, int Width = 32, int How = WARP_EXCHANGE_SMEM> struct WarpExchange {
  static constexpr int threads = Width, room = Width * N;
  static int rank() { return __cl_lane() % Width; }
  template <bool> static void wait() { __cl_warp_barrier(__cl_segment_mask<Width>()); }
  EXCHANGES(, 1) WITH_STORAGE(WarpExchange)
};
template <class T, int N, int Width> struct WarpExchange<T, N, Width, WARP_EXCHANGE_SHUFFLE> {
  typedef NullType TempStorage;
  WarpExchange(TempStorage&) {}
  template <__cl_arrangement From, __cl_arrangement To, class U> void move(const T (&items)[N], U (&results)[N]) {
    T moved[N];
    EACH for (constexpr int held : N) {
      int place = __cl_position<To, Width, N>(__cl_lane() % Width, at);
      int lane = From == __cl_blocked ? place / N : place % Width;
      T offered = ShuffleIndex<Width>(items[held], lane, __cl_segment_mask<Width>());
      if (held == (From == __cl_blocked ? place % N : place / Width)) moved[at] = offered;
    }
    EACH results[at] = moved[at];
  }
  TRANSPOSE(BlockedToStriped, __cl_blocked, __cl_striped) TRANSPOSE(StripedToBlocked, __cl_striped, __cl_blocked)
};

#define ALGORITHMS(Name, NAME) enum Name##Algorithm { \
    NAME##_DIRECT, NAME##_STRIPED, NAME##_VECTORIZE, NAME##_TRANSPOSE, NAME##_WARP_TRANSPOSE, \
    NAME##_WARP_TRANSPOSE_TIMESLICED \
  };
ALGORITHMS(BlockLoad, BLOCK_LOAD) ALGORITHMS(BlockStore, BLOCK_STORE)
ALGORITHMS(WarpLoad, WARP_LOAD) ALGORITHMS(WarpStore, WARP_STORE)

#define TRANSFERS(Primitive, has_count, ...) \
  typedef __VA_ARGS__ Exchange; \
  typedef __cl_mover<T, Exchange::threads, N> Mover; \
  static constexpr bool is_transposed = How >= 3; \
  static constexpr __cl_arrangement in_memory = How >= 4 ? __cl_warp_striped : How % 2 ? __cl_striped : __cl_blocked; \
  struct Counted : Exchange::TempStorage { int valid; }; \
  typedef std::conditional_t<has_count, Counted, typename Exchange::TempStorage> Transposing; \
  typedef std::conditional_t<is_transposed, Transposing, NullType> TempStorage; \
  WITH_STORAGE(Primitive)
#define LOAD template <class Source, class... Guard> void Load(Source source, T (&items)[N], Guard... guard) { \
    Mover::template read<in_memory>(Exchange::rank(), source, items, guard...); \
    if constexpr (is_transposed) Exchange(storage).template move<in_memory, __cl_blocked>(items, items); \
  }
// A guarded store passes its count through the storage, behind one more barrier.
#define STORE template <class Target, class... Guard> void Store(Target target, T (&items)[N], Guard... guard) { \
    if constexpr (is_transposed) Exchange(storage).template move<__cl_blocked, in_memory>(items, items); \
    if constexpr (is_transposed && sizeof...(Guard)) Exchange::template wait<false>(); \
    Mover::template write<in_memory>(Exchange::rank(), target, items, guard...); \
  }
#define IN_BLOCK(Name, NAME, method, has_count) \
  template <class T, int X, int N, Name##Algorithm How = NAME##_DIRECT, int Y = 1, int Z = 1, int = 0> \
  struct Name { TRANSFERS(Name, has_count, BlockExchange<T, X, N, How == 5, Y, Z>) method };
#define IN_WARP(Name, NAME, method) \
  template <class T, int N, Name##Algorithm How = NAME##_DIRECT, int Width = 32, int = 0> \
  struct Name { TRANSFERS(Name, false, WarpExchange<T, N, Width>) method };
IN_BLOCK(BlockLoad, BLOCK_LOAD, LOAD, false) IN_BLOCK(BlockStore, BLOCK_STORE, STORE, true)
IN_WARP(WarpLoad, WARP_LOAD, LOAD) IN_WARP(WarpStore, WARP_STORE, STORE)

// Each thread shows its first and last item to its neighbours.
template <class T, int Threads> struct __cl_neighbours {
  struct TempStorage { union { struct { T firsts[Threads], lasts[Threads]; }; }; };
  WITH_STORAGE(__cl_neighbours)
  template <bool First, bool Last, int N> void show(const T (&items)[N]) {
    if constexpr (First) storage.firsts[RANK] = items[0];
    if constexpr (Last) storage.lasts[RANK] = items[N - 1];
    __cl_barrier();
  }
  // `action(at, neighbour)` for each item that has a neighbour on that side. `outer` is the one beyond the tile.
  template <int N, class Action, class... Outer> void with_left(const T (&items)[N], Action action, Outer... outer) {
    for (constexpr int at : N - 1) action(N - 1 - at, items[N - 2 - at]);
    if (RANK) action(0, storage.lasts[RANK - 1]);
    else (action(0, outer), ...);
  }
  template <int N, class Action, class... Outer> void with_right(const T (&items)[N], Action action, Outer... outer) {
    for (constexpr int at : N - 1) action(at, items[at + 1]);
    if (RANK < Threads - 1) action(N - 1, storage.firsts[RANK + 1]);
    else (action(N - 1, outer), ...);
  }
};
#define NEIGHBOURS(Name) template <class T, int X, int Y = 1, int Z = 1, int = 0> \
  struct Name : __cl_neighbours<T, X * Y * Z>
#define BASE typedef __cl_neighbours<T, X * Y * Z> Base; using Base::Base;
#define FLAGGING template <int N, class Flag, class Op, class... Outer>

NEIGHBOURS(BlockDiscontinuity) {
  BASE
  template <class Op> static bool differ(Op op, T a, T b, int position) {
    if constexpr (requires { op(a, b, position); }) return op(a, b, position);
    else return op(a, b);
  }
  FLAGGING void heads(Flag (&flags)[N], T (&items)[N], Op op, Outer... outer) {
    flags[0] = 1;
    this->with_left(items, [&](int at, T left) { flags[at] = differ(op, left, items[at], RANK * N + at); }, outer...);
  }
  FLAGGING void tails(Flag (&flags)[N], T (&items)[N], Op op, Outer... outer) {
    flags[N - 1] = 1;
    auto flag = [&](int at, T right) { flags[at] = differ(op, items[at], right, RANK * N + at + 1); };
    this->with_right(items, flag, outer...);
  }
  FLAGGING void FlagHeads(Flag (&flags)[N], T (&items)[N], Op op, Outer... outer) {
    this->template show<false, true>(items);
    heads(flags, items, op, outer...);
  }
  FLAGGING void FlagTails(Flag (&flags)[N], T (&items)[N], Op op, Outer... outer) {
    this->template show<true, false>(items);
    tails(flags, items, op, outer...);
  }
#define BOTH(before, after, ...) template <int N, class Flag, class Op> \
  void FlagHeadsAndTails(Flag (&head_flags)[N], __VA_ARGS__, T (&items)[N], Op op) { \
    this->template show<true, true>(items); \
    heads(head_flags, items, op UNWRAP before); \
    tails(tail_flags, items, op UNWRAP after); \
  }
#define UNWRAP(...) __VA_OPT__(,) __VA_ARGS__
  BOTH((), (), Flag (&tail_flags)[N])
  BOTH((), (after), Flag (&tail_flags)[N], T after)
  BOTH((before), (), T before, Flag (&tail_flags)[N])
  BOTH((before), (after), T before, Flag (&tail_flags)[N], T after)
};

NEIGHBOURS(BlockAdjacentDifference) {
  BASE
#define SUBTRACT(Side, side, is_left) \
  FLAGGING void Subtract##Side(T (&items)[N], Flag (&out)[N], Op op, Outer... outer) { \
    T kept[N]; \
    EACH out[at] = kept[at] = items[at]; \
    this->template show<!is_left, is_left>(kept); \
    this->with_##side(kept, [&](int at, T other) { out[at] = op(kept[at], other); }, outer...); \
  }
  SUBTRACT(Left, left, true) SUBTRACT(Right, right, false)
};

template <class T, int X, int Y = 1, int Z = 1, int = 0> struct BlockShuffle {
  static constexpr int threads = X * Y * Z;
  struct TempStorage { union { T items[threads]; }; };
  WITH_STORAGE(BlockShuffle)
  void Offset(T value, T& result, int distance = 1) {
    storage.items[RANK] = value;
    __cl_barrier();
    if (RANK + distance >= 0 && RANK + distance < threads) result = storage.items[RANK + distance];
  }
  void Rotate(T value, T& result, unsigned distance = 1) { Offset(value, result, (RANK + distance) % threads - RANK); }
  template <int N, class... Last> void Up(T (&items)[N], T (&results)[N], Last&... last) {
    T given = items[N - 1];
    for (constexpr int at : N - 1) results[N - 1 - at] = items[N - 2 - at];
    Offset(given, results[0], -1);
    ((last = storage.items[threads - 1]), ...);
  }
  template <int N, class... First> void Down(T (&items)[N], T (&results)[N], First&... first) {
    T given = items[0];
    for (constexpr int at : N - 1) results[at] = items[at + 1];
    Offset(given, results[N - 1], 1);
    ((first = storage.items[0]), ...);
  }
};

// The default algorithm counts in its storage, and then adds to each bin with a plain `+=`.
enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };
template <class T, int X, int N, int Bins, BlockHistogramAlgorithm How = BLOCK_HISTO_SORT, int Y = 1, int Z = 1>
struct BlockHistogram {
  static constexpr int threads = X * Y * Z;
  union Sorting {
    typename BlockRadixSort<T, threads, N>::TempStorage sort;
    struct { T edges[2 * threads]; unsigned starts[Bins], counts[Bins]; };
  };
  typedef std::conditional_t<How == BLOCK_HISTO_SORT, Sorting, NullType> TempStorage;
  WITH_STORAGE(BlockHistogram)
#define EACH_BIN for (int bin = RANK; bin < Bins; bin += threads)
  template <class Count> void InitHistogram(Count* counts) { EACH_BIN counts[bin] = 0; }
  template <class Count> void Composite(T (&items)[N], Count* counts) {
    if constexpr (How == BLOCK_HISTO_SORT) {
      BlockRadixSort<T, threads, N>(storage.sort).cover();
      EACH_BIN storage.counts[bin] = 0;
      __cl_barrier();
      EACH __cl_atomic_add(storage.counts + items[at], 1);
      __cl_barrier();
      EACH_BIN counts[bin] += storage.counts[bin];
    } else {
      EACH __cl_atomic_add(counts + items[at], 1);
    }
  }
  template <class Count> void Histogram(T (&items)[N], Count* counts) {
    InitHistogram(counts);
    __cl_barrier();
    Composite(items, counts);
  }
};

}  // namespace cub
