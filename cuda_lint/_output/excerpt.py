"""Draws lines of one file, with marks and labels under them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cuda_lint_ir.source import Location, Source
from cuda_lint_ir.structs import Struct, replace

from .terminal import Painter, Style, harmless, width

_TAB = 4
_MOST_CHARACTERS = 160  # of one line
_MOST_LINES = 4  # of one mark
_CUT = "..."


class Mark(Struct, frozen=True):
    """A range to underline."""

    location: Location
    label: str
    sign: str  # what it is underlined with
    style: Style


class _Stroke(Struct, frozen=True):
    """The part of a mark that is on one line, from 0: first in characters, then in columns of the terminal."""

    start: int
    end: int
    label: str
    sign: str
    style: Style


def draw(source: Source, marks: Sequence[Mark], gutter: int, paint: Painter) -> Iterator[str]:
    """The marked lines with their numbers, in a gutter of that width. Where marks overlap, the first is on top."""
    strokes: defaultdict[int, list[_Stroke]] = defaultdict(list)
    for mark in marks:
        for number, stroke in _strokes(source, mark):
            strokes[number].append(stroke)
    lone_gaps = [number + 1 for number in strokes if number + 2 in strokes]
    previous = None
    for number in sorted({*strokes, *lone_gaps}):
        if previous and number > previous + 1:
            yield paint(_CUT, Style.FRAME)
        previous = number
        text, placed = _laid_out(_line(source, number), strokes.get(number, []))
        yield f"{paint(f'{number:>{gutter}} |', Style.FRAME)} {text}".rstrip()
        yield from (f"{paint(' ' * gutter + ' |', Style.FRAME)} {row}" for row in _rows(placed, paint))


def _line(source: Source, number: int) -> str:
    starts = [*source.line_starts[number - 1 : number + 1], len(source.text) + 1]
    return source.text[starts[0] : starts[1] - 1] if len(starts) > 1 else ""


def _strokes(source: Source, mark: Mark) -> Iterator[tuple[int, _Stroke]]:
    at = mark.location
    numbers: Sequence[int] = range(at.line, at.end_line + 1)
    if len(numbers) > _MOST_LINES:
        numbers = [*numbers[: _MOST_LINES - 2], at.end_line]
    for number in numbers:
        text = _line(source, number)
        start = at.column - 1 if number == at.line else len(text) - len(text.lstrip())
        end = at.end_column - 1 if number == at.end_line else len(text.rstrip())
        if start < end or number == at.end_line:
            yield number, _Stroke(start, end, mark.label if number == at.end_line else "", mark.sign, mark.style)


def _laid_out(text: str, strokes: Sequence[_Stroke]) -> tuple[str, list[_Stroke]]:
    """The line as it is shown, and its strokes in columns. A long line is cut to the part around its first mark."""
    first = 0
    if len(text) > _MOST_CHARACTERS and strokes and strokes[0].end > _MOST_CHARACTERS:
        first = max(0, strokes[0].start - _MOST_CHARACTERS // 3)
    shown = _CUT if first else ""
    columns = [len(shown)]
    for character in text[first : first + _MOST_CHARACTERS]:
        piece = " " * (_TAB - columns[-1] % _TAB) if character == "\t" else harmless(character)
        shown += piece
        columns.append(columns[-1] + width(piece))

    def column(offset: int) -> int:
        return columns[min(max(offset - first, 0), len(columns) - 1)]

    placed = [
        replace(each, start=column(each.start), end=max(column(each.end), column(each.start) + 1)) for each in strokes
    ]
    return shown + _CUT * (len(text) > first + _MOST_CHARACTERS), placed


def _rows(strokes: Sequence[_Stroke], paint: Painter) -> Iterator[str]:
    """The rows of underlines below a line. Those that do not overlap share a row, with the last one's label beside."""
    layers: list[list[_Stroke]] = []
    for stroke in strokes:
        free = (
            each for each in layers if all(other.end <= stroke.start or stroke.end <= other.start for other in each)
        )
        if layer := next(free, None):
            layer.append(stroke)
        else:
            layers.append([stroke])
    for layer in layers:
        layer.sort(key=lambda each: each.start)
        *earlier, last = layer
        row, column = "", 0
        for each in layer:
            row += " " * (each.start - column) + paint(each.sign * (each.end - each.start), each.style)
            column = each.end
        yield f"{row} {paint(harmless(last.label), last.style)}".rstrip()
        waiting = [each for each in earlier if each.label]
        while waiting:
            labelled, row, column = waiting.pop(), "", 0
            for each in waiting:
                row += " " * (each.start - column) + paint("|", each.style)
                column = each.start + 1
            yield row + " " * (labelled.start - column) + paint(harmless(labelled.label), labelled.style)
