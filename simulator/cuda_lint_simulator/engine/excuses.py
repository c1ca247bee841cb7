"""Pairs of accesses that no barrier or fence orders, and that are no race all the same."""

from __future__ import annotations

from .codes import ONLY_BEYOND_SCOPE, THREAD_MASK, UNLESS_EXCHANGED
from .fences import is_within
from .ordering import block_at
from .state import Machine, Manner, Probe, Warp


def is_excused(vm: Machine, probe: Probe, earlier: Manner, lane: int, stamp: int, is_from_other_block: bool) -> bool:
    manner = probe.manner
    warp = probe.warp
    limits = manner.rivals[earlier.number]
    if limits & ONLY_BEYOND_SCOPE:
        scope = manner.scope if manner.scope < earlier.scope else earlier.scope
        return not is_from_other_block or is_within(vm, warp, block_at(vm, stamp), scope)
    if limits & UNLESS_EXCHANGED and manner.writes and not is_from_other_block and _has_exchanged(warp, lane, stamp):
        return True
    # All threads see the atomic writes to one word in one order, so a thread that has acted on its value follows them.
    has_observed = warp.observers >> lane & 1 != 0 and warp.observed == probe.origin + probe.offsets[lane]
    return has_observed and earlier.synchronizes and earlier.writes and stamp < warp.observed_at


def _has_exchanged(warp: Warp, lane: int, stamp: int) -> bool:
    """Whether the stamped read went into a shuffle with this lane, which had to wait for the value."""
    if (stamp & THREAD_MASK) >> 5 != warp.number:
        return False
    if stamp < warp.exchanged_at:
        return True
    return (
        bool(warp.exchanges)
        and stamp < warp.exchanges[2 * lane]
        and warp.exchanges[2 * lane + 1] >> (stamp & 31) & 1 != 0
    )
