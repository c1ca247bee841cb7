"""The shadow of asynchronous accesses: which copy or product last wrote each cell, and which have read it since.

A transfer is over for a thread only once the thread knows of its completion. What a bulk copy or a product does goes
through the asynchronous proxy, so it also needs a proxy fence after the ordinary accesses that precede it.
"""

from __future__ import annotations

from .async_state import Cluster, Completion, Gate, Reader, Transfer
from .codes import (
    ASYNC_RACE,
    BY_ASYNC_STORE,
    BY_PRODUCT,
    BY_THREAD,
    BY_THREAD_COPY,
    COPIES,
    IN_FLIGHT,
    LOAD,
    NO_PROXY_FENCE,
    OFFSETS,
    SITE_MASK,
    THREAD_BITS,
    THREAD_MASK,
    TICK,
)
from .completions import add_group, is_aware, was_told
from .fences import is_proxied
from .ordering import block_at, comes_before, join, knows, switch_at, tick
from .primitives import all_bits, lanes_in, lowest, new, new_ints, new_table
from .reports import fault_key, is_known, is_new, report
from .shadow import land
from .state import Instruction, Machine, Page, Plane, Report, Warp


def new_transfer(vm: Machine, warp: Warp, lane: int, site: int, agent: int, writes: bool, end: Completion) -> Transfer:
    cluster = warp.block.cluster
    transfer = vm.spare_transfers
    if transfer:
        vm.spare_transfers = transfer.next_owned
    else:
        transfer = new(vm, Transfer)
    transfer.next_owned = cluster.transfers
    cluster.transfers = transfer
    transfer.agent = agent
    transfer.writes = writes
    transfer.reduces = False
    transfer.is_lasting = False
    transfer.stamp = tick(vm) | site << THREAD_BITS | warp.number * 32 + lane
    transfer.block = warp.block.rank
    transfer.cluster = cluster.number
    transfer.stream = ~(warp.slot - (warp.number & 3)) if agent == BY_PRODUCT else warp.slot * 32 + lane
    transfer.completion = end
    return transfer


def recycle_transfers(vm: Machine, cluster: Cluster) -> None:
    transfer = cluster.transfers
    while transfer:
        following = transfer.next_owned
        if not transfer.is_lasting:
            transfer.next_owned = vm.spare_transfers
            vm.spare_transfers = transfer
        transfer = following
    cluster.transfers = None


def open_cells(vm: Machine, page: Page, shift: int) -> None:
    if not page.writers:
        page.transfer_shift = shift
        page.writers = new_table(vm, Transfer, (page.size >> shift) + 2)


def clear_cells(page: Page, size: int) -> None:
    if page.writers:
        for cell in range((size >> page.transfer_shift) + 1):
            page.writers[cell] = None
            if page.readers:
                _forget(page.readers[cell])


def _forget(reader: Reader | None) -> None:
    while reader:
        reader.transfer = None
        reader = reader.next


def bind_copies(vm: Machine, warp: Warp, gate: Gate, lanes: int) -> None:
    """Makes transfers of the lanes' `cp.async` copies, which end with the gate's phase as well as with their groups."""
    page = warp.block.shared
    open_cells(vm, page, vm.transfer_shift)
    write = warp.async_writes
    warp.async_writes = None
    transfer = warp.block.cluster.transfers
    group = warp.groups
    is_first = True
    while write:
        following = write.next
        lane = write.stamp & 31
        if lanes >> lane & 1:
            if is_first or not group or group.number != write.group:
                group = add_group(vm, warp, COPIES, write.group, lanes)
                is_first = True
            if is_first or not transfer or (transfer.stamp ^ write.stamp) & (TICK - 1):
                site = write.stamp >> THREAD_BITS & SITE_MASK
                transfer = new_transfer(vm, warp, lane, site, BY_THREAD_COPY, True, group)
            is_first = False
            if write.plane.shift >= 2:  # the bytes of a ragged end stay unwatched, rather than claim their neighbours
                page.writers[write.cell << write.plane.shift >> page.transfer_shift] = transfer
            land(vm, write, 0)
        else:
            write.next = warp.async_writes
            warp.async_writes = write
        write = following
    _gather_groups(vm, warp, gate)


