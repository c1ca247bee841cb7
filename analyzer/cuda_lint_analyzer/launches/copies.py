"""Tells plain copies of a run-time value from values whose stand-ins only happen to be equal.

`n` and `min(n, 1024)` both stand in as 256, but only one of them is 2048 after `n == 2048`. So copies share one NumPy
scalar, and whatever is computed from an unknown gets a new one.
"""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from cuda_lint_ir.meanings import Number


def derived(data: Number, unknowns: int) -> tuple[Number, int]:
    return +data if unknowns and isinstance(data, np.integer) else data, unknowns


class Copies:
    """Also counts an integer that was converted to another type, and every read of one unknown."""

    def __init__(self) -> None:
        self._sources: dict[int, Hashable] = {}  # by the id of a scalar
        self._made: dict[tuple[Hashable, Number], tuple[Number, Number]] = {}  # keeps those ids from being reused

    def source(self, data: Number) -> Hashable:
        return self._sources.get(id(data), id(data))

    def is_unknown(self, data: Number, bit: int) -> bool:
        return self.source(data) == ("unknown", bit)

    def of_unknown(self, bit: int, stand_in: Number) -> Number:
        return self._copy(("unknown", bit), stand_in, stand_in)

    def converted(self, data: Number, result: Number) -> Number:
        return self._copy(self.source(data), data, result) if result.itemsize >= 4 and result == data else +result

    def _copy(self, source: Hashable, original: Number, data: Number) -> Number:
        key = source, data.dtype
        if key not in self._made:
            self._made[key] = +data, original
            self._sources[id(self._made[key][0])] = source
        return self._made[key][0]
