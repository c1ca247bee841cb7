import pytest

from tests.analyzer.marked import check


def test_a_barrier_under_a_condition_on_the_thread():
    check("""
    __global__ void k() {
      if (threadIdx.x < 32) __syncthreads();
      //                    ^^^^^^^^^^^^^^^ error divergent-barrier: may hang
      //  ----------------
      __syncthreads();
    //---------------
    }
    void run() { k<<<1, 64>>>(); }""")


def test_it_is_a_warning_where_the_others_only_exit():
    check("""
    __global__ void k(int* out) {
      if (threadIdx.x < 32) __syncthreads();
      //                    ^^^^^^^^^^^^^^^ warning divergent-barrier
      //  ----------------
      out[threadIdx.x] = 1;
    }
    void run(int* out) { k<<<1, 64>>>(out); }""")


def test_a_barrier_in_each_branch_is_two_barriers():
    check("""
    __global__ void k() {
      if (threadIdx.x % 2 == 0) __syncthreads();
      //                        ^^^^^^^^^^^^^^^ error divergent-barrier
      //  --------------------
      else __syncthreads();
      //   ---------------
    }
    void run() { k<<<1, 64>>>(); }""")


@pytest.mark.parametrize(
    "condition",
    [
        "n > 3",
        "blockIdx.x % 2",
        "in[blockIdx.x] > 0",
        "threadIdx.x < 64",
        "threadIdx.y == 0",
        "(blockIdx.x * 64 + threadIdx.x) / 64 < n",
        "__syncthreads_or(in[threadIdx.x] > 0)",
        "__syncthreads_count(in[threadIdx.x] > 0) > 20",
    ],
)
def test_a_condition_that_is_the_same_for_the_block(condition):
    check(f"""
    __global__ void k(const int* in, int n) {{
      if ({condition}) __syncthreads();
      __syncthreads();
    }}
    void run(int* in, int n) {{ k<<<4, 64>>>(in, n); }}""")


def test_a_vote_is_the_same_only_for_a_warp():
    check("""
    __global__ void k() {
      if (__any_sync(0xffffffff, threadIdx.x == 5)) __syncthreads();
      //                                            ^^^^^^^^^^^^^^^ error divergent-barrier
      //  ----------------------------------------
      __syncthreads();
    }
    void run() { k<<<1, 64>>>(); }""")


def test_a_condition_on_each_threads_data_names_the_array():
    check("""
    __global__ void k(const float* weights) {
      if (weights[threadIdx.x] > 0) __syncthreads();
      //                            ^^^^^^^^^^^^^^^ warning divergent-barrier: weights
      //  ------------------------
      __syncthreads();
    }
    void run(float* weights) { k<<<1, 64>>>(weights); }""")


def test_a_condition_that_only_a_rare_value_meets():
    check("""
    __global__ void k(const int* tokens) {
      if (tokens[threadIdx.x] != 50256) __syncthreads();
      //                                ^^^^^^^^^^^^^^^ warning divergent-barrier: tokens
      //  ----------------------------
      __syncthreads();
    }
    void run(int* tokens) { k<<<1, 64>>>(tokens); }""")


def test_a_value_passed_through_shared_memory_is_the_same_for_all():
    check("""
    __global__ void k(const int* in) {
      __shared__ int rounds;
      if (threadIdx.x == 7) rounds = in[threadIdx.x] & 7;
      __syncthreads();
      for (int i = 0; i < rounds; ++i) __syncthreads();
    }
    void run(int* in) { k<<<1, 64>>>(in); }""")


def test_a_return_from_a_helper_skips_its_barrier():
    check("""
    __device__ void step(int n) {
      if (threadIdx.x >= n) return;
      //  ----------------
      __syncthreads();
    //^^^^^^^^^^^^^^^ error divergent-barrier
    }
    __global__ void k() {
      step(40);
      __syncthreads();
    }
    void run() { k<<<1, 64>>>(); }""")


def test_threads_join_again_after_a_helper_returns():
    check("""
    __device__ int clamped(int t) {
      if (t > 40) return 40;
      return t;
    }
    __global__ void k(int* out) {
      out[threadIdx.x] = clamped(threadIdx.x);
      __syncthreads();
    }
    void run(int* out) { k<<<1, 64>>>(out); }""")


def test_a_break():
    check("""
    __global__ void k() {
      for (int i = 0; i < 4; ++i) {
        if (i * 64 + threadIdx.x >= 200) break;
        //  ---------------------------
        __syncthreads();
      //^^^^^^^^^^^^^^^ error divergent-barrier
      }
      __syncthreads();
    }
    void run() { k<<<1, 64>>>(); }""")


def test_a_continue_puts_threads_in_different_iterations():
    check("""
    __global__ void k() {
      for (int i = 0; i < 2; ++i) {
        if (threadIdx.x / 32 == i) continue;
        //  ---------------------
        __syncthreads();
      //^^^^^^^^^^^^^^^ error divergent-barrier
      }
    }
    void run() { k<<<1, 64>>>(); }""")


def test_threads_join_again_after_an_inner_loop():
    check("""
    __global__ void k(int* out) {
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < threadIdx.x; ++j) {
          if (j == i) continue;
          if (out[threadIdx.x]++ > 9) break;
        }
        __syncthreads();
      }
    }
    void run(int* out) { k<<<1, 64>>>(out); }""")


