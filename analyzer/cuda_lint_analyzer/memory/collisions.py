"""Looks along each axis of the grid for a block that touches what the first block writes.

A run takes only a few blocks, so it misses a wrong pitch or a wrapped index, whose blocks collide far apart.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from cuda_lint_ir.launch import Dim3

from ..lanes.records import Mode
from ..search import concrete
from ..search.candidate import Lead
from ..symbolic.memory import Space
from ..terms.evaluation import Numbers
from ..terms.term import ADDRESS, Symbol, in_order, origins_of, symbols_of
from ..trace.events import Access
from . import sizes
from .launch import TracedLaunch
from .samples import Samples

_MOST_THREADS = 1 << 15  # of the blocks along one axis that are looked at
_MOST_ACCESSES = 8
_LONG, _SHORT = 2048, 512  # sides of a rectangle, in which a pitch that is the wrong side shows


def leads(launch: TracedLaunch) -> Iterator[Lead]:
    in_buffers = [each for each in launch.accesses if each.region in launch.trace.names and each.size]
    written = {each.region for each in in_buffers if each.mode is Mode.WRITE}
    accesses = [each for each in in_buffers if each.region in written and not origins_of(each.offset) & ADDRESS]
    if launch.site.is_made_up:
        # A guessed type may stand for one whose `+=` is atomic.
        accesses = [] if launch.site.kernel.assumptions else _totals(accesses)
    if not 0 < len(accesses) <= _MOST_ACCESSES:
        return
    for chosen in _shapes(launch, accesses):
        samples = launch.at(sizes.ROUND if launch.site.is_made_up else _SHORT, chosen)
        found = _collision(samples, accesses) if samples and samples.launch.grid.volume > 2 else None
        candidate = samples and found and concrete.candidate(launch.site, launch.targets.devices[0], samples.values)
        if found and candidate:
            block, write, other = found
            # The addresses rest on no guess but the grid's sides, whatever else a run sees go into them.
            candidate = candidate._replace(blocks=[Dim3(0, 0, 0), block], extents=frozenset(candidate.guessed))
            yield Lead(candidate, (write.site, other.site), is_global=True)
            return


def _totals(accesses: list[Access]) -> list[Access]:
    """The updates of one fixed place, as in `*sum += own`. Those collide under any block that may be made up."""
    fixed = [each for each in accesses if isinstance(each.offset, int) and each.mode in (Mode.READ, Mode.WRITE)]
    places = {mode: {_place(each) for each in fixed if each.mode is mode} for mode in (Mode.READ, Mode.WRITE)}
    return [each for each in fixed if _place(each) in places[Mode.READ] & places[Mode.WRITE]]


def _place(access: Access) -> tuple[object, ...]:
    return access.region, access.offset, access.site[-1].line


def _shapes(launch: TracedLaunch, accesses: list[Access]) -> list[dict[Symbol, int]]:
    """Sizes that are no side of the grid may be strides, which only the caller knows."""
    sides = sizes.open_in(launch.site.grid)
    if not sizes.open_in(each.offset for each in accesses) <= sides or len(sides) > 2:
        return []
    return [{each: _LONG} for each in in_order(sides)] or [{}]


def _collision(few: Samples, accesses: list[Access]) -> tuple[Dim3, Access, Access] | None:
    grid, most = few.launch.grid, _MOST_THREADS // few.launch.block.volume
    along = (Dim3.along(axis, at) for axis, size in enumerate(grid) for at in (*range(min(size, most)), size - 1))
    samples = Samples(few.trace, few.values, blocks=list(dict.fromkeys(along)), on_first_trips=True)
    reached = {each: offsets for each in accesses if (offsets := _offsets(samples, each)) is not None}
    for write in (each for each in reached if each.mode is Mode.WRITE):
        first = reached[write][0]
        first = first[first >= 0]
        for other in (each for each in reached if each.region is write.region and len(first)):
            is_same_value = other.mode is Mode.WRITE and write.value == other.value and not symbols_of([write.value])
            rest = reached[other][1:]
            near = np.flatnonzero((rest >= first.min()) & (rest <= first.max())) if not is_same_value else ()
            if len(near) and (met := np.isin(rest.flat[near], first)).any():
                return samples.blocks[1 + near[met.argmax()] // rest.shape[1]], write, other
    return None


def _offsets(samples: Samples, access: Access) -> Numbers | None:
    """By block and thread; negative where the access does not happen."""
    is_global = access.region and access.region.space is not Space.SHARED
    where = samples.where(access.conditions) if is_global and samples.knows(access.offset) else None
    if not where or where.needs_contents:
        return None
    return samples.spread_out(np.where(where.mask, samples(access.offset), -1))[0]
