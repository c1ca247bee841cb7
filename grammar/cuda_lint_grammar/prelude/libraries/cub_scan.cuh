// CUB's reductions and scans. Each touches its TempStorage and holds barriers as CUB's own does, and like CUB's it has
// no barrier at its end: to reuse the storage without one is a race.
// provides cub: (Block|Warp)(Reduce|Scan)(Algorithm)? BLOCK_(REDUCE|SCAN)_\w+ ScanTileState TilePrefixCallbackOp

namespace cub {

#define WITH_STORAGE(Primitive) \
  TempStorage& storage; \
  Primitive() : storage(__cl_private<TempStorage>()) {} \
  Primitive(TempStorage& storage) : storage(storage) {}
#define LANE __cl_lane()
#define RANK __cl_rank()

// The warp's primitives work by shuffles alone. CUB's need storage where the width is no power of two.
#define WARP_STORAGE(...) \
  static constexpr int cells = Width + std::bit_ceil((unsigned)Width) / 2; \
  struct Cells { __VA_ARGS__ }; \
  typedef std::conditional_t<PowerOfTwo<Width>::VALUE, NullType, Uninitialized<Cells>> TempStorage;
template <class T, int Width = 32, int = 0> struct WarpReduce {
  WARP_STORAGE(T values[cells]; char flags[cells];)
  WarpReduce(TempStorage&) {}
  template <class Op> T Reduce(const T value, Op op, int valid = Width) {
    return __cl_reduce_lanes<Width>(value, op, __cl_min(valid, Width));
  }
  template <int N, class Op> T Reduce(const T (&items)[N], Op op) { return Reduce(ThreadReduce(items, op), op); }
  template <class In, class... Valid> T Sum(const In& in, Valid... valid) { return Reduce(in, cub::Sum(), valid...); }
  template <class In, class... Valid> T Min(const In& in, Valid... valid) { return Reduce(in, cub::Min(), valid...); }
  template <class In, class... Valid> T Max(const In& in, Valid... valid) { return Reduce(in, cub::Max(), valid...); }
  template <class Op> T TailSegmentedReduce(const T value, bool is_tail, Op op) {
    unsigned tails = __ballot_sync(__cl_segment_mask<Width>(), is_tail || LANE % Width == Width - 1);
    return __cl_reduce_lanes<Width>(value, op, LANE % Width + __ffs(tails >> LANE));
  }
  template <class Op> T HeadSegmentedReduce(const T value, bool is_head, Op op) {
    return TailSegmentedReduce(value, __ballot_sync(__cl_segment_mask<Width>(), is_head) >> LANE & 2, op);
  }
  T TailSegmentedSum(const T value, bool is_tail) { return TailSegmentedReduce(value, is_tail, cub::Sum()); }
  T HeadSegmentedSum(const T value, bool is_head) { return HeadSegmentedReduce(value, is_head, cub::Sum()); }
};

template <class T, int Width = 32, int = 0> struct WarpScan {
  WARP_STORAGE(T values[cells];)
  WarpScan(TempStorage&) {}
  T Broadcast(const T value, unsigned lane) { return ShuffleIndex<Width>(value, lane, __cl_segment_mask<Width>()); }
  template <class Op> void InclusiveScan(const T value, T& result, Op op) {
    result = __cl_scan_lanes<Width>(value, op);
  }
  template <class Op> void InclusiveScan(const T value, T& result, Op op, T& total) {
    InclusiveScan(value, result, op);
    total = Broadcast(result, Width - 1);
  }
  template <class Op> void Scan(const T value, T& inclusive, T& exclusive, Op op) {
    InclusiveScan(value, inclusive, op);
    exclusive = ShuffleUp<Width>(inclusive, 1, 0, __cl_segment_mask<Width>());
  }
  template <class Op> void Scan(const T value, T& inclusive, T& exclusive, const T first, Op op) {
    Scan(value, inclusive, exclusive, op);
    inclusive = op(first, inclusive);
    exclusive = LANE % Width ? T(op(first, exclusive)) : first;
  }
  template <class Op> void ExclusiveScan(const T value, T& result, Op op) { T own; Scan(value, own, result, op); }
  template <class Op> void ExclusiveScan(const T value, T& result, Op op, T& total) {
    Scan(value, total, result, op);
    total = Broadcast(total, Width - 1);
  }
  template <class Op> void ExclusiveScan(const T value, T& result, const T first, Op op) {
    T own;
    Scan(value, own, result, first, op);
  }
  template <class Op> void ExclusiveScan(const T value, T& result, const T first, Op op, T& total) {
    ExclusiveScan(value, result, op, total);
    result = LANE % Width ? T(op(first, result)) : first;
  }
  template <class... Total> void InclusiveSum(const T value, T& result, Total&... total) {
    InclusiveScan(value, result, cub::Sum(), total...);
  }
  template <class... Total> void ExclusiveSum(const T value, T& result, Total&... total) {
    ExclusiveScan(value, result, T{}, cub::Sum(), total...);
  }
};

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS,
  BLOCK_REDUCE_WARP_REDUCTIONS_NONDETERMINISTIC
};

