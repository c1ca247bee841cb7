"""Name lookup. A namespace's or a class's declarations become entities only when their names are looked up."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING

from cuda_lint_ir.structs import replace

from .. import library
from ..errors import Unsupported
from ..syntax import declarations as syntax
from ..syntax import parser
from ..syntax.lookahead import Kind
from ..syntax.stream import Run
from . import declare, resolve
from .entities import Constant, Entity, Local, Namespace, Overloads, Pack, Template
from .types import UNDEDUCED, Class, PackExpansion, Placeholder, Type, UnknownType

if TYPE_CHECKING:
    from .records import Record
    from .unit import Unit


_NO_HORIZON = sys.maxsize


class Scope:
    # Most scopes are those of a block or of template arguments, and keep these defaults.
    record: Record | None = None
    twin: Scope | None = None  # the prelude's namespace of the same name
    used: Sequence[Scope] = ()  # by `using namespace`
    packs: Mapping[str, Pack] = MappingProxyType({})  # those whose names it binds to one element each
    is_open_expansion = False  # it stands for any number of elements of a pack whose length is not known
    _unread_usings: Sequence[Run] = ()
    _is_searching = False

    def __init__(self, unit: Unit, parent: Scope | None, outline: syntax.Outline | None = None, name: str = "") -> None:
        self.unit = unit
        self.parent = parent
        self.outline = outline
        self.name = name
        self.is_pattern: bool = parent is not None and parent.is_pattern  # some names stand for placeholders
        self.horizon: int = parent.horizon if parent else _NO_HORIZON  # the token past which declarations are unseen
        self.names: dict[str, Entity] = {}
        if outline:
            self._unread_usings = outline.used_namespaces

    @cached_property
    def prefix(self) -> str:
        """What qualifies its members' names, such as `std::`."""
        if self.record and self.record.template:
            return f"{self.record.name}::"
        return (self.parent.prefix if self.parent else "") + (f"{self.name}::" if self.name else "")

    @cached_property
    def types(self) -> dict[object, Type]:
        """The classes and enums that are defined here, by declaration."""
        return {}

    def child(self, names: dict[str, Entity] | None = None) -> Scope:
        scope = Scope(self.unit, self)
        if names is not None:
            scope.names = names
        return scope

    @property
    def is_in_function(self) -> bool:
        return self.horizon != _NO_HORIZON

    def enclosing(self) -> Iterator[Scope]:
        """Itself, and then the scopes around it."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def pattern(self, names: dict[str, Entity]) -> Scope:
        scope = self.child(names)
        scope.is_pattern = True
        return scope

    def declarations(self, name: str) -> Sequence[syntax.Declaration]:
        return self.outline.names.get(name, ()) if self.outline else ()

    def find(self, name: str, skips_classes: bool = False) -> Entity | None:
        """Looks an unqualified name up. What C++ would not see from here counts only if there is nothing else."""
        scope: Scope | None = self
        unseen = None
        used: Sequence[Scope] = ()  # by blocks: their names count as those of the namespace that holds them both
        while scope is not None:
            if scope.outline is None:
                if name in scope.names:
                    return scope.names[name]
                used = [*used, *scope.used] if scope.used else used
            elif not (skips_classes and scope.record):
                entity = scope.find_here(name)
                for each in used:
                    if scope.parent is None or scope in each.enclosing():
                        entity = _merge(entity, each.find_here(name))
                if entity is not None and not (scope.parent and scope._is_out_of_sight(name, self.horizon)):
                    return entity
                unseen = unseen or entity
            scope = scope.parent
        return unseen

    def _is_out_of_sight(self, name: str, horizon: int) -> bool:
        if self.record:
            return self.record.declaration.bases is not None and self.record.inherits_dependently(name)
        declarations = self.declarations(name) if horizon != _NO_HORIZON else ()
        return bool(declarations) and syntax.position_of(declarations[0]) >= horizon

    def find_here(self, name: str) -> Entity | None:
        """Looks in this scope, its bases and the namespaces that it uses, and not in those around it."""
        if name in self.names:
            return self.names[name]
        entity = None
        if declarations := self.declarations(name):
            self.names[name] = self._hidden(name, declarations) or UnknownType(name)  # if it mentions itself
            try:
                with self.unit.nesting:
                    entity = declare.entity(self, name, declarations)
            finally:
                del self.names[name]
        elif self.record:
            entity = self.record.inherited(name)
        if entity is None or isinstance(entity, Overloads) or (isinstance(entity, Template) and not entity.has_primary):
            for scope in self._other_scopes():
                entity = _merge(entity, scope._find_once(name))
        if entity is not None and declarations:
            self.names[name] = entity
        return entity

    def _hidden(self, name: str, declarations: Sequence[syntax.Declaration]) -> Entity | None:
        """What the second `A` means in a class's `using A = A<T>;` or `using A = A;`."""
        if not (self.record and self.parent and _declared_kind(name, declarations) is Kind.TYPE):
            return None
        alias = declarations[-1]
        if isinstance(alias, syntax.AliasDeclaration) and alias.target.texts == [name]:
            return self.parent.find(name) or self.record.inherited(name)
        found = self.parent.find(name)
        return found if isinstance(found, Template) else None

    def find_qualifier(self, name: str) -> Entity | None:
        """Looks up the first part of a qualified name. Before a `::`, a value does not hide a type or a namespace."""
        found = self.find(name)
        return self.parent.find_qualifier(name) if isinstance(found, (Constant, Local)) and self.parent else found

    def _find_once(self, name: str) -> Entity | None:
        if self._is_searching:  # namespaces may use each other
            return self.names.get(name) or (self.find_here(name) if self.declarations(name) else None)
        self._is_searching = True
        try:
            return self.find_here(name)
        finally:
            self._is_searching = False

    def _other_scopes(self) -> Sequence[Scope]:
        while self._unread_usings:
            name, *self._unread_usings = self._unread_usings
            self.use_namespace(name)
        return [self.twin, *self.used] if self.twin else self.used

    def use_namespace(self, name: Run) -> None:
        try:
            target = resolve.entity(parser.expression(name, self.kind), self)
        except Unsupported:
            return
        if isinstance(target, Namespace) and target.scope is not self:
            self.used = [*self.used, target.scope]

    def kind(self, path: Sequence[str]) -> Kind:
        """What the parser needs to know of a name. Its declaration is not parsed for this."""
        try:
            if len(path) == 1:
                return self._kind_of(path[0])
            owner = self.find(path[0])
            for name in path[1:-1]:
                owner = owner.scope.find_here(name) if isinstance(owner, Namespace) else None
            if isinstance(owner, Class) and not owner.record.is_dependent:
                return owner.record.scope._kind_here(path[-1]) or Kind.UNKNOWN
            return (owner.scope._kind_here(path[-1]) if isinstance(owner, Namespace) else None) or Kind.UNKNOWN
        except Unsupported:
            return Kind.UNKNOWN

    def _kind_of(self, name: str) -> Kind:
        scope: Scope | None = self
        used: list[Scope] = []
        while scope:
            if (scope.outline or name in scope.names) and (kind := scope._kind_here(name)):
                return kind
            used += () if scope.outline else scope.used
            scope = scope.parent
        return next(filter(None, (each._kind_here(name) for each in used)), Kind.UNKNOWN)

    def _kind_here(self, name: str, depth: int = 0) -> Kind | None:
        if declarations := self.declarations(name):
            return _declared_kind(name, declarations)
        if name in self.names:
            return _entity_kind(self.names[name])
        if depth < _USING_DEPTH and (self.outline or self.used):
            for scope in self._other_scopes():
                if kind := scope._kind_here(name, depth + 1):
                    return kind
        return None


