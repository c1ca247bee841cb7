"""Lists of integers that have to grow, which the engine's own lists cannot do in place."""

from __future__ import annotations

from .primitives import new_ints
from .state import Machine


def grown(vm: Machine, old: list[int], used: int, length: int) -> list[int]:
    longer = new_ints(vm, length)
    for index in range(used):
        longer[index] = old[index]
    return longer
