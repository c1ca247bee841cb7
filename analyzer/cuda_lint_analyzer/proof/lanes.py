"""Settles questions about shared accesses by trying every lane, which spares the solver nearly all of them.

Symbols with few values are tried in full, each along an axis of its own. A condition on any other is left out, which
can only make an answer "perhaps" that was "no".
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Enum, auto
from math import gcd, lcm, prod

import numpy as np

from cuda_lint_ir.launch import WARP_SIZE

from ..terms import algebra
from ..terms.evaluation import Given, Numbers
from ..terms.term import THREAD, Kind, Symbol, Term, Value, bounds, in_order, symbols_of
from ..trace.events import Trace

_MOST_CASES = 1 << 18  # lanes times the values of the other symbols
_MOST_VALUES = 1 << 10  # of one symbol
_SPAN = 1 << 24  # more cells than any shared array has, on either side of its start


class Rivals(Enum):
    """Which two threads a question is about."""

    ANY = auto()
    IN_ONE_WARP = auto()
    IN_TWO_WARPS = auto()
    EVEN_THE_SAME = auto()


def _count(symbol: Symbol) -> int:
    """How many values it has."""
    if symbol.is_float:
        return _MOST_CASES
    return min(symbol.high - symbol.low + 1, _MOST_CASES if symbol.limit is None else max(bounds(symbol.limit)[1], 1))


def _period(symbol: Symbol, values: Iterable[Value]) -> int | None:
    """After how many steps of the symbol the values repeat, where it stands only in remainders of constants."""
    period, pending = 1, [each for each in values if isinstance(each, Term)]
    seen = set(pending)
    for term in pending:
        if term is symbol:
            return None
        if term.kind is Kind.MOD and isinstance(term.operands[1], int) and _is_linear(term.operands[0], symbol):
            period = lcm(period, term.operands[1]) if symbol in term.symbols else period
        else:
            fresh = {each for each in term.operands if isinstance(each, Term) and symbol in each.symbols} - seen
            pending += fresh
            seen |= fresh
    return period


def _is_linear(value: Value, symbol: Symbol) -> bool:
    return all(each is symbol or symbol not in each.symbols for each in algebra.parts(value)[1])


class Cases(Given):
    """A value for each symbol that can be tried in full. The lanes are the last axis."""

    def __init__(self, trace: Trace, counts: dict[Symbol, int], periodic: Collection[Symbol]) -> None:
        axes = {
            symbol: (np.arange(count) + (0 if symbol in periodic else symbol.low)).reshape(-1, *[1] * (at + 1))
            for at, (symbol, count) in enumerate(counts.items())
        }
        super().__init__(axes, trace.spread.lanes)
        self.shape = (*reversed(counts.values()), trace.spread.threads)


def _tried(conditions: Iterable[Term], counts: Collection[Symbol], periodic: Collection[Symbol]) -> tuple[Term, ...]:
    """The conditions whose symbols are all tried in full."""
    return tuple(
        condition
        for condition in conditions
        if all(each.origins == THREAD or (each in counts and each not in periodic) for each in condition.symbols)
    )


def _axes(values: Sequence[Value]) -> tuple[dict[Symbol, int], set[Symbol]] | None:
    """How many values to try for each symbol in the values, and which of those symbols repeat. None if too many."""
    counts, periodic = {}, set()
    for symbol in in_order(each for each in symbols_of(values) if each.origins != THREAD):
        counts[symbol] = _count(symbol)
        if counts[symbol] > _MOST_VALUES // 16 and (period := _period(symbol, values)) and period < counts[symbol]:
            counts[symbol] = period
            periodic.add(symbol)
        elif counts[symbol] > _MOST_VALUES:
            return None
    return counts, periodic


def may_hold(trace: Trace, claim: Value, conditions: Sequence[Term]) -> bool:
    """False only if no thread makes the claim true under the conditions."""
    found = _axes([claim]) if trace.spread.lanes else None
    if found is None or prod(found[0].values()) * trace.spread.threads > _MOST_CASES:
        return True
    cases = Cases(trace, *found)
    return bool(np.any(cases.holds(_tried(conditions, *found)) & (cases(claim) != 0)))


def may_collide(
    trace: Trace,
    sides: Sequence[tuple[Value, int, tuple[Term, ...]]],
    is_private: Callable[[Symbol], bool],
    rivals: Rivals,
    answers: dict[object, bool],
) -> bool:
    """False only if two threads never touch the same byte. Each side is an offset, a size and its conditions.

    `answers` are those for the trace so far. In an unrolled stencil, most pairs are as far apart as an earlier one.
    """
    if not trace.spread.lanes:
        return True
    own, common = zip(*(split(side[0], is_private) for side in sides), strict=True)
    difference, modulus = algebra.subtract(*common), 0
    offsets = [algebra.add(own[0], difference), own[1]]
    if _axes(offsets) is None:  # what is left of the uniform part is only known to be a multiple
        constant, summands = algebra.parts(difference)
        offsets[0], modulus = algebra.add(own[0], constant), gcd(*summands.values())
    if (found := _axes(offsets)) is None:
        return True
    counts, periodic = found
    grain = gcd(modulus, *(side[1] for side in sides), *(n for each in offsets for n in _numbers(each)))
    shared = {each: count for each, count in counts.items() if not is_private(each)}
    asked = []
    for offset, (_, size, conditions) in zip(offsets, sides, strict=True):
        axes = shared | {each: count for each, count in counts.items() if each in symbols_of([offset])}
        if prod(axes.values()) * trace.spread.threads * size // grain > _MOST_CASES * 2:
            return True
        asked.append((axes, (offset, size, _tried(conditions, axes, periodic))))
    question = *(side for _, side in asked), *shared, modulus, rivals
    if question not in answers:
        one, other = (
            _cells(Cases(trace, axes, periodic), *side, prod(shared.values()), grain, modulus, rivals)
            for axes, side in asked
        )
        answers[question] = _meet(one, other, rivals)
    return answers[question]


def is_one_to_one(trace: Trace, offset: Value, size: int, trips: Collection[Symbol]) -> bool:
    """True only if an access touches other bytes in each thread, and on each of these trips."""
    own = split(offset, lambda symbol: symbol.origins == THREAD or symbol in trips)[0]
    found = _axes([own]) if trace.spread.lanes else None
    if found is None or found[1] or found[0].keys() != set(trips):
        return False
    cases = Cases(trace, *found)
    if prod(cases.shape) > _MOST_CASES:
        return False
    return bool(np.all(np.diff(np.sort(np.broadcast_to(cases(own), cases.shape), axis=None)) >= size))


def split(offset: Value, is_private: Callable[[Symbol], bool]) -> tuple[Value, Value]:
    """The part that may differ between the two threads, and the part that is the same for both."""
    constant, summands = algebra.parts(offset)
    own = {term: scale for term, scale in summands.items() if any(map(is_private, term.symbols))}
    return algebra.total(0, own), algebra.total(constant, {term: n for term, n in summands.items() if term not in own})


def _numbers(value: Value) -> list[int]:
    constant, summands = algebra.parts(value)
    return [constant, *summands.values()]


def _cells(
    cases: Cases,
    offset: Value,
    size: int,
    conditions: Sequence[Term],
    shared_cases: int,
    grain: int,
    modulus: int,
    rivals: Rivals,
) -> tuple[Numbers, Numbers]:
    """A key for each cell that a thread touches, and that thread. Only equal keys can collide."""
    threads = cases.shape[-1]
    chosen = np.flatnonzero(np.broadcast_to(cases.holds(conditions), cases.shape))
    cells = np.broadcast_to(cases(offset), cases.shape).reshape(-1)[chosen, None] // grain + np.arange(size // grain)
    cells = cells % (modulus // grain) if modulus else np.clip(cells, -_SPAN, _SPAN - 1)
    lanes, group = chosen % threads, chosen // threads % shared_cases
    if rivals is Rivals.IN_ONE_WARP:
        group = group * WARP_SIZE + lanes // WARP_SIZE
    owners = lanes // WARP_SIZE if rivals is Rivals.IN_TWO_WARPS else lanes
    return (group[:, None] * 2 * _SPAN + cells).reshape(-1), np.repeat(owners, size // grain)


def _meet(one: tuple[Numbers, Numbers], other: tuple[Numbers, Numbers], rivals: Rivals) -> bool:
    """Whether a key of one side has another owner on the other side."""
    if not len(one[0]) or not len(other[0]):
        return False
    packed, (keys, owners) = np.sort(one[0] << 11 | one[1]), other
    first, after = np.searchsorted(packed, keys << 11), np.searchsorted(packed, keys + 1 << 11)
    met = after > first
    if rivals is Rivals.EVEN_THE_SAME:
        return bool(met.any())
    lowest, highest = packed[first[met]] & 2047, packed[after[met] - 1] & 2047
    return bool(((lowest != owners[met]) | (highest != owners[met])).any())
