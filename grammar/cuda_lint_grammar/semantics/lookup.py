"""Gathers the candidates of a call: those declared so far, and those found through the arguments' namespaces."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from . import overloading, special_members, types
from .entities import Entity, Overloads
from .evaluation import Operand
from .types import Class

if TYPE_CHECKING:
    from .functions import Instance, Overload
    from .records import Record
    from .scopes import Scope

_ONLY_METHODS = frozenset({"=", "()", "[]", "->"})


def functions(
    scope: Scope, name: str, visible: Sequence[Overload], arguments: Sequence[Operand], is_generic: bool
) -> tuple[Overload, ...]:
    """The candidates of an unqualified call. In a template, those found by argument may be declared later."""
    nearby = _by_argument(name, arguments)
    if is_generic:
        early = tuple(each for each in visible if _is_declared_by(each, scope.horizon))
        return tuple(dict.fromkeys([*early, *nearby])) or tuple(visible)
    return declared_earlier(scope, tuple(dict.fromkeys([*visible, *nearby])))


def declared_earlier(scope: Scope, candidates: tuple[Overload, ...]) -> tuple[Overload, ...]:
    """Leaves out the overloads that are first declared after the calling function, unless that is all of them."""
    return tuple(each for each in candidates if _is_declared_by(each, scope.horizon)) or candidates


def _is_declared_by(overload: Overload, horizon: int) -> bool:
    if overload.declaration.extent.start < horizon or overload.is_library or overload.declaration.qualifier:
        return True
    return any(each.declaration.extent.start < horizon for each in overload.prototypes)


def operator(scope: Scope, symbol: str, operands: Sequence[Operand]) -> Instance | None:
    """The overloaded operator that fits best, be it a method or not."""
    name, first = f"operator{symbol}", operands[0]
    methods = first.type.record.methods(name) if isinstance(first.type, Class) else None
    members = [each for each in methods.candidates if each.has_this] if methods else []
    free: list[Overload] = []
    if symbol not in _ONLY_METHODS:
        visible = scope.find(name, skips_classes=True)  # a class's own operators do not hide the others
        free = [*(visible.candidates if isinstance(visible, Overloads) else ()), *_by_argument(name, operands)]
    if not (members or free):
        return None
    call = *members, *free, *map(overloading.likeness, operands)
    if known := scope.unit.choices.get(call):
        return known
    has_class = any(isinstance(each.type, Class) for each in operands)
    ranked = [overloading.rank(each, (), operands[1:], first) for each in members if not _is_implicit(each)]
    for each in dict.fromkeys(free):
        if not each.has_this and (found := overloading.rank(each, (), operands, None, has_class)):
            ranked.append(found._replace(conversions=found.conversions[1:]))  # its first operand stands for the object
    winner = overloading.best(filter(None, ranked))
    if winner is None or (symbol == "=" and special_members.prefers_implicit(winner.instance, operands[1], first.type)):
        return None
    if all(map(overloading.is_alike_by_type, operands)):
        scope.unit.choices[call] = winner.instance
    return winner.instance


def _is_implicit(overload: Overload) -> bool:
    return overload.declaration.is_defaulted and overload.declaration.name == "operator="


def _by_argument(name: str, arguments: Sequence[Operand]) -> list[Overload]:
    """Argument-dependent lookup: the namespaces and the friends of the arguments' classes."""
    found: list[Overload] = []
    for scope in dict.fromkeys([scope for argument in arguments for scope in _homes(argument.type)]):
        if (scope.declarations(name) or scope.twin) and isinstance(entity := scope.find_here(name), Overloads):
            found += [each for each in entity.candidates if not each.record or "friend" in each.specifiers]
    return found


def _homes(type: Entity) -> Sequence[Scope]:
    while isinstance(type, (types.Pointer, types.Reference, types.Array)):
        type = type.element if isinstance(type, types.Array) else type.to
    if isinstance(type, Class):
        return type.record.associated_scopes
    return list(_namespace_around(type.info.scope)) if isinstance(type, types.Enumeration) else ()


def associated_scopes(record: Record) -> tuple[Scope, ...]:
    """Where argument-dependent lookup goes: the class, its bases, and the namespaces of those and its arguments."""
    lineage = [each.scope for each in record.lineage()]
    homes = [home for each in lineage for home in _namespace_around(each)]
    homes += (home for each in record.arguments for home in _namespaces_of(each))
    return tuple(dict.fromkeys(lineage + homes))


def _namespaces_of(argument: Entity) -> Iterator[Scope]:
    """Those of a template argument. It need not be a complete class, so it is not instantiated for this."""
    if isinstance(argument, Class) and argument.record.template:
        yield from _namespace_around(argument.record.template.scope)
        for each in argument.record.arguments:
            yield from _namespaces_of(each)
    else:
        yield from _homes(argument)


def _namespace_around(scope: Scope | None) -> Iterator[Scope]:
    while scope and (scope.record or not scope.outline):
        scope = scope.parent
    if scope:
        yield scope
