from collections.abc import Iterator

from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.findings import Related, Severity
from cuda_lint_ir.structs import replace

from .. import taints, wording
from ..suspicion import Suspicion
from ..taints import Kind
from .rule import Rule, Run


def find(run: Run) -> Iterator[Suspicion]:
    for seen in run.trial.blocks:
        for divergence in seen.divergences:
            is_unreal = divergence.taint & (taints.DOUBT | taints.UNSET | run.trial.causes.masks[Kind.FORCED])
            if divergence.other_barrier or not divergence.returned_at or is_unreal:
                continue
            present, absent = int(divergence.arrived.argmax()), int(divergence.missing.argmax())
            message = f"{run.thread(absent)} returns before this barrier, where {run.thread(present)} waits for it"
            related = [Related(divergence.returned_at.location, f"{run.thread(absent)} returns here")]
            if divergence.split:
                related.append(Related(wording.place(divergence.split), "the threads part here"))
            finding = replace(
                run.finding(RULE.name, Severity.WARNING, divergence.site, message),
                label=f"{int(divergence.arrived.sum())} of {len(divergence.arrived)} threads arrive",
                related=tuple(related),
                help="keep those threads running, and guard their loads and stores instead of returning",
            )
            claim = Claim(FaultKind.MISSING_ARRIVAL, (divergence.site,))
            threads, is_general = [(seen.block, present), (seen.block, absent)], run.rests_on_input(divergence.taint)
            yield from run.suspect(finding, claim, divergence.taint, threads, holds_for_any_instance=is_general)


RULE = Rule(
    name="barrier-after-exit",
    summary="Some threads return from the kernel before a barrier that the rest reach.",
    explanation="""
        A bounds check that returns early leaves the last block short of threads at every later barrier. Today's GPUs
        count a thread that has exited as having arrived, so this is a warning. But the threads that left also skip
        their share of any cooperative load, and the others then read shared memory that nothing wrote.
    """,
    bad="""
        __global__ void shift(const float* in, float* out, int n) {
          __shared__ float tile[128];
          int t = threadIdx.x, i = blockIdx.x * 128 + t;
          if (i >= n) return;
          tile[t] = in[i];
          __syncthreads();
          out[i] = tile[t / 2];
        }
        void run(float* in, float* out) { shift<<<8, 128>>>(in, out, 1000); }
    """,
    good="""
        __global__ void shift(const float* in, float* out, int n) {
          __shared__ float tile[128];
          int t = threadIdx.x, i = blockIdx.x * 128 + t;
          tile[t] = i < n ? in[i] : 0;
          __syncthreads();
          if (i < n) out[i] = tile[t / 2];
        }
        void run(float* in, float* out) { shift<<<8, 128>>>(in, out, 1000); }
    """,
    in_run=find,
    needs_ragged_sizes=True,
)
