"""Reads from the code where it believes that its arrays end, for buffers whose allocation is out of sight.

A test `i < n`, or a grid that is rounded up from n, says that i can reach n and is then out of range. An access that is
indexed by i, and that happens all the same, contradicts that.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct, replace

from ..lanes.records import Mode
from ..launches.coverings import by_thread, coverings
from ..symbolic.memory import GLOBAL, Region
from ..terms import algebra
from ..terms.assignment import Assignment
from ..terms.substitution import Substitution, on_first_trips
from ..terms.term import (
    ADDRESS,
    BLOCK,
    DEVICE,
    FORGOTTEN,
    INDEX,
    THREAD,
    TRIP,
    Kind,
    Symbol,
    Term,
    Value,
    bounds,
    in_order,
    origins_of,
    symbols_of,
)
from ..trace.events import Access, Trace, comparisons, is_of_host
from ..trace.spread import UNIFORM
from . import sizes

_MOST_LOOPS = 4  # to which one belief is carried over
_PROBE = 24  # a size that divides no block, at which offsets are compared


class Belief(Struct, frozen=True):
    """That `subscript` is in range only while it is below `bound`."""

    subscript: Term
    bound: Term
    span: Span  # of the test, or of the launch
    test: Value | None = None  # as the kernel makes it, which may be stricter, as `i + 3 < n` is; None for a grid
    is_untested: bool = False  # it is the grid's, and the kernel never compares its place with that size

    @property
    def holds(self) -> Value:
        return algebra.less(self.subscript, self.bound)


def beliefs_of(trace: Trace) -> list[Belief]:
    found: dict[tuple[Term, Term], Belief] = {}
    tested = dict.fromkeys(_of_tests(trace))
    for belief in (*(each for each in tested if _guards_an_array(trace, each)), *_of_grid(trace, tested)):
        found.setdefault((belief.subscript, belief.bound), belief)
    for belief in [each for each in tested if _is_in_same_tile(trace, each, found.values())]:
        found.setdefault((belief.subscript, belief.bound), belief)
    rows = [row for each in found.values() for row in _of_rows(each, found.values())]
    others = [*rows, *_of_loose_tests(trace, found.values()), *_in_other_loops(trace, found.values())]
    others += _of_loose_loops(trace, found)
    for belief in others:
        found.setdefault((belief.subscript, belief.bound), belief)
    return [each for each in found.values() if not _is_looser(each, found)]


def _of_rows(flat: Belief, beliefs: Iterable[Belief]) -> Iterator[Belief]:
    """Where `row * width + column < rows * width` and `column < width`, it believes that `row < rows`."""
    for column in beliefs:
        row, rest = algebra.split_multiples(flat.subscript, column.bound)
        rows, remainder = algebra.split_multiples(flat.bound, column.bound)
        if rest is column.subscript and not remainder and isinstance(row, Term) and _is_size(rows):
            yield Belief(row, rows, flat.span, flat.test)  # type: ignore[arg-type]


def _in_other_loops(trace: Trace, beliefs: Iterable[Belief]) -> Iterator[Belief]:
    """What is tested in one loop over a block's tile also holds in another with as many trips, as for its loads."""
    trips = _trips(trace)
    for belief in (each for each in beliefs if each.test is not None and each.subscript.origins & BLOCK):
        own = [each for each in belief.subscript.symbols if each.origins & TRIP]
        if len(own) == 1 and isinstance(own[0].limit, int):
            for other in [each for each in trips if each.limit == own[0].limit and each is not own[0]][:_MOST_LOOPS]:
                moved = Substitution({own[0]: other})
                yield replace(belief, subscript=moved(belief.subscript), test=moved(belief.test))  # type: ignore[arg-type]


def _of_loose_tests(trace: Trace, beliefs: Iterable[Belief]) -> Iterator[Belief]:
    """`if (i > n) return` on a thread's global index, where no grid in sight and no `i - 1` shows that n is meant."""
    for belief in beliefs if trace.site.is_made_up or not follows_arguments(trace) else ():
        count = algebra.add(belief.bound, -1)
        is_global = belief.subscript.origins & (THREAD | BLOCK | TRIP) == THREAD | BLOCK
        if is_global and isinstance(count, Symbol) and _is_count(trace, belief, count):
            yield Belief(belief.subscript, count, belief.span, algebra.less(belief.subscript, count))


def _of_loose_loops(trace: Trace, beliefs: dict[tuple[Term, Term], Belief]) -> Iterator[Belief]:
    """`i <= n` in a loop that threads share, where the grid is rounded up from n or its rows are n long."""
    for belief in beliefs.values():
        subscript, count = belief.subscript, algebra.add(belief.bound, -1)
        if subscript.origins & TRIP and subscript.origins & THREAD and not algebra.parts(count)[0]:
            assert isinstance(count, Term)
            of_grid = beliefs.get((on_first_trips(subscript), count))  # type: ignore[arg-type]
            if of_grid and of_grid.test is None:
                yield Belief(subscript, count, of_grid.span)
            elif any(_walks_rows_of(each, belief, count) for each in trace.accesses):
                yield Belief(subscript, count, belief.span, algebra.less(subscript, count))


