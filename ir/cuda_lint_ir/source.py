"""Source texts, and positions in them."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple


class Source:
    """The text of one file, with every line ending in `\\n`."""

    def __init__(self, path: str, text: str, is_library: bool = False) -> None:
        self.path = path
        self.text = text
        self.is_library = is_library  # part of our prelude, so never shown to users
        self.is_foreign = False  # a header outside the project, which its user would not edit

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column in code points, both from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def locate(self, start: int, end: int) -> Location:
        """Where users see a range. For a text that was taken out of another file, it is in that file."""
        return Location(self.path, *self.position(start), *self.position(end))


class Location(NamedTuple):
    """A range that needs no source text. The end column is the one after the last character."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int


class Span(NamedTuple):
    """What the user wrote. Code out of a macro's body has the span of the macro's use."""

    source: Source
    start: int
    end: int
    spelling: Span | None = None  # the place in the macro's definition

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.location.line

    @property
    def location(self) -> Location:
        return self.source.locate(self.start, self.end)


Site = tuple[Span, ...]
"""One place in a run: the calls that led there, outermost first, then the operation itself."""


def user_spans(site: Site) -> Site:
    """The site without its parts inside the prelude. The last span is the one to show."""
    return tuple(span for span in site if not span.source.is_library) or site
