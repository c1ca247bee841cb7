"""A CUDA source that was taken out of another file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from cuda_lint_grammar.preprocess.files import SourceFile
from cuda_lint_grammar.written import written_kernels
from cuda_lint_ir.source import Location, Source, Span
from cuda_lint_ir.structs import Struct, field

from .._config.options import Build
from .text import Text


class Position(NamedTuple):
    """Where something starts in the user's file."""

    path: str  # of a file or a cell
    offset: int


class EmbeddedSource(Struct, frozen=True):
    path: str  # the name of the file to check; it is not on disk, or not with this text
    texts: Mapping[str, Text]  # of that file, and of others that are written beside it
    container: str  # the file that compiles or writes it
    build: Build = field(default_factory=Build)
    gap: str | None = None  # why its kernels are at best partly checked
    has_unseen_launches: bool = False
    has_guessed_sizes: bool = False
    is_used: bool = True  # False for a string that nothing seems to compile

    @property
    def guesses(self) -> tuple[str, ...]:
        return self.texts[self.path].guesses


class MappedSource(Source):
    """A CUDA text whose places are given in the user's file. This is the one step back from one to the other."""

    def __init__(self, path: str, text: Text) -> None:
        super().__init__(path, text.string)
        self._map = text

    def locate(self, start: int, end: int) -> Location:
        origin = self._map.origin(start, end) or next((each.origin for each in self._map.segments if each.origin), None)
        return origin.location if origin else super().locate(start, end)


def kernel_keywords(text: Text) -> list[Span]:
    """Where each `__global__` in a text is written."""
    origins = (text.origin(*each.span()) for each in re.finditer("__global__", text.string))
    return [each for each in origins if each]


def position(span: Span) -> Position:
    return Position(span.source.path, span.start)


def defines_kernel(text: str) -> bool:
    return bool(written_kernels(SourceFile("", text)))
