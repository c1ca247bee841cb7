"""What all barriers with phases have in common, and the named barriers of `bar.sync` and `bar.arrive`."""

from __future__ import annotations

from .async_state import Gate
from .codes import (
    ARRIVES,
    AT_GATE,
    BAD_COUNT,
    COMPLETES,
    COUNTS_DIFFER,
    NAMED_GATE,
    PASSES,
    READY,
    SCOPES,
    SITE_MASK,
    SPLIT_GATE,
    SPLIT_TEST,
    THREAD_BITS,
    THREAD_MASK,
    WAITS,
)
from .completions import new_completion, tell
from .groups import park, wake
from .ordering import fenced_by, join, new_fact, set_fenced, snapshot
from .poison import cleanse
from .primitives import count, equal_lanes, fill_bits, lane_bits, lanes_in, lowest, new, new_ints, new_table
from .reports import fault_key, is_new, report
from .state import Block, Fact, Group, Instruction, Machine, Report, Warp
from .trace import note_event

WHOLE_BLOCK = -1


def new_gate(vm: Machine, block: Block | None, kind: int, name: int) -> Gate:
    gate = new(vm, Gate)
    gate.kind = kind
    gate.name = name
    gate.block = block
    gate.fenced = new_table(vm, Fact, SCOPES)
    gate.arrivers = new_ints(vm, vm.warp_count)
    open_phase(vm, gate)
    return gate


def find_gate(vm: Machine, block: Block | None, kind: int, name: int) -> Gate:
    """With no block, it is one in global memory."""
    gate = block.gates if block else vm.gates
    while gate:
        if gate.name == name:
            return gate
        gate = gate.next
    gate = new_gate(vm, block, kind, name)
    if block:
        gate.next = block.gates
        block.gates = gate
    else:
        gate.next = vm.gates
        vm.gates = gate
    return gate


def open_phase(vm: Machine, gate: Gate) -> None:
    block = gate.block
    gate.current = new_completion(vm, block.cluster) if block else new_completion(vm, None)
    gate.current.number = gate.phase
    gate.arrived = 0
    gate.expected_bytes = 0
    gate.delivered_bytes = 0
    gate.guessed_since = 0
    gate.bytes_site = 0
    gate.gathered = None
    for index in range(vm.warp_count):
        gate.arrivers[index] = 0


def release(vm: Machine, warp: Warp, gate: Gate, lanes: int, site: int) -> None:
    """Orders all that these lanes have done before whatever follows a wait for the present phase."""
    gate.arrival_stamp = vm.now | site << THREAD_BITS | warp.number * 32 + lowest(lanes)
    gate.arrival_block = warp.block.rank
    if gate.block is warp.block:
        gate.arrivers[warp.number] |= lanes
    gate.gathered = join(vm, warp.block, gate.gathered, snapshot(vm, warp, lanes))
    if warp.has_fenced:
        for scope in lanes_in(vm.scopes):
            gate.fenced[scope] = join(vm, warp.block, gate.fenced[scope], fenced_by(vm, warp, lanes, scope))
    vm.changed = True
    if vm.is_tracing:
        note_event(vm, warp, ARRIVES, gate, gate.phase, site)


def complete_if_full(vm: Machine, warp: Warp, gate: Gate) -> bool:
    """Ends the phase if it waits for nothing more, and says whether it did."""
    expected = _live_threads(vm, warp.block) if gate.expected == WHOLE_BLOCK else gate.expected
    if not 0 < expected <= gate.arrived or gate.guessed_since or gate.expected_bytes != gate.delivered_bytes:
        return False
    previous = gate.previous
    if previous and gate.kind == SPLIT_GATE:
        gate.current.fact = new_fact(vm, warp.block, gate.gathered, previous.fact)
    else:
        gate.current.fact = new_fact(vm, warp.block, gate.gathered, None)
    if vm.is_tracing:
        note_event(vm, warp, COMPLETES, gate, gate.phase, -1)
    gate.previous = gate.current
    gate.phase += 1
    gate.expected -= gate.dropped
    gate.dropped = 0
    open_phase(vm, gate)
    vm.changed = True
    return True


def _live_threads(vm: Machine, block: Block) -> int:
    threads = 0
    for index in range(vm.warp_count):
        if block.warps[index].live:
            threads += 32
    return threads


