"""Finds the project's classes that could be a template's argument, by the members that the template uses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, NamedTuple

from ..errors import Unsupported
from ..semantics import templates
from ..semantics.entities import Entity, Namespace, Template
from ..semantics.types import Class, UnknownType
from ..syntax import declarations as syntax
from ..syntax import splitter
from . import template_arguments

if TYPE_CHECKING:
    from ..semantics.scopes import Scope

_LEAST_SHARE = 0.75  # of the members, since some may be used only under an `if constexpr`
_MOST_CANDIDATES = 2


class _Written(NamedTuple):
    namespaces: tuple[str, ...]
    declaration: syntax.RecordDeclaration


def find(scope: Scope, parameter: str, members: Set[str], chosen: Mapping[str, Entity]) -> Iterator[Entity]:
    """The best matches. A template takes its arguments from `chosen` where the names agree, and guesses the rest."""
    classes = list(_classes(scope.unit.outline, ())) if members else []
    by_name = {each.declaration.name: each.declaration for each in classes}
    counted = [(len(members & _members(each.declaration, by_name)), each) for each in classes]
    fitting = [(count, each) for count, each in counted if count >= _LEAST_SHARE * len(members)]
    fitting.sort(key=lambda pair: (-pair[0], -SequenceMatcher(None, parameter, pair[1].declaration.name).ratio()))
    for _, written in fitting[:_MOST_CANDIDATES]:
        with suppress(Unsupported):
            if isinstance(found := _instance(scope.unit.root, written, chosen), Class):
                yield found


def _classes(outline: syntax.Outline, namespaces: tuple[str, ...]) -> Iterator[_Written]:
    for name, declarations in outline.names.items():
        for each in declarations:
            if isinstance(each, syntax.Outline):
                yield from _classes(each, (*namespaces, name))
            elif isinstance(each, syntax.RecordDeclaration) and each.body and not each.arguments:
                yield _Written(namespaces, each)


def _members(declaration: syntax.RecordDeclaration, by_name: Mapping[str, syntax.RecordDeclaration]) -> set[str]:
    """Its own, and those of its direct bases."""
    bases = [by_name.get(splitter.last_name(each)) for each in declaration.bases.items()] if declaration.bases else []
    return {
        name for each in (declaration, *bases) if each and each.body for name in splitter.outline(each.body, each).names
    }


def _instance(scope: Scope, written: _Written, chosen: Mapping[str, Entity]) -> Entity | None:
    for name in written.namespaces:
        inner = scope.find_here(name)
        scope = inner.scope if isinstance(inner, Namespace) else scope
    found = scope.find_here(written.declaration.name)
    if not isinstance(found, Template):
        return found
    bound = found.scope.child()
    for each in templates.primary_parameters(found):
        if not (each.default or each.is_pack):
            given = chosen.get(each.name.rstrip("_"))
            is_usable = given is not None and not isinstance(given, UnknownType)
            bound.names[each.name] = given if given and is_usable else template_arguments.by_name(each, bound)
    return templates.instantiate(found, templates.flattened(bound))
