// Thrust's small types, and its vectors as far as launches depend on them. Its algorithms are calls out of sight.
// provides thrust: pair make_pair tuple make_tuple get tie swap min max complex real imag conj norm arg polar abs exp
// provides thrust: plus minus multiplies divides negate (less|greater)(_equal)? (not_)?equal_to minimum maximum
// provides thrust: device_ptr (raw|device)_pointer_cast (host|device|universal)_vector
// provides thrust: is_contiguous_iterator(_v)? raw_reference_cast

namespace thrust {

using std::pair, std::make_pair, std::tuple, std::make_tuple, std::get, std::tie, std::swap, std::min, std::max;
using std::complex, std::real, std::imag, std::conj, std::norm, std::arg, std::polar, std::abs, std::exp;
using std::plus, std::minus, std::multiplies, std::divides, std::negate, std::less, std::greater, std::less_equal;
using std::greater_equal, std::equal_to, std::not_equal_to, ::cuda::minimum, ::cuda::maximum;

// A project may teach `get` its own pairs.
template <size_t I, class P, class = decltype(P::first), class = decltype(P::second)> constexpr auto& get(P& both) {
  if constexpr (I == 0) return both.first;
  else return both.second;
}

template <class T> struct device_ptr {
  T* pointer;
  explicit device_ptr(T* pointer = nullptr) : pointer(pointer) {}
  T* get() const { return pointer; }
  T& operator*() const { return *pointer; }
  T& operator[](long at) const { return pointer[at]; }
  device_ptr operator+(long distance) const { return device_ptr(pointer + distance); }
  device_ptr operator-(long distance) const { return device_ptr(pointer - distance); }
  device_ptr& operator+=(long distance) { pointer += distance; return *this; }
  long operator-(device_ptr other) const { return pointer - other.pointer; }
};
template <class T> T* raw_pointer_cast(T* pointer) { return pointer; }
template <class T> T* raw_pointer_cast(device_ptr<T> pointer) { return pointer.pointer; }
template <class T> device_ptr<T> device_pointer_cast(T* pointer) { return device_ptr<T>(pointer); }
template <class T> T& raw_reference_cast(T& reference) { return reference; }
template <class It> struct is_contiguous_iterator : std::is_pointer<It> {};
template <class T> struct is_contiguous_iterator<device_ptr<T>> : std::true_type {};
template <class It> constexpr bool is_contiguous_iterator_v = is_contiguous_iterator<It>::value;

template <class T, class Allocator = void> using host_vector = std::vector<T, Allocator>;
template <class T, class Allocator = void> struct device_vector : std::vector<T, device_ptr<T>> {
  using std::vector<T, device_ptr<T>>::vector;
  device_vector(const std::vector<T>& other) : std::vector<T, device_ptr<T>>(other.size()) {}
  device_ptr<T> data() const { return device_ptr<T>(this->items); }
};
template <class T, class Allocator = void> using universal_vector = device_vector<T>;

}  // namespace thrust
