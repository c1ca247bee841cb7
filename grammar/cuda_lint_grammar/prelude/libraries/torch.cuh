// PyTorch's types and functions for kernels. Tensors stay of unknown type; lowering/frameworks.py knows their pointers.
// provides at: Half BFloat16 (acc|opmath)_type (Default|Restrict)PtrTraits \w*TensorAccessor(32|64)? ceil_div round_up
// provides at: ScalarType k(Byte|Char|Short|Int|Long|Half|Float|Double|Bool|BFloat16) numeric_limits PhiloxCudaState
// provides at::cuda::philox: unpack
// provides at::cuda: ATenCeilDiv warp_size getCurrentDeviceProperties
// provides at::cuda::detail: CUDA_NUM_THREADS GET_BLOCKS
// provides c10: Half BFloat16 complex irange Float8_e(4m3fn|5m2) ScalarType __cl_range
// provides torch: ScalarType Half BFloat16 (Default|Restrict)PtrTraits \w*TensorAccessor(32|64)?
// provides: gpuAtomic(Add|AddNoReturn|Max|Min) WARP_(SHFL\w*|BALLOT|SYNC) THCCeilDiv __cl_scalar_type
// provides: __cl_listed_types

namespace at {

typedef __half Half;
typedef __nv_bfloat16 BFloat16;
template <class T> using opmath_type = std::conditional_t<std::__cl_one_of<T, Half, BFloat16>, float, T>;
template <class T, bool OnDevice> using acc_type = std::conditional_t<std::is_integral_v<T>, long, opmath_type<T>>;
template <class T> constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <class T> constexpr T round_up(T a, T b) { return ceil_div(a, b) * b; }

template <class T> struct numeric_limits : std::numeric_limits<T> {
  typedef std::numeric_limits<T> Limits;
  static constexpr T upper_bound() { return Limits::has_infinity ? Limits::infinity() : Limits::max(); }
  static constexpr T lower_bound() { return Limits::has_infinity ? -Limits::infinity() : Limits::lowest(); }
};
struct PhiloxCudaState { unsigned long seed, offset; };

enum class ScalarType { Byte, Char, Short, Int, Long, Half, Float, Double, Bool = 11, BFloat16 = 15 };
#define KIND(Name) constexpr ScalarType k##Name = ScalarType::Name;
KIND(Byte) KIND(Char) KIND(Short) KIND(Int) KIND(Long) KIND(Half) KIND(Float) KIND(Double) KIND(Bool) KIND(BFloat16)

template <class T> struct DefaultPtrTraits {};
template <class T> struct RestrictPtrTraits {};

// A tensor is taken to be contiguous. Strides that were made up one by one would let its rows overlap.
#define ACCESSES \
  Index size(int axis) const { return sizes[axis]; } \
  Index stride(int axis) const { \
    Index product = 1; \
    for (constexpr int inner : N) if (inner > axis) product *= sizes[inner]; \
    return product; \
  } \
  T* data() const { return pointer; } \
  decltype(auto) operator[](Index at) const { \
    if constexpr (N == 1) return pointer[at]; \
    else return TensorAccessor<T, N - 1, Traits, Index>{pointer + at * stride(0), sizes + 1}; \
  }
#define ACCESSOR template <class T, size_t N, template <class> class Traits = DefaultPtrTraits
ACCESSOR, class Index = long> struct TensorAccessor { T* pointer; const Index* sizes; ACCESSES };
ACCESSOR, class Index = long> struct GenericPackedTensorAccessor { T* pointer; Index sizes[N]; ACCESSES };
ACCESSOR, class Index = long> using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
ACCESSOR> using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int>;
ACCESSOR> using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, long>;

namespace cuda {
template <class T> constexpr T ATenCeilDiv(T a, T b) { return ceil_div(a, b); }
constexpr int warp_size() { return 32; }
cudaDeviceProp* getCurrentDeviceProperties() {
  static cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  return &properties;
}
namespace philox {
std::tuple<uint64_t, uint64_t> unpack(const PhiloxCudaState state) { return {state.seed, state.offset}; }
}  // namespace philox
namespace detail {
constexpr int CUDA_NUM_THREADS = 1024;
constexpr int GET_BLOCKS(long count, long threads = CUDA_NUM_THREADS) { return (count - 1) / threads + 1; }
}  // namespace detail
}  // namespace cuda

}  // namespace at

namespace c10 {

using at::Half, at::BFloat16, at::ScalarType, std::complex;
typedef __nv_fp8_e4m3 Float8_e4m3fn;
typedef __nv_fp8_e5m2 Float8_e5m2;

template <class T> struct __cl_range {
  T from, to;
  __cl_range begin() const { return *this; }
  __cl_range end() const { return *this; }
  T operator*() const { return from; }
  void operator++() { ++from; }
  bool operator!=(const __cl_range&) const { return from < to; }
};
template <class T> __cl_range<T> irange(T to) { return {0, to}; }
template <class U, class T> __cl_range<T> irange(U from, T to) { return {from, to}; }

}  // namespace c10

namespace torch {
using at::Half, at::BFloat16, at::ScalarType, at::DefaultPtrTraits, at::RestrictPtrTraits, at::TensorAccessor;
using at::GenericPackedTensorAccessor, at::PackedTensorAccessor, at::PackedTensorAccessor32, at::PackedTensorAccessor64;
}  // namespace torch

template <at::ScalarType Kind> struct __cl_scalar_type { typedef float type; };
#define STANDS_FOR(Name, T) template <> struct __cl_scalar_type<at::k##Name> { typedef T type; };
STANDS_FOR(Byte, unsigned char) STANDS_FOR(Char, signed char) STANDS_FOR(Short, short) STANDS_FOR(Int, int)
STANDS_FOR(Long, long) STANDS_FOR(Half, __half) STANDS_FOR(Double, double) STANDS_FOR(Bool, bool)
STANDS_FOR(BFloat16, __nv_bfloat16)
template <at::ScalarType First, at::ScalarType... Rest> struct __cl_listed_types {
  typedef typename __cl_scalar_type<First>::type first;
  typedef typename __cl_scalar_type<(First, ..., Rest)>::type last;
};

template <class T, class U> T gpuAtomicAdd(T* address, U value) { return __cl_atomic_add(address, value); }
template <class T, class U> void gpuAtomicAddNoReturn(T* address, U value) { __cl_atomic_add(address, value); }
#define EXTREME(Name, name) template <class T, class U> T gpuAtomic##Name(T* address, U value) { \
    return cuda::atomic_ref<T>(*address).fetch_##name(value, cuda::memory_order_relaxed); \
  }
EXTREME(Max, max) EXTREME(Min, min)
template <class T> constexpr T THCCeilDiv(T a, T b) { return at::ceil_div(a, b); }

#define SHUFFLE(NAME, name) template <class T> T NAME(T value, int n, int width = 32, unsigned mask = 0xffffffff) { \
    return name(mask, value, n, width); \
  }
SHUFFLE(WARP_SHFL, __shfl_sync) SHUFFLE(WARP_SHFL_UP, __shfl_up_sync) SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)
SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)
unsigned WARP_BALLOT(int predicate, unsigned mask = 0xffffffff) { return __ballot_sync(mask, predicate); }
void WARP_SYNC(unsigned mask = 0xffffffff) { __cl_warp_barrier(mask); }
