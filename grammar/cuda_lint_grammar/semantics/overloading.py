"""Overload resolution: deduces each candidate's template arguments, ranks its conversions and picks the best."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.structs import replace

from ..errors import OverLimit, Unsupported
from ..guesses import template_arguments
from ..syntax import parser
from ..syntax.declarations import CONVERSION
from . import deduction, functions, ordering, ranking, resolve, templates, types
from .entities import Constant, Entity, Overloads, Pack, Template
from .evaluation import FunctionSet, InitList, Operand, stand_in
from .types import CONST, Array, Class, PackExpansion, Reference, Signature, Type


class Candidate(NamedTuple):
    """A viable function."""

    conversions: tuple[ranking.Conversion, ...]  # the object's, then each argument's
    instance: functions.Instance
    overload: functions.Overload  # the primary template, where the instance is an explicit specialisation


def choose(
    overloads: Overloads, arguments: Sequence[Operand], this: Operand | None = None, allow_user: bool = True
) -> functions.Instance | None:
    """The function that a call means, or None if none is viable."""
    if not overloads.candidates:
        return None
    choices = overloads.candidates[0].scope.unit.choices
    call = overloads, this and (this.type.cv, this.is_lvalue), allow_user, *map(likeness, arguments)
    if known := choices.get(call):
        return _workable(known)
    only_templates = overloads.arguments == ()  # as in `f<>(x)`
    ranked = (
        rank(each, overloads.arguments or (), arguments, this, allow_user)
        for each in overloads.candidates
        if not only_templates or each.template_parameters
    )
    winner = best(filter(None, ranked))
    if winner and all(map(is_alike_by_type, arguments)):
        choices[call] = winner.instance
    return _workable(winner.instance) if winner else None


def _workable(instance: functions.Instance) -> functions.Instance:
    return template_arguments.mended(instance) if instance.is_kernel and instance.arguments else instance


def likeness(argument: Operand) -> tuple[object, ...]:
    """All that the choice of an overload depends on, for an argument that `is_alike_by_type`."""
    return type(argument), argument.type, argument.is_lvalue, ranking.is_zero(argument)


def is_alike_by_type(argument: Operand) -> bool:
    return not isinstance(argument, (InitList, FunctionSet))


def best(candidates: Iterable[Candidate]) -> Candidate | None:
    winner = None
    for each in candidates:
        winner = each if winner is None or _is_better(each, winner) else winner
    return winner


def _is_better(one: Candidate, other: Candidate) -> bool:
    """Applies the standard's rules. If they find a call ambiguous, a model lacks an overload: the nearest wins."""
    verdicts = {ranking.compare(*pair) for pair in zip(one.conversions, other.conversions, strict=False)} - {0}
    if len(verdicts) == 1:
        return verdicts.pop() < 0
    if not verdicts and (verdict := ordering.compare(one.overload, other.overload, len(one.conversions) - 1)):
        return verdict < 0
    return _last_resort(one) < _last_resort(other)


def _last_resort(candidate: Candidate) -> tuple[int, bool, bool, bool]:
    """Prefers the least total cost, a definition, a member of one specialisation, and the project's own function."""
    is_general = not any(each.is_empty for each in candidate.overload.declaration.templates)
    cost = sum(each.cost for each in candidate.conversions)
    return cost, candidate.instance.declaration.body is None, is_general, candidate.overload.is_library


def rank(
    overload: functions.Overload,
    given: Sequence[Entity],
    arguments: Sequence[Operand],
    this: Operand | None,
    allow_user: bool = True,
) -> Candidate | None:
    """The overload as a candidate for a call, or None if it is not viable."""
    if len(arguments) > len(overload.parameter_runs) and not overload.is_open_ended:
        return None
    try:
        if len(arguments) < overload.least_arguments:
            return None
        for_object = ranking.of_object(this, overload.declaration) if this and overload.has_this else ranking.EXACT
        instance = _instantiate(overload, given, arguments) if for_object else None
        if instance is None or for_object is None:
            return None
        if any(each.written.default is None for each in instance.primary.parameters[len(arguments) :]):
            return None
        if len(arguments) > len(instance.parameters) and not overload.is_variadic:
            return None
        conversions = [for_object]
        for argument, parameter in zip(arguments, instance.parameters, strict=False):
            if (conversion := ranking.convert(argument, parameter.type, allow_user)) is None:
                return None
            conversions.append(conversion)
    except OverLimit:
        raise
    except Unsupported:
        return None
    conversions += [ranking.ELLIPSIS] * (len(arguments) - len(instance.parameters))
    return Candidate(tuple(conversions), instance, overload)


def _instantiate(
    overload: functions.Overload, given: Sequence[Entity], arguments: Sequence[Operand]
) -> functions.Instance | None:
    declared = overload.template_parameters
    if not declared:
        return None if given else overload.instance({})
    if not given and not all(map(_may_be_instance, arguments, overload.leading_templates)):
        return None
    known = templates.given_by_name(declared, given)
    deduced: deduction.Deduced | None = {}
    if _may_extend_pack(overload, known, len(arguments)):
        name, written = known.popitem()
        deduced = deduce_all([each.type for each in overload.patterns(known)], arguments)
        rest = (deduced or {}).get(name)
        assert isinstance(written, Pack)
        known[name] = Pack(written.items + (rest.items[len(written.items) :] if isinstance(rest, Pack) else ()))
    elif len(known) < len(declared):
        deduced = deduce_all([each.type for each in overload.patterns(known)], arguments)
    if deduced is None:
        return None
    if "__global__" in overload.specifiers:
        return template_arguments.complete(overload, deduced | known)
    if unknown := next((each.type for each in arguments if types.is_unknown(each.type)), None):
        needed = (each.name for each in declared if not each.default and not each.is_pack)
        deduced = {name: types.UnknownType(name, types.blame(unknown)) for name in needed} | deduced
    return overload.instance(deduced | known)


