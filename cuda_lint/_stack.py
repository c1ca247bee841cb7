"""Room for the front end's recursion, which follows the nesting of the source up to its stated limits."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

_STACK_BYTES = 255 << 20  # Windows allows no more
_FRAMES = 50_000
_FIRST_FRAME_WORDS = 1 << 20


def with_deep_stack(work: Callable[[], T], while_waiting: Callable[[], None] = lambda: None) -> T:
    """Runs the work on a thread of its own. Ctrl-C reaches the caller at once, and it can show progress."""
    if threading.current_thread().name == __name__:
        return work()
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    # CPython keeps frames in chunks of 16 KiB, and maps and unmaps one whenever a call crosses into it. That took a
    # sixth of the time on template libraries. A huge first frame gets a chunk of twice its size, which holds the rest.
    run.__code__ = run.__code__.replace(co_stacksize=_FIRST_FRAME_WORDS)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    usual = threading.stack_size(_STACK_BYTES)
    try:
        thread = threading.Thread(target=run, name=__name__, daemon=True)
        thread.start()
    finally:
        threading.stack_size(usual)
    while thread.is_alive():
        thread.join(0.1)
        while_waiting()
    return future.result()
