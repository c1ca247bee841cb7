"""Applies `#pragma pack` and `_Pragma("pack(...)")` to the classes that they stand before."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from .tokens import PackedKey, Token

_CLASS_KEYS = frozenset({"struct", "class", "union"})
_OPERATORS = frozenset({"_Pragma", "__pragma"})
_LONGEST_OPERAND = 9  # tokens in `pack(push, name, 4)`


class Pack(NamedTuple):
    at: int  # the number of tokens before it
    words: Sequence[str]  # those after `pack`


def mark_classes(tokens: list[Token], directives: Sequence[Pack]) -> None:
    """Replaces each `struct`, `class` and `union` that is packed by a `PackedKey`."""
    pragmas = sorted([*directives, *_operators(tokens), Pack(len(tokens), ())], key=attrgetter("at"))
    stack = [0]  # 0 is no packing
    for (start, words), (end, _) in pairwise(pragmas):
        if "push" in words:
            stack.append(stack[-1])
        elif "pop" in words and len(stack) > 1:
            stack.pop()
        numbers = [int(word) for word in words if word in ("1", "2", "4", "8", "16")]
        if numbers or not words:
            stack[-1] = numbers[0] if numbers else 0
        for at in range(start, end) if stack[-1] else ():
            if tokens[at].text in _CLASS_KEYS:
                tokens[at] = PackedKey(tokens[at], stack[-1])


def words_of(pragma: str) -> list[str] | None:
    """The words between the brackets of a `pack` pragma. None for any other."""
    found = re.match(r'"?\s*pack\s*\(([^)]*)\)', pragma)
    return re.findall(r"\w+", found[1]) if found else None


def _operators(tokens: list[Token]) -> Iterator[Pack]:
    for at in [at for at, token in enumerate(tokens) if token.text in _OPERATORS]:
        words = words_of(" ".join(each.text for each in tokens[at + 2 : at + 2 + _LONGEST_OPERAND]))
        if words is not None:
            yield Pack(at, words)
