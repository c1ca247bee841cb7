"""What an atomic operation, or a bulk reduction, makes of one element."""

from __future__ import annotations

from . import codes
from .operations import F32, FLOATS, SIGNED, size_of
from .primitives import add_bits
from .storage import Registers

LOWEST = -1 << 63


def updated(registers: Registers, op: int, scalar: int, old: int, operand: int, is_global: bool) -> int:
    """For any operation but a compare-and-exchange. Adding floats in global memory flushes subnormal numbers."""
    if op == codes.ADD:
        if scalar == F32 and is_global:
            return _flushed(add_bits(registers, scalar, _flushed(old), _flushed(operand)))
        return add_bits(registers, scalar, old, operand)
    if op == codes.EXCHANGE:
        return operand
    if op == codes.MIN:
        return operand if _rank(scalar, operand) < _rank(scalar, old) else old
    if op == codes.MAX:
        return operand if _rank(scalar, operand) > _rank(scalar, old) else old
    if op == codes.AND:
        return old & operand
    if op == codes.OR:
        return old | operand
    if op == codes.XOR:
        return old ^ operand
    if op == codes.INCREMENT:
        return 0 if _rank(scalar, old) >= _rank(scalar, operand) else add_bits(registers, scalar, old, 1)
    if old == 0 or _rank(scalar, old) > _rank(scalar, operand):
        return operand
    return add_bits(registers, scalar, old, -1)


def _flushed(bits: int) -> int:
    return bits if bits & 0x7F800000 else bits & 0x80000000


def _rank(scalar: int, bits: int) -> int:
    """A number that compares as the value with these bits does."""
    size = size_of(scalar)
    if size == 8:
        return bits if SIGNED >> scalar & 1 else bits ^ LOWEST
    sign = 1 << (8 * size - 1)
    if FLOATS >> scalar & 1:
        return sign - 1 - bits if bits & sign else bits
    return bits ^ sign if SIGNED >> scalar & 1 else bits