def test_a_short_circuit():
    check("""
    __global__ void k(int* out) {
      out[threadIdx.x] = threadIdx.x < 40 && __syncthreads_or(1);
      //                                     ^^^^^^^^^^^^^^^^^^^ error divergent-barrier
      //                 ----------------
      __syncthreads();
    }
    void run(int* out) { k<<<1, 64>>>(out); }""")


def test_the_left_of_a_short_circuit_always_runs():
    check("""
    __global__ void k(int* out) {
      out[threadIdx.x] = __syncthreads_or(1) && threadIdx.x < 40;
      __syncthreads();
    }
    void run(int* out) { k<<<1, 64>>>(out); }""")


def test_a_case_of_a_switch():
    check("""
    __global__ void k() {
      switch (threadIdx.x / 32) {
        case 0: __syncthreads(); break;
        //      ^^^^^^^^^^^^^^^ error divergent-barrier
        default: break;
      }
      __syncthreads();
    }
    void run() { k<<<1, 64>>>(); }""")


def test_a_goto():
    check("""
    __global__ void k() {
      if (threadIdx.x >= 40) goto done;
      //  -----------------
      __syncthreads();
    //^^^^^^^^^^^^^^^ error divergent-barrier
    done:
      __syncthreads();
    }
    void run() { k<<<1, 64>>>(); }""")


def test_a_stride_loop_with_a_ragged_end():
    check("""
    __global__ void k(int n) {
      for (int i = threadIdx.x; i < n; i += blockDim.x) __syncthreads();
      //                                                ^^^^^^^^^^^^^^^ error divergent-barrier
      //                        -----
      __syncthreads();
    }
    void run() { k<<<1, 64>>>(100); }""")


def test_a_stride_loop_over_whole_blocks():
    check("""
    __global__ void k(int n) {
      for (int i = threadIdx.x; i < n; i += blockDim.x) __syncthreads();
      __syncthreads();
    }
    void run(int tiles) { k<<<1, 64>>>(tiles * 64); }""")


def test_a_ragged_end_after_very_many_iterations():
    check("""
    __global__ void k(int n) {
      for (int i = threadIdx.x; i < n; i += blockDim.x) __syncthreads();
      //                                                ^^^^^^^^^^^^^^^ error divergent-barrier
      //                        -----
      __syncthreads();
    }
    void run() { k<<<1, 64>>>(100000); }""")


def test_a_tile_sync_that_part_of_the_tile_skips():
    check("""
    #include <cooperative_groups.h>
    namespace cg = cooperative_groups;
    __global__ void k() {
      auto tile = cg::tiled_partition<16>(cg::this_thread_block());
      if (tile.meta_group_rank() == 1) tile.sync();
      if (tile.thread_rank() < 8) tile.sync();
      //                          ^^^^^^^^^^^ error divergent-barrier
      //  ----------------------
      __syncthreads();
    }
    void run() { k<<<1, 64>>>(); }""")


def test_a_grid_sync_that_a_block_skips():
    check("""
    #include <cooperative_groups.h>
    __global__ void k() {
      auto grid = cooperative_groups::this_grid();
      if (blockIdx.x == 0) grid.sync();
      //                   ^^^^^^^^^^^ error divergent-barrier
      grid.sync();
    }
    void run() { cudaLaunchCooperativeKernel((void*)k, 4, 64, nullptr); }""")


def test_a_helper_called_under_a_condition():
    check("""
    __device__ void meet() { __syncthreads(); }
    //                       ---------------
    __device__ void step() { meet(); }
    __global__ void k() {
      if (threadIdx.x < 32) step();
      //                    ^^^^^^ error divergent-barrier
      //  ----------------
      __syncthreads();
    }
    void run() { k<<<1, 64>>>(); }""")


def test_a_library_call_that_holds_a_barrier():
    check("""
    #include <cub/cub.cuh>
    __global__ void k(int* data) {
      using Reduce = cub::BlockReduce<int, 64>;
      __shared__ Reduce::TempStorage storage;
      int t = threadIdx.x;
      if (t < 40) data[t] = Reduce(storage).Sum(data[t]);
      //                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error divergent-barrier
      //  ------
      __syncthreads();
    }
    void run(int* data) { k<<<1, 64>>>(data); }""")


def test_the_data_ends_in_a_middle_block():
    check("""
    __global__ void k(int n) {
      if (blockIdx.x * 64 + threadIdx.x < n) __syncthreads();
      //                                     ^^^^^^^^^^^^^^^ error divergent-barrier
      __syncthreads();
    }
    void run() { k<<<1000, 64>>>(20001); }""")


def test_a_fixed_grid_that_strides_over_a_ragged_size():
    check("""
    __global__ void k(int n) {
      for (int i = blockIdx.x * 64 + threadIdx.x; i < n; i += gridDim.x * 64) __syncthreads();
      //                                                                      ^^^^^^^^^^^^^^^ warning divergent-barrier
    }
    void run(int n) { k<<<256, 64>>>(n); }""")


def test_a_grid_sync_points_at_the_condition_that_parts_the_blocks():
    check("""
    __global__ void k() {
      auto grid = cooperative_groups::this_grid();
      if (blockIdx.x == 0) grid.sync();
      //                   ^^^^^^^^^^^ error divergent-barrier
      //  ---------------
      grid.sync();
    }
    void run() { cudaLaunchCooperativeKernel((void*)k, 4, 64, nullptr); }""")
