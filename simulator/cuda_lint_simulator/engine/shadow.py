"""The race shadow: who touched each element, and when.

An access is compared with the planes of its page that it can conflict with, and then stamped in its own. Nothing is
ever cleared, since a barrier makes old stamps harmless. While barriers nest (warp, block, grid), two stamps for each
cell find a race wherever there is one. Writes, and programs with other barriers, keep a chain of stamps instead.
Reads of shared memory are only logged until the first write, since many intervals have none.
"""

from __future__ import annotations

from .codes import BY_THREAD, BY_THREAD_COPY, IN_FLIGHT, RACE, SHARED, SITE_MASK, THREAD_BITS, THREAD_MASK, TICK
from .excuses import is_excused
from .ordering import block_at, knows, switch_at
from .primitives import all_bits, copy_lanes, lanes_in, new, new_ints, new_table
from .reports import fault_key, is_known, is_new, report
from .state import AsyncWrite, Block, Entry, Machine, Manner, Plane, Probe, Read, Warp

# How far an earlier access is from the present one, which is the widest barrier that would order them.
ORDERED = 0
SAME_WARP = 1
OTHER_WARP = 2
OTHER_BLOCK = 3

WARP_BITS = THREAD_MASK & ~31
MAX_CHAIN = 160
MAX_READS = 1 << 15  # that are put off


def watch(vm: Machine, probe: Probe, lanes: int) -> None:
    manner = probe.manner
    if probe.space == SHARED:
        if not manner.writes and is_quiet(vm, probe.warp.block):
            put_off(vm, probe.warp, manner, probe.shift, probe.stamp, probe.offsets, lanes)
            return
        if vm.first_read:
            _catch_up(vm)
    probe.valued = 0
    if manner.has_value:
        _fetch_values(vm, probe)
        probe.valued = lanes
    own = _plane(vm, probe, probe.is_echo)
    seeks_echoes = not manner.writes
    plane = probe.page.planes
    while plane:
        is_recent = plane.newest >= probe.floor or plane.in_flight != 0
        if is_recent and plane is not own and manner.rivals[plane.manner.number] & probe.space:
            suspects = _suspects(probe, plane, lanes)
            if suspects and seeks_echoes:
                seeks_echoes = False
                _fetch_values(vm, probe)
                probe.valued = _echoes(probe, lanes)
            for lane in lanes_in(suspects):
                _check(vm, probe, plane, lane)
        plane = plane.next
    is_own_rival = manner.rivals[manner.number] & probe.space != 0
    if manner.has_value or is_own_rival:
        _stamp_in_chains(vm, probe, own, lanes, is_own_rival)
        return
    if probe.valued:
        _stamp_in_chains(vm, probe, _plane(vm, probe, True), probe.valued, False)
    _stamp(vm, probe, own, lanes & ~probe.valued)


def is_quiet(vm: Machine, block: Block) -> bool:
    """Whether nothing has written the block's shared memory since the last barrier, and only its threads could."""
    if vm.keeps_reads:
        return False
    plane = block.shared.planes
    while plane:
        if plane.manner.writes and (plane.newest >= block.synced or plane.in_flight):
            return False
        plane = plane.next
    return True


def put_off(vm: Machine, warp: Warp, manner: Manner, shift: int, stamp: int, offsets: list[int], lanes: int) -> None:
    """Notes a read without stamping it. If the next barrier comes before any write, it never will be."""
    first = vm.first_read
    if first and (first.stamp < warp.block.synced or first.warp.block is not warp.block or vm.reads == MAX_READS):
        _catch_up(vm)
    read = vm.spare_reads
    if read:
        vm.spare_reads = read.next
    else:
        read = new(vm, Read)
        read.offsets = new_ints(vm, 32)
    read.warp = warp
    read.manner = manner
    read.shift = shift
    read.stamp = stamp
    read.lanes = lanes
    read.next = None
    copy_lanes(read.offsets, offsets)
    if vm.first_read:
        vm.last_read.next = read
    else:
        vm.first_read = read
    vm.last_read = read
    vm.reads += 1


def _catch_up(vm: Machine) -> None:
    probe = vm.late_probe
    read = vm.first_read
    while read and read.stamp >= read.warp.block.synced:
        probe.warp = read.warp
        probe.page = read.warp.block.shared
        probe.manner = read.manner
        probe.space = SHARED
        probe.shift = read.shift
        probe.stamp = read.stamp
        probe.floor = read.warp.block.synced
        probe.offsets = read.offsets
        _stamp(vm, probe, _plane(vm, probe, False), read.lanes)
        read = read.next
    vm.last_read.next = vm.spare_reads
    vm.spare_reads = vm.first_read
    vm.first_read = None
    vm.reads = 0


