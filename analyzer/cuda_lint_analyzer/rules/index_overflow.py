from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.findings import Edit, Finding, Severity
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.structs import replace

from .. import wording
from ..lanes.records import Mode
from ..memory import sizes
from ..memory.launch import Hit, TracedLaunch
from ..memory.samples import Samples, Where
from ..suspicion import Suspicion
from ..symbolic.overflows import Narrow
from ..terms import algebra
from ..terms.evaluation import Numbers
from ..terms.operations import limits
from ..terms.substitution import Substitution
from ..terms.term import (
    ADDRESS,
    BLOCK,
    DATA,
    FORGOTTEN,
    Kind,
    Symbol,
    Term,
    Value,
    in_order,
    origins_of,
    subterms,
    symbols_of,
)
from ..trace.events import Access, is_of_host
from .rule import Configuration, Rule

_LARGE_SIZES = (448, 3328, 3 << 16, 200_000)
"""Large enough for a product of four, three or two sizes to pass 2^32.

The last is less round, since at round sizes a remainder may be 0 in each block that is sampled.
"""

_LARGER = 1 << 24  # for one size times a large constant
_MOST_OF_AN_INT = 3 << 29  # for a size that is doubled, as by a grid-stride loop whose grid covers all of it
_LARGEST_CODE = 255  # a loaded byte selects a type or a mode, and is no size
_LARGEST_LOADED = 1 << 17
_HUGE = 1 << 33  # for a size whose type has 64 bits


class _Overflow(NamedTuple):
    narrow: Narrow
    hit: Hit


class _Wrap(NamedTuple):
    use: Access
    where: Where
    mask: Numbers  # the samples that get there, and in which the operation wraps


def find(launch: TracedLaunch) -> Iterator[Suspicion]:
    pending = _operations(launch)
    fixed = {narrow: each for narrow, each in pending.items() if _is_fixed(launch, each)}
    samples = launch.at(sizes.ROUND) if fixed else None
    if found := _overflows(samples, _wrapping(samples, fixed)) if samples else []:
        yield _report(launch, found, Severity.ERROR)
        return
    pending = {narrow: each for narrow, each in pending.items() if narrow not in fixed and launch.wants_hints}
    of_host = set(launch.site.overflows)
    has_wide_size = any(each.high > _HUGE for each in filter(sizes.is_open, launch.site.symbols))
    for size in (*_LARGE_SIZES, _LARGER, _MOST_OF_AN_INT, *[_HUGE] * has_wide_size):
        if pending and (size in _LARGE_SIZES or all(each.narrow in of_host for each in found)):
            samples = launch.at(size, _loaded(launch, pending.values(), size), is_sparse=True)
            if samples and _arguments_fit(launch, samples, pending.values()):
                wrapping = _wrapping(samples, pending)  # larger sizes would show nothing more of these
                found += _overflows(samples, wrapping)
                pending = {narrow: each for narrow, each in pending.items() if narrow not in wrapping}
    if found:
        found.sort(key=lambda each: each.narrow in of_host)
        suspicion = _report(launch, found, Severity.WARNING if launch.targets.has_large_sizes else Severity.INFO)
        yield replace(suspicion, finding=replace(suspicion.finding, witness=None))


def _is_fixed(launch: TracedLaunch, use: Access) -> bool:
    values = launch.deciding(use)
    unknown = DATA | FORGOTTEN | BLOCK * launch.site.is_made_up
    return not sizes.open_in(values) and not origins_of(*values) & unknown


def _loaded(launch: TracedLaunch, uses: Iterable[Access], size: int) -> dict[Symbol, int]:
    """What the kernel loads may be as large as any size: a row's length, or a row's number. A start or a code is 0."""
    values = [each.offset for each in uses]
    sums = (algebra.parts(each)[1] for each in subterms(values) if each.kind is Kind.SUM)
    starts = {term for summands in sums for term, scale in summands.items() if scale < 0}
    numbers = (each for each in in_order(symbols_of(values)) if not each.origins & ADDRESS)
    loaded = (each for each in numbers if each.origins & DATA or each in launch.trace.unseen_values)
    return {
        each: 0 if each in starts or each.high <= _LARGEST_CODE else min(size - 1, _LARGEST_LOADED, each.high)
        for each in loaded
    }


def _operations(launch: TracedLaunch) -> dict[Narrow, Access]:
    """Each operation that could wrap, as a stand-in access: the exact result, and the offset that it goes into."""
    found: dict[Narrow, Access] = {}
    known = set()
    uses = [
        (narrow, tuple(dict.fromkeys(each.conditions + narrow.guard)), each.offset)
        for each in launch.accesses
        if each.region
        for narrow in each.overflows
    ]
    uses += ((each, each.guard, 0) for each in launch.trace.counters)
    uses += ((each, (), 0) for each in launch.site.overflows)
    for narrow, conditions, offset in uses:
        narrow = replace(narrow, exact=_on_first_trips(launch, narrow.exact))
        key = narrow.site[-1], narrow.exact
        if key not in known and isinstance(narrow.exact, Term) and _is_index(launch, narrow.exact):
            known.add(key)
            found[narrow] = Access(narrow.site, None, narrow.exact, 0, Mode.READ, conditions, value=offset)
    return found


def _on_first_trips(launch: TracedLaunch, value: Value) -> Value:
    """A loop variable with no closed form is still known at its start."""
    firsts = launch.trace.first_values
    while lost := symbols_of([value]) & firsts.keys():
        value = Substitution({each: firsts[each] for each in lost})(value)
    return value


