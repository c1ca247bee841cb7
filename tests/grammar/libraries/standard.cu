// The standard library and Thrust's small types.
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/complex>
#include <cuda/std/limits>
#include <cuda/std/optional>
#include <cuda/std/span>
#include <cuda/std/tuple>
#include <cuda/cmath>
#include <cuda/functional>
#include <algorithm>
#include <cuComplex.h>
#include <numeric>
#include <thrust/device_ptr.h>
#include <thrust/pair.h>
namespace s = cuda::std;

struct Base {};
struct Derived : Base { int x; };
enum class Small : short {};
template <size_t... Is> __device__ int digits(s::index_sequence<Is...>) {
  int n = 0; ((n = n * 10 + Is), ...); return n;
}

__global__ void traits() {
  assert((s::is_same_v<s::decay_t<const int&>, int> && s::is_same<s::decay_t<int[2]>, int*>::value));
  assert((s::is_same_v<s::make_unsigned_t<short>, unsigned short> &&
         s::is_same_v<s::common_type_t<int, float>, float>));
  assert((s::is_base_of_v<Base, Derived> && !s::is_convertible_v<Base, int> && s::is_convertible_v<int, float>));
  assert((s::is_enum_v<Small> && sizeof(s::underlying_type_t<Small>) == 2 && s::is_empty_v<Base> &&
         s::is_class_v<Base>));
  assert((s::is_signed_v<float> && !s::is_integral_v<float> && s::is_pointer_v<int* const> &&
         s::extent_v<int[3]> == 3));
  assert((s::conjunction_v<s::true_type, s::negation<s::false_type>> && s::is_lvalue_reference_v<int&>));
  assert((s::integral_constant<int, 3>{} + s::integral_constant<int, 4>{}() == 7));
  assert(digits(s::make_index_sequence<4>()) == 123 && s::make_index_sequence<300>::size() == 300);
  using limits = s::numeric_limits<short>;
  assert(limits::max() == 32767 && limits::lowest() == -32768 && !limits::epsilon() && !limits::infinity());
  assert(s::numeric_limits<unsigned long>::max() == ~0ul && s::numeric_limits<float>::lowest() == -FLT_MAX);
}

__global__ void numbers() {
  int three = 3;
  assert(std::min({5, three, 4}) == 3 && std::max({1, 9, three}) == 9 && std::clamp(7, 0, three) == 3);
  assert(std::min(1, 2, std::greater<>()) == 2 && std::max(1, 2, std::greater<int>()) == 1);
  assert(std::gcd(12, 18) == 6 && std::lcm(4, 6) == 12 && std::lerp(1.f, 3.f, 0.5f) == 2 && std::fabs(-2.f) == 2);
  assert(s::bit_ceil(5u) == 8 && s::bit_floor(5u) == 4 && s::countr_zero(8u) == 3 && s::countl_zero(1u) == 31);
  assert(s::has_single_bit(8u) && s::bit_cast<int>(1.f) == 0x3f800000 && s::bit_cast<short2>(0x20001).y == 2);
  assert(cuda::ceil_div(7, 2) == 4 && cuda::round_up(7, 4) == 8 && cuda::round_down(7, 4) == 4);
  assert(cuda::maximum<>()(1, 2) == 2 && cuda::minimum<int>()(1, 2) == 1 && s::negate<>()(s::identity()(1)) == -1);
}

__device__ s::tuple<int, float, char> triple() { return {1, 2.5f, 'c'}; }
__device__ s::optional<int> halved(int x) { if (x % 2) return s::nullopt; return x / 2; }

