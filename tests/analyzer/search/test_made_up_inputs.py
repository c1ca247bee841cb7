"""Shared races that show only with particular sizes or contents, which the checker has to make up."""

import pytest

from tests.analyzer.marked import alarms, check, describe, report


class TestIndicesFromData:
    def test_a_scatter_is_only_a_hint(self):
        check("""
        __global__ void k(const int* order) {
          __shared__ int tile[64];
          tile[order[threadIdx.x] & 63] = threadIdx.x;
        //^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ info shared-race: order
        }
        void run(int* order) { k<<<1, 64>>>(order); }""")

    def test_a_histogram_without_atomics(self):
        check("""
        __global__ void k(const unsigned char* in, int* out) {
          __shared__ int bins[256];
          bins[threadIdx.x] = 0;
          __syncthreads();
          bins[in[threadIdx.x]] += 1;
        //^^^^^^^^^^^^^^^^^^^^^ warning shared-race: in
          __syncthreads();
          out[threadIdx.x] = bins[threadIdx.x];
        }
        void run(unsigned char* in, int* out) { k<<<1, 256>>>(in, out); }""")


def test_a_count_that_is_divided_by_other_sizes_is_a_multiple_of_them():
    check("""
    __global__ void k(float* data, int total, int area) {
      __shared__ float row[64];
      data += blockIdx.z * total;
      for (int image = 0; image < total / area; ++image) {
        row[threadIdx.x] = data[image * 64 + threadIdx.x];
        __syncthreads();
        data[image * 64 + threadIdx.x] = row[63 - threadIdx.x];
        //                               ^^^^^^^^^^^^^^^^^^^^^ warning shared-race
      }
    }
    void run(float* data, int total, int width, int height) {
      k<<<dim3(1, 1, total / (width * height)), 64>>>(data, total, width * height);
    }""")


def test_a_fully_masked_tile_skips_the_closing_barrier():
    check("""
    __global__ void k(const half* mask, float* out) {
      __shared__ float row[64];
      for (int tile = 0; tile < 4; ++tile) {
        row[threadIdx.x] = __half2float(mask[tile * 64 + threadIdx.x]);
        __syncthreads();
        if (isinf(row[0])) continue;
        //        ^^^^^^ warning shared-race: mask holds certain values
        out[threadIdx.x] += row[63 - threadIdx.x];
        __syncthreads();
      }
    }
    void run(half* mask, float* out) { k<<<1, 64>>>(mask, out); }""")


def test_counts_of_each_thread_are_made_large_enough_to_reach_a_batch():
    result = report("""
    __global__ void k(const int* offsets, const int* last, float* data) {
      __shared__ float batch[64];
      for (int at = offsets[0]; at < offsets[1]; at += 64) {
        batch[threadIdx.x] = data[at + threadIdx.x];
        __syncthreads();
        if (at + 64 < last[threadIdx.x]) data[at + threadIdx.x] = batch[63 - threadIdx.x];
      }
    }
    void run(int* offsets, int* last, float* data) { k<<<1, 64>>>(offsets, last, data); }""")
    assert [(each.rule, each.line) for each in alarms(result)] == [("shared-race", 6)]


@pytest.mark.parametrize(("barrier", "rules"), [("", ["shared-race"]), ("__syncthreads();", [])])
def test_a_template_with_no_launch_may_give_each_thread_two_elements(barrier, rules):
    result = report(f"""
    template <int LENGTH> __global__ void k(float* data) {{
      __shared__ float row[LENGTH];
      int t = threadIdx.x;
      row[t] = data[t], row[t + LENGTH / 2] = data[t + LENGTH / 2];
      {barrier}
      data[t] = row[2 * t] + row[2 * t + 1];
    }}""")
    assert [each.rule.replace("warp-race", "shared-race") for each in alarms(result)] == rules, describe(result)


@pytest.mark.parametrize(("host", "count"), [("", 0), ("void run(float* x) { k<<<1, dim3(32, 2)>>>(x); }", 1)])
def test_rows_that_share_an_element_are_an_alarm_only_in_a_block_that_is_known_to_have_rows(host, count):
    result = report(f"""
    __global__ void k(float* x) {{
      __shared__ float sum;
      if (threadIdx.x == 0) sum = x[blockIdx.x * blockDim.y + threadIdx.y];
      __syncthreads();
      x[1024 + threadIdx.y * blockDim.x + threadIdx.x] = sum;
    }}
    {host}""")
    assert len(alarms(result)) == count, describe(result)


def test_a_size_under_a_limit_stays_round():
    result = report("""
    __global__ void k(short* out, int n) { *(int*)(out + threadIdx.x * n) = 0; }
    void run(short* out, int n) { if (n < 64) k<<<1, 32>>>(out, n); }""")
    assert not alarms(result), describe(result)


@pytest.mark.parametrize(("barrier", "count"), [("", 1), ("__syncthreads();", 0)])
def test_a_made_up_block_grows_until_it_fills_the_array(barrier, count):
    result = report(f"""
        template <int D> __global__ void k(float* data) {{
          __shared__ float tile[32][33];
          const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
          tile[lane][warp] = data[threadIdx.x * D];
          {barrier}
          data[threadIdx.x * D] = tile[warp][lane];
        }}""")
    assert [each.rule for each in alarms(result)] == ["shared-race"] * count, describe(result)


def test_a_made_up_block_that_is_wider_than_a_row_raises_no_alarm():
    result = report("""
        __global__ void k(float* data) {
          extern __shared__ float rows[];
          rows[threadIdx.y * 3 + threadIdx.x] = data[threadIdx.y * 64 + threadIdx.x];
          __syncthreads();
          data[threadIdx.y * 64 + threadIdx.x] = rows[threadIdx.y * 3];
        }""")
    assert not alarms(result), describe(result)


@pytest.mark.parametrize(("barrier", "count"), [("", 1), ("__syncthreads();", 0)])
def test_a_race_behind_an_assertion_on_the_data(barrier, count):
    result = report(f"""
        __global__ void k(const int* labels, const float* scores, float* loss, int classes) {{
          __shared__ float own[32];
          const int label = labels[threadIdx.x] - 1;
          assert(label >= 0 && label < classes);
          own[threadIdx.x] = scores[label];
          {barrier}
          if (threadIdx.x == 0) for (int i = 0; i < 32; ++i) *loss += own[i];
        }}
        void run(int* labels, float* scores, float* loss, int classes) {{
          k<<<1, 32>>>(labels, scores, loss, classes);
        }}""")
    assert [each.rule for each in alarms(result)] == ["warp-race"] * count, describe(result)


def test_cursors_into_one_array_are_not_all_taken_to_start_at_zero():
    result = report("""
        __global__ void k(int* cursors, float* values, const float* in) {
          const int row = blockIdx.x * 8 + threadIdx.y;
          values[atomicAdd(&cursors[row], 1)] = in[row * 32 + threadIdx.x];
        }
        void run(int* cursors, float* values, float* in) { k<<<4, dim3(32, 8)>>>(cursors, values, in); }""")
    assert not alarms(result), describe(result)
