"""Reads, writes and addresses of operands."""

from __future__ import annotations

from dataclasses import replace

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from ..errors import Unsupported
from ..semantics import types
from ..semantics.entities import Field
from ..semantics.types import CONST, VOLATILE, Array, Class, Reference, Type
from . import bit_fields, folding, unknowns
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
    if operand.bits:
        return bit_fields.load(operand, scalar)
    value = folding.load(scalar, operand.address, operand.span, bool(operand.type.cv & VOLATILE), operand.is_unaligned)
    return unknowns.value(types.blame(operand.type), operand.span, [value]) if types.is_unknown(operand.type) else value


def store(b: Builder, target: Operand, value: ir.Expression) -> None:
    """The value already has the target's type. What is no place at all, being unknown, takes it and forgets it."""
    if target.variable:
        b.emit(ir.Set(target.variable, value, target.span))
    elif target.address and target.bits:
        bit_fields.store(b, target, value)
    elif target.address:
        is_volatile = bool(target.type.cv & VOLATILE)
        b.emit(ir.Store(target.address, value, target.span, is_volatile, unaligned=target.is_unaligned))
    elif types.is_unknown(target.type):
        b.saved(value, target.span)
    else:
        raise Unsupported("an assignment to something that is no variable", target.span)


def address_of(b: Builder, operand: Operand) -> ir.Expression:
    """The operand's address. A value with no place of its own is put in a temporary."""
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
    address, categories = b.reusable(operand.address, operand.span), (operand.is_temporary, operand.is_expiring)
    return Operand(operand.type, operand.span, None, address, None, operand.bits, *categories, operand.is_unaligned)


def held(b: Builder, operand: Operand) -> Operand:
    """The same value or place, safe to use in several branches."""
    if type(operand) is not Operand:
        return operand
    return (
        pinned(b, operand)
        if operand.address
        else replace(operand, value=operand.value and b.saved(operand.value, operand.span))
    )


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
    is_whole = owner.is_temporary and owner.type.record is base.record
    type, is_expiring = base.qualified(owner.type.cv), not (owner.is_lvalue or is_whole)
    return Operand(type, owner.span, None, address, None, None, is_whole, is_expiring, owner.is_unaligned)


def field(owner: Operand, member: Field, span: Span, follow: bool = True) -> Operand:
    """The place of a member. With `follow` off, a reference field gives the place of the reference itself."""
    is_own = isinstance(owner.type, Class) and owner.type.record is member.owner
    base = owner.address if is_own else as_base(owner, member.owner.type).address
    assert base
    address = folding.offset(base, member.offset)
    if isinstance(member.type, Reference):
        slot = Operand(types.Pointer(member.type.to), span, address=address)
        return at(member.type.to, ir.Load(Scalar.PTR, address, span), span) if follow else slot
    type = member.type.qualified(owner.type.cv & ~(CONST * member.is_mutable))
    is_expiring, is_unaligned = not owner.is_lvalue, owner.is_unaligned or member.is_packed
    return Operand(type, span, None, address, None, member.bits, False, is_expiring, is_unaligned)
