"""Lowers calls: finds the callee, passes the arguments and takes the result."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from ..errors import Unsupported, excerpt
from ..semantics import class_deduction, overloading, resolve, types
from ..semantics.entities import Entity, Namespace, Overloads, Template
from ..semantics.types import Class, Pointer, Reference, Signature, Type
from ..syntax import tree
from ..syntax.declarations import CONSTRUCTOR, FunctionDeclaration
from . import (
    builtins,
    constants,
    conversions,
    expressions,
    folding,
    frameworks,
    host_calls,
    inlining,
    launches,
    objects,
    places,
    unknowns,
)
from .operands import FunctionSet, Operand

if TYPE_CHECKING:
    from ..semantics.functions import Instance, Overload
    from ..semantics.scopes import Scope
    from .builder import Builder

_VECTOR = re.compile(r"(?:float|u?int)[2-4]")


def lower(b: Builder, node: tree.Call) -> Operand:
    if node.configuration is not None:
        return launches.lower(b, node)
    written, span = node.callee, node.span
    if isinstance(written, tree.TypeId):
        return objects.construct(b, resolve.type_id(written, b.scope), expressions.lower_all(b, node.arguments), span)
    if isinstance(written, tree.Name):
        return builtins.call(b, node, written) or _call_by_name(b, node, written)
    if isinstance(written, tree.Member):
        owner = expressions.owner_of(b, written)
        name = written.name.text
        is_unseen = (
            isinstance(owner.type, Class) and owner.type.record.is_open and not owner.type.record.scope.find_here(name)
        )
        if name.startswith("~"):
            objects.destroy(b, owner)
            return Operand(types.VOID, span)
        if name.startswith("operator ") and (target := resolve.one_word_type(name.split()[1], b.scope)):
            return conversions.cast(b, "", target, owner, span)
        if types.is_unknown(owner.type) or (is_unseen and "::" not in name):
            return _unknown_method(b, owner, written, expressions.lower_all(b, node.arguments), span)
        callee = expressions.member_of(b, owner, written)
    else:
        callee = expressions.lower(b, written)
    overloads = callee.overloads if isinstance(callee, FunctionSet) else None
    return call_value(b, callee, expressions.lower_all(b, node.arguments, overloads), span)


def _unknown_method(b: Builder, owner: Operand, written: tree.Member, arguments: list[Operand], span: Span) -> Operand:
    name = written.name.text
    if isinstance(owner.type, Class):
        this = Operand(Pointer(owner.type), span, places.address_of(b, owner))
        return unknowns.call(b, f"{owner.type.record.name.partition('<')[0]}::{name}", [this, *arguments], span)
    if b.is_host:
        return host_calls.method(b, owner, written, arguments, span)
    result, what = frameworks.method_result(written.name, b.scope), unknowns.described(owner)
    return unknowns.call(b, name, [owner, *arguments], span, result, what, unknowns.is_from_cooperating_library(what))


def _call_by_name(b: Builder, node: tree.Call, name: tree.Name) -> Operand:
    found, span = resolve.name(name, b.scope), node.span
    arguments = expressions.lower_all(b, node.arguments, found)
    is_member = isinstance(found, Overloads) and any(each.record for each in found.candidates)
    if len(name.segments) == 1 and not is_member and (isinstance(found, Overloads) or types.is_unknown(found)):
        given = resolve.arguments(written, b.scope) if (written := name.segments[0].arguments) is not None else None
        nearby = _by_argument(name.text, arguments)
        if isinstance(found, Overloads) or nearby:
            own = found.candidates if isinstance(found, Overloads) else ()
            found = Overloads(name.text, tuple(dict.fromkeys([*own, *nearby])), given)
    if isinstance(found, Template):
        found = class_deduction.deduce(found, arguments)
    if isinstance(found, Type):
        if types.is_undeclared(found) and (result := _call_helper(b, name.text, arguments, span)):
            return result
        return objects.construct(b, found, arguments, span)
    return call_value(b, expressions.of_entity(b, found, name.span), arguments, span)


def _call_helper(b: Builder, name: str, arguments: Sequence[Operand], span: Span) -> Operand | None:
    """The last resort: the vector maths of the CUDA samples' helper_math.h, which few projects have a copy of."""
    has_vector = any(isinstance(each.type, Class) and _VECTOR.fullmatch(each.type.record.name) for each in arguments)
    if name == "operator=" or not (
        has_vector or name in ("lerp", "clamp") or _VECTOR.fullmatch(name.removeprefix("make_"))
    ):
        return None
    helpers = b.scope.unit.prelude.find_here("__cl_helpers")
    found = helpers.scope.find_here(name) if isinstance(helpers, Namespace) else None
    instance = overloading.choose(found, arguments, allow_user=False) if isinstance(found, Overloads) else None
    return invoke(b, instance, None, arguments, span) if instance else None


