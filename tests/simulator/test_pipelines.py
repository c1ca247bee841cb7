"""mbarriers, bulk copies, wgmma and clusters: what each orders, and each way to get them wrong."""

import numpy as np
import pytest

from cuda_lint_simulator.results import Ending, Hazard
from cuda_lint_simulator.tensor_maps import tensor_map
from tests.simulator.kernels import Kernel

HEAD = """
using namespace cuda::ptx;
using Barrier = cuda::barrier<cuda::thread_scope_block>;
__device__ void wait(uint64_t* bar, int parity) { while (!mbarrier_try_wait_parity(bar, parity)) {} }
__device__ void expect(uint64_t* bar, int bytes) {
  mbarrier_arrive_expect_tx(sem_release, scope_cta, space_shared, bar, bytes);
}
__global__ void ATTRIBUTE k(int* in, int* out) {
  __shared__ alignas(128) int tile[256];
  __shared__ uint64_t bar[2];
  auto cluster = cooperative_groups::this_cluster();
  int t = threadIdx.x, rank = cluster.block_rank();
"""
START = "if (t < 2) mbarrier_init(bar + t, {}); __syncthreads();"
LOAD = "if (t == 0) {{ expect(bar, {}); cp_async_bulk(space_cluster, space_global, tile, in, 256, bar); }}"
STORE = "if (t == 0) { cp_async_bulk(space_global, space_shared, out, tile, 256); cp_async_bulk_commit_group(); }"
FENCE, SYNC, MEET = "fence_proxy_async();", "__syncthreads();", "cluster.sync();"
FILL, MIRROR = "tile[t] = in[t];", "out[t] = tile[63 - t];"
DRAIN = "cp_async_bulk_wait_group_read(n32_t<0>());"
PEER = "cluster.map_shared_rank(tile, rank ^ 1)"


def run(body, mode, blocks=1, threads=64):
    attribute = f"__cluster_dims__({blocks}, 1, 1)" if blocks > 1 else ""
    arrays = {"in": np.arange(1, 257, dtype=np.int32), "out": np.zeros(256, np.int32)}
    done = Kernel(HEAD.replace("ATTRIBUTE", attribute) + body + "\n}", mode).run(blocks, threads, **arrays)
    assert done.refusal is None
    return done, arrays["out"]


def hazards(done):
    return [fault.hazard or fault.kind.value for fault in done.faults if fault.kind.value != "shared-uninitialized"]


@pytest.mark.parametrize(
    "body",
    [
        START.format(1) + LOAD.format(256) + "wait(bar, 0);" + MIRROR,
        START.format(1) + LOAD.format(256) + "if (t == 40) wait(bar, 0);" + SYNC + MIRROR,
        "tile[63 - t] = in[t];" + FENCE + SYNC + STORE + DRAIN + SYNC + "tile[t] = 0;",
        "tile[63 - t] = in[t];" + SYNC + FENCE + STORE,
        START.format(64) + "__pipeline_memcpy_async(tile + t, in + t, 4); cp_async_mbarrier_arrive_noinc(bar);"
        "wait(bar, 0);" + MIRROR,
        START.format(64)
        + FILL
        + "auto token = mbarrier_arrive(bar); while (!mbarrier_test_wait(bar, token)) {}"
        + MIRROR,
        "__shared__ cuda::latch<cuda::thread_scope_block> latch;"
        "if (t == 0) new (&latch) cuda::latch<cuda::thread_scope_block>(64);"
        + SYNC
        + FILL
        + "latch.arrive_and_wait();"
        + MIRROR,
        """__shared__ Barrier b; if (t == 0) init(&b, 64); __syncthreads(); tile[t] = in[t];
           if (t >= 32) { b.arrive_and_drop(); return; }
           b.arrive_and_wait(); tile[64 + t] = tile[63 - t]; b.arrive_and_wait();
           out[t] = tile[64 + t]; out[63 - t] = tile[t];""",
        """int* cells = tile; auto flip = [=] { for (int i = 0; i < 64; ++i) cells[64 + i] = cells[63 - i]; };
           using Flipping = cuda::barrier<cuda::thread_scope_block, decltype(flip)>;
           __shared__ alignas(8) char room[sizeof(Flipping)]; auto* b = (Flipping*)room;
           if (t == 0) new (b) Flipping(64, flip);
           __syncthreads(); tile[t] = in[t]; b->arrive_and_wait(); out[t] = tile[64 + t];""",
        """__shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
           auto pipe = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state, 32);
           for (int step = 0; step < 8; ++step) {
             int* stage = tile + step % 2 * 8;
             if (t < 32) {
               pipe.producer_acquire();
               if (t < 8) cuda::memcpy_async(stage + t, in + 8 * step + t, 4, pipe);
               pipe.producer_commit();
             } else {
               pipe.consumer_wait();
               if (t >= 56) out[63 - 8 * step - (t - 56)] = stage[t - 56];
               pipe.consumer_release();
             }
           }""",
    ],
    ids=["load", "relayed", "store", "late fence", "bound", "token", "latch", "drop", "completion", "pipeline"],
)
def test_a_sound_handover_mirrors_the_input(body, mode):
    done, out = run(body, mode)
    assert (done.faults, done.ending, out[:64].tolist()) == ((), Ending.FINISHED, list(range(64, 0, -1)))


