"""Faults that the first launch that is tried does not show."""

import pytest

from tests.analyzer.marked import alarms, describe, report


def rules_of(source):
    result = report(source)
    return [(each.rule, each.severity) for each in alarms(result)], describe(result)


@pytest.mark.parametrize(("barrier", "expected"), [("", [("shared-race", "warning")]), ("__syncthreads();", [])])
def test_a_table_that_is_looked_up_by_loaded_values_races_with_its_reuse(barrier, expected):
    found, text = rules_of(f"""
        __global__ void tally(const float* in, float* out, bool by_type) {{
          __shared__ float table[128];
          table[threadIdx.x] = in[threadIdx.x];
          __syncthreads();
          float own = by_type ? 1 : table[__float_as_int(in[128 + threadIdx.x])];
          {barrier}
          table[threadIdx.x] = own + threadIdx.x;
          __syncthreads();
          out[threadIdx.x] = table[127 - threadIdx.x];
        }}
        void run(const float* in, float* out, bool by_type) {{ tally<<<1, 128>>>(in, out, by_type); }}""")
    assert found == expected, text


@pytest.mark.parametrize(("barrier", "expected"), [("", [("global-race", "warning")]), ("__syncthreads();", [])])
def test_a_scatter_needs_a_barrier_after_the_fill(barrier, expected):
    found, text = rules_of(f"""
        __global__ void mask(float* out, const int* kept, int width, int count) {{
          float* row = out + blockIdx.x * width;
          for (int j = threadIdx.x; j < width; j += blockDim.x) row[j] = -1;
          {barrier}
          for (int j = threadIdx.x; j < count; j += blockDim.x) row[kept[j]] = 0;
        }}
        void run(float* out, int* kept, int rows, int width, int count) {{
          mask<<<rows, 256>>>(out, kept, width, count);
        }}""")
    assert found == expected, text


def test_a_race_stands_although_its_launcher_has_made_up_template_arguments():
    found, text = rules_of("""
        template <int Threads> __global__ void mirror(float* x) {
          __shared__ float s[Threads];
          s[threadIdx.x] = x[threadIdx.x];
          x[threadIdx.x] = s[Threads - 1 - threadIdx.x];
        }
        template <int Threads> void run(float* x) { mirror<Threads><<<1, Threads>>>(x); }""")
    assert found == [("shared-race", "warning")], text


def test_a_second_launch_is_replayed_where_the_first_stores_only_equal_values():
    found, text = rules_of("""
        __global__ void sum(const float* in, float* out, int n) {
          __shared__ float s[64];
          float own = 0;
          for (int i = 0; i < n; i++) own += in[i * 64 + threadIdx.x];
          s[threadIdx.x] = own;
          __syncthreads();
          for (int step = 32; step; step /= 2)
            if (threadIdx.x < step) s[threadIdx.x] += s[threadIdx.x + step];
          if (!threadIdx.x) *out = s[0];
        }
        void run(float* in, float* out) { sum<<<1, 64>>>(in, out, 0); sum<<<1, 64>>>(in, out, 2); }""")
    assert found == [("warp-race", "error")], text


@pytest.mark.parametrize(("barrier", "expected"), [("", [("shared-race", "warning")]), ("__syncthreads();", [])])
def test_a_race_that_takes_a_full_block_is_not_outvoted_by_sizes_that_leave_half_of_it_idle(barrier, expected):
    found, text = rules_of(f"""
        __global__ void sum(const float* in, float* out, int n) {{
          __shared__ float partial[512];
          int t = threadIdx.x, i = blockIdx.x * 512 + t;
          partial[t] = 0;
          __syncthreads();
          if (i < n) partial[t] = in[i];
          {barrier}
          for (int s = 256; s > 0; s /= 2) {{
            if (t < s) partial[t] += partial[t + s];
            __syncthreads();
          }}
          if (t == 0) out[blockIdx.x] = partial[0];
        }}
        void announce(int);
        void run(const float* in, float* out, int n) {{
          announce(n);
          sum<<<(n + 511) / 512, 512>>>(in, out, n);
        }}""")
    assert found == expected, text