def _is_index(launch: TracedLaunch, value: Term) -> bool:
    """An address is narrowed on purpose, as one in shared memory is for PTX."""
    own = (each for each in value.symbols - launch.trace.unseen_values if not is_of_host(each))
    return not value.origins & ADDRESS and not sizes.is_lost(own)


def _arguments_fit(launch: TracedLaunch, samples: Samples, uses: Iterable[Access]) -> bool:
    used = symbols_of(value for each in uses for value in launch.deciding(each))
    numbers = (each for each in launch.site.arguments.values() if each.scalar.is_integer)
    bearing = (each for each in numbers if symbols_of([each.value]) <= used)
    return all(samples.values(value) <= limits(scalar)[1] for scalar, value in bearing)


def _wrapping(samples: Samples, operations: dict[Narrow, Access]) -> dict[Narrow, _Wrap]:
    """The operations that wrap in a thread that gets to them."""
    found = {}
    for narrow, use in operations.items():
        wraps = samples.knows(narrow.exact) and samples(narrow.exact) > limits(narrow.scalar)[1]
        tests = (each for each in use.guard if samples.knows(each) and not _selects_by_data(each))
        where = samples.where(tuple(tests)) if np.any(wraps) else None
        if where and np.any(mask := where.mask & wraps):
            found[narrow] = _Wrap(use, where, mask)
    return found


def _overflows(samples: Samples, wrapping: dict[Narrow, _Wrap]) -> list[_Overflow]:
    """Those that need no buffer larger than a real one."""
    found = []
    for narrow, (use, where, mask) in wrapping.items():
        is_real = use.value is None or not samples.knows(use.value) or abs(samples(use.value)) < sizes.LARGEST_BUFFER
        if sample := samples.least(mask & is_real, samples(narrow.exact)):
            found.append(_Overflow(narrow, Hit(use, sample, where)))
    return found


def _selects_by_data(test: Term) -> bool:
    """It compares a loaded value with a constant for equality, which some data passes whatever was supposed."""
    compared = test.operands[0] if test.kind is Kind.NOT else test
    return isinstance(compared, Term) and compared.kind is Kind.IS_ZERO and compared.origins == DATA


def _report(launch: TracedLaunch, found: Sequence[_Overflow], severity: Severity) -> Suspicion:
    narrow, hit = found[0]
    finding = _described(launch.finding(RULE.name, severity, narrow.site, ""), narrow, hit.sample(narrow.exact))
    edits = tuple(dict.fromkeys(edit for each in found for edit in _cast(each.narrow)))
    others = [each.narrow.site for each in found]
    suspicion = launch.suspect(replace(finding, edits=edits), FaultKind.INDEX_OVERFLOW, hit, others=others)
    return replace(suspicion, claim=Claim(FaultKind.INDEX_OVERFLOW, (narrow.site,)))


def _described(finding: Finding, narrow: Narrow, value: int) -> Finding:
    name = "int" if narrow.scalar.is_signed else "unsigned int"
    what = f"`{wording.quoted(narrow.site)}`" if narrow.written else f"a 64-bit value that is converted to {name}"
    return replace(
        finding,
        message=f"{what} reaches {value:,}, which does not fit an {name}",
        label=f"this is computed in {name}" if narrow.written else f"this narrows it to {name}",
        help=f"compute it, and keep it, in {_wide(narrow.scalar)}",
    )


def _wide(scalar: Scalar) -> str:
    return "long long" if scalar.is_signed else "size_t"


def _cast(narrow: Narrow) -> Iterator[Edit]:
    if narrow.written and not narrow.written.left.spelling:
        start = narrow.written.left
        yield Edit(start._replace(end=start.start).location, f"({_wide(narrow.scalar)})")


def find_in_launch(configuration: Configuration) -> Iterator[Finding]:
    """Of the host's arithmetic on constants. That on run-time sizes is tried with the kernel's own."""
    for narrow in configuration.site.overflows:
        if isinstance(narrow.exact, int) and (breach := configuration.breach(1)):
            finding = configuration.finding(RULE.name, "", "", breach, site=narrow.site)
            yield replace(_described(finding, narrow, narrow.exact), edits=tuple(_cast(narrow)))
            return


RULE = Rule(
    name="index-overflow",
    summary="32-bit arithmetic wraps on its way to an address, a loop's counter, a launch or an allocation.",
    explanation="""
        `row * width + column` is computed in `int` if its operands are, whatever it is assigned to. Past 2^31 elements
        it wraps, and the kernel reads or writes somewhere else. Such arrays fit any current GPU. The same goes for the
        host's `rows * columns * sizeof(float)`, which gives the kernel too small a buffer.

        At the program's own sizes it is an error. Where it takes large run-time sizes, each of which fits its type, it
        is info, once for a kernel, and names such sizes. `large-sizes = true` in the settings makes that a warning.
        Sizes that the host rules out are not tried, and a product that is masked or reduced, as in a hash, is left
        alone.
    """,
    bad="""
        __global__ void blank(char* sheet, int width) {
          int row = blockIdx.x;
          sheet[row * width + threadIdx.x] = ' ';
        }
        void run(char* sheet) { blank<<<70000, 256>>>(sheet, 32768); }
    """,
    good="""
        __global__ void blank(char* sheet, int width) {
          int row = blockIdx.x;
          sheet[(long long)row * width + threadIdx.x] = ' ';
        }
        void run(char* sheet) { blank<<<70000, 256>>>(sheet, 32768); }
    """,
    on_trace=find,
    at_launch=find_in_launch,
)
