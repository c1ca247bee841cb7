import numpy as np
import pytest

from cuda_lint_ir.contents import buffer_seed, made_up
from cuda_lint_ir.launch import Fill, Pattern
from cuda_lint_ir.scalars import Scalar
from cuda_lint_simulator.bytecode import statements
from cuda_lint_simulator.results import Ending
from cuda_lint_simulator.run import LaunchError
from tests.simulator.kernels import Kernel, faults, name_of


@pytest.mark.parametrize(
    ("access", "kind", "element"),
    [
        ("tile[t / 8 + 1][t % 8] = 1", "shared-out-of-bounds", "tile[4][0]"),
        ("tile[0][t - 1] = 1", "shared-out-of-bounds", "tile[-1][7]"),
        ("dynamic[t] = 1", "shared-out-of-bounds", "dynamic[25]"),
        ("out[t + 1] = 1", "global-out-of-bounds", "out[32]"),
        ("table[t] = 1", "global-out-of-bounds", "table[30]"),
        ("null[t + 2] = 1", "invalid-pointer", "address 0x8"),
        ("own[t] = 1", "local-out-of-bounds", "own[3]"),
        ("*(int*)((char*)out + 2) = 1", "misaligned", "out[0]"),
        ("*(int4*)(out + 2) = {}", "misaligned", "out[2]"),
    ],
)
def test_a_bad_access_is_named_and_the_run_goes_on(access, kind, element, mode):
    source = f"""
    __device__ int table[30];
    __global__ void k(int* out, int* null, int* done) {{
      __shared__ int tile[4][8];
      extern __shared__ int dynamic[];
      int t = threadIdx.x, own[3];
      {access};  // @bad
      *done = 1;
    }}"""
    padded, finished = np.zeros(40, np.int32), np.zeros(1, np.int32)
    done = Kernel(source, mode).run(shared=100, out=padded[:32], null=0, done=finished)
    assert (faults(done), done.faults[0].place.element, finished[0]) == ([f"{kind} bad"], element, 1)
    assert not padded[32:].any()


def test_no_access_overruns_dynamic_shared_memory_of_unknown_size(mode):
    source = "__global__ void k() { extern __shared__ int cells[]; cells[threadIdx.x * 100000] = 1; }"
    assert faults(Kernel(source, mode).run(shared=None)) == []


def test_lanes_of_one_access_may_be_in_different_spaces(mode):
    source = """
    __global__ void k(int* out, const int* far) {
      __shared__ int cells[32];
      int t = threadIdx.x, own = 100 + t;
      cells[t] = 200 + t;
      const int* choices[] = {&own, cells + t, far + t * 70000};
      out[t] = *choices[t % 3];
    }"""
    done = Kernel(source, mode).run(far=np.arange(32 * 70000, dtype=np.int32))
    assert done.buffers["out"].contents().tolist() == [(100 + t, 200 + t, 70000 * t)[t % 3] for t in range(32)]


def test_made_up_buffers_are_sized_as_they_are_touched(mode):
    source = """
    __constant__ float gain;
    __global__ void k(const float* x, float* y, float* unused) { y[threadIdx.x] = gain * x[(int)threadIdx.x - 2]; }"""
    done = Kernel(source, mode).run(block=8, options={"seed": 3, "fills": {"gain": Fill(Pattern.CONSTANT, 2)}})
    extents = {name: buffer.extent for name, buffer in done.buffers.items()}
    assert extents == {"x": range(-8, 24), "y": range(32), "unused": range(0), "gain": range(4)}
    with np.errstate(all="ignore"):
        x = made_up(Fill(), buffer_seed("x", 0), np.arange(-2, 6), Scalar.F32)
    assert (done.buffers["x"].contents() == x).all()
    assert (done.buffers["y"].contents() == 2 * x).all()


