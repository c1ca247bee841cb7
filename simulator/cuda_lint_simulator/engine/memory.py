"""Loads, stores and atomics: finds each lane's page, checks bounds, moves the data and tells the checkers."""

from __future__ import annotations

from . import codes
from .atomics import updated
from .bounds import check_bounds
from .clusters import block_of, visit
from .codes import ATOMIC, GLOBAL, IN_FLIGHT, LOAD, LOCAL, OFFSETS, RANK_SHIFT, SHARED, STORE, THREAD_BITS
from .fences import acquire, publish
from .ordering import tick
from .pages import note_extent, page_at, prepare_write
from .pointers import offset_of, rank_field, region_number
from .poison import cleanse, is_clean, load_poison, poison_unwritten, store_poison, use, use_as_data
from .primitives import (
    all_bits,
    fill_bits,
    gather,
    lane_bits,
    lanes_in,
    locate,
    lowest,
    make_up,
    mark_written,
    not_written,
    peek,
    poke,
    scatter,
    set_bits,
    unchanged_lanes,
)
from .shadow import is_quiet, launch_writes, put_off, watch
from .state import Filling, Instruction, Machine, Page, Region, Warp
from .trace import note_request, note_touches
from .transfers import check_access, check_sums


def load_plainly(vm: Machine, warp: Warp, instruction: Instruction, lanes: int) -> bool:
    """A short way for the commonest access, a read within the block's own shared memory. Says whether it served."""
    access = instruction.access
    registers = warp.registers
    page = warp.block.shared
    region = vm.regions[
        region_number(vm, lane_bits(registers, instruction.first, 8, lowest(lanes)) + access.displacement)
    ]
    if (
        region.space != SHARED
        or access.synchronizes
        or access.polls
        or page.writers
        or warp.is_poisoned
        or vm.is_tracing
    ):
        return False
    origin = region.origin - region.base
    most = region.base + region.end - instruction.size
    if lanes & ~locate(registers, instruction.first, origin - access.displacement, region.base, most, access.align, 0):
        return False
    site = warp.frame.sites + instruction.site
    vm.reached[site] = vm.round
    gather(registers, instruction.result, instruction.size, page.data, lanes, instruction.blends and lanes != warp.live)
    if page.marks and not is_clean(page, region.base + region.end):
        load_poison(vm, warp, instruction, page, lanes, site)
    manner = access.manner
    if not manner or not is_quiet(vm, warp.block):
        _observe(vm, warp, instruction, SHARED, page, origin, lanes, 0)
    elif not warp.block.only_reads:
        stamp = vm.now | site << THREAD_BITS | warp.number * 32
        put_off(vm, warp, manner, access.shift, stamp, all_bits(registers, OFFSETS, 8, vm.scratch), lanes)
    return True


def access_memory(vm: Machine, warp: Warp, instruction: Instruction, lanes: int) -> None:
    """Serves the lowest lane's page, with all the lanes that are in it, until no lane is left."""
    registers = warp.registers
    access = instruction.access
    site = warp.frame.sites + instruction.site
    vm.reached[site] = vm.round
    if warp.is_poisoned:
        use(vm, warp, instruction.first, lanes, site)
    if vm.is_tracing:
        note_request(vm, warp, instruction, lanes)
    left = lanes
    while left:
        lane = lowest(left)
        pointer = lane_bits(registers, instruction.first, 8, lane) + access.displacement
        region = vm.regions[region_number(vm, pointer)]
        origin = region.origin
        offset = pointer - origin
        owner = warp.block
        mapping = 0
        if offset < region.start or offset > region.end - instruction.size or offset & (access.align - 1):
            if not check_bounds(vm, warp, lane, site, pointer, instruction.size, access.align, instruction.op != LOAD):
                _refuse(warp, instruction, lane)
                left &= left - 1
                continue
            owner = block_of(vm, warp, lane, site, pointer)
            mapping = rank_field(vm, pointer) << RANK_SHIFT
        if access.is_tested:
            warp.observed = pointer - mapping
            warp.observers = left
            warp.observed_at = tick(vm)
        if access.polls:
            warp.polled_site = site
            warp.polled_address = pointer
        least = region.start
        end = region.end
        stride = 0
        page = owner.shared
        filling = region.filling
        is_paged = True
        if region.space != GLOBAL:
            if region.space == LOCAL:
                page = warp.local
                stride = vm.local_stride
            first = -region.base
        elif filling and instruction.op == LOAD and not (region.is_written or region.starts_unwritten or access.manner):
            is_paged = False
            first = 0
        else:
            first = offset >> region.page_shift << region.page_shift
            page = page_at(vm, region, origin + first, first)
            least = first if first > least else least
            end = first + page.size if first + page.size < end else end
            first -= page.start
        origin += first
        most = end - first - instruction.size
        some = left & locate(
            registers,
            instruction.first,
            origin + mapping - access.displacement,
            least - first,
            most,
            access.align,
            stride,
        )
        left &= ~some
        blends = some != lanes or (instruction.blends and lanes != warp.live)
        if filling and vm.measures_extents:
            _measure(vm, warp, region, first, instruction.size, some)
        if filling and not is_paged:
            cleanse(warp, instruction.result, some)
            make_up(registers, instruction, filling, OFFSETS, 0, some, blends)
            continue
        unchanged = 0
        if instruction.op != STORE:
            _load(vm, warp, instruction, region, page, some, blends)
        elif region.space != LOCAL or not vm.changed:
            unchanged = _unchanged(vm, warp, instruction, region, page, some)
            vm.changed |= unchanged != some
        if instruction.op != LOAD:
            _write(vm, warp, instruction, region, page, some)
        if mapping:
            visit(vm, warp, some, site, owner, pointer, instruction.op != LOAD, None)
        if page.writers:
            if region.space == LOCAL:
                check_sums(vm, warp, instruction, origin, some)
            else:
                check_access(vm, warp, instruction, page, origin, some)
        if region.space != LOCAL and (access.synchronizes or not region.is_read_only):
            _observe(vm, warp, instruction, region.space, page, origin, some, unchanged)


