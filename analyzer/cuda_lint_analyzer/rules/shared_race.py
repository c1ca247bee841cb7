from collections.abc import Iterator

from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.findings import Finding, Related, Severity

from .. import wording
from ..proof.unordered import UnorderedPair
from ..suspicion import Suspicion
from . import races
from .rule import Rule, Run


def find(run: Run) -> Iterator[Suspicion]:
    found = races.shared_races(run, in_one_warp=False)
    rated = [(race, Severity.INFO if races.rests_on_inputs(run, race) else Severity.ERROR) for race in found]
    return races.report(run, RULE.name, FaultKind.SHARED_RACE, rated, "__syncthreads()")


def in_trace(pair: UnorderedPair) -> Suspicion:
    """No launch is known that gets there, so it has no witness."""
    trace, read, write = pair.trace, pair.read, pair.write
    site, kernel = trace.site, trace.site.kernel.kernel
    assert kernel and read.region
    reader, writer = (
        f"{wording.thread(trace.spread.largest, rank)} {wording.VERBS[access.mode]}"
        for rank, access in ((pair.reader, read), (pair.writer, write))
    )
    finding = Finding(
        RULE.name,
        Severity.WARNING,
        wording.place(read.site),
        kernel.definition.name,
        f"{reader} a part of {read.region.name} while {writer} it, with no barrier between",
        label=f"{reader} here",
        related=(Related(wording.place(write.site), f"{writer} here"), *wording.calls(read.site, write.site)),
        assumptions=("the data lets it get there", *site.assumptions, *trace.facts.guesses, *trace.assumptions),
        help="add __syncthreads() between these accesses",
        launched_at=None if site.is_made_up else site.span.location,
    )
    return Suspicion(finding, site.kernel, Claim(FaultKind.SHARED_RACE, (read.site, write.site)), False, False)


RULE = Rule(
    name="shared-race",
    summary="Two threads touch the same shared bytes with no barrier between them.",
    explanation="""
        The warps of a block run in no fixed order. Where one thread writes shared memory that another reads or writes,
        only a barrier between the two accesses settles which comes first. Without it the kernel often passes its tests,
        and fails on another GPU or under another load.

        A loop that refills a tile needs two barriers: one between filling the tile and using it, and one between using
        it and filling it again.

        Two atomics do not race, and nor do two writes of the same value. An atomic does race with a plain access. Where
        both indices come from data, as in a scatter through an index array, the finding is only info.

        nvcc writes a bit field by rewriting its whole word, so that also races with the other members in the word.
    """,
    bad="""
        __global__ void sum(const float* in, float* out) {
          __shared__ float partial[256];
          int t = threadIdx.x;
          partial[t] = in[t];
          __syncthreads();
          for (int s = 128; s > 0; s /= 2) {
            if (t < s) partial[t] += partial[t + s];
          }
          if (t == 0) *out = partial[0];
        }
        void run(float* in, float* out) { sum<<<1, 256>>>(in, out); }
    """,
    good="""
        __global__ void sum(const float* in, float* out) {
          __shared__ float partial[256];
          int t = threadIdx.x;
          partial[t] = in[t];
          __syncthreads();
          for (int s = 128; s > 0; s /= 2) {
            if (t < s) partial[t] += partial[t + s];
            __syncthreads();
          }
          if (t == 0) *out = partial[0];
        }
        void run(float* in, float* out) { sum<<<1, 256>>>(in, out); }
    """,
    in_run=find,
)
