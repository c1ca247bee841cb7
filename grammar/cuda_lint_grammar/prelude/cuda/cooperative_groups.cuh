// Cooperative groups.
// provides cooperative_groups: (thread|grid|coalesced|cluster)_group thread_block(_tile)? block_tile_memory this_\w+
// provides cooperative_groups: coalesced_threads (tiled|labeled|binary)_partition sync synchronize thread_rank
// provides cooperative_groups: group_size plus less greater bit_(and|or|xor) reduce\w* (in|ex)clusive_scan
// provides cooperative_groups: invoke_one\w* memcpy_async wait wait_prior experimental

namespace cooperative_groups {

namespace experimental = ::cooperative_groups;

#define LANE __cl_lane()
#define COUNTED auto size() const { return num_threads(); }
#define AXES(name) { __ptx_##name##_x(), __ptx_##name##_y(), __ptx_##name##_z() }

struct thread_block {
  static void sync() { __cl_barrier(); }
  static unsigned thread_rank() { return __cl_rank(); }
  static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned size() { return num_threads(); }
  static dim3 group_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
  static dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
  static dim3 dim_threads() { return {blockDim.x, blockDim.y, blockDim.z}; }
  static dim3 group_dim() { return {blockDim.x, blockDim.y, blockDim.z}; }
  // On the hardware too, the arrival does nothing and the wait is a whole barrier.
  typedef unsigned arrival_token;
  static arrival_token barrier_arrive() { return 0; }
  static void barrier_wait(...) { sync(); }
};
template <unsigned MostThreads = 1024, unsigned = 0> struct block_tile_memory {};
thread_block this_thread_block(...) { return {}; }

struct grid_group {
  static void sync() { __cl_grid_barrier(); }
  static dim3 block_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
  static dim3 dim_blocks() { return {gridDim.x, gridDim.y, gridDim.z}; }
  static dim3 group_dim() { return dim_blocks(); }
  static dim3 dim_threads() { return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z}; }
#define GLOBAL(axis) blockIdx.axis * blockDim.axis + threadIdx.axis
  static dim3 thread_index() { return {GLOBAL(x), GLOBAL(y), GLOBAL(z)}; }
  static unsigned long long num_blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static unsigned long long num_threads() { return num_blocks() * thread_block::num_threads(); }
  static unsigned long long thread_rank() { return block_rank() * thread_block::num_threads() + __cl_rank(); }
  static dim3 dim_clusters() { return AXES(nclusterid); }
  static dim3 cluster_index() { return AXES(clusterid); }
  static unsigned long long num_clusters() { return num_blocks() / __ptx_cluster_nctarank(); }
  static unsigned long long cluster_rank() {
    unsigned long long row = (unsigned long long)__ptx_clusterid_z() * __ptx_nclusterid_y() + __ptx_clusterid_y();
    return row * __ptx_nclusterid_x() + __ptx_clusterid_x();
  }
  static bool is_valid() { return __cl_is_cooperative(); }
  // One thread arrives and waits for its block, so each half is a barrier of the block too.
  typedef unsigned arrival_token;
  static arrival_token barrier_arrive() {
    __cl_named_barrier(0, 0);
    __cl_group_arrive(true, __cl_device_scope);
    return 0;
  }
  static void barrier_wait(...) {
    __cl_group_wait(__cl_device_scope);
    __cl_named_barrier(0, 0);
  }
  COUNTED
};
grid_group this_grid() { return {}; }

struct cluster_group {
  typedef unsigned arrival_token;
  static arrival_token barrier_arrive() { __cluster_barrier_arrive(); return 0; }
  static void barrier_wait(...) { __cluster_barrier_wait(); }
  static void sync() { barrier_wait(barrier_arrive()); }
  static unsigned block_rank() { return __ptx_cluster_ctarank(); }
  static unsigned num_blocks() { return __ptx_cluster_nctarank(); }
  static unsigned thread_rank() { return block_rank() * thread_block::num_threads() + __cl_rank(); }
  static unsigned num_threads() { return num_blocks() * thread_block::num_threads(); }
  static dim3 block_index() { return AXES(cluster_ctaid); }
  static dim3 dim_blocks() { return AXES(cluster_nctaid); }
#define THREADS(axis) __ptx_cluster_nctaid_##axis() * blockDim.axis
  static dim3 dim_threads() { return {THREADS(x), THREADS(y), THREADS(z)}; }
#define THREAD(axis) __ptx_cluster_ctaid_##axis() * blockDim.axis + threadIdx.axis
  static dim3 thread_index() { return {THREAD(x), THREAD(y), THREAD(z)}; }
  static unsigned query_shared_rank(const void* address) { return __cluster_query_shared_rank(address); }
  template <class T> static T* map_shared_rank(T* address, int rank) { return (T*)__cl_map_shared(address, rank); }
  COUNTED
};
cluster_group this_cluster() { return {}; }

