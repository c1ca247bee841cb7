"""Values that must not be used: those read from unwritten bytes, or shuffled from a lane that gave none.

Poison follows a value through registers and through shared and local memory, with a tag that says where it came from.
It becomes a fault at a global store, an address or a branch.
"""

from __future__ import annotations

from .codes import (
    BAD_SOURCE_LANE,
    CALLER_NOT_IN_MASK,
    FROM_ANY_OPERAND,
    FROM_BOTH_OPERANDS,
    FROM_CHOSEN_OPERAND,
    GLOBAL_UNINITIALIZED,
    OFFSETS,
    POISONED,
    SHARED,
    SITE_MASK,
    THREAD_BITS,
    THREAD_MASK,
    UNINITIALIZED,
    UNKNOWN_USED,
    UNLESS_OTHER_IS_TRUE,
    UNWRITTEN,
    WRITTEN,
)
from .lists import grown
from .primitives import (
    all_bits,
    fill_bytes,
    lanes_in,
    mark_written,
    new_bytes,
    new_ints,
    not_written,
    peek,
    true_lanes,
)
from .reports import fault_key, is_known, is_new, report
from .state import Instruction, Machine, Page, Warp

# A tag is `size << SIZE_SHIFT | detail << DETAIL_SHIFT | site << THREAD_BITS | thread`. The detail is the offset of a
# read in shared memory, or, where the size is 0, the source lane of a shuffle. With FROM_GLOBAL, it is an index into
# `Machine.unwritten_reads`.
DETAIL_SHIFT = 30
SIZE_SHIFT = 58
FROM_GLOBAL = 1 << 62
NOT_UNDERSTOOD = 15  # as the size: the value was made up for code that was not understood


def make_tag(warp: Warp, lane: int, site: int, size: int, detail: int) -> int:
    return size << SIZE_SHIFT | detail << DETAIL_SHIFT | site << THREAD_BITS | warp.number * 32 + lane


def poison_lane(vm: Machine, warp: Warp, register: int, lane: int, tag: int) -> None:
    if not warp.poison:
        warp.poison = new_ints(vm, vm.register_count)
        warp.tags = new_ints(vm, vm.register_count * 32)
    warp.is_poisoned = True
    warp.poison[register] |= 1 << lane
    warp.tags[register * 32 + lane] = tag


def cleanse(warp: Warp, register: int, lanes: int) -> None:
    if warp.is_poisoned:
        warp.poison[register] &= ~lanes


def pass_on(warp: Warp, target: int, source: int, lanes: int) -> None:
    """Adds the poison of one register to another."""
    lanes &= warp.poison[source]
    warp.poison[target] |= lanes
    for lane in lanes_in(lanes):
        warp.tags[target * 32 + lane] = warp.tags[source * 32 + lane]


def spread(warp: Warp, instruction: Instruction, lanes: int) -> None:
    """Poisons the result of a pure operation that is about to run."""
    first = warp.poison[instruction.first] & lanes
    second = warp.poison[instruction.second] & lanes
    third = warp.poison[instruction.third] & lanes
    if first | second | third:
        rule = instruction.number
        if rule == FROM_CHOSEN_OPERAND:
            chosen = true_lanes(warp.registers, instruction.first)
            second &= chosen
            third &= ~chosen
        elif rule == FROM_BOTH_OPERANDS:
            first = second = first & second
        elif rule != FROM_ANY_OPERAND:
            flip = -1 if rule == UNLESS_OTHER_IS_TRUE else 0
            first &= (true_lanes(warp.registers, instruction.second) ^ flip) | second
            second &= true_lanes(warp.registers, instruction.first) ^ flip
        pass_on(warp, instruction.result, instruction.first, first)
        pass_on(warp, instruction.result, instruction.second, second & ~first)
        pass_on(warp, instruction.result, instruction.third, third & ~(first | second))
    warp.poison[instruction.result] &= ~lanes | first | second | third


def use(vm: Machine, warp: Warp, register: int, lanes: int, site: int) -> None:
    """For a value that decides what a thread does, or where."""
    for lane in lanes_in(warp.poison[register] & lanes):
        tag = warp.tags[register * 32 + lane]
        if tag >> SIZE_SHIFT == NOT_UNDERSTOOD:
            report(vm, UNKNOWN_USED, warp, lane, tag >> THREAD_BITS & SITE_MASK)
            return
    use_as_data(vm, warp, register, lanes, site)


