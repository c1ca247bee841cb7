from collections.abc import Iterator

from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Related, Severity
from cuda_lint_ir.launch import Pointee
from cuda_lint_ir.structs import replace

from ..memory import overruns, words
from ..memory.launch import TracedLaunch
from ..memory.overruns import Overrun
from ..suspicion import Suspicion
from ..symbolic.memory import GLOBAL
from ..terms.text import text
from ..trace.events import Access, comparisons
from .rule import Rule


def find(launch: TracedLaunch) -> Iterator[Suspicion]:
    accesses = (each for each in launch.accesses if each.size and each.region and each.region.space in GLOBAL)
    found = [overrun for each in accesses if (overrun := _overrun(launch, each)) and not overrun.hit.where.is_selective]
    for is_implied in (False, True):
        if alike := [each for each in found if bool(each.belief) == is_implied]:
            yield _report(launch, alike[0], alike[1:])
            return


def _overrun(launch: TracedLaunch, access: Access) -> Overrun | None:
    assert access.region
    size = overruns.size_of(launch, access.region)
    if size is not None and (
        found := overruns.of_known_size(launch, access, size) or overruns.at_tiny_size(launch, access, size)
    ):
        return found
    return overruns.at_ragged_size(launch, access) or overruns.past_the_row(launch, access)


def _report(launch: TracedLaunch, overrun: Overrun, others: list[Overrun]) -> Suspicion:
    hit, size, _, belief = overrun
    access, array = hit.access, words.Array(launch, hit)
    assert access.region
    doing = f"{words.who(hit)} {array.accessed}"
    if belief:
        evidence = "the grid" if belief.test is None else "the test"
        implies = f"{evidence}{words.line((belief.span,), access.site)} implies that it has {array.extent(size)}"
        finding = replace(
            launch.finding(RULE.name, Severity.WARNING, access.site, f"{doing}; {implies}"),
            related=(Related(belief.span.location, f"this allows for an index of {text(belief.bound)} or more"),),
            assumptions=(f"{array.name} is not padded",),
        )
    else:
        allocated = words.line(access.region.allocated_at, access.site)
        is_before = hit.sample(access.offset) < 0
        extent = ", before the start of its allocation" if is_before else f"; {array.name} has {array.extent(size)}"
        finding = replace(
            launch.finding(RULE.name, Severity.ERROR, access.site, doing + extent + allocated),
            related=tuple(words.allocation(access.region, array.name)),
        )
    return launch.suspect(
        replace(finding, label=f"{words.who(hit)} here", help=_likely_slip(overrun, array)),
        FaultKind.GLOBAL_OUT_OF_BOUNDS,
        hit,
        [belief.bound if belief else overruns.size_of(launch, access.region)],
        Pointee(array.name, size),
        [each.hit.access.site for each in others],
    )


def _likely_slip(overrun: Overrun, array: words.Array) -> str:
    access, excess = overrun.hit.access, overrun.farthest - overrun.size
    if overrun.hit.sample(access.offset) < 0:
        return "guard the lower end of the index too"
    if array.element > 1 and overrun.farthest == overrun.size * array.element and not overrun.belief:
        return f"the allocation's size looks like a number of elements; multiply it by {array.element} to get bytes"
    if not comparisons(access.guard):
        return "the launch has more threads than the array has elements: test the index before this access"
    if excess < access.size:
        return "the last vector is not whole: handle the tail element by element, or pad the allocation"
    if excess == access.size:
        return "it is one past the end: look for a <= that should be a <, or a neighbour that the last element lacks"
    return "test this index itself against the array's length, or allocate what the kernel uses"


RULE = Rule(
    name="global-out-of-bounds",
    summary="An access falls outside an allocation, a tensor or a device variable.",
    explanation="""
        Allocations are rounded up and lie side by side, so a small overrun rarely crashes. It reads a neighbour's data,
        or overwrites it.

        Each buffer is followed from its allocation to the kernel. With sizes that are constants, an overrun is an
        error. With sizes that are only known at run time it is a warning, which names the sizes that were tried. Those
        are round, unless the code shows that it expects others by rounding its grid up or by testing the index.

        Where no allocation is in sight, the code's own beliefs stand in: a test `i < n`, or a grid that is rounded up
        from `n`, implies that an array that is indexed by `i` ends at `n`. A kernel that tests for the end of a row
        is also held to write within that row. Arrays are often padded, so none of this is more than a warning. An index
        that the kernel loads from memory is not judged.
    """,
    bad="""
        __global__ void clear(float* x, int n) {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          x[i] = 0;
        }
        void run() {
          float* x;
          cudaMalloc(&x, 1000 * sizeof(float));
          clear<<<4, 256>>>(x, 1000);
        }
    """,
    good="""
        __global__ void clear(float* x, int n) {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i < n) x[i] = 0;
        }
        void run() {
          float* x;
          cudaMalloc(&x, 1000 * sizeof(float));
          clear<<<4, 256>>>(x, 1000);
        }
    """,
    on_trace=find,
)
