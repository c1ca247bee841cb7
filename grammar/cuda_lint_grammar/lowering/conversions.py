"""Implicit conversions, casts and reference binding."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.host_operations import HostOp
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Span

from ..errors import Unsupported
from ..semantics import overloading, types
from ..semantics.types import Arithmetic, Array, Class, Pointer, Reference, Type, Void
from . import calls, folding, lambdas, lifetimes, objects, places, unknowns
from .operands import FunctionSet, InitList, Operand

if TYPE_CHECKING:
    from .builder import Builder


def scalar_value(b: Builder, operand: Operand, target: Type, is_explicit: bool = False) -> ir.Expression:
    """The operand as a number or a pointer of the target's type."""
    if type(target) is Arithmetic and type(operand.type) is Arithmetic:
        value = operand.value or places.load(b, operand)
        if value.type is target.scalar:
            return value
        if value.type.size == 2 and value.type.is_float and target.scalar.is_integer and target.scalar.size < 4:
            value = _clamped(value, target.scalar)
        return folding.convert(value, target.scalar)
    scalar, source = types.scalar_of(target), operand.type
    if scalar is None:
        raise Unsupported(f"a conversion to '{target}'", operand.span)
    if isinstance(operand, InitList):
        return (
            scalar_value(b, operand.items[0], target) if operand.items else folding.convert(folding.integer(0), scalar)
        )
    if isinstance(operand, FunctionSet):
        return folding.convert(function_address(operand, target), scalar)
    if types.is_unknown(target) and types.scalar_of(source) in (None, Scalar.PTR):
        if b.is_host and isinstance(source, Class) and source.record.captures is not None:  # as into a std::function
            b.emit(ir.HostCall(None, HostOp.DEFER, (), operand.span))
        return places.load(b, unknowns.call(b, str(target.plain), [operand], operand.span, what=types.blame(target)))
    if isinstance(source, Class):
        if isinstance(target, Pointer) and (function := lambdas.as_function(source, target.to)):
            return places.load(b, function)
        conversion = overloading.conversion_function(operand, target, is_explicit)
        if conversion is None and source.record.has_unknown_base:
            return unknowns.value(f"a conversion from '{source.plain}'", operand.span, scalar=scalar)
        if conversion is None:
            raise Unsupported(f"a conversion from '{source}' to '{target}'", operand.span)
        return scalar_value(b, calls.invoke(b, conversion, operand, [], operand.span), target)
    value = places.load(b, operand)
    if types.is_unknown(source) and not types.is_unknown(target):
        if isinstance(value, ir.Unknown) or scalar is Scalar.PTR:
            return unknowns.value(unknowns.described(operand), operand.span, [value], scalar)
        if types.is_undeclared(source) and not b.is_host:
            b.assume(f"the undeclared type {source.plain} is an int")
    elif types.is_unknown(target) and value.type.is_float:
        return unknowns.value(types.blame(target), operand.span, [value])
    if isinstance(source, Pointer) and isinstance(target, Pointer):
        shift = _base_shift(source.to, target.to)
        if shift and not isinstance(folding.root(value)[0], ir.AddressOf):
            value = b.reusable(value, operand.span)  # a null pointer stays null
            return folding.apply(Op.SELECT, folding.convert(value, Scalar.BOOL), folding.offset(value, shift), value)
        return folding.offset(value, shift)
    return folding.convert(value, scalar)


def _clamped(half: ir.Expression, narrow: Scalar) -> ir.Expression:
    """The half types convert by instructions that saturate, whereas a float goes through an int."""
    most = (1 << 8 * narrow.size - narrow.is_signed) - 1
    floored = folding.apply(Op.MAX, folding.convert(half, Scalar.I32), folding.integer(~most * narrow.is_signed))
    return folding.apply(Op.MIN, floored, folding.integer(most))


def _base_shift(source: Type, target: Type) -> int:
    if not (isinstance(source, Class) and isinstance(target, Class)) or source.record is target.record:
        return 0
    return source.record.offset_of(target.record) or -(target.record.offset_of(source.record) or 0)


def _are_related(one: Type, other: Type) -> bool:
    """Whether they are classes of which one is, or may be, a base of the other."""
    if not (isinstance(one, Class) and isinstance(other, Class)):
        return False
    first, second = one.record, other.record
    return first in second.lineage() or second in first.lineage() or first.has_unknown_base or second.has_unknown_base


def function_address(functions: FunctionSet, target: Type) -> ir.Expression:
    instance = overloading.only_instance(functions.overloads, target.to if isinstance(target, Pointer) else None)
    if instance is None:
        return unknowns.value(f"the address of {functions.overloads.name}()", functions.span, scalar=Scalar.PTR)
    return ir.FunctionAddress(instance.function)


