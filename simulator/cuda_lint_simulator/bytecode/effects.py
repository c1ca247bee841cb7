"""Translates the statements that hold no others: stores, copies, atomics, intrinsics, printf and opaque code."""

from __future__ import annotations

from collections.abc import Callable

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import AtomicOp, Effect, Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf, parts

from ..engine import codes
from ..engine.state import Instruction
from . import rewrites
from .assembler import Target
from .expressions import Evaluator
from .packing import store_bytes
from .values import Constant, Register, Value, constant

MAX_UNROLLED_COPY = 128  # bytes

_ATOMICS = {
    AtomicOp.ADD: codes.ADD,
    AtomicOp.EXCHANGE: codes.EXCHANGE,
    AtomicOp.COMPARE_EXCHANGE: codes.COMPARE_EXCHANGE,
    AtomicOp.MIN: codes.MIN,
    AtomicOp.MAX: codes.MAX,
    AtomicOp.AND: codes.AND,
    AtomicOp.OR: codes.OR,
    AtomicOp.XOR: codes.XOR,
    AtomicOp.INCREMENT: codes.INCREMENT,
    AtomicOp.DECREMENT: codes.DECREMENT,
}
# Those whose arguments are the instruction's operands, in order.
_DIRECT = {
    Effect.WARP_BARRIER: codes.WARP_BARRIER,
    Effect.TILE_BARRIER: codes.TILE_BARRIER,
    Effect.SHUFFLE: codes.SHUFFLE,
    Effect.BALLOT: codes.BALLOT,
    Effect.MATCH: codes.MATCH,
    Effect.ACTIVE_MASK: codes.ACTIVE_MASK,
    Effect.SPLIT_INIT: codes.GATE_INIT,
    Effect.SPLIT_ARRIVE: codes.GATE_ARRIVE,
    Effect.SPLIT_WAIT: codes.GATE_WAIT,
    Effect.FENCE: codes.FENCE,
}
_GIVES_U32 = frozenset({Effect.BALLOT, Effect.MATCH, Effect.ACTIVE_MASK, Effect.SPLIT_ARRIVE})


