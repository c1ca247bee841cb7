"""Lowers calls: finds the callee, passes the arguments and takes the result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import replace

from ..errors import Unsupported, excerpt
from ..guesses import misfits
from ..guesses.misfits import Need
from ..guesses.names import Spelling
from ..semantics import class_deduction, lookup, overloading, resolve, types
from ..semantics.entities import Entity, Namespace, Overloads, Template
from ..semantics.types import Class, Pointer, Reference, Signature, Type
from ..syntax import tree
from ..syntax.declarations import CONSTRUCTOR
from . import (
    builtins,
    comparisons,
    constants,
    conversions,
    expressions,
    folding,
    frameworks,
    host_calls,
    inlining,
    launches,
    lifetimes,
    objects,
    places,
    traits,
    unknowns,
    virtuals,
)
from .operands import FunctionSet, Operand

if TYPE_CHECKING:
    from ..semantics.functions import Instance
    from .builder import Builder

_SOME_TEMPORARY = ir.AddressOf(ir.Variable("", Leaf(Scalar.U8), 0, in_memory=True))


def lower(b: Builder, node: tree.Call) -> Operand:
    if node.configuration is not None:
        return launches.lower(b, node)
    written, span = node.callee, node.span
    if isinstance(written, tree.TypeId):
        return objects.construct(b, resolve.type_id(written, b.scope), expressions.lower_all(b, node.arguments), span)
    if isinstance(written, tree.Name):
        return traits.call(b, node, written) or builtins.call(b, node, written) or _call_by_name(b, node, written)
    if isinstance(written, tree.Member):
        owner = expressions.owner_of(b, written)
        name = written.name.text
        is_unseen = (
            isinstance(owner.type, Class) and owner.type.record.is_open and not owner.type.record.scope.find_here(name)
        )
        if name.startswith("~"):
            virtuals.destroy(b, owner)
            return Operand(types.VOID, span)
        if name.startswith("operator ") and (target := resolve.one_word_type(name.split()[1], b.scope)):
            return conversions.cast(b, "", target, owner, span)
        if types.is_unknown(owner.type) or (is_unseen and "::" not in name):
            return _unknown_method(b, owner, written, expressions.lower_all(b, node.arguments), span)
        callee = expressions.member_of(b, owner, written)
        if isinstance(callee, FunctionSet):
            callee.is_qualified = len(written.name.segments) > 1
    else:
        callee = expressions.lower(b, written)
    overloads = callee.overloads if isinstance(callee, FunctionSet) else None
    return call_value(b, callee, expressions.lower_all(b, node.arguments, overloads), span)


def as_place(b: Builder, node: tree.Call) -> Operand | None:
    """`std::min` and `std::max` give references. Their usual models give values, which keeps numbers in registers."""
    name = node.callee.segments[-1].identifier if isinstance(node.callee, tree.Name) else ""
    if name not in ("min", "max") or len(node.arguments) != 2 or not isinstance(node.callee, tree.Name):
        return None
    found = resolve.name(node.callee, b.scope)
    if not (isinstance(found, Overloads) and all(each.scope.prefix == "std::" for each in found.candidates)):
        return None
    arguments = expressions.lower_all(b, node.arguments)
    if found.arguments or arguments[0].type.plain != arguments[1].type.plain or types.is_unknown(arguments[0].type):
        return call_value(b, FunctionSet(found, node.span), arguments, node.span)
    return call_library(b, f"__cl_{name}_place", arguments, node.span)


def _unknown_method(b: Builder, owner: Operand, written: tree.Member, arguments: list[Operand], span: Span) -> Operand:
    name = written.name.text
    misfits.note(b.scope, owner.type, Need.CLASS, name)
    if isinstance(owner.type, Class):
        this = Operand(Pointer(owner.type), span, places.address_of(b, owner))
        return unknowns.call(b, f"{owner.type.record.name.partition('<')[0]}::{name}", [this, *arguments], span)
    if b.is_host:
        return host_calls.method(b, owner, written, arguments, span)
    result, what = frameworks.method_result(written.name, b.scope), unknowns.described(owner)
    return unknowns.call(b, name, [owner, *arguments], span, result, what, origin=types.origin_of(owner.type))


def _call_by_name(b: Builder, node: tree.Call, name: tree.Name) -> Operand:
    found, span = resolve.name(name, b.scope), node.span
    arguments = expressions.lower_all(b, node.arguments, found)
    is_member = isinstance(found, Overloads) and any(each.record for each in found.candidates)
    if len(name.segments) == 1 and not is_member and (isinstance(found, Overloads) or types.is_unknown(found)):
        given = resolve.arguments(written, b.scope) if (written := name.segments[0].arguments) is not None else None
        is_generic = b.instance is None or b.instance.depth > 0
        own = found.candidates if isinstance(found, Overloads) else ()
        if candidates := lookup.functions(
            b.scope, name.text, own, () if name.is_parenthesized else arguments, is_generic
        ):
            found = Overloads(name.text, candidates, given)
    elif isinstance(found, Overloads) and not is_member:
        found = replace(found, candidates=lookup.declared_earlier(b.scope, found.candidates))
    if isinstance(found, Template):
        found = class_deduction.deduce(found, arguments)
    if isinstance(found, Type):
        if types.is_undeclared(found) and (result := _call_helper(b, name.text, arguments, span)):
            return result
        return objects.construct(b, found, arguments, span)
    callee = expressions.of_entity(
        b,
        found,
        name.span,
        expressions.through_qualifier(b, b.this, name) if is_member and len(name.segments) > 1 else None,
    )
    if isinstance(callee, FunctionSet):
        callee.is_qualified = len(name.segments) > 1
    return call_value(b, callee, arguments, span)


def _call_helper(b: Builder, name: str, arguments: Sequence[Operand], span: Span) -> Operand | None:
    """The last resort: the vector maths of the CUDA samples' helper_math.h, which few projects have a copy of."""
    classes = (each.type.record for each in arguments if isinstance(each.type, Class) and not each.type.record.template)
    if name == "operator=" or not any(map(Spelling.HELPER_VECTOR.matches, [name, *(each.name for each in classes)])):
        return None
    helpers = b.scope.unit.prelude.find_here("__cl_helpers")
    found = helpers.scope.find_here(name) if isinstance(helpers, Namespace) else None
    instance = overloading.choose(found, arguments, allow_user=False) if isinstance(found, Overloads) else None
    return invoke(b, instance, None, arguments, span) if instance else None


