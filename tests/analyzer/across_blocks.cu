// Kernels whose blocks race in global memory, and look-alikes whose blocks do not.
#include <cub/cub.cuh>
#include <cuda/atomic>

__global__ void racy_split_product(const float* a, const float* b, float* c, int M, int N, int K) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x >= N || y >= M) return;
  float acc = 0;
  for (int k = blockIdx.z; k < K; k += gridDim.z) acc += a[y * K + k] * b[k * N + x];
  c[y * N + x] += acc;
}

__global__ void racy_two_phases(float* a, float* b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = i;
  __syncthreads();
  if (i < n) b[i] = a[n - 1 - i];
}

__global__ void racy_block_sums(const float* in, float* out, int n) {
  __shared__ float s[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  s[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  for (int d = 128; d; d /= 2) {
    if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[0] += s[0];
}

__global__ void racy_sum_of_many_items_a_thread(const float* in, float* out, int n) {
  typedef cub::BlockReduce<float, 512> R;
  __shared__ R::TempStorage tmp;
  float v = 0;
  for (int k = 0; k < 8; ++k) {
    int i = (blockIdx.x * 512 + threadIdx.x) * 8 + k;
    if (i < n) v += in[i];
  }
  v = R(tmp).Sum(v);
  if (threadIdx.x == 0) *out += v;
}

__global__ void racy_bias_gradient(const float* g, float* db, int B, int C) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < B * C) db[i % C] += g[i];
}

__global__ void racy_reversal(float* a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = a[n - 1 - i];
}

__global__ void racy_gather_in_the_last_block(const float* in, float* part, float* out, int n) {
  if (threadIdx.x == 0) part[blockIdx.x] = in[blockIdx.x * blockDim.x];
  __threadfence();
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) {
    float t = 0;
    for (int b = 0; b < gridDim.x; ++b) t += part[b];
    *out = t;
  }
}

__global__ void racy_game_of_life(int* cell, int w, int h) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= w * h) return;
  int x = i % w, y = i / w;
  cell[i] = cell[y * w + (x + 1) % w] + cell[((y + 1) % h) * w + x] == 1;
}

__global__ void racy_vector_stores(float4* out, const float4* in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i * 4 < n) *(float4*)((float*)out + blockIdx.x * blockDim.x + threadIdx.x * 4) = in[i];
}

__global__ void sound_split_product(const float* a, const float* b, float* c, int M, int N, int K) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x >= N || y >= M) return;
  float acc = 0;
  for (int k = blockIdx.z; k < K; k += gridDim.z) acc += a[y * K + k] * b[k * N + x];
  if (gridDim.z == 1)
    c[y * N + x] = acc;
  else
    atomicAdd(&c[y * N + x], acc);
  if (blockIdx.z == 0) c[M * N + y * N + x] = 1;
}

__global__ void sound_same_value_from_each_block(const float* a, float* stat, float* out, int cols) {
  int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y;
  float m = a[r * cols];
  if (threadIdx.x == 0) stat[r * cols] = m;  // every block of a row stores the same
  if (c < cols) out[r * cols + c] = a[r * cols + c] - m;
}

__global__ void sound_last_element(const int* a, int* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == n - 1) *total = a[i];
}

__global__ void sound_sum_for_one_block_or_many(const float* in, float* out, int n) {
  __shared__ float s[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  s[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  for (int d = 128; d; d /= 2) {
    if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
    __syncthreads();
  }
  if (threadIdx.x == 0) {
    if (gridDim.x == 1)
      out[0] = s[0];
    else
      out[1 + blockIdx.x] = s[0];
  }
}

__global__ void sound_reversal(float* a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 2) {
    float t = a[i];
    a[i] = a[n - 1 - i];
    a[n - 1 - i] = t;
  }
}

__global__ void sound_fold(float* a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 2) a[i] += a[i + n / 2];
}

__global__ void sound_planes(float* a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] += a[i + n] + a[i + 2 * n];
}

