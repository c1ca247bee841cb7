"""Replays under the allocations that a witness names, and the memory faults that the checker can claim."""

import numpy as np
import pytest

from cuda_lint_ir.contents import buffer_seed, made_up
from cuda_lint_ir.launch import BufferState, Fill, Pattern, Pointee
from cuda_lint_ir.scalars import Scalar
from cuda_lint_simulator.run import simulate
from tests.simulator.kernels import Kernel, faults

COPY = """
__global__ void k(const float* x, float* y, long first) {
  float value = x[first + threadIdx.x];  // @load
  y[threadIdx.x] = value;  // @store
}"""


@pytest.mark.parametrize(
    ("pointee", "first", "verdict"),
    [
        (Pointee("a", 128), 0, "clean"),
        (Pointee("a", 127), 0, "reproduced"),
        (Pointee("a", 128, offset=4), 0, "reproduced"),
        (Pointee("a", 128, offset=4), -1, "clean"),
        (Pointee("a", 128), -1, "reproduced"),
        (Pointee("a", 0), 0, "reproduced"),
        (Pointee("a"), 1 << 30, "clean"),
        (Pointee("a", 40 << 30), (10 << 30) - 32, "clean"),
        (Pointee("a", 40 << 30), (10 << 30) - 31, "reproduced"),
    ],
)
def test_an_allocation_has_its_bounds(pointee, first, verdict, mode):
    claim = "global-out-of-bounds load:read"
    assert Kernel(COPY, mode).replay(claim, arguments={"first": first}, pointees={"x": pointee}) == [verdict]


@pytest.mark.parametrize("state", [BufferState.HOST, BufferState.FREED, None])
def test_a_host_freed_or_null_pointer_is_invalid(state, mode):
    given = {"pointees": {"y": Pointee("b", 128, state=state)}} if state else {"arguments": {"y": 0}}
    claims = "invalid-pointer store:write", "global-out-of-bounds store:write", "invalid-pointer load:read"
    assert Kernel(COPY, mode).replay(*claims, **given) == ["reproduced", "clean", "clean"]


def test_arguments_in_one_allocation_share_its_contents_and_race(mode):
    kernel, pointees = Kernel(COPY, mode), {"x": Pointee("pool", offset=256), "y": Pointee("pool", offset=260)}
    assert kernel.replay("global-race load:read store:write", pointees=pointees) == ["reproduced"]
    done = simulate(kernel.function, kernel.witness(pointees=pointees), mode=mode)
    with np.errstate(all="ignore"):
        expected = made_up(Fill(), buffer_seed("pool", 0), np.arange(64, 96), Scalar.F32)
    assert (done.buffers["y"].contents() == expected).all()


@pytest.mark.parametrize(
    ("body", "site", "verdict"),
    [
        ("out[t] = x[t];", "read", "reproduced"),
        ("x[t] = 1; out[t] = x[t];", "read", "clean"),
        ("if (t) x[t] = 1; out[t] = x[t];", "read", "reproduced"),
        ("((char*)x)[4 * t] = 1; out[t] = x[t];", "read", "reproduced"),
        ("int unused = x[t]; out[t] = 0;", "read", "clean"),
        ("s[t] = x[t];\n __syncthreads(); out[t] = s[t ^ 1];", "read", "reproduced"),
        ("atomicAdd(x, 1);", "write", "reproduced"),
        ("atomicExch(x, 1);", "write", "clean"),
        ("unseen(x); out[t] = x[t];", "read", "inconclusive"),
    ],
)
def test_unwritten_device_memory_is_a_fault_where_its_value_is_used(body, site, verdict, mode):
    first, newline, rest = body.partition("\n")
    source = f"""
    __global__ void k(int* x, int* out) {{
      __shared__ int s[32];
      int t = threadIdx.x;
      {first}  // @it{newline}{rest}
    }}"""
    pointees = {"x": Pointee("x", 128, state=BufferState.UNWRITTEN)}
    assert Kernel(source, mode).replay(f"global-uninitialized it:{site}", pointees=pointees) == [verdict]


