"""Runs a simulation for an editor. What goes in and what comes out can be pickled, for another process."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from cuda_lint_ir.findings import Finding
from cuda_lint_ir.structs import replace

from .._config import stated_launches
from .._config.configuration import configure
from .._errors import UsageError, unknown
from .._project.project import Project
from .snapshot import CheckedKernel

Progress = Callable[[str, float | None], None]
"""Takes what is being done, and how much of it is done, from 0 to 1, where that is known."""

_COMPILING = "compiling the simulator, which happens once"
_ASSIGNMENT = re.compile(r"([^\s=]+)\s*=\s*((?:dim3)?\([^)]*\)|[^\s,=]+(?:\s*,\s*\d\w*)*)[\s,]*")


class Simulation(NamedTuple):
    """What to run."""

    path: str  # the file whose check gave the subject
    subject: CheckedKernel | Finding  # a kernel to launch, or a finding to replay
    launch: str = ""  # for a kernel: sizes and arguments, such as `grid=4 block=(16,16) n=1000`


class Page(NamedTuple):
    """The report of a simulation."""

    kernel: str
    html: str
    paths: list[str]  # the files that were read for it


def compile_simulator(progress: Progress) -> None:
    """Compiles the simulator's engine into its cache, unless it is there."""
    from cuda_lint_simulator.replay import warm_cache

    warm_cache(on_compile=lambda: progress(_COMPILING, None))


def simulate(simulation: Simulation, working_folder: str, buffers: Mapping[str, str], progress: Progress) -> Page:
    """Runs a kernel or replays a finding, with `buffers` in place of those files. Raises `UsageError`."""
    from .._simulate import given_values
    from .._simulate.files import simulate_with_report
    from .._simulate.records import FindingAt, Request, UnknownArgument, Watcher

    path, subject, launch = simulation
    if isinstance(subject, Finding):
        request = Request(path, finding=FindingAt(subject.location.path, subject.location.line, subject.rule))
    else:
        given = _assignments(launch)
        sizes = [stated_launches.parse_part(name, given.pop(name)) for name in stated_launches.PARTS if name in given]
        request = Request(path, subject.report.name, kernel_line=subject.report.location.line)
        request = replace(request, launch=stated_launches.combined(*sizes, request.launch))
        request = given_values.added(request, given.items(), working_folder)
    configuration = configure(path, working_folder=working_folder)
    project = Project(configuration.root, buffers)
    watcher = Watcher(progress=progress, on_compile=lambda: progress(_COMPILING, None))
    try:
        with project.recording() as questions:
            outcome, html = simulate_with_report(configuration, project, request, watcher)
    except UnknownArgument as error:  # it may as well be a misspelt size
        raise unknown("name", error.name, [*stated_launches.PARTS, *error.known]) from None
    return Page(outcome.choice.definition.name, html, sorted(each[1] for each in questions if each[0] == "text"))


def _assignments(text: str) -> dict[str, str]:
    text, at, found = text.strip(), 0, {}
    while at < len(text):
        match = _ASSIGNMENT.match(text, at)
        if not match:
            raise UsageError(f"cannot read '{text[at:]}'; write sizes and arguments as grid=4 block=(16,16) n=1000")
        found[match[1]], at = match[2].removeprefix("dim3"), match.end()
    return found
