"""What a path through host code learns about its unknowns from the conditions that it passes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import or_

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import MIRRORED, NEGATED, Op
from cuda_lint_ir.scalars import Scalar

from ..facts import structure
from .memory import HostMemory
from .sites import DEVICE
from .state import Memory, Value

_LARGEST_FLOOR = 1 << 16  # a larger size would overflow in products


class HostConditions(HostMemory):
    deciders = 0  # the unknowns that paths have parted on, in the innermost open construct
    tested = 0  # those that they have parted on anywhere
    has_asked_device = False

    def assume(self, condition: ir.Expression, holds: bool, unknowns: int, is_expected: bool) -> None:
        self.deciders |= unknowns
        self.tested |= unknowns
        self.has_asked_device |= bool(unknowns & DEVICE)
        if not is_expected and unknowns:
            self.state.against |= unknowns
            self.state.beyond |= self._bounded(condition, holds) | unknowns & DEVICE
            self.state.suggested = self.state.suggested | dict(self._within_bounds(condition, holds))
        self._refine(condition, holds)

    def _bounded(self, condition: ir.Expression, holds: bool) -> int:
        """The unknowns whose size the outcome may limit. To be unequal to something is no limit."""
        if isinstance(condition, ir.Apply) and condition.op in (Op.NOT, Op.AND, Op.OR):
            return reduce(or_, (self._bounded(each, holds != (condition.op is Op.NOT)) for each in condition.operands))
        if isinstance(condition, ir.Apply) and condition.op in (Op.EQ, Op.NE):
            scalar = condition.operands[0].type
            if scalar is Scalar.PTR or (scalar is not Scalar.BOOL and holds == (condition.op is Op.NE)):
                return 0
        return self.evaluate(condition)[1] & ~self.unknowns.pointers

    def _within_bounds(self, condition: ir.Expression, holds: bool) -> Iterator[tuple[int, int]]:
        """For each unknown that is on the wrong side of a constant, the nearest power of two on the right one."""
        if not isinstance(condition, ir.Apply):
            return
        if condition.op in (Op.NOT, Op.AND if holds else Op.OR):
            for operand in condition.operands:
                yield from self._within_bounds(operand, holds != (condition.op is Op.NOT))
        elif condition.op in (Op.LT, Op.LE, Op.GT, Op.GE) and self.evaluate(condition)[0] != holds:
            wanted, (left, right) = condition.op if holds else NEGATED[condition.op], condition.operands
            for side, op, other in (left, wanted, right), (right, MIRRORED[wanted], left):
                (was, bit), (bound, others) = self.evaluate(side), self.evaluate(other)
                if side.type.is_integer and was == self.size and bit.bit_count() == 1 and not others:
                    if op in (Op.GT, Op.GE) and bound < _LARGEST_FLOOR:
                        yield bit, 1 << (int(bound) - (op is Op.GE)).bit_length()
                    elif op in (Op.LT, Op.LE) and (most := int(bound) - (op is Op.LT)) > 0:
                        yield bit, 1 << (most.bit_length() - 1)

    def want(self, condition: ir.Expression, holds: bool) -> None:
        """The program stops unless two sizes agree, so another run gives one of them the other's value."""
        for side, other in _equalities(condition, holds):
            (was, bit), (now, others) = self.evaluate(side), self.evaluate(other)
            if was == self.size != now > 0 and bit.bit_count() == 1 and others and not bit & others:
                self.wanted.setdefault(bit, int(now))

    def _refine(self, condition: ir.Expression, holds: bool) -> None:
        """After `x == 64`, x and its plain copies are 64."""
        for side, other in _equalities(condition, holds):
            was, now = self.evaluate(side), self.evaluate(other)
            if was[1] and not now[1]:
                self._replace(was, now)

    def _replace(self, was: Value, now: Value) -> None:
        source = self.copies.source(was[0])

        def refined(value: Value) -> Value:
            is_copy = value[1] == was[1] and value[0].dtype.kind in "iu" and self.copies.source(value[0]) == source
            return (now[0].astype(value[0].dtype), 0) if is_copy else value

        slots = self.state.slots
        for key, held in slots.items():
            if type(held) is tuple and held[1] == was[1]:
                slots[key] = refined(held)
            elif type(held) is Memory and any(own == was[1] for _, own in held.cells.values()):
                slots[key] = held._replace(cells={at: refined(value) for at, value in held.cells.items()})
        if self.copies.is_unknown(*was):
            self.state.known = self.state.known | {was[1]: now}

    def unknown(self, scalar: Scalar, name: str) -> Value:
        known = self.state.known.get(self.unknowns.bit(name))
        if known and scalar.is_integer and not known[1]:
            return known[0].astype(scalar.dtype), 0
        return super().unknown(scalar, name)


def _equalities(condition: ir.Expression, holds: bool) -> Iterator[tuple[ir.Expression, ir.Expression]]:
    """Each plain value that the outcome shows to equal something, with that something."""
    if not isinstance(condition, ir.Apply):
        return
    if condition.op is Op.NOT:
        yield from _equalities(condition.operands[0], not holds)
    elif condition.op is (Op.AND if holds else Op.OR):
        for operand in condition.operands:
            yield from _equalities(operand, holds)
    elif condition.op is (Op.EQ if holds else Op.NE) and condition.operands[0].type.is_integer:
        for side, other in (condition.operands, condition.operands[::-1]):
            if isinstance(structure.unconverted(side), ir.Get | ir.Load | ir.Unknown):
                yield side, other
