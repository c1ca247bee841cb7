"""A note on the terminal during a long run. It stands after the cursor, so the program's own last line stays whole."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from cuda_lint_simulator.results import Progress

from ..._output.progress import first_draw
from ..._output.terminal import harmless

_ERASE, _SAVE_CURSOR, _RESTORE_CURSOR, _NO_WRAP, _WRAP = "\x1b[K", "\x1b7", "\x1b8", "\x1b[?7l", "\x1b[?7h"


class ProgressNote:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._first_draw = first_draw(stream)
        self._launches = 0
        self._kernel = ""
        self._is_shown = False

    @contextmanager
    def during_launch(self, kernel: str) -> Iterator[None]:
        self._launches, self._kernel = self._launches + 1, kernel
        try:
            yield
        finally:
            self.clear()

    def show(self, state: Progress) -> None:
        if time.monotonic() >= self._first_draw:
            note = f" [launch {self._launches:,}, {harmless(self._kernel)}: {state}]"
            self._write(f"{_SAVE_CURSOR}{_NO_WRAP}{note}{_ERASE}{_WRAP}{_RESTORE_CURSOR}")
            self._is_shown = True

    def clear(self) -> None:
        if self._is_shown:
            self._write(_ERASE)
            self._is_shown = False

    def _write(self, text: str) -> None:
        self._stream.write(text)
        self._stream.flush()
