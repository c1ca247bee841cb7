"""Turns the engine's reports into faults, while the machine still stands where it made them."""

from __future__ import annotations

from itertools import islice

from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.launch import BufferState
from cuda_lint_ir.structs import replace

from ..bytecode.address_space import Area
from ..engine import codes
from ..engine.primitives import lanes_in
from ..engine.state import Block, Report
from ..results import Actor, Agent, Fault, Hazard, MaskProblem, Overflow, Place
from . import barriers
from .execution import Execution
from .parties import groups_in, parties_in, resident_blocks
from .places import area_at, place_at, shared_place

MAX_BLOCKS_LISTED = 8  # in one fault, of the hundreds that may be resident

_MASK_PROBLEMS = {
    codes.CALLER_NOT_IN_MASK: MaskProblem.CALLER_NOT_IN_MASK,
    codes.MASKS_DIFFER: MaskProblem.MASKS_DIFFER,
    codes.LANES_NEVER_CALL: MaskProblem.LANES_NEVER_CALL,
    codes.BAD_SOURCE_LANE: MaskProblem.BAD_SOURCE_LANE,
}
_FATAL = {
    codes.ASSERTION: FaultKind.ASSERTION,
    codes.TRAP: FaultKind.TRAP,
    codes.STACK_OVERFLOW: FaultKind.STACK_OVERFLOW,
    codes.BAD_CALL: FaultKind.BAD_CALL,
}
_HAZARDS = {
    codes.NO_PRODUCT_FENCE: (FaultKind.ASYNC_RACE, Hazard.NO_PRODUCT_FENCE),
    codes.BAD_SIZE: (FaultKind.MISALIGNED, Hazard.BAD_SIZE),
    codes.NOT_STARTED: (FaultKind.CLUSTER_LIFETIME, Hazard.NOT_STARTED),
    codes.MAY_HAVE_EXITED: (FaultKind.CLUSTER_LIFETIME, Hazard.MAY_HAVE_EXITED),
    codes.NO_SUCH_BLOCK: (FaultKind.CLUSTER_LIFETIME, Hazard.NO_SUCH_BLOCK),
}
_OUT_OF_BOUNDS = {codes.SHARED: FaultKind.SHARED_OUT_OF_BOUNDS, codes.LOCAL: FaultKind.LOCAL_OUT_OF_BOUNDS}


def describe(execution: Execution, report: Report) -> Fault:
    kind = report.kind
    actor = Actor(
        execution.site(report.site), execution.thread(report.block, report.thread), report.writes, Agent(report.agent)
    )
    if kind in _FATAL:
        return Fault(_FATAL[kind], (actor,))
    if kind in _MASK_PROBLEMS:
        return _mask_fault(execution, report, actor)
    if kind == codes.UNINITIALIZED:
        place = shared_place(execution, report.number, report.size)
        return Fault(FaultKind.SHARED_UNINITIALIZED, (actor, _other(execution, report)), place)
    if kind in (codes.ENDLESS_WAIT, codes.GATE_MISSED) and (hang := barriers.hang(execution)):
        return _with_block_counts(execution, hang)
    if kind == codes.ENDLESS_WAIT:
        return _endless_wait(execution)
    if codes.NOT_INITIALIZED <= kind <= codes.UNPAIRED:
        return barriers.misuse(execution, report, actor)
    if kind == codes.OVERFLOW:
        node = execution.bytecode.checked_operations[actor.site[-1]]
        overflow = Overflow(node.op, node.type, node.type.wrap(report.pointer), node.type.wrap(report.number))
        return Fault(FaultKind.INDEX_OVERFLOW, (actor,), overflow=overflow)
    if report.stuck:
        return _missing_arrival(execution, report, report.stuck)
    area, place = area_at(execution, report.pointer), place_at(execution, report.pointer, report.size)
    if kind in (codes.RACE, codes.ASYNC_RACE, codes.NO_PROXY_FENCE):
        return _race(report, _other(execution, report), actor, area, place)
    if kind in _HAZARDS:
        owner = replace(actor, site=(), thread=execution.thread(report.other_block, 0))
        actors = (actor, owner) if kind in (codes.NOT_STARTED, codes.MAY_HAVE_EXITED) else (actor,)
        return Fault(_HAZARDS[kind][0], actors, place, hazard=_HAZARDS[kind][1], number=report.number)
    if kind in (codes.MISALIGNED, codes.BAD_ALIGNMENT, codes.BAD_PITCH):
        return Fault(FaultKind.MISALIGNED, (actor,), place, pitch=report.number if kind == codes.BAD_PITCH else None)
    if kind == codes.GLOBAL_UNINITIALIZED:
        return Fault(FaultKind.GLOBAL_UNINITIALIZED, (actor, _other(execution, report)), place)
    if place.state in (BufferState.HOST, BufferState.FREED) or abs(report.pointer) < codes.REGION_REACH:
        return Fault(FaultKind.INVALID_POINTER, (actor,), place)
    if area.region.space == codes.LOCAL and area.shape is None:
        return Fault(FaultKind.STACK_OVERFLOW, (actor,))
    return Fault(_OUT_OF_BOUNDS.get(area.region.space, FaultKind.GLOBAL_OUT_OF_BOUNDS), (actor,), place)


