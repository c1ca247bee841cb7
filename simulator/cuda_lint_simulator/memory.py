"""The memory of a device that outlives a launch: a running program's allocations, variables and function addresses.

An allocation has a real address, so a pointer means the same in a struct, in a buffer and on the host. Allocations lie
far apart, and the addresses around each belong to it, so that an overrun is told as one.
"""

from __future__ import annotations

import mmap
from bisect import bisect_right, insort
from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import BufferState
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import Struct, field

from .bytecode.values import constant
from .engine.codes import WRITTEN

__all__ = [
    "ADDRESS_LIMIT",
    "LOWEST_ADDRESS",
    "WRITTEN",
    "Allocation",
    "Arena",
    "Footprint",
    "Memory",
    "reaches",
    "whole_pages",
]

ADDRESS_LIMIT = 1 << 48  # of any process
LOWEST_ADDRESS = 1 << 16  # below it, a pointer is null with an offset
FREED_IN_REACH = 64  # a pointer that a kernel loads is known to be dangling if it leads into one of the latest so many
_DEVICE_ADDRESSES = 0x2000_0000_0000, 0x5000_0000_0000  # where no system puts a process's own memory
_DEVICE_GAP = 1 << 24
_FUNCTION_SPACING = 16
_ADDRESS = attrgetter("address")

Offsets = NDArray[np.int64]


class Allocation(Struct, eq=False):
    address: int
    data: NDArray[np.uint8]
    reach: int = mmap.PAGESIZE  # how many addresses on either side belong to it
    marks: NDArray[np.uint8] | None = None  # `WRITTEN` for each byte that is; None once all are
    variable: ir.Global | None = None
    state: BufferState = BufferState.WRITTEN  # or FREED, or HOST for a pointer into memory that kernels cannot use
    size: int = 0  # of `data`

    def __post_init__(self) -> None:
        self.size = self.data.size


class Arena:
    """A range of addresses. They are handed out in turn, so a freed one is not used again for a long time."""

    def __init__(self, start: int, end: int, least_gap: int) -> None:
        self.start, self.end, self.least_gap = start, end, least_gap
        self.next = start


class Memory:
    def __init__(self) -> None:
        self.live: dict[Allocation, None] = {}
        self.lately_freed: deque[Allocation] = deque(maxlen=FREED_IN_REACH)
        self.functions: dict[ir.Function, int] = {}  # those whose addresses have been taken
        self._ordered: list[Allocation] = []  # by address, the freed ones included
        self._variables: dict[ir.Global, Allocation] = {}
        self._device = Arena(*_DEVICE_ADDRESSES, _DEVICE_GAP)

    def is_device_address(self, address: int) -> bool:
        return self._device.start <= address < self._device.end

    def is_host_address(self, address: int) -> bool:
        return LOWEST_ADDRESS <= address < ADDRESS_LIMIT and not self.is_device_address(address)

    def near(self, address: int) -> Allocation | None:
        """The allocation that an address belongs to."""
        at = bisect_right(self._ordered, address, key=_ADDRESS)
        around = self._ordered[max(at - 1, 0) : at + 1]
        bounds = reaches(around)
        return next((each for at, each in enumerate(around) if bounds[2 * at] <= address < bounds[2 * at + 1]), None)

    def overlapping(self, address: int, size: int) -> Allocation | None:
        at = bisect_right(self._ordered, address + size - 1, key=_ADDRESS)
        return last if at and (last := self._ordered[at - 1]).address + last.size > address else None

    def room_in(self, arena: Arena, size: int) -> tuple[int, int]:
        """The address for a new allocation, which starts a page, and its reach. Raises `MemoryError`."""
        reach, has_wrapped = whole_pages(max(size, arena.least_gap)), False
        length = whole_pages(size) + 2 * reach
        while True:
            if arena.next + length > arena.end:
                if has_wrapped:
                    raise MemoryError
                arena.next, has_wrapped = arena.start, True
            elif not (found := self.overlapping(arena.next, length)):
                arena.next += length
                return arena.next - length + reach, reach
            elif found.state is BufferState.FREED:
                self.remove(found)
            else:
                arena.next = found.address + whole_pages(found.size) + found.reach

    def allocate(self, size: int) -> Allocation:
        """Device memory that nothing has written. It takes no room until it is used. Raises `MemoryError`."""
        address, reach = self.room_in(self._device, size)
        return self.add(Allocation(address, np.zeros(size, np.uint8), reach, np.zeros(size, np.uint8)))

    def add(self, allocation: Allocation) -> Allocation:
        insort(self._ordered, allocation, key=_ADDRESS)
        self.live[allocation] = None
        return allocation

    def free(self, allocation: Allocation) -> None:
        """It keeps its addresses until it is removed, so that a use of them is told as a use after free."""
        allocation.state, allocation.data, allocation.marks = BufferState.FREED, np.zeros(0, np.uint8), None
        del self.live[allocation]
        self.lately_freed.append(allocation)

    def remove(self, allocation: Allocation) -> None:
        at = bisect_right(self._ordered, allocation.address, key=_ADDRESS) - 1
        if at >= 0 and self._ordered[at] is allocation:
            del self._ordered[at]
        self.live.pop(allocation, None)
        if allocation in self.lately_freed:
            self.lately_freed.remove(allocation)

    def variable(self, variable: ir.Global) -> Allocation:
        if variable not in self._variables:
            self.place_variable(variable, self.allocate(variable.shape.size))
            self._initialize(variable)
        return self._variables[variable]

    def place_variable(self, variable: ir.Global, allocation: Allocation) -> None:
        self._variables[variable] = allocation
        allocation.variable, allocation.marks = variable, None

    def reset_variables(self) -> None:
        for variable, allocation in list(self._variables.items()):
            allocation.data[:] = 0
            self._initialize(variable)

    def _initialize(self, variable: ir.Global) -> None:
        data = self._variables[variable].data
        for offset, literal in (variable.initial or {}).items():
            if offset + literal.type.size <= data.size:
                value = constant(literal.type, self._value_of(literal)).value
                data[offset : offset + literal.type.size] = np.frombuffer(value.tobytes(), np.uint8)

    def _value_of(self, literal: ir.Literal) -> float:
        if isinstance(literal, ir.Const):
            return literal.value
        if isinstance(literal, ir.FunctionAddress):
            return self.function(literal.function)
        return self.variable(literal.target).address if isinstance(literal.target, ir.Global) else 0

    def function(self, function: ir.Function) -> int:
        return self.functions.setdefault(function, _FUNCTION_SPACING * (len(self.functions) + 1))