def _gather_groups(vm: Machine, warp: Warp, gate: Gate) -> None:
    """The phase covers the warp's earlier copies too, whichever barrier those were given."""
    latest = warp.bound
    group = warp.groups
    while group and group.queue == COPIES and not group.has_transfers:
        group.has_transfers = True
        latest = join(vm, warp.block, latest, group.fact)
        group = group.next
    warp.bound = latest
    if latest:
        gate.current.has_transfers = True
        gate.gathered = join(vm, warp.block, gate.gathered, latest)


def check_access(vm: Machine, warp: Warp, instruction: Instruction, page: Page, origin: int, lanes: int) -> None:
    """Holds an ordinary access to shared or global memory against the transfers."""
    site = warp.frame.sites + instruction.site
    writes = instruction.op != LOAD
    offsets = all_bits(warp.registers, OFFSETS, 8, vm.scratch)
    shift = page.transfer_shift
    for lane in lanes_in(lanes):
        offset = offsets[lane] - page.start
        for cell in range(offset >> shift, ((offset + instruction.size - 1) >> shift) + 1):
            writer = page.writers[cell]
            if writer and not (writer.reduces and instruction.access.synchronizes):
                _meet(vm, warp, lane, site, BY_THREAD, writes, writer, origin + offsets[lane], instruction.size)
            if writes and page.readers:
                _meet_readers(vm, warp, lane, site, BY_THREAD, page, cell, origin + offsets[lane], instruction.size)


def check_sums(vm: Machine, warp: Warp, instruction: Instruction, origin: int, lanes: int) -> None:
    """Holds an access to local memory against the products that add to it. The first lane's cells stand for all."""
    lane = lowest(lanes)
    offset = all_bits(warp.registers, OFFSETS, 8, vm.scratch)[lane] - lane * vm.local_stride
    writer = warp.local.writers[offset >> 2]
    if writer:
        writes = instruction.op != LOAD
        site = warp.frame.sites + instruction.site
        _meet(vm, warp, lane, site, BY_THREAD, writes, writer, origin + offset, instruction.size)
        if writes:
            warp.local.writers[offset >> 2] = None
            warp.needs_product_fence = True


def touch(vm: Machine, warp: Warp, transfer: Transfer, page: Page, pointer: int, offset: int, size: int) -> None:
    """Checks and records a transfer's access to `size` bytes at `offset` in a block's shared memory."""
    open_cells(vm, page, vm.transfer_shift)
    plane = page.planes
    while plane:
        is_recent = plane.newest >= warp.block.cluster.started or plane.in_flight != 0
        if is_recent and (transfer.writes or plane.manner.writes):
            _meet_threads(vm, warp, transfer, page, plane, pointer - offset, offset, size)
        plane = plane.next
    touch_cells(vm, warp, transfer, page, pointer, offset, size, True)


def touch_cells(
    vm: Machine, warp: Warp, transfer: Transfer, page: Page, pointer: int, offset: int, size: int, keeps_reads: bool
) -> None:
    """The part of `touch` that is about other transfers. Only the cells that the access covers whole count."""
    lane = transfer.stamp & 31
    site = transfer.stamp >> THREAD_BITS & SITE_MASK
    shift = page.transfer_shift
    if keeps_reads and not transfer.writes and not page.readers:
        page.readers = new_table(vm, Reader, (page.size >> shift) + 2)
    met = transfer
    for cell in range((offset + (1 << shift) - 1) >> shift, (offset + size) >> shift):
        at = pointer + (cell << shift) - offset
        writer = page.writers[cell]
        if writer and writer is not met and writer is not transfer and not (writer.reduces and transfer.reduces):
            met = writer
            _meet(vm, warp, lane, site, transfer.agent, transfer.writes, writer, at, 1)
        if transfer.writes:
            page.writers[cell] = transfer
            if page.readers:
                _meet_readers(vm, warp, lane, site, transfer.agent, page, cell, at, 1)
                _forget(page.readers[cell])
        elif keeps_reads:
            _add_reader(vm, page, cell, transfer)


def _add_reader(vm: Machine, page: Page, cell: int, transfer: Transfer) -> None:
    reader = page.readers[cell]
    while reader:
        earlier = reader.transfer
        if not earlier or earlier.stream == transfer.stream:
            reader.transfer = transfer
            return
        reader = reader.next
    reader = new(vm, Reader)
    reader.transfer = transfer
    reader.next = page.readers[cell]
    page.readers[cell] = reader


