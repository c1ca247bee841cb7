"""Turns the declarations of one name into the entity that it stands for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import Unsupported
from ..syntax import declarations as syntax
from ..syntax import parser, tree
from . import enums, evaluation, functions, outside, records, resolve, scopes
from .entities import Entity, Namespace, Overloads, Template
from .types import Class, Enumeration, Type, UnknownType

if TYPE_CHECKING:
    from .scopes import Scope

_VECTOR_ATTRIBUTES = frozenset({"vector_size", "__vector_size__", "ext_vector_type"})


def entity(scope: Scope, name: str, declarations: Sequence[syntax.Declaration]) -> Entity | None:
    for each in declarations:
        if isinstance(each, syntax.Outline):
            return Namespace(_namespace(scope, name, each))
        if isinstance(each, syntax.InlineNamespace):
            return Namespace(scope)
    if any(isinstance(each, syntax.FunctionDeclaration) for each in declarations):
        return _overloads(scope, name, declarations)
    templates = [each for each in declarations if isinstance(each, syntax.TemplateDeclaration) and each.template]
    if templates:
        templates.sort(key=lambda each: syntax.pattern_of(each) is not None)
        return Template(scope.prefix + name, templates, scope)
    if len(declarations) > 1 and all(
        isinstance(each, syntax.AliasDeclaration) and not each.is_type for each in declarations
    ):
        merged = _overloads(scope, name, declarations)
        if merged.candidates:
            return merged
    chosen = max(declarations, key=_completeness)
    if isinstance(chosen, syntax.EnumDeclaration) and chosen.name != name:
        enum = defined_type(scope, chosen)
        assert isinstance(enum, Enumeration)
        return enum.info.enumerator(name)
    if isinstance(chosen, (syntax.RecordDeclaration, syntax.EnumDeclaration)):
        return defined_type(scope, chosen)
    if isinstance(chosen, syntax.AliasDeclaration):
        return alias(scope, chosen)
    assert isinstance(chosen, syntax.ObjectDeclaration)
    return object_entity(scope, name, chosen)


def _completeness(declaration: syntax.Declaration) -> int:
    if isinstance(declaration, syntax.RecordDeclaration):
        return 3 if declaration.body else 0
    if isinstance(declaration, syntax.EnumDeclaration):
        return 3 if declaration.enumerators else 0
    return 1 if isinstance(declaration, syntax.ObjectDeclaration) and "extern" in declaration.specifiers else 2


def _namespace(scope: Scope, name: str, outline: syntax.Outline) -> Scope:
    kind = scopes.PreludeScope if isinstance(scope, scopes.PreludeScope) else scopes.Scope
    inner = kind(scope.unit, scope, outline, name)
    twin = scope.twin.find_here(name) if scope.twin else None
    inner.twin = twin.scope if isinstance(twin, Namespace) else None
    return inner


def _overloads(scope: Scope, name: str, declarations: Sequence[syntax.Declaration]) -> Overloads:
    own = [each for each in declarations if isinstance(each, syntax.FunctionDeclaration)]
    candidates = functions.overloads(scope, name, own)
    for each in declarations:
        if isinstance(each, syntax.AliasDeclaration) and isinstance(used := alias(scope, each), Overloads):
            candidates += used.candidates
    return Overloads(name, candidates)


def defined_type(scope: Scope, declaration: syntax.RecordDeclaration | syntax.EnumDeclaration) -> Type:
    """The one type that a definition makes in a scope."""
    if declaration not in scope.types:
        if isinstance(declaration, syntax.EnumDeclaration):
            scope.types[declaration] = Enumeration(enums.EnumInfo(declaration, scope))
        elif declaration.body:
            scope.types[declaration] = records.Record(declaration.name, lambda: (declaration, scope)).type
        elif defined := _nested_class_outside(scope, declaration.name):
            scope.types[declaration] = records.Record(declaration.name, lambda: (defined, scope)).type
        else:
            scope.types[declaration] = UnknownType(declaration.name)
    return scope.types[declaration]


def _nested_class_outside(scope: Scope, name: str) -> syntax.RecordDeclaration | None:
    """`struct A::B { ... };`, which the splitter files under the namespace."""
    around = scope.parent if scope.record else None
    while around and scope.record:
        for each in around.declarations(name):
            if isinstance(each, syntax.RecordDeclaration) and each.body and each.owner == scope.record.declaration.name:
                return each
        around = around.parent
    return None


def alias(scope: Scope, declaration: syntax.AliasDeclaration) -> Entity:
    if declaration.is_type:
        return resolve.type_id(parser.type_id(declaration.target, scope.kind), scope)
    target = parser.expression(declaration.target, scope.kind)
    return resolve.name(target, scope) if isinstance(target, tree.Name) else resolve.entity(target, scope)


def object_entity(scope: Scope, name: str, declaration: syntax.ObjectDeclaration) -> Entity | None:
    """A typedef, a field, or a variable outside any function."""
    specifiers = declaration.specifiers
    if scope.record and specifiers.isdisjoint({"static", "typedef"}):
        return scope.record.layout.fields.get(name)
    parsed = parser.declaration(declaration.tokens, scope.kind)
    declared = next((each for each in parsed.declared if each.declarator.name == name), None)
    if declared is None:
        raise Unsupported(f"the declaration of '{name}'", parsed.span)
    derive = resolve.derive if "__shared__" in specifiers or "typedef" in specifiers else resolve.derive_loosely
    type = derive(resolve.specified(parsed.specifiers, scope), declared.declarator, scope)
    if scope.record and declared.arguments is None and "typedef" not in specifiers:
        declared, scope = _defined_outside(scope, declared)
    if "typedef" not in specifiers:
        return evaluation.variable(scope, type, declared, specifiers)
    if not _VECTOR_ATTRIBUTES.isdisjoint(declaration.tokens.texts):
        return UnknownType(name, f"the vector type '{name}'", is_type=True)
    if isinstance(type, Class) and not type.record.name:
        type.record.name = name
    return type


def _defined_outside(scope: Scope, member: tree.Declared) -> tuple[tree.Declared, Scope]:
    """A static member with the initialiser from `const int A::x = 1;`, if there is one, and the scope of that."""
    assert scope.record
    written = scope.unit.outline.members.get((scope.record.declaration.name, member.declarator.name), ())
    for each in sorted(written, key=lambda each: not any(header.is_empty for header in each.templates)):
        if inner := outside.definition_scope(each, scope):
            return tree.Declared(member.declarator, (parser.expression(each.initializer, inner.kind),)), inner
    return member, scope