@pytest.mark.parametrize(
    ("body", "hazard"),
    [
        (START.format(1) + LOAD.format(256) + SYNC + MIRROR, Hazard.IN_FLIGHT),
        (START.format(1) + LOAD.format(256) + "wait(bar, 1);" + MIRROR, Hazard.NEVER_COMPLETES),
        (START.format(1) + LOAD.format(256) + "mbarrier_try_wait_parity(bar, 0);" + MIRROR, Hazard.IN_FLIGHT),
        (START.format(1) + LOAD.format(512) + "wait(bar, 0);", Hazard.NEVER_COMPLETES),
        (START.format(2) + LOAD.format(256) + "wait(bar, 0);", Hazard.NEVER_COMPLETES),
        (FILL + SYNC + STORE, Hazard.NO_PROXY_FENCE),
        (FENCE + FILL + SYNC + STORE, Hazard.NO_PROXY_FENCE),
        (FILL + FENCE + SYNC + STORE + DRAIN + "tile[t] = 0;", Hazard.IN_FLIGHT),
        (FILL + FENCE + SYNC + STORE + DRAIN + SYNC + "in[t] = out[t];", Hazard.IN_FLIGHT),
        ("if (t == 0) cp_async_bulk(space_global, space_shared, out, tile, 24);", Hazard.BAD_SIZE),
        ("mbarrier_arrive(bar);", Hazard.NOT_INITIALIZED),
        ("if (t == 0) mbarrier_init(bar, 64); __syncwarp(); mbarrier_arrive(bar);", Hazard.UNORDERED_INIT),
        ("if (t == 0) mbarrier_init(bar, 0);", Hazard.BAD_COUNT),
        (
            START.format(3) + "if (t == 0) { mbarrier_arrive(bar, 2); mbarrier_arrive(bar, 2); }",
            Hazard.TOO_MANY_ARRIVALS,
        ),
        (START.format(32) + "mbarrier_arrive(bar);", Hazard.EARLY_ARRIVAL),
        ('asm volatile("bar.sync 1, %0;" :: "r"(t < 32 ? 96 : 64));', Hazard.COUNTS_DIFFER),
        ("cluster.barrier_arrive(); cluster.barrier_arrive();", Hazard.ARRIVES_TWICE),
    ],
)
def test_each_mistake_in_one_block_is_named(body, hazard, mode):
    assert hazards(run(body, mode)[0])[:1] == [hazard]


def test_a_hang_says_what_the_phase_lacks(mode):
    done, _ = run(START.format(1) + LOAD.format(512) + "wait(bar, 0);", mode)
    (party, barrier), *_ = done.faults[-1].waits
    assert (done.ending, len(party.ranks), barrier.name.place.element) == (Ending.DEADLOCKED, 64, "bar[0]")
    assert (barrier.arrived, barrier.expected_bytes, barrier.delivered_bytes) == (1, 512, 256)


@pytest.mark.parametrize(
    ("body", "found"),
    [
        (FILL + MEET + f"out[64 * rank + t] = {PEER}[t];" + MEET, []),
        (FILL + MEET + f"out[64 * rank + t] = {PEER}[t];", [Hazard.MAY_HAVE_EXITED]),
        (f"{PEER}[t] = t;" + MEET, [Hazard.NOT_STARTED]),
        (MEET + FILL + SYNC + f"out[64 * rank + t] = {PEER}[t];" + MEET, ["shared-race"]),
        (MEET + "cluster.map_shared_rank(tile, 2)[t + 64 * rank] = t;" + MEET, [Hazard.NO_SUCH_BLOCK]),
        (
            START.format(1) + MEET + "if (t == 0) expect(bar, 256);"
            f"st_async({PEER} + t, in[t], cluster.map_shared_rank(bar, rank ^ 1)); wait(bar, 0);"
            "out[64 * rank + t] = tile[t];" + MEET,
            [],
        ),
        (
            START.format(1) + MEET + "if (t == 0) expect(bar, 256);"
            "if (t + rank == 0) cp_async_bulk(space_cluster, space_global, tile, in, 256, bar, 3);"
            "wait(bar, 0); out[64 * rank + t] = tile[t];" + MEET,
            [],
        ),
    ],
)
def test_the_blocks_of_a_cluster_share_memory_while_they_run(body, found, mode):
    done, out = run(body, mode, blocks=2)
    assert hazards(done) == found
    assert found or out[:128].tolist() == 2 * list(range(1, 65))