template <class T, int X, BlockReduceAlgorithm How = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int = 0>
struct BlockReduce {
  static constexpr int threads = X * Y * Z, warps = (threads + 31) / 32;
  static constexpr bool by_warps = How >= BLOCK_REDUCE_WARP_REDUCTIONS;
  typedef BlockRakingLayout<T, threads> Grid;
  struct ByWarps { typename WarpReduce<T, min(threads, 32)>::TempStorage unused[warps]; T totals[warps], prefix; };
  struct Split { char unused; typename BlockRakingLayout<T, max(threads - 32, 1)>::TempStorage grid; };
  union Raking {
    typename WarpReduce<T, Grid::RAKING_THREADS>::TempStorage unused;
    typename Grid::TempStorage grid;
    std::conditional_t<How == BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, Split, char> split;
  };
  typedef Uninitialized<std::conditional_t<by_warps, ByWarps, Raking>> TempStorage;
  WITH_STORAGE(BlockReduce)

  // A raking reduction has a cell for each thread. Ours uses that of each warp's last.
  T& total(unsigned warp) {
    if constexpr (by_warps) return storage.item.totals[warp];
    else return *Grid::PlacementPtr(storage.item.grid, __cl_min(warp * 32 + 31, threads - 1u));
  }

  template <class Op> T Reduce(T value, Op op, int valid = threads) {
    valid = __cl_min(valid, threads);
    value = __cl_reduce_lanes<32>(value, op, __cl_min(valid - (int)(RANK & ~31), 32));
    if constexpr (warps > 1) {
      if (LANE == 0) total(RANK / 32) = value;
      __cl_barrier();
      if (RANK < warps) value = total(RANK);
      if (RANK < 32) value = __cl_reduce_lanes<32, warps>(value, op, (valid + 31) / 32);
    } else if constexpr (How >= BLOCK_REDUCE_WARP_REDUCTIONS || threads < 32) {
      __cl_barrier();
    }
    return value;
  }
  template <int N, class Op> T Reduce(const T (&items)[N], Op op) { return Reduce(ThreadReduce(items, op), op); }
  template <int N> T Sum(const T (&items)[N]) { return Reduce(items, cub::Sum()); }
  T Sum(const T value, int valid = threads) { return Reduce(value, cub::Sum(), valid); }
};

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

template <class T, int X, BlockScanAlgorithm How = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1, int = 0>
struct BlockScan {
  static constexpr int threads = X * Y * Z, warps = (threads + 31) / 32;
  static constexpr bool by_warps = How == BLOCK_SCAN_WARP_SCANS && threads % 32 == 0;
  typedef BlockRakingLayout<T, threads> Grid;
  struct alignas(32) ByWarps { T totals[warps]; char unused[warps]; T prefix; };
  struct Raking {
    typename WarpScan<T, Grid::RAKING_THREADS>::TempStorage unused;
    typename Grid::TempStorage grid;
    T prefix;
  };
  typedef Uninitialized<std::conditional_t<by_warps, ByWarps, Raking>> TempStorage;
  WITH_STORAGE(BlockScan)

  // A raking scan has a cell for each thread. Ours keeps a warp's total in that of its last, and uses a few others.
  T& total_of(unsigned warp) {
    if constexpr (by_warps) return storage.item.totals[warp];
    else return *Grid::PlacementPtr(storage.item.grid, __cl_min(warp * 32 + 31, threads - 1u));
  }
  T& total_up_to(unsigned warp) { return *Grid::PlacementPtr(storage.item.grid, warp + (warp == 31)); }