__global__ void tuples() {
  auto [a, b, c] = triple();
  assert(a == 1 && b == 2.5f && c == 'c' && s::get<2>(triple()) == 'c' && s::tuple_size_v<decltype(triple())> == 3);
  s::tie(a, s::ignore, c) = s::make_tuple(7, 0.f, 'd');
  s::tie(b, c) = s::make_pair(0.5f, c);
  s::swap(a, s::get<0>(s::forward_as_tuple(a)));
  assert(a == 7 && b == 0.5f && c == 'd' && s::exchange(a, 8) == 7 && *s::addressof(s::as_const(a)) == 8);
  s::pair<long, long> wide = s::make_pair(1, 2);
  thrust::pair<int, int> low{1, 2}, high = thrust::make_pair(1, 3);
  assert(s::get<1>(wide) == 2 && low < high && !(low == high));
  auto add = [](int x, int y) { return x + y; };
  assert(s::apply(add, s::tuple(1, 2)) == 3 && s::invoke(add, s::move(a), s::forward<int>(1)) == 9);
  assert(s::forward<int&>(a) == *s::launder(&a));
}

__global__ void optionals() {
  s::optional<Derived> none;
  s::optional<long> some = 4;
  assert(!none && none == s::nullopt && some != s::nullopt && *some == 4 && s::make_optional(1).has_value());
  assert(halved(6).value() == 3 && halved(5).value_or(-1) == -1);
  none.emplace().x = 3;
  some.reset();
  assert(none->x == 3 && !some.has_value());
}

template <class All> __device__ int digits_of(All& all) {
  int n = 0;
  for (auto at = all.rbegin(); at != all.rend(); ++at) n = 10 * n + *at;
  return n + all.front() - all.back() + *(all.end() - 1) - *all.begin() + all.data()[0] - all.at(0) + all.empty();
}

__global__ void sequences() {
  s::array values{1, 2, 3};
  s::array<int, 2> filled;
  filled.fill(4);
  auto [first, second] = filled;
  int raw[] = {5, 6}, sum = 0;
  s::span<int> whole(values), part = whole.subspan(1), plain(raw), nothing;
  for (int each : part) sum += each;
  assert(digits_of(values) == 321 && sum == 5 && plain[1] == 6 && nothing.empty() && first + s::get<1>(filled) == 8);
  assert(s::size(raw) + s::size(values) == 5 && s::end(raw) - s::begin(raw) == 2 && *s::data(raw) == 5);
  auto back = values.rbegin();
  assert(*back++ == 3 && back[1] == 1 && back + 2 == values.rend());
  thrust::device_ptr<int> pointer = thrust::device_pointer_cast(raw);
  assert(*thrust::raw_pointer_cast(pointer + 1) == 6 && pointer[0] == *pointer && (pointer + 1) - pointer == 1);
  assert(thrust::raw_pointer_cast(pointer.get()) == raw);
}

__global__ void complex_numbers() {
  typedef s::complex<float> C;
  C a(1, 2), b(3, -1);
  a *= b;
  assert(a == C(5, 5) && a / b == C(1, 2) && (2.f * -a * 2.f / 4.f + 1.f).real() == -4 && conj(a) != a);
  a.real(3);
  a.imag(4);
  s::complex<double> wide = a;
  assert(abs(wide) == 5 && real(a) + imag(a) + a.imag() == 11 && arg(C(1)) == 0 && exp(C(0)) == C(1));
  cuComplex c = cuCdivf(cuCfmaf(make_cuComplex(1, 2), make_cuComplex(3, -1), make_cuComplex(-1, 3)), {0, 2});
  assert(cuCrealf(c) == 4 && cuCimagf(cuConjf(c)) == 2);
}

constexpr size_t largest(std::initializer_list<size_t> sizes) { return std::max(sizes); }

__global__ void storage_and_extremes() {
  std::aligned_storage_t<largest({4, 12, 8}), 4> room;
  int items[] = {3, 1, 2};
  assert(sizeof room == 12 && alignof(decltype(room)) == 4 && std::min_element(items, items + 3) == items + 1);
}

struct OwnPair { int first, second; };

__global__ void fast_division_and_contiguous_iterators() {
  cuda::fast_mod_div<unsigned> seven(7);
  assert(30u / seven == 4 && 30u % seven == 2);
  OwnPair both{1, 2};
  thrust::get<1>(both) = 5;
  assert(thrust::get<0>(both) == 1 && thrust::raw_reference_cast(both.second) == 5);
  assert(thrust::is_contiguous_iterator_v<int*> && !thrust::is_contiguous_iterator_v<OwnPair>);
}
