"""Block, grid and named barriers, and which threads were missing from them."""

from __future__ import annotations

import numpy as np

from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.meanings import Number
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.source import Site, Span

from .. import taints
from .machine import Machine
from .records import Divergence
from .values import Value, distinct, in_lane

_MOST_DIVERGENCES = 16


def exit_kernel(m: Machine, span: Span) -> None:
    leaving = m.mask.bits
    m.gone = m.gone | leaving
    m.returns.append((leaving, span))
    for divergence in m.open_divergences:
        if divergence.returned_at is None and not (divergence.missing & ~m.gone).any():
            divergence.returned_at = span
    m.mask = m.nobody


def note_divergence(m: Machine, site: Site, effect: Effect, missing: Number) -> Divergence | None:
    missing = missing & ~m.trapped
    if not missing.any():
        return None
    running = missing & ~m.gone
    missing = running if running.any() else missing
    lane = int(missing.argmax())
    split, taint = m.splits[m.parted_at[lane]]
    divergence = Divergence(site, effect, m.mask.bits, missing, split, m.guard | m.lasting | taint, m.trip)
    if not running.any():
        divergence.returned_at = next((span for lanes, span in m.returns if lanes[lane]), None)
    return divergence


def block_barrier(m: Machine, site: Site, effect: Effect) -> None:
    m.barriers += 1
    m.rely_on(m.guard)
    m.seen.spans.add(site[-1])
    arriving = m.mask.bits
    for divergence in m.open_divergences:
        if (elsewhere := divergence.missing & arriving).any():
            divergence.other_barrier, divergence.other_lane = site, int(elsewhere.argmax())
    m.open_divergences = [each for each in m.open_divergences if each.other_barrier is None]
    for absence in m.absences:
        absence.meet_barrier(m, site)
    is_new = not m.mask.is_full and len(m.seen.divergences) < _MOST_DIVERGENCES
    found = note_divergence(m, site, effect, ~arriving) if is_new else None
    if found and all((each.site, each.split) != (site, found.split) for each in m.seen.divergences):
        m.seen.divergences.append(found)
        m.open_divergences.append(found)
    m.end_interval()
    if effect is Effect.GRID_BARRIER:
        m.seen.grid_barriers.append((site, m.guard | m.lasting))


def named_barrier(m: Machine, number: Value, threads: Value, waits: bool) -> None:
    m.barriers += 1
    m.rely_on(m.guard | number[1])
    m.between.append((m.order, number[1]))
    numbers = distinct(m.mask.pick(number[0]))
    takes_all = set(distinct(m.mask.pick(threads[0]))) <= {0, m.threads}
    if waits and takes_all and len(numbers) == 1 and m.mask.is_full:
        m.end_interval()
        return
    for each in numbers:
        callers = m.mask.bits & (number[0] == each)
        if waits and 0 < in_lane(threads[0], int(callers.argmax())) <= np.count_nonzero(callers) - WARP_SIZE:
            # More warps come than it counts, and which of them meet is up to the scheduler.
            m.clock = m.clock.after_whole_warps(callers)
            m.between.append((m.order, threads[1] | taints.CUT))
            continue
        m.clock = m.clock.after_arrival(each, callers)
        if waits:
            m.clock = m.clock.after_wait(each, m.clock.arrivals[each] * callers)
