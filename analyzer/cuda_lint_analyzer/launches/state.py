"""The host's variables and memory on one path, and how paths join."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from cuda_lint_ir.meanings import Number

from .copies import derived

Value = tuple[Number, int]
"""A NumPy scalar, and the mask of the unknowns that it stands in for."""


class Memory(NamedTuple):
    """One object. It is replaced and never changed, so that copying a state is cheap."""

    cells: dict[int, Value]
    unknowns: int = 0  # what may have changed it behind our back
    is_cleared: bool = False


class State:
    def __init__(self) -> None:
        self.slots: dict[Hashable, Any] = {}  # a Value for a variable, a Memory for an object, or an OptIn
        self.against = 0  # the unknowns whose stand-ins would not have led here
        self.beyond = 0  # those of them that are out of a range, and not just unequal to something
        self.known: dict[int, Value] = {}  # the unknowns that this path has found equal to something; never changed
        self.suggested: dict[int, int] = {}  # stand-ins that would have led here; likewise

    def copy(self) -> State:
        other = State()
        other.slots, other.against, other.beyond = dict(self.slots), self.against, self.beyond
        other.known, other.suggested = self.known, self.suggested
        return other


def join(states: Sequence[State | None], doubt: int) -> State | None:
    """Keeps the values of the path that the stand-ins take. Where another differs, they rest on `doubt`."""
    alive = [each for each in states if each]
    if not alive:
        return None
    base = min(alive, key=lambda each: each.against.bit_count())
    for other in alive:
        if other is not base:
            if other.known is not base.known:
                base.known = {bit: value for bit, value in base.known.items() if other.known.get(bit) == value}
            for key, theirs in other.slots.items():
                mine = base.slots.setdefault(key, theirs)
                if mine is not theirs:
                    base.slots[key] = _merge(mine, theirs, doubt)
    return base


def _merge(mine: Any, theirs: Any, doubt: int) -> Any:
    if type(mine) is tuple:
        if mine[0] is theirs[0] and mine[1] == theirs[1]:
            return mine
        is_same = mine[0] == theirs[0]
        return derived(mine[0], mine[1] | theirs[1] | (0 if is_same else doubt))
    if not isinstance(mine, Memory):
        return mine
    cells = {at: derived(data, own | doubt) for at, (data, own) in theirs.cells.items()} | mine.cells
    for at in mine.cells.keys() & theirs.cells.keys():
        cells[at] = _merge(mine.cells[at], theirs.cells[at], doubt)
    return Memory(cells, mine.unknowns | theirs.unknowns, mine.is_cleared and theirs.is_cleared)
