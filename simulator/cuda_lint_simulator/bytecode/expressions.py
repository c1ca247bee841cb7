"""Translates expressions, and the reading and writing of variables and memory."""

from __future__ import annotations

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.meanings import Number
from cuda_lint_ir.operations import Coordinate, Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, Shape
from cuda_lint_ir.source import Span, user_spans

from ..engine import codes
from ..engine.operations import MEANINGS, SCALARS, opcode
from ..engine.state import Access, Instruction, Tally
from .address_space import ALIGNMENT, aligned
from .hoisting import Invariants, outermost
from .packing import load_bytes
from .program import GRID, AccessNote, Bytecode, LaunchValue
from .rewrites import overflows
from .scopes import Scope
from .values import Constant, Local, LocalAddress, Register, Value, constant, decoded

Place = tuple[Value, int]
"""A pointer, and a number of bytes to add to it."""

_NEAR = 1 << 31
_SCALAR_NUMBERS = {scalar: number for number, scalar in enumerate(SCALARS)}
_POISON_RULES = {Op.AND: codes.UNLESS_OTHER_IS_FALSE, Op.OR: codes.UNLESS_OTHER_IS_TRUE}
_RIGHT_IDENTITIES = {Op.ADD: 0, Op.SUB: 0, Op.OR: 0, Op.XOR: 0, Op.SHL: 0, Op.SHR: 0, Op.MUL: 1, Op.DIV: 1}
_AXES = {coordinate: divmod(place, 3) for place, coordinate in enumerate(Coordinate) if place < 12}


