"""The program's allocations of every kind: where each lies, and which call made and freed it."""

from __future__ import annotations

import mmap
import os
from collections import deque
from contextlib import suppress
from enum import Enum

import numpy as np

from cuda_lint_ir.findings import Related
from cuda_lint_ir.launch import BufferState
from cuda_lint_ir.structs import Struct
from cuda_lint_simulator.memory import Allocation, Arena, Memory, whole_pages

from .calls import CallFailed, ErrorCode, Stopped
from .connection import Program, Stack
from .reporter import Reporter

GIB = 1 << 30
LARGEST_GPU = 256 * GIB  # a request beyond this fails on any GPU, so it fails here too
FREED_KEPT = 4096  # how many freed allocations are remembered, to explain a later use
_SHARED_BYTES = 128 * GIB  # of addresses only; it fits the smallest address space of a 64-bit Linux
_SHARED_GAP = 1 << 16  # so that a short overrun does not land in the next allocation
_ACCESSIBLE = mmap.PROT_READ | mmap.PROT_WRITE


class MemoryKind(Enum):
    DEVICE = "device memory"
    PINNED = "pinned memory"
    MANAGED = "managed memory"
    REGISTERED = "registered memory"
    MANAGED_VARIABLE = "a managed variable"

    @property
    def is_mirrored(self) -> bool:
        """The program owns its bytes, and we keep a copy that is brought up to date around each use."""
        return self in (MemoryKind.REGISTERED, MemoryKind.MANAGED_VARIABLE)


class History(Struct):
    kind: MemoryKind
    made: Stack
    freed: Stack = ()


class Heap:
    """Holds the program's allocations.

    Device memory is ours alone. Pinned and managed memory lie in a file that both processes map.
    """

    def __init__(self, program: Program, reporter: Reporter, shared_file: int) -> None:
        self.memory = Memory()
        # Which bytes are written, and a launch's own state, need room too.
        self.capacity = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2
        self.used = 0
        self.mirrored: list[Allocation] = []
        self._program = program
        self._reporter = reporter
        self._shared_file = shared_file
        self._shared: tuple[Arena, mmap.mmap] | None = None
        self._histories: dict[Allocation, History] = {}
        self._freed: deque[Allocation] = deque()

    @property
    def room_for_checks(self) -> int:
        """The bytes that one launch's race shadow may take, which leaves the machine a quarter of its memory."""
        return min(self.capacity * 3 // 2 - self.used, self.capacity)

    def kind(self, allocation: Allocation) -> MemoryKind:
        history = self._histories.get(allocation)
        return history.kind if history else MemoryKind.DEVICE

    def holding(self, address: int) -> Allocation | None:
        """The allocation, live or freed, that an address is in, or near if it cannot be the host's own."""
        found = self.memory.near(address)
        is_inside = found and found.address <= address < found.address + found.size
        return found if found and (is_inside or not self.kind(found).is_mirrored) else None

    def context(self, allocation: Allocation) -> list[Related]:
        """Where it was allocated, and freed."""
        history = self._histories.get(allocation, History(MemoryKind.DEVICE, ()))
        made = self._reporter.context(history.made, f"{allocation.size:,} bytes are allocated here")
        return [*made, *self._reporter.context(history.freed, "freed here")]

    def allocate(self, kind: MemoryKind, size: int, stack: Stack) -> Allocation:
        if size > LARGEST_GPU:
            raise CallFailed(ErrorCode.MEMORY_ALLOCATION)
        try:
            if self.used + size > self.capacity:
                raise MemoryError
            allocation = self.memory.allocate(size) if kind is MemoryKind.DEVICE else self._allocate_shared(size)
        except MemoryError:
            sizes = f"{(self.used + size) / GIB:.1f} GiB of CUDA memory, and this machine has room for"
            raise Stopped(f"the program needs {sizes} {self.capacity / GIB:.1f}", self._reporter.place(stack)) from None
        self.used += size
        self._histories[allocation] = History(kind, stack)
        return allocation

    def _allocate_shared(self, size: int) -> Allocation:
        if not self._shared:
            try:
                os.ftruncate(self._shared_file, _SHARED_BYTES)
                ours = mmap.mmap(self._shared_file, _SHARED_BYTES)
            except OSError:
                raise MemoryError from None
            if (start := self._program.map_shared(_SHARED_BYTES)) % mmap.PAGESIZE:
                raise MemoryError
            self._shared = Arena(start, start + _SHARED_BYTES, _SHARED_GAP), ours
        arena, ours = self._shared
        address, reach = self.memory.room_in(arena, size)
        self._program.protect(address, whole_pages(size), _ACCESSIBLE)
        return self.memory.add(Allocation(address, np.frombuffer(ours, np.uint8, size, address - arena.start), reach))

    def mirror(self, kind: MemoryKind, address: int, size: int, stack: Stack) -> Allocation:
        """Lets the device reach memory that the program owns."""
        allocation = self.memory.add(Allocation(address, np.zeros(size, np.uint8)))
        self._histories[allocation] = History(kind, stack)
        self.mirrored.append(allocation)
        return allocation

    def refresh(self, allocation: Allocation, start: int = 0, end: int | None = None) -> None:
        """Brings our copy of mirrored memory up to date."""
        if self.kind(allocation).is_mirrored:
            self._program.read_into(allocation.address + start, allocation.data[start:end].data)

    def write_back(self, allocation: Allocation, start: int, end: int) -> None:
        """Gives the program what the device has written to mirrored memory."""
        if self.kind(allocation).is_mirrored:
            self._program.write(allocation.address + start, allocation.data[start:end].data)

    def free(self, allocation: Allocation, stack: Stack) -> None:
        history = self._histories[allocation]
        if history.kind.is_mirrored:
            self.mirrored.remove(allocation)
            self._forget(allocation)
            return
        history.freed = stack
        self.used -= allocation.size
        self.memory.free(allocation)
        if self._shared and history.kind is not MemoryKind.DEVICE:
            arena, ours = self._shared
            self._program.protect(allocation.address, whole_pages(allocation.size), 0)
            with suppress(AttributeError, OSError):  # only Linux takes a file's pages back
                ours.madvise(mmap.MADV_REMOVE, allocation.address - arena.start, whole_pages(allocation.size))
        self._freed.append(allocation)
        if len(self._freed) > FREED_KEPT:
            self._forget(self._freed.popleft())

    def free_all(self, stack: Stack) -> None:
        for allocation, history in list(self._histories.items()):
            if allocation.state is not BufferState.FREED and history.kind is not MemoryKind.MANAGED_VARIABLE:
                self.free(allocation, stack)

    def _forget(self, allocation: Allocation) -> None:
        self.memory.remove(allocation)
        del self._histories[allocation]
