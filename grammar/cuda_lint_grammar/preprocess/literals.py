"""The values of number, character and string tokens."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator

_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|\d+)([uUlLzZ]*|u?i64)")
_FLOAT = re.compile(r"(0[xX][0-9a-fA-F.]+[pP][+-]?\d+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)([fFlL]?)")
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]+|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[0-7]{1,3}|.)", re.DOTALL)
_SIMPLE_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v", "e": "\x1b", "\n": ""}
_ENCODINGS = {1: "utf-8", 2: "utf-16-le", 4: "utf-32-le"}
_LONGEST_NUMBER = 400


def integer(text: str) -> tuple[int, str] | None:
    """The value and the lower-case suffix."""
    found = _INTEGER.fullmatch(text.replace("'", "")) if len(text) < _LONGEST_NUMBER else None
    if not found:
        return None
    digits = found[1]
    is_octal = digits[0] == "0" and digits.isdigit()
    if is_octal and not set(digits).isdisjoint("89"):
        return None
    return int(digits, 8 if is_octal else 0), found[2].lower().replace("i64", "ll").replace("z", "l")


def floating(text: str) -> tuple[float, str] | None:
    found = _FLOAT.fullmatch(text.replace("'", ""))
    if not found:
        return None
    try:
        return float.fromhex(found[1]) if found[1][1:2] in ("x", "X") else float(found[1]), found[2].lower()
    except (ValueError, OverflowError):
        return None


def characters(text: str) -> str:
    """What stands between the quotes of a string or character literal, as text."""
    return "".join(chr(min(piece, sys.maxunicode)) if isinstance(piece, int) else piece for piece in _pieces(text))


def prefix(text: str) -> str:
    """The encoding prefix of a literal, such as `L` or `u8`."""
    return text[: text.index(text[-1])].removesuffix("R")


def code_units(text: str, size: int) -> list[int]:
    """A literal's elements, of `size` bytes each. Text is encoded, and a numeric escape is one element."""
    units: list[int] = []
    for piece in _pieces(text):
        if isinstance(piece, int):
            units.append(piece)
        else:
            data = piece.encode(_ENCODINGS[size], "replace")
            units += (int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size))
    return units


def _pieces(text: str) -> Iterator[str | int]:
    quote = text.index(text[-1])
    if text[:quote].endswith("R"):
        yield text[text.find("(") + 1 : text.rfind(")")]
        return
    for at, piece in enumerate(_ESCAPE.split(text[quote + 1 : -1])):
        yield _unescape(piece) if at % 2 else piece


def _unescape(code: str) -> str | int:
    if code[0] in "01234567" or (code[0] == "x" and len(code) > 1):
        return int(code[1:9], 16) if code[0] == "x" else int(code, 8)
    if code[0] in "uU" and len(code) > 1:
        return chr(int(code[1:], 16))
    return _SIMPLE_ESCAPES.get(code, code)
