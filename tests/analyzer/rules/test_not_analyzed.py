"""`checked` means that every shared access and barrier was reached and understood, dead code aside."""

import pytest

from tests.analyzer.marked import alarms, check, report


def test_shared_memory_passed_to_an_unknown_function():
    source = """
    __global__ void k(float* data) {
    //              ^ info not-analyzed: block_sort
      __shared__ float tile[64];
      tile[threadIdx.x] = data[threadIdx.x];
      block_sort(tile);
    //----------------
      data[threadIdx.x] = tile[63 - threadIdx.x];
    }
    void run(float* data) { k<<<1, 64>>>(data); }"""
    check(source, status="partial")


@pytest.mark.parametrize(
    "statement",
    [
        "tile[slot_from_a_missing_header(t)] = t;",
        'asm volatile("frobnicate.shared [%0];" ::"l"(tile));',
        "callback(tile);",
        "tile[t] = = 1;",
    ],
)
def test_what_was_not_reached_or_understood_makes_a_kernel_partial(statement):
    result = report(f"""
    __global__ void k(const unsigned* in, void (*callback)(int*)) {{
      __shared__ int tile[64];
      int t = threadIdx.x;
      tile[t] = 0;
      {statement}
    }}""")
    [kernel] = result.kernels
    assert kernel.status == "partial"
    assert "(line 5)" in kernel.reason
    assert [(each.rule, each.severity) for each in result.findings] == [("not-analyzed", "info")]


@pytest.mark.parametrize(
    "statement",
    [
        "if (false) tile[0] = t;",
        "if (sizeof(int) == 8) tile[0] = t;",
        "if (n == 4242) tile[t] = 1;",
        "if (blockIdx.x == 17) tile[t] = 1;",
        "if (in[t] == -7) tile[t] = 1;",
        'printf("%d", tile[t]);',
    ],
)
def test_dead_code_and_code_that_can_be_reached_leave_it_checked(statement):
    check(f"""
    __global__ void k(const int* in, int n) {{
      __shared__ int tile[64];
      int t = threadIdx.x;
      tile[t] = 0;
      {statement}
    }}""")


def test_code_under_a_condition_that_no_input_met_is_not_passed_in_silence():
    check("""
    __global__ void k(const unsigned* in) {
      __shared__ int winner;
      if (in[0] * 2654435761u % 1000003 == 77 && in[1] * in[0] == 123456789) winner = threadIdx.x;
      //                                                                     ^^^^^^ info shared-race
    }
    void run(unsigned* in) { k<<<1, 64>>>(in); }""")


def test_a_launch_that_the_assertions_refuse_checks_nothing():
    source = """
    __global__ void k(unsigned key) {
      __shared__ int winner;
      assert(key % 1000 * (key % 1000) == 77);
      winner = threadIdx.x;
    }
    void run(unsigned key) { k<<<1, 64>>>(key); }"""
    check(source, status="partial")


def test_a_kernel_that_outlasts_the_step_budget_names_the_limit():
    [kernel] = report("""
    __device__ void descend(int* tile, int depth) {
      if (depth >= 40) tile[threadIdx.x] = depth;
      else descend(tile, depth + 1), descend(tile, depth + 2);
    }
    __global__ void k() {
      __shared__ int tile[64];
      descend(tile, 0);
    }
    void run() { k<<<1, 64>>>(); }""").kernels
    assert kernel.status == "partial" and "limit" in kernel.reason


def test_a_fault_beside_what_is_not_understood_is_still_found():
    result = report("""
    __global__ void k(float* data) {
      __shared__ float tile[64];
      tile[threadIdx.x] = data[threadIdx.x];
      data[threadIdx.x] = tile[63 - threadIdx.x];
      __syncthreads();
      block_sort(tile);
    }
    void run(float* data) { k<<<1, 64>>>(data); }""")
    assert [(each.rule, each.line) for each in alarms(result)] == [("shared-race", 4)]
    assert [each.status for each in result.kernels] == ["partial"]


def test_each_kernel_has_its_own_status():
    result = report("""
    __global__ void plain(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
    __global__ void opaque() {
      __shared__ int tile[64];
      block_sort(tile);
    }
    #if 0
    __global__ void retired() {}
    #endif""")
    statuses = {each.name: each.status for each in result.kernels}
    assert statuses == {"plain": "checked", "opaque": "partial", "retired": "inactive"}


def test_tcgen05_is_not_understood_and_raises_no_alarm():
    source = """
    #include <cooperative_groups.h>
    __global__ void __cluster_dims__(2, 1, 1) k(int* scratch, int* out) {
      int i = blockIdx.x * 64 + threadIdx.x;
      scratch[i] = i;
      asm volatile("tcgen05.fence::before_thread_sync;");
      cooperative_groups::this_cluster().sync();
      out[i] = scratch[i ^ 64];
    }
    void run(int* scratch, int* out) { k<<<2, 64>>>(scratch, out); }"""
    check(source, status="partial")


def test_a_kernel_that_only_traps_on_the_target_is_not_checked():
    source = """
    __global__ void k() {
    #if __CUDA_ARCH__ == 700
      if (threadIdx.x) __syncthreads();
    #else
      __trap();
    #endif
    }
    void run() { k<<<1, 64>>>(); }"""
    result = report(source, arch=["sm_80"])
    assert [(each.status, "only traps" in each.reason) for each in result.kernels] == [("partial", True)]
    assert [each.assumptions for each in alarms(report(source))] == [("the target is sm_70",)]


def test_a_template_whose_first_thread_traps_on_the_default_target_is_checked_on_its_own():
    source = """
    template <int N> __global__ void k() {
    #if __CUDA_ARCH__ >= 900
      if (threadIdx.x < N) __syncthreads();
    #else
      if (blockIdx.x == 0 && threadIdx.x == 0) { printf("needs Hopper"); __trap(); }
    #endif
    }"""
    [finding] = alarms(report(source))
    assert finding.rule == "divergent-barrier" and any("the target is sm_90" in each for each in finding.assumptions)


def test_a_barrier_below_the_deepest_call_is_not_checked():
    helpers = "".join(f"__device__ void f{at + 1}() {{ int unused[2] = {{}}; f{at}(); }}" for at in range(60))
    result = report(f"__device__ void f0() {{ __syncthreads(); }} {helpers} __global__ void k() {{ f60(); }}")
    assert [(each.status, "nest deeper" in each.reason) for each in result.kernels] == [("partial", True)]


def test_a_bare_name_from_a_missing_header_may_be_a_barrier():
    source = """
    __global__ void k(float* data) {
      __shared__ float row[64];
      row[threadIdx.x] = data[threadIdx.x];
      BLOCK_SYNC;
      data[threadIdx.x] = row[63 - threadIdx.x];
    }
    void run(float* data) { k<<<1, 64>>>(data); }"""
    check(source, status="partial")


def test_a_wait_for_child_grids_leaves_a_kernel_checked():
    check("""
    __global__ void child(int* data) { data[threadIdx.x] = 1; }
    __global__ void parent(int* data) {
      if (threadIdx.x == 0) {
        child<<<1, 32>>>(data);
        cudaDeviceSynchronize();
      }
      __syncthreads();
    }
    void run(int* data) { parent<<<1, 64>>>(data); }""")
