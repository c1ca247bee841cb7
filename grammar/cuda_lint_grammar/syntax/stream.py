"""The tokens of a translation unit with every bracket matched, and stretches of them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import compress, count
from typing import Any, NamedTuple

from cuda_lint_ir.source import Span

from .. import limits
from ..guesses.names import is_macro
from ..preprocess.tokens import BROKEN, Token, is_word, join
from . import keywords

CLOSERS = {"(": ")", "[": "]", "{": "}"}
UNCLOSED_BRACE = f"{BROKEN}a '{{' that is never closed"
_STRUCTURAL = frozenset("()[]{};") | {"__global__"}
_BEFORE_ATTRIBUTES = keywords.IGNORED | keywords.ATTRIBUTES | {"["}
_SEARCHES_BEFORE_INDEX = 30
_PADDING = 8  # empty texts after the last token, so that looking ahead needs no bounds check


class Stream:
    def __init__(self, tokens: list[Token]) -> None:
        texts = [token.text for token in tokens]
        partner = _pair(tokens, texts)
        if partner is None:
            tokens, partner = _balance(tokens)
            texts = [token.text for token in tokens]
        self.tokens, self.partner = tokens, partner
        self.texts = texts + [""] * _PADDING
        self._searches = 0
        self.parsed: dict[tuple[str, int, int], Any] = {}  # syntax trees by kind and range

    @property
    def whole(self) -> Run:
        return Run(self, 0, len(self.tokens))

    def skip(self, at: int) -> int:
        """The index after a token, or after the bracket group that it opens."""
        return self.partner.get(at, at) + 1

    def inside(self, opener: int) -> Run:
        return Run(self, opener + 1, self.partner[opener])

    def is_name(self, at: int) -> bool:
        text = self.texts[at]
        return text not in keywords.RESERVED and (text.isidentifier() or ("$" in text and is_word(text)))

    def skip_attributes(self, at: int) -> int:
        texts = self.texts
        while texts[at] in _BEFORE_ATTRIBUTES:
            if texts[at] in keywords.IGNORED:
                at += 1
            elif texts[at] in keywords.ATTRIBUTES and texts[at + 1] == "(":
                at = self.skip(at + 1)
            elif texts[at] == "[" == texts[at + 1]:
                at = self.skip(at)
            else:
                break
        return at

    def find(self, text: str, at: int, end: int) -> int:
        """The first such token outside brackets, or `end`."""
        texts, partner = self.texts, self.partner
        while at < end and texts[at] != text:
            at = partner.get(at, at) + 1
        return at if at < end else end

    def occurrences(self, text: str) -> Iterator[int]:
        """The indices of the tokens with this text. A few searches are quicker with no index."""
        self._searches += 1
        if self._searches > _SEARCHES_BEFORE_INDEX:
            yield from self._index.get(text, ())
            return
        at = -1
        with suppress(ValueError):
            while True:
                yield (at := self.texts.index(text, at + 1))

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for at, text in enumerate(self.texts):
            index.setdefault(text, []).append(at)
        return index

    @cached_property
    def launched_names(self) -> frozenset[str]:
        """The names that stand before a `<<<`, with or without template arguments."""
        found = set()
        for at in self.occurrences("<<<"):
            depth, at = 0, at - 1
            while at > 0 and (depth or self.texts[at] == ">") and self.texts[at] != ";":
                depth += (self.texts[at] == ">") - (self.texts[at] == "<")
                at -= 1
            found.add(self.texts[at])
        return frozenset(found)

    def skip_angles(self, at: int, end: int) -> int:
        """The index after the `>` of a list that is known to be template arguments, or `at + 1` if there is none."""
        texts = self.texts
        depth, scan = 1, at + 1
        while scan < end and texts[scan] != ";" and depth <= limits.NESTING:
            if texts[scan] == "<" and is_word(texts[scan - 1]):
                depth += 1
            elif texts[scan] == ">" and not (texts[scan + 1] == "=" and self.touches(scan)):
                depth -= 1
                if depth == 0:
                    return scan + 1
            scan = self.skip(scan)
        return at + 1

    def touches(self, at: int) -> bool:
        """Whether a token is joined to the next. No space parts this token from the next."""
        return at + 1 < len(self.tokens) and self.tokens[at].touches(self.tokens[at + 1])


class Run(NamedTuple):
    stream: Stream
    start: int
    end: int

    @property
    def texts(self) -> list[str]:
        return self.stream.texts[self.start : self.end]

    @property
    def is_empty(self) -> bool:
        return self.start >= self.end

    @property
    def span(self) -> Span:
        tokens = self.stream.tokens
        first = min(self.start, len(tokens) - 1)
        return join(tokens[first], tokens[max(first, min(self.end, len(tokens)) - 1)])

    def items(self) -> Iterator[Run]:
        """The parts of a comma-separated list of declarations, where `name <` always opens template arguments."""
        stream, start, end = self
        texts, partner, at = stream.texts, stream.partner, start
        while at < end:
            if texts[at] == ",":
                yield Run(stream, start, at)
                start = at + 1
            opens_angles = texts[at] == "<" and is_word(texts[at - 1])
            at = stream.skip_angles(at, end) if opens_angles else partner.get(at, at) + 1
        if start < end:
            yield Run(stream, start, end)


def _pair(tokens: list[Token], texts: list[str]) -> dict[int, int] | None:
    """Pairs the brackets of sound code. None if `_balance` may have something to repair."""
    partner: dict[int, int] = {}
    opened: list[int] = []
    for at in compress(count(), map(_STRUCTURAL.__contains__, texts)):
        text = texts[at]
        if text in CLOSERS:
            opened.append(at)
        elif text == ";":
            if opened and texts[opened[-1]] != "{" and not _holds_statements(tokens, opened[-1]):
                return None
        elif text == "__global__":
            if opened and not _opens_scope(tokens, opened[-1]):
                return None
        elif opened and CLOSERS[texts[opened[-1]]] == text:
            partner[opened.pop()] = at
        else:
            return None
    return None if opened else partner


def _balance(tokens: list[Token]) -> tuple[list[Token], dict[int, int]]:
    """Pairs brackets. A closer that is missing is added, after a broken token that says so."""
    output: list[Token] = []
    partner: dict[int, int] = {}
    opened: list[int] = []
    copied = 0

    def close_missing() -> None:
        opener = output[opened[-1]]
        output.append(opener.respelled(f"{BROKEN}a '{opener.text}' that is never closed"))
        partner[opened.pop()] = len(output)
        output.append(opener.respelled(CLOSERS[opener.text]))

    for at in [at for at, token in enumerate(tokens) if token.text in _STRUCTURAL]:
        output += tokens[copied:at]
        token, copied = tokens[at], at + 1
        text = token.text
        if text in CLOSERS:
            opened.append(len(output))
        elif text == "__global__":
            # Kernels never nest, so what is still open was left unfinished.
            if opened and not _opens_scope(output, opened[-1]) and output[-1].text != "friend":
                head = _take_head(output, opened[-1])
                while opened and not _opens_scope(output, opened[-1]):
                    close_missing()
                partner.update({len(output) + key: len(output) + value for key, value in _balance(head)[1].items()})
                output += head
        elif text == ";":
            while opened and output[opened[-1]].text != "{" and not _holds_statements(output, opened[-1]):
                close_missing()
        else:
            while text == "}" and opened and output[opened[-1]].text != "{":
                close_missing()
            if opened and CLOSERS[output[opened[-1]].text] == text:
                partner[opened.pop()] = len(output)
            else:
                token = token.respelled(f"{BROKEN}a '{text}' that closes nothing")
        output.append(token)
    output += tokens[copied:]
    while opened:
        close_missing()
    return output, partner


def _take_head(output: list[Token], opener: int) -> list[Token]:
    """Removes the words and the template header that stand before a `__global__`."""
    start = len(output)
    while start > opener + 1 and output[start - 1].text not in _STRUCTURAL:
        start -= 1
    start = next((at for at in range(start, len(output)) if output[at].text == "template"), len(output))
    head = output[start:]
    del output[start:]
    return head


def _holds_statements(output: list[Token], opener: int) -> bool:
    """Whether a parenthesis may hold a `;`.

    A parenthesis with a `;` in it is a statement's head, or the argument of a macro from a missing header.
    """
    before = output[opener - 1].text
    return before in ("for", "if", "switch", "constexpr") or is_macro(before)


def _opens_scope(output: list[Token], opener: int) -> bool:
    at = opener - 1
    while at > 0 and output[at].text != "namespace" and (is_word(output[at].text) or output[at].text == "::"):
        at -= 1
    return output[opener].text == "{" and (output[at].text == "namespace" or output[opener - 1].text.startswith('"C'))
