"""Describes faults at barriers with phases: who waits, for what count, and who has come."""

from __future__ import annotations

from cuda_lint_ir.faults import FaultKind

from ..bytecode.async_effects import FIRST_WARPGROUP_BARRIER
from ..engine import codes
from ..engine.async_state import Gate
from ..engine.gates import WHOLE_BLOCK
from ..engine.primitives import lanes_in
from ..engine.state import Block, Report
from ..results import Actor, Barrier, BarrierKind, BarrierName, Fault, Hazard, Party, Standing, Wait
from .execution import Execution
from .parties import groups_in, parties_in, resident_blocks
from .places import place_at

_MISUSES = {
    codes.NOT_INITIALIZED: Hazard.NOT_INITIALIZED,
    codes.UNORDERED_INIT: Hazard.UNORDERED_INIT,
    codes.BAD_COUNT: Hazard.BAD_COUNT,
    codes.COUNTS_DIFFER: Hazard.COUNTS_DIFFER,
    codes.TOO_MANY_ARRIVALS: Hazard.TOO_MANY_ARRIVALS,
    codes.EARLY_ARRIVAL: Hazard.EARLY_ARRIVAL,
}


def barrier_name(execution: Execution, name: int) -> BarrierName:
    """From a gate's name, which tells its kind too."""
    if name in (-codes.CLUSTER_GATE, -codes.GRID_GATE):
        return BarrierName(BarrierKind.CLUSTER if name == -codes.CLUSTER_GATE else BarrierKind.GRID)
    if not 0 <= name < 2 * FIRST_WARPGROUP_BARRIER:
        return BarrierName(BarrierKind.MBARRIER, place=place_at(execution, name, 8))
    is_named = name < FIRST_WARPGROUP_BARRIER
    return BarrierName(BarrierKind.NAMED if is_named else BarrierKind.WARPGROUP, name % FIRST_WARPGROUP_BARRIER)


def misuse(execution: Execution, report: Report, actor: Actor) -> Fault:
    unpaired = Hazard.ARRIVES_TWICE if report.writes else Hazard.WAITS_UNARRIVED
    init = None
    if report.other_site >= 0:
        init = Actor(execution.site(report.other_site), execution.thread(report.other_block, report.other_thread))
    barrier = Barrier(barrier_name(execution, report.pointer), report.number, report.size, init=init)
    hazard = _MISUSES.get(report.kind, unpaired)
    return Fault(
        FaultKind.BARRIER_MISUSE, (actor,), barrier.name.place, hazard=hazard, number=report.number, barrier=barrier
    )


def hang(execution: Execution) -> Fault | None:
    """None where threads spin on memory, which is then the likelier cause, or where none waits at such a barrier."""
    vm = execution.vm
    resident = sorted(resident_blocks(vm), key=lambda block: block.number)
    states = {block.number: {group.state for _, group in groups_in(vm, block)} for block in resident}
    waiting = [block for block in resident if codes.AT_GATE in states[block.number]]
    if not waiting or any(codes.ASLEEP in each for each in states.values()):
        return None
    blocks = [block for block in resident if block.cluster.number == waiting[0].cluster.number]
    waits = sorted((wait for block in blocks for wait in _waits(execution, block)), key=_innocence)
    party, barrier = waits[0]
    launch = execution.plan.inputs.launch
    block = next(block for block in blocks if launch.grid.position(block.rank) == party.block)
    actor = Actor(party.site, execution.thread(block.rank, party.ranks[0]))
    return Fault(
        FaultKind.BARRIER_MISUSE,
        (actor,),
        barrier.name.place,
        tuple(
            each
            for other in (block, *(other for other in blocks if other is not block))
            for each in parties_in(execution, other)
        ),
        hazard=Hazard.NEVER_COMPLETES,
        barrier=barrier,
        waits=tuple(waits),
    )


def _innocence(wait: Wait) -> tuple[bool, bool, bool]:
    """Lowest for a phase that lacks only bytes, then for one that some have come to: others wait because of those."""
    barrier = wait.barrier
    is_wide = barrier.name.kind in (BarrierKind.CLUSTER, BarrierKind.GRID)
    return is_wide, barrier.expected_bytes == barrier.delivered_bytes, not barrier.arrived


def _waits(execution: Execution, block: Block) -> list[Wait]:
    found: dict[tuple[int, int], tuple[Gate, list[int]]] = {}
    for warp, group in groups_in(execution.vm, block):
        if group.state == codes.AT_GATE:
            ranks = found.setdefault((group.site, group.gate.name), (group.gate, []))[1]
            ranks += (32 * warp.number + lane for lane in lanes_in(group.lanes))
    position = execution.plan.inputs.launch.grid.position(block.rank)
    return [
        Wait(Party(Standing.WAITING, execution.site(site), position, tuple(sorted(ranks))), _barrier(execution, gate))
        for (site, _), (gate, ranks) in found.items()
    ]


def _barrier(execution: Execution, gate: Gate) -> Barrier:
    def actor(stamp: int, block: int) -> Actor | None:
        site = execution.site(stamp >> codes.THREAD_BITS & codes.SITE_MASK)
        return Actor(site, execution.thread(block, stamp & codes.THREAD_MASK)) if stamp else None

    vm = execution.vm
    return Barrier(
        barrier_name(execution, gate.name),
        gate.phase,
        32 * vm.warp_count if gate.expected == WHOLE_BLOCK else gate.expected,
        gate.arrived,
        gate.expected_bytes,
        gate.delivered_bytes,
        actor(gate.init_stamp, gate.init_block),
        actor(gate.arrival_stamp, gate.arrival_block),
        execution.site(gate.bytes_site - 1),
        tuple(32 * warp + lane for warp in range(vm.warp_count) for lane in lanes_in(gate.arrivers[warp])),
    )