def _refuse(warp: Warp, instruction: Instruction, lane: int) -> None:
    """A bad access reads zero and writes nothing, so that the run can go on."""
    if instruction.op != STORE:
        cleanse(warp, instruction.result, 1 << lane)
        fill_bits(warp.registers, instruction.result, instruction.size, 0, 1 << lane)


def _measure(vm: Machine, warp: Warp, region: Region, first: int, size: int, lanes: int) -> None:
    offsets = all_bits(warp.registers, OFFSETS, 8, vm.scratch)
    for lane in lanes_in(lanes):
        note_extent(region, first + offsets[lane], size)


def _load(
    vm: Machine, warp: Warp, instruction: Instruction, region: Region, page: Page, lanes: int, blends: bool
) -> None:
    cleanse(warp, instruction.result, lanes)
    filling = region.filling
    if filling:
        _load_made_up(vm, warp, instruction, filling, page, lanes, blends)
        if region.starts_unwritten and instruction.access.poisons & GLOBAL:
            missing = not_written(warp.registers, instruction.size, page.marks, lanes) if page.data else lanes
            if missing:
                poison_unwritten(vm, warp, instruction, page, missing)
        return
    gather(warp.registers, instruction.result, instruction.size, page.data, lanes, blends)
    if page.marks and region.space != GLOBAL:
        load_poison(vm, warp, instruction, page, lanes, warp.frame.sites + instruction.site)
    elif page.marks and instruction.access.poisons & GLOBAL:
        missing = not_written(warp.registers, instruction.size, page.marks, lanes)
        if missing:
            poison_unwritten(vm, warp, instruction, page, missing)


def _load_made_up(
    vm: Machine, warp: Warp, instruction: Instruction, filling: Filling, page: Page, lanes: int, blends: bool
) -> None:
    registers = warp.registers
    size = instruction.size
    missing = not_written(registers, size, page.marks, lanes) if page.data else lanes
    if missing != lanes:
        gather(registers, instruction.result, size, page.data, lanes, blends)
    if not missing:
        return
    first = offset_of(vm, page.address)
    make_up(registers, instruction, filling, OFFSETS, first, missing, blends or missing != lanes)
    if page.narrowest < size:
        offsets = all_bits(registers, OFFSETS, 8, vm.scratch)
        values = all_bits(registers, instruction.result, size, vm.scratch_values)
        for lane in lanes_in(missing):
            written = peek(page.marks, offsets[lane], size)
            vm.scratch_results[lane] = values[lane] & ~written | peek(page.data, offsets[lane], size) & written
        set_bits(registers, instruction.result, size, vm.scratch_results, missing)


def _unchanged(vm: Machine, warp: Warp, instruction: Instruction, region: Region, page: Page, lanes: int) -> int:
    """The lanes whose store is about to leave the bytes as they are. Of a made-up buffer, it needs a read before it."""
    registers = warp.registers
    size = instruction.size
    fresh = not_written(registers, size, page.marks, lanes) if page.marks else 0 if page.data else lanes
    same = unchanged_lanes(registers, instruction.second, size, page.data, lanes & ~fresh) if fresh != lanes else 0
    filling = region.filling
    if fresh and filling and _has_reads(page):
        make_up(registers, instruction, filling, OFFSETS, offset_of(vm, page.address), fresh, False)
        for lane in lanes_in(fresh):
            old = lane_bits(registers, instruction.result, size, lane)
            same |= (old == lane_bits(registers, instruction.second, size, lane)) << lane
    return same


