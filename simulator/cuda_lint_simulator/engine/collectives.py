"""Warp barriers, shuffles and votes. Lanes wait in one until every live lane of their mask has come."""

from __future__ import annotations

from .codes import (
    AT_COLLECTIVE,
    BALLOT,
    CALLER_NOT_IN_MASK,
    LANES_NEVER_CALL,
    MASKS_DIFFER,
    OFFERED,
    READY,
    SHUFFLE,
    TILE_BARRIER,
    TILE_MISSED,
)
from .groups import park, wake
from .ordering import order_lanes, tick
from .poison import cleanse, make_tag, pass_on, poison_lane
from .primitives import all_bits, equal_lanes, fill_bits, lane_bits, lanes_in, lowest, new_ints, set_bits
from .reports import fault_key, is_new, report
from .state import Group, Instruction, Machine, Warp


def arrive(vm: Machine, warp: Warp, instruction: Instruction, pc: int, lanes: int, site: int) -> None:
    if instruction.op >= SHUFFLE:
        _offer(vm, warp, instruction, lanes)
    left = lanes
    while left:
        mask = lane_bits(warp.registers, instruction.first, 4, lowest(left))
        same = left & equal_lanes(warp.registers, instruction.first, mask)
        left &= ~same
        disagreeing = mask & lanes & ~same
        if same & ~mask:
            _bad_mask(vm, warp, CALLER_NOT_IN_MASK, lowest(same & ~mask), site, mask, lowest(same & ~mask))
        elif disagreeing:
            _bad_mask(vm, warp, MASKS_DIFFER, lowest(same), site, mask, lowest(disagreeing))
        group = park(vm, warp, warp.waiting, pc, same, AT_COLLECTIVE, site)
        group.key = mask
        group.awaited = mask & ~disagreeing
    complete_collectives(vm, warp)


def complete_collectives(vm: Machine, warp: Warp) -> bool:
    """Finishes those that wait for nobody, and says whether there were any."""
    is_any = False
    group = warp.waiting.next
    while group:
        if group.state == AT_COLLECTIVE:
            members = _members(vm, warp, group)
            missing = group.awaited & warp.present & ~members
            if not missing & warp.live:
                instruction = vm.code[group.pc - 1]
                needs_all = instruction.op == TILE_BARRIER and not instruction.number
                if missing and needs_all and _is_newly_stuck(vm, warp, group, 1):
                    break
                _finish(vm, warp, group, members)
                is_any = True
        group = group.next
    if is_any:
        wake(vm, warp, READY)
    return is_any


def force_collective(vm: Machine, warp: Warp) -> None:
    """Reports the first one that lanes wait in, for nothing else can run. Asked again, it lets them go."""
    first = warp.waiting
    group = first.next
    while group:
        if group.state == AT_COLLECTIVE and (first is warp.waiting or group.pc < first.pc):
            first = group
        group = group.next
    if first is not warp.waiting and not _is_newly_stuck(vm, warp, first, 0):
        _finish(vm, warp, first, _members(vm, warp, first))
        wake(vm, warp, READY)


def _is_newly_stuck(vm: Machine, warp: Warp, group: Group, after_exit: int) -> bool:
    is_tile = vm.code[group.pc - 1].op == TILE_BARRIER
    if not is_new(vm, fault_key(TILE_MISSED if is_tile else CALLER_NOT_IN_MASK, group.site, after_exit)):
        return False
    made = report(vm, TILE_MISSED if is_tile else LANES_NEVER_CALL, warp, lowest(group.lanes), group.site)
    made.number = group.key
    made.other_site = warp.crossed - 1
    made.stuck = warp.block
    return True


def _bad_mask(vm: Machine, warp: Warp, kind: int, lane: int, site: int, mask: int, other_lane: int) -> None:
    if is_new(vm, fault_key(CALLER_NOT_IN_MASK, site, 0)):
        made = report(vm, kind, warp, lane, site)
        made.number = mask
        made.other_thread = warp.number * 32 + other_lane


def _offer(vm: Machine, warp: Warp, instruction: Instruction, lanes: int) -> None:
    """Sets the operands aside, since other lanes may run before they are needed."""
    if not warp.offered:
        warp.offered = new_ints(vm, 32)
        warp.sources = new_ints(vm, 32)
    size = instruction.size if instruction.op == SHUFFLE else 1 if instruction.op == BALLOT else 8
    _copy(all_bits(warp.registers, instruction.second, size, vm.scratch), warp.offered, lanes)
    if instruction.op == SHUFFLE:
        _copy(all_bits(warp.registers, instruction.third, 4, vm.scratch), warp.sources, lanes)
    if warp.is_poisoned:
        cleanse(warp, OFFERED, lanes)
        pass_on(warp, OFFERED, instruction.second, lanes)
        cleanse(warp, instruction.result, lanes)
        pass_on(warp, instruction.result, instruction.first, lanes)
        pass_on(warp, instruction.result, instruction.third, lanes)


