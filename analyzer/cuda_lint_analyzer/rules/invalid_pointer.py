from collections.abc import Iterator

from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Finding, Severity
from cuda_lint_ir.launch import BufferState, Pointee
from cuda_lint_ir.structs import replace

from ..launches.sites import Use
from ..memory import sizes, words
from ..memory.host import HostUse
from ..memory.launch import Hit, TracedLaunch
from ..search import concrete
from ..suspicion import Suspicion
from ..symbolic.memory import Region, Space
from ..terms import algebra
from ..terms.term import ADDRESS, INDEX, Value, origins_of
from ..trace.events import Access
from .rule import Rule

_NULL_PAGES = 1 << 32  # no memory is ever mapped so low
_PAGEABLE = "ageableMemoryAccess"  # how the names of the attribute and of the property end
_DOING = {Use.COPY: "copies", Use.FILL: "sets", Use.FREE: "frees", Use.READ: "reads", Use.WRITE: "writes"}


def find(launch: TracedLaunch) -> Iterator[Suspicion]:
    seen: set[Region | None] = set()
    for access in launch.accesses:
        buffer = launch.site.buffers.get(access.region) if access.region else None
        state = concrete.state_of(buffer) if buffer else None
        is_suspect = state in (BufferState.HOST, BufferState.FREED) or access.region is None
        if state is BufferState.HOST and _PAGEABLE in launch.site.span.source.text:
            continue  # the program asks whether the system lets kernels use all host memory
        if is_suspect and access.size and access.region not in seen and (hit := _reached(launch, access)):
            seen.add(access.region)
            yield _report(launch, hit, state) if state else _report_null(launch, hit)


def _reached(launch: TracedLaunch, access: Access) -> Hit | None:
    """A test of another argument is taken to be what keeps the kernel from a pointer that is not needed."""
    samples = launch.at(sizes.ROUND)
    where = samples.where(access.conditions) if samples else None
    if not samples or not where or sizes.open_in(each for each in access.conditions if not each.origins & INDEX):
        return None
    if access.region:
        sample = samples.least(where.mask)
    elif samples.knows(access.offset) and not _may_be_address(access.offset) and not where.needs_contents:
        sample = samples.least(where.mask & (abs(samples(access.offset)) < _NULL_PAGES))
    else:
        return None
    return sample and Hit(access, sample, where)


def _may_be_address(offset: Value) -> bool:
    """As an integer argument of 64 bits may, which the kernel casts to a pointer."""
    wide = (each for each in sizes.open_in([offset]) if each.high >= _NULL_PAGES)
    return bool(origins_of(offset) & ADDRESS) or any(algebra.coefficient(offset, each) == 1 for each in wide)


def _report(launch: TracedLaunch, hit: Hit, state: BufferState) -> Suspicion:
    site, region, name = hit.access.site, hit.access.region, words.Array(launch, hit).name
    assert region
    if state is BufferState.FREED:
        freed_at = launch.site.buffers[region].freed_at
        fault, related = f"which was freed{words.line(freed_at, site)}", words.on_host(freed_at, "it is freed here")
        help = "free it after its last use; a class that frees in its destructor must not be copied"
    else:
        fault, related = f"which is host memory{words.line(region.allocated_at, site)}", words.allocation(region, name)
        help = "pass its copy on the device, or allocate it with cudaMallocManaged"
    finding = launch.finding(RULE.name, Severity.ERROR, site, f"{words.who(hit)} {name}, {fault}")
    finding = replace(finding, label=f"{words.who(hit)} here", related=tuple(related), help=help)
    return launch.suspect(finding, FaultKind.INVALID_POINTER, hit, pointee=Pointee(name, state=state))


def _report_null(launch: TracedLaunch, hit: Hit) -> Suspicion:
    finding = launch.finding(RULE.name, Severity.ERROR, hit.access.site, f"{words.who(hit)} through a null pointer")
    finding = replace(finding, label=f"{words.who(hit)} here", help="allocate it before the launch, or test it first")
    return replace(launch.suspect(finding, FaultKind.INVALID_POINTER, hit), is_rough=True)


def find_on_host(use: HostUse) -> Iterator[Finding]:
    access, doing = use.access, _DOING[use.access.use]
    for region, offset, _, buffer in use.sides:
        if buffer.is_freed == 1:
            message = f"this {doing} memory that was freed{words.line(buffer.freed_at, access.site)}"
            help = "free it once, after its last use; a class that frees in its destructor must not be copied"
            yield use.finding(RULE.name, message, help, words.on_host(buffer.freed_at, "it is freed here"))
        elif access.use in (Use.READ, Use.WRITE) and region.space is Space.DEVICE:
            message = f"the host {doing} device memory{words.line(region.allocated_at, access.site)}"
            help = "copy it with cudaMemcpy, or allocate it with cudaMallocManaged"
            yield use.finding(RULE.name, message, help, words.allocation(region, "it"))
        elif access.use is Use.FREE and isinstance(offset, int) and offset and region.space is not Space.HOST:
            message = f"this frees a pointer {offset:,} bytes into an allocation"
            yield use.finding(RULE.name, message, "free the pointer that was allocated", words.allocation(region, "it"))


RULE = Rule(
    name="invalid-pointer",
    summary="A kernel uses host, freed or null memory; the host dereferences device memory; or memory is freed twice.",
    explanation="""
        A kernel can use only device, managed and pinned memory, and the host all but the first. The type of a pointer
        does not say which it is, so the compiler accepts any. Pointers are followed through structs, also those that
        are copied to the device.

        Some systems let kernels use all host memory (HMM, Grace Hopper). If yours is one, and the file does not ask
        the device for `pageableMemoryAccess`, switch this rule off.
    """,
    bad="""
        __global__ void twice(float* x) { x[threadIdx.x] *= 2; }
        void run() {
          float* x = (float*)calloc(32, sizeof(float));
          twice<<<1, 32>>>(x);
        }
    """,
    good="""
        __global__ void twice(float* x) { x[threadIdx.x] *= 2; }
        void run() {
          float* x;
          cudaMallocManaged(&x, 32 * sizeof(float));
          twice<<<1, 32>>>(x);
        }
    """,
    on_trace=find,
    on_host=find_on_host,
)
