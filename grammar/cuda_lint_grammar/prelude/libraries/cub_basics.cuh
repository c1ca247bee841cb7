// CUB's function objects and helpers, and what its primitives are built from.
// provides cub: Sum Min Max ArgMin ArgMax (In)?[Ee]quality KeyValuePair NullType Uninitialized Int2Type Log2 PowerOfTwo
// provides cub: LaneId WarpId RowMajorTid LaneMask\w+ CTA_SYNC WARP_\w+ Shuffle(Up|Down|Index) BFE DivideAndRoundUp
// provides cub: Thread(Load|Store|Reduce) Cache(Load|Store)Modifier (LOAD|STORE)_\w+ Traits FpLimits DoubleBuffer
// provides cub: CacheModifiedInputIterator NumericTraits
// provides cub: __cl_(segment_mask|scan_lanes|reduce_lanes|private|cover) WarpMask BlockRakingLayout

namespace cub {

#define FUNCTOR(name, ...) struct name { \
    template <class T, class U> auto operator()(const T a, const U b) const { return __VA_ARGS__; } \
  };
FUNCTOR(Sum, a + b) FUNCTOR(Min, b < a ? b : a) FUNCTOR(Max, a < b ? b : a)
FUNCTOR(Equality, a == b) FUNCTOR(Inequality, a != b)
FUNCTOR(ArgMin, b.value < a.value || (b.value == a.value && b.key < a.key) ? b : a)
FUNCTOR(ArgMax, b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a)

template <class K, class V> struct KeyValuePair {
  typedef K Key;
  typedef V Value;
  K key;
  V value;
};
struct NullType {};
template <class T> struct Uninitialized {
  union { T item; };
  T& Alias() { return item; }
};
template <class T> struct DoubleBuffer {
  T* d_buffers[2];
  int selector = 0;
  DoubleBuffer(T* current = nullptr, T* other = nullptr) : d_buffers{current, other} {}
  T* Current() { return d_buffers[selector]; }
  T* Alternate() { return d_buffers[selector ^ 1]; }
};
template <int N> struct Int2Type { static constexpr int VALUE = N; };
template <int N> struct Log2 : Int2Type<std::bit_width(N - 1)> {};
template <int N> struct PowerOfTwo : Int2Type<(N & N - 1) == 0> {};
template <class T> struct Traits {
  typedef std::make_unsigned_t<T> UnsignedBits;
  static constexpr UnsignedBits HIGH_BIT = UnsignedBits(1) << 8 * sizeof(T) - 1;
  // To and from bits that are in the order of the values.
  static UnsignedBits TwiddleIn(UnsignedBits bits) {
    if constexpr (std::is_integral_v<T>) return std::is_signed_v<T> ? bits ^ HIGH_BIT : bits;
    else return bits & HIGH_BIT ? ~bits : bits ^ HIGH_BIT;
  }
  static UnsignedBits TwiddleOut(UnsignedBits bits) {
    if constexpr (std::is_integral_v<T>) return TwiddleIn(bits);
    else return bits & HIGH_BIT ? bits ^ HIGH_BIT : ~bits;
  }
  static constexpr T Max() { return std::numeric_limits<T>::max(); }
  static constexpr T Lowest() { return std::numeric_limits<T>::lowest(); }
};
template <class T> using FpLimits = Traits<T>;
template <class T> using NumericTraits = Traits<T>;

unsigned LaneId() { return __cl_lane(); }
unsigned WarpId() { return __cl_rank() / 32; }
int RowMajorTid(int, int, int) { return __cl_rank(); }
unsigned LaneMaskLt() { return __ptx_lanemask_lt(); }
unsigned LaneMaskLe() { return __ptx_lanemask_le(); }
unsigned LaneMaskGt() { return __ptx_lanemask_gt(); }
unsigned LaneMaskGe() { return __ptx_lanemask_ge(); }
void CTA_SYNC() { __cl_barrier(); }
void WARP_SYNC(unsigned mask) { __cl_warp_barrier(mask); }
int WARP_ANY(int predicate, unsigned mask) { return __any_sync(mask, predicate); }
int WARP_ALL(int predicate, unsigned mask) { return __all_sync(mask, predicate); }
int WARP_BALLOT(int predicate, unsigned mask) { return __ballot_sync(mask, predicate); }
template <class T> unsigned BFE(T bits, unsigned start, unsigned length) { return bits >> start & (1ul << length) - 1; }
template <class A, class B> constexpr A DivideAndRoundUp(A a, B b) { return a / b + (a % b != 0); }

#define LANE __cl_lane()
template <int Width, class T> T ShuffleUp(const T value, int n, int first, unsigned mask) {
  return __cl_exchange(mask, value, (int)(LANE % Width) - n >= first ? LANE - n : LANE);
}
template <int Width, class T> T ShuffleDown(const T value, int n, int last, unsigned mask) {
  return __cl_exchange(mask, value, (int)(LANE % Width) + n <= last ? LANE + n : LANE);
}
template <int Width, class T> T ShuffleIndex(const T value, int lane, unsigned mask) {
  return __cl_exchange(mask, value, LANE / Width * Width + lane % Width);
}

