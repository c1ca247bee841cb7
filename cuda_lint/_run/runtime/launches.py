"""Runs the program's launches on the simulator, and turns what came of each into findings and error codes."""

from __future__ import annotations

import gc
import struct
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Evidence, Finding, Related, Severity
from cuda_lint_ir.launch import BufferState, Dim3, Launch
from cuda_lint_ir.source import Location, Site, user_spans
from cuda_lint_ir.structs import replace
from cuda_lint_simulator.gpu import Gpu, Hooks, LaunchResult
from cuda_lint_simulator.results import Ending, Fault, Run

from ..._output.progress import announce_compile
from ..._simulate.records import BLOCK, GRID, SHARED_BYTES, Choice, Origin, Problem, SimulationResult
from .calls import CallFailed, ErrorCode, Stopped, answers, give
from .connection import ApiCall, Program, ProgramEnded, Stack
from .heap import Heap, MemoryKind
from .limits import Limits
from .progress import ProgressNote
from .races import Access, Operation
from .reporter import Reporter
from .streams import Streams
from .units import DeviceUnits, LoadedKernel

_LAUNCH_WORDS = 14  # of a `__cl::Launch`
# A launch leaves cycles that hold on to freed allocations, and the command's collector is tuned to run rarely.
_LAUNCHES_PER_COLLECTION = 16
_FAILURES = {
    FaultKind.INVALID_POINTER: ErrorCode.ILLEGAL_ADDRESS,
    FaultKind.STACK_OVERFLOW: ErrorCode.ILLEGAL_ADDRESS,
    FaultKind.MISALIGNED: ErrorCode.MISALIGNED_ADDRESS,
    FaultKind.ASSERTION: ErrorCode.ASSERT,
    FaultKind.TRAP: ErrorCode.LAUNCH_FAILURE,
    FaultKind.BAD_CALL: ErrorCode.INVALID_PC,
}
_UNFINISHED = {
    Ending.DEADLOCKED: "it would never end",
    Ending.OUT_OF_STEPS: "it runs for longer than the simulator can count",
    Ending.OUT_OF_MEMORY: "checking it needs more memory than the simulator may take; try a smaller size",
}


class LaunchOptions(NamedTuple):
    seed: int
    is_traced: bool  # for the report
    has_ended: Callable[[], bool]  # whether the program has, as after Ctrl-C


