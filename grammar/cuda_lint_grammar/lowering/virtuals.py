"""Virtual calls on the device.

An object holds a number for its class where the ABI has the pointer to its virtual methods. A call compares that
number with those of the classes that code has constructed, so an object from elsewhere is never mistaken for one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING
from zlib import crc32

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from ..guesses import synchronization
from ..semantics import types
from ..semantics.layouts import CLASS_TAG
from ..semantics.types import Class, Pointer, Reference, Type
from ..syntax.declarations import DESTRUCTOR, FunctionDeclaration
from . import calls, conversions, folding, lifetimes, objects, places, unknowns
from .operands import Operand

if TYPE_CHECKING:
    from ..semantics.functions import Instance
    from ..semantics.records import Record
    from .builder import Builder


def tag(b: Builder, target: Operand) -> None:
    """Marks an object, whose bases are constructed, as one of its own class."""
    if isinstance(target.type, Class) and target.type.record.is_polymorphic and not b.is_host:
        record, address = target.type.record, places.address_of(b, target)
        for offset in dict.fromkeys(at for _, at in _subobjects(record)):
            b.emit(ir.Store(folding.offset(address, offset), _number(record, offset), target.span))


def _number(record: Record, offset: int) -> ir.Const:
    return folding.integer(crc32(f"{record.name} {record.declaration.span.start}".encode()) << 32 | offset, Scalar.U64)


def _subobjects(record: Record, offset: int = 0) -> Iterator[tuple[tuple[Record, ...], int]]:
    """Each polymorphic subobject: the classes from the whole object down to it, and its offset."""
    if record.is_polymorphic:
        yield (record,), offset
        for base in record.bases:
            for path, at in _subobjects(base, offset + record.layout.base_offsets[base]):
                yield (record, *path), at


def may_be_overridden(name: str, this: Operand) -> bool:
    """Whether a method of that name is virtual, and the object may be of a derived class."""
    if not (isinstance(this.type, Class) and this.type.record.is_polymorphic):
        return False
    record = this.type.record
    if isinstance(this.address, ir.AddressOf) and this.address.target.shape is record.layout.shape:
        return False
    declared = (each for base in record.lineage() for each in base.scope.declarations(name))
    if not any(isinstance(each, FunctionDeclaration) and "virtual" in each.specifiers for each in declared):
        return False
    unit = record.scope.unit
    is_alone = len(unit.calls.definitions(name)) == 1 and all(each in record.lineage() for each in unit.polymorphic)
    return not is_alone or not any(
        getattr(each, "body", None) for base in record.lineage() for each in base.scope.declarations(name)
    )


def call(b: Builder, method: Instance, this: Operand, arguments: Sequence[Operand], span: Span) -> Operand:
    this, type = places.pinned(b, this), method.result
    arguments = [places.held(b, each) for each in calls.with_defaults(b, method, arguments)]
    scalar = types.scalar_of(type)
    variable = b.variable(Leaf(scalar)) if scalar else None
    made = b.temporary(type.plain, span) if isinstance(type, Class) else None

    def keep(value: Operand) -> None:
        if made:
            objects.initialize(b, made, [value])
        elif variable:
            result = (
                conversions.bind(b, value, type)
                if isinstance(type, Reference)
                else conversions.scalar_value(b, value, type)
            )
            b.emit(ir.Set(variable, result, span))

    _dispatch(
        b,
        this,
        lambda whole, path: keep(_call_override(b, method, whole, path, arguments, span)),
        lambda: keep(_call_unseen(b, method.declaration.name, this, arguments, type, span)),
    )
    if made:
        return lifetimes.until_statement_ends(b, made)
    return calls.result_of(type, ir.Get(scalar, variable), span) if scalar and variable else Operand(type, span)


def destroy(b: Builder, target: Operand) -> None:
    """An explicit call of a destructor."""
    if b.is_host or not may_be_overridden(DESTRUCTOR, target):
        lifetimes.destroy(b, target)
        return
    this = places.pinned(b, target)
    _dispatch(
        b,
        this,
        lambda whole, _: lifetimes.destroy(b, whole),
        lambda: _call_unseen(b, "a destructor", this, [], types.VOID, this.span),
    )


def _dispatch(
    b: Builder, this: Operand, known: Callable[[Operand, Sequence[Record]], object], unknown: Callable[[], object]
) -> None:
    """Emits a branch for each class that the object may be a part of, and one for any other."""
    assert isinstance(this.type, Class) and this.address
    with b.into([]) as chain:
        unknown()
    places_in = [(path, at) for each in list(b.scope.unit.polymorphic) for path, at in _subobjects(each)]
    candidates = [(path, at) for path, at in places_in if path[-1] is this.type.record and not b.is_host]
    number = (
        b.saved(ir.Load(Scalar.U64, folding.offset(this.address, CLASS_TAG.offset), this.span), this.span)
        if candidates
        else folding.NULL
    )
    for path, offset in candidates:
        with b.into([]) as branch, lifetimes.FullExpression(b):
            known(
                places.at(path[0].type.qualified(this.type.cv), folding.offset(this.address, -offset), this.span), path
            )
        chain = [ir.If(folding.apply(Op.EQ, number, _number(path[0], offset)), branch, chain, this.span)]
    b.statements += chain


def _call_override(
    b: Builder, method: Instance, whole: Operand, path: Sequence[Record], arguments: Sequence[Operand], span: Span
) -> Operand:
    for record in path:
        whole = places.as_base(whole, record.type)
        named = record.methods(method.declaration.name) if record.scope.declarations(method.declaration.name) else None
        plain = (each.instance({}) for each in named.candidates if not each.template_parameters) if named else ()
        overrides = [each for each in plain if _signature(each) == _signature(method)]
        if overrides and _is_virtual(method):
            method = max(overrides, key=lambda each: each.declaration.body is not None)
            break
    return calls.invoke(b, method, whole, arguments, span, is_qualified=True)


def _signature(method: Instance) -> tuple[tuple[Type, ...], bool]:
    return method.parameter_types, method.declaration.is_const


def _is_virtual(method: Instance) -> bool:
    """Whether it is declared so, here or in a base, and does not merely share its name with a virtual method."""
    assert method.overload.record
    sets = (each.methods(method.declaration.name) for each in method.overload.record.lineage())
    virtual = (each for named in sets if named for each in named.candidates if "virtual" in each.specifiers)
    return any(_signature(each.instance({})) == _signature(method) for each in virtual)


def _call_unseen(b: Builder, name: str, this: Operand, arguments: Sequence[Operand], type: Type, span: Span) -> Operand:
    seen = [Operand(Pointer(this.type), span, places.address_of(b, this)), *arguments]
    may_synchronize = not b.is_host and synchronization.is_possible([name], b.scope.unit)
    return unknowns.call(b, name, seen, span, type, f"the virtual call of {name}()", may_synchronize)
