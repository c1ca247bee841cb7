import numpy as np
import pytest

from cuda_lint_ir.launch import Dim3
from cuda_lint_simulator.results import Ending
from tests.simulator.kernels import Kernel, faults

REDUCTION = """
__global__ void k(const float* in, float* out) {
  __shared__ float partial[128];
  int t = threadIdx.x;
  partial[t] = in[t];
  __syncthreads();
  for (int s = 64; s > 0; s /= 2) {
    if (t < s) {
      float other = partial[t + s];  // @read
      partial[t] += other;  // @write
    }
  }
  if (t == 0) *out = partial[0];
}"""


def test_a_race_names_its_element_and_prefers_threads_of_two_warps(mode):
    done = Kernel(REDUCTION, mode).run(block=128)
    assert faults(done) == ["shared-race read write"]
    (reader, writer), place = done.faults[0].actors, done.faults[0].place
    assert (reader.writes, reader.thread.thread.x, writer.writes, writer.thread.thread.x) == (False, 0, True, 32)
    assert (place.element, place.offset, place.size, place.limit) == ("partial[32]", 128, 4, 512)


def test_a_race_is_found_in_any_order_and_changes_the_result_in_some(mode):
    kernel, results = Kernel(REDUCTION, mode), set()
    for seed in range(6):
        out = np.zeros(1, np.float32)
        done = kernel.run(block=128, options={"seed": seed}, out=out, **{"in": np.ones(128, np.float32)})
        assert faults(done) == ["shared-race read write"]
        results.add(out[0])
    assert len(results) > 1


@pytest.mark.parametrize(
    ("value", "expected"),
    [("7", []), ("blockIdx.x", []), ("threadIdx.x / 64", ["shared-race r w", "shared-race w w"])],
)
def test_writes_of_one_value_are_no_race_even_when_read_back(value, expected, mode):
    source = f"""
    __global__ void k(int* out) {{
      __shared__ int flag;
      flag = {value};  // @w
      __syncwarp();
      out[blockIdx.x * 128 + threadIdx.x] = flag;  // @r
    }}"""
    assert sorted(faults(Kernel(source, mode).run(2, 128))) == expected


def test_neighbouring_bytes_do_not_race_but_a_wider_access_does(mode):
    source = """
    __global__ void k(int* out, bool wide) {
      __shared__ unsigned char bytes[64];
      bytes[threadIdx.x] = threadIdx.x;  // @w
      if (wide && threadIdx.x == 63) *out = ((int*)bytes)[1];  // @r
    }"""
    assert faults(Kernel(source, mode).run(block=64, wide=False)) == []
    done = Kernel(source, mode).run(block=64, wide=True)
    assert (faults(done), done.faults[0].place.element) == (["shared-race r w"], "bytes[4]")


def test_atomics_race_with_plain_accesses_only(mode):
    source = """
    __global__ void k(int* total, int* seen) {
      atomicAdd(total, 1);  // @add
      if (seen) seen[blockIdx.x * 32 + threadIdx.x] = *total;  // @read
    }"""
    assert faults(Kernel(source, mode).run(3, seen=0)) == []
    assert faults(Kernel(source, mode).run(3)) == ["global-race add read"]


def test_a_block_barrier_does_not_order_two_blocks(mode):
    source = """
    __global__ void k(int* sum) {
      __syncthreads();
      if (threadIdx.x == 0) sum[3] += 1;  // @add
      __syncthreads();
    }"""
    done = Kernel(source, mode).run((1, 2), sum=np.zeros(4, np.int32))
    assert set(faults(done)) == {"global-race add add"}
    assert [thread.block for thread in done.faults[0].threads] == [Dim3(0, 0, 0), Dim3(0, 1, 0)]
    assert done.faults[0].place.element == "sum[3]"


def test_one_array_given_twice_races_with_itself(mode):
    source = "__global__ void k(const int* in, int* out) { out[threadIdx.x] = in[31 - threadIdx.x]; }  // @k"
    data = np.arange(32, dtype=np.int32)
    assert faults(Kernel(source, mode).run(out=data.copy(), **{"in": data})) == []
    assert faults(Kernel(source, mode).run(out=data, **{"in": data})) == ["global-race k k"]


WARP_SYNCHRONOUS = """
__global__ void k(int* out) {
  __shared__ int cells[64];
  QUALIFIER int* v = cells;
  int t = threadIdx.x;
  v[t] = t;
  __syncthreads();
  if (t < 32)
    for (int s = 32; s; s /= 2) v[t] += v[t + s];  // @step
  if (t == 0) *out = v[0];
}"""


@pytest.mark.parametrize(
    ("arch", "qualifier", "is_racy"), [("sm_52", "volatile", False), ("sm_52", "", True), ("sm_70", "volatile", True)]
)
def test_lockstep_orders_only_volatile_accesses_and_only_before_volta(arch, qualifier, is_racy, mode):
    out = np.zeros(1, np.int32)
    done = Kernel(WARP_SYNCHRONOUS.replace("QUALIFIER", qualifier), mode, arch).run(block=64, out=out)
    assert (faults(done), out[0]) == (["shared-race step step"] * is_racy, sum(range(64)))


