"""Parses a Python file or a cell. A statement that does not parse is left out, and the rest keeps its places.

That covers Python 2, a notebook's magics, syntax that is newer than the running Python, and half-typed code.
"""

from __future__ import annotations

import ast
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter

from cuda_lint_ir.source import Source, Span

from .literals import STRING

_MOST_REPAIRS = 40  # each costs a parse
_TOKEN = re.compile(rf"\#[^\n]* | {STRING} | \\\n | [(\[{{}}\])\n]", re.VERBOSE | re.DOTALL)
_INDENT = re.compile(r"(?:[ \t\f]*(?:\#[^\n]*)?\n)*[ \t\f]*")
_NO_PYTHON = re.compile(r"[!%?]|print\b(?!\s*[(=.,)\n])|\w+\s*=\s*[!%]")
_SHELL_LINE = re.compile(r"(?:!|%(?!time))(?:\\\n|[^\n])*")
_TIMING = re.compile(r"%time(?:it)?(?:\s+-[nrp]\s*\d+|\s+-[oqtc]\b)*[ \t]+")
_TARGET = re.compile(r"([\w.]+(?:[ \t]*,[ \t]*[\w.]+)*)[ \t]*(?:[-+*/%|&]|//|<<|>>)?=(?!=)")
_HEADER = re.compile(r"(elif|except|case)\b|(?:async|class|def|for|if|while|with)\b")
_LITERALS = re.compile(rf"(?:{STRING})(?:(?:\s|\\\n|\#[^\n]*)*+(?=[rRbBuUfF]{{0,2}}['\"]))?", re.VERBOSE | re.DOTALL)


class Script:
    """The Python code in a file or a cell, from an offset on."""

    def __init__(self, source: Source, start: int = 0) -> None:
        self.source = source
        self._start = start

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """Empty where it cannot be mended."""
        code = _blank(self.source.text[: self._start]) + self.source.text[self._start :]
        mended: set[Span] = set()
        for _ in range(_MOST_REPAIRS):
            try:
                with warnings.catch_warnings(action="ignore"):
                    return ast.parse(code).body
            except SyntaxError as error:
                foreign = [each for each in self._lines if each not in mended and _NO_PYTHON.match(each.text)]
                if not (broken := foreign or self._lines_at(error.lineno or 1)):
                    break
                for line in broken:
                    stand_in = _stand_in(line.text, is_second_try=line in mended)
                    code = code[: line.start] + stand_in + code[line.end :]
                mended.update(broken)
            except (ValueError, RecursionError, MemoryError):
                break
        return []

    def span(self, node: ast.expr | ast.stmt) -> Span:
        start = self._offset(node.lineno, node.col_offset)
        return Span(self.source, start, max(start, self._offset(node.end_lineno or 1, node.end_col_offset or 0)))

    def literals(self) -> Iterator[Span]:
        """Each run of adjacent string literals, but for those that stand alone as documentation. It needs no parse."""
        for line in self._lines:
            runs: list[Span] = []
            for token in _TOKEN.finditer(self.source.text, line.start, line.end):
                if token["quoted"] and (found := _LITERALS.match(self.source.text, token.start(), line.end)):
                    start = runs.pop().start if runs and runs[-1].end == found.start() else found.start()
                    runs.append(Span(self.source, start, found.end()))
            yield from (each for each in runs if each.text != line.text.rstrip())

    def is_in_string(self, offset: int) -> bool:
        tokens = _TOKEN.finditer(self.source.text, self._start)
        return any(each["quoted"] and each.start() < offset < each.end() for each in tokens)

    def _offset(self, line: int, column: int) -> int:
        starts, text = self.source.line_starts, self.source.text
        start = starts[min(line, len(starts)) - 1]
        before = text[start : start + max(column, 0)]
        return start + len(
            before if before.isascii() else before.encode(errors="replace")[:column].decode(errors="ignore")
        )

    @cached_property
    def _lines(self) -> list[Span]:
        """The logical lines, without their indentation."""
        text, at, lines = self.source.text, self._start, []
        while (indent := _INDENT.match(text, at)) and (start := indent.end()) < len(text):
            shell = _SHELL_LINE.match(text, start)
            at = shell.end() if shell else _line_end(text, start)
            lines.append(Span(self.source, start, at))
        return lines

    def _lines_at(self, number: int) -> list[Span]:
        starts = self.source.line_starts
        end = starts[number] if number < len(starts) else len(self.source.text) + 1
        return self._lines[: bisect_right(self._lines, end - 1, key=attrgetter("start"))][-1:]


def _line_end(text: str, start: int) -> int:
    """The end of a logical line. One with a bracket that never closes is taken to end with its first line."""
    depth, first_end = 0, None
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n":
            first_end = first_end or token.start()
            if depth <= 0:
                return token.start()
    return first_end if depth > 0 and first_end else len(text)


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _stand_in(line: str, is_second_try: bool) -> str:
    """Code of the same length for a logical line that does not parse. What the line assigns to becomes unknown."""
    if is_second_try:
        return _blank(line)
    if timing := _TIMING.match(line):
        return "_=".ljust(timing.end()) + line[timing.end() :]
    code = "0"
    if (header := _HEADER.match(line)) and re.search(r":\s*(?:#[^\n]*)?$", line):
        code = {"elif": "elif _:", "except": "except:", "case": "case _:"}.get(header[1], "if _:")
    elif target := _TARGET.match(line):
        code = f"{target[1]}=_"
    first_line = line.partition("\n")[0]
    return (code if len(code) <= len(first_line) else "0").ljust(len(first_line)) + _blank(line[len(first_line) :])
