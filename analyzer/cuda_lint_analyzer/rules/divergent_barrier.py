from collections.abc import Iterator
from itertools import zip_longest

from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.findings import Related, Severity
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.structs import replace

from .. import taints, wording
from ..lanes.records import Divergence, Observations
from ..suspicion import Suspicion
from ..taints import Kind
from .rule import Rule, Run

_NAMES = {Effect.GRID_BARRIER: "grid sync", Effect.TILE_BARRIER: "tile sync"}


def find(run: Run) -> Iterator[Suspicion]:
    for seen in run.trial.blocks:
        for divergence in seen.divergences:
            if divergence.other_barrier or not divergence.returned_at:
                yield from _within_block(run, seen, divergence)
    for seen in run.trial.blocks[1:]:
        yield from _between_blocks(run, run.trial.blocks[0], seen)


def _within_block(run: Run, seen: Observations, divergence: Divergence) -> Iterator[Suspicion]:
    site, other, split = divergence.site, divergence.other_barrier, divergence.split
    if run.trial.causes.has(divergence.taint, Kind.FORCED):
        return
    present, absent = (
        int(divergence.arrived.argmax()),
        divergence.other_lane if other else int(divergence.missing.argmax()),
    )
    name = _NAMES.get(divergence.effect, "barrier")
    # A helper is innocent where its caller parts the threads.
    blamed = site[: len(split)] if split and site[: len(split) - 1] == split[:-1] else site
    is_call = wording.place(blamed) != wording.place(site)
    waits = f"{run.thread(present)} waits at {f'a {name} in this call' if is_call else f'this {name}'}"
    related = (
        [Related(wording.place(split), f"{run.thread(present)} and {run.thread(absent)} part here")] if split else []
    )
    if is_call:
        related.append(Related(wording.place(site), f"{run.thread(present)} waits here", is_context=True))
    if other:
        where = f"on line {wording.place(other).line}"
        if wording.place(other) == wording.place(site):
            where = "on another trip" if other == site else "in another call"
        message = (
            f"{waits} while {run.thread(absent)} waits at a barrier {where}: the block may hang, or go on out of step"
        )
        if wording.place(other) != wording.place(site):
            related.append(Related(wording.place(other), f"{run.thread(absent)} waits here instead", is_context=True))
    else:
        message = (
            f"{waits}, which {run.thread(absent)} skips: that is undefined, and works only while it goes on to exit"
        )
    count = f"{int(divergence.arrived.sum())} of {len(divergence.arrived)} threads arrive"
    finding = replace(
        run.finding(RULE.name, Severity.ERROR if other else Severity.WARNING, blamed, message),
        label=count + wording.when(divergence.trip, present),
        related=tuple(related),
        help="move the barrier to where every thread reaches it, and keep only the work under the condition",
    )
    claim = Claim(FaultKind.MISSING_ARRIVAL, (site,))
    threads = [(seen.block, present), (seen.block, absent)]
    yield from run.suspect(
        finding, claim, divergence.taint, threads, holds_for_any_instance=run.rests_on_input(divergence.taint)
    )


def _between_blocks(run: Run, first: Observations, second: Observations) -> Iterator[Suspicion]:
    if not (first.is_complete and second.is_complete):
        return
    for passed, (mine, theirs) in enumerate(zip_longest(first.grid_barriers, second.grid_barriers)):
        if mine and theirs and mine[0] == theirs[0]:
            continue
        (site, taint), waiting, absent = (mine, first, second) if mine else (theirs, second, first)
        taint |= run.trial.grid_taint | absent.grid_taint
        one, other = (wording.position(run.trial.candidate.launch.grid, each.block) for each in (waiting, absent))
        message = f"block {one} waits at this grid sync, which block {other} does not reach: the grid may hang"
        split = waiting.block_splits.get(passed) or absent.block_splits.get(passed)
        finding = replace(
            run.finding(RULE.name, Severity.ERROR, site, message),
            related=(Related(wording.place(split), f"block {one} and block {other} part here"),) if split else (),
            label=f"block {one} waits here",
            help="make every block run the same grid syncs, the same number of times",
        )
        if not run.trial.causes.has(taint, Kind.FORCED):
            claim = Claim(FaultKind.MISSING_ARRIVAL, (site,))
            yield from run.suspect(finding, claim, taint | taints.CUT, [(waiting.block, 0), (absent.block, 0)])
        return


RULE = Rule(
    name="divergent-barrier",
    summary="Some threads reach a barrier while others that are still running do not.",
    explanation="""
        Every thread of a block must reach the same `__syncthreads()`, the same number of times. Where a condition, a
        `break`, a `continue` or a trip count differs between threads, some wait at one barrier while the rest pass it
        by or wait at another. The block may hang, or the barriers may pair up wrongly and order nothing. The same
        holds for the threads of a tile at its sync, and for the blocks of a grid at theirs.

        It is a warning where the threads that skip the barrier reach no other, since today's GPUs stop waiting for a
        thread once it exits.
    """,
    bad="""
        __global__ void sum(float* data) {
          __shared__ float partial[128];
          int t = threadIdx.x;
          partial[t] = data[t];
          for (int s = 64; s > 0; s /= 2) {
            if (t < s) {
              __syncthreads();
              partial[t] += partial[t + s];
            }
          }
          __syncthreads();
          data[t] = partial[0];
        }
        void run(float* data) { sum<<<1, 128>>>(data); }
    """,
    good="""
        __global__ void sum(float* data) {
          __shared__ float partial[128];
          int t = threadIdx.x;
          partial[t] = data[t];
          for (int s = 64; s > 0; s /= 2) {
            __syncthreads();
            if (t < s) partial[t] += partial[t + s];
          }
          __syncthreads();
          data[t] = partial[0];
        }
        void run(float* data) { sum<<<1, 128>>>(data); }
    """,
    in_run=find,
    needs_ragged_sizes=True,
)