def use_as_data(vm: Machine, warp: Warp, register: int, lanes: int, site: int) -> None:
    for lane in lanes_in(warp.poison[register] & lanes):
        tag = warp.tags[register * 32 + lane]
        if tag >> SIZE_SHIFT == NOT_UNDERSTOOD:
            continue
        origin = tag >> THREAD_BITS & SITE_MASK
        size = tag >> SIZE_SHIFT & 15
        kind = GLOBAL_UNINITIALIZED if tag & FROM_GLOBAL else UNINITIALIZED if size else BAD_SOURCE_LANE
        # Whatever else is wrong with a shuffle's mask is the same fault.
        if is_new(vm, fault_key(kind if size else CALLER_NOT_IN_MASK, origin, 0)):
            made = report(vm, kind, warp, lane, origin)
            made.other_site = site
            made.other_block = made.block
            made.other_thread = made.thread
            made.thread = tag & THREAD_MASK
            made.size = size
            made.number = (tag & ((1 << SIZE_SHIFT) - 1)) >> DETAIL_SHIFT
            if tag & FROM_GLOBAL:
                made.pointer = vm.unwritten_reads[made.number]


def poison_unwritten(vm: Machine, warp: Warp, instruction: Instruction, page: Page, lanes: int) -> None:
    """Poisons what these lanes have just read from a page of a global buffer, where nothing had written."""
    site = warp.frame.sites + instruction.site
    if is_known(vm, fault_key(GLOBAL_UNINITIALIZED, site, 0)):
        return
    if vm.unwritten_count + 32 > vm.unwritten_capacity:
        vm.unwritten_capacity = 2 * vm.unwritten_capacity + 1024
        vm.unwritten_reads = grown(vm, vm.unwritten_reads, vm.unwritten_count, vm.unwritten_capacity)
    offsets = all_bits(warp.registers, OFFSETS, 8, vm.scratch)
    for lane in lanes_in(lanes):
        tag = FROM_GLOBAL | make_tag(warp, lane, site, instruction.size, vm.unwritten_count)
        poison_lane(vm, warp, instruction.result, lane, tag)
        vm.unwritten_reads[vm.unwritten_count] = page.address - page.start + offsets[lane]
        vm.unwritten_count += 1


def is_clean(page: Page, end: int) -> bool:
    """Whether all of a block's shared memory is written and clean up to there, as tiles are while they are read."""
    while page.clean < end and peek(page.marks, page.clean, 8) == -1:
        page.clean += 8
    return page.clean >= end


def load_poison(vm: Machine, warp: Warp, instruction: Instruction, page: Page, lanes: int, site: int) -> None:
    """For a read of shared or local memory with marks, whose result has been cleansed."""
    size = instruction.size
    suspects = not_written(warp.registers, size, page.marks, lanes)
    if not suspects:
        return
    offsets = all_bits(warp.registers, OFFSETS, 8, vm.scratch)
    for lane in lanes_in(suspects):
        for offset in range(offsets[lane], offsets[lane] + size):
            mark = peek(page.marks, offset, 1)
            if mark == POISONED:
                poison_lane(vm, warp, instruction.result, lane, page.tags[offset])
                break
            if mark == UNWRITTEN and instruction.access.poisons & SHARED:
                poison_lane(vm, warp, instruction.result, lane, make_tag(warp, lane, site, size, offsets[lane]))
                break


def store_poison(vm: Machine, warp: Warp, register: int, size: int, page: Page, lanes: int) -> None:
    """For a write of the register to shared or local memory."""
    if page.marks:
        mark_written(warp.registers, size, page.marks, lanes)
    if not warp.is_poisoned or not warp.poison[register] & lanes:
        return
    if not page.marks:
        page.marks = new_bytes(vm, page.size)
        fill_bytes(page.marks, 0, page.size, WRITTEN)
    page.clean = 0
    if not page.tags:
        page.tags = new_ints(vm, page.size)
    offsets = all_bits(warp.registers, OFFSETS, 8, vm.scratch)
    for lane in lanes_in(warp.poison[register] & lanes):
        fill_bytes(page.marks, offsets[lane], size, POISONED)
        for offset in range(offsets[lane], offsets[lane] + size):
            page.tags[offset] = warp.tags[register * 32 + lane]