class Evaluator:
    def __init__(self, bytecode: Bytecode, scope: Scope, in_memory: set[ir.Variable]) -> None:
        self.bytecode = bytecode
        self.assembler = bytecode.assembler
        self.space = bytecode.space
        self.scope = scope
        self.is_tracing = bytecode.checks.is_tracing
        self.stack_pointer = self.assembler.register(Scalar.PTR)
        self.async_group: Register | None = None  # while the stores being translated are asynchronous
        self.follows_fence = False
        self.incidental: ir.Load | None = None  # in the statement being translated
        self.loops: list[Invariants] = []  # those that arithmetic may be hoisted out of, the outermost first
        self._in_memory = in_memory
        self._spares: dict[Scalar, Register] = {}
        self._prologue = self.assembler.gap()
        self._coordinates: dict[Coordinate, Value] = {}

    def site(self, span: Span) -> int:
        site = (*self.scope.calls, span)
        number = self.scope.unit.sites.setdefault(site, len(self.bytecode.sites))
        if number == len(self.bytecode.sites):
            self.bytecode.sites.append(site)
        return number

    def tally(self, span: Span) -> Tally | None:
        shown = user_spans((*self.scope.calls, span))[-1]
        return (
            None if shown.source.is_library else self.bytecode.tallies.setdefault((shown.source, shown.line), Tally())
        )

    # Values

    def evaluate(self, node: ir.Expression) -> Value:
        if type(node) is ir.Get:
            return self.get(node.variable, node.type)
        if type(node) is ir.Apply:
            if node.written and self.bytecode.checks.arithmetic and self._is_checked(node.written.span):
                return self._checked_arithmetic(node, node.written.span)
            return self.apply(node.op, node.type, *[self.evaluate(operand) for operand in node.operands])
        if type(node) is ir.Load:
            return self._read(node)
        if type(node) is ir.Index:
            return self.pointer(self.place(node))
        if type(node) is ir.Where:
            return self.coordinate(node.coordinate)
        if type(node) is ir.AddressOf and isinstance(node.target, ir.Variable):
            return LocalAddress(self.local(node.target), 0)
        if type(node) is ir.Unknown:
            return self._unknown(node)
        assert isinstance(node, ir.Literal)
        return self.space.literal(node)

    def operand(self, value: Value) -> int:
        """The number of a register that holds the value."""
        if isinstance(value, LocalAddress):
            value = self.pointer(self._in_memory_place(value))
        if isinstance(value, Constant):
            value = self.assembler.preloaded(value)
        assert isinstance(value, Register)
        return value.number

    def apply(self, op: Op | None, result: Scalar, *operands: Value) -> Value:
        scalar = operands[1].type if op is None or op is Op.SELECT else operands[0].type
        code = opcode(op, scalar, result)
        known = [operand.value for operand in operands if isinstance(operand, Constant)]
        if len(known) == len(operands):
            return Constant(result, MEANINGS[code][0](*known))
        if op and (shortcut := _shortcut(op, scalar, result, operands)):
            self.assembler.release(*[operand for operand in operands if operand is not shortcut])
            return shortcut
        if op in (Op.DIV, Op.REM) and not scalar.is_signed and (power := _power_of_two(operands[1])):
            cheaper, right = (Op.SHR, power.bit_length() - 1) if op is Op.DIV else (Op.AND, power - 1)
            return self.apply(cheaper, result, operands[0], constant(scalar, right))
        numbers = [self.operand(operand) for operand in operands]
        self.assembler.release(*operands)
        rule = self._poison_rule(op, scalar, known)
        loop = outermost(self.loops, operands, self._coordinates.values()) if self.loops else None
        if not loop:
            return self._compute(self.assembler.temporary(result), code, rule, *numbers)
        key = code, rule, *numbers
        if key not in loop.hoisted:
            with self.assembler.filling(loop.before):
                loop.hoisted[key] = self._compute(loop.scope.register(result), *key)
            loop.registers.add(loop.hoisted[key])
        return loop.hoisted[key]

    def _poison_rule(self, op: Op | None, scalar: Scalar, known: list[Number]) -> int:
        if op is Op.SELECT:
            return codes.FROM_CHOSEN_OPERAND
        if op in _POISON_RULES and scalar is Scalar.BOOL:
            return _POISON_RULES[op]
        if op is Op.AND and not self.incidental and all(int(mask) >> (8 * scalar.size - 1) for mask in known):
            # A computed mask may keep just the written bytes, and one like ~0xff makes room for new ones.
            return codes.FROM_BOTH_OPERANDS
        return codes.FROM_ANY_OPERAND

    def _compute(self, result: Register, code: int, rule: int, *operands: int) -> Register:
        instruction = self.assembler.emit(code, result=result.number, size=result.type.size)
        instruction.first, instruction.second, instruction.third = (*operands, 0, 0)[:3]
        instruction.number, instruction.blends = rule, not result.is_temporary
        return result

    def move(self, target: Register, value: Value) -> None:
        last = self.assembler.last()
        is_fresh = isinstance(value, Register) and value.is_temporary and last and last.result == value.number
        if is_fresh and last and (last.op >= codes.FIRST_PURE or last.op == codes.LOAD):
            last.result, last.blends = target.number, not target.is_temporary
        elif value is not target:
            code = opcode(Op.CONVERT, target.type, target.type)
            source = self.operand(value)
            blends = not target.is_temporary
            self.assembler.emit(code, result=target.number, first=source, size=target.type.size, blends=blends)
        self.assembler.release(value)

    def coordinate(self, coordinate: Coordinate) -> Value:
        if coordinate not in self._coordinates:
            loops, self.loops = self.loops, []
            with self.assembler.filling(self._prologue):
                value = self._compute_coordinate(coordinate)
                if isinstance(value, Register) and value.is_temporary:
                    kept = self.assembler.register(Scalar.U32)
                    self.move(kept, value)
                    value = kept
            self._coordinates[coordinate], self.loops = value, loops
        return self._coordinates[coordinate]

    def _compute_coordinate(self, coordinate: Coordinate) -> Value:
        launch, u32 = self.space.inputs.launch, Scalar.U32
        if coordinate is Coordinate.LANE:
            return self.assembler.register(u32, np.arange(32, dtype=np.uint32))
        if coordinate is Coordinate.RANK:
            return self.apply(Op.ADD, u32, self.coordinate(Coordinate.LANE), Register(codes.FIRST_RANK, u32))
        if coordinate is Coordinate.DYNAMIC_SHARED_BYTES:
            return constant(u32, launch.shared_bytes or 0)
        family, axis = _AXES[coordinate]
        if family % 2 and self.space.inputs.memory:
            return self.launch_value(GRID, 4 * axis, u32) if family == 3 else Register(codes.BLOCK_X + axis, u32)
        sizes = launch.grid if family % 2 else launch.block
        if family >= 2 or sizes[axis] == 1:
            return constant(u32, sizes[axis] if family >= 2 else 0)
        if family == 1:
            return Register(codes.BLOCK_X + axis, u32)
        below = (1, sizes.x, sizes.x * sizes.y)[axis]
        value = self.apply(Op.DIV, u32, self.coordinate(Coordinate.RANK), constant(u32, below))
        is_last = below * sizes[axis] == sizes.volume
        return value if is_last else self.apply(Op.REM, u32, value, constant(u32, sizes[axis]))

    def launch_value(self, parameter: int, offset: int, scalar: Scalar) -> Register:
        """The register that each launch of a running program starts with a part of an argument in."""
        value, registers = LaunchValue(parameter, offset, scalar), self.bytecode.launch_registers
        if value not in registers:
            registers[value] = self.assembler.register(scalar)
        return registers[value]

    def _unknown(self, node: ir.Unknown) -> Value:
        key, inputs = self.evaluate(node.key), self.space.inputs
        if not inputs.is_witness:
            self.refuse(node.what, node.span)
            return self.assembler.temporary(node.type)
        is_poison = self.bytecode.checks.is_strict and not node.is_data
        if is_poison:
            self.bytecode.unknowns[node.span] = node.what
        elif node.type is Scalar.PTR:
            return constant(Scalar.PTR, self.space.buffer(node.what))
        result = self.assembler.temporary(node.type)
        self.assembler.emit(
            codes.MAKE_UP,
            number=int(is_poison),
            result=result.number,
            first=self.operand(key),
            size=node.type.size,
            site=self.site(node.span),
            access=Access(scalar=_SCALAR_NUMBERS[node.type]),
            filling=self.space.filling(node.what, inputs.fill),
        )
        return result

    def _is_checked(self, span: Span) -> bool:
        own = (*self.scope.calls, span)
        start = 0 if self.scope.unit.is_kernel else -len(own)
        return any(site[start:] == own for site in self.bytecode.checks.arithmetic)

    def _checked_arithmetic(self, node: ir.Apply, span: Span) -> Value:
        left, right = (self.named(self.evaluate(operand)) for operand in node.operands)
        result = self.named(self.evaluate(ir.Apply(node.type, node.op, (left, right))))
        self.bytecode.checked_operations[span] = node
        self.check(codes.OVERFLOW, overflows(node.op, left, right, result), span, left, right)
        return self.evaluate(result)

    def lasting(self, value: Value) -> Value:
        """The value, where it survives the statement, and while other lanes of the warp run."""
        if isinstance(value, Register) and value.is_temporary:
            kept = self.scope.register(value.type)
            self.move(kept, value)
            return kept
        return value

    def named(self, value: Value) -> ir.Expression:
        """An expression that gives the value, as often as it is evaluated."""
        variable = ir.Variable("", Leaf(value.type), -1)
        self.scope.bindings[variable] = self.lasting(value)
        return ir.Get(value.type, variable)

    def check(self, fault: int, fails: ir.Expression, span: Span, *details: ir.Expression, size: int = 0) -> None:
        """Reports the fault where the condition holds, with two values that describe it. The run goes on."""
        wide = (each if each.type.size == 8 else ir.Apply(Scalar.I64, Op.CONVERT, (each,)) for each in details)
        values = [self.evaluate(each) for each in (fails, *wide)]
        first, second, third = map(self.operand, values)
        site = self.site(span)
        self.assembler.emit(codes.CHECK, number=fault, first=first, second=second, third=third, size=size, site=site)
        self.assembler.release(*values)

    def refuse(self, what: str, span: Span) -> None:
        self.bytecode.refusals[self.assembler.emit(codes.FAIL, number=codes.REFUSAL, site=self.site(span))] = what

    # Variables

    def get(self, variable: ir.Variable, scalar: Scalar) -> Value:
        if variable.in_memory:
            return self.load(scalar, (LocalAddress(self.local(variable), 0), 0), self.scope.function.span)
        if variable not in self.scope.bindings:
            self.scope.bindings[variable] = self.scope.register(scalar)
        return self.scope.bindings[variable]

    def assign(self, variable: ir.Variable, value: Value, is_only_value: bool = False) -> None:
        """A variable that only ever has one value, known by now, needs no register."""
        if variable.in_memory:
            self.store((LocalAddress(self.local(variable), 0), 0), value, self.scope.function.span)
        elif is_only_value and not isinstance(value, Register) and variable not in self.scope.bindings:
            self.scope.bindings[variable] = value
        else:
            register = self.get(variable, value.type)
            assert isinstance(register, Register)
            self.move(register, value)

    def local(self, variable: ir.Variable) -> Local:
        if variable not in self.scope.locals:
            self.scope.locals[variable] = self.new_local(variable, variable.shape)
        return self.scope.locals[variable]

    def new_local(self, variable: ir.Variable, shape: Shape) -> Local:
        local, unit = Local(variable, shape.size, self.scope), self.scope.unit
        if variable in self._in_memory or isinstance(shape, ArrayShape):
            if unit.is_kernel:
                local.home = constant(Scalar.PTR, self.space.local(variable.name, shape, shape.size)), 0
            else:
                local.home = self.stack_pointer, unit.stack_size
                unit.stack_size += aligned(shape.size)
        return local

    def _in_memory_place(self, address: LocalAddress) -> Place:
        if not address.local.home:
            self.bytecode.demoted.add(address.local.variable)
            return self.stack_pointer, 0  # this translation will be thrown away
        base, offset = address.local.home
        return base, offset + address.offset

    def _slot(self, local: Local, offset: int, scalar: Scalar) -> Register | None:
        """The register for a part of a local, unless it has to be in memory."""
        if local.home or local.contents is not None:
            return None
        slot = local.slots.get(offset)
        if slot:
            return slot if slot.type.size == scalar.size else None
        span = range(offset, offset + scalar.size)
        if offset < 0 or span.stop > local.size or not local.covered.isdisjoint(span):
            return None
        local.covered.update(span)
        return local.slots.setdefault(offset, local.scope.register(scalar))

    def _reinterpret(self, value: Value, scalar: Scalar) -> Value:
        if value.type is scalar:
            return value
        return self.apply(Op.CONVERT if Scalar.BOOL in (value.type, scalar) else Op.BITCAST, scalar, value)

    # Memory

    def place(self, node: ir.Expression) -> Place:
        if type(node) is not ir.Index:
            return self.evaluate(node), 0
        base, displacement = self.place(node.base)
        index = self.evaluate(node.index)
        if isinstance(index, Constant):
            total = Scalar.I64.wrap(displacement + int(index.value) * node.scale)
            if abs(total) < _NEAR:
                return base, total
        if not 0 <= node.scale < _NEAR:
            index = self.apply(Op.CONVERT, Scalar.I64, index)
        return self.apply(None, Scalar.PTR, base, index, constant(Scalar.U64, node.scale)), displacement

    def pointer(self, place: Place) -> Value:
        base, displacement = place
        if isinstance(base, LocalAddress):
            return LocalAddress(base.local, base.offset + displacement)
        if not displacement:
            return base
        return self.apply(None, Scalar.PTR, base, constant(Scalar.I64, displacement), constant(Scalar.U64, 1))

    def _read(self, node: ir.Load) -> Value:
        if node.unaligned and node.type.size > 1:
            first = len(self.bytecode.accesses)
            value = self.evaluate(load_bytes(node))
        else:
            place = self.place(node.address)
            first = len(self.bytecode.accesses)
            value = self.load(node.type, place, node.span, node.volatile)
        for note in self.bytecode.accesses[first:] if node is self.incidental else ():
            note.is_incidental = True
        return value

    def load(self, scalar: Scalar, place: Place, span: Span, is_volatile: bool = False) -> Value:
        value = self.load_part(scalar, place, span, is_volatile, Leaf(scalar))
        if value is not place[0]:
            self.assembler.release(place[0])
        return value

    def load_part(self, scalar: Scalar, place: Place, span: Span, is_volatile: bool, whole: Shape | None) -> Value:
        """`whole` is what is being read, if this part is the first of it. The pointer stays in its register."""
        base, displacement = place
        if isinstance(base, LocalAddress):
            local, offset = base.local, base.offset + displacement
            if local.contents is not None and 0 <= offset <= local.size - scalar.size:
                if local.parameter is not None:
                    return self.launch_value(local.parameter, offset, scalar)
                return decoded(scalar, local.contents, offset)
            if slot := self._slot(local, offset, scalar):
                return self._reinterpret(slot, scalar)
        result = self.assembler.temporary(Scalar.U8 if scalar is Scalar.BOOL else scalar)
        self.access(codes.LOAD, scalar, place, span, is_volatile, whole).result = result.number
        return self._reinterpret(result, scalar)

    def store(self, place: Place, value: Value, span: Span, is_volatile: bool = False) -> None:
        self.store_part(place, value, span, is_volatile, Leaf(value.type))

    def store_part(self, place: Place, value: Value, span: Span, is_volatile: bool, whole: Shape | None) -> None:
        base, displacement = place
        if isinstance(base, LocalAddress) and (slot := self._slot(base.local, base.offset + displacement, value.type)):
            self.move(slot, self._reinterpret(value, slot.type))
            return
        source = self.operand(value)
        instruction = self.access(codes.STORE, value.type, place, span, is_volatile, whole)
        instruction.second = source
        instruction.result = self._spare(value.type).number
        if self.async_group:
            instruction.third = self.async_group.number
            instruction.access.is_async = True

    def _spare(self, scalar: Scalar) -> Register:
        if scalar not in self._spares:
            self._spares[scalar] = self.assembler.register(scalar)
        return self._spares[scalar]

    def access(
        self,
        op: int,
        scalar: Scalar,
        place: Place,
        span: Span,
        is_volatile: bool,
        whole: Shape | None,
        is_atomic: bool = False,
    ) -> Instruction:
        base, displacement = place
        is_private = isinstance(base, LocalAddress) or base is self.stack_pointer
        if isinstance(base, LocalAddress):
            base, offset = self._in_memory_place(base)
            displacement += offset
        align = max(min(whole.align, ALIGNMENT), scalar.size) if whole else scalar.size
        access = Access(
            scalar=_SCALAR_NUMBERS[scalar],
            shift=scalar.size.bit_length() - 1,
            align=align,
            displacement=displacement,
            request=align if whole else 0,
            scope=codes.DEVICE_SCOPE,
            synchronizes=(is_volatile or is_atomic) and not is_private,
        )
        instruction = self.assembler.emit(
            op, first=self.operand(base), size=scalar.size, site=self.site(span), access=access
        )
        if self.is_tracing and (tally := self.tally(span)):
            instruction.tally = tally
        is_signal = op == codes.STORE and is_volatile and self.follows_fence
        self.bytecode.accesses.append(AccessNote(instruction, is_volatile and not is_private, is_atomic, is_signal))
        self.follows_fence &= op == codes.LOAD or is_private
        return instruction


def _power_of_two(value: Value) -> int | None:
    number = int(value.value) if isinstance(value, Constant) and value.type.is_integer else 0
    return number if number.bit_count() == 1 else None


def _shortcut(op: Op, scalar: Scalar, result: Scalar, operands: tuple[Value, ...]) -> Value | None:
    """The operand that the result is sure to equal, if there is one."""
    first, last = operands[0], operands[-1]
    if op is Op.CONVERT or op is Op.BITCAST:
        return first if scalar is result else None
    if op is Op.SELECT:
        return operands[1 if first.value else 2] if isinstance(first, Constant) else None
    if scalar is Scalar.BOOL and op in _POISON_RULES:
        known, other = (first, last) if isinstance(first, Constant) else (last, first)
        if isinstance(known, Constant):
            return known if bool(known.value) == (op is Op.OR) else other
    elif scalar.is_integer:
        if isinstance(last, Constant) and _RIGHT_IDENTITIES.get(op) == int(last.value):
            return first
        if isinstance(first, Constant) and op in (Op.ADD, Op.MUL) and _RIGHT_IDENTITIES[op] == int(first.value):
            return last
    return None
