"""Replaces symbols in terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from . import algebra
from .operations import applied, wrapped
from .term import TRIP, Kind, Symbol, Term, Value, symbols_of

_REBUILDERS: dict[Kind, Callable[..., Value]] = {
    Kind.PRODUCT: lambda *operands: algebra.multiply_all(operands),
    Kind.FLOOR_DIV: algebra.floor_divide,
    Kind.MOD: algebra.modulo,
    Kind.QUOTIENT: algebra.quotient,
    Kind.REMAINDER: algebra.remainder,
    Kind.MIN: algebra.minimum,
    Kind.MAX: algebra.maximum,
    Kind.CHOICE: algebra.choice,
    Kind.AT_MOST_ZERO: partial(algebra.at_most, right=0),
    Kind.IS_ZERO: partial(algebra.equal, right=0),
    Kind.AND: lambda *operands: algebra.both(operands),
    Kind.NOT: algebra.negation,
}


class Substitution:
    """Call it on a value. It keeps its results, so use one for many values."""

    def __init__(self, replacements: Mapping[Symbol, Value] | Mapping[Term, Value]) -> None:
        self._done: dict[Term, Value] = dict(replacements.items())
        self._symbols = frozenset(symbol for each in replacements for symbol in each.symbols)

    def __call__(self, value: Value) -> Value:
        if not isinstance(value, Term):
            return value
        found = self._done.get(value)
        if found is None:
            is_untouched = value.kind is Kind.SYMBOL or self._symbols.isdisjoint(value.symbols)
            found = self._done[value] = value if is_untouched else self._rebuilt(value)
        return found

    def conditions(self, conditions: Iterable[Value]) -> tuple[Value, ...]:
        """Each condition after the substitution, without those that it makes true."""
        changed = (self(each) for each in conditions)
        return tuple(each for each in changed if isinstance(each, Term) or not each)

    def _rebuilt(self, term: Term) -> Value:
        if term.kind is Kind.CHOICE and not isinstance(condition := self(term.operands[0]), Term):
            return self(term.operands[1 if condition else 2])
        operands = tuple([self(each) for each in term.operands])
        if operands == term.operands:
            return term
        if term.kind is Kind.SUM:
            constant, summands = term.detail[0], algebra.Parts()
            for operand, scale in zip(operands, term.detail[1], strict=True):
                more, others = algebra.parts(operand)
                constant += more * scale
                for other, coefficient in others.items():
                    summands[other] = summands.get(other, 0) + coefficient * scale
            return algebra.total(constant, summands)
        if term.kind is Kind.WRAP:
            return wrapped(operands[0], term.detail)
        if term.kind is Kind.APPLY:
            op, operand_type, result_type = term.detail
            return applied(op, operand_type, result_type, operands)
        return _REBUILDERS[term.kind](*operands)


def first_trips(values: Iterable[Value]) -> Substitution:
    """Puts each loop that these values depend on at its first trip."""
    return Substitution({each: 0 for each in symbols_of(values) if each.origins & TRIP})


def on_first_trips(value: Value) -> Value:
    return first_trips([value])(value)
