// Warp matrix functions. Loads and stores touch exactly the tile's bytes, which the lanes share in wide pieces.
// CUDA leaves it open which lane holds which element, so what is loaded and multiplied is not computed here.
// provides nvcuda::wmma: matrix_[ab] accumulator (mem_)?(row|col)_major layout_t fragment \w+_sync fill_fragment
// provides nvcuda::wmma: __float_to_tf32 __cl_\w+
// provides nvcuda::wmma::precision: tf32
// provides nvcuda::wmma::experimental::precision: u4 s4 b1

namespace nvcuda::wmma {

struct matrix_a {};
struct matrix_b {};
struct accumulator {};
struct row_major {};
struct col_major {};
enum layout_t { mem_row_major, mem_col_major };
namespace precision { struct tf32 {}; }
namespace experimental::precision { struct u4 {}; struct s4 {}; struct b1 {}; }

template <class T> struct __cl_element { typedef T type; static constexpr int bits = 8 * sizeof(T); };
template <> struct __cl_element<precision::tf32> : __cl_element<float> {};
#define PACKED(name, T, width) \
  template <> struct __cl_element<experimental::precision::name> { typedef T type; static constexpr int bits = width; };
PACKED(u4, unsigned, 4) PACKED(s4, int, 4) PACKED(b1, unsigned, 1)

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  typedef typename __cl_element<T>::type element_type, storage_element_type;
  static constexpr bool is_input = !std::is_same_v<Use, accumulator>;
  static constexpr int rows = std::is_same_v<Use, matrix_b> ? K : M, columns = std::is_same_v<Use, matrix_a> ? K : N;
  static constexpr int bits = __cl_element<T>::bits;
  static constexpr int num_elements = is_input && std::is_same_v<T, __half> ? 16 : rows * columns / 32;
  static constexpr int num_storage_elements = num_elements * bits / 8 / sizeof(element_type);
  static constexpr int lane_bytes = rows * columns * bits / 8 / 32;
  element_type x[num_storage_elements];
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

template <class F> void __cl_make_up(F& values) {
  typedef typename F::element_type T;
  T value = __cl_data<T>("a tensor-core fragment", __cl_rank(), blockIdx.x, blockIdx.y);
  for (constexpr int at : F::num_storage_elements) values.x[at] = value;
}

template <class F> void __cl_require_layout(const void* tile, unsigned stride) {
  __cl_require_aligned(tile, 32);
  __cl_require_pitch(tile, stride * F::bits / 8, 16);
}

template <class F> void __cl_load(F& values, const void* tile, unsigned stride, bool by_rows) {
  __cl_require_layout<F>(tile, stride);
  __cl_warp_barrier(0xffffffff);
  for (constexpr int step : __cl_pieces<F>) ((PIECE(F)*)values.x)[step] = PLACE(F, by_rows);
  values.x[F::num_storage_elements - 1] = __cl_data<typename F::element_type>("a tensor-core fragment", __cl_rank());
  __cl_warp_barrier(0xffffffff);
}
template <class Use, int M, int N, int K, class T, class Layout>
void load_matrix_sync(fragment<Use, M, N, K, T, Layout>& values, const void* tile, unsigned stride) {
  __cl_load(values, tile, stride, std::is_same_v<Layout, row_major>);
}
template <class F> void load_matrix_sync(F& values, const void* tile, unsigned stride, layout_t layout) {
  __cl_load(values, tile, stride, layout == mem_row_major);
}
template <class F> void store_matrix_sync(void* tile, const F& values, unsigned stride, layout_t layout) {
  __cl_require_layout<F>(tile, stride);
  __cl_warp_barrier(0xffffffff);
  for (constexpr int step : __cl_pieces<F>) PLACE(F, layout == mem_row_major) = ((PIECE(F)*)values.x)[step];
  __cl_warp_barrier(0xffffffff);
}

template <class F, class T> void fill_fragment(F& values, T value) {
  typename F::element_type converted = value;
  for (constexpr int at : F::num_storage_elements) values.x[at] = converted;
}
template <class D, class A, class B, class C> void mma_sync(D& d, const A&, const B&, const C&, ...) {
  __cl_make_up(d);
}
template <class D, class A, class B, class C> void bmma_sync(D& d, const A&, const B&, const C&, ...) {
  __cl_make_up(d);
}
float __float_to_tf32(float x) { return __cl_bits<float>(__cl_bits<unsigned>(x) + 0x1000 & 0xffffe000); }

}  // namespace nvcuda::wmma
