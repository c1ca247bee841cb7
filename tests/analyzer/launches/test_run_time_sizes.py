"""Common faults under a host that covers a size, which is only known at run time, with a thread for each item."""

import pytest

from tests.analyzer.marked import alarms, check, describe, report

PROGRAM = """
__global__ void k(const float* in, float* out, int n) {{
  __shared__ float tile[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  {body}
}}
void run(float* in, float* out, int n) {{ k<<<(n + 255) / 256, 256>>>(in, out, n); }}"""
LOAD = "tile[t] = i < n ? in[i] : 0; __syncthreads();"


@pytest.mark.parametrize(
    ("rule", "faulty", "mended"),
    [
        ("shared-out-of-bounds", "if (i < n) tile[i] = in[i];", "if (i < n) tile[t] = in[i];"),
        (
            "shared-out-of-bounds",
            LOAD + "if (i < n - 1) out[i] = tile[t + 1];",
            LOAD + "if (i < n - 1 && t < 255) out[i] = tile[t + 1];",
        ),
        (
            "shared-uninitialized",
            "if (i < n) tile[t] = in[i]; __syncthreads(); if (t == 0) out[blockIdx.x] = tile[255];",
            LOAD + "if (t == 0) out[blockIdx.x] = tile[255];",
        ),
        (
            "global-race",
            "for (int j = t; j < n; j += 256) out[j] += 1;",
            "for (int j = i; j < n; j += 256 * gridDim.x) out[j] += 1;",
        ),
        (
            "global-race",
            "if (i < n) for (int y = 0; y < 2; ++y) out[y * n + i] = out[y * n + (i ^ 1)];",
            "if (i < n) for (int y = 0; y < 2; ++y) out[y * n + i] = in[y * n + (i ^ 1)];",
        ),
    ],
)
def test_the_fault_is_a_warning_and_its_cure_is_silent(rule, faulty, mended):
    found, cured = (report(PROGRAM.format(body=body)) for body in (faulty, mended))
    assert [(each.severity, each.rule) for each in alarms(found)] == [("warning", rule)], describe(found)
    assert {each.rule for each in cured.findings} <= {"index-overflow"}, describe(cured)


def test_a_sum_that_nothing_clears_needs_no_launch():
    result = report("""
    __global__ void k(const float* in, float* out) {
      __shared__ float sum;
      atomicAdd(&sum, in[threadIdx.x]);
      __syncthreads();
      out[threadIdx.x] = sum;
    }""")
    assert [each.rule for each in alarms(result)] == ["shared-uninitialized"]


def test_each_size_is_put_within_the_bounds_that_the_host_sets_for_it():
    check("""
    __global__ void k(const float* in, float* out, int rows) {
      __shared__ float partial[1024];
      if (blockIdx.x >= rows) return;
      partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
      if (threadIdx.x == 0) out[blockIdx.x] = partial[blockDim.x - 1];
      //                                      ^^^^^^^^^^^^^^^^^^^^^^^ warning shared-race: the block is 128
    }
    void run(float* in, float* out, int rows, int length) {
      if (rows <= 4 && length > 2048) k<<<rows, length / 32>>>(in, out, rows);
    }""")


def test_a_race_in_code_that_only_a_ragged_size_reaches():
    check("""
    __global__ void k(const float* in, float* out, int n) {
      __shared__ float s[128];
      int t = threadIdx.x;
      for (int at = 0; at + 128 <= n; at += 128) { s[t] = in[at + t]; __syncthreads(); }
      if (n % 128) {
        s[t] = in[n - 1 - t];
        out[t] = s[127 - t];
        //       ^^^^^^^^^^ warning shared-race: n is 1000
      }
    }
    void run(float* in, float* out, int n) { k<<<1, 128>>>(in, out, n); }""")


def test_a_barrier_in_a_loop_over_a_row_whose_length_is_loaded():
    check("""
    __global__ void k(const int* starts, float* out) {
      for (int at = starts[blockIdx.x] + threadIdx.x; at < starts[blockIdx.x + 1]; at += 128) {
        out[at] = 1;
        __syncthreads();
      //^^^^^^^^^^^^^^^ warning divergent-barrier: starts holds certain values
      }
    }
    void run(int* starts, float* out) { k<<<1, 128>>>(starts, out); }""")


def test_a_full_mask_under_a_bounds_check_reads_lanes_that_have_left():
    check("""
    __global__ void k(const float* in, float* out, int n) {
      int i = blockIdx.x * 256 + threadIdx.x;
      if (i < n) out[i] = __shfl_xor_sync(0xffffffff, in[i], 16);
      //                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning warp-mask: n is 1000
    }
    void run(float* in, float* out, int n) { k<<<(n + 255) / 256, 256>>>(in, out, n); }""")
