// Thrust's vectors.
#pragma once
#include "primitives.h"

namespace __cl {

template <Side Where> auto side_named() {
  return side_for(OnDevice{0, true}, std::integral_constant<bool, Where == HOST>());
}
template <class... Ts> auto side_of() { return side_named<together(SideOf<Ts>::value...)>(); }

// The elements of a range on any side, once the host has waited for them.
template <class T, class It> List<T> gathered(It first, It last) {
  const auto side = side_named<SideOf<It>::value == DEVICE ? DEVICE : HOST>();
  List<T> list = fetch_as<T>(side, first, std::distance(first, last));
  finish(side);
  return list;
}

template <class It> using IfIterator = std::enable_if_t<!std::is_arithmetic<It>::value>;
template <class Range> using IfRange = decltype(std::declval<const Range&>().begin());

}  // namespace __cl

namespace thrust {

template <class T, class Allocator = void> struct host_vector : std::vector<__cl::Stored<T>> {
  typedef std::vector<__cl::Stored<T>> Base;
  host_vector() = default;
  explicit host_vector(size_t count) : Base(count) {}
  host_vector(size_t count, const T& value) : Base(count, value) {}
  host_vector(std::initializer_list<T> items) : Base(items.begin(), items.end()) {}
  template <class It, class = __cl::IfIterator<It>>
  host_vector(It first, It last) : Base(__cl::gathered<T>(first, last)) {}
  template <class Range, class = __cl::IfRange<Range>>
  host_vector(const Range& all) : host_vector(all.begin(), all.end()) {}
};

template <class T, class Allocator = void> class device_vector {
  device_ptr<T> start;
  size_t count = 0, room = 0;

  void put(size_t at, const __cl::List<T>& list) {
    reserve(at + list.size());
    __cl::transfer(start.get() + at, list.data(), list.size() * sizeof(T), cudaMemcpyHostToDevice);
    count = at + list.size();
  }

 public:
  typedef T value_type;
  typedef size_t size_type;
  typedef long difference_type;
  typedef device_ptr<T> iterator, pointer;
  typedef device_ptr<const T> const_iterator, const_pointer;
  typedef device_reference<T> reference;

  device_vector() = default;
  explicit device_vector(size_t size, const T& value = T()) { resize(size, value); }
  device_vector(std::initializer_list<T> items) { assign(items.begin(), items.end()); }
  device_vector(const device_vector& other) { assign(other.begin(), other.end()); }
  device_vector(device_vector&& other) noexcept { swap(other); }
  template <class It, class = __cl::IfIterator<It>> device_vector(It first, It last) { assign(first, last); }
  template <class Range, class = __cl::IfRange<Range>> device_vector(const Range& all) {
    assign(all.begin(), all.end());
  }
  ~device_vector() { cudaFree(start.get()); }
  // An assignment keeps the memory where it fits, so pointers into it stay good.
  device_vector& operator=(const device_vector& other) { return assign(other.begin(), other.end()), *this; }
  device_vector& operator=(device_vector&& other) noexcept { return swap(other), *this; }
  template <class Range, class = __cl::IfRange<Range>> device_vector& operator=(const Range& all) {
    return assign(all.begin(), all.end()), *this;
  }

  size_t size() const { return count; }
  size_t capacity() const { return room; }
  bool empty() const { return !count; }
  iterator data() { return start; }
  iterator begin() { return start; }
  iterator end() { return start + count; }
  const_iterator data() const { return start; }
  const_iterator begin() const { return start; }
  const_iterator end() const { return start + count; }
  const_iterator cbegin() const { return begin(); }
  const_iterator cend() const { return end(); }
  reverse_iterator<iterator> rbegin() const { return make_reverse_iterator(start + count); }
  reverse_iterator<iterator> rend() const { return make_reverse_iterator(start); }
  reference operator[](size_t at) const { return start[at]; }
  reference front() const { return start[0]; }
  reference back() const { return start[count - 1]; }

  void swap(device_vector& other) {
    std::swap(start, other.start), std::swap(count, other.count), std::swap(room, other.room);
  }
  void reserve(size_t wanted) {
    if (wanted <= room) return;
    const device_ptr<T> old = start;
    start = device_malloc<T>(room = std::max(wanted, 2 * room));
    __cl::transfer(start.get(), old.get(), count * sizeof(T), cudaMemcpyDeviceToDevice);
    device_free(old);
  }
  void shrink_to_fit() { device_vector(*this).swap(*this); }
  void clear() { count = 0; }
  void pop_back() { --count; }
  void push_back(const T& value) { resize(count + 1, value); }
  void resize(size_t size, const T& value = T()) {
    if (size > count) put(count, __cl::List<T>(size - count, value));
    count = size;
  }
  void assign(size_t size, const T& value) { put(0, __cl::List<T>(size, value)); }
  template <class It, class = __cl::IfIterator<It>> void assign(It first, It last) {
    put(0, __cl::gathered<T>(first, last));
  }
  template <class It, class = __cl::IfIterator<It>> void insert(iterator at, It first, It last) {
    __cl::List<T> list = __cl::gathered<T>(first, last);
    for (const auto& each : __cl::gathered<T>(at, end())) list.push_back(each);
    put(at - start, list);
  }
  iterator erase(iterator first, iterator last) { return put(first - start, __cl::gathered<T>(last, end())), first; }
  iterator erase(iterator at) { return erase(at, at + 1); }

  template <class Range, class = __cl::IfRange<Range>> bool operator==(const Range& other) const {
    return __cl::gathered<T>(begin(), end()) == __cl::gathered<T>(other.begin(), other.end());
  }
  template <class Range, class = __cl::IfRange<Range>> bool operator!=(const Range& other) const {
    return !(*this == other);
  }
};
template <class T> bool operator==(const host_vector<T>& a, const device_vector<T>& b) { return b == a; }

}  // namespace thrust