def test_lockstep_does_not_order_the_lanes_of_one_store(mode):
    source = "__global__ void k() { __shared__ volatile int last; last = threadIdx.x; }  // @w"
    assert faults(Kernel(source, mode, "sm_52").run()) == ["shared-race w w"]


def test_a_barrier_of_half_a_warp_orders_only_that_half(mode):
    source = """
    __global__ void k(int* out, int distance) {
      __shared__ int cells[32];
      int t = threadIdx.x;
      for (int trip = 0; trip < 3; ++trip) {
        cells[t] = t + trip;  // @w
        __syncwarp(t < 16 ? 0xffff : 0xffff0000);
        out[t] = cells[t ^ distance];  // @r
        __syncwarp(t < 16 ? 0xffff : 0xffff0000);
      }
    }"""
    assert faults(Kernel(source, mode).run(distance=8)) == []
    assert "shared-race r w" in faults(Kernel(source, mode).run(distance=16))


LAST_BLOCK = """
__device__ unsigned retired;
__global__ void k(int* partials, int* out) {
  __shared__ bool is_last;
  partials[blockIdx.x * 64 + threadIdx.x] = 1;  // @w
  __syncthreads();
  if (threadIdx.x == 0) {
    FENCE;
    is_last = atomicInc(&retired, gridDim.x) == gridDim.x - 1;  // @count
  }
  __syncthreads();
  if (!is_last) return;
  for (int i = threadIdx.x; i < gridDim.x * 64; i += 64) atomicAdd(out, partials[i]);  // @r
  if (threadIdx.x == 0) retired = 0;  // @reset
}"""


@pytest.mark.parametrize("seed", [0, 1])
def test_a_fence_and_an_atomic_publish_what_the_block_wrote(seed, mode):
    out = np.zeros(1, np.int32)
    done = Kernel(LAST_BLOCK.replace("FENCE", "__threadfence()"), mode).run(9, 64, options={"seed": seed}, out=out)
    assert (faults(done), out[0]) == ([], 9 * 64)
    unfenced = Kernel(LAST_BLOCK.replace("FENCE", ""), mode).run(9, 64)
    assert faults(unfenced) == ["global-race r w", "global-race count reset"]


@pytest.mark.parametrize(
    ("meeting", "block", "is_racy"),
    [
        ("__threadfence(); __syncthreads()", 64, False),
        ("__threadfence(); __syncwarp()", 32, False),
        ('__threadfence(); asm volatile("bar.sync 1, 64;")', 64, False),
        ("__threadfence(); __syncwarp()", 64, True),
        ("if (threadIdx.x == 0) __threadfence(); __syncthreads()", 64, True),
    ],
)
def test_one_thread_publishes_what_others_fenced_before_they_met(meeting, block, is_racy, mode):
    source = f"""
    __global__ void k(int* cells, int* count, int* out) {{
      cells[blockIdx.x * blockDim.x + threadIdx.x] = 1;  // @w
      {meeting};
      if (threadIdx.x == 0 && atomicAdd(count, 1) == 1) *out = cells[blockDim.x - 1];  // @r
    }}"""
    assert faults(Kernel(source, mode).run(2, block, count=np.zeros(1, np.int32))) == ["global-race r w"] * is_racy


@pytest.mark.parametrize(("fence", "expected"), [("__threadfence()", []), ("", ["global-race r w"])])
def test_a_volatile_flag_is_no_race_and_orders_data_after_a_fence(fence, expected, mode):
    source = f"""
    __global__ void k(int* data, volatile int* flag) {{
      if (blockIdx.x == 0) {{
        while (!*flag) {{}}
        data[1] = data[0];  // @r
      }} else {{
        data[0] = 5;  // @w
        {fence};
        *flag = 1;
      }}
    }}"""
    data = np.zeros(2, np.int32)
    done = Kernel(source, mode).run(2, 1, data=data, flag=np.zeros(1, np.int32))
    assert (done.ending, faults(done), data[1]) == (Ending.FINISHED, expected, 5)


def test_a_lock_orders_its_holders_across_warps_and_blocks(mode):
    source = """
    __global__ void k(int* lock, int* count, int rogue) {
      bool locks = blockIdx.x != rogue;
      if (threadIdx.x % 8) return;
      while (locks && atomicCAS(lock, 0, 1)) {}
      __threadfence();
      *count += 1;  // @add
      __threadfence();
      if (locks) atomicExch(lock, 0);
    }"""
    count = np.zeros(1, np.int32)
    done = Kernel(source, mode).run(3, 64, lock=np.zeros(1, np.int32), count=count, rogue=-1)
    assert (faults(done), count[0]) == ([], 24)
    assert "global-race add add" in faults(Kernel(source, mode).run(3, 64, lock=np.zeros(1, np.int32), rogue=1))


