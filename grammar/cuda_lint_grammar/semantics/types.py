"""C++ types, and their layout on a 64-bit Linux target."""

from __future__ import annotations

from functools import cache, cached_property
from typing import TYPE_CHECKING

from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, Shape
from cuda_lint_ir.structs import Struct, replace

if TYPE_CHECKING:
    from .entities import Entity, Template
    from .enums import EnumInfo
    from .records import Record

CONST, VOLATILE = 1, 2


class Type(Struct, frozen=True, eq=False, kw_only=True, dict=True, cache_hash=True):
    cv: int = 0

    @property
    def plain(self) -> Type:
        return self.with_cv(0) if self.cv else self

    def qualified(self, cv: int) -> Type:
        return self.with_cv(self.cv | cv) if cv & ~self.cv else self

    def with_cv(self, cv: int) -> Type:
        variants = self._variants
        if cv not in variants:
            vars(variants.setdefault(cv, replace(self, cv=cv)))["_variants"] = variants
        return variants[cv]

    @cached_property
    def _variants(self) -> dict[int, Type]:
        """The type with other qualifiers. By their qualifiers. They all share this table."""
        return {self.cv: self}

    def __str__(self) -> str:
        return "const " * (self.cv & CONST) + "volatile " * bool(self.cv & VOLATILE) + self.spelling()

    def spelling(self) -> str:
        raise NotImplementedError


class Arithmetic(Type, frozen=True):
    """Each is made once, below, so they compare by identity."""

    name: str
    scalar: Scalar

    def spelling(self) -> str:
        return self.name


class Void(Type, frozen=True):
    def spelling(self) -> str:
        return "void"


class Pointer(Type, frozen=True, eq=True):
    to: Type

    def __str__(self) -> str:
        return f"{self.to}*"

    def spelling(self) -> str:
        return str(self)


class Reference(Type, frozen=True, eq=True):
    to: Type
    is_rvalue: bool = False

    def qualified(self, cv: int) -> Type:
        return self

    def spelling(self) -> str:
        return f"{self.to}{'&&' if self.is_rvalue else '&'}"


class Array(Type, frozen=True, eq=True):
    """Its qualifiers are those of its elements."""

    element: Type
    length: int | Placeholder | None

    def qualified(self, cv: int) -> Type:
        return Array(self.element.qualified(cv), self.length) if cv else self

    def spelling(self) -> str:
        return f"{self.element}[{self.length or ''}]"


class Class(Type, frozen=True, eq=True):
    record: Record

    def spelling(self) -> str:
        return self.record.name


class Enumeration(Type, frozen=True, eq=True):
    info: EnumInfo

    def spelling(self) -> str:
        return self.info.declaration.name


class Signature(Type, frozen=True, eq=True):
    result: Type
    parameters: tuple[Type, ...]

    def spelling(self) -> str:
        return f"{self.result}({', '.join(map(str, self.parameters))})"


class UnknownType(Type, frozen=True):
    """Whatever an undeclared name stands for, be it a type, a value or a function. It is stored like an int."""

    name: str
    reason: str = ""  # what to blame, where that is not the name's being undeclared
    origin: str = ""  # the undeclared name that it derives from, where that is another
    is_type: bool = False  # it is known to be no value
    is_unsupplied: bool = False  # it is, or is a member of, an unknown template argument

    __ne__ = object.__ne__  # a struct would not derive it from the next

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UnknownType) and (self.name, self.cv) == (other.name, other.cv)

    def __hash__(self) -> int:
        return hash(self.name)

    def spelling(self) -> str:
        return self.name


class Placeholder(Type, frozen=True, eq=True):
    """A template parameter, or `auto`, in a pattern that arguments are deduced from."""

    name: str
    is_pack: bool = False
    is_value: bool = False
    template: Template | None = None  # a class template that stands with no arguments, which an initialiser decides
    arguments: tuple[Entity, ...] | None = None  # of a template template parameter

    def spelling(self) -> str:
        return self.name


class PackExpansion(Type, frozen=True, eq=True):
    """`pattern...` in a list, while the length of its packs is still open."""

    pattern: Entity

    def spelling(self) -> str:
        return f"{self.pattern}..."


