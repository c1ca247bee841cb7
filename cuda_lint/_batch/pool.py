"""Analyses files in other processes. One that dies costs only the file that it was on."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from multiprocessing.connection import wait
from typing import Any, NamedTuple

from .._analysis.results import FileReport
from .._config.options import Options
from .._process import prepare
from .._project.project import Project

_BATCH = 12
_MOST_WORKERS = 60  # Windows can wait for no more


class Job(NamedTuple):
    root: str
    unsaved: Mapping[str, str]
    options: Options
    cache_folder: str | None


class _Process:
    def __init__(self, job: Job) -> None:
        context = multiprocessing.get_context("spawn")  # the same on every system, and safe beside threads
        self.connection, theirs = context.Pipe()
        self.pending: deque[str] = deque()
        self._job: Job | None = job
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        usual = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited, so Ctrl-C cannot break into its start
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, usual)
        theirs.close()

    def give(self, paths: Sequence[str]) -> None:
        self.pending.extend(paths)
        with suppress(OSError):  # its death shows when we next listen
            if self._job:
                self.connection.send(self._job)
            self.connection.send(paths)
        self._job = None

    def end(self) -> int | None:
        self._process.kill()
        self._process.join()
        self.connection.close()
        return self._process.exitcode


def check_files(
    job: Job, paths: Sequence[str], workers: int, while_waiting: Callable[[], None]
) -> Iterator[FileReport]:
    """In the order in which they finish. Call it on the main thread."""
    batches = deque(_batches(paths, min(_BATCH, -(-len(paths) // workers))))
    busy: list[_Process] = []
    try:
        while batches or busy:
            busy += (_Process(job) for _ in range(min(min(workers, _MOST_WORKERS) - len(busy), len(batches))))
            for process in list(busy):
                if not process.pending and batches:
                    process.give(batches.popleft())
                elif not process.pending:
                    busy.remove(process)
                    process.end()
            # Without a timeout, Ctrl-C would not get through on Windows.
            ready = wait([each.connection for each in busy], timeout=0.2) if busy else []
            while_waiting()
            for process in [each for each in busy if each.connection in ready]:
                path = process.pending.popleft()
                try:
                    report = process.connection.recv()
                except (EOFError, OSError):
                    busy.remove(process)
                    report = FileReport(path, problem=_death(process.end()))
                    batches += [list(process.pending)] if process.pending else []
                yield report
    finally:
        for process in busy:
            process.end()


def _death(status: int | None) -> str:
    how = "was killed, perhaps for lack of memory" if (status or 0) < 0 else f"ended with status {status}"
    return f"the process that was checking it {how}"


def _batches(paths: Sequence[str], size: int) -> Iterator[list[str]]:
    """The files of one folder stay together, as they share their translation units."""
    for _, group in groupby(paths, key=os.path.dirname):
        files = list(group)
        yield from (files[at : at + size] for at in range(0, len(files), size))


def _serve(connection: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us
    prepare(is_batch=True)
    from .worker import Worker

    try:
        job: Job = connection.recv()
        worker = Worker(Project(job.root, job.unsaved), job.options, job.cache_folder)
        while True:
            for path in connection.recv():
                connection.send(worker.check(path))
    except (EOFError, OSError):  # the parent is gone
        sys.exit(0)
