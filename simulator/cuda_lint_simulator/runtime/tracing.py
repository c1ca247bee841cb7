"""Turns what the engine recorded for a trace into plain records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..engine import codes
from ..engine.state import History, Report
from ..results import Actor, BarrierEvent, Happening, LineCounts, Scene, Stay, Timeline, Touch, Trace, WarpTurn, WordUse
from .barriers import barrier_name
from .execution import Execution
from .places import shared_place


class Moment(NamedTuple):
    report: Report
    barriers: int  # that its block had passed


def moment_of(report: Report) -> Moment:
    """While the machine still stands where it made the report."""
    return Moment(report, report.history.barriers if report.history else 0)


def collect_trace(execution: Execution, moments: Sequence[Moment]) -> Trace:
    """`moments` has one for each of the run's faults."""
    vm, grid = execution.vm, execution.plan.inputs.launch.grid
    rows = _rows(vm.stays, min(vm.started, codes.MAX_STAYS), codes.STAY_FIELDS)
    stays = tuple(Stay(grid.position(rank), sm, started, ended or None) for rank, sm, started, ended in rows)
    scenes = {
        place: Scene(_timeline(execution, report.history), barriers, tuple(_words(execution, report)), report.events)
        for place, (report, barriers) in enumerate(moments)
        if report.history
    }
    first_block = _timeline(execution, vm.first_history) if vm.first_history else None
    return Trace(stays, vm.started - len(stays), first_block, scenes, tuple(_lines(execution)))


def _rows(table: list[int], count: int, width: int) -> list[list[int]]:
    flat = table[: count * width] if count else []
    return [flat[start : start + width] for start in range(0, len(flat), width)]


def _timeline(execution: Execution, history: History) -> Timeline:
    partitions = execution.plan.device.partitions
    rows = _rows(history.turns, min(history.turn_count, codes.MAX_TURNS), codes.TURN_FIELDS)
    turns = tuple(WarpTurn(barriers, warp, warp % partitions, steps) for barriers, warp, steps in rows)
    rows = _rows(history.events, min(history.event_count, codes.MAX_EVENTS), codes.EVENT_FIELDS)
    names = {name: barrier_name(execution, name) for name in {row[2] for row in rows}}
    events = tuple(
        BarrierEvent(Happening(event), warp if warp >= 0 else None, names[name], phase, execution.site(site))
        for event, warp, name, phase, site in rows
    )
    block = execution.plan.inputs.launch.grid.position(history.rank)
    return Timeline(block, turns, history.turn_count - len(turns), events, history.event_count - len(events))


def _words(execution: Execution, report: Report) -> Iterator[WordUse]:
    def touch(stamp: int, warps: int, accesses: int, writes: bool) -> Touch | None:
        if stamp < since:
            return None
        site = execution.site(stamp >> codes.THREAD_BITS & codes.SITE_MASK)
        return Touch(Actor(site, execution.thread(block, stamp & codes.THREAD_MASK), writes), warps, accesses)

    since, block = report.since, report.block
    for word, row in enumerate(_rows(report.touches, execution.vm.shared_size >> 2, 2 * codes.TOUCH_FIELDS)):
        reads, writes = touch(row[0], row[1], row[2], False), touch(row[3], row[4], row[5], True)
        if reads or writes:
            yield WordUse(shared_place(execution, 4 * word, 4), reads, writes)


def _lines(execution: Execution) -> list[LineCounts]:
    lines = []
    for place, (source, line) in enumerate(execution.bytecode.tallies):
        tally = execution.vm.tallies[place]
        memory = tally.shared_requests, tally.bank_conflicts, tally.global_requests, tally.sectors
        if tally.runs or any(memory):
            lines.append(LineCounts(source, line, tally.runs, tally.lanes, *memory))
    return sorted(lines, key=lambda counts: (counts.source.path, counts.line))
