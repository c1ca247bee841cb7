"""Structured bindings, as in `auto [first, second] = pair;`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import replace

from ..semantics import templates, types
from ..semantics.entities import Constant, Local, Namespace, Template
from ..semantics.types import Array, Class
from . import calls, expressions, folding, lifetimes, operators, places, unknowns
from .operands import FunctionSet, Operand

if TYPE_CHECKING:
    from .builder import Builder


def declare(b: Builder, whole: Operand, names: Sequence[str]) -> None:
    for at, name in enumerate(names):
        if part := _part(b, whole, at, len(names)):
            address = b.saved(part.address if part.bits and part.address else places.address_of(b, part), whole.span)
            lifetimes.extend(b, address)
            b.scope.names[name] = Local(part.type, address=address, bits=part.bits)
        else:
            b.scope.names[name] = types.UnknownType(name, f"'{name}'" if b.is_host else unknowns.described(whole))


def _part(b: Builder, whole: Operand, at: int, count: int) -> Operand | None:
    type, span = whole.type, whole.span
    if isinstance(type, Array):
        position = Operand(types.INT, span, folding.integer(at))
        return expressions.dereference(b, operators.advanced(b, whole, position, span), span)
    if not isinstance(type, Class):
        return None
    if _has_tuple_size(b, type):
        return _get(b, whole, type, Constant(types.SIZE, at), span)
    fields = next((each.layout.ordered for each in type.record.lineage() if each.layout.ordered), [])
    return places.field(whole, fields[at], span) if len(fields) == count else None


def _has_tuple_size(b: Builder, type: Class) -> bool:
    std = b.scope.unit.root.find("std")
    template = std.scope.find_here("tuple_size") if isinstance(std, Namespace) else None
    size = templates.instantiate(template, (type.plain,)) if isinstance(template, Template) else None
    return isinstance(size, Class) and isinstance(size.record.scope.find_here("value"), Constant)


def _get(b: Builder, whole: Operand, type: Class, position: Constant, span: Span) -> Operand:
    if (method := type.record.methods("get")) and method.candidates[0].header:
        return calls.call_value(b, FunctionSet(replace(method, arguments=(position,)), span, whole), [], span)
    return calls.call_by_argument(b, "get", [whole], span, (position,))