WGMMA = """
  float d[4] = {};
  uint64_t operand = __cvta_generic_to_shared(tile) >> 4 | 8ull << 16;
  if (t < 64) ((uint32_t*)tile)[t] = 0x3c003c00;
  FENCE __syncthreads();
  asm volatile("wgmma.fence.sync.aligned;");
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(operand));
  asm volatile("wgmma.commit_group.sync.aligned;");
  asm volatile("" : "+f"(d[0]) :: "memory");
  BETWEEN
  asm volatile("wgmma.wait_group.sync.aligned 0;");
  out[t] = d[3];"""


@pytest.mark.parametrize(
    ("fence", "between", "found"),
    [
        (FENCE, "", []),
        ("", "", [Hazard.NO_PROXY_FENCE]),
        (FENCE, "in[t] = d[0];", [Hazard.IN_FLIGHT]),
        (FENCE, SYNC + "if (t == 0) tile[5] = 0;", [Hazard.IN_FLIGHT]),
    ],
)
def test_a_wgmma_holds_its_operands_and_its_sums_until_it_is_waited_for(fence, between, found, mode):
    done, out = run(WGMMA.replace("FENCE", fence).replace("BETWEEN", between), mode, threads=128)
    assert (hazards(done), set(out[:128])) == (found, {16})


def test_ptx_wmma_multiplies_as_the_functions_do(mode):
    four = ", ".join(f"%{at}" for at in range(4))
    eight = ", ".join(f"%{at}" for at in range(8))

    def bound(constraint, name, count):
        return ", ".join(f'"{constraint}"({name}[{at}])' for at in range(count))

    source = f"""__global__ void k(uint16_t* a, uint16_t* b, float* out) {{
      unsigned x[4], y[4]; float d[8] = {{}};
      asm("wmma.load.a.sync.aligned.row.m16n16k16.bf16 {{{four}}}, [%4], 16;" : {bound("=r", "x", 4)} : "l"(a));
      asm("wmma.load.b.sync.aligned.col.m16n16k16.bf16 {{{four}}}, [%4], 16;" : {bound("=r", "y", 4)} : "l"(b));
      asm("wmma.mma.sync.aligned.row.col.m16n16k16.f32.bf16.bf16.f32 {{{eight}}}, {{%8, %9, %10, %11}},"
          "{{%12, %13, %14, %15}}, {{{eight}}};" : {bound("+f", "d", 8)} : {bound("r", "x", 4)}, {bound("r", "y", 4)});
      asm("wmma.store.d.sync.aligned.row.m16n16k16.f32 [%8], {{{eight}}}, 16;" :: {bound("f", "d", 8)}, "l"(out));
    }}"""
    a, b = np.random.default_rng(0).integers(-9, 9, (2, 16, 16)).astype(np.float32)
    bits, out = [(each.view(np.uint32) >> 16).astype(np.uint16) for each in (a, b)], np.zeros((16, 16), np.float32)
    assert Kernel(source, mode).run(a=bits[0], b=bits[1], out=out).faults == ()
    assert (out == a @ b.T).all()


TENSOR = """__global__ void k(const __grid_constant__ CUtensorMap map) {
  __shared__ alignas(128) float tile[2][4];
  tile[threadIdx.x / 4][threadIdx.x % 4] = threadIdx.x + 1;
  cuda::ptx::fence_proxy_async();
  __syncthreads();
  int at[] = {4, 3};
  if (threadIdx.x == 0) {
    cuda::ptx::cp_reduce_async_bulk_tensor(cuda::ptx::space_global, cuda::ptx::space_shared, cuda::ptx::op_add, &map,
                                           at, tile);
  }
}"""


def test_a_tensor_copy_leaves_out_what_lies_past_the_edge(mode):
    image = np.ones((4, 8), np.float32)
    fields = {f"map.{path}": each for path, each in tensor_map(image, (2, 4)).items()}
    assert Kernel(TENSOR, mode).run(block=8, **fields).faults == ()
    assert (image[3].tolist(), image[:3].sum()) == ([1, 1, 1, 1, 2, 3, 4, 5], 24)


def test_a_launch_without_its_tensor_map_is_refused_by_name(mode):
    assert "tensor map" in Kernel(TENSOR, mode).run(block=8).refusal.what


@pytest.mark.parametrize(
    ("box", "swizzle", "words"), [((2,), 0, "each of"), ((2, 3), 0, "multiples of 16"), ((2, 16), 32, "no narrower")]
)
def test_a_map_that_the_driver_would_refuse_is_refused(box, swizzle, words):
    with pytest.raises(ValueError, match=words):
        tensor_map(np.zeros((4, 16), np.float32), box, swizzle=swizzle)
