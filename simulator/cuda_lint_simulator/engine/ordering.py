"""Happens-before between the threads.

One clock ticks at every barrier and whenever another block comes to run, so a stamp's time also tells its block.
Barriers of a whole warp, block or grid are just times. Every other order (part of a warp, a named or split barrier, a
fence with an atomic) goes into a graph of facts, which is searched only for two accesses that the times leave open.
"""

from __future__ import annotations

from .codes import ALL_LANES, IN_FLIGHT, SCOPES, THREAD_MASK, TICK
from .lists import grown
from .primitives import lanes_in, lowest, new, new_ints, new_table
from .state import Block, Fact, Machine, Search, Warp

INDEX_BUCKETS = 1 << 12
NO_BLOCK = -1


def tick(vm: Machine) -> int:
    vm.now += TICK
    return vm.now


def note_switch(vm: Machine, block: Block) -> None:
    """From now on, stamps are this block's."""
    used = vm.switch_count
    if used and vm.switches[2 * used - 1] == block.number:
        return
    if used == vm.switch_capacity:
        vm.switch_capacity = 2 * used + 16
        vm.switches = grown(vm, vm.switches, 2 * used, 2 * vm.switch_capacity)
        vm.ranks = grown(vm, vm.ranks, used, vm.switch_capacity)
    block.resumed = tick(vm)
    vm.switches[2 * used] = block.resumed
    vm.switches[2 * used + 1] = block.number
    vm.ranks[used] = block.rank
    vm.switch_count = used + 1


def switch_at(vm: Machine, stamp: int) -> int:
    """The last switch of blocks before the stamp."""
    low = 0
    high = vm.switch_count
    while high - low > 1:
        middle = (low + high) >> 1
        if vm.switches[2 * middle] <= stamp:
            low = middle
        else:
            high = middle
    return low


def block_at(vm: Machine, stamp: int) -> int:
    return vm.switches[2 * switch_at(vm, stamp) + 1]


def order_block(vm: Machine, block: Block) -> None:
    """Orders all that the block's threads have done before all that they will do."""
    block.synced = tick(vm)
    for index in range(vm.warp_count):
        warp = block.warps[index]
        warp.synced = block.synced
        if warp.has_knowledge:
            if vm.has_fences or vm.keeps_facts:
                block.knows = join(vm, block, block.knows, _known_to(vm, warp, ALL_LANES))
            _set_all(warp.knows, ALL_LANES, None)
            warp.has_knowledge = False
        if warp.has_fenced:
            for scope in lanes_in(vm.scopes):
                block.fenced[scope] = join(vm, block, block.fenced[scope], fenced_by(vm, warp, ALL_LANES, scope))
                set_fenced(vm, warp, ALL_LANES, scope, None)
            warp.has_fenced = False
    if not block.gates and not vm.keeps_facts:
        recycle_facts(vm, block)


def order_lanes(vm: Machine, warp: Warp, lanes: int) -> None:
    """The same for some lanes of a warp."""
    if warp.has_fenced:
        for scope in lanes_in(vm.scopes):
            set_fenced(vm, warp, lanes, scope, fenced_by(vm, warp, lanes, scope))
    if lanes & warp.present == warp.present:
        warp.synced = tick(vm)
        if warp.has_knowledge:
            _set_all(warp.knows, ALL_LANES, _known_to(vm, warp, ALL_LANES))
        return
    known = _known_to(vm, warp, lanes)
    is_reusable = False
    if known:
        # A tile that meets over and over would otherwise leave a fact each time.
        is_own = known.block == warp.block.number and known.warp == warp.number and known.lanes == lanes
        is_reusable = is_own and not known.is_parent and _lanes_knowing(warp, known) == lanes
    if known and is_reusable:
        known.lanes_until = tick(vm)
    else:
        _set_all(warp.knows, lanes, snapshot(vm, warp, lanes))


def snapshot(vm: Machine, warp: Warp, lanes: int) -> Fact:
    """All that these lanes have done and know to be done."""
    block = warp.block
    fact = new_fact(vm, block, _known_to(vm, warp, lanes), block.knows)
    fact.block = block.number
    fact.warp = warp.number
    fact.lanes = lanes
    fact.lanes_until = tick(vm)
    fact.warp_until = warp.synced
    fact.block_until = block.synced
    return fact