def settled(operand: Operand) -> Operand:
    """A function's name as a pointer, for where no target type picks an overload."""
    if not isinstance(operand, FunctionSet):
        return operand
    instance = overloading.only_instance(operand.overloads)
    if instance is None:
        return unknowns.operand(f"the address of {operand.overloads.name}()", operand.span)
    return Operand(Pointer(instance.signature), operand.span, ir.FunctionAddress(instance.function))


def condition(b: Builder, operand: Operand) -> ir.Expression:
    return scalar_value(b, operand, types.BOOL, is_explicit=True)


def arithmetic(b: Builder, operand: Operand) -> Operand:
    """The operand as a number or a pointer. An object that stands for a number or a pointer becomes that."""
    if isinstance(operand.type, Class):
        if function := lambdas.as_function(operand.type, None):
            return function
        targets = (types.INT, Pointer(types.VOID.qualified(types.CONST)))
        conversion = next(filter(None, (overloading.conversion_function(operand, each) for each in targets)), None)
        if conversion is None:
            raise Unsupported(f"this operator on a '{operand.type}'", operand.span)
        return calls.invoke(b, conversion, operand, [], operand.span)
    return settled(operand)


def converted(b: Builder, operand: Operand, target: Type, is_explicit: bool = False) -> Operand:
    """A new value of the target's type. A class's is in a temporary."""
    if types.scalar_of(target):
        return Operand(target.plain, operand.span, scalar_value(b, operand, target, is_explicit))
    if operand.is_temporary and operand.type.plain == target.plain:
        return operand
    if isinstance(target, (Void, types.Signature)):
        raise Unsupported(f"a conversion to '{target}'", operand.span)
    result = b.temporary(objects.completed(target.plain, [operand]), operand.span)
    objects.initialize(b, result, [operand], is_direct=is_explicit and not isinstance(operand, InitList))
    return lifetimes.until_statement_ends(b, result)


def bind(b: Builder, operand: Operand, target: Reference) -> ir.Expression:
    """The address that a reference holds."""
    source, referred = operand.type, target.to
    if isinstance(referred, types.Signature):
        return scalar_value(b, operand, Pointer(referred))
    if isinstance(source, Class) and isinstance(referred, Class) and referred.record in source.record.lineage():
        return places.address_of(b, places.as_base(operand, referred))
    if (operand.address and not operand.bits) or operand.variable:
        is_loose = types.is_unknown(types.innermost(source)) or types.is_unknown(referred)
        is_alike = isinstance(source, (Pointer, Array)) and type(source) is type(referred)
        if is_alike or source.plain == referred.plain or (is_loose and (operand.address or types.is_unknown(referred))):
            return places.address_of(b, operand)
    conversion = overloading.conversion_function(operand, target)
    if conversion and isinstance(conversion.result, Reference):
        return bind(b, calls.invoke(b, conversion, operand, [], operand.span), target)
    return places.address_of(b, converted(b, operand, referred))


def cast(b: Builder, keyword: str, target: Type, operand: Operand, span: Span) -> Operand:
    if isinstance(target, Void):
        discard(b, operand)
        return Operand(target, span)
    reinterprets = keyword in ("reinterpret_cast", "const_cast")
    if isinstance(target, Reference):
        if operand.variable and operand.type.plain == target.to.plain:
            return Operand(target.to, span, variable=operand.variable, is_expiring=target.is_rvalue)
        if keyword == "static_cast" and not _are_related(operand.type, target.to):
            return places.at(target, bind(b, operand, target), span)
        shift = 0 if reinterprets else _base_shift(operand.type, target.to)
        return places.at(target, folding.offset(places.address_of(b, operand), shift), span)
    if reinterprets and isinstance(operand.type, Pointer) and isinstance(target, Pointer):
        return Operand(target.plain, span, places.load(b, operand))
    if isinstance(target, Pointer) and isinstance(operand.type, Pointer) and keyword == "dynamic_cast":
        raise Unsupported("dynamic_cast", span)
    if isinstance(target, types.Placeholder) or (types.is_unknown(target) and isinstance(operand, InitList)):
        return objects.construct(b, target, operand.items if isinstance(operand, InitList) else [operand], span)
    result = converted(b, operand, target, is_explicit=True)
    return Operand(result.type, span, result.value, result.address, is_temporary=result.is_temporary)


def discard(b: Builder, operand: Operand) -> None:
    """Drops a value. An unused value still reads what it reads."""
    value = None if operand.is_lvalue or b.is_host else operand.value
    if value and not isinstance(value, ir.Unknown) and not folding.is_harmless(value):
        b.saved(value, operand.span)
