"""Prints to a terminal: colour, text that is safe, and small phrases.

Rich would add an eighth to the time that one file takes.
"""

from __future__ import annotations

import os
import re
import sys
import unicodedata
from collections.abc import Iterable
from enum import Enum
from typing import TextIO

# Controls, line and paragraph separators, overrides of the writing direction, and bytes of a name that is no text.
_HARMFUL = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Style(Enum):
    ERROR = "1;31"
    WARNING = "1;33"
    INFO = "1;36"
    FRAME = "1;34"
    STRONG = "1"
    GOOD = "1;32"


class Painter:
    def __init__(self, has_colour: bool) -> None:
        self._has_colour = has_colour

    def __call__(self, text: str, style: Style) -> str:
        return f"\x1b[{style.value}m{text}\x1b[0m" if self._has_colour and text else text


def painter(stream: TextIO, choice: str = "auto") -> Painter:
    has_colour = choice == "always" or (choice == "auto" and _wants_colour(stream))
    if has_colour and sys.platform == "win32":
        from colorama import just_fix_windows_console

        just_fix_windows_console()
    return Painter(has_colour)


def _wants_colour(stream: TextIO) -> bool:
    return not os.environ.get("NO_COLOR") and bool(os.environ.get("FORCE_COLOR") or is_terminal(stream))


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def harmless(text: str) -> str:
    """Spells out the characters that could steer a terminal or forge a line."""
    return _HARMFUL.sub(lambda found: ascii(found[0])[1:-1], text)


def width(text: str) -> int:
    """How many columns of a terminal the text takes."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def complain(message: str) -> None:
    print(f"cuda-lint: {harmless(message)}", file=sys.stderr)


def print_json(document: object) -> None:
    """Prints a document to standard output: indented for a person, and on one line for a program."""
    import json

    print(json.dumps(document, indent=2 if sys.stdout.isatty() else None))


def listed(items: Iterable[str]) -> str:
    """Such as `a, b and c`."""
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
