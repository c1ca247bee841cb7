// Counts the primes below a limit, with a thread for each number. Run it with no GPU:
//   cuda-lint run examples/programs/primes.cu -- 10000
#include <cstdio>
#include <cstdlib>

__global__ void count_primes(int limit, int* count) {
  const int n = blockIdx.x * blockDim.x + threadIdx.x;
  if (n < 2 || n >= limit) return;
  for (int divisor = 2; divisor * divisor <= n; ++divisor) {
    if (n % divisor == 0) return;
  }
  atomicAdd(count, 1);
}

int main(int argc, char** argv) {
  const int limit = argc > 1 ? atoi(argv[1]) : 1000;
  int* count;
  cudaMallocManaged(&count, sizeof(int));
  *count = 0;
  count_primes<<<(limit + 255) / 256, 256>>>(limit, count);
  cudaDeviceSynchronize();
  printf("%d primes below %d\n", *count, limit);
  cudaFree(count);
}
