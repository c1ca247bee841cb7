"""Implicit conversions as overload resolution sees them: whether one exists, and which of two is better."""

from __future__ import annotations

from enum import IntEnum

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.structs import Struct, replace

from ..syntax.declarations import FunctionDeclaration
from . import deduction, overloading, types
from .evaluation import FunctionSet, InitList, Operand
from .types import CONST, Arithmetic, Array, Class, Enumeration, Pointer, Reference, Signature, Type, Void


class Rank(IntEnum):
    """The standard's ranks, and two for what it forbids and a model of a library may need."""

    EXACT = 0
    PROMOTION = 1
    CONVERSION = 2
    TOLERATED = 3  # drops a const, or converts a half, which is a class in the real headers
    USER = 4
    ELLIPSIS = 5


class Conversion(Struct, frozen=True):
    rank: Rank
    steps: int = 0  # orders conversions of one rank where the standard does: qualifiers added, bases passed
    preference: int = 0  # orders those that the standard finds equal, as the real headers' extra overloads would
    binds: Reference | None = None

    @property
    def cost(self) -> int:
        """One number for it, such that a worse rank outweighs any realistic sum of better ones."""
        return (1 << _RANK_BITS * self.rank) + self.steps + self.preference


_RANK_BITS = 7
_FAR = 32  # steps beyond any base class: to `void*`, and one more to bool
EXACT, ELLIPSIS = Conversion(Rank.EXACT), Conversion(Rank.ELLIPSIS)
_CONVERSION, _TOLERATED, _USER = Conversion(Rank.CONVERSION), Conversion(Rank.TOLERATED), Conversion(Rank.USER)


def compare(one: Conversion, other: Conversion) -> int:
    """Negative if the first is better, positive if the second is, and zero if neither."""
    if verdict := one.rank - other.rank or one.steps - other.steps:
        return 1 if verdict > 0 else -1
    first, second = one.binds, other.binds
    if first is None or second is None:
        return 0
    if first.is_rvalue != second.is_rvalue:
        return -1 if first.is_rvalue else 1
    own, theirs = types.innermost(first.to), types.innermost(second.to)
    return bool(own.cv & ~theirs.cv) - bool(theirs.cv & ~own.cv) if own.plain == theirs.plain else 0


def is_zero(operand: Operand) -> bool:
    """Whether it may stand for a null pointer."""
    value = operand.value
    return (
        type(value) is ir.Const
        and value.value == 0
        and value.type.is_integer
        and type(operand.type) is Arithmetic
        and not operand.is_lvalue
    )


def listed_element(type: Type) -> Type | None:
    """The T of `std::initializer_list<T>`."""
    template = type.record.template if isinstance(type, Class) else None
    if isinstance(type, Class) and template and template.name == "std::initializer_list":
        element = type.record.arguments[0]
        return element if isinstance(element, Type) else None
    return None


def of_object(this: Operand, method: FunctionDeclaration) -> Conversion | None:
    """Ranks a method's object against the qualifiers after its parameters."""
    if method.reference == ("&&" if this.is_lvalue else "&") and (this.is_lvalue or not method.is_const):
        return None
    if this.type.cv & CONST and not method.is_const:
        return _TOLERATED
    return Conversion(Rank.EXACT, binds=Reference(this.type.with_cv(CONST * method.is_const), method.reference == "&&"))


def convert(operand: Operand, target: Type, allow_user: bool = True) -> Conversion | None:
    """The implicit conversion of an operand to a parameter's type, or None if there is none."""
    source = operand.type
    if type(target) is Reference:
        return _binding(operand, target, allow_user)
    if types.is_unknown(source) or types.is_unknown(target):
        rank = Rank.USER if isinstance(target, Class) else Rank.CONVERSION
        return Conversion(rank, preference=types.scalar_of(target) is not Scalar.I32)
    if isinstance(operand, InitList):
        return _list(operand, target)
    if isinstance(operand, FunctionSet):
        if isinstance(target, Class):
            return _USER if allow_user and overloading.converting_constructor(operand, target) else None
        return EXACT if isinstance(target, Pointer) else None
    source, target = types.decayed(source), target.plain
    if source == target:
        return EXACT
    if not (isinstance(source, Class) or isinstance(target, Class)):
        return _scalar(operand, source, target)
    if (distance := _distance(source, target)) is not None:
        return Conversion(Rank.CONVERSION, distance)
    return _by_user(operand, source, target) if allow_user else None


def _by_user(operand: Operand, source: Type, target: Type) -> Conversion | None:
    if isinstance(source, Class) and source.record.captures == [] and isinstance(target, Pointer):
        return _USER if isinstance(target.to, Signature) else None
    if function := overloading.conversion_function(operand, target):
        result = Operand(types.dereferenced(function.result), operand.span)
        second = convert(result, target, allow_user=False)
        return Conversion(Rank.USER, second.rank if second else 0, second.preference if second else 0)
    return _USER if overloading.converting_constructor(operand, target) else None


def _distance(derived: Type, base: Type) -> int | None:
    """How far a class is from one of its bases."""
    lineage = derived.record.lineage() if isinstance(derived, Class) and isinstance(base, Class) else []
    return next((at for at, each in enumerate(lineage) if isinstance(base, Class) and each is base.record), None)


