"""Copies and fills. Each is of rows in slices, which covers the calls for one, two and three dimensions."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from cuda_lint_ir.findings import Severity
from cuda_lint_ir.launch import BufferState
from cuda_lint_simulator.memory import LOWEST_ADDRESS, WRITTEN, Allocation

from .calls import CallFailed, ErrorCode, Stopped, answers
from .connection import ApiCall, Program
from .heap import LARGEST_GPU, Heap, MemoryKind
from .races import Access, Operation
from .reporter import Reporter
from .streams import Streams

RULE = "invalid-copy"
_DIRECTIONS = ("cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice")
_DEFAULT_DIRECTION = 4
_COPY = "the copy"


class _Waiting(IntEnum):
    """As in `toolkit/src/remote.h`."""

    ASYNCHRONOUS = 0
    SYNCHRONOUS = 1
    FOR_LIBRARY = 2


class Rows(NamedTuple):
    """One side of a copy."""

    allocation: Allocation | None  # None for the host's ordinary memory
    address: int
    pitch: int
    slice_pitch: int
    width: int
    height: int
    depth: int

    @property
    def span(self) -> int:
        return (self.depth - 1) * self.slice_pitch + (self.height - 1) * self.pitch + self.width

    @property
    def offset(self) -> int:
        return self.address - (self.allocation.address if self.allocation else 0)

    @property
    def runs(self) -> tuple[NDArray[np.int64], int]:
        """The offset of each unbroken stretch of bytes, and their length."""
        if self.span == self.width * self.height * self.depth:
            return np.array([self.offset]), self.span
        starts = np.add.outer(np.arange(self.depth) * self.slice_pitch, np.arange(self.height) * self.pitch)
        return self.offset + starts.reshape(-1), self.width

    def within(self, whole: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """A view of these bytes in an allocation's data or marks."""
        return as_strided(
            whole[self.offset :], (self.depth, self.height, self.width), (self.slice_pitch, self.pitch, 1)
        )

    def accesses(self, writes: bool) -> list[Access]:
        starts, length = self.runs
        return [Access.of_rows(self.allocation, np.sort(starts), length, writes)] if self.allocation else []