def _by_argument(name: str, arguments: Sequence[Operand]) -> list[Overload]:
    """Argument-dependent lookup: the namespaces and the friends of the arguments' classes."""
    found: list[Overload] = []
    for scope in dict.fromkeys(scope for argument in arguments for scope in _homes(argument.type)):
        if (scope.declarations(name) or scope.twin) and isinstance(entity := scope.find_here(name), Overloads):
            found += [each for each in entity.candidates if not each.record or "friend" in each.specifiers]
    return found


def _homes(type: Entity) -> Iterator[Scope]:
    type = type.to if isinstance(type, Pointer) else type
    inner = [record.scope for record in type.record.lineage()] if isinstance(type, Class) else []
    yield from inner
    for start in [type.info.scope] if isinstance(type, types.Enumeration) else inner:
        scope: Scope | None = start
        while scope and (scope.record or not scope.outline):
            scope = scope.parent
        if scope:
            yield scope


def call_value(b: Builder, callee: Operand, arguments: Sequence[Operand], span: Span) -> Operand:
    if isinstance(callee, FunctionSet):
        this = callee.this or b.this
        if instance := overloading.choose(callee.overloads, arguments, this):
            return invoke(b, instance, this, arguments, span, "::" in callee.span.text)
        if result := _call_helper(b, callee.overloads.name, arguments, span):
            return result
        if b.is_host or all(each.is_library or not each.declaration.body for each in callee.overloads.candidates):
            return _call_unmatched(b, callee, arguments, span)
        raise Unsupported(f"a call of {callee.overloads.name}() that matches none of its overloads", span)
    if isinstance(callee.type, Class):
        if result := operator(b, "()", [callee, *arguments], span):
            return result
        if overloading.conversion_function(callee, Pointer(types.VOID)):
            return call_value(b, conversions.arithmetic(b, callee), arguments, span)
        if callee.type.record.has_unknown_base:
            return unknowns.call(b, excerpt(callee.span), [callee, *arguments], span)
        raise Unsupported(f"a call of a '{callee.type}' that matches none of its operators", span)
    signature = callee.type.to if isinstance(callee.type, Pointer) else callee.type
    if not isinstance(signature, Signature):
        what = unknowns.described(callee) if types.is_unknown(signature) else ""
        may_synchronize = unknowns.is_from_cooperating_library(what)
        return unknowns.call(
            b, excerpt(callee.span), [callee, *arguments][b.is_host :], span, None, what, may_synchronize
        )
    if len(arguments) != len(signature.parameters):
        raise Unsupported("a call through a pointer with the wrong number of arguments", span)
    return _emit(b, places.load(b, callee), passed(b, arguments, signature.parameters), signature.result, span)


def _call_unmatched(b: Builder, callee: FunctionSet, arguments: Sequence[Operand], span: Span) -> Operand:
    """A form of a library's function that the prelude lacks."""
    first = callee.overloads.candidates[0]
    name = (first.scope.prefix.partition("<")[0].removesuffix("::") + "::") * bool(
        first.is_library and first.scope.prefix
    )
    this = [Operand(Pointer(callee.this.type), span, places.address_of(b, callee.this))] if callee.this else []
    unknown = next((each for each in arguments if types.is_unknown(each.type)), None)
    what = unknowns.described(unknown) if unknown else f"{name}{callee.overloads.name}() with these types of arguments"
    may_synchronize = unknowns.is_from_cooperating_library(name)
    return unknowns.call(b, name + callee.overloads.name, [*this, *arguments], span, None, what, may_synchronize)


