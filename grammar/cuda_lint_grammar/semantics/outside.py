"""Matches the members that are defined outside their class or namespace, as `A<T>::f`, to where they belong."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import Unsupported
from ..syntax import declarations as syntax
from ..syntax import parser
from . import resolve, templates, types

if TYPE_CHECKING:
    from .records import Record
    from .scopes import Scope


def templated_classes(scope: Scope) -> list[Record]:
    """The classes around a member, outermost first, that each need a `template <...>` on a definition outside."""
    records = (each.record for each in scope.enclosing() if each.record and each.record.template)
    return [each for each in records if each.declaration.template and not each.declaration.template.is_empty][::-1]


def definition_scope(declaration: syntax.FunctionDeclaration | syntax.MemberDefinition, scope: Scope) -> Scope | None:
    """The scope in which to read a definition outside its class.

    For `template <class U> void A<U>::f()`, the class's scope with U bound. None if it is of another A.
    """
    assert declaration.qualifier
    if not any(each.outline is declaration.home for each in scope.enclosing()):
        return None
    if scope.record is None:
        return scope
    try:
        inner = scope
        for header, record in zip(declaration.templates, templated_classes(scope), strict=False):
            assert record.scope.parent
            own = record.scope.parent.names.values()
            renamed = {each.name: value for each, value in zip(templates.parameters(header, inner), own, strict=False)}
            inner = inner.child(renamed)
        owner = resolve.entity(parser.expression(declaration.qualifier, inner.kind), inner)
    except Unsupported:
        return None
    return inner if owner == scope.record.type or isinstance(owner, types.UnknownType) else None
