"""Runs loops on terms: trip by trip, or as one general trip whose number is a symbol.

For a general trip, each variable that the loop changes gets a closed form in the trip's number where it has one, and is
forgotten where it has none. The trip is run again until that guess holds for the next trip too.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.structs import replace

from ..terms import algebra
from ..terms.substitution import Substitution
from ..terms.term import DATA, FORGOTTEN, TRIP, Kind, Symbol, Term, Value, subterms, symbols_of
from . import recurrences
from .memory import Cell, Contents, Region, Space, only_target

if TYPE_CHECKING:
    from .executor import Executor, Slots

MOST_TRIPS = 1 << 31
_MOST_DOUBLINGS = 31  # of a 32-bit counter that does not wrap
_MOST_ROUNDS = 6  # of one general trip; what has not settled by then is forgotten wholesale
_OWN = TRIP | DATA | FORGOTTEN  # the origins of symbols that can differ from trip to trip
WIDEST_SPREAD = 2


class Progress(NamedTuple):
    trips: int  # that have run one by one
    steps: int  # that those took
    condition: Value | None  # of the next trip, where it can be told without running anything
    trips_left: Value | None  # where the loop counts towards a bound


class General(NamedTuple):
    """A general trip that has settled."""

    loop: ir.Loop
    trip: Symbol
    own: list[Symbol]  # the other symbols that differ from trip to trip
    staying: tuple[Value, ...]  # under which a path goes on to the next trip
    fact: Value  # what else holds on this trip, as the one before went on


class Precedent(NamedTuple):
    """How a loop's general trip last settled, by the names of the slots. It spares most rounds of the next.

    Without one, the rounds of nested loops multiply, and each instance of a template makes them all again.
    """

    steps: dict[str, int]  # what a trip adds to a count of the world's
    resets: dict[str, int]  # or what it sets one to
    cells: list[tuple[str, int, Scalar]]  # of which nothing is known
    scrambled: set[str]


class Place(NamedTuple):
    """A slot that holds a value, or a cell of a region's contents."""

    key: Hashable
    offset: int | None
    scalar: Scalar

    def read(self, slots: Slots) -> Value | None:
        held = slots.get(self.key)
        return held if self.offset is None or held is None else held.read(self.offset, self.scalar)


def run(executor: Executor, loop: ir.Loop) -> None:
    entry, mark, start, trips = executor.guard, len(executor.jumps), executor.steps, 0
    executor.open_loops.append(loop)
    while executor.is_alive:
        if not executor.world.unrolls(loop, Progress(trips, executor.steps - start, *_look_ahead(executor, loop))):
            executor.roundings += executor.world.round_counts()
            _GeneralTrip(executor, loop).run()
            break
        _trip(executor, loop)
        trips += 1
    executor.open_loops.pop()
    executor.arrive(loop.label, entry, mark)
    if executor.is_alive:
        executor.world.leave_loop()


def _trip(executor: Executor, loop: ir.Loop) -> Value:
    """Gives the loop's condition."""
    executor.steps += 1
    executor.run(loop.head)
    if not executor.is_alive:
        return 0
    holds = executor.condition(loop.condition, loop.span)
    executor.jump_unless(holds, loop.label)
    executor.run(loop.body)
    executor.run(loop.step)
    if executor.is_alive:
        executor.roundings += executor.world.round_counts()
    return holds


def _look_ahead(executor: Executor, loop: ir.Loop) -> tuple[Value | None, Value | None]:
    """The next trip's condition, and the number of trips that are left."""
    if loop.head:
        return (loop.condition.value if isinstance(loop.condition, ir.Const) else None), None
    with executor.peeking():
        holds = executor.condition(loop.condition)
        if not isinstance(holds, Term) and not holds:
            return 0, 0
        if not executor.structure.is_counted(loop):
            return holds, None
        trip, slots = Symbol("trip", -1, TRIP, 0, MOST_TRIPS), executor.slots
        executor.slots = slots | {place.key: form for place, form in _inductions(executor, loop, trip)}
        general, executor.slots = executor.evaluate(loop.condition), slots
    return holds, recurrences.trip_count(general, trip)


