"""Fixes all that can be fixed in a project, in memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from cuda_lint_ir.findings import Finding, Severity
from cuda_lint_ir.source import Location

from .._batch.check import CheckedPart
from .._project.notebooks import file_of
from .._project.project import Project

_MOST_ROUNDS = 20  # each mends what the last one uncovered or moved; the limit only guards against a cycle


class Mended(NamedTuple):
    checked: CheckedPart  # of the texts as they are afterwards
    fixes: int
    read_only: list[str]  # the files that were left alone for that reason


def mend(
    checked: CheckedPart,
    recheck: Callable[[Project], CheckedPart],
    is_read_only: Callable[[str], bool],
    on_progress: Callable[[int, int], None],
) -> Mended:
    """Fixes the errors and warnings in the files that were asked for, until a round changes nothing."""
    if not checked.review.findings:
        return Mended(checked, 0, [])
    from .._embedded.files import find_fix
    from .search import is_fixable

    def fixable() -> list[tuple[Finding, str]]:
        pairs = zip(checked.review.findings, checked.review.homes, strict=True)
        return [each for each in pairs if each[0].severity is not Severity.INFO and is_fixable(each[0])]

    options = checked.part.configuration.options
    read_only = set(filter(is_read_only, checked.part.files))
    editable = set(checked.part.files) - read_only
    failures: set[object] = set()
    fixes = 0
    for _ in range(_MOST_ROUNDS):
        project, found = checked.project, fixable()
        # From the bottom up, so that a fix seldom moves a finding that is still to come.
        for done, (finding, home) in enumerate(reversed(found)):
            on_progress(done, len(found))
            paths = sorted({home, *(file_of(at.path) for at in _places(finding))})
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
    unfixed = {file_of(at.path) for finding, _ in fixable() for at in _places(finding)}
    return Mended(checked, fixes, sorted(read_only & unfixed))


def _places(finding: Finding) -> list[Location]:
    return [finding.location, *(each.location for each in finding.related), *(each.location for each in finding.edits)]


def _has_moved(old: Project, new: Project, path: str, line: int) -> bool:
    before, after = old.text_or_nothing(path), new.text_or_nothing(path)
    return before != after and before.split("\n", line)[:line] != after.split("\n", line)[:line]
