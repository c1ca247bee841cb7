"""Finds races between streams: two operations touch the same bytes, and nothing orders them.

Work runs as it is issued, so the order that it happened in says nothing. Vector clocks say what the program's own
synchronisation guarantees. An access is kept until the host has waited for it, since all later work then follows it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuda_lint_ir.findings import Evidence, Finding, Related, Severity
from cuda_lint_ir.launch import BufferState
from cuda_lint_ir.source import Location, Site, user_spans
from cuda_lint_ir.structs import Struct
from cuda_lint_simulator.memory import Allocation, Footprint

from .connection import Stack
from .reporter import Reporter

RULE = "stream-race"
MOST_PENDING = 256  # accesses for each allocation; a loop that never waits would pile them up without end

Clock = dict[int, int]
"""For each timeline, such as a stream, the time of its latest operation that is known to be over."""


def join(clock: Clock, other: Clock) -> None:
    clock.update({line: time for line, time in other.items() if time > clock.get(line, 0)})


class Access(Struct):
    """The bytes of one allocation that an operation read, or wrote."""

    footprint: Footprint
    element: Callable[[int], str] | None = None  # names the bytes at an offset, as a kernel's source would
    has_fences: bool = False

    @staticmethod
    def of_range(allocation: Allocation, start: int, end: int, writes: bool) -> Access:
        return Access.of_rows(allocation, np.array([start]), end - start, writes)

    @staticmethod
    def of_rows(allocation: Allocation, starts: NDArray[np.int64], width: int, writes: bool) -> Access:
        return Access(Footprint(allocation, starts, starts + width, writes))


class Operation(NamedTuple):
    """Work for a stream, or for a node of a graph."""

    name: str  # for messages: "the kernel sum", "the copy"
    stack: Stack  # of the call that issued it
    perform: Callable[[], Sequence[Access]]
    kernel: str = ""
    signals_host: bool = False  # it may tell the host that it has run, in a way that we do not see


class Pending(Struct):
    """An access that the host has not waited for."""

    access: Access
    operation: Operation
    line: int
    time: int
    pages: NDArray[np.bool_] | None = None  # the guard keeps its work here

    def is_before(self, clock: Clock) -> bool:
        return clock.get(self.line, 0) >= self.time


class Races:
    def __init__(self, reporter: Reporter) -> None:
        self.pending: dict[Allocation, list[Pending]] = {}
        self._reporter = reporter

    def check(self, operation: Operation, accesses: Sequence[Access], line: int, clock: Clock) -> None:
        """For an operation that has just run. Where it has read another kernel's flag, its clock learns that."""
        made = [Pending(each, operation, line, clock[line]) for each in accesses]
        for later, earlier, _ in list(self._conflicts(made, clock)):
            if (
                earlier.access.has_fences
                and earlier.access.footprint.synchronizes
                and later.access.footprint.synchronizes
            ):
                join(clock, {earlier.line: earlier.time})
        for later, earlier, offset in self._conflicts(made, clock):
            if not (earlier.access.footprint.synchronizes and later.access.footprint.synchronizes):
                self._report(later, earlier, offset)
        for each in made:
            # What races with an access also races with a later one like it.
            footprint = each.access.footprint
            others = self.pending.get(footprint.allocation, [])
            kept = [old for old in others if not (old.is_before(clock) and old.access.footprint.is_like(footprint))]
            self.pending[footprint.allocation] = [*kept[-MOST_PENDING:], each]

    def _conflicts(self, made: Sequence[Pending], clock: Clock) -> Iterator[tuple[Pending, Pending, int]]:
        for later in made:
            own = later.access.footprint
            for earlier in self.pending.get(own.allocation, ()):
                other = earlier.access.footprint
                may_conflict = (own.writes or other.writes) and not earlier.is_before(clock)
                if may_conflict and (offset := own.first_shared(other)) is not None:
                    yield later, earlier, offset

    def forget_before(self, host: Clock) -> None:
        kept = ((key, [each for each in old if not each.is_before(host)]) for key, old in self.pending.items())
        self.pending = {key: left for key, left in kept if left and key.state is not BufferState.FREED}

    def _report(self, later: Pending, earlier: Pending, offset: int) -> None:
        if not self._reporter.is_new(RULE, later.operation.stack, earlier.operation.stack):
            return
        message = (
            f"{later.operation.name} {_verb(later)} {element(offset, later, earlier)} while "
            f"{earlier.operation.name} {_verb(earlier)} it in another stream, with nothing to order them"
        )
        help = "put both in one stream, or have the later stream wait for an event that the earlier one records"
        first, *others = [*self.places(later, offset), *self.places(earlier, offset)]
        kernel = later.operation.kernel or earlier.operation.kernel
        self._reporter.report(
            Finding(
                RULE,
                Severity.ERROR,
                first.location,
                kernel,
                message,
                Evidence.SIMULATED,
                first.message,
                tuple(others),
                help=help,
            )
        )

    def places(self, pending: Pending, offset: int) -> list[Related]:
        """Where an access stands: in its kernel and at the launch, or at the call."""
        label, stack = f"{pending.operation.name} {_verb(pending)} here", pending.operation.stack
        if inside := _location(pending.access.footprint.site_at(offset)):
            return [Related(inside, label), *self._reporter.context(stack, "launched here")]
        return [Related(self._reporter.place(stack), label)]


def element(offset: int, *accesses: Pending) -> str:
    named = next(filter(None, (each.access.element for each in accesses)), None)
    return named(offset) if named else f"byte {offset:,} of an allocation"


def _verb(pending: Pending) -> str:
    return "writes" if pending.access.footprint.writes else "reads"


def _location(site: Site) -> Location | None:
    return None if not site or (span := user_spans(site)[-1]).source.is_library else span.location
