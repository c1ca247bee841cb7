"""Analyses files in other processes. One that dies costs only the file that it was on."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from cuda_lint_ir.structs import Struct

from .._analysis.results import FileReport
from .._config.options import Options
from .._process import is_full, may_fork, prepare
from .._project.project import Project
from .._stack import with_deep_stack

_MOST_WORKERS = 60  # Windows can wait for no more


class Job(Struct, frozen=True):
    root: str
    unsaved: Mapping[str, str]
    options: Options
    cache_folder: str | None


class _Process:
    def __init__(self, job: Job, others: Sequence[_Process]) -> None:
        is_fork = may_fork()
        context: Any = multiprocessing.get_context("fork" if is_fork else "spawn")
        self.connection, theirs = context.Pipe()
        inherited = [each.connection for each in (self, *others) if is_fork]
        self.path: str | None = None  # the latest that it was given
        self._job: Job | None = job
        self._process: BaseProcess = context.Process(target=_serve, args=(theirs, inherited), daemon=True)
        usual = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited, so Ctrl-C cannot break into its start
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, usual)
        theirs.close()

    def give(self, path: str) -> None:
        self.path = path
        with suppress(OSError):  # its death shows when we next listen
            if self._job:
                self.connection.send(self._job)
            self.connection.send(path)
        self._job = None

    def end(self) -> int | None:
        self._process.kill()
        self._process.join()
        self.connection.close()
        return self._process.exitcode


class _Queue:
    """The files that are left, by folder. A worker stays in one, since neighbours share their translation units."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._folders: defaultdict[str, deque[str]] = defaultdict(deque)
        for path in paths:
            self._folders[os.path.dirname(path)].append(path)

    def __bool__(self) -> bool:
        return bool(self._folders)

    def take(self, latest: str | None, in_work: Sequence[str | None]) -> str:
        """The next file for a worker: in its own folder, or else in the fullest one that no other is in."""
        folder = os.path.dirname(latest or "")
        if folder not in self._folders:
            taken = {os.path.dirname(each) for each in in_work if each}
            folder = max(self._folders, key=lambda each: (each not in taken, len(self._folders[each])))
        path = self._folders[folder].popleft()
        if not self._folders[folder]:
            del self._folders[folder]
        return path


def check_files(
    job: Job, paths: Sequence[str], workers: int, while_waiting: Callable[[], None]
) -> Iterator[FileReport]:
    """Gives the files' reports in the order in which they finish. Call it on the main thread."""
    queue = _Queue(paths)
    busy: list[_Process] = []
    try:
        while queue or busy:
            while queue and len(busy) < min(workers, _MOST_WORKERS):
                busy.append(process := _Process(job, busy))
                process.give(queue.take(None, [each.path for each in busy]))
            # Without a timeout, Ctrl-C would not get through on Windows.
            ready = wait([each.connection for each in busy], timeout=0.2)
            while_waiting()
            for process in [each for each in busy if each.connection in ready]:
                assert process.path
                try:
                    report, is_spent = process.connection.recv()
                except (EOFError, OSError):
                    busy.remove(process)
                    yield FileReport(process.path, problem=_death(process.end()))
                    continue
                if queue and not is_spent:
                    process.give(queue.take(process.path, [each.path for each in busy]))
                else:
                    busy.remove(process)
                    process.end()
                yield report
    finally:
        for process in busy:
            process.end()


def _death(status: int | None) -> str:
    how = "was killed, perhaps for lack of memory" if (status or 0) < 0 else f"ended with status {status}"
    return f"the process that was checking it {how}"


def _serve(connection: Any, inherited: Sequence[Any]) -> None:
    for each in inherited:  # the parent's ends, which have to close when it dies
        each.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us
    prepare(is_batch=True)
    with suppress(EOFError, OSError):  # the parent is gone
        with_deep_stack(lambda: _answer(connection))  # once, and not for each file


def _answer(connection: Any) -> None:
    from .worker import Worker

    job: Job = connection.recv()
    worker = Worker(Project(job.root, job.unsaved), job.options, job.cache_folder)
    while True:
        connection.send((worker.check(connection.recv()), is_full()))
