"""Arguments for a class template that nothing in sight instantiates."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from ..errors import Unsupported
from ..semantics import resolve, templates, types
from ..semantics.entities import Constant, Entity, Namespace, Template
from ..semantics.types import Class, UnknownType
from ..syntax import declarations as syntax
from ..syntax import parser
from . import template_arguments
from .similar_classes import WrittenClass

if TYPE_CHECKING:
    from ..semantics.scopes import Scope
    from ..semantics.templates import TemplateParameter
    from .usage import Usage

_MOST_CANDIDATES = 2
_MOST_TRIED = 8
_ATOMIC_MEMBERS = frozenset(
    {"load", "store", "exchange", "compare_exchange_strong", "compare_exchange_weak"}
    | {f"fetch_{each}" for each in ("add", "sub", "min", "max", "and", "or", "xor")}
)


def having(
    scope: Scope, members: Set[str], parameter: str, chosen: Mapping[str, Entity], usage: Usage, on_device: bool
) -> Iterator[Entity]:
    """The likeliest classes with these members. A template takes its arguments from `chosen` where the names agree."""
    if members <= _ATOMIC_MEMBERS and not members <= {"load", "store"}:
        yield template_arguments.stand_in("__cl_atomic_int", scope)
    fitting = scope.unit.classes.having(members, parameter, on_device) if members else []
    yield from islice(_instances(scope, fitting[:_MOST_TRIED], chosen, usage), _MOST_CANDIDATES)


def _instances(
    scope: Scope, classes: Sequence[WrittenClass], chosen: Mapping[str, Entity], usage: Usage
) -> Iterator[Entity]:
    for written in classes:
        with suppress(Unsupported):
            found = _entity(scope.unit.root, written, chosen, usage)
            if isinstance(found := _plain(found, chosen, usage) if isinstance(found, Template) else found, Class):
                yield found


def template_for(parameter: TemplateParameter, scope: Scope) -> Entity | None:
    """An argument for a parameter that is itself a template."""
    written = scope.unit.classes.passed_as_template(parameter.arity, parameter.name)
    with suppress(Unsupported):
        if written and isinstance(found := _entity(scope.unit.root, written, {}, None), Template):
            return found
    return None


def owner_of_launcher(template: Template) -> Entity:
    """An instance in which to read a method that launches. Its numbers stay unknown, for each kernel to guess.

    A template that needs classes is taken as another class has it, where one has an alias for it.
    """
    unit, classes = template.scope.unit, _needed_classes(template)
    numbers = [each.name for each in _needed(template) if each.value_type or each.is_template]
    for written in unit.classes.aliases_of(template.name.rpartition("::")[2]) if classes else ():
        with suppress(Unsupported):
            found = _entity(unit.root, written, {}, None)
            if isinstance(found, Class) and found.record.template is template:
                return found
    return _fitted(template, {each: template_arguments.not_given(each) for each in (*numbers, *classes)}, None)


def _entity(scope: Scope, written: WrittenClass, chosen: Mapping[str, Entity], usage: Usage | None) -> Entity | None:
    for name in written.path[:-1]:
        found = scope.find_here(name)
        found = _plain(found, chosen, usage) if isinstance(found, Template) else found
        scope = (
            found.scope if isinstance(found, Namespace) else found.record.scope if isinstance(found, Class) else scope
        )
    return scope.find_here(written.path[-1])


def _plain(template: Template, chosen: Mapping[str, Entity], usage: Usage | None) -> Entity:
    """The instance with the arguments that `chosen` has for it, and with every option off."""
    given: dict[str, Entity] = {}
    for each in templates.primary_parameters(template):
        known = chosen.get(each.name.rstrip("_"))
        if known is not None and not isinstance(known, UnknownType):
            given[each.name] = known
        elif each.value_type and "bool" in each.value_type.specifiers.words:
            given[each.name] = Constant(types.BOOL, False)
    if any(each not in given for each in _needed_classes(template)):
        raise Unsupported(f"the template '{template.name}', which needs classes of its own")
    return _fitted(template, given, usage)


def _fitted(template: Template, given: Mapping[str, Entity], usage: Usage | None) -> Entity:
    """Guesses the other arguments by their names. The floats become ints if more of the assertions then hold."""
    bound = template.scope.child()
    for each in _needed(template):
        bound.names[each.name] = given.get(each.name) or template_arguments.by_name(each, bound)
    floats = [name for name, each in bound.names.items() if each == types.FLOAT and name not in given]

    def with_floats_as(type: Entity) -> Entity:
        return templates.instantiate(template, tuple((bound.names | dict.fromkeys(floats, type)).values()))

    if usage and any(map(usage.is_two_bytes, floats)):
        return with_floats_as(types.HALF)
    first = with_floats_as(types.FLOAT)
    failures = _failed_assertions(first) if floats else 0
    return other if failures and _failed_assertions(other := with_floats_as(types.INT)) < failures else first


def _needed(template: Template) -> list[TemplateParameter]:
    return [each for each in templates.primary_parameters(template) if not each.default and not each.is_pack]


def _needed_classes(template: Template) -> list[str]:
    """Those of the needed parameters whose members it uses."""
    bodies = [each.body for each in template.declarations if isinstance(each, syntax.RecordDeclaration) and each.body]
    usages = [template.scope.unit.usage(each) for each in bodies[:1]]
    return [each.name for each in _needed(template) if any(usage.own_members(each.name) for usage in usages)]


def _failed_assertions(found: Entity) -> int:
    if not isinstance(found, Class) or not (body := found.record.declaration.body):
        return 0
    stream, scope, count = body.stream, found.record.scope, 0
    at = body.start
    while (at := stream.find("static_assert", at, body.end) + 1) < body.end:
        with suppress(Unsupported):
            for written in parser.arguments(stream.inside(at), scope.kind)[:1] if stream.texts[at] == "(" else ():
                count += isinstance(claim := resolve.entity(written, scope), Constant) and not claim.value
    return count