def wait_at(vm: Machine, warp: Warp, gate: Gate, parity: int, pc: int, lanes: int, site: int) -> None:
    """Parks the lanes until the latest phase of that parity is complete. `pass_gates` lets them go."""
    group = park(vm, warp, warp.waiting, pc, lanes, AT_GATE, site)
    group.gate = gate
    group.completion = gate.previous
    group.key = gate.phase - 1
    if parity == gate.phase & 1:
        group.completion = gate.current
        group.key = gate.phase
        if vm.is_tracing:
            note_event(vm, warp, WAITS, gate, gate.phase, site)


def may_pass(vm: Machine, warp: Warp, group: Group) -> bool:
    if group.gate.expected == WHOLE_BLOCK:
        complete_if_full(vm, warp, group.gate)  # warps may have exited since the last arrival
    completion = group.completion
    return bool(completion.fact) if completion else True


def pass_gates(vm: Machine, warp: Warp) -> None:
    group = warp.waiting.next
    while group:
        if group.state == AT_GATE and may_pass(vm, warp, group):
            group.state = READY
            _acquire(vm, warp, group)
        group = group.next
    wake(vm, warp, READY)


def _acquire(vm: Machine, warp: Warp, group: Group) -> None:
    instruction = vm.code[group.pc - 1]
    if instruction.op == SPLIT_TEST:
        fill_bits(warp.registers, instruction.result, 1, 1, group.lanes)
    completion = group.completion
    if not completion:
        return
    tell(vm, warp, group.lanes, completion)
    for scope in lanes_in(vm.scopes):
        fenced = group.gate.fenced[scope]
        if fenced and warp.has_fenced:
            fenced = join(vm, warp.block, fenced, fenced_by(vm, warp, group.lanes, scope))
        if fenced:
            set_fenced(vm, warp, group.lanes, scope, fenced)
    if vm.is_tracing:
        note_event(vm, warp, PASSES, group.gate, completion.number, group.site)


def misuse(vm: Machine, warp: Warp, lane: int, site: int, kind: int, gate: Gate) -> Report:
    """Reports it with the gate's initialisation as the other side. Ask `is_new` first."""
    made = report(vm, kind, warp, lane, site)
    made.pointer = gate.name
    made.size = gate.expected
    made.number = gate.phase
    made.other_site = gate.init_stamp >> THREAD_BITS & SITE_MASK if gate.init_stamp else -1
    made.other_thread = gate.init_stamp & THREAD_MASK
    made.other_block = gate.init_block
    return made


def arrive_at_named(vm: Machine, warp: Warp, instruction: Instruction, lanes: int, site: int) -> None:
    """It counts whole warps, however few of their lanes are left. The result is the phase's parity."""
    registers = warp.registers
    cleanse(warp, instruction.result, lanes)
    while lanes:
        lane = lowest(lanes)
        name = lane_bits(registers, instruction.first, 4, lane)
        same = lanes & equal_lanes(registers, instruction.first, name)
        lanes &= ~same
        gate = find_gate(vm, warp.block, NAMED_GATE, name)
        threads = lane_bits(registers, instruction.second, 4, lane)
        expected = WHOLE_BLOCK if threads == 0 or threads == 32 * vm.warp_count else (threads + 31) & ~31
        if threads & 31 and is_new(vm, fault_key(BAD_COUNT, site, 0)):
            made = misuse(vm, warp, lane, site, BAD_COUNT, gate)
            made.number = threads
            made.other_site = -1
        if gate.arrived and expected != gate.expected and is_new(vm, fault_key(COUNTS_DIFFER, site, 0)):
            made = misuse(vm, warp, lane, site, COUNTS_DIFFER, gate)
            made.number = threads or 32 * vm.warp_count
            made.size = 32 * vm.warp_count if gate.expected == WHOLE_BLOCK else gate.expected
        if not gate.arrived:
            gate.expected = expected
            gate.init_stamp = vm.now | site << THREAD_BITS | warp.number * 32 + lane
            gate.init_block = warp.block.rank
        fill_bits(registers, instruction.result, 4, gate.phase & 1, same)
        gate.arrived += count(same) + (32 - count(warp.met) if same >> lowest(warp.met) & 1 else 0)
        release(vm, warp, gate, same, site)
        complete_if_full(vm, warp, gate)


def wait_at_named(vm: Machine, warp: Warp, instruction: Instruction, pc: int, lanes: int, site: int) -> None:
    while lanes:
        lane = lowest(lanes)
        name = lane_bits(warp.registers, instruction.first, 4, lane)
        same = lanes & equal_lanes(warp.registers, instruction.first, name)
        lanes &= ~same
        parity = lane_bits(warp.registers, instruction.second, 4, lane)
        wait_at(vm, warp, find_gate(vm, warp.block, NAMED_GATE, name), parity, pc, same, site)
    pass_gates(vm, warp)
