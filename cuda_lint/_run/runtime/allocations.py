"""The calls that allocate, free and ask about memory."""

from __future__ import annotations

from collections.abc import Collection

from cuda_lint_ir.launch import BufferState
from cuda_lint_simulator.memory import Allocation

from .calls import CallFailed, ErrorCode, answers, give
from .connection import ApiCall, Program
from .heap import Heap, MemoryKind
from .races import Access, Operation
from .reporter import Reporter
from .streams import Streams

_MEMORY_TYPES = {
    MemoryKind.PINNED: 1,
    MemoryKind.REGISTERED: 1,
    MemoryKind.DEVICE: 2,
    MemoryKind.MANAGED: 3,
    MemoryKind.MANAGED_VARIABLE: 3,
}
_FREED_BY = {
    MemoryKind.DEVICE: "cudaFree",
    MemoryKind.MANAGED: "cudaFree",
    MemoryKind.PINNED: "cudaFreeHost",
    MemoryKind.REGISTERED: "cudaHostUnregister, and then by what allocated it",
}


class Allocations:
    def __init__(self, program: Program, heap: Heap, streams: Streams, reporter: Reporter) -> None:
        self._program = program
        self._heap = heap
        self._streams = streams
        self._reporter = reporter

    def _allocate(self, call: ApiCall, kind: MemoryKind, result: int, size: int) -> None:
        give(self._program, result, "Q", self._heap.allocate(kind, size, call.stack).address if size and result else 0)

    @answers("cudaMalloc")
    def on_device(self, call: ApiCall, result: int, size: int) -> None:
        self._streams.forbid_in_capture(call)
        self._allocate(call, MemoryKind.DEVICE, result, size)

    @answers("cudaMallocAsync")
    def in_stream(self, call: ApiCall, result: int, size: int, stream: int) -> None:
        """Under capture it allocates once, for all launches of the graph."""
        self._streams.find(call, stream)
        self._allocate(call, MemoryKind.DEVICE, result, size)

    @answers("cudaMallocManaged")
    def managed(self, call: ApiCall, result: int, size: int, flags: int) -> None:
        self._allocate(call, MemoryKind.MANAGED, result, size)

    @answers("cudaHostAlloc")
    def pinned(self, call: ApiCall, result: int, size: int, flags: int) -> None:
        self._allocate(call, MemoryKind.PINNED, result, size)

    @answers("cudaHostRegister")
    def register(self, call: ApiCall, address: int, size: int, flags: int) -> None:
        if not address or not size:
            raise CallFailed(ErrorCode.INVALID_VALUE)
        if found := self._heap.memory.overlapping(address, size):
            is_registered = self._heap.kind(found) is MemoryKind.REGISTERED
            raise CallFailed(ErrorCode.HOST_MEMORY_ALREADY_REGISTERED if is_registered else ErrorCode.INVALID_VALUE)
        self._heap.mirror(MemoryKind.REGISTERED, address, size, call.stack)

    @answers("cudaHostUnregister")
    def unregister(self, call: ApiCall, address: int) -> None:
        found = self._heap.holding(address)
        if not found or self._heap.kind(found) is not MemoryKind.REGISTERED or found.address != address:
            raise CallFailed(ErrorCode.HOST_MEMORY_NOT_REGISTERED)
        self._streams.wait_for_device(call)
        self._heap.free(found, call.stack)

    @answers("cudaFree")
    def free(self, call: ApiCall, address: int) -> None:
        self._wait_and_free(call, address, (MemoryKind.DEVICE, MemoryKind.MANAGED))

    @answers("cudaFreeHost")
    def free_pinned(self, call: ApiCall, address: int) -> None:
        self._wait_and_free(call, address, (MemoryKind.PINNED,))

    def _wait_and_free(self, call: ApiCall, address: int, kinds: Collection[MemoryKind]) -> None:
        if address:
            allocation = self._freeable(call, address, kinds)
            self._streams.wait_for_device(call)
            self._heap.free(allocation, call.stack)

    @answers("cudaFreeAsync")
    def free_in_stream(self, call: ApiCall, address: int, handle: int) -> None:
        stream = self._streams.find(call, handle)
        if address and not stream.capture:
            allocation = self._freeable(call, address, (MemoryKind.DEVICE,))
            whole = [Access.of_range(allocation, 0, allocation.size, writes=True)]
            self._streams.submit(stream, Operation("cudaFreeAsync", call.stack, lambda: whole))
            self._heap.free(allocation, call.stack)

    def _freeable(self, call: ApiCall, address: int, kinds: Collection[MemoryKind]) -> Allocation:
        found = self._heap.holding(address)
        kind = self._heap.kind(found) if found else None
        if not found or not kind or found.variable:
            problem, help = "memory that CUDA did not allocate", "free it with the partner of what allocated it"
        elif found.state is BufferState.FREED:
            problem, help = "memory that has been freed already", "free it once; see whether its owner is ever copied"
        elif kind not in kinds:
            problem, help = kind.value, f"it is freed by {_FREED_BY.get(kind)}"
        elif found.address != address:
            problem, help = f"byte {address - found.address:,} of an allocation", "keep the pointer to its start"
        else:
            return found
        context = self._heap.context(found) if found else ()
        self._reporter.report_call(call.stack, "invalid-pointer", f"{call.name} is given {problem}", help, context)
        raise CallFailed(ErrorCode.INVALID_VALUE)

    @answers("cudaMemGetInfo")
    def sizes(self, call: ApiCall, available: int, total: int) -> None:
        for result, size in ((available, self._heap.capacity - self._heap.used), (total, self._heap.capacity)):
            if result:
                give(self._program, result, "Q", size)

    @answers("__clMemoryType")
    def memory_type(self, call: ApiCall, result: int, address: int) -> None:
        found = self._heap.holding(address)
        is_known = found and found.state is not BufferState.FREED
        give(self._program, result, "i", _MEMORY_TYPES[self._heap.kind(found)] if found and is_known else 0)
