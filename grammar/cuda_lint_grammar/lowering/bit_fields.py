"""Reads and writes bit fields.

As nvcc does, an access takes the whole unit of the declared type, with any other member that lies in it. In a packed
struct it takes only the bytes that hold the field.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar

from ..semantics import types
from . import folding
from .operands import Operand

if TYPE_CHECKING:
    from .builder import Builder

_WIDE = Scalar.U64


class _Unit(NamedTuple):
    """One access of a bit field."""

    scalar: Scalar
    address: ir.Expression
    position: int  # of the field's lowest bit in it; negative where the field starts in an earlier unit


def _units(field: Operand, scalar: Scalar, address: ir.Expression) -> Iterator[_Unit]:
    assert field.bits
    lowest, width = field.bits
    if not field.is_unaligned:
        yield _Unit(Scalar.U8 if scalar is Scalar.BOOL else scalar, address, lowest)
        return
    for byte in range(lowest // 8, (lowest + width + 7) // 8):
        yield _Unit(Scalar.U8, folding.offset(address, byte), lowest - 8 * byte)


def _shifted(value: ir.Expression, distance: int) -> ir.Expression:
    """To the left, or for a negative distance to the right."""
    return folding.apply(Op.SHL if distance > 0 else Op.SHR, value, folding.integer(abs(distance), value.type))


def load(field: Operand, scalar: Scalar) -> ir.Expression:
    assert field.address and field.bits
    is_volatile = bool(field.type.cv & types.VOLATILE)
    pieces = (
        _shifted(
            folding.convert(folding.load(unit.scalar, unit.address, field.span, is_volatile), _WIDE), -unit.position
        )
        for unit in _units(field, scalar, field.address)
    )
    value, spare = reduce(lambda low, high: folding.apply(Op.OR, low, high), pieces), 64 - field.bits[1]
    is_signed = field.type.info.is_signed if isinstance(field.type, types.Enumeration) else scalar.is_signed
    top = folding.convert(_shifted(value, spare), Scalar.I64 if is_signed else _WIDE)
    return folding.convert(_shifted(top, -spare), scalar)


def store(b: Builder, field: Operand, value: ir.Expression) -> None:
    assert field.address and field.bits
    span, ones = field.span, (1 << field.bits[1]) - 1
    wide = folding.convert(b.saved(value, span) if field.is_unaligned else value, _WIDE)
    for scalar, address, position in _units(field, value.type, b.reusable(field.address, span)):
        mask = ones << position if position >= 0 else ones >> -position
        merged = folding.apply(Op.AND, _shifted(wide, position), folding.integer(mask, _WIDE))
        if ~mask & ((1 << 8 * scalar.size) - 1):
            old = folding.convert(ir.Load(scalar, address, span), _WIDE)
            merged = folding.apply(Op.OR, folding.apply(Op.AND, old, folding.integer(~mask, _WIDE)), merged)
        b.emit(ir.Store(address, folding.convert(merged, scalar), span))
