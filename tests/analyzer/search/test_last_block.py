import pytest

from tests.analyzer.marked import alarms, check, report

GATHER = """
__device__ unsigned finished{initializer};
__global__ void k(const float* in, float* partial, float* out, unsigned* counters) {{
  __shared__ bool is_last;
  partial[(blockIdx.y * gridDim.x + blockIdx.x) * 64 + threadIdx.x] = in[blockIdx.x * 64 + threadIdx.x];
  {ordering}
  if (threadIdx.x == 0) is_last = {test};
  __syncthreads();
  if (!is_last) return;
  float sum = 0;
  for (int b = 0; b < gridDim.x; ++b) sum += partial[(blockIdx.y * gridDim.x + b) * 64 + threadIdx.x];
  out[blockIdx.y * 64 + threadIdx.x] = sum;
  if (threadIdx.x == 0) {counter} = 0;
}}
void run(float* in, float* partial, float* out, unsigned* counters) {{
  k<<<dim3(40, {rows}), 64>>>(in, partial, out, counters);
}}"""
COUNTERS = {
    "an initialised variable": (" = 0", "finished", "atomicInc(&finished, gridDim.x) == gridDim.x - 1", 1),
    "a plain variable": ("", "finished", "atomicAdd(&finished, 1) + 1 == gridDim.x", 1),
    "one for each row": ("", "counters[blockIdx.y]", "atomicAdd(counters + blockIdx.y, 1) == gridDim.x - 1", 7),
}


def gather(counting, ordering):
    initializer, counter, test, rows = COUNTERS[counting]
    return GATHER.format(initializer=initializer, counter=counter, test=test, rows=rows, ordering=ordering)


@pytest.mark.parametrize("counting", COUNTERS)
@pytest.mark.parametrize("ordering", ["__syncthreads();", "__threadfence();"])
def test_results_that_are_announced_too_early(counting, ordering):
    [finding] = alarms(report(gather(counting, ordering)))
    assert (finding.rule, finding.severity, finding.evidence) == ("global-race", "warning", "simulated")
    assert "partial[" in finding.message
    assert any("all other blocks" in each for each in finding.assumptions)


@pytest.mark.parametrize("counting", COUNTERS)
@pytest.mark.parametrize(
    "ordering", ["__threadfence(); __syncthreads();", "__syncthreads(); if (threadIdx.x == 0) __threadfence();"]
)
def test_results_that_are_fenced_first(counting, ordering):
    check(gather(counting, ordering))


def test_a_last_block_that_only_resets_the_counter():
    check("""
    __global__ void k(unsigned* count, int* is_done) {
      if (threadIdx.x == 0 && atomicAdd(count, 1) == gridDim.x - 1) *count = 0, *is_done = 1;
    }
    void run(unsigned* count, int* is_done) { k<<<40, 64>>>(count, is_done); }""")


@pytest.mark.parametrize(
    ("spare", "test"),
    [
        ("if (blockIdx.x == 39) return;", "atomicAdd(&finished, 1) == 38"),
        ("", "int(atomicSub(&finished, 1)) <= 1"),
        ("", "atomicDec(&finished, gridDim.x) == 0"),
    ],
)
def test_a_counter_that_spares_a_block_or_counts_down(spare, test):
    fenced = f"{spare} __threadfence(); __syncthreads();"
    source = GATHER.format(initializer="", counter="finished", test=test, rows=1, ordering=fenced)
    check(source.replace("b < gridDim.x", "b < 39"))
