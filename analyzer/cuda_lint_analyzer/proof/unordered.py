"""Finds the races that a trace shows by itself, in code that no run may get to.

A failed proof is no finding, since it mostly fails on a value that was lost track of. These races rest on none: two
warps meet at addresses that follow from their indices, and no barrier stands between, not even a conditional one. All
that is taken on trust is that the code can run.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct

from ..lanes.records import Mode
from ..launches.sites import relevant
from ..terms import algebra
from ..terms.evaluation import Numbers
from ..terms.substitution import Substitution, first_trips
from ..terms.term import DATA, FORGOTTEN, THREAD, Symbol, Term, Value, in_order, origins_of, symbols_of
from ..trace.events import Access, Event, Trace, Trips
from ..trace.spread import UNIFORM
from .intervals import Occurrence, Pairing
from .solver import Solver, Undecided

_UNKNOWN = DATA | FORGOTTEN
_MODES = (Mode.READ, Mode.WRITE), (Mode.READ, Mode.ATOMIC), (Mode.ATOMIC, Mode.WRITE)
_MOST_PAIRS = 2000  # of one trace that are looked at closely
_MOST_QUESTIONS = 8  # to the solver, for one trace


class UnorderedPair(Struct, frozen=True):
    trace: Trace
    read: Access  # or an atomic, beside a plain write
    write: Access
    reader: int  # a thread's rank, like the next
    writer: int


class _Side(Struct, frozen=True):
    """An access on the first trips of its loops."""

    offset: Value
    conditions: tuple[Value, ...]
    starts: Numbers  # for each lane; negative where its index alone keeps it out


def unordered_pairs(trace: Trace, solver: Solver, is_judged: Callable[[set[Span]], bool]) -> list[UnorderedPair]:
    """One for each two places that the runs have not judged.

    There are none for a made-up block with made-up template sizes, which need not fit.
    """
    site = trace.site
    if trace.gaps or (site.is_made_up and site.kernel.is_guessed) or not trace.spread.lanes:
        return []
    if trace.flags or _has_spin_loop(trace.events):  # its threads may order themselves
        return []
    search = _Search(trace, solver, is_judged)
    Pairing(trace.symbols, lambda barrier: not barrier.is_warp_wide, search.judge).run(trace.events)
    return list(search.found.values())


def _has_spin_loop(events: Sequence[Event]) -> bool:
    """One with no count and no barrier that uses an atomic, as taking a lock does."""
    for loop in (each for each in events if isinstance(each, Trips)):
        inner = [each for each in loop.events if not isinstance(each, Trips)]
        is_open = loop.trip.limit is None and all(isinstance(each, Access) for each in inner)
        has_atomic = any(isinstance(each, Access) and each.mode & Mode.ATOMIC_READ for each in inner)
        if (is_open and has_atomic) or _has_spin_loop(loop.events):
            return True
    return False


class _Search:
    def __init__(self, trace: Trace, solver: Solver, is_judged: Callable[[set[Span]], bool]) -> None:
        self.found: dict[tuple[Span, Span], UnorderedPair] = {}
        self._trace = trace
        self._solver = solver
        self._is_judged = cache(lambda places: is_judged({*places}))
        self._sides: dict[tuple[Value, Value], _Side | None] = {}
        self._pairs = self._questions = 0

    def judge(self, one: Occurrence, other: Occurrence) -> None:
        read, write = (one, other) if (one.access.mode, other.access.mode) in _MODES else (other, one)
        places = read.access.site[-1], write.access.site[-1]
        is_spent = self._pairs >= _MOST_PAIRS or self._questions >= _MOST_QUESTIONS
        if is_spent or places in self.found or not self._is_plain(read, write) or self._is_judged(places):
            return
        self._pairs += 1
        reading, writing = self._side(read), self._side(write)
        ranks = reading and writing and _meeting(reading.starts, read.access.size, writing.starts, write.access.size)
        if reading and writing and ranks and self._may_happen(read.access, reading, write.access, writing, ranks):
            self.found[places] = UnorderedPair(self._trace, read.access, write.access, *ranks)

    def _is_plain(self, read: Occurrence, write: Occurrence) -> bool:
        """Two unknown conditions may exclude each other, and a writer's own data may keep it from this element."""
        modes = read.access.mode, write.access.mode
        if modes not in _MODES or read.skips_barrier or write.skips_barrier:
            return False
        mine, theirs = ({test for test in each.access.guard if test.origins & _UNKNOWN} for each in (read, write))
        is_nested = mine <= theirs or theirs <= mine
        is_tally = write.access.mode is Mode.ATOMIC and not origins_of(write.offset)  # all threads aim at one word
        if not is_nested or any(each.spread != UNIFORM for each in symbols_of(mine & theirs if is_tally else theirs)):
            return False
        offsets = write.offset, 0 if self._is_lookup(read) else read.offset
        return not origins_of(*map(first_trips(offsets), offsets)) & ~THREAD

    def _is_lookup(self, read: Occurrence) -> bool:
        """The whole block computes one index into an array, or each thread loads its own. Either may be 0."""
        if self._trace.spread(read.offset) == UNIFORM and read.access.region and read.access.region.shape:
            return True
        loaded = {each: 0 for each in symbols_of([read.offset]) if each.origins == DATA}
        return bool(loaded) and not isinstance(Substitution(loaded)(read.offset), Term)

    def _side(self, occurrence: Occurrence) -> _Side | None:
        """None if it does not happen on those trips. A lookup is first tried at index 0."""
        key = occurrence.offset, occurrence.condition
        if key not in self._sides:
            first = first_trips(key)
            offset, conditions = first(key[0]), first.conditions(algebra.conjuncts(key[1]))
            start = Substitution({each: 0 for each in symbols_of([offset]) if each.origins != THREAD})(offset)
            lanes = self._trace.spread.lanes
            assert lanes
            passes = lanes.holds(each for each in conditions if origins_of(each) == THREAD)
            starts = np.broadcast_to(np.where(passes, lanes(start), -1), self._trace.spread.threads)
            self._sides[key] = _Side(offset, conditions, starts) if all(conditions) else None
        return self._sides[key]

    def _may_happen(self, read: Access, reading: _Side, write: Access, writing: _Side, ranks: tuple[int, int]) -> bool:
        self._questions += 1
        reader, writer = (self._as_thread(*each) for each in zip((reading, writing), ranks, strict=True))
        distance = algebra.subtract(reader(reading.offset), writer(writing.offset))
        conditions = [algebra.less(distance, write.size), algebra.less(-read.size, distance)]
        conditions.append(algebra.less(max(ranks), self._trace.site.threads))
        conditions += (*reader.conditions(reading.conditions), *writer.conditions(writing.conditions))
        if not isinstance(whole := algebra.both(conditions), Term):
            return bool(whole)
        limits = [algebra.less(each, each.limit) for each in in_order(whole.symbols) if each.limit is not None]
        try:
            host = relevant(self._trace.site.conditions, whole.symbols)
            return self._solver.model_of([whole, *limits, *host]) is not None
        except Undecided:  # as on products of sizes; two conditions that exclude each other it sees at once
            return True

    def _as_thread(self, side: _Side, rank: int) -> Substitution:
        trace = self._trace
        position = trace.spread.largest.position(rank)
        values: dict[Symbol, Value] = {
            each: trace.symbols.like(each) for each in in_order(symbols_of(side.conditions)) if each.spread != UNIFORM
        }
        values |= {index: at for index, at in zip(trace.thread, position, strict=True) if isinstance(index, Symbol)}
        return Substitution(values)


def _meeting(reads: Numbers, read_size: int, writes: Numbers, write_size: int) -> tuple[int, int] | None:
    """The first reader and writer in different warps that touch the same bytes."""
    readers, writers = np.flatnonzero(reads >= 0)[:, None], np.flatnonzero(writes >= 0)
    distance = reads[readers] - writes[writers]
    meets = (-read_size < distance) & (distance < write_size) & (readers // WARP_SIZE != writers // WARP_SIZE)
    if not meets.any():
        return None
    reader, writer = np.unravel_index(meets.argmax(), meets.shape)
    return int(readers[reader, 0]), int(writers[writer])