#define FUNCTOR(name, value) template <class T> struct name { \
    T operator()(const T a, const T b) const { return value; } \
  };
FUNCTOR(plus, a + b) FUNCTOR(less, b < a ? b : a) FUNCTOR(greater, a < b ? b : a)
FUNCTOR(bit_and, a & b) FUNCTOR(bit_or, a | b) FUNCTOR(bit_xor, a ^ b)

#define MATCHES \
  unsigned ballot(int predicate) const { return pack(__ballot_sync(lanes(), predicate)); } \
  template <class T> unsigned match_any(T value) const { return pack(__match_any_sync(lanes(), value)); } \
  template <class T> unsigned match_all(T value, int& same) const { \
    return pack(__match_all_sync(lanes(), value, &same)); \
  }

template <unsigned Size, class Parent = void> struct thread_block_tile {
  static constexpr int warps = (Size + 31) / 32, width = Size / warps, levels = 31 - __cl_leading_zeros(0u + width);
  unsigned parent_size;
  explicit thread_block_tile(unsigned parent_size) : parent_size(parent_size) {}
  template <class Other> thread_block_tile(const thread_block_tile<Size, Other>& other)
      : parent_size(other.parent_size) {}
  static unsigned lanes() { return Size >= 32 ? 0xffffffff : (1u << Size) - 1 << (LANE & -Size); }
  static unsigned pack(unsigned bits) { return Size >= 32 ? bits : bits >> (LANE & -Size); }
  static constexpr unsigned num_threads() { return Size; }
  static constexpr unsigned size() { return Size; }
  static unsigned thread_rank() { return __cl_rank() % Size; }
  unsigned meta_group_rank() const { return __cl_rank() % parent_size / Size; }
  unsigned meta_group_size() const { return (parent_size + Size - 1) / Size; }
  static void sync() {
    // A tile of several warps gets a barrier whose number is past those that a kernel can name.
    if constexpr (warps == 1) __cl_tile_barrier(lanes());
    else __cl_named_barrier(Size + __cl_rank() / Size, Size);
  }

  // Combines one value from each of the tile's first `count` warps, or gives that of the warp `first`.
  template <class T, class Op> static T across_warps(const T value, Op op, int first = 0, int count = warps) {
    __shared__ T slots[32];
    if (LANE == 0) slots[__cl_rank() / 32] = value;
    sync();
    const T* own = slots + __cl_rank() / Size * warps + first;
    T total = own[0];
    for (constexpr int warp : warps - 1) if (warp + 1 < count) total = op(total, own[warp + 1]);
    sync();
    return total;
  }

  template <class T> static T shfl(const T value, unsigned rank) {
    if constexpr (warps == 1) return __shfl_sync(lanes(), value, rank, Size);
    else return across_warps(__shfl_sync(lanes(), value, rank), [](T a, T) { return a; }, rank % Size / 32, 1);
  }
  template <class T> static T shfl_up(const T value, unsigned n) { return __shfl_up_sync(lanes(), value, n, width); }
  template <class T> static T shfl_down(const T value, unsigned n) {
    return __shfl_down_sync(lanes(), value, n, width);
  }
  template <class T> static T shfl_xor(const T value, unsigned n) { return __shfl_xor_sync(lanes(), value, n, width); }
#define VOTE(name, Op) static int name(int predicate) { \
    if constexpr (warps == 1) return __##name##_sync(lanes(), predicate); \
    else return across_warps(__##name##_sync(lanes(), predicate), Op<int>()); \
  }
  VOTE(any, bit_or) VOTE(all, bit_and) MATCHES
};
thread_block_tile<1> this_thread() { return thread_block_tile<1>(1); }

template <unsigned Size, class Parent> thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<Size, Parent>(parent.size());
}

