// cuRAND in kernels, the heap of kernels, and the clock.
#include <cstdio>
#include <curand_kernel.h>

__global__ void seed(curandState* states) { curand_init(1234, threadIdx.x * 1000003ull, threadIdx.x * 70, states + threadIdx.x); }
template <class State> __device__ void print(State& state) {
  const unsigned whole = curand(&state);
  const float uniform = curand_uniform(&state), first = curand_normal(&state), second = curand_normal(&state);
  const double precise = curand_uniform_double(&state), normal = curand_normal_double(&state);
  printf("%u %.7f %.3f %.3f %.15f %.6f\n", whole, uniform, first, second, precise, normal);
}
__global__ void draw(curandState* states, int at) { print(states[at]); }
__global__ void philox() {
  curandStatePhilox4_32_10_t state;
  curand_init(99, 5, 6, &state);
  const float4 four = curand_uniform4(&state);
  printf("%.7f %.7f ", four.x, four.w);
  print(state);
}

struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual ~Shape() {}
};
struct Square : Shape {
  int side;
  __device__ Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};
struct Strip : Shape {
  int* lengths;
  __device__ Strip(int count) : lengths(new int[count]) { lengths[count - 1] = lengths[0] = count; }
  __device__ ~Strip() { delete[] lengths; }
  __device__ int area() const override { return lengths[0]; }
};
__global__ void create(Shape** shapes) { shapes[threadIdx.x] = threadIdx.x ? (Shape*)new Square(5) : new Strip(7); }
__global__ void measure(Shape** shapes) {
  int* areas = (int*)malloc(2 * sizeof(int));
  for (int at = 0; at < 2; ++at) areas[at] = shapes[at]->area(), delete shapes[at];
  for (const long long start = clock64(); clock64() - start < 10000;) {}
  printf("areas %d %d\n", areas[0], areas[1]);
  free(areas);
}

int main() {
  curandState* states;
  cudaMalloc(&states, 3 * sizeof *states);
  seed<<<1, 3>>>(states);
  for (int at = 0; at < 3; ++at) draw<<<1, 1>>>(states, at);
  philox<<<1, 1>>>();
  Shape** shapes;
  cudaMalloc(&shapes, 2 * sizeof *shapes);
  create<<<1, 2>>>(shapes);
  measure<<<1, 1>>>(shapes);
  return cudaDeviceSynchronize();
}
