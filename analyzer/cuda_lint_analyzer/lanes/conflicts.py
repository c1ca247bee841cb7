"""Finds the races among the accesses that one region had between two block barriers, or in different blocks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import gcd

import numpy as np

from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.meanings import Number

from .clocks import Clock, Ordering
from .records import Access, Mode
from .values import bits_of, distinct, largest

_DENSE = 1 << 17  # cells that are worth a table, with no sorting
_SPARSEST = 64  # cells of such a table for each row
_MOST_COMPARISONS = 20_000_000  # of rows, for one region in one interval
_MOST_PAIRS = 24  # of sites, for one region in one interval

Pair = tuple[Access, int, Access, int, int]
"""An access and its lane, another and its lane, and a byte offset that both touch."""


def _numbered(keys: Number) -> tuple[Number, int]:
    """A small number for each key, and one more than the largest."""
    low = keys.item(keys.argmin())
    span = largest(keys) - low + 1
    if span <= min(_DENSE, _SPARSEST * len(keys)):
        return keys - low, span
    found, numbers = np.unique(keys, return_inverse=True)
    return numbers, len(found)


class _Table:
    """A row for each cell that each thread touches in each access."""

    def __init__(self, accesses: Sequence[Access], block_of: Callable[[Access], int] = lambda each: 0) -> None:
        self.accesses = accesses
        self._block_of = block_of
        offsets = [
            each.offsets if isinstance(each.offsets, np.ndarray) else np.full(len(each.lanes), each.offsets)
            for each in accesses
        ]
        starts = np.concatenate(offsets)
        used_bits = int(np.bitwise_or.reduce(starts))
        self.grain = gcd(used_bits & -used_bits, *{each.size for each in accesses})
        self.cell = starts // self.grain
        self.lane = np.concatenate([each.lanes for each in accesses])
        self.access = np.repeat(np.arange(len(accesses)), [len(each.lanes) for each in accesses])
        widths = np.array([each.size // self.grain for each in accesses])
        if widths.max() > 1:
            width = widths[self.access]
            rows = np.repeat(np.arange(len(width)), width)
            self.keep(rows)
            self.cell = self.cell + np.arange(len(rows)) - (np.cumsum(width) - width)[rows]

    def keep(self, rows: Number) -> None:
        self.cell, self.lane, self.access = self.cell[rows], self.lane[rows], self.access[rows]

    def column(self, of: Callable[[Access], int]) -> Number:
        return np.array([of(each) for each in self.accesses])[self.access]

    def keep_contested(self, owner: Number) -> bool:
        """Drops every cell that nothing writes, or that only one owner touches."""
        rows = self._contested(self.cell, owner)
        if len(rows):
            self.keep(rows)
        return bool(len(rows))

    def _contested(self, grouping: Number, owner: Number) -> Number:
        """The rows of the groups that one owner writes and another touches."""
        slot, slots = _numbered(grouping)
        writes = self.column(lambda each: each.mode >= Mode.WRITE)
        writer = np.full(slots, -1, np.int32)
        writer[slot[writes]] = owner[writes]
        seen = writer[slot]
        clashes = ((seen != owner) & (seen >= 0)).nonzero()[0]
        if not len(clashes):
            return clashes
        contested = np.zeros(slots, bool)
        contested[slot[clashes]] = True
        return contested[slot].nonzero()[0]

    @cached_property
    def value(self) -> Number:
        """A hash of all that the row's access read or wrote in its lane. Zeros of any size hash alike."""
        values = np.zeros(len(self.lane), np.uint64)
        bounds = np.searchsorted(self.access, np.arange(len(self.accesses) + 1))
        for number in np.diff(bounds).nonzero()[0].tolist():
            rows = slice(bounds[number], bounds[number + 1])
            for part in self.accesses[number].values:
                bits = bits_of(part).astype(np.uint64)
                values[rows] = values[rows] * np.uint64(0x9E3779B97F4A7C15) + (
                    bits[self.lane[rows]] if bits.ndim else bits
                )
        return values

    def reads_own_write(self, mode: Number) -> Number:
        """Such a read is harmless beside another write of that same value."""
        thread, threads = _numbered(self.column(self._block_of) * 1024 + self.lane)
        key, keys = _numbered(self.cell * threads + thread)
        first_write = np.full(keys, len(self.accesses))
        writes = (mode == Mode.WRITE).nonzero()[0][::-1]
        first_write[key[writes]] = self.access[writes]
        return (mode == Mode.READ) & (first_write[key] < self.access)

    def pairs(self, grouping: Number, owner: Number, is_race: Callable[[Number, Number], Number]) -> Iterator[Pair]:
        """One racing pair for each two sites. In a group, only a site's lowest and highest writers are tried."""
        if not len(self._contested(grouping, owner)):
            return
        numbers: dict[object, int] = {}
        site = self.column(lambda each: numbers.setdefault((each.site[0], *each.site[-2:], each.mode), len(numbers)))
        mode = self.column(lambda each: each.mode)
        is_atomic = (mode & 1).astype(bool)
        is_own = self.reads_own_write(mode)
        compares = (mode == Mode.WRITE) | is_own
        # The values of global reads are not kept. If the two writes differ, they race with each other anyway.
        is_excused = is_own & self.column(lambda each: not each.values)
        is_retried = self.column(lambda each: each.is_retried)
        found: set[frozenset[int]] = set()
        group, groups = _numbered(grouping)
        for writing in distinct(site[mode >= Mode.WRITE])[: max(4, _MOST_COMPARISONS // len(site))]:
            writers = (site == writing).nonzero()[0]
            writers = writers[np.argsort(owner[writers], kind="stable")]
            for order in (writers, writers[::-1]):
                chosen = np.full(groups, -1)
                chosen[group[order]] = order
                rows = ((chosen[group] >= 0) & (owner[chosen[group]] != owner)).nonzero()[0]
                if not len(rows):
                    continue
                writer = chosen[group[rows]]
                is_same = compares[rows] & compares[writer] & (self.value[rows] == self.value[writer])
                racing = ~is_same & ~is_excused[rows] & ~(is_atomic[rows] & is_atomic[writer]) & is_race(rows, writer)
                racing &= ~(is_retried[writer] & (mode[rows] == Mode.READ))
                rows, writer = rows[racing], writer[racing]
                for at in np.unique(site[rows], return_index=True)[1] if len(rows) else ():
                    both = frozenset((int(writing), int(site[rows[at]])))
                    if both not in found and len(found) < _MOST_PAIRS:
                        found.add(both)
                        yield self._pair(*sorted((int(rows[at]), int(writer[at]))))

    def _pair(self, row: int, other: int) -> Pair:
        first, second = self.accesses[self.access[row]], self.accesses[self.access[other]]
        return first, int(self.lane[row]), second, int(self.lane[other]), int(self.cell[row]) * self.grain


def _may_race(accesses: Sequence[Access]) -> bool:
    modes = {each.mode for each in accesses}
    return Mode.WRITE in modes or (Mode.ATOMIC in modes and Mode.READ in modes)


def pattern(accesses: Sequence[Access]) -> int | None:
    """A hash of which threads read and write which bytes. None if their modes alone rule out a race."""
    if not _may_race(accesses):
        return None
    return hash(
        frozenset(
            (each.mode >= Mode.WRITE, each.size, each.lanes.tobytes(), np.asarray(each.offsets).tobytes())
            for each in accesses
        )
    )


def within_block(accesses: Sequence[Access], latest: Clock, threads: int, lockstep: bool) -> list[Pair] | None:
    """None if no two threads even meet, which holds for any accesses with the same pattern."""
    table = _Table(accesses)
    if not table.keep_contested(table.lane):
        return None
    clocks: dict[int, tuple[int, Clock]] = {}
    clock = table.column(lambda each: clocks.setdefault(id(each.clock), (len(clocks), each.clock))[0])
    ordering = Ordering([each for _, each in clocks.values()], latest, threads)
    lane, warp = table.lane, table.lane // WARP_SIZE
    is_volatile = table.column(lambda each: each.is_volatile)

    def is_race(rows: Number, others: Number) -> Number:
        racing = ~ordering.are_ordered(clock[rows], lane[rows], clock[others], lane[others])
        if lockstep:
            in_turn = is_volatile[rows] & is_volatile[others] & (table.access[rows] != table.access[others])
            racing &= ~(in_turn & (warp[rows] == warp[others]))
        return racing

    # Threads of different warps come first, as they make the graver finding.
    pairs = list(table.pairs(table.cell, warp, is_race)) if warp.min() != warp.max() else []
    epoch = ordering.epochs[clock, lane]
    known = {frozenset((first.site, second.site)) for first, _, second, _, _ in pairs}
    in_warp = table.pairs((table.cell * WARP_SIZE + warp) * (int(epoch.max()) + 1) + epoch, lane, is_race)
    return pairs + [pair for pair in in_warp if frozenset((pair[0].site, pair[2].site)) not in known]


def between_blocks(by_block: Sequence[Sequence[tuple[int, Access]]]) -> Iterator[tuple[int, int, Pair]]:
    """Takes each block's accesses with their grid epochs, and gives each pair after the numbers of its blocks."""
    groups: defaultdict[tuple[str, int], list[tuple[int, Access]]] = defaultdict(list)
    for number, accesses in enumerate(by_block):
        for epoch, access in accesses:
            groups[access.region.name, epoch].append((number, access))
    for group in groups.values():
        blocks = {access: number for number, access in group}
        if len(set(blocks.values())) > 1 and _may_race(list(blocks)):
            table = _Table(list(blocks), blocks.__getitem__)
            if table.keep_contested(table.column(blocks.__getitem__)):
                owner = table.column(blocks.__getitem__)
                for pair in table.pairs(table.cell, owner, lambda rows, others: np.True_):
                    yield blocks[pair[0]], blocks[pair[2]], pair
