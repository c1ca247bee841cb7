"""Closed forms for the variables of a loop: those that count, halve, double, take turns, or trail another by a trip."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping
from typing import NamedTuple, TypeVar

from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar

from ..terms import algebra
from ..terms.operations import Machine, applied, nearest_zero
from ..terms.substitution import Substitution
from ..terms.term import Kind, Symbol, Term, Value, bounds, symbols_of

Key = TypeVar("Key", bound=Hashable)

_LONGEST_PERIOD = 8  # as of the stages of a pipeline


class Step(NamedTuple):
    """How one trip changes a variable."""

    scalar: Scalar
    first: Value  # before the loop
    before: Value  # at the start of a trip: a symbol of its own, perhaps added to a region
    after: Value  # at the end of that trip


def stride(machine: Machine, step: Value, scalar: Scalar, variable: Scalar) -> Value:
    """What an induction variable moves by, given the value and the type of the expression that is added to it."""
    return machine.observed(step, scalar) if variable is Scalar.PTR else nearest_zero(step, scalar)


def trip_count(condition: Value, trip: Symbol) -> Value | None:
    """For how many trips a condition holds, if it compares with a bound something that grows by a fixed step."""
    counts = []
    for test in algebra.conjuncts(condition):
        if trip not in test.symbols:
            continue
        is_unequal = test.kind is Kind.NOT and getattr(test.operands[0], "kind", None) is Kind.IS_ZERO
        if test.kind is not Kind.AT_MOST_ZERO and not is_unequal:
            return None
        compared = test.operands[0].operands[0] if is_unequal else test.operands[0]  # type: ignore[union-attr]
        step, start = algebra.split_multiples(compared, trip)
        if trip in symbols_of((step, start)):
            return None
        if is_unequal and step in (1, -1):
            counts.append(algebra.multiply(start, algebra.subtract(0, step)))
        elif not is_unequal and bounds(step)[1] > 0 and min(algebra.parts(step)[1].values(), default=1) > 0:
            counts.append(algebra.add(algebra.floor_divide(algebra.subtract(0, start), step), 1))
        else:
            return None
    if not counts:
        return None
    count = counts[0] if len(counts) == 1 else algebra.minimum(*counts) if len(counts) == 2 else None
    fixed = algebra.both(each for each in algebra.conjuncts(condition) if trip not in each.symbols)
    return None if count is None else algebra.choice(fixed, algebra.maximum(count, 0), 0)


def solve(
    machine: Machine, steps: Mapping[Key, Step], trip: Symbol, own: Collection[Symbol], holds: Value
) -> dict[Key, Value]:
    """The value at the start of any trip, for each variable that has a closed form.

    `own` differ from trip to trip, and `holds` is the loop's condition. A pipeline's last trip fetches nothing ahead,
    so a variable may have its form only until then; what that trip leaves is worked out by itself.
    """
    unknown = frozenset(own)
    symbols = {
        key: next(iter(alone)) for key, step in steps.items() if len(alone := symbols_of([step.before]) & unknown) == 1
    }
    forms = _forms(machine, steps, symbols, trip, unknown)
    if len(forms) == len(symbols) or not isinstance(holds, Term) or not holds.symbols.isdisjoint(unknown):
        return forms
    goes_on = Substitution({trip: algebra.add(trip, 1)})(holds)
    if not isinstance(goes_on, Term):
        return forms
    steady = Substitution({goes_on: 1, algebra.negation(goes_on): 0})  # type: ignore[arg-type]
    earlier = {key: step._replace(after=steady(step.after)) for key, step in steps.items()}
    until_last = _forms(machine, earlier, symbols, trip, unknown) if earlier != steps else {}
    known, previous = _as_symbols(steps, symbols, until_last), Substitution({trip: algebra.add(trip, -1)})
    is_steady = algebra.either([holds, algebra.equal(trip, 0)])
    for key in (each for each in until_last if each not in forms):
        if symbols_of([last := known(steps[key].after)]).isdisjoint(unknown):
            forms[key] = algebra.choice(is_steady, until_last[key], previous(last))
    return forms


def _as_symbols(steps: Mapping[Key, Step], symbols: Mapping[Key, Symbol], values: Mapping[Key, Value]) -> Substitution:
    bases = {key: algebra.subtract(steps[key].before, symbols[key]) for key in values}
    return Substitution({symbols[key]: algebra.subtract(value, bases[key]) for key, value in values.items()})


def _forms(
    machine: Machine, steps: Mapping[Key, Step], symbols: Mapping[Key, Symbol], trip: Symbol, unknown: frozenset[Symbol]
) -> dict[Key, Value]:
    """`symbols` stand for the variables at the start of a trip."""
    forms: dict[Key, Value] = {}
    while True:
        known = _as_symbols(steps, symbols, forms)
        pending = {key: steps[key]._replace(after=known(steps[key].after)) for key in symbols if key not in forms}
        found = {
            key: form for key, step in pending.items() if (form := _alone(machine, step, trip, unknown)) is not None
        }
        for key in pending if not found else ():
            group = _group(key, pending, symbols, unknown, trip)
            states = [{each: machine.observed(steps[each].first, steps[each].scalar) for each in group}]
            while group and not found and len(states) <= _LONGEST_PERIOD:
                current = _as_symbols(steps, symbols, states[-1])
                following = {each: machine.observed(current(pending[each].after), steps[each].scalar) for each in group}
                if following == states[0]:
                    found = {each: _in_turn(trip, [state[each] for state in states]) for each in group}
                states.append(following)
        if not found:
            return forms
        forms |= found


def _alone(machine: Machine, step: Step, trip: Symbol, unknown: frozenset[Symbol]) -> Value | None:
    scalar, first, before, after = step
    change = algebra.subtract(after, before)
    if symbols_of([change]).isdisjoint(unknown) and trip not in symbols_of([change]):
        return algebra.add(first, algebra.multiply(change, trip))
    if symbols_of([after]).isdisjoint(unknown):
        return algebra.choice(algebra.equal(trip, 0), first, Substitution({trip: algebra.add(trip, -1)})(after))
    if not scalar.is_integer or scalar.size < 4:
        return None
    first = machine.observed(first, scalar)
    if after is algebra.multiply(before, 2):
        return algebra.multiply(first, applied(Op.SHL, scalar, scalar, (1, trip)))
    if after is algebra.floor_divide(before, 2):
        return applied(Op.SHR, scalar, scalar, (first, trip))
    if after is algebra.quotient(before, 2):
        halved = applied(Op.SHR, scalar, scalar, (algebra.maximum(first, algebra.subtract(0, first)), trip))
        return algebra.choice(algebra.at_most(0, first), halved, algebra.subtract(0, halved))
    return None


def _group(
    start: Key, steps: Mapping[Key, Step], symbols: Mapping[Key, Symbol], unknown: frozenset[Symbol], trip: Symbol
) -> list[Key]:
    """The variables that one variable's next value rests on, if they rest on nothing else that changes."""
    keys, group = {symbols[key]: key for key in steps}, [start]
    for key in group:
        used = symbols_of([steps[key].after])
        if trip in used or not used & unknown <= keys.keys():
            return []
        group += [other for symbol, other in keys.items() if symbol in used and other not in group]
    return group


def _in_turn(trip: Term, values: list[Value]) -> Value:
    """The values one after the other, over and over."""
    period, first = len(values), values[0]
    if isinstance(first, int) and values == [(first + at) % period for at in range(period)]:
        return algebra.modulo(algebra.add(trip, first), period)
    return algebra.select(algebra.modulo(trip, period), dict(enumerate(values[:-1])), values[-1])
