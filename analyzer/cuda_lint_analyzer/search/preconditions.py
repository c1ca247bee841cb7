"""Reads the assertions at the top of a kernel as a statement of the arguments that it accepts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.operations import COMPARISONS, MIRRORED, Effect, Op

from ..facts.structure import variable_in
from ..lanes.machine import Trial
from ..lanes.records import Access, Mode
from ..taints import Kind
from .candidate import Candidate
from .families import Family

_MOST_MEETINGS = 3
_MOST_ACCESSES = 40  # that are held against each other


def accepted(trial: Trial, family: Family) -> Iterator[Candidate]:
    """After `assert(n >= 0 && n <= 512)`: n at 512, and at the values in that range that make two accesses meet."""
    candidate = trial.candidate
    floors, ceilings = defaultdict(list), defaultdict(list)
    for name, op, value in _comparisons(candidate):
        if isinstance(value, int) and op in (Op.GE, Op.GT):
            floors[name].append(value + (op is Op.GT))
        elif isinstance(value, int) and op in (Op.LE, Op.LT):
            ceilings[name].append(value - (op is Op.LT))
    for name, limits in ceilings.items():
        most = min(limits)
        allowed = range(max(floors[name], default=most), most)
        meetings = dict.fromkeys(each for each in _meetings(trial, name) if each in allowed)
        for value in (most, *islice(meetings, _MOST_MEETINGS)):
            if candidate.launched_at is None or _is_passed_on(family, candidate.kernel, name, value):
                yield candidate.with_argument(name, value)._replace(accepted=frozenset([name]))


def _is_passed_on(family: Family, kernel: ir.Function, name: str, value: int) -> bool:
    """The host, given that value, hands it to this launch. It may clamp it instead, or choose another kernel."""
    return 0 <= value < 1 << 31 and any(
        each.kernel is kernel and each.arguments[name] == value and not each.refused & each.guessed.get(name, 0)
        for each in family.members([value])
    )


def _comparisons(candidate: Candidate) -> Iterator[tuple[str, Op, int | float]]:
    """Of a guessed argument that can be changed by itself, with a constant."""
    body, kernel = candidate.kernel.body, candidate.kernel.kernel
    assert kernel
    asserted = [
        each.arguments[0] for each in body.statements if isinstance(each, ir.Intrinsic) and each.effect is Effect.ASSERT
    ]
    changed = {walk.assigned(each) for each in walk.statements(body.statements)} if asserted else set()
    names = {
        variable: each.name
        for variable, each in zip(body.parameters, kernel.parameters, strict=False)
        if variable not in changed and each.name in candidate.guessed and not candidate.is_tied(each.name)
    }
    for test in (each for each in asserted if isinstance(each, ir.Apply)):
        asserted += test.operands if test.op is Op.AND else ()
        if test.op in COMPARISONS:
            left, right = test.operands
            for side, op, other in (left, test.op, right), (right, MIRRORED[test.op], left):
                if (variable := variable_in(side)) in names and variable and isinstance(other, ir.Const):
                    yield names[variable], op, other.value


def _meetings(trial: Trial, name: str) -> Iterator[int]:
    """Taking it that the argument moves an access by one element, the values that move it onto another thread's."""
    accesses = [each for seen in trial.blocks[:1] for _, each in seen.global_accesses[:_MOST_ACCESSES]]
    guesses = {each: [cause.key for cause in trial.causes.of(each.address_taint, Kind.GUESS)] for each in accesses}
    for moved in (each for each in accesses if guesses[each] == [name]):
        for fixed in (each for each in accesses if not guesses[each] and each.region is moved.region):
            if Mode.WRITE in (moved.mode, fixed.mode) and moved.lanes[0] != fixed.lanes[-1]:
                yield int(trial.candidate.arguments[name]) + (_offset(fixed, -1) - _offset(moved, 0)) // moved.size


def _offset(access: Access, row: int) -> int:
    return int(np.atleast_1d(access.offsets)[row])
