"""Runs the instructions of one group of lanes."""

from __future__ import annotations

from . import codes
from .barriers import arrive_at_barrier, arrive_at_opaque
from .bulk_copies import copy_in_bulk
from .clusters import arrive_at_group, leave_groups, wait_at_group
from .codes import ALL_LANES, ATOMIC, BRANCH, FIRST_PURE, JUMP, LOOP
from .collectives import arrive, complete_collectives
from .completions import wait_for_groups
from .fences import fence, proxy_fence
from .gates import arrive_at_named, wait_at_named
from .groups import park, remove, schedule
from .mbarriers import operate
from .memory import access_memory, load_plainly
from .poison import NOT_UNDERSTOOD, cleanse, make_tag, poison_lane, spread, use
from .primitives import all_bits, compute, count, fill_bits, lane_bits, lanes_in, lowest, make_up, new, true_lanes
from .products import arrange, multiply, start_product
from .reports import fault_key, is_new, report
from .shadow import land_writes
from .state import Frame, Group, Instruction, Machine, Warp
from .tensor_copies import copy_tensor

NO_MEETING = 1 << 62
TRIPS_BEFORE_SLEEP = 16
PC_BITS = 22
FRAME_BITS = 28


def run_group(vm: Machine, warp: Warp, group: Group) -> None:
    """Runs the warp's first group until it waits, reaches the next group, or must give way."""
    pc = group.pc
    lanes = group.lanes
    frame = group.frame
    following = group.next
    meeting = following.pc if following and following.frame is frame else NO_MEETING
    remove(vm, warp.ready, group)
    warp.frame = frame
    code = vm.code
    registers = warp.registers
    written = ALL_LANES if lanes == warp.live else lanes
    counted = pc  # steps are added up at jumps
    while pc < meeting:
        instruction = code[pc]
        op = instruction.op
        pc += 1
        if op >= FIRST_PURE:
            if warp.is_poisoned:
                spread(warp, instruction, lanes)
            compute(registers, instruction, written if instruction.blends else ALL_LANES)
        elif op == BRANCH:
            if warp.is_poisoned:
                use(vm, warp, instruction.first, lanes, frame.sites + instruction.site)
            taken = (true_lanes(registers, instruction.first) ^ instruction.number) & lanes
            if taken == lanes:
                vm.steps += pc - counted
                pc = counted = instruction.target
            elif taken:
                schedule(vm, warp, instruction.target, taken, frame)
                lanes = written = lanes & ~taken
                if instruction.target < meeting:
                    meeting = instruction.target
        elif op <= LOOP:
            vm.steps += pc - counted
            pc = counted = instruction.target
            if op != JUMP:
                if instruction.number and _sleeps(vm, warp, pc, lanes):
                    return
                if vm.steps >= vm.attention:
                    break
        elif op <= ATOMIC:
            if op != codes.LOAD or not load_plainly(vm, warp, instruction, lanes):
                access_memory(vm, warp, instruction, lanes)
        elif not _perform(vm, warp, instruction, pc, lanes):
            vm.steps += pc - counted
            return
    vm.steps += pc - counted
    schedule(vm, warp, pc, lanes, frame)


def _sleeps(vm: Machine, warp: Warp, pc: int, lanes: int) -> bool:
    """After some trips of a polling loop, lets others run: its own warp's lanes too, unless they are in lockstep."""
    warp.spins += 1
    if warp.spins < TRIPS_BEFORE_SLEEP:
        return False
    warp.spins = 0
    park(vm, warp, warp.waiting, pc, lanes, codes.ASLEEP, warp.polled_site)
    if vm.is_lockstep:
        vm.warp_deadline = vm.steps
        vm.attention = 0
    return True


def _perform(vm: Machine, warp: Warp, instruction: Instruction, pc: int, lanes: int) -> bool:
    """One of the rarer instructions. Says whether the lanes go straight on; if not, they have been put elsewhere."""
    op = instruction.op
    registers = warp.registers
    if op == codes.TALLY:
        vm.steps -= 1  # a trace must not change the schedule
        if instruction.size:
            lanes &= true_lanes(registers, instruction.first) ^ instruction.number
        if lanes:
            instruction.tally.runs += 1
            instruction.tally.lanes += count(lanes)
        return True
    site = warp.frame.sites + instruction.site
    vm.reached[site] = vm.round
    if op >= codes.FIRST_ASYNC:
        return _perform_async(vm, warp, instruction, pc, lanes, site)
    if op == codes.ACTIVE_MASK:
        cleanse(warp, instruction.result, lanes)
        fill_bits(registers, instruction.result, 4, lanes, lanes)
    elif op == codes.MAKE_UP:
        cleanse(warp, instruction.result, lanes)
        make_up(registers, instruction, instruction.filling, instruction.first, 0, lanes, True)
        for lane in lanes_in(lanes if instruction.number else 0):
            poison_lane(vm, warp, instruction.result, lane, make_tag(warp, lane, site, NOT_UNDERSTOOD, 0))
    elif op == codes.CHECK:
        _check(vm, warp, instruction, lanes & true_lanes(registers, instruction.first), site)
    elif op == codes.NAMED_ARRIVE:
        arrive_at_named(vm, warp, instruction, lanes, site)
    elif op == codes.FENCE:
        fence(vm, warp, lanes, instruction.number)
    elif op == codes.ASYNC_WAIT:
        limits = all_bits(registers, instruction.first, 8, vm.scratch)
        if instruction.number == codes.COPIES:
            land_writes(vm, warp, lanes, limits)
        wait_for_groups(vm, warp, lanes, instruction.number, limits)
    elif op == codes.PRINT_ARGUMENT:
        bits = all_bits(registers, instruction.first, instruction.size, vm.scratch)
        for lane in lanes_in(lanes):
            vm.print_arguments[instruction.number * 32 + lane] = bits[lane]
    else:
        _hand_over(vm, warp, instruction, pc, lanes, site)
        return False
    return True


