// One text for CUDA and OpenCL, so that the simulator and Oclgrind run the same code.
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel
#define GLOBAL __global
#define SHARED __local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD_X get_local_id(0)
#define THREAD_Y get_local_id(1)
#define BLOCK_X get_group_id(0)
#define BLOCK_Y get_group_id(1)
#else
#define KERNEL __global__
#define GLOBAL
#define SHARED __shared__
#define BARRIER __syncthreads()
#define THREAD_X threadIdx.x
#define THREAD_Y threadIdx.y
#define BLOCK_X blockIdx.x
#define BLOCK_Y blockIdx.y
#endif

KERNEL void product(GLOBAL const float* in, GLOBAL float* out, int n) {
  SHARED float left[16][16], right[16][16];
  int x = THREAD_X, y = THREAD_Y, row = BLOCK_Y * 16 + y, column = BLOCK_X * 16 + x;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    left[y][x] = in[row * n + start + x];
    right[y][x] = in[(start + y) * n + column];
    BARRIER;
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    BARRIER;
  }
  out[row * n + column] = sum;
}

KERNEL void reduction(GLOBAL const float* in, GLOBAL float* out, int n) {
  SHARED float partial[256];
  int t = THREAD_X, i = BLOCK_X * 256 + t;
  partial[t] = i < n ? in[i] : 0;
  BARRIER;
  for (int half_width = 128; half_width > 0; half_width /= 2) {
    if (t < half_width) partial[t] += partial[t + half_width];
    BARRIER;
  }
  if (t == 0) out[BLOCK_X] = partial[0];
}

KERNEL void collatz(GLOBAL const int* in, GLOBAL int* out, int n) {
  int i = BLOCK_X * 256 + THREAD_X, steps = 0;
  if (i >= n) return;
  for (unsigned value = in[i]; value != 1; ++steps) {
    if (value % 2) value = 3 * value + 1;
    else value /= 2;
  }
  out[i] = steps;
}

// `in` has a border of one element on each side.
KERNEL void stencil(GLOBAL const float* in, GLOBAL float* out, int n) {
  SHARED float tile[18][18];
  int x = THREAD_X, y = THREAD_Y, top = BLOCK_Y * 16, left = BLOCK_X * 16;
  for (int i = y * 16 + x; i < 18 * 18; i += 256) tile[i / 18][i % 18] = in[(top + i / 18) * (n + 2) + left + i % 18];
  BARRIER;
  float around = tile[y][x + 1] + tile[y + 2][x + 1] + tile[y + 1][x] + tile[y + 1][x + 2];
  out[(top + y) * n + left + x] = around - 4 * tile[y + 1][x + 1];
}

KERNEL void accumulate(GLOBAL const float* in, GLOBAL float* out, int n) {
  int i = BLOCK_X * 256 + THREAD_X;
  if (i < n) out[i] += in[i];
}

KERNEL void scale(GLOBAL const float* in, GLOBAL float* out, int n) {
  for (int i = BLOCK_X * 256 + THREAD_X; i < 2 * n; i += n) out[i] = 2 * in[i];
}
