"""Decides what runs next.

A *turn* runs one warp until it waits or its quantum is spent. A *pass* gives each warp of a block a turn. A block has
passes until it ends, has to wait for another block, or spends its own quantum; only then does the next resident block
get any storage, so most launches run in that of one block. A *round* is over when every resident block has run.
The blocks of a cluster start together, and take turns with each other before they give way to another cluster.
"""

from __future__ import annotations

from .async_state import Cluster, Copy
from .barriers import block_states, release_opaque, settle_block, settle_grid
from .blocks import has_room, retire_block, start_cluster
from .codes import ASLEEP, ENDLESS_WAIT, FINISHED, PAGE_BUCKETS, PAUSED, READY, RUNNING, STAGING_HALF, TICK
from .gates import pass_gates
from .groups import wake
from .interpreter import run_group
from .mbarriers import complete_guessed_phase, time_out_tests
from .ordering import note_switch
from .primitives import digest_registers, mix, new, new_bytes, new_ints, new_table
from .reports import SEEN_BUCKETS, report_block
from .state import Block, Frame, Group, Machine, Page, Probe, Search, Seen
from .trace import note_turn

HEAD_START = 8  # quanta for the first warp of a pass: most races need one warp to get a trip ahead of another
MAX_NAPS = 8  # passes that end with all of a block polling, before it gives way even though it still writes


def advance(vm: Machine) -> None:
    """Runs until `vm.stop` is set. Where it pauses makes no difference to the run."""
    if not vm.root:
        _prepare(vm)
    vm.stop = RUNNING
    while vm.stop == RUNNING:
        block = vm.running
        if vm.steps >= vm.pause_at:
            vm.stop = PAUSED
        elif not block:
            _choose_block(vm)
        elif block.turn < vm.warp_count:
            _run_turn(vm, block)
        else:
            _end_pass(vm, block)


def _prepare(vm: Machine) -> None:
    vm.root = new(vm, Frame)
    vm.probe = new(vm, Probe)
    vm.late_probe = new(vm, Probe)
    vm.search = new(vm, Search)
    vm.pages = new_table(vm, Page, PAGE_BUCKETS)
    vm.seen = new_table(vm, Seen, SEEN_BUCKETS)
    vm.reached = new_ints(vm, vm.site_capacity)
    vm.sm_loads = new_ints(vm, vm.sm_count)
    vm.scratch = new_ints(vm, 32)
    vm.scratch_values = new_ints(vm, 32)
    vm.scratch_results = new_ints(vm, 32)
    vm.staging = new_bytes(vm, 2 * STAGING_HALF)
    vm.workspace = new_bytes(vm, STAGING_HALF)
    vm.copy = new(vm, Copy)
    vm.now = TICK
    vm.synced = TICK
    vm.round = 1


def _choose_block(vm: Machine) -> None:
    block = vm.pending
    if has_room(vm):
        cluster = start_cluster(vm)
        vm.progressed = True
    elif block:
        cluster = block.cluster
        while block and block.cluster is cluster:
            block = block.next
        vm.pending = block
    else:
        _end_round(vm)
        return
    cluster.idle = 0
    vm.cluster_deadline = vm.steps + vm.block_quantum * vm.cluster_size
    _run_next_block(vm, cluster)


def _run_next_block(vm: Machine, cluster: Cluster) -> None:
    cluster.turn = (cluster.turn + 1) % vm.cluster_size
    while cluster.blocks[cluster.turn].has_exited:
        cluster.turn = (cluster.turn + 1) % vm.cluster_size
    block = cluster.blocks[cluster.turn]
    note_switch(vm, block)
    vm.running = block
    vm.block_deadline = vm.steps + vm.block_quantum
    vm.changed = False
    vm.naps = 0
    _begin_pass(vm, block)


def _begin_pass(vm: Machine, block: Block) -> None:
    block.turn = 0
    block.first_warp = 0
    block.warp_stride = 1
    if vm.random:
        vm.random = mix(vm.random, 0) | 1
        block.first_warp = (vm.random >> 8) % vm.warp_count
        stride = (vm.random >> 32) % vm.warp_count + 1
        while not _are_coprime(stride, vm.warp_count):
            stride += 1
        block.warp_stride = stride


def _are_coprime(one: int, other: int) -> bool:
    while other:
        rest = one % other
        one = other
        other = rest
    return one == 1