def _perform_async(vm: Machine, warp: Warp, instruction: Instruction, pc: int, lanes: int, site: int) -> bool:
    op = instruction.op
    if warp.is_poisoned:
        use(vm, warp, instruction.first, lanes, site)
        use(vm, warp, instruction.second, lanes, site)
    if op <= codes.SPLIT_WAIT:
        return operate(vm, warp, instruction, pc, lanes, site)
    if op == codes.GROUP_WAIT:
        wait_at_group(vm, warp, instruction.number, pc, lanes, site)
        return False
    if op == codes.GROUP_ARRIVE:
        releases = true_lanes(warp.registers, instruction.first) & lanes != 0
        arrive_at_group(vm, warp, instruction.number, releases, lanes, site)
    elif op == codes.PROXY_FENCE:
        proxy_fence(vm, warp, lanes)
    elif op == codes.BULK_COPY:
        for lane in lanes_in(lanes):
            copy_in_bulk(vm, warp, instruction, lane, site)
    elif op == codes.TENSOR_COPY:
        for lane in lanes_in(lanes):
            copy_tensor(vm, warp, instruction, lane, site)
    elif op == codes.ASYNC_PRODUCT:
        start_product(vm, warp, instruction, lanes, site)
    elif op == codes.PRODUCT_FENCE:
        warp.needs_product_fence = False
    elif op == codes.MATRIX_PRODUCT:
        multiply(vm, warp, instruction.product, lanes, site)
    else:
        arrange(vm, warp, instruction.product, lanes, site)
    return True


def _check(vm: Machine, warp: Warp, instruction: Instruction, failing: int, site: int) -> None:
    if failing and is_new(vm, fault_key(instruction.number, site, 0)):
        lane = lowest(failing)
        made = report(vm, instruction.number, warp, lane, site)
        made.pointer = lane_bits(warp.registers, instruction.second, 8, lane)
        made.number = lane_bits(warp.registers, instruction.third, 8, lane)
        made.size = instruction.size


def _hand_over(vm: Machine, warp: Warp, instruction: Instruction, pc: int, lanes: int, site: int) -> None:
    op = instruction.op
    frame = warp.frame
    if op == codes.CALL:
        if frame.depth < codes.MAX_CALL_DEPTH:
            schedule(vm, warp, instruction.target, lanes, _callee_frame(vm, frame, instruction, pc))
        else:
            report(vm, codes.STACK_OVERFLOW, warp, lowest(lanes), site)
    elif op == codes.RETURN:
        schedule(vm, warp, frame.return_pc, lanes, frame.caller)
    elif op == codes.EXIT:
        park(vm, warp, warp.exited, pc, lanes, codes.EXITED, site)
        warp.live &= ~lanes
        vm.changed = True
        if vm.group_barriers:
            leave_groups(vm, warp, lanes, site)
        if warp.waiting.next:
            complete_collectives(vm, warp)
    elif op <= codes.GRID_BARRIER:
        arrive_at_barrier(vm, warp, instruction, pc, lanes, site)
    elif op <= codes.MATCH:
        arrive(vm, warp, instruction, pc, lanes, site)
    elif op == codes.NAMED_WAIT:
        wait_at_named(vm, warp, instruction, pc, lanes, site)
    elif op == codes.OPAQUE:
        arrive_at_opaque(vm, warp, instruction, pc, lanes, site)
    elif op == codes.PRINT:
        vm.print_number = instruction.number
        vm.print_lanes = lanes
        vm.stop = codes.PRINTING
        schedule(vm, warp, pc, lanes, frame)
    else:
        report(vm, instruction.number, warp, lowest(lanes), site).number = pc - 1


def _callee_frame(vm: Machine, caller: Frame, call: Instruction, return_pc: int) -> Frame:
    frame = caller.callees
    while frame:
        if frame.return_pc == return_pc:
            return frame
        frame = frame.sibling
    frame = new(vm, Frame)
    frame.caller = caller
    frame.return_pc = return_pc
    frame.depth = caller.depth + 1
    vm.frame_count += 1
    frame.order = (vm.frame_count - (frame.depth << FRAME_BITS)) << PC_BITS
    frame.sibling = caller.callees
    caller.callees = frame
    # Once the numbers run out, faults in further chains of calls are placed without their callers.
    if vm.site_count + call.routine.site_count <= vm.site_capacity:
        frame.sites = vm.site_count - call.routine.first_site
        vm.site_count += call.routine.site_count
        frame.previous = vm.frames
        vm.frames = frame
    return frame
