"""Loads, stores and atomics: finds each lane's page, checks bounds, moves the data and tells the checkers."""

from __future__ import annotations

from . import codes
from .codes import (
    ATOMIC,
    GLOBAL,
    IN_FLIGHT,
    LOAD,
    LOCAL,
    MISALIGNED,
    OFFSETS,
    OUT_OF_BOUNDS,
    PAGE_BUCKETS,
    REGION_REACH,
    REGION_SHIFT,
    SHARED,
    STORE,
    THREAD_BITS,
)
from .ordering import acquire, publish, tick
from .pointers import region_number
from .poison import cleanse, load_poison, poison_unwritten, store_poison, use
from .primitives import (
    add_bits,
    all_bits,
    fill_bits,
    gather,
    lane_bits,
    lanes_in,
    locate,
    lowest,
    make_up,
    mark_written,
    mix,
    new,
    new_bytes,
    not_written,
    peek,
    poke,
    scatter,
    set_bits,
)
from .reports import fault_key, is_new, report
from .shadow import launch_writes, watch
from .state import Filling, Instruction, Machine, Page, Region, Warp
from .trace import note_request, note_touches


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
        number = region_number(vm, pointer)
        region = vm.regions[number]
        origin = number << REGION_SHIFT
        offset = pointer - origin
        if offset < region.start or offset > region.end - instruction.size or offset & (access.align - 1):
            _refuse(vm, warp, instruction, number, lane, pointer)
            left &= left - 1
            continue
        if access.polls:
            warp.polled_site = site
            warp.polled_address = pointer
        least = region.start
        end = region.end
        stride = 0
        page = warp.block.shared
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
            page = _page(vm, region, origin + first, first)
            least = first if first > least else least
            end = first + page.size if first + page.size < end else end
            first -= page.start
        origin += first
        most = end - first - instruction.size
        some = left & locate(
            registers, instruction.first, origin - access.displacement, least - first, most, access.align, stride
        )
        left &= ~some
        blends = some != lanes or (instruction.blends and lanes != warp.live)
        if filling and vm.measures_extents:
            _measure(vm, warp, region, first, instruction.size, some)
        if filling and not is_paged:
            cleanse(warp, instruction.result, some)
            make_up(registers, instruction, filling, OFFSETS, 0, some, blends)
            continue
        if instruction.op != STORE:
            _load(vm, warp, instruction, region, page, some, blends)
        if instruction.op != LOAD:
            _write(vm, warp, instruction, region, page, some)
        if region.space != LOCAL:
            _observe(vm, warp, instruction, region.space, page, origin, some)


def _refuse(vm: Machine, warp: Warp, instruction: Instruction, number: int, lane: int, pointer: int) -> None:
    """Reports a bad access to the region with this number. It reads zero and writes nothing, and the run goes on."""
    region = vm.regions[number]
    offset = pointer - (number << REGION_SHIFT)
    is_outside = offset < region.start or offset > region.end - instruction.size
    if is_outside and not (region.is_open and 0 <= offset < REGION_REACH):
        _report_access(vm, warp, instruction, OUT_OF_BOUNDS, lane, pointer, instruction.size)
    if number and offset & (instruction.access.align - 1):
        _report_access(vm, warp, instruction, MISALIGNED, lane, pointer, instruction.access.align)
    if instruction.op != STORE:
        cleanse(warp, instruction.result, 1 << lane)
        fill_bits(warp.registers, instruction.result, instruction.size, 0, 1 << lane)


def _report_access(
    vm: Machine, warp: Warp, instruction: Instruction, kind: int, lane: int, pointer: int, size: int
) -> None:
    site = warp.frame.sites + instruction.site
    if is_new(vm, fault_key(kind, site, region_number(vm, pointer))):
        made = report(vm, kind, warp, lane, site)
        made.writes = instruction.op != LOAD
        made.pointer = pointer
        made.size = size


def _page(vm: Machine, region: Region, address: int, offset: int) -> Page:
    page = region.recent
    if page and page.address == address:
        return page
    bucket = mix(0, address >> 12) % PAGE_BUCKETS
    page = vm.pages[bucket]
    while page and page.address != address:
        page = page.next
    if not page:
        page = new(vm, Page)
        page.address = address
        page.size = 1 << region.page_shift
        page.narrowest = 8
        if not region.filling:
            page.data = region.data
            page.start = offset
            if offset + page.size > region.end:
                page.size = region.end - offset
        page.next = vm.pages[bucket]
        vm.pages[bucket] = page
    region.recent = page
    return page


def _measure(vm: Machine, warp: Warp, region: Region, first: int, size: int, lanes: int) -> None:
    offsets = all_bits(warp.registers, OFFSETS, 8, vm.scratch)
    for lane in lanes_in(lanes):
        offset = first + offsets[lane]
        if offset < region.touched_start:
            region.touched_start = offset
        if offset + size > region.touched_end:
            region.touched_end = offset + size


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
    if page.marks:
        load_poison(vm, warp, instruction, page, lanes, warp.frame.sites + instruction.site)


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
    first = page.address - (region_number(vm, page.address) << REGION_SHIFT)
    make_up(registers, instruction, filling, OFFSETS, first, missing, blends or missing != lanes)
    if page.narrowest < size:
        offsets = all_bits(registers, OFFSETS, 8, vm.scratch)
        values = all_bits(registers, instruction.result, size, vm.scratch_values)
        for lane in lanes_in(missing):
            written = peek(page.marks, offsets[lane], size)
            vm.scratch_results[lane] = values[lane] & ~written | peek(page.data, offsets[lane], size) & written
        set_bits(registers, instruction.result, size, vm.scratch_results, missing)


