from collections.abc import Iterator
from contextlib import suppress

from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Evidence, Finding, Severity
from cuda_lint_ir.launch import BufferState, Pointee
from cuda_lint_ir.structs import replace

from ..lanes.records import Mode
from ..launches.sites import Buffer, LaunchSite, Use
from ..memory import sizes, words
from ..memory.host import HostUse
from ..memory.launch import Hit, TracedLaunch
from ..memory.samples import Samples
from ..proof.solver import Solver, Undecided
from ..suspicion import Suspicion
from ..symbolic.memory import Region
from ..terms import algebra
from ..terms.term import ADDRESS, Value, in_order, origins_of, symbols_of
from ..trace.events import Access, Trace, is_of_host
from .rule import Rule

_MOST_EARLIER = 3  # launches that were given the buffer; after more it is taken to be written


def find(launch: TracedLaunch) -> Iterator[Suspicion]:
    for region, buffer in launch.site.buffers.items():
        is_in_doubt = buffer.written is not None and buffer.size is not None and buffer.written != buffer.size
        if is_in_doubt and len(set(buffer.kernels)) <= _MOST_EARLIER and _shows_all_writes(launch.trace, region):
            hits = (_unwritten(launch, each, buffer) for each in _first_reads(launch.trace, region))
            if hit := next(filter(None, hits), None):
                yield _report(launch, hit, buffer)


def _shows_all_writes(trace: Trace, region: Region) -> bool:
    is_wild = any(_writes(each) and each.region not in trace.site.buffers and _is_wild(each) for each in trace.accesses)
    return trace.is_complete and region not in trace.unseen_writes and not is_wild


def _writes(access: Access) -> bool:
    return access.mode >= Mode.WRITE


def _is_wild(access: Access) -> bool:
    return access.region is None or (access.region.target is None and access.region.size is None)


def _first_reads(trace: Trace, region: Region) -> list[Access]:
    """The reads that none of the kernel's own stores can come before. An atomic update reads too."""
    own = [each for each in trace.accesses if each.region is region and each.size]
    stores = [(at, each) for at, each in enumerate(own) if _writes(each) and (each.mode is Mode.WRITE or each.value)]
    return [
        each
        for at, each in enumerate(own)
        if all(later > at and store.offset == each.offset for later, store in stores)
    ]


def _unwritten(launch: TracedLaunch, access: Access, buffer: Buffer) -> Hit | None:
    assert buffer.written is not None and buffer.size is not None
    used, samples = launch.deciding(access), launch.at(sizes.ROUND)
    where = samples.where(access.conditions) if samples else None
    if not samples or not where or where.needs_contents or origins_of(access.offset) & ADDRESS:
        return None
    if sizes.open_in(each for each in access.conditions if all(map(is_of_host, each.symbols))):
        return None  # as with `if (beta != 0)`
    if buffer.written == 0 and not buffer.kernels:
        return (sample := samples.least(where.mask)) and Hit(access, sample, where)
    if not samples.knows(access.offset) or any(sizes.excuses(used, buffer.written)):
        return None
    offset = samples(access.offset)
    beyond = where.mask & (offset >= samples(buffer.written)) & (offset < samples(buffer.size))
    for sample in filter(None, (samples.least(beyond, offset), samples.least(beyond, -offset))):
        if not any(_may_write(launch, each, access, sample(access.offset), samples) for each in buffer.kernels):
            return Hit(access, sample, where)
    return None


def _may_write(launch: TracedLaunch, earlier: LaunchSite, read: Access, byte: int, samples: Samples) -> bool:
    trace, region = launch.trace_of(earlier), read.region
    if not trace or not region or not _shows_all_writes(trace, region) or sizes.open_in(earlier.symbols):
        return True
    theirs = Samples(trace, samples.values)
    for write in (each for each in trace.accesses if each.region is region and _writes(each)):
        covers = [algebra.at_most(write.offset, byte), algebra.less(byte, algebra.add(write.offset, write.size))]
        where = theirs.where((*write.conditions, *algebra.conjuncts(algebra.both(covers))))
        if (algebra.both(covers) and where) or _can_hold([*write.conditions, *covers], samples):
            return True
    return False


def _can_hold(conditions: list[Value], samples: Samples) -> bool:
    symbols = in_order(symbols_of(conditions))
    given = [algebra.equal(each, int(samples.values(each))) for each in symbols if is_of_host(each)]
    with suppress(Undecided):
        return Solver().model_of([*conditions, *given]) is not None
    return True


def _report(launch: TracedLaunch, hit: Hit, buffer: Buffer) -> Suspicion:
    access, array = hit.access, words.Array(launch, hit)
    assert access.region and buffer.written is not None
    what = array.accessed if hit.sample.samples.knows(access.offset) else array.name
    related = words.allocation(access.region, array.name)
    if written := hit.sample(buffer.written):
        related += words.on_host(buffer.written_at, f"this writes only its first {written:,} bytes")
    related += [each for earlier in buffer.kernels[-1:] for each in words.on_host(earlier.site, "this leaves it out")]
    finding = replace(
        launch.finding(RULE.name, Severity.WARNING, access.site, f"{words.who(hit)} {what}, which nothing has written"),
        label=f"{words.who(hit)} here",
        related=tuple(related),
        help="cudaMalloc does not clear memory: set or copy all of it first",
    )
    pointee = Pointee(array.name, state=BufferState.UNWRITTEN)
    suspicion = launch.suspect(finding, FaultKind.GLOBAL_UNINITIALIZED, hit, [buffer.written], pointee)
    if written or buffer.kernels:  # a witness cannot hold a buffer that is written in part
        return replace(suspicion, finding=replace(suspicion.finding, witness=None, evidence=Evidence.COMPUTED))
    return replace(suspicion, is_rough=suspicion.finding.witness is not None)  # the value may never be used


def find_on_host(use: HostUse) -> Iterator[Finding]:
    source, target = use.access.source, use.access.target
    is_download = use.access.use is Use.COPY and source and (not target or target.buffer.is_host_only)
    if source and is_download and source.buffer.written == 0 and not source.buffer.kernels and source.length != 0:
        allocated = words.line(source.region.allocated_at, use.access.site)
        yield use.finding(
            RULE.name,
            f"this copies device memory that nothing has written{allocated}",
            "launch the kernel that fills it first, or copy from the buffer that it did fill",
            words.allocation(source.region, "it"),
            severity=Severity.WARNING,
        )


RULE = Rule(
    name="global-uninitialized",
    summary="A kernel or the host uses device memory that nothing has written.",
    explanation="""
        `cudaMalloc` does not clear memory. A fresh process often gets zeros, so a counter that was never set passes its
        tests, and fails once the memory has been used before. As the hardware tolerates it, this is a warning.

        A buffer counts as written once its address has gone to code that is out of sight.
    """,
    bad="""
        __global__ void count(int* total) { atomicAdd(total, 1); }
        void run() {
          int* total;
          cudaMalloc(&total, sizeof(int));
          count<<<4, 64>>>(total);
        }
    """,
    good="""
        __global__ void count(int* total) { atomicAdd(total, 1); }
        void run() {
          int* total;
          cudaMalloc(&total, sizeof(int));
          cudaMemset(total, 0, sizeof(int));
          count<<<4, 64>>>(total);
        }
    """,
    on_trace=find,
    on_host=find_on_host,
)
