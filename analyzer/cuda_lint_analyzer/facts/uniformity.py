"""Finds the statements that all threads of a block reach together, under any launch and for any data.

A run of the checker says that only of its own launch: a barrier under `if (i < n)` passes whenever the last block
happens to be full. This is a dataflow analysis instead. It follows what each value depends on, through variables, the
thread's own memory and calls, and counts whatever it does not understand as differing between threads.

Shared or global memory that all threads read at one address counts as uniform, which holds unless that read races.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import Flag, IntEnum, auto
from functools import reduce

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.operations import Coordinate, Effect
from cuda_lint_ir.structs import Struct, field

from .structure import Structure

_MOST_STEPS = 200_000  # statements visited, about a second's work; each call is followed anew, which can multiply


class Divergence(IntEnum):
    """Which threads of a block reach a statement together."""

    NONE = 0  # all of them
    FIXED = 1  # those chosen by a test of the thread's index against constants and the block's shape, as in `t < 32`
    FREE = 2  # those chosen by arguments or data as well, as in `t < n`


def divergences(kernel: ir.Function) -> Mapping[ir.Statement, Divergence]:
    """The divergence of each statement that the kernel can reach. A helper's is the worst over all its calls."""
    analysis = _Analysis(kernel)
    try:
        analysis.run()
    except _OutOfSteps:
        analysis.give_up_on(walk.reachable(kernel)[0])
    return analysis.found


class _OutOfSteps(Exception):
    pass


class _Inputs(Flag):
    """What a value depends on, beyond constants and the block's shape."""

    NONE = 0
    THREAD = auto()
    LAUNCH = auto()  # the arguments, the grid, the block's index, and memory
    ALL = THREAD | LAUNCH


_COORDINATES = {
    **dict.fromkeys(Coordinate, _Inputs.LAUNCH),
    **dict.fromkeys((Coordinate.BLOCK_DIM_X, Coordinate.BLOCK_DIM_Y, Coordinate.BLOCK_DIM_Z), _Inputs.NONE),
    **dict.fromkeys(
        (Coordinate.THREAD_X, Coordinate.THREAD_Y, Coordinate.THREAD_Z, Coordinate.RANK, Coordinate.LANE),
        _Inputs.THREAD,
    ),
}
_DIVERGENCES = {_Inputs.NONE: Divergence.NONE, _Inputs.THREAD: Divergence.FIXED, _Inputs.ALL: Divergence.FREE}
_Calls = tuple[ir.Call, ...]
_Object = tuple[_Calls, ir.Variable]  # a variable in the thread's own memory, and the calls that led to its function


class _Value(Struct, frozen=True):
    inputs: _Inputs = _Inputs.NONE
    targets: Mapping[_Object, int | None] = {}  # the objects that it may point into, with the offset if there is one

    def join(self, other: _Value) -> _Value:
        if other is self or other == self:
            return self
        both = {**self.targets, **other.targets}
        targets = {each: offset if self.targets.get(each, offset) == offset else None for each, offset in both.items()}
        return _Value(self.inputs | other.inputs, targets)

    def with_inputs(self, inputs: _Inputs) -> _Value:
        return _Value(self.inputs | inputs, self.targets)

    def moved(self, distance: int | None) -> _Value:
        """The pointer after an addition. None stands for a distance that is not known."""
        targets = {each: None if distance is None or at is None else at + distance for each, at in self.targets.items()}
        return _Value(self.inputs, targets)


_CONSTANT, _UNIFORM, _VARYING = _Value(), _Value(_Inputs.LAUNCH), _Value(_Inputs.ALL)
_Registers = dict[ir.Variable, _Value]


def _joined(values: Iterable[_Value]) -> _Value:
    return reduce(_Value.join, values, _CONSTANT)


def _merged(one: _Registers, other: _Registers) -> _Registers:
    return one | {variable: value.join(one.get(variable, value)) for variable, value in other.items()}


def _control(condition: _Value) -> _Inputs:
    """What decides which threads pass a condition. Nothing does where it is the same for them all."""
    return condition.inputs if _Inputs.THREAD in condition.inputs else _Inputs.NONE


