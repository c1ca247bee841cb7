"""Chooses which blocks of a launch to run. Each choice may rest on what the blocks before it have shown."""

from __future__ import annotations

from collections.abc import Iterator

from cuda_lint_ir.launch import Dim3

from .. import taints
from .machine import Trial
from .records import Mode

_CHEAP_STEPS = 400  # a block that takes no more is worth running again, just to compare it with a neighbour
_COSTLY_STEPS = 2500
_MOST_JOBS = 32
_ORIGIN = Dim3(0, 0, 0)


def blocks(trial: Trial) -> Iterator[Dim3]:
    """The first, and then whichever others could collide with it or behave differently."""
    if trial.candidate.blocks or trial.is_ragged:
        yield from trial.candidate.blocks or [_edge(trial)]
        return
    yield _ORIGIN
    if trial.blocks[0].is_complete:
        chosen = [*(_rivals(trial) if trial.watches_global else ()), *_exceptions(trial)]
        yield from (block for block in dict.fromkeys(chosen) if block != _ORIGIN)
        yield from _with_jobs_of_their_own(trial)


def _last(trial: Trial) -> Dim3:
    return Dim3(*(size - 1 for size in trial.candidate.launch.grid))


def _edge(trial: Trial) -> Dim3:
    """The block in which the data ends. In a grid that does not follow the size, that need not be the last."""
    grid, block, *_ = trial.candidate.launch
    return _last(trial) if trial.grid_taint else Dim3(trial.candidate.size // block.x % grid.x, 0, 0)


def _rivals(trial: Trial) -> Iterator[Dim3]:
    """Those that may touch the same global bytes as the first."""
    grid = trial.candidate.launch.grid
    accesses = [each for _, each in trial.blocks[0].global_accesses]
    writes = [each for each in accesses if each.mode >= Mode.WRITE]
    exact = [each for each in writes if trial.is_free(each.address_taint)]
    plain = [each for each in writes if each.mode is Mode.WRITE]
    for axis in (axis for axis in range(3) if grid[axis] > 1):
        ignores_axis = any(not each.address_taint & taints.BLOCK_X << axis for each in (*exact, *plain))
        if ignores_axis or (exact and trial.steps <= _CHEAP_STEPS):
            yield Dim3.along(axis, 1)
    is_tiny = trial.steps <= _CHEAP_STEPS // 4
    if exact and is_tiny and trial.blocks[0].branch_taint & taints.BLOCK and trial.coverage.facts.asks_grid:
        yield _last(trial)  # it may gather what the others wrote


def _exceptions(trial: Trial) -> Iterator[Dim3]:
    """Those that may take other paths than the first."""
    first, coverage, varying = trial.blocks[0], trial.coverage, _varying_causes(trial)
    steering = [each & varying for each in (first.control_taint, *(branch.taint for branch in coverage.open_exits()))]
    steering += (branch.taint for _, branch in coverage.open_lists() if branch)
    polls = any(each.is_volatile for _, each in first.global_accesses)
    if any(taint & taints.BLOCK for taint in steering) or first.grid_barriers or polls:
        yield _last(trial)


def _with_jobs_of_their_own(trial: Trial) -> Iterator[Dim3]:
    """As in `switch (blockIdx.x)`: one block after another, for as long as each gets to new code."""
    coverage = trial.coverage
    for axis, size in enumerate(trial.candidate.launch.grid):
        for index in range(1, min(size, _MOST_JOBS)):
            block, reached = Dim3.along(axis, index), sum(coverage.reached.values())
            branches = (
                branch for _, branch in coverage.open_lists() if branch and not branch.taint & trial.causes.assumed
            )
            if not any(branch.taint & taints.BLOCK_X << axis for branch in branches):
                break
            if all(block != seen.block for seen in trial.blocks):
                yield block
                if sum(coverage.reached.values()) == reached:
                    break


def _varying_causes(trial: Trial) -> int:
    """After a costly block has repeated all its loops, another is not run just to make a different number of trips."""
    first = trial.blocks[0]
    is_enough = trial.steps > _COSTLY_STEPS and min(first.most_trips.values(), default=0) >= 2
    return first.lane_taint if is_enough else taints.BLOCK