def call_value(b: Builder, callee: Operand, arguments: Sequence[Operand], span: Span) -> Operand:
    if isinstance(callee, FunctionSet):
        this = callee.this or b.this
        if instance := overloading.choose(callee.overloads, arguments, this):
            return invoke(b, instance, this, arguments, span, callee.is_qualified)
        if result := _call_helper(b, callee.overloads.name, arguments, span):
            return result
        if not b.is_host and any(
            each.type.plain == types.FLOAT or each.type == Pointer(types.FLOAT) for each in arguments
        ):
            misfits.note(b.scope, types.FLOAT, Need.INTEGER)
        if b.is_host or all(each.is_library or not each.declaration.body for each in callee.overloads.candidates):
            if not (b.is_host or b.is_unevaluated or any(types.is_unknown(each.type) for each in arguments)):
                misfits.note(b.scope, types.VOID, Need.OTHER)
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
        misfits.note(b.scope, signature, Need.CALLABLE)
        what = unknowns.described(callee) if types.is_unknown(signature) else ""
        given = [callee, *arguments][b.is_host :]
        return unknowns.call(b, excerpt(callee.span), given, span, None, what, origin=types.origin_of(signature))
    if len(arguments) != len(signature.parameters):
        raise Unsupported("a call through a pointer with the wrong number of arguments", span)
    return _emit(b, places.load(b, callee), passed(b, arguments, signature.parameters), signature.result, span)


def _call_unmatched(b: Builder, callee: FunctionSet, arguments: Sequence[Operand], span: Span) -> Operand:
    """Emits an unknown call for arguments that fit no overload.

    A form of a library's function that the prelude lacks.
    """
    first = callee.overloads.candidates[0]
    name = (first.scope.prefix.partition("<")[0].removesuffix("::") + "::") * bool(
        first.is_library and first.scope.prefix
    )
    this = [Operand(Pointer(callee.this.type), span, places.address_of(b, callee.this))] if callee.this else []
    unknown = next((each for each in arguments if types.is_unknown(each.type)), None)
    what = unknowns.described(unknown) if unknown else f"{name}{callee.overloads.name}() with these types of arguments"
    return unknowns.call(b, name + callee.overloads.name, [*this, *arguments], span, None, what)


