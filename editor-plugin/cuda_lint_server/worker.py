"""Drives the analysis on a thread of its own. Any change interrupts it, and it starts again from what is left."""

from __future__ import annotations

import gc
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from cuda_lint._ide import EngineMissing, Fix, ReportedFinding, Snapshot, Workspace, with_deep_stack

# Times are in seconds.
_PAUSE = 0.3  # after a keystroke, before all is checked and confirmed
_PAUSE_IF_HALF_TYPED = 3.0
_BETWEEN_SNAPSHOTS = 0.25  # in a long pass
_BETWEEN_POLLS = 1.0
_TIME_TO_SEND = 0.005  # for the protocol's thread, which a collection would stop too
_POLLING_SHARE = 0.02  # of the idle time, at most
_YOUNG_OBJECTS = 50_000


class Listener(NamedTuple):
    """Callbacks for the worker's results. They are called on its thread."""

    show: Callable[[Snapshot], None]
    progress: Callable[[str | None], None]  # None at the end
    need_engine: Callable[[], None]


class _Interrupted(BaseException):
    """Ends a pass because something has changed. The analysis would take an `Exception` for a bug of its own."""


def _collect_young() -> None:
    """Frees what the last few quick passes left. Python would wait for far more, and then stall a keystroke."""
    if gc.get_count()[0] > _YOUNG_OBJECTS:
        time.sleep(_TIME_TO_SEND)
        gc.collect(0)


class Worker:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._workspace = Workspace(self._check_interrupted, self._on_compile)
        self._wakeup = threading.Condition()
        self._changes: deque[Callable[[Workspace], object]] = deque()
        self._fix_requests: deque[tuple[ReportedFinding, Future[Fix | None]]] = deque()
        self._last_typed = self._last_shown = 0.0
        self._may_compile = False
        threading.Thread(target=with_deep_stack, args=[self._run], daemon=True).start()

    def change(self, apply: Callable[[Workspace], object], is_typed: bool = False) -> None:
        with self._wakeup:
            self._changes.append(apply)
            self._last_typed = time.monotonic() if is_typed else self._last_typed
            self._wakeup.notify()

    def allow_compiling(self) -> None:
        """Lets replays use the engine, once another process has compiled it or has failed to."""
        self._may_compile = True
        self.change(lambda workspace: None)

    def find_fix(self, shown: ReportedFinding) -> Future[Fix | None]:
        """Queues the search for a fix. The answer is None if something changes first."""
        answer: Future[Fix | None] = Future()
        with self._wakeup:
            self._fix_requests.append((shown, answer))
            self._wakeup.notify()
        return answer

    def _run(self) -> None:
        while True:
            try:
                self._catch_up(is_awaited=self._apply_changes())
                self._idle()
            except _Interrupted:
                pass
            except Exception:
                traceback.print_exc()
                with self._wakeup:
                    self._wakeup.wait_for(lambda: self._changes)

    def _apply_changes(self) -> bool:
        has_any = bool(self._changes)
        while self._changes:
            self._changes.popleft()(self._workspace)
        return has_any

    def _catch_up(self, is_awaited: bool) -> None:
        """Runs the quick pass, waits for a pause in the typing, and runs the full pass.

        The quick pass's results are shown only if `is_awaited`: a change that polling found seldom matters.
        """
        workspace, progress = self._workspace, self._listener.progress
        try:
            if workspace.needs_indexing:
                progress("indexing the project")
            self._last_shown = time.monotonic()
            for _ in workspace.quick_pass():
                self._after_step()
            if is_awaited:
                self._show()
            _collect_young()
            pause = _PAUSE_IF_HALF_TYPED if workspace.has_half_typed_code else _PAUSE
            self._wait(self._last_typed + pause - time.monotonic(), lambda: False)
            for done, total in workspace.settle():
                if done:
                    progress(f"checking file {done + 1} of {total}")
                self._after_step()
                self._answer()
            self._show()
        finally:
            progress(None)

    def _idle(self) -> None:
        """Searches for fixes and polls the disk, until something changes there."""
        gc.collect()  # what was built for older texts is full of cycles
        if self._workspace.has_kernels:
            self._listener.need_engine()
        patience = _BETWEEN_POLLS
        while True:
            self._answer(is_last_chance=True)
            self._wait(patience, lambda: bool(self._fix_requests))
            start = time.monotonic()
            if not self._fix_requests and self._workspace.follow_disk():
                return
            patience = max(_BETWEEN_POLLS, (time.monotonic() - start) / _POLLING_SHARE)

    def _after_step(self) -> None:
        self._check_interrupted()
        if time.monotonic() - self._last_shown > _BETWEEN_SNAPSHOTS:
            self._show()

    def _show(self) -> None:
        self._listener.show(self._workspace.snapshot())
        self._last_shown = time.monotonic()

    def _answer(self, is_last_chance: bool = False) -> None:
        """Searches for the queued fixes whose files are settled. Before that, verifying one could need the compiler."""
        while self._fix_requests:
            shown, answer = self._fix_requests[0]
            is_ready = self._workspace.has_settled(shown.home)
            if not (is_ready or is_last_chance):
                return
            self._fix_requests.popleft()
            if answer.set_running_or_notify_cancel():
                fix = None
                try:
                    fix = self._workspace.fix(shown) if is_ready else None
                finally:
                    answer.set_result(fix)

    def _wait(self, seconds: float, is_over: Callable[[], bool]) -> None:
        with self._wakeup:
            self._wakeup.wait_for(lambda: self._changes or is_over(), max(seconds, 0))
        self._check_interrupted()

    def _check_interrupted(self) -> None:
        if self._changes:
            raise _Interrupted

    def _on_compile(self) -> None:
        """Has another process compile the engine, since doing it here would stop all checks for half a minute."""
        if not self._may_compile:
            self._listener.need_engine()
            raise EngineMissing
