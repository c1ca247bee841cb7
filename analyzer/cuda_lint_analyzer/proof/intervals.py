"""Pairs the shared accesses that can fall in one barrier interval, across branches and across the trips of loops.

A stretch of code is summed up by the accesses before its first barrier, those after its last, and the condition under
which it runs no barrier at all. Barriers are taken to be proved convergent already.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from cuda_lint_ir.structs import Struct

from ..lanes.records import Mode
from ..symbolic.memory import Space, Symbols
from ..terms import algebra
from ..terms.substitution import Substitution
from ..terms.term import Symbol, Term, Value, symbols_of
from ..trace.events import Access, Barrier, Event, Trips, flattened


class Occurrence(NamedTuple):
    """An access as one thread makes it on some trips of the loops around it."""

    access: Access
    offset: Value
    condition: Value
    value: Value | None  # that it writes, where that is known
    private: frozenset[Symbol]  # of loops with no barrier, in which two threads need not be on the same trip
    skips_barrier: bool = False  # its condition also says that a barrier on the way is not run

    def changed(self, change: Substitution) -> Occurrence:
        value = None if self.value is None else change(self.value)
        return self._replace(offset=change(self.offset), condition=change(self.condition), value=value)


class _Stretch(Struct, frozen=True):
    heads: list[Occurrence]
    tails: list[Occurrence]
    passes: Value  # it runs no barrier


def is_shared(event: Event) -> bool:
    return isinstance(event, Access) and event.size > 0 and bool(event.region) and event.region.space is Space.SHARED  # type: ignore[union-attr]


def may_race(one: Access, other: Access) -> bool:
    modes = {one.mode, other.mode}
    is_atomic = modes <= {Mode.ATOMIC, Mode.ATOMIC_READ}
    return one.region is other.region and max(modes) >= Mode.WRITE and not is_atomic


class Pairing:
    """`counts` tells which barriers order the two threads in question, and `judge` is given each pair."""

    def __init__(
        self, symbols: Symbols, counts: Callable[[Barrier], bool], judge: Callable[[Occurrence, Occurrence], None]
    ) -> None:
        self._symbols = symbols
        self._counts = counts
        self._judge = judge

    def run(self, events: Sequence[Event]) -> None:
        self._stretch(events)

    def _stretch(self, events: Sequence[Event]) -> _Stretch:
        heads: dict[object, Occurrence] = {}
        tails: dict[object, Occurrence] = {}
        passes: Value = 1
        for part in self._parts(events, frozenset()):
            if isinstance(part, Occurrence):
                if _key(part) not in tails:
                    tails[_key(part)] = part
                    self._pair(tails.values(), [part])
                heads |= _keyed(_skipping([part], passes))
                continue
            self._pair(tails.values(), part.heads)
            heads |= _keyed(_skipping(part.heads, passes))
            tails = _keyed([*_skipping(tails.values(), part.passes), *part.tails])
            passes = algebra.both([passes, part.passes])
        return _Stretch(list(heads.values()), list(tails.values()), passes)

    def _parts(self, events: Sequence[Event], private: frozenset[Symbol]) -> Iterator[Occurrence | _Stretch]:
        for event in events:
            if isinstance(event, Barrier):
                if self._counts(event):
                    yield _Stretch([], [], algebra.negation(algebra.both(event.guard)))
            elif isinstance(event, Access):
                if is_shared(event) and (condition := algebra.both(event.conditions)):
                    own = private and private & symbols_of([event.offset, condition, event.value])
                    yield Occurrence(event, event.offset, condition, event.value, own)
            elif any(isinstance(each, Barrier) and self._counts(each) for each in flattened(event.events)):
                yield self._loop(event)
            else:
                yield from self._parts(event.events, private | {event.trip, *event.own})

    def _pair(self, earlier: Iterable[Occurrence], later: Sequence[Occurrence]) -> None:
        for one in earlier:
            for other in later:
                if may_race(one.access, other.access):
                    self._judge(one, other)

    def _loop(self, loop: Trips) -> _Stretch:
        first_made = len(self._symbols.made)
        body, trip = self._stretch(loop.events), loop.trip
        ends = [*body.heads, *body.tails]
        used = symbols_of([body.passes, *loop.staying, *(each for end in ends for each in end[1:4])])
        private = frozenset().union(*(each.private for each in ends))
        own = [each for each in (*loop.own, *self._symbols.made[first_made:]) if each in used and each not in private]

        def on_trip(number: Value) -> Substitution:
            return Substitution({trip: number} | {each: self._symbols.like(each) for each in own})

        def moved(occurrences: Iterable[Occurrence], number: Value, *conditions: Value) -> list[Occurrence]:
            change = on_trip(number)
            return list(_skipping((each.changed(change) for each in occurrences), algebra.both(conditions)))

        following = algebra.add(trip, 1)
        passes_next, passes_first = on_trip(following)(body.passes), on_trip(0)(body.passes)
        self._pair(body.tails, moved(body.heads, following))
        heads = moved(body.heads, 0)
        if algebra.both([*loop.guard, *loop.staying, body.passes]):  # a whole trip may go by with no barrier
            later = self._symbols.like(trip)
            passes_previous = on_trip(algebra.add(later, -1))(body.passes)
            self._pair(
                body.tails, moved(body.heads, later, algebra.less(following, later), passes_next, passes_previous)
            )
            heads += moved(body.heads, later, algebra.less(0, later), passes_first, passes_previous)
        is_last = algebra.either([algebra.negation(algebra.both(loop.staying)), passes_next])
        return _Stretch(heads, list(_provided(body.tails, is_last)), passes_first)


def _key(occurrence: Occurrence) -> tuple[object, ...]:
    access = occurrence.access
    return access.region, access.mode, access.size, *occurrence[1:5]


def _keyed(occurrences: Iterable[Occurrence]) -> dict[object, Occurrence]:
    return {_key(each): each for each in occurrences}


def _skipping(occurrences: Iterable[Occurrence], passes: Value) -> Iterator[Occurrence]:
    return _provided(occurrences, passes, skips_barrier=True)


def _provided(occurrences: Iterable[Occurrence], condition: Value, skips_barrier: bool = False) -> Iterator[Occurrence]:
    for each in occurrences if condition else ():
        if each.condition and not isinstance(condition, Term):
            yield each
        elif both := algebra.both([each.condition, condition]):
            skips = each.skips_barrier or (skips_barrier and both is not each.condition)
            yield each._replace(condition=both, skips_barrier=skips)