def _inductions(executor: Executor, loop: ir.Loop, trip: Symbol) -> Iterator[tuple[Place, Value]]:
    """The closed forms that the loop's text suggests."""
    for variable, step, scale in executor.structure.inductions(loop):
        if (first := executor.slots.get(variable)) is not None and isinstance(variable.shape, Leaf):
            with executor.peeking():
                stride = executor.evaluate(step)
            moved = algebra.multiply(
                recurrences.stride(executor.machine, stride, step.type, variable.shape.scalar), trip
            )
            form = executor.overflows.carry(algebra.add(first, moved, scale), (first, stride))
            yield Place(variable, None, variable.shape.scalar), form


class _GeneralTrip:
    def __init__(self, executor: Executor, loop: ir.Loop) -> None:
        self._executor, self._world, self._loop = executor, executor.world, loop
        self._entry, self._guard = executor.slots, executor.guard
        self._trip = executor.symbols.between(f"the trip of the loop on line {loop.span.line}", TRIP, 0, MOST_TRIPS)
        self._first_symbol = len(executor.symbols.made)
        self._suggested = dict(_inductions(executor, loop, self._trip))  # these are checked after each round
        self._derived: dict[Place, Value] = {}
        self._unknown: dict[Place, int] = {}  # each with its spread
        self._scrambled: dict[Region, None] = {}
        self._unbased: set[Place] = set()  # pointers that move from one region to another
        self._corrected: set[Place] = set()
        for variable in executor.structure.carried(loop, executor.stack[-1]):
            assert isinstance(variable.shape, Leaf)
            if (place := Place(variable, None, variable.shape.scalar)) not in self._suggested:
                self._forget(place)
        if precedent := executor.precedents.get(loop.span):
            self._follow(precedent)

    def _follow(self, precedent: Precedent) -> None:
        """A wrong form is dropped after a round, and to forget is always safe."""
        entry, trip = self._entry, self._trip
        forms = {key: algebra.add(entry[key], trip, step) for key, step in precedent.steps.items() if key in entry}
        for key in (each for each in precedent.resets if each in entry):
            forms[key] = algebra.choice(algebra.equal(trip, 0), entry[key], precedent.resets[key])
        self._suggested |= {Place(key, None, Scalar.I64): form for key, form in forms.items()}
        regions = {key.name: key for key in entry if type(key) is Region and key.name}
        self._scrambled = {region: None for name, region in regions.items() if name in precedent.scrambled}
        for name, offset, scalar in precedent.cells:
            if name in regions:
                self._forget(Place(regions[name], offset, scalar), WIDEST_SPREAD)

    def _precedent(self, head: Slots, end: Slots) -> Precedent:
        counts = [each.key for each in (*self._suggested, *self._derived) if isinstance(each.key, str)]
        resets = {key: end[key] for key in counts if isinstance(end[key], int)}
        steps = {key: algebra.subtract(end[key], head[key]) for key in counts if key not in resets}
        cells = [
            (key.name, offset, scalar)
            for (key, offset, scalar), spread in self._unknown.items()
            if type(key) is Region and key.space is Space.LOCAL and offset is not None and spread == WIDEST_SPREAD
        ]
        return Precedent(
            {key: step for key, step in steps.items() if isinstance(step, int)},
            resets,
            cells,
            {each.name for each in self._scrambled if each.space is Space.LOCAL},
        )

    def _forget(self, place: Place, spread: int = 0) -> None:
        first = place.read(self._entry)
        is_vague = first is None or (place.scalar.is_float and not self._executor.structure.has_barrier(self._loop))
        own = WIDEST_SPREAD if first is None or is_vague else self._world.spread(first)
        self._suggested.pop(place, None)
        self._unknown[place] = max(own, spread)

    def run(self) -> None:
        executor, jumps, may_derive = self._executor, len(self._executor.jumps), True
        roundings = executor.roundings
        for rounds in range(_MOST_ROUNDS + 1):
            executor.guard, executor.is_alive = self._guard, True
            mark, head = self._world.begin_trip(), self._head(is_last=rounds == _MOST_ROUNDS)
            executor.slots = head.copy()
            holds = _trip(executor, self._loop)
            if rounds == _MOST_ROUNDS or not executor.is_alive:
                break
            if self._holds_again(head, executor.slots):
                if executor.roundings > roundings and self._drop_stale_counts(executor.slots):
                    may_derive = True
                elif may_derive and self._derive(head, executor.slots, holds):
                    may_derive = False
                else:
                    executor.precedents[self._loop.span] = self._precedent(head, executor.slots)
                    break
            self._world.discard_trip(mark)
            del executor.jumps[jumps:]
        self._leave(mark, jumps, holds)

    def _head(self, is_last: bool) -> Slots:
        """The state at the start of the general trip."""
        slots = self._entry.copy()
        for place in [*self._unknown, *self._suggested, *self._derived] if is_last else ():
            self._forget(place, WIDEST_SPREAD)
            self._unbased.add(place)
        for region in [*self._scrambled, *(key for key in slots if is_last and type(key) is Region)]:
            assert isinstance(region, Region)
            slots[region] = Contents(
                {}, self._world.scrambled(region, slots.get(region) or self._world.initial(region))
            )
        unknown = {place: self._stand_in(place, spread) for place, spread in self._unknown.items()}
        for (key, offset, scalar), value in (self._suggested | self._derived | unknown).items():
            if offset is None:
                slots[key] = value
            elif isinstance(key, Region) and key not in self._scrambled:
                contents = slots.get(key) or self._world.initial(key)
                slots[key] = contents.written(offset, Cell(scalar, value), self._world.scrambled(key, contents))
        return slots

    def _stand_in(self, place: Place, spread: int) -> Value:
        first, name = place.read(self._entry), getattr(place.key, "name", "") or "a value"
        if place.scalar is Scalar.PTR and first is not None and place not in self._unbased:
            region, offset = only_target(first)
            if region:
                return algebra.add(region, self._world.forgotten(name, Scalar.I64, offset, spread))
        return self._world.forgotten(name, place.scalar, first, spread)

    def _holds_again(self, head: Slots, end: Slots) -> bool:
        """Whether the state after the trip is of the form that was taken before it. If not, that form is widened."""
        before = dict(self._unknown), len(self._scrambled), len(self._unbased), len(self._corrected)
        following = Substitution({self._trip: algebra.add(self._trip, 1)})
        for place, form in list(self._suggested.items()):
            if place.read(end) != following(form) and not self._correct(place, head, end):
                self._forget(place)
        for place in self._changed(head, end):
            if place in self._suggested or place in self._derived or (value := place.read(end)) is None:
                continue
            self._forget(place, max(self._world.spread(value), self._unknown.get(place, 0)))
            old = place.read(head) if place in before[0] and place.scalar is Scalar.PTR else None
            if old is not None and only_target(old)[0] is not only_target(value)[0]:
                self._unbased.add(place)
        return before == (self._unknown, len(self._scrambled), len(self._unbased), len(self._corrected))

    def _correct(self, place: Place, head: Slots, end: Slots) -> bool:
        """A count may move by another step than in its precedent, as in another instance. That is tried once."""
        key = place.key
        step = algebra.subtract(end[key], head[key]) if isinstance(key, str) and place not in self._corrected else None
        if isinstance(step, int):
            self._corrected.add(place)
            self._suggested[place] = algebra.add(self._entry[key], self._trip, step)
        return isinstance(step, int)

    def _drop_stale_counts(self, end: Slots) -> bool:
        """A count that the world has rounded need not come out the same in each round, as a variable does."""
        following = Substitution({self._trip: algebra.add(self._trip, 1)})
        counts = {place: form for place, form in self._derived.items() if isinstance(place.key, str)}
        stale = [place for place, form in counts.items() if place.read(end) != following(form)]
        for place in stale:
            del self._derived[place]
            self._forget(place)
        return bool(stale)

    def _changed(self, head: Slots, end: Slots) -> Iterator[Place]:
        for key, old in head.items():
            new = end.get(key)
            if new is old or new is None:
                continue
            if type(key) is Region:
                yield from self._changed_cells(key, old, new)
            elif type(key) is not ir.Variable:
                yield from [Place(key, None, Scalar.I64)] * (new != old)
            elif isinstance(key.shape, Leaf) and (place := Place(key, None, key.shape.scalar)) in self._unknown:
                yield place
        for key, new in end.items():
            if type(key) is Region and key not in head and key.space is not Space.LOCAL and not self._is_own(key):
                yield from self._changed_cells(key, self._world.initial(key), new)

    def _is_own(self, symbol: Symbol) -> bool:
        return symbol.number > self._trip.number

    def _changed_cells(self, region: Region, old: Contents, new: Contents) -> Iterator[Place]:
        if region in self._scrambled:
            return
        if new.rest != old.rest or not new.cells.keys() >= old.cells.keys():
            self._scrambled[region] = None
            return
        for offset, cell in new.cells.items():
            if cell != old.cells.get(offset):
                yield Place(region, offset, cell.scalar)

    def _derive(self, head: Slots, end: Slots, holds: Value) -> bool:
        """Looks for closed forms of what was forgotten, now that it is known how one trip changes each."""
        steps = {}
        for place in self._unknown:
            values = place.read(self._entry), place.read(head), place.read(end)
            is_temporary = isinstance(place.key, ir.Variable) and not place.key.name
            if None not in values and not place.scalar.is_float and not is_temporary:
                steps[place] = recurrences.Step(place.scalar, *values)  # type: ignore[arg-type]
        forms = recurrences.solve(self._executor.machine, steps, self._trip, self._own_symbols(), holds)
        for place, form in forms.items():
            self._derived[place] = self._executor.overflows.carry(form, (steps[place].first, steps[place].after))
            del self._unknown[place]
        return bool(forms)

    def _own_symbols(self) -> list[Symbol]:
        return [each for each in self._executor.symbols.made[self._first_symbol :] if each.origins & _OWN]

    def _leave(self, mark: int, jumps: int, holds: Value) -> None:
        """Turns the general trip's exits into the state after the loop, in which the trip is the one that left."""
        executor, trip, own = self._executor, self._trip, self._own_symbols()
        exits, end = executor.jumps[jumps:], executor.slots if executor.is_alive else {}
        staying = executor.guard[len(self._guard) :] if executor.is_alive else (0,)
        plain = [each for each in staying if symbols_of([each]).isdisjoint(own)]
        count = recurrences.trip_count(holds, trip) if symbols_of([holds]).isdisjoint(own) else None
        trip.limit = None if count is None else algebra.add(count, bool(self._loop.head))
        is_counted = count is not None and len(exits) == 1 and executor.is_alive  # a trap also ends the loop
        earlier = algebra.both(map(Substitution({trip: algebra.add(trip, -1)}), plain))
        fact = 1 if is_counted and not self._loop.head else algebra.either([algebra.equal(trip, 0), earlier])
        if any(_doubles(each, trip) for each in subterms([holds])):
            fact, executor.machine.assumes_no_wrap = algebra.both([fact, algebra.less(trip, _MOST_DOUBLINGS)]), True
        self._world.end_trip(mark, General(self._loop, trip, own, staying, fact))

        conditions = (condition for each in exits for condition in each.guard[len(self._guard) :])
        spread = max(map(self._world.spread, conditions), default=0)
        last = count if count is not None and is_counted else self._last_trip(spread)
        values = (value for each in exits for value in (*each.guard, *_values(each.slots, self._entry)))
        used = symbols_of(values)
        renamed = Substitution(
            {trip: last} | {each: executor.symbols.like(each, spread) for each in own if each in used}
        )
        filled = [key for key in end if type(key) is Region and key not in self._entry and key.space is Space.LOCAL]
        del executor.jumps[jumps:]
        for path in exits:
            slots = {
                key: held if held is self._entry.get(key) else _each(held, renamed) for key, held in path.slots.items()
            }
            for region in (each for each in filled if each not in slots):
                assert isinstance(region, Region)
                slots[region] = Contents({}, self._world.scrambled(region, end[region]))
            inner = () if len(exits) == 1 else renamed.conditions(path.guard[len(self._guard) :])
            if all(isinstance(each, Term) for each in inner):
                executor.jumps.append(replace(path, guard=self._guard + inner, slots=slots))  # type: ignore[operator]
        executor.is_alive = False

    def _last_trip(self, spread: int) -> Symbol:
        last = self._executor.symbols.between(f"the loop at line {self._loop.span.line}", FORGOTTEN, 0, MOST_TRIPS)
        last.spread, last.default = spread, 0
        return last


def _doubles(term: Term, trip: Symbol) -> bool:
    return (
        term.kind is Kind.APPLY and term.detail[0] is Op.SHL and term.operands[1] is trip and term.detail[1].size == 4
    )


def _values(slots: Slots, entry: Slots) -> Iterator[Value]:
    for key, held in slots.items():
        if held is not entry.get(key):
            yield from (cell.value for cell in held.cells.values()) if isinstance(held, Contents) else (held,)


def _each(held: Contents | Value, change: Substitution) -> Contents | Value:
    if isinstance(held, Contents):
        return replace(held, cells={at: Cell(scalar, change(value)) for at, (scalar, value) in held.cells.items()})
    return change(held)
