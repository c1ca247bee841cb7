"""Puts statements into a block, in the style of the lines around them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from .edits import Splice
from .statements import Code, Statement

_TO_NEXT_LINE = re.compile(r"(?:[ \t]|/\*.*?\*/)*+(?://[^\n]*)?\n", re.DOTALL)
_ENDIF = re.compile(r"^[ \t]*#[ \t]*endif[^\n]*\n", re.MULTILINE)
_OPENING, _INSIDE, _CLOSING = range(3)


def indent_of(code: Code, token: int) -> str:
    """The indentation of the line that the token is on."""
    text, start = code.source.text, code.tokens[token].start
    line = text[text.rfind("\n", 0, start) + 1 : start]
    return line[: len(line) - len(line.lstrip())]


def next_line(code: Code, token: int) -> int | None:
    """Where the line after the token starts, if no code follows on its own."""
    found = _TO_NEXT_LINE.match(code.source.text, code.tokens[token].end)
    return found.end() if found else None


def starts_line(code: Code, token: int) -> bool:
    return next_line(code, token - 1) is not None


def insert(code: Code, block: Statement, index: int, text: str) -> Iterator[Splice]:
    """Adds a statement before the block's one of this index.

    It goes directly after the code before it, so that comments and pragmas stay with the statement below.
    """
    yield from _braces(code, block)
    previous = block.children[index - 1].last if index else block.first - (not block.has_braces)
    start = next_line(code, previous)
    neighbour = block.children[max(index - 1, 0)].first
    if start is None or not starts_line(code, block.children[0].first):
        yield _splice(code, block, _INSIDE, code.tokens[previous].end, f" {text}")
        return
    if code.words[neighbour] in ("case", "default") and index < len(block.children):
        neighbour = block.children[index].first
    endifs = _ENDIF.finditer(code.source.text, start, code.tokens[previous + 1].start) if block.has_braces else iter(())
    start = max((each.end() for each in endifs), default=start)
    yield _splice(code, block, _INSIDE, start, f"{indent_of(code, neighbour)}{text}\n")


def replace(code: Code, statement: Statement, texts: Sequence[str]) -> Iterator[Splice]:
    """Puts several statements in the place of one."""
    assert statement.parent
    if len(texts) > 1:
        yield from _braces(code, statement.parent)
    between = f"\n{indent_of(code, statement.first)}" if starts_line(code, statement.first) else " "
    start, end = code.tokens[statement.first].start, code.tokens[statement.last].end
    yield _splice(code, statement.parent, _INSIDE, start, between.join(texts))._replace(end=end)


def _braces(code: Code, block: Statement) -> Iterator[Splice]:
    if block.has_braces:
        return
    assert block.parent
    yield _splice(code, block, _OPENING, code.tokens[block.first - 1].end, " {")
    start = next_line(code, block.last)
    if start is None or not starts_line(code, block.first):
        yield _splice(code, block, _CLOSING, code.tokens[block.last].end, " }")
    else:
        yield _splice(code, block, _CLOSING, start, f"{indent_of(code, block.parent.first)}}}\n")


def _splice(code: Code, block: Statement, phase: int, at: int, text: str) -> Splice:
    """An insertion, ranked so that the inner block's text comes first where blocks end together."""
    return Splice(code.source.path, at, at, (-sum(1 for _ in block.outward()), phase), text)