def _run_turn(vm: Machine, block: Block) -> None:
    if not vm.warp_deadline:
        vm.warp = block.warps[(block.first_warp + block.turn * block.warp_stride) % vm.warp_count]
        vm.turn_start = vm.steps
        vm.warp_deadline = vm.steps + vm.warp_quantum * (1 if block.turn else HEAD_START)
        if vm.warp.waiting.next:
            # Sleepers stay asleep until the warp's other lanes have had their chance, if they can have one.
            if vm.is_lockstep or not vm.warp.ready.next:
                wake(vm, vm.warp, ASLEEP)
            pass_gates(vm, vm.warp)
    warp = vm.warp
    vm.attention = vm.warp_deadline if vm.warp_deadline < vm.pause_at else vm.pause_at
    group = warp.ready.next
    while group and vm.steps < vm.attention and vm.stop == RUNNING:
        run_group(vm, warp, group)
        group = warp.ready.next
    if not group or vm.steps >= vm.warp_deadline:
        block.turn += 1
        vm.warp_deadline = 0
        if vm.is_tracing and vm.steps > vm.turn_start:
            note_turn(warp, vm.steps - vm.turn_start)


def _end_pass(vm: Machine, block: Block) -> None:
    states = block_states(vm, block)
    goes_on = True
    if not states:
        vm.changed = True
        retire_block(vm, block)
        _give_way(vm, block)
        return
    if not states & (READY | ASLEEP):
        goes_on = settle_block(vm, block, states, False)
        if vm.stop != RUNNING:
            return
    elif not states & READY:
        vm.naps += 1
        goes_on = vm.changed and vm.naps < MAX_NAPS
    if goes_on and vm.steps < vm.block_deadline:
        _begin_pass(vm, block)
        return
    _give_way(vm, block)


def _give_way(vm: Machine, block: Block) -> None:
    """To the cluster's next block, until all of them in a row have changed nothing, and then to another cluster."""
    cluster = block.cluster
    vm.progressed |= vm.changed
    vm.running = None
    has_time = vm.steps < vm.cluster_deadline
    cluster.idle = 0 if vm.changed and has_time and vm.cluster_size > 1 else cluster.idle + 1
    may_guess = cluster.idle >= cluster.live > 0 and vm.guessed_copies and has_time
    if may_guess and complete_guessed_phase(vm, block.warps[0], cluster):
        vm.progressed = True
        cluster.idle = 0
    if cluster.idle < cluster.live:
        _run_next_block(vm, cluster)
        return
    for place in range(vm.cluster_size):
        waiting = cluster.blocks[place]
        if not waiting.has_exited:
            waiting.next = vm.later
            vm.later = waiting


def _end_round(vm: Machine) -> None:
    first = vm.later
    if not first:
        vm.stop = FINISHED
        return
    if vm.steps == vm.round_start and not vm.progressed:
        if not (vm.keeps_facts and time_out_tests(vm)):
            settle_grid(vm)
    elif vm.progressed:
        vm.idle_rounds = 0
    elif _is_repeating(vm) and not release_opaque(vm):
        report_block(vm, ENDLESS_WAIT, first, 0).stuck = first
    elif vm.keeps_facts:
        time_out_tests(vm)
    if vm.stop != RUNNING:
        return
    vm.round += 1
    vm.round_start = vm.steps
    vm.progressed = False
    block = vm.later
    while block:
        vm.later = block.next
        block.next = vm.pending
        vm.pending = block
        block = vm.later


def _is_repeating(vm: Machine) -> bool:
    """Brent's cycle detection on the threads' state, over rounds that left memory as it was."""
    digest = 0
    block = vm.later
    while block:
        for index in range(vm.warp_count):
            warp = block.warps[index]
            if warp.live:
                digest = mix(digest, digest_registers(vm, warp.registers))
                digest = mix(digest, _digest_groups(warp.ready) ^ _digest_groups(warp.waiting))
        block = block.next
    if vm.idle_rounds and digest == vm.digest:
        return True
    vm.idle_rounds += 1
    if vm.idle_rounds & (vm.idle_rounds - 1) == 0:
        vm.digest = digest
        vm.digest_round = vm.round
    return False


def _digest_groups(head: Group) -> int:
    digest = 0
    group = head.next
    while group:
        digest ^= mix(mix(group.state, group.frame.order + group.pc), group.lanes)
        group = group.next
    return digest
