"""`cuda-lint run`, from its flags to its exit status."""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from cuda_lint_ir.devices import device_named
from cuda_lint_ir.findings import Severity

from .._cli import output_files
from .._config.configuration import Configuration, configure
from .._errors import UsageError
from .._output.terminal import Style, complain, counted
from .._project.paths import shown_line, shown_path

if TYPE_CHECKING:
    from .runtime.session import Session

FAULTY = 1
_AFTER_SIGNAL = 128  # a shell adds the signal's number to this


class RunRequest(NamedTuple):
    targets: tuple[str, ...]
    seed: int
    findings_path: str | None
    report_path: str | None
    colour: str


def run_sources(request: RunRequest, nvcc_words: Sequence[str], arguments: Sequence[str]) -> int:
    """Builds a program and runs it. Raises `UsageError`."""
    from .building import built_program, configuration_for
    from .nvcc import arguments as nvcc

    invocation = nvcc.parse(nvcc_words)
    if invocation.step not in (nvcc.Step.LINK, nvcc.Step.RUN) or invocation.is_shared:
        raise UsageError("these flags make no program; to build in steps, use 'cuda-lint nvcc'")
    _prepare_outputs(request, invocation.inputs)
    configuration = configuration_for(invocation)
    with built_program(invocation, configuration, request.targets, _load_simulator) as program:
        name = invocation.output or os.path.splitext(invocation.inputs[0])[0]
        return _run(request._replace(targets=()), configuration, program, [name, *invocation.run_arguments, *arguments])


def run_built(request: RunRequest, program: str, words: Sequence[str]) -> int:
    """Runs a program that `cuda-lint nvcc` has built. `words` start with its name."""
    _prepare_outputs(request, [program])
    return _run(request, configure(program), program, words or [program])


def _load_simulator() -> None:
    """Loads what a run needs, which takes about as long as a small program's build."""
    from cuda_lint_grammar.syntax import tables
    from cuda_lint_simulator import native

    from .runtime import session  # noqa: F401

    tables.configuration("statement")
    native.load_cached()


def _prepare_outputs(request: RunRequest, inputs: Sequence[str]) -> None:
    """Checks their paths, and empties the findings, so that a failed build does not leave those of an earlier run."""
    others = [os.path.abspath(each) for each in inputs]
    output_files.check("--findings", request.findings_path, (".json",), others)
    output_files.check("--report", request.report_path, (".html", ".htm"), [*others, request.findings_path or ""])
    if request.findings_path and os.path.exists(request.findings_path):
        output_files.write(request.findings_path, b"")


def _run(request: RunRequest, configuration: Configuration, program: str, words: Sequence[str]) -> int:
    from .runtime.session import NOT_RUN, SessionOptions, run_program

    device = device_named(request.targets[0]) if request.targets else None
    options = SessionOptions(configuration, device, request.seed, request.colour, is_traced=bool(request.report_path))
    status, session = run_program(program, words, options)
    if request.findings_path:
        output_files.write(request.findings_path, _findings(session).encode())
    if request.report_path:
        _draw(session, request.report_path)
    _conclude(session, status)
    if session.stopped:
        return NOT_RUN
    return _AFTER_SIGNAL - status if status < 0 else status or FAULTY * bool(session.reporter.findings)


def _findings(session: Session) -> str:
    from .._output import json_report

    reporter, stopped = session.reporter, session.stopped
    places = [stopped.location] if stopped and stopped.location else []
    problems = [{"path": shown_path(each.path), "line": each.line, "message": str(stopped)} for each in places]
    return json.dumps({**json_report.report(reporter.kernels.values(), reporter.findings), "problems": problems}) + "\n"


def _draw(session: Session, path: str) -> None:
    from .._simulate.report.page import page

    if not (drawn := session.launches.for_report()):
        complain(f"no kernel ran, so {shown_path(path)} was not written")
        return
    output_files.write(path, page(drawn, session.reporter.project).encode())
    complain(f"wrote the report to {shown_path(path)}")


def _conclude(session: Session, status: int) -> None:
    """Says how the run ended, unless it ended well: standard error is the program's too."""
    reporter, stopped, crashed_at = session.reporter, session.stopped, session.guard.crashed_at
    if stopped:
        at = stopped.location
        complain(f"error: {f'{shown_line(at)}: ' if at else ''}{stopped}")
    elif status < 0 and -status not in (signal.SIGINT, signal.SIGPIPE):
        where = f" at {shown_line(crashed_at)}" if crashed_at else ""
        complain(f"the program was ended by a signal{where}: {(signal.strsignal(-status) or str(-status)).lower()}")
    if reporter.findings:
        severities = [each.severity for each in reporter.findings]
        counts = (counted(severities.count(each), each.value) for each in Severity if each in severities)
        tally = reporter.paint(" and ".join(counts), Style.STRONG)
        print(f"Ran {counted(session.launches.count, 'launch', 'launches')}: {tally}.", file=sys.stderr)