def learn(vm: Machine, warp: Warp, lanes: int, fact: Fact | None) -> None:
    if not fact:
        return
    fact.is_parent = True
    _open_knowledge(vm, warp)
    while lanes:
        known = warp.knows[lowest(lanes)]
        same = lanes if lanes & (lanes - 1) == 0 else lanes & _lanes_knowing(warp, known)
        _set_all(warp.knows, same, join(vm, warp.block, known, fact))
        lanes &= ~same


def join(vm: Machine, block: Block, old: Fact | None, added: Fact | None) -> Fact | None:
    if not added or added is old:
        return old
    if not old or added.left is old:
        return added
    if old.right is added:
        return old
    return new_fact(vm, block, old, added)


def fenced_by(vm: Machine, warp: Warp, lanes: int, scope: int) -> Fact | None:
    """Barriers pass this on, since it is usual for all threads to fence, and then to meet, and for one to signal."""
    return _join_all(vm, warp, warp.fenced, 32 * scope, lanes)


def set_fenced(vm: Machine, warp: Warp, lanes: int, scope: int, fact: Fact | None) -> None:
    if not warp.fenced:
        warp.fenced = new_table(vm, Fact, 32 * SCOPES)
    warp.has_fenced = True
    for lane in lanes_in(lanes):
        warp.fenced[32 * scope + lane] = fact


def recycle_facts(vm: Machine, block: Block) -> None:
    """Takes back the facts that the block made, unless another block may have learnt them."""
    fact = block.facts
    if not fact or vm.has_fences or vm.gates or vm.grid_gate or vm.shares_facts:
        return
    while fact:
        following = fact.next_owned
        fact.next_owned = vm.spare_facts
        vm.spare_facts = fact
        fact = following
    block.facts = None
    vm.search.lane_knows = None
    vm.search.block_knows = None


def comes_before(vm: Machine, warp: Warp, lane: int, stamp: int) -> bool:
    """Whether anything at all orders the stamped access, which may be of any block, before what this lane does now."""
    block = warp.block
    if stamp >= IN_FLIGHT:
        return False
    if stamp < vm.synced:
        return True
    if stamp >= block.resumed or (stamp >= block.started and block_at(vm, stamp) == block.number):
        apart = (stamp & THREAD_MASK) ^ (warp.number * 32 + lane)
        if stamp < block.synced or not apart or (apart < 32 and stamp < warp.synced):
            return True
    return knows(vm, warp, lane, stamp)


def knows(vm: Machine, warp: Warp, lane: int, stamp: int) -> bool:
    """Whether the facts order the stamped access before whatever this lane does now."""
    block_knows = warp.block.knows
    lane_knows = warp.knows[lane] if warp.has_knowledge else block_knows
    if not lane_knows and not block_knows:
        return False
    owner = block_at(vm, stamp)
    cluster = warp.block.cluster
    if stamp < cluster.synced and owner // vm.cluster_size == cluster.number:
        return True
    return speak_of(vm, lane_knows, block_knows, owner, stamp)


def speak_of(vm: Machine, lane_knows: Fact | None, block_knows: Fact | None, owner: int, stamp: int) -> bool:
    """Whether one of two facts, or a parent of one, covers a stamp of the block with the number `owner`."""
    search = vm.search
    if search.lane_knows is not lane_knows or search.block_knows is not block_knows:
        _restart(vm, search, lane_knows, block_knows)
    elif _is_indexed(search, owner, stamp):
        return True
    fact = search.head
    while fact:
        vm.steps += 1
        _enqueue(search, fact.left)
        _enqueue(search, fact.right)
        search.head = fact.next_queued
        if fact.block != NO_BLOCK:
            _index(search, fact)
            if covers(fact, owner, stamp):
                return True
        fact = search.head
    return False


