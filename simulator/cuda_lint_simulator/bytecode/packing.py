"""Packed structs, whose members a compiler reads and writes byte by byte, and which so need no alignment."""

from __future__ import annotations

from functools import reduce

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, RecordShape, Shape
from cuda_lint_ir.structs import replace

from .rewrites import kept

_U8, _U64 = Scalar.U8, Scalar.U64
_UNSIGNED = {2: Scalar.U16, 4: Scalar.U32, 8: _U64}


def loosened(copy: ir.Copy) -> ir.Copy:
    """The same copy, of bytes if either side is packed."""
    if not (copy.unaligned or _has_packed(copy.shape)):
        return copy
    return ir.Copy(copy.target, copy.source, _as_bytes(copy.shape), copy.span, copy.source_span, copy.volatile)


def load_bytes(node: ir.Load) -> ir.Expression:
    def piece(place: int) -> ir.Expression:
        byte = ir.Load(_U8, _offset(node.address, place), node.span, node.volatile)
        return ir.Apply(_U64, Op.SHL, (ir.Apply(_U64, Op.CONVERT, (byte,)), ir.Const(_U64, 8 * place)))

    whole = reduce(lambda low, high: ir.Apply(_U64, Op.OR, (low, high)), map(piece, range(node.type.size)))
    return ir.Apply(node.type, Op.BITCAST, (ir.Apply(_UNSIGNED[node.type.size], Op.CONVERT, (whole,)),))


def store_bytes(node: ir.Store) -> list[ir.Statement]:
    body: list[ir.Statement] = []
    size = node.value.type.size
    address = kept(node.address, body, node.span)
    bits = kept(ir.Apply(_U64, Op.CONVERT, (ir.Apply(_UNSIGNED[size], Op.BITCAST, (node.value,)),)), body, node.span)
    for place in range(size):
        byte = ir.Apply(_U8, Op.CONVERT, (ir.Apply(_U64, Op.SHR, (bits, ir.Const(_U64, 8 * place))),))
        body.append(ir.Store(_offset(address, place), byte, node.span, node.volatile))
    return body


def _offset(address: ir.Expression, place: int) -> ir.Expression:
    return ir.Index(address, ir.Const(Scalar.U32, place), 1)


def _as_bytes(shape: Shape) -> Shape:
    """Padding stays out of it."""
    if isinstance(shape, Leaf):
        return ArrayShape(Leaf(_U8), shape.size) if shape.size > 1 else shape
    if isinstance(shape, ArrayShape):
        return replace(shape, element=_as_bytes(shape.element))
    members = tuple(replace(member, shape=_as_bytes(member.shape)) for member in shape.members)
    return replace(shape, members=members, align=1)


def _has_packed(shape: Shape) -> bool:
    if isinstance(shape, RecordShape):
        return any(member.shape.align > shape.align or _has_packed(member.shape) for member in shape.members)
    return isinstance(shape, ArrayShape) and _has_packed(shape.element)
