"""`cuda_lint.loads`, tensors of other libraries, accessors, deduced template arguments and statistics."""

import ctypes
import gc
import weakref
from pathlib import Path

import numpy as np
import pytest

import cuda_lint
from cuda_lint import loads
from tests.cuda_lint.simulate.kernels import RACE

pytestmark = pytest.mark.usefixtures("folder")
BFLOAT, FP8_E4M3 = 4, 10


class Foreign:
    """A tensor of another library: it has only DLPack's two methods, and may claim a type that NumPy lacks."""

    def __init__(self, array, code=None, device=1, is_versioned=True):
        self.array, self.code, self.device = array, code, device
        self.is_versioned = is_versioned and np.lib.NumpyVersion(np.__version__) >= "2.1.0"

    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self, **keywords):
        if keywords and not self.is_versioned:
            raise TypeError("unexpected keyword")
        capsule = self.array.__dlpack__(**keywords)
        if self.code is not None:
            pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
                ("PyCapsule_GetPointer", ctypes.pythonapi)
            )
            tensor = pointer(capsule, b"dltensor_versioned") + 32 if keywords else pointer(capsule, b"dltensor")
            ctypes.c_uint8.from_address(tensor + 20).value = self.code
        return capsule


def bfloat16(*numbers, **options):
    return Foreign((np.array(numbers, np.float32).view(np.uint32) >> 16).astype(np.uint16), BFLOAT, **options)


def test_source_in_a_string_sees_the_folder_and_has_its_own_lines():
    Path("step.h").write_text("#define STEP (BASE + 1)")
    data = np.zeros(1, np.int32)
    source = '\ufeff#include "step.h"\r\nextern "C" __global__ void k(int* x) { *x = STEP; }\r\n'
    loads(source, defines={"BASE": 41}).k[1, 1](data)
    assert data[0] == 42
    with pytest.raises(cuda_lint.SimulationError, match=r"<string>\.cu:7:.*\n.*\n7 \|     if \(t < s\)"):
        loads(RACE).sum[2, 128](np.ones(256, np.float32), np.zeros(2, np.float32), 256)
    with pytest.raises(TypeError, match="load takes a path"):
        loads(Path("k.cu"))
    with pytest.raises(ValueError, match="defines no kernel"):
        loads("k.cu")


SCALE = "template <class T> __global__ void scale(T* x, T by) { x[threadIdx.x] = x[threadIdx.x] * by; }"


@pytest.mark.parametrize("is_versioned", [True, False])
def test_a_tensor_is_changed_in_place_and_then_let_go(is_versioned):
    scale, whole = loads(SCALE).scale, np.arange(6, dtype=np.float32)
    scale[1, 3](Foreign(whole[2:5], is_versioned=is_versioned), 10)
    assert whole.tolist() == [0, 1, 20, 30, 40, 5]
    halves = bfloat16(1.5, -3, is_versioned=is_versioned)
    scale[1, 2](halves, bfloat16(0.5))
    assert halves.array.tolist() == bfloat16(0.75, -1.5).array.tolist()
    watched = weakref.ref(whole)
    del whole
    gc.collect()
    assert watched() is None


def test_eight_bit_floats():
    source = "template <class T> __global__ void widen(const T* x, float* y) { *y = float(*x); }"
    out = np.zeros(1, np.float32)
    loads(source).widen[1, 1](Foreign(np.array([0x3C], np.uint8), FP8_E4M3), out)
    assert out[0] == 1.5


def test_a_tensor_that_is_passed_twice_races_with_itself():
    shift = loads("__global__ void k(const int* a, int* b) { b[threadIdx.x] = a[63 - threadIdx.x]; }").k
    both = Foreign(np.arange(64, dtype=np.int32))
    with pytest.raises(cuda_lint.SimulationError, match="global-race"):
        shift[1, 64](both, both)


@pytest.mark.parametrize(
    ("element", "tensor", "complaint"),
    [
        ("__half", bfloat16(1, 2), "'x' does not take bfloat16"),
        ("float", Foreign(np.zeros(8, np.uint8), FP8_E4M3), "'x' does not take float8_e4m3fn"),
        ("__nv_bfloat16", Foreign(np.zeros(2, np.float16)), "not of float16"),
        ("float", Foreign(np.zeros(2, np.float32), device=2), "'x' is not in the CPU's memory"),
        ("float", Foreign(np.zeros((2, 2), np.float32).T), "'x' takes a contiguous array"),
        ("float", Foreign(np.zeros(2, np.uint8), 17), "not supported"),
        ("float", Foreign(np.zeros(2, object)), "'x' cannot be exported"),
    ],
)
def test_a_wrong_tensor_is_explained(element, tensor, complaint):
    with pytest.raises(TypeError, match=complaint):
        loads(f"__global__ void k({element}* x) {{}}").k[1, 1](tensor)


