"""What a path condition says of the values on that path: after `n == 64`, n is 64."""

from __future__ import annotations

from collections.abc import Iterable

from ..terms import algebra
from ..terms.substitution import Substitution
from ..terms.term import ADDRESS, DEVICE, STATUS, Kind, Symbol, Term, Value, symbols_of


def equalities(conditions: Iterable[Term]) -> dict[Term, Value]:
    """A value for each symbol that the conditions fix, in terms of older symbols.

    What the device answered stays a symbol, so that a launch can be told to be for another device.
    """
    found: dict[Term, Value] = {}
    for condition in conditions:
        is_flag = isinstance(condition, Symbol) or (
            condition.kind is Kind.NOT and isinstance(condition.operands[0], Symbol)
        )
        is_equality = (condition.kind is Kind.IS_ZERO or is_flag) and not condition.origins & (
            DEVICE | STATUS | ADDRESS
        )
        if is_equality and (solved := _solved(Substitution(found)(condition) if found else condition)):
            change = Substitution(solved)
            found = {symbol: change(value) for symbol, value in found.items()} | solved
    return found


def _solved(condition: Value) -> dict[Term, Value]:
    if isinstance(condition, Symbol):
        return {condition: 1}
    if not isinstance(condition, Term):
        return {}
    if condition.kind is Kind.NOT and isinstance(condition.operands[0], Symbol):
        return {condition.operands[0]: 0}
    constant, summands = algebra.parts(condition.operands[0]) if condition.kind is Kind.IS_ZERO else (0, {})
    plain = [each for each, scale in summands.items() if isinstance(each, Symbol) and abs(scale) == 1]
    for symbol in sorted(plain, key=lambda each: -each.number):
        scale = summands[symbol]
        rest = algebra.total(constant, {each: n for each, n in summands.items() if each is not symbol})
        if symbol not in symbols_of([rest]):
            return {symbol: algebra.multiply(rest, -scale)}
    return {}


def truths(conditions: Iterable[Term]) -> dict[Term, Value]:
    """Each condition as true and its negation as false, which settles the choices that were made on them.

    A whole formula that a condition fixes, as `switch (gcd(n, 8))` does, gets its value too.
    """
    found: dict[Term, Value] = {}
    for condition in conditions:
        opposite = algebra.negation(condition)
        assert isinstance(opposite, Term)
        found[condition], found[opposite] = 1, 0
        if condition.kind is Kind.IS_ZERO and not condition.origins & (DEVICE | STATUS | ADDRESS):
            constant, summands = algebra.parts(condition.operands[0])
            found |= {term: -constant * scale for term, scale in summands.items() if len(summands) == abs(scale) == 1}
    return found
