"""Runs host code from one root. Where a condition is only known at run time, it runs both arms and joins them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import islice

import numpy as np

from cuda_lint_ir import devices
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import Device
from cuda_lint_ir.host_operations import HostOp
from cuda_lint_ir.operations import Effect, Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf, parts
from cuda_lint_ir.source import Site, Span

from ..facts import structure
from ..facts.structure import Structure
from .copies import Copies, derived
from .memory import Unknowns, name_of
from .opt_ins import Reactions
from .recorder import MOST_PARTS, SUCCESS, LaunchRecorder
from .sites import DEVICE, Sized
from .state import Memory, State, Value, join

STEPS = 40_000  # for one root
_DEEPEST_CALL = 40
_SHORT_FUNCTION = 350  # tokens; a longer one that launches nothing is not worth lowering
_TINY_FUNCTION = 80  # one that gives nothing back may still check a size, and throw or exit
_MOST_INSTANCES = 48  # of one template that are entered
_MANY_TOKENS = 30_000  # past so many, dispatch code is followed into just two instances of each template
_MOST_VISITS = 64  # of one function
_MOST_FRUITLESS = 4  # visits in a row to one function that make no new launch
_QUIET_TRIPS = 40
_RETURNED = "returned"
_CALLS_NOTHING_BACK = re.compile(r"cuda(?!\w*Synchronize)[A-Z]|\w*printf\(|puts\(")


class _OutOfSteps(Exception):
    pass


class HostRun(LaunchRecorder):
    def __init__(
        self,
        root: ir.Function,
        device: Device,
        shapes: Structure,
        unknowns: Unknowns,
        reactions: Reactions,
        size: int,
        sizes: Mapping[int, int],
    ) -> None:
        super().__init__(root, device, shapes, unknowns, reactions, size, sizes)
        self.entered: Counter[ir.Function] = Counter()
        self._instances: Counter[Span] = Counter()
        self._fruitless: Counter[ir.Function] = Counter()
        self._route: Site | None = None
        self._picked: dict[tuple[int, ir.Variable], dict[ir.Function, None]] = {}  # the kernels that each was set to
        self._exits: dict[ir.Label | None, list[State]] = {}
        self._is_alive = True
        self.steps = self._frames = self._tokens = 0

    def run(self, route: Site | None, check_cancelled: Callable[[], None]) -> None:
        """With a route, the only calls that may launch and that are entered are those on it."""
        self._route, self._check_cancelled = route, check_cancelled
        arguments = [
            self.unknown(each.shape.scalar, each.name)
            for each in self.root.body.parameters
            if isinstance(each.shape, Leaf)
        ]
        if self.root.name == "main" and arguments:
            arguments[0] = np.int32(1), arguments[0][1]  # a program's defaults are its likeliest launch
        try:
            with np.errstate(all="ignore"):
                result = self._enter(self.root, arguments)
        except _OutOfSteps:
            result = None
        if result and result[0].dtype == np.bool_:
            self._reactions.answered |= result[1]  # it tells its caller whether it could do the work
        self._hedge_probes()
        self._reactions.add(self.launches)
        self.copies = Copies()  # a finished run is kept for its launches

    def _open(self) -> None:
        """Starts a construct whose paths `_resume` will join."""
        self._enclosing.append(self.deciders)
        self.deciders = 0

    def _resume(self, states: Sequence[State | None]) -> None:
        outer = self._enclosing.pop()
        joined = join([self.state if self._is_alive else None, *states], self.deciders)
        self.state, self._is_alive = joined or self.state, joined is not None
        self.deciders = outer | (self.deciders if any(self._exits.values()) else 0)

    def _enter(self, function: ir.Function, arguments: Sequence[Value]) -> Value | None:
        if function not in self.entered:
            self._instances[function.span] += 1
            self._tokens += function.length
        self.entered[function] += 1
        self._frames += 1
        outer = self.frame, self._exits
        self._open()
        self.frame, self._exits = self._frames, {}
        self._stack.append(function)
        for parameter, argument in zip(function.body.parameters, arguments, strict=False):
            self.set(parameter, argument)
        self._run(function.body.statements)
        self._resume(self._exits.pop(None, ()))
        self._stack.pop()
        self._checks.pop(self.frame, None)
        self.release(function.body.variables)
        self.frame, self._exits = outer
        result: Value | None = self.state.slots.pop(_RETURNED, None)
        if result and self.opt_ins and result[0].dtype.kind in "iu" and result[0] > 1:
            self._reactions.answered |= result[1]  # no status, but a size that was found by trying
        return result

    def _run(self, statements: Sequence[ir.Statement]) -> None:
        self.steps += len(statements)
        self._check_cancelled()
        if self.steps > STEPS:
            raise _OutOfSteps
        for statement in statements:
            if not self._is_alive:
                return
            self._execute(statement)

    def _execute(self, node: ir.Statement) -> None:
        match node:
            case ir.Set():
                self.set(node.variable, value := self.evaluate(node.value))
                if node.span.spelling and node.variable.name:
                    self.unknowns.christen(value[1], node.variable.name)
                if self.deciders and (function := self.function_at(value)) and function.kernel:
                    self._choices[function] = self._picked.setdefault((self.frame, node.variable), {})
                    self._choices[function][function] = None
            case ir.Opaque():
                for each in node.pointers:
                    self.overwrite(self.evaluate(each), node.what.partition(",")[0])
                if node.is_call and not _CALLS_NOTHING_BACK.match(node.what):
                    self.distrust_escaped()
                self._forget_placeholders(node.span)
                self._note_guard(node)
            case ir.If():
                self._branch(node)
            case ir.Call():
                self._call(node)
            case ir.Store():
                self.store(pointer := self.evaluate(node.address), {0: (value := self.evaluate(node.value))})
                if self.opt_ins:
                    self._note_keeping(pointer, value[1] | self._undecided())
            case ir.Copy():
                self._copy(node)
            case ir.Block():
                self._open()
                self._run(node.body)
                self._resume(self._exits.pop(node.label, ()))
            case ir.Loop():
                self._loops += 1
                self._loop(node)
                self._loops -= 1
            case ir.Break() | ir.Return():
                if isinstance(node, ir.Return) and node.value:
                    self.state.slots[_RETURNED] = self.evaluate(node.value)
                self._exits.setdefault(node.label if isinstance(node, ir.Break) else None, []).append(self.state)
                self._is_alive = False
            case ir.Intrinsic():
                self._intrinsic(node)
            case ir.HostCall():
                self._host_call(node)
            case ir.LaunchKernel():
                self._launch(node)

    def _forget_placeholders(self, unseen: Span) -> None:
        """Code that is out of sight may take a variable by reference, and a zero is there to be filled in."""
        self.trusts_zeros = False
        for variable in self.structure.named_in(unseen, self._stack[-1]):
            if variable.in_memory:
                self.forget_zeros(self.address((self.frame, variable)))
            elif (held := self.state.slots.get((self.frame, variable))) and not held[0]:
                del self.state.slots[self.frame, variable]

    def _branch(self, node: ir.If) -> None:
        holds, unknowns = self.evaluate(node.condition)
        if not unknowns:
            self._run(node.then if holds else node.otherwise)
            return
        start, ends = self.state, []
        self._open()
        for way in (bool(holds), not holds):
            self.state, self._is_alive = start.copy(), True
            self.assume(node.condition, way, unknowns, is_expected=way == holds)
            self._run(node.then if way else node.otherwise)
            ends.append(self.state if self._is_alive else None)
        if ends[0] is None and ends[1] and not any(self._exits.values()):
            self.want(node.condition, not holds)
        self._is_alive = False
        self._resume(ends)

    def _loop(self, node: ir.Loop) -> None:
        summary, start = self.structure.of(node), self.steps
        self._open()
        launches = summary.launches or any(each.may_launch for each in summary.callees)
        most_steps = 400 if structure.is_geometric(node) or not summary.callees else 60
        quiet_trips = 0 if launches else self._quiet_trips(node)
        before, doubt, idle = dict(self.state.slots), 0, 0
        for trip in range(_MOST_VISITS):
            self._run(node.head)
            if not self._is_alive:
                break
            holds, unknowns = self.evaluate(node.condition)
            doubt |= unknowns
            self.tested |= unknowns
            self._note_going_on()
            if not holds and not (unknowns and launches and trip == 0):
                if unknowns and trip == 0:
                    self._try_one_trip(node, unknowns)
                break
            if not holds:
                self.state.against |= unknowns
                self.state.beyond |= unknowns
            known = len(self.launches)
            self._run(node.body)
            self._run(node.step)
            idle += len(self.launches) == known
            is_long = (
                (idle >= 2 or trip >= 11 or (self._route is not None and len(self.launches) > known))
                if launches
                else (self.steps - start > most_steps or trip >= quiet_trips)
            )
            if is_long and self._is_alive:
                self._run(node.head)
                if not self._is_alive or self.evaluate(node.condition)[0]:
                    doubt |= self.unknowns.loop(node.span)
                break
        self._resume(self._exits.pop(node.label, ()))
        if self._is_alive:
            self._note_going_on()
            if doubt:
                self._doubt_changes(before, doubt)

    def _try_one_trip(self, node: ir.Loop, unknowns: int) -> None:
        """The stand-ins skip the loop, as one over the command line's arguments. What it may change is in doubt."""
        self._exits.setdefault(node.label, []).append(self.state.copy())
        self.deciders |= unknowns
        self.state.against |= unknowns | self.unknowns.loop(node.span)
        self._run(node.body)

    def _quiet_trips(self, node: ir.Loop) -> int:
        """How long to follow a loop that launches nothing. One that only fills the heap can be left at once."""
        assigned = [each for each in self.structure.of(node).assigned if each.name]
        only_fills = len(assigned) <= 1 and not structure.is_geometric(node) and not _stores_in_variable(node)
        return 1 if only_fills or self._is_far_from_its_end(node) else _QUIET_TRIPS

    def _is_far_from_its_end(self, node: ir.Loop) -> bool:
        test = node.condition
        if not (isinstance(test, ir.Apply) and test.op in (Op.LT, Op.LE)) or structure.may_leave_early(node):
            return False
        counter, bound = test.operands
        for variable, step, scale in self.structure.inductions(node):
            if variable is structure.variable_in(counter) and isinstance(step, ir.Const) and counter.type.is_integer:
                return int(self.evaluate(bound)[0]) - int(self.evaluate(counter)[0]) > step.value * scale * _QUIET_TRIPS
        return False

    def _doubt_changes(self, before: dict[object, object], doubt: int) -> None:
        slots = self.state.slots
        for key, held in slots.items():
            if held is not before.get(key):
                if type(held) is tuple:
                    slots[key] = derived(held[0], held[1] | doubt)
                elif type(held) is Memory:
                    slots[key] = held._replace(
                        cells={at: derived(data, own | doubt) for at, (data, own) in held.cells.items()}
                    )

    def _call(self, node: ir.Call) -> None:
        callee = self.function_at(self.evaluate(node.callee))
        arguments = [self.evaluate(each) for each in node.arguments]
        result = None
        if callee and self._is_worth_entering(callee, node, arguments):
            chain, self._chain = self._chain, (*self._chain, node.span)
            known = len(self.launches)
            result = self._enter(callee, arguments)
            self._fruitless[callee] = self._fruitless[callee] + 1 if len(self.launches) == known else 0
            self._chain = chain
        else:
            self.distrust_globals()
            self.distrust_escaped()
            for argument, written in zip(arguments, node.arguments, strict=True):
                if written.type is Scalar.PTR:
                    self.overwrite(argument, f"what {callee.name if callee else 'a function'}() sets")
        if node.result and isinstance(node.result.shape, Leaf) and self._is_alive:
            self.set(node.result, result or self.unknown(node.result.shape.scalar, name_of(node.span) or "a result"))

    def _is_worth_entering(self, callee: ir.Function, node: ir.Call, arguments: Sequence[Value]) -> bool:
        if len(self._stack) >= _DEEPEST_CALL or self._stack.count(callee) > 1:
            return False
        if callee.span.source.is_library:
            return True
        most_instances = _MOST_INSTANCES if self._tokens < _MANY_TOKENS else 2
        if callee not in self.entered and self._instances[callee.span] >= most_instances:
            return False
        if callee.may_launch or any(map(self.function_at, arguments)):
            is_on_route = self._route is None or node.span in self._route
            return is_on_route and self.entered[callee] < _MOST_VISITS and self._fruitless[callee] < _MOST_FRUITLESS
        has_effect = node.result is not None or any(
            isinstance(self.objects[self.locate(each)[0]], tuple) for each in arguments
        )
        return callee.length <= (_SHORT_FUNCTION if has_effect else _TINY_FUNCTION)

    def _copy(self, node: ir.Copy) -> None:
        target, (source, own) = self.evaluate(node.target), self.evaluate(node.source)
        name = name_of(node.source_span)
        listed = islice(parts(node.shape), MOST_PARTS)
        self.store(
            target,
            {
                at: self.load((source + np.uint64(at), own), leaf.scalar, name and name + path)
                for path, at, leaf in listed
            },
        )

    def _intrinsic(self, node: ir.Intrinsic) -> None:
        effect, values = node.effect, [self.evaluate(each) for each in node.arguments]
        if effect is Effect.TRAP:
            self._is_alive = False
        elif effect is Effect.ASSERT and values[0][1]:
            self.want(node.arguments[0], True)
            self.assume(node.arguments[0], True, values[0][1] * (not values[0][0]), is_expected=False)
        elif effect is Effect.ASSERT:
            self._is_alive = bool(values[0][0])

    def _host_call(self, node: ir.HostCall) -> None:
        op, values = node.op, [self.evaluate(each) for each in node.arguments]
        if op is HostOp.ALLOCATE:
            self.set(node.result, self.allocate())
        elif op is HostOp.CLEAR and (number := self.locate(values[0])[0]):
            self.state.slots[number] = Memory({}, is_cleared=True)
        elif op is HostOp.OVERWRITE:
            self.overwrite(values[0], "copied memory")
        elif op is HostOp.OPT_IN:
            self._opt_in(node, self.function_at(values[0]), Sized(int(values[1][0]), values[1][1]))
        elif op is HostOp.LAST_STATUS:
            self.set(node.result, self._last_status)
            self._last_status = SUCCESS
        elif op is HostOp.DEVICE_LIMIT and not values[0][1] and values[0][0] < len(devices.QUERIES):
            self.set(node.result, (np.int64(getattr(self.device, devices.QUERIES[values[0][0]])), DEVICE))


def _stores_in_variable(loop: ir.Loop) -> bool:
    """It fills an array of the function's own, which may hold launch sizes."""
    for statement in loop.body:
        address = statement.address if isinstance(statement, ir.Store) else None
        while isinstance(address, ir.Index):
            address = address.base
        if isinstance(address, ir.AddressOf):
            return True
    return False