STRUCT = """
struct Settings { int count; short table[5]; int* out; double scale; };
__global__ void k(Settings s) {
  CHANGE;
  s.out[blockIdx.x * 32 + threadIdx.x] = s.count + s.table[INDEX] * s.scale;
}"""


@pytest.mark.parametrize(
    ("change", "index", "expected"),
    [("", "3", [22] * 32), ("s.count += threadIdx.x", "3", range(22, 54)), ("", "threadIdx.x % 2 * 3", [7, 22] * 16)],
)
def test_each_thread_has_its_own_copy_of_a_struct_argument(change, index, expected, mode):
    kernel = Kernel(STRUCT.replace("CHANGE", change).replace("INDEX", index), mode)
    done = kernel.run(2, **{"s.count": 7, "s.table[3]": 10, "s.scale": 1.5})
    assert done.buffers["s.out"].contents().view(np.int32).tolist() == [*expected] * 2


def test_a_large_struct_is_copied_whole(mode):
    source = """
    struct Big { char tag; double values[70]; union { int words[40]; char bytes[3]; }; };
    __global__ void k(const Big* in, Big* out) { Big own = in[threadIdx.x]; own.tag += 1; out[threadIdx.x] = own; }"""
    layout = np.dtype([("tag", "i1"), ("values", "f8", 70), ("words", "i4", 40)], align=True)
    given, out = np.zeros((2, 3), layout)
    given["values"], given["words"] = np.arange(210).reshape(3, 70), np.arange(120).reshape(3, 40)
    assert faults(Kernel(source, mode).run(block=3, out=out, **{"in": given})) == []
    given["tag"] += 1
    assert (given == out).all()


def test_calls_through_pointers_diverge(mode):
    source = """
    __device__ int twice(int x) { return 2 * x; }
    __device__ int square(int x) { return x * x; }
    __device__ int (*table[3])(int) = {twice, square, nullptr};
    __global__ void k(int* out, int choices) {
      out[threadIdx.x] = table[threadIdx.x % choices](threadIdx.x);  // @call
    }"""
    done = Kernel(source, mode).run(block=6, choices=2)
    assert (faults(done), done.buffers["out"].contents().tolist()) == ([], [0, 1, 4, 9, 8, 25])
    broken = Kernel(source, mode).run(block=6, choices=3)
    assert (broken.ending, faults(broken)) == (Ending.ABORTED, ["bad-call call"])


def test_each_level_of_a_recursion_has_its_own_locals(mode):
    source = """
    __device__ void fold(int depth, int* total) {
      int below[2] = {depth, 0};
      bool is_odd = depth % 2;
      for (int side = 0; side < 2 && depth; ++side) fold(depth - 1, below + side);
      *total += below[0] + 2 * below[1] + is_odd;
    }
    __global__ void k(int* out) { int total = 0; fold(threadIdx.x, &total); out[threadIdx.x] = total; }"""

    def fold(depth):
        return depth + depth % 2 + (3 * fold(depth - 1) if depth else 0)

    assert Kernel(source, mode).run(block=6).buffers["out"].contents().tolist() == [fold(depth) for depth in range(6)]


def test_endless_recursion_overflows_the_stack(mode):
    source = "__device__ int down(int n) { return down(n + 1) + n; }\n__global__ void k(int* out) { *out = down(0); }"
    done = Kernel(source, mode).run(block=2)
    assert (done.ending, [fault.kind.value for fault in done.faults]) == (Ending.ABORTED, ["stack-overflow"])


