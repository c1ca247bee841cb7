"""Tokens, and the lexer."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from cuda_lint_ir.source import Source, Span

from .. import limits

_new = tuple.__new__  # twice as fast as a named tuple's own constructor
BROKEN = "@"
"""Starts the text of a token that stands for something lost. The rest of the text says what."""

# Every `>` is a token of its own, as only the classifier can tell `>>` from two closing angles.
# The first two choices only spare the commonest tokens the tests for a string's prefix.
_TOKEN = re.compile(
    r"""(?:\s+ | //(?:\\[ \t]*\n|[^\n])*+ | /\*.*?(?:\*/|\Z) | \\[ \t]*\n)*+
    ( [a-tv-zA-KM-QSTV-Z_][\w$]*+ | [(),;\[\]{}]
    | (?:u8|[uUL])?(?:R"([^\s()\\]{0,16})\(.*?\)\2" | "(?:\\.|[^"\\\n])*+" | '(?:\\.|[^'\\\n])++')
    | (?:[^\W\d]|\$)[\w$]*+
    | \.?\d(?:[eEpP][+-]|'?\w|\.)*+
    | <[ ]*<[ ]*< | <<= | <=> | \.\.\. | ->\* | \+\+ | -- | ->
    | << | && | \|\| | :: | \#\# | [-+*/%&|^!=<]= | . | \Z)""",
    re.VERBOSE | re.DOTALL,
)


class Token:
    """Out of a macro's body, it has the place of the macro's use, and `spelling` is where it is written."""

    __slots__ = ("end", "source", "spelling", "start", "text")

    def __init__(self, text: str, source: Source, start: int, end: int, spelling: Span | None = None) -> None:
        self.text = text
        self.source = source
        self.start = start
        self.end = end
        self.spelling = spelling

    @property
    def span(self) -> Span:
        return _new(Span, (self.source, self.start, self.end, self.spelling))

    def respelled(self, text: str) -> Token:
        return Token(text, self.source, self.start, self.end, self.spelling)

    def touches(self, following: Token) -> bool:
        return (self.spelling or self).end == (following.spelling or following).start


class PackedKey(Token):
    """A `struct`, `class` or `union` under a `#pragma pack`."""

    __slots__ = ("packing",)

    def __init__(self, key: Token, packing: int) -> None:
        super().__init__(key.text, key.source, key.start, key.end, key.spelling)
        self.packing = packing


def lex(source: Source, start: int, end: int) -> list[Token]:
    matches = islice(_TOKEN.finditer(source.text, start, end), limits.TOKENS + 1)
    tokens = [Token(found[1], source, found.start(1), found.end()) for found in matches]
    while tokens and not tokens[-1].text:
        tokens.pop()
    if source.text.find("< <", start, end) >= 0:  # editors that know no CUDA put spaces in `<<<`
        tokens = [each.respelled("<<<") if each.text.replace(" ", "") == "<<<" else each for each in tokens]
    return tokens


def scan(source: Source, start: int, end: int) -> Iterator[Token]:
    """The tokens one at a time, for a reader that needs only the first few."""
    matches = _TOKEN.finditer(source.text, start, end)
    return (Token(found[1], source, found.start(1), found.end()) for found in matches if found[1])


def is_word(text: str) -> bool:
    """An identifier or a keyword."""
    return text.isidentifier() or ("$" in text and text.replace("$", "_").isidentifier())


def join(first: Token | Span, last: Token | Span) -> Span:
    """The span that covers both, or just the first where they are in different files."""
    if first.source is not last.source:
        return Span(first.source, first.start, first.end, first.spelling)
    if first.start < last.start and first.end < last.end:
        return _new(Span, (first.source, first.start, last.end, None))
    start, end = min(first.start, last.start), max(first.end, last.end)
    if first.spelling and first.start == start and first.end == end:
        return Span(first.source, start, end, first.spelling)
    return Span(first.source, start, end, last.spelling if last.start == start and last.end == end else None)
