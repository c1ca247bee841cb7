// A float atomicAdd takes subnormal numbers for zeros in global memory, and keeps them in shared memory.
__global__ void add(const float* terms, float* sums) {
  __shared__ float own[8];
  int t = threadIdx.x;
  own[t] = sums[t];
  atomicAdd(&own[t], terms[t]);
  atomicAdd(&sums[t], terms[t]);
  sums[8 + t] = own[t];
}
