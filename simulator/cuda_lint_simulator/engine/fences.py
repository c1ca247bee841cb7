"""Fences. A memory fence lets a later atomic pass order on, within a scope. A proxy fence orders asynchronous units."""

from __future__ import annotations

from .codes import BLOCK_SCOPE, CLUSTER_SCOPE, SCOPES, THREAD_MASK
from .ordering import block_at, comes_before, covers, join, learn, new_fact, set_fenced, snapshot, speak_of
from .primitives import lanes_in, lowest, new_table
from .state import Fact, Machine, Page, Warp


def fence(vm: Machine, warp: Warp, lanes: int, scope: int) -> None:
    """It serves for every narrower scope too."""
    for lane in lanes_in(lanes):
        fact = snapshot(vm, warp, 1 << lane)
        for served in lanes_in(vm.scopes & ((2 << scope) - 1)):
            set_fenced(vm, warp, 1 << lane, served, fact)


def acquire(vm: Machine, warp: Warp, lane: int, page: Page, word: int, widest: int) -> None:
    if page.published:
        for scope in lanes_in(vm.scopes & ((2 << widest) - 1)):
            fact = page.published[word * SCOPES + scope]
            if fact and is_within(vm, warp, fact.block, scope):
                learn(vm, warp, 1 << lane, fact)


def publish(vm: Machine, warp: Warp, lane: int, page: Page, word: int, stamp: int, widest: int) -> None:
    """An atomic or volatile write passes on what was fenced. Whoever reads it is after the write itself too."""
    for scope in lanes_in(vm.scopes & ((2 << widest) - 1)):
        fenced = warp.block.fenced[scope]
        if warp.has_fenced:
            fenced = join(vm, warp.block, fenced, warp.fenced[32 * scope + lane])
            warp.fenced[32 * scope + lane] = fenced
        if not fenced:
            continue
        if not page.published:
            page.published = new_table(vm, Fact, published_length(page))
        old = page.published[word * SCOPES + scope]
        if old and old.signal == stamp:
            continue
        fact = new_fact(vm, warp.block, fenced, fenced)
        if old and is_within(vm, warp, old.block, scope):
            fact.left = old
        fact.block = warp.block.number
        fact.warp = warp.number
        fact.signal = stamp
        page.published[word * SCOPES + scope] = fact


def published_length(page: Page) -> int:
    return ((page.size >> 2) + 1) * SCOPES


def is_within(vm: Machine, warp: Warp, block: int, scope: int) -> bool:
    """Whether the block with this number is in the warp's scope."""
    if scope == BLOCK_SCOPE:
        return block == warp.block.number
    return scope != CLUSTER_SCOPE or block // vm.cluster_size == warp.block.cluster.number


def proxy_fence(vm: Machine, warp: Warp, lanes: int) -> None:
    cluster = warp.block.cluster
    fact = snapshot(vm, warp, lanes)
    fact.earlier_fence = cluster.proxy_fence
    cluster.proxy_fence = fact


def is_proxied(vm: Machine, warp: Warp, lane: int, stamp: int) -> bool:
    """Whether a proxy fence lies between the stamped access and what this lane does now, in whichever thread."""
    owner = block_at(vm, stamp)
    for searches in range(2):  # mostly, a fence's own fact settles it
        fact = warp.block.cluster.proxy_fence
        while fact and fact.lanes_until > stamp:
            follows = speak_of(vm, fact, fact, owner, stamp) if searches else covers(fact, owner, stamp)
            if follows and _is_behind(vm, warp, lane, fact, stamp & THREAD_MASK):
                return True
            fact = fact.earlier_fence
    return False


def _is_behind(vm: Machine, warp: Warp, lane: int, fence: Fact, accessor: int) -> bool:
    """Whether the lane comes after the fence. Of the lanes that fenced together, it asks about the likeliest."""
    fencer = lowest(fence.lanes)
    if fence.block == warp.block.number and fence.warp == warp.number and fence.lanes >> lane & 1:
        fencer = lane
    elif accessor >> 5 == fence.warp and fence.lanes >> (accessor & 31) & 1:
        fencer = accessor & 31
    return comes_before(vm, warp, lane, fence.lanes_until | fence.warp * 32 + fencer)