__global__ void sound_for_small_sizes(float* a, float* out, int n) {
  __shared__ float s[1024];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  s[threadIdx.x] = i < n ? a[i] : 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    float t = 0;
    for (int k = 0; k < 1024; ++k) t += s[k];
    *out = t;
  }
}

__global__ void sound_release(const float* in, float* part, float* out, unsigned* count) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    part[blockIdx.x] = in[blockIdx.x];
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> c(*count);
    last = c.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1;
  }
  __syncthreads();
  if (last && threadIdx.x < gridDim.x) out[threadIdx.x] = part[threadIdx.x];
}

__global__ void sound_release_in_ptx(const float* in, float* part, float* out, unsigned* count) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    part[blockIdx.x] = in[blockIdx.x];
    unsigned old;
    asm volatile("atom.add.acq_rel.gpu.global.u32 %0, [%1], 1;" : "=r"(old) : "l"(count) : "memory");
    last = old == gridDim.x - 1;
  }
  __syncthreads();
  if (last && threadIdx.x < gridDim.x) out[threadIdx.x] = part[threadIdx.x];
}

__global__ void sound_tile_queue(const float* in, float* out, unsigned* next, int tiles) {
  __shared__ int tile;
  if (threadIdx.x == 0) tile = atomicAdd(next, 1);
  __syncthreads();
  if (tile >= tiles) return;
  out[tile * 256 + threadIdx.x] = in[tile * 256 + threadIdx.x] * 2;
}

__global__ void sound_first_block_wins(float* out, unsigned* count, const float* in) {
  if (threadIdx.x == 0 && atomicAdd(count, 1) == 0) *out = in[blockIdx.x];
}

__global__ void sound_slots(float* out, unsigned* count, const float* in) {
  if (threadIdx.x == 0) {
    unsigned slot = atomicAdd(count, 1);
    if (slot < 8)
      out[slot] = in[blockIdx.x];
    else
      out[8 + slot] = 0;
  }
}

void run(float* a, float* b, float* c, int* p, unsigned* u, int n, int w, int h, int k) {
  int g = (n + 255) / 256;
  dim3 b2(16, 16);
  racy_split_product<<<dim3((w + 15) / 16, (h + 15) / 16, 4), b2>>>(a, b, c, h, w, k);
  racy_two_phases<<<g, 256>>>(a, b, n);
  racy_block_sums<<<g, 256>>>(a, b, n);
  racy_sum_of_many_items_a_thread<<<(n + 4095) / 4096, 512>>>(a, b, n);
  racy_bias_gradient<<<(w * h + 255) / 256, 256>>>(a, b, h, w);
  racy_reversal<<<g, 256>>>(a, n);
  racy_gather_in_the_last_block<<<g, 256>>>(a, b, c, n);
  racy_game_of_life<<<(w * h + 255) / 256, 256>>>(p, w, h);
  racy_vector_stores<<<(n / 4 + 255) / 256, 256>>>((float4*)a, (float4*)b, n);
  sound_split_product<<<dim3((w + 15) / 16, (h + 15) / 16, 4), b2>>>(a, b, c, h, w, k);
  sound_same_value_from_each_block<<<dim3((w + 63) / 64, h), 64>>>(a, b, c, w);
  sound_last_element<<<g, 256>>>(p, p, n);
  sound_sum_for_one_block_or_many<<<g, 256>>>(a, b, n);
  sound_reversal<<<g, 256>>>(a, n);
  sound_fold<<<g, 256>>>(a, n);
  sound_planes<<<g, 256>>>(a, n);
  if (n <= 1024) sound_for_small_sizes<<<(n + 1023) / 1024, 1024>>>(a, b, n);
  sound_release<<<40, 64>>>(a, b, c, u);
  sound_release_in_ptx<<<40, 64>>>(a, b, c, u);
  sound_tile_queue<<<g, 256>>>(a, b, u, g);
  sound_first_block_wins<<<40, 64>>>(a, u, b);
  sound_slots<<<40, 64>>>(a, u, b);
}