_UNKNOWN = frozenset({UnknownType, Placeholder, PackExpansion})
UNDEDUCED = Placeholder(
    "<dependent>"
)  # a part of a pattern that depends on placeholders and deduces none, as `T::type`
VOID = Void()
NULL = Pointer(Void())  # the type of `nullptr`, which points at a void of its own
BOOL = Arithmetic("bool", Scalar.BOOL)
CHAR = Arithmetic("char", Scalar.I8)
INT = Arithmetic("int", Scalar.I32)
UNSIGNED = Arithmetic("unsigned int", Scalar.U32)
LONG = Arithmetic("long", Scalar.I64)
SIZE = Arithmetic("unsigned long", Scalar.U64)
LONG_LONG = Arithmetic("long long", Scalar.I64)
UNSIGNED_LONG_LONG = Arithmetic("unsigned long long", Scalar.U64)
FLOAT = Arithmetic("float", Scalar.F32)
WIDE_CHARS = {
    word: Arithmetic(word, scalar)
    for word, scalar in (("wchar_t", Scalar.I32), ("char16_t", Scalar.U16), ("char32_t", Scalar.U32))
}
DOUBLE = Arithmetic("double", Scalar.F64)
HALF = Arithmetic("__half", Scalar.F16)
BFLOAT = Arithmetic("__nv_bfloat16", Scalar.BF16)
OF_SCALAR: dict[Scalar, Type] = {Scalar.PTR: Pointer(VOID)} | {
    each.scalar: each
    for each in (
        *(BOOL, INT, UNSIGNED, LONG, SIZE, FLOAT, DOUBLE, HALF, BFLOAT),
        *(Arithmetic("signed char", Scalar.I8), Arithmetic("unsigned char", Scalar.U8)),
        *(Arithmetic("short", Scalar.I16), Arithmetic("unsigned short", Scalar.U16)),
    )
}
_RANKED = (INT, UNSIGNED, LONG, SIZE, LONG_LONG, UNSIGNED_LONG_LONG, HALF, BFLOAT, FLOAT, DOUBLE)
_RANK = {each.name: rank for rank, each in enumerate(_RANKED)} | {"char32_t": _RANKED.index(UNSIGNED)}


@cache
def builtin_type(words: tuple[str, ...]) -> Type:
    unsigned = "unsigned" in words
    for word, found in (("void", VOID), ("bool", BOOL), ("_Bool", BOOL), ("float", FLOAT), ("double", DOUBLE)):
        if word in words:
            return found
    if "char" in words:
        return OF_SCALAR[Scalar.U8] if unsigned else OF_SCALAR[Scalar.I8] if "signed" in words else CHAR
    if wide := next((WIDE_CHARS[word] for word in words if word in WIDE_CHARS), None):
        return wide
    if "short" in words:
        return OF_SCALAR[Scalar.U16 if unsigned else Scalar.I16]
    if words.count("long") > 1 or "__int64" in words:
        return UNSIGNED_LONG_LONG if unsigned else LONG_LONG
    if "long" in words:
        return SIZE if unsigned else LONG
    return UNSIGNED if unsigned else INT


def scalar_of(type: Type) -> Scalar | None:
    """How a value of the type is held in a register, if it can be."""
    if isinstance(type, Arithmetic):
        return type.scalar
    if isinstance(type, (Pointer, Reference)):
        return Scalar.PTR
    if isinstance(type, Enumeration):
        return type.info.underlying.scalar
    return Scalar.I32 if type.__class__ in _UNKNOWN else None


def shape_of(type: Type) -> Shape:
    if scalar := scalar_of(type):
        return Leaf(scalar)
    if isinstance(type, Array):
        return ArrayShape(shape_of(type.element), type.length if isinstance(type.length, int) else 0)
    return type.record.layout.shape if isinstance(type, Class) else Leaf(Scalar.U8)


def has_data(type: Type) -> bool:
    """False for a class with nothing in it but other such classes, whose objects need no loads or stores."""
    element = innermost(type)
    return not isinstance(element, Class) or element.record.layout.has_data


def is_unknown(type: object) -> bool:
    return type.__class__ in _UNKNOWN


def blame(type: Type, noun: str = "type") -> str:
    """Why nothing is known of a type or of a name, for users."""
    return (isinstance(type, UnknownType) and type.reason) or f"the undeclared {noun} '{type.plain}'"


def origin_of(type: Type) -> str:
    """The undeclared name, with its namespaces, that an unknown type or value comes from."""
    return (type.origin or type.name) if isinstance(type, UnknownType) else ""


def is_undeclared(type: Type) -> bool:
    """Unknown for want of a header, and not as the result of something else that is unknown."""
    return isinstance(type, UnknownType) and not type.reason


def innermost(type: Type) -> Type:
    return innermost(type.element) if isinstance(type, Array) else type


def dereferenced(type: Type) -> Type:
    return type.to if isinstance(type, Reference) else type


def decayed(type: Type) -> Type:
    """The type of a parameter or an `auto` variable that takes such a value."""
    if isinstance(type, Array):
        return Pointer(type.element)
    return Pointer(type) if isinstance(type, Signature) else type.plain


def promoted(type: Type) -> Arithmetic:
    if isinstance(type, Enumeration):
        type = type.info.underlying
    return _RANKED[_RANK.get(type.name, 0)] if isinstance(type, Arithmetic) else INT


def common_arithmetic(left: Type, right: Type) -> Arithmetic:
    """The usual arithmetic conversions."""
    if left is right:
        return promoted(left)
    first, second = promoted(left), promoted(right)
    low, high = (first, second) if _RANK[first.name] <= _RANK[second.name] else (second, first)
    return UNSIGNED_LONG_LONG if low is SIZE and high is LONG_LONG else high
