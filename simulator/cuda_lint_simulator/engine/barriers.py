"""Block and grid barriers, and what happens when nothing in a block, or in the whole grid, can run.

A fault here is reported while the threads still wait, so that the host can list them. The same call is then made again,
finds the fault known, and lets them go.
"""

from __future__ import annotations

from .codes import (
    ASLEEP,
    AT_BARRIER,
    AT_COLLECTIVE,
    AT_GATE,
    AT_GRID_BARRIER,
    AT_OPAQUE,
    BARRIER,
    BARRIER_MISSED,
    GATE_MISSED,
    GRID_BARRIER,
    GRID_MISSED,
    LOCAL,
    OFFSETS,
    READY,
    REFUSAL,
    RUNNING,
    SHARED,
    WRITTEN,
)
from .collectives import complete_collectives, force_collective
from .gates import may_pass
from .groups import park, schedule, wake
from .ordering import join, order_block, tick
from .pointers import region_number
from .poison import cleanse, use
from .primitives import all_bits, count, equal_lanes, fill_bits, fill_bytes, lane_bits, lanes_in, lowest, true_lanes
from .reports import fault_key, is_new, report, report_block
from .state import Block, Group, Instruction, Machine, Warp
from .trace import note_barrier


def arrive_at_barrier(vm: Machine, warp: Warp, instruction: Instruction, pc: int, lanes: int, site: int) -> None:
    registers = warp.registers
    votes = 0
    if instruction.result != OFFSETS:
        votes = true_lanes(registers, instruction.second)
        if warp.is_poisoned:
            use(vm, warp, instruction.second, lanes, site)
    while lanes:
        trips = lane_bits(registers, instruction.first, 4, lowest(lanes))
        same = lanes & equal_lanes(registers, instruction.first, trips)
        lanes &= ~same
        group = park(vm, warp, warp.waiting, pc, same, AT_BARRIER, site)
        group.key = trips
        group.votes = count(votes & same)


def arrive_at_opaque(vm: Machine, warp: Warp, instruction: Instruction, pc: int, lanes: int, site: int) -> None:
    """Code that was not understood may hold any barrier, so it is taken for one that nobody has to come to."""
    may_synchronize = instruction.number != 0
    is_steering = False
    pointers = all_bits(warp.registers, instruction.first, 8, vm.scratch)
    for lane in lanes_in(lanes):
        region = vm.regions[region_number(vm, pointers[lane])]
        may_synchronize = may_synchronize or region.space == SHARED
        if region.starts_unwritten:
            region.starts_unwritten = False
            vm.passed_opaque = True
        is_steering |= region.space == LOCAL
    if vm.is_strict and (may_synchronize or is_steering):
        report(vm, REFUSAL, warp, lowest(lanes), site).number = pc - 1
        return
    if not may_synchronize:
        schedule(vm, warp, pc, lanes, warp.frame)
        return
    vm.passed_opaque = True
    shared = warp.block.shared
    if shared.marks:
        fill_bytes(shared.marks, 0, shared.size, WRITTEN)
    park(vm, warp, warp.waiting, pc, lanes, AT_OPAQUE, site)


def block_states(vm: Machine, block: Block) -> int:
    """The set of the states that its threads are in, without those that exited."""
    states = 0
    for index in range(vm.warp_count):
        warp = block.warps[index]
        own = READY if warp.ready.next else 0
        group = warp.waiting.next
        while group:
            own |= READY if group.state == AT_GATE and may_pass(vm, warp, group) else group.state
            group = group.next
        states |= own & ~READY if vm.is_lockstep and own & ASLEEP else own
    return states


def settle_block(vm: Machine, block: Block, states: int, is_last_resort: bool) -> bool:
    """For a block whose threads all wait. Says whether some now go on; if not, other blocks must run first."""
    if states & AT_COLLECTIVE:
        is_freed = False
        for index in range(vm.warp_count):
            is_freed |= complete_collectives(vm, block.warps[index])
        if is_freed or vm.stop != RUNNING:
            return True
    if states == AT_GRID_BARRIER or (states & (AT_GATE | AT_OPAQUE) and not is_last_resort):
        return False
    if states & AT_COLLECTIVE:
        for index in range(vm.warp_count):
            if vm.stop == RUNNING:
                force_collective(vm, block.warps[index])
    elif states & AT_GATE:
        if not _is_newly_missed(vm, block, GATE_MISSED, AT_GATE, 0):
            _wake_block(vm, block, AT_GATE)
    else:
        return _settle_barrier(vm, block)
    return True


