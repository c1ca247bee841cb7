import numpy as np
import pytest

from cuda_lint_simulator.results import Ending, MaskProblem
from tests.simulator.kernels import Kernel, faults, name_of, parties


def in_kernel(body, mode):
    source = f"""
    struct Pair {{ int first, second; }};
    __global__ void k(int* out, int zero) {{
      __shared__ int cells[64], spare[64];
      int t = threadIdx.x;
      {body}
    }}"""
    return Kernel(source, mode)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("out[t] = __ballot_sync(0xffff, 1);", MaskProblem.CALLER_NOT_IN_MASK),
        ("out[t] = __any_sync(t < 16 ? ~0u : 0xffff0000, 1);", MaskProblem.MASKS_DIFFER),
        ("if (t < 20) __syncwarp(); __syncthreads();", MaskProblem.LANES_NEVER_CALL),
        ("if (t < 8) out[t] = __shfl_sync(0xff, t, 9);", MaskProblem.BAD_SOURCE_LANE),
        ("if (t >= 8) return; out[t] = __shfl_down_sync(~0u, t, 1);", MaskProblem.BAD_SOURCE_LANE),
        ("if (t >= 8) return; int v = __shfl_down_sync(~0u, t, 1); if (t < 7) out[t] = v;", None),
        ("if (t >= 8) return; int v = __shfl_down_sync(~0u, t, 1); out[t] = t < 7 ? v : 0;", None),
        ("if (t % 2) out[t] = __shfl_xor_sync(~0u, t, 1); else out[t] = __shfl_xor_sync(~0u, -t, 1);", None),
        ("out[t] = __shfl_xor_sync(t < 16 ? 0xffff : 0xffff0000, t, 3);", None),
    ],
)
def test_masks(body, problem, mode):
    done = in_kernel(body, mode).run()
    assert (done.ending, [fault.mask_problem for fault in done.faults]) == (Ending.FINISHED, [problem] * bool(problem))


def test_lanes_that_never_call_are_listed_where_they_wait(mode):
    body = """
    if (t >= 32 && t < 52) out[t] = __ballot_sync(~0u, 1);  // @vote
    __syncthreads();  // @sync"""
    fault = in_kernel(body, mode).run(block=64).faults[0]
    assert (fault.mask, parties(fault)) == (0xFFFFFFFF, [("waiting", "vote", 32, 20), ("waiting", "sync", 52, 12)])


def test_a_shuffle_from_a_lane_that_the_block_lacks_names_that_lane_and_the_use(mode):
    body = """
    int v = __shfl_xor_sync(~0u, t, 16);  // @shuffle
    out[t] = v + 1;  // @use"""
    done = in_kernel(body, mode).run(block=40)
    assert (faults(done), done.faults[0].source_lane) == (["warp-mask shuffle use"], 16)


@pytest.mark.parametrize(
    ("use", "is_used"),
    [
        ("out[t] = v * 2;", True),
        ("out[v & 1] = 0;", True),
        ("if (v > 3) return;", True),
        ("atomicAdd(out, v);", True),
        ("spare[t] = v; __syncthreads(); out[t] = spare[63 - t];", True),
        ("int own[4] = {}; own[zero + t % 2] = v; out[t] = own[t % 2];", True),
        ("Pair p = {v, 1}; ((Pair*)out)[t] = p;", True),
        ("v = __shfl_sync(~0u, v, 31); if (t == 32) *out = v;", True),
        ("out[t] = __any_sync(~0u, v);", True),
        ("spare[t] = 0; atomicAdd(spare + t, v); out[t] = spare[t];", True),
        ("spare[t] = v;", False),
        ("out[t] = t < 40 ? v : 0;", False),
        ("if (t < 40 && v > 3) out[t] = 1;", False),
        ("if (t >= 40) v = 0; out[t] = v;", False),
        ("spare[t] = v; spare[t] = 1; out[t] = spare[t];", False),
        ("int own[4] = {}; own[t % 2] = v; out[t] = own[1 - t % 2];", False),
        ("Pair p = {v, 1}, q = p; out[t] = q.second;", False),
        ("v = __shfl_sync(~0u, v, 0); out[t] = v;", False),
    ],
)
def test_an_unwritten_value_is_a_fault_only_where_it_is_used(use, is_used, mode):
    body = f"""
    if (t < 40) cells[t] = t;
    int v = cells[t];  // @read
    {use}  // @use"""
    done = in_kernel(body, mode).run(block=64)
    assert faults(done) == ["shared-uninitialized read use"] * is_used


def test_the_unwritten_element_and_its_reader_are_named(mode):
    body = """
    if (t != 17) cells[t] = t;
    spare[t] = cells[t];  // @read
    __syncthreads();
    out[t] = spare[63 - t];"""
    fault = in_kernel(body, mode).run(block=64).faults[0]
    assert (fault.place.element, [thread.thread.x for thread in fault.threads]) == ("cells[17]", [17, 46])


def test_an_atomic_on_unwritten_bytes_is_where_the_poison_comes_from(mode):
    body = """
    atomicAdd(cells, 1);  // @add
    __syncthreads();
    out[t] = cells[0];  // @use"""
    assert faults(in_kernel(body, mode).run()) == ["shared-uninitialized add use"]


def test_a_partly_written_word_is_unwritten(mode):
    done = in_kernel("((short*)cells)[2 * t] = 1; out[t] = cells[t];  // @read", mode).run()
    assert [name_of(fault.sites[0]) for fault in done.faults] == ["read"]


def test_a_block_does_not_inherit_what_the_last_one_wrote(mode):
    body = "if (blockIdx.x == 0) cells[t] = 1; out[blockIdx.x * 32 + t] = cells[t];"
    done = in_kernel(body, mode).run(2, out=np.zeros(64, np.int32))
    assert [fault.threads[0].block.x for fault in done.faults] == [1]


@pytest.mark.parametrize(
    ("writes", "expected"), [("s.tag = 1, s.value = 2", []), ("s.tag = 1", ["shared-uninitialized"])]
)
def test_padding_may_be_copied_word_by_word(writes, expected, mode):
    source = f"""
    struct Pair {{ char tag; int value; }};
    __global__ void k(int* out) {{
      __shared__ Pair s;
      if (threadIdx.x == 0) {writes};
      __syncthreads();
      out[threadIdx.x] = ((int*)&s)[threadIdx.x];
    }}"""
    assert [fault.kind.value for fault in Kernel(source, mode).run(block=2).faults] == expected