def call_if_possible(b: Builder, closure: Operand) -> None:
    """A lambda that is handed to unseen code, such as a dispatch macro, is taken to be called once.

    One that launches nothing may be a callback, so what it captures is in doubt from then on.
    """
    assert isinstance(closure.type, Class)
    methods = closure.type.record.methods("operator()")
    assert methods
    declaration = methods.candidates[0].declaration
    if b.is_host and not declaration.runs_on_device:
        launches = b.scope.unit.calls.may_launch(declaration)
        count = len(methods.candidates[0].parameter_runs) if launches else 0
        arguments = [unknowns.operand("an argument of the lambda", closure.span) for _ in range(count)]
        if operator(b, "()", [closure, *arguments], closure.span) is None or not launches:
            b.emit(ir.Opaque("a lambda that is called elsewhere", (places.address_of(b, closure),), closure.span))
    elif not b.is_host:
        b.emit(ir.Opaque("a lambda that is called by code that was not found", (), closure.span, True, is_call=True))


def call_library(b: Builder, name: str, arguments: Sequence[Operand], span: Span) -> Operand:
    found = b.scope.unit.prelude.find_here(name)
    assert isinstance(found, Overloads), name
    return call_value(b, FunctionSet(found, span), arguments, span)


def operator(b: Builder, symbol: str, operands: Sequence[Operand], span: Span) -> Operand | None:
    """The call of an overloaded operator, if one fits."""
    name, first = f"operator{symbol}", operands[0]
    methods = first.type.record.methods(name) if isinstance(first.type, Class) else None
    members = [each for each in methods.candidates if each.has_this] if methods else []
    ranked = [
        (overloading.rank(each, (), operands[1:], first), True) for each in members if not each.declaration.is_defaulted
    ]
    if symbol not in ("=", "()", "[]", "->"):
        visible = _outside_classes(b.scope, name)
        free = [*(visible.candidates if isinstance(visible, Overloads) else ()), *_by_argument(name, operands)]
        has_class = any(isinstance(each.type, Class) for each in operands)
        ranked += [
            (overloading.rank(each, (), operands, None, has_class), False)
            for each in dict.fromkeys(free)
            if not each.has_this
        ]
    viable = [(found, is_member) for found, is_member in ranked if found]
    if not viable:
        return _call_helper(b, name, operands, span)
    (_, instance), is_member = min(viable, key=lambda each: each[0][0])
    is_copy = symbol == "=" and operands[1].type.plain == first.type.plain
    if is_copy and types.dereferenced(instance.parameter_types[0]).plain != first.type.plain:
        return None  # the implicit copy assignment is the better match
    return invoke(b, instance, first if is_member else None, operands[is_member:], span)


def _outside_classes(scope: Scope | None, name: str) -> Entity | None:
    """A class's own operators do not hide the others."""
    while scope:
        if (
            not scope.record
            and (name in scope.names or scope.outline or scope.used)
            and (found := scope.find_here(name))
        ):
            return found
        scope = scope.parent
    return None


def passed(b: Builder, arguments: Sequence[Operand], parameters: Sequence[Type]) -> list[ir.Expression]:
    values = []
    for argument, type in zip(arguments, parameters, strict=False):
        if isinstance(type, Reference):
            values.append(conversions.bind(b, argument, type))
        elif isinstance(type, Class):
            is_as_good = (
                type.cv
                and argument.type.plain == type.plain
                and argument.address
                and folding.is_local(argument.address)
            )
            values.append(places.address_of(b, argument if is_as_good else conversions.converted(b, argument, type)))
        else:
            values.append(conversions.scalar_value(b, argument, type))
    return values


def with_defaults(b: Builder, instance: Instance, arguments: Sequence[Operand]) -> list[Operand]:
    if len(arguments) >= len(instance.parameters):
        return list(arguments)
    with b.within(instance.primary.scope):
        missing = (each.written.default for each in instance.primary.parameters[len(arguments) :])
        return [*arguments, *(expressions.lower(b, default) for default in missing if default)]


