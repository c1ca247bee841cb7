"""SARIF 2.1.0, which code scanning services read."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from cuda_lint_ir.findings import Finding, Severity
from cuda_lint_ir.source import Location

from .. import __version__
from .._batch.selection import Problem
from .._config import rule_pages
from .._project import notebooks
from .._project.paths import is_under, portable, upward
from . import notes
from .json_report import Json
from .terminal import harmless

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_BASE = "SRCROOT"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}


def report(findings: Sequence[Finding], problems: Sequence[Problem]) -> Json:
    names = sorted({each.rule for each in findings})
    pages = rule_pages.pages() if names else {}
    root = _root([*(each.location.path for each in findings), *(each.path for each in problems)])
    notifications = [
        {
            "level": "error",
            "message": _message(each.message),
            "locations": [{"physicalLocation": {"artifactLocation": _artifact(each.path, root)}}],
        }
        for each in problems
    ]
    driver = {"name": "cuda-lint", "version": __version__, "rules": [_rule(pages[name]) for name in names]}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not problems, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_BASE: {"uri": Path(root).as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, names.index(each.rule), root) for each in findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _root(paths: Sequence[str]) -> str:
    """The folder that paths are given from, which code scanning takes for the root of the repository.

    The repository around the working directory comes first, since a file's own may be a submodule of it.
    """
    here = os.getcwd()
    folders = (folder for start in (here, *paths[:1]) for folder in upward(start))
    roots = (each for each in folders if os.path.lexists(os.path.join(each, ".git")))
    return next((root for root in roots if not paths or any(is_under(each, root) for each in paths)), here)


def _rule(page: rule_pages.RulePage) -> Json:
    return {
        "id": page.name,
        "shortDescription": {"text": page.summary},
        "fullDescription": {"text": " ".join(page.explanation.partition("\n\n")[0].split())},
        "help": {"text": page.explanation, "markdown": page.explanation},
    }


def _result(finding: Finding, rule_index: int, root: str) -> Json:
    related = [
        {"id": number, **_location(each.location, root), "message": _message(each.message)}
        for number, each in enumerate(finding.related, 1)
    ]
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(finding.message, *_cell(finding.location), *notes.notes(finding)),
        "locations": [_location(finding.location, root)],
        "relatedLocations": related,
        "properties": {"kernel": finding.kernel, "evidence": finding.evidence.value},
    }


def _cell(at: Location) -> list[str]:
    cell = notebooks.split(at.path)[1]
    return [f"in cell {cell}, line {at.line}"] if cell else []


def _message(*lines: str) -> Json:
    """A message that stays text. In SARIF, `[a](b)` would be a link and `{0}` a placeholder."""
    text = "\n".join(map(harmless, lines))
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}


def _location(at: Location, root: str) -> Json:
    file, cell = notebooks.split(at.path)
    region = {"startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column}
    if cell:  # a region would count the lines of the notebook's JSON
        physical = {"artifactLocation": _artifact(file, root), "region": {"startLine": 1}}
        return {"physicalLocation": physical, "properties": {"cell": cell, **region}}
    return {"physicalLocation": {"artifactLocation": _artifact(at.path, root), "region": region}}


def _artifact(path: str, root: str) -> Json:
    if is_under(path, root):
        return {"uri": quote(os.fsencode(portable(path, root))), "uriBaseId": _BASE}
    return {"uri": Path(path).as_uri()}