def _has_reads(page: Page) -> bool:
    plane = page.planes
    while plane and plane.manner.writes:
        plane = plane.next
    return bool(plane)


def _write(vm: Machine, warp: Warp, instruction: Instruction, region: Region, page: Page, lanes: int) -> None:
    registers = warp.registers
    size = instruction.size
    region.is_read_only = False
    if region.filling:
        prepare_write(vm, region, page, size)
        if instruction.op == ATOMIC:
            scatter(registers, instruction.result, size, page.data, lanes)
    if page.marks and region.space == GLOBAL:
        mark_written(registers, size, page.marks, lanes)
    if instruction.op == ATOMIC:
        _update(vm, warp, instruction, page, lanes, region.space == GLOBAL)
    else:
        scatter(registers, instruction.second, size, page.data, lanes)
    if region.space == GLOBAL:
        if warp.is_poisoned:
            site = warp.frame.sites + instruction.site
            use_as_data(vm, warp, instruction.second, lanes, site)
            use_as_data(vm, warp, instruction.third, lanes, site)
            if instruction.op == ATOMIC and instruction.number != codes.EXCHANGE:
                use_as_data(vm, warp, instruction.result, lanes, site)
    elif instruction.op == STORE or instruction.number == codes.EXCHANGE:
        store_poison(vm, warp, instruction.second, size, page, lanes)
    else:
        store_poison(vm, warp, instruction.result, size, page, lanes)
        if warp.is_poisoned and warp.poison[instruction.second] & lanes:
            store_poison(vm, warp, instruction.second, size, page, warp.poison[instruction.second] & lanes)


def _update(vm: Machine, warp: Warp, instruction: Instruction, page: Page, lanes: int, is_global: bool) -> None:
    """An atomic operation, one lane after another."""
    registers = warp.registers
    size = instruction.size
    op = instruction.number
    offsets = all_bits(registers, OFFSETS, 8, vm.scratch)
    operands = all_bits(registers, instruction.second, size, vm.scratch_values)
    for lane in lanes_in(lanes):
        old = peek(page.data, offsets[lane], size)
        vm.scratch_results[lane] = old
        if op == codes.COMPARE_EXCHANGE:
            value = lane_bits(registers, instruction.third, size, lane) if old == operands[lane] else old
        else:
            value = updated(registers, op, instruction.access.scalar, old, operands[lane], is_global)
        if value != old:
            poke(page.data, offsets[lane], size, value)
            vm.changed = True
    set_bits(registers, instruction.result, size, vm.scratch_results, lanes)


def _observe(
    vm: Machine, warp: Warp, instruction: Instruction, space: int, page: Page, origin: int, lanes: int, unchanged: int
) -> None:
    """Tells the order, the trace and the shadow of an access to shared or global memory."""
    access = instruction.access
    manner = access.manner
    passes_order = access.synchronizes and vm.has_fences
    if not manner and not passes_order:
        return
    registers = warp.registers
    if vm.is_lockstep and access.synchronizes:
        tick(vm)
    place = (warp.frame.sites + instruction.site) << THREAD_BITS | warp.number * 32
    offsets = all_bits(registers, OFFSETS, 8, vm.scratch)
    if passes_order:
        scope = access.scope if space == GLOBAL else codes.DEVICE_SCOPE
        for lane in lanes_in(lanes):
            word = (offsets[lane] - page.start) >> 2
            if instruction.op != STORE:
                acquire(vm, warp, lane, page, word, scope)
            if instruction.op != LOAD:
                publish(vm, warp, lane, page, word, vm.now | place | lane, scope)
    if not manner:
        return
    if vm.is_tracing and page is warp.block.shared:
        note_touches(vm, warp, instruction, offsets, vm.now | place, lanes)
    probe = vm.probe
    probe.warp = warp
    probe.page = page
    probe.manner = manner
    probe.space = space
    probe.origin = origin
    probe.shift = access.shift
    is_in_flight = access.is_async and space == SHARED
    probe.stamp = (IN_FLIGHT if is_in_flight else vm.now) | place
    probe.is_wide = space != SHARED or vm.maps_shared
    probe.floor = vm.synced if space != SHARED else warp.block.cluster.synced if vm.maps_shared else warp.block.synced
    probe.offsets = offsets
    probe.register = instruction.result if instruction.op == LOAD else instruction.second
    if unchanged and not is_in_flight:
        probe.is_echo = True
        watch(vm, probe, unchanged)
        lanes &= ~unchanged
    probe.is_echo = False
    if lanes:
        watch(vm, probe, lanes)
    if is_in_flight:
        launch_writes(vm, probe, lanes, all_bits(registers, instruction.third, 4, vm.scratch_results))