def _may_be_overridden(instance: Instance, this: Operand) -> bool:
    if not isinstance(this.type, Class) or isinstance(this.address, ir.AddressOf):
        return False
    name = instance.declaration.name
    declared = (each for record in this.type.record.lineage() for each in record.scope.declarations(name))
    if not any(isinstance(each, FunctionDeclaration) and "virtual" in each.specifiers for each in declared):
        return False
    # The methods of a class that is local to a function are not listed at all.
    return instance.declaration.body is None or len(instance.scope.unit.calls.definitions(name)) != 1


def invoke(
    b: Builder,
    instance: Instance,
    this: Operand | None,
    arguments: Sequence[Operand],
    span: Span,
    is_qualified: bool = False,
) -> Operand:
    overload, declaration = instance.overload, instance.declaration
    if (
        this
        and not is_qualified
        and not (b.is_host and b.scope.unit.calls.may_launch(declaration))
        and _may_be_overridden(instance, this)
    ):
        seen = [Operand(Pointer(this.type), span, places.address_of(b, this)), *arguments]
        may_synchronize = not b.is_host and b.scope.unit.calls.may_synchronize([declaration.name])
        what = f"the virtual call of {declaration.name}()"
        return unknowns.call(b, declaration.name, seen, span, instance.result, what, may_synchronize)
    if declaration.body is None or instance.is_kernel:
        name = overload.record.name if declaration.name == CONSTRUCTOR and overload.record else declaration.name
        return _call_prototype(b, name, instance, this if overload.has_this else None, arguments, span)
    values = []
    if overload.has_this:
        assert overload.record
        if this is None or not isinstance(this.type, Class):
            raise Unsupported(f"a call of the method {declaration.name}() with no object", span)
        values.append(places.address_of(b, places.as_base(this, overload.record.type)))
    # The prelude marks a class parameter as const where the caller's own object will do in place of a copy.
    parameters = [each.type for each in instance.parameters] if overload.is_library else instance.parameter_types
    values += passed(b, with_defaults(b, instance, arguments), parameters)
    result = instance.result
    if types.scalar_of(result) and (known := constants.call_result(instance, values)):
        return _result(result, known, span)
    return _emit(b, ir.FunctionAddress(instance.function), values, result, span, inlining.plan(instance))


def _call_prototype(
    b: Builder, name: str, instance: Instance, this: Operand | None, arguments: Sequence[Operand], span: Span
) -> Operand:
    """The signature still tells what the function can change."""
    if instance.declaration.never_returns:
        b.effect(Effect.TRAP, span)
        return Operand(types.VOID, span)
    seen = [Operand(Pointer(this.type), span, places.address_of(b, this))] if this else []
    for argument, type in zip(arguments, instance.parameter_types, strict=False):
        if isinstance(type, Reference) and not (b.is_host and type.to.cv & types.CONST):
            seen.append(Operand(Pointer(type.to), span, conversions.bind(b, argument, type)))
        elif types.scalar_of(argument.type):
            seen.append(Operand(argument.type, span, places.load(b, argument)))
        elif not (b.is_host and isinstance(type, Class)):
            seen.append(argument)
    return unknowns.call(b, name, seen, span, None if types.is_unknown(instance.result) else instance.result)


def _emit(
    b: Builder,
    callee: ir.Expression,
    values: list[ir.Expression],
    type: Type,
    span: Span,
    plan: inlining.Plan | None = None,
) -> Operand:
    scalar = types.scalar_of(type)
    result = Operand(type, span)
    if isinstance(type, Class):
        result = objects.until_statement_ends(b, b.temporary(type.plain, span))
        values = [places.address_of(b, result), *values]
    elif not scalar and not isinstance(type, types.Void):
        raise Unsupported(f"a function that returns a '{type}'", span)
    if plan:
        value = inlining.expand(b, plan, values, span)
        return _result(type, value, span) if value else result
    variable = b.variable(Leaf(scalar)) if scalar else None
    b.emit(ir.Call(variable, callee, tuple(values), span))
    return _result(type, ir.Get(scalar, variable), span) if scalar and variable else result


def _result(type: Type, value: ir.Expression, span: Span) -> Operand:
    return places.at(type, value, span) if isinstance(type, Reference) else Operand(type.plain, span, value)
