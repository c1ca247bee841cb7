"""Overload resolution. Each conversion has a cost, and the cheapest candidate wins."""

from __future__ import annotations

from collections.abc import Sequence

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar

from ..errors import OverLimit, Unsupported
from ..guesses import template_arguments
from ..lowering.operands import FunctionSet, InitList, Operand, stand_in
from ..syntax import parser
from ..syntax.declarations import CONVERSION
from . import deduction, functions, resolve, templates, types
from .entities import Constant, Entity, Overloads, Pack
from .types import CONST, Arithmetic, Array, Class, Enumeration, Pointer, Reference, Signature, Type, Void

_QUALIFY, _PROMOTE, _CONVERT, _USER, _ELLIPSIS = 1, 100, 1_000, 100_000, 10_000_000


def choose(
    overloads: Overloads, arguments: Sequence[Operand], this: Operand | None = None, allow_user: bool = True
) -> functions.Instance | None:
    if not overloads.candidates:
        return None
    choices = overloads.candidates[0].scope.unit.choices
    call = overloads, this and this.type.cv, allow_user, *map(_likeness, arguments)
    if known := choices.get(call):
        return known
    best = None
    for overload in overloads.candidates:
        if overloads.arguments == () and not overload.template_parameters:
            continue  # `f<>` names only templates
        if ranked := rank(overload, overloads.arguments or (), arguments, this, allow_user):
            best = ranked if best is None or ranked[0] < best[0] else best
    if best and not any(isinstance(each, (InitList, FunctionSet)) for each in arguments):
        choices[call] = best[1]
    return best[1] if best else None


def _likeness(argument: Operand) -> tuple[object, ...]:
    """All that the choice depends on, unless the argument is a list or a function's name."""
    return type(argument), argument.type, argument.is_lvalue, _is_zero(argument)


def _is_zero(operand: Operand) -> bool:
    return isinstance(operand.value, ir.Const) and operand.value.type.is_integer and operand.value.value == 0


def rank(
    overload: functions.Overload,
    given: Sequence[Entity],
    arguments: Sequence[Operand],
    this: Operand | None,
    allow_user: bool = True,
) -> tuple[tuple[int, ...], functions.Instance] | None:
    """A sort key and the instance, or None if the overload is not viable."""
    if len(arguments) > len(overload.parameter_runs) and not overload.is_open_ended:
        return None
    try:
        if len(arguments) < overload.least_arguments:
            return None
        instance, specificity = _instantiate(overload, given, arguments)
        missing = instance.primary.parameters[len(arguments) :]
        if any(each.written.default is None for each in missing):
            return None
        if len(arguments) > len(instance.parameters) and not overload.is_variadic:
            return None
        costs = [
            cost(argument, each.type, allow_user)
            for argument, each in zip(arguments, instance.parameters, strict=False)
        ]
    except OverLimit:
        raise
    except Unsupported:
        return None
    if None in costs:
        return None
    total = sum(filter(None, costs)) + _ELLIPSIS * max(0, len(arguments) - len(instance.parameters))
    if this and overload.has_this and bool(this.type.cv & CONST) != overload.declaration.is_const:
        total += _PROMOTE if this.type.cv & CONST else _QUALIFY
    is_prototype = instance.declaration.body is None
    specificity += any(each.is_empty for each in overload.declaration.templates)  # a member of one specialisation
    specificity += len(overload.declaration.constraints) + sum(
        bool(each.concept) for each in overload.template_parameters
    )
    return (total, is_prototype, bool(overload.template_parameters), -specificity, overload.is_library), instance


def _instantiate(
    overload: functions.Overload, given: Sequence[Entity], arguments: Sequence[Operand]
) -> tuple[functions.Instance, int]:
    declared = overload.template_parameters
    known = templates.given_by_name(declared, given)
    if not declared:
        return overload.instance({}), 0
    patterns = [] if len(known) == len(declared) else overload.patterns(known)
    deduced = deduce_all([each.type for each in patterns], arguments)
    specificity = sum(deduction.specificity(each.type) for each in patterns)
    if "__global__" in overload.specifiers:
        return template_arguments.complete(overload, deduced | known), specificity
    if unknown := next((each.type for each in arguments if types.is_unknown(each.type)), None):
        needed = (each.name for each in declared if not each.default and not each.is_pack)
        deduced = {name: types.UnknownType(name, types.blame(unknown)) for name in needed} | deduced
    return overload.instance(deduced | known), specificity


def deduce_all(patterns: Sequence[Type], arguments: Sequence[Operand]) -> dict[str, Entity]:
    deduced: dict[str, Entity] = {}
    for at, pattern in enumerate(patterns):
        repeated = _repeated(pattern)
        if repeated:
            rows = [_deduce(pattern, argument, {}) for argument in arguments[at:]]
            if any(repeated not in row for row in rows):
                raise Unsupported("a pack that cannot be deduced")
            deduced.setdefault(repeated, Pack(tuple(row[repeated] for row in rows)))
        elif at < len(arguments):
            _deduce(pattern, arguments[at], deduced)
    return deduced


