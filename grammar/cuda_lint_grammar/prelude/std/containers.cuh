// Arrays and spans, and vectors and smart pointers as far as launches depend on them.
// provides std: __cl_count __cl_memory_of
// provides std: initializer_list array span vector unique_ptr shared_ptr reverse_iterator size data begin end

namespace std {

template <class T> struct reverse_iterator {
  T* after;
  constexpr T& operator*() const { return after[-1]; }
  constexpr T& operator[](long at) const { return after[-1 - at]; }
  constexpr reverse_iterator& operator++() { --after; return *this; }
  constexpr reverse_iterator operator++(int) { return {after--}; }
  constexpr reverse_iterator operator+(long distance) const { return {after - distance}; }
  constexpr bool operator==(reverse_iterator other) const { return after == other.after; }
  constexpr bool operator!=(reverse_iterator other) const { return after != other.after; }
};

#define ELEMENTS(T, qualifier) \
  constexpr T& operator[](size_t at) qualifier { return items[at]; } \
  constexpr T& at(size_t at) qualifier { return items[at]; } \
  constexpr T& front() qualifier { return items[0]; } \
  constexpr T& back() qualifier { return items[size() - 1]; } \
  constexpr T* data() qualifier { return items; } \
  constexpr T* begin() qualifier { return items; } \
  constexpr T* end() qualifier { return items + size(); } \
  constexpr reverse_iterator<T> rbegin() qualifier { return {end()}; } \
  constexpr reverse_iterator<T> rend() qualifier { return {begin()}; }
#define SEQUENCE \
  typedef T value_type; \
  typedef size_t size_type; \
  typedef T* iterator; \
  typedef const T* const_iterator; \
  constexpr bool empty() const { return size() == 0; }
#define VIEW \
  T* items; \
  size_t count; \
  constexpr size_t size() const { return count; } \
  SEQUENCE ELEMENTS(T, const)

// The front end fills in both fields.
template <class T> struct initializer_list { VIEW };

template <class T, size_t N> struct array {
  T items[N];
  static constexpr size_t size() { return N; }
  constexpr void fill(T value) { for (constexpr int at : N) items[at] = value; }
  SEQUENCE ELEMENTS(T, ) ELEMENTS(const T, const)
  friend constexpr bool operator==(const array& a, const array& b) {
    for (constexpr int at : N) if (!(a.items[at] == b.items[at])) return false;
    return true;
  }
};
template <class T, class... Rest> array(T, Rest...) -> array<T, 1 + sizeof...(Rest)>;

// One of a fixed extent holds no count.
template <size_t Extent> struct __cl_count {
  constexpr __cl_count(size_t) {}
  constexpr operator size_t() const { return Extent; }
};
template <class T, size_t Extent = dynamic_extent> struct span {
  typedef T element_type;
  static constexpr size_t extent = Extent;
  T* items;
  [[no_unique_address]] conditional_t<Extent == dynamic_extent, size_t, __cl_count<Extent>> count;
  constexpr size_t size() const { return count; }
  SEQUENCE ELEMENTS(T, const)
  constexpr span() : items(nullptr), count(0) {}
  constexpr span(T* items, size_t count) : items(items), count(count) {}
  template <class U> constexpr span(T* items, U* end) : items(items), count(end - items) {}
  template <class U, size_t N> constexpr span(U (&items)[N]) : items(items), count(N) {}
  template <class All, class = decltype(declval<All>().data())>
  constexpr span(All&& all) : items(all.data()), count(all.size()) {}
  constexpr size_t size_bytes() const { return size() * sizeof(T); }
  constexpr span<T> first(size_t most) const { return {items, most}; }
  constexpr span<T> last(size_t most) const { return {items + size() - most, most}; }
  constexpr span<T> subspan(size_t from, size_t most = dynamic_extent) const {
    return {items + from, most == dynamic_extent ? size() - from : most};
  }
  template <size_t N> constexpr span<T, N> first() const { return {items, N}; }
  template <size_t N> constexpr span<T, N> last() const { return {items + size() - N, N}; }
  template <size_t From, size_t N = dynamic_extent> constexpr span<T, N> subspan() const { return subspan(From, N); }
};
template <class T, size_t N> span(T (&)[N]) -> span<T, N>;
template <class T, size_t N> span(array<T, N>&) -> span<T, N>;
template <class T, class End> span(T*, End) -> span<T>;

template <class Allocator> constexpr int __cl_memory_of = __cl_managed;
template <> constexpr int __cl_memory_of<void> = __cl_heap;

// Only a braced list gives it known contents. Code that is out of sight may fill an empty one, so its size is unknown.
// An allocator of the user's may give memory that kernels can use.
template <class T, class Allocator = void> struct vector {
  VIEW
#define CONTENTS __cl_unknown<T*>("the contents of {}")
#define ALLOCATED(size) (T*)__cl_host_allocate((size) * sizeof(T), __cl_memory_of<Allocator>)
  vector() : items(CONTENTS), count(__cl_unknown<size_t>("the size of {}")) {}
  explicit vector(size_t count, ...) : items(ALLOCATED(count)), count(count) {}
  template <class U> vector(U* from, U* to) : items(ALLOCATED(to - from)), count(to - from) {}
  constexpr vector(initializer_list<T> listed) : items(listed.items), count(listed.count) {}
  void resize(size_t size, ...) { items = ALLOCATED(size); count = size; }
  void reserve(size_t) { items = CONTENTS; }
  // It keeps no items, so it hands them to code out of sight. That may empty an object which is moved in.
  template <class U> static void take(remove_reference_t<U>& item) {
    if constexpr (__cl_trait<U>("class")) moved_into_a_vector(item);
    else __cl_host_expose(&item);
  }
#define CHANGES(name) template <class... Ts> void name(Ts&&... given) { \
    (take<Ts>(given), ...); \
    items = CONTENTS; \
    count = __cl_unknown<size_t>("the size after {}"); \
  }
  CHANGES(push_back) CHANGES(emplace_back) CHANGES(pop_back) CHANGES(clear) CHANGES(assign)
};

// An owner only holds its pointer. What its deleter frees stays allocated, which hides a fault but never makes one up.
#define OWNER(name) \
  typedef remove_extent_t<T> element_type; \
  element_type* held; \
  name() : held(nullptr) {} \
  name(decltype(nullptr)) : held(nullptr) {} \
  explicit name(element_type* held, ...) : held(held) {} \
  element_type* get() const { return held; } \
  element_type* operator->() const { return held; } \
  element_type& operator*() const { return *held; } \
  element_type& operator[](size_t at) const { return held[at]; } \
  explicit operator bool() const { return held; } \
  void reset(element_type* other = nullptr, ...) { held = other; }
template <class T, class Deleter = void> struct unique_ptr {
  OWNER(unique_ptr)
  element_type* release() { element_type* was = held; held = nullptr; return was; }
};
template <class T> struct shared_ptr { OWNER(shared_ptr) };

template <class T, size_t N> constexpr size_t size(const T (&)[N]) { return N; }
template <class T, size_t N> constexpr T* data(T (&items)[N]) { return items; }
template <class T, size_t N> constexpr T* begin(T (&items)[N]) { return items; }
template <class T, size_t N> constexpr T* end(T (&items)[N]) { return items + N; }
#define BY_METHOD(name) template <class All> constexpr auto name(All&& all) -> decltype(all.name()) { \
    return all.name(); \
  }
BY_METHOD(size) BY_METHOD(data) BY_METHOD(begin) BY_METHOD(end)

}  // namespace std
