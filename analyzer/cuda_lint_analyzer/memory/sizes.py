"""Chooses values for the sizes that the host leaves open, and says which of them a finding rests on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ..terms.assignment import Assignment
from ..terms.evaluation import Evaluation, Numbers
from ..terms.term import ADDRESS, DEVICE, DOUBT, FORGOTTEN, INPUT, Symbol, Value, in_order, symbols_of
from ..trace.events import is_of_host

ROUND = 4096
"""A multiple of every tile and vector. A kernel that fails at this size is not just relying on round sizes."""

THREE_TILES = 768
"""As round, but no power of two."""

RAGGED = 1008
"""A multiple of every vector, and of no block that is one row of warps."""

ODD = 1001

TINY = 5
"""Less than any block."""

LARGEST_BUFFER = 1 << 42
"""In bytes. Sizes that would need more are not real."""

_FAR_LARGER = 1 << 22
_MOST_NAMED = 4


def is_open(symbol: Symbol) -> bool:
    """The host takes it from its caller or its user, and gives no likeliest value."""
    return is_of_host(symbol) and symbol.default is None and not symbol.origins & (ADDRESS | DEVICE)


def open_in(values: Iterable[Value | None]) -> frozenset[Symbol]:
    return frozenset(filter(is_open, symbols_of(values)))


def is_lost(values: Iterable[Value | None]) -> bool:
    """The host computes one of them in a way that was not followed, so nothing may be supposed of it."""
    return any(each.origins & FORGOTTEN and not each.origins & ADDRESS for each in symbols_of(values))


def excuses(used: Sequence[Value | None], size: Value) -> Iterator[dict[Symbol, int]]:
    """Other values under which an overrun must show too, as the caller may keep unrelated sizes in step.

    `used` are the values that decide how far the accesses go, the offset first, and `size` is that of the buffer.
    """
    mine, theirs = open_in(used), symbols_of([size]) - symbols_of(used)
    if alone := mine - symbols_of([size]):
        yield from ({each: max(each.low, min(small, each.high)) for each in alone} for small in (1, 16))
    yield from ({each: max(each.low, 0)} for each in in_order(alone & open_in(used[:1]))[:_MOST_NAMED])
    if spare := [each for each in theirs if each.origins & INPUT]:
        yield {each: min(_FAR_LARGER, each.high) for each in spare[:2]}


class _Watched(Evaluation):
    def __init__(self, values: Assignment) -> None:
        super().__init__()
        self.asked: list[Symbol] = []
        self._values = values

    def _value(self, symbol: Symbol) -> Numbers:
        self.asked.append(symbol)
        return self._values(symbol)


def needed(values: Assignment, used: Iterable[Value | None]) -> list[Symbol]:
    """The symbols that it takes to compute the values. An arm that is not taken needs none."""
    evaluation = _Watched(values)
    for each in used:
        evaluation(0 if each is None else each)
    return in_order(evaluation.asked)


def assumptions(values: Assignment, used: Iterable[Value | None]) -> list[str]:
    """The values that were supposed for the host's symbols, in words."""
    supposed = [each for each in needed(values, used) if is_of_host(each) and not each.origins & ADDRESS]
    return list(dict.fromkeys(filter(None, (_supposed(each, values) for each in supposed))))[:_MOST_NAMED]


def _supposed(symbol: Symbol, values: Assignment) -> str:
    is_likeliest = symbol.default is not None and symbol not in values.chosen
    if is_likeliest and symbol.is_argument_count:
        return ""  # a run with no arguments is one that the project makes
    if is_likeliest and symbol.origins & DOUBT and symbol.default:
        return f"{symbol.name} keeps its value"
    if symbol.origins & DEVICE:
        return f"the device reports {values(symbol):,}"
    return f"{symbol.name} is {values(symbol):,}"
