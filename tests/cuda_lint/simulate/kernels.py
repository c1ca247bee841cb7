"""Kernels that several tests run."""

RACE = """\
__global__ void sum(const float* in, float* out, int n) {
  __shared__ float partial[128];
  int t = threadIdx.x, i = blockIdx.x * 128 + t;
  partial[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int s = 64; s > 0; s /= 2) {
    if (t < s) partial[t] += partial[t + s];
  }
  if (t == 0) out[blockIdx.x] = partial[0];
}
void run(const float* in, float* out) { sum<<<2, 128>>>(in, out, 256); }
"""
CLEAN = RACE.replace("partial[t + s];", "partial[t + s]; __syncthreads();")
BARRIER = """\
__global__ void smooth(float* data, int n) {
  __shared__ float tile[64];
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  tile[t] = data[i];
  if (i < n) {
    __syncthreads();
    data[i] = (tile[t] + tile[t ^ 1]) / 2;
  }
  __syncthreads();
}
void run(float* data) { smooth<<<2, 64>>>(data, 104); }
"""
GRID_BARRIER = """\
__global__ void meet(unsigned* arrived) {
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {}
  }
  __syncthreads();
}
"""
ENDLESS = "__global__ void spin(unsigned* out) { for (unsigned i = 0;; ++i) out[threadIdx.x] = i; }\n"
