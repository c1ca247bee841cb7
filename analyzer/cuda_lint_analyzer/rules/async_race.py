from collections.abc import Iterator

from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.findings import Related, Severity
from cuda_lint_ir.structs import replace

from .. import wording
from ..suspicion import Suspicion
from .rule import Rule, Run


def find(run: Run) -> Iterator[Suspicion]:
    """Those of a thread with its own `cp.async`. The simulator finds the rest."""
    races = (race for seen in run.trial.blocks for race in seen.early_uses)
    by_sites = {(race.first.access.site, race.second.access.site): race for race in reversed(list(races))}
    for race in (race for seen in run.trial.blocks for race in seen.races):  # the race with others says more
        by_sites.pop((race.first.access.site, race.second.access.site), None)
        by_sites.pop((race.second.access.site, race.first.access.site), None)
    for copy, use, offset, taint in reversed(by_sites.values()):
        who, verb = run.thread(use.lane), wording.VERBS[use.access.mode]
        element = wording.element(use.access, offset, min(use.access.size, copy.access.size))
        message = f"{who} {verb} {element} while its own asynchronous copy may still be writing it"
        finding = replace(
            run.finding(RULE.name, Severity.ERROR, use.access.site, message),
            label=f"{who} {verb}{wording.when(use.access.trip, use.lane, copy.access.trip) or ' here'}",
            related=(Related(wording.place(copy.access.site), f"{who} starts the copy here"),),
            help="commit the copy, and wait for its group, before its target is used",
        )
        claim = Claim(FaultKind.ASYNC_RACE, (use.access.site, copy.access.site))
        yield from run.suspect(finding, claim, taint, [(use.block, use.lane)])


RULE = Rule(
    name="async-race",
    summary="Memory is touched while an asynchronous copy or product may still be using it.",
    explanation="""
        `cp.async`, bulk and tensor copies (TMA), `st.async` and `wgmma` run on after the thread that starts them. One
        is over, for a thread, only once that thread has waited for the mbarrier's phase or the group that it was given,
        or has passed a barrier after a thread that did. Until then nobody may touch its target or write its source.
        Such a kernel mostly gives right answers, as the copy is mostly done in time.

        Bulk copies and `wgmma` reach memory through another proxy than loads and stores do. What threads have written
        for one of them to read needs `fence.proxy.async` before the barrier. A missing fence before a copy that only
        overwrites is a warning, and so is a missing `wgmma.fence`.

        A race with another thread's `cp.async` is a `shared-race`.
    """,
    bad="""
        #include <cuda_pipeline.h>
        __global__ void twice(const float* in, float* out) {
          __shared__ float tile[128];
          int t = threadIdx.x;
          __pipeline_memcpy_async(&tile[t], &in[t], 4);
          __pipeline_commit();
          __pipeline_wait_prior(1);
          out[t] = 2 * tile[t];
        }
        void run(float* in, float* out) { twice<<<1, 128>>>(in, out); }
    """,
    good="""
        #include <cuda_pipeline.h>
        __global__ void twice(const float* in, float* out) {
          __shared__ float tile[128];
          int t = threadIdx.x;
          __pipeline_memcpy_async(&tile[t], &in[t], 4);
          __pipeline_commit();
          __pipeline_wait_prior(0);
          out[t] = 2 * tile[t];
        }
        void run(float* in, float* out) { twice<<<1, 128>>>(in, out); }
    """,
    in_run=find,
)
