"""What changed between two texts of a file, and where the places of the old one are in the new."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from cuda_lint_ir.findings import Finding
from cuda_lint_ir.source import Location, Source
from cuda_lint_ir.structs import replace

_MOST_COMPARED_LINES = 1_500  # comparing takes quadratic time at worst


class Hunk(NamedTuple):
    """The offsets of some old text, and of what replaces it."""

    start: int
    end: int
    new_start: int
    new_end: int


class TextChange:
    """The difference between two texts of one file."""

    def __init__(self, old: Source, new: Source) -> None:
        self.path = new.path
        self.old = old
        self.new = new
        self.hunks = [_narrowed(each, old.text, new.text) for each in _line_hunks(old, new)]

    @cached_property
    def old_lines(self) -> list[range]:
        """For each hunk, the lines of the old text that it touches."""
        return [range(self.old.position(each.start)[0], self.old.position(each.end)[0] + 1) for each in self.hunks]

    @cached_property
    def old_code_lines(self) -> list[range]:
        """Those of the hunks that change more than line comments and spacing."""
        return [
            lines
            for each, lines in zip(self.hunks, self.old_lines, strict=True)
            if _code(self.old.text, each.start, each.end) != _code(self.new.text, each.new_start, each.new_end)
        ]

    @cached_property
    def surroundings(self) -> str:
        """The changed lines, as they were and as they are."""
        before = (_whole_lines(self.old.text, each.start, each.end) for each in self.hunks)
        after = (_whole_lines(self.new.text, each.new_start, each.new_end) for each in self.hunks)
        return "\n".join([*before, *after])

    def is_near(self, path: str, first: int, last: int, margin: int = 0) -> bool:
        """Whether the change touches those lines of the old text, or comes within `margin` lines of them."""
        return path == self.path and any(
            first - margin <= lines[-1] and lines[0] <= last + margin for lines in self.old_lines
        )

    def moved_line(self, path: str, line: int) -> int:
        if path != self.path:
            return line
        return self.new.position(self._moved_offset(offset(self.old, line, 1), is_end=False))[0]

    def moved(self, at: Location) -> Location | None:
        """Where a range of the old text is in the new. None if it was deleted."""
        if at.path != self.path:
            return at
        start, end = offset(self.old, at.line, at.column), offset(self.old, at.end_line, at.end_column)
        new_start, new_end = self._moved_offset(start, is_end=False), self._moved_offset(end, is_end=True)
        if start < end and new_start >= new_end:
            return None
        return Location(at.path, *self.new.position(new_start), *self.new.position(max(new_start, new_end)))

    def moved_findings(self, findings: Sequence[Finding]) -> list[Finding]:
        return [
            replace(
                finding,
                location=at,
                related=tuple(each._replace(location=to) for each in finding.related if (to := self.moved(each[0]))),
                launched_at=finding.launched_at and self.moved(finding.launched_at),
            )
            for finding in findings
            if (at := self.moved(finding.location))
        ]

    def _moved_offset(self, at: int, is_end: bool) -> int:
        """Maps one end of a range to the new text. What was inserted at either end stays outside the range."""
        shift = 0
        for hunk in self.hunks:
            if at < hunk.start or (at == hunk.start and is_end):
                break
            if at < hunk.end:
                return hunk.new_end if is_end else hunk.new_start
            shift = hunk.new_end - hunk.end
        return at + shift


def offset(source: Source, line: int, column: int) -> int:
    starts = source.line_starts
    return min(starts[line - 1] + column - 1, len(source.text)) if line <= len(starts) else len(source.text)


def _line_hunks(old: Source, new: Source) -> Iterator[Hunk]:
    """The runs of changed lines. Characters are compared only later, as a new line often starts like the next."""
    before, after = _lines(old.text), _lines(new.text)
    head, tail = _common_ends(before, after)
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    changes = [(0, len(before), 0, len(after))] if before or after else []
    if before and after and len(before) + len(after) <= 2 * _MOST_COMPARED_LINES:
        changes = [each[1:] for each in SequenceMatcher(None, before, after).get_opcodes() if each[0] != "equal"]
    for change in changes:
        yield Hunk(*(offset(source, head + at + 1, 1) for source, at in zip((old, old, new, new), change, strict=True)))


def _lines(text: str) -> list[str]:
    *ended, last = text.split("\n")
    return [*(f"{line}\n" for line in ended), last]


def _narrowed(hunk: Hunk, old: str, new: str) -> Hunk:
    head, tail = _common_ends(old[hunk.start : hunk.end], new[hunk.new_start : hunk.new_end])
    return Hunk(hunk.start + head, hunk.end - tail, hunk.new_start + head, hunk.new_end - tail)


def _common_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items they start with in common, and how many of the rest they end with."""
    most = min(len(old), len(new))
    head = next((at for at in range(most) if old[at] != new[at]), most)
    return head, next((at for at in range(most - head) if old[-1 - at] != new[-1 - at]), most - head)


def _code(text: str, start: int, end: int) -> list[str]:
    return re.sub("//.*", "", _whole_lines(text, start, end + 1)).split()


def _whole_lines(text: str, start: int, end: int) -> str:
    stop = text.find("\n", max(start, end - 1))
    return text[text.rfind("\n", 0, start) + 1 : stop if stop >= 0 else len(text)]
