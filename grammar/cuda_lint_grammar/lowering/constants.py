"""Constant expressions and unevaluated operands. Each is lowered like any other code, into a body of its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.shapes import parts
from cuda_lint_ir.source import Span

from .. import limits
from ..errors import Unsupported
from ..semantics import resolve, types
from ..semantics.entities import Constant, Field, FunctionValue, Local, Overloads
from ..semantics.types import Class, Reference, Type
from ..syntax import tree
from . import builder, builtins, conversions, expressions, folding, literals, objects, operators, places
from .evaluator import Evaluator, NotConstant, OutOfSteps
from .operands import InitList, Operand

if TYPE_CHECKING:
    from ..semantics.functions import Instance
    from ..semantics.scopes import Scope
    from .builder import Builder

_FOLDING_STEPS = 2_000  # for a call that merely could be constant


def evaluate(node: tree.Expression, scope: Scope) -> Constant | FunctionValue | None:
    b = _aside(scope)
    operand = conversions.settled(expressions.lower(b, node))
    if isinstance(operand.type, Class):
        operand = conversions.arithmetic(b, operand)
    if not types.scalar_of(operand.type):
        return None
    value = places.load(b, operand)
    if b.statements or not isinstance(value, ir.Const):
        try:
            value = Evaluator(scope.unit).value(b.body, value)
        except OutOfSteps:
            raise _too_long(node.span) from None
        except NotConstant:
            return None
    if isinstance(value, ir.FunctionAddress):
        return FunctionValue(scope.unit.instances[value.function])
    type = types.INT if types.is_unknown(operand.type) else operand.type.plain
    return Constant(type, value.value) if isinstance(value, ir.Const) else None


def _too_long(span: Span) -> Unsupported:
    return Unsupported(f"a constant expression over the limit of {limits.CONSTANT_STEPS:,} steps", span)


def contents(scope: Scope, type: Type, declared: tree.Declared) -> dict[int, ir.Literal] | None:
    """What an initialiser puts in a variable, if that is constant."""
    assert declared.declarator.span
    if not types.has_data(type):
        return {}
    b, inner = builder.Builder(scope), _only_member(type)
    written = declared.arguments[0] if declared.arguments else None
    while isinstance(written, tree.Braces) and len(written.items) == 1:
        written = written.items[0]
    try:
        if (
            isinstance(written, tree.Numbers)
            and isinstance(inner, types.Array)
            and (scalar := types.scalar_of(inner.element))
        ):
            return literals.cells(written, scalar)
        arguments = expressions.lower_all(b, declared.arguments or ())
        listed = arguments[0] if arguments else None
        if isinstance(type, types.Array) and isinstance(listed, InitList) and (flat := table(type, listed)):
            return flat.initial
        target = b.temporary(type.plain, declared.declarator.span)
        objects.initialize(b, target, arguments, declared.is_direct)
        return Evaluator(scope.unit).contents(b.body, places.address_of(b, target))
    except (NotConstant, Unsupported):
        return None


def _only_member(type: Type) -> Type:
    """What an aggregate such as `std::array` wraps, or else the type itself."""
    is_plain = isinstance(type, Class) and not (type.record.constructors or type.record.bases)
    fields = type.record.layout.ordered if is_plain and isinstance(type, Class) else []
    return fields[0].type if len(fields) == 1 else type


def table(type: types.Array, listed: InitList) -> ir.Global | None:
    """A constant array with these items, if they are all numbers."""
    scalar = types.scalar_of(type.element)
    values = [each.value for each in listed.items if isinstance(each.value, ir.Const)]
    if (
        scalar is None
        or len(values) < len(listed.items)
        or not isinstance(type.length, int)
        or len(values) > type.length
    ):
        return None
    converted = (folding.convert(each, scalar) for each in values)
    cells: dict[int, ir.Literal] = {
        at * scalar.size: each for at, each in enumerate(converted) if isinstance(each, ir.Const)
    }
    return ir.Global(
        "list", ir.Space.CONSTANT, types.shape_of(type), listed.span, is_const=True, initialize=lambda: cells
    )


def call_result(instance: Instance, arguments: Sequence[ir.Expression]) -> ir.Const | None:
    """The result of a constexpr function on constants."""
    is_foldable = not instance.overload.specifiers.isdisjoint({"constexpr", "consteval"})
    if not is_foldable or not all(isinstance(each, ir.Const) or _is_constant_object(each) for each in arguments):
        return None
    key = tuple(each.value for each in arguments if isinstance(each, ir.Const) and not each.type.is_float)
    is_keyed = len(key) == len(arguments)
    if is_keyed and key in instance.results:
        return instance.results[key]
    try:
        result = Evaluator(instance.scope.unit, _FOLDING_STEPS).call_result(instance.function, arguments)
    except NotConstant:
        return None
    if not isinstance(result, ir.Const):
        return None
    if is_keyed:
        instance.results[key] = result
    return result


def _is_constant_object(address: ir.Expression) -> bool:
    """A constant, or an object with no contents, such as a `std::integral_constant`."""
    if not isinstance(address, ir.AddressOf):
        return False
    target = address.target
    return (isinstance(target, ir.Global) and target.is_const) or next(parts(target.shape), None) is None


def unevaluated(node: tree.Expression, b: Builder) -> Operand:
    """Lowers an expression aside, for its type and its category alone."""
    aside = builder.Builder(b.scope)
    aside.this, aside.depth, aside.is_unevaluated = b.this, b.depth, True
    return conversions.settled(expressions.lower(aside, node))


def _aside(scope: Scope) -> Builder:
    """A builder for code outside any function's body. In a class, it has an object to call methods on."""
    b, around = builder.Builder(scope), scope
    while around.parent and not (around.record and around.record.captures is None):
        around = around.parent
    if around.record:
        b.this = places.at(around.record.type, folding.NULL, around.record.declaration.span)
    return b