def _meet_readers(
    vm: Machine, warp: Warp, lane: int, site: int, agent: int, page: Page, cell: int, pointer: int, size: int
) -> None:
    reader = page.readers[cell]
    while reader:
        earlier = reader.transfer
        if earlier:
            _meet(vm, warp, lane, site, agent, True, earlier, pointer, size)
        reader = reader.next


def _meet(
    vm: Machine, warp: Warp, lane: int, site: int, agent: int, writes: bool, earlier: Transfer, pointer: int, size: int
) -> None:
    """Reports a race unless the lane knows that the earlier transfer is over."""
    if earlier.cluster != warp.block.cluster.number or was_told(warp, lane, earlier.completion):
        return
    key = fault_key(ASYNC_RACE, site, earlier.stamp >> THREAD_BITS & SITE_MASK)
    if not is_known(vm, key) and not is_aware(vm, warp, lane, earlier.completion) and is_new(vm, key):
        race = _report(vm, ASYNC_RACE, warp, lane, site, earlier.stamp, pointer, size)
        race.agent = agent
        race.writes = writes
        race.other_agent = earlier.agent
        race.other_writes = earlier.writes
        race.other_block = earlier.block


def _meet_threads(
    vm: Machine, warp: Warp, transfer: Transfer, page: Page, plane: Plane, origin: int, offset: int, size: int
) -> None:
    if not vm.cleared:
        vm.cleared = new_ints(vm, 2 << THREAD_BITS)
    for cell in range(offset >> plane.shift, ((offset + size - 1) >> plane.shift) + 1):
        writer = page.writers[cell << plane.shift >> page.transfer_shift]
        since = writer.stamp & -TICK if writer else warp.block.cluster.started  # older ones have met that writer
        stamp = plane.latest[cell]
        if stamp >= since:
            _meet_thread(vm, warp, transfer, plane, stamp, origin + (cell << plane.shift))
        if plane.chains and plane.newest >= since:
            entry = plane.chains[cell]
            while entry:
                for other in lanes_in(entry.lanes if entry.stamp >= since else 0):
                    _meet_thread(vm, warp, transfer, plane, entry.stamp | other, origin + (cell << plane.shift))
                entry = entry.next


def _meet_thread(vm: Machine, warp: Warp, transfer: Transfer, plane: Plane, stamp: int, pointer: int) -> None:
    """Holds a transfer against one ordinary access that came earlier in this run."""
    manner = plane.manner
    if transfer.reduces and manner.synchronizes:
        return
    memo = 2 * (stamp & THREAD_MASK)
    question = transfer.stamp & -TICK | manner.number
    if vm.cleared[memo] == question and stamp <= vm.cleared[memo + 1]:
        return
    vm.cleared[memo] = question
    vm.cleared[memo + 1] = stamp
    lane = transfer.stamp & 31
    site = transfer.stamp >> THREAD_BITS & SITE_MASK
    other_site = stamp >> THREAD_BITS & SITE_MASK
    if is_known(vm, fault_key(ASYNC_RACE, site, other_site)):
        return
    kind = ASYNC_RACE
    if comes_before(vm, warp, lane, stamp):
        kind = NO_PROXY_FENCE
        is_excused = transfer.agent == BY_ASYNC_STORE or not (manner.writes or manner.lingers)
        if is_excused or is_known(vm, fault_key(kind, site, other_site)) or is_proxied(vm, warp, lane, stamp):
            return
        # Pipelines hand a stage back through a barrier with phases and no fence, and that suffices for reads.
        is_own = block_at(vm, stamp) == warp.block.number
        if not manner.writes and not (is_own and stamp < warp.block.synced and not knows(vm, warp, lane, stamp)):
            return
    is_new(vm, fault_key(kind, site, other_site))
    race = _report(vm, kind, warp, lane, site, stamp, pointer, 1 << plane.shift)
    race.agent = transfer.agent
    race.writes = transfer.writes
    race.other_agent = BY_THREAD_COPY if stamp >= IN_FLIGHT else BY_THREAD
    race.other_writes = manner.writes
    race.other_block = vm.ranks[switch_at(vm, stamp)]


def _report(vm: Machine, kind: int, warp: Warp, lane: int, site: int, other: int, pointer: int, size: int) -> Report:
    race = report(vm, kind, warp, lane, site)
    race.other_site = other >> THREAD_BITS & SITE_MASK
    race.other_thread = other & THREAD_MASK
    race.pointer = pointer
    race.size = size
    return race
