"""Expressions and memory of host code. What is not known is a stand-in that remembers what it stands for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.meanings import NUMPY_TYPES, constant, meaning
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Span

from .copies import Copies, derived
from .sites import DEVICE
from .state import Memory, State, Value

_SHIFT = 40
_BIAS = 1 << (_SHIFT - 1)
_OFFSET_BITS = (1 << _SHIFT) - 1
_ALL_BITS = (1 << 64) - 1
_MOST_CELLS = 256  # of one object; a larger one is data, and its contents decide no launch
_QUOTIENT = 4
_LARGEST_DIVISOR = 1 << 28  # so that the multiple fits an int
_EMPTY = Memory({})
_IN_MACRO = "a value in "
_HIDDEN = "\0"  # what follows it in a name only tells unknowns apart


@lru_cache(256)
def name_of(span: Span) -> str:
    """Expressions with the same text are the same unknown, except that all of a macro's have the macro's text."""
    if span.source.is_library:
        return ""
    text = " ".join(span.text[:200].split())[:60]
    return f"{_IN_MACRO}{text.partition('(')[0]}{_HIDDEN}{span.start} {span.spelling.start}" if span.spelling else text


class Unknowns:
    """Gives each run-time value a bit. Runs with different sizes share one, so their masks can be compared."""

    def __init__(self) -> None:
        self.names = {DEVICE: "the device"}
        self.pointers = 0  # a mask; what is read through one rests on it, but a bound on that is no bound on it
        self.loops = 0  # a mask of those that stand for the trips that were left out
        self._bits: dict[str, int] = {}

    def bit(self, name: str) -> int:
        if name not in self._bits:
            self._bits[name] = 1 << len(self.names)
            self.names[self._bits[name]] = name.partition(_HIDDEN)[0]
        return self._bits[name]

    def loop(self, span: Span) -> int:
        bit = self.bit(f"the loop at line {span.line}")
        self.loops |= bit
        return bit

    def christen(self, unknowns: int, variable: str) -> None:
        """A value inside a macro has no text of its own, so it takes the name of the variable that gets it."""
        latest = 1 << unknowns.bit_length() >> 1
        if self.names.get(latest, "").startswith(_IN_MACRO):
            self.names[latest] = variable


class HostMemory:
    def __init__(self, unknowns: Unknowns, size: int, sizes: Mapping[int, int], trusts_globals: bool) -> None:
        self.unknowns = unknowns
        self.size = size
        self.sizes = sizes  # by bit, the unknowns that have a stand-in of their own
        self.wanted: dict[int, int] = {}  # likewise, stand-ins that would suit the program better
        self.trusts_globals = trusts_globals  # nothing ran before, so they still have their initial values
        self.trusts_zeros = True  # of those: no function of another file has been called
        self.stand_ins: dict[int, int] = {}  # by bit, those that were used
        self.copies = Copies()
        self.state = State()
        self.frame = 0
        self.objects: list[object] = [None]  # by number: a function, a global, a variable's key, or a name
        self._numbers: dict[object, int] = {}
        self._addresses: dict[object, Value] = {}
        self._globals: list[ir.Global] = []
        self._buffers: list[Value] = []
        self._rewritten: set[int] = set()  # objects that were stored in after code out of sight got hold of them

    def unknown(self, scalar: Scalar, name: str) -> Value:
        bit = self.unknowns.bit(name)
        if scalar is Scalar.PTR:
            self.unknowns.pointers |= bit
            return self.address(name or f"memory {bit}")[0], bit
        number = self.stand_ins[bit] = 1 if scalar.size == 1 or scalar.is_float else self.sizes.get(bit, self.size)
        data = meaning(Op.CONVERT, Scalar.I64, scalar)(constant(Scalar.I64, number))
        return self.copies.of_unknown(bit, data) if scalar.is_integer else data, bit

    def address(self, target: object) -> Value:
        found = self._addresses.get(target)
        if found is None:
            number = self._numbers[target] = len(self.objects)
            found = self._addresses[target] = constant(Scalar.PTR, number << _SHIFT | _BIAS), 0
            self.objects.append(target)
            if isinstance(target, ir.Global):
                self._globals.append(target)
        return found

    def locate(self, pointer: Value) -> tuple[int, int]:
        """An object's number and an offset in it."""
        address = int(pointer[0]) if type(pointer[0]) is np.uint64 else 0
        number = address >> _SHIFT
        return number if number < len(self.objects) else 0, (address & _OFFSET_BITS) - _BIAS

    def function_at(self, pointer: Value) -> ir.Function | None:
        target = self.objects[self.locate(pointer)[0]]
        return target if isinstance(target, ir.Function) else None

    def contents(self, number: int) -> Memory:
        found: Memory | None = self.state.slots.get(number)
        if found is not None:
            return found
        target = self.objects[number]
        if not isinstance(target, ir.Global) or target.initial is None or len(target.initial) > _MOST_CELLS:
            return _EMPTY
        unknowns = 0 if target.is_const or self.trusts_globals else self.unknowns.bit(target.name)
        keeps_zeros = target.is_const or (self.trusts_globals and self.trusts_zeros)
        values = {at: self.evaluate(each)[0] for at, each in target.initial.items()}
        return Memory({at: derived(data, unknowns) for at, data in values.items() if data or keeps_zeros})

    def distrust_globals(self) -> None:
        """Code that was passed over may have set any of them."""
        self.trusts_globals = False
        for target in self._globals:
            if target.space is ir.Space.HOST and self._numbers[target] in self.state.slots:
                self.overwrite(self.address(target), target.name)

    def load(self, pointer: Value, scalar: Scalar, name: str | Span = "") -> Value:
        number, offset = self.locate(pointer)
        memory, target = self.contents(number), self.objects[number]
        is_managed = isinstance(target, ir.Global) and target.space is ir.Space.DEVICE and not target.is_const
        data, own = (None, 0) if is_managed else memory.cells.get(offset, (None, 0))
        if data is not None and type(data) is NUMPY_TYPES[scalar]:
            is_copy = not pointer[1] & ~(own & self.unknowns.pointers)  # no unknown index picked it
            return (data, own) if is_copy else derived(data, own | pointer[1])
        if data is not None and data.itemsize == scalar.size and scalar is not Scalar.BOOL:
            return data.view(NUMPY_TYPES[scalar]), own | pointer[1]
        if isinstance(target, ir.Global) and target.is_const and target.initial == {}:
            return NUMPY_TYPES[scalar](0), 0
        name = (
            name if isinstance(name, str) else name_of(name)
        ) or f"a value at {offset} in {getattr(target, 'name', target)}"
        # A macro that is used by another makes several loads with one text.
        return self.unknown(scalar, f"{name} {offset}" if _HIDDEN in name else name)

    def store(self, pointer: Value, values: dict[int, Value]) -> None:
        number, offset = self.locate(pointer)
        memory = self.contents(number)
        if number and len(memory.cells) + len(values) <= 2 * _MOST_CELLS:
            cells = memory.cells | {offset + at: value for at, value in values.items()}
            self.state.slots[number] = Memory(cells, memory.unknowns)
            if memory.unknowns:
                self._rewritten.add(number)
        elif number:
            self.state.slots[number] = _EMPTY

    def overwrite(self, pointer: Value, name: str, depth: int = 0) -> None:
        """What it points into may have changed. A value keeps standing for itself, unless it is zero."""
        number = self.locate(pointer)[0]
        target, memory = self.objects[number], self.contents(number)
        if not number or (isinstance(target, ir.Global) and target.is_const):
            return
        label = target[1].name if isinstance(target, tuple) and target[1].name else name
        bit = self.unknowns.bit(label)
        self.state.slots[number] = Memory(
            {at: derived(data, own | bit) for at, (data, own) in memory.cells.items() if data}, bit
        )
        for data, own in memory.cells.values() if depth < 2 else ():
            if type(data) is np.uint64:
                self.overwrite((data, own), name, depth + 1)

    def distrust_escaped(self) -> None:
        """Code out of sight may have kept an address that it was given, as a parser of options or a callback does."""
        while self._rewritten:
            if (number := self._rewritten.pop()) in self.state.slots:
                self.overwrite(self.address(self.objects[number]), "what a call sets")

    def distrust_buffers(self, name: str) -> None:
        """A kernel may reach any buffer, by way of pointers that were copied to the device."""
        for buffer in self._buffers:
            if self.contents(self.locate(buffer)[0]).cells:
                self.overwrite(buffer, name)

    def allocate(self) -> Value:
        self._buffers.append(self.address(f"buffer {len(self.objects)}"))
        return self._buffers[-1]

    def forget_zeros(self, pointer: Value) -> None:
        number = self.locate(pointer)[0]
        if memory := self.state.slots.get(number):
            self.state.slots[number] = memory._replace(cells={at: cell for at, cell in memory.cells.items() if cell[0]})

    def release(self, variables: Iterable[ir.Variable]) -> None:
        """At the end of a call. Every branch copies and joins the state, so it must stay small."""
        slots = self.state.slots
        for variable in variables:
            key = self.frame, variable
            slots.pop(self._numbers.get(key) if variable.in_memory else key, None)

    def get(self, variable: ir.Variable, scalar: Scalar) -> Value:
        if variable.in_memory:
            return self.load(self.address((self.frame, variable)), scalar, variable.name)
        return self.state.slots.get((self.frame, variable)) or self.unknown(scalar, variable.name or "a value")

    def set(self, variable: ir.Variable | None, value: Value) -> None:
        if variable and variable.in_memory:
            self.store(self.address((self.frame, variable)), {0: value})
        elif variable:
            self.state.slots[self.frame, variable] = value

    def _want_multiple(self, total: int, divisor: int, factors: int) -> None:
        """A count that is divided by other sizes, as in `numel / (rows * columns)`, is a multiple of them."""
        if total.bit_count() == 1 and factors and not total & factors and divisor < _LARGEST_DIVISOR:
            self.wanted.setdefault(total, _QUOTIENT * divisor)

    def evaluate(self, node: ir.Expression) -> Value:
        if type(node) is ir.Get:
            return self.get(node.variable, node.type)
        if type(node) is ir.Const:
            return constant(node.type, node.value), 0
        if type(node) is ir.Apply:
            return self._apply(node)
        if type(node) is ir.AddressOf:
            return self.address((self.frame, node.target) if type(node.target) is ir.Variable else node.target)
        if type(node) is ir.Index:
            (base, own), (steps, theirs) = self.evaluate(node.base), self.evaluate(node.index)
            return constant(node.type, (int(base) + int(steps) * node.scale) & _ALL_BITS), own | theirs
        if type(node) is ir.Load:
            return self.load(self.evaluate(node.address), node.type, node.span)
        if type(node) is ir.FunctionAddress:
            return self.address(node.function)
        if not isinstance(node, ir.Unknown):
            return self.unknown(node.type, "a thread's index")
        what = node.what.strip("'") if node.what.startswith("'") else node.what
        return self.unknown(node.type, (node.span.spelling and name_of(node.span)) or what)

    def _apply(self, node: ir.Apply) -> Value:
        operands = node.operands
        compute = meaning(node.op, operands[-1].type, node.type)
        first, own = self.evaluate(operands[0])
        if len(operands) == 1:
            if own and node.op is Op.CONVERT and node.type.is_integer and operands[0].type.is_integer:
                return self.copies.converted(first, compute(first)), own
            return derived(compute(first), own)
        second, theirs = self.evaluate(operands[1])
        if len(operands) == 2:
            if own and theirs and node.op is Op.DIV and node.type.is_integer and first == self.size < second:
                self._want_multiple(own, int(second), theirs)
            return derived(compute(first, second), own | theirs)
        third, last = self.evaluate(operands[2])
        if node.op is Op.SELECT and not own:
            return (second, theirs) if first else (third, last)
        return derived(compute(first, second, third), own | theirs | last)
