// Warp matrix functions. Loads and stores touch exactly the tile's bytes, which the lanes share in wide pieces.
// The elements are then dealt out among the lanes as on an H100.
// provides nvcuda::wmma: matrix_[ab] accumulator (mem_)?(row|col)_major layout_t fragment \w+_sync fill_fragment
// provides nvcuda::wmma: __float_to_tf32 __cl_\w+
// provides: __ptx_wmma_\w+
// provides nvcuda::wmma::precision: tf32
// provides nvcuda::wmma::experimental: bmma(BitOp|AccumulateOp)\w*
// provides nvcuda::wmma::experimental::precision: u4 s4 b1

namespace nvcuda::wmma {

struct matrix_a {};
struct matrix_b {};
struct accumulator {};
struct row_major {};
struct col_major {};
enum layout_t { mem_row_major, mem_col_major };
namespace precision { struct tf32 {}; }
namespace experimental {
namespace precision { struct u4 {}; struct s4 {}; struct b1 {}; }
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

// `number` is the type's place in the IR's list of elements.
template <class T> struct __cl_element;
#define ELEMENT(Name, T, width, place) \
  template <> struct __cl_element<Name> { typedef T type; static constexpr int bits = width, number = place; };
#define PLAIN(T, place) ELEMENT(T, T, 8 * sizeof(T), place)
ELEMENT(experimental::precision::b1, unsigned, 1, 0) ELEMENT(experimental::precision::s4, int, 4, 1)
ELEMENT(experimental::precision::u4, unsigned, 4, 2) ELEMENT(precision::tf32, float, 32, 9)
PLAIN(signed char, 3) PLAIN(unsigned char, 4) PLAIN(__half, 7) PLAIN(__nv_bfloat16, 8)
PLAIN(float, 10) PLAIN(int, 11) PLAIN(double, 12)

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  typedef typename __cl_element<T>::type element_type, storage_element_type;
  static constexpr int role = std::is_same_v<Use, matrix_a> ? 0 : std::is_same_v<Use, matrix_b> ? 1 : 2;
  static constexpr int m = M, n = N, k = K, rows = role == 1 ? K : M, columns = role == 0 ? K : N;
  static constexpr int bits = __cl_element<T>::bits, element = __cl_element<T>::number;
  static constexpr int num_elements = role < 2 && std::is_same_v<T, __half> ? 16 : rows * columns / 32;
  static constexpr int num_storage_elements = num_elements * bits / 8 / sizeof(element_type);
  static constexpr int lane_bytes = rows * columns * bits / 8 / 32;
  alignas(4) element_type x[num_storage_elements];
};

template <int Bytes> struct __cl_piece { unsigned words[Bytes / 4]; };

// Where a lane's piece is. The pieces are numbered along the rows as they lie in memory, each of `length` elements.
template <class F, int Bytes>
const char* __cl_place(const void* tile, unsigned stride, unsigned length, unsigned step) {
  unsigned number = 32 * step + __cl_lane(), in_row = length * F::bits / 8 / Bytes;
  return (const char*)tile + number / in_row * (stride * F::bits / 8) + number % in_row * Bytes;
}
template <class F> constexpr int __cl_piece_bytes = min(min(F::lane_bytes, 16), min(F::rows, F::columns) * F::bits / 8);
template <class F> constexpr int __cl_pieces = F::lane_bytes / (F::bits < 8 ? 4 : __cl_piece_bytes<F>);
#define PIECE(F) __cl_piece<F::lane_bytes / __cl_pieces<F>>
#define PLACE(F, by_rows) \
  *(PIECE(F)*)__cl_place<F, F::lane_bytes / __cl_pieces<F>>(tile, stride, (by_rows) ? F::columns : F::rows, step)

#define ARRANGE(F, by_rows, is_store) \
  __cl_arrange(&values, F::role, F::m, F::n, F::k, F::element, by_rows, sizeof(PIECE(F)), sizeof(F), is_store)

template <class F> void __cl_require_layout(const void* tile, unsigned stride) {
  __cl_require_aligned(tile, 16);  // the manual asks for 32, but NVIDIA's own samples do not keep to that
  __cl_require_pitch(tile, stride * F::bits / 8, 16);
}

template <bool ByRows, class F> void __cl_load(F& values, const void* tile, unsigned stride) {
  __cl_require_layout<F>(tile, stride);
  __cl_warp_barrier(0xffffffff);
  for (constexpr int step : __cl_pieces<F>) ((PIECE(F)*)values.x)[step] = PLACE(F, ByRows);
  __cl_warp_barrier(0xffffffff);
  ARRANGE(F, ByRows, false);
}
template <class Use, int M, int N, int K, class T, class Layout>
void load_matrix_sync(fragment<Use, M, N, K, T, Layout>& values, const void* tile, unsigned stride) {
  __cl_load<std::is_same_v<Layout, row_major>>(values, tile, stride);
}
template <class F> void load_matrix_sync(F& values, const void* tile, unsigned stride, layout_t layout) {
  if (layout == mem_row_major) __cl_load<true>(values, tile, stride);
  else __cl_load<false>(values, tile, stride);
}
template <class F> void store_matrix_sync(void* tile, const F& stored, unsigned stride, layout_t layout) {
  F values = stored;
  __cl_require_layout<F>(tile, stride);
  __cl_warp_barrier(0xffffffff);
  if (layout == mem_row_major) ARRANGE(F, true, true);
  else ARRANGE(F, false, true);
  for (constexpr int step : __cl_pieces<F>) PLACE(F, layout == mem_row_major) = ((PIECE(F)*)values.x)[step];
  __cl_warp_barrier(0xffffffff);
}

template <class F, class T> void fill_fragment(F& values, T value) {
  typename F::element_type converted = value;
  for (constexpr int at : F::num_storage_elements) values.x[at] = converted;
}
#define PRODUCT(saturates, xors) \
  __cl_product(D::m, D::n, D::k, A::element, B::element, C::element, D::element, saturates, xors, &a, &b, &c, &d)
template <class D, class A, class B, class C>
void mma_sync(D& d, const A& a, const B& b, const C& c, bool saturates = false) {
  if (D::element == __cl_element<int>::number && saturates) PRODUCT(true, false);
  else PRODUCT(false, false);
}
template <class D, class A, class B, class C>
void bmma_sync(D& d, const A& a, const B& b, const C& c, int op = experimental::bmmaBitOpXOR, ...) {
  if (op == experimental::bmmaBitOpXOR) PRODUCT(false, true);
  else PRODUCT(false, false);
}
float __float_to_tf32(float x) { return __cl_bits<float>(__cl_bits<unsigned>(x) + 0x1000 & 0xffffe000); }

}  // namespace nvcuda::wmma

