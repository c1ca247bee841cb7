"""Changes to the text of files, and the way back from the changed text to the original."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import NamedTuple

from cuda_lint_ir.source import Location, Source, Span

from .._project.project import Project


class Edit(NamedTuple):
    """In offsets of the original text. Edits at one offset come in the order of their ranks."""

    path: str
    start: int
    end: int
    rank: tuple[int, int]
    text: str


class Proposal(NamedTuple):
    title: str
    edits: frozenset[Edit]  # two proposals may share some, such as the braces around a loop's body


class TextEdit(NamedTuple):
    location: Location  # in the original text
    text: str  # with \n for a line end


class Patch:
    def __init__(self, project: Project, proposals: Iterable[Proposal]) -> None:
        edits = sorted({edit for each in proposals for edit in each.edits})
        self._edits = {path: list(group) for path, group in groupby(edits, key=lambda each: each.path)}
        self._old = {path: project.file(path).source for path in self._edits}
        self._new = {path: Source(path, self._patched(path)) for path in self._edits}

    @property
    def overlaps(self) -> bool:
        return any(one.end > other.start for edits in self._edits.values() for one, other in pairwise(edits))

    @property
    def texts(self) -> dict[str, str]:
        return {path: source.text for path, source in self._new.items()}

    def text_edits(self) -> tuple[TextEdit, ...]:
        """Those that touch are joined, so an editor may apply them in any order."""
        joined: list[Edit] = []
        for edit in (each for edits in self._edits.values() for each in edits):
            if joined and (joined[-1].path, joined[-1].end) == (edit.path, edit.start):
                joined[-1] = joined[-1]._replace(end=edit.end, text=joined[-1].text + edit.text)
            else:
                joined.append(edit)
        return tuple(TextEdit(Span(self._old[each.path], each.start, each.end).location, each.text) for each in joined)

    def original(self, at: Location) -> Location:
        """New text counts as being where it was put."""
        if at.path not in self._edits:
            return at
        start, end = (self._original_offset(at.path, each) for each in offsets_of(self._new[at.path], at))
        return Span(self._old[at.path], start, end).location

    def _original_offset(self, path: str, offset: int) -> int:
        for edit in self._edits[path]:
            if offset < edit.start:
                break
            if offset < edit.start + len(edit.text):
                return edit.start
            offset -= len(edit.text) - (edit.end - edit.start)
        return offset

    def _patched(self, path: str) -> str:
        text, at = self._old[path].text, 0
        pieces: list[str] = []
        for edit in self._edits[path]:
            pieces += text[at : edit.start], edit.text
            at = edit.end
        return "".join(pieces) + text[at:]


def offsets_of(source: Source, at: Location) -> tuple[int, int]:
    starts = source.line_starts
    return starts[at.line - 1] + at.column - 1, starts[at.end_line - 1] + at.end_column - 1
