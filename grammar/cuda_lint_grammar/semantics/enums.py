"""Enumerations."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from cuda_lint_ir.scalars import Scalar

from ..preprocess import literals
from ..syntax import parser
from ..syntax.declarations import EnumDeclaration
from ..syntax.stream import Run
from . import evaluation, layouts, resolve
from .entities import Constant, Entity
from .types import INT, LONG, OF_SCALAR, UNSIGNED, Arithmetic, Enumeration, Type, UnknownType

if TYPE_CHECKING:
    from .scopes import Scope


_WIDE_WORDS = frozenset({"long", "unsigned", "size_t", "int64_t", "uint64_t", "uint32_t"})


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
        """Its integer type. While its enumerators are being read, each counts as an int unless a type is stated."""
        return INT if self._is_reading and not self.declaration.base else self._settled_type

    @cached_property
    def _settled_type(self) -> Arithmetic:
        if self.declaration.base:
            base = resolve.type_id(parser.type_id(self.declaration.base, self.scope.kind), self.scope)
            return base if isinstance(base, Arithmetic) else INT
        is_packed = layouts.is_packed(self.declaration.attributes)
        if self.declaration.is_scoped or not (is_packed or self._has_wide_literal):
            return INT
        was_reading, self._is_reading = self._is_reading, True
        values = self._values()
        self._is_reading = was_reading
        is_signed = any(each < 0 for each in values)
        narrow = (Scalar.I8, Scalar.I16) if is_signed else (Scalar.U8, Scalar.U16)
        ladder = [*(narrow if is_packed else ()), Scalar.I32, Scalar.U32, Scalar.I64 if is_signed else Scalar.U64]
        found = OF_SCALAR[next((each for each in ladder if list(map(each.wrap, values)) == values), Scalar.I64)]
        assert isinstance(found, Arithmetic)
        return found

    def _values(self) -> list[int]:
        found = map(self.enumerator, self.declaration.enumerators)
        return [int(each.value) for each in found if isinstance(each, Constant)]

    @cached_property
    def _has_wide_literal(self) -> bool:
        """Without one an int will do, and a long list need not be worked out."""
        runs = filter(None, self.declaration.enumerators.values())
        texts = [word for run in runs for word in run.texts]
        words = (word for word in texts if word[:1].isdigit())
        return not _WIDE_WORDS.isdisjoint(texts) or any(
            found and (found[1] or found[0] >= 2**31) for found in map(literals.integer, words)
        )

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
        found = self._known.get(name)
        is_wide = isinstance(found, Constant) and not isinstance(found.type, Enumeration) and not self._is_reading
        return Constant(Enumeration(self), found.value) if is_wide and isinstance(found, Constant) else found

    def _evaluate(self, expression: Run) -> Entity | None:
        was_reading, self._is_reading = self._is_reading, True
        try:
            return evaluation.constant(parser.expression(expression, self.scope.kind), self.scope)
        finally:
            self._is_reading = was_reading

    def _type_of(self, value: int) -> Type:
        if (self._settled_type if self.declaration.base else INT).scalar.wrap(value) == value:
            return Enumeration(self)
        return UNSIGNED if 0 <= value < 2**32 else LONG