class RootScope(Scope):
    """The global namespace. Most lookups end here, so it also remembers what it found elsewhere or not at all."""

    def __init__(self, unit: Unit, parent: Scope | None, outline: syntax.Outline | None = None, name: str = "") -> None:
        super().__init__(unit, parent, outline, name)
        self._foreign: dict[str, Entity | None] = {}
        self._kinds: dict[str, Kind | None] = {}
        self._reading_usings = 0

    def _other_scopes(self) -> Sequence[Scope]:
        self._reading_usings += 1
        try:
            return super()._other_scopes()
        finally:
            self._reading_usings -= 1

    def find_here(self, name: str) -> Entity | None:
        if name in self._foreign:
            return self._foreign[name]
        found = super().find_here(name)
        if not (name in self.names or self._reading_usings or isinstance(found, UnknownType)):
            self._foreign[name] = found
        return found

    def _kind_here(self, name: str, depth: int = 0) -> Kind | None:
        if depth or self._reading_usings:
            return super()._kind_here(name, depth)
        if name not in self._kinds:
            self._kinds[name] = super()._kind_here(name)
        return self._kinds[name]


class PreludeScope(Scope):
    """One of the prelude's namespaces. Its declarations are spread over headers that are read on demand."""

    def declarations(self, name: str) -> Sequence[syntax.Declaration]:
        return library.declarations(self.prefix, name)

    def find_here(self, name: str) -> Entity | None:
        """A template that is found for the first time takes in the project's specialisations of it."""
        is_new = name not in self.names
        found = super().find_here(name)
        if is_new and isinstance(found, Template):
            for prefix in (self.prefix, f"cuda::{self.prefix}"):
                scope: Scope | None = self.unit.root
                for namespace in prefix.split("::")[:-1]:
                    inner = scope.find_here(namespace) if scope and scope.declarations(namespace) else None
                    scope = inner.scope if isinstance(inner, Namespace) else None
                if scope and scope.declarations(name):
                    scope.find_here(name)
        return found