def _stamp(vm: Machine, probe: Probe, plane: Plane, lanes: int) -> None:
    if vm.syncs_in_part:
        _stamp_in_chains(vm, probe, plane, lanes, False)
    else:
        _stamp_in_pairs(vm, probe, plane, lanes)


def launch_writes(vm: Machine, probe: Probe, lanes: int, groups: list[int]) -> None:
    """Keeps the asynchronous writes that `watch` has just stamped in flight, until `land_writes`."""
    plane = _plane(vm, probe, False)
    for lane in lanes_in(lanes):
        write = vm.spare_writes
        if write:
            vm.spare_writes = write.next
        else:
            write = new(vm, AsyncWrite)
        write.plane = plane
        write.cell = (probe.offsets[lane] - probe.page.start) >> probe.shift
        write.stamp = probe.stamp | lane
        write.group = groups[lane]
        write.next = probe.warp.async_writes
        probe.warp.async_writes = write
        plane.in_flight += 1


def land_writes(vm: Machine, warp: Warp, lanes: int, groups: list[int]) -> None:
    """Gives the present time to each lane's asynchronous writes from the groups below its entry in `groups`."""
    write = warp.async_writes
    warp.async_writes = None
    while write:
        following = write.next
        lane = write.stamp & 31
        if lanes >> lane & 1 and write.group < groups[lane]:
            land(vm, write, vm.now)
        else:
            write.next = warp.async_writes
            warp.async_writes = write
        write = following


def land(vm: Machine, write: AsyncWrite, time: int) -> None:
    """Gives an asynchronous write its time, and takes its record back."""
    write.next = vm.spare_writes
    vm.spare_writes = write
    plane = write.plane
    plane.in_flight -= 1
    plane.newest = vm.now
    landed = time | write.stamp & (TICK - 1)
    if plane.latest[write.cell] == write.stamp:
        plane.latest[write.cell] = landed
    elif plane.chains:
        entry = plane.chains[write.cell]
        while entry:
            if entry.stamp == write.stamp & ~31 and entry.lanes >> (landed & 31) & 1:
                entry.lanes &= ~(1 << (landed & 31))
                _push(vm, plane, write.cell, landed, entry.value)
                return
            entry = entry.next


def _fetch_values(vm: Machine, probe: Probe) -> None:
    if probe.register >= 0:
        probe.values = all_bits(probe.warp.registers, probe.register, 1 << probe.shift, vm.scratch_values)


def _plane(vm: Machine, probe: Probe, is_echo: bool) -> Plane:
    page = probe.page
    plane = page.planes
    while plane:
        if plane.manner is probe.manner and plane.shift == probe.shift and plane.is_echo == is_echo:
            return plane
        plane = plane.next
    plane = new(vm, Plane)
    plane.manner = probe.manner
    plane.shift = probe.shift
    plane.is_echo = is_echo
    plane.latest = new_ints(vm, _cells(probe))
    if is_echo or probe.manner.has_value:
        plane.values = new_ints(vm, _cells(probe))
    plane.next = page.planes
    page.planes = plane
    return plane


def _cells(probe: Probe) -> int:
    return (probe.page.size + 8) >> probe.shift


def _distance(vm: Machine, probe: Probe, lane: int, stamp: int) -> int:
    if stamp < probe.floor:
        return ORDERED
    warp = probe.warp
    block = warp.block
    if probe.is_wide:
        if stamp < block.resumed and (stamp < block.started or block_at(vm, stamp) != block.number):
            return OTHER_BLOCK
        if stamp < block.synced:
            return ORDERED
    apart = (stamp ^ (probe.stamp | lane)) & THREAD_MASK
    if apart >= 32:
        return OTHER_WARP
    return SAME_WARP if (apart and stamp >= warp.synced) or stamp >= IN_FLIGHT else ORDERED


def _suspects(probe: Probe, plane: Plane, lanes: int) -> int:
    """The lanes that need a closer look."""
    if plane.shift < probe.shift:
        return lanes
    latest = plane.latest
    offsets = probe.offsets
    start = probe.page.start
    shift = plane.shift
    floor = probe.floor
    suspects = 0
    for lane in lanes_in(lanes):
        if latest[(offsets[lane] - start) >> shift] >= floor:
            suspects |= 1 << lane
    return suspects


