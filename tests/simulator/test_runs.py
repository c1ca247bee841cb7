"""Output, endings and traces."""

import numpy as np
import pytest
from msgspec.structs import astuple

from cuda_lint_ir.launch import Dim3
from cuda_lint_simulator.native import library
from cuda_lint_simulator.results import Ending
from cuda_lint_simulator.run import Mode, simulate
from cuda_lint_simulator.runtime import printing
from tests.simulator.kernels import Kernel, faults, name_of

ENDLESS = "__global__ void k(unsigned* out) { for (unsigned i = 0;; ++i) out[threadIdx.x] = i; }"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ('"%d %5d|%-5d|%05d %+d %u", -1, 2, 3, -4, 5, -1', "-1     2|3    |-0004 +5 4294967295"),
        (
            '"%x %#X %#o %.3d %hhd %lld %zu", 255, 255, 8, 7, 200, -(1ll << 40), sizeof(int)',
            "ff 0XFF 010 007 -56 -1099511627776 4",
        ),
        ('"%f %.2f %8.1e %g %a", 1.5f, 2.0 / 3, 12345.0, 1e-5, 1.5', "1.500000 0.67  1.2e+04 1e-05 0x1.8p+0"),
        ('"%c%s %.2s %*d%% %p", 65, "bc", threadIdx.x ? "no" : "yes", 3, 9, (void*)0', "Abc ye   9% (nil)"),
        ('"%d %d", 1', "1 %d"),
    ],
)
def test_printf(arguments, expected, mode):
    assert Kernel(f"__global__ void k() {{ printf({arguments}); }}", mode).run(block=1).printed == expected


def test_threads_print_in_the_order_that_they_run_until_the_buffer_is_full(mode, monkeypatch):
    source = '__global__ void k() { if (threadIdx.x % 31 == 0) printf("%d.%d ", blockIdx.x, threadIdx.x); }'
    assert Kernel(source, mode).run(2, 64).printed == "0.0 0.31 0.62 1.0 1.31 1.62 "
    monkeypatch.setattr(printing, "MAX_PRINTED", 8)
    assert Kernel(source, mode).run(2, 64).printed == "0.0 0.31 \n[the rest of the output is left out]\n"


@pytest.mark.parametrize(("stop", "kind"), [("assert(t != 37)", "assertion"), ("if (t == 37) __trap()", "trap")])
def test_an_assertion_or_a_trap_ends_the_launch(stop, kind, mode):
    source = f"__global__ void k(int* out) {{ int t = threadIdx.x; {stop}; out[t] = 1; }}  // @stop"
    done = Kernel(source, mode).run(block=96)
    assert (done.ending, faults(done), done.faults[0].threads[0].thread.x) == (Ending.ABORTED, [f"{kind} stop"], 37)
    assert done.buffers["out"].extent == range(128)


@pytest.mark.parametrize("use", ["*out = mystery(n)", "mystery(out)"])
def test_what_cannot_be_run_is_refused_by_name_once_it_is_reached(use, mode):
    kernel = Kernel(f"__global__ void k(int* out, int n) {{ if (threadIdx.x < n) {use}; }}  // @use", mode)
    assert kernel.run(n=0).ending is Ending.FINISHED
    done = kernel.run(n=1)
    assert (done.ending, name_of(done.refusal.site)) == (Ending.REFUSED, "use")
    assert "mystery" in done.refusal.what
    assert simulate(kernel.function, kernel.witness(arguments={"n": 1}), mode=mode).ending is Ending.FINISHED


def test_the_step_budget_ends_both_engines_at_the_same_place():
    runs = [Kernel(ENDLESS, mode).run(options={"max_steps": 5000}) for mode in (Mode.INTERPRETED, Mode.COMPILED)]
    assert {done.ending for done in runs} == {Ending.OUT_OF_STEPS}
    assert len({(done.steps, done.buffers["out"].contents()[0]) for done in runs}) == 1


