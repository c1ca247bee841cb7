"""`cuda_lint.load`."""

import _thread
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import cuda_lint
from tests.cuda_lint.simulate.kernels import CLEAN, ENDLESS, RACE


@pytest.fixture
def load(folder):
    def load(source, **options):
        Path("k.cu").write_text(source)
        return cuda_lint.load("k.cu", **options)

    return load


def arrays():
    return np.arange(256, dtype=np.float32), np.zeros(2, np.float32)


def test_a_kernel_changes_its_arrays_in_place(load):
    x, out = arrays()
    module = load(CLEAN)
    module.sum[2, 128](x.reshape(16, 16), out, n=256)
    assert (out.tolist(), dir(module)) == ([x[:128].sum(), x[128:].sum()], ["sum"])


def test_a_fault_raises_with_the_source_and_the_findings(load):
    with pytest.raises(cuda_lint.SimulationError) as caught:
        load(RACE).sum[2, 128](*arrays(), 256)
    error = pickle.loads(pickle.dumps(caught.value))
    assert [(each.rule, each.severity, each.line) for each in error.findings] == [("shared-race", "error", 7)]
    for piece in ("sum<<<2, 128>>>", "7 |     if (t < s) partial[t] +=", "with seed 0, and"):
        assert piece in str(error)


def test_a_run_that_does_not_finish_raises(load):
    with pytest.raises(cuda_lint.SimulationError, match="Stopped unfinished at the budget"):
        load(ENDLESS, max_steps=500).spin[1, 1](np.zeros(1, np.uint32))


TEMPLATE = """
namespace tools {
template <typename T, int STEP> __global__ void flip(T* data) {
  extern __shared__ T cells[];
  int t = threadIdx.y * blockDim.x + threadIdx.x;
  cells[t] = data[t];
  __syncthreads();
  data[t] = cells[blockDim.x * blockDim.y - 1 - t] + STEP + EXTRA;
}}"""


def test_templates_dynamic_shared_memory_and_build_options(load, folder):
    (folder / "far").mkdir()
    (folder / "far" / "extra.h").write_text("#define EXTRA (BASE + __CUDA_ARCH__)")
    module = load(f"#include <extra.h>\n{TEMPLATE}", arch="sm_70", include_dirs="far", defines={"BASE": 1000})
    data = np.arange(6.0)
    module["tools::flip<double, 10>"][1, (np.int64(3), 2), data.nbytes](data)
    assert data.tolist() == [1715, 1714, 1713, 1712, 1711, 1710]
    with pytest.raises(TypeError, match=r'of flip do not follow from the arrays: .* module\["tools::flip<'):
        module.flip[1, 6, data.nbytes](data)


def test_structs_variables_null_and_printf(load, capsys):
    module = load("""
    struct View { int* data; int shape[2]; };
    __constant__ int offset, unset; __device__ int calls;
    __global__ void k(View view, int* optional) {
      view.data[0] = view.shape[1] + offset + unset + !optional;
      printf("call %d\\n", ++calls);
    }""")
    data, calls = np.zeros(1, np.int32), np.array([4], np.int32)
    module.k[1, 1]({"data": data, "shape": [2, 30]}, None, offset=400, calls=calls)
    assert (data[0], calls[0], capsys.readouterr().out) == (431, 5, "call 5\n")


def test_the_seed_chooses_the_order(load):
    def last_block(seed):
        out = np.zeros(1, np.int32)
        load("__global__ void k(int* out) { atomicExch(out, blockIdx.x); }", seed=seed).k[50, 1](out)
        return out[0]

    assert last_block(0) == 49 != last_block(1)


def test_a_guess_of_the_front_end_is_a_warning(load):
    module = load("__global__ void k() { __shared__ int cells[TILE]; cells[0] = 1; }")
    with pytest.warns(RuntimeWarning, match="k ran assuming that the undefined TILE is") as caught:
        module.k[1, 1]()
    assert caught[0].filename == __file__


def test_a_read_only_array_may_be_read_and_not_written(load):
    x, out = arrays()
    launch = load(CLEAN).sum[2, 128]
    x.flags.writeable = False
    launch(x, out, 256)
    out[:] = 0
    out.flags.writeable = False
    with pytest.raises(ValueError, match="writes to 'out', and that array is read-only"):
        launch(x, out, 256)


@pytest.mark.parametrize(
    ("call", "error", "complaint"),
    [
        (lambda k, x, out: k[2, 128](x, out), TypeError, r"'n' is missing; the kernel is sum\(const float\* in,"),
        (lambda k, x, out: k[2, 128](x, out, 1, 2), TypeError, "4 arguments were given, and it takes 3"),
        (lambda k, x, out: k[2, 128](x, out, 1, n=2), TypeError, "'n' is given twice"),
        (
            lambda k, x, out: k[2, 128](x, [0, 0], 1),
            TypeError,
            "'out' takes a number, a NumPy array or a CPU tensor, not a list",
        ),
        (lambda k, x, out: k[2, 128](x.astype(float), out, 1), TypeError, "float32, not of float64"),
        (lambda k, x, out: k[2, 128](x[::2], out, 1), TypeError, "'in' takes a contiguous array"),
        (lambda k, x, out: k[2], TypeError, r"kernel\[grid, block\]"),
        (lambda k, x, out: k(x, out, 1), TypeError, r"kernel\[grid, block\]"),
        (lambda k, x, out: k[2.5, 128], TypeError, "2.5 is not a size"),
        (lambda k, x, out: k[2, 2048](x, out, 1), ValueError, "block.x is 2048"),
        (lambda k, x, out: k[2, 128, -1](x, out, 1), ValueError, "dynamic shared memory"),
    ],
)
def test_a_wrong_call_is_explained(call, error, complaint, load):
    with pytest.raises(error, match=complaint):
        call(load(CLEAN).sum, *arrays())


def test_a_wrong_file_or_name_is_explained(load):
    with pytest.raises(ValueError, match=r"missing\.cu: no such file"):
        cuda_lint.load("missing.cu")
    with pytest.raises(AttributeError, match="did you mean sum"):
        load(CLEAN).summ  # noqa: B018
    with pytest.raises(LookupError, match="several kernels are named k, on lines 1, 2"):
        load("__global__ void k(int*) {}\n__global__ void k(float*) {}")["k"]


def test_threads_may_share_a_module(load):
    launch = load(CLEAN).sum[2, 128]

    def total(n):
        x, out = arrays()
        launch(x, out, n)
        return out.sum()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(total, range(1, 7))) == [0, 1, 3, 6, 10, 15]


def test_after_ctrl_c_the_arrays_are_left_alone(load):
    out, module = np.zeros(1, np.uint32), load(ENDLESS + "__global__ void idle() {}")

    def interrupt():
        while not out[0]:
            threading.Event().wait(0.001)
        _thread.interrupt_main()

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            module.spin[1, 1](out)
    finally:
        signal.signal(signal.SIGINT, usual)
    left = out[0]
    module.idle[1, 1]()
    assert out[0] == left


def test_the_example_passes_under_pytest():
    example = Path(__file__).parents[3] / "examples" / "testing"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", str(example)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "5 passed" in done.stdout) == (0, True), done.stdout
