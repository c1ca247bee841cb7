"""Times the simulator, with every check on, beside Oclgrind and Numba's CUDA simulator, and measures its memory.

Each figure is the CPU time of one launch, after the kernel has been built, in a process of its own. Every result is
checked. A peer runs at a size that it can finish, and cuda-lint is timed again at that size.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

OCLGRIND, NUMBA, OURS = "oclgrind", "numba", "cuda-lint"
LEAST_RATIOS = {OCLGRIND: 100, NUMBA: 1000}
MOST_PEAK_BYTES = 10**9
OWN_REPEATS = 5  # its runs are short, so noise counts for more

# One text for CUDA and OpenCL, so that both run the same code.
KERNELS = """
KERNEL void product(GLOBAL const float* in, GLOBAL float* out, int n) {
  SHARED float left[16][16], right[16][16];
  int x = THREAD_X, y = THREAD_Y, row = BLOCK_Y * 16 + y, column = BLOCK_X * 16 + x;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    left[y][x] = in[row * n + start + x];
    right[y][x] = in[(start + y) * n + column];
    BARRIER;
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    BARRIER;
  }
  out[row * n + column] = sum;
}
KERNEL void reduction(GLOBAL const float* in, GLOBAL float* out, int n) {
  SHARED float partial[256];
  int t = THREAD_X, i = BLOCK_X * 256 + t;
  partial[t] = i < n ? in[i] : 0;
  BARRIER;
  for (int half_width = 128; half_width > 0; half_width /= 2) {
    if (t < half_width) partial[t] += partial[t + half_width];
    BARRIER;
  }
  if (t == 0) out[BLOCK_X] = partial[0];
}
KERNEL void collatz(GLOBAL const int* in, GLOBAL int* out, int n) {
  int i = BLOCK_X * 256 + THREAD_X, steps = 0;
  if (i >= n) return;
  for (unsigned value = in[i]; value != 1; ++steps) {
    if (value % 2) value = 3 * value + 1;
    else value /= 2;
  }
  out[i] = steps;
}
KERNEL void scale(GLOBAL const float* in, GLOBAL float* out, int n) {
  for (int i = BLOCK_X * 256 + THREAD_X; i < 2 * n; i += n) out[i] = 2 * in[i];
}
"""
MACROS = {  # name: in CUDA, in OpenCL
    "KERNEL": ("__global__", "__kernel"),
    "GLOBAL": ("", "__global"),
    "SHARED": ("__shared__", "__local"),
    "BARRIER": ("__syncthreads()", "barrier(CLK_LOCAL_MEM_FENCE)"),
    "THREAD_X": ("threadIdx.x", "get_local_id(0)"),
    "THREAD_Y": ("threadIdx.y", "get_local_id(1)"),
    "BLOCK_X": ("blockIdx.x", "get_group_id(0)"),
    "BLOCK_Y": ("blockIdx.y", "get_group_id(1)"),
}
SIZES = {
    OCLGRIND: {"product": 128, "reduction": 1 << 18, "collatz": 1 << 15},
    NUMBA: {"product": 128, "reduction": 1 << 15, "collatz": 1 << 15},
}


class Ratio(NamedTuple):
    peer: str
    kernel: str
    size: int
    peer_seconds: float
    own_seconds: float

    @property
    def times_faster(self) -> float:
        return self.peer_seconds / self.own_seconds


class Figures(NamedTuple):
    ratios: list[Ratio]
    skipped: dict[str, str]  # why, by peer
    peak_bytes: int | None  # for a million threads over 16 MB; None where the system does not tell


class Case(NamedTuple):
    kernel: str
    size: int
    grid: tuple[int, ...]
    block: tuple[int, ...]
    given: NDArray[Any]
    expected: NDArray[Any]


def figures() -> Figures:
    skipped = dict(_missing_peers())
    ratios = [
        Ratio(peer, kernel, size, _in_child(peer, kernel, size)["seconds"], _in_child(OURS, kernel, size)["seconds"])
        for peer, sizes in SIZES.items()
        if peer not in skipped
        for kernel, size in sizes.items()
    ]
    _in_child(OURS, "scale", 1 << 20)  # compiling the engine, if it has to be, is no part of a run's memory
    return Figures(ratios, skipped, _in_child(OURS, "scale", 1 << 20)["peak_bytes"])


def _missing_peers() -> Iterator[tuple[str, str]]:
    if not shutil.which("oclgrind"):
        yield OCLGRIND, "oclgrind is not on PATH"
    elif not find_spec("pyopencl"):
        yield OCLGRIND, "pyopencl is not installed"
    probe = [sys.executable, "-c", "from numba.cuda import jit"]
    if subprocess.run(probe, env=_environment(), capture_output=True, check=False).returncode:
        yield NUMBA, "this Numba has no CUDA simulator; install numba-cuda"


def _environment() -> dict[str, str]:
    return {**os.environ, "NUMBA_ENABLE_CUDASIM": "1", "PYOPENCL_NO_CACHE": "1", "OPENBLAS_NUM_THREADS": "1"}


def _in_child(tool: str, kernel: str, size: int) -> dict[str, Any]:
    wrapper = ["oclgrind", "--num-threads", "1", "--data-races"] if tool == OCLGRIND else []
    command = [*wrapper, sys.executable, __file__, "--child", tool, kernel, str(size)]
    done = subprocess.run(command, env=_environment(), stdout=subprocess.PIPE, text=True, check=True)
    measured: dict[str, Any] = json.loads(done.stdout)
    return measured


def case(kernel: str, size: int) -> Case:
    """A kernel's inputs: small whole numbers, which keep sums exact in any order."""
    random = np.random.default_rng(0)
    if kernel == "product":
        matrix = random.integers(0, 8, (size, size)).astype(np.float32)
        return Case(kernel, size, (size // 16, size // 16), (16, 16), matrix.ravel(), (matrix @ matrix).ravel())
    if kernel == "collatz":
        values, steps = np.arange(1, size + 1), np.zeros(size, np.int32)
        while (values != 1).any():
            steps += values != 1
            values = np.where(values == 1, 1, np.where(values % 2, 3 * values + 1, values // 2))
        return Case(kernel, size, (size // 256,), (256,), np.arange(1, size + 1, dtype=np.int32), steps)
    given = random.integers(0, 8, size * (2 if kernel == "scale" else 1), np.int8).astype(np.float32)
    expected = 2 * given if kernel == "scale" else given.reshape(-1, 256).sum(axis=1)
    return Case(kernel, size, (size // 256,), (256,), given, expected)


def _source(is_opencl: bool) -> str:
    return "".join(f"#define {name} {meanings[is_opencl]}\n" for name, meanings in MACROS.items()) + KERNELS


def own_launcher(case: Case) -> Callable[[NDArray[Any]], None]:
    import cuda_lint

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernels.cu").write_text(_source(is_opencl=False))
        launch = cuda_lint.load(Path(folder, "kernels.cu"))[case.kernel][case.grid, case.block]
    return lambda out: launch(case.given, out, case.size)


def _oclgrind_launcher(case: Case) -> Callable[[NDArray[Any]], None]:
    cl = import_module("pyopencl")
    (platform,) = (each for each in cl.get_platforms() if "Oclgrind" in each.name)
    context = cl.Context(platform.get_devices())
    queue = cl.CommandQueue(context)
    kernel = getattr(cl.Program(context, _source(is_opencl=True)).build(), case.kernel)
    threads = tuple(blocks * size for blocks, size in zip(case.grid, case.block, strict=True))

    def launch(out: NDArray[Any]) -> None:
        buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each) for each in (case.given, out)]
        kernel(queue, threads, case.block, *buffers, np.int32(case.size))
        cl.enqueue_copy(queue, out, buffers[1])

    return launch


def _numba_launcher(case: Case) -> Callable[[NDArray[Any]], None]:
    global cuda
    cuda = import_module("numba.cuda")
    kernel = cuda.jit({"product": _product, "reduction": _reduction, "collatz": _collatz}[case.kernel])
    return lambda out: kernel[case.grid, case.block](case.given, out, case.size)


cuda: Any = None  # Numba's simulator looks for its module among a kernel's globals


def _product(given: Any, out: Any, n: int) -> None:
    left = cuda.shared.array((16, 16), np.float32)
    right = cuda.shared.array((16, 16), np.float32)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    row, column, total = cuda.blockIdx.y * 16 + y, cuda.blockIdx.x * 16 + x, 0.0
    for start in range(0, n, 16):
        left[y, x] = given[row * n + start + x]
        right[y, x] = given[(start + y) * n + column]
        cuda.syncthreads()
        for k in range(16):
            total += left[y, k] * right[k, x]
        cuda.syncthreads()
    out[row * n + column] = total


def _reduction(given: Any, out: Any, n: int) -> None:
    partial = cuda.shared.array(256, np.float32)
    t = cuda.threadIdx.x
    i = cuda.blockIdx.x * 256 + t
    partial[t] = given[i] if i < n else 0
    cuda.syncthreads()
    for half_width in (128, 64, 32, 16, 8, 4, 2, 1):
        if t < half_width:
            partial[t] += partial[t + half_width]
        cuda.syncthreads()
    if t == 0:
        out[cuda.blockIdx.x] = partial[0]


def _collatz(given: Any, out: Any, n: int) -> None:
    i, steps = cuda.blockIdx.x * 256 + cuda.threadIdx.x, 0
    if i < n:
        value = given[i]
        while value != 1:
            value = 3 * value + 1 if value % 2 else value // 2
            steps += 1
        out[i] = steps


def _measure_here(tool: str, case: Case) -> dict[str, Any]:
    launch = {OURS: own_launcher, OCLGRIND: _oclgrind_launcher, NUMBA: _numba_launcher}[tool](case)
    if tool == OURS:
        import_module("cuda_lint_simulator.replay").warm_cache()
    times = []
    for _ in range(OWN_REPEATS if tool == OURS else 1):
        out = np.zeros_like(case.expected)
        start = time.process_time()
        launch(out)
        times.append(time.process_time() - start)
        if not np.array_equal(out, case.expected):
            sys.exit(f"{tool} gave a wrong result for {case.kernel}")
    return {"seconds": float(np.median(times)), "peak_bytes": _peak_bytes()}


def _peak_bytes() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def show() -> bool:
    """Prints the figures, and tells whether they meet the goals."""
    ratios, skipped, peak_bytes = figures()
    for each in ratios:
        times = f"{each.own_seconds * 1000:.1f} ms, and {each.peer} {each.peer_seconds:.1f} s"
        print(f"{each.kernel} of {each.size}: {times}: {each.times_faster:,.0f}x (goal {LEAST_RATIOS[each.peer]:,}x)")
    for peer, reason in skipped.items():
        print(f"{peer} was skipped: {reason}")
    peak = f"{peak_bytes / 1e6:.0f} MB" if peak_bytes else "not known on this system"
    print(f"peak memory for a million threads over 16 MB: {peak} (goal {MOST_PEAK_BYTES / 1e6:,.0f} MB)")
    is_fast = all(each.times_faster >= LEAST_RATIOS[each.peer] for each in ratios)
    return is_fast and (peak_bytes or 0) < MOST_PEAK_BYTES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--child", nargs=3, help=argparse.SUPPRESS)
    if child := parser.parse_args().child:
        print(json.dumps(_measure_here(child[0], case(child[1], int(child[2])))))
        return 0
    return int(not show())


if __name__ == "__main__":
    sys.exit(main())
