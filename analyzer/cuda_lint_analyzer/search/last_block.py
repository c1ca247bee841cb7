"""Runs the code that a kernel keeps for whichever block finishes last, as told by a counter that each block bumps."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod

from cuda_lint_ir.launch import Dim3, Fill, Pattern
from cuda_lint_ir.shapes import Leaf

from .. import taints
from ..lanes.machine import Trial
from ..lanes.records import Access, Mode
from ..lanes.regions import Buffer
from .candidate import Candidate


def finishes(trial: Trial) -> Iterator[Candidate]:
    """The counter starts as if all but two blocks were done, so the second of those takes itself for the last."""
    candidate = trial.candidate
    for counter, bump in _counters(trial):
        grid = candidate.launch.grid
        axes = [axis for axis in range(3) if grid[axis] > 1 and not bump.address_taint & taints.BLOCK_X << axis]
        done = prod(grid[axis] for axis in axes) - 2
        if done <= 0:
            continue
        pair = Dim3(0, 0, 0), Dim3.along(axes[0], 1)
        ending = candidate._replace(blocks=pair, counter=counter.name)
        if counter.initial is None:
            yield ending._replace(fills={**candidate.fills, counter.name: Fill(Pattern.CONSTANT, done)})
        elif isinstance(counter.shape, Leaf):
            yield ending._replace(arguments={**candidate.arguments, counter.name: done})


def is_in_order(usual: Trial, ending: Trial) -> bool:
    """Where some blocks do not count themselves, the first of the two may take itself for the last, too early."""
    before, now = ({each.site for _, each in trial.blocks[0].global_accesses} for trial in (usual, ending))
    return now <= before


def _counters(trial: Trial) -> Iterator[tuple[Buffer, Access]]:
    """Those that one thread of each block counts up from zero by one, and that a condition then tests."""
    for first in trial.blocks[:1]:
        for buffer in (each for each in trial.buffers.values() if each.is_counter and each.taint & first.branch_taint):
            bumps = [each for _, each in first.global_accesses if each.region is buffer and each.mode is Mode.ATOMIC]
            if len(bumps) == 1 and len(bumps[0].lanes) == 1 and 0 < sum(buffer.words.values()) <= len(trial.blocks):
                yield buffer, bumps[0]
