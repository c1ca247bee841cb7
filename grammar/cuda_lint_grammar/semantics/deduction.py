"""Deduces template arguments by matching a pattern, which holds placeholders, against a type or a constant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cuda_lint_ir.structs import replace

from .entities import Constant, Entity, Pack
from .types import (
    SIZE,
    UNDEDUCED,
    Array,
    Class,
    PackExpansion,
    Placeholder,
    Pointer,
    Reference,
    Signature,
    Type,
    UnknownType,
    decayed,
    innermost,
)

Deduced = dict[str, Entity]
_COMPOUND = frozenset({Pointer, Reference, Array, Signature, Pack})


class Matcher:
    """Collects in `deduced` the arguments that make patterns equal to what they are matched against."""

    __slots__ = ("deduced", "forgives_unknown")

    def __init__(self, deduced: Deduced | None = None, forgives_unknown: bool = False) -> None:
        self.deduced: Deduced = {} if deduced is None else deduced
        self.forgives_unknown = forgives_unknown  # an undeclared type fits any pattern

    def match(self, pattern: Entity, actual: Entity, is_loose: bool = False) -> bool:
        """A loose match is that of a call: the pattern may add qualifiers, or be a base class."""
        if type(pattern) is Placeholder:
            return pattern.name == UNDEDUCED.name or self._placeholder(pattern, actual, is_loose)
        if self.forgives_unknown and UnknownType in (type(actual), type(pattern)):
            for each in placeholders(pattern):
                self.deduced.setdefault(each.name, Pack((actual,)) if each.is_pack else actual)
            return True
        if not isinstance(pattern, Type) or not isinstance(actual, Type):
            return _is_same(pattern, actual)
        if type(pattern) is not type(actual) or (pattern.cv != actual.cv and not is_loose):
            return False
        if isinstance(pattern, Class) and isinstance(actual, Class):
            return self._class(pattern, actual, is_loose)
        if isinstance(pattern, Pointer) and isinstance(actual, Pointer):
            return self.match(pattern.to, actual.to, is_loose)
        if isinstance(pattern, Reference) and isinstance(actual, Reference):
            return pattern.is_rvalue == actual.is_rvalue and self.match(pattern.to, actual.to)
        if isinstance(pattern, Array) and isinstance(actual, Array):
            return self._length(pattern, actual, is_loose) and self.match(pattern.element, actual.element, is_loose)
        if isinstance(pattern, Signature) and isinstance(actual, Signature):
            return self.match(pattern.result, actual.result) and self.match_all(pattern.parameters, actual.parameters)
        return pattern.plain == actual.plain

    def match_all(self, patterns: Sequence[Entity], actuals: Sequence[Entity]) -> bool:
        for at, pattern in enumerate(patterns):
            if type(pattern) is PackExpansion:
                return at + 1 < len(patterns) or self._expansion(pattern, actuals[at:])
            if at == len(actuals) or type(actuals[at]) is PackExpansion or not self.match(pattern, actuals[at]):
                return False
        return len(actuals) == len(patterns) or type(actuals[len(patterns)]) is PackExpansion

    def match_argument(self, parameter: Type, argument: Type, is_lvalue: bool) -> bool:
        """Matches as for a call, or for the initialiser of an `auto` variable."""
        if not isinstance(parameter, Reference):
            return self.match(parameter.plain, decayed(argument), is_loose=True)
        forwards = parameter.is_rvalue and isinstance(parameter.to, Placeholder) and not parameter.to.cv
        return self.match(parameter.to, Reference(argument) if forwards and is_lvalue else argument, is_loose=True)

    def gather(self, expansion: PackExpansion, rows: Sequence[Deduced]) -> bool:
        """Joins what each element of a pack has deduced by itself."""
        for each in placeholders(expansion.pattern):
            found = [row[each.name] for row in rows if each.name in row]
            if len(found) == len(rows) and not all(
                self._record(each.name, value) for value in ([Pack(tuple(found))] if each.is_pack else found)
            ):
                return False
        return True

    def _expansion(self, expansion: PackExpansion, actuals: Sequence[Entity]) -> bool:
        pattern = expansion.pattern
        if type(pattern) is Placeholder and pattern.is_pack and not pattern.cv and pattern.arguments is None:
            return self._record(pattern.name, Pack(tuple(actuals)))
        rows = [Matcher(None, self.forgives_unknown) for _ in actuals]
        items = (each.pattern if type(each) is PackExpansion else each for each in actuals)
        fits = all(row.match(pattern, each) for row, each in zip(rows, items, strict=True))
        return fits and self.gather(expansion, [row.deduced for row in rows])

    def _placeholder(self, pattern: Placeholder, actual: Entity, is_loose: bool) -> bool:
        if pattern.arguments is not None:
            if not (isinstance(actual, Class) and actual.record.template):
                return self.forgives_unknown and isinstance(actual, UnknownType)
            given = actual.record.arguments
            if not any(type(each) is PackExpansion for each in pattern.arguments):
                given = given[: len(pattern.arguments)]  # the rest may be the template's defaults
            return self._record(pattern.name, actual.record.template) and self.match_all(pattern.arguments, given)
        if pattern.cv and isinstance(actual, Type):
            if pattern.cv & ~innermost(actual).cv and not is_loose:
                return False
            actual = _without(actual, pattern.cv)
        return self._record(pattern.name, actual)

    def _record(self, name: str, actual: Entity) -> bool:
        earlier = self.deduced.setdefault(name, actual)
        if earlier is actual or _is_same(earlier, actual):
            return True
        if self.forgives_unknown and holds_unknown(earlier):
            self.deduced[name] = actual
            return True
        return self.forgives_unknown and holds_unknown(actual)

    def _length(self, pattern: Array, actual: Array, is_loose: bool) -> bool:
        if isinstance(pattern.length, Placeholder) and actual.length is not None:
            length = actual.length
            return self.match(pattern.length, Constant(SIZE, length) if isinstance(length, int) else length)
        return pattern.length == actual.length or (is_loose and None in (pattern.length, actual.length))

    def _class(self, pattern: Class, actual: Class, is_loose: bool) -> bool:
        wanted = pattern.record
        if wanted is actual.record and not wanted.is_dependent:
            return True
        if wanted.template is None or not (wanted.is_dependent or self.forgives_unknown):
            return False
        before = dict(self.deduced) if is_loose else {}
        if actual.record.template is wanted.template and self.match_all(wanted.arguments, actual.record.arguments):
            return True
        for base in actual.record.lineage()[1:] if is_loose else ():
            if base.template is wanted.template:
                self.deduced.clear()
                self.deduced |= before
                if self.match_all(wanted.arguments, base.arguments):
                    return True
        return False


def _is_same(one: Entity, other: Entity) -> bool:
    """Constants compare by value, since one from an array's length has yet to get its parameter's type."""
    if type(one) is Constant and type(other) is Constant:
        return one.value == other.value
    return one == other


def _without(type: Type, cv: int) -> Type:
    if isinstance(type, Array):
        return Array(_without(type.element, cv), type.length)
    return type.with_cv(type.cv & ~cv) if type.cv & cv else type


def _inner(entity: Entity) -> Sequence[Entity]:
    if isinstance(entity, (Pointer, Reference)):
        return (entity.to,)
    if isinstance(entity, Array):
        return (entity.element, entity.length) if isinstance(entity.length, Placeholder) else (entity.element,)
    if isinstance(entity, Signature):
        return (entity.result, *entity.parameters)
    if isinstance(entity, Pack):
        return entity.items
    return ()


def placeholders(entity: Entity) -> Iterator[Placeholder]:
    """Those that a match can deduce."""
    if isinstance(entity, Placeholder) and entity.name != UNDEDUCED.name:
        yield entity
    if isinstance(entity, Class):
        inner = entity.record.arguments if entity.record.is_dependent else ()
    else:
        inner = (entity.pattern,) if isinstance(entity, PackExpansion) else tuple(_inner(entity))
    for each in inner:
        yield from placeholders(each)


def is_dependent(entity: Entity) -> bool:
    """Whether it holds a placeholder."""
    if type(entity) is Class:
        return entity.record.is_dependent
    if type(entity) in _COMPOUND:
        return any(map(is_dependent, _inner(entity)))
    return type(entity) is Placeholder or type(entity) is PackExpansion


def holds_unknown(entity: Entity) -> bool:
    """Whether it is, or is made of, a type or a value that could not be worked out."""
    if type(entity) is Class:
        return entity.record.has_unknown_argument
    return any(map(holds_unknown, _inner(entity))) if type(entity) in _COMPOUND else type(entity) is UnknownType


def first_unknown(entities: Sequence[Entity]) -> Type:
    """The first unknown part of the entities, of which one `holds_unknown`."""
    found = next(filter(holds_unknown, entities))
    if isinstance(found, UnknownType):
        return found
    return first_unknown(found.record.arguments if isinstance(found, Class) else _inner(found))


def substituted(pattern: Type, deduced: Deduced) -> Type:
    """The type of an `auto` variable, from its pattern."""
    if isinstance(pattern, Placeholder):
        found = deduced.get(pattern.name)
        return found.qualified(pattern.cv) if isinstance(found, Type) else UnknownType(pattern.name)
    if isinstance(pattern, (Pointer, Reference)):
        inner = substituted(pattern.to, deduced)
        return inner if isinstance(inner, Reference) else replace(pattern, to=inner)
    return pattern