def call_if_possible(b: Builder, closure: Operand) -> None:
    """Calls a lambda on behalf of code that is out of sight.

    A lambda that is handed to unseen code, such as a dispatch macro, is taken to be called once.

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
    elif b.is_host:
        host_calls.expose(b, places.address_of(b, closure), closure.span)
    else:
        b.emit(ir.Opaque("a lambda that is called by code that was not found", (), closure.span, True, is_call=True))


def call_by_argument(
    b: Builder, name: str, arguments: Sequence[Operand], span: Span, given: tuple[Entity, ...] | None = None
) -> Operand:
    """Calls a function that the language itself looks for beside the arguments' classes, such as `begin`."""
    if not (candidates := lookup.functions(b.scope, name, (), arguments, is_generic=True)):
        raise Unsupported(f"a '{arguments[0].type}', for which {name}() was not found", span)
    return call_value(b, FunctionSet(Overloads(name, candidates, given), span), arguments, span)


def call_library(b: Builder, name: str, arguments: Sequence[Operand], span: Span) -> Operand:
    found = b.scope.unit.prelude.find_here(name)
    assert isinstance(found, Overloads), name
    return call_value(b, FunctionSet(found, span), arguments, span)


def operator(b: Builder, symbol: str, operands: Sequence[Operand], span: Span) -> Operand | None:
    """The call of an overloaded operator, if one fits."""
    instance = lookup.operator(b.scope, symbol, operands)
    if instance is None:
        return _call_helper(b, f"operator{symbol}", operands, span)
    if instance.overload.is_defaulted:
        if symbol not in ("==", "<=>"):
            return None  # the others are defaulted in terms of these
        return (comparisons.memberwise if symbol == "==" else comparisons.lexicographic)(
            b, operands[0], operands[1], span
        )
    is_member = instance.overload.has_this
    if b.is_host and symbol in ("[]", "*"):
        host_calls.note_dereference(b, operands[0], span)
    return invoke(b, instance, operands[0] if is_member else None, operands[is_member:], span)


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


def invoke(
    b: Builder,
    instance: Instance,
    this: Operand | None,
    arguments: Sequence[Operand],
    span: Span,
    is_qualified: bool = False,
) -> Operand:
    overload, declaration = instance.overload, instance.declaration
    b.may_throw |= declaration.may_throw
    is_virtual = this and overload.has_this and not is_qualified and virtuals.may_be_overridden(declaration.name, this)
    if this and is_virtual and not (b.is_host and b.scope.unit.calls.may_launch(declaration)):
        return virtuals.call(b, instance, this, arguments, span)
    if (declaration.body is None and not b.scope.unit.is_linked(instance)) or instance.is_kernel:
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
    if not b.is_unevaluated and types.scalar_of(result) and (known := constants.call_result(instance, values)):
        return result_of(result, known, span)
    return _emit(
        b,
        ir.FunctionAddress(instance.function),
        values,
        result,
        span,
        inlining.plan(b, instance, _with_result(values, result)),
    )


def _with_result(values: list[ir.Expression], result: Type) -> list[ir.Expression]:
    """The arguments as the callee gets them, with a stand-in for the temporary that an object is returned in."""
    return [_SOME_TEMPORARY, *values] if isinstance(result, Class) else values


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
        elif isinstance(argument.type, Class):
            host_calls.expose(b, places.address_of(b, argument), span)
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
        result = lifetimes.until_statement_ends(b, b.temporary(type.plain, span))
        values = [places.address_of(b, result), *values]
    elif not scalar and not isinstance(type, types.Void):
        raise Unsupported(f"a function that returns a '{type}'", span)
    if plan:
        value = inlining.expand(b, plan, values, span)
        return result_of(type, value, span) if value else result
    variable = b.variable(Leaf(scalar)) if scalar else None
    b.emit(ir.Call(variable, callee, tuple(values), span))
    return result_of(type, ir.Get(scalar, variable), span) if scalar and variable else result


def result_of(type: Type, value: ir.Expression, span: Span) -> Operand:
    return places.at(type, value, span) if isinstance(type, Reference) else Operand(type.plain, span, value)
