"""Bulk copies and reductions, and `st.async`. The bytes move at once, through the machine's staging memory."""

from __future__ import annotations

from .async_state import Copy, Transfer
from .atomics import updated
from .bounds import check_bounds
from .clusters import block_of, report_missing_block, visit
from .codes import (
    BAD_SIZE,
    BULK_READS,
    BULK_WRITES,
    BY_BULK_COPY,
    GLOBAL,
    LOCAL,
    SHARED,
    STAGING_HALF,
    THREAD_BITS,
    WRITTEN,
)
from .completions import group_of
from .mbarriers import barrier_at, check_init, deliver
from .operations import size_of
from .pages import note_extent, page_at, prepare_write
from .pointers import offset_of, region_number, space_of, unmapped
from .poison import use
from .primitives import fill_bytes, lane_bits, lanes_in, make_up_bytes, move_bytes, peek, poke
from .reports import fault_key, is_new, report
from .shadow import watch
from .state import Access, Block, Instruction, Machine, Page, Region, Warp
from .transfers import new_transfer, open_cells, touch, touch_cells

# A bulk copy's operands. A tensor copy's start with the first four.
BARRIER = 0
MULTICAST = 1
REDUCTION = 2
TARGET = 3
SOURCE = 4
SIZE = 5
SCALAR = 6

BYTES_PER_STEP = 64


def operand(vm: Machine, instruction: Instruction, place: int) -> int:
    copy = vm.copy
    register = instruction.operands[place]
    if copy.warp.is_poisoned:
        use(vm, copy.warp, register, 1 << copy.lane, copy.site)
    return lane_bits(copy.warp.registers, register, 8, copy.lane)


def begin_copy(vm: Machine, warp: Warp, instruction: Instruction, lane: int, site: int) -> Copy:
    copy = vm.copy
    copy.warp = warp
    copy.lane = lane
    copy.site = site
    copy.agent = instruction.number
    copy.source = instruction.source
    copy.target = instruction.access
    copy.reduction = operand(vm, instruction, REDUCTION)
    vm.changed = True
    return copy


def copy_in_bulk(vm: Machine, warp: Warp, instruction: Instruction, lane: int, site: int) -> None:
    copy = begin_copy(vm, warp, instruction, lane, site)
    copy.scalar = operand(vm, instruction, SCALAR)
    target = operand(vm, instruction, TARGET)
    source = operand(vm, instruction, SOURCE)
    size = operand(vm, instruction, SIZE)
    barrier = operand(vm, instruction, BARRIER)
    unit = 16 if copy.agent == BY_BULK_COPY else size
    if size & (unit - 1) and is_new(vm, fault_key(BAD_SIZE, site, 0)):
        made = report(vm, BAD_SIZE, warp, lane, site)
        made.pointer = unmapped(vm, target)
        made.number = size
        made.size = unit
    is_sound = size <= STAGING_HALF and not size & (unit - 1)
    is_sound &= check_bounds(vm, warp, lane, site, target, size, unit, True)
    is_sound &= check_bounds(vm, warp, lane, site, source, size, 1 if space_of(vm, source) == LOCAL else unit, False)
    if not barrier:
        join_group(vm, instruction)
        if is_sound:
            fetch(vm, source, size, 0)
            deposit(vm, warp.block, target, size, 0)
        return
    is_fetched = False
    for rank in lanes_in(receivers(vm, instruction, target)):
        owner = warp.block.cluster.blocks[rank]
        give_to_barrier(vm, owner, barrier, target)
        if is_sound:
            if not is_fetched:
                fetch(vm, source, size, 0)
            is_fetched = True
            deposit(vm, owner, unmapped(vm, target), size, 0)
        deliver(vm, warp, barrier_at(vm, owner, barrier), size, site)


def receivers(vm: Machine, instruction: Instruction, target: int) -> int:
    """The ranks of the blocks that the copy goes to, as a set."""
    copy = vm.copy
    ranks = operand(vm, instruction, MULTICAST)
    if not ranks:
        return 1 << block_of(vm, copy.warp, copy.lane, copy.site, target).place
    for rank in lanes_in(ranks >> vm.cluster_size << vm.cluster_size):
        report_missing_block(vm, copy.warp, copy.lane, copy.site, target, rank)
    return ranks & ((1 << vm.cluster_size) - 1)


def join_group(vm: Machine, instruction: Instruction) -> None:
    """Makes the copy's reads and writes end with the thread's open bulk group."""
    copy = vm.copy
    warp = copy.warp
    number = lane_bits(warp.registers, instruction.first, 4, copy.lane)
    reads = group_of(vm, warp, BULK_READS, number, 1 << copy.lane)
    writes = group_of(vm, warp, BULK_WRITES, number, 1 << copy.lane)
    copy.reading = new_transfer(vm, warp, copy.lane, copy.site, copy.agent, False, reads)
    copy.writing = new_transfer(vm, warp, copy.lane, copy.site, copy.agent, True, writes)
    copy.writing.reduces = copy.reduction >= 0


