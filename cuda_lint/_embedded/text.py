"""Strings that remember where each of their characters is written."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from cuda_lint_ir.source import Source, Span
from cuda_lint_ir.structs import Struct, replace

HOLE = "\ufffc"  # stands in a string for a value that is not known as text


class Segment(NamedTuple):
    """A stretch of a text with one origin. It ends where the next one starts."""

    start: int
    origin: Span | None
    is_verbatim: bool = False  # character for character; else all of it stands for all of the origin, as an escape does
    hole: object = None  # for a `HOLE`, the value


class Text(Struct, frozen=True, eq=False):
    """A string with its source map. Two are equal if they read the same, wherever they are written."""

    string: str
    segments: tuple[Segment, ...]
    guesses: tuple[str, ...] = ()  # that went into it; each completes "assuming that ..."
    conditions: tuple[object, ...] = ()  # the branches of the Python code in which it reads like this

    @staticmethod
    def written(span: Span) -> Text:
        """The characters of a range of a file."""
        return Text(span.text, (Segment(0, span, is_verbatim=True),) if span.text else ())

    @staticmethod
    def whole(source: Source) -> Text:
        return Text.written(Span(source, 0, len(source.text)))

    @staticmethod
    def made(string: str, origin: Span | None = None) -> Text:
        """A string that is not spelled out anywhere, and that `origin` answers for."""
        return Text(string, (Segment(0, origin),) if string else ())

    @staticmethod
    def hole(value: object, origin: Span | None) -> Text:
        return Text(HOLE, (Segment(0, origin, hole=value),))

    @staticmethod
    def joined(parts: Iterable[Text]) -> Text:
        parts, length = list(parts), 0
        segments: list[Segment] = []
        for part in parts:
            segments += (Segment(each.start + length, *each[1:]) for each in part.segments) if length else part.segments
            length += len(part.string)
        return Text(
            "".join(each.string for each in parts),
            tuple(segments),
            tuple(dict.fromkeys(guess for each in parts for guess in each.guesses)),
            tuple(dict.fromkeys(condition for each in parts for condition in each.conditions)),
        )

    @property
    def holes(self) -> list[Segment]:
        return [each for each in self.segments if each.hole is not None] if HOLE in self.string else []

    @property
    def is_known(self) -> bool:
        return HOLE not in self.string

    __ne__ = object.__ne__  # a struct would not derive it from the next

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Text)
            and self.string == other.string
            and [each.hole for each in self.holes] == [each.hole for each in other.holes]
        )

    def __hash__(self) -> int:
        return hash(self.string)

    def __add__(self, other: Text) -> Text:
        return Text.joined((self, other))

    def cut(self, start: int, end: int | None = None) -> Text:
        """The part between two offsets."""
        end = len(self.string) if end is None else min(end, len(self.string))
        return Text(self.string[start:end], tuple(self._segments_in(start, end)), self.guesses, self.conditions)

    def _segments_in(self, start: int, end: int) -> Iterator[Segment]:
        first = bisect_right(self.segments, start, key=attrgetter("start")) - 1
        for at in range(first, len(self.segments)) if start < end else ():
            offset, origin, is_verbatim, hole = self.segments[at]
            if offset >= end:
                break
            if origin and is_verbatim:
                shift = origin.start - offset
                origin = Span(origin.source, max(origin.start, start + shift), min(origin.end, end + shift))
            yield Segment(max(offset - start, 0), origin, is_verbatim, hole)

    def spliced(self, changes: Iterable[tuple[int, int, Text]]) -> Text:
        """The text with some ranges replaced. They come in order."""
        parts: list[Text] = []
        at = 0
        for start, end, text in changes:
            parts += self.cut(at, start), text
            at = end
        return Text.joined([*parts, self.cut(at)]) if parts else self

    def substituted(self, pattern: str | re.Pattern[str], new: Callable[[re.Match[str]], Text | None]) -> Text:
        """Like `re.sub`, but a match for which `new` gives None stays."""
        matches = ((each, new(each)) for each in re.finditer(pattern, self.string))
        return self.spliced(
            (*each.span(), text.standing_at(self.origin(*each.span()))) for each, text in matches if text
        )

    def standing_at(self, origin: Span | None) -> Text:
        """The text as a part of another. A word is shown where it is put in, and code where it is written."""
        if origin is None or "\n" in self.string or ";" in self.string:
            return self
        return replace(self, segments=tuple(Segment(each.start, origin, hole=each.hole) for each in self.segments))

    def assuming(self, guess: str) -> Text:
        return self if guess in self.guesses else replace(self, guesses=(*self.guesses, guess))

    def origin(self, start: int, end: int) -> Span | None:
        """Where a range is written. Of one that was put together from distant parts, it is the first part."""
        start = min(start, len(self.string) - 1)
        origins = [each.origin for each in self._segments_in(start, max(end, start + 1)) if each.origin]
        if not origins:
            return None
        first = last = origins[0]
        for each in origins:
            is_next = each.source is first.source and each.start >= last.start
            if not is_next or first.source.text.count("\n", last.end, each.start) > _MOST_LINES_BETWEEN_PARTS:
                break
            last = each
        return Span(first.source, first.start, last.end if end > start else first.start)


_MOST_LINES_BETWEEN_PARTS = 2  # of one statement in adjacent literals: a line end, and perhaps a comment
