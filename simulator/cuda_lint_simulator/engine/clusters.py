"""The barriers of a cluster and of the grid, and the rule that a block's shared memory lasts only while it runs."""

from __future__ import annotations

from .async_state import Completion, Gate, Visit
from .codes import (
    CLUSTER_GATE,
    GRID_GATE,
    MAY_HAVE_EXITED,
    NO_SUCH_BLOCK,
    NOT_STARTED,
    SITE_MASK,
    THREAD_BITS,
    THREAD_MASK,
    UNPAIRED,
)
from .completions import is_aware, unaware
from .gates import complete_if_full, misuse, new_gate, pass_gates, release, wait_at
from .ordering import comes_before, fenced_by, join, order_block
from .pointers import rank_field, unmapped
from .primitives import count, lanes_in, lowest, new, new_ints
from .reports import fault_key, is_known, is_new, report, report_block
from .state import Block, Machine, Warp


def _group_gate(vm: Machine, warp: Warp, kind: int) -> Gate:
    cluster = warp.block.cluster
    gate = cluster.gate if kind == CLUSTER_GATE else vm.grid_gate
    if gate:
        return gate
    if kind == CLUSTER_GATE:
        gate = cluster.gate = new_gate(vm, cluster.blocks[0], kind, -kind)
        gate.expected = vm.cluster_size * vm.thread_count
    else:
        gate = vm.grid_gate = new_gate(vm, None, kind, -kind)
        gate.expected = vm.block_count * vm.thread_count
    return gate


def arrive_at_group(vm: Machine, warp: Warp, kind: int, releases: bool, lanes: int, site: int) -> None:
    gate = _group_gate(vm, warp, kind)
    repeated = lanes & (warp.owed[2 * kind] | warp.owed[2 * kind + 1])
    if repeated and is_new(vm, fault_key(UNPAIRED, site, 0)):
        misuse(vm, warp, lowest(repeated), site, UNPAIRED, gate).writes = True
    lanes &= ~repeated
    if not lanes:
        return
    warp.owed[2 * kind + (gate.phase & 1)] |= lanes
    if not gate.arrived:
        gate.opened = vm.now
    gate.arrived += count(lanes)
    if releases:
        release(vm, warp, gate, lanes, site)
    else:
        _relax(vm, warp, gate, lanes)
    _complete_if_full(vm, warp, gate)


def _relax(vm: Machine, warp: Warp, gate: Gate, lanes: int) -> None:
    """A relaxed arrival tells that its block runs, with its barriers initialised, and passes on what was fenced."""
    block = warp.block
    gate.opened = 0
    gate.gathered = join(vm, block, gate.gathered, block.prepared)
    for scope in lanes_in(vm.scopes >> gate.kind << gate.kind):
        gate.gathered = join(vm, block, gate.gathered, block.fenced[scope])
        if warp.has_fenced:
            gate.gathered = join(vm, block, gate.gathered, fenced_by(vm, warp, lanes, scope))
    vm.changed = True


def _complete_if_full(vm: Machine, warp: Warp, gate: Gate) -> None:
    if complete_if_full(vm, warp, gate) and gate.kind == CLUSTER_GATE:
        # Every thread has passed the phase before this one, so no fact is needed for what preceded that.
        if gate.previously_opened:
            warp.block.cluster.synced = gate.previously_opened
        gate.previously_opened = gate.opened


def wait_at_group(vm: Machine, warp: Warp, kind: int, pc: int, lanes: int, site: int) -> None:
    gate = _group_gate(vm, warp, kind)
    for parity in range(2):
        arrived = lanes & warp.owed[2 * kind + parity]
        if arrived:
            warp.owed[2 * kind + parity] &= ~arrived
            lanes &= ~arrived
            wait_at(vm, warp, gate, parity, pc, arrived, site)
    if lanes:
        if is_new(vm, fault_key(UNPAIRED, site, 0)):
            misuse(vm, warp, lowest(lanes), site, UNPAIRED, gate)
        wait_at(vm, warp, gate, ~gate.phase & 1, pc, lanes, site)
    pass_gates(vm, warp)


