"""Proposes barriers for a race, the likeliest first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from . import layout, splitting, variables
from .edits import Proposal
from .places import Place, Places
from .statements import JUMPS, Function, Statement, StatementKind

BLOCK_BARRIER = "__syncthreads();"
WARP_BARRIER = "__syncwarp();"


class _Gap(NamedTuple):
    """The point before a block's statement of this index, or the block's end."""

    function: Function
    block: Statement
    position: int


def propose(places: Places, own: Sequence[Place], barrier: str) -> Iterator[Proposal]:
    """Barriers between the accesses, then splits, then barriers further out.

    `own` are the places of one finding, which start with the two accesses that race.
    """
    accesses = [each for each in own[:2] if not each.is_context]
    if len(accesses) == 2 and _overwrites_another_array(*accesses):
        return
    barred = set(_within_an_update(*accesses)) if len(accesses) == 2 else set()

    def filled(gaps: Iterable[_Gap]) -> Iterator[Proposal]:
        for gap in gaps:
            if gap not in barred and places.allows(gap.function, gap.block):
                yield from _fill(gap, barrier)

    leading = [*accesses, *(each for each in own if each.is_context)]
    pairs = [pair for pair in combinations(leading, 2) if pair[0].function is pair[1].function]
    for one, other in pairs:
        gaps = _between(one, other)
        if not any(_is_barrier(gap, gap.position - 1, barrier) for gap in gaps):
            yield from filled(gaps[-1:])
    for place in own:
        yield from splitting.propose(places, place, barrier) if not place.is_context else ()
    yield from filled(gap for one, other in pairs for gap in _loop_ends(one) if gap in _loop_ends(other))
    # A barrier in an inner loop costs the most.
    yield from filled(sorted((gap for place in own for gap in _around(place)), key=_loops_around))


def _steps(place: Place) -> list[_Gap]:
    """The gap before the statement, and before each one that holds it."""
    inner = (each for each in place.statement.outward() if each.parent and each.parent.kind is StatementKind.BLOCK)
    return [_Gap(place.function, each.parent, each.index) for each in inner if each.parent]


def _between(one: Place, other: Place) -> list[_Gap]:
    """The gaps between two statements, in the innermost block that holds both."""
    theirs = {gap.block: gap.position for gap in _steps(other)}
    for gap in _steps(one):
        if gap.block in theirs:
            first, last = sorted((gap.position, theirs[gap.block]))
            return [gap._replace(position=position) for position in range(first + 1, last + 1)]
    return []


def _within_an_update(one: Place, other: Place) -> list[_Gap]:
    """The gaps between reading an element and writing it back. A barrier there would still lose updates."""
    is_update = one.text == other.text and one.statement.parent is other.statement.parent
    return _between(one, other) if is_update else []


def _overwrites_another_array(one: Place, other: Place) -> bool:
    """Whether two arrays overlap, as in a buffer that is carved up wrongly. A barrier would still lose one write."""
    arrays = {_written_array(one), _written_array(other)}
    return len(arrays) == 2 and None not in arrays


def _written_array(place: Place) -> str | None:
    code, statement = place.code, place.statement
    sign = variables.assignment_sign(code, statement.extent) if statement.kind is StatementKind.SIMPLE else None
    target = code.texts(range(statement.first, sign or 0))
    return target[0] if "[" in target and "".join(target) == place.text else None


def _loops_around(gap: _Gap) -> int:
    return sum(each.kind is StatementKind.LOOP for each in gap.block.outward())


def _loop_ends(place: Place) -> Iterator[_Gap]:
    for gap in _steps(place):
        if gap.block.parent and gap.block.parent.kind is StatementKind.LOOP:
            yield gap._replace(position=len(gap.block.children))


def _around(place: Place) -> Iterator[_Gap]:
    for gap in _steps(place):
        yield from (gap._replace(position=gap.position + 1), gap)


def _is_barrier(gap: _Gap, index: int, barrier: str) -> bool:
    """Whether that statement orders at least what the barrier would."""
    statements = gap.block.children[index : index + 1] if index >= 0 else []
    return any("".join(gap.function.code.texts(each.extent)) in (barrier, BLOCK_BARRIER) for each in statements)


def _fill(gap: _Gap, barrier: str) -> Iterator[Proposal]:
    code, block, position = gap.function.code, gap.block, gap.position
    beside = (position - 1, position)
    is_dead = position > 0 and code.words[block.children[position - 1].first] in JUMPS
    if is_dead or any(_is_barrier(gap, index, barrier) for index in beside):
        return
    weaker = [block.children[index] for index in beside if _is_barrier(gap, index, WARP_BARRIER)]
    edits = layout.replace(code, weaker[0], [barrier]) if weaker else layout.insert(code, block, position, barrier)
    yield Proposal(f"add {barrier.removesuffix(';')}", frozenset(edits))