def settle_grid(vm: Machine) -> None:
    """For when no resident block can go on by itself."""
    if release_opaque(vm):
        return
    is_forced = False
    block = vm.later
    while block and vm.stop == RUNNING:
        states = block_states(vm, block)
        if states != AT_GRID_BARRIER:
            is_forced = True
            if not states & READY:
                settle_block(vm, block, states, True)
        block = block.next
    first = vm.later
    if is_forced or not first:
        return
    is_missed = vm.finished > 0 or vm.started < vm.block_count
    block = vm.later
    while block:
        is_missed = is_missed or not _is_same_barrier(vm, _first_waiting(vm, first), _first_waiting(vm, block))
        block = block.next
    block = vm.later
    while block and is_missed:
        if _is_newly_missed(vm, block, GRID_MISSED, AT_GRID_BARRIER, 0):
            return
        block = block.next
    _release_grid(vm, AT_GRID_BARRIER)


def release_opaque(vm: Machine) -> bool:
    states = 0
    block = vm.later
    while block:
        states |= block_states(vm, block)
        block = block.next
    if states & AT_OPAQUE:
        _release_grid(vm, AT_OPAQUE)
    return states & AT_OPAQUE != 0


def _release_grid(vm: Machine, state: int) -> None:
    vm.synced = tick(vm)
    vm.shares_facts |= vm.keeps_facts
    first = vm.later
    block = first
    while block and first:
        _release_block(vm, block, state)
        if vm.keeps_facts:
            first.knows = join(vm, first, first.knows, block.knows)
        block = block.next
    block = first
    while block and first and vm.keeps_facts:
        block.knows = first.knows
        block = block.next


def _settle_barrier(vm: Machine, block: Block) -> bool:
    first = _first_waiting(vm, block)
    is_divergent = False
    has_exited = False
    is_for_grid = True
    only_reads = True
    votes = 0
    for index in range(vm.warp_count):
        warp = block.warps[index]
        has_exited |= warp.live != warp.present
        group = warp.waiting.next
        while group:
            is_divergent |= not _is_same_barrier(vm, first, group)
            is_for_grid &= vm.code[group.pc - 1].op == GRID_BARRIER
            only_reads &= vm.code[group.pc - 1].starts_reading
            votes += group.votes
            group = group.next
    if (is_divergent or has_exited) and _is_newly_missed(vm, block, BARRIER_MISSED, AT_BARRIER, is_divergent):
        return True
    block.only_reads = only_reads
    for index in range(vm.warp_count):
        warp = block.warps[index]
        group = warp.waiting.next
        while group:
            result = vm.code[group.pc - 1].result
            if is_for_grid:
                group.state = AT_GRID_BARRIER
            elif result != OFFSETS:
                cleanse(warp, result, group.lanes)
                fill_bits(warp.registers, result, 4, votes, group.lanes)
            group = group.next
    if not is_for_grid:
        _release_block(vm, block, AT_BARRIER)
    return not is_for_grid


def _is_same_barrier(vm: Machine, group: Group, other: Group) -> bool:
    if group.pc == other.pc and group.key == other.key and group.frame is other.frame:
        return True
    instruction = vm.code[group.pc - 1]
    other_instruction = vm.code[other.pc - 1]
    if instruction.op != BARRIER or other_instruction.op != BARRIER:
        return False
    return instruction.number != 0 or other_instruction.number != 0


def _first_waiting(vm: Machine, block: Block) -> Group:
    for index in range(vm.warp_count):
        group = block.warps[index].waiting.next
        if group:
            return group
    return block.warps[0].waiting


def _is_newly_missed(vm: Machine, block: Block, kind: int, state: int, detail: int) -> bool:
    site = -1
    pc = 0
    for index in range(vm.warp_count):
        group = block.warps[index].waiting.next
        while group:
            is_fresh = group.state == state and is_new(vm, fault_key(kind, group.site, detail))
            if is_fresh and (site < 0 or group.pc < pc):
                site = group.site
                pc = group.pc
            group = group.next
    if site >= 0:
        report_block(vm, kind, block, site).stuck = block
    return site >= 0


def _release_block(vm: Machine, block: Block, state: int) -> None:
    order_block(vm, block)
    _wake_block(vm, block, state)
    if vm.is_tracing:
        note_barrier(vm, block)


def _wake_block(vm: Machine, block: Block, state: int) -> None:
    for index in range(vm.warp_count):
        wake(vm, block.warps[index], state)
