"""Lowers `new`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..semantics import deduction, resolve, types
from ..semantics.entities import Constant
from ..semantics.types import Class, Pointer, Type
from ..syntax import parser, tree
from ..syntax.stream import Run
from . import conversions, expressions, folding, host_calls, objects, operators, places, unknowns
from .operands import InitList, Operand

if TYPE_CHECKING:
    from .builder import Builder


def lower(b: Builder, node: tree.Allocation) -> Operand:
    span, type = node.span, resolve.type_id(parser.type_id(node.type, b.scope.kind), b.scope)
    for inner in reversed(node.inner_lengths):
        type = resolve.derive(
            type, tree.Declarator(derivations=(tree.ArrayOf(parser.expression(inner, b.scope.kind)),)), b.scope
        )
    placement = _lowered(b, node.placement)
    arguments, is_direct = _initializer(b, node)
    is_placed = bool(placement) and isinstance(placement[0].type, (Pointer, types.Array))
    is_bare = node.initializer is None and not (isinstance(type, Class) and type.record.needs_construction)
    if is_placed and (node.count is None or is_bare):
        address = b.saved(conversions.scalar_value(b, placement[0], types.NULL), span)
        target = places.at(type, address, span)
        for length in _lowered(b, node.count):
            conversions.discard(b, length)
    elif is_placed and isinstance(
        count := resolve.entity(parser.expression(node.count, b.scope.kind), b.scope) if node.count else None, Constant
    ):
        address = b.saved(conversions.scalar_value(b, placement[0], types.NULL), span)
        target = places.at(types.Array(type, int(count.value)), address, span)
    elif node.count is None and b.is_host and isinstance(type, Class):
        target = b.temporary(type, span)  # so that what its constructor stores can decide a launch
    elif b.is_host and not placement and node.count and not (deduction.holds_unknown(type) or _allocates_itself(type)):
        return _on_heap(b, type, node)
    else:
        inputs = [*placement, *_lowered(b, node.count), *arguments]
        return unknowns.call(b, "NEW", inputs, span, Pointer(type), what="memory from 'new'")
    objects.initialize(b, target, arguments, is_direct)
    return Operand(Pointer(type), span, target.address)


def _allocates_itself(type: Type) -> bool:
    """As a class does that lives in managed memory."""
    return isinstance(type, Class) and type.record.methods("operatornew[]") is not None


def _on_heap(b: Builder, type: Type, node: tree.Allocation) -> Operand:
    """The host's `new T[n]`. Only its size and its being host memory matter, so nothing is constructed in it."""
    span = node.span
    count = conversions.converted(b, _lowered(b, node.count)[0], types.SIZE)
    size = Operand(types.SIZE, span, folding.integer(types.shape_of(type).size, types.SIZE.scalar))
    return host_calls.allocate(b, operators.combine(b, "*", count, size, span), type, span)


def _lowered(b: Builder, tokens: Run | None) -> list[Operand]:
    return expressions.lower_all(b, parser.arguments(tokens, b.scope.kind)) if tokens else []


def _initializer(b: Builder, node: tree.Allocation) -> tuple[list[Operand], bool]:
    if node.initializer is None:
        return [], False
    stream, start, _ = node.initializer
    items = _lowered(b, stream.inside(start))
    is_direct = stream.texts[start] == "(" and bool(items)
    return items if is_direct else [InitList(items, node.span)], is_direct
