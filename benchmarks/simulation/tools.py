"""Each tool builds a workload, and gives a function that runs all of its launches into an array."""

from __future__ import annotations

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .workloads import Workload

Runner = Callable[[NDArray[Any]], None]


def simulator(workload: Workload) -> Runner:
    import cuda_lint
    from cuda_lint_simulator.native import warm_cache

    warm_cache()
    launch = cuda_lint.load(workload.source)[workload.kernel][workload.grid, workload.block]

    def run(out: NDArray[Any]) -> None:
        for _ in range(workload.launches):
            launch(workload.given, out, workload.size)

    return run


def oclgrind(workload: Workload) -> Runner:
    """The process must have been started by `oclgrind`."""
    cl = import_module("pyopencl")
    (platform,) = (each for each in cl.get_platforms() if "Oclgrind" in each.name)
    context = cl.Context(platform.get_devices())
    queue = cl.CommandQueue(context)
    kernel = getattr(cl.Program(context, workload.source.read_text()).build(), workload.kernel)
    threads = tuple(blocks * size for blocks, size in zip(workload.grid, workload.block, strict=True))

    def run(out: NDArray[Any]) -> None:
        buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each) for each in (workload.given, out)]
        for _ in range(workload.launches):
            kernel(queue, threads, workload.block, *buffers, np.int32(workload.size))
        cl.enqueue_copy(queue, out, buffers[1])

    return run


def gcc(workload: Workload) -> Runner:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("loops.c"), f"{folder}/loops.so"
        subprocess.run(["gcc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
        loops = ctypes.CDLL(library)[workload.kernel]
    given = workload.given.astype(np.float32) if workload.given.dtype == np.float16 else workload.given
    return lambda out: loops(given.ctypes, out.ctypes, workload.size, workload.launches)
