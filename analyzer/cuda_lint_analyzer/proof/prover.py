"""Asks the three questions of one trace, and gives a counterexample for each that cannot be settled."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from enum import Enum
from functools import partial

from cuda_lint_ir.devices import Device
from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.source import Site, Span, user_spans
from cuda_lint_ir.structs import Struct

from ..launches.sites import relevant
from ..search import concrete
from ..terms import algebra
from ..terms.substitution import Substitution
from ..terms.term import BLOCK, DATA, DEVICE, THREAD, Symbol, Term, Value, bounds, in_order, origins_of, symbols_of
from ..trace.events import Access, Barrier, Event, Trace, Trips, flattened
from ..trace.spread import BY_WARP, UNIFORM
from . import lanes
from .intervals import Occurrence, Pairing, is_shared, may_race
from .lanes import Rivals
from .solver import Solver, Undecided

EXITS_COUNT = "a thread that has exited counts as having reached each barrier"

_TOO_HARD = "a question that the solver could not settle within its budget"
_MOST_EFFORT = 4_000_000  # of the solver, for all the launches of a kernel: about two seconds
_MOST_PAIRS = 20_000  # of accesses, for one trace
_MOST_COUNTEREXAMPLES = 3


class Fault(Enum):
    DIVERGENCE = "that some threads may miss the barrier on line {0}"
    EXIT = "that some threads may exit before the barrier on line {0}"
    OVERRUN = "that the shared access on line {0} may be out of bounds"
    RACE = "that the shared accesses on lines {0} and {1} may race"


class Counterexample(Struct, frozen=True):
    """Conditions that the solver found able to hold, and under which there would be a fault."""

    fault: Fault
    sites: tuple[Site, ...]
    conditions: tuple[Value, ...]
    addresses: frozenset[Symbol]  # the symbols that decide where the accesses go
    is_undecided: bool = False  # it could tell neither way; with the host's values filled in, it most often can

    @property
    def reason(self) -> str:
        if self.is_undecided:
            return _TOO_HARD
        lines = sorted(user_spans(each)[-1].line for each in self.sites)
        text = self.fault.value.format(*lines).replace(f"lines {lines[0]} and {lines[0]} ", f"line {lines[0]} ")
        return f"it could not be ruled out {text}"


class Verdict(Struct, frozen=True):
    reason: str = ""  # why there is no proof; empty if there is one
    counterexamples: Sequence[Counterexample] = ()
    assumptions: Sequence[str] = ()


class _GiveUp(Exception):
    """The message says why."""


Shown = Collection[tuple[Fault, frozenset[Span]]]
"""The faults that runs have shown, with their places. The solver is not asked about them."""


def prove(trace: Trace, device: Device, solver: Solver, shown: Shown) -> Verdict:
    if trace.gaps:
        what, site = trace.gaps[0]
        return Verdict(f"{what} (line {user_spans(site)[-1].line})")
    prover = _Prover(trace, device, solver, shown)
    try:
        prover.run()
    except _GiveUp as error:
        if not prover.found:
            return Verdict(str(error))
    found = list(prover.found.values())
    if found:
        return Verdict(found[0].reason, [*found, *prover.exits])
    return Verdict("", prover.exits, [*trace.assumptions, *prover.assumptions])


class _Prover:
    def __init__(self, trace: Trace, device: Device, solver: Solver, shown: Shown) -> None:
        self.found: dict[frozenset[Site], Counterexample] = {}
        self.exits: list[Counterexample] = []  # these stand in no proof's way
        self.assumptions: dict[str, None] = {}
        self._trace = trace
        self._device = device
        self._solver = solver
        self._shown = shown
        self._given = tuple(part for each in concrete.validity(trace.site, device) for part in algebra.conjuncts(each))
        self._twins: dict[Symbol, Symbol] = {}  # the second thread's own symbols
        self._answers: dict[object, bool | None] = {}
        self._collisions: dict[object, bool] = {}
        self._pairs = 0
        (x, y, z), (width, height, _) = trace.thread, trace.site.block
        self._rank = algebra.add(x, algebra.multiply(width, algebra.add(y, algebra.multiply(height, z))))
        # The rank then holds a product, of which the solver has to be told that it is in range, and each thread's own.
        self._has_open_rows = isinstance(width, Term) and isinstance(y, Term)

    def run(self) -> None:
        events = list(flattened(self._trace.events))
        barriers = [each for each in events if isinstance(each, Barrier)]
        ends = list(_ends_of_trips(self._trace.events))
        for barrier in (
            each for each in dict.fromkeys((*barriers, *(end for _, end in ends))) if not each.is_warp_wide
        ):
            self._check_convergence(barrier)
        if self.found:
            return
        shared = [each for each in events if isinstance(each, Access) and is_shared(each)]
        parted = {each for each, end in ends if not self._is_warp_uniform(end)}
        by_warp = [
            each for each in barriers if each.is_warp_wide and each not in parted and self._is_warp_uniform(each)
        ]
        for rivals in (Rivals.IN_TWO_WARPS, Rivals.IN_ONE_WARP) if by_warp else (Rivals.ANY,):
            counts = partial(_orders, set(by_warp) if rivals is Rivals.IN_ONE_WARP else set())
            Pairing(self._trace.symbols, counts, partial(self._check_pair, rivals)).run(self._trace.events)
        if any(each.is_async for each in shared):
            self._check_copies_in_flight()
        for access in {(each.region, each.offset, each.size, each.conditions): each for each in shared}.values():
            self._check_bounds(access)

    def _is_warp_uniform(self, barrier: Barrier) -> bool:
        spread = self._trace.spread
        return spread.has_known_warps and all(spread(each) <= BY_WARP for each in barrier.guard)

    def _check_convergence(self, barrier: Barrier) -> None:
        varying = [each for each in barrier.guard if self._trace.spread(each) != UNIFORM]
        if varying:
            other = self._other_thread([*barrier.guard, barrier.exited], _privacy(UNIFORM, frozenset()))
            parted = algebra.negation(algebra.both(map(other, varying)))
            conditions = (*barrier.guard, *barrier.facts, parted, algebra.negation(other(barrier.exited)))
            if barrier.exited:
                self.assumptions[EXITS_COUNT] = None
            if origins_of(barrier.exited) & DATA and not self.exits:  # the runs find the others by themselves
                left = self._with_background((*barrier.guard, *barrier.facts, other(barrier.exited)))
                self.exits.append(Counterexample(Fault.EXIT, (barrier.site,), left, frozenset()))
            self._refute(Fault.DIVERGENCE, (barrier.site,), conditions, ())

    def _check_bounds(self, access: Access) -> None:
        assert access.region
        size = access.region.size
        if size is None:
            self.assumptions["the launch gives enough dynamic shared memory"] = None
        after = 0 if size is None else algebra.less(size, algebra.add(access.offset, access.size))
        for outside in (algebra.less(access.offset, 0), after):
            if outside and lanes.may_hold(self._trace, outside, access.conditions):
                self._refute(Fault.OVERRUN, (access.site,), (*access.conditions, outside), (access.offset,))

    def _check_pair(self, rivals: Rivals, one: Occurrence, other: Occurrence, between: Value = 1) -> None:
        """`between` is a condition on the symbols that the two threads share."""
        sites, sizes = (one.access.site, other.access.site), (one.access.size, other.access.size)
        (low, high), (least, most) = bounds(one.offset), bounds(other.offset)
        if high + sizes[0] <= least or most + sizes[1] <= low or self._is_found(Fault.RACE, sites):
            return
        self._pairs += 1
        if self._pairs > _MOST_PAIRS:
            raise _GiveUp(f"more than {_MOST_PAIRS:,} pairs of shared accesses")
        if one.value is not None and (one.value, one.access.mode, sizes[0]) == (
            other.value,
            other.access.mode,
            sizes[1],
        ):
            stored = symbols_of([one.value])
            if not any(map(_privacy(UNIFORM, one.private | other.private), stored)):
                return
            if not any(map(_privacy(BY_WARP, one.private | other.private), stored)):  # the lanes of a warp agree
                if rivals is Rivals.IN_ONE_WARP:
                    return
                rivals = Rivals.IN_TWO_WARPS
        is_private = _privacy(BY_WARP if rivals is Rivals.IN_ONE_WARP else UNIFORM, one.private | other.private)
        mine, theirs = algebra.conjuncts(one.condition), algebra.conjuncts(other.condition)
        common = [each for each in (*mine, *theirs) if not any(map(is_private, each.symbols))]
        if not (common_condition := algebra.both([*common, between])):
            return
        sides = (one.offset, sizes[0], mine), (other.offset, sizes[1], theirs)
        if not lanes.may_collide(self._trace, sides, is_private, rivals, self._collisions):
            return
        (own, shared), (their_own, their_shared) = (lanes.split(each.offset, is_private) for each in (one, other))
        apart = algebra.subtract(shared, their_shared)
        (low, high), (least, most) = bounds(own), bounds(their_own)
        near = algebra.less(least - high - sizes[0], apart), algebra.less(apart, most - low + sizes[1])
        bearing = relevant(algebra.conjuncts(common_condition), symbols_of([*near, between]))
        if self._answer((*bearing, between, *near), is_quick=True) is False:
            return
        second = self._other_thread([other.offset, *theirs, *self._trace.thread], is_private)
        between = self._other_thread([between], other.private.__contains__)(between)
        offset = second(other.offset)
        overlap = (
            algebra.less(one.offset, algebra.add(offset, sizes[1])),
            algebra.less(offset, algebra.add(one.offset, sizes[0])),
        )
        conditions = (*mine, *second.conditions(theirs), between, *overlap, self._are_rivals(rivals, second))
        self._refute(Fault.RACE, sites, conditions, (apart, own, their_own))

    def _are_rivals(self, rivals: Rivals, second: Substitution) -> Value:
        thread, rank = self._trace.thread, self._rank
        differ = algebra.negation(algebra.both(algebra.equal(each, second(each)) for each in thread))
        if self._has_open_rows:
            differ = algebra.both([differ, algebra.negation(algebra.equal(rank, second(rank)))])
        together = algebra.equal(*(algebra.floor_divide(each, WARP_SIZE) for each in (rank, second(rank))))
        return {
            Rivals.ANY: differ,
            Rivals.IN_ONE_WARP: algebra.both([differ, together]),
            Rivals.IN_TWO_WARPS: algebra.negation(together),
            Rivals.EVEN_THE_SAME: 1,
        }[rivals]

    def _check_copies_in_flight(self) -> None:
        """An asynchronous write conflicts with every later access, barriers or not, until it has been awaited."""
        placed = list(_placed(self._trace.events, ()))
        if any(self._trace.spread(count) != UNIFORM for access, _ in placed for count in access.copies):
            raise _GiveUp("threads that commit or await different numbers of asynchronous copies")
        renamed: dict[Symbol, Value] = {}
        for loop in dict.fromkeys(loop for _, loops in placed for loop in loops):
            renamed |= {each: self._trace.symbols.like(each) for each in (loop.trip, *loop.own)}
        later = Substitution(renamed)
        for at, (copy, loops) in enumerate(placed):
            for other_at, (access, others) in enumerate(placed if copy.is_async else ()):
                if may_race(copy, access):
                    is_after: Value = int(other_at > at)
                    common = [each for each in loops if each in others]
                    if (
                        at == other_at
                        and common
                        and lanes.is_one_to_one(self._trace, copy.offset, copy.size, [common[-1].trip])
                    ):
                        common.pop()  # the trips of its innermost loop fill a tile, each its own part
                    for loop in reversed(common):
                        same, beyond = (test(loop.trip, later(loop.trip)) for test in (algebra.equal, algebra.less))
                        is_after = algebra.either([beyond, algebra.both([same, is_after])])
                    first, second = _occurrence(copy, loops), _occurrence(access, others).changed(later)
                    second = second._replace(private=symbols_of(map(later, second.private)))
                    for rivals, count in (
                        (Rivals.ANY, access.copies.published),
                        (Rivals.EVEN_THE_SAME, access.copies.awaited),
                    ):
                        if in_flight := algebra.both([is_after, algebra.at_most(later(count), copy.copies.committed)]):
                            self._check_pair(rivals, first._replace(value=None), second, in_flight)

    def _other_thread(self, values: Sequence[Value], is_private: Callable[[Symbol], bool]) -> Substitution:
        own = [each for each in in_order(symbols_of(values)) if is_private(each)]
        for symbol in (each for each in own if each not in self._twins):
            self._twins[symbol] = self._trace.symbols.like(symbol)
            self._twins[symbol].limit = symbol.limit if symbol.origins == THREAD else None
        return Substitution({each: self._twins[each] for each in own})

    def _refute(
        self, fault: Fault, sites: tuple[Site, ...], conditions: Sequence[Value], addresses: Sequence[Value]
    ) -> None:
        if not (whole := algebra.both(conditions)) or self._is_found(fault, sites):
            return
        complete = self._with_background(conditions)
        core = symbols_of([*addresses, *self._trace.site.block, *self._trace.thread, self._trace.site.shared_bytes])
        core |= {self._twins[each] for each in core if each in self._twins}
        near = [
            each for each in (*algebra.conjuncts(whole), *complete[len(conditions) :]) if symbols_of([each]) <= core
        ]
        if (
            fault is Fault.RACE and self._answer(near, is_quick=True) is False
        ):  # the other instances most often ask the same
            return
        if (answer := self._answer(conditions)) is not False:
            self._add(Counterexample(fault, sites, complete, symbols_of(addresses), answer is None))

    def _is_found(self, fault: Fault, sites: tuple[Site, ...]) -> bool:
        if self._shown and (fault, frozenset(each[-1] for each in sites)) in self._shown:
            self._add(Counterexample(fault, sites, (), frozenset()))
        return frozenset(sites) in self.found

    def _add(self, counterexample: Counterexample) -> None:
        self.found.setdefault(frozenset(counterexample.sites), counterexample)
        if len(self.found) >= _MOST_COUNTEREXAMPLES or counterexample.is_undecided:
            raise _GiveUp

    def _answer(self, conditions: Sequence[Value], is_quick: bool = False) -> bool | None:
        """Whether they can hold together. None where the solver cannot tell. `is_quick` is for a mere filter."""
        whole = algebra.both(conditions)
        if not isinstance(whole, Term):
            return bool(whole)
        if (whole, is_quick) not in self._answers:
            if self._solver.effort > _MOST_EFFORT:
                raise _GiveUp("more work for the solver than the limit")
            self._answers[whole, is_quick] = self._solve(algebra.conjuncts(whole), is_quick)
        return self._answers[whole, is_quick]

    def _solve(self, conditions: Sequence[Term], is_quick: bool) -> bool | None:
        try:
            asked = conditions if is_quick else self._with_background(conditions)
            return self._solver.model_of(asked, is_quick) is not None
        except Undecided:
            return None

    def _with_background(self, conditions: Sequence[Value]) -> tuple[Value, ...]:
        """Adds what holds of the symbols anyway: the ranges of the indices, and the host's conditions."""
        ranges = [
            algebra.less(each, each.limit)
            for each in in_order(symbols_of(conditions))
            if each.limit is not None and each.origins & (THREAD | BLOCK)
        ]
        if self._has_open_rows:
            ranks = self._rank, Substitution(self._twins)(self._rank)
            used = (each for each in ranks if symbols_of([each]) <= symbols_of(conditions))
            ranges += (
                algebra.both([algebra.at_most(0, each), algebra.less(each, self._trace.site.threads)]) for each in used
            )
        host = relevant((*self._trace.site.conditions, *self._given), symbols_of([*conditions, *ranges]))
        asked = [each for each in in_order(symbols_of([*conditions, *ranges, *host])) if each.origins & DEVICE]
        shaping = [
            each for each in asked if each in symbols_of([*self._trace.site.block, self._trace.site.shared_bytes])
        ]
        if shaping:
            self.assumptions[f"the target is {self._device.name}"] = None
        return *conditions, *ranges, *host, *(algebra.equal(each, each.default or 0) for each in shaping)


