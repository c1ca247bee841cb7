from collections.abc import Iterator

import numpy as np

from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Severity
from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.operations import Coordinate, Effect
from cuda_lint_ir.structs import replace

from .. import taints
from ..lanes.records import Mode, Party, Race
from ..lanes.regions import Buffer, Region
from ..search.candidate import BLOCK
from ..suspicion import Suspicion
from ..taints import Kind
from . import races
from .rule import Rule, Run


def find(run: Run) -> Iterator[Suspicion]:
    trial = run.trial
    within = [race for seen in trial.blocks for race in seen.races if isinstance(race.first.access.region, Buffer)]
    # With fences about, only the simulator can tell what they order.
    rough = taints.SIGNAL * (Effect.FENCE in trial.coverage.facts.effects)
    found = [race._replace(taint=race.taint | rough) for race in (*trial.races_between_blocks, *within)]
    rated = [(race, severity) for race in found if trial.watches_global and (severity := _severity(run, race))]
    for suspicion in races.report(run, RULE.name, FaultKind.GLOBAL_RACE, rated, "__syncthreads()"):
        yield replace(suspicion, is_guessed=False)  # what is left holds for some sizes, so other sizes get no vote


def _severity(run: Run, race: Race) -> Severity | None:
    first, second = race.first.access, race.second.access
    has = run.trial.causes.has
    addresses = first.address_taint | second.address_taint
    if not run.trial.coverage.facts.asks_grid:
        addresses &= ~run.trial.grid_taint  # it only says that the block exists
    if _scatters_over_a_fill(run, race):
        return Severity.WARNING
    is_strided = has(addresses, Kind.GUESS) and not run.trial.is_free(race.taint)
    if is_strided and not any(holds(run, race) for holds in (_reads_at_one_distance, _is_in_lockstep, _omits_an_axis)):
        return None  # guessed strides and offsets overlap by chance
    if has(race.taint, Kind.FORCED) or first.region.name == run.trial.candidate.counter:
        return None
    if _resets_what_it_awaited(run, race):
        return None
    if races.is_peek(race):
        return Severity.INFO
    orderly = sum(each.taint for each in run.trial.buffers.values() if _is_one_counter(run, each))
    if race.first.block == race.second.block and first.mode != second.mode:
        orderly |= run.trial.loaded_sizes  # where a block's own part starts; all such were made up to differ
    if has(addresses & ~orderly, Kind.DATA):
        # Index arrays are mostly permutations, unless the code itself shows that it expects collisions.
        modes = {first.mode, second.mode}
        if Mode.ATOMIC not in modes and races.is_update(race):
            return Severity.INFO if _do_the_same_item(run, race) else Severity.WARNING
        return Severity.WARNING if Mode.ATOMIC in modes else None
    is_chosen_by_data = has(first.taint & ~orderly, Kind.DATA) and has(second.taint & ~orderly, Kind.DATA)
    expects_many = Mode.ATOMIC in (first.mode, second.mode) or (first.mode != second.mode and first.site == second.site)
    return Severity.INFO if is_chosen_by_data and not expects_many else Severity.ERROR


def _is_one_counter(run: Run, buffer: Buffer) -> bool:
    """One counter may be taken to start at zero. Several may be cursors into one array, each with its own start."""
    accesses = (each for seen in run.trial.blocks for _, each in seen.global_accesses if each.region is buffer)
    return buffer.is_counter and len({int(at) for each in accesses for at in np.unique(each.offsets)}) == 1


def _do_the_same_item(run: Run, race: Race) -> bool:
    """Both threads look the same inputs up through the index, as in `v[i] += f[i]` with `i = members[t]`.

    Such an index picks the item to work on, so a list that held it twice would be wrong with atomics too.
    """
    accesses = {seen.block: [each for _, each in seen.global_accesses] for seen in run.trial.blocks}
    written = {each.region for own in accesses.values() for each in own if each.mode >= Mode.WRITE}

    def lookups(party: Party) -> set[tuple[Region, int]]:
        inputs = (each for each in accesses[party.block] if each.region not in written)
        return {
            (each.region, int(offset))
            for each in inputs
            if run.trial.causes.has(each.address_taint, Kind.DATA)
            for offset in np.broadcast_to(each.offsets, each.lanes.shape)[each.lanes == party.lane]
        }

    return bool(mine := lookups(race.first)) and mine == lookups(race.second)


