"""What lowering an expression gives: its C++ type, and where its value is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct

from ..semantics.entities import Overloads
from ..semantics.types import INT, VOID, Reference, Type, dereferenced
from ..syntax import tree

if TYPE_CHECKING:
    from ..semantics.scopes import Scope


@dataclass(slots=True, eq=False, repr=False)
class Operand:
    """Never of a reference type. A class or an array always has an address; a void has nothing."""

    type: Type
    span: Span
    value: ir.Expression | None = None  # beside a place, the value that was just stored there
    address: ir.Expression | None = None
    variable: ir.Variable | None = None  # a place that needs no address yet
    bits: tuple[int, int] | None = None  # of a bit field
    is_temporary: bool = False
    is_expiring: bool = False  # reached through an rvalue reference, as from std::move
    is_unaligned: bool = False  # a member of a packed struct

    @property
    def counting_type(self) -> Type:
        """The type that arithmetic promotes. A narrow bit field counts as an int, whatever it is declared as."""
        return INT if self.bits and self.bits[1] < 32 else self.type

    @property
    def is_lvalue(self) -> bool:
        is_place = self.address is not None or self.variable is not None
        return is_place and not (self.is_temporary or self.is_expiring)


class NamedConstant(Operand):
    """A const variable whose value is known. It gets an address only if one is asked for."""

    __slots__ = ()

    @property
    def is_lvalue(self) -> bool:
        return True


class FunctionSet(Operand):
    """A function's name, before the arguments pick an overload."""

    def __init__(self, overloads: Overloads, span: Span, this: Operand | None = None) -> None:
        super().__init__(VOID, span)
        self.overloads = overloads
        self.this = this
        self.is_qualified = False  # named as `A::f`, which calls that method and no override


class InitList(Operand):
    def __init__(self, items: Sequence[Operand], span: Span, designators: Sequence[str] = ()) -> None:
        super().__init__(VOID, span)
        self.items = items
        self.designators = designators  # for each item, the field that it names, or ""
        self.written: WrittenList | None = None


class WrittenList(Struct, frozen=True):
    """Where the code of a braced list's items lies, so that it can be taken back and lowered item by item."""

    items: Sequence[tuple[tree.Expression, Scope]]
    statements: list[ir.Statement]
    start: int
    end: int
    temporaries: int  # how many there were before it


class StringLiteral(Operand):
    def __init__(self, text: str, type: Type, span: Span, address: ir.Expression) -> None:
        super().__init__(type, span, address=address)
        self.text = text


def stand_in(type: Type, span: Span) -> Operand:
    """An argument that suits a parameter of this type, for when only overload resolution looks at it."""
    is_expiring = isinstance(type, Reference) and type.is_rvalue
    return Operand(dereferenced(type), span, address=ir.Const(Scalar.PTR, 0), is_expiring=is_expiring)