ASYNC = """
__device__ void fetch(void* to, const void* from, int bytes) {
  unsigned address = __cvta_generic_to_shared(to);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" :: "r"(address), "l"(from), "r"(bytes));  // @copy
  asm volatile("cp.async.commit_group;");
}
__global__ void k(const int4* in, int4* out, int bytes) {
  __shared__ int4 stages[2][64];
  int t = threadIdx.x;
  fetch(&stages[0][t], in + t, bytes);
  fetch(&stages[1][t], in + 64 + t, bytes);
  BETWEEN;
  out[t] = stages[0][INDEX];  // @use
}"""
WAIT = 'asm volatile("cp.async.wait_group {};")'


@pytest.mark.parametrize(
    ("between", "index", "is_racy"),
    [
        (WAIT.format(1) + "; __syncthreads()", "63 - t", False),
        (WAIT.format(1), "t", False),
        (WAIT.format(1), "63 - t", True),
        (WAIT.format(2) + "; __syncthreads()", "63 - t", True),
        ("__syncthreads(); " + WAIT.format(0), "63 - t", True),
        ("__syncthreads(); __syncthreads()", "t", True),
    ],
)
def test_an_asynchronous_copy_writes_until_it_is_waited_for(between, index, is_racy, mode):
    done = Kernel(ASYNC.replace("BETWEEN", between).replace("INDEX", index), mode).run(2, 64, bytes=16)
    assert (f"{'async' if index == 't' else 'shared'}-race copy use" in faults(done)) == is_racy
    assert is_racy or not faults(done)


@pytest.mark.parametrize("size", [0, 6, 16])
def test_an_asynchronous_copy_fills_what_it_does_not_read_with_zeros(size, mode):
    source = np.random.default_rng(0).integers(1, 256, (128, 16), np.uint8)
    out = np.ones((64, 16), np.uint8)
    kernel = Kernel(ASYNC.replace("BETWEEN", WAIT.format(0)).replace("INDEX", "t"), mode)
    assert faults(kernel.run(1, 64, out=out, bytes=size, **{"in": source})) == []
    assert (out == source[:64] * (np.arange(16) < size)).all()


def test_a_store_that_never_changes_its_bytes_is_no_race_but_one_that_is_equal_by_chance_is(mode):
    source = """
    __global__ void k(float* in, float* out) {
      __shared__ float cells[64];
      int t = threadIdx.x;
      cells[t] = in[t];
      __syncthreads();
      cells[t] = VALUE;  // @write
      out[t] = cells[63 - t];  // @read
    }"""
    for value, found in ("in[t]", []), ("2 * in[t]", ["shared-race read write"]):
        zeros = {"in": np.zeros(64, np.float32)}
        assert faults(Kernel(source.replace("VALUE", value), mode).run(block=64, **zeros)) == found


@pytest.mark.parametrize(("shuffled", "found"), [("seen", []), ("t", ["shared-race read write"])])
def test_a_write_follows_the_reads_that_its_value_was_shuffled_from(shuffled, found, mode):
    source = f"""
    __global__ void k(int* out) {{
      __shared__ int cells[32];
      int t = threadIdx.x;
      cells[t] = t * t;
      __syncwarp();
      int seen = cells[t ^ 1];  // @read
      cells[t] = __shfl_xor_sync(~0u, {shuffled}, 1) + 5;  // @write
      out[t] = seen;
    }}"""
    assert faults(Kernel(source, mode).run()) == found


@pytest.mark.parametrize(("scope", "found"), [("", []), ("_block", ["global-race read write"])])
def test_a_fence_orders_nothing_beyond_its_scope(scope, found, mode):
    source = f"""
    __global__ void k(int* data, int* flag) {{
      if (blockIdx.x == 0) {{
        data[0] = 7;  // @write
        __threadfence{scope}();
        atomicExch(flag, 1);
      }} else {{
        while (!atomicAdd(flag, 0)) {{}}
        data[1] = data[0];  // @read
      }}
    }}"""
    assert faults(Kernel(source, mode).run(2, 1, flag=np.zeros(1, np.int32))) == found


@pytest.mark.parametrize(("blocks", "found"), [(1, []), (2, ["global-race add add"])])
def test_an_atomic_is_atomic_only_within_its_scope(blocks, found, mode):
    source = "__global__ void k(int* total) {\n atomicAdd_block(total, 1);  // @add\n}"
    assert faults(Kernel(source, mode).run(blocks, 64)) == found


def test_a_counter_may_be_reset_by_a_thread_that_has_seen_every_update(mode):
    source = """
    __global__ void k(int* arrived) {
      atomicAdd(arrived, 1);  // @add
      if (blockIdx.x == 0) {
        while (*(volatile int*)arrived < WANTED) {}
        *arrived = 0;  // @reset
      }
    }"""
    for wanted, found in ("gridDim.x", []), ("1", ["global-race add reset"]):
        assert faults(Kernel(source.replace("WANTED", wanted), mode).run(4, 1, arrived=np.zeros(1, np.int32))) == found
