"""The 32-bit addresses of shared memory, and pointers into other blocks of a cluster, as arithmetic in the IR.

As a rule an address is `(region << REGION_BITS) + offset`, so that it tells its array however far it overruns. A kernel
whose addresses must also fit a wgmma's descriptor, or hold a rank, has its arrays side by side in windows instead.
"""

from __future__ import annotations

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar

from ..engine.codes import MOST_RANKS, RANK_SHIFT, REGION_SHIFT
from .address_space import WINDOW_ALIGNMENT, AddressSpace

REGION_BITS = 20
_RANK_MASK = 2 * MOST_RANKS - 1
_U32, _U64 = Scalar.U32, Scalar.U64


def to_shared(space: AddressSpace, pointer: ir.Expression) -> ir.Expression:
    bits = ir.Apply(_U64, Op.BITCAST, (pointer,))
    if not space.windows:
        return ir.Apply(_U32, Op.CONVERT, (_rescaled(bits, REGION_SHIFT, REGION_BITS),))
    window: ir.Expression = _number(space.areas[space.windows[0]].region.window)
    for number in space.windows[1:]:
        is_here = ir.Apply(Scalar.BOOL, Op.EQ, (_nearest(bits, REGION_SHIFT), _number(number)))
        window = ir.Apply(_U64, Op.SELECT, (is_here, _number(space.areas[number].region.window), window))
    return ir.Apply(_U32, Op.CONVERT, (ir.Apply(_U64, Op.ADD, (bits, window)),))


def from_shared(space: AddressSpace, address: ir.Expression) -> ir.Expression:
    bits = ir.Apply(_U64, Op.CONVERT, (address,))
    if not space.windows:
        return _pointer(_rescaled(bits, REGION_BITS, REGION_SHIFT))
    shift: ir.Expression | None = None
    end = 0
    for number in space.windows:
        region = space.areas[number].region
        own = _number((number << REGION_SHIFT) - region.window)
        boundary = max(end, region.window - WINDOW_ALIGNMENT // 2)
        is_past = ir.Apply(Scalar.BOOL, Op.GE, (_apply(Op.AND, bits, (1 << RANK_SHIFT) - 1), _number(boundary)))
        shift = ir.Apply(_U64, Op.SELECT, (is_past, own, shift)) if shift else own
        end = region.window + region.end
    assert shift
    return _pointer(ir.Apply(_U64, Op.ADD, (bits, shift)))


def mapped(pointer: ir.Expression, rank: ir.Expression) -> ir.Expression:
    own = _apply(Op.AND, ir.Apply(_U64, Op.BITCAST, (pointer,)), ~(_RANK_MASK << RANK_SHIFT))
    field = _apply(Op.ADD, _apply(Op.MIN, ir.Apply(_U64, Op.CONVERT, (rank,)), MOST_RANKS - 1), 1)
    return _pointer(ir.Apply(_U64, Op.ADD, (own, _apply(Op.SHL, field, RANK_SHIFT))))


def rank_of(pointer: ir.Expression, own: ir.Expression) -> ir.Expression:
    field = _apply(Op.AND, _apply(Op.SHR, ir.Apply(_U64, Op.BITCAST, (pointer,)), RANK_SHIFT), _RANK_MASK)
    is_mapped = ir.Apply(Scalar.BOOL, Op.NE, (field, _number(0)))
    return ir.Apply(_U32, Op.SELECT, (is_mapped, ir.Apply(_U32, Op.CONVERT, (_apply(Op.SUB, field, 1),)), own))


def _rescaled(bits: ir.Expression, old_shift: int, new_shift: int) -> ir.Expression:
    moved = _apply(Op.MUL, _nearest(bits, old_shift), (1 << new_shift) - (1 << old_shift))
    return ir.Apply(_U64, Op.ADD, (bits, moved))


def _nearest(bits: ir.Expression, shift: int) -> ir.Expression:
    """The number of the region, whose offsets may be negative."""
    return _apply(Op.SHR, _apply(Op.ADD, bits, 1 << (shift - 1)), shift)


def _number(value: int) -> ir.Const:
    return ir.Const(_U64, _U64.wrap(value))


def _apply(op: Op, left: ir.Expression, right: int) -> ir.Expression:
    return ir.Apply(_U64, op, (left, _number(right)))


def _pointer(bits: ir.Expression) -> ir.Expression:
    return ir.Apply(Scalar.PTR, Op.BITCAST, (bits,))
