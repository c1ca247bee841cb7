"""Enumerations."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from ..lowering import constants
from ..preprocess import literals
from ..syntax import parser
from ..syntax.declarations import EnumDeclaration
from ..syntax.stream import Run
from . import resolve
from .entities import Constant, Entity
from .types import INT, LONG, UNSIGNED, Arithmetic, Enumeration, Type, UnknownType

if TYPE_CHECKING:
    from .scopes import Scope


class EnumInfo:
    def __init__(self, declaration: EnumDeclaration, scope: Scope) -> None:
        self.declaration = declaration
        self._known: dict[str, Entity] = {}
        self.scope = scope.child(self._known)
        self._unread = list(reversed(declaration.enumerators.items()))
        self._next: int | None = 0
        self._is_reading = False

    @property
    def underlying(self) -> Arithmetic:
        """While its enumerators are being read, each counts as an int unless a type is stated."""
        return INT if self._is_reading and not self.declaration.base else self._settled_type

    @cached_property
    def _settled_type(self) -> Arithmetic:
        if self.declaration.base:
            base = resolve.type_id(parser.type_id(self.declaration.base, self.scope.kind), self.scope)
            return base if isinstance(base, Arithmetic) else INT
        if self.declaration.is_scoped or not self._has_wide_literal:
            return INT
        values = self._values()
        return next((each for each in (INT, UNSIGNED) if list(map(each.scalar.wrap, values)) == values), LONG)

    def _values(self) -> list[int]:
        found = map(self.enumerator, self.declaration.enumerators)
        return [int(each.value) for each in found if isinstance(each, Constant)]

    @cached_property
    def _has_wide_literal(self) -> bool:
        """Without one an int will do, and a long list need not be worked out."""
        runs = filter(None, self.declaration.enumerators.values())
        words = (word for run in runs for word in run.texts if word[:1].isdigit())
        return any(found and (found[1] or found[0] >= 2**31) for found in map(literals.integer, words))

    @cached_property
    def is_signed(self) -> bool:
        """As a bit field. With no stated type, that takes a negative enumerator."""
        if self.declaration.base or self.declaration.is_scoped:
            return self.underlying.scalar.is_signed
        return any(each < 0 for each in self._values())

    def enumerator(self, name: str) -> Entity | None:
        """Values are worked out in order, and only as far as they are asked for."""
        while name not in self._known and name in self.declaration.enumerators and self._unread:
            current, expression = self._unread.pop()
            if expression:
                value = self._evaluate(expression)
                self._next = int(value.value) if isinstance(value, Constant) else None
            if self._next is None:
                self._known[current] = UnknownType(current)
            else:
                self._known[current] = Constant(self._type_of(self._next), self._next)
                self._next += 1
        return self._known.get(name)

    def _evaluate(self, expression: Run) -> Entity | None:
        was_reading, self._is_reading = self._is_reading, True
        try:
            return constants.evaluate(parser.expression(expression, self.scope.kind), self.scope)
        finally:
            self._is_reading = was_reading

    def _type_of(self, value: int) -> Type:
        if (self._settled_type if self.declaration.base else INT).scalar.wrap(value) == value:
            return Enumeration(self)
        return UNSIGNED if 0 <= value < 2**32 else LONG