def _echoes(probe: Probe, lanes: int) -> int:
    """The lanes that read back what they wrote since the block's last barrier. Writes of that value cannot matter."""
    echoes = 0
    plane = probe.page.planes
    while plane:
        if plane.manner.has_value and plane.shift == probe.shift:
            for lane in lanes_in(lanes):
                if _wrote(probe, plane, lane):
                    echoes |= 1 << lane
        plane = plane.next
    return echoes


def _wrote(probe: Probe, plane: Plane, lane: int) -> bool:
    cell = (probe.offsets[lane] - probe.page.start) >> plane.shift
    block = probe.warp.block
    since = block.synced if not probe.is_wide or block.synced > block.resumed else block.resumed
    thread = (probe.stamp | lane) & THREAD_MASK
    stamp = plane.latest[cell]
    if stamp < since:
        return False
    if stamp & THREAD_MASK == thread:
        return stamp < IN_FLIGHT and plane.values[cell] == probe.values[lane]
    if plane.chains:
        entry = plane.chains[cell]
        while entry:
            if entry.stamp & THREAD_MASK == thread - lane and entry.lanes >> lane & 1:
                return since <= entry.stamp < IN_FLIGHT and entry.value == probe.values[lane]
            entry = entry.next
    return False


def _check(vm: Machine, probe: Probe, plane: Plane, lane: int) -> None:
    offset = probe.offsets[lane] - probe.page.start
    for cell in range(offset >> plane.shift, ((offset + (1 << probe.shift) - 1) >> plane.shift) + 1):
        stamp = plane.latest[cell]
        if stamp < probe.floor:
            continue
        if not plane.values or not _is_same_value(probe, plane, lane, cell, plane.values[cell]):
            _compare(vm, probe, plane, lane, cell, stamp)
        if plane.others:
            _compare(vm, probe, plane, lane, cell, plane.others[cell])
        elif plane.chains:
            entry = plane.chains[cell]
            while entry:
                if not plane.values or not _is_same_value(probe, plane, lane, cell, entry.value):
                    for other in lanes_in(entry.lanes):
                        if _compare(vm, probe, plane, lane, cell, entry.stamp | other):
                            break
                entry = entry.next


def _is_same_value(probe: Probe, plane: Plane, lane: int, cell: int, value: int) -> bool:
    if not probe.valued >> lane & 1:
        return False
    own = probe.values[lane]
    if plane.shift == probe.shift:
        return own == value
    ahead = probe.offsets[lane] - probe.page.start - (cell << plane.shift)
    if plane.shift > probe.shift:
        return (value >> 8 * ahead) & ((1 << (8 << probe.shift)) - 1) == own
    return (own >> -8 * ahead) & ((1 << (8 << plane.shift)) - 1) == value


def _compare(vm: Machine, probe: Probe, plane: Plane, lane: int, cell: int, stamp: int) -> bool:
    """Reports a race with the stamped access, and says whether there is one."""
    distance = _distance(vm, probe, lane, stamp)
    if distance == ORDERED:
        return False
    is_lockstep = vm.is_lockstep and distance == SAME_WARP and probe.space == SHARED and stamp < vm.now
    if is_lockstep and probe.manner.is_volatile and plane.manner.is_volatile:
        return False
    if is_excused(vm, probe, plane.manner, lane, stamp, distance == OTHER_BLOCK):
        return False
    site = probe.stamp >> THREAD_BITS & SITE_MASK
    other_site = stamp >> THREAD_BITS & SITE_MASK
    own = site * 2 + probe.manner.writes
    other = other_site * 2 + plane.manner.writes
    first = own if own < other else other
    is_silent = probe.is_echo and not plane.manner.writes if probe.manner.writes else plane.is_echo
    detail = (own + other - first) << 6 | is_silent << 5 | (first & 1) << 4 | distance << 2 | probe.space
    key = fault_key(RACE, first >> 1, detail)
    if is_known(vm, key):
        return True
    if knows(vm, probe.warp, lane, stamp):
        return False
    is_new(vm, key)
    race = report(vm, RACE, probe.warp, lane, site)
    race.writes = probe.manner.writes
    race.is_silent = is_silent
    race.other_agent = BY_THREAD_COPY if stamp >= IN_FLIGHT else BY_THREAD
    race.other_site = other_site
    race.other_block = vm.ranks[switch_at(vm, stamp)]
    race.other_thread = stamp & THREAD_MASK
    race.other_writes = plane.manner.writes
    is_narrower = plane.shift < probe.shift
    race.pointer = probe.origin + (probe.page.start + (cell << plane.shift) if is_narrower else probe.offsets[lane])
    race.size = 1 << (plane.shift if is_narrower else probe.shift)
    return True