def test_a_run_names_the_unwritten_element(mode):
    source = """
    __global__ void k(const int* x, int* out) {
      int sum = 0;
      for (int i = 0; i < 100; ++i) sum += x[5000 + 32 * i + threadIdx.x];  // @read
      if (threadIdx.x == 7) *out = sum;  // @use
    }"""
    done = Kernel(source, mode).run(options={"pointees": {"x": Pointee("x", state=BufferState.UNWRITTEN)}})
    assert (faults(done), done.faults[0].place.element) == (["global-uninitialized read use"], "x[5007]")


def test_one_fault_hides_no_other(mode):
    source = """
    __constant__ int table[8];
    __global__ void k(const char* bytes, const int* a, const int* b, int* out) {
      int t = threadIdx.x, own[4] = {};
      int sum = *(const int*)(bytes + 130);  // @both
      sum += table[t];  // @table
      sum += own[t];  // @own
      sum += a[t];  // @a
      sum += b[t];  // @b
      out[t] = sum;
    }"""
    pointees = {"bytes": Pointee("bytes", 128)} | {name: Pointee(name, state=BufferState.UNWRITTEN) for name in "ab"}
    claims = [f"global-out-of-bounds {name}:read" for name in ("both", "table")]
    claims += ["misaligned both:read", "local-out-of-bounds own:read"]
    claims += [f"global-uninitialized {name}:read" for name in "ab"]
    assert Kernel(source, mode).replay(*claims, pointees=pointees) == ["reproduced"] * 6


@pytest.mark.parametrize(
    ("start", "stride", "verdict"), [(8, 24, "clean"), (4, 24, "reproduced"), (0, 20, "reproduced")]
)
def test_wmma_needs_an_aligned_tile_and_leading_dimension(start, stride, verdict, mode):
    source = """
    using namespace nvcuda::wmma;
    __global__ void k(const half* a, int start, int stride) {
      fragment<matrix_a, 16, 16, 16, half, row_major> tile;
      load_matrix_sync(tile, a + start, stride);  // @load
    }"""
    assert Kernel(source, mode).replay(
        "misaligned load:require_pitch", arguments={"start": start, "stride": stride}
    ) == [verdict]


@pytest.mark.parametrize("kind", ["int", "unsigned", "long", "unsigned long"])
@pytest.mark.parametrize(("symbol", "op"), [("+", "add"), ("-", "sub"), ("*", "mul"), ("<<", "shl")])
def test_overflow_is_reproduced_exactly_where_the_result_does_not_fit(kind, symbol, op, mode):
    source = f"""
    __device__ {kind} combine({kind} a, {kind} b) {{ return a {symbol} b; }}  // @it
    __global__ void k({kind} a, {kind} b, {kind}* out) {{ *out = combine(a ^ threadIdx.x, b); }}"""
    kernel = Kernel(source, mode)
    bits = 64 if "long" in kind else 32
    least, most = (0, 2**bits - 1) if "unsigned" in kind else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    for a, b in [(most, 1), (most, 0), (least, 1), (most // 2, 2), (most // 2 + 1, 2), (least // 2, 1), (3, 5)]:
        fits = least <= eval(f"{a} {symbol} {b}") <= most
        verdicts = kernel.replay(f"index-overflow it:{op}", block=1, arguments={"a": a, "b": b})
        assert verdicts == ["clean" if fits else "reproduced"], (a, b)


def test_an_arm_that_is_not_taken_does_not_overflow(mode):
    source = """
    __global__ void k(int n, int* out) {
      int at = 0, t = threadIdx.x;
      if (t < 2) at = t * n;  // @it
      out[t] = at;
    }"""
    assert Kernel(source, mode).replay("index-overflow it:mul", arguments={"n": 1 << 30}) == ["clean"]


@pytest.mark.parametrize(("byte", "word", "real"), [(0, 0, 0.0), (0x3F, 0x3F3F3F3F, 0.7470588), (0xFF, -1, np.nan)])
def test_a_buffer_may_be_filled_byte_by_byte(byte, word, real, mode):
    source = """
    __global__ void k(const int* a, const float* b, const bool* c, int* words, float* reals) {
      words[0] = a[3], words[1] = c[5], reals[0] = b[7];
    }"""
    words, reals = np.ones(2, np.int32), np.ones(1, np.float32)
    Kernel(source, mode).run(block=1, options={"fill": Fill(Pattern.BYTES, byte)}, words=words, reals=reals)
    assert words.tolist() == [word, byte != 0]
    np.testing.assert_allclose(reals, real)
