import pytest

from tests.analyzer.marked import alarms, check, report


def test_a_sum_without_an_atomic():
    check("""
    __global__ void k(const float* in, float* out) {
      if (threadIdx.x == 0) out[0] += in[blockIdx.x];
      //                    ^^^^^^ error global-race
    }
    void run(float* in, float* out) { k<<<4, 64>>>(in, out); }""")


def test_an_index_that_forgets_the_block():
    check("""
    __global__ void k(int* out) {
      out[threadIdx.x] = blockIdx.x;
    //^^^^^^^^^^^^^^^^ error global-race
    }
    void run(int* out) { k<<<2, 64>>>(out); }""")


def test_writes_of_one_value_do_not_race():
    check("""
    __global__ void k(const int* in, int* found) {
      if (in[blockIdx.x * 64 + threadIdx.x] > 0) *found = 1;
    }
    void run(int* in, int* found) { k<<<4, 64>>>(in, found); }""")


def test_a_stencil_in_place():
    check("""
    __global__ void k(float* u) {
      int i = blockIdx.x * 64 + threadIdx.x;
      u[i] = u[i + 1];
      //     ^^^^^^^^ error global-race
    //----
    }
    void run(float* u) { k<<<4, 64>>>(u); }""")


def test_pointer_parameters_are_taken_not_to_alias():
    check("""
    __global__ void k(const float* in, float* out) {
      int i = blockIdx.x * 64 + threadIdx.x;
      out[i] = in[i + 1];
    }
    void run(float* in, float* out) { k<<<4, 64>>>(in, out); }""")


def test_a_barrier_orders_global_memory_within_its_block():
    check("""
    __global__ void k(int* scratch, int* out) {
      int i = blockIdx.x * 64 + threadIdx.x;
      scratch[i] = i;
    //----------
      __syncthreads();
      out[i] = scratch[i ^ 63];
      out[i] += scratch[i ^ 64];
      //        ^^^^^^^^^^^^^^^ error global-race
    }
    void run(int* scratch, int* out) { k<<<2, 64>>>(scratch, out); }""")


def test_a_grid_sync_orders_all_blocks():
    check("""
    #include <cooperative_groups.h>
    __global__ void k(int* scratch, int* out) {
      int i = blockIdx.x * 64 + threadIdx.x;
      scratch[i] = i;
      cooperative_groups::this_grid().sync();
      out[i] = scratch[i ^ 64];
    }
    void run(int* scratch, int* out) {
      void* arguments[] = {&scratch, &out};
      cudaLaunchCooperativeKernel((void*)k, 2, 64, arguments);
    }""")


def test_one_block_clears_what_the_others_add_to():
    check("""
    __device__ int total;
    __global__ void k() {
      if (blockIdx.x == 0 && threadIdx.x == 0) total = 0;
      //                                       -----
      __syncthreads();
      atomicAdd(&total, 1);
    //^^^^^^^^^^^^^^^^^^^^ error global-race
    }
    void run() { k<<<4, 64>>>(); }""")


def test_the_last_block_to_take_a_ticket_reads_all_results():
    check("""
    __device__ unsigned finished = 0;
    __global__ void k(volatile int* partial, int* out) {
      partial[blockIdx.x] = blockIdx.x;
      __threadfence();
      if (atomicInc(&finished, gridDim.x) != gridDim.x - 1) return;
      __threadfence();
      for (int b = 0; b < gridDim.x; ++b) *out += partial[b];
      finished = 0;
    }
    void run(int* partial, int* out) { k<<<4, 1>>>(partial, out); }""")


def test_a_lock_orders_what_it_guards():
    check("""
    __device__ int lock = 0;
    __global__ void k(volatile float* total) {
      if (threadIdx.x != 0) return;
      while (atomicCAS(&lock, 0, 1) != 0) {}
      __threadfence();
      *total = *total + blockIdx.x;
      __threadfence();
      atomicExch(&lock, 0);
    }
    void run(float* total) { k<<<4, 64>>>(total); }""")


def test_a_launch_with_more_dimensions_than_the_index():
    check("""
    __global__ void k(float* data) {
      data[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
    //^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error global-race
    }
    void run(float* data) { k<<<4, dim3(32, 2)>>>(data); }""")


