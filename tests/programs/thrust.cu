// Thrust's algorithms, with its own functions and with the program's.
#include <cstdio>
#include <iostream>
#include <vector>
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/gather.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

template <class Vector> void show(const char* what, const Vector& all) {
  std::cout << what << ":";
  for (size_t at = 0; at < all.size(); ++at) std::cout << ' ' << all[at];
  std::cout << '\n';
}

struct IsOdd {
  __host__ __device__ bool operator()(int n) const { return n % 2; }
};
struct Saxpy {
  float a;
  template <class Tuple> __device__ void operator()(Tuple t) const {
    thrust::get<2>(t) = a * thrust::get<0>(t) + thrust::get<1>(t);
  }
};
struct Gap {
  __host__ __device__ float operator()(const thrust::tuple<float, float>& t) const {
    return fabsf(thrust::get<0>(t) - thrust::get<1>(t));
  }
};
struct ByLookup {
  const int* weights;
  __device__ bool operator()(int a, int b) const { return weights[a] < weights[b]; }
};
struct Line {
  int slope, offset;
  __host__ __device__ bool operator<(const Line& other) const { return slope < other.slope; }
};
struct Compose {
  __host__ __device__ Line operator()(Line f, Line g) const {
    return {f.slope * g.slope % 101, (f.offset * g.slope + g.offset) % 101};
  }
};
struct Dice {
  __host__ __device__ int operator()(unsigned n) const {
    thrust::default_random_engine engine(7);
    engine.discard(1000 * n);
    return thrust::uniform_int_distribution<int>(1, 6)(engine);
  }
};

int main() {
  using namespace thrust::placeholders;
  const std::vector<int> digits = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5};
  thrust::device_vector<int> d(digits.begin(), digits.end()), e(d.size());
  const auto top = thrust::minmax_element(d.begin(), d.end());
  std::cout << top.first - d.begin() << ' ' << *top.second << ' ' << thrust::count(d.begin(), d.end(), 5) << ' '
            << thrust::count_if(d.begin(), d.end(), IsOdd()) << ' '
            << thrust::inner_product(d.begin(), d.end(), d.rbegin(), 0) << '\n';

  thrust::exclusive_scan(d.begin(), d.end(), e.begin(), 10);
  show("scan", e);
  thrust::adjacent_difference(d.begin(), d.end(), e.begin());
  thrust::replace_if(e.begin(), e.end(), _1 < 0, 0);
  show("rises", e);
  thrust::sequence(e.begin(), e.end());
  thrust::stable_sort(e.begin(), e.end(), ByLookup{thrust::raw_pointer_cast(d.data())});
  show("order", e);
  thrust::device_vector<int> sorted(d.size()), values(d.size()), counts(d.size());
  thrust::gather(e.begin(), e.end(), d.begin(), sorted.begin());
  const auto ends = thrust::reduce_by_key(sorted.begin(), sorted.end(), thrust::make_constant_iterator(1),
                                          values.begin(), counts.begin());
  counts.erase(ends.second, counts.end());
  show("counts", counts);
  thrust::inclusive_scan_by_key(sorted.begin(), sorted.end(), e.begin(), values.begin());
  show("by key", values);
  const thrust::counting_iterator<int> zero(0);
  thrust::upper_bound(sorted.begin(), sorted.end(), zero, zero + 11, values.begin());
  show("bounds", values);
  sorted.resize(thrust::unique(sorted.begin(), sorted.end()) - sorted.begin());
  sorted.push_back(12);
  sorted[0] += 20;
  thrust::stable_partition(sorted.begin(), sorted.end(), IsOdd());
  show("odd first", sorted);

  thrust::device_vector<float> x = d, y(d.size(), 0.5f), z(d.size());
  thrust::for_each(thrust::make_zip_iterator(x.begin(), y.begin(), z.begin()),
                   thrust::make_zip_iterator(x.end(), y.end(), z.end()), Saxpy{2});
  thrust::transform(z.begin(), z.end(), x.begin(), z.begin(), _1 * 2 - _2);
  show("saxpy", z);
  const auto pairs = thrust::make_zip_iterator(thrust::make_tuple(x.begin(), z.begin()));
  std::cout << thrust::transform_reduce(pairs, pairs + 11, Gap(), 0.f, thrust::plus<float>()) << '\n';
  thrust::sort_by_key(d.begin(), d.end(), pairs, thrust::greater<int>());
  show("descending", z);

  thrust::host_vector<Line> lines;
  for (int each : digits) lines.push_back({each + 1, each * each});
  thrust::device_vector<Line> steps = lines;
  thrust::inclusive_scan(steps.begin(), steps.end(), steps.begin(), Compose());
  thrust::stable_sort(steps.begin(), steps.end());
  lines = steps;
  for (const Line& each : lines) printf("%dx+%d ", each.slope, each.offset);

  int* raw;
  cudaMalloc(&raw, 8 * sizeof(int));
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  const auto rolls = thrust::make_transform_iterator(zero, Dice());
  thrust::copy(thrust::cuda::par.on(stream), rolls, rolls + 8, raw);
  const int bonus = 100;
  thrust::for_each(thrust::device, zero, zero + 8, [=] __device__(int at) { raw[at] += bonus * (at % 2); });
  thrust::host_vector<int> back(thrust::device_pointer_cast(raw), thrust::device_pointer_cast(raw + 8));
  back.erase(thrust::remove(back.begin(), back.end(), 1), back.end());
  thrust::sort(back.begin(), back.end());
  show("\ndice", back);
}
