"""Turns a counterexample into a launch to run: one that the host accepts, and as near to its likeliest as can be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from cuda_lint_ir.devices import Device
from cuda_lint_ir.launch import Dim3, Fill, Pattern

from ..launches.coverings import by_thread
from ..search import concrete
from ..search.candidate import Candidate
from ..search.families import FIRST_SIZE, RAGGED_SIZES, SIZES
from ..terms import algebra
from ..terms.substitution import Substitution
from ..terms.term import ADDRESS, DATA, DEVICE, FORGOTTEN, TRIP, Symbol, Value, in_order, origins_of, symbols_of
from ..trace.events import Trace, is_of_host
from ..trace.spread import UNIFORM
from .prover import Counterexample, Fault
from .solver import Model, Solver, Undecided

_MOST_FREED = 5  # symbols that are each tried with another value than their likeliest
_MOST_TRIPS = 1 << 12
_BOUNDS = (16, 1 << 12, 1 << 18)  # tried in turn for such a value and for the trips, so that the witness is small


def solved(trace: Trace, counterexample: Counterexample, device: Device, solver: Solver) -> list[Candidate]:
    """Where an address is loaded, made-up contents may lead outside the array, so zeros are tried too."""
    found = (_solved(trace, counterexample, device, size, solver) for size in _sizes(trace, counterexample))
    undecided_before = solver.undecided
    candidate = next(filter(None, found), None)
    if candidate is None and (counterexample.is_undecided or solver.undecided > undecided_before):
        # A run of the likeliest launch may still tell.
        candidate = concrete.candidate(trace.site, device, concrete.likely_values(trace.site, device, FIRST_SIZE))
    if candidate is None:
        return []
    is_lookup = counterexample.fault is Fault.RACE and origins_of(*counterexample.addresses) & (DATA | FORGOTTEN)
    return [candidate, *[candidate._replace(fill=Fill(Pattern.CONSTANT, 0))] * bool(is_lookup)]


def _sizes(trace: Trace, counterexample: Counterexample) -> Sequence[int]:
    """A grid with a thread for each item is meant for a last block that is not full, and for blocks that are."""
    if by_thread(trace.site):
        if counterexample.fault is Fault.DIVERGENCE:
            return FIRST_SIZE, RAGGED_SIZES[0]
        if counterexample.fault is Fault.RACE and not any(map(is_of_host, counterexample.addresses)):
            return FIRST_SIZE, max(SIZES)
    return (FIRST_SIZE,)


def _solved(
    trace: Trace, counterexample: Counterexample, device: Device, size: int, solver: Solver
) -> Candidate | None:
    """One value may differ from the likeliest, and only one that decides which code runs.

    With another block, or another size in an address, the solver would find launches that no caller makes.
    """
    site = trace.site
    likely = concrete.likely_values(site, device, size)
    unmet = likely.violated(site.relevant_conditions)  # the finding is then only a hint, if it rests on these
    conditions = [each for each in counterexample.conditions if each not in unmet]
    symbols = in_order(symbols_of(conditions))
    pinned = {each: int(likely(each)) for each in symbols if is_of_host(each) and not each.is_float}
    fixed = counterexample.addresses | symbols_of([*site.block, site.shared_bytes]) | site.restricted
    is_open = counterexample.fault in (Fault.RACE, Fault.EXIT)
    steering = [each for each in pinned if is_open and each not in fixed and not each.origins & DEVICE]
    trips = [each for each in symbols if each.origins & TRIP]
    for freed in (None, *steering[:_MOST_FREED]):
        values = {symbol: value for symbol, value in pinned.items() if symbol is not freed}
        others = [algebra.at_most(each, _MOST_TRIPS) for each in trips]
        if freed:
            others.append(algebra.equal(freed, 0) if freed.origins & ADDRESS else algebra.at_most(0, freed))
        filled = Substitution(values).conditions(conditions)  # most products are then linear
        model = _smallest(solver, [*filled, *others], [*trips, *[freed] * bool(freed)]) if all(filled) else None  # type: ignore[list-item]
        if model is not None:
            return _candidate(trace, device, size, values | model, freed)
    return None


def _smallest(solver: Solver, conditions: Sequence[Value], symbols: Sequence[Symbol]) -> Model | None:
    model = None
    with suppress(Undecided):
        model = solver.model_of(conditions)
        for bound in _BOUNDS if model is not None else ():
            assert model is not None
            if all(model[each] <= bound for each in symbols):
                break
            if smaller := solver.model_of([*conditions, *(algebra.at_most(each, bound) for each in symbols)]):
                return smaller
    return model


def _candidate(trace: Trace, device: Device, size: int, model: Model, freed: Symbol | None) -> Candidate | None:
    chosen = {each: value for each, value in model.items() if is_of_host(each) and not each.is_float}
    candidate = concrete.candidate(trace.site, device, concrete.likely_values(trace.site, device, size, chosen))
    if candidate is None:
        return None
    block = Dim3(*(model.get(each, 0) if isinstance(each, Symbol) else 0 for each in trace.block))
    buffers = set(trace.names.values())
    loaded = {(each.name, value) for each, value in model.items() if each.origins == DATA and each.spread == UNIFORM}
    counts = Counter(name for name, _ in loaded)  # two values from one buffer, as a start and an end, need no constant
    fills = {
        name: Fill(Pattern.CONSTANT, value)
        for name, value in sorted(loaded)
        if name in buffers and counts[name] == 1 and 0 <= value < _MOST_TRIPS
    }
    nulls = [
        name for name, each in trace.site.arguments.items() if freed and freed.origins & ADDRESS and each.value is freed
    ]
    return candidate._replace(
        blocks=[block],
        fills={**fills, **candidate.fills},
        guessed={**candidate.guessed, **dict.fromkeys(nulls, 1 << 62)},
        least_trips=max((value + 2 for each, value in model.items() if each.origins & TRIP), default=0),
    )
