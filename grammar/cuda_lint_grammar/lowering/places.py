"""Reads, writes and addresses of operands."""

from __future__ import annotations

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from ..errors import Unsupported
from ..semantics import types
from ..semantics.entities import Field
from ..semantics.types import VOLATILE, Array, Class, Reference, Type
from . import folding, unknowns
from .builder import Builder
from .operands import Operand


def load(b: Builder, operand: Operand) -> ir.Expression:
    """The value of a scalar. An array gives its address."""
    if operand.value is not None:
        return operand.value
    scalar = types.scalar_of(operand.type)
    if scalar is None:
        if isinstance(operand.type, (Array, types.Signature)) and operand.address:
            return operand.address
        raise Unsupported(f"a value of type '{operand.type}' where a number or a pointer is needed", operand.span)
    if operand.variable:
        return ir.Get(scalar, operand.variable)
    assert operand.address
    unit = Scalar.U8 if operand.bits and scalar is Scalar.BOOL else scalar
    value = _constant_at(operand.address, unit)
    value = value or ir.Load(unit, operand.address, operand.span, bool(operand.type.cv & VOLATILE))
    if types.is_unknown(operand.type):
        return unknowns.value(types.blame(operand.type), operand.span, [value])
    if not operand.bits:
        return value
    is_signed = operand.type.info.is_signed if isinstance(operand.type, types.Enumeration) else scalar.is_signed
    return folding.convert(_extract(value, *operand.bits, is_signed), scalar)


def _constant_at(address: ir.Expression, scalar: Scalar) -> ir.Expression | None:
    base, offset = folding.root(address)
    if offset is not None and isinstance(base, ir.AddressOf) and isinstance(base.target, ir.Global):
        initial = base.target.initial if base.target.is_const else None
        if initial and offset in initial and initial[offset].type is scalar:
            return initial[offset]
    return None


def _extract(unit: ir.Expression, lowest: int, width: int, is_signed: bool) -> ir.Expression:
    wide = Scalar.I64 if is_signed else Scalar.U64
    top = folding.apply(Op.SHL, folding.convert(unit, wide), folding.integer(64 - lowest - width, wide))
    return folding.apply(Op.SHR, top, folding.integer(64 - width, wide))


def store(b: Builder, target: Operand, value: ir.Expression) -> None:
    """The value already has the target's type. What is no place at all, being unknown, takes it and forgets it."""
    if target.variable:
        b.emit(ir.Set(target.variable, value, target.span))
    elif target.address and target.bits:
        _store_bits(b, target, value)
    elif target.address:
        b.emit(ir.Store(target.address, value, target.span, bool(target.type.cv & VOLATILE)))
    elif types.is_unknown(target.type):
        b.saved(value, target.span)
    else:
        raise Unsupported("an assignment to something that is no variable", target.span)


def _store_bits(b: Builder, target: Operand, value: ir.Expression) -> None:
    """As nvcc does, it rewrites the whole unit of the declared type, with any other member that lies in it."""
    assert target.address and target.bits
    address, (lowest, width) = b.reusable(target.address, target.span), target.bits
    unit, wide = Scalar.U8 if value.type is Scalar.BOOL else value.type, Scalar.U64
    mask = ((1 << width) - 1) << lowest
    kept = folding.apply(
        Op.AND, folding.convert(ir.Load(unit, address, target.span), wide), folding.integer(~mask, wide)
    )
    moved = folding.apply(Op.SHL, folding.convert(value, wide), folding.integer(lowest, wide))
    merged = folding.apply(Op.OR, kept, folding.apply(Op.AND, moved, folding.integer(mask, wide)))
    b.emit(ir.Store(address, folding.convert(merged, unit), target.span))


def address_of(b: Builder, operand: Operand) -> ir.Expression:
    """A value with no place of its own is put in a temporary."""
    if operand.address and not operand.bits:
        return operand.address
    variable = operand.variable
    if variable is None:
        value = load(b, operand)
        variable = b.variable(Leaf(value.type))
        b.emit(ir.Set(variable, value, operand.span))
    variable.in_memory = True
    return ir.AddressOf(variable)


def pinned(b: Builder, operand: Operand) -> Operand:
    """The same place, safe to use several times."""
    if operand.address is None:
        return operand
    address = b.reusable(operand.address, operand.span)
    return Operand(operand.type, operand.span, None, address, None, operand.bits, operand.is_temporary)


def at(type: Type, address: ir.Expression, span: Span) -> Operand:
    """What a reference or a pointer leads to."""
    is_expiring = isinstance(type, Reference) and type.is_rvalue
    return Operand(types.dereferenced(type), span, address=address, is_expiring=is_expiring)


def as_base(owner: Operand, base: Class) -> Operand:
    assert isinstance(owner.type, Class) and owner.address
    offset = owner.type.record.offset_of(base.record)
    if offset is None:
        raise Unsupported(f"a member of '{base}' without an object of that class", owner.span)
    address = folding.offset(owner.address, offset)
    return Operand(base.qualified(owner.type.cv), owner.span, address=address, is_temporary=owner.is_temporary)


def field(owner: Operand, member: Field, span: Span, follow: bool = True) -> Operand:
    """With `follow` off, a reference field gives the place of the reference itself."""
    is_own = type(owner.type) is Class and owner.type.record is member.owner
    base = owner.address if is_own else as_base(owner, member.owner.type).address
    assert base
    address = folding.offset(base, member.offset)
    if isinstance(member.type, Reference):
        slot = Operand(types.Pointer(member.type.to), span, address=address)
        return at(member.type.to, ir.Load(Scalar.PTR, address, span), span) if follow else slot
    return Operand(member.type.qualified(owner.type.cv), span, address=address, bits=member.bits)
