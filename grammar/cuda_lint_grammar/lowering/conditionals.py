"""Lowers the conditional operator, `?:`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.shapes import Leaf

from ..errors import Unsupported
from ..semantics import overloading, types
from ..semantics.entities import Local
from ..semantics.types import Class, Pointer, Type, Void
from ..syntax import tree
from . import constants, conversions, expressions, folding, lifetimes, objects, operators, places, unknowns
from .operands import InitList, Operand

if TYPE_CHECKING:
    from .builder import Builder


def lower(b: Builder, node: tree.Conditional, as_place: bool = False) -> Operand:
    """With `as_place`, two scalar lvalues give an lvalue. Two of a class always do."""
    if node.chosen is None:
        return _or_else(b, node)
    test = conversions.condition(b, expressions.lower(b, node.condition))
    if isinstance(test, ir.Const):
        return _folded(b, *((node.chosen, node.other) if test.value else (node.other, node.chosen)), as_place)
    arms: list[list[ir.Statement]] = [[], []]
    results, count = [], len(b.temporaries)
    for statements, written in zip(arms, (node.chosen, node.other), strict=True):
        with b.into(statements):
            operand = operators.place(b, written) if as_place else expressions.lower(b, written)
            results.append(conversions.settled(operand))
    type, branch = _common_type(*results), ir.If(test, arms[0], arms[1], node.condition.span)
    if isinstance(type, Void):
        b.emit(branch)
        return Operand(type, node.span)
    by_address = (as_place or isinstance(type, Class)) and all(_is_place_of(each, type) for each in results)
    made = b.temporary(type, node.span) if isinstance(type, Class) and not by_address else None
    values = []
    for statements, result in zip(arms, results, strict=True):
        with b.into(statements):
            if isinstance(result.type, Void) and not isinstance(result, InitList):
                result = unknowns.of_type(b, type, "an exception", node.span)
            if made:
                objects.initialize(b, made, [result])
            elif by_address:
                values.append(conversions.bind(b, result, types.Reference(type)))
            else:
                values.append(conversions.scalar_value(b, result, type))
    if made:
        b.emit(branch)
        return lifetimes.until_statement_ends(b, made)
    if not any(arms) and len(b.temporaries) == count and all(map(folding.is_harmless, values)):
        value = folding.apply(Op.SELECT, test, *values)
    else:
        chosen = b.variable(Leaf(values[0].type))
        for statements, each in zip(arms, values, strict=True):
            statements.append(ir.Set(chosen, each, node.span))
        b.emit(branch)
        value = ir.Get(values[0].type, chosen)
    if by_address:
        return places.at(type.qualified(results[0].type.cv | results[1].type.cv), value, node.span)
    return Operand(type, node.span, value)


def _is_place_of(operand: Operand, type: Type) -> bool:
    is_derived = isinstance(operand.type, Class) and any(each.type == type for each in operand.type.record.lineage())
    return operand.is_lvalue and not operand.bits and (is_derived or operand.type.plain == type)


def _or_else(b: Builder, node: tree.Conditional) -> Operand:
    first = conversions.arithmetic(b, expressions.lower(b, node.condition))
    variable = b.variable(Leaf((value := places.load(b, first)).type))
    b.emit(ir.Set(variable, value, first.span))
    held = tree.Name((tree.Segment("?:"),), False, first.span)
    with b.within(b.scope.child({held.text: Local(types.decayed(first.type), variable)})):
        return lower(b, tree.Conditional(held, held, node.other, node.span))


def _folded(b: Builder, taken: tree.Expression, dropped: tree.Expression, as_place: bool) -> Operand:
    """The branch that a constant condition takes, converted to the type that both have in common."""
    result = operators.place(b, taken) if as_place else expressions.lower(b, taken)
    if not isinstance(result.type, (types.Arithmetic, types.Enumeration, Class, Pointer)):
        return result
    try:
        other = constants.unevaluated(dropped, b)
    except Unsupported:
        return result
    if types.is_unknown(other.type) or isinstance(other.type, Void):
        return result
    type = _common_type(result, other)
    if type == result.type.plain and (other.is_lvalue or not result.is_lvalue):
        return result
    return conversions.converted(b, result, type)


def _common_type(first: Operand, second: Operand) -> Type:
    one, other = types.decayed(first.type), types.decayed(second.type)
    if one == other or isinstance(other, Void) or other == types.NULL:
        return one
    if isinstance(one, Void) or one == types.NULL:
        return other
    if isinstance(one, Pointer) and isinstance(other, Pointer):
        is_wider = isinstance(other.to, Void) or (
            isinstance(one.to, Class) and overloading.cost(first, other) is not None
        )
        return Pointer((other if is_wider else one).to.qualified(one.to.cv | other.to.cv))
    if isinstance(one, Class) != isinstance(other, Class) and not (types.is_unknown(one) or types.is_unknown(other)):
        plain, holder = (second, one) if isinstance(one, Class) else (first, other)
        if overloading.cost(plain, holder) is None:
            return types.decayed(plain.type)
    if isinstance(one, Class) and isinstance(other, Class):
        is_base = one.record in other.record.lineage()
        to_other = other.record in one.record.lineage() or overloading.cost(second, one) is None
        return other if to_other and not is_base else one
    for type in (one, other):
        if isinstance(type, (Pointer, Class)):
            return type
    unknown = next((each for each in (one, other) if types.is_unknown(each)), None)
    return (
        unknown if unknown and types.common_arithmetic(one, other) is types.INT else types.common_arithmetic(one, other)
    )