// PTX's own instructions, on their registers laid side by side.
#define WMMA nvcuda::wmma
#define AS(registers, Use, ...) *(WMMA::fragment<WMMA::Use, 16, 16, 16, __VA_ARGS__>*)registers
#define MOVE(name) void __ptx_wmma_##name(void* x, void* tile, unsigned stride = 16)
#define INPUT(role, layout, t, T) MOVE(load_##role##_##layout##_m16n16k16_##t) { \
    WMMA::load_matrix_sync(AS(x, matrix_##role, T, WMMA::layout##_major), tile, stride); \
  }
#define SUMS(layout, t, T) \
  MOVE(load_c_##layout##_m16n16k16_##t) { \
    WMMA::load_matrix_sync(AS(x, accumulator, T), tile, stride, WMMA::mem_##layout##_major); \
  } \
  MOVE(store_d_##layout##_m16n16k16_##t) { \
    WMMA::store_matrix_sync(tile, AS(x, accumulator, T), stride, WMMA::mem_##layout##_major); \
  }
#define LAYOUT(name) \
  INPUT(a, name, f16, __half) INPUT(a, name, bf16, __nv_bfloat16) SUMS(name, f16, __half) \
  INPUT(b, name, f16, __half) INPUT(b, name, bf16, __nv_bfloat16) SUMS(name, f32, float)
LAYOUT(row) LAYOUT(col)
#define MMA(types, T, Sum) void __ptx_wmma_mma_m16n16k16_##types(void* d, void* a, void* b, void* c) { \
    WMMA::mma_sync(AS(d, accumulator, Sum), AS(a, matrix_a, T), AS(b, matrix_b, T), AS(c, accumulator, Sum)); \
  }
MMA(f16_f16, __half, __half) MMA(f32_f32, __half, float) MMA(f32_bf16_bf16_f32, __nv_bfloat16, float)