def test_an_append_with_a_plain_counter():
    check("""
    __global__ void k(const float* in, int* count) {
      if (in[blockIdx.x * 64 + threadIdx.x] > 0) count[0] += 1;
      //                                         ^^^^^^^^ warning global-race: in holds certain values
    }
    void run(float* in, int* count) { k<<<8, 64>>>(in, count); }""")


def test_a_histogram_with_no_atomic_is_a_warning():
    check("""
    __global__ void k(const unsigned char* in, int* bins) { bins[in[threadIdx.x]] += 1; }
    //                                                      ^^^^^^^^^^^^^^^^^^^^^ warning global-race
    void run(unsigned char* in, int* bins) { k<<<1, 256>>>(in, bins); }""")


def test_stores_from_the_two_ends_meet_in_distant_blocks():
    check("""
    __global__ void k(const float* in, float* out) {
      int i = blockIdx.x * 64 + threadIdx.x;
      out[i] = in[i];
    //^^^^^^ error global-race
      out[4095 - i] = -in[i];
    }
    void run(float* in, float* out) { k<<<64, 64>>>(in, out); }""")


def test_a_guessed_mode_that_leaves_the_index_unset_raises_no_alarm():
    check("""
    __global__ void k(float* out, int layout) {
      int at;
      if (layout == 0) at = threadIdx.x;
      else if (layout == 1) at = 63 - threadIdx.x;
      out[at] = threadIdx.x;
    }
    void run(float* out, int layout) { k<<<1, 64>>>(out, layout); }""")


def test_a_warp_that_sums_global_memory_in_lockstep_under_a_block_of_any_size():
    check("""
    __global__ void k(int* data) {
      volatile int* row = data + blockIdx.x * blockDim.x;
      if (threadIdx.x < 16) row[threadIdx.x] += row[threadIdx.x + 8];
      //                                        ^^^^^^^^^^^^^^^^^^^^ warning global-race: the block is
    }
    void run(int* data, int threads) { k<<<8, threads>>>(data); }""")


def test_a_thread_reads_what_its_namesake_in_another_block_writes():
    check("""
    __global__ void k(const float* in, float* rows, float* out) {
      rows[blockIdx.x * 64 + threadIdx.x] = in[blockIdx.x * 64 + threadIdx.x];
      if (blockIdx.x == 1) out[threadIdx.x] = rows[threadIdx.x];
      //                                      ^^^^^^^^^^^^^^^^^ error global-race
    }
    void run(float* in, float* rows, float* out) { k<<<2, 64>>>(in, rows, out); }""")


@pytest.mark.parametrize(
    ("update", "severity"),
    [
        ("v[i] += force[i];", "info"),
        ("v[i] += force[t];", "warning"),
        ("v[i] += force[i] - force[other[t]];", "warning"),
    ],
)
def test_an_update_through_an_index_is_a_hint_where_the_index_picks_all_the_inputs(update, severity):
    result = report(f"""
    __global__ void k(const int* members, const int* other, const float* force, float* v) {{
      int t = blockIdx.x * 128 + threadIdx.x, i = members[t];
      {update}
    }}
    void run(int* members, int* other, float* force, float* v) {{ k<<<2, 128>>>(members, other, force, v); }}""")
    assert [(each.rule, each.severity) for each in result.findings] == [("global-race", severity)]


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("if (threadIdx.x == 0 && i < n) *sum += in[i];", 1),
        ("if (threadIdx.x == 0 && i < n) atomicAdd(sum, in[i]);", 0),
        ("if (i == 0) *sum += in[i];", 0),
        ("if (i == n - 1) *sum += in[i];", 0),
        ("if (i < n) sum[blockIdx.x * 32 + threadIdx.x] += in[i];", 0),
    ],
)
def test_with_no_launch_in_sight_blocks_still_race_on_a_total(body, count):
    head = "__global__ void k(const float* in, float* sum, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x;"
    result = report(f"{head} {body} }}")
    assert [(each.rule, each.severity) for each in alarms(result)] == [("global-race", "warning")] * count


@pytest.mark.parametrize(
    ("instance", "count"), [("", 0), ("template __global__ void k<int>(int*, int);", 1)], ids=["guessed", "in sight"]
)
def test_a_total_of_a_guessed_type_may_be_atomic(instance, count):
    kernel = "template <class Total> __global__ void k(Total* sum, int n) { if (threadIdx.x == 0) *sum += blockIdx.x; }"
    assert len(alarms(report(f"{kernel}\n{instance}"))) == count