def leave_groups(vm: Machine, warp: Warp, lanes: int, site: int) -> None:
    """A thread that exits no longer counts at the barriers of its cluster and of the grid."""
    for kind in lanes_in(vm.group_barriers):
        gate = _group_gate(vm, warp, kind)
        gate.expected -= count(lanes)
        gate.arrived -= count(lanes & warp.owed[2 * kind + (gate.phase & 1)])
        if kind != GRID_GATE:
            release(vm, warp, gate, lanes, site)
        _complete_if_full(vm, warp, gate)


def block_of(vm: Machine, warp: Warp, lane: int, site: int, pointer: int) -> Block:
    """Whose shared memory a pointer leads into. For a rank that the cluster lacks, it reports that."""
    field = rank_field(vm, pointer)
    if 0 < field <= vm.cluster_size:
        return warp.block.cluster.blocks[field - 1]
    if field:
        report_missing_block(vm, warp, lane, site, pointer, field - 1)
    return warp.block


def report_missing_block(vm: Machine, warp: Warp, lane: int, site: int, pointer: int, rank: int) -> None:
    if is_new(vm, fault_key(NO_SUCH_BLOCK, site, 0)):
        made = report(vm, NO_SUCH_BLOCK, warp, lane, site)
        made.pointer = unmapped(vm, pointer)
        made.size = 1
        made.number = rank


def visit(
    vm: Machine, warp: Warp, lanes: int, site: int, owner: Block, pointer: int, writes: bool, end: Completion | None
) -> None:
    """Checks that another block has started, and notes the access for when it exits. `end` is that of a transfer."""
    if owner is warp.block:
        return
    pointer = unmapped(vm, pointer)
    if not is_known(vm, fault_key(NOT_STARTED, site, 0)):
        early = unaware(vm, warp, lanes, owner.start)
        if early:
            _report_visit(vm, NOT_STARTED, warp.block, _place(warp, site) | lowest(early), owner, pointer, writes)
    if owner.has_exited:
        _report_visit(vm, MAY_HAVE_EXITED, warp.block, _place(warp, site) | lowest(lanes), owner, pointer, writes)
        return
    noted = owner.visits
    while noted and (noted.block is not warp.block or noted.place != _place(warp, site)):
        noted = noted.next
    if not noted:
        noted = new(vm, Visit)
        noted.block = warp.block
        noted.place = _place(warp, site)
        noted.times = new_ints(vm, 32)
        noted.next = owner.visits
        owner.visits = noted
    noted.pointer = pointer
    noted.writes = writes
    noted.completion = end
    for lane in lanes_in(lanes):
        noted.times[lane] = vm.now


def check_visits(vm: Machine, block: Block) -> None:
    """For a block that has exited: some thread of it must have known each access by the others to be over."""
    order_block(vm, block)
    warp = block.warps[0]
    noted = block.visits
    while noted:
        end = noted.completion
        for lane in range(32):
            if noted.times[lane]:
                stamp = noted.times[lane] | noted.place | lane
                if not (is_aware(vm, warp, 0, end) if end else comes_before(vm, warp, 0, stamp)):
                    _report_visit(vm, MAY_HAVE_EXITED, noted.block, stamp, block, noted.pointer, noted.writes)
                    break
        noted = noted.next


def _place(warp: Warp, site: int) -> int:
    return site << THREAD_BITS | warp.number * 32


def _report_visit(vm: Machine, kind: int, visitor: Block, stamp: int, owner: Block, pointer: int, writes: bool) -> None:
    site = stamp >> THREAD_BITS & SITE_MASK
    if is_new(vm, fault_key(kind, site, 0)):
        made = report_block(vm, kind, visitor, site)
        made.thread = stamp & THREAD_MASK
        made.writes = writes
        made.pointer = pointer
        made.size = 1
        made.other_block = owner.rank
