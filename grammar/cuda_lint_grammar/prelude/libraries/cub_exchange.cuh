// CUB's primitives that move items between threads. Where CUB passes them through its TempStorage, these use the same
// bytes for the same items, and the same barriers.
// provides cub: (Block|Warp)(Exchange|Load|Store)(Algorithm)? (BLOCK|WARP)_(LOAD|STORE)_\w+ (Load|Store)Direct\w+
// provides cub: Block(Discontinuity|AdjacentDifference|Shuffle|Histogram(Algorithm)?) BLOCK_HISTO_\w+
// provides cub: __cl_(arrangement|position|mover|neighbours|blocked|striped|warp_striped)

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
#define EXCHANGES \
  static constexpr bool is_padded = N > 4 && (N & N - 1) == 0; \
  struct alignas(16) TempStorage { union { T items[room + is_padded * room / 32]; }; }; \
  T& slot(int position) { return storage.items[position + is_padded * (position >> 5)]; } \
  template <__cl_arrangement From, __cl_arrangement To, class U> void move(const T (&items)[N], U (&results)[N]) { \
    if constexpr (room < threads * N) __cl_unsupported("CUB's time-sliced exchange", &storage); \
    EACH slot(__cl_position<From, threads, N>(rank(), at) % room) = items[at]; \
    wait<(From == __cl_warp_striped || To == __cl_warp_striped)>(); \
    EACH results[at] = slot(__cl_position<To, threads, N>(rank(), at) % room); \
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
  EXCHANGES WITH_STORAGE(BlockExchange)
  TRANSPOSE(BlockedToWarpStriped, __cl_blocked, __cl_warp_striped)
  TRANSPOSE(WarpStripedToBlocked, __cl_warp_striped, __cl_blocked)
  SCATTER(ScatterToBlocked, __cl_blocked, true)
  SCATTER(ScatterToStripedGuarded, __cl_striped, ranks[at] >= 0)
  SCATTER(ScatterToStripedFlagged, __cl_striped, flags[at], Flag (&flags)[N])
};

template <class T, int N, int Width = 32, int = 0> struct WarpExchange {
  static constexpr int threads = Width, room = Width * N;
  static int rank() { return __cl_lane() % Width; }
  template <bool> static void wait() { __cl_warp_barrier(__cl_segment_mask<Width>()); }
  EXCHANGES WITH_STORAGE(WarpExchange)
};

#define ALGORITHMS(Name, NAME) enum Name##Algorithm { \
    NAME##_DIRECT, NAME##_STRIPED, NAME##_VECTORIZE, NAME##_TRANSPOSE, NAME##_WARP_TRANSPOSE, \
    NAME##_WARP_TRANSPOSE_TIMESLICED \
  };
ALGORITHMS(BlockLoad, BLOCK_LOAD) ALGORITHMS(BlockStore, BLOCK_STORE)
ALGORITHMS(WarpLoad, WARP_LOAD) ALGORITHMS(WarpStore, WARP_STORE)

#define TRANSFERS(Primitive, ...) \
  typedef __VA_ARGS__ Exchange; \
  typedef __cl_mover<T, Exchange::threads, N> Mover; \
  static constexpr bool is_transposed = How >= 3; \
  static constexpr __cl_arrangement in_memory = How >= 4 ? __cl_warp_striped : How % 2 ? __cl_striped : __cl_blocked; \
  typedef std::conditional_t<is_transposed, typename Exchange::TempStorage, NullType> TempStorage; \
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
#define IN_BLOCK(Name, NAME, method) \
  template <class T, int X, int N, Name##Algorithm How = NAME##_DIRECT, int Y = 1, int Z = 1, int = 0> \
  struct Name { TRANSFERS(Name, BlockExchange<T, X, N, How == 5, Y, Z>) method };
#define IN_WARP(Name, NAME, method) \
  template <class T, int N, Name##Algorithm How = NAME##_DIRECT, int Width = 32, int = 0> \
  struct Name { TRANSFERS(Name, WarpExchange<T, N, Width>) method };
IN_BLOCK(BlockLoad, BLOCK_LOAD, LOAD) IN_BLOCK(BlockStore, BLOCK_STORE, STORE)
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

NEIGHBOURS(BlockShuffle) {
  BASE
  static constexpr int threads = X * Y * Z;
  void Offset(T value, T& result, int distance = 1) {
    this->storage.firsts[RANK] = value;
    __cl_barrier();
    if (RANK + distance >= 0 && RANK + distance < threads) result = this->storage.firsts[RANK + distance];
  }
  void Rotate(T value, T& result, unsigned distance = 1) { Offset(value, result, (RANK + distance) % threads - RANK); }
  template <int N, class... Last> void Up(T (&items)[N], T (&results)[N], Last&... last) {
    this->template show<false, true>(items);
    this->with_left(items, [&](int at, T left) { results[at] = left; });
    ((last = this->storage.lasts[threads - 1]), ...);
  }
  template <int N, class... First> void Down(T (&items)[N], T (&results)[N], First&... first) {
    this->template show<true, false>(items);
    this->with_right(items, [&](int at, T right) { results[at] = right; });
    ((first = this->storage.firsts[0]), ...);
  }
};

enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };
template <class T, int X, int N, int Bins, BlockHistogramAlgorithm How = BLOCK_HISTO_SORT, int Y = 1, int Z = 1>
struct BlockHistogram {
  struct TempStorage {};
  BlockHistogram(...) {}
  template <class Count> void InitHistogram(Count* counts) {
    for (int bin = RANK; bin < Bins; bin += X * Y * Z) counts[bin] = 0;
  }
  template <class Count> void Composite(T (&items)[N], Count* counts) {
    if constexpr (How == BLOCK_HISTO_SORT) __cl_barrier();
    EACH __cl_atomic_add(counts + items[at], 1);
  }
  template <class Count> void Histogram(T (&items)[N], Count* counts) {
    InitHistogram(counts);
    __cl_barrier();
    Composite(items, counts);
  }
};

}  // namespace cub