class _LocalMemory:
    """What the thread's own structs and arrays may hold. A store adds to what was there, and never replaces it."""

    def __init__(self) -> None:
        self.changes = 0
        self._cells: dict[_Object, dict[range | None, _Value]] = {}  # by byte range; None is anywhere in the object

    def load(self, address: _Value, size: int) -> _Value:
        return _joined(value for _, value in self._overlapping(address, size)).with_inputs(address.inputs)

    def store(self, address: _Value, size: int, value: _Value) -> None:
        if value.targets and (_Inputs.LAUNCH in address.inputs or not address.targets):
            self.escape(value)  # it may go to other memory, where pointers are not followed
        for target, at in address.targets.items():
            self._add(target, None if at is None else range(at, at + size), value.with_inputs(address.inputs))

    def copy(self, target: _Value, source: _Value, size: int) -> None:
        for part, value in self._overlapping(source, size):
            self.store(target.moved(part.start), len(part), value)
        self.store(target, size, _Value(source.inputs))

    def escape(self, pointer: _Value) -> None:
        """Anything may be stored in what the pointer leads to."""
        for target in pointer.targets:
            if self._add(target, None, _VARYING):
                self.escape(_joined(self._cells[target].values()))

    def _add(self, target: _Object, part: range | None, value: _Value) -> bool:
        cells = self._cells.setdefault(target, {})
        old = cells.get(part, _CONSTANT)
        cells[part] = old.join(value)
        self.changes += (has_changed := cells[part] != old)
        return has_changed

    def _overlapping(self, address: _Value, size: int) -> list[tuple[range, _Value]]:
        """What the bytes at an address may hold, each with its range from that address."""
        found = []
        for target, at in address.targets.items():
            for part, value in self._cells.get(target, {}).items():
                if at is None or part is None:
                    found.append((range(size), value))
                elif overlap := range(max(part.start - at, 0), min(part.stop - at, size)):
                    found.append((overlap, value))
        return found


class _Frame(Struct):
    """One call of a function."""

    calls: _Calls
    functions: tuple[ir.Function, ...]  # those that are running, to tell recursion
    control: _Inputs  # of the conditions around the current statement, the caller's included
    registers: _Registers = field(default_factory=dict)
    jumps: dict[ir.Label | None, _Inputs] = field(default_factory=dict)  # the control of those taken; None is `return`
    at_jumps: dict[ir.Label, _Registers] = field(default_factory=dict)
    result: _Value = _CONSTANT