def _walks_rows_of(access: Access, belief: Belief, length: Term) -> bool:
    """As `x[row * length + i]` does. A read of one more may be of where the next row starts."""
    step = stride(access, belief) if access.mode is not Mode.READ and is_guarded(access, belief) else None
    if not step:
        return False
    rest = algebra.subtract(access.offset, algebra.multiply(step, belief.subscript))
    row, column = algebra.split_multiples(rest, algebra.multiply(step, length))
    return bool(origins_of(row) & BLOCK) and not column


def follows_arguments(trace: Trace) -> bool:
    return not symbols_of(trace.site.grid).isdisjoint(symbols_of(each.value for each in trace.site.arguments.values()))


def _is_count(trace: Trace, belief: Belief, count: Symbol) -> bool:
    """The kernel treats neither end apart, and steps back from no index, as it would with one more element."""
    tests = [each.condition for each in trace.tests if not each.condition.symbols.isdisjoint(belief.subscript.symbols)]
    about = {each for each in tests if each.symbols <= belief.subscript.symbols | {count}}
    steps = (stride(each, belief) for each in trace.accesses)
    starts = (algebra.parts(each.offset)[0] for each, step in zip(trace.accesses, steps, strict=True) if step)
    return len(about) == 1 and all(each >= 0 for each in starts)


def _guards_an_array(trace: Trace, belief: Belief) -> bool:
    """That makes it a bounds test, and no choice between two formulas."""
    guarded = _arrays(belief, (each for each in trace.accesses if is_guarded(each, belief)))
    return bool(guarded and guarded - _read_otherwise(trace, belief))


def _is_in_same_tile(trace: Trace, test: Belief, beliefs: Iterable[Belief]) -> bool:
    """A test that guards no array is a bounds test too, if it holds another place in the block's tile to that bound."""
    alike = (each for each in beliefs if each.bound is test.bound and each.subscript.origins & BLOCK)
    distances = (algebra.subtract(each.subscript, test.subscript) for each in alike)
    is_near = any(origins_of(each) & (BLOCK | TRIP) == TRIP for each in distances)
    return is_near and not _read_otherwise(trace, test)


def _arrays(belief: Belief, accesses: Iterable[Access]) -> set[Region]:
    """Those in global memory that the accesses go up in with its subscript."""
    steps = ((each.region, stride(each, belief)) for each in accesses if each.region and each.region.space in GLOBAL)
    return {region for region, step in steps if step and bounds(step)[1] > 0}


def _read_otherwise(trace: Trace, belief: Belief) -> set[Region]:
    """The arrays that are read by that index where the test fails."""
    opposite = algebra.negation(belief.holds if belief.test is None else belief.test)
    return _arrays(belief, (each for each in trace.accesses if opposite in each.guard and each.mode is Mode.READ))


def _is_looser(belief: Belief, beliefs: dict[tuple[Term, Term], Belief]) -> bool:
    """As `i <= n` is, where the grid or another test says `i < n`."""
    return (belief.subscript, algebra.add(belief.bound, -1)) in beliefs


def _of_grid(trace: Trace, tested: Collection[Belief]) -> Iterator[Belief]:
    """A block that shares a tile among its threads may be written for whole tiles, and so implies nothing."""
    site, found, whole = trace.site, list(coverings(trace.site)), Assignment(sizes.ROUND)
    for axis, items, per_block in found if not trace.facts.has_points or len(found) == 1 else by_thread(site):
        block, one_more = trace.block[axis], algebra.add(items, 1)
        spare = whole(site.grid[axis]) * whole(per_block) - whole(items)
        if not isinstance(block, Term) or spare > whole(per_block):  # the axis counts something else too
            continue
        # The count may be n + 1, as for the offsets of n rows. `(n + 1 + 255) / 256` cannot be told from `n / 256 + 1`.
        may_count_more = spare > 0 or any(each.value is one_more for each in site.arguments.values())
        is_untested = not any(block in each.symbols and each.symbols & items.symbols for each in trace.comparisons)
        for place in _places(trace, axis, per_block):
            index = algebra.add(algebra.multiply(block, per_block), place)
            belief = Belief(index, items, site.head, None, is_untested)  # type: ignore[arg-type]
            loose = (each.subscript for each in tested if may_count_more and each.bound is one_more)
            counts_more = index in map(on_first_trips, loose)
            if not counts_more and any(is_indexed(each, belief) for each in trace.accesses):
                yield belief


def _places(trace: Trace, axis: int, per_block: Value) -> Iterator[Value]:
    """How a block's items may be dealt out: one to a thread or to several, or several to a thread."""
    is_tiled = trace.facts.has_points
    for own in dict.fromkeys((axis, 0, 1, 2)):
        thread, side = trace.thread[own], trace.site.block[own]
        if not isinstance(thread, Term):
            continue
        items, threads = _times(per_block, side), _times(side, per_block)
        if items == 1:
            yield thread
        elif items and not is_tiled:
            yield algebra.multiply(thread, items)
            turns = (each for each in _trips(trace) if each.limit == items)
            yield from (algebra.add(thread, algebra.multiply(side, each)) for each in turns)
        elif threads and (threads == WARP_SIZE or not is_tiled):
            yield algebra.floor_divide(thread, threads)