def _write(vm: Machine, warp: Warp, instruction: Instruction, region: Region, page: Page, lanes: int) -> None:
    registers = warp.registers
    size = instruction.size
    if region.filling:
        if not page.data:
            page.data = new_bytes(vm, page.size)
            page.marks = new_bytes(vm, page.size)
            region.is_written = True
        if size < page.narrowest:
            page.narrowest = size
        if not vm.changed and not_written(registers, size, page.marks, lanes):
            vm.changed = True
        mark_written(registers, size, page.marks, lanes)
        if instruction.op == ATOMIC:
            scatter(registers, instruction.result, size, page.data, lanes)
    if instruction.op == ATOMIC:
        _update(vm, warp, instruction, page, lanes, region.space == GLOBAL and instruction.access.flushes)
    else:
        if not vm.changed:
            vm.changed = _would_change(vm, warp, instruction, page, lanes)
        scatter(registers, instruction.second, size, page.data, lanes)
    if region.space == GLOBAL:
        if warp.is_poisoned:
            use(vm, warp, instruction.second, lanes, warp.frame.sites + instruction.site)
            use(vm, warp, instruction.third, lanes, warp.frame.sites + instruction.site)
            if instruction.op == ATOMIC and instruction.number != codes.EXCHANGE:
                use(vm, warp, instruction.result, lanes, warp.frame.sites + instruction.site)
    elif instruction.op == STORE or instruction.number == codes.EXCHANGE:
        store_poison(vm, warp, instruction.second, size, page, lanes)
    else:
        store_poison(vm, warp, instruction.result, size, page, lanes)
        if warp.is_poisoned and warp.poison[instruction.second] & lanes:
            store_poison(vm, warp, instruction.second, size, page, warp.poison[instruction.second] & lanes)


def _would_change(vm: Machine, warp: Warp, instruction: Instruction, page: Page, lanes: int) -> bool:
    offsets = all_bits(warp.registers, OFFSETS, 8, vm.scratch)
    values = all_bits(warp.registers, instruction.second, instruction.size, vm.scratch_values)
    differs = False
    for lane in lanes_in(lanes):
        differs = differs or peek(page.data, offsets[lane], instruction.size) != values[lane]
    return differs


def _update(vm: Machine, warp: Warp, instruction: Instruction, page: Page, lanes: int, flushes: bool) -> None:
    """An atomic operation, one lane after another."""
    registers = warp.registers
    size = instruction.size
    offsets = all_bits(registers, OFFSETS, 8, vm.scratch)
    operands = all_bits(registers, instruction.second, size, vm.scratch_values)
    for lane in lanes_in(lanes):
        old = peek(page.data, offsets[lane], size)
        vm.scratch_results[lane] = old
        if flushes:
            updated = _flushed(_updated(warp, instruction, lane, _flushed(old), _flushed(operands[lane])))
        else:
            updated = _updated(warp, instruction, lane, old, operands[lane])
        if updated != old:
            poke(page.data, offsets[lane], size, updated)
            vm.changed = True
    set_bits(registers, instruction.result, size, vm.scratch_results, lanes)


def _flushed(bits: int) -> int:
    """A subnormal float becomes a zero of its sign."""
    return bits if bits & 0x7F800000 else bits & 0x80000000


def _updated(warp: Warp, instruction: Instruction, lane: int, old: int, operand: int) -> int:
    op = instruction.number
    flip = instruction.access.order_flip
    if op == codes.ADD:
        return add_bits(warp.registers, instruction.access.scalar, old, operand)
    if op == codes.EXCHANGE:
        return operand
    if op == codes.COMPARE_EXCHANGE:
        return lane_bits(warp.registers, instruction.third, instruction.size, lane) if old == operand else old
    if op == codes.MIN:
        return operand if operand ^ flip < old ^ flip else old
    if op == codes.MAX:
        return operand if operand ^ flip > old ^ flip else old
    if op == codes.AND:
        return old & operand
    if op == codes.OR:
        return old | operand
    if op == codes.XOR:
        return old ^ operand
    if op == codes.INCREMENT:
        return 0 if old ^ flip >= operand ^ flip else add_bits(warp.registers, instruction.access.scalar, old, 1)
    if old == 0 or old ^ flip > operand ^ flip:
        return operand
    return add_bits(warp.registers, instruction.access.scalar, old, -1)


def _observe(
    vm: Machine, warp: Warp, instruction: Instruction, space: int, page: Page, origin: int, lanes: int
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
        for lane in lanes_in(lanes):
            word = (offsets[lane] - page.start) >> 2
            if instruction.op != STORE:
                acquire(vm, warp, lane, page, word)
            if instruction.op != LOAD:
                publish(vm, warp, lane, page, word, vm.now | place | lane)
    if not manner:
        return
    if vm.is_tracing and space == SHARED:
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
    probe.floor = warp.block.synced if space == SHARED else vm.synced
    probe.offsets = offsets
    probe.register = instruction.result if instruction.op == LOAD else instruction.second
    watch(vm, probe, lanes)
    if is_in_flight:
        launch_writes(vm, probe, lanes, all_bits(registers, instruction.third, 4, vm.scratch_results))
