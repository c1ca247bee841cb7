"""Graphs, made by capturing streams or node by node. Nodes with no path between them can race as streams do."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter

from .calls import CallFailed, ErrorCode, Handles, answers, give
from .connection import ApiCall, Program
from .races import Clock, join
from .streams import Capture, Node, Stream, Streams

Graph = list[Node]
Executable = dict[Node, Node]
"""A copy of each of a graph's nodes, by the original, in an order that they can run in."""

_THREAD_LOCAL, _RELAXED = 1, 2  # of cudaStreamCaptureMode
_NOT_CAPTURING, _CAPTURING, _SPOILED = range(3)


class Graphs:
    def __init__(self, program: Program, streams: Streams) -> None:
        self._program = program
        self._streams = streams
        self._graphs = Handles[Graph](ErrorCode.INVALID_VALUE)
        self._nodes = Handles[Node](ErrorCode.INVALID_VALUE)
        self._node_handles: dict[Node, int] = {}
        self._executables = Handles[Executable](ErrorCode.INVALID_VALUE)

    @answers("cudaStreamBeginCapture")
    def begin_capture(self, call: ApiCall, handle: int, mode: int) -> None:
        stream = self._streams.find(call, handle)
        if self._streams.is_legacy(stream):
            raise CallFailed(ErrorCode.CAPTURE_UNSUPPORTED)
        if stream.capture:
            raise CallFailed(ErrorCode.ILLEGAL_STATE)

        def forbids_in(thread: int) -> bool:
            return mode != _RELAXED and (mode != _THREAD_LOCAL or thread == call.thread)

        stream.capture, stream.last_nodes = Capture(stream, forbids_in, streams=[stream]), []
        self._streams.captures.append(stream.capture)

    @answers("cudaStreamEndCapture")
    def end_capture(self, call: ApiCall, handle: int, result: int) -> None:
        stream = self._streams.find(call, handle)
        if not (capture := stream.capture):
            raise CallFailed(ErrorCode.ILLEGAL_STATE)
        if capture.origin is not stream:
            raise capture.spoil(ErrorCode.CAPTURE_UNMATCHED)
        capture.is_over = True
        self._streams.captures.remove(capture)
        for each in capture.streams:
            each.capture = None
        leading_on = {*stream.last_nodes, *(earlier for node in capture.nodes for earlier in node.after)}
        is_whole = not capture.is_spoiled and leading_on.issuperset(capture.nodes)
        give(self._program, result, "Q", self._graphs.add(capture.nodes) if is_whole else 0)
        if not is_whole:
            raise CallFailed(ErrorCode.CAPTURE_INVALIDATED if capture.is_spoiled else ErrorCode.CAPTURE_UNJOINED)

    @answers("cudaStreamIsCapturing")
    def status(self, call: ApiCall, stream: int, result: int) -> None:
        capture = self._streams.find(call, stream).capture
        give(
            self._program,
            result,
            "i",
            _NOT_CAPTURING if not capture else _SPOILED if capture.is_spoiled else _CAPTURING,
        )

    @answers("cudaGraphCreate")
    def create(self, call: ApiCall, result: int, flags: int) -> None:
        give(self._program, result, "Q", self._graphs.add([]))

    @answers("cudaGraphClone")
    def clone(self, call: ApiCall, result: int, graph: int) -> None:
        give(self._program, result, "Q", self._graphs.add(list(_copied(self._graphs[graph]).values())))

    @answers("cudaGraphDestroy")
    def destroy(self, call: ApiCall, graph: int) -> None:
        for node in self._graphs.remove(graph):
            if node in self._node_handles:
                self._nodes.remove(self._node_handles.pop(node))

    @answers("cudaGraphGetNodes")
    def list_nodes(self, call: ApiCall, graph: int, result: int, count: int) -> None:
        nodes = self._graphs[graph]
        if result:
            nodes = nodes[: self._program.read_words(count, 1)[0]]
            give(self._program, result, f"{len(nodes)}Q", *map(self._handle_of, nodes))
        give(self._program, count, "Q", len(nodes))

    def _handle_of(self, node: Node) -> int:
        if node not in self._node_handles:
            self._node_handles[node] = self._nodes.add(node)
        return self._node_handles[node]

    def _nodes_at(self, address: int, count: int) -> list[Node]:
        return [self._nodes[each] for each in self._program.read_words(address, count)]

    @answers("__clBeginNode")
    def begin_node(self, call: ApiCall, result: int) -> None:
        stream = Stream(self._streams.new_line())
        stream.capture = Capture(stream, lambda thread: False)
        give(self._program, result, "Q", self._streams.handles.add(stream))

    @answers("__clAddNode")
    def add_node(self, call: ApiCall, stream: int, result: int, graph: int, after: int, count: int) -> None:
        operations = [each for node in self._streams.handles[stream].last_nodes for each in node.operations]
        self._graphs[graph].append(node := Node(operations, self._nodes_at(after, count)))
        give(self._program, result, "Q", self._handle_of(node))

    @answers("__clReplaceNode")
    def replace_node(self, call: ApiCall, stream: int, executable: int, handle: int) -> None:
        node = self._executables[executable].get(self._nodes[handle]) if executable else self._nodes[handle]
        if node is None:
            raise CallFailed(ErrorCode.INVALID_VALUE)
        node.operations = self._streams.handles[stream].last_nodes[0].operations

    @answers("cudaGraphAddDependencies")
    def add_dependencies(self, call: ApiCall, graph: int, earlier: int, later: int, count: int) -> None:
        for first, second in zip(self._nodes_at(earlier, count), self._nodes_at(later, count), strict=True):
            second.after = [*second.after, first]

    @answers("cudaGraphInstantiateWithFlags")
    def instantiate(self, call: ApiCall, result: int, graph: int, flags: int) -> None:
        give(self._program, result, "Q", self._executables.add(_copied(self._graphs[graph])))

    @answers("__clUpdateGraph")
    def update(self, call: ApiCall, executable: int, graph: int) -> None:
        old, new = self._executables[executable].values(), _copied(self._graphs[graph]).values()
        if [len(each.after) for each in old] != [len(each.after) for each in new]:
            raise CallFailed(ErrorCode.GRAPH_UPDATE_FAILURE)
        for node, replacement in zip(old, new, strict=True):
            node.operations = replacement.operations

    @answers("cudaGraphExecDestroy")
    def destroy_executable(self, call: ApiCall, executable: int) -> None:
        self._executables.remove(executable)

    @answers("cudaGraphLaunch")
    def launch(self, call: ApiCall, executable: int, handle: int) -> None:
        nodes, streams = self._executables[executable].values(), self._streams
        stream = streams.find(call, handle)
        if stream.capture:
            streams.submit(stream, *(each for node in nodes for each in node.operations))
            return
        start = streams.caught_up(stream)
        clocks: dict[Node, Clock] = {}
        ends: list[Node] = []  # the latest node on each branch
        for node in nodes:
            clock = clocks[node] = dict(start)
            for earlier in node.after:
                join(clock, clocks[earlier])
            branch = next((at for at, each in enumerate(ends) if each in node.after), len(ends))
            ends[branch : branch + 1] = [node]
            if branch == len(stream.branches):
                stream.branches.append(streams.new_line())
            for operation in node.operations:
                streams.perform(operation, stream.branches[branch], clock)
        for node in ends:
            join(stream.clock, clocks[node])
        streams.publish(stream)


def _copied(graph: Graph) -> Executable:
    copies: Executable = {}
    try:
        for node in TopologicalSorter({each: each.after for each in graph}).static_order():
            copies[node] = Node(node.operations, [copies[each] for each in node.after])
    except CycleError:
        raise CallFailed(ErrorCode.INVALID_VALUE) from None
    return copies
