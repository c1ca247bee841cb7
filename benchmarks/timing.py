"""Times whole processes: cuda-lint, and the nvcc build that it is held against."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

SMALL_FILE = Path(__file__).resolve().parent.parent / "examples" / "testing" / "sum.cu"


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float  # of the command and its workers
    peak_bytes: int  # of the largest of those processes
    output: bytes

    @property
    def report(self) -> Any:
        return json.loads(self.output)


def timed(command: Sequence[str], folder: Path, environment: Mapping[str, str] = {}) -> Timing:
    """Runs and times a command, on a POSIX system. Raises RuntimeError if the command fails."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env={**os.environ, **environment}, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(errors.read().decode(errors="replace"))
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Timing(seconds, usage.ru_utime + usage.ru_stime, peak, output.read())


def check(project: Path, *flags: str, path: str = ".", environment: Mapping[str, str] = {}) -> Timing:
    command = [sys.executable, "-P", "-m", "cuda_lint", "--format", "json", "--fail-on", "never", *flags, path]
    return timed(command, project, environment)


def builds(count: int) -> list[float]:
    """The seconds of each of so many nvcc builds of one small file. Nearly all go to the toolkit's own headers."""
    command = ["nvcc", "-arch=sm_90", "-std=c++17", "-c", SMALL_FILE.name, "-o", os.devnull]
    return [timed(command, SMALL_FILE.parent).seconds for _ in range(count)]


def build_seconds() -> float:
    return min(builds(3))
