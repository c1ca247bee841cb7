"""Variables that live outside any one thread: shared, device, constant and host globals, and named constants."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk

from ..errors import Unsupported
from ..semantics import deduction, types
from ..semantics.entities import Constant, Entity, FunctionValue, Static
from ..semantics.types import CONST, Array, Reference, Type
from ..syntax import tree
from . import builder, constants, expressions, objects

if TYPE_CHECKING:
    from ..semantics.scopes import Scope
    from .builder import Builder

_SPACES = {"__shared__": ir.Space.SHARED, "__constant__": ir.Space.CONSTANT, "__device__": ir.Space.DEVICE}


def local_variable(b: Builder, type: Type, declared: tree.Declared, specifiers: frozenset[str]) -> Entity | None:
    """A static, shared or constexpr variable inside a function.

    None where an ordinary variable will do: a `constexpr` that we cannot evaluate, or a host's `static const`.
    """
    if not specifiers:
        return None
    if "__shared__" in specifiers and types.is_unknown(element := types.innermost(type)):
        b.assume(f"the type {element.plain} has 4 bytes")
    is_fixed = "constexpr" in specifiers or bool(types.innermost(type).cv & CONST)
    if isinstance(type, Reference):
        return None
    found = variable(b.scope.child(), type, declared, specifiers if b.is_host else specifiers | {"__device__"})
    is_lost = isinstance(found, types.UnknownType) or (isinstance(found, Static) and found.storage.initial is None)
    return None if is_fixed and (declared.arguments or "constexpr" in specifiers) and is_lost else found


def variable(scope: Scope, type: Type, declared: tree.Declared, specifiers: frozenset[str]) -> Entity:
    name, span = declared.declarator.name, declared.declarator.span
    assert span
    if deduction.is_dependent(type) or (isinstance(type, Array) and type.length is None and declared.arguments):
        arguments = expressions.lower_all(builder.Builder(scope), declared.arguments or ())
        type = objects.deduced_type(type, declared, arguments)
    if isinstance(type, Reference):
        raise Unsupported(f"the global reference '{name}'", span)
    type = type.qualified(CONST) if "constexpr" in specifiers else type
    element = types.innermost(type)
    is_constructed = "constexpr" in specifiers and isinstance(element, types.Class)
    has_initializer = declared.arguments is not None or is_constructed
    is_const = bool(element.cv & CONST) and has_initializer
    settled, is_initializing = type, False

    def initialize() -> dict[int, ir.Literal] | None:
        nonlocal is_initializing
        if not has_initializer or is_initializing:
            return None
        is_initializing = True
        try:
            return constants.contents(scope, settled, declared)
        finally:
            is_initializing = False

    if is_const and types.scalar_of(type):
        match (initialize() or {}).get(0):
            case ir.Const(value=value):
                return Constant(types.INT if types.is_unknown(type) else type.plain, value, is_variable=True)
            case ir.FunctionAddress(function):
                return FunctionValue(scope.unit.instances[function])
            case None if "constexpr" in specifiers or scope.record:
                return types.UnknownType(name, _cause(scope, declared))
    space = next((space for word, space in _SPACES.items() if word in specifiers), None)
    space = space or (
        ir.Space.DEVICE if "__managed__" in specifiers else ir.Space.CONSTANT if is_const else ir.Space.HOST
    )
    is_dynamic = space is ir.Space.SHARED and "extern" in specifiers
    shape = types.shape_of(type)
    return Static(
        type, ir.Global(name, space, shape, span, is_dynamic=is_dynamic, is_const=is_const, initialize=initialize)
    )


def _cause(scope: Scope, declared: tree.Declared) -> str:
    """Why a constant has no value: the first unknown in its initialiser, or whatever failed there."""
    b = builder.Builder(scope)
    try:
        for written in (each for each in declared.arguments or () if not isinstance(each, tree.Braces)):
            constants.evaluate(written, scope)
        values = [each.value for each in expressions.lower_all(b, declared.arguments or ()) if each.value]
    except Unsupported as error:
        return error.what
    causes = (each.what for each in walk.expressions(values) if isinstance(each, ir.Unknown))
    return next(causes, f"the constant '{declared.declarator.name}', whose value could not be worked out")
