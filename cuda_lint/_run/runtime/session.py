"""Starts a program as a child, and answers its calls until it ends."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType
from typing import IO, NamedTuple

import numpy as np

from cuda_lint_ir.devices import Device

from ..._config.configuration import Configuration
from ..._errors import UsageError
from ..._stack import with_deep_stack
from .allocations import Allocations
from .blas import Blas
from .calls import CallFailed, Stopped, answering, answers
from .connection import ApiCall, Program, ProgramEnded
from .copies import Copies
from .graphs import Graphs
from .guard import Guard
from .heap import Heap
from .host_lines import HostLines
from .launches import Launcher, LaunchOptions
from .limits import Limits
from .races import Races
from .reporter import Reporter
from .streams import Streams
from .units import DeviceUnits

NOT_RUN = 2  # the exit status where we could not run the program to its end
_CONNECTION = "CUDA_LINT_CONNECTION"
_DESPITE_FAILURE = frozenset({"cudaDeviceReset", "__clFault", "__clLimits", "__clUnit"})  # these calls still work


class SessionOptions(NamedTuple):
    configuration: Configuration
    device: Device | None  # in place of the one that the program was built for
    seed: int
    colour: str
    is_traced: bool


class Session:
    """One run. Once `serve` returns, its public attributes tell what came of it."""

    def __init__(
        self,
        program: Program,
        executable: str,
        shared_file: int,
        options: SessionOptions,
        has_ended: Callable[[], bool],
    ) -> None:
        self.stopped: Stopped | None = None
        self.reporter = reporter = Reporter(
            options.configuration, HostLines(program, executable), executable, options.colour
        )
        heap, races = Heap(program, reporter, shared_file), Races(reporter)
        self.guard = Guard(program, heap, races, reporter)
        self._program = program
        self._streams = streams = Streams(program, heap, races, self.guard.open_all)
        self._units = units = DeviceUnits(program, reporter)
        limits, copies = (
            Limits(program, heap, units, reporter, options.device),
            Copies(program, heap, streams, reporter),
        )
        launch_options = LaunchOptions(options.seed, options.is_traced, has_ended)
        self.launches = Launcher(program, heap, streams, units, limits, reporter, launch_options)
        parts = [self, self.guard, self.launches, streams, limits, copies, Graphs(program, streams)]
        parts += [Allocations(program, heap, streams, reporter), Blas(program, streams, copies)]
        self._methods = dict(each for part in parts for each in answering(part))
        self._depth = 0  # of calls within calls
        program.answer, program.before_access = self._answer, self.guard.open

    def serve(self) -> None:
        with suppress(ProgramEnded), np.errstate(all="ignore"):
            try:
                self._program.serve()
            except (Stopped, UsageError) as error:
                self.stopped = error if isinstance(error, Stopped) else Stopped(str(error))
                self._streams.flush()
                self._program.end(NOT_RUN)

    def _answer(self, call: ApiCall) -> int:
        if call.name not in self._methods:
            raise Stopped("the program was built by another version of cuda-lint; build it again")
        self._depth += 1
        try:
            if self._streams.is_failure_known and call.name not in _DESPITE_FAILURE:
                raise CallFailed(self._streams.failure)
            result = self._methods[call.name](call, *call.arguments) or 0
        except CallFailed as failure:
            result = failure.code
        except Stopped as error:
            error.location = error.location or self.reporter.place(call.stack)
            raise
        finally:
            self._depth -= 1
        if not self._depth and call.name != "__clFault":
            self.guard.protect()
        return result

    @answers("__clUnit")
    def add_unit(self, call: ApiCall, description: int) -> None:
        self._units.addresses.append(description)

    @answers("__clCheck")
    def check(self, call: ApiCall) -> None:
        """It fails once the device has, as every call does."""

    @answers("__clRefuse")
    def refuse(self, call: ApiCall, what: int) -> None:
        raise Stopped(f"{os.fsdecode(self._program.read_text(what))} is not supported")


def run_program(executable: str, words: Sequence[str], options: SessionOptions) -> tuple[int, Session]:
    """The program's status, which is negative after a signal, and its session. `words` start with its name."""
    ours, theirs = socket.socketpair()
    with ours, theirs, _shared_file() as shared:
        inherited = theirs.fileno(), shared.fileno()
        environment = {**os.environ, _CONNECTION: ",".join(map(str, inherited))}
        for each in inherited:
            os.set_inheritable(each, True)
        sys.stderr.flush()
        child = subprocess.Popen(words, executable=executable, env=environment, close_fds=False)
        theirs.close()
        session = Session(Program(ours), executable, shared.fileno(), options, lambda: child.poll() is not None)
        try:
            with _signals_passed_to(child):
                with_deep_stack(session.serve)
                return child.wait(), session
        finally:
            child.kill()


def _shared_file() -> IO[bytes]:
    if sys.platform == "linux":
        return open(os.memfd_create("cuda-lint"), "r+b", buffering=0)
    return tempfile.TemporaryFile()


@contextmanager
def _signals_passed_to(child: subprocess.Popen[bytes]) -> Iterator[None]:
    """The program decides what a signal means. One that comes after its end is for us."""

    def pass_on(number: int, frame: FrameType | None) -> None:
        if child.poll() is not None and has_signalled:
            raise KeyboardInterrupt
        has_signalled.append(number)
        child.send_signal(number)

    has_signalled: list[int] = []
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, pass_on))
        yield