struct coalesced_group {
  unsigned mask, meta_rank = 0, meta_size = 1;
  unsigned lanes() const { return mask; }
  unsigned num_threads() const { return __popc(mask); }
  unsigned thread_rank() const { return __popc(mask & (1u << LANE) - 1); }
  unsigned meta_group_rank() const { return meta_rank; }
  unsigned meta_group_size() const { return meta_size; }
  void sync() const { __cl_warp_barrier(mask); }
  unsigned lane_of(unsigned rank) const {
    unsigned lane = 0;
    for (constexpr int level : 5) lane += (__popc(mask & (1u << lane + (16 >> level)) - 1) <= rank) * (16 >> level);
    return lane;
  }
  unsigned pack(unsigned bits) const { return __reduce_or_sync(mask, (bits >> LANE & 1) << thread_rank()); }
  template <class T> T shfl(const T value, unsigned rank) const {
    return __cl_exchange(mask, value, lane_of(rank % size()));
  }
  template <class T> T shfl_up(const T value, unsigned n) const {
    return shfl(value, thread_rank() - (thread_rank() >= n) * n);
  }
  template <class T> T shfl_down(const T value, unsigned n) const {
    return shfl(value, thread_rank() + (thread_rank() + n < size()) * n);
  }
  int any(int predicate) const { return __any_sync(mask, predicate); }
  int all(int predicate) const { return __all_sync(mask, predicate); }
  COUNTED MATCHES
};
coalesced_group coalesced_threads() { return {__activemask()}; }

template <class Label> coalesced_group labeled_partition(const coalesced_group& group, Label label) {
  unsigned peers = __match_any_sync(group.lanes(), label);
  unsigned leaders = __ballot_sync(group.lanes(), (peers & -peers) == 1u << LANE);
  return {peers, __popc(leaders & (peers & -peers) - 1), __popc(leaders)};
}
coalesced_group binary_partition(const coalesced_group& group, bool side) {
  return {__match_any_sync(group.lanes(), side), side, 2};
}
#define SIZED(name) template <unsigned Size, class Parent = void, class Label> \
  coalesced_group name(const thread_block_tile<Size, Parent>& tile, Label label) { \
    return name(coalesced_group{tile.lanes()}, label); \
  }
SIZED(labeled_partition) SIZED(binary_partition)
coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  unsigned number = parent.thread_rank() / size;
  return {__match_any_sync(parent.mask, number), number, (parent.size() + size - 1) / size};
}

// Any group, where the type does not say which.
struct thread_group {
  enum Kind { LANES, WARPS, BLOCK, GRID } kind;
  unsigned mask, threads;
  thread_group(const thread_block&) : kind(BLOCK), mask(0), threads(thread_block::size()) {}
  thread_group(const grid_group&) : kind(GRID), mask(0), threads(grid_group::num_threads()) {}
  thread_group(const coalesced_group& group) : kind(LANES), mask(group.mask), threads(group.size()) {}
  template <unsigned Size, class Parent> thread_group(const thread_block_tile<Size, Parent>& tile)
      : kind(Size > 32 ? WARPS : LANES), mask(tile.lanes()), threads(Size) {}
  unsigned num_threads() const { return threads; }
  unsigned thread_rank() const {
    if (kind == GRID) return grid_group::thread_rank();
    return kind == LANES ? __popc(mask & (1u << LANE) - 1) : __cl_rank() % threads;
  }
  void sync() const {
    if (kind == LANES) __cl_tile_barrier(mask);
    else if (kind == BLOCK) __cl_barrier();
    else if (kind == WARPS) __cl_named_barrier(threads + __cl_rank() / threads, threads);
    else __cl_grid_barrier();
  }
  COUNTED
};
thread_group tiled_partition(const thread_group& parent, unsigned size) {
  return coalesced_group{0xffffffff >> 32 - size << (LANE & -size)};
}

template <class Group> void sync(const Group& group) { group.sync(); }
template <class Group> void synchronize(const Group& group) { group.sync(); }
template <class Group> auto thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group& group) { return group.size(); }

template <class Group, class F, class... Ts> void invoke_one(const Group& group, F&& f, Ts&&... values) {
  if (group.thread_rank() == 0) f(values...);
}
template <class Group, class F, class... Ts> auto invoke_one_broadcast(const Group& group, F&& f, Ts&&... values) {
  std::decay_t<decltype(f(values...))> value = {};
  if (group.thread_rank() == 0) value = f(values...);
  return group.shfl(value, 0);
}

