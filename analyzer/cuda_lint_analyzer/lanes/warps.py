"""Warp barriers, shuffles and votes, and whether their masks name the right lanes."""

from __future__ import annotations

from functools import cache

import numpy as np

from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.meanings import Number
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.source import Site

from .. import taints
from ..taints import Kind
from . import barriers
from .machine import Machine
from .records import BadMask, Divergence
from .values import Value, in_lane

_FULL = np.uint32(0xFFFFFFFF)
_MOST_ABSENCES = 16


@cache
def _geometry(threads: int) -> tuple[Number, Number, Number]:
    """Each thread's warp, its bit in a mask, and the rank of its warp's first lane."""
    rank = np.arange(threads)
    return rank // WARP_SIZE, (1 << rank % WARP_SIZE).astype(np.uint32), rank - rank % WARP_SIZE


def _per_warp(bits: Number, threads: int) -> Number:
    """For each thread, the mask of the lanes in its warp that have their bit set."""
    packed = np.zeros(-(-threads // WARP_SIZE) * 4, np.uint8)
    packed[: -(-threads // 8)] = np.packbits(bits, bitorder="little")
    return packed.view("<u4").astype(np.uint32)[_geometry(threads)[0]]


class Absence:
    """Lanes that a mask named and that were not there. They may still come, from another arm of a branch."""

    def __init__(self, effect: Effect, missing: Number, fault: BadMask | Divergence) -> None:
        self.effect = effect
        self.missing = missing
        self.fault = fault
        self.is_busy = False  # a missing lane has done something else since

    def meet_barrier(self, m: Machine, site: Site) -> None:
        if (elsewhere := self.missing & m.mask.bits).any():
            if isinstance(self.fault, BadMask):
                self.fault.blocks_at, self.fault.other = site, int(elsewhere.argmax())
            else:
                self.fault.other_barrier, self.fault.other_lane = site, int(elsewhere.argmax())
            self.report(m)

    def report(self, m: Machine) -> None:
        self.missing = m.nobody.bits
        if isinstance(self.fault, BadMask):
            m.seen.bad_masks.append(self.fault)
        else:
            m.seen.divergences.append(self.fault)


def settle_absences(m: Machine) -> None:
    """At the end of the kernel. A lane that only went on to exit does no harm."""
    for absence in m.absences:
        if absence.is_busy and absence.missing.any():
            absence.report(m)


def _meet(m: Machine, site: Site, effect: Effect, mask: Value) -> Number:
    """Checks the mask, and gives for each thread the named lanes that are here."""
    m.warp_operations += 1
    m.seen.control_taint |= m.guard | mask[1]
    m.seen.spans.add(site[-1])
    named, active = mask[0], m.mask
    if active.is_full and named.ndim == 0 and named == _FULL and m.threads % WARP_SIZE == 0:
        return named
    _, own_bit, first = _geometry(m.threads)
    taint = mask[1] | m.guard | m.lasting
    unnamed = active.bits & (named & own_bit == 0)
    if unnamed.any() and all(each.site != site for each in m.seen.bad_masks):
        lane = int(unnamed.argmax())
        m.seen.bad_masks.append(BadMask(site, in_lane(named, lane), lane, -1, taint))
    here = _per_warp(active.bits, m.threads)
    absent = named & _per_warp(~(active.bits | m.gone), m.threads)
    is_answer = False
    for absence in m.absences:
        if absence.effect is effect and (absence.missing & active.bits).any():
            absence.missing, is_answer = absence.missing & ~active.bits, True
            break
    m.absences = [each for each in m.absences if each.missing.any()]
    waiting = active.bits & (absent != 0)
    if not is_answer and waiting.any() and len(m.absences) < _MOST_ABSENCES:
        lane = int(waiting.argmax())
        asked = np.bitwise_or.reduceat(absent * active.bits, first[::WARP_SIZE])[_geometry(m.threads)[0]]
        missing = asked & own_bit != 0
        other = int(missing.argmax())
        split = m.splits[m.parted_at[other]][0] if effect is Effect.WARP_BARRIER else ()
        fault: BadMask | Divergence | None = BadMask(site, in_lane(named, lane), lane, other, taint, split=split)
        if effect is Effect.TILE_BARRIER:
            fault = barriers.note_divergence(m, site, effect, missing)
        if fault:
            m.absences.append(Absence(effect, missing, fault))
    return named & here


def barrier(m: Machine, site: Site, effect: Effect, mask: Value) -> None:
    m.rely_on(m.guard | mask[1])
    _meet(m, site, effect, mask)
    m.between.append((m.order, mask[1]))
    named, active = mask[0], m.mask.bits
    if named.ndim == 0 and named == _FULL:
        m.clock = m.clock.after_whole_warps(active)
        return
    is_whole = active & (named == _FULL)
    m.clock = m.clock.after_whole_warps(is_whole)
    if (is_partial := active & ~is_whole).any():
        partners = np.broadcast_to(named, m.threads)[:, None] >> np.arange(WARP_SIZE, dtype=np.uint32) & 1
        m.clock = m.clock.after_part(partners.astype(np.int32) * is_partial[:, None])


def shuffle(m: Machine, site: Site, mask: Value, value: Value, source: Value) -> Value:
    present = _meet(m, site, Effect.SHUFFLE, mask)
    data, taint = value[0], value[1] | source[1]
    if value[1] & taints.FROM_SHARED:
        m.exchanges.append((m.order, m.mask.bits))
    lanes = source[0] % WARP_SIZE
    rank = _geometry(m.threads)[2] + lanes
    if present.ndim and (is_absent := m.mask.bits & (present >> lanes & 1 == 0)).any():
        lane = int(is_absent.argmax())
        bit = m.causes.bit(Kind.POISON, site, "", site)
        whole = mask[1] | source[1] | m.guard | m.lasting
        m.seen.absent_sources.setdefault(bit, BadMask(site, in_lane(mask[0], lane), lane, int(rank[lane]), whole, True))
        taint |= bit
    return data.take(rank, mode="clip") if data.ndim else data, taint


def ballot(m: Machine, site: Site, mask: Value, predicate: Value) -> Value:
    present = _meet(m, site, Effect.BALLOT, mask)
    if predicate[0].ndim == 0:
        return present * predicate[0], mask[1] | predicate[1] | m.guard
    return _per_warp(predicate[0], m.threads) & present, mask[1] | predicate[1] | m.guard


def match(m: Machine, site: Site, mask: Value, value: Value) -> Value:
    present = _meet(m, site, Effect.MATCH, mask)
    if value[0].ndim == 0:
        return present, mask[1] | value[1] | m.guard
    lanes = np.arange(WARP_SIZE)
    is_same = value[0].take(_geometry(m.threads)[2][:, None] + lanes, mode="clip") == value[0][:, None]
    return (is_same << lanes).sum(axis=1).astype(np.uint32) & present, mask[1] | value[1] | m.guard


def active_mask(m: Machine) -> Value:
    return _FULL if m.mask.is_full and m.threads % WARP_SIZE == 0 else _per_warp(m.mask.bits, m.threads), m.guard
