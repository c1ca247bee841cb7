from collections.abc import Iterator

from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.findings import Related, Severity
from cuda_lint_ir.structs import replace

from .. import taints, wording
from ..suspicion import Suspicion
from ..taints import Kind
from .rule import Rule, Run


def find(run: Run) -> Iterator[Suspicion]:
    trial = run.trial
    if trial.candidate.forced:
        return
    for seen in trial.blocks:
        for poison, (access, lane, offset) in seen.unwritten_reads.items():
            if poison not in seen.uses or not trial.is_free(access.address_taint & ~trial.block_taint):
                continue
            if trial.block_taint and (access.region in seen.stored_in or trial.coverage.open_lists()):
                continue  # a block that we made up may simply be too small to fill the array
            if trial.causes.has(access.guard_taint | seen.write_taint, Kind.DATA):
                continue  # made-up counts and offsets need not agree with each other
            if not trial.expects_its_size(access.taint | seen.write_taint):
                continue
            use, element = seen.uses[poison], wording.element(access, offset, access.size)
            finding = replace(
                run.finding(
                    RULE.name,
                    Severity.WARNING if use.is_private else Severity.ERROR,
                    access.site,
                    f"{run.thread(lane)} reads {element}, which no thread has written",
                ),
                label=f"{run.thread(lane)} reads{wording.when(access.trip, lane) or ' here'}",
                related=(Related(use.span.location, "the value is used here"),),
                help="write every element that is read, with a neutral value where there is no data",
            )
            # Which lanes' values are used is for the simulator to say.
            taint = access.taint | seen.write_taint | use.taint & trial.causes.assumed | taints.CUT
            yield from run.suspect(
                finding,
                Claim(FaultKind.SHARED_UNINITIALIZED, (access.site,)),
                taint,
                [(seen.block, lane)],
                at_any_size=True,
                offset=offset,
            )


RULE = Rule(
    name="shared-uninitialized",
    summary="A value is used that was read from shared bytes which no thread wrote.",
    explanation="""
        Shared memory starts with whatever the last block on that SM left in it. That is often zeros in a test, and
        something else in production. The usual cause is a guarded load that leaves the end of a tile unwritten in the
        last block.

        Reading such bytes is harmless. It is reported where the value reaches a global store, an address or a branch.
        A branch that only sets the thread's own variables passes the doubt on to them, and a value counts as known
        after `&` with a computed mask, or with one like `~0xff`. A struct's padding may be copied.
    """,
    bad="""
        __global__ void pair_sums(const float* in, float* out, int n) {
          __shared__ float tile[64];
          int t = threadIdx.x;
          if (t < n) tile[t] = in[t];
          __syncthreads();
          if (t < 32) out[t] = tile[t] + tile[t + 32];
        }
        void run(float* in, float* out) { pair_sums<<<1, 64>>>(in, out, 50); }
    """,
    good="""
        __global__ void pair_sums(const float* in, float* out, int n) {
          __shared__ float tile[64];
          int t = threadIdx.x;
          tile[t] = t < n ? in[t] : 0;
          __syncthreads();
          if (t < 32) out[t] = tile[t] + tile[t + 32];
        }
        void run(float* in, float* out) { pair_sums<<<1, 64>>>(in, out, 50); }
    """,
    in_run=find,
    needs_ragged_sizes=True,
)