def _times(whole: Value, part: Value) -> int:
    """How often the part goes into the whole, or 0 if that is no whole number."""
    count, rest = algebra.split_multiples(whole, part)
    return count if isinstance(count, int) and not rest else 0


def _trips(trace: Trace) -> list[Symbol]:
    """Those of the kernel's loops that move through global memory."""
    offsets = (each.offset for each in trace.accesses if each.region and each.region.space in GLOBAL)
    return [each for each in in_order(symbols_of(offsets)) if each.origins == TRIP and not is_of_host(each)]


def _of_tests(trace: Trace) -> Iterator[Belief]:
    for condition, span in trace.tests:
        for side in comparisons([condition]):
            for below in (side, algebra.subtract(1, side)):
                constant, summands = algebra.parts(below)
                index = {term: scale for term, scale in summands.items() if _is_index(term)}
                rest = algebra.total(
                    min(constant - 1, 0), {term: n for term, n in summands.items() if term not in index}
                )
                bound = algebra.subtract(0, rest)
                if index and min(index.values()) > 0 and _is_size(bound):
                    yield Belief(algebra.total(0, index), bound, span, algebra.at_most(below, 0))  # type: ignore[arg-type]


def _is_index(term: Term) -> bool:
    return any(each.origins & INDEX and not is_of_host(each) for each in term.symbols)


def _is_size(bound: Value) -> bool:
    """It grows with something that the caller gives, and is the same for the whole block."""
    if not isinstance(bound, Term) or bound.origins & (ADDRESS | DEVICE | FORGOTTEN):
        return False
    return max(algebra.parts(bound)[1].values()) > 0 and all(each.spread == UNIFORM for each in bound.symbols)


def is_guarded(access: Access, belief: Belief) -> bool:
    return belief.holds in access.guard or belief.test in access.guard


def stride(access: Access, belief: Belief) -> Value | None:
    """By how many bytes the access moves for each step of the index, if it is indexed by all of it."""
    index, own = algebra.parts(belief.subscript)[1], algebra.parts(access.offset)[1]
    pivot = min(index, key=lambda each: (not each.origins & BLOCK, each.rank))
    step, rest = algebra.split_multiples(access.offset, algebra.total(0, {pivot: index[pivot]}))
    step = algebra.total(algebra.parts(step)[0], {t: n for t, n in algebra.parts(step)[1].items() if not _is_index(t)})
    moved = algebra.parts(algebra.multiply(step, belief.subscript))[1]
    if not step or any(own.get(term) != scale for term, scale in moved.items()):
        return None
    rest = algebra.subtract(access.offset, algebra.multiply(step, belief.subscript))
    is_global = belief.subscript.origins & BLOCK
    others = [term for term in algebra.parts(rest)[1] if _is_index(term)]
    related = [each for each in others if not any(_are_digits(each, term) for term in index)]
    if is_global and any(each.origins & BLOCK for each in symbols_of(related) & belief.subscript.symbols):
        return None
    # A test of the thread's index alone says nothing of an array that the whole grid is spread over.
    is_by_rows = all(not term.origins & BLOCK or not term.symbols.isdisjoint(belief.bound.symbols) for term in others)
    return step if is_global or is_by_rows else None


def is_indexed(access: Access, belief: Belief) -> bool:
    """By all of the subscript: in steps, or by its digits, as in `a[i / width][i % width]`.

    Digits count only in a kernel with no test. One that has it may well mean `i / 32` for the sums of all its warps.
    """
    return bool(stride(access, belief)) or (belief.is_untested and _moves_with(access.offset, belief.subscript))


def _moves_with(offset: Value, subscript: Term) -> bool:
    """The next block moves it just as the same number of further threads would."""
    blocks, threads = ([each for each in subscript.symbols if each.origins == kind] for kind in (BLOCK, THREAD))
    if len(blocks) != 1 or len(threads) != 1 or not symbols_of([offset]).issuperset((*blocks, *threads)):
        return False
    [block], [thread], values = blocks, threads, Assignment(_PROBE)
    side = values(thread.limit or 0)
    here, by_block, by_threads = (
        values.changed({block: each, thread: at})(offset) for each, at in ((0, 1), (1, 1), (0, 1 + side))
    )
    return bool(here != by_block == by_threads)


def _are_digits(one: Term, other: Term) -> bool:
    """One has `i / n` as a factor and the other `i % n`, which vary independently."""
    kinds = {Kind.FLOOR_DIV, Kind.MOD}, {Kind.QUOTIENT, Kind.REMAINDER}
    pairs = ((first, second) for first in algebra.factors(one) for second in algebra.factors(other))
    return any({first.kind, second.kind} in kinds and first.operands == second.operands for first, second in pairs)
