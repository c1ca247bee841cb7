"""What the translators of intrinsics have in common."""

from __future__ import annotations

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import AtomicOp
from cuda_lint_ir.scalars import Scalar

from ..engine import codes
from ..engine.state import Instruction
from .assembler import Target
from .expressions import Evaluator
from .values import Constant, Value

ATOMICS = {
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


class Emitter:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.assembler = evaluator.assembler
        self.bytecode = evaluator.bytecode

    def arguments(self, node: ir.Intrinsic) -> list[Value]:
        return [self.evaluator.evaluate(argument) for argument in node.arguments]

    def emit(
        self, op: int, node: ir.Intrinsic | ir.Opaque, *operands: Value, target: Target | None = None
    ) -> Instruction:
        numbers = [self.evaluator.operand(operand) for operand in operands]
        instruction = self.assembler.emit(op, target, site=self.evaluator.site(node.span))
        instruction.first, instruction.second, instruction.third = (*numbers, 0, 0, 0)[:3]
        return instruction

    def give(self, node: ir.Intrinsic, instruction: Instruction, scalar: Scalar) -> None:
        """Gives the instruction a register for its result, which lasts while the lanes wait."""
        result = self.evaluator.scope.register(scalar)
        instruction.result, instruction.size = result.number, scalar.size
        self.set_result(node, result)

    def set_result(self, node: ir.Intrinsic, value: Value) -> None:
        if node.result:
            self.evaluator.assign(node.result, value, self.evaluator.scope.assignments[node.result] == 1)


def equals(value: Value, number: int) -> bool:
    return isinstance(value, Constant) and int(value.value) == number
