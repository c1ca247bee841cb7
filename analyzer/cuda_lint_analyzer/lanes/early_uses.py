"""Finds where a thread touches the target of its own asynchronous copy before it has waited for that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from cuda_lint_ir.meanings import Number

from .conflicts import Pair
from .records import Access

_WORD = 4  # the size of the smallest copy
_LANE_BITS = 10


def early_uses(copies: Sequence[Access], accesses: Sequence[Access]) -> Iterator[Pair]:
    """For copies into one region that were in flight throughout these accesses, or from when they were started."""
    keys = [_keys(each, at) for each in copies for at in range(0, each.size, _WORD)]
    if not accesses or not np.isin(np.concatenate([_keys(each) for each in accesses]), np.concatenate(keys)).any():
        return
    for copy in copies:
        targets = np.concatenate([_keys(copy, at) for at in range(0, copy.size, _WORD)])
        for access in (each for each in accesses if each.order > copy.order):
            for key in np.intersect1d(targets, _keys(access))[:1].tolist():
                lane = key & ((1 << _LANE_BITS) - 1)
                yield copy, lane, access, lane, (key >> _LANE_BITS) * _WORD


def _keys(access: Access, at: int = 0) -> Number:
    """For each lane, a number that tells the lane and the word."""
    return (access.offsets + at) // _WORD << _LANE_BITS | access.lanes.astype(np.int64)
