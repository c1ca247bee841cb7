"""Gives blocks to SMs, and takes them back. The storage of a finished block goes to the next one."""

from __future__ import annotations

from .codes import ALL_LANES, BLOCK_X, FIRST_RANK, WRITTEN
from .groups import remove, schedule
from .ordering import note_switch, recycle_facts
from .primitives import (
    copy_bytes,
    fill_bits,
    fill_bytes,
    new,
    new_bytes,
    new_registers,
    new_table,
    reset_registers,
)
from .shadow import land_writes
from .state import Block, Group, Machine, Page, Warp
from .trace import note_end, note_start


def has_room(vm: Machine) -> bool:
    return vm.started < vm.block_count and vm.started - vm.finished < vm.sm_count * vm.blocks_per_sm


def start_block(vm: Machine) -> Block:
    block = vm.spare_blocks
    if block:
        vm.spare_blocks = block.next
        _clear_shared(block.shared)
    else:
        block = _new_block(vm)
    if block.shared.marks:
        copy_bytes(block.shared.marks, 0, vm.shared_marks, vm.shared_size)
    if vm.started == vm.finished:
        vm.unwritten_count = 0  # no poison outlives its block
    block.number = vm.started
    vm.started += 1
    block.rank = vm.listed_blocks[vm.next_rank] if vm.listed_blocks else vm.next_rank
    vm.next_rank = (vm.next_rank - vm.block_count + vm.rank_stride) % vm.block_count
    while vm.sm_loads[vm.next_sm] == vm.blocks_per_sm:
        vm.next_sm = (vm.next_sm + 1) % vm.sm_count
    block.sm = vm.next_sm
    vm.sm_loads[block.sm] += 1
    vm.next_sm = (vm.next_sm + 1) % vm.sm_count
    note_switch(vm, block)
    block.started = block.resumed
    block.synced = block.resumed
    block.knows = None
    block.fenced = None
    block.gates = None
    for index in range(vm.warp_count):
        _start_warp(vm, block.warps[index])
    if vm.is_tracing:
        note_start(vm, block)
    return block


def retire_block(vm: Machine, block: Block) -> None:
    for index in range(vm.warp_count):
        warp = block.warps[index]
        if warp.async_writes:
            for lane in range(32):
                vm.scratch[lane] = 1 << 62
            land_writes(vm, warp, ALL_LANES, vm.scratch)
        group = warp.exited.next
        while group:
            remove(vm, warp.exited, group)
            group = warp.exited.next
    recycle_facts(vm, block)
    vm.sm_loads[block.sm] -= 1
    vm.finished += 1
    block.next = vm.spare_blocks
    vm.spare_blocks = block
    if vm.is_tracing:
        note_end(vm, block)


def _new_block(vm: Machine) -> Block:
    block = new(vm, Block)
    block.shared = _new_page(vm, vm.shared_size)
    if vm.tracks_poison:
        block.shared.marks = new_bytes(vm, vm.shared_size)
    block.warps = new_table(vm, Warp, vm.warp_count)
    for index in range(vm.warp_count):
        warp = new(vm, Warp)
        block.warps[index] = warp
        warp.block = block
        warp.number = index
        threads = vm.thread_count - 32 * index
        warp.present = ALL_LANES if threads >= 32 else (1 << threads) - 1
        warp.registers = new_registers(vm)
        warp.local = _new_page(vm, 32 * vm.local_stride)
        warp.ready = new(vm, Group)
        warp.waiting = new(vm, Group)
        warp.exited = new(vm, Group)
    return block


def _new_page(vm: Machine, size: int) -> Page:
    page = new(vm, Page)
    page.size = size
    page.data = new_bytes(vm, size)
    return page


def _clear_shared(page: Page) -> None:
    fill_bytes(page.data, 0, page.size, 0)
    if page.published:
        for word in range((page.size >> 2) + 1):
            page.published[word] = None


def _start_warp(vm: Machine, warp: Warp) -> None:
    registers = warp.registers
    rank = warp.block.rank
    reset_registers(vm, registers)
    fill_bits(registers, BLOCK_X, 4, rank % vm.grid_x, ALL_LANES)
    fill_bits(registers, BLOCK_X + 1, 4, rank // vm.grid_x % vm.grid_y, ALL_LANES)
    fill_bits(registers, BLOCK_X + 2, 4, rank // vm.grid_x // vm.grid_y, ALL_LANES)
    fill_bits(registers, FIRST_RANK, 4, 32 * warp.number, ALL_LANES)
    if warp.local.marks:
        fill_bytes(warp.local.marks, 0, warp.local.size, WRITTEN)
    if vm.local_template_size:
        for lane in range(32):
            copy_bytes(warp.local.data, lane * vm.local_stride, vm.local_template, vm.local_template_size)
    if warp.is_poisoned:
        for register in range(vm.register_count):
            warp.poison[register] = 0
    if warp.knows:
        for lane in range(32):
            warp.knows[lane] = None
    if warp.has_fenced:
        for lane in range(32):
            warp.fenced[lane] = None
    warp.is_poisoned = False
    warp.has_knowledge = False
    warp.has_fenced = False
    warp.live = warp.present
    warp.synced = warp.block.synced
    warp.spins = 0
    warp.crossed = 0
    warp.polled_site = -1
    schedule(vm, warp, 0, warp.live, vm.root)