def declared_type(node: tree.Expression, scope: Scope, as_expression: bool = False) -> Type:
    """`decltype`. With `as_expression`, a name counts as if it stood in parentheses."""
    is_name = isinstance(node, tree.Name) and not (node.is_parenthesized or as_expression)
    named = resolve.name(node, scope) if is_name and isinstance(node, tree.Name) else None
    if isinstance(named, Local):
        return named.reference or named.type
    if isinstance(named, Field):
        return named.type
    b = _aside(scope)
    b.is_unevaluated = True
    if (
        isinstance(node, tree.Member)
        and not (node.is_parenthesized or as_expression)
        and not builtins.coordinate(b, node)
    ):
        owner = expressions.owner_of(b, node)
        member = owner.type.record.scope.find_here(node.name.text) if isinstance(owner.type, Class) else None
        return (
            member.type
            if isinstance(member, Field)
            else conversions.settled(expressions.member_of(b, owner, node)).type
        )
    operand = conversions.settled(operators.place(b, node))
    if isinstance(named, Overloads) and isinstance(operand.type, types.Pointer):
        return operand.type.to
    return operand.type if is_name else category_type(operand)


def declared_type_of(node: tree.Expression, lowered: Operand, scope: Scope) -> Type:
    """`decltype` of an expression that is lowered already, as for `decltype(auto)`."""
    is_named = isinstance(node, (tree.Name, tree.Member)) and not node.is_parenthesized
    return declared_type(node, scope) if is_named else category_type(conversions.settled(lowered))


def may_throw(node: tree.Expression, scope: Scope) -> bool:
    b = _aside(scope)
    expressions.lower(b, node)
    return b.may_throw


def category_type(operand: Operand) -> Type:
    """The type with the reference that tells what kind of value it is."""
    return Reference(operand.type, operand.is_expiring) if operand.is_lvalue or operand.is_expiring else operand.type
