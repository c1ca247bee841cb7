"""Finds the arithmetic that gives the same value in every trip of a loop, so that it is done once, before the loop."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from cuda_lint_ir import nodes as ir

from .assembler import Section
from .scopes import Scope, count_assignments
from .values import Constant, Register, Value

MAX_HOISTED = 128  # out of one loop; each takes a register in every warp


class Invariants:
    """The registers that one loop leaves as they are."""

    def __init__(self, loop: ir.Loop, scope: Scope, before: Section) -> None:
        self.scope = scope
        self.before = before
        self.hoisted: dict[tuple[int, ...], Register] = {}  # by opcode, rule for poison, and operands
        assigned = count_assignments([loop])
        # The translator's own variables have no number, and may stand for any register.
        self.registers = {
            value for variable, value in scope.bindings.items() if variable.number >= 0 and variable not in assigned
        }


def outermost(loops: Sequence[Invariants], operands: Sequence[Value], fixed: Collection[Value]) -> Invariants | None:
    """The first of these nested loops that changes none of the operands. Nothing changes those that are `fixed`."""
    varying = {each for each in operands if not isinstance(each, Constant) and each not in fixed}
    for loop in loops:
        varying -= loop.registers
        if not varying and len(loop.hoisted) < MAX_HOISTED:
            return loop
    return None
