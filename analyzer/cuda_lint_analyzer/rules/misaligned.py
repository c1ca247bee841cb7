from collections.abc import Iterator

from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Severity
from cuda_lint_ir.launch import Pointee
from cuda_lint_ir.structs import replace

from ..lanes.records import Mode
from ..memory import sizes, words
from ..memory.launch import Hit, TracedLaunch
from ..suspicion import Suspicion
from ..symbolic.memory import Space
from ..terms import algebra
from ..terms.term import ADDRESS, origins_of
from ..trace.events import Access
from ..trace.objects import is_local
from .rule import Rule

_STRICTEST = 16  # wmma's manual asks for 32 bytes, but the hardware does not, nor do NVIDIA's own samples keep to it


def find(launch: TracedLaunch) -> Iterator[Suspicion]:
    accesses = (each for each in launch.accesses if each.region and not is_local(each.region))
    if hits := [hit for each in accesses if (hit := _misaligned(launch, each))]:
        yield _report(launch, hits)
    for site, region, distance, multiple, conditions in launch.trace.pitches:
        if hit := _misaligned(launch, Access(site, region, distance, 0, Mode.READ, conditions, alignment=multiple)):
            message = f"the matrix's rows are {hit.sample(distance)} bytes apart, which is no multiple of {multiple}"
            finding = launch.finding(RULE.name, Severity.ERROR, site, message)
            yield launch.suspect(replace(finding, help="pad the leading dimension"), FaultKind.MISALIGNED, hit)


def _misaligned(launch: TracedLaunch, access: Access) -> Hit | None:
    """Only round sizes are tried, as code with vectors nearly always asks that much of its callers."""
    rest = algebra.modulo(access.offset, min(access.alignment, _STRICTEST))
    if rest == 0 or origins_of(access.offset) & ADDRESS or sizes.is_lost([access.offset]):
        return None
    for samples in filter(None, map(launch.at, (sizes.ROUND, sizes.THREE_TILES))):
        where = samples.where(access.conditions) if samples.knows(rest) else None
        if where and not where.is_selective and (sample := samples.least(where.mask & (samples(rest) != 0))):
            return Hit(access, sample, where) if samples.knows(access.offset) else None
    return None


def _report(launch: TracedLaunch, hits: list[Hit]) -> Suspicion:
    hit, array = hits[0], words.Array(launch, hits[0])
    access, region = hit.access, hit.access.region
    assert region
    what = f"{words.who(hit)} {access.size} bytes" if access.size else "the matrix starts"
    place = f"byte {hit.sample(access.offset):,} of {array.name}" + "'s allocation" * bool(array.start)
    finding = replace(
        launch.finding(
            RULE.name, Severity.ERROR, access.site, f"{what} at {place}, which is no multiple of {access.alignment}"
        ),
        label=f"this needs an alignment of {access.alignment} bytes",
        related=tuple(words.allocation(region, array.name)) if array.start else (),
        assumptions=(f"{array.name} itself is aligned",) * (region.space is not Space.SHARED and region.alignment == 1),
        help=f"round each offset and row length up to a multiple of {access.alignment} bytes, or use narrower accesses",
    )
    others = [each.access.site for each in hits]
    return launch.suspect(finding, FaultKind.MISALIGNED, hit, pointee=Pointee(array.name), others=others)


RULE = Rule(
    name="misaligned",
    summary="An address is no multiple of the access's size.",
    explanation="""
        A GPU loads a `float4` with one instruction, which needs an address that is a multiple of 16; and likewise for
        every other type. Any other address ends the kernel with `cudaErrorMisalignedAddress`. The usual causes are a
        row length that is no multiple of the vector, and a pool or dynamic shared memory that is carved into parts
        with no rounding between them. `wmma` also needs rows that are a multiple of 16 bytes apart.
    """,
    bad="""
        __global__ void first(const float* rows, float* out) {
          float4 v = *reinterpret_cast<const float4*>(rows + blockIdx.x * 50);
          out[blockIdx.x] = v.x + v.w;
        }
        void run(float* rows, float* out) { first<<<8, 1>>>(rows, out); }
    """,
    good="""
        __global__ void first(const float* rows, float* out) {
          float4 v = *reinterpret_cast<const float4*>(rows + blockIdx.x * 52);
          out[blockIdx.x] = v.x + v.w;
        }
        void run(float* rows, float* out) { first<<<8, 1>>>(rows, out); }
    """,
    on_trace=find,
)
