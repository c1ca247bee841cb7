"""Finds what stands in one reading for a template argument of another. It goes by qualified names."""

from __future__ import annotations

from collections.abc import Iterable

from cuda_lint_ir.structs import replace

from ..errors import Unsupported
from ..semantics import overloading, templates, types
from ..semantics.entities import Constant, Entity, FunctionValue, Namespace, Overloads, Template
from ..semantics.scopes import Scope
from ..semantics.types import Array, Class, Enumeration, Pointer, Reference, Signature, Type
from ..semantics.unit import Unit


class Counterparts:
    """Raises `Unsupported` for what has no name outside a function, such as a lambda, or is not declared here."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._classes: dict[Type, Type] = {}

    def of(self, foreign: Iterable[Entity]) -> tuple[Entity, ...]:
        return tuple(map(self._entity, foreign))

    def _entity(self, foreign: Entity) -> Entity:
        match foreign:
            case Type():
                return self._type(foreign)
            case Constant():
                return Constant(self._type(foreign.type), foreign.value)
            case Template():
                return self._member(foreign.scope, foreign.name.rpartition("::")[2])
            case FunctionValue(instance):
                found = self._member(instance.overload.scope, instance.declaration.name)
                if isinstance(found, Overloads):
                    named = replace(found, arguments=self.of(instance.arguments) or None)
                    if own := overloading.only_instance(named):
                        return FunctionValue(own)
        raise _missing(foreign)

    def _type(self, foreign: Type) -> Type:
        match foreign:
            case Pointer() | Reference():
                return replace(foreign, to=self._type(foreign.to))
            case Array():
                return replace(foreign, element=self._type(foreign.element))
            case Signature():
                return Signature(self._type(foreign.result), tuple(map(self._type, foreign.parameters)))
            case Class() | Enumeration():
                if foreign.plain not in self._classes:
                    self._classes[foreign.plain] = self._named(foreign)
                return self._classes[foreign.plain].qualified(foreign.cv)
        return foreign

    def _named(self, foreign: Class | Enumeration) -> Type:
        if isinstance(foreign, Enumeration):
            found = self._member(foreign.info.scope.parent, foreign.info.declaration.name)
        elif not foreign.record.template:
            found = self._member(foreign.record.scope.parent, foreign.record.name)
        elif isinstance(found := self._entity(foreign.record.template), Template):
            found = templates.instantiate(found, self.of(foreign.record.arguments))
        if not isinstance(found, Type) or types.is_unknown(found):
            raise _missing(foreign)
        return found

    def _member(self, foreign: Scope | None, name: str) -> Entity:
        if not (foreign and foreign.outline and name) or (found := self._scope(foreign).find_here(name)) is None:
            raise _missing(name)
        return found

    def _scope(self, foreign: Scope) -> Scope:
        if foreign.parent is None:
            return self._unit.prelude if foreign is foreign.unit.prelude else self._unit.root
        found = self._type(foreign.record.type) if foreign.record else self._member(foreign.parent, foreign.name)
        if not isinstance(found, Namespace | Class):
            raise _missing(foreign.name)
        return found.scope if isinstance(found, Namespace) else found.record.scope


def _missing(foreign: object) -> Unsupported:
    return Unsupported(f"'{foreign}', which has no name here")
