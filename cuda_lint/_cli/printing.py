"""Prints the outcome of a check in the chosen format."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from cuda_lint_ir.findings import Severity

from .._batch.check import Outcome
from .._output import github, text
from .._output.summary import summary
from .._output.terminal import painter, print_json
from .._project.paths import shown_path

FORMATS = ("full", "concise", "json", "sarif", "github")


def show(outcome: Outcome, format: str, is_verbose: bool, colour: str, replay_flags: Sequence[str]) -> None:
    listed = [each for each in outcome.entries if is_verbose or each.finding.severity is not Severity.INFO]
    if format == "json":
        from .._output import json_report

        problems = [{"path": shown_path(each.path), "message": each.message} for each in outcome.problems]
        print_json({**json_report.report(outcome.kernels, outcome.findings), "problems": problems})
        return
    if format == "sarif":
        from .._output import sarif

        print_json(sarif.report([each.finding for each in listed], outcome.problems))
        print(summary(outcome, painter(sys.stderr, colour), is_verbose), file=sys.stderr)
        return
    paint = painter(sys.stdout, colour)
    for entry in listed:
        if format == "full":
            print(*text.full(entry, paint, replay_flags), "", sep="\n")
        else:
            print(text.concise(entry.finding, paint) if format == "concise" else github.annotation(entry.finding))
    if is_verbose and format != "github":
        for line in filter(None, (text.proof(each, paint) for each in outcome.kernels)):
            print(line)
    for problem in outcome.problems if format == "github" else ():
        print(github.problem(problem))
    print(summary(outcome, paint, is_verbose))
