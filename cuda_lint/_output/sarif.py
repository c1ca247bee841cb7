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
from .._project.paths import is_under, portable
from . import notes
from .json_report import Json
from .terminal import harmless

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_BASE = "SRCROOT"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}


def report(findings: Sequence[Finding], problems: Sequence[Problem]) -> Json:
    names = sorted({each.rule for each in findings})
    pages = rule_pages.pages() if names else {}
    notifications = [
        {
            "level": "error",
            "message": _message(each.message),
            "locations": [{"physicalLocation": {"artifactLocation": _artifact(each.path)}}],
        }
        for each in problems
    ]
    driver = {"name": "cuda-lint", "version": __version__, "rules": [_rule(pages[name]) for name in names]}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not problems, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_BASE: {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, names.index(each.rule)) for each in findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(page: rule_pages.RulePage) -> Json:
    return {
        "id": page.name,
        "shortDescription": {"text": page.summary},
        "fullDescription": {"text": " ".join(page.explanation.partition("\n\n")[0].split())},
        "help": {"text": page.explanation, "markdown": page.explanation},
    }


def _result(finding: Finding, rule_index: int) -> Json:
    related = [
        {"id": number, **_location(each.location), "message": _message(each.message)}
        for number, each in enumerate(finding.related, 1)
    ]
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(finding.message, *notes.notes(finding)),
        "locations": [_location(finding.location)],
        "relatedLocations": related,
        "properties": {"kernel": finding.kernel, "evidence": finding.evidence.value},
    }


def _message(*lines: str) -> Json:
    """In SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder. Other square brackets are just text."""
    text = "\n".join(map(harmless, lines))
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}


def _location(at: Location) -> Json:
    region = {"startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column}
    return {"physicalLocation": {"artifactLocation": _artifact(at.path), "region": region}}


def _artifact(path: str) -> Json:
    if is_under(path, os.getcwd()):
        return {"uri": quote(os.fsencode(portable(path, os.getcwd()))), "uriBaseId": _BASE}
    return {"uri": Path(path).as_uri()}
