"""Pointers to members. Each is an object of the prelude's `__cl_member`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.source import Span

from ..errors import Unsupported
from ..semantics import overloading, resolve, types
from ..semantics.entities import Entity, Field, Overloads
from ..semantics.types import Class, Pointer
from . import calls, expressions, folding, objects
from .operands import FunctionSet, Operand

if TYPE_CHECKING:
    from .builder import Builder


def make(b: Builder, member: Entity, span: Span) -> Operand | None:
    """`&C::x`. None if the name is no field and no method."""
    tag = Operand(types.INT, span, folding.integer(0))
    if isinstance(member, Field):
        offset = Operand(types.LONG, span, folding.integer(member.offset, types.LONG.scalar))
        return objects.construct(
            b, resolve.member_pointer(member.owner.type, member.type, b.scope), [offset, tag], span
        )
    if not (isinstance(member, Overloads) and all(each.has_this for each in member.candidates)):
        return None
    method = overloading.only_instance(member)
    is_overloaded = sum(bool(each.declaration.body) for each in member.candidates) != 1
    if method is None or method.overload.record is None or is_overloaded or method.overload.record.is_polymorphic:
        raise Unsupported("a pointer to a method that is overloaded, virtual or not defined", span)
    type = resolve.member_pointer(method.overload.record.type, method.signature, b.scope)
    return objects.construct(
        b, type, [Operand(Pointer(types.VOID), span, ir.FunctionAddress(method.function)), tag], span
    )


def apply(b: Builder, symbol: str, owner: Operand, pointer: Operand, span: Span) -> Operand:
    """`.*` and `->*`."""
    method = pointer.type.record.methods("of") if isinstance(pointer.type, Class) else None
    if method is None:
        raise Unsupported(f"a '{pointer.type}' used as a pointer to a member", span)
    owner = expressions.dereference(b, owner, span) if symbol == "->*" else owner
    return calls.call_value(b, FunctionSet(method, span, pointer), [owner], span)