def whole_pages(size: int) -> int:
    return -(-size // mmap.PAGESIZE) * mmap.PAGESIZE


def reaches(ordered: Sequence[Allocation]) -> list[int]:
    """For each allocation, the first address that belongs to it and the first after those. Neighbours share a gap."""
    bounds = [bound for each in ordered for bound in (each.address - each.reach, each.address + each.size + each.reach)]
    for at, (before, after) in enumerate(pairwise(ordered)):
        if bounds[2 * at + 1] > bounds[2 * at + 2]:
            middle = (before.address + before.size + after.address + 1) // 2
            bounds[2 * at + 1] = bounds[2 * at + 2] = min(max(middle, bounds[2 * at + 2]), bounds[2 * at + 1])
    return bounds


class Footprint(Struct, eq=False):
    """The bytes of one allocation that were read, or written, in one manner. Its runs are in order."""

    allocation: Allocation
    starts: Offsets
    ends: Offsets
    writes: bool
    synchronizes: bool = False  # the accesses are atomic or volatile
    is_volatile: bool = False
    sites: Sequence[Site] = ((),)  # in a kernel, where they were made
    site_starts: Offsets = field(default_factory=lambda: np.zeros(1, np.int64))  # where the site changes
    site_numbers: Offsets = field(default_factory=lambda: np.zeros(1, np.int64))  # and its place in `sites` from there

    def site_at(self, offset: int) -> Site:
        return self.sites[int(self.site_numbers[np.searchsorted(self.site_starts, offset, "right") - 1])]

    def holds(self, offset: int) -> bool:
        at = np.searchsorted(self.ends, offset, "right")
        return bool(at < self.starts.size and self.starts[at] <= offset)

    def first_shared(self, other: Footprint) -> int | None:
        """The offset of the first byte that is in both."""
        following = np.searchsorted(other.ends, self.starts, "right")
        own = np.flatnonzero(following < other.starts.size)
        firsts = np.maximum(self.starts[own], other.starts[following[own]])
        shared = firsts[firsts < self.ends[own]]
        return int(shared[0]) if shared.size else None

    def is_like(self, other: Footprint) -> bool:
        """Whether both have the same bytes, and the same manner."""
        manners = {(each.writes, each.synchronizes, each.is_volatile) for each in (self, other)}
        return len(manners) == 1 and np.array_equal(self.starts, other.starts) and np.array_equal(self.ends, other.ends)
