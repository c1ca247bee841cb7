"""Tunes a process that is all ours. The Python API leaves its host's alone."""

import gc
import os
import sys
import threading

_BATCH_OBJECTS = 6_000_000  # about a gigabyte


def prepare(is_batch: bool) -> None:
    """Keeps NumPy to one thread, and makes the garbage collector run less often.

    Most of what a check builds stays alive, so a collection frees little. A batch trades some memory for having none.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread for each core, and we use none
    gc.set_threshold(_BATCH_OBJECTS if is_batch else 200_000, 5, 5)


def may_fork() -> bool:
    """A fork spares a worker Python's start. It is safe only on Linux, in a process of ours with no other thread."""
    return sys.platform == "linux" and _is_batch() and threading.active_count() == 1 and not is_full()


def _is_batch() -> bool:
    return gc.get_threshold()[0] == _BATCH_OBJECTS


def is_full() -> bool:
    """Whether a batch is halfway to a collection. To start a new process is far quicker, and frees more."""
    return _is_batch() and gc.get_count()[0] > _BATCH_OBJECTS // 2


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