#define TILE template <unsigned Size, class Parent, class T, class Op
#define TILE_TYPE thread_block_tile<Size, Parent>
template <class T, class Op> T reduce(const coalesced_group& group, const T value, Op op) {
  return __cl_warp_fold(group.mask, value, op);
}
TILE> T reduce(const TILE_TYPE& tile, T value, Op op) {
  for (constexpr int level : TILE_TYPE::levels) {
    value = op(value, __cl_exchange(tile.lanes(), value, LANE ^ TILE_TYPE::width / 2 >> level));
  }
  if constexpr (Size > 32) return tile.across_warps(value, op);
  else if constexpr (Size == 32) return __cl_exchange(tile.lanes(), value, 0);  // shows a proof that all lanes agree
  else return value;
}
template <class Group, class Atomic, class T, class Op>
void reduce_store_async(const Group& group, Atomic&& target, T value, Op op) {
  value = reduce(group, value, op);
  if constexpr (std::is_pointer_v<std::decay_t<Atomic>>) invoke_one(group, [&] { *target = value; });
  else invoke_one(group, [&] { target.store(value, cuda::memory_order_relaxed); });
}
#define UPDATE(Op, name) template <class Group, class Atomic, class T, class U> \
  void reduce_update_async(const Group& group, Atomic&& target, T value, Op<U> op) { \
    value = reduce(group, value, op); \
    if (group.thread_rank() == 0) target.fetch_##name(value, cuda::memory_order_relaxed); \
  }
UPDATE(plus, add) UPDATE(less, min) UPDATE(greater, max) UPDATE(bit_and, and) UPDATE(bit_or, or) UPDATE(bit_xor, xor)

template <class T, class Op = plus<T>> T inclusive_scan(const coalesced_group& group, T value, Op op = Op()) {
  for (unsigned step = 1; step < group.size(); step <<= 1) {
    T before = group.shfl_up(value, step);
    if (group.thread_rank() >= step) value = op(before, value);
  }
  return value;
}
template <class T, class Op = plus<T>> T exclusive_scan(const coalesced_group& group, const T value, Op op = Op()) {
  T before = group.shfl_up(inclusive_scan(group, value, op), 1);
  return group.thread_rank() ? before : T{};
}
TILE = plus<T>> T inclusive_scan(const TILE_TYPE& tile, T value, Op op = Op(), T* earlier_warps = nullptr) {
  for (constexpr int level : TILE_TYPE::levels) {
    T before = tile.shfl_up(value, 1 << level);
    if (LANE % TILE_TYPE::width >= 1 << level) value = op(before, value);
  }
  if constexpr (Size > 32) {
    T before = tile.across_warps(__shfl_sync(0xffffffff, value, 31), op, 0, tile.thread_rank() / 32);
    if (tile.thread_rank() >= 32) value = op(before, value);
    if (tile.thread_rank() >= 32 && earlier_warps) *earlier_warps = before;
  }
  return value;
}
TILE = plus<T>> T exclusive_scan(const TILE_TYPE& tile, const T value, Op op = Op()) {
  T first{}, before = tile.shfl_up(inclusive_scan(tile, value, op, &first), 1);
  return LANE % TILE_TYPE::width ? before : first;
}

template <class Group, class T, class Size>
void memcpy_async(const Group& group, T* target, const void* source, Size bytes) {
  __cl_copy_async<__cl_alignment<T, Size>>(target, source, bytes, group.thread_rank(), group.size());
  __cl_async_commit();
}
template <class Group, class T, class Size, class Other>
void memcpy_async(const Group& group, T* target, Size room, const T* source, Other count) {
  size_t bytes = __cl_min((size_t)room, (size_t)count) * sizeof(T);
  __cl_copy_async<__cl_alignment<T, Size>>(target, source, bytes, group.thread_rank(), group.size());
  __cl_async_commit();
}
template <unsigned Newest, class Group> void wait_prior(const Group& group) {
  __cl_async_wait(Newest);
  group.sync();
}
template <class Group> void wait(const Group& group) { wait_prior<0>(group); }

}  // namespace cooperative_groups
