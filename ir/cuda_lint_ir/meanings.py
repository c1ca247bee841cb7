"""What each pure operation computes, once, for constant folding, the checker and the simulator's tests.

Operands are NumPy scalars or arrays of their type's dtype, in any mix, and a result that is the same in every lane may
be a scalar. Call them under `np.errstate(all="ignore")`.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np

from .operations import Op
from .scalars import Scalar

Number = Any  # a NumPy scalar or array
Meaning = Callable[..., Number]

NUMPY_TYPES: dict[Scalar, Any] = {scalar: np.dtype(scalar.dtype).type for scalar in Scalar}
UNSIGNED: dict[int, Any] = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64}
_MOST_REMEMBERED = 1024  # NumPy takes twenty times as long to make or convert a scalar as to add two


def constant(scalar: Scalar, value: float) -> Number:
    return NUMPY_TYPES[scalar](value) if scalar.is_float else _whole_constant(scalar, value)


@lru_cache(_MOST_REMEMBERED)
def _whole_constant(scalar: Scalar, value: float) -> Number:
    return NUMPY_TYPES[scalar](value)


@cache
def meaning(op: Op, operand: Scalar, result: Scalar) -> Meaning:
    if op is Op.CONVERT:
        return _conversion(operand, result)
    if op is Op.BITCAST:
        return lambda value: value.view(NUMPY_TYPES[result])
    if op in _ANY_TYPE:
        return _ANY_TYPE[op]
    if not operand.is_float:
        return (_SIGNED if operand.is_signed and op in _SIGNED else _INTEGER)[op]
    if op is Op.FMA:
        return _fma_single if operand is Scalar.F32 else _elementwise(_fma_double)
    if op in _EXACT_FLOAT:
        return _EXACT_FLOAT[op]
    double = _LIBRARY[op]
    return double if operand is Scalar.F64 else lambda *values: np.float32(double(*map(np.float64, values)))


def fold(op: Op, operand: Scalar, result: Scalar, *values: float) -> int | float:
    """The operation on Python numbers."""
    if op is Op.SELECT:
        return values[1] if values[0] else values[2]
    with np.errstate(all="ignore"):
        folded: int | float = meaning(op, operand, result)(*map(NUMPY_TYPES[operand], values)).item()
    return folded


def select(condition: Number, chosen: Number, other: Number) -> Number:
    if condition.ndim == 0:
        return chosen if condition else other
    return np.where(condition, chosen, other)


def _divide_unsigned(a: Number, b: Number) -> Number:
    """Division by zero gives all ones, as it does on the hardware."""
    return a // b if b.ndim == 0 and b else select(b == 0, ~b, a // b)


def _divide_signed(a: Number, b: Number) -> Number:
    if a.ndim == 0 and b.ndim == 0 and a >= 0 and b > 0:
        return a // b
    return _divide_unsigned(a - np.fmod(a, b), b)


def _remainder(a: Number, b: Number) -> Number:
    return np.fmod(a, b) if b.ndim == 0 and b else select(b == 0, ~b, np.fmod(a, b))


def _multiply_high(a: Number, b: Number) -> Number:
    kind = a.dtype.type
    if a.itemsize == 4:
        wide = np.int64 if kind is np.int32 else np.uint64
        return ((a.astype(wide) * b.astype(wide)) >> 32).astype(kind)
    x, y, low = a.astype(np.uint64), b.astype(np.uint64), 0xFFFFFFFF
    middle = (x >> 32) * (y & low) + ((x & low) * (y & low) >> 32)
    high = (x >> 32) * (y >> 32) + (middle >> 32) + ((x & low) * (y >> 32) + (middle & low) >> 32)
    return (high - y * (a < 0) - x * (b < 0)).astype(kind)


def _popcount(a: Number) -> Number:
    return np.bitwise_count(a).astype(a.dtype)


def _leading_zeros(a: Number) -> Number:
    for shift in (1, 2, 4, 8, 16, 32):
        a = a | a >> shift
    return _popcount(~a)


def _bit_reverse(a: Number) -> Number:
    bits = 8 * a.itemsize
    for shift in (1, 2, 4, 8, 16, 32)[: bits.bit_length() - 1]:
        low = ((1 << bits) - 1) // ((1 << shift) + 1)
        a = (a & low) << shift | (a >> shift) & low
    return a


def _float_min(a: Number, b: Number) -> Number:
    return select((a < b) | (b != b) | ((a == b) & np.signbit(a)), a, b)


def _float_max(a: Number, b: Number) -> Number:
    return select((a > b) | (b != b) | ((a == b) & np.signbit(b)), a, b)


def _round_to_odd(rounded: Number, error: Number) -> Number:
    """Makes an inexact result odd, so that rounding it again to fewer bits rounds the exact value."""
    even = rounded.view(UNSIGNED[rounded.itemsize]) & 1 == 0
    towards = np.copysign(np.inf, error).astype(rounded.dtype)
    return select(even & (error != 0) & np.isfinite(error), np.nextafter(rounded, towards), rounded)


def _fma_single(a: Number, b: Number, c: Number) -> Number:
    product, addend = np.float64(a) * np.float64(b), np.float64(c)
    total = product + addend
    share = total - product
    return np.float32(_round_to_odd(total, (product - (total - share)) + (addend - share)))


def _fma_double(a: float, b: float, c: float) -> float:
    if not (math.isfinite(a) and math.isfinite(b)) or a == 0 or b == 0:
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def _log_gamma(value: float) -> float:
    try:
        return math.lgamma(value)
    except (ValueError, OverflowError):
        return math.inf


def _elementwise(function: Callable[..., float]) -> Meaning:
    vectorised = np.vectorize(function, otypes=[np.float64])
    return lambda *values: vectorised(*values)[()]


def _to_bfloat(value: Number) -> Number:
    single = np.float32(value)
    if value.dtype != np.float32:
        single = _round_to_odd(single, np.float64(value) - np.float64(single))
    bits = single.view(np.uint32)
    return select(single != single, np.uint16(0x7FFF), ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16))


def _to_half(value: Number) -> Number:
    return select(value != value, np.uint16(0x7FFF), np.float64(value).astype(np.float16).view(np.uint16))


def _float_to_integer(source: Scalar, target: Scalar) -> Meaning:
    """Clamps at 32 or 64 bits, as the hardware does. A narrower integer takes the low bits of that."""
    wide = target if target.size >= 4 else Scalar.I32 if target.is_signed else Scalar.U32
    kind = NUMPY_TYPES[wide]
    least, most = kind(np.iinfo(kind).min), kind(np.iinfo(kind).max)
    not_a_number = kind(0 if source is Scalar.F32 and wide.size == 4 else wide.wrap(1 << (8 * wide.size - 1)))

    def convert(value: Number) -> Number:
        whole = select(value >= float(int(most) + 1), most, select(value <= float(least), least, value.astype(kind)))
        return select(value != value, not_a_number, whole).astype(NUMPY_TYPES[target])

    return convert


def _conversion(source: Scalar, target: Scalar) -> Meaning:
    if source is target:
        return lambda value: value
    if source is Scalar.F16:
        return lambda bits: meaning(Op.CONVERT, Scalar.F32, target)(bits.view(np.float16).astype(np.float32))
    if source is Scalar.BF16:
        return lambda bits: meaning(Op.CONVERT, Scalar.F32, target)((bits.astype(np.uint32) << 16).view(np.float32))
    if target is Scalar.F16:
        return _to_half
    if target is Scalar.BF16:
        return _to_bfloat
    if source.is_float and not target.is_float and target is not Scalar.BOOL:
        return _float_to_integer(source, target)
    kind = NUMPY_TYPES[target]
    if source.is_float:
        return lambda value: value.astype(kind)
    remembered = lru_cache(_MOST_REMEMBERED)(lambda value: value.astype(kind))
    return lambda value: value.astype(kind) if value.ndim else remembered(value)


_ANY_TYPE: dict[Op, Meaning] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.NEG: operator.neg,
    Op.ABS: operator.abs,
    Op.EQ: operator.eq,
    Op.NE: operator.ne,
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.GT: operator.gt,
    Op.GE: operator.ge,
    Op.SELECT: select,
}
_SIGNED: dict[Op, Meaning] = {Op.DIV: _divide_signed}
_INTEGER: dict[Op, Meaning] = {
    Op.DIV: _divide_unsigned,
    Op.REM: _remainder,
    Op.MIN: np.minimum,
    Op.MAX: np.maximum,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
    Op.NOT: operator.invert,
    Op.SHL: operator.lshift,  # a count that is negative or too large shifts everything out
    Op.SHR: operator.rshift,
    Op.MUL_HIGH: _multiply_high,
    Op.POPCOUNT: _popcount,
    Op.LEADING_ZEROS: _leading_zeros,
    Op.BIT_REVERSE: _bit_reverse,
}
_EXACT_FLOAT: dict[Op, Meaning] = {
    Op.DIV: operator.truediv,
    Op.REM: np.fmod,
    Op.MIN: _float_min,
    Op.MAX: _float_max,
    Op.SQRT: np.sqrt,
    Op.FLOOR: np.floor,
    Op.CEIL: np.ceil,
    Op.TRUNC: np.trunc,
    Op.RINT: np.rint,
    Op.COPYSIGN: np.copysign,
}
# Computed in double precision. Their last bit may differ between maths libraries.
_LIBRARY: dict[Op, Meaning] = {
    Op.POW: np.power,
    Op.ATAN2: np.arctan2,
    Op.HYPOT: np.hypot,
    Op.EXP: np.exp,
    Op.EXP2: np.exp2,
    Op.EXPM1: np.expm1,
    Op.LOG: np.log,
    Op.LOG2: np.log2,
    Op.LOG10: np.log10,
    Op.LOG1P: np.log1p,
    Op.SIN: np.sin,
    Op.COS: np.cos,
    Op.TAN: np.tan,
    Op.ASIN: np.arcsin,
    Op.ACOS: np.arccos,
    Op.ATAN: np.arctan,
    Op.SINH: np.sinh,
    Op.COSH: np.cosh,
    Op.TANH: np.tanh,
    Op.ASINH: np.arcsinh,
    Op.ACOSH: np.arccosh,
    Op.ATANH: np.arctanh,
    Op.CBRT: np.cbrt,
    Op.ERF: _elementwise(math.erf),
    Op.ERFC: _elementwise(math.erfc),
    Op.LGAMMA: _elementwise(_log_gamma),
}