_USING_DEPTH = 4


def _merge(first: Entity | None, second: Entity | None) -> Entity | None:
    if isinstance(first, Overloads) and isinstance(second, Overloads):
        return replace(first, candidates=tuple(dict.fromkeys(first.candidates + second.candidates)))
    if isinstance(first, Template) and isinstance(second, Template) and not first.has_primary and first is not second:
        # The user's specialisations of one of the library's templates.
        second.declarations += [each for each in first.declarations if each not in second.declarations]
        second.homes |= dict.fromkeys(first.declarations, first.scope)
        return second
    return second if first is None else first


def _declared_kind(name: str, declarations: Sequence[syntax.Declaration]) -> Kind:
    last = declarations[-1]
    if isinstance(last, syntax.FunctionDeclaration):
        functions = (each for each in declarations if isinstance(each, syntax.FunctionDeclaration))
        return Kind.VALUE_TEMPLATE if any(each.templates for each in functions) else Kind.UNKNOWN
    if isinstance(last, syntax.EnumDeclaration):
        return Kind.TYPE if last.name == name else Kind.VALUE
    if isinstance(last, syntax.ObjectDeclaration):
        return Kind.TYPE if "typedef" in last.specifiers else Kind.VALUE_TEMPLATE if last.template else Kind.VALUE
    if isinstance(last, syntax.ConceptDeclaration):
        return Kind.VALUE_TEMPLATE
    if isinstance(last, (syntax.Outline, syntax.InlineNamespace)) or (
        isinstance(last, syntax.AliasDeclaration) and not last.is_type
    ):
        return Kind.UNKNOWN
    return Kind.TYPE_TEMPLATE if last.template else Kind.TYPE


def _entity_kind(entity: Entity) -> Kind:
    if isinstance(entity, Pack):
        return _entity_kind(entity.items[0]) if entity.items else Kind.UNKNOWN
    if isinstance(entity, PackExpansion):
        return _entity_kind(entity.pattern)
    if isinstance(entity, UnknownType) and entity.is_type:
        return Kind.TYPE
    if isinstance(entity, (UnknownType, Namespace)) or entity is UNDEDUCED:
        return Kind.UNKNOWN
    if isinstance(entity, Type):
        return Kind.VALUE if isinstance(entity, Placeholder) and entity.is_value else Kind.TYPE
    if isinstance(entity, Template):
        return _declared_kind(entity.name, entity.declarations)
    return Kind.VALUE_TEMPLATE if isinstance(entity, Overloads) else Kind.VALUE
