// Views of memory that they do not own: mdspan and its parts, and what is known of iterators.
// provides std: dynamic_extent d?extents layout_(left|right) default_accessor mdspan __cl_dynamic
// provides std: iterator_traits iter_value_t distance advance next prev

namespace std {

constexpr size_t dynamic_extent = ~0ul;

template <class Index, size_t... Sizes> struct extents {
  typedef Index index_type;
  typedef make_unsigned_t<Index> size_type;
  typedef size_t rank_type;
  static constexpr size_t rank() { return sizeof...(Sizes); }
  static constexpr size_t rank_dynamic() { return ((Sizes == dynamic_extent) + ... + 0); }
  static constexpr size_t static_extent(size_t axis) {
    size_t found = 0, at = 0;
    ((found = at++ == axis ? Sizes : found), ...);
    return found;
  }
  struct None {};
  conditional_t<rank_dynamic() != 0, Index[rank_dynamic() + !rank_dynamic()], None> given = {};
  constexpr extents() = default;
  // It is given either every extent or only the dynamic ones.
  template <class... Given> requires(sizeof...(Given) && (is_convertible_v<Given, Index> && ...))
  constexpr explicit extents(Given... values) {
    Index all[] = {(Index)values...};
    if constexpr (rank_dynamic() != 0) for (constexpr int axis : rank()) {
      if constexpr (static_extent(axis) == dynamic_extent)
        given[slot(axis)] = all[sizeof...(Given) == rank() ? axis : slot(axis)];
    }
  }
  static constexpr size_t slot(size_t axis) {
    size_t before = 0, at = 0;
    ((before += at++ < axis && Sizes == dynamic_extent), ...);
    return before;
  }
  constexpr Index extent(size_t axis) const {
    if constexpr (rank_dynamic() != 0) if (static_extent(axis) == dynamic_extent) return given[slot(axis)];
    return static_extent(axis);
  }
};
template <class Index, class Axes> struct __cl_dynamic;
template <class Index, size_t... Axes> struct __cl_dynamic<Index, index_sequence<Axes...>> {
  typedef extents<Index, (Axes | dynamic_extent)...> type;
};
template <class Index, size_t Rank> using dextents = typename __cl_dynamic<Index, make_index_sequence<Rank>>::type;

#define LAYOUT(name, axis_at) struct name { \
    template <class Extents> struct mapping { \
      typedef typename Extents::index_type Index; \
      [[no_unique_address]] Extents sizes; \
      constexpr mapping(const Extents& sizes = Extents()) : sizes(sizes) {} \
      constexpr const Extents& extents() const { return sizes; } \
      template <class... Indices> constexpr Index operator()(Indices... indices) const { \
        Index offset = 0, all[] = {(Index)indices..., 0}; \
        for (constexpr int step : Extents::rank()) offset = offset * sizes.extent(axis_at) + all[axis_at]; \
        return offset; \
      } \
    }; \
  };
LAYOUT(layout_right, step) LAYOUT(layout_left, Extents::rank() - 1 - step)

template <class T> struct default_accessor {
  typedef T element_type;
  typedef T* data_handle_type;
  typedef T& reference;
  constexpr T& access(T* items, size_t at) const { return items[at]; }
};

template <class T, class Extents, class Layout = layout_right, class Accessor = default_accessor<T>> struct mdspan {
  typedef T element_type;
  typedef remove_cv_t<T> value_type;
  typedef Extents extents_type;
  typedef Layout layout_type;
  typedef Accessor accessor_type;
  typedef typename Extents::index_type index_type;
  typedef typename Layout::template mapping<Extents> mapping_type;
  T* items;
  [[no_unique_address]] mapping_type map;
  constexpr mdspan() : items(nullptr) {}
  template <class... Sizes> constexpr mdspan(T* items, Sizes... sizes) : items(items), map(Extents(sizes...)) {}
  constexpr mdspan(T* items, const mapping_type& map) : items(items), map(map) {}
  template <class U, class Other> constexpr mdspan(const mdspan<U, Extents, Layout, Other>& other)
      : items(other.items), map(other.map) {}
  static constexpr size_t rank() { return Extents::rank(); }
  constexpr T* data_handle() const { return items; }
  constexpr const mapping_type& mapping() const { return map; }
  constexpr const Extents& extents() const { return map.extents(); }
  constexpr index_type extent(size_t axis) const { return extents().extent(axis); }
  constexpr size_t size() const {
    size_t count = 1;
    for (constexpr int axis : rank()) count *= extent(axis);
    return count;
  }
  constexpr bool empty() const { return size() == 0; }
  template <class... Indices> constexpr T& operator()(Indices... indices) const { return items[map(indices...)]; }
  constexpr T& operator[](index_type at) const { return items[map(at)]; }
};
template <class T, class... Sizes> mdspan(T*, Sizes...) -> mdspan<T, dextents<size_t, sizeof...(Sizes)>>;
template <class T, class Index, size_t... Sizes>
mdspan(T*, extents<Index, Sizes...>) -> mdspan<T, extents<Index, Sizes...>>;

template <class It> using iter_value_t = remove_cvref_t<decltype(*declval<It&>())>;
template <class It> struct iterator_traits {
  typedef iter_value_t<It> value_type;
  typedef decltype(*declval<It&>()) reference;
  typedef value_type* pointer;
  typedef ptrdiff_t difference_type;
};
template <class It> constexpr auto distance(It first, It last) -> decltype(last - first) { return last - first; }
template <class It> constexpr auto next(It it, long steps = 1) -> decltype(it + steps) { return it + steps; }
template <class It> constexpr auto prev(It it, long steps = 1) -> decltype(it - steps) { return it - steps; }
template <class It> constexpr auto advance(It& it, long steps) -> decltype(void(it += steps)) { it += steps; }

}  // namespace std
