from collections.abc import Iterator

from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.findings import Related, Severity
from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.operations import Effect, Op
from cuda_lint_ir.structs import replace

from .. import taints, wording
from ..lanes.records import BadMask, Observations, Use
from ..memory.launch import TracedLaunch
from ..suspicion import Suspicion
from ..taints import Kind
from .rule import Rule, Run

_ALL_LANES = 0xFFFFFFFF


def find(run: Run) -> Iterator[Suspicion]:
    for seen in run.trial.blocks:
        for fault in seen.bad_masks:
            yield from _suspect(run, seen, fault, None)
        for poison, fault in seen.absent_sources.items():
            if poison in seen.uses:
                yield from _suspect(run, seen, fault, seen.uses[poison])


def find_in_trace(launch: TracedLaunch) -> Iterator[Suspicion]:
    """Code that is right for any group of lanes has to look for the group's leader. A mere vote is right for any."""
    operations = launch.trace.facts.operations
    for effect, site in launch.trace.opportunistic.items() if Op.LEADING_ZEROS not in operations else ():
        if effect is Effect.SHUFFLE or Op.POPCOUNT in operations:
            message = "the mask is __activemask(), which may hold only some of the lanes that take this branch"
            finding = replace(
                launch.finding(RULE.name, Severity.WARNING, site, message),
                label="the result covers only the lanes that happen to be here together",
                related=tuple(wording.calls(site)),
                help="compute the mask with __ballot_sync before the threads part",
            )
            yield Suspicion(finding, launch.site.kernel, Claim(FaultKind.WARP_MASK, (site,)), False, False)


def _suspect(run: Run, seen: Observations, fault: BadMask, use: Use | None) -> Iterator[Suspicion]:
    trial = run.trial
    if trial.causes.has(fault.taint, Kind.FORCED):
        return
    is_caught_out = fault.mask == _ALL_LANES and not fault.blocks_at
    takes_any = trial.is_free(fault.taint) or (trial.candidate.block_follows_size and use)
    if is_caught_out and trial.candidate.size % WARP_SIZE and not takes_any:
        return  # code that always names the whole warp is written for sizes that fill it, unless the host takes any
    mask, caller, taint = f"{fault.mask:#010x}", run.thread(fault.lane), fault.taint
    severity, related = Severity.ERROR, []
    help = "compute the mask with __ballot_sync before the threads part, or let every lane make the call"
    if use:
        source = fault.other % WARP_SIZE
        message = f"{caller} shuffles from lane {source}, which takes no part, and the undefined result is used"
        help = "read only from lanes that are in the mask and make the call"
        related.append(Related(use.span.location, "the result is used here"))
        # A lane that the mask names but that has exited, or never was, gives zero on today's GPUs.
        severity = Severity.WARNING if fault.mask >> source & 1 or use.is_private else Severity.ERROR
        taint |= taints.CUT | use.taint  # which lanes' results are used is for the simulator to say
    elif fault.other < 0:
        message = f"{caller} makes this call, but the mask {mask} leaves out its lane, {fault.lane % WARP_SIZE}"
        help = "name every lane that makes the call in its mask"
    elif fault.blocks_at:
        message = (
            f"the mask {mask} names {run.thread(fault.other)}, which waits at a barrier instead: the warp may hang"
        )
        related.append(
            Related(wording.place(fault.blocks_at), f"{run.thread(fault.other)} waits here", is_context=True)
        )
    else:
        message = f"the mask {mask} names {run.thread(fault.other)}, which is still running and never makes this call"
        severity = Severity.WARNING
    if fault.split:
        related.insert(0, Related(wording.place(fault.split), "the threads part here", is_context=True))
    finding = run.finding(RULE.name, severity, fault.site, message)
    finding = replace(finding, label=f"{caller} calls with the mask {mask}", related=tuple(related), help=help)
    threads = [
        (seen.block, lane) for lane in (fault.lane, fault.other) if 0 <= lane < run.trial.candidate.launch.block.volume
    ]
    yield from run.suspect(finding, Claim(FaultKind.WARP_MASK, (fault.site,)), taint, threads)


RULE = Rule(
    name="warp-mask",
    summary="The mask of a warp intrinsic does not match the lanes that call it.",
    explanation="""
        The mask of `__shfl_sync`, `__ballot_sync`, `__syncwarp` and their kin says which lanes meet there. Every lane
        that calls must be in it, and every lane in it that has not exited must call with the same mask. Otherwise the
        result is undefined, and the warp may hang.

        A shuffle from a lane that takes no part gives an undefined value. That is reported only where the value
        reaches a global store, an address or a branch.

        `__activemask()` names the lanes that happen to run together, and not all that take a branch. A sum or a count
        over it is a warning, unless the code picks a leader from the mask.
    """,
    bad="""
        __global__ void row_sums(const float* in, float* out) {
          float v = in[threadIdx.x];
          for (int step = 8; step > 0; step /= 2) v += __shfl_xor_sync(0xffff, v, step, 16);
          out[threadIdx.x] = v;
        }
        void run(float* in, float* out) { row_sums<<<1, 32>>>(in, out); }
    """,
    good="""
        __global__ void row_sums(const float* in, float* out) {
          float v = in[threadIdx.x];
          for (int step = 8; step > 0; step /= 2) v += __shfl_xor_sync(0xffffffff, v, step, 16);
          out[threadIdx.x] = v;
        }
        void run(float* in, float* out) { row_sums<<<1, 32>>>(in, out); }
    """,
    in_run=find,
    on_trace=find_in_trace,
    needs_ragged_sizes=True,
)