def _copy(source: list[int], target: list[int], lanes: int) -> None:
    for lane in lanes_in(lanes):
        target[lane] = source[lane]


def _meets(vm: Machine, group: Group, other: Group) -> bool:
    if other.state != AT_COLLECTIVE or other.key != group.key:
        return False
    if other.pc == group.pc:
        return True
    op = vm.code[group.pc - 1].op
    other_op = vm.code[other.pc - 1].op
    if op < SHUFFLE:
        return other_op < SHUFFLE
    return op == other_op and not vm.is_lockstep


def _members(vm: Machine, warp: Warp, group: Group) -> int:
    members = 0
    other = warp.waiting.next
    while other:
        if _meets(vm, group, other):
            members |= other.lanes
        other = other.next
    return members


def _finish(vm: Machine, warp: Warp, first: Group, members: int) -> None:
    if vm.code[first.pc - 1].op < SHUFFLE:
        warp.met = members
        order_lanes(vm, warp, members | first.key & warp.present & ~warp.live)
    elif vm.code[first.pc - 1].orders_reads:
        _note_exchange(vm, warp, members)
    earliest = first
    group = warp.waiting.next
    while group:
        if group.lanes & members:
            group.state = READY
            if group.pc < earliest.pc:
                earliest = group
            instruction = vm.code[group.pc - 1]
            if instruction.op == SHUFFLE:
                _shuffle(vm, warp, instruction, group, members)
            elif instruction.op > SHUFFLE:
                _vote(vm, warp, instruction, group.lanes, members)
        group = group.next
    # Lanes that skip a collective complete it from the next one, and the mistake only shows later.
    if earliest.lanes != members and not warp.crossed:
        warp.crossed = earliest.site + 1
    elif earliest.lanes == warp.live:
        warp.crossed = 0


def _note_exchange(vm: Machine, warp: Warp, members: int) -> None:
    time = tick(vm)
    if members == warp.present:
        warp.exchanged_at = time
        return
    if not warp.exchanges:
        warp.exchanges = new_ints(vm, 64)
    for lane in lanes_in(members):
        warp.exchanges[2 * lane] = time
        warp.exchanges[2 * lane + 1] = members


def _shuffle(vm: Machine, warp: Warp, instruction: Instruction, group: Group, members: int) -> None:
    givers = members & group.key
    results = vm.scratch_results
    strays = 0
    for lane in lanes_in(group.lanes):
        source = warp.sources[lane] & 31
        if givers >> source & 1:
            results[lane] = warp.offered[source]
        else:
            results[lane] = warp.offered[lane]
            strays |= 1 << lane
    set_bits(warp.registers, instruction.result, instruction.size, results, group.lanes)
    if warp.is_poisoned and warp.poison[OFFERED] & givers:
        for lane in lanes_in(group.lanes & ~strays):
            source = warp.sources[lane] & 31
            if warp.poison[OFFERED] >> source & 1:
                poison_lane(vm, warp, instruction.result, lane, warp.tags[OFFERED * 32 + source])
    if instruction.number:
        for lane in lanes_in(strays):
            tag = make_tag(warp, lane, group.site, 0, warp.sources[lane] & 31)
            poison_lane(vm, warp, instruction.result, lane, tag)


def _vote(vm: Machine, warp: Warp, instruction: Instruction, lanes: int, members: int) -> None:
    if instruction.op == BALLOT:
        fill_bits(warp.registers, instruction.result, 4, members & ~_offering(warp, members, 0), lanes)
    else:
        left = lanes
        while left:
            same = _offering(warp, members, warp.offered[lowest(left)])
            for lane in lanes_in(same):
                vm.scratch_results[lane] = same
            left &= ~same
        set_bits(warp.registers, instruction.result, 4, vm.scratch_results, lanes)
    if warp.is_poisoned and warp.poison[OFFERED] & members:
        tag = warp.tags[OFFERED * 32 + lowest(warp.poison[OFFERED] & members)]
        for lane in lanes_in(lanes):
            poison_lane(vm, warp, instruction.result, lane, tag)


def _offering(warp: Warp, members: int, value: int) -> int:
    lanes = 0
    for lane in lanes_in(members):
        if warp.offered[lane] == value:
            lanes |= 1 << lane
    return lanes