def _race(report: Report, earlier: Actor, later: Actor, area: Area, place: Place) -> Fault:
    """A race with another thread's `cp.async` is a plain one, as that thread could have waited and met this one."""
    is_plain = {earlier.agent, later.agent} <= {Agent.THREAD, Agent.THREAD_COPY} and earlier.thread != later.thread
    if is_plain:
        return Fault(
            FaultKind.SHARED_RACE if area.region.space == codes.SHARED else FaultKind.GLOBAL_RACE,
            (earlier, later),
            place,
        )
    hazard = Hazard.NO_PROXY_FENCE if report.kind == codes.NO_PROXY_FENCE else Hazard.IN_FLIGHT
    return Fault(FaultKind.ASYNC_RACE, (earlier, later), place, hazard=hazard)


def _other(execution: Execution, report: Report) -> Actor:
    thread = execution.thread(report.other_block, report.other_thread)
    return Actor(execution.site(report.other_site), thread, report.other_writes, Agent(report.other_agent))


def _mask_fault(execution: Execution, report: Report, caller: Actor) -> Fault:
    fault = Fault(FaultKind.WARP_MASK, (caller,), mask_problem=_MASK_PROBLEMS[report.kind])
    if report.kind == codes.BAD_SOURCE_LANE:
        return replace(fault, actors=(caller, _other(execution, report)), source_lane=report.number)
    if report.kind == codes.MASKS_DIFFER:
        other = Actor(caller.site, execution.thread(report.block, report.other_thread))
        fault = replace(fault, actors=(caller, other))
    elif report.stuck:
        fault = replace(fault, parties=parties_in(execution, report.stuck, report.site, report.thread // 32))
    return replace(fault, mask=report.number)


def _missing_arrival(execution: Execution, report: Report, block: Block) -> Fault:
    is_tile = report.kind == codes.TILE_MISSED
    parties = parties_in(execution, block, report.site, report.thread // 32 if is_tile else None)
    actor = Actor(parties[0].site, execution.thread(block.rank, report.thread if is_tile else parties[0].ranks[0]))
    fault = Fault(FaultKind.MISSING_ARRIVAL, (actor,), parties=parties, mask=report.number if is_tile else None)
    if report.kind != codes.GRID_MISSED:
        return fault
    others = (other for other in resident_blocks(execution.vm) if other.number != block.number)
    parties += tuple(party for other in islice(others, MAX_BLOCKS_LISTED - 1) for party in parties_in(execution, other))
    return _with_block_counts(execution, replace(fault, parties=parties))


def _endless_wait(execution: Execution) -> Fault:
    vm = execution.vm
    blocks = sorted(resident_blocks(vm), key=lambda block: block.number)
    parties = tuple(party for block in blocks[:MAX_BLOCKS_LISTED] for party in parties_in(execution, block))
    fault = Fault(FaultKind.DEADLOCK, (), parties=parties)
    for warp, group in (pair for block in blocks for pair in groups_in(vm, block)):
        if group.state in (codes.ASLEEP, codes.READY) and warp.polled_site >= 0:
            thread = execution.thread(warp.block.rank, 32 * warp.number + lanes_in(group.lanes)[0])
            area, place = area_at(execution, warp.polled_address), place_at(execution, warp.polled_address, 1)
            is_for_block = area.region.space == codes.GLOBAL and vm.started < execution.plan.inputs.launch.grid.volume
            kind = FaultKind.CROSS_BLOCK_WAIT if is_for_block else FaultKind.DEADLOCK
            fault = Fault(kind, (Actor(execution.site(warp.polled_site), thread),), place, parties)
            break
    return _with_block_counts(execution, fault)


def _with_block_counts(execution: Execution, fault: Fault) -> Fault:
    vm = execution.vm
    waiting, not_started = vm.started - vm.finished, execution.plan.inputs.launch.grid.volume - vm.started
    return replace(fault, blocks_waiting=waiting, blocks_finished=vm.finished, blocks_not_started=not_started)
