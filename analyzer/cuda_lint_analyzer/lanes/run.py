"""Runs the blocks of one candidate launch."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from cuda_lint_ir.launch import Dim3
from cuda_lint_ir.meanings import meaning
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, parts

from .. import taints
from ..taints import Kind
from . import conflicts, warps
from .machine import Machine, OutOfSteps, Trial
from .records import Mode, Party, Race
from .regions import Local
from .statements import Compiler
from .values import Value

BLOCK_STEPS = 60_000
MOST_ARGUMENT_PARTS = 1024  # of one parameter
_MOST_ACCESSES_AFTER_BUDGET = 1000
_CHEAP_STEPS = 400  # a block that takes no more is worth running again, just to compare it with a neighbour
_COSTLY_STEPS = 2500
_MOST_JOBS = 32


def run_trial(compiler: Compiler, trial: Trial) -> None:
    with np.errstate(all="ignore"):
        for block in trial.candidate.blocks or ([_edge(trial)] if trial.is_ragged else _blocks(trial)):
            _run_block(compiler, trial, block)
        if trial.watches_global and len(trial.blocks) > 1:
            _compare_blocks(trial)


def _last(trial: Trial) -> Dim3:
    return Dim3(*(size - 1 for size in trial.candidate.launch.grid))


def _edge(trial: Trial) -> Dim3:
    """The block in which the data ends. In a grid that does not follow the size, that need not be the last."""
    grid, block, *_ = trial.candidate.launch
    return _last(trial) if trial.grid_taint else Dim3(trial.candidate.size // block.x % grid.x, 0, 0)


def _blocks(trial: Trial) -> Iterator[Dim3]:
    """The first, and then whichever others could behave differently or collide with it."""
    origin, grid = Dim3(0, 0, 0), trial.candidate.launch.grid
    yield origin
    first, chosen = trial.blocks[0], []
    if trial.watches_global:
        writes = [each for _, each in first.global_accesses if each.mode >= Mode.WRITE]
        exact = [each for each in writes if not trial.causes.has(each.address_taint, Kind.GUESS)]
        for axis in (axis for axis in range(3) if grid[axis] > 1):
            ignores_axis = any(not each.address_taint & taints.BLOCK_X << axis for each in exact)
            if ignores_axis or (exact and trial.steps <= _CHEAP_STEPS):
                chosen.append(Dim3(*(int(axis == other) for other in range(3))))
        # Two stores into one buffer often work from its two ends, as in a reversal or a real FFT.
        is_mirrored = len({each.site for each in exact}) > len({each.region for each in exact})
        if is_mirrored and trial.steps <= _CHEAP_STEPS // 4 and grid.x > 3 and not trial.grid_taint:
            chosen += [Dim3(x, 0, 0) for x in (2, grid.x - 2, grid.x - 1)]
    telling = _telling_causes(trial)
    steering = [each & telling for each in (first.control_taint, *(turn.taint for turn in trial.coverage.open_exits()))]
    steering += (turn.taint for _, turn in trial.coverage.open_lists() if turn)
    if (
        any(taint & taints.BLOCK for taint in steering)
        or first.grid_barriers
        or any(each.is_volatile for _, each in first.global_accesses)
    ):
        chosen.append(_last(trial))
    if steering[0] & taints.BLOCK_X and not trial.grid_taint:
        chosen += islice(_where_counts_end(trial), 2)
    if first.is_complete:
        yield from (block for block in dict.fromkeys(chosen) if block != origin)
        yield from _with_jobs_of_their_own(trial)


def _with_jobs_of_their_own(trial: Trial) -> Iterator[Dim3]:
    """As in `switch (blockIdx.x)`: one block after another, for as long as each gets to new code."""
    coverage = trial.coverage
    for axis, size in enumerate(trial.candidate.launch.grid):
        for index in range(1, min(size, _MOST_JOBS)):
            block, reached = Dim3(*(index * (axis == other) for other in range(3))), sum(coverage.reached.values())
            turns = (turn for _, turn in coverage.open_lists() if turn and not turn.taint & trial.causes.assumed)
            if not any(turn.taint & taints.BLOCK_X << axis for turn in turns):
                break
            if all(block != seen.block for seen in trial.blocks):
                yield block
                if sum(coverage.reached.values()) == reached:
                    break


def _telling_causes(trial: Trial) -> int:
    """After a costly block has repeated all its loops, another is not run just to make a different number of trips."""
    first = trial.blocks[0]
    is_enough = trial.steps > _COSTLY_STEPS and min(first.most_trips.values(), default=0) >= 2
    return first.lane_taint if is_enough else taints.BLOCK


def _where_counts_end(trial: Trial) -> Iterator[Dim3]:
    """A grid may be larger than its data, which then ends in a block in the middle."""
    grid, block, *_ = trial.candidate.launch
    for count in trial.candidate.arguments.values():
        if isinstance(count, int) and count % block.x and 0 < count // block.x < grid.x - 1:
            yield Dim3(count // block.x, 0, 0)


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
        for part in islice(parts(parameter.shape), MOST_ARGUMENT_PARTS):
            copy.cells[part.offset] = _argument(m, parameter.name + part.path, part.leaf)
        yield m.place(copy)


def _argument(m: Machine, name: str, leaf: Leaf) -> Value:
    number = m.trial.candidate.arguments.get(name)
    if leaf.scalar is Scalar.PTR:
        shape = ArrayShape(leaf.pointee, 0) if leaf.pointee else None
        return (np.uint64(0), 0) if number == 0 else (m.buffer(name, shape)[0], taints.NULLABLE)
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