def _ends_of_trips(events: Sequence[Event]) -> Iterator[tuple[Barrier, Barrier]]:
    """Each barrier in a loop, with a stand-in where the next trip starts: threads that part there miss it next time."""
    for loop in (each for each in events if isinstance(each, Trips)):
        yield from _ends_of_trips(loop.events)
        going_on = algebra.both(loop.staying)
        guard = (*loop.guard, *algebra.conjuncts(going_on))
        inner = {each.is_warp_wide: each for each in flattened(loop.events) if isinstance(each, Barrier)}
        ends = {kind: Barrier(each.site, guard, (), kind, loop.exited) for kind, each in inner.items()}
        for each in flattened(loop.events) if going_on else ():
            if isinstance(each, Barrier):
                yield each, ends[each.is_warp_wide]


def _orders(warp_barriers: set[Barrier], barrier: Barrier) -> bool:
    return not barrier.is_warp_wide or barrier in warp_barriers


def _privacy(level: int, of_loops: frozenset[Symbol]) -> Callable[[Symbol], bool]:
    """Tells the symbols that may have another value in the second thread."""
    return lambda symbol: symbol.origins == THREAD or symbol.spread > level or symbol in of_loops


def _placed(events: Sequence[Event], loops: tuple[Trips, ...]) -> Iterator[tuple[Access, tuple[Trips, ...]]]:
    """Each shared access, with the loops around it."""
    for event in events:
        if isinstance(event, Trips):
            yield from _placed(event.events, (*loops, event))
        elif isinstance(event, Access) and is_shared(event):
            yield event, loops


def _occurrence(access: Access, loops: Sequence[Trips]) -> Occurrence:
    """The trips of a loop that does not count copies are its own affair, so the lanes may try them all."""
    counting = symbols_of(access.copies)
    private = (
        each
        for loop in loops
        if not any(isinstance(each, Barrier) for each in flattened(loop.events))
        for each in (loop.trip, *loop.own)
    )
    return Occurrence(access, access.offset, algebra.both(access.conditions), None, frozenset(private) - counting)
