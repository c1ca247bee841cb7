import pytest

from tests.analyzer.marked import alarms, check, report

LOCKSTEP = """
__global__ void k(float* data) {
  __shared__ volatile float row[32];
  row[threadIdx.x] = data[threadIdx.x];
//----------------
  data[threadIdx.x] = row[threadIdx.x ^ 1];
  //                  ^^^^^^^^^^^^^^^^^^^^ error warp-race: __syncwarp()
}
void run(float* data) { k<<<1, 32>>>(data); }"""


@pytest.mark.parametrize("arch", [(), "sm_70", "h100", ("sm_60", "sm_70")], ids=str)
def test_lockstep_is_gone_since_volta(arch):
    check(LOCKSTEP, arch=arch)


@pytest.mark.parametrize("arch", ["sm_35", "gtx1080"])
def test_lockstep_holds_before_volta(arch):
    assert alarms(report(LOCKSTEP, arch=arch)) == []


def test_lockstep_needs_volatile():
    check(LOCKSTEP.replace("volatile ", ""), arch="sm_60")


def test_lockstep_does_not_order_the_writes_of_one_statement():
    source = """
    __global__ void k() {
      __shared__ volatile int pairs[16];
      pairs[threadIdx.x / 2] = threadIdx.x;
    //^^^^^^^^^^^^^^^^^^^^^^ error warp-race
    }
    void run() { k<<<1, 32>>>(); }"""
    check(source, arch="sm_60")


def test_each_warp_of_a_large_block_races_within_itself():
    check("""
    __global__ void k(float* data) {
      __shared__ float rows[8][32];
      int x = threadIdx.x, y = threadIdx.y;
      rows[y][x] = data[y * 32 + x];
    //----------
      data[y * 32 + x] = rows[y][31 - x];
      //                 ^^^^^^^^^^^^^^^ error warp-race
    }
    void run(float* data) { k<<<1, dim3(32, 8)>>>(data); }""")


def test_a_shuffle_orders_no_memory():
    check("""
    __global__ void k(float* data) {
      __shared__ float row[32];
      int t = threadIdx.x;
      row[t] = data[t];
    //------
      float first = __shfl_sync(0xffffffff, data[t], 0);
      data[t] = first + row[t ^ 1];
      //                ^^^^^^^^^^ error warp-race
    }
    void run(float* data) { k<<<1, 32>>>(data); }""")


def test_a_warp_barrier_orders_its_warp_alone():
    check("""
    __global__ void k(float* data) {
      __shared__ float tile[64];
      int t = threadIdx.x;
      tile[t] = data[t];
    //-------
      __syncwarp();
      data[t] = tile[t ^ 31];
      data[t] += tile[t ^ 32];
      //         ^^^^^^^^^^^^ error shared-race
    }
    void run(float* data) { k<<<1, 64>>>(data); }""")


def test_a_partial_mask_orders_its_lanes_alone():
    check("""
    __global__ void k(float* data) {
      __shared__ float row[32];
      int t = threadIdx.x;
      row[t] = data[t];
    //------
      __syncwarp(t < 16 ? 0x0000ffff : 0xffff0000);
      data[t] = row[t ^ 15];
      data[t] += row[t ^ 16];
      //         ^^^^^^^^^^^ error warp-race
    }
    void run(float* data) { k<<<1, 32>>>(data); }""")


def test_order_passes_along_a_chain_of_masks():
    check("""
    __global__ void k(float* data) {
      __shared__ float value;
      int t = threadIdx.x;
      if (t == 0) value = data[0];
      if (t == 0 || t == 1) __syncwarp(0b011);
      if (t == 1 || t == 2) __syncwarp(0b110);
      if (t == 2) data[1] = value;
    }
    void run(float* data) { k<<<1, 32>>>(data); }""")


def test_lanes_may_meet_at_different_warp_barriers():
    check("""
    __global__ void k(float* data) {
      __shared__ float row[32];
      int t = threadIdx.x;
      if (t % 2) {
        row[t] = data[t];
        __syncwarp();
      } else {
        row[t] = -data[t];
        __syncwarp();
      }
      data[t] = row[t ^ 1];
    }
    void run(float* data) { k<<<1, 32>>>(data); }""")


def test_a_tile_sync_orders_its_tile_alone():
    check("""
    #include <cooperative_groups.h>
    namespace cg = cooperative_groups;
    __global__ void k(float* data) {
      __shared__ float row[32];
      int t = threadIdx.x;
      row[t] = data[t];
    //------
      cg::tiled_partition<8>(cg::this_thread_block()).sync();
      data[t] = row[t ^ 7];
      data[t] += row[t ^ 8];
      //         ^^^^^^^^^^ error warp-race
    }
    void run(float* data) { k<<<1, 32>>>(data); }""")


def test_a_step_that_reads_and_writes_needs_a_barrier_inside_it():
    check("""
    __global__ void k(float* data) {
      __shared__ float row[64];
      int t = threadIdx.x;
      row[t] = data[t], row[t + 32] = 0;
      for (int d = 16; d > 0; d /= 2) {
        __syncwarp();
        row[t] += row[t + d];
        //        ^^^^^^^^^^ error warp-race
      //------
      }
      data[t] = row[t];
    }
    void run(float* data) { k<<<1, 32>>>(data); }""")


def test_a_step_split_by_a_barrier():
    check("""
    __global__ void k(float* data) {
      __shared__ float row[64];
      int t = threadIdx.x;
      row[t] = data[t], row[t + 32] = 0;
      for (int d = 16; d > 0; d /= 2) {
        __syncwarp();
        float other = row[t + d];
        __syncwarp();
        row[t] += other;
      }
      data[t] = row[t];
    }
    void run(float* data) { k<<<1, 32>>>(data); }""")