def _binding(operand: Operand, target: Reference, allow_user: bool) -> Conversion | None:
    source, referred = operand.type, target.to
    if isinstance(referred, Signature):
        return EXACT
    had, wanted = types.innermost(source), types.innermost(referred)
    takes_rvalue = target.is_rvalue or wanted.cv == CONST
    if isinstance(source, Array) and isinstance(referred, Array):
        if had.plain != wanted.plain and not (types.is_unknown(had) or types.is_unknown(wanted)):
            return None
        if referred.length not in (source.length, None) or (target.is_rvalue and operand.is_lvalue):
            return None
        return _TOLERATED if had.cv & ~wanted.cv else Conversion(Rank.EXACT, binds=target)
    distance = 0 if source.plain == referred.plain else _distance(source, referred)
    if distance is not None and not isinstance(operand, (InitList, FunctionSet)):
        if source.cv & ~referred.cv or (target.is_rvalue if operand.is_lvalue else not takes_rvalue):
            return None
        return Conversion(Rank.CONVERSION if distance else Rank.EXACT, distance, binds=target)
    if takes_rvalue or deduction.holds_unknown(had) or deduction.holds_unknown(wanted):
        found = convert(operand, referred, allow_user)
        return found and replace(found, binds=target)
    return _USER if allow_user and overloading.conversion_function(operand, target) else None


def _list(operand: InitList, target: Type) -> Conversion | None:
    if element := target.element if isinstance(target, Array) else listed_element(target):
        is_checked = types.scalar_of(element) is not None or not isinstance(target, Array)
        found = [convert(each, element) for each in operand.items] if is_checked else []
        return None if None in found else max(filter(None, found), key=lambda each: each.cost, default=EXACT)
    if isinstance(target, Class):
        constructors = target.record.constructors
        if len(operand.items) == 1 and operand.items[0].type.plain == target.plain:
            return EXACT
        if constructors is None:
            return _USER if _may_fill(operand, target) else None
        if not operand.items:
            return _USER
        found_list = overloading.list_constructor(constructors, operand)
        return _USER if found_list or overloading.choose(constructors, operand.items) else None
    if not operand.items:
        return EXACT
    only = convert(operand.items[0], target) if len(operand.items) == 1 else None
    return only and replace(only, steps=only.steps + 1)  # an `initializer_list` takes it first


def _may_fill(listed: InitList, aggregate: Class) -> bool:
    """Whether the items suit an aggregate of scalars. With any other members, braces may be left out, so all do."""
    record = aggregate.record
    if record.bases or record.is_open or listed.designators:
        return True
    fields = [each.type for each in record.layout.ordered]
    if not all(map(types.scalar_of, fields)):
        return True
    return len(listed.items) <= len(fields) and all(map(convert, listed.items, fields))


def _scalar(operand: Operand, source: Type, target: Type) -> Conversion | None:
    if isinstance(target, Arithmetic):
        return _to_number(source, target)
    if not isinstance(target, Pointer):
        return None
    if source == types.NULL or is_zero(operand):
        return _CONVERSION
    if not isinstance(source, Pointer) or target == types.NULL:
        return None
    had, wanted = source.to, target.to
    while isinstance(had, (Pointer, Array)) and type(had) is type(wanted) and _length(had) == _length(wanted):
        had, wanted = _pointee(had), _pointee(wanted)
    is_loose = types.is_unknown(had) or types.is_unknown(wanted) or isinstance(had, Signature)
    if had.plain == wanted.plain:
        found = Conversion(Rank.EXACT, steps=max((wanted.cv & ~had.cv).bit_count(), 1))
    elif (distance := _distance(had, wanted)) is not None:
        found = Conversion(Rank.CONVERSION, 2 * distance + bool(wanted.cv))
    elif isinstance(target.to, Void) or is_loose:
        had, wanted = types.innermost(source.to), target.to
        found = Conversion(Rank.CONVERSION, 0 if is_loose else _FAR + bool(wanted.cv))
    else:
        return None
    return _TOLERATED if had.cv & ~wanted.cv else found


def _to_number(source: Type, target: Arithmetic) -> Conversion | None:
    if isinstance(source, Pointer):
        return Conversion(Rank.CONVERSION, _FAR + 2) if target == types.BOOL and source != types.NULL else None
    if not isinstance(source, (Arithmetic, Enumeration)):
        return None
    if isinstance(source, Enumeration) and source.info.declaration.is_scoped:
        return None
    if isinstance(source, Enumeration) and source.info.declaration.base and target == source.info.underlying:
        return Conversion(Rank.PROMOTION)
    if target == types.promoted(source) or (source == types.FLOAT and target == types.DOUBLE):
        return Conversion(Rank.PROMOTION, steps=1)
    if types.HALF in (source, target) or types.BFLOAT in (source, target):
        return Conversion(Rank.TOLERATED, preference=target != types.FLOAT)
    had, wanted = types.promoted(source).scalar, target.scalar
    loss = 4 * (had.is_float != wanted.is_float) + 2 * (wanted.size < had.size) + (had is not wanted)
    return Conversion(Rank.CONVERSION, preference=loss)


def _length(type: Type) -> object:
    return type.length if isinstance(type, Array) else None


def _pointee(type: Type) -> Type:
    return type.to if isinstance(type, Pointer) else type.element if isinstance(type, Array) else type