ACCESSORS = """
#include <torch/extension.h>
template <typename scalar_t>
__global__ void row_sums(const torch::PackedTensorAccessor32<scalar_t, 2, torch::RestrictPtrTraits> x,
                         torch::PackedTensorAccessor64<scalar_t, 1> sums) {
  for (int i = 0; i < x.size(1); ++i) sums[threadIdx.x] += x[threadIdx.x][i];
}
template <class T, size_t N> struct Pair { at::PackedTensorAccessor32<T, N> first; int second; };
template <class T, size_t N> __global__ void last_size(Pair<T, N> pair, int* out) { *out = pair.first.size(N - 1); }
"""


def test_an_accessor_takes_an_array_with_its_shape():
    module, x, sums, out = loads(ACCESSORS), np.arange(6.0).reshape(2, 3), np.zeros(2), np.zeros(1, np.int32)
    module.row_sums[1, 2](Foreign(x), sums)
    module["last_size<float>"][1, 1]({"first": np.zeros((2, 3, 5), np.float32), "second": 0}, out)
    assert (sums.tolist(), out[0]) == ([3, 12], 5)
    with pytest.raises(cuda_lint.SimulationError, match="global-out-of-bounds"):
        module.row_sums[1, 3](x, sums)
    with pytest.raises(TypeError, match="'x' takes 2 dimensions, not 1"):
        module.row_sums[1, 2](sums, sums)


F32, F64, I64 = (np.zeros(4, each) for each in (np.float32, np.float64, np.int64))


def sizes(head, parameters, name, *arguments):
    """The sizes of A and B in the instance that is chosen."""
    source = f"""template <class T> struct Two {{ T x, y; }};
    template <{head}> __global__ void k(int* out, {parameters}) {{ out[0] = sizeof(A); out[1] = sizeof(B); }}"""
    out = np.zeros(2, np.int32)
    loads(source)[name][1, 1](out, *arguments)
    return out.tolist()


@pytest.mark.parametrize(
    ("head", "parameters", "name", "arguments", "expected"),
    [
        ("class A, class B", "B* b, const A* __restrict__ a", "k", (F32, I64), [8, 4]),
        ("int N, class A, class B", "A* a, B* b", "k<8>", (F32, F64), [4, 8]),
        ("class A, class B", "B* b", "k<char>", (F64,), [1, 8]),
        ("class A, class B = char", "A* a", "k", (F64,), [8, 1]),
        ("class A, class B = float", "A* a, B* b", "k", (F32, F64), [4, 8]),
        ("class A, class B", "Two<A>* a, B b", "k", (F64, np.int16(1)), [8, 2]),
        ("class A, class B = A", "A* a, A scale", "k", (F32, 0.5), [4, 4]),
        ("class A, class B = A", "A* a, A scale", "k", (F32, np.float64(0.5)), [4, 4]),
        ("class A, class B", "A* a, B* b", "k<float, float>", (F32, F32.view(np.uint8)), [4, 4]),
    ],
)
def test_template_arguments_are_deduced(head, parameters, name, arguments, expected):
    assert sizes(head, parameters, name, *arguments) == expected


@pytest.mark.parametrize(
    ("head", "parameters", "arguments"),
    [
        ("class A, class B", "A* a", (F32,)),
        ("class A, int N, class B = A", "A* a", (F32,)),
        ("class A, class B = A", "A* a, A* b", (F32, F64)),
        ("class A, class B", "A* a, B b", (F32, 1.0)),
        ("class A, class B", "A* a, B* b", (F32, None)),
    ],
)
def test_a_template_argument_that_does_not_follow_is_never_guessed(head, parameters, arguments):
    with pytest.raises(TypeError, match="do not follow from the arrays"):
        sizes(head, parameters, "k", *arguments)


TRANSPOSE = """\
#include "load.cuh"
__global__ void transpose(float* x) {
  __shared__ float tile[32][32 + PAD];
  tile[threadIdx.y][threadIdx.x] = fetch(x);
  __syncthreads();
  x[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
  if (threadIdx.x < 8 && x[threadIdx.y * 32 + threadIdx.x] >= 0)
    x[threadIdx.y * 32 + threadIdx.x] = -1;
}"""


@pytest.mark.parametrize(("padding", "conflicts"), [(0, 31), (1, 0)])
def test_a_launch_returns_the_statistics_of_the_inputs_that_it_was_given(padding, conflicts, folder):
    Path("load.cuh").write_text("__device__ float fetch(float* x) {\n  return x[threadIdx.x * 32 + threadIdx.y];\n}")
    x = np.ones((32, 32), np.float32)
    statistics = loads(TRANSPOSE, defines={"PAD": padding}).transpose[1, (32, 32)](x)
    x[:] = -5
    assert statistics.total.bank_conflicts == 32 * conflicts and statistics.steps > 0
    store = statistics.lines[6]
    assert (store.bank_conflicts_per_request, store.sectors_per_request, store.active_lanes) == (conflicts, 4, 32)
    assert (statistics.lines[8].active_lanes, statistics.lines[8].sectors) == (8, 32)
    assert statistics.files[folder / "load.cuh"][2].sectors_per_request == 32
    assert (x == -5).all()
