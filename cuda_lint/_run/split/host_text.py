"""A translation unit as the host's preprocessor prints it, and edits to it that keep every line's number."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from cuda_lint_grammar.preprocess.tokens import Token, lex
from cuda_lint_grammar.syntax.stream import Run, Stream
from cuda_lint_ir.source import Source

MARKERS = frozenset({"__global__", "__device__", "__host__", "__constant__", "__managed__", "__shared__"})
_LINE_MARKER = re.compile(r'\n# (\d+) "((?:[^"\\\n]|\\.)*)"([ \d]*)(?=\n)')
_CUDA = re.compile(r"__(?:global|device|host|constant|managed|shared)__")
_ESCAPE = re.compile(rb"\\([0-7]{3}|.)")
_SYSTEM_FLAG = "3"


class _Stretch(NamedTuple):
    """The text between two line markers."""

    start: int
    end: int
    line: int
    name: str  # of its file, as the marker spells it
    is_system: bool


class HostText:
    """`stream` has the tokens of the user's files, and of the system's headers that hold any CUDA."""

    def __init__(self, text: str) -> None:
        self._source = Source("", text := f"\n{text}")
        markers = list(_LINE_MARKER.finditer(text))
        ends = [*(each.start() for each in markers[1:]), len(text)]
        self._stretches = [
            _Stretch(each.end(), end, int(each[1]), each[2], _SYSTEM_FLAG in each[3])
            for each, end in zip(markers, ends, strict=True)
        ]
        self._starts = [each.start for each in self._stretches]
        read = {each.name for each in self._stretches if not each.is_system or _CUDA.search(text, each.start, each.end)}
        self.paths = list(map(_path, dict.fromkeys(each.name for each in self._stretches if each.name in read)))
        self.stream = Stream([token for each in self._stretches if each.name in read for token in self._tokens(each)])
        self._edits: list[tuple[int, int, str]] = []

    def _tokens(self, stretch: _Stretch) -> Iterator[Token]:
        """Without the lines of pragmas."""
        line_end = 0
        for token in lex(self._source, stretch.start, stretch.end):
            if token.text == "#":
                line_end = self._source.text.find("\n", token.start)
            elif token.start >= line_end:
                yield token

    def _stretch_at(self, offset: int) -> _Stretch:
        return self._stretches[bisect_right(self._starts, offset) - 1]

    def path_of(self, token: Token) -> str:
        return _path(self._stretch_at(token.start).name)

    def line_of(self, token: Token) -> int:
        stretch = self._stretch_at(token.start)
        return stretch.line + self._source.text.count("\n", stretch.start + 1, token.start)

    def replace(self, run: Run, text: str) -> None:
        """An edit inside a replaced run is dropped."""
        start, end = self.stream.tokens[run.start].start, self.stream.tokens[run.end - 1].end
        _, *lines = self._source.text[start:end].split("\n")
        kept = "".join(f"\n{line}" if _LINE_MARKER.match(f"\n{line}\n") else "\n" for line in lines)
        self._edits.append((start, end, text + kept if lines else text.ljust(end - start)))

    def replace_token(self, at: int, text: str) -> None:
        self.replace(Run(self.stream, at, at + 1), text)

    def insert_before(self, at: int, text: str) -> None:
        start = self.stream.tokens[at].start
        self._edits.append((start, start, text))

    def insert_after(self, at: int, text: str) -> None:
        end = self.stream.tokens[at].end
        self._edits.append((end, end, text))

    def unattributed(self, code: str, at: int, file: str) -> str:
        """Code to put at a token, which debugging information assigns to `file` and not to the token's line."""
        token = self.stream.tokens[at]
        stretch = self._stretch_at(token.start)
        back = f'# {self.line_of(token)} "{stretch.name}" {_SYSTEM_FLAG * stretch.is_system}'
        return f'\n# 1 "{file}" {_SYSTEM_FLAG}\n{code}\n{back}\n'

    def edited(self, preamble: str) -> str:
        """The preamble goes after the first line marker, which names the unit."""
        text, position = self._source.text, self._starts[0]
        pieces = [text[1:position], f"\n{preamble}", text[:position]]
        for start, end, replacement in sorted(self._edits, key=lambda each: (each[0], each[1] > each[0], -each[1])):
            if start >= position:
                pieces += text[position:start], replacement
                position = end
        return "".join([*pieces, text[position:]])


def _path(name: str) -> str:
    unescaped = _ESCAPE.sub(lambda found: bytes([int(found[1], 8)]) if found[1][1:] else found[1], os.fsencode(name))
    return os.path.abspath(os.fsdecode(unescaped))