  // What the threads before this one add up to. Thread 0 gets nothing meaningful.
  template <class Op> T preceding(T value, Op op, T& total) {
    value = __cl_scan_lanes<32>(value, op);
    T before = __shfl_up_sync(0xffffffff, value, 1), earlier;
    if constexpr (warps == 1 && !by_warps) {
      total = __cl_exchange(0xffffffff, value, threads - 1);
      return before;
    }
    if (LANE == 31 || RANK == threads - 1) total_of(RANK / 32) = value;
    __cl_barrier();
    if (by_warps || RANK < 32) value = __cl_scan_lanes<32>(total_of(__cl_min(LANE, warps - 1u)), op);
    if constexpr (by_warps) {
      earlier = __cl_exchange(0xffffffff, value, __cl_max(RANK / 32, 1u) - 1);
      total = __cl_exchange(0xffffffff, value, warps - 1);
    } else {
      if (RANK < warps) total_up_to(RANK) = value;
      __cl_barrier();
      earlier = total_up_to(__cl_max(RANK / 32, 1u) - 1);
      total = total_up_to(warps - 1);
    }
    if (RANK >= 32) before = LANE ? T(op(earlier, before)) : earlier;
    return before;
  }

  // The first warp calls it, and its first lane's answer counts.
  template <class Callback> T ask(Callback& callback, const T total) {
    if constexpr (warps == 1 && !by_warps) return __cl_exchange(0xffffffff, T(callback(total)), 0);
    if (RANK < 32) {
      T prefix = callback(total);
      if (RANK == 0) storage.item.prefix = prefix;
    }
    __cl_barrier();
    return storage.item.prefix;
  }

  // `extra` is nothing, or gets the block's total, or is a prefix callback.
  template <bool IsInclusive, bool HasFirst, class In, class Out, class Op, class... Extra>
  void scan(const In& in, Out& out, T first, Op op, Extra&... extra) {
    constexpr int count = sizeof(Out) / sizeof(T);
    constexpr bool has_callback = (!std::is_same_v<Extra, T> || ...);
    T items[count], total, *results = (T*)&out;
    if constexpr (std::is_array_v<In>) for (constexpr int at : count) items[at] = in[at];
    else items[0] = in;
    T running = preceding(ThreadReduce(items, op), op, total);
    if constexpr (has_callback) first = ask(extra..., total);
    else ((extra = total), ...);
    if constexpr (HasFirst || has_callback) running = RANK ? T(op(first, running)) : first;
    for (constexpr int at : count) {
      if constexpr (!IsInclusive) results[at] = running;
      if (at || HasFirst || has_callback || RANK) running = op(running, items[at]);
      else running = items[at];
      if constexpr (IsInclusive) results[at] = running;
    }
  }

#define SCANS(kind, is_inclusive) \
  template <class In, class Out, class Third, class... Rest> \
  void kind##Scan(const In& in, Out& out, Third third, Rest&&... rest) { \
    if constexpr (std::is_convertible_v<Third, T>) scan<is_inclusive, true>(in, out, third, rest...); \
    else scan<is_inclusive, false>(in, out, T{}, third, rest...); \
  } \
  template <class In, class Out, class... Extra> void kind##Sum(const In& in, Out& out, Extra&... extra) { \
    scan<is_inclusive, !is_inclusive>(in, out, T{}, cub::Sum(), extra...); \
  } \
  template <int N, class... Rest> void kind##Scan(T (&in)[N], T (&out)[N], Rest&&... rest) { \
    kind##Scan<T[N]>(in, out, rest...); \
  } \
  template <int N, class... Extra> void kind##Sum(T (&in)[N], T (&out)[N], Extra&... extra) { \
    kind##Sum<T[N]>(in, out, extra...); \
  }
  SCANS(Inclusive, true) SCANS(Exclusive, false)
};

// The look-back of a scan over several blocks. What the earlier tiles add up to is not computed.
template <class T, bool = true> struct ScanTileState {
  void* descriptors;
  cudaError_t Init(int, void* storage, size_t) { descriptors = storage; return cudaSuccess; }
  void InitializeStatus(int) {}
  void SetInclusive(int, T) {}
  void SetPartial(int, T) {}
};
template <class T, class Op, class State, class... Delay> struct TilePrefixCallbackOp {
  struct TempStorage { char unused; union { struct { T exclusive, inclusive, total; }; }; };
  TempStorage& storage;
  Op op;
  int tile;
  TilePrefixCallbackOp(State&, TempStorage& storage, Op op, int tile = blockIdx.x)
      : storage(storage), op(op), tile(tile) {}
  T operator()(T total) {
    T before = __cl_data<T>("the sum of CUB's earlier tiles", tile);
    if (threadIdx.x == 0) storage.exclusive = before, storage.inclusive = op(before, total), storage.total = total;
    return before;
  }
  T GetExclusivePrefix() { return storage.exclusive; }
  T GetInclusivePrefix() { return storage.inclusive; }
  T GetBlockAggregate() { return storage.total; }
  int GetTileIdx() const { return tile; }
};

}  // namespace cub