enum CacheLoadModifier { LOAD_DEFAULT, LOAD_CA, LOAD_CG, LOAD_CS, LOAD_CV, LOAD_LDG, LOAD_VOLATILE };
enum CacheStoreModifier { STORE_DEFAULT, STORE_WB, STORE_CG, STORE_CS, STORE_WT, STORE_VOLATILE };
template <CacheLoadModifier How, class T> T ThreadLoad(const T* pointer) {
  if constexpr (How == LOAD_CV || How == LOAD_VOLATILE) return *(const volatile T*)pointer;
  else return *pointer;
}
template <CacheStoreModifier How, class T, class U> void ThreadStore(T* pointer, U value) {
  if constexpr (How == STORE_VOLATILE) *(volatile T*)pointer = value;
  else *pointer = value;
}
template <CacheLoadModifier How, class T, class Offset = ptrdiff_t> struct CacheModifiedInputIterator {
  typedef T value_type;
  const T* ptr;
  CacheModifiedInputIterator(const T* pointer) : ptr(pointer) {}
  T operator*() const { return ThreadLoad<How>(ptr); }
  template <class Distance> T operator[](Distance at) const { return ThreadLoad<How>(ptr + at); }
  template <class Distance> CacheModifiedInputIterator operator+(Distance distance) const { return ptr + distance; }
};
template <int N, class T, class Op> T ThreadReduce(const T (&items)[N], Op op) {
  T result = items[0];
  for (constexpr int at : N - 1) result = op(result, items[at + 1]);
  return result;
}

// A cell for each thread, in segments that the threads of one warp go through. Even segments are padded.
template <class T, int Threads> struct BlockRakingLayout {
  static constexpr int SHARED_ELEMENTS = Threads, MAX_RAKING_THREADS = Threads < 32 ? Threads : 32;
  static constexpr int SEGMENT_LENGTH = DivideAndRoundUp(Threads, MAX_RAKING_THREADS);
  static constexpr int RAKING_THREADS = DivideAndRoundUp(Threads, SEGMENT_LENGTH);
  static constexpr bool USE_SEGMENT_PADDING = SEGMENT_LENGTH % 2 == 0 && SEGMENT_LENGTH > 2;
  static constexpr bool UNGUARDED = Threads % RAKING_THREADS == 0;
  static constexpr int STRIDE = SEGMENT_LENGTH + USE_SEGMENT_PADDING, GRID_ELEMENTS = RAKING_THREADS * STRIDE;
  struct alignas(16) TempStorage { union { T cells[GRID_ELEMENTS]; }; };
  static T* PlacementPtr(TempStorage& grid, unsigned thread) {
    return grid.cells + thread + (USE_SEGMENT_PADDING ? thread / SEGMENT_LENGTH : 0);
  }
  static T* RakingPtr(TempStorage& grid, unsigned thread) { return grid.cells + thread * STRIDE; }
};

// Writes the last bytes that CUB's own primitive would, where ours needs fewer, so that too small a storage shows.
template <size_t Bytes> void __cl_cover(void* storage, unsigned rank) {
  if (rank < Bytes) ((char*)storage)[Bytes - 1 - rank] = 0;
}

// The storage of a primitive that is given none.
template <class Storage> Storage& __cl_private() { __shared__ Storage storage; return storage; }

template <int Width> unsigned __cl_segment_mask() {
  return Width == 32 ? 0xffffffff : (1u << Width) - 1 << LANE / Width * Width;
}
template <int Width> unsigned WarpMask(unsigned warp) {
  return Width == 32 ? 0xffffffff : (1u << Width) - 1 << (PowerOfTwo<Width>::VALUE ? warp * Width : 0);
}
template <int Width, class T, class Op> T __cl_scan_lanes(T value, Op op) {
  for (constexpr int level : Log2<Width>::VALUE) {
    T before = ShuffleUp<Width>(value, 1 << level, 0, __cl_segment_mask<Width>());
    if (LANE % Width >= 1 << level) value = op(before, value);
  }
  return value;
}
// The first lane of each segment gets the result, of that segment's first `valid` lanes. `Most` bounds `valid`.
template <int Width, int Most = Width, class T, class Op> T __cl_reduce_lanes(T value, Op op, int valid) {
  for (constexpr int level : Log2<Most>::VALUE) {
    T after = ShuffleDown<Width>(value, 1 << level, valid - 1, __cl_segment_mask<Width>());
    if ((int)(LANE % Width) + (1 << level) < valid) value = op(value, after);
  }
  return value;
}

}  // namespace cub
