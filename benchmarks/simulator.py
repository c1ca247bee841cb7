"""Times the simulator, with every check on, beside `oclgrind --data-races` and `gcc -O2`, and measures its memory.

Each figure is the CPU time of a workload's launches, after its kernel has been built. Every result is checked.
"""

from __future__ import annotations

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from timing import Timing, timed

WORKLOADS = {  # by their names in `simulation/workloads.py`
    "product": "tiled product",
    "reduction": "reduction",
    "stencil": "stencil",
    "collatz": "divergent loop",
    "gemm": "tensor-core GEMM",
    "accumulate": "a thousand tiny launches",
}
NOT_IN_OPENCL = {"gemm"}
OCLGRIND = ("oclgrind", "--num-threads", "1", "--data-races")
MOST_TIMES_GCC = {"product": 15}
MOST_PEAK_BYTES = 10**9


def _measured(measure: str, workload: str, wrapper: tuple[str, ...] = ()) -> Timing:
    command = [*wrapper, sys.executable, "-m", "simulation.measuring", measure, workload]
    return timed(command, Path(__file__).parent, {"PYOPENCL_NO_CACHE": "1", "OPENBLAS_NUM_THREADS": "1"})


def _show_workload(workload: str, has_oclgrind: bool) -> bool:
    own, native = _measured("beside_gcc", workload).report
    line = f"{WORKLOADS[workload]}: {own * 1000:.1f} ms, {own / native:,.1f}x the time of gcc -O2"
    if goal := MOST_TIMES_GCC.get(workload):
        line += f" (goal {goal}x)"
    if has_oclgrind and workload not in NOT_IN_OPENCL:
        line += f", {_measured('under_oclgrind', workload, OCLGRIND).report / own:,.1f}x faster than Oclgrind"
    print(line)
    return not goal or own <= goal * native


def show() -> bool:
    """Prints the figures, and tells whether they meet the goals."""
    has_oclgrind = bool(shutil.which("oclgrind") and find_spec("pyopencl"))
    if not has_oclgrind:
        print("Oclgrind is skipped: it needs oclgrind on PATH, and pyopencl")
    met = [_show_workload(workload, has_oclgrind) for workload in WORKLOADS]
    peak = _measured("alone", "scale").peak_bytes  # last, so that compiling the engine is no part of it
    print(f"peak memory for a million threads over 16 MB: {peak / 1e6:.0f} MB (goal {MOST_PEAK_BYTES / 1e6:,.0f} MB)")
    return all(met) and peak < MOST_PEAK_BYTES


if __name__ == "__main__":
    sys.exit(int(not show()))
