"""Runs the blocks of one candidate launch."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from cuda_lint_ir.launch import Dim3, Pointee
from cuda_lint_ir.meanings import meaning
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, parts

from .. import taints
from ..symbolic.layouts import MOST_PARTS
from . import conflicts, sampling, warps
from .machine import Machine, OutOfSteps, Trial
from .records import Party, Race
from .regions import Local
from .statements import Compiler
from .values import Value

BLOCK_STEPS = 60_000
_MOST_ACCESSES_AFTER_BUDGET = 1000


def run_trial(compiler: Compiler, trial: Trial) -> None:
    with np.errstate(all="ignore"):
        for block in sampling.blocks(trial):
            _run_block(compiler, trial, block)
        if trial.watches_global and len(trial.blocks) > 1:
            _compare_blocks(trial)


def _run_block(compiler: Compiler, trial: Trial, block: Dim3) -> None:
    m = Machine(trial, block, BLOCK_STEPS)
    try:
        compiler.call(m, trial.candidate.kernel, list(_arguments(m)))
        warps.settle_absences(m)
    except OutOfSteps:
        m.seen.is_complete = False
        for accesses in m.log.values():
            del accesses[_MOST_ACCESSES_AFTER_BUDGET:]
        m.seen.divergences = [each for each in m.seen.divergences if each not in m.open_divergences]
    m.note_early_uses()
    m.in_flight.clear()
    m.end_interval()
    trial.steps += m.steps
    trial.blocks.append(m.seen)


def _arguments(m: Machine) -> Iterator[Value]:
    kernel = m.trial.candidate.kernel.kernel
    assert kernel
    for parameter in kernel.parameters:
        if isinstance(parameter.shape, Leaf):
            yield _argument(m, parameter.name, parameter.shape)
            continue
        copy = Local(parameter.name, m.threads)
        for part in islice(parts(parameter.shape), MOST_PARTS):
            copy.cells[part.offset] = _argument(m, parameter.name + part.path, part.leaf)
        yield m.place(copy)


def _argument(m: Machine, name: str, leaf: Leaf) -> Value:
    number = m.trial.candidate.arguments.get(name)
    if leaf.scalar is Scalar.PTR:
        shape = ArrayShape(leaf.pointee, 0) if leaf.pointee else None
        if number == 0:
            return np.uint64(0), m.trial.guess(name, f"{name} is null")
        pointee = m.trial.candidate.pointees.get(name) or Pointee(name)
        guess = m.trial.guess(name, f"{name} points {pointee.offset} bytes into the buffer of {pointee.buffer}")
        return m.buffer(pointee.buffer, shape)[0] + np.uint64(pointee.offset % 2**64), taints.NULLABLE | guess
    number = number or 0
    given = np.float64(number) if isinstance(number, float) else np.int64(Scalar.I64.wrap(number))
    data = meaning(Op.CONVERT, Scalar.F64 if isinstance(number, float) else Scalar.I64, leaf.scalar)(given)
    shown = str(bool(number)).lower() if leaf.scalar is Scalar.BOOL else number
    return data, m.trial.guess(name, f"{name} is {shown}")


def _compare_blocks(trial: Trial) -> None:
    blocks = trial.blocks
    for one, other, (first, lane, second, other_lane, offset) in conflicts.between_blocks(
        [each.global_accesses for each in blocks]
    ):
        parties = Party(first, lane, blocks[one].block), Party(second, other_lane, blocks[other].block)
        trial.races_between_blocks.append(Race(*parties, offset, first.taint | second.taint | trial.grid_taint))
