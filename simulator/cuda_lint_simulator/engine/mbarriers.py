"""mbarriers: their counts, phases and transaction bytes, and the tests that do not block.

A copy delivers its bytes as soon as it is started, which is one of the orders that a GPU may take. What it wrote is
still in flight for every thread that does not know of the end of the phase that it counted for.
"""

from __future__ import annotations

from .async_state import Cluster, Gate
from .bounds import check_bounds
from .clusters import block_of, visit
from .codes import (
    ASYNC_BIND,
    AT_GATE,
    BAD_COUNT,
    COPIES_FOR,
    EARLY_ARRIVAL,
    FOREIGN_GATE,
    GLOBAL,
    NOT_INITIALIZED,
    READY,
    SPLIT_ARRIVE,
    SPLIT_DROP,
    SPLIT_EXPECT,
    SPLIT_GATE,
    SPLIT_INIT,
    SPLIT_INVALIDATE,
    SPLIT_TEST,
    SPLIT_WAIT,
    THREAD_BITS,
    TOO_MANY_ARRIVALS,
    UNORDERED_INIT,
)
from .completions import new_completion, tell, unaware
from .gates import complete_if_full, find_gate, misuse, open_phase, pass_gates, release, wait_at
from .groups import schedule, wake
from .ordering import comes_before, join, new_fact, snapshot, tick
from .pointers import space_of, unmapped
from .poison import cleanse
from .primitives import all_bits, count, equal_lanes, fill_bits, lane_bits, lanes_in, lowest
from .reports import fault_key, is_known, is_new, report
from .state import Block, Instruction, Machine, Warp
from .trace import note_event
from .transfers import bind_copies

MAX_COUNT = (1 << 20) - 1
COMPLETED = 2  # in the result of an arrival


def operate(vm: Machine, warp: Warp, instruction: Instruction, pc: int, lanes: int, site: int) -> bool:
    """Any instruction on an mbarrier. Says whether the lanes go straight on; if not, they have been put elsewhere."""
    op = instruction.op
    registers = warp.registers
    may_wait = (op == SPLIT_TEST) | (op == SPLIT_WAIT)
    cleanse(warp, instruction.result, lanes)
    if op == SPLIT_TEST:
        fill_bits(registers, instruction.result, 1, 0, lanes)
    while lanes:
        lane = lowest(lanes)
        pointer = lane_bits(registers, instruction.first, 8, lane)
        number = lane_bits(registers, instruction.second, 4, lane)
        same = _lanes_at(vm, warp, instruction.first, pointer, lanes) & equal_lanes(
            registers, instruction.second, number
        )
        lanes &= ~same
        check_bounds(vm, warp, lane, site, pointer, 8, 8, not may_wait)
        owner = block_of(vm, warp, lane, site, pointer)
        visit(vm, warp, same, site, owner, pointer, not may_wait, None)
        gate = barrier_at(vm, owner, pointer)
        if op == SPLIT_INIT:
            _init(vm, warp, gate, number, same, site)
            continue
        check_init(vm, warp, gate, same, site)
        if op == SPLIT_ARRIVE:
            _arrive(vm, warp, instruction, gate, number, same, site)
        elif op == SPLIT_EXPECT:
            _expect(vm, warp, gate, (number - (number >> 31 << 32)) * count(same), site)
        elif op == SPLIT_DROP:
            gate.dropped += number * count(same)
        elif op == SPLIT_INVALIDATE:
            gate.init = None
        elif op == ASYNC_BIND:
            bind_copies(vm, warp, gate, same)
            if vm.is_tracing:
                note_event(vm, warp, COPIES_FOR, gate, gate.phase, site)
        else:
            failing = _failing(vm, warp, gate, number & 1, same) if op == SPLIT_TEST else 0
            if failing:
                schedule(vm, warp, pc, failing, warp.frame)
            if same != failing:
                wait_at(vm, warp, gate, number & 1, pc, same & ~failing, site)
    if may_wait:
        pass_gates(vm, warp)
    return not may_wait


def _lanes_at(vm: Machine, warp: Warp, register: int, pointer: int, lanes: int) -> int:
    pointers = all_bits(warp.registers, register, 8, vm.scratch)
    same = 0
    for lane in lanes_in(lanes):
        same |= (pointers[lane] == pointer) << lane
    return same


def barrier_at(vm: Machine, owner: Block, pointer: int) -> Gate:
    if space_of(vm, pointer) == GLOBAL:
        return find_gate(vm, None, SPLIT_GATE, pointer)
    return find_gate(vm, owner, SPLIT_GATE, unmapped(vm, pointer))


def _init(vm: Machine, warp: Warp, gate: Gate, expected: int, lanes: int, site: int) -> None:
    block = warp.block
    if gate.init_stamp:  # otherwise what came too early stays, so that the run can go on
        gate.phase = 0
        gate.previous = None
        open_phase(vm, gate)
    gate.expected = expected
    gate.dropped = 0
    gate.init_stamp = vm.now | site << THREAD_BITS | warp.number * 32 + lowest(lanes)
    gate.init_block = block.rank
    init = new_completion(vm, block.cluster) if gate.block else new_completion(vm, None)
    init.fact = new_fact(vm, block, None, None)
    gate.init = init
    tell(vm, warp, lanes, init)
    block.prepared = join(vm, block, block.prepared, init.fact)
    if gate.block and not 0 < expected <= MAX_COUNT and is_new(vm, fault_key(BAD_COUNT, site, 0)):
        made = misuse(vm, warp, lowest(lanes), site, BAD_COUNT, gate)
        made.number = expected
        made.other_site = -1
    complete_if_full(vm, warp, gate)
    vm.changed = True


