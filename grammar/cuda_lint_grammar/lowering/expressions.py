"""Lowers expressions: the dispatch, and the kinds that name or select something."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Span

from .. import limits
from ..errors import Unparsed, Unsupported, excerpt
from ..guesses import members, misfits
from ..guesses.misfits import Need
from ..semantics import class_deduction, constraints, resolve, types
from ..semantics.entities import Constant, Entity, Field, FunctionValue, Local, Overloads, Static, Template
from ..semantics.types import CONST, Array, Class, Pointer, Type
from ..syntax import tree
from . import (
    allocations,
    builtins,
    calls,
    conditionals,
    conversions,
    folding,
    lambdas,
    literals,
    operators,
    places,
    statements,
    unknowns,
)
from .operands import FunctionSet, InitList, NamedConstant, Operand, WrittenList

if TYPE_CHECKING:
    from .builder import Builder


def lower(b: Builder, node: tree.Expression) -> Operand:
    b.depth += 1
    try:
        if b.depth > limits.EXPRESSION_DEPTH:
            b.check_depth(node.span)
        return _LOWERINGS[type(node)](b, node)
    except Unsupported as error:
        error.span = error.span or node.span
        raise
    finally:
        b.depth -= 1


def lower_all(b: Builder, nodes: Iterable[tree.Expression], callee: Entity | None = None) -> list[Operand]:
    """A list of arguments, from left to right and with its packs spread out."""
    found: list[Operand] = []
    settled = 0
    for node, scope in resolve.expanded(nodes, b.scope):
        mark, outer, b.scope = len(b.statements), b.scope, scope
        try:
            is_place = type(node) is tree.Conditional and _may_write_through(callee, len(found))
            operand = operators.place(b, node) if is_place else lower(b, node)
        finally:
            b.scope = outer
        if len(b.statements) > mark and has_effects(b.statements[mark:]):
            for at in reversed(range(settled, len(found))):
                found[at] = as_before(b, found[at], mark, is_read=not _may_write_through(callee, at))
            settled = len(found)
        found.append(operand)
    return found


def _may_write_through(callee: Entity | None, position: int) -> bool:
    candidates = callee.candidates if isinstance(callee, Overloads) else ()
    written = (each.parameter_runs[position].texts for each in candidates if position < len(each.parameter_runs))
    return any("&" in texts and "const" not in texts for texts in written)


def has_effects(statements: list[ir.Statement]) -> bool:
    """They may change what an earlier operand reads."""
    for each in statements:
        if type(each) is ir.Set:
            if each.variable.name:
                return True
        elif not (type(each) is ir.Store and _is_in_temporary(each.address)) and not (
            type(each) is ir.Copy and _is_in_temporary(each.target)
        ):
            return True
    return False


def _is_in_temporary(address: ir.Expression) -> bool:
    base = folding.root(address)[0]
    return isinstance(base, ir.AddressOf) and not base.target.name


def as_before(b: Builder, operand: Operand, mark: int, is_read: bool = False) -> Operand:
    """An argument as it was before the statement at `mark`. A place stays one, since a reference may bind to it."""
    if type(operand) is not Operand or types.is_unknown(operand.type):
        return operand
    count = len(b.statements)
    if operand.address:
        operand = replace(operand, address=b.saved(operand.address, operand.span, mark))
    if operand.value or (is_read and types.scalar_of(operand.type)):
        value = b.saved(places.load(b, operand), operand.span, mark + len(b.statements) - count)
        operand = replace(operand, value=value)
    return operand


def _name(b: Builder, node: tree.Name) -> Operand:
    found = resolve.name(node, b.scope)
    if type(found) is Local and found.variable and b.owns(found.variable):
        return Operand(found.type, node.span, None, found.address, found.variable)
    if types.is_unknown(found) and (builtin := builtins.variable(b, node)):
        return builtin
    if types.is_unknown(found) and node.text == "__func__":
        return literals.function_name(b, node.span)
    found = members.as_value(found, node, b.scope) if type(found) is types.UnknownType else found
    return of_entity(b, found, node.span, through_qualifier(b, b.this, node) if type(found) is Field else None)


def of_entity(b: Builder, entity: Entity, span: Span, owner: Operand | None = None) -> Operand:
    match entity:
        case Local():
            if b.instance and not _is_reachable(b, entity):
                return unknowns.operand(f"'{excerpt(span)}', a variable of the enclosing function", span)
            return Operand(entity.type, span, address=entity.address, variable=entity.variable, bits=entity.bits)
        case Constant():
            value = ir.Const(types.scalar_of(entity.type) or Scalar.I32, entity.value)
            if entity.is_variable:
                return NamedConstant(entity.type.qualified(CONST), span, value)
            return Operand(entity.type, span, value)
        case Static():
            return Operand(entity.type, span, address=ir.AddressOf(entity.storage))
        case Overloads():
            return FunctionSet(entity, span, owner)
        case FunctionValue(instance):
            return Operand(Pointer(instance.signature), span, ir.FunctionAddress(instance.function))
        case Field():
            # With no object, only the type can matter, as in `sizeof(A::x)`.
            return places.field(owner or b.this or places.at(entity.owner.type, folding.NULL, span), entity, span)
        case types.UnknownType() | types.Placeholder():
            return unknowns.operand(types.blame(entity, "name"), span, origin=types.origin_of(entity))
    raise Unsupported(f"'{excerpt(span)}' as a value", span)


def _is_reachable(b: Builder, local: Local) -> bool:
    if local.variable:
        return b.owns(local.variable)
    if type(local.address) is ir.Get:
        return b.owns(local.address.variable)
    for each in walk.expressions([local.address] if local.address else []):
        variable = each.variable if type(each) is ir.Get else each.target if type(each) is ir.AddressOf else None
        if isinstance(variable, ir.Variable) and not b.owns(variable):
            return False
    return True


def _member(b: Builder, node: tree.Member) -> Operand:
    return builtins.coordinate(b, node) or member_of(b, owner_of(b, node), node)


def owner_of(b: Builder, node: tree.Member) -> Operand:
    owner = lower(b, node.base)
    if not node.is_arrow:
        return owner
    while isinstance(owner.type, Class) and (inner := calls.operator(b, "->", [owner], node.span)):
        owner = inner
    return dereference(b, owner, node.base.span)


def member_of(b: Builder, owner: Operand, node: tree.Member) -> Operand:
    if not isinstance(owner.type, Class) and owner.type.plain not in (types.HALF, types.BFLOAT):
        misfits.note(b.scope, owner.type, Need.CLASS, node.name.text)
    if types.is_unknown(owner.type):
        return unknowns.part_of(b, owner, node.span)
    if owner.type.plain in (types.HALF, types.BFLOAT) and node.name.text in ("x", "__x"):
        return places.at(types.OF_SCALAR[Scalar.U16], places.address_of(b, owner), node.span)
    if not isinstance(owner.type, Class):
        raise Unsupported(f"the member '{node.name.text}' of a '{owner.type}'", node.span)
    record = owner.type.record
    found = record.scope.find_here(node.name.text)
    if type(found) is Field:
        return places.field(owner, found, node.span)
    if len(node.name.segments) > 1 or found is not None:
        member = resolve.name(node.name, b.scope, record.scope)
        return of_entity(b, member, node.span, through_qualifier(b, owner, node.name))
    if not record.is_open:
        raise Unsupported(f"the member '{node.name.text}', which '{owner.type}' does not have", node.span)
    if b.is_host:
        return unknowns.operand(f"'{excerpt(node.span)}'", node.span)
    what = f"the member '{node.name.text}' of '{owner.type.plain}', which was not found"
    b.emit(ir.Opaque(what, (places.address_of(b, owner),), node.span))
    return unknowns.operand(what, node.span)


def through_qualifier(b: Builder, owner: Operand | None, name: tree.Name) -> Operand | None:
    """The `B` part of an object, for a member that is named as `B::x`. It matters where two bases share a base."""
    if len(name.segments) == 1 or owner is None or not isinstance(owner.type, Class) or not owner.type.record.bases:
        return owner
    base = resolve.name(tree.Name(name.segments[:-1], name.is_rooted, name.span), b.scope, owner.type.record.scope)
    return (
        places.as_base(owner, base) if isinstance(base, Class) and base.record in owner.type.record.lineage() else owner
    )


def dereference(b: Builder, pointer: Operand, span: Span) -> Operand:
    if types.is_unknown(pointer.type):
        return unknowns.part_of(b, pointer, span)
    type = types.decayed(pointer.type)
    if not isinstance(type, Pointer):
        misfits.note(b.scope, type, Need.POINTER)
        raise Unsupported(f"a '{pointer.type}' used as a pointer", span)
    return places.at(type.to, places.load(b, pointer), span)


def _subscript(b: Builder, node: tree.Subscript) -> Operand:
    base, position = operators.in_order(b, node.base, node.position)
    if isinstance(base.type, Class):
        if result := calls.operator(b, "[]", [base, position], node.span):
            return result
        base = conversions.arithmetic(b, base)
    if isinstance(position.type, (Pointer, Array)):
        base, position = position, base
    if types.is_unknown(base.type):
        misfits.note(b.scope, base.type, Need.POINTER)
        inputs = [places.load(b, position)] if types.scalar_of(position.type) else []
        return unknowns.part_of(b, base, node.span, inputs)
    element = dereference(b, operators.advanced(b, base, position, node.span), node.span)
    if isinstance(base.type, Array):
        element.is_unaligned, element.is_expiring = base.is_unaligned, not base.is_lvalue
    return element


def _cast(b: Builder, node: tree.Cast) -> Operand:
    target = resolve.entity(node.type, b.scope)
    operand = lower(b, node.operand)
    if isinstance(target, Template):
        target = class_deduction.deduce(target, [operand])
    if not isinstance(target, Type):
        target = types.UnknownType(excerpt(node.type.span))
    return conversions.cast(b, node.keyword, target, operand, node.span)


def _braces(b: Builder, node: tree.Braces) -> Operand:
    if node.items and isinstance(node.items[0], tree.Numbers):
        return InitList(list(literals.table(node.items[0])), node.span)
    start, temporaries = len(b.statements), len(b.temporaries)
    values = [item.value if isinstance(item, tree.Designated) else item for item in node.items]
    designators = [item.field if isinstance(item, tree.Designated) else "" for item in node.items]
    listed = InitList(lower_all(b, values), node.span, designators if any(designators) else ())
    if len(listed.items) > 1 and len(b.statements) > start:
        items = list(resolve.expanded(values, b.scope))
        listed.written = WrittenList(items, b.statements, start, len(b.statements), temporaries)
    return listed


def _requirements(b: Builder, node: tree.Requirements) -> Operand:
    return Operand(types.BOOL, node.span, folding.TRUE if constraints.are_met(node, b.scope) else folding.FALSE)


def _misplaced(b: Builder, node: tree.Expression) -> Operand:
    raise Unparsed(f"a syntax error at '{excerpt(node.span)}'", node.span)


# Late-bound, since these modules import each other.
_LOWERINGS: dict[type, Callable[[Builder, Any], Operand]] = {
    tree.Name: _name,
    tree.Literal: lambda b, node: literals.lower(b, node),
    tree.String: lambda b, node: literals.string(b, node),
    tree.Member: _member,
    tree.Subscript: _subscript,
    tree.Cast: _cast,
    tree.Braces: _braces,
    tree.Requirements: _requirements,
    tree.Allocation: lambda b, node: allocations.lower(b, node),
    tree.StatementExpression: lambda b, node: statements.expression_block(b, node),
    tree.Unary: lambda b, node: operators.unary(b, node),
    tree.Postfix: lambda b, node: operators.step(b, node),
    tree.Binary: lambda b, node: operators.binary(b, node),
    tree.Conditional: lambda b, node: conditionals.lower(b, node),
    tree.Fold: lambda b, node: operators.fold(b, node),
    tree.Call: lambda b, node: calls.lower(b, node),
    tree.Lambda: lambda b, node: lambdas.lower(b, node),
    tree.TypeId: _misplaced,
    tree.Designated: _misplaced,
    tree.Expansion: _misplaced,
}
