"""Workflow commands, which GitHub Actions shows as annotations on the lines of a change."""

from __future__ import annotations

import os

from cuda_lint_ir.findings import Finding, Severity

from .._batch.selection import Problem
from .._project import notebooks
from .._project.paths import is_under, portable, shown_line, shown_path
from . import notes
from .terminal import harmless

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}


def annotation(finding: Finding) -> str:
    at = finding.location
    file, cell = notebooks.split(at.path)
    properties: dict[str, object] = {"file": _in_workspace(file)}
    if not cell:  # GitHub would count the lines of the notebook's JSON
        properties |= {"line": at.line, "endLine": at.end_line}
    if at.line == at.end_line and not cell:  # GitHub takes no columns for a range of lines
        properties |= {"col": at.column, "endColumn": at.end_column}
    lines = [
        # The log shows only the message, so it names the place too.
        f"{shown_line(at)}:{at.column}: {finding.message}",
        *(f"{shown_line(each.location)}: {each.message}" for each in finding.related),
        *notes.notes(finding),
    ]
    return _command(_LEVELS[finding.severity], {"title": f"cuda-lint ({finding.rule})", **properties}, lines)


def problem(each: Problem) -> str:
    properties: dict[str, object] = {"title": "cuda-lint", "file": _in_workspace(each.path)}
    return _command("error", properties, [f"{shown_path(each.path)}: {each.message}"])


def _in_workspace(path: str) -> str:
    workspace = os.environ.get("GITHUB_WORKSPACE") or os.getcwd()
    return portable(path, workspace if is_under(path, workspace) else os.getcwd())


def _command(level: str, properties: dict[str, object], lines: list[str]) -> str:
    escaped = (
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{level} {','.join(escaped)}::{'%0A'.join(map(_escaped, lines))}"


def _escaped(text: str) -> str:
    return harmless(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