def check_init(vm: Machine, warp: Warp, gate: Gate, lanes: int, site: int) -> None:
    init = gate.init
    if not init and not gate.block:
        report(vm, FOREIGN_GATE, warp, lowest(lanes), site)
    elif not is_known(vm, fault_key(NOT_INITIALIZED, site, 0)):
        early = unaware(vm, warp, lanes, init) if init else lanes
        if early and is_new(vm, fault_key(NOT_INITIALIZED, site, 0)):
            misuse(vm, warp, lowest(early), site, UNORDERED_INIT if init else NOT_INITIALIZED, gate)


def _arrive(vm: Machine, warp: Warp, instruction: Instruction, gate: Gate, each: int, lanes: int, site: int) -> None:
    while lanes:
        parity = gate.phase & 1
        _check_phase(vm, warp, gate, lanes, site)
        arriving = 0
        last = 0
        for lane in lanes_in(lanes):
            is_excess = gate.arrived + each > gate.expected > 0
            if is_excess and is_new(vm, fault_key(TOO_MANY_ARRIVALS, site, 0)):
                misuse(vm, warp, lane, site, TOO_MANY_ARRIVALS, gate)
            gate.arrived += each
            arriving |= 1 << lane
            last = lane
            if gate.arrived >= gate.expected > 0:
                break
        lanes &= ~arriving
        release(vm, warp, gate, arriving, site)
        fill_bits(warp.registers, instruction.result, 4, parity, arriving)
        if complete_if_full(vm, warp, gate):
            fill_bits(warp.registers, instruction.result, 4, parity | COMPLETED, 1 << last)


def _check_phase(vm: Machine, warp: Warp, gate: Gate, lanes: int, site: int) -> None:
    """An arrival that does not follow the end of the last phase could as well have counted for that one.

    The blocks of a cluster release a stage to each other all at once, and do not wait to see each release land.
    """
    previous = gate.previous
    if gate.block and gate.block is not warp.block:
        gate.is_shared = True
    if previous and not gate.is_shared and not is_known(vm, fault_key(EARLY_ARRIVAL, site, 0)):
        early = unaware(vm, warp, lanes, previous)
        if early and is_new(vm, fault_key(EARLY_ARRIVAL, site, 0)):
            misuse(vm, warp, lowest(early), site, EARLY_ARRIVAL, gate)


def _expect(vm: Machine, warp: Warp, gate: Gate, size: int, site: int) -> None:
    if size >= 0:
        gate.expected_bytes += size
        gate.bytes_site = site + 1
    else:
        gate.delivered_bytes -= size
    complete_if_full(vm, warp, gate)
    vm.changed = True


def deliver(vm: Machine, warp: Warp, gate: Gate, size: int, site: int) -> None:
    """Counts a copy's bytes, which releases what preceded its start.

    A negative size is one that is not known: the phase then ends as late as it can.
    """
    gate.current.has_transfers = True
    gate.gathered = join(vm, warp.block, gate.gathered, snapshot(vm, warp, 1 << vm.copy.lane))
    if vm.is_tracing:
        note_event(vm, warp, COPIES_FOR, gate, gate.phase, site)
    if size >= 0:
        gate.delivered_bytes += size
    elif not gate.guessed_since:
        gate.guessed_since = tick(vm)
    complete_if_full(vm, warp, gate)
    vm.changed = True


def complete_guessed_phase(vm: Machine, warp: Warp, cluster: Cluster) -> bool:
    """For a cluster that cannot go on: ends the oldest phase that waits only for copies of unknown size, if any."""
    oldest = cluster.gate
    since = 0
    for place in range(vm.cluster_size):
        gate = cluster.blocks[place].gates
        while gate:
            if gate.guessed_since and 0 < gate.expected <= gate.arrived and (not since or gate.guessed_since < since):
                oldest = gate
                since = gate.guessed_since
            gate = gate.next
    if not since or not oldest:
        return False
    oldest.guessed_since = 0
    oldest.delivered_bytes = oldest.expected_bytes
    return complete_if_full(vm, warp, oldest)


def _failing(vm: Machine, warp: Warp, gate: Gate, parity: int, lanes: int) -> int:
    """The lanes whose test is false at once. A lane's first is, unless the phase must have ended by then.

    So code that ignores the answer is caught in any order. A later test waits, until `time_out_tests`.
    """
    completion = gate.current if parity == gate.phase & 1 else gate.previous
    if not completion or completion.cluster != warp.block.cluster.number:
        return 0
    tested = vm.cluster_size * vm.warp_count + warp.slot
    first = lanes & ~completion.aware[tested]
    completion.aware[tested] |= lanes
    if not first or not completion.fact:
        return first
    if not completion.has_transfers and comes_before(vm, warp, lowest(first), gate.arrival_stamp):
        return 0
    return unaware(vm, warp, first, completion)


def time_out_tests(vm: Machine) -> bool:
    """For when nothing else makes progress: each test that waits gives false. Says whether there were any."""
    is_any = False
    block = vm.later
    while block:
        for index in range(vm.warp_count):
            warp = block.warps[index]
            pass_gates(vm, warp)
            group = warp.waiting.next
            while group:
                if group.state == AT_GATE and vm.code[group.pc - 1].op == SPLIT_TEST:
                    group.state = READY
                    is_any = True
                group = group.next
            wake(vm, warp, READY)
        block = block.next
    return is_any
