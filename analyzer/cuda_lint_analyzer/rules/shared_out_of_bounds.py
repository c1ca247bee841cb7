from collections.abc import Iterator

from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.findings import Related, Severity
from cuda_lint_ir.structs import replace

from .. import wording
from ..lanes.regions import Shared
from ..memory import overruns, sizes, words
from ..memory.launch import TracedLaunch
from ..proof.intervals import is_shared
from ..search.families import FIRST_SIZE
from ..suspicion import Suspicion
from ..taints import Kind
from .rule import Rule, Run

_PASS_BYTES = "pass enough bytes, not elements, as the launch's third argument"


def find(run: Run) -> Iterator[Suspicion]:
    has = run.trial.causes.has
    for seen in run.trial.blocks:
        for access, lane, offset in seen.overruns:
            region = access.region
            assert isinstance(region, Shared)
            if has(access.taint, Kind.FORCED) or not run.trial.expects_its_size(access.taint):
                continue
            doing = f"{run.thread(lane)} {wording.VERBS[access.mode]}"
            extent = "before its start" if offset < 0 else f"past the end of its {region.size} bytes"
            is_dynamic = region.shape is not None and not region.shape.size
            finding = run.finding(
                RULE.name,
                Severity.INFO if has(access.taint, Kind.DATA) else Severity.ERROR,
                access.site,
                f"{doing} {wording.element(access, offset, access.size)}, {extent}",
            )
            help = _PASS_BYTES if is_dynamic and offset >= 0 else "guard the index, or make the array fit the block"
            # An array that is too small is one fault, however many accesses overrun it.
            first = next(each.access for each in seen.overruns if each.access.region is region)
            related = (Related(wording.place(first.site), "the first access that overruns it"),) * (first is not access)
            label = doing + (wording.when(access.trip, lane) or " here")
            finding = replace(finding, label=label, related=related, help=help)
            claim = Claim(FaultKind.SHARED_OUT_OF_BOUNDS, (access.site,))
            yield from run.suspect(
                finding, claim, access.taint | region.size_taint, [(seen.block, lane)], at_any_size=True, offset=offset
            )


def find_in_trace(launch: TracedLaunch) -> Iterator[Suspicion]:
    """A run takes an overrun for a sign of a wrong guess. It is none where the host works the size out from it."""
    size = launch.site.shared_bytes
    dynamic = (each for each in launch.accesses if each.region and each.region.size is size and is_shared(each))
    for access in dynamic if size is not None and sizes.open_in([size]) else ():
        assert size is not None
        found = [overruns.of_known_size(launch, access, size, each) for each in (FIRST_SIZE, sizes.THREE_TILES)]
        if all(found) and (overrun := found[0]):
            hit, array = overrun.hit, words.Array(launch, overrun.hit)
            message = f"{words.who(hit)} {array.accessed}, past the end of its {overrun.size} bytes"
            finding = launch.finding(RULE.name, Severity.WARNING, access.site, message)
            finding = replace(finding, label=f"{words.who(hit)} here", help=_PASS_BYTES)
            yield replace(launch.suspect(finding, FaultKind.SHARED_OUT_OF_BOUNDS, hit, [size]), is_rough=True)
            return


RULE = Rule(
    name="shared-out-of-bounds",
    summary="An access falls outside a shared array, or outside the launch's dynamic shared memory.",
    explanation="""
        The hardware checks only the end of a block's whole shared memory, so an overrun of one array usually lands in
        the next and corrupts it in silence. Common causes are a block that is larger than the array, and a launch that
        gives a number of elements where it should give bytes.

        Where the index, or a condition on it, is data that the kernel loads, the finding is only info. A size that
        the kernel bounds, as with `assert(n <= 1024)`, is tried at that bound.
    """,
    bad="""
        __global__ void reverse(float* data) {
          extern __shared__ float row[];
          row[threadIdx.x] = data[threadIdx.x];
          __syncthreads();
          data[threadIdx.x] = row[blockDim.x - 1 - threadIdx.x];
        }
        void run(float* data) { reverse<<<1, 256, 256>>>(data); }
    """,
    good="""
        __global__ void reverse(float* data) {
          extern __shared__ float row[];
          row[threadIdx.x] = data[threadIdx.x];
          __syncthreads();
          data[threadIdx.x] = row[blockDim.x - 1 - threadIdx.x];
        }
        void run(float* data) { reverse<<<1, 256, 256 * sizeof(float)>>>(data); }
    """,
    in_run=find,
    on_trace=find_in_trace,
    needs_ragged_sizes=True,
)
