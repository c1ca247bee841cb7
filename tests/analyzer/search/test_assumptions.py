"""What makes a fault an error, a warning or none: known launches, stated launches and preconditions."""

import pytest

from tests.analyzer.marked import check

STRIDE_LOOP = """
__global__ void k(int count) {{
  {in_kernel}
  for (int i = threadIdx.x; i < count; i += 64) __syncthreads();
  __syncthreads();
}}
void run(int count) {{
  {on_host}
  k<<<1, 64>>>(count);
}}"""


def test_with_no_launch_the_guessed_block_is_named():
    check("""
    __global__ void k(float* data) {
      __shared__ float tile[128];
      tile[threadIdx.x] = data[threadIdx.x];
      data[threadIdx.x] = tile[127 - threadIdx.x];
      //                  ^^^^^^^^^^^^^^^^^^^^^^^ warning shared-race: the block is
    }""")


def test_a_size_that_the_host_does_not_fix_is_named():
    check("""
    __global__ void k(int count) {
      for (int i = threadIdx.x; i < count; i += 64) __syncthreads();
      //                                            ^^^^^^^^^^^^^^^ warning divergent-barrier: count is
      __syncthreads();
    }
    void run(int count) { k<<<1, 64>>>(count); }""")


def test_an_unknown_that_the_fault_does_not_need_is_no_assumption():
    check("""
    __global__ void k(float* data, float scale, int stride) {
      __shared__ float tile[64];
      tile[threadIdx.x] = data[threadIdx.x * stride] * scale;
      data[threadIdx.x * stride] = tile[63 - threadIdx.x];
      //                           ^^^^^^^^^^^^^^^^^^^^^^ error shared-race
    }
    void run(float* data, float scale, int stride) { k<<<1, 64>>>(data, scale, stride); }""")


@pytest.mark.parametrize("precondition", ["assert(count % 64 == 0);", "__builtin_assume((count & 63) == 0);"])
def test_a_precondition_in_the_kernel(precondition):
    check(STRIDE_LOOP.format(in_kernel=precondition, on_host=""))


@pytest.mark.parametrize(
    "precondition",
    [
        "assert(count % 64 == 0);",
        "if (count % 64) return;",
        "if (count % 64 != 0) exit(1);",
        'if (count % 64) throw std::runtime_error("count");',
        'TORCH_CHECK(count % 64 == 0, "count");',
        "count = (count + 63) / 64 * 64;",
    ],
)
def test_a_precondition_on_the_host(precondition):
    check(STRIDE_LOOP.format(in_kernel="", on_host=precondition))


def test_a_precondition_that_is_too_weak():
    check("""
    __global__ void k(int count) {
      assert(count % 32 == 0);
      for (int i = threadIdx.x; i < count; i += 64) __syncthreads();
      //                                            ^^^^^^^^^^^^^^^ warning divergent-barrier: count is
      __syncthreads();
    }
    void run(int count) { k<<<1, 64>>>(count); }""")


def test_a_precondition_on_data():
    check("""
    __global__ void k(const int* lengths) {
      int count = lengths[blockIdx.x];
      assert(count % 64 == 0);
      for (int i = threadIdx.x; i < count; i += 64) __syncthreads();
      __syncthreads();
    }
    void run(int* lengths) { k<<<4, 64>>>(lengths); }""")


def test_a_precondition_on_the_block():
    check("""
    __global__ void k(float* data) {
      assert(blockDim.x == 32);
      __shared__ float tile[256];
      tile[threadIdx.x] = data[threadIdx.x];
      __syncwarp();
      data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
    }""")


def test_a_launch_stated_in_a_comment_gives_an_error():
    check("""
    // cuda-lint: block=128 grid=1
    __global__ void k(float* data) {
      __shared__ float tile[128];
      tile[threadIdx.x] = data[threadIdx.x];
      data[threadIdx.x] = tile[127 - threadIdx.x];
      //                  ^^^^^^^^^^^^^^^^^^^^^^^ error shared-race
    }""")


def test_a_launch_stated_in_the_settings_gives_an_error():
    check("""
    __global__ void k() {
      extern __shared__ float tile[];
      tile[threadIdx.y * 16 + threadIdx.x] = 0;
    //^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error shared-out-of-bounds
    }
    //- cuda-lint.toml
    [launches.k]
    block = [16, 16]
    shared-bytes = 256
    """)


def test_a_stated_launch_replaces_only_the_parts_that_it_states():
    check("""
    // cuda-lint: block=128
    __global__ void k() {
      extern __shared__ float tile[];
      tile[threadIdx.x] = 0;
    //^^^^^^^^^^^^^^^^^ error shared-out-of-bounds: 256 bytes
    }
    void run(int threads) { k<<<1, threads, 256>>>(); }""")
