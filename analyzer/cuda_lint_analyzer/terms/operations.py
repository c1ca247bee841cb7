"""The IR's operations on values, which bridge machine integers and mathematical ones.

A term stands for every integer with the same low bits, so sums and products need no care. Only a comparison, a division
or a widening looks at the number itself, and `Machine.observed` then brings it into its type's range.
"""

from __future__ import annotations

from cuda_lint_ir.meanings import fold
from cuda_lint_ir.operations import COMPARISONS, Op
from cuda_lint_ir.scalars import Scalar

from . import algebra
from .term import ADDRESS, DATA, HOST, INPUT, UNBOUNDED, Kind, Symbol, Term, Value, bounds, make, remembered

_HASH_FACTOR = 1 << 24  # a larger coefficient is meant to wrap around
_MOST_BIT_RUNS = 3  # of a constant mask, each of which becomes a difference of two remainders


def limits(scalar: Scalar) -> tuple[int, int]:
    """The least and the greatest value of a type."""
    return _LIMITS[scalar]


def _limits(scalar: Scalar) -> tuple[int, int]:
    if scalar.is_float:
        return -UNBOUNDED, UNBOUNDED
    size = 2 if scalar is Scalar.BOOL else 1 << 8 * scalar.size
    return (-size // 2, size // 2 - 1) if scalar.is_signed else (0, size - 1)


_LIMITS = {scalar: _limits(scalar) for scalar in Scalar}


def wrapped(value: Value, scalar: Scalar) -> Value:
    """Exactly what the type makes of the number."""
    if not isinstance(value, Term):
        return scalar.wrap(int(value))
    low, high = _LIMITS[scalar]
    return value if low <= value.low and value.high <= high else make(Kind.WRAP, (value,), low, high, scalar)


def applied(op: Op, operand: Scalar, result: Scalar, values: tuple[Value, ...]) -> Value:
    """An operation that has no algebra: folded for constants, and else kept, with what is known of its range."""
    if not any(isinstance(each, Term) for each in values):
        numbers = [operand.wrap(int(each)) if operand.is_integer else each for each in values]  # type: ignore[arg-type]
        folded = fold(op, operand, result, *numbers)  # type: ignore[arg-type]
        return int(folded) if isinstance(folded, bool) else folded
    low, high = _LIMITS[result]
    lows, highs = zip(*map(bounds, values), strict=True)
    if op is Op.AND and max(lows) >= 0:
        low, high = 0, min(most for least, most in zip(lows, highs, strict=True) if least >= 0)
    elif op in (Op.OR, Op.XOR) and min(lows) >= 0:
        low, high = 0, min(high, (1 << max(highs).bit_length()) - 1)
    elif op is Op.SHR and lows[0] >= 0:
        low, high = 0, min(high, highs[0])
    elif op in (Op.POPCOUNT, Op.LEADING_ZEROS):
        low, high = 0, 8 * operand.size
    return make(Kind.APPLY, values, low, high, (op, operand, result))


class Machine:
    """Applies operations, and notes whether it had to assume that a number stays within its type."""

    def __init__(self) -> None:
        self.assumes_no_wrap = False
        self._results: dict[tuple[Op, Scalar, Scalar, tuple[Value, ...]], Value] = {}

    def observed(self, value: Value, scalar: Scalar) -> Value:
        """The number that a value stands for in a type.

        Sizes and indices are taken not to overflow. What may go below zero as unsigned, and hashes, wrap exactly.
        """
        if scalar.is_float or scalar is Scalar.BOOL:
            return value
        if not isinstance(value, Term):
            return scalar.wrap(int(value))
        low, high = _LIMITS[scalar]
        if (low <= value.low and value.high <= high) or value.origins & ADDRESS:
            return value
        is_loaded = value.kind is Kind.SYMBOL and value.origins & DATA
        is_hash = scalar.size == 4 and any(abs(each) >= _HASH_FACTOR for each in algebra.parts(value)[1].values())
        may_underflow = not scalar.is_signed and value.origins & ~HOST and not _grows_with_sizes(value)
        if scalar.size < 4 or is_loaded or may_underflow or (is_hash and not scalar.is_signed) or _is_small(value):
            return wrapped(value, scalar)
        self.assumes_no_wrap = True
        return value

    def apply(self, op: Op, operand: Scalar, result: Scalar, values: tuple[Value, ...]) -> Value:
        if op is Op.SELECT:
            return algebra.choice(values[0], values[1], values[2], is_number=not result.is_float)
        if operand.is_float:  # as keys, 0.0 and -0.0 would be one
            return self._result(op, operand, result, values)
        key = op, operand, result, values
        if (found := self._results.get(key)) is None:
            found = self._results[key] = self._result(op, operand, result, values)
        return found

    def _result(self, op: Op, operand: Scalar, result: Scalar, values: tuple[Value, ...]) -> Value:
        first, last = values[0], values[-1]
        if op is Op.CONVERT or op is Op.BITCAST:
            return self._convert(op, first, operand, result)
        if operand.is_float:
            return applied(op, operand, result, values)
        if op is Op.ADD or op is Op.SUB or op is Op.MUL or op is Op.NEG:
            return _ring(op, result, first, last)
        if operand is Scalar.BOOL:
            return _logic(op, first, last)
        if op is Op.NOT:
            return _ring(Op.SUB, result, -1, first)
        if op is Op.SHL:
            return self._shift_left(first, self.observed(last, operand), operand)
        if op is Op.AND and (masked := _masked(first, last, operand)) is not None:
            return masked
        first, last = self.observed(first, operand), self.observed(last, operand)
        if op in COMPARISONS:
            return _compare(op, first, last)
        found = _on_numbers(op, first, last, operand) if isinstance(first, Term) or isinstance(last, Term) else None
        return applied(op, operand, result, (first, last)[: len(values)]) if found is None else found

    def _shift_left(self, value: Value, count: Value, scalar: Scalar) -> Value:
        if isinstance(count, int):
            return _ring(Op.MUL, scalar, value, 1 << count) if 0 <= count < 8 * scalar.size else 0
        return algebra.multiply(value, applied(Op.SHL, scalar, scalar, (1, count)))

    def _convert(self, op: Op, value: Value, source: Scalar, target: Scalar) -> Value:
        if source.is_float or target.is_float:
            whole = _rounded_division(value) if op is Op.CONVERT and target.is_integer else None
            return applied(op, source, target, (self.observed(value, source),)) if whole is None else whole
        if target is Scalar.BOOL:
            return algebra.negation(algebra.equal(self.observed(value, source), 0))
        if target.size > source.size:
            value = self.observed(value, source)
        return self.observed(value, target) if target.size < 4 or not isinstance(value, Term) else value


def _is_small(value: Term) -> bool:
    """It is near a constant, so that whether it wraps is no matter of sizes."""
    return value.high - value.low < _HASH_FACTOR


@remembered
def _grows_with_sizes(value: Value) -> bool:
    """It cannot be negative unless one of the host's inputs is."""
    if not isinstance(value, Term):
        return value >= 0
    if value.low >= 0 or not value.origins & ~HOST:
        return True
    if value.kind is Kind.SUM and (value.detail[0] < 0 or min(value.detail[1]) < 0):
        return False
    if value.kind in (Kind.SYMBOL, Kind.APPLY, Kind.WRAP):
        return bool(value.origins & INPUT) and isinstance(value, Symbol)
    return all(map(_grows_with_sizes, value.operands))


def nearest_zero(value: Value, scalar: Scalar) -> Value:
    """A constant as the integer nearest to zero with its low bits, so that adding `~0u` takes one away."""
    if isinstance(value, Term):
        return value
    return (Scalar.I32 if scalar.size == 4 else Scalar.I64).wrap(int(value))


def exact_result(op: Op, scalar: Scalar, constants: tuple[Value, ...]) -> int:
    """What a sum, difference, product or left shift of constants would be with no limit to its width."""
    first, last = int(constants[0]), int(constants[-1])  # type: ignore[arg-type]
    if op is Op.SHL:
        return first << last if 0 <= last < 8 * scalar.size and first > 1 else 0
    if op is Op.MUL:
        return first * last if max(first, last) < _HASH_FACTOR << 7 else 0
    return first + int(nearest_zero(last, scalar)) * (1 if op is Op.ADD else -1)  # type: ignore[arg-type]


def _ring(op: Op, scalar: Scalar, first: Value, last: Value) -> Value:
    first, last = nearest_zero(first, scalar), nearest_zero(last, scalar)
    if op is Op.MUL:
        result = algebra.multiply(first, last)
    else:
        result = algebra.add(0 if op is Op.NEG else first, last, 1 if op is Op.ADD else -1)
    return result if isinstance(result, Term) else scalar.wrap(int(result))


def _logic(op: Op, first: Value, last: Value) -> Value:
    if op is Op.NOT:
        return algebra.negation(first)
    if op is Op.XOR:
        return algebra.choice(first, algebra.negation(last), last)
    return (algebra.both if op is Op.AND else algebra.either)((first, last))


def _compare(op: Op, first: Value, last: Value) -> Value:
    if op is Op.EQ or op is Op.NE:
        same = algebra.equal(first, last)
        return same if op is Op.EQ else algebra.negation(same)
    if op is Op.GT or op is Op.GE:
        first, last = last, first
    return algebra.less(first, last) if op is Op.LT or op is Op.GT else algebra.at_most(first, last)


def _masked(value: Value, mask: Value, scalar: Scalar) -> Value | None:
    """`value & mask` as remainders, where the mask is a constant with few runs of ones."""
    value, mask = (mask, value) if isinstance(mask, Term) else (value, mask)
    if isinstance(mask, Term) or not isinstance(value, Term):
        return None
    bits = int(nearest_zero(mask, scalar))  # type: ignore[arg-type]
    changes = bits ^ bits << 1
    edges = [at for at in range(8 * scalar.size) if changes >> at & 1]
    if len(edges) > 2 * _MOST_BIT_RUNS:
        return None
    result: Value = value if bits < 0 else 0
    for number, at in enumerate(edges):
        result = algebra.add(result, algebra.modulo(value, 1 << at), 1 if number % 2 else -1)
    if bits < 0 and not isinstance(result, Term):
        return scalar.wrap(int(result))
    if len(edges) == 1 and not value.origins & ADDRESS:
        return algebra.multiply(algebra.floor_divide(value, 1 << edges[0]), 1 << edges[0])
    if len(edges) == 2:
        kept = algebra.modulo(algebra.floor_divide(value, 1 << edges[0]), 1 << edges[1] - edges[0])
        return algebra.multiply(kept, 1 << edges[0])
    return result


def _on_numbers(op: Op, first: Value, last: Value, scalar: Scalar) -> Value | None:
    """The operations that have an algebra, on operands that are within their type's range."""
    match op:
        case Op.DIV | Op.REM if not isinstance(last, Term) and not last:
            return None
        case Op.DIV:
            return (algebra.quotient if scalar.is_signed else algebra.floor_divide)(first, last)
        case Op.REM:
            return (algebra.remainder if scalar.is_signed else algebra.modulo)(first, last)
        case Op.MIN:
            return algebra.minimum(first, last)
        case Op.MAX:
            return algebra.maximum(first, last)
        case Op.ABS:
            return algebra.maximum(first, algebra.subtract(0, first)) if scalar.is_signed else first
        case Op.SHR if isinstance(last, int) and 0 <= last < 8 * scalar.size:
            return algebra.floor_divide(first, 1 << last)
        case Op.AND | Op.OR if all(0 <= low <= high <= 1 for low, high in (bounds(first), bounds(last))):
            return _logic(op, first, last)
        case Op.OR | Op.XOR if _share_no_bit(first, last) or _share_no_bit(last, first):
            return algebra.add(first, last)
    return None


def _share_no_bit(upper: Value, lower: Value) -> bool:
    low, high = bounds(lower)
    return low >= 0 and bounds(algebra.modulo(upper, 1 << high.bit_length())) == (0, 0)


def _rounded_division(value: Value) -> Value | None:
    """`(int)ceil(a / (float)b)` and its kin as integer arithmetic, which they are for sizes that a float holds."""
    op, operands = _float_operation(value)
    rounding = op if op in (Op.CEIL, Op.FLOOR, Op.TRUNC) else Op.FLOOR
    if op is rounding:
        op, operands = _float_operation(operands[0])
    if op is Op.CONVERT:
        return operands[0]
    wholes = [_whole(each) for each in operands] if op is Op.DIV else []
    if not wholes or wholes[0] is None or wholes[1] is None:
        return None
    return algebra.floor_divide(algebra.add(wholes[0], algebra.add(wholes[1], -1), rounding is Op.CEIL), wholes[1])


def _float_operation(value: Value) -> tuple[Op | None, tuple[Value, ...]]:
    """The operation that makes a float, past conversions between floats. `CONVERT` is then one from an integer."""
    while isinstance(value, Term) and value.kind is Kind.APPLY:
        op, operand, _ = value.detail
        if op is not Op.CONVERT or not operand.is_float:
            return op, value.operands
        value = value.operands[0]
    return None, ()


def _whole(value: Value) -> Value | None:
    if isinstance(value, float):
        return int(value) if value.is_integer() and value > 0 else None
    op, operands = _float_operation(value)
    if op is Op.MUL:  # as in `n * 1.0`
        left, right = map(_whole, operands)
        return None if left is None or right is None else algebra.multiply(left, right)
    return operands[0] if op is Op.CONVERT else None
