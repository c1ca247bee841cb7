"""The facts about types that C++ itself cannot express, which the prelude's `<type_traits>` is built on.

`__cl_trait<T, Others...>("class")` gives one of `_TRAITS`, and `__cl_underlying<E>()` a zero of an enum's integer type.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir.shapes import padding, parts
from cuda_lint_ir.source import Span

from ..errors import Unsupported
from ..semantics import lookup, overloading, resolve, special_members, types
from ..semantics.types import Class, Reference, Type
from ..syntax import tree
from ..syntax.declarations import CONSTRUCTOR
from . import folding, unknowns
from .operands import Operand, stand_in

if TYPE_CHECKING:
    from .builder import Builder


def call(b: Builder, node: tree.Call, callee: tree.Name) -> Operand | None:
    """None if the name is no trait."""
    name, span = callee.segments[-1], node.span
    if name.identifier not in ("__cl_trait", "__cl_underlying"):
        return None
    given = [each for each in resolve.arguments(name.arguments or (), b.scope) if isinstance(each, Type)]
    if not given:
        raise Unsupported("a trait of something that is no type", span)
    if not node.arguments:
        type = given[0].info.underlying if isinstance(given[0], types.Enumeration) else types.INT
        return Operand(type, span, folding.integer(0, type.scalar))
    if unknown := next(filter(types.is_unknown, given), None):
        return unknowns.of_type(b, types.BOOL, types.blame(unknown), span)
    trait = node.arguments[0]
    assert isinstance(trait, tree.String)
    if trait.value in _OPERATIONS:
        holds = _OPERATIONS[trait.value](b, given, span)
    else:
        holds = _TRAITS[trait.value](given[0], given[-1])
    return Operand(types.BOOL, span, folding.TRUE if holds else folding.FALSE)


def _is_trivial(type: Type, _: Type) -> bool:
    element = types.innermost(type)
    if not isinstance(element, Class):
        return True
    record = element.record
    assigns = record.assigns_by_code or special_members.has_code(record, special_members.ASSIGNMENT)
    return not (record.is_copied_by_code or record.needs_destruction or assigns)


def _has_unique_bytes(type: Type, _: Type) -> bool:
    shape = types.shape_of(type)
    return not any(padding(shape)) and not any(each.leaf.scalar.is_float for each in parts(shape))


_TRAITS: dict[str, Callable[[Type, Type], bool]] = {
    "class": lambda type, _: isinstance(type, Class),
    "union": lambda type, _: isinstance(type, Class) and type.record.declaration.key == "union",
    "enum": lambda type, _: isinstance(type, types.Enumeration),
    "function": lambda type, _: isinstance(type, types.Signature),
    "empty": lambda type, _: isinstance(type, Class) and type.record.layout.is_empty,
    "polymorphic": lambda type, _: isinstance(type, Class) and type.record.is_polymorphic,
    "trivial": _is_trivial,
    "unique": _has_unique_bytes,
    "destructor": lambda type, _: (
        isinstance(element := types.innermost(type), Class) and element.record.needs_destruction
    ),
    "constructor": lambda type, _: (
        isinstance(element := types.innermost(type), Class) and element.record.needs_construction
    ),
    "base": lambda base, other: (
        isinstance(base, Class) and isinstance(other, Class) and base.record in other.record.lineage()
    ),
}


def _value(type: Type, span: Span) -> Operand:
    """As from `std::declval`."""
    return stand_in(type if isinstance(type, Reference) else Reference(type, is_rvalue=True), span)


def _converts(b: Builder, given: Sequence[Type], span: Span) -> bool:
    source, target = given
    if isinstance(source, types.Void) or isinstance(target, types.Void):
        return source.plain == target.plain
    return overloading.converts(_value(source, span), target)


def _constructs(b: Builder, given: Sequence[Type], span: Span) -> bool:
    type, arguments = given[0], [_value(each, span) for each in given[1:]]
    if not isinstance(type, Class):
        return not arguments or (len(arguments) == 1 and overloading.converts(arguments[0], type))
    constructors = type.record.constructors
    if constructors and overloading.choose(constructors, arguments):
        return True
    if arguments:
        return len(arguments) == 1 and overloading.converts(arguments[0], type)
    declared = type.record.methods(CONSTRUCTOR)
    return declared is None or any(each.least_arguments == 0 for each in declared.candidates)


def _assigns(b: Builder, given: Sequence[Type], span: Span) -> bool:
    target, source = (_value(each, span) for each in given)
    if isinstance(target.type, Class) and lookup.operator(b.scope, "=", [target, source]):
        return True
    is_writable = (target.is_lvalue or isinstance(target.type, Class)) and not target.type.cv & types.CONST
    return is_writable and overloading.converts(source, target.type)


_OPERATIONS = {"convertible": _converts, "constructible": _constructs, "assignable": _assigns}
