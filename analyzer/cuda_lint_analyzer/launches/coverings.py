"""Reads off a grid which sizes the host covers with it, as `(n + 255) / 256` covers n."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..terms import algebra
from ..terms.assignment import Assignment
from ..terms.term import Kind, Term, Value, subterms, symbols_of
from .sites import LaunchSite

_RAGGED = 1001  # an odd size, for which a grid that is not rounded up falls short


class Covering(NamedTuple):
    """The grid has a block for every `per_block` items, rounded up. So the host means any count to work."""

    axis: int
    items: Term
    per_block: Value


def coverings(site: LaunchSite) -> Iterator[Covering]:
    for axis, blocks in enumerate(site.grid):
        for term in dict.fromkeys(_outer_divisions(blocks)):
            numerator, divisor = term.operands
            own = algebra.parts(divisor)[1]
            count = algebra.total(0, {each: n for each, n in algebra.parts(numerator)[1].items() if each not in own})
            if isinstance(count, Term) and _is_rounded_up(blocks, count, divisor):
                cut_down = algebra.minimum(count, divisor)  # a block may shrink to a size that is smaller
                yield Covering(axis, count, cut_down if cut_down in site.block else divisor)


def _outer_divisions(value: Value) -> Iterator[Term]:
    """A division inside another is part of a size, as in `(width / 4 * height + 255) / 256`."""
    divisions = [each for each in subterms([value]) if each.kind in (Kind.FLOOR_DIV, Kind.QUOTIENT)]
    inner = set(subterms(operand for each in divisions for operand in each.operands))
    return (each for each in divisions if each not in inner)


def _is_rounded_up(blocks: Value, count: Term, divisor: Value) -> bool:
    others = dict.fromkeys((each for each in symbols_of([blocks]) - count.symbols if each.default is None), 1)
    factors = dict.fromkeys(count.symbols, _RAGGED if len(count.symbols) > 1 else 5 * _RAGGED)
    value = Assignment(_RAGGED, others | dict.fromkeys(symbols_of([divisor]) & others.keys(), 64) | factors)
    return bool(value(divisor) > 1 and value(blocks) * value(divisor) >= min(value(count), 5 * _RAGGED))


def by_thread(site: LaunchSite) -> list[Covering]:
    """The coverings, if the grid has one thread for each item. A block that works on a tile may need whole tiles."""
    found = list(coverings(site))
    return found if all(each.per_block == site.block[each.axis] for each in found) else []
