"""Tells the user, on standard error, that long work is going on."""

from __future__ import annotations

import sys
import time
from typing import TextIO

from .terminal import is_terminal

QUIET_SECONDS = 1.0  # shorter work shows no progress
_BAR = 24  # columns


def announce_compile() -> None:
    notice = "cuda-lint: compiling the simulator; this happens once, and takes about half a minute"
    print(notice, file=sys.stderr, flush=True)


def first_draw(stream: TextIO) -> float:
    """The monotonic time from which work that starts now shows its progress. It never does outside a terminal."""
    return time.monotonic() + QUIET_SECONDS if is_terminal(stream) else float("inf")


class StatusLine:
    """A line of the terminal that each new text overwrites."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._shown = ""

    def show(self, line: str) -> None:
        if line or self._shown:
            self._stream.write(f"{line:<{len(self._shown)}}\r")
            self._stream.flush()
            self._shown = line

    def clear(self) -> None:
        self.show("")


class CheckProgress:
    """Counts the files of a check, and then the findings that are being fixed."""

    def __init__(self, stream: TextIO) -> None:
        self._line = StatusLine(stream)
        self._first_draw = first_draw(stream)

    def of_files(self, done: int, total: int) -> None:
        self._count("Checking", done, total, "files")

    def of_fixes(self, done: int, total: int) -> None:
        self._count("Fixing", done, total, "findings")

    def _count(self, doing: str, done: int, total: int, things: str) -> None:
        if time.monotonic() >= self._first_draw:
            self._line.show(f"{doing} [{'#' * (_BAR * done // total):<{_BAR}}] {done} of {total} {things}")

    def clear(self) -> None:
        self._line.clear()
