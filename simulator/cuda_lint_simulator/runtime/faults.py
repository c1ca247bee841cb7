"""Turns the engine's reports into faults, while the machine still stands where it made them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from cuda_lint_ir.launch import BufferState
from cuda_lint_ir.shapes import ArrayShape

from ..bytecode.address_space import Area
from ..engine import codes
from ..engine.pointers import region_number
from ..engine.primitives import lanes_in
from ..engine.state import Block, Group, Machine, Report, Warp
from ..results import Actor, Fault, Kind, MaskProblem, Overflow, Party, Place, Standing
from .execution import Execution

MAX_BLOCKS_LISTED = 8

_MASK_PROBLEMS = {
    codes.CALLER_NOT_IN_MASK: MaskProblem.CALLER_NOT_IN_MASK,
    codes.MASKS_DIFFER: MaskProblem.MASKS_DIFFER,
    codes.LANES_NEVER_CALL: MaskProblem.LANES_NEVER_CALL,
    codes.BAD_SOURCE_LANE: MaskProblem.BAD_SOURCE_LANE,
}
_FATAL = {
    codes.ASSERTION: Kind.ASSERTION,
    codes.TRAP: Kind.TRAP,
    codes.STACK_OVERFLOW: Kind.STACK_OVERFLOW,
    codes.BAD_CALL: Kind.BAD_CALL,
}
_OUT_OF_BOUNDS = {codes.SHARED: Kind.SHARED_OUT_OF_BOUNDS, codes.LOCAL: Kind.LOCAL_OUT_OF_BOUNDS}


def describe(execution: Execution, report: Report) -> Fault:
    kind = report.kind
    actor = Actor(execution.site(report.site), execution.thread(report.block, report.thread), report.writes)
    if kind in _FATAL:
        return Fault(_FATAL[kind], (actor,))
    if kind in _MASK_PROBLEMS:
        return _mask_fault(execution, report, actor)
    if kind == codes.UNINITIALIZED:
        place = shared_place(execution, report.number, report.size)
        return Fault(Kind.SHARED_UNINITIALIZED, (actor, _other(execution, report)), place)
    if kind == codes.ENDLESS_WAIT:
        return _endless_wait(execution)
    if kind == codes.OVERFLOW:
        node = execution.bytecode.checked_operations[actor.site[-1]]
        overflow = Overflow(node.op, node.type, node.type.wrap(report.pointer), node.type.wrap(report.number))
        return Fault(Kind.INDEX_OVERFLOW, (actor,), overflow=overflow)
    if report.stuck:
        return _missing_arrival(execution, report, report.stuck)
    area, place = _place(execution, report.pointer, report.size)
    if kind == codes.RACE:
        race = Kind.SHARED_RACE if area.region.space == codes.SHARED else Kind.GLOBAL_RACE
        return Fault(race, (_other(execution, report), actor), place)
    if kind in (codes.MISALIGNED, codes.BAD_ALIGNMENT, codes.BAD_PITCH):
        return Fault(Kind.MISALIGNED, (actor,), place, pitch=report.number if kind == codes.BAD_PITCH else None)
    if kind == codes.GLOBAL_UNINITIALIZED:
        return Fault(Kind.GLOBAL_UNINITIALIZED, (actor, _other(execution, report)), place)
    if area.state in (BufferState.HOST, BufferState.FREED) or abs(report.pointer) < codes.REGION_REACH:
        return Fault(Kind.INVALID_POINTER, (actor,), place)
    if area.region.space == codes.LOCAL and area.shape is None:
        return Fault(Kind.STACK_OVERFLOW, (actor,))
    return Fault(_OUT_OF_BOUNDS.get(area.region.space, Kind.GLOBAL_OUT_OF_BOUNDS), (actor,), place)


def shared_place(execution: Execution, offset: int, size: int) -> Place:
    """The place at an offset in a block's shared memory."""
    space = execution.bytecode.space
    areas = [*space.static_shared, *filter(None, [space.dynamic_shared])]
    area = next(area for area in reversed(areas) if area.region.base <= offset and area.region.end)
    return _place_in(area, offset - area.region.base, size)


def _other(execution: Execution, report: Report) -> Actor:
    thread = execution.thread(report.other_block, report.other_thread)
    return Actor(execution.site(report.other_site), thread, report.other_writes)


def _place(execution: Execution, pointer: int, size: int) -> tuple[Area, Place]:
    number = region_number(execution.vm, pointer)
    area = execution.bytecode.space.areas[number]
    if not number:
        return area, Place("", pointer, size)
    return area, _place_in(area, pointer - (number << codes.REGION_SHIFT), size)


def _place_in(area: Area, offset: int, size: int) -> Place:
    region, shape = area.region, area.shape
    if shape and region.space not in (codes.SHARED, codes.LOCAL) and not area.variable:
        shape = ArrayShape(shape, 0)
    limit = None if region.is_open or region.end == codes.REGION_REACH else region.end
    return Place(area.name, offset, size, limit, shape, area.variable, area.state)


