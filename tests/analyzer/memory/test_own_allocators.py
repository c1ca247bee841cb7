"""A project's allocator is often virtual, or in a library that is out of sight."""

import pytest

from tests.analyzer.marked import alarms, report

SOURCE = """
struct Pool {{ virtual {result} {name}(size_t size) = 0; }};
__global__ void clear(float* x) {{ x[blockIdx.x * 32 + threadIdx.x] = 0; }}
void run(Pool& pool, int n) {{ clear<<<{grid}, 32>>>((float*)pool.{name}({size})); }}
"""


def found(result="void*", name="allocate", grid="4", size="100 * sizeof(float)"):
    return alarms(report(SOURCE.format(result=result, name=name, grid=grid, size=size)))


@pytest.mark.parametrize("name", ["allocate", "alloc", "device_malloc", "AllocateRaw"])
def test_its_size_is_a_named_guess(name):
    [finding] = found(name=name)
    assert (finding.rule, finding.severity) == ("global-out-of-bounds", "warning")
    assert "x has 100 elements" in finding.message
    assert finding.assumptions == (f"what pool.{name}(100 * sizeof(float)) adds to the size is 0",)


@pytest.mark.parametrize("change", [{"size": "128 * sizeof(float)"}, {"result": "float*"}, {"name": "lookup"}])
def test_a_typed_result_or_another_name_says_nothing_of_bytes(change):
    assert not found(**change)


def test_a_grid_of_at_least_one_block_expects_less_than_a_block():
    assert not found(grid="n / 32", size="n * sizeof(float)")
    [finding] = found(grid="max(n / 32, 1)", size="n * sizeof(float)")
    assert "n is 5" in finding.assumptions
