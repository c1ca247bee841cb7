"""Orders accesses between two block barriers, by the warp and named barriers that each thread has passed.

Threads count their own barriers, and the nth of one matches the nth of its partners. So the arms of a branch can be
run one after the other, though on a GPU they would wait for each other.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.meanings import Number
from cuda_lint_ir.structs import Struct, replace


class Clock(Struct, frozen=True):
    epochs: Number = None  # for each thread, its barriers with the whole warp
    pairs: Number = None  # for each thread and each lane of its warp, their other barriers together
    arrivals: Mapping[Hashable, Number] = {}  # for each named barrier and each thread
    waits: Mapping[Hashable, Number] = {}  # likewise, the phases that the thread has seen end

    def after_whole_warps(self, callers: Number) -> Clock:
        steps = callers.astype(np.int32)
        return Clock(steps if self.epochs is None else self.epochs + steps, self.pairs, self.arrivals, self.waits)

    def after_part(self, partners: Number) -> Clock:
        return replace(self, pairs=partners.astype(np.int32) if self.pairs is None else self.pairs + partners)

    def after_arrival(self, barrier: Hashable, callers: Number) -> Clock:
        return replace(
            self, arrivals={**self.arrivals, barrier: self.arrivals.get(barrier, 0) + callers.astype(np.int32)}
        )

    def after_wait(self, barrier: Hashable, phases: Number) -> Clock:
        return replace(self, waits={**self.waits, barrier: np.maximum(self.waits.get(barrier, 0), phases)})


class Ordering:
    """Compares many accesses at once. Each is given as the number of its clock and its lane."""

    def __init__(self, clocks: Sequence[Clock], latest: Clock, threads: int) -> None:
        none = np.zeros(threads, np.int32)
        self.epochs = np.stack([none if each.epochs is None else each.epochs for each in clocks])
        self._pairs = None
        if latest.pairs is not None:
            self._pairs = np.stack([latest.pairs * 0 if each.pairs is None else each.pairs for each in clocks])
        self._barriers = [
            (
                np.stack([each.arrivals.get(barrier, none) for each in clocks]),
                np.stack([each.waits.get(barrier, none) for each in clocks]),
                arrivals,
            )
            for barrier, arrivals in latest.arrivals.items()
        ]

    def are_ordered(self, clock: Number, lane: Number, other_clock: Number, other_lane: Number) -> Number:
        apart = self.epochs[clock, lane] != self.epochs[other_clock, other_lane]
        if self._pairs is not None:
            apart |= (
                self._pairs[clock, lane, other_lane % WARP_SIZE]
                != self._pairs[other_clock, other_lane, lane % WARP_SIZE]
            )
        ordered = apart & (lane // WARP_SIZE == other_lane // WARP_SIZE)
        for arrivals, waits, total in self._barriers:
            mine, theirs = arrivals[clock, lane], arrivals[other_clock, other_lane]
            ordered |= (mine < total[lane]) & (waits[other_clock, other_lane] > mine)
            ordered |= (theirs < total[other_lane]) & (waits[clock, lane] > theirs)
        return ordered
