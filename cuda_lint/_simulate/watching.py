"""Progress on a terminal, and Ctrl-C."""

from __future__ import annotations

import shutil
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO

from .._output.terminal import is_terminal
from .records import Watcher

QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_BAR = 20
COMPILING = "cuda-lint: compiling the simulator; this happens once, and takes about half a minute"


class _Terminal:
    def __init__(self, stream: TextIO) -> None:
        self.is_running = False  # the engine, which alone can stop in good order
        self.is_cancelled = False
        self._stream = stream
        self._next_draw = time.monotonic() + QUIET_SECONDS if is_terminal(stream) else float("inf")
        self._shown = ""

    def progress(self, doing: str, share: float) -> None:
        self.is_running = True
        if time.monotonic() >= self._next_draw:
            self._next_draw = time.monotonic() + _REDRAW_SECONDS
            self.show(f"[{'#' * int(_BAR * share):<{_BAR}}] {doing}"[: shutil.get_terminal_size().columns - 1])

    def on_compile(self) -> None:
        self.is_running = False
        self.show("")
        print(COMPILING, file=self._stream, flush=True)

    def show(self, line: str) -> None:
        if line or self._shown:
            self._stream.write(f"{line:<{len(self._shown)}}\r")
            self._stream.flush()
            self._shown = line

    def interrupt(self, *_: object) -> None:
        if self.is_cancelled or not self.is_running:
            raise KeyboardInterrupt
        self.is_cancelled = True


@contextmanager
def watched(stream: TextIO) -> Iterator[Watcher]:
    """Shows progress, and makes the first Ctrl-C only cancel the run, so that its faults are still reported."""
    terminal = _Terminal(stream)
    with ExitStack() as stack:
        stack.callback(terminal.show, "")
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, terminal.interrupt))
        yield Watcher(lambda: terminal.is_cancelled, terminal.progress, terminal.on_compile)
