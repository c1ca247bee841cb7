// CUTLASS's numbers and arrays, which kernels that use no more of it often borrow. Its collectives have no model.
// provides cutlass: (half|bfloat16|float_e4m3|float_e5m2)_t (Aligned)?Array Numeric(Array)?Converter sizeof_bits
// provides cutlass: FloatRoundStyle ceil_div round_up

namespace cutlass {

typedef __half half_t;
typedef __nv_bfloat16 bfloat16_t;
typedef __nv_fp8_e4m3 float_e4m3_t;
typedef __nv_fp8_e5m2 float_e5m2_t;
template <class T> struct sizeof_bits { static constexpr int value = 8 * sizeof(T); };
using ::cuda::ceil_div, ::cuda::round_up;

template <class T, int N, bool = true> struct Array {
  typedef T Element;
  typedef T value_type;
  static constexpr int kElements = N;
  T items[N];
  T& operator[](size_t at) { return items[at]; }
  const T& operator[](size_t at) const { return items[at]; }
  T& at(size_t at) { return items[at]; }
  const T& at(size_t at) const { return items[at]; }
  T* data() { return items; }
  const T* data() const { return items; }
  static constexpr size_t size() { return N; }
  void fill(const T value) { for (constexpr int at : N) items[at] = value; }
  void clear() { fill(T(0)); }
};
template <class T, int N, int Align = sizeof(T) * N> struct alignas(Align) AlignedArray : Array<T, N> {};

enum class FloatRoundStyle { round_to_nearest };
#define ROUNDED FloatRoundStyle = FloatRoundStyle::round_to_nearest
template <class To, class From, ROUNDED> struct NumericConverter {
  static To convert(const From value) { return To(value); }
  To operator()(const From value) const { return To(value); }
};
template <class To, class From, int N, ROUNDED> struct NumericArrayConverter {
  typedef Array<To, N> result_type;
  typedef Array<From, N> source_type;
  static result_type convert(const source_type& values) {
    result_type result;
    for (constexpr int at : N) result.items[at] = To(values.items[at]);
    return result;
  }
  result_type operator()(const source_type& values) const { return convert(values); }
};

}  // namespace cutlass
