"""Lane values and masks."""

from __future__ import annotations

from typing import Any

import numpy as np

from cuda_lint_ir.meanings import UNSIGNED, Number

Value = tuple[Number, int]
"""A NumPy scalar if it is the same in every thread, else an array with a lane for each; and its taint."""

Frame = list[Any]
"""One call's variables by number, and after them for each the number of lanes that it was declared in."""


class Mask:
    __slots__ = ("_lanes", "bits", "count", "is_full")

    def __init__(self, bits: Number, count: int | None = None) -> None:
        self.bits = bits
        self.count = int(np.count_nonzero(bits)) if count is None else count
        self.is_full = self.count == len(bits)
        self._lanes: Number = None

    @property
    def lanes(self) -> Number:
        if self._lanes is None:
            self._lanes = self.bits.nonzero()[0]
        return self._lanes

    def pick(self, data: Number) -> Number:
        """The active lanes of an array. A scalar stays as it is."""
        return data if self.is_full or not isinstance(data, np.ndarray) else data[self.lanes]

    def spread(self, data: Number) -> Number:
        """The reverse of `pick`, with zeros in the other lanes."""
        if self.is_full or not isinstance(data, np.ndarray):
            return data
        whole = np.zeros(len(self.bits), data.dtype)
        whole[self.lanes] = data
        return whole

    def each(self, data: Number) -> Number:
        """Like `pick`, but always an array."""
        return self.pick(data) if isinstance(data, np.ndarray) else np.full(self.count, data)

    def __or__(self, other: Mask) -> Mask:
        """The two must have no lane in common."""
        if not other.count or not self.count:
            return self if self.count else other
        return Mask(self.bits | other.bits, self.count + other.count)


def blend(mask: Mask, new: Value, old: Value) -> Value:
    data, other = new[0], old[0]
    if data.ndim == 0 and other.ndim == 0 and data == other:
        return data, new[1] | old[1]
    return np.where(mask.bits, data, other), new[1] | old[1]


def bits_of(data: Number) -> Number:
    return data.view(UNSIGNED[data.itemsize])


def distinct(data: Number) -> list[Any]:
    """In order. Unlike `np.unique` it is quick on a few lanes, and does not import `numpy.ma`."""
    return sorted(set(data.tolist())) if data.ndim else [data.item()]


def largest(data: Number) -> Any:
    """On so few lanes, this takes a third of the time of `max`."""
    return data.item(data.argmax())


def holds_in_all(data: Number) -> bool:
    """Likewise for `all`."""
    return bool(np.count_nonzero(data) == data.size)


def in_lane(data: Number, lane: int) -> Any:
    """As a Python number."""
    return (data[lane] if data.ndim else data).item()
