"""Classes, structs and unions. A class is instantiated, and laid out, only when that is needed."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from ..errors import Unsupported
from ..syntax import declarations as syntax
from ..syntax import parser, splitter
from . import deduction, layouts, lookup, resolve, scopes, special_members, templates
from .entities import Entity, Field, Overloads, Template
from .types import Class, Type, UnknownType, innermost

if TYPE_CHECKING:
    from .functions import Instance
    from .scopes import Scope

Definition = tuple[syntax.RecordDeclaration, "Scope"]


class Record:
    def __init__(
        self,
        name: str | None,  # None for a template's instance, which spells its name when it is asked for
        define: Callable[[], Definition],
        template: Template | None = None,
        arguments: tuple[Entity, ...] = (),
    ) -> None:
        if name is not None:
            self.name = name
        self.template = template
        self.arguments = arguments
        self.is_dependent = any(map(deduction.is_dependent, arguments))
        self.has_unknown_argument = any(map(deduction.holds_unknown, arguments))
        self.type = Class(self)
        self.captures: list[Field] | None = None  # a lambda's; a reference field is a capture by reference
        self.maker: Instance | None = None  # the function that a lambda is written in
        self._define = define
        self._base_types: list[Type] | None = None
        self._bases: list[Record] = []
        self._is_laying_out = False

    @cached_property
    def name(self) -> str:
        assert self.template
        return templates.spelled(self.template.name, self.arguments)

    @cached_property
    def _definition(self) -> Definition:
        return self._define()

    @property
    def declaration(self) -> syntax.RecordDeclaration:
        return self._definition[0]

    @cached_property
    def scope(self) -> Scope:
        declaration, outer = self._definition
        members = splitter.outline(declaration.body, declaration) if declaration.body else syntax.Outline()
        scope = scopes.Scope(outer.unit, outer, members, self.name.rpartition("::")[2] if not self.template else "")
        scope.record = self
        if declaration.name:
            scope.names[declaration.name] = self.type
        return scope

    @property
    def base_types(self) -> list[Type]:
        return self._read_bases() if self._base_types is None else self._base_types

    @property
    def bases(self) -> list[Record]:
        if self._base_types is None:
            self._read_bases()
        return self._bases

    def _read_bases(self) -> list[Type]:
        self._base_types = found = []  # what a base's own template arguments see
        declaration, outer = self._definition
        for item in declaration.base_specifiers:
            try:
                with outer.unit.nesting:
                    named = resolve.arguments(parser.arguments(item, outer.kind), outer)
                    found += [each for each in named if isinstance(each, Type) and self._may_derive(each)]
            except Unsupported:
                found.append(UnknownType("".join(item.texts)))
            self._bases = [each.record for each in found if isinstance(each, Class)]
        return found

    def _may_derive(self, base: Type) -> bool:
        return not isinstance(base, Class) or self not in base.record.lineage()

    def lineage(self) -> list[Record]:
        """Itself and its bases, each once."""
        found = [self]
        for record in found if not self.is_dependent else ():
            for base in record.bases:
                if base not in found:
                    found.append(base)
        return found

    @property
    def is_open(self) -> bool:
        """It may have members that we cannot see."""
        return self.has_unknown_base or any(each.declaration.span.source.is_library for each in self.lineage())

    @property
    def has_unknown_base(self) -> bool:
        return any(each._is_defined_out_of_sight or len(each.bases) < len(each.base_types) for each in self.lineage())

    @property
    def _is_defined_out_of_sight(self) -> bool:
        """It has no body, and is no template that only its specialisations are meant to define."""
        if self.declaration.body is not None or self.captures is not None:
            return False
        is_specialized = self.template is not None and any(map(syntax.pattern_of, self.template.declarations))
        return not is_specialized or self.has_unknown_argument

    def inherited(self, name: str) -> Entity | None:
        """A member of a base or of an anonymous union."""
        if name in self._words_of_anonymous_members and not self._is_laying_out and name in self.layout.fields:
            return self.layout.fields[name]
        if name in (syntax.CONSTRUCTOR, syntax.DESTRUCTOR, "operator="):
            return None
        if len(bases := self.bases) < 2:
            return bases[0].scope.find_here(name) if bases else None
        found = [each for base in bases if (each := base.scope.find_here(name)) is not None]
        sets = [each for each in found if isinstance(each, Overloads)]
        if len(sets) == len(found) > 1:  # valid code has a `using` for each of them
            return Overloads(name, tuple(dict.fromkeys(each for overloads in sets for each in overloads.candidates)))
        return found[0] if found else None

    def inherits_dependently(self, name: str) -> bool:
        """Whether the name is only that of a member of a base that depends on a template parameter.

        An unqualified name does not look there, so a function of that name outside the class comes first.
        """
        return (
            name != self.declaration.name
            and not self.scope.declarations(name)
            and self._has_only_dependent_bases
            and name not in self._words_of_anonymous_members
        )

    @cached_property
    def _has_only_dependent_bases(self) -> bool:
        declaration, around = self._definition
        parameters: set[str] = set()
        while around.parent:
            parameters.update(() if around.outline else around.names)
            if around.record and around.record.template and around.outline:  # its nested classes are dependent too
                members = around.outline.names.items()
                parameters.update(name for name, held in members if any(map(_is_class, held)))
            around = around.parent
        bases = [] if declaration.span.source.is_library else declaration.base_specifiers
        return bool(bases) and not any(parameters.isdisjoint(each.texts) for each in bases)

    @property
    def _words_of_anonymous_members(self) -> set[str]:
        assert self.scope.outline
        return self.scope.outline.words_of_anonymous_members

    @cached_property
    def layout(self) -> layouts.Layout:
        if self._is_laying_out:
            raise Unsupported(f"the layout of '{self.name}', which depends on itself")
        self._is_laying_out = True
        try:
            with self.scope.unit.nesting:
                return layouts.lay_out(self)
        finally:
            self._is_laying_out = False

    @cached_property
    def is_polymorphic(self) -> bool:
        """Whether it or a base has a virtual method."""
        body = self.declaration.body
        if body and "virtual" in body.texts:
            assert self.scope.outline
            members = (each for named in self.scope.outline.names.values() for each in named)
            if any(isinstance(each, syntax.FunctionDeclaration) and "virtual" in each.specifiers for each in members):
                return True
        return any(each.is_polymorphic for each in self.bases)

    @cached_property
    def associated_scopes(self) -> tuple[Scope, ...]:
        return lookup.associated_scopes(self)

    def offset_of(self, base: Record) -> int | None:
        if base is self:
            return 0
        for direct in self.bases:
            if (inner := direct.offset_of(base)) is not None:
                return self.layout.base_offsets[direct] + inner
        return None

    def methods(self, name: str) -> Overloads | None:
        found = self.scope.find_here(name)
        return found if isinstance(found, Overloads) and found.candidates else None

    @cached_property
    def constructors(self) -> Overloads | None:
        """Its constructors. Those with code of their own, inherited ones included."""
        declarations = self.scope.declarations(syntax.CONSTRUCTOR)
        own = (
            self.methods(syntax.CONSTRUCTOR)
            if any(isinstance(d, syntax.FunctionDeclaration) for d in declarations)
            else None
        )
        candidates = [each for each in own.candidates if not each.is_defaulted] if own else []
        if any(isinstance(each, syntax.AliasDeclaration) for each in declarations):
            candidates += [each for base in self.bases if base.constructors for each in base.constructors.candidates]
        return Overloads(self.name, tuple(candidates)) if candidates else None

    def _member_records(self) -> list[Record]:
        members = (innermost(each.type) for each in self.layout.ordered)
        return self.bases + [each.record for each in members if isinstance(each, Class)]

    @cached_property
    def has_packed_member(self) -> bool:
        own = any(each.is_packed for each in self.layout.ordered) or self.declaration.packing is not None
        return own or any(each.has_packed_member for each in self._member_records())

    @cached_property
    def needs_construction(self) -> bool:
        """Whether default construction does anything. Declaring one with no initialiser runs some code."""
        constructors = self.constructors.candidates if self.constructors else ()
        if (
            self.is_polymorphic
            or any(each.least_arguments == 0 for each in constructors)
            or any(each.initializer for each in self.layout.ordered)
        ):
            return True
        return self.declaration.key != "union" and any(each.needs_construction for each in self._member_records())

    @cached_property
    def copies_by_code(self) -> bool:
        """Whether its implicit copy has to run code. A base or a member has a copy or move constructor of its own."""
        return self.is_polymorphic or any(each.is_copied_by_code for each in self._member_records())

    @cached_property
    def is_copied_by_code(self) -> bool:
        return self.copies_by_code or special_members.has_code(self, syntax.CONSTRUCTOR)

    @cached_property
    def assigns_by_code(self) -> bool:
        """A base or a member has a copy or move assignment of its own."""
        members = self._member_records()
        return self.is_polymorphic or any(
            each.assigns_by_code or special_members.has_code(each, "operator=") for each in members
        )

    @cached_property
    def needs_destruction(self) -> bool:
        destructors = self.methods(syntax.DESTRUCTOR)
        has_code = destructors is not None and not all(each.is_defaulted for each in destructors.candidates)
        return has_code or (
            (self.declaration.key != "union") and any(each.needs_destruction for each in self._member_records())
        )


def _is_class(declaration: syntax.Declaration) -> bool:
    return isinstance(declaration, syntax.RecordDeclaration)
