"""Tells a write that can never change its bytes, which no read races with, from one that left them alone by chance.

The engine marks a race whose write stored what was already there. Data may be equal by accident, as zeros are, so such
a race is dropped only if it shows that way on other data too, and never shows otherwise.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from cuda_lint_ir.faults import Claim
from cuda_lint_ir.launch import Dim3, Fill, Pattern, Pointee
from cuda_lint_ir.structs import replace

from ..bytecode.address_space import Inputs
from ..bytecode.program import Checks
from ..engine import codes
from ..flows import counters
from .execution import Execution, Hooks, Mode, execute
from .faults import describe
from .setup import Plan

MOST_STEPS = 5_000_000  # for each of the other runs
_OTHER_RUNS = ((Pattern.HASH, True), (Pattern.POSITIVE, False))
"""The data, and whether counters and flags start as zeros. Where they do not, the race may not be reached at all."""
_OFFSET = 0.37  # added to each float argument, which may have been a 0 or a 1 that changed nothing


def harmless_races(
    plan: Plan, blocks: Sequence[Dim3], races: Collection[Claim], mode: Mode, hooks: Hooks
) -> set[Claim]:
    harmless = set(races)
    for number, (pattern, has_zeros) in enumerate(_OTHER_RUNS, 1):
        if harmless:
            other = replace(
                plan,
                inputs=_other_inputs(plan, pattern, number, has_zeros),
                order_seed=plan.order_seed + number,
                max_steps=min(plan.max_steps, MOST_STEPS),
                blocks=blocks,
                checks=Checks([race for race in races if race in harmless]),
            )
            silent, loud = execute(other, partial(_shown, harmless), mode, replace(hooks, progress=None))
            harmless = (silent if has_zeros else harmless) - loud
    return harmless


def _other_inputs(plan: Plan, pattern: Pattern, number: int, has_zeros: bool) -> Inputs:
    inputs = plan.inputs
    arrays = {name: each for name, each in inputs.arguments.items() if isinstance(each, np.ndarray) and each.ndim}
    arguments = {
        name: float(np.asarray(each)) + _OFFSET * number if np.asarray(each).dtype.kind == "f" else each
        for name, each in inputs.arguments.items()
        if name not in arrays
    }
    first_names = {id(array): name for name, array in reversed(arrays.items())}
    pointees = {
        **inputs.pointees,
        **{name: Pointee(first_names[id(each)], each.nbytes) for name, each in arrays.items()},
    }
    zeros = dict.fromkeys(counters(plan.kernel) if has_zeros else (), Fill(Pattern.CONSTANT, 0))
    return Inputs(inputs.launch, arguments, Fill(pattern), zeros, inputs.seed + number, True, pointees)


def _shown(races: set[Claim], execution: Execution) -> tuple[set[Claim], set[Claim]]:
    """Those that show with writes that change nothing, and those that show with others."""
    seen: dict[bool, set[Claim]] = {True: set(), False: set()}
    execution.vm.tracks_poison = True  # what nothing has written holds no value that a store could repeat
    for report in execution.reports():
        if report.kind >= codes.ASSERTION or report.kind == codes.ENDLESS_WAIT:
            break
        if report.kind == codes.RACE:
            sites = set(describe(execution, report).sites)
            seen[bool(report.is_silent)].update(race for race in races if set(race.sites) == sites)
    return seen[True], seen[False]