def give_to_barrier(vm: Machine, owner: Block, barrier: int, target: int) -> None:
    """Makes them end with the present phase of an mbarrier in the receiving block."""
    copy = vm.copy
    warp = copy.warp
    check_bounds(vm, warp, copy.lane, copy.site, barrier, 8, 8, True)
    gate = barrier_at(vm, owner, barrier)
    visit(vm, warp, 1 << copy.lane, copy.site, owner, target, True, gate.current)
    check_init(vm, warp, gate, 1 << copy.lane, copy.site)
    copy.reading = new_transfer(vm, warp, copy.lane, copy.site, copy.agent, False, gate.current)
    copy.writing = new_transfer(vm, warp, copy.lane, copy.site, copy.agent, True, gate.current)
    copy.writing.reduces = copy.reduction >= 0


def fetch(vm: Machine, pointer: int, size: int, at: int) -> None:
    """Reads bytes that are within bounds, and stages them at `at`."""
    _move(vm, vm.copy.warp.block, vm.copy.reading, unmapped(vm, pointer), size, at)


def deposit(vm: Machine, owner: Block, pointer: int, size: int, at: int) -> None:
    """Writes staged bytes to a place that is within bounds, or combines them with what is there."""
    _move(vm, owner, vm.copy.writing, pointer, size, at)


def _move(vm: Machine, owner: Block, transfer: Transfer, pointer: int, size: int, at: int) -> None:
    copy = vm.copy
    region = vm.regions[region_number(vm, pointer)]
    vm.steps += size // BYTES_PER_STEP
    if region.space == LOCAL:
        start = region.base + offset_of(vm, pointer) + copy.lane * vm.local_stride
        move_bytes(vm.staging, at, copy.warp.local.data, start, size)
    elif region.space == SHARED:
        start = region.base + offset_of(vm, pointer)
        _move_piece(vm, region, owner.shared, transfer.writes, start, size, at)
        touch(vm, copy.warp, transfer, owner.shared, pointer, start, size)
    while size and region.space == GLOBAL:
        offset = offset_of(vm, pointer)
        inner = offset & ((1 << region.page_shift) - 1)
        page = page_at(vm, region, pointer - inner, offset - inner)
        piece = size if inner + size <= page.size else page.size - inner
        _move_piece(vm, region, page, transfer.writes, page.start + inner, piece, at)
        _watch_global(vm, page, copy.target if transfer.writes else copy.source, inner, piece, at)
        if transfer.writes:
            open_cells(vm, page, 4)
            transfer.is_lasting = True
        if page.writers:
            touch_cells(vm, copy.warp, transfer, page, pointer, inner, piece, False)
        note_extent(region, offset, piece)
        pointer += piece
        at += piece
        size -= piece


def _move_piece(vm: Machine, region: Region, page: Page, writes: bool, start: int, size: int, at: int) -> None:
    copy = vm.copy
    if not writes:
        _read_piece(vm, region, page, start, size, at)
        return
    if copy.reduction >= 0:
        _read_piece(vm, region, page, start, size, STAGING_HALF)
        unit = size_of(copy.scalar)
        for place in range(0, size, unit):
            old = peek(vm.staging, STAGING_HALF + place, unit)
            term = peek(vm.staging, at + place, unit)
            value = updated(copy.warp.registers, copy.reduction, copy.scalar, old, term, False)
            poke(vm.staging, STAGING_HALF + place, unit, value)
        at = STAGING_HALF
    if region.filling:
        prepare_write(vm, region, page, 1 if (start | size) & 7 else 8)
    move_bytes(page.data, start, vm.staging, at, size)
    if page.marks:
        fill_bytes(page.marks, start, size, WRITTEN)


def _read_piece(vm: Machine, region: Region, page: Page, start: int, size: int, at: int) -> None:
    filling = region.filling
    if not filling:
        move_bytes(vm.staging, at, page.data, start, size)
        return
    scalar = vm.copy.scalar if vm.copy.scalar >= 0 else region.scalar
    make_up_bytes(vm, vm.copy.warp.registers, filling, scalar, offset_of(vm, page.address) + start, size, at)
    for place in range(size if page.data else 0):
        if peek(page.marks, start + place, 1):
            poke(vm.staging, at + place, 1, peek(page.data, start + place, 1))


def _watch_global(vm: Machine, page: Page, access: Access, inner: int, size: int, at: int) -> None:
    """To the race shadow, the access is one that the thread itself makes as it starts the copy."""
    manner = access.manner
    if not manner:
        return
    copy = vm.copy
    probe = vm.probe
    probe.warp = copy.warp
    probe.page = page
    probe.manner = manner
    probe.space = GLOBAL
    probe.origin = page.address - page.start
    probe.stamp = vm.now | copy.site << THREAD_BITS | copy.warp.number * 32
    probe.floor = vm.synced
    probe.is_wide = True
    probe.is_echo = False
    probe.offsets = vm.scratch
    probe.values = vm.scratch_values
    probe.register = -1
    done = 0
    while done < size:
        shift = 3 if manner.has_value else 4
        while (inner + done) & ((1 << shift) - 1) or done + (1 << shift) > size:
            shift -= 1
        probe.shift = shift
        vm.scratch[copy.lane] = page.start + inner + done
        vm.scratch_values[copy.lane] = _staged_bits(vm, at + done, 1 << shift) if shift < 4 else 0
        watch(vm, probe, 1 << copy.lane)
        done += 1 << shift


def _staged_bits(vm: Machine, at: int, size: int) -> int:
    if at & (size - 1):
        move_bytes(vm.workspace, 0, vm.staging, at, size)
        return peek(vm.workspace, 0, size)
    return peek(vm.staging, at, size)
