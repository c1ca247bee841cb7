"""Sees the host touch memory that it must not, by the faults that the system raises.

Device memory has no pages in the program at all. Pages of pinned and managed memory are protected for as long as an
operation that uses them has not been waited for.
"""

from __future__ import annotations

import mmap
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cuda_lint_ir.launch import BufferState
from cuda_lint_ir.source import Location
from cuda_lint_simulator.memory import Allocation

from .calls import answers
from .connection import ApiCall, Program
from .heap import Heap, MemoryKind
from .races import RULE, Pending, Races, element
from .reporter import Reporter

_PAGE = mmap.PAGESIZE
_CLOSED, _READABLE, _OPEN = 0, mmap.PROT_READ, mmap.PROT_READ | mmap.PROT_WRITE
_GUARDED = frozenset(
    {MemoryKind.PINNED, MemoryKind.MANAGED, MemoryKind.MANAGED_VARIABLE}
)  # registered memory shares its pages
_RETRY, _CRASH = 1, 0


class Guard:
    def __init__(self, program: Program, heap: Heap, races: Races, reporter: Reporter) -> None:
        self.crashed_at: Location | None = None
        self._program = program
        self._heap = heap
        self._races = races
        self._reporter = reporter
        self._access: dict[Allocation, NDArray[np.uint8]] = {}  # what each page allows, where not all are open

    def protect(self) -> None:
        """Makes each page's protection fit the pending operations."""
        pending = self._races.pending
        for allocation in {*self._access, *(each for each in pending if self._heap.kind(each) in _GUARDED)}:
            wanted = _all_open(allocation)
            for each in pending.get(allocation, ()):
                footprint = each.access.footprint
                if not footprint.is_volatile:
                    wanted[self._pages(each)] &= _CLOSED if footprint.writes else _READABLE
            self._set(allocation, wanted)

    def open_all(self) -> None:
        for allocation in list(self._access):
            self._set(allocation, _all_open(allocation))

    def open(self, address: int, size: int) -> None:
        """For a read or a write that the program makes at our request."""
        allocation = self._heap.holding(address) if self._access else None
        if allocation in self._access:
            self._set(allocation, _all_open(allocation))

    def _pages(self, pending: Pending) -> NDArray[np.bool_]:
        """Which pages to protect for an access.

        A system call fails on a protected page. So one that a file may be read into is protected only if all of it is
        in use.
        """
        if pending.pages is None:
            footprint = pending.access.footprint
            allocation = footprint.allocation
            ends = np.where(footprint.ends == allocation.size, footprint.ends + _PAGE - 1, footprint.ends)
            firsts, lasts = -(-footprint.starts // _PAGE), ends // _PAGE
            if self._heap.kind(allocation) is not MemoryKind.PINNED or allocation.size <= _PAGE:
                firsts, lasts = footprint.starts // _PAGE, -(-footprint.ends // _PAGE)
            count, is_any = _all_open(allocation).size + 1, firsts < lasts
            steps = np.bincount(firsts[is_any], minlength=count) - np.bincount(lasts[is_any], minlength=count)
            pending.pages = np.cumsum(steps)[:-1] > 0
        return pending.pages

    def _set(self, allocation: Allocation, wanted: NDArray[np.uint8]) -> None:
        present = self._access.pop(allocation, _all_open(allocation))
        if allocation.state is BufferState.FREED:
            return
        if (present != wanted).any():
            edges = [0, *(np.flatnonzero(np.diff(wanted)) + 1).tolist(), wanted.size]
            for first, last in pairwise(edges):
                self._program.protect(allocation.address + first * _PAGE, (last - first) * _PAGE, int(wanted[first]))
        if (wanted != _OPEN).any():
            self._access[allocation] = wanted

    @answers("__clFault")
    def on_fault(self, call: ApiCall, address: int) -> int:
        allocation = self._heap.holding(address)
        if allocation and allocation.state is not BufferState.FREED and self._heap.kind(allocation) in _GUARDED:
            offset = address - allocation.address
            if 0 <= offset // _PAGE < _all_open(allocation).size:
                self._on_protected(call, allocation, offset)
                return _RETRY
        self.crashed_at = self._reporter.place(call.stack)
        if allocation and not self._heap.kind(allocation).is_mirrored:
            self._explain_crash(call, allocation, address - allocation.address)
        return _CRASH

    def _on_protected(self, call: ApiCall, allocation: Allocation, offset: int) -> None:
        """The system does not say whether it was a write. A read goes on once the page is readable."""
        access, page = self._access.get(allocation, _all_open(allocation)).copy(), offset // _PAGE
        is_write = access[page] == _READABLE
        for each in self._races.pending.get(allocation, ()):
            footprint = each.access.footprint
            if (is_write or footprint.writes) and not footprint.is_volatile and footprint.holds(offset):
                self._report(call, each, offset, is_write)
                self._set(allocation, _all_open(allocation))
                return
        access[page] = _READABLE if access[page] == _CLOSED else _OPEN
        self._set(allocation, access)

    def _report(self, call: ApiCall, pending: Pending, offset: int, is_write: bool) -> None:
        operation, doing = pending.operation, "writing" if pending.access.footprint.writes else "reading"
        message = (
            f"the host {'writes' if is_write else 'uses'} {element(offset, pending)} while {operation.name} "
            f"may still be {doing} it"
        )
        help = "wait for it first, with cudaStreamSynchronize, cudaEventSynchronize or cudaDeviceSynchronize"
        places = self._races.places(pending, offset)
        self._reporter.report_call(call.stack, RULE, message, help, places, kernel=operation.kernel)

    def _explain_crash(self, call: ApiCall, allocation: Allocation, offset: int) -> None:
        kind = self._heap.kind(allocation)
        if allocation.state is BufferState.FREED:
            problem, help = f"{kind.value} that has been freed", "free it after its last use"
        elif kind is MemoryKind.DEVICE:
            problem = "device memory, which only kernels can reach"
            help = "copy it to the host with cudaMemcpy, or allocate it with cudaMallocManaged"
        else:
            problem, help = f"byte {offset:,} of {allocation.size:,} bytes of {kind.value}", "guard the index"
        context = self._heap.context(allocation)
        self._reporter.report_call(call.stack, "invalid-pointer", f"the host uses {problem}", help, context)


def _all_open(allocation: Allocation) -> NDArray[np.uint8]:
    return np.full(-(-allocation.size // _PAGE), _OPEN, np.uint8)
