"""What a run records when it is asked for a trace. All of it is bounded, whatever the size of the launch."""

from __future__ import annotations

from .async_state import Gate
from .codes import (
    EVENT_FIELDS,
    GLOBAL,
    LOAD,
    MAX_EVENTS,
    MAX_STAYS,
    MAX_TURNS,
    SHARED,
    SPLIT_GATE,
    STAY_FIELDS,
    TOUCH_FIELDS,
    TURN_FIELDS,
)
from .pointers import space_of
from .primitives import all_bits, count, lanes_in, lowest, new, new_ints
from .state import Block, History, Instruction, Machine, Report, Warp


def note_start(vm: Machine, block: Block) -> None:
    if not block.history or block.history.is_kept:
        block.history = new(vm, History)
        block.history.turns = new_ints(vm, MAX_TURNS * TURN_FIELDS)
        block.history.touches = _new_touches(vm)
    history = block.history
    history.rank = block.rank
    history.barriers = 0
    history.turn_count = 0
    history.event_count = 0
    if not vm.first_history:
        vm.first_history = history
        history.is_kept = True
    vm.stay_events += 1
    if block.number < MAX_STAYS:
        vm.stays[block.number * STAY_FIELDS] = block.rank
        vm.stays[block.number * STAY_FIELDS + 1] = block.sm
        vm.stays[block.number * STAY_FIELDS + 2] = vm.stay_events


def note_end(vm: Machine, block: Block) -> None:
    vm.stay_events += 1
    if block.number < MAX_STAYS:
        vm.stays[block.number * STAY_FIELDS + 3] = vm.stay_events


def note_turn(warp: Warp, steps: int) -> None:
    history = warp.block.history
    if history.turn_count < MAX_TURNS:
        history.turns[history.turn_count * TURN_FIELDS] = history.barriers
        history.turns[history.turn_count * TURN_FIELDS + 1] = warp.number
        history.turns[history.turn_count * TURN_FIELDS + 2] = steps
    history.turn_count += 1


def note_barrier(vm: Machine, block: Block) -> None:
    history = block.history
    history.barriers += 1
    if history.keeps_touches:
        history.keeps_touches = False
        history.touches = _new_touches(vm)


def note_event(vm: Machine, warp: Warp, event: int, gate: Gate, phase: int, site: int) -> None:
    """It goes to the history of the block that has the gate. The warp of another block is noted as -1."""
    owner = gate.block if gate.kind == SPLIT_GATE else warp.block
    history = owner.history if owner else warp.block.history
    if not history.events:
        history.events = new_ints(vm, MAX_EVENTS * EVENT_FIELDS)
    if history.event_count < MAX_EVENTS:
        at = history.event_count * EVENT_FIELDS
        history.events[at] = event
        history.events[at + 1] = warp.number if history is warp.block.history else -1
        history.events[at + 2] = gate.name
        history.events[at + 3] = phase
        history.events[at + 4] = site
    history.event_count += 1


def keep_history(vm: Machine, block: Block, report: Report) -> None:
    """Lets the host see the block's turns, and its shared accesses up to the next barrier."""
    if vm.histories_left:
        vm.histories_left -= 1
        history = block.history
        history.is_kept = True
        history.keeps_touches = True
        report.history = history
        report.touches = history.touches
        report.events = history.event_count
        report.since = block.synced


def note_touches(vm: Machine, warp: Warp, instruction: Instruction, offsets: list[int], stamp: int, lanes: int) -> None:
    touches = warp.block.history.touches
    for lane in lanes_in(lanes):
        for word in range(offsets[lane] >> 2, (offsets[lane] + instruction.size + 3) >> 2):
            at = (2 * word + (instruction.op != LOAD)) * TOUCH_FIELDS
            if touches[at] < warp.block.synced:
                touches[at] = stamp | lane
                touches[at + 1] = 0
                touches[at + 2] = 0
            touches[at + 1] |= 1 << warp.number
            touches[at + 2] += 1


def note_request(vm: Machine, warp: Warp, instruction: Instruction, lanes: int) -> None:
    """Counts the bank conflicts or the 32-byte sectors of one warp's access."""
    tally = instruction.tally
    width = instruction.access.request
    if not tally or not width:
        return
    pointers = all_bits(warp.registers, instruction.first, 8, vm.scratch)
    space = space_of(vm, pointers[lowest(lanes)])
    if space == GLOBAL:
        tally.global_requests += 1
        tally.sectors += count(_first_in_unit(vm, instruction, pointers, lanes, 32))
    elif space == SHARED:
        tally.shared_requests += 1
        unit = width if width > 4 else 4
        together = 128 // unit  # wide accesses are served half or a quarter of a warp at a time
        for start in range(0, 32, together):
            served = lanes & ((1 << together) - 1) << start
            tally.bank_conflicts += _extra_passes(vm, _first_in_unit(vm, instruction, pointers, served, unit), together)


def _first_in_unit(vm: Machine, instruction: Instruction, pointers: list[int], lanes: int, unit: int) -> int:
    """The first lane in each distinct unit of memory. It leaves each lane's unit in `vm.scratch_values`."""
    units = vm.scratch_values
    firsts = 0
    residues = 0
    for lane in lanes_in(lanes):
        units[lane] = (pointers[lane] + instruction.access.displacement) // unit
        is_first = True
        if residues >> (units[lane] & 31) & 1:
            for other in lanes_in(firsts):
                is_first &= units[other] != units[lane]
        residues |= 1 << (units[lane] & 31)
        firsts |= is_first << lane
    return firsts


def _extra_passes(vm: Machine, lanes: int, banks: int) -> int:
    loads = vm.scratch_results
    for bank in range(banks):
        loads[bank] = 0
    most = 1
    for lane in lanes_in(lanes):
        bank = vm.scratch_values[lane] & (banks - 1)
        loads[bank] += 1
        if loads[bank] > most:
            most = loads[bank]
    return most - 1


def _new_touches(vm: Machine) -> list[int]:
    return new_ints(vm, 2 * TOUCH_FIELDS * ((vm.shared_size >> 2) + 1))
