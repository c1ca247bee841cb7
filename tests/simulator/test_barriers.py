import numpy as np
import pytest

from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.launch import Dim3, Launch
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.scalars import Scalar
from cuda_lint_simulator.results import Ending
from cuda_lint_simulator.run import simulate
from tests.simulator.builder import I32, Builder, pointer_to
from tests.simulator.kernels import Kernel, faults, parties


def test_threads_that_return_or_end_are_told_from_those_that_wait_elsewhere(mode):
    source = """
    __global__ void k(int* out) {  // @kernel
      int t = threadIdx.x;
      if (t >= 90) return;  // @return
      if (t < 10) __syncthreads();  // @one
      else if (t < 50) __syncthreads();  // @other
      out[t] = 1;
    }"""
    out = np.zeros(96, np.int32)
    done = Kernel(source, mode).run(block=96, out=out)
    assert (done.ending, faults(done), out.sum()) == (Ending.FINISHED, ["missing-arrival one"], 90)
    assert sorted(parties(done.faults[0])) == [
        ("ended", "kernel", 50, 40),
        ("returned", "return", 90, 6),
        ("waiting", "one", 0, 10),
        ("waiting", "other", 10, 40),
    ]


def test_one_barrier_in_different_trips_is_divergent(mode):
    source = """
    __global__ void k() {
      for (int trip = 0; trip < 2; ++trip)
        for (int inner = 0; inner < 2; ++inner)
          if (trip == threadIdx.x / 32) __syncthreads();  // @sync
    }"""
    done = Kernel(source, mode).run(block=64)
    assert faults(done) == ["missing-arrival sync"]
    assert parties(done.faults[0]) == [("waiting", "sync", 0, 32), ("waiting", "sync", 32, 32)]


@pytest.mark.parametrize(("depth", "expected"), [("3", []), ("threadIdx.x % 2", ["missing-arrival sync"])])
def test_a_barrier_is_known_by_its_call_stack(depth, expected, mode):
    source = f"""
    __device__ void descend(int depth) {{
      if (depth) descend(depth - 1);
      else __syncthreads();  // @sync
    }}
    __global__ void k() {{ for (int trip = 0; trip < 2; ++trip) descend(2 + {depth}); }}"""
    assert faults(Kernel(source, mode).run(block=64)) == expected


def test_lanes_reconverge_after_loops_of_different_lengths(mode):
    source = """
    __global__ void k(unsigned* out, int* bins) {
      for (int trip = 0; trip < 5 * threadIdx.x; ++trip) atomicAdd(bins, 1);
      out[threadIdx.x] = __activemask();
      if (threadIdx.x % 3 == 0) out[32 + threadIdx.x] = __activemask();
    }"""
    out = np.zeros(64, np.uint32)
    Kernel(source, mode).run(out=out)
    assert (set(out[:32]), set(out[32:])) == ({0xFFFFFFFF}, {0, 0x49249249})


def test_a_producer_and_a_consumer_meet_at_named_barriers(mode):
    source = """
    __global__ void k(int* out, bool hands_back) {
      __shared__ int cells[32];
      int lane = threadIdx.x % 32, sum = 0;
      for (int trip = 0; trip < 20; ++trip) {
        if (threadIdx.x < 32) {
          cells[lane] = trip * lane;  // @w
          asm volatile("bar.arrive 1, 64;");
          asm volatile("bar.sync 2, 64;");  // @empty
        } else {
          asm volatile("bar.sync 1, 64;");  // @full
          sum += cells[31 - lane];  // @r
          if (hands_back) asm volatile("bar.arrive 2, 64;");
        }
      }
      if (threadIdx.x >= 32) out[lane] = sum;
    }"""
    out = np.zeros(32, np.int32)
    assert faults(Kernel(source, mode).run(block=64, out=out, hands_back=True)) == []
    assert out.tolist() == [190 * (31 - lane) for lane in range(32)]
    stuck = Kernel(source, mode).run(block=64, hands_back=False)
    assert stuck.ending is Ending.DEADLOCKED
    assert parties(stuck.faults[-1]) == [("waiting", "empty", 0, 32), ("waiting", "full", 32, 32)]


def test_a_named_barrier_counts_a_partial_warp_as_whole(mode):
    source = """
    __global__ void k(int* out) {
      __shared__ int cell;
      if (threadIdx.x == 39) cell = 7;
      asm volatile("bar.sync 3, 64;");
      out[threadIdx.x] = cell;
    }"""
    done = Kernel(source, mode).run(block=40)
    assert (faults(done), set(done.buffers["out"].contents())) == ([], {7})


@pytest.mark.parametrize("reads_early", [False, True])
def test_a_split_barrier_orders_what_precedes_the_arrival_before_what_follows_the_wait(reads_early, mode):
    kernel = Builder(out=pointer_to(I32))
    cells, gate, rank = kernel.array(I32, 96), kernel.array(Scalar.U64, 1, name="gate"), kernel.rank
    with kernel.when(rank == 0):
        kernel.effect(Effect.SPLIT_INIT, gate, 48)
    kernel.barrier()
    with kernel.count(0, 4) as trip:
        cells[trip % 2 * 48 + rank] = trip + rank
        phase = kernel.effect(Effect.SPLIT_ARRIVE, gate, 1)
        if not reads_early:
            kernel.effect(Effect.SPLIT_WAIT, gate, phase)
        kernel.parameters[0][rank] = cells[trip % 2 * 48 + 47 - rank] + phase.to(I32) % 2 * 100
        kernel.effect(Effect.SPLIT_WAIT, gate, phase)
    out = np.zeros(48, np.int32)
    done = simulate(kernel.finish(), Launch(Dim3(1), Dim3(48)), {"out": out}, mode=mode)
    assert (FaultKind.SHARED_RACE in {fault.kind for fault in done.faults}) == reads_early
    assert reads_early or (out.tolist(), done.faults) == ([150 - rank for rank in range(48)], ())


