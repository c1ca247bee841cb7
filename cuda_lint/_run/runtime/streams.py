"""Streams and events, and what the host has waited for.

Where CUDA leaves open whether a call waits, it counts as waiting, so that a race which we report is one. For the same
reason the host's threads share one clock: we do not see how they order each other.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import count

from cuda_lint_ir.structs import Struct, field
from cuda_lint_simulator.memory import Allocation

from .calls import CallFailed, ErrorCode, Handles, answers, give, signed
from .connection import ApiCall, Program
from .heap import Heap, MemoryKind
from .races import Access, Clock, Operation, Races, join

_DEFAULT, _LEGACY, _PER_THREAD = 0, 1, 2  # the handles of the streams that need no creating
_NON_BLOCKING = 1
_DISABLE_TIMING = 2
_PRIORITIES = range(-5, 1)
_SPARE_LINES = 64  # a destroyed stream's timeline is used again after so many more, which keeps the clocks small


class Node(Struct, eq=False):
    """A node of a graph."""

    operations: Sequence[Operation]  # one, unless it is empty or a whole graph
    after: list[Node]


class Capture(Struct, eq=False):
    origin: Stream
    forbids_in: Callable[[int], bool]  # by thread, whether a call that cannot be captured spoils it
    nodes: list[Node] = field(default_factory=list)
    streams: list[Stream] = field(default_factory=list)
    is_spoiled: bool = False
    is_over: bool = False

    def spoil(self, code: ErrorCode) -> CallFailed:
        self.is_spoiled = True
        return CallFailed(code)


class Stream(Struct, eq=False):
    line: int  # its timeline in the clocks
    is_blocking: bool = True  # it waits for the legacy default stream, and that for it
    priority: int = 0
    clock: Clock = field(default_factory=dict)
    capture: Capture | None = None
    last_nodes: list[Node] = field(default_factory=list)  # under capture, what its next operation follows
    branches: list[int] = field(default_factory=list)  # more timelines, for the graphs that are launched into it


class _Event(Struct):
    is_timed: bool
    clock: Clock = field(default_factory=dict)
    recorded_at: float | None = None
    capture: Capture | None = None
    last_nodes: Sequence[Node] = ()


class Streams:
    def __init__(self, program: Program, heap: Heap, races: Races, before_callback: Callable[[], None]) -> None:
        self.printed: list[bytes] = []  # by kernels; a GPU holds it back until the host waits
        self.failure = 0  # the code of a launch that failed, after which the device does nothing more
        self.is_failure_known = False  # the host has waited since, so every call now returns it
        self.captures: list[Capture] = []
        self.handles = Handles[Stream]()
        self.has_several = False  # timelines
        self._program = program
        self._heap = heap
        self._races = races
        self._before_callback = before_callback
        self._events = Handles[_Event]()
        self._lines, self._times = count(), count(1)
        self._spare_lines: deque[int] = deque()
        self._legacy = Stream(next(self._lines))
        self._per_thread: dict[int, Stream] = {}
        self._is_default_per_thread = False
        self._host: Clock = {}
        self._blocking: Clock = {}  # all work in blocking streams
        self._everything: Clock = {}

    def new_line(self) -> int:
        self.has_several = True
        return self._spare_lines.popleft() if len(self._spare_lines) > _SPARE_LINES else next(self._lines)

    def may_race(self, allocation: Allocation) -> bool:
        """Whether accesses to it are worth recording. With one stream, only those that the host can race with are."""
        return self.has_several or self._heap.kind(allocation) is not MemoryKind.DEVICE

    def find(self, call: ApiCall, handle: int) -> Stream:
        if handle == _PER_THREAD or (handle == _DEFAULT and self._is_default_per_thread):
            if call.thread not in self._per_thread:
                self._per_thread[call.thread] = Stream(self.new_line())
            return self._per_thread[call.thread]
        return self._legacy if handle in (_DEFAULT, _LEGACY) else self.handles[handle]

    def is_legacy(self, stream: Stream) -> bool:
        return stream is self._legacy

    def caught_up(self, stream: Stream) -> Clock:
        """The stream's clock, with all that its next operation would follow."""
        if stream is self._legacy:
            for capture in (each for each in self.captures if any(part.is_blocking for part in each.streams)):
                raise capture.spoil(ErrorCode.CAPTURE_IMPLICIT)
        join(stream.clock, self._host)
        if stream.is_blocking:
            join(stream.clock, self._blocking if stream is self._legacy else self._legacy.clock)
        return stream.clock

    def submit(self, stream: Stream, *operations: Operation) -> None:
        """Runs operations in the stream, or adds a node for them to the graph that it is captured into."""
        if capture := stream.capture:
            if capture.is_spoiled:
                raise CallFailed(ErrorCode.CAPTURE_INVALIDATED)
            capture.nodes.append(Node(operations, stream.last_nodes))
            stream.last_nodes = capture.nodes[-1:]
            return
        for operation in operations:
            self.perform(operation, stream.line, self.caught_up(stream))
        self.publish(stream)

    def perform(self, operation: Operation, line: int, clock: Clock) -> None:
        """Runs an operation as the next on a timeline, and advances the clock."""
        clock[line] = next(self._times)
        accesses = () if self.failure else operation.perform()
        self._races.check(
            operation, [each for each in accesses if self.may_race(each.footprint.allocation)], line, clock
        )
        if operation.signals_host or any(map(self._signals_host, accesses)):
            self._learn(clock)

    def _signals_host(self, access: Access) -> bool:
        """Whether it may set a flag that the host polls."""
        footprint = access.footprint
        is_flag = footprint.writes and footprint.synchronizes and (footprint.is_volatile or access.has_fences)
        return is_flag and self._heap.kind(footprint.allocation) is not MemoryKind.DEVICE

    def publish(self, stream: Stream) -> None:
        """Call it when a stream's clock has advanced."""
        join(self._everything, stream.clock)
        if stream.is_blocking:
            join(self._blocking, stream.clock)

    def _learn(self, clock: Clock) -> None:
        join(self._host, clock)
        self._races.forget_before(self._host)

    def _wait(self, clock: Clock) -> None:
        self._learn(clock)
        self.flush()
        if self.failure:
            self.is_failure_known = True
            raise CallFailed(self.failure)

    def flush(self) -> None:
        self._program.print(b"".join(self.printed))
        self.printed.clear()

    def wait_for(self, stream: Stream) -> None:
        if stream.capture:
            raise stream.capture.spoil(ErrorCode.CAPTURE_UNSUPPORTED)
        self._wait(self.caught_up(stream))

    def forbid_in_capture(self, call: ApiCall) -> None:
        for capture in (each for each in self.captures if each.forbids_in(call.thread)):
            raise capture.spoil(ErrorCode.CAPTURE_UNSUPPORTED)

    @answers("cudaDeviceSynchronize")
    def wait_for_device(self, call: ApiCall) -> None:
        self.forbid_in_capture(call)
        self._wait(self._everything)

    @answers("cudaDeviceReset")
    def reset(self, call: ApiCall) -> None:
        self.failure, self.is_failure_known = 0, False
        self._wait(self._everything)
        self._heap.free_all(call.stack)
        self._heap.memory.reset_variables()

    @answers("__clSetPerThreadStreams")
    def use_per_thread_streams(self, call: ApiCall) -> None:
        self._is_default_per_thread = True

    @answers("cudaStreamCreateWithPriority")
    def create(self, call: ApiCall, result: int, flags: int, priority: int) -> None:
        if flags > _NON_BLOCKING:
            raise CallFailed(ErrorCode.INVALID_VALUE)
        stream = Stream(self.new_line(), not flags, min(max(signed(priority), _PRIORITIES[0]), _PRIORITIES[-1]))
        give(self._program, result, "Q", self.handles.add(stream))

    @answers("cudaStreamGetFlags")
    def flags(self, call: ApiCall, stream: int, result: int) -> None:
        give(self._program, result, "I", not self.find(call, stream).is_blocking)

    @answers("cudaStreamGetPriority")
    def priority(self, call: ApiCall, stream: int, result: int) -> None:
        give(self._program, result, "i", self.find(call, stream).priority)

    @answers("cudaStreamDestroy")
    def destroy(self, call: ApiCall, handle: int) -> None:
        stream = self.handles.remove(handle)
        self._spare_lines += [stream.line, *stream.branches]

    @answers("cudaStreamSynchronize")
    def synchronize(self, call: ApiCall, stream: int) -> None:
        self.wait_for(self.find(call, stream))

    @answers("cudaLaunchHostFunc")
    def call_host(self, call: ApiCall, stream: int, function: int, *arguments: int) -> None:
        def perform() -> Sequence[Access]:
            self._before_callback()
            self.flush()
            self._program.invoke(function, *arguments)
            return ()

        self.submit(self.find(call, stream), Operation("the host function", call.stack, perform, signals_host=True))

    @answers("cudaStreamAddCallback")
    def call_back(self, call: ApiCall, stream: int, function: int, data: int, flags: int) -> None:
        self.call_host(call, stream, function, stream, 0, data)

    @answers("cudaEventCreateWithFlags")
    def create_event(self, call: ApiCall, result: int, flags: int) -> None:
        give(self._program, result, "Q", self._events.add(_Event(is_timed=not flags & _DISABLE_TIMING)))

    @answers("cudaEventDestroy")
    def destroy_event(self, call: ApiCall, event: int) -> None:
        self._events.remove(event)

    @answers("cudaEventRecord")
    def record(self, call: ApiCall, handle: int, stream_handle: int) -> None:
        event, stream = self._events[handle], self.find(call, stream_handle)
        event.capture, event.last_nodes = stream.capture, stream.last_nodes
        if not stream.capture:
            event.clock, event.recorded_at = dict(self.caught_up(stream)), time.perf_counter()
            self.publish(stream)

    @answers("cudaStreamWaitEvent")
    def wait_in_stream(self, call: ApiCall, stream_handle: int, handle: int, flags: int) -> None:
        event, stream = self._events[handle], self.find(call, stream_handle)
        capture = event.capture if event.capture and not event.capture.is_over else None
        if stream.capture and not capture and event.recorded_at is not None:
            raise stream.capture.spoil(ErrorCode.CAPTURE_ISOLATION)
        if not capture:
            join(stream.clock, event.clock)
            self.publish(stream)
            return
        if stream.capture not in (None, capture):
            raise capture.spoil(ErrorCode.CAPTURE_MERGE)
        if not stream.capture:
            stream.capture, stream.last_nodes = capture, []
            capture.streams.append(stream)
        stream.last_nodes = list(dict.fromkeys([*stream.last_nodes, *event.last_nodes]))

    @answers("cudaEventSynchronize")
    def wait_for_event(self, call: ApiCall, handle: int) -> None:
        event = self._events[handle]
        if event.capture and not event.capture.is_over:
            raise event.capture.spoil(ErrorCode.CAPTURED_EVENT)
        self._wait(event.clock)

    @answers("cudaEventElapsedTime")
    def elapsed(self, call: ApiCall, result: int, first: int, second: int) -> None:
        """It is the simulator's own time. On a GPU the call succeeds only once both events are over."""
        start, end = self._events[first], self._events[second]
        if start.recorded_at is None or end.recorded_at is None or not (start.is_timed and end.is_timed):
            raise CallFailed(ErrorCode.INVALID_RESOURCE_HANDLE)
        self._learn(start.clock)
        self._learn(end.clock)
        give(self._program, result, "f", 1000 * (end.recorded_at - start.recorded_at))