def test_a_run_shows_progress_and_can_be_cancelled(mode):
    seen = []
    done = Kernel(ENDLESS, mode).run(3, options={"progress": seen.append, "cancel": lambda: len(seen) == 3})
    assert done.ending is Ending.CANCELLED
    assert [each.blocks for each in seen] == [3] * 3
    assert seen[0].steps < seen[1].steps < seen[2].steps < done.steps


def test_a_run_that_needs_too_much_memory_ends(monkeypatch):
    monkeypatch.setattr(library, "MEMORY_LIMIT", 8 << 20)
    source = "__global__ void k(char* out) { for (long i = 0;; ++i) out[i * 5000] = 1; }"
    assert Kernel(source, Mode.COMPILED).run(block=1).ending is Ending.OUT_OF_MEMORY


def test_the_seed_chooses_the_order_of_blocks_and_warps():
    source = """
    __global__ void k(int* order) {
      if (threadIdx.x % 32 == 0) order[1 + atomicAdd(order, 1)] = blockIdx.x * 10 + threadIdx.x / 32;
    }"""

    def order(seed, mode):
        listed = np.zeros(31, np.int32)
        Kernel(source, mode).run(6, 160, options={"seed": seed}, order=listed)
        return tuple(listed[1:])

    orders = [order(seed, Mode.INTERPRETED) for seed in range(4)]
    assert orders == [order(seed, Mode.COMPILED) for seed in range(4)]
    assert len(set(orders)) == 4
    assert {tuple(sorted(each)) for each in orders} == {orders[0]}


TRANSPOSE = """
__global__ void k(const float* in, float* out) {
  __shared__ float tile[32][32];
  int x = threadIdx.x, y = threadIdx.y, base = blockIdx.x * 1024;
  tile[y][x] = in[base + y * 32 + x];  // @row
  if (blockIdx.x != 2) __syncthreads();
  if (x < 8)
    out[base + x * 32 + y] = tile[x % 2][y] + tile[0][0];  // @column
}"""


def test_a_trace_counts_lanes_bank_conflicts_and_sectors(mode):
    trace = Kernel(TRANSPOSE, mode).run(2, (32, 2), options={"trace": True}).trace
    lines = {counts.line: astuple(counts)[2:] for counts in trace.lines}
    assert lines[5] == (4, 4 * 32, 4, 0, 4, 4 * 4)
    assert lines[8] == (4, 4 * 8, 8, 4, 4, 4 * 8)


def test_a_trace_shows_the_order_and_the_faulty_interval(mode):
    kernel = Kernel(TRANSPOSE, mode, "sm_21")
    done = kernel.run(10, (32, 2), options={"trace": True})
    trace = done.trace
    assert [(stay.block.x, stay.sm) for stay in trace.stays] == [(block, block % 8) for block in range(10)]
    assert [astuple(turn)[:3] for turn in trace.first_block.turns] == [(0, 0, 0), (0, 1, 1), (1, 0, 0), (1, 1, 1)]
    scene = trace.scenes[faults(done).index("shared-race column row")]
    words = {word.place.element: word for word in scene.words}
    assert (scene.timeline.block, len(words)) == (Dim3(2, 0, 0), 64)
    word = words["tile[1][0]"]
    assert (astuple(word.reads)[1:], astuple(word.writes)[1:]) == ((0b01, 4), (0b10, 1))
    assert (name_of(words["tile[1][5]"].writes.first.site), words["tile[1][5]"].reads) == ("row", None)
    assert done.steps == kernel.run(10, (32, 2)).steps


def test_a_trace_stays_small_for_a_large_launch():
    source = "__global__ void k() { for (int i = 0; i < (blockIdx.x ? 1 : 3000); ++i) __syncthreads(); }"
    trace = Kernel(source, Mode.COMPILED).run(5000, options={"trace": True}).trace
    assert (len(trace.stays), trace.stays_dropped) == (4096, 904)
    assert (len(trace.first_block.turns), trace.first_block.turns_dropped) == (2048, 953)
