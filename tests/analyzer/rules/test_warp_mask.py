import pytest

from tests.analyzer.marked import check


def test_a_mask_that_omits_a_calling_lane():
    check("""
    __global__ void k(int* data) {
      data[threadIdx.x] = __ballot_sync(0xffff, data[threadIdx.x]);
      //                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error warp-mask: thread 16
    }
    void run(int* data) { k<<<1, 32>>>(data); }""")


def test_a_mask_that_names_a_lane_which_goes_elsewhere():
    check("""
    __global__ void k() {
      if (threadIdx.x < 20) __syncwarp();
      //                    ^^^^^^^^^^^^ error warp-mask: thread 20
      __syncthreads();
    //---------------
    }
    void run() { k<<<1, 64>>>(); }""")


def test_a_mask_may_name_lanes_that_have_exited():
    check("""
    __global__ void k(int* data) {
      if (threadIdx.x >= 20) return;
      data[threadIdx.x] = __shfl_sync(0xffffffff, data[threadIdx.x], 0);
    }
    void run(int* data) { k<<<1, 32>>>(data); }""")


def test_a_mask_may_name_lanes_that_the_block_lacks():
    check("""
    __global__ void k(int* data) { data[threadIdx.x] = __any_sync(0xffffffff, data[threadIdx.x]); }
    void run(int* data) { k<<<1, 48>>>(data); }""")


def test_a_whole_warp_may_skip_a_shuffle():
    check("""
    __global__ void k(int* data) {
      if (threadIdx.x < 32) data[threadIdx.x] = __shfl_xor_sync(0xffffffff, data[threadIdx.x], 1);
      __syncthreads();
    }
    void run(int* data) { k<<<1, 128>>>(data); }""")


@pytest.mark.parametrize("mask", ["voted", "__activemask()"])
def test_a_mask_made_of_the_lanes_that_call(mask):
    check(f"""
    __global__ void k(int* data) {{
      int v = data[threadIdx.x];
      unsigned voted = __ballot_sync(0xffffffff, v > 3);
      if (v > 3) data[threadIdx.x] = __reduce_add_sync({mask}, v);
      __syncthreads();
    }}
    void run(int* data) {{ k<<<1, 64>>>(data); }}""")


def test_a_value_from_a_lane_outside_the_mask_is_stored():
    check("""
    __global__ void k(int* data) {
      int t = threadIdx.x;
      if (t < 16) data[t] = __shfl_down_sync(0xffff, data[t], 8);
      //                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error warp-mask
    }
    void run(int* data) { k<<<1, 32>>>(data); }""")


def test_a_value_from_a_lane_outside_the_mask_is_dropped():
    check("""
    __global__ void k(int* data) {
      int t = threadIdx.x;
      if (t >= 16) return;
      int v = __shfl_down_sync(0xffff, data[t], 8);
      if (t < 8) data[t] = v;
    }
    void run(int* data) { k<<<1, 32>>>(data); }""")


def test_the_width_keeps_a_shuffle_inside_the_mask():
    check("""
    __global__ void k(int* data) {
      int t = threadIdx.x;
      if (t < 16) data[t] = __shfl_down_sync(0xffff, data[t], 8, 16);
    }
    void run(int* data) { k<<<1, 32>>>(data); }""")


def test_a_value_from_a_lane_that_the_block_lacks_is_a_warning():
    check("""
    __global__ void k(const int* in, int* out) {
      int v = in[threadIdx.x];
      for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
      //                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning warp-mask
      if (threadIdx.x % 32 == 0) atomicAdd(out, v);
    }
    void run(int* in, int* out) { k<<<1, 48>>>(in, out); }""")


def test_a_warp_barrier_points_at_the_condition_that_parts_the_lanes():
    check("""
    __global__ void k() {
      if (threadIdx.x < 20) __syncwarp();
      //                    ^^^^^^^^^^^^ error warp-mask
      //  ----------------
      __syncthreads();
    }
    void run() { k<<<1, 64>>>(); }""")