class Launcher:
    def __init__(
        self,
        program: Program,
        heap: Heap,
        streams: Streams,
        units: DeviceUnits,
        limits: Limits,
        reporter: Reporter,
        options: LaunchOptions,
    ) -> None:
        self.count = 0
        self._to_draw: SimulationResult | None = None  # the first traced launch with a finding, or else the latest
        self._program = program
        self._heap = heap
        self._streams = streams
        self._units = units
        self._limits = limits
        self._reporter = reporter
        self._options = options
        self._progress = ProgressNote(sys.stderr)
        self._gpu = Gpu(heap.memory, Hooks(options.has_ended, self._progress.show, self._announce_compiling))

    def for_report(self) -> SimulationResult | None:
        """The launch to draw, with the run's other findings after its own."""
        if not (drawn := self._to_draw):
            return None
        others = (Problem(each) for each in self._reporter.findings if each not in drawn.findings)
        return replace(drawn, problems=[*drawn.problems, *others], suppressed=self._reporter.suppressed)

    def _announce_compiling(self) -> None:
        self._progress.clear()
        announce_compile()

    @answers("__clVariable")
    def variable(self, call: ApiCall, result: int, unit: int, name: int, managed: int) -> None:
        """`managed` is where the host has a managed variable. It tells us that before anything uses it."""
        variable = self._units.variable(unit, name)
        if managed:
            allocation = self._heap.mirror(MemoryKind.MANAGED_VARIABLE, managed, variable.shape.size, ())
            self._heap.memory.place_variable(variable, allocation)
        give(self._program, result, "Q", self._heap.memory.variable(variable).address)

    @answers("__clUnknownVariable")
    def unknown_variable(self, call: ApiCall) -> None:
        if any(self._units.description(each).has_variable_templates for each in self._units.addresses):
            raise Stopped("the host's use of a __device__ or __constant__ variable template is not supported")
        message = "the symbol is no __device__ or __constant__ variable"
        help = "pass the variable itself: not its address, one of its elements, or its name in quotes"
        self._reporter.report_call(call.stack, "invalid-pointer", message, help)
        raise CallFailed(ErrorCode.INVALID_SYMBOL)

    @answers("__clLaunch")
    def launch(self, call: ApiCall, address: int, handle: int) -> None:
        stub, *sizes, shared_bytes, is_cooperative, packed, length = self._program.read_words(address, _LAUNCH_WORDS)
        grid, block, cluster = (Dim3(*sizes[at : at + 3]) for at in (0, 3, 6))
        launch = Launch(grid, block, shared_bytes, bool(is_cooperative), cluster if any(cluster) else None)
        stream, kernel = self._streams.find(call, handle), self._units.kernel(stub)
        definition = kernel.function.as_kernel.definition
        self._reporter.add_kernel(definition)
        self._limits.check(call, kernel, launch)
        arguments = _arguments(kernel.function, bytes(self._program.read(packed, length)))
        name, is_ours = definition.name, definition.span.source.is_library
        perform = partial(self._run, kernel, launch, arguments, call.stack)
        operation = Operation(
            "the library" if is_ours else f"the kernel {name}", call.stack, perform, name * (not is_ours)
        )
        self._streams.submit(stream, operation)

    def _run(self, kernel: LoadedKernel, launch: Launch, arguments: Sequence[bytes], stack: Stack) -> Sequence[Access]:
        function, heap, options = kernel.function, self._heap, self._options
        device = self._limits.device_for(kernel)
        self.count += 1
        if self.count % _LAUNCHES_PER_COLLECTION == 0:
            gc.collect(1)
        prepared = self._gpu.prepare(function, launch, arguments, device, options.is_traced)
        for allocation in set(heap.mirrored).intersection(prepared.allocations):
            heap.refresh(allocation)
        with self._progress.during_launch(function.as_kernel.definition.name):
            result = self._gpu.launch(prepared, options.seed, self._streams.may_race, heap.room_for_checks)
        if result.run.ending is Ending.CANCELLED:
            raise ProgramEnded
        self._streams.printed.append(result.run.printed.encode(errors="surrogateescape"))
        for each in (each for each in result.footprints if each.writes and each.allocation in heap.mirrored):
            for start, end in zip(each.starts.tolist(), each.ends.tolist(), strict=True):
                heap.write_back(each.allocation, start, end)
        if result.grid_barrier and not launch.cooperative:
            self._fail_grid_barrier(function, result.grid_barrier, stack)
        elif result.run.faults or options.is_traced or result.run.ending is not Ending.FINISHED:
            origins = dict.fromkeys((GRID, BLOCK, SHARED_BYTES), Origin.INFERRED)
            place = self._reporter.place(stack)
            self._conclude(Choice(function, device, launch, {}, origins, launched_at=place), result, stack)
        return [Access(each, prepared.namer(each.allocation), result.has_fences) for each in result.footprints]

    def _fail_grid_barrier(self, function: ir.Function, site: Site, stack: Stack) -> None:
        """On a GPU the first thread to get there traps, so what the simulator saw after that never happens."""
        message = "this grid sync needs a cooperative launch, and the launch is an ordinary one"
        finding = Finding(
            "cross-block-wait",
            Severity.ERROR,
            user_spans(site)[-1].location,
            function.as_kernel.definition.name,
            message,
            Evidence.SIMULATED,
            related=tuple(self._reporter.context(stack, "launched here")),
            help="launch it with cudaLaunchCooperativeKernel",
        )
        self._reporter.report(finding)
        self._streams.failure = ErrorCode.LAUNCH_FAILURE

    def _conclude(self, choice: Choice, result: LaunchResult, stack: Stack) -> None:
        run = result.run
        if run.ending is Ending.DEADLOCKED and self._may_wait_for_others(run.faults[-1]):
            self._stop(
                choice, "it waits for the host or for another stream, and launches run one after another here", stack
            )
        shown = list(self._report(choice, run, stack))
        if self._options.is_traced and not (self._to_draw and self._to_draw.problems):
            self._to_draw = SimulationResult(choice, self._options.seed, run, shown)
        if run.refusal:
            span = user_spans(run.refusal.site)[-1] if run.refusal.site else choice.definition.span
            place = None if span.source.is_library else span.location
            self._stop(choice, f"the simulator cannot run {run.refusal.what}", stack, place)
        if run.ending in _UNFINISHED:
            self._stop(choice, _UNFINISHED[run.ending], stack)
        self._streams.failure = next(filter(None, map(_failure, run.faults)), 0)

    def _may_wait_for_others(self, fault: Fault) -> bool:
        allocation = self._heap.holding(fault.place.pointer) if fault.place else None
        return allocation is not None and fault.kind is FaultKind.DEADLOCK and self._streams.may_race(allocation)

    def _stop(self, choice: Choice, reason: str, stack: Stack, place: Location | None = None) -> None:
        definition = choice.definition
        self._reporter.add_kernel(definition, reason)
        name = "a library's kernel" if definition.span.source.is_library else f"the kernel {definition.name}"
        raise Stopped(f"{name} was not run to its end: {reason}", place or self._reporter.place(stack))

    def _report(self, choice: Choice, run: Run, stack: Stack) -> Iterator[Problem]:
        """Yields those of the run's faults that are shown."""
        from ..._simulate.messages import problems  # a run with no fault need not load the checker's wording

        if not [each for each in run.faults if self._reporter.is_new(problems.identity(each))]:
            return
        assumptions = walk.assumptions(choice.kernel)
        for problem in problems.distinct(list(problems.told(choice, run, self._options.seed))):
            problem = problems.assuming(problem, assumptions)
            problem = problem._replace(finding=self._with_host_lines(problem, stack))
            if shown := self._reporter.report(problem.finding):
                yield problem._replace(finding=shown)

    def _with_host_lines(self, problem: Problem, stack: Stack) -> Finding:
        """The finding, with the launch and the allocation. A place in one of our libraries gives way to its call."""
        finding, place = problem.finding, problem.fault.place if problem.fault else None
        allocation = self._heap.holding(place.pointer) if place else None
        related: list[Related] = [each for each in finding.related if not each.location.path.startswith("<")]
        if finding.location.path.startswith("<"):
            finding = replace(finding, location=self._reporter.place(stack), label="in this call")
        else:
            related += self._reporter.context(stack, "launched here")
        if allocation and finding.rule != "global-race":
            related += self._heap.context(allocation)
        return replace(finding, related=tuple(related))


def _failure(fault: Fault) -> int:
    """The error that a fault leaves on a GPU. An overrun or a use after free mostly lands in memory that is there."""
    if fault.place and fault.place.state is BufferState.FREED:
        return 0
    is_wild = fault.kind is FaultKind.GLOBAL_OUT_OF_BOUNDS and fault.place and not fault.place.name
    return ErrorCode.ILLEGAL_ADDRESS if is_wild else _FAILURES.get(fault.kind, 0)


def _arguments(function: ir.Function, packed: bytes) -> list[bytes]:
    """The bytes of each parameter. The host sends none for one that has no name."""
    arguments = []
    for parameter in function.as_kernel.parameters:
        size = struct.unpack_from("Q", packed)[0] if packed else 0
        if size and size != parameter.shape.size:
            raise Stopped(
                f"the parameter '{parameter.name}' of {function.name} has {size} bytes on the host, and its type "
                f"{parameter.type_name} was read as having {parameter.shape.size}",
                function.span.location,
            )
        arguments.append(packed[8 : 8 + size] or bytes(parameter.shape.size))
        packed = packed[8 + size :]
    return arguments