def lanes_reaching(vm: Machine, warp: Warp, lane: int, wanted: Fact) -> int:
    """The lanes that know just what this one does; or their complement, a negative number, if that lacks the fact."""
    block_knows = warp.block.knows
    lane_knows = warp.knows[lane] if warp.has_knowledge else block_knows
    search = vm.search
    _restart(vm, search, lane_knows, block_knows)
    search.lane_knows = None  # this search skips what is older, so it cannot be resumed
    search.block_knows = None
    fact = search.head
    while fact and wanted.search != search.number:
        if fact.serial > wanted.serial:
            vm.steps += 1
            _enqueue(search, fact.left)
            _enqueue(search, fact.right)
        fact = fact.next_queued
    alike = _lanes_knowing(warp, lane_knows) if warp.has_knowledge else ALL_LANES
    return alike if wanted.search == search.number else ~alike


def covers(fact: Fact, owner: int, stamp: int) -> bool:
    if fact.block != owner:
        return False
    if stamp < fact.block_until or stamp == fact.signal:
        return True
    if (stamp & THREAD_MASK) >> 5 != fact.warp:
        return False
    return stamp < fact.warp_until or (stamp < fact.lanes_until and fact.lanes >> (stamp & 31) & 1 != 0)


def _restart(vm: Machine, search: Search, lane_knows: Fact | None, block_knows: Fact | None) -> None:
    if not search.index:
        search.index = new_table(vm, Fact, INDEX_BUCKETS)
        search.index_search = new_ints(vm, INDEX_BUCKETS)
    search.number += 1
    search.lane_knows = lane_knows
    search.block_knows = block_knows
    search.head = None
    search.tail = None
    _enqueue(search, lane_knows)
    _enqueue(search, block_knows)


def _enqueue(search: Search, fact: Fact | None) -> None:
    if not fact or fact.search == search.number:
        return
    fact.search = search.number
    fact.next_queued = None
    tail = search.tail
    if tail:
        tail.next_queued = fact
    else:
        search.head = fact
    search.tail = fact


def _index(search: Search, fact: Fact) -> None:
    bucket = (fact.block * 33 + fact.warp) % INDEX_BUCKETS
    if search.index_search[bucket] != search.number:
        search.index_search[bucket] = search.number
        search.index[bucket] = None
    fact.next_indexed = search.index[bucket]
    search.index[bucket] = fact


def _is_indexed(search: Search, owner: int, stamp: int) -> bool:
    for other in range(32):
        bucket = (owner * 33 + ((stamp & THREAD_MASK) >> 5 ^ other)) % INDEX_BUCKETS
        if search.index_search[bucket] == search.number:
            fact = search.index[bucket]
            while fact:
                if covers(fact, owner, stamp):
                    return True
                fact = fact.next_indexed
    return False


def new_fact(vm: Machine, block: Block, left: Fact | None, right: Fact | None) -> Fact:
    fact = vm.spare_facts
    if fact:
        vm.spare_facts = fact.next_owned
    else:
        fact = new(vm, Fact)
    fact.next_owned = block.facts
    block.facts = fact
    fact.block = NO_BLOCK
    fact.is_parent = False
    vm.fact_count += 1
    fact.serial = vm.fact_count
    fact.left = left
    fact.right = right
    if left:
        left.is_parent = True
    if right:
        right.is_parent = True
    return fact


def _known_to(vm: Machine, warp: Warp, lanes: int) -> Fact | None:
    _open_knowledge(vm, warp)
    return _join_all(vm, warp, warp.knows, 0, lanes)


def _join_all(vm: Machine, warp: Warp, facts: list[Fact | None], first: int, lanes: int) -> Fact | None:
    previous = facts[first + lowest(lanes)]
    joined = previous
    for lane in lanes_in(lanes):
        if facts[first + lane] is not previous:
            previous = facts[first + lane]
            joined = join(vm, warp.block, joined, previous)
    return joined


def _lanes_knowing(warp: Warp, fact: Fact | None) -> int:
    lanes = 0
    for lane in range(32):
        if warp.knows[lane] is fact:
            lanes |= 1 << lane
    return lanes


def _open_knowledge(vm: Machine, warp: Warp) -> None:
    if not warp.knows:
        warp.knows = new_table(vm, Fact, 32)
    warp.has_knowledge = True


def _set_all(facts: list[Fact | None], lanes: int, fact: Fact | None) -> None:
    for lane in lanes_in(lanes):
        facts[lane] = fact