class Effects:
    def __init__(
        self, evaluator: Evaluator, translate: Callable[[list[ir.Statement]], None], trips: Callable[[], Value]
    ) -> None:
        self._evaluator = evaluator
        self._assembler = evaluator.assembler
        self._bytecode = evaluator.bytecode
        self._translate = translate
        self._trips = trips
        self._committed: Register | None = None

    def store(self, node: ir.Store) -> None:
        evaluator = self._evaluator
        evaluator.incidental = rewrites.bit_field_unit(node)
        if self._bytecode.packing.is_loose(node, node.value.type):
            self._translate(store_bytes(node))
        else:
            place = evaluator.place(node.address)
            evaluator.store(place, evaluator.evaluate(node.value), node.span, node.volatile)
        evaluator.incidental = None

    def copy(self, node: ir.Copy) -> None:
        node = self._bytecode.packing.loosened(node)
        if node.shape.size > MAX_UNROLLED_COPY:
            self._translate(rewrites.split_copy(node))
            return
        evaluator = self._evaluator
        (target, target_offset), (source, source_offset) = evaluator.place(node.target), evaluator.place(node.source)
        width = min(node.shape.align, 16)
        pieces = [(offset, leaf, None if offset % width else node.shape) for _, offset, leaf in parts(node.shape)]
        values = [
            evaluator.load_part(leaf.scalar, (source, source_offset + offset), node.source_span, node.volatile, whole)
            for offset, leaf, whole in pieces
        ]
        for (offset, _, whole), value in zip(pieces, values, strict=True):
            evaluator.store_part((target, target_offset + offset), value, node.span, node.volatile, whole)

    def atomic(self, node: ir.Atomic) -> None:
        evaluator = self._evaluator
        place = evaluator.place(node.address)
        operands = [evaluator.operand(evaluator.evaluate(operand)) for operand in node.operands]
        op = {AtomicOp.LOAD: codes.LOAD, AtomicOp.STORE: codes.STORE}.get(node.op, codes.ATOMIC)
        if op == codes.STORE and node.result:
            op = codes.ATOMIC
        instruction = evaluator.access(op, node.type, place, node.span, False, Leaf(node.type), is_atomic=True)
        instruction.second, instruction.third = (*operands, 0, 0)[:2]
        instruction.number = _ATOMICS.get(node.op, codes.EXCHANGE)
        instruction.access.flushes = node.op is AtomicOp.ADD and node.type is Scalar.F32
        if (node.type.size == 8) != node.type.is_signed:
            instruction.access.order_flip = Scalar.I64.wrap(1 << (8 * node.type.size - 1))
        if op != codes.STORE:
            old = self._assembler.temporary(node.type)
            instruction.result = old.number
            if node.result:
                evaluator.assign(node.result, old)

    def print(self, node: ir.Print) -> None:
        evaluator = self._evaluator
        arguments = [each if isinstance(each, str) else evaluator.evaluate(each) for each in node.arguments]
        site = evaluator.site(node.span)
        for place, value in enumerate(arguments):
            if not isinstance(value, str):
                first = evaluator.operand(value)
                self._assembler.emit(codes.PRINT_ARGUMENT, first=first, size=value.type.size, number=place, site=site)
        self._assembler.emit(codes.PRINT, number=len(self._bytecode.prints), site=site)
        self._bytecode.prints.append(
            (node.format, [each if isinstance(each, str) else each.type for each in arguments])
        )

    def opaque(self, node: ir.Opaque) -> None:
        evaluator = self._evaluator
        if not evaluator.space.inputs.is_witness:
            evaluator.refuse(node.what, node.span)
            return
        for pointer in node.pointers or [ir.Const(Scalar.PTR, 0)] * node.may_synchronize:
            instruction = self._emit(codes.OPAQUE, node, evaluator.evaluate(pointer))
            instruction.number = int(node.may_synchronize)

    def intrinsic(self, node: ir.Intrinsic) -> None:
        effect = node.effect
        if effect in _DIRECT:
            self._direct(node)
        elif effect in (Effect.BARRIER, Effect.BARRIER_COUNT, Effect.GRID_BARRIER):
            op = codes.GRID_BARRIER if effect is Effect.GRID_BARRIER else codes.BARRIER
            instruction = self._emit(op, node, self._trips(), *self._arguments(node))
            if effect is Effect.BARRIER_COUNT:
                self._give(node, instruction, Scalar.U32)
        elif effect in (Effect.NAMED_BARRIER, Effect.NAMED_ARRIVE):
            self._named_barrier(node)
        elif effect in (Effect.ASYNC_COPY, Effect.ASYNC_COMMIT, Effect.ASYNC_WAIT):
            self._asynchronous(node)
        elif effect in (Effect.TO_SHARED, Effect.FROM_SHARED):
            rewrite = rewrites.to_shared if effect is Effect.TO_SHARED else rewrites.from_shared
            self._translate(rewrite(node.result, node.arguments[0], node.span) if node.result else [])
        elif effect in (Effect.REQUIRE_ALIGNED, Effect.REQUIRE_PITCH):
            self._require_multiple(node)
        elif effect is Effect.ASSERT:
            holds = Target()
            self._emit(codes.BRANCH, node, *self._arguments(node), target=holds)
            self._emit(codes.FAIL, node).number = codes.ASSERTION
            self._assembler.place(holds)
        elif effect is Effect.TRAP:
            self._assembler.leave(codes.FAIL, number=codes.TRAP, site=self._evaluator.site(node.span))
        elif effect is Effect.EXIT:
            self._assembler.leave(codes.EXIT, site=self._evaluator.site(node.span))
        else:
            self._evaluator.refuse(f"the intrinsic {effect.value}", node.span)

    def _direct(self, node: ir.Intrinsic) -> None:
        effect, arguments = node.effect, self._arguments(node)
        instruction = self._emit(_DIRECT[effect], node, *arguments)
        if effect is Effect.SHUFFLE or effect in _GIVES_U32:
            self._give(node, instruction, arguments[1].type if effect is Effect.SHUFFLE else Scalar.U32)
        if effect in (Effect.WARP_BARRIER, Effect.TILE_BARRIER):
            self._bytecode.syncs_in_part |= not _equals(arguments[0], codes.ALL_LANES)
        elif effect is Effect.SPLIT_ARRIVE:
            self._bytecode.syncs_in_part = True
        elif effect is Effect.FENCE:
            self._bytecode.syncs_in_part = self._bytecode.has_fences = self._evaluator.follows_fence = True

    def _require_multiple(self, node: ir.Intrinsic) -> None:
        *values, multiple = self._arguments(node)
        assert isinstance(multiple, Constant)
        named, size = [self._evaluator.named(each) for each in values], int(multiple.value)
        fault = codes.BAD_PITCH if node.effect is Effect.REQUIRE_PITCH else codes.BAD_ALIGNMENT
        fails = rewrites.is_no_multiple(named[-1], size)
        self._evaluator.check(fault, fails, node.span, named[0], named[-1], size=size)

    def _named_barrier(self, node: ir.Intrinsic) -> None:
        evaluator = self._evaluator
        number, threads = self._arguments(node)
        waits = node.effect is Effect.NAMED_BARRIER
        if waits and _equals(number, 0) and _equals(threads, 0):
            # This is the barrier of __syncthreads, without the need to come to it at one place.
            self._emit(codes.BARRIER, node, number).number = 1
            return
        self._bytecode.syncs_in_part = True
        name, count = evaluator.lasting(evaluator.apply(Op.CONVERT, Scalar.U64, number)), evaluator.lasting(threads)
        self._emit(codes.TILE_BARRIER, node, constant(Scalar.U32, codes.ALL_LANES)).number = 1
        phase = self._assembler.temporary(Scalar.U32)
        arrival = self._emit(codes.GATE_ARRIVE, node, name, count)
        arrival.number, arrival.result = 1, phase.number
        if waits:
            self._emit(codes.GATE_WAIT, node, name, phase)

    def _asynchronous(self, node: ir.Intrinsic) -> None:
        evaluator, u32, i64 = self._evaluator, Scalar.U32, Scalar.I64
        committed = self._committed = self._committed or self._assembler.register(u32)
        if node.effect is Effect.ASYNC_COMMIT:
            evaluator.move(committed, evaluator.apply(Op.ADD, u32, committed, constant(u32, 1)))
        elif node.effect is Effect.ASYNC_WAIT:
            terms = [evaluator.apply(Op.CONVERT, i64, each) for each in (committed, *self._arguments(node))]
            self._emit(codes.ASYNC_WAIT, node, evaluator.apply(Op.SUB, i64, *terms))
        else:
            size = evaluator.evaluate(node.arguments[2])
            evaluator.async_group = committed
            self._translate(rewrites.async_copy(node, int(size.value) if isinstance(size, Constant) else None))
            evaluator.async_group = None

    def _arguments(self, node: ir.Intrinsic) -> list[Value]:
        return [self._evaluator.evaluate(argument) for argument in node.arguments]

    def _emit(
        self, op: int, node: ir.Intrinsic | ir.Opaque, *operands: Value, target: Target | None = None
    ) -> Instruction:
        numbers = [self._evaluator.operand(operand) for operand in operands]
        instruction = self._assembler.emit(op, target, site=self._evaluator.site(node.span))
        instruction.first, instruction.second, instruction.third = (*numbers, 0, 0, 0)[:3]
        return instruction

    def _give(self, node: ir.Intrinsic, instruction: Instruction, scalar: Scalar) -> None:
        result = self._evaluator.scope.register(scalar)
        instruction.result, instruction.size = result.number, scalar.size
        if node.result:
            self._evaluator.assign(node.result, result)


def _equals(value: Value, number: int) -> bool:
    return isinstance(value, Constant) and int(value.value) == number
