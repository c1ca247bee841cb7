"""Chooses sizes at which the last tile of a bound is not full."""

from __future__ import annotations

from collections.abc import Iterator

from cuda_lint_ir.launch import WARP_SIZE

from ..terms import algebra
from ..terms.assignment import Assignment, satisfying
from ..terms.term import BLOCK, DATA, DOUBT, FORGOTTEN, TRIP, Symbol, Value, in_order
from . import sizes
from .beliefs import Belief
from .launch import TracedLaunch

Sizes = tuple[int, dict[Symbol, int]]
"""What an open size is near to, and the values of those that differ."""

_MOST_FACTORS = 4
_SMALL_FACTOR = 3
_SMALL_ODD = 21  # a product of many such sizes is still small
_LARGEST_BOUND = 1 << 28


def sizes_for(launch: TracedLaunch, belief: Belief) -> Sizes:
    """The roundest that the host accepts."""
    moving = (each for each in in_order(belief.subscript.symbols) if each.origins & (BLOCK | TRIP))
    steps = [algebra.coefficient(belief.subscript, each) for each in moving]
    for near, given in _trials(belief, steps):
        chosen = _loaded_sizes(launch.beliefs, near) | given
        if samples := launch.at(near, chosen):
            bound = samples.values(belief.bound)
            if bound % _tile(steps, samples.values) and bound <= _LARGEST_BOUND:
                return near, chosen
    return sizes.RAGGED, _loaded_sizes(launch.beliefs, sizes.RAGGED)


def _trials(belief: Belief, steps: list[Value]) -> Iterator[Sizes]:
    """A size is odd only where each thread has one element. Else one factor of a product stays fit for vectors."""
    yield sizes.RAGGED, {}
    factors = in_order(sizes.open_in([belief.bound]))[:_MOST_FACTORS]
    if min(algebra.parts(belief.subscript)[1].values()) == 1:
        yield from ((sizes.ODD, {}), (_SMALL_ODD, {}))
    yield sizes.ROUND + sizes.RAGGED, {}  # more than a block that shrinks to fit
    for kept in reversed(factors) if len(factors) > 1 else ():
        yield sizes.RAGGED, {each: _SMALL_FACTOR for each in factors if each is not kept}
    # A round default gives way to an option, as in `argc > 1 ? atoi(argv[1]) : 1024`.
    parsed = (each for each in in_order(belief.bound.symbols) if each.origins == DOUBT and each.high >= sizes.RAGGED)
    start = Assignment(sizes.RAGGED, dict.fromkeys(parsed, sizes.RAGGED))
    is_ragged = algebra.less(0, algebra.modulo(belief.bound, _tile(steps, start)))
    yield sizes.RAGGED, {each: int(value) for each, value in satisfying(start, [is_ragged]).chosen.items()}


def _tile(steps: list[Value], values: Assignment) -> int:
    return int(min((each for each in map(values, steps) if each > 1), default=WARP_SIZE))


def _loaded_sizes(beliefs: list[Belief], size: int) -> dict[Symbol, int]:
    """Values for what is in a bound, and was loaded or lost track of: the size for a count, and 0 for a start."""
    symbols = [each for belief in beliefs for each in in_order(belief.bound.symbols)]
    found = {each: 0 for each in symbols if each.origins & DATA}
    counts = (term for each in beliefs for term, scale in algebra.parts(each.bound)[1].items() if scale > 0)
    lost = (each for each in symbols if each.origins == FORGOTTEN and not each.is_float)
    return found | {each: size for each in counts if each in found} | {each: min(size, each.high) for each in lost}
