// Thrust's sequential algorithms, mdspan, and Kokkos's views.

__global__ void sequential_thrust() {
  int v[8] = {5, -1, 3, 3, -1, 9, 0, 3}, w[8], *end = thrust::remove(thrust::seq, v, v + 8, -1);
  assert(end == v + 6 && v[3] == 9 && thrust::count(thrust::seq, v, end, 3) == 3);
  assert(*thrust::max_element(thrust::seq, v, end) == 9 && thrust::reduce(thrust::seq, v, end) == 23);
  thrust::sequence(thrust::seq, w, w + 6);
  thrust::sort_by_key(thrust::seq, v, end, w);
  assert(thrust::is_sorted(thrust::seq, v, end) && w[0] == 4 && w[1] == 1 && w[5] == 3);
  assert(thrust::lower_bound(thrust::seq, v, end, 3) == v + 1 && thrust::upper_bound(thrust::seq, v, end, 3) == v + 4);
  end = thrust::unique(thrust::seq, v, end);
  assert(end == v + 4 && thrust::inclusive_scan(thrust::seq, v, end, w) == w + 4 && w[3] == 17);
  thrust::exclusive_scan(thrust::seq, v, end, v, 1);
  thrust::reverse(thrust::seq, v, end);
  assert(v[0] == 9 && v[3] == 1 && thrust::fill_n(thrust::seq, w, 2, 7) == w + 2 && w[1] == 7);
  auto squares = thrust::make_transform_iterator(thrust::make_counting_iterator(1), [](int at) { return at * at; });
  assert(thrust::copy_n(thrust::seq, squares, 3, w) == w + 3 && w[2] == 9);
}

__global__ void multidimensional_spans() {
  using namespace cuda::std;
  int cells[24] = {};
  mdspan<int, extents<int, 2, dynamic_extent, 4>> rows(cells, 3);
  mdspan<int, dextents<int, 2>, layout_left> columns(cells, 4, 6);
  rows(1, 2, 3) = 1, columns(1, 2) = 2;
  assert(cells[23] == 1 && cells[9] == 2 && rows.extent(1) == 3 && rows.size() == 24 && sizeof rows == 16);
  constexpr extents<int, 5> shape{};
  int sized[shape.static_extent(0)];
  assert(sizeof sized == 20 && mdspan(cells, 6, 4).extent(1) == 4);
}

__global__ void kokkos_views() {
  int cells[24] = {};
  Kokkos::View<int**> columns(cells, 4, 6);
  Kokkos::View<int* [3], Kokkos::LayoutRight> rows(cells, 8);
  columns(1, 2) = 1, rows(2, 1) = 2;
  assert(cells[9] == 1 && cells[7] == 2 && rows.size() == 24 && rows.extent(1) == 3);
}
