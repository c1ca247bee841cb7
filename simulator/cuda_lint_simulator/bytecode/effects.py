"""Translates the statements that hold no others: stores, copies, atomics, intrinsics, printf and opaque code."""

from __future__ import annotations

from collections.abc import Callable

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import AtomicOp, Effect, Scope
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf, parts

from ..engine import codes
from . import rewrites
from .assembler import Target
from .async_effects import AsyncEffects
from .emitting import ATOMICS, Emitter, equals
from .expressions import Evaluator
from .packing import loosened, store_bytes
from .values import Constant, Value, constant

MAX_UNROLLED_COPY = 128  # bytes

# Those whose arguments are the instruction's operands, in order.
_DIRECT = {
    Effect.WARP_BARRIER: codes.WARP_BARRIER,
    Effect.TILE_BARRIER: codes.TILE_BARRIER,
    Effect.SHUFFLE: codes.SHUFFLE,
    Effect.BALLOT: codes.BALLOT,
    Effect.MATCH: codes.MATCH,
    Effect.ACTIVE_MASK: codes.ACTIVE_MASK,
    Effect.FENCE: codes.FENCE,
}
_GIVES_U32 = frozenset({Effect.BALLOT, Effect.MATCH, Effect.ACTIVE_MASK})


class Effects(Emitter):
    def __init__(
        self, evaluator: Evaluator, translate: Callable[[list[ir.Statement]], None], trips: Callable[[], Value]
    ) -> None:
        super().__init__(evaluator)
        self._translate = translate
        self._trips = trips
        self._asynchronous = AsyncEffects(evaluator, translate).handlers

    def store(self, node: ir.Store) -> None:
        evaluator = self.evaluator
        evaluator.incidental = rewrites.bit_field_unit(node)
        if node.unaligned and node.value.type.size > 1:
            self._translate(store_bytes(node))
        else:
            place = evaluator.place(node.address)
            evaluator.store(place, evaluator.evaluate(node.value), node.span, node.volatile)
        evaluator.incidental = None

    def copy(self, node: ir.Copy) -> None:
        node = loosened(node)
        if node.shape.size > MAX_UNROLLED_COPY:
            self._translate(rewrites.split_copy(node))
            return
        evaluator = self.evaluator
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
        evaluator = self.evaluator
        place = evaluator.place(node.address)
        operands = [evaluator.operand(evaluator.evaluate(operand)) for operand in node.operands]
        op = {AtomicOp.LOAD: codes.LOAD, AtomicOp.STORE: codes.STORE}.get(node.op, codes.ATOMIC)
        if op == codes.STORE and node.result:
            op = codes.ATOMIC
        instruction = evaluator.access(op, node.type, place, node.span, False, Leaf(node.type), is_atomic=True)
        instruction.second, instruction.third = (*operands, 0, 0)[:2]
        instruction.number = ATOMICS.get(node.op, codes.EXCHANGE)
        instruction.access.scope = int(node.scope)
        self.bytecode.scopes |= 1 << node.scope if node.scope is not Scope.DEVICE else 0
        if op != codes.STORE:
            old = self.assembler.temporary(node.type)
            instruction.result = old.number
            if node.result:
                evaluator.assign(node.result, old)

    def print(self, node: ir.Print) -> None:
        evaluator = self.evaluator
        arguments = [each if isinstance(each, str) else evaluator.evaluate(each) for each in node.arguments]
        site = evaluator.site(node.span)
        for place, value in enumerate(arguments):
            if not isinstance(value, str):
                first = evaluator.operand(value)
                self.assembler.emit(codes.PRINT_ARGUMENT, first=first, size=value.type.size, number=place, site=site)
        self.assembler.emit(codes.PRINT, number=len(self.bytecode.prints), site=site)
        self.bytecode.prints.append((node.format, [each if isinstance(each, str) else each.type for each in arguments]))

    def opaque(self, node: ir.Opaque) -> None:
        evaluator = self.evaluator
        if not evaluator.space.inputs.is_witness:
            evaluator.refuse(node.what, node.span)
            return
        may_synchronize = node.may_synchronize or node.named_like_barrier
        for pointer in node.pointers or [ir.Const(Scalar.PTR, 0)] * may_synchronize:
            instruction = self.emit(codes.OPAQUE, node, evaluator.evaluate(pointer))
            instruction.number = int(may_synchronize)
            self.bytecode.refusals[instruction] = node.what

    def intrinsic(self, node: ir.Intrinsic) -> None:
        effect = node.effect
        self.bytecode.effects.add(effect)
        if effect in _DIRECT:
            self._direct(node)
        elif effect in self._asynchronous:
            self._asynchronous[effect](node)
        elif effect in (Effect.BARRIER, Effect.BARRIER_COUNT, Effect.GRID_BARRIER):
            op = codes.GRID_BARRIER if effect is Effect.GRID_BARRIER else codes.BARRIER
            instruction = self.emit(op, node, self._trips(), *self.arguments(node))
            if effect is Effect.BARRIER_COUNT:
                self.give(node, instruction, Scalar.U32)
        elif effect is Effect.IS_COOPERATIVE:
            # A launch that is simulated by itself need not say so, and a grid sync is allowed either way.
            inputs = self.bytecode.space.inputs
            self.set_result(
                node, constant(Scalar.BOOL, inputs.launch.cooperative or not (inputs.is_witness or inputs.memory))
            )
        elif effect in (Effect.REQUIRE_ALIGNED, Effect.REQUIRE_PITCH):
            self._require_multiple(node)
        elif effect is Effect.ASSERT:
            holds = Target()
            self.emit(codes.BRANCH, node, *self.arguments(node), target=holds)
            self.emit(codes.FAIL, node).number = codes.ASSERTION
            self.assembler.place(holds)
        elif effect is Effect.TRAP:
            self.assembler.leave(codes.FAIL, number=codes.TRAP, site=self.evaluator.site(node.span))
        elif effect is Effect.EXIT:
            self.assembler.leave(codes.EXIT, site=self.evaluator.site(node.span))
        else:
            self.evaluator.refuse(f"the intrinsic {effect.value}", node.span)

    def _direct(self, node: ir.Intrinsic) -> None:
        effect, arguments = node.effect, self.arguments(node)
        instruction = self.emit(_DIRECT[effect], node, *arguments)
        if effect is Effect.SHUFFLE or effect in _GIVES_U32:
            self.give(node, instruction, arguments[1].type if effect is Effect.SHUFFLE else Scalar.U32)
        if effect in (Effect.WARP_BARRIER, Effect.TILE_BARRIER):
            self.bytecode.syncs_in_part |= not equals(arguments[0], codes.ALL_LANES)
        elif effect is Effect.FENCE:
            instruction.number = int(node.scope)
            self.bytecode.scopes |= 1 << node.scope
            self.bytecode.syncs_in_part = self.evaluator.follows_fence = True

    def _require_multiple(self, node: ir.Intrinsic) -> None:
        *values, multiple = self.arguments(node)
        assert isinstance(multiple, Constant)
        named, size = [self.evaluator.named(each) for each in values], int(multiple.value)
        fault = codes.BAD_PITCH if node.effect is Effect.REQUIRE_PITCH else codes.BAD_ALIGNMENT
        fails = rewrites.is_no_multiple(named[-1], size)
        self.evaluator.check(fault, fails, node.span, named[0], named[-1], size=size)
