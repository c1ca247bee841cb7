"""The work that the server gives to child processes: compiling the simulator, and running it."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Mapping

from cuda_lint._ide import Page, Progress, Simulation, UsageError, compile_simulator, simulate

from .child import Report

_SECONDS_BETWEEN_REPORTS = 0.2


def warm(report: Report) -> None:
    """Compiles the simulator, at a priority that leaves the processor to the checks."""
    if sys.platform != "win32":
        os.nice(10)
    compile_simulator(_throttled(report))


def run(simulation: Simulation, working_folder: str, buffers: Mapping[str, str], report: Report) -> Page | UsageError:
    try:
        return simulate(simulation, working_folder, buffers, _throttled(report))
    except UsageError as error:
        return UsageError(str(error))  # a subclass may hold what cannot be pickled


def _throttled(report: Report) -> Progress:
    due = 0.0

    def progress(doing: str, share: float | None) -> None:
        nonlocal due
        if share is None or time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            report(doing, None if share is None else int(100 * share))

    return progress
