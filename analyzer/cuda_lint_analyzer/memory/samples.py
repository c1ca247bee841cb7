"""Computes a trace's terms for many threads at once, in the blocks and on the trips where an index is at its extremes.

The values are arrays with three axes: a choice of trips, a choice of a block, and the threads of that block.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from cuda_lint_ir.launch import Dim3, Thread
from cuda_lint_ir.structs import Struct, replace

from ..search import concrete
from ..symbolic.memory import Region
from ..terms import algebra
from ..terms.assignment import Assignment
from ..terms.evaluation import Evaluation, Numbers
from ..terms.term import DATA, FORGOTTEN, INDEX, Symbol, Term, Value, symbols_of
from ..trace.events import Trace, is_of_host
from ..trace.spread import UNIFORM
from . import sizes

_MOST_EDGES = 4  # blocks on one axis in which a test of the kernel's turns
_MOST_BLOCKS = 16
_SHORT_LOOP = 8  # trips; such a loop is most often an unrolled one inside another


def _trips(*picks: int) -> Numbers:
    return np.array(picks).reshape(-1, 1, 1)


# The trip that each choice takes, counted from the end if negative. A short loop goes through all of its first trips
# while the others are on their last.
_OF_SHORT_LOOPS = _trips(0, -1, 0, 1, 2, -2)
_OF_LONG_LOOPS = _trips(0, -1, -1, -1, -1, 1)
_OF_ENDLESS_LOOPS = _trips(0, 1, 0, 1, 2, 1)


class Sample(NamedTuple):
    """One thread on one choice of trips."""

    samples: Samples
    at: tuple[int, ...]

    def __call__(self, value: Value) -> int:
        return int(self.samples.spread_out(self.samples(value))[self.at])

    @property
    def thread(self) -> Thread:
        return Thread(
            self.samples.blocks[self.at[1]], self.samples.launch.block.position(self.samples.ranks[self.at[2]])
        )


class Where(Struct, frozen=True):
    """The samples that get to some place."""

    mask: Numbers
    needs_contents: bool = False  # if the data that the kernel loads lets them
    is_selective: bool = False  # that data differs between threads, so it may be just what keeps them in bounds


class Samples(Evaluation):
    def __init__(
        self,
        trace: Trace,
        values: Assignment,
        is_sparse: bool = False,
        blocks: Sequence[Dim3] = (),
        on_first_trips: bool = False,
    ) -> None:
        """`is_sparse` is for a hint: it takes only a block's first and last thread, and any value that the host has.

        `blocks` replaces the usual choice of them.
        """
        self._is_sparse, self._on_first_trips = is_sparse, on_first_trips
        super().__init__()
        self.trace, self.values = trace, values
        self.launch = concrete.launch_of(trace.site, values)
        size = self.launch.block
        self.ranks = [0, size.volume - 1] if is_sparse else range(size.volume)
        self.blocks = blocks or _blocks(trace, values, self.launch.grid)
        rank = np.array(self.ranks)
        threads = rank % size.x, rank // size.x % size.y, rank // (size.x * size.y)
        axes = np.array(self.blocks).T[:, :, None]
        self._indices = dict(zip((*trace.thread, *trace.block), (*threads, *axes), strict=True))
        self._held: dict[tuple[Term, ...], Where | None] = {(): Where(True)}

    def _known(self, term: Term) -> Numbers | None:
        return None if term.origins & INDEX else self.values(term)

    def _value(self, symbol: Symbol) -> Numbers:
        if symbol in self._indices:
            return self._indices[symbol]
        if is_of_host(symbol):
            return self.values(symbol)
        if self._on_first_trips:
            return 0
        if symbol.limit is None or not self.knows(symbol.limit):
            return _OF_ENDLESS_LOOPS
        count = np.maximum(self(symbol.limit), 1)
        picks = _OF_SHORT_LOOPS if isinstance(symbol.limit, int) and count <= _SHORT_LOOP else _OF_LONG_LOOPS
        return np.clip(np.where(picks < 0, count + picks, picks), 0, count - 1)

    def knows(self, value: Value) -> bool:
        """The value rests on nothing that the kernel loads, or that was lost track of."""
        return (
            not isinstance(value, Term) or not value.origins & (DATA | FORGOTTEN) or all(map(self._has, value.symbols))
        )

    def _has(self, symbol: Symbol) -> bool:
        is_given = symbol in self.values.chosen or (is_of_host(symbol) and (self._is_sparse or symbol in self._unused))
        return is_given or not symbol.origins & (DATA | FORGOTTEN) or isinstance(symbol, Region)

    @cached_property
    def _unused(self) -> frozenset[Symbol]:
        """Those of the launch's symbols that stand only in arms that these values do not take."""
        site = self.trace.site
        given = [*site.shape, *(each.value for each in site.arguments.values())]
        return symbols_of(given).difference(sizes.needed(self.values, given))

    def where(self, conditions: tuple[Term, ...]) -> Where | None:
        """None if no sample meets the conditions, or if one of them bounds an index by something unknown."""
        if conditions not in self._held:
            found, last = self.where(conditions[:-1]), conditions[-1]
            if found and self.knows(last):
                mask = found.mask & self.holds([last])
                found = replace(found, mask=mask) if np.any(mask) else None
            elif found and last.origins & INDEX:
                found = None
            elif found:
                is_selective = last.origins & FORGOTTEN or any(
                    each.spread != UNIFORM for each in last.symbols - self.trace.flags
                )
                found = Where(found.mask, True, found.is_selective or bool(is_selective))
            self._held[conditions] = found
        return self._held[conditions]

    def spread_out(self, numbers: Numbers) -> Numbers:
        return np.broadcast_to(numbers, (len(_OF_LONG_LOOPS), len(self.blocks), len(self.ranks)))

    def least(self, mask: Numbers, key: Numbers = 0) -> Sample | None:
        """Of the samples in the mask, the first with the least key."""
        if not np.any(mask):
            return None
        keys = self.spread_out(np.where(mask, key, np.iinfo(np.int64).max))
        return Sample(self, tuple(map(int, np.unravel_index(keys.argmin(), keys.shape))))


def edges(trace: Trace, values: Assignment, axis: int) -> list[int]:
    """The blocks on an axis, in which the first thread's tests of that axis are about to turn."""
    index = trace.block[axis]
    sides = [each for each in trace.comparisons if index in each.symbols]
    start = values.changed({each: 0 for each in symbols_of(sides) if each.origins & INDEX and not is_of_host(each)})
    found = []
    for side in sides:
        step = int(start(algebra.coefficient(side, index)))  # type: ignore[arg-type]
        if step and not any(each.origins & (DATA | FORGOTTEN) and each not in values.chosen for each in side.symbols):
            found.append((-start(side) if step > 0 else start(side) - 1) // abs(step))
    return list(dict.fromkeys(found))


def _blocks(trace: Trace, values: Assignment, grid: Dim3) -> list[Dim3]:
    """The grid's corners and second blocks, and the blocks in which its tests turn."""
    corners = [list(dict.fromkeys((0, size - 1))) for size in grid]
    found = dict.fromkeys(product(*corners))
    for axis, size in enumerate(grid):
        turning = edges(trace, values, axis)[:_MOST_EDGES] if size > 2 else []
        inner = [each for edge in turning for each in (edge, edge + 1) if 0 < each < size - 1]
        for at, end in product([*inner, *[1] * (size > 2)], (-1, 0)):
            found[tuple(at if other == axis else corners[other][end] for other in range(3))] = None
    return [Dim3(*each) for each in list(found)[:_MOST_BLOCKS]]
