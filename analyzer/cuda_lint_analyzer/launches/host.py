"""Runs host code from one root, on terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from cuda_lint_ir import devices
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import Device
from cuda_lint_ir.host_operations import Allocator, HostOp
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from .. import names
from ..facts import structure
from ..facts.structure import Structure
from ..symbolic import layouts
from ..symbolic.executor import END, Executor, OutOfSteps
from ..symbolic.loops import General, Progress
from ..symbolic.memory import Cell, Contents, Region, Space, only_target
from ..terms import algebra
from ..terms.substitution import Substitution
from ..terms.term import (
    ADDRESS,
    DEVICE,
    FORGOTTEN,
    INPUT,
    STATUS,
    Symbol,
    Term,
    Value,
    bounds,
    is_float,
    origins_of,
    symbols_of,
)
from . import paths
from .buffers import HostBuffers
from .calls import CallPolicy
from .guards import Guards
from .objects import HostObjects
from .opt_ins import Reactions
from .recorder import Recorder
from .sites import MOST_RELATED, Use
from .tensors import Tensors
from .unknowns import Unknowns, name_of

STEPS = 16_000  # for one root; past that, its launchers are run by themselves
_MOST_LAUNCHING_TRIPS = 16  # of a loop that launches, which run one by one before a general trip stands for the rest
_MOST_IDLE_TRIPS = 2  # of those, which make no new launch
_MOST_QUIET_TRIPS = 40  # of a loop that launches nothing
_MOST_DOUBLINGS = 24  # of a size that is rounded up to a power of two
_QUIET_STEPS = 400
_PLAIN_DEPTH = 10  # of a choice that is followed however many values it rests on
_MOST_NESTED = 3  # conditions around a check that ends the program; one that lies deeper is forgotten after them


class HostRun:
    """The `World` of host code."""

    def __init__(self, root: ir.Function, shapes: Structure, device: Device) -> None:
        self.root = root
        self.unknowns = unknowns = Unknowns(device)
        self.reactions = Reactions()
        self.executor = Executor(self, unknowns.symbols, shapes, STEPS)
        self.recorder = Recorder(self)
        self.buffers = HostBuffers(self.executor, lambda: self.objects, self.recorder.access)
        self.objects: HostObjects = HostObjects(self.executor, unknowns, root.name == "main", self.buffers.hand_out)
        self.tensors = Tensors(unknowns.symbols)
        self.guards = Guards(self.executor)
        self.calls = CallPolicy()
        self.has_tested_device = False
        self._check_cancelled: Callable[[], None] = lambda: None
        self._tested_statuses: frozenset[Symbol] = frozenset()
        self._launches_by_trip: dict[ir.Loop, list[int]] = {}  # how many there were before each trip
        self._marks: list[tuple[int, int]] = []

    @property
    def is_in_loop(self) -> bool:
        return bool(self.executor.open_loops)

    def run(self, check_cancelled: Callable[[], None]) -> bool:
        """Gives whether it got to the root's end within its limits."""
        self._check_cancelled, is_complete = check_cancelled, False
        parameters = [each for each in self.root.body.parameters if isinstance(each.shape, Leaf)]
        arguments = [self.unknowns.symbols.new(each.name, INPUT, each.shape.scalar) for each in parameters]  # type: ignore[union-attr]
        if self.root.name == "main" and arguments:
            arguments[0].low = arguments[0].default = 1  # a program's defaults are its likeliest launch
            arguments[0].is_argument_count = True
        with suppress(OutOfSteps):
            result = self._enter(self.root, arguments, None)
            if isinstance(result, Term) and bounds(result) == (0, 1):
                self.reactions.answered |= result.symbols  # it tells its caller whether it could do the work
            is_complete = not self.calls.is_too_deep
        self.recorder.mark_probes()
        self.tensors.suggest_strides()
        return is_complete

    def execute(self, node: ir.Statement) -> None:
        match node:
            case ir.Call():
                self._call(node)
            case ir.Opaque():
                self._pass_over(node)
            case ir.Copy():
                self._copy(node)
            case ir.HostCall():
                self.executor.set(node.result, self._host_call(node))
            case ir.LaunchKernel():
                self.recorder.launch(node)
            case ir.Intrinsic(effect=Effect.TRAP):
                self.guards.note_fatal(self.executor.guard[-1] if self.executor.guard else 0)
                self.executor.jump(END)
            case ir.Intrinsic(effect=Effect.ASSERT):
                self.guards.note_fatal(holds := self.executor.condition(node.arguments[0]))
                self.executor.jump_unless(holds, END)

    def _call(self, node: ir.Call) -> None:
        self._check_cancelled()
        executor = self.executor
        region = only_target(executor.evaluate(node.callee))[0]
        callee = region.target if region and isinstance(region.target, ir.Function) else None
        arguments, result = [executor.evaluate(each) for each in node.arguments], None
        if callee and self.calls.follows(callee, arguments, node.result is not None, executor.stack):
            result = self._enter(callee, arguments, node.span)
        else:
            self.objects.distrust_globals()
            self.objects.distrust_escaped()
            for argument in arguments:
                self.objects.overwrite(argument)
        if node.result and isinstance(node.result.shape, Leaf) and executor.is_alive:
            if result is None:
                inputs = symbols_of(
                    each for each, given in zip(arguments, node.arguments, strict=True) if given.type.is_integer
                )
                identity, scalar = (callee or node.span, *arguments), node.result.shape.scalar
                result = self.unknowns.get(identity, name_of(node.span), scalar, FORGOTTEN if inputs else INPUT)
                self.guards.note_result(node.span, result, inputs)
            executor.set(node.result, result)

    def _enter(self, callee: ir.Function, arguments: Sequence[Value], span: Span | None) -> Value | None:
        known = len(self.recorder.launches)
        self.calls.enter(callee, arguments)
        result = self.executor.call(callee, arguments, span)
        self.calls.leave(callee, len(self.recorder.launches) > known)
        self.guards.leave_call()
        if (
            isinstance(result, Term)
            and result.origins & STATUS
            and not isinstance(result, Symbol)
            and result.high > 1 << 10
        ):
            self.reactions.answered |= result.symbols  # no status, but a size that was found by trying
        return result

    def _pass_over(self, node: ir.Opaque) -> None:
        executor = self.executor
        for each in node.pointers:
            self.objects.overwrite(pointer := executor.evaluate(each))
            self.buffers.expose(pointer)
            if node.is_call and not names.RUNTIME_CALL.search(node.span.text):
                self.recorder.may_opt_in(pointer, (*executor.chain, node.span))
        if node.is_call and not names.CALLS_NOTHING_BACK.fullmatch(node.callee):
            self.objects.distrust_escaped()
        self.objects.trusts_zeros = False
        self.buffers.is_deferred |= node.callee.startswith(names.STARTS_CAPTURE)
        # Code that is out of sight may take a variable by reference, and a zero is there to be filled in.
        for variable in executor.structure.named_in(node.span, executor.stack[-1]):
            if variable.in_memory:
                self.objects.forget_zeros(executor.object_of(variable))
            elif not executor.slots.get(variable):
                executor.slots.pop(variable, None)
            if node.is_call and not node.span.source.is_library:
                self._forget_if_freed(variable)
        self.guards.note_call(node)

    def _forget_if_freed(self, variable: ir.Variable) -> None:
        """Like a zero, a pointer that was freed is given to unseen code to be set anew."""
        if isinstance(variable.shape, Leaf) and variable.shape.scalar is Scalar.PTR:
            with self.executor.peeking():
                if self.buffers.is_freed(self.executor.get(variable, Scalar.PTR)):
                    self.executor.set(variable, self.undefined(variable.name, Scalar.PTR))

    def _copy(self, node: ir.Copy) -> None:
        target, source = self.executor.evaluate(node.target), self.executor.evaluate(node.source)
        name, cells = name_of(node.source_span), {}
        self._touch(Use.READ, source, node.shape.size, node.source_span)
        self._touch(Use.WRITE, target, node.shape.size, node.span)
        for path, at, (scalar, _) in layouts.followed(
            node.shape, {*self.objects.stored(source), *self.objects.stored(target)}
        ):
            cells[at] = Cell(scalar, self.objects.load(algebra.add(source, at), scalar, name and name + path))
        self.objects.store(target, cells)

    def _host_call(self, node: ir.HostCall) -> Value:
        executor, site = self.executor, (*self.executor.chain, node.span)
        given = [executor.evaluate(each) for each in node.arguments]
        values = [
            executor.machine.observed(value, each.type) for value, each in zip(given, node.arguments, strict=True)
        ]
        match node.op:
            case HostOp.ALLOCATE:
                size = executor.overflows.carry(values[0], given[:1])
                return self.buffers.allocate(size, Allocator(values[1]), site)  # type: ignore[arg-type]
            case HostOp.FREE:
                self.buffers.free(values[0], site)
            case HostOp.COPY:
                self.buffers.copy(*values, site)  # type: ignore[call-arg, arg-type]
            case HostOp.FILL:
                self.buffers.fill(*values, site)  # type: ignore[call-arg, arg-type]
            case HostOp.REGISTER:
                self.buffers.register(values[0])
            case HostOp.EXPOSE:
                self.buffers.expose(values[0])
            case HostOp.DEFER:
                self.buffers.is_deferred = True
            case HostOp.OPT_IN:
                return self.recorder.opt_in(values[0], values[1], site)
            case HostOp.LAST_STATUS:
                status, self.recorder.last_status = self.recorder.last_status, 0
                return status
            case HostOp.DEVICE_LIMIT if isinstance(values[0], int) and values[0] < len(devices.QUERIES):
                return self.unknowns.device_limit(values[0])
            case HostOp.DEVICE_LIMIT:
                return self.unknowns.get(("device", values[0]), "an attribute of the device", Scalar.I32, FORGOTTEN)
            case _:
                return self.tensors.call(node.op, values, site)
        return 0

    def leaf(self, node: ir.Expression) -> Value:
        if isinstance(node, ir.FunctionAddress):
            return self.objects.region_of(node.function)
        if isinstance(node, ir.AddressOf) and isinstance(node.target, ir.Global):
            return self.objects.region_of(node.target)
        if not isinstance(node, ir.Unknown):
            return self.unknowns.get(node, "a thread's index", node.type)
        key, name = self.executor.evaluate(node.key), node.what.strip("'") if node.what.startswith("'") else node.what
        in_macro = node.span.spelling and (node.span.start, node.span.spelling.start)
        # The same text is the same value, but in another call it may speak of other objects.
        identity = name, key, in_macro, None if name.isidentifier() or not node.span.text else self.executor.frame
        inputs = symbols_of([key])
        origin = FORGOTTEN if inputs and "(" in name else INPUT
        symbol = self.unknowns.get(identity, name_of(node.span) if in_macro else name, node.type, origin)
        self.guards.note_result(node.span, symbol, inputs)
        return symbol

    def float_operation(self, node: ir.Apply, operands: tuple[Value, ...]) -> Value:
        return self.executor.machine.apply(node.op, node.operands[-1].type, node.type, operands)

    def choice(self, condition: Value, chosen: Value, other: Value) -> Value:
        value = algebra.choice(condition, chosen, other)
        if not isinstance(value, Term) or value.depth <= _PLAIN_DEPTH or len(value.symbols) <= MOST_RELATED:
            return value
        if origins_of(chosen, other) & ADDRESS:
            return value
        symbol = self.unknowns.symbols.between("a value that many tests decide", FORGOTTEN, value.low, value.high)
        symbol.is_float = is_float(chosen) or is_float(other)
        return symbol

    def assigned(self, node: ir.Set, value: Value) -> Value:
        if node.variable.name:
            self.unknowns.name_after(value, node.variable.name)
        return value

    def refined(self, condition: Term) -> Value:
        self.guards.note_test(condition)
        self.has_tested_device |= bool(condition.origins & DEVICE)
        if condition.origins & STATUS:
            self._tested_statuses |= condition.symbols
        symbols = condition.symbols
        bearing = [each for each in self.executor.guard if not symbols.isdisjoint(each.symbols)]
        return Substitution(paths.equalities(bearing) | paths.truths(bearing))(condition) if bearing else condition

    def undefined(self, name: str, scalar: Scalar) -> Value:
        return self.unknowns.symbols.new(name or "a value", INPUT, scalar)

    def load(self, address: Value, scalar: Scalar, span: Span, volatile: bool, unaligned: bool = False) -> Value:
        self._touch(Use.READ, address, scalar.size, span)
        value = self.objects.load(address, scalar, name_of(span))
        if type(address) is Region and isinstance(address.target, ir.Global):
            self.reactions.note_load(address.target, symbols_of([value]))
        return value

    def store(self, address: Value, scalar: Scalar, value: Value, span: Span, unaligned: bool = False) -> None:
        self._touch(Use.WRITE, address, scalar.size, span)
        self.objects.store(address, {0: Cell(scalar, value)})
        region = only_target(address)[0]
        if region and region.space is Space.DEVICE:  # as through Thrust, or in a loop that is offloaded
            self.buffers.hand_out(region)
        if self.recorder.opt_ins and region and region.space is not Space.LOCAL:  # its result may be kept for later
            symbols = symbols_of([value, *self.guards.undecided()])
            self.reactions.heeded |= symbols
            if isinstance(region.target, ir.Global):
                self.reactions.note_store(region.target, symbols)

    def _touch(self, use: Use, address: Value, size: int, span: Span) -> None:
        is_variable = type(address) is Region and address.space is Space.LOCAL
        if not (is_variable or self.executor.is_peeking or span.source.is_library):
            self.buffers.touch(use, address, size, (*self.executor.chain, span))

    def initial(self, region: Region) -> Contents:
        return self.objects.initial(region)

    def unlisted(self, region: Region, contents: Contents, offset: int, scalar: Scalar) -> Value | None:
        return self.objects.unlisted(region, contents, offset, scalar)

    def unrolls(self, loop: ir.Loop, progress: Progress) -> bool:
        trips, steps, holds, left = progress
        self.recorder.note_going_on(self._tested_statuses)
        if holds == 0:
            return True
        summary, is_geometric = self.executor.structure.of(loop), structure.is_geometric(loop)
        is_open = isinstance(holds, Term) or (holds is None and not is_geometric)
        if summary.launches or any(each.may_launch for each in summary.callees):
            counts = self._launches_by_trip[loop] = [*self._launches_by_trip.get(loop, ())][:trips]
            counts.append(len(self.recorder.launches))
            is_idle = len(counts) - len(set(counts)) >= _MOST_IDLE_TRIPS and not (isinstance(left, int) and left <= 2)
            return trips < (_MOST_LAUNCHING_TRIPS if is_geometric or not is_open else 1) and not is_idle
        if is_geometric:
            return trips < _MOST_DOUBLINGS and steps < _QUIET_STEPS
        is_short = isinstance(left, int) and trips + left <= (_MOST_QUIET_TRIPS if _may_decide(loop, summary) else 2)
        return steps < _QUIET_STEPS and (is_short or (left is None and not is_open and trips < _MOST_QUIET_TRIPS))

    def remembers_exit(self, conditions: Sequence[Term]) -> bool:
        is_plain = len(conditions) <= _MOST_NESTED and len(symbols_of(conditions)) <= MOST_RELATED
        if not is_plain:
            self.guards.note_forgotten(conditions)
        return is_plain

    def round_counts(self) -> bool:
        return False

    def leave_loop(self) -> None:
        self.recorder.note_going_on(self._tested_statuses)

    def forgotten(self, name: str, scalar: Scalar, first: Value | None, spread: int) -> Value:
        symbol = self.unknowns.symbols.new(name, FORGOTTEN, scalar)
        if (first or scalar is Scalar.BOOL) and scalar is not Scalar.PTR:
            symbol.default = first
        elif first is not None:
            self.objects.hand_out(first)
        return symbol

    def scrambled(self, region: Region, contents: Contents) -> int:
        return contents.rest or self.objects.next_version()

    def spread(self, value: Value) -> int:
        return 0

    def begin_trip(self) -> int:
        self._marks.append((len(self.recorder.launches), len(self.recorder.accesses)))
        return len(self._marks) - 1

    def discard_trip(self, mark: int) -> None:
        self.recorder.discard(*self._marks[mark])

    def end_trip(self, mark: int, general: General) -> None:
        general.trip.default = 0
        self.recorder.add_fact(self._marks[mark][0], general.fact)


def _may_decide(loop: ir.Loop, summary: structure.Summary) -> bool:
    """A loop that only fills the heap decides no launch. One that computes a number, or fills a table, may."""
    return sum(bool(each.name) for each in summary.assigned) > 1 or structure.reaches_variable(loop)
