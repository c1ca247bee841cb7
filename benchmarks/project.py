"""Times a whole project beside nvcc builds of one small file, and then again with the cache.

python benchmarks/project.py path/to/cuda-samples
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import mean

import timing

JOBS = 2
ROUNDS = 3
MOST_BUILDS = 10
MOST_BYTES = 10**9
LEAST_SPEED_UP = 10


def show(project: Path) -> bool:
    """Prints the figures, and tells whether they meet the goals."""
    jobs = f"--jobs={JOBS}"
    # A shared machine's speed drifts, so each check is held against builds that take about as long, just before it.
    rounds = [(mean(timing.builds(MOST_BUILDS)), timing.check(project, jobs, "--no-cache")) for _ in range(ROUNDS)]
    rounds.sort(key=lambda each: each[1].seconds / each[0])
    ratios = [check.seconds / build for build, check in rounds]
    build, plain = rounds[ROUNDS // 2]
    with tempfile.TemporaryDirectory() as cache:
        first, second = (timing.check(project, jobs, environment={"CUDA_LINT_CACHE_DIR": cache}) for _ in range(2))
    if not plain.output == first.output == second.output:
        raise RuntimeError("the cached report differs from the first")
    builds, speed_up = ratios[ROUNDS // 2], first.seconds / second.seconds
    most_bytes = (JOBS + 1) * max(check.peak_bytes for _, check in rounds)
    print(
        f"{len(plain.report['kernels'])} kernels with no cache: {plain.seconds:.1f} s "
        f"({plain.cpu_seconds:.1f} s of CPU), {builds:.1f} nvcc builds of {build:.2f} s "
        f"(median of {ROUNDS} rounds, from {ratios[0]:.1f} to {ratios[-1]:.1f}; goal {MOST_BUILDS}); "
        f"at most {most_bytes / 1e6:.0f} MB in {JOBS + 1} processes (goal {MOST_BYTES / 1e6:,.0f})"
    )
    print(f"a cached run: {second.seconds:.2f} s, {speed_up:.0f}x faster than the first (goal {LEAST_SPEED_UP}x)")
    return builds <= MOST_BUILDS and most_bytes < MOST_BYTES and speed_up >= LEAST_SPEED_UP


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    sys.exit(not show(parser.parse_args().project))