class _Analysis:
    def __init__(self, kernel: ir.Function) -> None:
        self.found: dict[ir.Statement, Divergence] = {}
        self._kernel = kernel
        self._structure = Structure()
        self._memory = _LocalMemory()
        self._exits = _Inputs.NONE  # the control of the places where threads may have ended
        self._loop_heads: dict[tuple[_Calls, ir.Loop], _Registers] = {}  # kept, so that an inner loop settles at once
        self._steps = 0

    def run(self) -> None:
        frame, body = _Frame((), (self._kernel,), _Inputs.NONE), self._kernel.body
        declared = self._kernel.kernel.parameters if self._kernel.kernel else ()
        for variable, parameter in zip(body.parameters, declared, strict=False):
            own_copy = _Value(_Inputs.LAUNCH, {((), ir.Variable(parameter.name, parameter.shape, -1)): 0})
            self._assign(frame, variable, _UNIFORM if parameter.is_scalar else own_copy)
        self._statements(frame, body.statements)

    def give_up_on(self, functions: Iterable[ir.Function]) -> None:
        for function in functions:
            self.found |= dict.fromkeys(walk.statements(function.body.statements), Divergence.FREE)

    def _control(self, frame: _Frame) -> _Inputs:
        return reduce(_Inputs.__or__, frame.jumps.values(), frame.control | self._exits)

    def _statements(self, frame: _Frame, statements: Iterable[ir.Statement]) -> None:
        for statement in statements:
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise _OutOfSteps
            control = self._control(frame)
            self.found[statement] = max(self.found.get(statement, Divergence.NONE), _DIVERGENCES[control])
            self._statement(frame, statement, control)

    def _statement(self, frame: _Frame, statement: ir.Statement, control: _Inputs) -> None:
        values = [self._value(frame, each) for each in walk.operands(statement)]
        result = _VARYING
        match statement:
            case ir.Set():
                result = values[0]
            case ir.Store():
                self._memory.store(values[0], statement.value.type.size, values[1].with_inputs(control))
            case ir.Copy():
                self._memory.copy(values[0], values[1].with_inputs(control), statement.shape.size)
            case ir.If():
                self._branch(frame, statement, values[0])
            case ir.Loop():
                self._loop(frame, statement)
            case ir.Block():
                self._statements(frame, statement.body)
                self._leave(frame, statement)
            case ir.Break():
                self._jump(frame, statement.label, control)
            case ir.Return():
                frame.jumps[None] = control
                is_one_of_several = statement is not frame.functions[-1].body.statements[-1]
                frame.result = _joined([frame.result, *values, _UNIFORM if is_one_of_several else _CONSTANT])
            case ir.Call():
                result = self._call(frame, statement, values[1:], control)
            case ir.Intrinsic(effect=Effect.BARRIER_COUNT):
                result = _UNIFORM
            case ir.Intrinsic(effect=Effect.EXIT):
                self._exits |= control
            case ir.Opaque():
                self._memory.escape(_joined(values))
                for named in self._structure.named_in(statement.span, frame.functions[-1]):  # perhaps by reference
                    self._assign(frame, named, _VARYING.join(frame.registers.get(named, _CONSTANT)))
                if statement.may_synchronize:  # nothing is known of it, so it may also be a jump
                    self._exits = _Inputs.ALL
            case _:
                self._memory.escape(_joined(values))
        if variable := walk.assigned(statement):
            self._assign(frame, variable, result)

    def _assign(self, frame: _Frame, variable: ir.Variable, value: _Value) -> None:
        if variable.in_memory:
            address = self._value(frame, ir.AddressOf(variable))
            self._memory.store(address, variable.shape.size, value.with_inputs(self._control(frame)))
        else:
            frame.registers[variable] = value

    def _depend(self, frame: _Frame, statement: ir.If | ir.Block | ir.Loop, inputs: _Inputs) -> None:
        """The variables that a statement sets also depend on whatever chose the way through it."""
        for variable in self._structure.of(statement).assigned & frame.registers.keys():
            frame.registers[variable] = frame.registers[variable].with_inputs(inputs)

    def _branch(self, frame: _Frame, branch: ir.If, condition: _Value) -> None:
        outside, before = frame.control, dict(frame.registers)
        frame.control |= _control(condition)
        self._statements(frame, branch.then)
        after_then, frame.registers = frame.registers, before
        self._statements(frame, branch.otherwise)
        frame.control, frame.registers = outside, _merged(frame.registers, after_then)
        self._depend(frame, branch, condition.inputs)

    def _loop(self, frame: _Frame, loop: ir.Loop) -> None:
        """Goes round until a trip teaches nothing new."""
        key = frame.calls, loop
        head = _merged(frame.registers, self._loop_heads.get(key, {}))
        tested, previous = _Inputs.NONE, None
        while previous != (state := (head, self._memory.changes, self._exits, dict(frame.jumps), tested)):
            previous, frame.registers = state, dict(head)
            self._depend(frame, loop, tested & _Inputs.LAUNCH)
            self._statements(frame, loop.head)
            condition = self._value(frame, loop.condition)
            tested |= condition.inputs
            frame.jumps[loop.label] = frame.jumps.get(loop.label, _Inputs.NONE) | _control(condition)
            head = _merged(head, frame.registers)
            self._statements(frame, (*loop.body, *loop.step))
            head = _merged(head, frame.registers)
        self._loop_heads[key], frame.registers = head, dict(head)
        self._depend(frame, loop, tested)
        self._leave(frame, loop)

    def _jump(self, frame: _Frame, label: ir.Label, control: _Inputs) -> None:
        frame.jumps[label] = control
        frame.at_jumps[label] = _merged(frame.registers, frame.at_jumps.get(label, {}))

    def _leave(self, frame: _Frame, statement: ir.Block | ir.Loop) -> None:
        """The threads that jumped to the end of a block or a loop rejoin the others."""
        control = frame.jumps.pop(statement.label, _Inputs.NONE)
        if statement.label in frame.at_jumps:
            frame.registers = _merged(frame.registers, frame.at_jumps.pop(statement.label))
            self._depend(frame, statement, control | _Inputs.LAUNCH)

    def _call(self, frame: _Frame, call: ir.Call, arguments: list[_Value], control: _Inputs) -> _Value:
        callee = call.callee.function if isinstance(call.callee, ir.FunctionAddress) else None
        if callee is None or callee in frame.functions:  # a call through a pointer, or recursion
            self.give_up_on(walk.reachable(callee)[0] if callee else walk.reachable(self._kernel)[0][1:])
            self._memory.escape(_joined(arguments))
            return _VARYING
        inner = _Frame((*frame.calls, call), (*frame.functions, callee), control)
        for parameter, argument in zip(callee.body.parameters, arguments, strict=False):
            self._assign(inner, parameter, argument)
        self._statements(inner, callee.body.statements)
        return inner.result.with_inputs(inner.jumps.get(None, _Inputs.NONE))

    def _value(self, frame: _Frame, expression: ir.Expression) -> _Value:
        match expression:
            case ir.Get(variable=variable) if variable.in_memory:
                return self._memory.load(self._value(frame, ir.AddressOf(variable)), expression.type.size)
            case ir.Get():
                return frame.registers.get(expression.variable, _CONSTANT)
            case ir.Const() | ir.FunctionAddress():
                return _CONSTANT
            case ir.AddressOf(target=ir.Variable() as variable):
                return _Value(_Inputs.NONE, {(frame.calls, variable): 0})
            case ir.AddressOf():
                return _UNIFORM
            case ir.Where():
                return _Value(_COORDINATES[expression.coordinate])
            case ir.Apply():
                return _joined(self._value(frame, each) for each in expression.operands).moved(None)
            case ir.Index(index=ir.Const() as index):
                return self._value(frame, expression.base).moved(int(index.value) * expression.scale)
            case ir.Index():
                return self._value(frame, expression.base).join(self._value(frame, expression.index)).moved(None)
            case ir.Load() if not expression.volatile:
                return self._memory.load(self._value(frame, expression.address), expression.type.size)
            case ir.Load():  # another block or the host may write it between two threads' reads
                loaded = self._memory.load(self._value(frame, expression.address), expression.type.size)
                return loaded if _is_shared(expression.address) else loaded.with_inputs(_Inputs.ALL)
        return _VARYING


def _is_shared(address: ir.Expression) -> bool:
    while isinstance(address, ir.Index):
        address = address.base
    target = address.target if isinstance(address, ir.AddressOf) else None
    return isinstance(target, ir.Global) and target.space is ir.Space.SHARED
