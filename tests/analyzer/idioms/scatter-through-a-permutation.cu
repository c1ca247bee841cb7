// Each particle is updated in place through the sorted order, which is a permutation.
__global__ void advance(const int* order, float* position, const float* velocity, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) position[order[i]] = velocity[i];
}
// host
void run(int* order, float* position, float* velocity) { advance<<<8, 128>>>(order, position, velocity, 1000); }
