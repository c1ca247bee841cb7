"""`cuda-lint simulate`, from its flags to its exit status."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator

from cuda_lint_simulator.results import Ending
from cuda_lint_simulator.run import DEFAULT_STEPS

from .._cli import output_files
from .._config.configuration import Overrides, configure
from .._errors import UsageError
from .._output.terminal import complain, painter, print_json
from .._project.paths import shown_path
from .._project.project import Project
from . import array_files, buffers, given_values, json_output, text_output
from .files import simulate_file
from .records import FindingAt, Request, SimulationResult
from .watching import watched

CLEAN, FAULTY, UNFINISHED, INTERRUPTED = 0, 1, 2, 130


def run(args: argparse.Namespace, overrides: Overrides) -> int:
    request = _request(args, overrides)
    inputs = [request.path, *filter(None, [args.inputs]), *(value for _, value in args.arg)]
    output_files.check("--outputs", args.outputs, (".npz",), inputs)
    output_files.check("--report", args.report, (".html", ".htm"), [*inputs, *filter(None, [args.outputs])])
    configuration = configure(request.path, overrides)
    project = Project(configuration.root)
    with watched(sys.stderr) as watcher:
        outcome = simulate_file(configuration, project, request, watcher, is_traced=bool(args.report))
    ending = outcome.run.ending
    try:  # the files come first, since the reader of a pipe may leave early
        remarks = list(_save(outcome, project, args.outputs, args.report))
    finally:
        _show(outcome, project, args.format, args.color)
    for remark in remarks:
        complain(remark)
    if ending is Ending.OUT_OF_STEPS:
        complain("the kernel may never end; to let it run for longer, raise --max-steps")
    if ending is Ending.CANCELLED:
        return INTERRUPTED
    return FAULTY if outcome.problems else CLEAN if ending is Ending.FINISHED else UNFINISHED


def _request(args: argparse.Namespace, overrides: Overrides) -> Request:
    path = os.path.abspath(args.file)
    arguments = array_files.read_npz(args.inputs) if args.inputs else {}
    finding = FindingAt(os.path.abspath(args.finding[0] or path), args.finding[1]) if args.finding else None
    steps = args.max_steps or DEFAULT_STEPS
    request = Request(
        path, overrides.kernel, overrides.launch, finding, None, arguments, {}, args.seed, steps, args.cluster
    )
    return given_values.added(request, args.arg, os.getcwd())


def _save(outcome: SimulationResult, project: Project, outputs: str | None, report: str | None) -> Iterator[str]:
    if report:
        from .report.page import page

        output_files.write(report, page(outcome, project).encode())
        yield f"wrote the report to {shown_path(report)}"
    if outputs and outcome.run.ending is not Ending.FINISHED:
        yield f"the run did not finish, so {shown_path(outputs)} was not written"
    elif outputs:
        left = outcome.run.buffers
        try:
            arrays = {name: left[name].contents() for name in buffers.shapes(outcome.choice.kernel) if name in left}
        except MemoryError as error:
            raise UsageError(f"{shown_path(outputs)} was not written: {error or 'it is too large'}") from None
        output_files.write(outputs, array_files.as_npz(arrays))


def _show(outcome: SimulationResult, project: Project, format: str, colour: str) -> None:
    if format == "json":
        print_json(json_output.report(outcome))
    else:
        paint = painter(sys.stdout, colour)
        print(*text_output.chosen(outcome, paint), "", sep="\n")
        if outcome.run.printed:
            print(*text_output.printed(outcome), "", sep="\n")
        print(*text_output.verdict(outcome, project, paint), sep="\n")
    sys.stdout.flush()
