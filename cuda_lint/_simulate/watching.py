"""Shows a simulation's progress on a terminal, and lets Ctrl-C cancel it."""

from __future__ import annotations

import shutil
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO

from .._output.progress import StatusLine, announce_compile, first_draw
from .records import Watcher

_REDRAW_SECONDS = 0.1
_BAR = 20


class _Terminal:
    def __init__(self, stream: TextIO) -> None:
        self.is_running = False  # the engine, which alone can stop in good order
        self.is_cancelled = False
        self.line = StatusLine(stream)
        self._next_draw = first_draw(stream)

    def progress(self, doing: str, share: float) -> None:
        self.is_running = True
        if time.monotonic() >= self._next_draw:
            self._next_draw = time.monotonic() + _REDRAW_SECONDS
            self.line.show(f"[{'#' * int(_BAR * share):<{_BAR}}] {doing}"[: shutil.get_terminal_size().columns - 1])

    def on_compile(self) -> None:
        self.is_running = False
        self.line.clear()
        announce_compile()

    def interrupt(self, *_: object) -> None:
        if self.is_cancelled or not self.is_running:
            raise KeyboardInterrupt
        self.is_cancelled = True


@contextmanager
def watched(stream: TextIO) -> Iterator[Watcher]:
    """Shows progress, and makes the first Ctrl-C only cancel the run, so that its faults are still reported."""
    terminal = _Terminal(stream)
    with ExitStack() as stack:
        stack.callback(terminal.line.clear)
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, terminal.interrupt))
        yield Watcher(lambda: terminal.is_cancelled, terminal.progress, terminal.on_compile)
