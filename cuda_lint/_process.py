"""Tunes a process that is all ours. The Python API leaves its host's alone."""

import gc
import os


def prepare(is_batch: bool) -> None:
    """Keeps NumPy to one thread, and makes the garbage collector run less often.

    Nobody waits on one step of a batch, so it can trade longer pauses and some memory for fewer collections.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread for each core, and we use none
    gc.set_threshold(500_000 if is_batch else 200_000, 5, 5)


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