def _repeated(pattern: Type) -> str | None:
    """The pack of a parameter like `const Ts&... values`, which takes all the remaining arguments."""
    while isinstance(pattern, (Pointer, Reference)):
        pattern = pattern.to
    return pattern.name if isinstance(pattern, types.Placeholder) and pattern.is_pack else None


def _deduce(pattern: Type, argument: Operand, deduced: dict[str, Entity]) -> dict[str, Entity]:
    type = argument.type
    if isinstance(argument, InitList):
        listed = types.dereferenced(pattern)
        if isinstance(listed, Array) and isinstance(listed.length, types.Placeholder):
            deduced.setdefault(listed.length.name, Constant(types.SIZE, len(argument.items)))
        if element := listed.element if isinstance(listed, Array) else listed_element(listed):
            for item in argument.items:
                _deduce(element.plain, item, deduced)
        return deduced
    if isinstance(argument, FunctionSet):
        instance = only_instance(argument.overloads)
        if instance is None:
            return deduced
        type = instance.signature
    if not deduction.unify_argument(pattern, type, argument.is_lvalue, deduced):
        raise Unsupported("template arguments that conflict")
    return deduced


def listed_element(type: Type) -> Type | None:
    """The T of `std::initializer_list<T>`."""
    template = type.record.template if isinstance(type, Class) else None
    if isinstance(type, Class) and template and template.name == "std::initializer_list":
        element = type.record.arguments[0]
        return element if isinstance(element, Type) else None
    return None


def list_constructor(constructors: Overloads, listed: InitList) -> functions.Instance | None:
    """One that takes the whole list, which comes before those that take its items."""
    takers = tuple(each for each in constructors.candidates if "initializer_list" in each.declaration.parameters.texts)
    return choose(constructors._replace(candidates=takers), [listed]) if takers and listed.items else None


def only_instance(overloads: Overloads, wanted: Type | None = None) -> functions.Instance | None:
    """The function that a name stands for when it is not called."""
    if isinstance(wanted, Signature) and overloads.candidates:
        span = overloads.candidates[0].declaration.span
        return choose(overloads, [stand_in(each, span) for each in wanted.parameters])
    for overload in sorted(overloads.candidates, key=lambda each: each.declaration.body is None):
        try:
            known = templates.given_by_name(overload.template_parameters, overloads.arguments or ())
            is_launchable = "__global__" in overload.specifiers and overloads.arguments is not None
            return template_arguments.complete(overload, known) if is_launchable else overload.instance(known)
        except Unsupported:
            continue
    return None


def cost(operand: Operand, target: Type, allow_user: bool = True) -> int | None:
    """Of converting implicitly. None where that cannot be done."""
    source = operand.type
    if isinstance(target, Reference):
        return _binding_cost(operand, target, allow_user)
    if types.is_unknown(source) or types.is_unknown(target):
        return _CONVERT + (types.scalar_of(target) is not Scalar.I32) + isinstance(target, Class) * _USER
    if isinstance(operand, InitList):
        return _list_cost(operand, target)
    if isinstance(operand, FunctionSet):
        if isinstance(target, Class):
            return _USER if allow_user and converting_constructor(operand, target) else None
        return 0 if isinstance(target, Pointer) else None
    source, target = types.decayed(source), target.plain
    if source == target:
        return 0
    if isinstance(source, Class) or isinstance(target, Class):
        if isinstance(source, Class) and isinstance(target, Class):
            for distance, record in enumerate(source.record.lineage()):
                if record is target.record:
                    return _CONVERT + distance
        if not allow_user:
            return None
        if isinstance(source, Class) and source.record.captures == [] and isinstance(target, Pointer):
            return _USER if isinstance(target.to, Signature) else None
        if conversion := conversion_function(operand, target):
            return _USER + (types.dereferenced(conversion.result).plain != target)
        return _USER if converting_constructor(operand, target) else None
    return _scalar_cost(operand, source, target)


def _binding_cost(operand: Operand, target: Reference, allow_user: bool) -> int | None:
    source, referred = operand.type, target.to
    if isinstance(source, Array) and isinstance(referred, Array):
        fits = (
            referred.length in (source.length, None)
            and types.innermost(source).plain == types.innermost(referred).plain
        )
        had, wanted = types.innermost(source).cv, types.innermost(referred).cv
        return (_PROMOTE if had & ~wanted else _QUALIFY * (had != wanted)) if fits else None
    if source.plain == referred.plain and not isinstance(operand, (InitList, FunctionSet)):
        if source.cv & ~referred.cv or (target.is_rvalue and operand.is_lvalue):
            return None
        if not (operand.is_lvalue or target.is_rvalue or referred.cv & CONST):
            return None
        return _QUALIFY * (source.cv != referred.cv or not (operand.is_lvalue or target.is_rvalue))
    is_derived = (
        isinstance(source, Class) and isinstance(referred, Class) and referred.record in source.record.lineage()
    )
    is_loose = types.is_unknown(types.innermost(source)) or types.is_unknown(types.innermost(referred))
    if (
        target.is_rvalue
        or types.innermost(referred).cv & CONST
        or is_derived
        or is_loose
        or isinstance(referred, Signature)
    ):
        return 0 if isinstance(referred, Signature) else cost(operand, referred, allow_user)
    return _USER if allow_user and conversion_function(operand, target) else None


