"""An array whose size comes from a missing header does not keep the rest of its kernel from being checked."""

import pytest

from tests.analyzer.marked import alarms, report

SOURCE = """__global__ void k(int* out) {{
  __shared__ int cells{};
  if (threadIdx.x < 3) __syncthreads();
  out[threadIdx.x] = 0;
}}
void run(int* out) {{ k<<<1, 64>>>(out); }}"""


@pytest.mark.parametrize("lengths", ["[absent::size(3)]", "[4][absent::size(2)]"])
def test_an_array_of_unknown_size_hides_no_barrier(lengths):
    result = report(SOURCE.format(lengths), arch="sm_90")
    assert [each.status for each in result.kernels] == ["partial"]
    assert {each.rule for each in alarms(result)} == {"divergent-barrier"}
