"""Measures what ten times the kernels in a file, statements in a kernel, or files in a project cost.

The cost of checking one tiny kernel is taken off both sides, so that starting up does not flatter the ratio.
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import mean, median

import timing

ROUNDS = 5
MOST_GROWTH = 12
_NOISE_BYTES = 4 * 10**6  # a smaller rise in memory cannot be told from none


def _kernel(name: str, rounds: int = 3) -> str:
    exchanges = "".join(
        f"  tile[t] = sum + in[t + {256 * each}];\n  __syncthreads();\n"
        f"  sum += tile[(t + {each + 1}) % 256];\n  __syncthreads();\n"
        for each in range(rounds)
    )
    return (
        f"__global__ void {name}(const float* in, float* out) {{\n"
        f"  __shared__ float tile[256];\n  int t = threadIdx.x;\n  float sum = 0;\n{exchanges}"
        "  out[blockIdx.x * 256 + t] = sum;\n}\n"
        f"void run_{name}(float* in, float* out) {{ {name}<<<4, 256>>>(in, out); }}\n"
    )


PROJECTS: dict[str, tuple[int, Callable[[int], Mapping[str, str]]]] = {
    "kernels in a file": (100, lambda count: {"a.cu": "".join(_kernel(f"k{each}") for each in range(count))}),
    "statements in a kernel": (1000, lambda count: {"a.cu": _kernel("k", count // 4)}),
    "files in a project": (100, lambda count: {f"{each}.cu": _kernel(f"k{each}") for each in range(count)}),
}


def _cost(files: Mapping[str, str], times: int) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        runs = [timing.check(Path(folder), "--no-cache", "--jobs=1") for _ in range(times)]
    if runs[0].report["findings"]:
        raise RuntimeError(f"a correct kernel gave a finding: {runs[0].report['findings'][0]['message']}")
    return mean(each.cpu_seconds for each in runs), min(each.peak_bytes for each in runs)


def _growth(few: Mapping[str, str], many: Mapping[str, str]) -> tuple[float, float]:
    """How time and memory grow. A shared machine's speed drifts, so ten small checks stand against the large one."""
    base_seconds, base_bytes = _cost({"a.cu": _kernel("k")}, 10)
    (few_seconds, few_bytes), (many_seconds, many_bytes) = _cost(few, 10), _cost(many, 1)
    return (
        (many_seconds - base_seconds) / (few_seconds - base_seconds),
        max(many_bytes - base_bytes, _NOISE_BYTES) / max(few_bytes - base_bytes, _NOISE_BYTES),
    )


def show() -> bool:
    """Prints the figures, and tells whether they meet the goal."""
    ratios = []
    for what, (count, project) in PROJECTS.items():
        times, memories = zip(*(_growth(project(count), project(10 * count)) for _ in range(ROUNDS)), strict=True)
        ratios += median(times), max(memories)
        print(
            f"{count:,} to {10 * count:,} {what}: {median(times):.1f}x the time "
            f"(median of {ROUNDS} rounds, from {min(times):.1f} to {max(times):.1f}), "
            f"{max(memories):.1f}x the memory (goal {MOST_GROWTH}x)"
        )
    return max(ratios) <= MOST_GROWTH


if __name__ == "__main__":
    sys.exit(not show())