@pytest.mark.parametrize("limit", [statements.MAX_INLINED_STATEMENTS, 0])
def test_a_site_has_its_calls_whether_or_not_they_are_inlined(limit, mode, monkeypatch):
    monkeypatch.setattr(statements, "MAX_INLINED_STATEMENTS", limit)
    source = """
    __device__ void put(int* to, int at) { to[at] = at; }  // @put
    __device__ void relay(int* to, int at) { put(to, at); }  // @relay
    __global__ void k(int* out) {
      relay(out, threadIdx.x);  // @good
      relay(out, threadIdx.x + 32);  // @bad
    }"""
    done = Kernel(source, mode).run(out=np.zeros(32, np.int32))
    assert [[name_of((span,)) for span in fault.sites[0]] for fault in done.faults] == [["bad", "relay", "put"]]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"m": 3}, "'m' is neither a parameter nor"),
        ({"n": 1.5}, "'n' takes a whole number"),
        ({"n": 1 << 40}, "'n' cannot hold"),
        ({"n": np.zeros(2)}, "'n' takes one number"),
        ({"x": np.zeros(4)}, "'x' takes an array of float32, not of float64"),
        ({"x": np.zeros(8, np.float32)[::2]}, "'x' takes a contiguous array"),
        ({"x": 0.5}, "'x' is a pointer"),
        ({"x": 5}, "'x' is a pointer"),
        ({"n": 1 << 31}, "'n' cannot hold"),
        ({"pixels": np.arange(4)}, "'pixels' takes an array of uint8, not of int64"),
        ({"cells": np.zeros(4, np.float32)}, "'cells' takes records of 8 bytes"),
        ({"cells": np.zeros(1, "i2,f4")}, "'cells' takes records of 8 bytes"),
        ({"taps": np.zeros(3, np.float32)}, "'taps' has 8 bytes, and the array has 12"),
    ],
)
def test_a_wrong_argument_gets_a_message_with_the_parameters(arguments, complaint, mode):
    source = """
    __constant__ float taps[2];
    __device__ unsigned char pixels[64];
    struct Cell { short tag; float value; };
    __device__ Cell cells[8];
    __global__ void k(float* x, int n) { x[n] = taps[1] + pixels[n] + cells[n].value; }"""
    with pytest.raises(LaunchError, match=rf"{complaint}.*; the kernel is k\(float ?\* ?x, int n\)"):
        Kernel(source, mode).run(**arguments)


@pytest.mark.parametrize(
    "launch", [{"block": 1025}, {"block": (32, 33)}, {"block": 65}, {"grid": 0}, {"shared": 300_000}]
)
def test_a_launch_that_the_device_refuses_is_refused(launch, mode):
    with pytest.raises(LaunchError):
        Kernel("__global__ void __launch_bounds__(64) k() {}", mode).run(**launch)


def test_a_float_atomic_flushes_subnormal_numbers_in_global_memory_alone(mode):
    source = """
    __global__ void k(float* sums, float tiny) {
      __shared__ float sum;
      sum = 0;
      atomicAdd(&sum, tiny);
      atomicAdd(sums, tiny);
      sums[1] = sum;
    }"""
    sums = np.zeros(2, np.float32)
    Kernel(source, mode).run(block=1, sums=sums, tiny=2.0**-140)
    assert sums.tolist() == [0, 2.0**-140]


@pytest.mark.parametrize("index", ["t", "t / 8", "t % 8 + t / 8 * 9", "t ^ 1", "t + (t == 31)", "t / 8 + (t == 31)"])
@pytest.mark.parametrize(("kind", "dtype"), [("char", "i1"), ("short", "i2"), ("int", "i4"), ("long long", "i8")])
def test_a_whole_warp_moves_elements_in_any_pattern(index, kind, dtype, mode):
    source = f"""
    __global__ void k({kind}* in, {kind}* read, {kind}* written, int* places) {{
      int t = threadIdx.x, at = places[t] = {index};
      read[t] = in[at];
      written[at] = in[at];
    }}"""
    given, places = np.arange(1, 41, dtype=dtype), np.zeros(32, np.int32)
    read, written = np.zeros(32, dtype), np.zeros(40, dtype)
    done = Kernel(source, mode).run(**{"in": given}, read=read, written=written, places=places)
    assert done.faults == () and read.tolist() == given[places].tolist()
    assert written.tolist() == [given[at] * (at in places) for at in range(40)]