def _list_cost(operand: InitList, target: Type) -> int | None:
    if element := target.element if isinstance(target, Array) else listed_element(target):
        is_flat = types.scalar_of(element) is not None
        costs = [cost(each, element) for each in operand.items] if is_flat else []
        return None if None in costs else max(filter(None, costs), default=0)
    if isinstance(target, Class):
        constructors = target.record.constructors
        if constructors is None or not operand.items:
            return _USER
        if len(operand.items) == 1 and operand.items[0].type.plain == target.plain:
            return 0
        return _USER if list_constructor(constructors, operand) or choose(constructors, operand.items) else None
    if not operand.items:
        return 0
    return cost(operand.items[0], target) if len(operand.items) == 1 else None


def _scalar_cost(operand: Operand, source: Type, target: Type) -> int | None:
    if isinstance(target, Arithmetic):
        if isinstance(source, Pointer):
            return _CONVERT + 2 if target == types.BOOL else None
        if not isinstance(source, (Arithmetic, Enumeration)):
            return None
        if isinstance(source, Enumeration) and source.info.declaration.is_scoped:
            return _USER  # no conversion exists, but our model of a library may take an int for its enum
        if target == types.promoted(source) or (source == types.FLOAT and target == types.DOUBLE):
            return _PROMOTE
        # The rest are all alike to C++. Among them, prefer what keeps the value, as the real headers' overloads do.
        had, wanted = types.promoted(source).scalar, target.scalar
        if types.HALF in (source, target) or types.BFLOAT in (source, target):
            return 2 * _CONVERT + (target != types.FLOAT)
        return _CONVERT + 4 * (had.is_float != wanted.is_float) + 2 * (wanted.size < had.size) + (had is not wanted)
    if not isinstance(target, Pointer):
        return None
    if source == types.NULL or _is_zero(operand):
        return _CONVERT
    if not isinstance(source, Pointer):
        return None
    had_type, wanted_type = source.to, target.to
    while isinstance(had_type, (Pointer, Array)) and type(had_type) is type(wanted_type):
        had_type, wanted_type = _pointee(had_type), _pointee(wanted_type)
    if had_type.plain == wanted_type.plain:
        return _CONVERT + 3 if had_type.cv & ~wanted_type.cv else _QUALIFY * (wanted_type.cv & ~had_type.cv or 1)
    if (
        isinstance(had_type, Class)
        and isinstance(wanted_type, Class)
        and wanted_type.record in had_type.record.lineage()
    ):
        return _CONVERT
    is_loose = types.is_unknown(had_type) or types.is_unknown(wanted_type) or isinstance(had_type, Signature)
    drops_const = bool(source.to.cv & ~target.to.cv)
    return _CONVERT + 1 + 3 * drops_const if isinstance(target.to, Void) or is_loose else None


def _pointee(type: Type) -> Type:
    return type.to if isinstance(type, Pointer) else type.element if isinstance(type, Array) else type


def converting_constructor(operand: Operand, target: Type) -> functions.Instance | None:
    constructors = target.record.constructors if isinstance(target, Class) else None
    if constructors is None:
        return None
    implicit = tuple(each for each in constructors.candidates if "explicit" not in each.specifiers)
    return choose(constructors._replace(candidates=implicit), [operand], allow_user=False)


def conversion_function(operand: Operand, target: Type, allow_explicit: bool = False) -> functions.Instance | None:
    """The `operator T()` of the operand's class that gets nearest to the target."""
    found = operand.type.record.methods(CONVERSION) if isinstance(operand.type, Class) else None
    ranked = []
    for overload in found.candidates if found else ():
        if allow_explicit or "explicit" not in overload.specifiers:
            try:
                instance = overload.instance(_deduce_from_result(overload, types.dereferenced(target).plain))
            except Unsupported:
                continue
            place = ir.Const(Scalar.PTR, 0) if isinstance(instance.result, Reference) else None
            result = Operand(types.dereferenced(instance.result), operand.span, address=place)
            if (price := cost(result, target, allow_user=False)) is not None:
                mismatch = bool(operand.type.cv & CONST) != overload.declaration.is_const
                ranked.append(((price, instance.declaration.body is None, mismatch), instance))
    return min(ranked, key=lambda each: each[0])[1] if ranked else None


def _deduce_from_result(overload: functions.Overload, target: Type) -> dict[str, Entity]:
    deduced: dict[str, Entity] = {}
    if overload.template_parameters and overload.declaration.result:
        scope = overload.scope.pattern({each.name: each.placeholder for each in overload.template_parameters})
        pattern = resolve.type_id(parser.type_id(overload.declaration.result, scope.kind), scope)
        deduction.unify(types.dereferenced(pattern), target, deduced)
    return deduced
