"""Changes to the text of files, and the way back from the changed text to the original."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from cuda_lint_ir.findings import Edit
from cuda_lint_ir.source import Location, Source, Span

from .._project.project import Project

_REMARK = re.compile(r"//[^\n]*|/\*.*?\*/|#[^\n]*", re.DOTALL)


class Splice(NamedTuple):
    """Text to put between two offsets of the original text. Those at one offset come in the order of their ranks."""

    path: str
    start: int
    end: int
    rank: tuple[int, int]
    text: str


class Proposal(NamedTuple):
    """A change that may help."""

    title: str
    splices: frozenset[Splice]  # two proposals may share some, such as the braces around a loop's body
    variables: frozenset[str] = frozenset()  # the names that it declares


class _Origin(NamedTuple):
    offset: int
    is_new: bool


class Patch:
    """Some proposals, applied together in memory."""

    def __init__(self, project: Project, proposals: Sequence[Proposal]) -> None:
        self.variables = {name for each in proposals for name in each.variables}
        splices = sorted({splice for each in proposals for splice in each.splices})
        self._splices = {path: list(group) for path, group in groupby(splices, key=lambda each: each.path)}
        self._old = {path: project.file(path).source for path in self._splices}
        self._new = {path: Source(path, self._patched(path)) for path in self._splices}

    @property
    def overlaps(self) -> bool:
        return any(one.end > other.start for group in self._splices.values() for one, other in pairwise(group))

    @property
    def drops_text(self) -> bool:
        """Whether it removes a comment or a directive, of which the IR knows nothing."""
        return any(
            _remarks(self._old[path].text[each.start : each.end]) - _remarks(each.text)
            for path, group in self._splices.items()
            for each in group
        )

    @property
    def texts(self) -> dict[str, str]:
        return {path: source.text for path, source in self._new.items()}

    def text_edits(self) -> tuple[Edit, ...]:
        """The patch as an editor wants it. Edits that touch are joined, so that they may be applied in any order."""
        joined: list[Splice] = []
        for splice in (each for group in self._splices.values() for each in group):
            if joined and (joined[-1].path, joined[-1].end) == (splice.path, splice.start):
                joined[-1] = joined[-1]._replace(end=splice.end, text=joined[-1].text + splice.text)
            else:
                joined.append(splice)
        return tuple(Edit(Span(self._old[each.path], each.start, each.end).location, each.text) for each in joined)

    def original(self, at: Location) -> Location:
        """The place in the old text of one in the new. New text counts as being where it was put."""
        if at.path not in self._splices:
            return at
        start, end = (self._traced(at.path, each).offset for each in offsets_of(self._new[at.path], at))
        return Span(self._old[at.path], start, end).location

    def is_new(self, span: Span) -> bool:
        """Whether a span of the patched text starts in what the patch wrote."""
        path = span.source.path
        return path in self._splices and self._traced(path, span.start).is_new

    def _traced(self, path: str, offset: int) -> _Origin:
        for splice in self._splices[path]:
            if offset < splice.start:
                break
            if offset < splice.start + len(splice.text):
                return _Origin(splice.start, is_new=True)
            offset -= len(splice.text) - (splice.end - splice.start)
        return _Origin(offset, is_new=False)

    def _patched(self, path: str) -> str:
        text, at = self._old[path].text, 0
        pieces: list[str] = []
        for splice in self._splices[path]:
            pieces += text[at : splice.start], splice.text
            at = splice.end
        return "".join(pieces) + text[at:]


def _remarks(text: str) -> set[str]:
    return {each.strip() for each in _REMARK.findall(text)}


def offsets_of(source: Source, at: Location) -> tuple[int, int]:
    """Where a location starts and ends in the text."""
    starts = source.line_starts
    return starts[at.line - 1] + at.column - 1, starts[at.end_line - 1] + at.end_column - 1
