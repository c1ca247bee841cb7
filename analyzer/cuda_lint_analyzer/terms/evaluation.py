"""Computes terms for given values of their symbols: for one value each, or for whole NumPy arrays of them at once."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from cuda_lint_ir.meanings import NUMPY_TYPES, meaning
from cuda_lint_ir.scalars import Scalar

from .term import Kind, Symbol, Term, Value

Numbers = Any
"""A Python number, or an array of int64, float64 or bool."""

_HUGE = 1 << 62  # what an array holds for any 64-bit number that does not fit an int64


class Evaluation(ABC):
    """Call it on a value."""

    def __init__(self) -> None:
        self._done: dict[Term, Numbers] = {}

    @abstractmethod
    def _value(self, symbol: Symbol) -> Numbers:
        """It is asked once for each symbol, and may evaluate other terms to answer."""

    def _known(self, term: Term) -> Numbers | None:
        """A whole term's value, where that has been computed elsewhere."""
        return None

    def __call__(self, value: Value) -> Numbers:
        if not isinstance(value, Term):
            return _clamped(value)
        found = self._done.get(value)
        if found is None:
            if (found := self._known(value)) is None:
                found = self._value(value) if isinstance(value, Symbol) else self._computed(value)
            self._done[value] = found
        return found

    def holds(self, conditions: Iterable[Value]) -> Numbers:
        """Whether all the conditions hold."""
        result: Numbers = True
        for condition in conditions:
            truth = self(condition)
            result = result & (truth if getattr(truth, "dtype", None) == np.bool_ else truth != 0)
            if result is False:
                break
        return result

    def _computed(self, term: Term) -> Numbers:
        kind = term.kind
        if kind is Kind.AND:
            return self.holds(term.operands)
        if kind is Kind.CHOICE and not isinstance(condition := self(term.operands[0]), np.ndarray):
            return self(term.operands[1 if condition else 2])
        operands = [self(each) for each in term.operands]
        if kind is Kind.SUM:
            result = self(term.detail[0])
            for operand, scale in sorted(zip(operands, term.detail[1], strict=True), key=_size):
                result = _clamped(result + (operand if scale == 1 else _times(operand, self(scale))))
            return result
        if kind is Kind.WRAP:
            return _wrap(operands[0], term.detail)
        if kind is Kind.APPLY:
            return _apply(term, operands)
        return _MEANINGS[kind](*operands)


class Given(Evaluation):
    """With these values for some symbols. `rest` computes the terms that have none of them."""

    def __init__(self, values: Mapping[Symbol, Numbers], rest: Evaluation | None = None) -> None:
        super().__init__()
        self._values, self._rest = values, rest

    def _value(self, symbol: Symbol) -> Numbers:
        return self._values[symbol]

    def _known(self, term: Term) -> Numbers | None:
        return self._rest(term) if self._rest and term.symbols.isdisjoint(self._values) else None


def _size(summand: tuple[Numbers, int]) -> int:
    """Small arrays are added first, so that fewer sums have the full size."""
    return getattr(summand[0], "size", 0)


def _clamped(value: Numbers) -> Numbers:
    return value if not isinstance(value, int) or -_HUGE <= value <= _HUGE else _HUGE if value > 0 else -_HUGE


def _times(left: Numbers, right: Numbers) -> Numbers:
    return _clamped(left * right)


def _nonzero(divisor: Numbers) -> Numbers:
    return divisor + (divisor == 0)


def _quotient(value: Numbers, divisor: Numbers) -> Numbers:
    divisor = _nonzero(divisor)
    return abs(value) // abs(divisor) * (1 - 2 * ((value < 0) != (divisor < 0)))


def _extreme(of_numbers: Callable[..., Any], of_arrays: Callable[..., Any]) -> Callable[..., Numbers]:
    return lambda a, b: of_arrays(a, b) if isinstance(a, np.ndarray) or isinstance(b, np.ndarray) else of_numbers(a, b)


def _wrap(value: Numbers, scalar: Scalar) -> Numbers:
    if scalar.size == 8:
        return value if scalar.is_signed else value + (value < 0) * (_HUGE - value)
    half = 1 << 8 * scalar.size - 1 if scalar.is_signed else 0
    return (value + half & (1 << 8 * scalar.size) - 1) - half


def _apply(term: Term, operands: list[Numbers]) -> Numbers:
    op, operand, result = term.detail
    wide = np.float64 if operand.is_float else np.int64
    with np.errstate(all="ignore"):
        typed = [np.asarray(each, wide).astype(NUMPY_TYPES[operand])[()] for each in operands]
        found = np.asarray(meaning(op, operand, result)(*typed)).astype(np.float64 if result.is_float else np.int64)
    return found if found.ndim else found.item()


_MEANINGS: dict[Kind, Callable[..., Numbers]] = {
    Kind.PRODUCT: lambda *operands: reduce(_times, operands),
    Kind.FLOOR_DIV: lambda value, divisor: value // _nonzero(divisor),
    Kind.MOD: lambda value, divisor: value % _nonzero(divisor),
    Kind.QUOTIENT: _quotient,
    Kind.REMAINDER: lambda value, divisor: value - _quotient(value, divisor) * divisor,
    Kind.MIN: _extreme(min, np.minimum),
    Kind.MAX: _extreme(max, np.maximum),
    Kind.CHOICE: np.where,
    Kind.AT_MOST_ZERO: lambda value: value <= 0,
    Kind.IS_ZERO: lambda value: value == 0,
    Kind.NOT: lambda value: value == 0,
}