def _may_be_instance(argument: Operand, template: Template | None) -> bool:
    """A quick test that rules most of a library's overloads out."""
    if template is None or not isinstance(argument.type, Class):
        return template is None or not isinstance(argument.type, types.Arithmetic)
    record = argument.type.record
    return record.template is template or bool(record.base_types) or record.declaration.body is None


def _may_extend_pack(overload: functions.Overload, known: deduction.Deduced, count: int) -> bool:
    """Whether only the start of a pack is written out, as in `f<int>(1, 2.0)`."""
    if not (known and overload.is_open_ended and isinstance(next(reversed(known.values())), Pack)):
        return False
    patterns = overload.patterns(known)
    return len(patterns) < count and not any(isinstance(each.type, PackExpansion) for each in patterns)


def deduce_all(patterns: Sequence[Type], arguments: Sequence[Operand]) -> deduction.Deduced | None:
    """The template arguments that a call's arguments imply, or None if they do not fit the parameters."""
    matcher = deduction.Matcher(forgives_unknown=True)
    for at, pattern in enumerate(patterns[: len(arguments)]):
        if type(pattern) is PackExpansion:
            assert isinstance(pattern.pattern, Type)
            rows = [deduce_all([pattern.pattern], [each]) for each in arguments[at:]] if at + 1 == len(patterns) else []
            found = [each for each in rows if each is not None]
            return matcher.deduced if len(found) == len(rows) and matcher.gather(pattern, found) else None
        if deduction.is_dependent(pattern) and not _deduce(pattern, arguments[at], matcher):
            return None
    return matcher.deduced


def _deduce(pattern: Type, argument: Operand, matcher: deduction.Matcher) -> bool:
    type = argument.type
    if isinstance(argument, InitList):
        listed = types.dereferenced(pattern)
        if isinstance(listed, Array) and isinstance(listed.length, types.Placeholder):
            matcher.match(listed.length, Constant(types.SIZE, len(argument.items)))
        element = listed.element if isinstance(listed, Array) else ranking.listed_element(listed)
        return element is None or all(_deduce(element.plain, each, matcher) for each in argument.items)
    if isinstance(argument, FunctionSet):
        instance = only_instance(argument.overloads)
        if instance is None:
            return True
        type = instance.signature
    if matcher.match_argument(pattern, type, argument.is_lvalue):
        return True
    # A parameter that deduces nothing takes whatever converts to it, and an unseen base may be the one that fits.
    is_open = isinstance(type, types.Class) and type.record.has_unknown_base
    return is_open or not any(deduction.placeholders(pattern))


def list_constructor(constructors: Overloads, listed: InitList) -> functions.Instance | None:
    """The constructor that takes the whole list, which comes before those that take its items."""
    takers = tuple(each for each in constructors.candidates if "initializer_list" in each.declaration.parameters.texts)
    return choose(replace(constructors, candidates=takers), [listed]) if takers and listed.items else None


def only_instance(overloads: Overloads, wanted: Type | None = None) -> functions.Instance | None:
    """The function that a name stands for when it is not called."""
    if isinstance(wanted, Signature) and overloads.candidates and not deduction.is_dependent(wanted):
        span = overloads.candidates[0].declaration.span
        return choose(overloads, [stand_in(each, span) for each in wanted.parameters])
    for overload in sorted(overloads.candidates, key=lambda each: each.declaration.body is None):
        try:
            known = templates.given_by_name(overload.template_parameters, overloads.arguments or ())
            is_launchable = "__global__" in overload.specifiers and overloads.arguments is not None
            return (
                _workable(template_arguments.complete(overload, known)) if is_launchable else overload.instance(known)
            )
        except Unsupported:
            continue
    return None


def converting_constructor(operand: Operand, target: Type) -> functions.Instance | None:
    constructors = target.record.constructors if isinstance(target, Class) else None
    if constructors is None:
        return None
    implicit = tuple(each for each in constructors.candidates if "explicit" not in each.specifiers)
    return choose(replace(constructors, candidates=implicit), [operand], allow_user=False)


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
            if price := ranking.convert(result, target, allow_user=False):
                mismatch = bool(operand.type.cv & CONST) != overload.declaration.is_const
                is_template = bool(overload.template_parameters)
                ranked.append(((price.cost, is_template, instance.declaration.body is None, mismatch), instance))
    return min(ranked, key=lambda each: each[0])[1] if ranked else None


def _deduce_from_result(overload: functions.Overload, target: Type) -> deduction.Deduced:
    matcher = deduction.Matcher()
    if overload.template_parameters and overload.declaration.result:
        scope = overload.scope.pattern({each.name: each.placeholder for each in overload.template_parameters})
        pattern = resolve.type_id(parser.type_id(overload.declaration.result, scope.kind), scope)
        matcher.match(types.dereferenced(pattern), target, is_loose=True)
    return matcher.deduced


def cost(operand: Operand, target: Type) -> int | None:
    """How far an implicit conversion is from an exact match. None where there is no such conversion."""
    conversion = ranking.convert(operand, target)
    return conversion.cost if conversion else None


def converts(operand: Operand, target: Type) -> bool:
    """Whether C++ itself has the implicit conversion, without what is only tolerated for the sake of a model."""
    conversion = ranking.convert(operand, target)
    is_number = isinstance(operand.type, types.Arithmetic) and isinstance(types.dereferenced(target), types.Arithmetic)
    return conversion is not None and (is_number or conversion.rank is not ranking.Rank.TOLERATED)
