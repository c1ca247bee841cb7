"""The comparisons that C++20 writes for a class: `!=` from `==`, reversed operands, and `= default`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from ..semantics import lookup, types
from ..semantics.types import BOOL, Array
from . import calls, conversions, folding, objects, operators, variables
from .operands import Operand

if TYPE_CHECKING:
    from .builder import Builder

_ORDERINGS = frozenset({"<", "<=", ">", ">="})


def rewritten(b: Builder, symbol: str, left: Operand, right: Operand, span: Span) -> Operand | None:
    """A comparison that has no overload of its own, in terms of another. None if there is no other."""
    if symbol in ("==", "!="):
        equal = (symbol == "!=" and calls.operator(b, "==", [left, right], span)) or calls.operator(
            b, "==", [right, left], span
        )
        ordering = (
            None
            if equal or "<=>" not in b.scope.unit.overloaded_symbols
            else lookup.operator(b.scope, "<=>", [left, right])
        )
        if ordering and ordering.overload.is_defaulted:  # it brings a defaulted `==` with it
            equal = memberwise(b, left, right, span)
        if equal and symbol == "!=":
            return Operand(BOOL, span, folding.apply(Op.NOT, conversions.condition(b, equal)))
        return equal
    if symbol in _ORDERINGS and "<=>" in b.scope.unit.overloaded_symbols:
        zero = Operand(types.INT, span, folding.integer(0))
        if order := calls.operator(b, "<=>", [left, right], span):
            return operators.combine(b, symbol, order, zero, span)
        if order := calls.operator(b, "<=>", [right, left], span):
            return operators.combine(b, symbol, zero, order, span)
    return None


def lexicographic(b: Builder, left: Operand, right: Operand, span: Span) -> Operand:
    """What a defaulted `<=>` does."""
    zero = Operand(types.INT, span, folding.integer(0))
    order = variables.hidden(b, calls.call_library(b, "__cl_three_way", [zero, zero], span))

    def compare(one: Operand, other: Operand) -> None:
        is_tied = conversions.condition(b, operators.combine(b, "==", order, zero, span))
        with b.into([]) as then:
            if isinstance(one.type, Array):
                objects.for_each_element(b, [one, other], compare)
            else:
                operators.assign(b, order, operators.combine(b, "<=>", one, other, span))
        b.emit(ir.If(is_tied, then, [], span))

    for pair in objects.paired_members(b, left, right):
        compare(*pair)
    return order


def memberwise(b: Builder, left: Operand, right: Operand, span: Span) -> Operand:
    """What a defaulted `==` does."""
    is_equal = b.variable(Leaf(Scalar.BOOL))
    b.emit(ir.Set(is_equal, folding.TRUE, span))

    def compare(one: Operand, other: Operand) -> None:
        with b.into([]) as then:
            if isinstance(one.type, Array):
                objects.for_each_element(b, [one, other], compare)
            else:
                b.emit(ir.Set(is_equal, conversions.condition(b, operators.combine(b, "==", one, other, span)), span))
        b.emit(ir.If(ir.Get(Scalar.BOOL, is_equal), then, [], span))

    for pair in objects.paired_members(b, left, right):
        compare(*pair)
    return Operand(BOOL, span, ir.Get(Scalar.BOOL, is_equal))
