// The ways to name a kernel and to hand it code and data.
#include <array>
#include <cstdio>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

enum class Mode { Add, Scale };
namespace shapes {
template <class T, int N> struct Box { T sides[N]; };
__constant__ float unit = 2;
namespace {
struct Twice {
  __device__ int operator()(int n) const { return 2 * n; }
};
template <class T, int N> __global__ void area(Box<T, N> box, int* area) { *area = unit * box.sides[0] * box.sides[N - 1]; }
}  // namespace
}  // namespace shapes

__managed__ int out[8];
__device__ int lane(cg::thread_block_tile<32> tile) {
  int id;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  return id + tile.size();
}
__device__ int square(int n) { return n * n; }
__device__ int (*chosen)(int) = square;

__global__ void put(int value) { out[0] = value + lane(cg::tiled_partition<32>(cg::this_thread_block())); }
__global__ void put(double, char letter, const int (*rows)[2] = nullptr) { out[1] = letter + !rows; }
template <Mode M, bool Negate = false> __global__ void apply(int n) { out[2] = (M == Mode::Add ? n + 1 : n * 3) * (Negate ? -1 : 1); }
template <> __global__ void apply<Mode::Add, true>(int) { out[2] = 99; }
template <class... Ts> __global__ void total(Ts... values) { out[3] = (values + ...); }
template <class F> __global__ void call(F f, int at) { out[at] = f(at); }
__global__ void through(int (*f)(int), const int& n) { out[7] = f(n); }

static void show(const char* what) {
  printf("%s %s:", what, cudaGetErrorName(cudaDeviceSynchronize()));
  for (int each : out) printf(" %d", each);
  printf("\n");
}

struct Account {
  int rate;
  __host__ __device__ int yearly(int n) const { return n * rate; }
  void project(int years) {
    call<<<1, 1>>>([=, *this] __device__(int at) { return yearly(years) + rate + at; }, 0);
  }
};

template <class T, int Width> void captures(T first) {
  using Wide = long long;
  constexpr int shift = 4;
  const short table[3] = {7, 8, 9};
  char small = 3, *unused = nullptr;
  for (int round = 1; round < 3; ++round) {
    auto inner = [small] __host__ __device__(int n) -> int { return n * small; };
    call<<<1, 1>>>([=] __device__(int at) {
      T scratch[Width + shift] = {first};
      return int(Wide(scratch[0]) << shift) + inner(table[round]) + int(sizeof scratch);
    }, round);
    if (round == 2 && !unused) printf("on the host %d\n", inner(5));
  }
  call<<<1, 1>>>([doubled = first * 2] __device__(int at) mutable { return int(doubled += at); }, 3);
}

#define ON_ONE(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

int main() {
  put<<<1, 1>>>(5);
  ON_ONE(put, 0.5, 'a');
  apply<Mode::Scale, true>
      <<<dim3(1, 1), 1>>>(7);
  total<<<1, 1>>>(1, 2.5, 'a', 4ull);
  if (out) ::shapes::area<<<1, 1>>>(shapes::Box<short, 3>{{2, 0, 5}}, out + 4);
  call<<<static_cast<int>(1.5), 1>>>(shapes::Twice(), 5);
  show("kernels");

  const std::array<void (*)(int), 2> table = {apply<Mode::Add>, apply<Mode::Add, true>};
  table[1]<<<1, 1>>>(0);
  int (*function)(int);
  cudaMemcpyFromSymbol(&function, chosen, sizeof function);
  through<<<1, 1>>>(function, out[5]);
  const float three = 3;
  cudaMemcpyToSymbol(shapes::unit, &three, sizeof three);
  cudaLaunchConfig_t configuration = {1, 1};
  cudaLaunchKernelEx(&configuration, shapes::area<float, 1>, shapes::Box<float, 1>{{4}}, out + 4);
  show("pointers");

  Account{6}.project(10);
  captures<double, 2>(2.5);
  show("lambdas");
}
