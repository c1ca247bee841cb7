"""Takes one measurement and prints it. `simulator.py` starts this in a process of its own for each."""

from __future__ import annotations

import json
import statistics
import sys
import time

import numpy as np

from . import tools, workloads
from .tools import Runner
from .workloads import Workload

ROUNDS = 9


def seconds(run: Runner, workload: Workload) -> float:
    """CPU time. Raises ValueError if the result is wrong."""
    out = np.full_like(workload.expected, 0)  # unlike `zeros`, it touches the pages before the clock starts
    start = time.process_time()
    run(out)
    spent = time.process_time() - start
    if not np.array_equal(out, workload.expected):
        raise ValueError(f"a wrong result for {workload.kernel}")
    return spent


def beside_gcc(workload: Workload) -> list[float]:
    """The simulator's median time, and that of the loops. They take turns, so that a slow spell falls on both."""
    runners = tools.simulator(workload), tools.gcc(workload)
    rounds = [[seconds(run, workload) for run in runners] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def under_oclgrind(workload: Workload) -> float:
    return seconds(tools.oclgrind(workload), workload)


def alone(workload: Workload) -> float:
    return seconds(tools.simulator(workload), workload)


if __name__ == "__main__":
    measure = {each.__name__: each for each in (beside_gcc, under_oclgrind, alone)}[sys.argv[1]]
    print(json.dumps(measure(getattr(workloads, sys.argv[2])())))
