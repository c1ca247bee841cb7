"""What the three race rules share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.findings import Related, Severity
from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.source import user_spans
from cuda_lint_ir.structs import replace

from .. import taints, wording
from ..lanes.records import Mode, Party, Race
from ..lanes.regions import Shared
from ..suspicion import Suspicion
from ..taints import Kind
from .rule import Run

_FEW = 0.4  # of a block's threads; a test that half of all made-up data passes selects nothing
_MOST_PER_ARRAY = 8


def shared_races(run: Run, in_one_warp: bool) -> list[Race]:
    """Two places race in one warp only if no two warps were ever seen to race there."""
    races = [race for seen in run.trial.blocks for race in seen.races if isinstance(race.first.access.region, Shared)]
    candidate = run.trial.candidate
    if candidate.is_blind and candidate.kernel.is_guessed and candidate.launch.block.volume < WARP_SIZE:
        return [] if in_one_warp else races  # only the made-up sizes keep the threads in one warp
    across = {_sites(race) for race in races if not _is_in_one_warp(race)}
    return [
        race for race in races if _is_in_one_warp(race) == in_one_warp and not (in_one_warp and _sites(race) in across)
    ]


def _is_in_one_warp(race: Race) -> bool:
    return race.first.lane // WARP_SIZE == race.second.lane // WARP_SIZE


def _sites(race: Race) -> frozenset[object]:
    return frozenset((race.first.access.site, race.second.access.site))


def rests_on_inputs(run: Run, race: Race) -> bool:
    """Only particular inputs make the threads collide, and the caller may well promise to pass none such."""
    first, second = race.first.access, race.second.access
    has = run.trial.causes.has
    if is_peek(race):
        return True
    candidate, region = run.trial.candidate, first.region
    shape = run.trial.block_taint | run.trial.grid_taint
    guessed = [has(each.address_taint & ~shape, Kind.GUESS) for each in (first, second)]
    # A guess may make rows overlap, or arrays that are carved from one buffer. It cannot part a scatter from a fill.
    is_static = isinstance(region, Shared) and not region.is_dynamic
    may_overlap = all(guessed) or (any(guessed) and not is_static)
    # With no size to overrun, nothing shows that a made-up block is too large for made-up template sizes.
    is_unchecked = candidate.is_blind and candidate.kernel.is_guessed and isinstance(region, Shared) and not region.size
    if first.mode is second.mode and (may_overlap or (is_unchecked and first.site != second.site)):
        return True
    rows = {each.lane // candidate.launch.block.x for each in (race.first, race.second)}
    if candidate.is_blind and first.order == second.order and len(rows) > 1 and first.mode is Mode.WRITE:
        return True  # one store from two rows of a made-up block, which may really have one row or shorter ones
    if has(first.address_taint, Kind.DATA) and has(second.address_taint, Kind.DATA):
        return not is_update(race) and Mode.ATOMIC not in (first.mode, second.mode)
    return (
        first.site == second.site
        and first.mode is second.mode
        and has(first.taint, Kind.DATA)
        and first.order == second.order
        and _is_selective(run, race)
    )


def is_update(race: Race) -> bool:
    """One line reads and writes, as in `count += 1`."""
    first, second = race.first.access, race.second.access
    return first.mode != second.mode and wording.place(first.site)[:2] == wording.place(second.site)[:2]


def is_peek(race: Race) -> bool:
    """A volatile read beside an atomic, as made to spare one: a stale value is part of the plan."""
    read, other = sorted((race.first.access, race.second.access), key=lambda each: each.mode)
    return read.is_volatile and read.mode is Mode.READ and other.mode is Mode.ATOMIC


def _is_selective(run: Run, race: Race) -> bool:
    """Few threads passed the test on their data, as when one is meant to find a match."""
    return len(race.first.access.lanes) <= _FEW * run.trial.candidate.launch.block.volume


def report(
    run: Run, rule: str, kind: FaultKind, races: Iterable[tuple[Race, Severity]], barrier: str
) -> Iterator[Suspicion]:
    """The clearest race for each two places, and only a few for one array."""
    seen: set[frozenset[object]] = set()
    per_array: Counter[str] = Counter()
    rough = taints.CUT | taints.SIGNAL | run.trial.causes.opaque

    def obscurity(rated: tuple[Race, Severity]) -> tuple[int, ...]:
        race, severity = rated
        first, second = race.first.access, race.second.access
        return severity.rank, bool(race.taint & rough), first.mode == second.mode, first.site[:-1] != second.site[:-1]

    for race, severity in sorted(races, key=obscurity):
        name = race.first.access.region.name
        if _sites(race) not in seen and per_array[name] < _MOST_PER_ARRAY:
            seen.add(_sites(race))
            per_array[name] += 1
            yield from _suspect(run, rule, kind, race, severity, barrier)


def _suspect(run: Run, rule: str, kind: FaultKind, race: Race, severity: Severity, barrier: str) -> Iterator[Suspicion]:
    shown, other = (race.first, race.second) if race.first.access.mode < Mode.WRITE else (race.second, race.first)
    grid = run.trial.candidate.launch.grid
    is_across_blocks = shown.block != other.block

    def who(party: Party) -> str:
        return run.thread(party.lane) + (f" of block {wording.position(grid, party.block)}" if is_across_blocks else "")

    def does(party: Party) -> str:
        return "asynchronously writes" if party.access.is_async else wording.VERBS[party.access.mode]

    def label(party: Party, rest: Party) -> str:
        return f"{who(party)} {does(party)}{wording.when(party.access.trip, party.lane, rest.access.trip) or ' here'}"

    element = wording.element(shown.access, race.offset, min(shown.access.size, other.access.size))
    unordered = (
        "with nothing to order them"
        if is_across_blocks
        else f"with no {'__syncwarp()' if rule == 'warp-race' else 'barrier'} between"
    )
    message = f"{who(shown)} {does(shown)} {element} while {who(other)} {does(other)} it, {unordered}"
    finding = replace(
        run.finding(rule, severity, shown.access.site, message),
        label=label(shown, other),
        related=(Related(wording.place(other.access.site), label(other, shown)),),
        help=_help(race, barrier, grid.volume > 1 or bool(run.trial.grid_taint)),
    )
    taint = race.taint
    if shown.access.mode is other.access.mode is Mode.WRITE:
        # Whether the two values differ matters too.
        taint |= (shown.access.value_taint | other.access.value_taint) & (taints.CUT | run.trial.causes.opaque)
    claim = Claim(kind, (shown.access.site, other.access.site))
    threads = [(shown.block, shown.lane), (other.block, other.lane)]
    yield from run.suspect(
        finding,
        claim,
        taint,
        threads,
        shown.access.address_taint | other.access.address_taint,
        offset=race.offset,
        holds_for_any_instance=kind is FaultKind.SHARED_RACE and shown.access.mode is not other.access.mode,
    )


def _help(race: Race, barrier: str, has_blocks: bool) -> str:
    first, second = race.first.access, race.second.access
    if race.first.block != race.second.block and second.guard_taint & ~first.guard_taint & taints.SIGNAL:
        return "after the write and before the atomic that announces it, call __threadfence() and then __syncthreads()"
    if race.first.block != race.second.block:
        return "give each block its own element, use an atomic for every access, or split the work into two launches"
    if first.order == second.order:
        return "give each thread its own element, or let only one thread write"
    if first.is_async or second.is_async:
        return f"wait for the copy and then call {barrier}, between these accesses"
    spans = [user_spans(each.site) for each in (first, second)]
    is_one_statement = spans[0][-1].line == spans[1][-1].line and first.mode < Mode.WRITE <= second.mode
    if is_one_statement and spans[0][-1] == spans[1][-1]:
        return "use an atomic, such as atomicAdd, for the update"
    if is_one_statement and has_blocks and not isinstance(first.region, Shared):
        return "write the results to a second buffer, since no barrier orders the threads of different blocks"
    if wording.parting_trip(first.trip, second.trip):
        return f"add {barrier} at the end of the loop body"
    before, after = next(((a, b) for a, b in zip(*spans, strict=False) if a != b), (spans[0][-1], spans[1][-1]))
    if is_one_statement and (before.line == after.line or len(spans[0]) != len(spans[1])):
        return f"read into a variable, call {barrier}, and then write"
    if before.source is after.source and before.line < after.line:
        return f"add {barrier} between lines {before.line} and {after.line}"
    return f"add {barrier} between these accesses"
