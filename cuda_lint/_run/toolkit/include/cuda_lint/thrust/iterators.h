// Thrust's pointers and iterators on the host. The device's twins are in the prelude, or in `../device/algorithms.cuh`.
#pragma once
#include "basics.h"

namespace thrust {

template <class T> struct device_ptr;

// One element in the device's memory. Each read and write is a copy.
template <class T> class device_reference {
  typedef std::remove_const_t<T> Value;
  T* place;

 public:
  explicit device_reference(T* place) : place(place) {}
  device_reference(const device_reference&) = default;
  operator Value() const {
    alignas(Value) unsigned char bytes[sizeof(Value)];
    __cl::transfer(bytes, place, sizeof bytes, cudaMemcpyDeviceToHost);
    return *(Value*)bytes;
  }
  const device_reference& operator=(const Value& value) const {
    __cl::transfer(place, &value, sizeof value, cudaMemcpyHostToDevice);
    return *this;
  }
  const device_reference& operator=(const device_reference& other) const { return *this = Value(other); }
  device_ptr<T> operator&() const { return device_ptr<T>(place); }
#define __CL_UPDATE(symbol) \
  const device_reference& operator symbol##=(const Value& by) const { return *this = Value(Value(*this) symbol by); }
  __CL_UPDATE(+) __CL_UPDATE(-) __CL_UPDATE(*) __CL_UPDATE(/) __CL_UPDATE(&) __CL_UPDATE(|) __CL_UPDATE(^)
  const device_reference& operator++() const { return *this += 1; }
  const device_reference& operator--() const { return *this -= 1; }
  Value operator++(int) const { return Value(++*this) - 1; }
  Value operator--(int) const { return Value(--*this) + 1; }
  friend std::ostream& operator<<(std::ostream& out, const device_reference& element) { return out << Value(element); }
};

template <class T> struct device_ptr : __cl::Iterator<std::remove_const_t<T>, __cl::DEVICE, device_reference<T>> {
  T* address;
  device_ptr(std::nullptr_t = nullptr) : address(nullptr) {}
  explicit device_ptr(T* address) : address(address) {}
  template <class U, class = std::enable_if_t<std::is_convertible<U*, T*>::value>>
  device_ptr(device_ptr<U> other) : address(other.address) {}
  T* get() const { return address; }
  explicit operator bool() const { return address; }
  device_reference<T> operator[](long at) const { return device_reference<T>(address + at); }
  __CL_ITERATOR(device_ptr, address += step, address - other.address)
};
template <class T> T* raw_pointer_cast(T* pointer) { return pointer; }
template <class T> T* raw_pointer_cast(device_ptr<T> pointer) { return pointer.get(); }
template <class T> device_ptr<T> device_pointer_cast(T* pointer) { return device_ptr<T>(pointer); }

template <class T> device_ptr<T> device_malloc(size_t count) {
  T* made;
  __cl::require(cudaMalloc(&made, count * sizeof(T)));
  return device_ptr<T>(made);
}
template <class T> void device_free(device_ptr<T> pointer) { __cl::require(cudaFree(pointer.get())); }

template <class T, class... Options> struct counting_iterator : __cl::Iterator<T, __cl::EITHER> {
  T first;
  explicit counting_iterator(T first = T()) : first(first) {}
  T operator[](long at) const { return first + at; }
  __CL_ITERATOR(counting_iterator, first += step, first - other.first)
};
template <class T> counting_iterator<T> make_counting_iterator(T first) { return counting_iterator<T>(first); }

template <class T, class... Options> struct constant_iterator : __cl::Iterator<T, __cl::EITHER> {
  T value;
  long index;
  constant_iterator(T value, long index = 0) : value(value), index(index) {}
  T operator[](long) const { return value; }
  __CL_ITERATOR(constant_iterator, index += step, index - other.index)
};
template <class T> constant_iterator<T> make_constant_iterator(T value) { return value; }

template <class F, class Base, class... Options> struct transform_iterator {
  typedef std::random_access_iterator_tag iterator_category;
  typedef typename __cl::ResultOf<F, __cl::ValueOf<Base>>::type value_type, reference;
  typedef void pointer;
  static constexpr __cl::Side side = __cl::SideOf<Base>::value;
  Base base;
  mutable F function;
  transform_iterator(Base base, F function = F()) : base(base), function(function) {}
  auto operator[](long at) const { return function(__cl::ValueOf<Base>(base[at])); }
  __CL_ITERATOR(transform_iterator, base += step, base - other.base)
};
template <class Base, class F> transform_iterator<F, Base> make_transform_iterator(Base base, F f) { return {base, f}; }

}  // namespace thrust

#include "../device/algorithms.cuh"

namespace __cl {

template <class Value> struct Traits : Iterator<Value, EITHER> { typedef long difference_type; };
template <class... Its> struct SideOf<thrust::zip_iterator<thrust::tuple<Its...>>> {
  static constexpr Side value = together(SideOf<Its>::value...);
};
template <class Base, class Indices> struct SideOf<thrust::permutation_iterator<Base, Indices>> : SideOf<Base> {};
template <class Base> struct SideOf<thrust::reverse_iterator<Base>> : SideOf<Base> {};
template <class T> struct SideOf<thrust::discard_iterator<T>> { static constexpr Side value = EITHER; };

}  // namespace __cl

namespace std {

template <class... Its> struct iterator_traits<thrust::zip_iterator<thrust::tuple<Its...>>>
    : __cl::Traits<thrust::tuple<__cl::ValueOf<Its>...>> {};
template <class Base, class Indices> struct iterator_traits<thrust::permutation_iterator<Base, Indices>>
    : __cl::Traits<__cl::ValueOf<Base>> {};
template <class Base> struct iterator_traits<thrust::reverse_iterator<Base>>
    : __cl::Traits<__cl::ValueOf<Base>> {};
template <class T> struct iterator_traits<thrust::discard_iterator<T>> : __cl::Traits<__cl::Nothing> {};

}  // namespace std

namespace thrust {

template <class... Its> zip_iterator<tuple<Its...>> make_zip_iterator(tuple<Its...> all) { return all; }
template <class... Its> zip_iterator<tuple<Its...>> make_zip_iterator(Its... each) { return tuple<Its...>(each...); }
template <class Base, class Indices>
permutation_iterator<Base, Indices> make_permutation_iterator(Base base, Indices indices) { return {base, indices}; }
template <class Base> reverse_iterator<Base> make_reverse_iterator(Base end) { return reverse_iterator<Base>(end); }
inline discard_iterator<> make_discard_iterator(long at = 0) { return discard_iterator<>(at); }

}  // namespace thrust
