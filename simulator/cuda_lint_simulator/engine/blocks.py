"""Gives clusters of blocks to SMs, and takes them back. The storage of a finished cluster goes to the next one."""

from __future__ import annotations

from .async_state import Cluster
from .clusters import check_visits
from .codes import ALL_LANES, BLOCK_X, FIRST_RANK, SCOPES, WRITTEN
from .completions import happened, recycle_completions
from .fences import published_length
from .groups import remove, schedule
from .ordering import note_switch, recycle_facts
from .primitives import (
    fill_bits,
    fill_bytes,
    move_bytes,
    new,
    new_bytes,
    new_ints,
    new_registers,
    new_table,
    reset_registers,
)
from .shadow import land_writes
from .state import Block, Fact, Group, Machine, Page, Warp
from .trace import note_end, note_start
from .transfers import clear_cells, recycle_transfers


def has_room(vm: Machine) -> bool:
    return vm.started < vm.block_count and vm.resident + vm.cluster_size <= vm.sm_count * vm.blocks_per_sm


def start_cluster(vm: Machine) -> Cluster:
    cluster = vm.spare_clusters
    if cluster:
        vm.spare_clusters = cluster.next
    else:
        cluster = _new_cluster(vm)
    if not vm.resident:
        vm.unwritten_count = 0  # no poison outlives its block
    vm.resident += vm.cluster_size
    cluster.number = vm.started // vm.cluster_size
    cluster.live = vm.cluster_size
    cluster.turn = (vm.random >> 16) % vm.cluster_size + vm.cluster_size - 1
    cluster.gate = None
    cluster.proxy_fence = None
    clusters = vm.block_count // vm.cluster_size
    first = vm.listed_blocks[vm.next_rank] if vm.listed_blocks else _first_rank(vm, vm.next_rank)
    vm.next_rank = (vm.next_rank - clusters + vm.rank_stride) % clusters
    for place in range(vm.cluster_size):
        rows = place // vm.cluster_x % vm.cluster_y + place // (vm.cluster_x * vm.cluster_y) * vm.grid_y
        _start_block(vm, cluster.blocks[place], first + place % vm.cluster_x + rows * vm.grid_x)
    cluster.started = cluster.blocks[0].started
    cluster.synced = cluster.started
    return cluster


def _first_rank(vm: Machine, cluster: int) -> int:
    across = vm.grid_x // vm.cluster_x
    down = vm.grid_y // vm.cluster_y
    rows = cluster // across % down * vm.cluster_y + cluster // across // down * vm.cluster_z * vm.grid_y
    return cluster % across * vm.cluster_x + rows * vm.grid_x


def _start_block(vm: Machine, block: Block, rank: int) -> None:
    block.number = vm.started
    vm.started += 1
    block.rank = rank
    while vm.sm_loads[vm.next_sm] == vm.blocks_per_sm:
        vm.next_sm = (vm.next_sm + 1) % vm.sm_count
    block.sm = vm.next_sm
    vm.sm_loads[block.sm] += 1
    vm.next_sm = (vm.next_sm + 1) % vm.sm_count
    note_switch(vm, block)
    block.started = block.resumed
    block.synced = block.resumed
    block.has_exited = False
    block.only_reads = False
    block.knows = None
    block.gates = None
    block.visits = None
    for scope in range(SCOPES):
        block.fenced[scope] = None
    if vm.cluster_size > 1 and vm.keeps_facts:
        block.start = happened(vm, block.warps[0])
        block.knows = block.start.fact
    block.prepared = block.knows
    _clear_shared(vm, block.shared)
    for index in range(vm.warp_count):
        _start_warp(vm, block.warps[index])
    if vm.is_tracing:
        note_start(vm, block)


