"""Fixes all that can be fixed in a project, in memory."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from cuda_lint_ir.findings import Finding
from cuda_lint_ir.source import Location

from .._batch.check import CheckedPart
from .._project.project import Project

_MOST_ROUNDS = 20


class Mended(NamedTuple):
    checked: CheckedPart  # of the texts as they are afterwards
    fixes: int


def mend(
    checked: CheckedPart, recheck: Callable[[Project], CheckedPart], on_progress: Callable[[int, int], None]
) -> Mended:
    """Goes on until a round changes nothing, so a second run has nothing to do. Only files asked for change."""
    if not checked.review.findings:
        return Mended(checked, 0)
    from .search import find_fix, is_fixable

    options = checked.part.configuration.options
    editable = {path for path in checked.part.files if os.access(path, os.W_OK)}
    failures: set[object] = set()
    fixes = 0
    for _ in range(_MOST_ROUNDS):
        project = checked.project
        found = [
            each for each in zip(checked.review.findings, checked.review.homes, strict=True) if is_fixable(each[0])
        ]
        # From the bottom up, so that a fix seldom moves a finding that is still to come.
        for done, (finding, home) in enumerate(reversed(found)):
            on_progress(done, len(found))
            paths = sorted({home, *(at.path for at in _places(finding))})
            state = finding.location, finding.rule, finding.kernel, *map(project.text_or_nothing, paths)
            is_moved = any(_has_moved(checked.project, project, at.path, at.end_line) for at in _places(finding))
            if is_moved or state in failures or editable.isdisjoint(paths):
                continue
            if fix := find_fix(project, options, home, finding, editable.__contains__):
                project, fixes = project.with_texts(fix.texts), fixes + 1
            else:
                failures.add(state)
        if project is checked.project:
            break
        checked = recheck(project)
    return Mended(checked, fixes)


def _places(finding: Finding) -> list[Location]:
    return [finding.location, *(each.location for each in finding.related)]


def _has_moved(old: Project, new: Project, path: str, line: int) -> bool:
    before, after = old.text_or_nothing(path), new.text_or_nothing(path)
    return before != after and before.split("\n", line)[:line] != after.split("\n", line)[:line]
