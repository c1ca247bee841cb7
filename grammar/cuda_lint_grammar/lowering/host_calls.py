"""Lowers the calls that host code makes of the CUDA runtime and of libraries whose headers are out of sight."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.host_operations import SIGNATURES, Allocator, HostOp
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from ..errors import excerpt
from ..guesses.names import Spelling
from ..semantics import types
from ..semantics.types import Class, Pointer, Type, UnknownType
from ..syntax import tree
from . import conversions, folding, frameworks, places, unknowns
from .operands import FunctionSet, InitList, Operand, StringLiteral

if TYPE_CHECKING:
    from .builder import Builder

_FACTORIES = frozenset({"empty", "zeros", "ones", "full", "rand", "randn"})
_KEEP_THE_SHAPE = frozenset({"contiguous", "clone", "to", "cuda", "detach"})
_QUERIES = {  # by a tensor's method and its number of arguments
    ("size", 1): HostOp.TENSOR_SIZE,
    ("stride", 1): HostOp.TENSOR_STRIDE,
    ("numel", 0): HostOp.TENSOR_COUNT,
    ("dim", 0): HostOp.TENSOR_RANK,
    ("ndim", 0): HostOp.TENSOR_RANK,
}


def builtin(b: Builder, op: HostOp, arguments: Sequence[Operand], span: Span) -> Operand:
    """Emits one `HostCall`, with its arguments converted to the types that the operation takes."""
    parameters, scalar = SIGNATURES[op]
    values = (places.load(b, conversions.settled(each)) for each in arguments)
    converted = tuple(folding.convert(each, to) for each, to in zip(values, parameters, strict=True))
    result = b.variable(Leaf(scalar)) if scalar else None
    b.emit(ir.HostCall(result, op, converted, span))
    if scalar and result:
        return Operand(types.OF_SCALAR[scalar], span, ir.Get(scalar, result))
    return Operand(types.VOID, span)


def expose(b: Builder, pointer: ir.Expression, span: Span) -> None:
    """For what unseen code is given and cannot change, such as a struct by value. It may still write its buffers."""
    b.emit(ir.HostCall(None, HostOp.EXPOSE, (folding.convert(pointer, Scalar.PTR),), span))


def note_dereference(b: Builder, owner: Operand, span: Span) -> None:
    """The host may use device memory through Thrust's pointer, which makes a copy for each access."""
    if isinstance(owner.type, Class) and owner.type.record.name.startswith("thrust::device_ptr<"):
        builtin(b, HostOp.REGISTER, [places.at(Pointer(types.VOID), places.address_of(b, owner), span)], span)


def _constant(value: int, span: Span) -> Operand:
    return Operand(types.LONG, span, folding.integer(value, Scalar.I64))


def is_number(operand: Operand) -> bool:
    is_plain = not isinstance(operand, InitList | StringLiteral | FunctionSet)
    return is_plain and (scalar := types.scalar_of(operand.type)) is not None and scalar.is_integer


def allocate(b: Builder, size: Operand, pointee: Type, span: Span, allocator: Allocator = Allocator.HOST) -> Operand:
    """So many bytes, by default of the host's heap."""
    address = builtin(b, HostOp.ALLOCATE, [size, _constant(allocator, span)], span).value
    return Operand(Pointer(pointee), span, address)


def unseen_allocation(b: Builder, name: str, arguments: Sequence[Operand], result: Type, span: Span) -> Operand | None:
    """The result of a project's own allocator that is out of sight. One that gives a `void*` counts in bytes."""
    if not (isinstance(result, Pointer) and isinstance(result.to, types.Void) and Spelling.ALLOCATOR.matches(name)):
        return None
    size = next(filter(is_number, arguments), None)
    return allocate(b, size, result.to, span, Allocator.UNSEEN) if size and size.type.plain == types.SIZE else None


def function(b: Builder, name: str, arguments: Sequence[Operand], span: Span) -> Operand | None:
    """Lowers a call of an undeclared function that has a model. Gives None for any other."""
    plain = name.removeprefix("::").removeprefix("std::")
    if name in ("cudaGetLastError", "cudaPeekAtLastError"):
        return builtin(b, HostOp.LAST_STATUS, [], span)
    if len(arguments) == {"malloc": 1, "calloc": 2}.get(plain) and all(map(is_number, arguments)):
        sizes = [conversions.scalar_value(b, each, types.SIZE) for each in arguments]
        size = folding.apply(Op.MUL, *sizes) if sizes[1:] else sizes[0]
        return allocate(b, Operand(types.SIZE, span, size), types.VOID, span)
    if plain == "free" and len(arguments) == 1 and isinstance(arguments[0].type, Pointer):
        return builtin(b, HostOp.FREE, [arguments[0], _constant(Allocator.HOST, span)], span)
    namespace, _, last = name.removeprefix("::").rpartition("::")
    if namespace in ("torch", "at") and arguments:
        return _new_tensor(b, last, arguments[0], span)
    return None


def _new_tensor(b: Builder, factory: str, shape: Operand, span: Span) -> Operand | None:
    if factory.removesuffix("_like") not in _FACTORIES:
        return None
    if isinstance(shape, InitList) and all(map(is_number, shape.items)):
        sizes = [Operand(each.type, each.span, b.saved(places.load(b, each), span)) for each in shape.items]
    elif is_number(shape) and types.is_unknown(shape.type):
        is_like = factory.endswith("_like")
        return _tensor(builtin(b, HostOp.TENSOR_LIKE, [shape], span)) if is_like else None
    elif is_number(shape):
        sizes = [shape]
    else:
        return None
    made = builtin(b, HostOp.TENSOR_NEW, [], span)
    for size in sizes:
        builtin(b, HostOp.TENSOR_AXIS, [made, size], span)
    return _tensor(made)


def _tensor(handle: Operand) -> Operand:
    return Operand(UnknownType("unknown", f"'{excerpt(handle.span)}'"), handle.span, handle.value)


def method(b: Builder, owner: Operand, written: tree.Member, arguments: Sequence[Operand], span: Span) -> Operand:
    """Lowers a call of a method of an object whose type is unknown, such as a framework's tensor."""
    name, result = written.name.segments[-1].identifier, frameworks.method_result(written.name, b.scope)
    if is_number(owner) and (modelled := _tensor_method(b, owner, name, arguments, result, span)):
        return modelled
    by_value = [Operand(each.type, each.span, places.load(b, each)) if each.variable else each for each in arguments]
    return unknowns.call(b, written.name.text, by_value, span, result)


def _tensor_method(
    b: Builder, tensor: Operand, name: str, arguments: Sequence[Operand], result: Type | None, span: Span
) -> Operand | None:
    if (op := _QUERIES.get((name, len(arguments)))) and all(map(is_number, arguments)):
        return builtin(b, op, [tensor, *arguments], span)
    if name in _KEEP_THE_SHAPE:
        return _tensor(builtin(b, HostOp.TENSOR_LIKE, [tensor], span))
    if name.startswith("new_") and arguments:
        return _new_tensor(b, name.removeprefix("new_"), arguments[0], span)
    if name in ("resize_", "resize_as_", "set_"):
        builtin(b, HostOp.TENSOR_RESIZE, [tensor], span)
    if isinstance(result, Pointer) and not arguments:
        is_sized = not isinstance(result.to, types.Void) and not types.is_unknown(result.to)
        element = _constant(types.shape_of(result.to).size if is_sized else 0, span)
        return Operand(result, span, builtin(b, HostOp.TENSOR_DATA, [tensor, element], span).value)
    return None