def retire_block(vm: Machine, block: Block) -> None:
    """Its storage stays for as long as another block of its cluster runs."""
    for index in range(vm.warp_count):
        warp = block.warps[index]
        if warp.async_writes:
            for lane in range(32):
                vm.scratch[lane] = 1 << 62
            land_writes(vm, warp, ALL_LANES, vm.scratch)
    if block.visits:
        check_visits(vm, block)
    block.has_exited = True
    vm.sm_loads[block.sm] -= 1
    vm.finished += 1
    if vm.is_tracing:
        note_end(vm, block)
    cluster = block.cluster
    cluster.live -= 1
    if cluster.live:
        return
    for place in range(vm.cluster_size):
        recycle_facts(vm, cluster.blocks[place])
    recycle_completions(vm, cluster)
    recycle_transfers(vm, cluster)
    vm.resident -= vm.cluster_size
    cluster.next = vm.spare_clusters
    vm.spare_clusters = cluster


def _new_cluster(vm: Machine) -> Cluster:
    cluster = new(vm, Cluster)
    cluster.blocks = new_table(vm, Block, vm.cluster_size)
    for place in range(vm.cluster_size):
        cluster.blocks[place] = _new_block(vm, cluster, place)
    return cluster


def _new_block(vm: Machine, cluster: Cluster, place: int) -> Block:
    block = new(vm, Block)
    block.cluster = cluster
    block.place = place
    block.fenced = new_table(vm, Fact, SCOPES)
    block.shared = _new_page(vm, vm.shared_size)
    if vm.tracks_poison:
        block.shared.marks = new_bytes(vm, vm.shared_size)
    block.warps = new_table(vm, Warp, vm.warp_count)
    for index in range(vm.warp_count):
        warp = new(vm, Warp)
        block.warps[index] = warp
        warp.block = block
        warp.number = index
        warp.slot = place * vm.warp_count + index
        threads = vm.thread_count - 32 * index
        warp.present = ALL_LANES if threads >= 32 else (1 << threads) - 1
        warp.registers = new_registers(vm)
        warp.local = _new_page(vm, 32 * vm.local_stride)
        warp.ready = new(vm, Group)
        warp.waiting = new(vm, Group)
        warp.exited = new(vm, Group)
        warp.owed = new_ints(vm, 2 * SCOPES)
    return block


def _new_page(vm: Machine, size: int) -> Page:
    page = new(vm, Page)
    page.size = size
    page.data = new_bytes(vm, size)
    return page


def _clear_shared(vm: Machine, page: Page) -> None:
    fill_bytes(page.data, 0, page.size, 0)
    page.clean = 0
    if vm.tracks_poison:
        move_bytes(page.marks, 0, vm.shared_marks, 0, page.size)
    elif page.marks:
        fill_bytes(page.marks, 0, page.size, WRITTEN)
    if page.published:
        for word in range(published_length(page)):
            page.published[word] = None
    clear_cells(page, page.size)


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
            move_bytes(warp.local.data, lane * vm.local_stride, vm.local_template, 0, vm.local_template_size)
    if warp.is_poisoned:
        for register in range(vm.register_count):
            warp.poison[register] = 0
    if warp.knows:
        for lane in range(32):
            warp.knows[lane] = None
    if warp.has_fenced:
        for lane in range(32 * SCOPES):
            warp.fenced[lane] = None
    if vm.keeps_facts:
        clear_cells(warp.local, vm.local_stride)
        for kind in range(2 * SCOPES):
            warp.owed[kind] = 0
        warp.groups = None
        warp.bound = None
        warp.needs_product_fence = True
    group = warp.exited.next
    while group:
        remove(vm, warp.exited, group)
        group = warp.exited.next
    warp.observers = 0
    warp.is_poisoned = False
    warp.has_knowledge = False
    warp.has_fenced = False
    warp.live = warp.present
    warp.synced = warp.block.synced
    warp.spins = 0
    warp.crossed = 0
    warp.polled_site = -1
    schedule(vm, warp, 0, warp.live, vm.root)
