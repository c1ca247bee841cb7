"""Integer arithmetic and logic on values, in a normal form.

Sums and products are multiplied out, so `(i + 1) * n - i * n` is `n`. Whatever an interval decides is folded.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import gcd
from operator import attrgetter

from .term import ADDRESS, UNBOUNDED, Kind, Term, Value, bounds, make, remembered

Parts = dict[Term, int]
"""The summands of a polynomial, each with its coefficient."""

_RANK = attrgetter("rank")
_LARGEST_EXPANSION = 64  # summands; a product that would have more keeps its factors


def parts(value: Value) -> tuple[int, Parts]:
    """An integer value as a constant and summands. The caller may change the dictionary."""
    if not isinstance(value, Term):
        return int(value), {}
    if value.kind is Kind.SUM:
        return value.detail[0], dict(zip(value.operands, value.detail[1]))  # type: ignore[arg-type] # noqa: B905 (it is slow)
    return 0, {value: 1}


def total(constant: int, summands: Parts) -> Value:
    """The reverse of `parts`."""
    terms = [each for each, coefficient in summands.items() if coefficient]
    if not terms:
        return constant
    terms.sort(key=_RANK)
    coefficients = tuple(map(summands.__getitem__, terms))
    if not constant and coefficients == (1,):
        return terms[0]
    low = high = constant
    for term, coefficient in summands.items():
        low += coefficient * (term.low if coefficient > 0 else term.high)
        high += coefficient * (term.high if coefficient > 0 else term.low)
    return make(Kind.SUM, tuple(terms), low, high, (constant, coefficients))


@remembered
def add(left: Value, right: Value, scale: int = 1) -> Value:
    """`left + right * scale`."""
    if not isinstance(right, Term):
        if not isinstance(left, Term):
            return left + right * scale
        if not right:
            return left
        if left.kind is Kind.SUM and len(left.operands) > 1 and -UNBOUNDED < left.low <= left.high < UNBOUNDED:
            step, (constant, coefficients) = int(right) * scale, left.detail
            return make(Kind.SUM, left.operands, left.low + step, left.high + step, (constant + step, coefficients))
    constant, summands = parts(left)
    other, more = parts(right)
    for term, coefficient in more.items():
        summands[term] = summands.get(term, 0) + coefficient * scale
    return total(constant + other * scale, summands)


def subtract(left: Value, right: Value) -> Value:
    return add(left, right, -1)


@remembered
def multiply(left: Value, right: Value) -> Value:
    if not isinstance(right, Term):
        return add(0, left, int(right))
    if not isinstance(left, Term):
        return add(0, right, int(left))
    (first, ones), (second, others) = parts(left), parts(right)
    if len(ones) * len(others) > _LARGEST_EXPANSION:
        return product([left, right])
    summands = {term: coefficient * second for term, coefficient in ones.items()}
    for other, theirs in others.items():
        summands[other] = summands.get(other, 0) + theirs * first
        for one, mine in ones.items():
            term = product([*factors(one), *factors(other)])
            summands[term] = summands.get(term, 0) + mine * theirs
    return total(first * second, summands)


def multiply_all(values: Iterable[Value]) -> Value:
    result: Value = 1
    for value in values:
        result = multiply(result, value)
    return result


def factors(term: Term) -> tuple[Term, ...]:
    return term.operands if term.kind is Kind.PRODUCT else (term,)  # type: ignore[return-value]


def product(terms: list[Term]) -> Term:
    """Of one or more factors that are no products themselves."""
    if len(terms) == 1:
        return terms[0]
    low = high = 1
    for term in terms:
        corners = (low * term.low, low * term.high, high * term.low, high * term.high)
        low, high = min(corners), max(corners)
    return make(Kind.PRODUCT, tuple(sorted(terms, key=_RANK)), low, high)


def split_multiples(value: Value, divisor: Value) -> tuple[Value, Value]:
    """A quotient and a rest, such that `value` is `quotient * divisor + rest`, by the summands that it divides."""
    constant, summands = parts(value)
    scale, own = parts(divisor)
    if own and (scale or len(own) > 1):
        return (1, 0) if value is divisor else (0, value)
    [(needed, scale)] = [(factors(term), coefficient) for term, coefficient in own.items()] or [((), scale)]
    quotient: Value = 0
    for term, coefficient in list(summands.items()):
        remaining = list(factors(term))
        for factor in needed:
            if factor not in remaining:
                break
            remaining.remove(factor)
        else:
            if scale and coefficient % scale == 0:
                quotient = add(quotient, product(remaining) if remaining else 1, coefficient // scale)
                del summands[term]
    if scale and not needed:
        quotient, constant = add(quotient, constant // scale), constant % scale
    return quotient, total(constant, summands)


@remembered
def floor_divide(value: Value, divisor: Value) -> Value:
    """For a divisor that is positive."""
    quotient, rest = split_multiples(value, divisor)
    (low, high), (least, most) = bounds(rest), bounds(divisor)
    least, most = max(least, 1), max(most, 1)
    low, high = min(low // least, low // most), max(high // least, high // most)
    if isinstance(rest, Term) and rest.kind is Kind.FLOOR_DIV and least == most and low != high:
        divisor, rest = multiply(rest.operands[1], divisor), rest.operands[0]
    return add(quotient, low if low == high else make(Kind.FLOOR_DIV, (rest, divisor), low, high))


@remembered
def modulo(value: Value, divisor: Value) -> Value:
    """For a divisor that is positive."""
    rest = split_multiples(_without_aligned(value, divisor), divisor)[1]
    (low, high), (least, most) = bounds(rest), bounds(divisor)
    if least > 0 and (high < least and low >= 0 or least == most and low // least == high // least):  # noqa: RUF021
        return add(rest, low // least, -least)
    return make(Kind.MOD, (rest, divisor), 0, max(0, min(most - 1, high if low >= 0 else UNBOUNDED)))


def _without_aligned(value: Value, divisor: Value) -> Value:
    """Leaves out the start of a region whose alignment is a multiple of the divisor."""
    if not isinstance(value, Term) or not value.origins & ADDRESS or not isinstance(divisor, int) or divisor <= 0:
        return value
    constant, summands = parts(value)
    return total(constant, {term: n for term, n in summands.items() if getattr(term, "alignment", 1) % divisor})


def quotient(value: Value, divisor: Value) -> Value:
    """C's division."""
    (low, high), (least, _) = bounds(value), bounds(divisor)
    if low >= 0 and least >= 0:
        return floor_divide(value, divisor)
    whole, rest = split_multiples(value, divisor)
    if not isinstance(rest, Term) and not rest:
        return whole
    if isinstance(value, int) and isinstance(divisor, int):
        return abs(value) // (abs(divisor) or 1) * (1 if (value < 0) == (divisor < 0) else -1)
    if least < 0:
        return make(Kind.QUOTIENT, (value, divisor), -max(-low, high), max(-low, high))
    return make(Kind.QUOTIENT, (value, divisor), -(-low // max(least, 1)), max(high, 0) // max(least, 1))


def remainder(value: Value, divisor: Value) -> Value:
    """C's `%`."""
    (low, high), (least, most) = bounds(value), bounds(divisor)
    if low >= 0 and least >= 0:
        return modulo(value, divisor)
    rest = split_multiples(value, divisor)[1]
    if not isinstance(rest, Term) and not rest:
        return 0
    if isinstance(value, int) and isinstance(divisor, int):
        return subtract(value, multiply(quotient(value, divisor), divisor))
    size = max(-least, most, 1) - 1
    return make(Kind.REMAINDER, (value, divisor), max(min(low, 0), -size), min(max(high, 0), size))


def minimum(left: Value, right: Value) -> Value:
    return _extreme(Kind.MIN, left, right)


def maximum(left: Value, right: Value) -> Value:
    return _extreme(Kind.MAX, left, right)


def _extreme(kind: Kind, left: Value, right: Value) -> Value:
    low, high = bounds(subtract(left, right))
    if high <= 0 or low >= 0:
        return left if (high <= 0) == (kind is Kind.MIN) else right
    pick, ends = min if kind is Kind.MIN else max, zip(bounds(left), bounds(right), strict=True)
    operands = sorted((left, right), key=lambda each: each.rank if isinstance(each, Term) else UNBOUNDED)
    return make(kind, tuple(operands), *map(pick, ends))


def choice(condition: Value, chosen: Value, other: Value, is_number: bool = True) -> Value:
    """`condition ? chosen : other`. Pass `is_number=False` for floats, which have no algebra."""
    if not isinstance(condition, Term):
        return chosen if condition else other
    if chosen is other or (type(chosen) is type(other) and chosen == other):
        return chosen
    return _choice(condition, chosen, other, is_number)


@remembered
def _choice(condition: Term, chosen: Value, other: Value, is_number: bool) -> Value:
    chosen, other = _arm(chosen, condition, 1), _arm(other, condition, 2)
    (low, high), (least, most) = bounds(chosen), bounds(other)
    if not is_number or -UNBOUNDED in (low, least):
        return make(Kind.CHOICE, (condition, chosen, other), -UNBOUNDED, UNBOUNDED, "float")
    if min(low, least) >= 0 and max(high, most) <= 1:
        if not isinstance(chosen, Term):
            return either([condition, other]) if chosen else both([negation(condition), other])
        if not isinstance(other, Term):
            return either([negation(condition), chosen]) if other else both([condition, chosen])
    ones, others = parts(chosen)[1], parts(other)[1]
    common = {term: coefficient for term, coefficient in ones.items() if others.get(term) == coefficient}
    tested = parts(condition.operands[0])[1] if condition.kind is Kind.AT_MOST_ZERO else None
    if tested and tested.keys() == (ones.keys() | others.keys()) - common.keys():  # it may compare the two arms
        for first, second, extreme in (chosen, other, minimum), (other, chosen, maximum):
            if condition in (at_most(first, second), less(first, second)):
                return extreme(chosen, other)
    if common:
        shared = total(0, common)
        return add(shared, choice(condition, subtract(chosen, shared), subtract(other, shared)))
    return make(Kind.CHOICE, (condition, chosen, other), min(low, least), max(high, most))


def _arm(value: Value, condition: Term, arm: int) -> Value:
    """The value, given that it is used only in one arm of a choice on this condition."""
    if isinstance(value, Term) and value.kind is Kind.CHOICE and value.operands[0] is condition:
        return value.operands[arm]
    return value


def at_most(left: Value, right: Value) -> Value:
    return _at_most_zero(subtract(left, right))


@remembered
def _at_most_zero(difference: Value) -> Value:
    low, high = bounds(difference)
    if high <= 0 or low > 0:
        return int(high <= 0)
    constant, summands = parts(difference)
    if arms := _by_arm(constant, summands):
        return choice(arms[0], at_most(arms[1], 0), at_most(arms[2], 0))
    if (common := gcd(*summands.values())) > 1:
        difference = total(-(-constant // common), {term: n // common for term, n in summands.items()})
    if flag := _only_flag(summands):
        return negation(flag) if summands[flag] > 0 else flag
    return make(Kind.AT_MOST_ZERO, (difference,), 0, 1)


def less(left: Value, right: Value) -> Value:
    return at_most(add(left, 1), right)


def equal(left: Value, right: Value) -> Value:
    return _is_zero(subtract(left, right))


@remembered
def _is_zero(difference: Value) -> Value:
    low, high = bounds(difference)
    if high < 0 or low > 0 or low == high:
        return int(low == high == 0)
    constant, summands = parts(difference)
    if arms := _by_arm(constant, summands):
        return choice(arms[0], equal(arms[1], 0), equal(arms[2], 0))
    common = gcd(*summands.values()) * (1 if next(iter(summands.values())) > 0 else -1)
    if constant % common:
        return 0
    if flag := _only_flag(summands):
        return flag if constant else negation(flag)
    return make(Kind.IS_ZERO, (total(constant // common, {term: n // common for term, n in summands.items()}),), 0, 1)


def _only_flag(summands: Parts) -> Term | None:
    """The summand, if there is just one and it is a truth value."""
    term = next(iter(summands))
    return term if len(summands) == 1 and (term.low, term.high) == (0, 1) else None


def _by_arm(constant: int, summands: Parts) -> tuple[Value, Value, Value] | None:
    """For a choice that has a constant arm: its condition, and the whole sum in each arm."""
    term, coefficient = next(iter(summands.items()))
    if len(summands) > 1 or term.kind is not Kind.CHOICE or all(isinstance(each, Term) for each in term.operands):
        return None
    condition, chosen, other = term.operands
    return condition, add(constant, chosen, coefficient), add(constant, other, coefficient)


def negation(condition: Value) -> Value:
    if not isinstance(condition, Term):
        return int(not condition)
    if condition.kind is Kind.NOT:
        return condition.operands[0]
    if condition.kind is Kind.AT_MOST_ZERO:
        return _above_zero(condition.operands[0])
    return make(Kind.NOT, (condition,), 0, 1)


@remembered
def _above_zero(value: Value) -> Term:
    return make(Kind.AT_MOST_ZERO, (subtract(1, value),), 0, 1)


def conjuncts(condition: Value) -> tuple[Term, ...]:
    """The conditions that together make one which is not known to be false."""
    if not isinstance(condition, Term):
        return ()
    return condition.operands if condition.kind is Kind.AND else (condition,)  # type: ignore[return-value]


def both(conditions: Iterable[Value]) -> Value:
    """The conjunction of any number of conditions."""
    found: dict[Term, None] = {}
    for condition in conditions:
        if not isinstance(condition, Term):
            if not condition:
                return 0
        elif condition.kind is Kind.AND:
            found.update(dict.fromkeys(conjuncts(condition)))
        else:
            found[condition] = None
    return _conjunction(*found) if len(found) > 1 else next(iter(found), 1)


@remembered
def _conjunction(*conditions: Term) -> Value:
    found = set(conditions)
    for each in conditions:
        if each.kind is Kind.NOT and all(part in found for part in conjuncts(each.operands[0])):
            return 0
        if each.kind is Kind.AT_MOST_ZERO and negation(each) in found:
            return 0
    return make(Kind.AND, tuple(sorted(conditions, key=_RANK)), 0, 1)


def either(conditions: Iterable[Value]) -> Value:
    """The disjunction of any number of conditions."""
    return negation(both(map(negation, conditions)))


def coefficient(value: Value, symbol: Term) -> Value:
    """What the symbol is multiplied by, in the summands that have it as a factor."""
    return split_multiples(value, symbol)[0]


def select(index: Value, cases: Mapping[int, Value], otherwise: Value, is_number: bool = True) -> Value:
    """The case whose key equals the index."""
    for key, case in cases.items():
        otherwise = choice(equal(index, key), case, otherwise, is_number)
    return otherwise