class Copies:
    def __init__(self, program: Program, heap: Heap, streams: Streams, reporter: Reporter) -> None:
        self._program = program
        self._heap = heap
        self._streams = streams
        self._reporter = reporter

    @answers("__clCopy")
    def copy(self, call: ApiCall, *words: int) -> None:
        to, source, extent, (direction, handle, waiting) = words[:3], words[3:6], words[6:9], words[9:]
        stream, name = self._streams.find(call, handle), "the library" if waiting == _Waiting.FOR_LIBRARY else _COPY
        if direction > _DEFAULT_DIRECTION:
            raise CallFailed(ErrorCode.INVALID_MEMCPY_DIRECTION)
        if waiting == _Waiting.FOR_LIBRARY and stream.capture:
            raise Stopped("capturing this library's call into a graph is not supported")
        if not all(extent):
            return
        target, origin = self.rows(call, name, True, *to, *extent), self.rows(call, name, False, *source, *extent)
        self._check_direction(call, name, direction, target, origin)

        def perform() -> Sequence[Access]:
            marks = origin.allocation.marks if origin.allocation else None
            known = None if marks is None else origin.within(marks)
            if known is not None and not self._is_on_device(target) and not known.any():
                self._report_unwritten(call, name, origin)
            self.store(target, self.load(origin), known)
            return [*origin.accesses(writes=False), *target.accesses(writes=True)]

        self._streams.submit(stream, Operation(name, call.stack, perform))
        # Within the device even cudaMemcpy returns at once. Into ordinary memory even cudaMemcpyAsync waits.
        is_within_device = self._is_on_device(target) and self._is_on_device(origin)
        if (waiting == _Waiting.SYNCHRONOUS and not is_within_device) or (
            waiting == _Waiting.ASYNCHRONOUS and not target.allocation and not stream.capture
        ):
            self._streams.wait_for(stream)

    @answers("__clFill")
    def fill(self, call: ApiCall, *words: int) -> None:
        to, extent, (value, value_bytes, handle, waiting) = words[:3], words[3:6], words[6:]
        stream = self._streams.find(call, handle)
        if not all(extent):
            return
        target = self.rows(call, "the memset", True, *to, *extent)
        if not target.allocation:
            self.fail(call, RULE, "the memset is given the host's ordinary memory", "use memset for that")
        pattern = np.frombuffer(value.to_bytes(8, "little")[:value_bytes], np.uint8)

        def perform() -> Sequence[Access]:
            self.store(target, pattern if value_bytes == 1 else np.resize(pattern, target.width))
            return target.accesses(writes=True)

        self._streams.submit(stream, Operation("the memset", call.stack, perform))
        if waiting == _Waiting.SYNCHRONOUS and not self._is_on_device(target):
            self._streams.wait_for(stream)

    def rows(self, call: ApiCall, name: str, writes: bool, address: int, *sizes: int, rule: str = RULE) -> Rows:
        """Checks that the bytes lie in one live allocation, or else in none. `name` is what touches them."""
        allocation, verb = self._heap.holding(address), "writes" if writes else "reads"
        rows = Rows(allocation, address, *sizes)
        if rows.width > rows.pitch and rows.height > 1:
            message = f"{name} {verb} rows of {rows.width:,} bytes that are only {rows.pitch:,} apart"
            self.fail(call, RULE, message, "give the pitch and the width in bytes", code=ErrorCode.INVALID_PITCH_VALUE)
        if address < LOWEST_ADDRESS:
            self.fail(call, "invalid-pointer", f"{name} {verb} through a null pointer", "allocate the memory first")
        if not allocation:
            if self._heap.memory.is_device_address(address):
                message = f"{name} {verb} address {address:#x}, which is in no allocation"
                self.fail(call, "invalid-pointer", message, "see where the pointer comes from")
            if rows.span > LARGEST_GPU:
                self.fail(call, RULE, f"{name} {verb} {rows.span:,} bytes", "see whether the size was negative")
        elif allocation.state is BufferState.FREED:
            message = f"{name} {verb} memory that has been freed"
            self.fail(call, "invalid-pointer", message, "free it after its last use", allocation)
        elif rows.offset < 0 or rows.offset + rows.span > allocation.size:
            place = f"{rows.span:,} bytes{f' from byte {rows.offset:,} on' * bool(rows.offset)}"
            whole = allocation.variable.name if allocation.variable else "the allocation"
            message = f"{name} {verb} {place}, and {whole} has {allocation.size:,}"
            self.fail(
                call, rule, message, "make the sizes agree; those of allocations and copies are in bytes", allocation
            )
        return rows

    def load(self, rows: Rows) -> NDArray[np.uint8]:
        """The bytes, by slice and row. They may be a view of the allocation."""
        if rows.allocation:
            self._require_live(rows.allocation)
            self._heap.refresh(rows.allocation, rows.offset, rows.offset + rows.span)
            return rows.within(rows.allocation.data)
        starts, length = rows.runs
        contents = np.empty((starts.size, length), np.uint8)
        for start, piece in zip(starts.tolist(), contents, strict=True):
            self._program.read_into(start, piece.data)
        return contents.reshape(rows.depth, rows.height, rows.width)

    def store(self, rows: Rows, contents: NDArray[np.uint8], marks: NDArray[np.uint8] | None = None) -> None:
        """`marks` says which of the bytes had been written, if not all."""
        allocation, (starts, length) = rows.allocation, rows.runs
        if not allocation:
            for start, piece in zip(starts.tolist(), np.ascontiguousarray(contents).reshape(-1, length), strict=True):
                self._program.write(start, piece.data)
            return
        self._require_live(allocation)
        rows.within(allocation.data)[...] = contents
        if marks is None and length == allocation.size:
            allocation.marks = None
        elif allocation.marks is not None:
            rows.within(allocation.marks)[...] = WRITTEN if marks is None else marks
        for start in starts.tolist() if self._heap.kind(allocation).is_mirrored else ():
            self._heap.write_back(allocation, start, start + length)

    def _require_live(self, allocation: Allocation) -> None:
        """A graph may be launched after its memory has been freed."""
        if allocation.state is BufferState.FREED:
            raise CallFailed(ErrorCode.INVALID_VALUE)

    def _is_on_device(self, rows: Rows) -> bool:
        return rows.allocation is not None and self._heap.kind(rows.allocation) is MemoryKind.DEVICE

    def _contradiction(self, rows: Rows, is_on_device: bool) -> str | None:
        """What the memory really is, if it cannot be on that side. Pinned and managed memory can be on either."""
        if is_on_device:
            return None if rows.allocation else "the host's ordinary memory"
        return "device memory" if self._is_on_device(rows) else None

    def check_side(self, call: ApiCall, name: str, rows: Rows, is_on_device: bool) -> None:
        """For a pointer that a library takes to be the device's, or the host's."""
        if actual := self._contradiction(rows, is_on_device):
            help = f"it takes a pointer to the {'device' if is_on_device else 'host'}'s memory here"
            self.fail(call, "invalid-pointer", f"{name} is given {actual}", help)

    def _check_direction(self, call: ApiCall, name: str, direction: int, target: Rows, origin: Rows) -> None:
        if direction == _DEFAULT_DIRECTION:
            return
        sides = ("source", origin, bool(direction & 2)), ("target", target, bool(direction & 1))
        for side, rows, is_on_device in sorted(sides, key=lambda each: not each[2]):
            if name != _COPY:
                self.check_side(call, name, rows, is_on_device)
            elif actual := self._contradiction(rows, is_on_device):
                right = _DIRECTIONS[self._is_on_device(target) + 2 * self._is_on_device(origin)]
                message = f"the copy is {_DIRECTIONS[direction]}, and its {side} is {actual}"
                help = f"the target comes first; if the pointers are right, use {right}"
                if is_on_device:
                    self.fail(call, RULE, message, help)
                # The runtime finds out that a pointer is the device's, though it does not promise to.
                self._reporter.report_call(call.stack, RULE, message, help, severity=Severity.WARNING)

    def _report_unwritten(self, call: ApiCall, name: str, origin: Rows) -> None:
        """A copy is no use of the bytes, so it is only a warning, and only where not one of them has been written."""
        assert origin.allocation
        message = f"{name} reads {origin.span:,} bytes of device memory, and nothing has written any of them"
        help = "see whether the kernel that should write them was launched, and was given this pointer"
        context = self._heap.context(origin.allocation)
        self._reporter.report_call(call.stack, "global-uninitialized", message, help, context, Severity.WARNING)

    def fail(
        self,
        call: ApiCall,
        rule: str,
        message: str,
        help: str,
        at: Allocation | None = None,
        code: int = ErrorCode.INVALID_VALUE,
    ) -> NoReturn:
        self._reporter.report_call(call.stack, rule, message, help, self._heap.context(at) if at else ())
        raise CallFailed(code)
