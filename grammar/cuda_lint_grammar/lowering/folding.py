"""Builds IR expressions, folding what is constant."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.meanings import fold
from cuda_lint_ir.operations import COMPARISONS, Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Span
from cuda_lint_ir.walk import expressions

TRUE, FALSE = ir.Const(Scalar.BOOL, True), ir.Const(Scalar.BOOL, False)
NULL = ir.Const(Scalar.PTR, 0)
_fold_integers = lru_cache(maxsize=8192)(fold)  # floats would not do as keys, as 0.0 equals -0.0
_ADDRESSES = (ir.AddressOf, ir.FunctionAddress)
_KEEPS_LEFT = {Op.SUB: 0, Op.DIV: 1, Op.SHL: 0, Op.SHR: 0}
_NEUTRAL = {Op.ADD: 0, Op.MUL: 1, Op.OR: 0, Op.AND: -1}  # on either side


def integer(value: int, scalar: Scalar = Scalar.I32) -> ir.Const:
    return ir.Const(scalar, scalar.wrap(value))


def constant(op: Op, operand: Scalar, result: Scalar, values: Sequence[float]) -> ir.Const:
    return ir.Const(result, (fold if operand.is_float else _fold_integers)(op, operand, result, *values))


def apply(
    op: Op, *operands: ir.Expression, result: Scalar | None = None, written: ir.Arithmetic | None = None
) -> ir.Expression:
    last = operands[-1]
    result = result or (Scalar.BOOL if op in COMPARISONS else last.type)
    if type(last) is not ir.Const and type(operands[0]) is not ir.Const:
        return ir.Apply(result, op, operands, written)
    if op is Op.SELECT and isinstance(operands[0], ir.Const):
        return operands[1] if operands[0].value else last
    values = [each.value for each in operands if isinstance(each, ir.Const)]
    if len(values) == len(operands):
        return constant(op, last.type, result, values)
    if isinstance(last, ir.Const) and result.is_integer and _KEEPS_LEFT.get(op) == last.value:
        return operands[0]
    if values and op in _NEUTRAL and not result.is_float:
        fixed, other = (last, operands[0]) if isinstance(last, ir.Const) else (operands[0], last)
        if values[0] == (True if result is Scalar.BOOL and op is Op.AND else _NEUTRAL[op]):
            return other
        if values[0] == (op is Op.OR) and (result is Scalar.BOOL or op is Op.MUL) and is_harmless(other):
            return fixed
    return ir.Apply(result, op, operands, written)


def convert(value: ir.Expression, scalar: Scalar) -> ir.Expression:
    """Converts a scalar, as C converts. Pointers only ever go through U64."""
    if value.type is scalar:
        return value
    if scalar is Scalar.BOOL and isinstance(value, _ADDRESSES):
        return TRUE
    if Scalar.PTR in (scalar, value.type) and Scalar.U64 not in (scalar, value.type):
        if scalar is Scalar.BOOL:
            return apply(Op.NE, value, NULL)
        value = convert(value, Scalar.U64)
    return apply(Op.CONVERT, value, result=scalar)


def bitcast(value: ir.Expression, scalar: Scalar) -> ir.Expression:
    if value.type is scalar or Scalar.BOOL in (value.type, scalar):
        return convert(value, scalar)
    if value.type.size != scalar.size:
        unsigned = {1: Scalar.U8, 2: Scalar.U16, 4: Scalar.U32, 8: Scalar.U64}
        value = convert(bitcast(value, unsigned[value.type.size]), unsigned[scalar.size])
    return value if value.type is scalar else apply(Op.BITCAST, value, result=scalar)


def index(base: ir.Expression, position: ir.Expression, scale: int) -> ir.Expression:
    if isinstance(position, ir.Const):
        return offset(base, int(position.value) * scale)
    return ir.Index(base, position, scale)


def offset(base: ir.Expression, size: int) -> ir.Expression:
    if isinstance(base, ir.Index) and isinstance(base.index, ir.Const):
        size += int(base.index.value) * base.scale
        base = base.base
    if isinstance(base, ir.Const):
        return integer(int(base.value) + size, Scalar.PTR)
    if not size:
        return base
    return ir.Index(base, ir.Const(Scalar.I32, size) if -(2**31) <= size < 2**31 else integer(size, Scalar.I64), 1)


def root(address: ir.Expression) -> tuple[ir.Expression, int | None]:
    """The pointer that an address is built on, and the offset from it if that is constant."""
    total: int | None = 0
    while isinstance(address, ir.Index):
        if total is not None:
            total = total + int(address.index.value) * address.scale if isinstance(address.index, ir.Const) else None
        address = address.base
    return address, total


def is_local(address: ir.Expression) -> bool:
    base = root(address)[0]
    return isinstance(base, ir.AddressOf) and isinstance(base.target, ir.Variable)


def is_harmless(value: ir.Expression) -> bool:
    """Evaluating it when the source would not has no effect that a rule could see."""
    return not any(isinstance(each, (ir.Load, ir.Unknown)) for each in expressions([value]))


def load(
    scalar: Scalar, address: ir.Expression, span: Span, is_volatile: bool = False, is_unaligned: bool = False
) -> ir.Expression:
    """Reads memory, unless it is a constant whose value is known."""
    base, at = root(address)
    if at is not None and type(base) is ir.AddressOf and isinstance(base.target, ir.Global) and base.target.is_const:
        initial = base.target.initial
        if initial and at in initial and initial[at].type is scalar:
            return initial[at]
    return ir.Load(scalar, address, span, is_volatile, unaligned=is_unaligned)