def _mask_fault(execution: Execution, report: Report, caller: Actor) -> Fault:
    fault = Fault(Kind.WARP_MASK, (caller,), mask_problem=_MASK_PROBLEMS[report.kind])
    if report.kind == codes.BAD_SOURCE_LANE:
        return fault._replace(actors=(caller, _other(execution, report)), source_lane=report.number)
    if report.kind == codes.MASKS_DIFFER:
        other = Actor(caller.site, execution.thread(report.block, report.other_thread))
        fault = fault._replace(actors=(caller, other))
    elif report.stuck:
        fault = fault._replace(parties=_parties(execution, report.stuck, report.site, report.thread // 32))
    return fault._replace(mask=report.number)


def _missing_arrival(execution: Execution, report: Report, block: Block) -> Fault:
    is_tile = report.kind == codes.TILE_MISSED
    parties = _parties(execution, block, report.site, report.thread // 32 if is_tile else None)
    actor = Actor(parties[0].site, execution.thread(block.rank, report.thread if is_tile else parties[0].ranks[0]))
    fault = Fault(Kind.MISSING_ARRIVAL, (actor,), parties=parties, mask=report.number if is_tile else None)
    if report.kind != codes.GRID_MISSED:
        return fault
    others = (other for other in _resident(execution.vm) if other.number != block.number)
    parties += tuple(party for other in islice(others, MAX_BLOCKS_LISTED - 1) for party in _parties(execution, other))
    return _with_block_counts(execution, fault._replace(parties=parties))


def _endless_wait(execution: Execution) -> Fault:
    vm = execution.vm
    blocks = sorted(_resident(vm), key=lambda block: block.number)
    parties = tuple(party for block in blocks[:MAX_BLOCKS_LISTED] for party in _parties(execution, block))
    fault = Fault(Kind.DEADLOCK, (), parties=parties)
    for warp, group in (pair for block in blocks for pair in _groups(vm, block)):
        if group.state in (codes.ASLEEP, codes.READY) and warp.polled_site >= 0:
            thread = execution.thread(warp.block.rank, 32 * warp.number + lanes_in(group.lanes)[0])
            area, place = _place(execution, warp.polled_address, 1)
            is_for_block = area.region.space == codes.GLOBAL and vm.started < execution.plan.inputs.launch.grid.volume
            kind = Kind.CROSS_BLOCK_WAIT if is_for_block else Kind.DEADLOCK
            fault = Fault(kind, (Actor(execution.site(warp.polled_site), thread),), place, parties)
            break
    return _with_block_counts(execution, fault)


def _with_block_counts(execution: Execution, fault: Fault) -> Fault:
    vm = execution.vm
    waiting, not_started = vm.started - vm.finished, execution.plan.inputs.launch.grid.volume - vm.started
    return fault._replace(blocks_waiting=waiting, blocks_finished=vm.finished, blocks_not_started=not_started)


def _resident(vm: Machine) -> Iterator[Block]:
    """At the end of a round."""
    block = vm.later
    while block:
        yield block
        block = block.next


def _groups(vm: Machine, block: Block) -> Iterator[tuple[Warp, Group]]:
    for index in range(vm.warp_count):
        warp = block.warps[index]
        for head in (warp.waiting, warp.ready, warp.exited):
            group = head.next
            while group:
                yield warp, group
                group = group.next


def _parties(
    execution: Execution, block: Block, first_site: int = -1, only_warp: int | None = None
) -> tuple[Party, ...]:
    ranks: dict[tuple[Standing, int, int, int], list[int]] = {}
    for warp, group in _groups(execution.vm, block):
        if only_warp in (None, warp.number):
            ranks.setdefault(_standing(execution, group), []).extend(
                32 * warp.number + lane for lane in lanes_in(group.lanes)
            )
    position = execution.plan.inputs.launch.grid.position(block.rank)
    order = sorted(ranks, key=lambda key: (key[:2] != (Standing.WAITING, first_site), min(ranks[key])))
    return tuple(Party(key[0], execution.site(key[1]), position, tuple(sorted(ranks[key]))) for key in order)


def _standing(execution: Execution, group: Group) -> tuple[Standing, int, int, int]:
    """With the site, and what else tells two parties apart."""
    if group.state == codes.EXITED:
        is_at_end = execution.bytecode.code[group.pc - 1].number
        return Standing.ENDED if is_at_end else Standing.RETURNED, group.site, 0, 0
    if group.state == codes.READY:
        return Standing.RUNNING, -1, 0, 0
    if group.state == codes.ASLEEP:
        return Standing.SPINNING, group.site, 0, 0
    return Standing.WAITING, group.site, group.pc, group.key
