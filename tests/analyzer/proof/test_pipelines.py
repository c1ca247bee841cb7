"""Proofs of `cp.async` pipelines, each beside a twin with one slip that must not be proved."""

import pytest

from tests.analyzer.marked import alarms, report

PIPELINE = """
    #include <cuda_pipeline.h>
    __global__ void sum(const float* in, float* out, int tiles) {{
      __shared__ float tile[2][128];
      int t = threadIdx.x;
      float total = 0;
      for (int k = 0; k < tiles; k++) {{
        if (k == 0) {{
          __pipeline_memcpy_async(&tile[0][t], in + t, 4);
          __pipeline_commit();
        }}
        if (k + 1 < tiles) {{
          __pipeline_memcpy_async(&tile[(k + 1) % 2][t], in + (k + 1) * 128 + t, 4);
          __pipeline_commit();
          __pipeline_wait_prior(1);
        }} else {{
          __pipeline_wait_prior({last});
        }}
        __syncthreads();
        total += tile[k % 2][127 - t];
        __syncthreads();
      }}
      out[t] = total;
    }}
    void run(const float* in, float* out, int tiles) {{ sum<<<1, 128>>>(in, out, tiles); }}
"""

SWIZZLED = """
    #include <cuda_pipeline.h>
    __global__ void load(const float4* in, float4* out) {{
      __shared__ float4 tile[64][8];
      int t = threadIdx.x;
      for (int i = 0; i < 8; i++) __pipeline_memcpy_async(&tile[t][({column}) ^ (t & 7)], in + t * 8 + i, 16);
      __pipeline_commit();
      __pipeline_wait_prior(0);
      __syncthreads();
      out[t] = tile[63 - t][0];
    }}
    void run(const float4* in, float4* out) {{ load<<<1, 64>>>(in, out); }}
"""

EVERY_OTHER_TRIP = """
    #include <cuda_pipeline.h>
    __global__ void sum(const float* in, float* out, int tiles) {{
      __shared__ float tile[128];
      int t = threadIdx.x;
      for (int k = 0; k < tiles; k++) {{
        if (k % 2 == 0) {{
          __pipeline_memcpy_async(&tile[t], in + k * 128 + t, 4);
          {commit}
          __pipeline_wait_prior(0);
          __syncthreads();
        }}
        out[t] += tile[127 - t];
        __syncthreads();
      }}
    }}
    void run(const float* in, float* out, int tiles) {{ sum<<<1, 128>>>(in, out, tiles); }}
"""


@pytest.mark.parametrize(
    "source",
    [PIPELINE.format(last=0), SWIZZLED.format(column="i"), EVERY_OTHER_TRIP.format(commit="__pipeline_commit();")],
)
def test_a_right_pipeline_is_proved(source):
    result = report(source)
    assert result.kernels[0].proved and not alarms(result)


@pytest.mark.parametrize(
    "source",
    [
        PIPELINE.format(last=1),
        SWIZZLED.format(column="i / 2"),
        EVERY_OTHER_TRIP.format(commit="if (k < 90) __pipeline_commit();"),
    ],
)
def test_a_pipeline_with_a_slip_is_not_proved(source):
    assert not report(source).kernels[0].proved
