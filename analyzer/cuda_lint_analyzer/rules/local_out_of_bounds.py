from collections.abc import Iterator

from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Severity
from cuda_lint_ir.shapes import ArrayShape
from cuda_lint_ir.structs import replace

from ..memory import overruns, words
from ..memory.launch import TracedLaunch
from ..suspicion import Suspicion
from ..trace.objects import is_local
from .rule import Rule


def find(launch: TracedLaunch) -> Iterator[Suspicion]:
    seen = set()
    for access in launch.accesses:
        region = access.region
        if not (region and is_local(region) and region.name and region.size and isinstance(region.shape, ArrayShape)):
            continue
        if region not in seen and (overrun := overruns.of_known_size(launch, access, region.size)):
            hit, array = overrun.hit, words.Array(launch, overrun.hit)
            message = f"{words.who(hit)} {array.accessed}; {array.name} has {array.extent(overrun.size)}"
            finding = replace(
                launch.finding(RULE.name, Severity.ERROR, access.site, message),
                label=f"{words.who(hit)} here",
                related=tuple(words.allocation(region, array.name)),
                help="make the array as long as the loop or the index needs",
            )
            seen.update([region] * (not hit.where.needs_contents))
            yield launch.suspect(finding, FaultKind.LOCAL_OUT_OF_BOUNDS, hit)


RULE = Rule(
    name="local-out-of-bounds",
    summary="An access falls outside one of the thread's own arrays.",
    explanation="""
        A thread's arrays live in registers or on its stack. An overrun changes its other variables, or is dropped by
        the compiler, and `compute-sanitizer` sees neither.

        An array with room for a size that the caller gives is taken to be large enough.
    """,
    bad="""
        __global__ void smooth(const float* in, float* out) {
          float taps[4];
          for (int k = 0; k <= 4; ++k) taps[k] = in[threadIdx.x + k];
          out[threadIdx.x] = taps[0] + taps[3];
        }
        void run(float* in, float* out) { smooth<<<1, 32>>>(in, out); }
    """,
    good="""
        __global__ void smooth(const float* in, float* out) {
          float taps[4];
          for (int k = 0; k < 4; ++k) taps[k] = in[threadIdx.x + k];
          out[threadIdx.x] = taps[0] + taps[3];
        }
        void run(float* in, float* out) { smooth<<<1, 32>>>(in, out); }
    """,
    on_trace=find,
)
