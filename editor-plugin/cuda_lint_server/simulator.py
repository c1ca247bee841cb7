"""What the server asks of the simulator. It runs in child processes, as compiling the engine cannot be interrupted."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Mapping
from typing import NamedTuple

from cuda_lint._config.configuration import configure
from cuda_lint._errors import UsageError
from cuda_lint._project.project import Project
from cuda_lint._simulate.records import Request, Watcher

from .child import Report

_COMPILING = "compiling the simulator, which happens once"
_SECONDS_BETWEEN_REPORTS = 0.2


class Page(NamedTuple):
    kernel: str
    html: str


def warm(report: Report) -> None:
    from cuda_lint_simulator.replay import warm_cache

    if sys.platform != "win32":
        os.nice(10)
    warm_cache(on_compile=lambda: report(_COMPILING, None))


def run(request: Request, working_folder: str, buffers: Mapping[str, str], report: Report) -> Page | UsageError:
    from cuda_lint._simulate.files import simulate_with_report

    due = 0.0

    def progress(doing: str, share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            report(doing, int(100 * share))

    watcher = Watcher(progress=progress, on_compile=lambda: report(_COMPILING, None))
    try:
        configuration = configure(request.path, working_folder=working_folder)
        outcome, html = simulate_with_report(configuration, Project(configuration.root, buffers), request, watcher)
    except UsageError as error:
        return UsageError(str(error))  # a subclass may hold what cannot be pickled
    return Page(outcome.choice.definition.name, html)