@pytest.mark.parametrize(("others", "standing"), [("return", "returned"), ("__syncthreads()", "waiting")])
def test_a_tile_barrier_that_lacks_a_lane_is_a_missing_arrival(others, standing, mode):
    source = f"""
    __global__ void k() {{
      auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
      if (threadIdx.x >= 5) {{ {others}; return; }}  // @others
      tile.sync();  // @sync
    }}"""
    done = Kernel(source, mode).run()
    assert faults(done)[0] == "missing-arrival sync"
    assert parties(done.faults[0]) == [("waiting", "sync", 0, 5), (standing, "others", 5, 27)]


GRID_SYNC = """
__global__ void k(int* cells, int* out, int absent) {
  if (blockIdx.x == absent) return;
  int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  cells[i] = i;
  cooperative_groups::this_grid().sync();  // @sync
  out[i] = cells[n - 1 - i];
}"""


def test_a_grid_barrier_orders_all_blocks(mode):
    done = Kernel(GRID_SYNC, mode).run(5, 40, absent=-1, options={"seed": 2})
    assert (faults(done), done.buffers["out"].contents().tolist()) == ([], list(range(199, -1, -1)))


@pytest.mark.parametrize(("grid", "absent", "counts"), [(5, 2, (4, 1, 0)), (20, -1, (16, 0, 4))])
def test_a_grid_barrier_hangs_for_a_block_that_exits_or_is_not_resident(grid, absent, counts, mode):
    done = Kernel(GRID_SYNC, mode, "sm_32").run(grid, 32, absent=absent)
    fault = done.faults[0]
    assert (done.ending, faults(done)) == (Ending.DEADLOCKED, ["missing-arrival sync"])
    assert (fault.blocks_waiting, fault.blocks_finished, fault.blocks_not_started) == counts


HOME_MADE = """
__global__ void k(unsigned* arrived, int* cells) {
  extern __shared__ int room[];
  if (threadIdx.x == 0) {
    cells[blockIdx.x] = 1;
    __threadfence();
    atomicAdd(arrived, 1);
    for (int ns = 8; atomicAdd(arrived, 0) < gridDim.x; ns = min(2 * ns, 256)) __nanosleep(ns);  // @spin
  }
  __syncthreads();  // @sync
  if (threadIdx.x == 1) cells[gridDim.x + blockIdx.x] = cells[gridDim.x - 1 - blockIdx.x];
}"""


@pytest.mark.parametrize(
    ("grid", "shared", "fits"), [(16, 0, True), (17, 0, False), (4, 12_000, True), (5, 12_000, False)]
)
def test_a_home_made_grid_barrier_works_while_the_grid_is_resident(grid, shared, fits, mode):
    done = Kernel(HOME_MADE, mode, "sm_32").run(grid, 32, shared, arrived=np.zeros(1, np.uint32))
    if fits:
        assert (done.ending, faults(done), set(done.buffers["cells"].contents())) == (Ending.FINISHED, [], {1})
        return
    fault = done.faults[0]
    assert (done.ending, faults(done)) == (Ending.DEADLOCKED, ["cross-block-wait spin"])
    assert (fault.place.name, fault.blocks_waiting, fault.blocks_not_started) == ("arrived", grid - 1, 1)
    assert parties(fault)[0] == ("spinning", "spin", 0, 1)


@pytest.mark.parametrize(("arch", "ending"), [("sm_70", Ending.FINISHED), ("sm_61", Ending.DEADLOCKED)])
def test_a_lock_within_a_warp_needs_independent_scheduling(arch, ending, mode):
    source = """
    __global__ void k(int* lock) {
      while (atomicCAS(lock, 0, 1)) {}  // @spin
      atomicExch(lock, 0);
    }"""
    done = Kernel(source, mode, arch).run(block=8, lock=np.zeros(1, np.int32))
    assert done.ending is ending
    if ending is Ending.DEADLOCKED:
        assert faults(done) == ["deadlock spin"]
        assert parties(done.faults[0]) == [("running", None, 0, 1), ("spinning", "spin", 1, 7)]


def test_a_wait_with_a_barrier_in_it_lets_other_blocks_run(mode):
    source = """
    __global__ void k(volatile int* turn, int* order) {
      int seen = -1, mine = gridDim.x - 1 - blockIdx.x;
      while (__syncthreads_or(threadIdx.x == 0 && seen != mine))
        if (threadIdx.x == 0) seen = *turn;
      if (threadIdx.x == 0) order[1 + order[0]++] = blockIdx.x;
      __threadfence();
      if (threadIdx.x == 0) *turn = mine + 1;
    }"""
    order = np.zeros(4, np.int32)
    done = Kernel(source, mode).run(3, 64, turn=np.zeros(1, np.int32), order=order)
    assert (faults(done), order.tolist()) == ([], [3, 2, 1, 0])


def test_a_long_wait_with_a_time_limit_is_no_deadlock(mode):
    source = """
    __global__ void k(volatile int* flag, int* out) {
      int tries = 0;
      while (!*flag && ++tries < 3000) {}
      *out = tries;
    }"""
    done = Kernel(source, mode).run(block=1, flag=np.zeros(1, np.int32))
    assert (done.ending, done.buffers["out"].contents()[0]) == (Ending.FINISHED, 3000)
