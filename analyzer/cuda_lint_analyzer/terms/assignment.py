"""Gives the host's symbols values that its conditions accept, as near to a wanted size as can be.

It is a local search and no solver: one symbol at a time takes the best of a few dozen likely values, which NumPy tries
at once. That handles any operation, takes well under a millisecond, and finds the round numbers that people use.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from . import algebra
from .evaluation import Evaluation, Given, Numbers
from .term import ADDRESS, DEVICE, FORGOTTEN, Kind, Symbol, Term, Value, in_order, subterms

_MOST_CHANGES = 16
_MOST_RIVALS = 8  # symbols of one condition, among which the best change is looked for
_HARD = 8  # a condition counts as much as this many preferences
_ROUND = 16  # in place of a size that is a multiple of this, another multiple is preferred
_POWERS = [1 << each for each in range(31)]
_LARGEST_FLAG = 255  # a symbol of no larger range is a flag or a character, and no size


class Assignment(Evaluation):
    """A symbol has its value in `chosen`, or else its default, or else stands for a size."""

    def __init__(self, size: int, chosen: Mapping[Symbol, Numbers] | None = None) -> None:
        super().__init__()
        self.size = size
        self.chosen = chosen or {}

    def _value(self, symbol: Symbol) -> Numbers:
        if symbol in self.chosen:
            return self.chosen[symbol]
        if symbol.default is not None:
            return self(symbol.default)
        if symbol.is_float:
            return 1.0
        return 1 if symbol.high <= _LARGEST_FLAG else max(symbol.low, min(self.size, symbol.high))

    def varied(self, symbol: Symbol, values: Numbers) -> Evaluation:
        """With other values for one symbol. What does not depend on it is not computed again."""
        return Given({symbol: values}, self)

    def changed(self, values: Mapping[Symbol, Numbers]) -> Assignment:
        return Assignment(self.size, {**self.chosen, **values})

    def violated(self, conditions: Sequence[Value]) -> list[Value]:
        return [each for each in conditions if not self(each)]


def satisfying(start: Assignment, conditions: Sequence[Value], preferences: Sequence[Value] = ()) -> Assignment:
    """Changes the assignment until the conditions hold, and if it can the preferences too. It may fail."""
    weights = {each: 1 for each in preferences if isinstance(each, Term)}
    weights |= {part: _HARD for each in conditions for part in algebra.conjuncts(each)}
    current = start
    hopeless: set[Term] = set()
    for _ in range(_MOST_CHANGES):
        pending = (each for each in weights if each not in hopeless and not current(each))
        if (broken := max(pending, key=weights.__getitem__, default=None)) is None:
            break
        adjustable = [
            each for each in in_order(broken.symbols) if not each.origins & DEVICE and each not in start.chosen
        ]
        changes = [_best_change(current, each, weights) for each in adjustable[-_MOST_RIVALS:]]
        cost, value, symbol = min(changes, key=lambda each: each[0], default=(0.0, 0, None))
        if symbol is not None and cost < 0:
            current = current.changed({symbol: value})
        else:
            hopeless.add(broken)
    return current


def _best_change(current: Assignment, symbol: Symbol, weights: Mapping[Term, int]) -> tuple[float, Numbers, Symbol]:
    """A cost, which is negative for a gain; the value; and the symbol."""
    bearing = [each for each in weights if symbol in each.symbols]
    pool, now = _pool(current, symbol, [each for each in bearing if not current(each)]), current(symbol)
    trial = current.varied(symbol, pool)
    with np.errstate(all="ignore"):
        cost = sum(weights[each] * ((trial(each) == 0) * 1.0 - (not current(each))) for each in bearing)
    distance = np.abs(np.log2(np.abs(pool) + 1) - np.log2(abs(now) + 1)) + 40 * (pool < 0) + 12 * (pool == 0)
    if not symbol.is_float:
        distance += 1.5 * ((pool & pool - 1 == 0) != (current.size & current.size - 1 == 0))
        distance += 3 * (current.size % _ROUND == 0) * (pool > _ROUND) * (pool % _ROUND != 0)
    is_count_of_trips = symbol.origins == FORGOTTEN and symbol.default == 0  # so its default says nothing
    cost = cost + distance / 100 + 0.2 * (symbol.default is not None and not is_count_of_trips)
    best = int(np.argmin(cost))
    return float(cost[best]), pool[best].item(), symbol


def _pool(current: Assignment, symbol: Symbol, conditions: Sequence[Term]) -> Numbers:
    """Round numbers, and those at which a comparison with the symbol turns."""
    if symbol.origins & ADDRESS:
        return np.array([0, symbol.default or 1])
    if symbol.is_float:
        return np.array([1.0, 0.0, 0.5, 2.0, 10.0, 1000.0, -1.0])
    size = current.size
    values = [0, -1, 3, 5, 7, 12, 20, 100, size + 1, *_POWERS, *(size // each * each for each in _POWERS[:8])]
    for term in subterms(conditions):
        if term.kind in (Kind.AT_MOST_ZERO, Kind.IS_ZERO) and symbol in term.symbols:
            scale, rest = algebra.split_multiples(term.operands[0], symbol)
            step = current(scale)
            root = -current(rest) // step if step else abs(algebra.parts(rest)[0])
            values += (root - 1, root, root + 1)
        elif term.kind in (Kind.MOD, Kind.REMAINDER) and symbol in term.symbols and (unit := current(term.operands[1])):
            values += (unit, size // unit * unit, (size // unit + 1) * unit, size // unit * unit + 1)
    return np.array(
        [each for each in dict.fromkeys(values) if max(symbol.low, -1 << 62) <= each <= min(symbol.high, 1 << 62)]
    )


def least(start: Assignment, symbol: Symbol, conditions: Sequence[Value], most: int) -> int | None:
    """The least value of one symbol up to `most` for which the conditions hold, as far as a few passes can tell."""
    most = min(most, symbol.high)
    values, found = np.array([each for each in _POWERS if symbol.low <= each <= most] + [most]), None
    while len(values):
        with np.errstate(all="ignore"):
            holds = np.broadcast_to(start.varied(symbol, values).holds(conditions), values.shape)
        if not holds.any():
            break
        first = int(holds.argmax())
        found, below = int(values[first]), int(values[first - 1]) if first else int(values[0])
        values = np.unique(np.linspace(below, found, 257).astype(np.int64)) if found - below > 1 else values[:0]
    return found