def _scatters_over_a_fill(run: Run, race: Race) -> bool:
    """A block fills a row, and writes into the same row by loaded indices. Any index in range then collides."""
    first, second, causes = race.first.access, race.second.access, run.trial.causes
    guessed, loaded = causes.masks[Kind.GUESS], causes.masks[Kind.DATA]
    return (
        race.first.block == race.second.block
        and first.mode is second.mode is Mode.WRITE
        and not causes.has(race.taint, Kind.FORCED)
        and not first.taint & loaded
        and bool(second.address_taint & loaded)
        and first.address_taint & guessed == second.address_taint & guessed
    )


def _resets_what_it_awaited(run: Run, race: Race) -> bool:
    """A thread that has polled a counter until it was full has seen every atomic on it."""
    write, other = sorted((race.first, race.second), key=lambda each: each.access.mode)
    if (write.access.mode, other.access.mode) != (Mode.WRITE, Mode.ATOMIC):
        return False
    own = (each for seen in run.trial.blocks if seen.block == write.block for _, each in seen.global_accesses)
    polls = (each for each in own if each.trip and (each.is_volatile or each.mode & Mode.ATOMIC_READ))
    return any(
        each.region is write.access.region and each.order < write.access.order and np.any(each.offsets == race.offset)
        for each in polls
        if write.lane in each.lanes
    )


def _reads_at_one_distance(run: Run, race: Race) -> bool:
    """As in `a[t] += a[t + offset]`: the writes are fixed, and one parameter alone moves the reads onto them."""
    read, write = sorted((race.first.access, race.second.access), key=lambda each: each.mode)
    causes = run.trial.causes
    is_fixed = not causes.has(write.address_taint, Kind.GUESS) and race.first.block == race.second.block
    return read.mode is Mode.READ and is_fixed and len(list(causes.of(race.taint, Kind.GUESS))) == 1


def _is_in_lockstep(run: Run, race: Race) -> bool:
    """Volatile accesses within one warp, which a block of any length would make."""
    first, second = race.first, race.second
    is_in_one_warp = first.block == second.block and first.lane // WARP_SIZE == second.lane // WARP_SIZE
    guesses = run.trial.causes.of(first.access.address_taint | second.access.address_taint, Kind.GUESS)
    is_volatile = first.access.is_volatile and second.access.is_volatile and first.access.mode != second.access.mode
    return is_in_one_warp and is_volatile and all(each.key == BLOCK for each in guesses)


def _omits_an_axis(run: Run, race: Race) -> bool:
    """The blocks differ only on an axis that the kernel uses and this address does not, so they meet at any size."""
    first, second = race.first, race.second
    axes = [axis for axis in range(3) if first.block[axis] != second.block[axis]]
    is_twin = first.lane == second.lane and (first.access.site == second.access.site or races.is_update(race))
    used, addresses = run.trial.coverage.facts.coordinates, first.access.address_taint | second.access.address_taint
    return (
        is_twin
        and len(axes) == 1
        and Coordinate(f"block_{'xyz'[axes[0]]}") in used
        and not addresses & taints.BLOCK_X << axes[0]
    )


RULE = Rule(
    name="global-race",
    summary="Two threads touch the same global bytes with nothing ordering them.",
    explanation="""
        Blocks run in any order, and `__syncthreads()` orders only the threads of one block. Threads of different blocks
        can share a word only through atomics, a grid sync, or a fence followed by an atomic. So where the last block to
        finish gathers the results of the others, each must fence its result before it counts itself as finished.

        Pointer parameters are taken not to alias. Writes of the same value are no race. A write whose address depends
        on a size that the code does not fix is judged where the grid covers that size, where the kernel asserts the
        size's range, or where the address leaves out an axis of the grid. One that goes through an index array is
        a warning beside an atomic, and where it updates the element, as a histogram with no atomic does. An update is
        only info where the thread reads its inputs through the same index too, as for a list of particles to move.

        Where no launch is in sight, only an update of one fixed place by several blocks is found, as in `*sum += own`.
        A template needs an instance in sight for that, since the type of its total may be an atomic one.
    """,
    bad="""
        __global__ void total(const float* in, float* out) {
          *out += in[blockIdx.x * blockDim.x + threadIdx.x];
        }
        void run(float* in, float* out) { total<<<8, 128>>>(in, out); }
    """,
    good="""
        __global__ void total(const float* in, float* out) {
          atomicAdd(out, in[blockIdx.x * blockDim.x + threadIdx.x]);
        }
        void run(float* in, float* out) { total<<<8, 128>>>(in, out); }
    """,
    in_run=find,
)
