"""What a name can stand for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.structs import Struct, field

from ..syntax import tree
from ..syntax.declarations import TemplateDeclaration, pattern_of
from .types import BOOL, Reference, Type

if TYPE_CHECKING:
    from .functions import Instance, Overload
    from .records import Record
    from .scopes import Scope
    from .specializations import Specialization
    from .templates import TemplateParameter


class Constant(Struct, frozen=True, eq=False):
    """An enumerator, a template's value argument, or a const scalar whose value is known."""

    type: Type
    value: int | float
    is_variable: bool = False  # its name is then a const lvalue

    __ne__ = object.__ne__  # a struct would not derive it from the next

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and (self.value, self.type) == (other.value, other.type)

    def __hash__(self) -> int:
        return hash(self.value)

    def __str__(self) -> str:
        return str(bool(self.value)).lower() if self.type == BOOL else str(self.value)


class FunctionValue(Struct, frozen=True):
    """A function as a template argument, or as the value of a constexpr pointer."""

    instance: Instance

    def __str__(self) -> str:
        return self.instance.name


class Pack(Struct, frozen=True):
    items: tuple[Entity, ...]


class Local(Struct, eq=False):
    """A function's variable or parameter: either an IR variable, or whatever is at an address."""

    type: Type
    variable: ir.Variable | None = None
    address: ir.Expression | None = None
    reference: Reference | None = None  # its declared type, where that is one
    bits: tuple[int, int] | None = None  # where it is a name for a bit field
    is_captured: bool = False  # a member of the lambda whose body names it


class Static(Struct, frozen=True):
    type: Type
    storage: ir.Global

    def __str__(self) -> str:
        return self.storage.name


class Field(Struct, frozen=True):
    name: str
    type: Type
    owner: Record
    offset: int
    bits: tuple[int, int] | None = None  # the lowest bit and the width
    initializer: tree.Declared | None = None
    is_mutable: bool = False
    is_packed: bool = False  # it may lie at an address that its type's alignment forbids


class Overloads(Struct, frozen=True):
    name: str
    candidates: tuple[Overload, ...]
    arguments: tuple[Entity, ...] | None = None  # template arguments that were written out


class Template(Struct, eq=False):
    """Of a class, an alias or a variable, or a concept. The primary declaration comes first."""

    name: str
    declarations: list[TemplateDeclaration]
    scope: Scope
    instances: dict[tuple[Entity, ...], Entity] = field(default_factory=dict)
    parameters: list[TemplateParameter] | None = None  # the primary declaration's, once read
    specializations: dict[object, Specialization | None] = field(default_factory=dict)  # by declaration, once read
    homes: dict[object, Scope] = field(default_factory=dict)  # of the declarations that stand in another scope

    def __str__(self) -> str:
        return self.name

    @property
    def has_primary(self) -> bool:
        return pattern_of(self.declarations[0]) is None


class Namespace(Struct, frozen=True):
    scope: Scope


Entity = Type | Constant | FunctionValue | Pack | Local | Static | Field | Overloads | Template | Namespace
