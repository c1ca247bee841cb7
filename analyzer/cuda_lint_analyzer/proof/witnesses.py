"""Turns a counterexample into a launch to run: one that the host accepts, and as near to its likeliest as can be."""

from __future__ import annotations

from contextlib import suppress

from cuda_lint_ir.devices import Device
from cuda_lint_ir.launch import Dim3, Fill, Pattern

from ..search import concrete
from ..search.candidate import Candidate
from ..search.families import FIRST_SIZE
from ..terms import algebra
from ..terms.term import ADDRESS, DATA, DEVICE, INPUT, TRIP, Symbol, Value, in_order, symbols_of
from ..trace.events import Trace, is_of_host
from ..trace.spread import UNIFORM
from . import solver
from .prover import Counterexample, Fault

_MOST_FREED = 6  # symbols that are each tried with another value than their likeliest
_BOUNDS = (16, 1 << 12)  # tried in turn for such a value and for the trips, so that the witness is small


def solved(trace: Trace, counterexample: Counterexample, device: Device) -> Candidate | None:
    """One value may differ from the likeliest, and only one that decides which code runs.

    With another block, or another size in an address, the solver would find launches that no caller makes.
    """
    site = trace.site
    likely = concrete.likely_values(site, device, FIRST_SIZE)
    symbols = in_order(symbols_of(counterexample.conditions))
    given = [each for each in symbols if is_of_host(each) and not each.is_float]
    pinned = {each: algebra.equal(each, int(likely(each))) for each in given}
    fixed = counterexample.addresses | symbols_of([*site.block, site.shared_bytes]) | site.restricted
    is_open = counterexample.fault is Fault.RACE
    steering = [
        each for each in given if is_open and each.origins & INPUT and each not in fixed and not each.origins & DEVICE
    ]
    trips = [each for each in symbols if each.origins & TRIP]
    for freed in (None, *steering[:_MOST_FREED]):
        for bound in _BOUNDS:
            small = [algebra.at_most(each, bound) for each in trips]
            if freed:
                small += [algebra.at_most(0, freed), algebra.at_most(freed, 0 if freed.origins & ADDRESS else bound)]
            others: list[Value] = [condition for symbol, condition in pinned.items() if symbol is not freed]
            with suppress(solver.Undecided):
                if (model := solver.model_of([*counterexample.conditions, *others, *small])) is not None:
                    return _candidate(trace, device, model, given, freed)
            if not trips and not freed:
                break
    return None


def _candidate(
    trace: Trace, device: Device, model: solver.Model, given: list[Symbol], freed: Symbol | None
) -> Candidate | None:
    values = concrete.likely_values(
        trace.site, device, FIRST_SIZE, {each: model[each] for each in given if each in model}
    )
    candidate = concrete.candidate(trace.site, device, values)
    if candidate is None or candidate.refused:
        return None
    block = Dim3(*(model.get(each, 0) if isinstance(each, Symbol) else 0 for each in trace.block))
    buffers = set(trace.names.values())
    loaded = {each.name: value for each, value in model.items() if each.origins == DATA and each.spread == UNIFORM}
    fills = {
        name: Fill(Pattern.CONSTANT, value)
        for name, value in loaded.items()
        if name in buffers and 0 <= value < 1 << 12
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
