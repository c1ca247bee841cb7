"""Among which threads of a block a value may differ."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cuda_lint_ir.launch import LARGEST_BLOCK, WARP_SIZE, Dim3

from ..terms import algebra
from ..terms.evaluation import Evaluation, Given
from ..terms.term import DATA, FORGOTTEN, THREAD, Kind, Symbol, Term, Value, bounds

UNIFORM, BY_WARP, BY_THREAD = range(3)
"""The same in the whole block; the same in each warp; or neither."""


class Spread:
    """Call it on a value. One that follows from the thread's index alone is computed for each lane, and so is exact."""

    def __init__(self, thread: Sequence[Value], block: Sequence[Value]) -> None:
        self._thread, self._block = thread, block
        self._found: dict[Term, int] = {}
        self.has_known_warps = not any(isinstance(each, Term) for each in block[:2]) or tuple(thread[1:]) == (0, 0)

    @cached_property
    def lanes(self) -> Evaluation | None:
        """Computes a term of the thread's index for each thread, in the order of their ranks.

        Where the block's size is a term, it is for the largest block. None if the order is then not known.
        """
        if not self.has_known_warps:
            return None
        x, y, z = self.largest
        rank = np.arange(min(x * y * z, LARGEST_BLOCK))
        axes = zip(self._thread, (rank % x, rank // x % y, rank // (x * y)), strict=True)
        return Given({index: values for index, values in axes if isinstance(index, Symbol)})

    @property
    def largest(self) -> Dim3:
        return Dim3(*(min(bounds(each)[1], LARGEST_BLOCK) for each in self._block))

    @property
    def threads(self) -> int:
        """The most that the block can have."""
        return min(bounds(algebra.multiply_all(self._block))[1], LARGEST_BLOCK)

    def __call__(self, value: Value) -> int:
        if not isinstance(value, Term) or not value.origins & (THREAD | DATA | FORGOTTEN):
            return UNIFORM
        if isinstance(value, Symbol) and value.origins != THREAD:
            return value.spread
        if value not in self._found:
            self._found[value] = self._of(value)
        return self._found[value]

    def _of(self, term: Term) -> int:
        if term.origins == THREAD and self.lanes:
            values = np.broadcast_to(self.lanes(term), self.threads)
            differs = values != values[np.arange(len(values)) // WARP_SIZE * WARP_SIZE]
            return BY_THREAD if differs.any() else BY_WARP if (values != values[0]).any() else UNIFORM
        if term.kind is Kind.SYMBOL:
            return BY_THREAD
        if term.kind is Kind.SUM:
            summands = algebra.parts(term)[1]
            own = {each: scale for each, scale in summands.items() if each.origins == THREAD}
            if len(own) > 1 and self.lanes:
                return max(self(algebra.total(0, own)), *(self(each) for each in summands if each not in own))
        return max(map(self, term.operands))