def _stamp_in_pairs(vm: Machine, probe: Probe, plane: Plane, lanes: int) -> None:
    plane.newest = vm.now
    latest = plane.latest
    others = plane.others
    offsets = probe.offsets
    start = probe.page.start
    shift = probe.shift
    floor = probe.floor
    stamp = probe.stamp
    is_shared = not probe.is_wide
    settled = -1
    for lane in lanes_in(lanes):
        cell = (offsets[lane] - start) >> shift
        if cell == settled:
            continue
        old = latest[cell]
        latest[cell] = stamp | lane
        if old < floor:
            continue
        if old ^ stamp < 32 and old & 31 != lane:
            settled = cell  # two lanes of this warp are on record, and a third would add nothing
        if is_shared and others:
            # The common cases, where one of the two is in another warp, which is as far as shared memory goes.
            if (old ^ stamp) & WARP_BITS:
                others[cell] = old
                continue
            if (others[cell] ^ stamp) & WARP_BITS and others[cell] >= floor:
                continue
        distance = _distance(vm, probe, lane, old)
        if distance != ORDERED:
            if not others:
                others = plane.others = new_ints(vm, _cells(probe))
            if distance >= _distance(vm, probe, lane, others[cell]):
                others[cell] = old


def _stamp_in_chains(vm: Machine, probe: Probe, plane: Plane, lanes: int, is_own_rival: bool) -> None:
    plane.newest = vm.now
    latest = plane.latest
    values = plane.values
    offsets = probe.offsets
    start = probe.page.start
    shift = probe.shift
    for lane in lanes_in(lanes):
        cell = (offsets[lane] - start) >> shift
        if latest[cell] >= probe.floor:
            if is_own_rival:
                _check(vm, probe, plane, lane)
            _displace(vm, probe, plane, lane, cell)
        latest[cell] = probe.stamp | lane
        if values:
            values[cell] = probe.values[lane]


def _displace(vm: Machine, probe: Probe, plane: Plane, lane: int, cell: int) -> None:
    """Moves the cell's latest stamp to its chain, and drops from the chain what the new stamp makes needless."""
    old = plane.latest[cell]
    old_value = plane.values[cell] if plane.values else 0
    value = probe.values[lane] if plane.values else 0
    if not _is_worth_keeping(vm, probe, plane, lane, old, old_value == value):
        return
    if not plane.chains:
        plane.chains = new_table(vm, Entry, _cells(probe))
    head = plane.chains[cell]
    if head and head.stamp == old & ~31 and head.value == old_value:
        head.lanes |= 1 << (old & 31)
        return
    head = _push(vm, plane, cell, old, old_value)
    superseded = 1 << lane
    samples = 0  # how many have been kept at each distance, in 8 bits each
    length = 0
    before = head
    entry: Entry | None = head
    while entry:
        stamp = entry.stamp | (lane ^ 1)  # stands for any of its lanes but this one
        distance = _distance(vm, probe, lane, stamp)
        if distance != OTHER_BLOCK and (stamp ^ probe.stamp) & THREAD_MASK < 32:
            entry.lanes &= ~superseded
            superseded |= entry.lanes
        is_kept = entry.lanes != 0 and length < MAX_CHAIN
        is_kept = is_kept and _is_worth_keeping(vm, probe, plane, lane, stamp, entry.value == value)
        if is_kept and (distance == OTHER_BLOCK or entry.value != value):
            is_kept = samples >> 8 * distance & 0xFF < vm.chain_samples
            samples += 1 << 8 * distance
        if is_kept or entry is head:
            length += 1
            before = entry
        else:
            before.next = entry.next
            entry.next = vm.spare_entries
            vm.spare_entries = entry
        entry = before.next


def _is_worth_keeping(vm: Machine, probe: Probe, plane: Plane, lane: int, stamp: int, is_same_value: bool) -> bool:
    if _distance(vm, probe, lane, stamp) != ORDERED:
        return True
    # A warp barrier does not end another lane's claim to an echo.
    is_other_lane = (stamp ^ (probe.stamp | lane)) & THREAD_MASK != 0
    return plane.manner.has_value and is_same_value and is_other_lane and stamp >= probe.warp.block.synced


def _push(vm: Machine, plane: Plane, cell: int, stamp: int, value: int) -> Entry:
    entry = vm.spare_entries
    if entry:
        vm.spare_entries = entry.next
    else:
        entry = new(vm, Entry)
    entry.stamp = stamp & ~31
    entry.lanes = 1 << (stamp & 31)
    entry.value = value
    entry.next = plane.chains[cell]
    plane.chains[cell] = entry
    return entry
