"""Finds the accesses that leave a buffer, whether its size is known or only implied."""

from __future__ import annotations

from collections.abc import Mapping
from math import gcd
from typing import NamedTuple

import numpy as np

from ..lanes.records import Mode
from ..symbolic.memory import Region
from ..terms import algebra
from ..terms.evaluation import Numbers
from ..terms.substitution import Substitution
from ..terms.term import (
    ADDRESS,
    BLOCK,
    INDEX,
    THREAD,
    Kind,
    Symbol,
    Term,
    Value,
    in_order,
    origins_of,
    subterms,
    symbols_of,
)
from ..trace.events import Access
from . import beliefs, ragged, sizes
from .beliefs import Belief
from .contradictions import contradicts
from .launch import Hit, TracedLaunch
from .samples import Sample, Samples, Where

_LARGEST_INT = (1 << 31) - 1
_MOST_SIBLINGS = 16  # other accesses to a buffer that may show it to be longer; unrolled code has hundreds
_SHRINKING = 8  # a round size that is divided by this is still round


class Overrun(NamedTuple):
    hit: Hit
    size: int  # of the buffer, in bytes
    farthest: int  # the end of the farthest access that was sampled
    belief: Belief | None = None  # that implies the size, where no allocation gives it


def size_of(launch: TracedLaunch, region: Region) -> Value | None:
    size = _allocated(launch, region)
    return None if sizes.is_lost([size]) else size


def _allocated(launch: TracedLaunch, region: Region) -> Value | None:
    buffer = launch.site.buffers.get(region)
    return buffer.size if buffer else None if region.target is None and region.shape is None else region.size


def of_known_size(
    launch: TracedLaunch, access: Access, size: Value, near: int = sizes.ROUND, given: Mapping[Symbol, int] = {}
) -> Overrun | None:
    """An overrun that no choice of unrelated sizes would excuse."""
    used = launch.deciding(access)
    is_made_up = launch.site.is_made_up and origins_of(access.offset) & (BLOCK | THREAD * bool(launch.site.assumptions))
    samples = launch.at(near, given)
    found = None if is_made_up else _outside(samples, access, size)
    if found and samples and sizes.is_lost(sizes.needed(samples.values, launch.site.shape)):
        return None
    if found and found.size >= _LARGEST_INT and any(each.kind in (Kind.APPLY, Kind.WRAP) for each in subterms([size])):
        return None  # the host's own arithmetic has given out
    if found and not 0 <= found.size < sizes.LARGEST_BUFFER:  # a product of many sizes, which cannot all be so large
        return of_known_size(launch, access, size, near // _SHRINKING, given) if near >= _SHRINKING**2 else None
    for chosen in sizes.excuses(used, size) if found else ():
        other = launch.at(near, {**given, **chosen})
        if not _outside(other, access, size):
            return None
    return found


def at_tiny_size(launch: TracedLaunch, access: Access, size: Value) -> Overrun | None:
    """A grid of `max(n / 256, 1)` blocks shows that the host expects sizes that are too small for one block."""
    is_expected = any(each.kind is Kind.MAX and 1 in each.operands for each in subterms(launch.site.grid))
    is_free = launch.site.restricted.isdisjoint(symbols_of(launch.site.grid))
    return of_known_size(launch, access, size, sizes.TINY) if is_expected and is_free else None


def _outside(samples: Samples | None, access: Access, size: Value) -> Overrun | None:
    if not samples or not samples.knows(access.offset) or _holds_address(access.offset):
        return None
    offset, room = samples(access.offset), int(samples(size))
    is_outside = (offset < 0) | (offset + access.size > room)
    if not np.any(is_outside) or not (where := samples.where(access.conditions)):
        return None
    sample = samples.least(where.mask & is_outside, abs(offset))
    return sample and Overrun(Hit(access, sample, where), room, _end(access, offset, where.mask))


def _holds_address(offset: Value) -> bool:
    """Other than in a test of whether a pointer is null."""
    if not origins_of(offset) & ADDRESS:
        return False
    tests = (each for each in subterms([offset]) if each.kind is Kind.IS_ZERO and type(each.operands[0]) is Region)
    return bool(origins_of(Substitution(dict.fromkeys(tests, 0))(offset)) & ADDRESS)


def _end(access: Access, offset: Numbers, mask: Numbers) -> int:
    return int(np.where(mask, offset, -1).max()) + access.size


def at_ragged_size(launch: TracedLaunch, access: Access) -> Overrun | None:
    """An overrun at a size that the code itself allows for, by threads that it takes to be out of range."""
    assert access.region
    size, allocated = size_of(launch, access.region), _allocated(launch, access.region)
    for belief in launch.beliefs:
        is_checked = not belief.bound.symbols.isdisjoint(launch.site.rounded)
        if is_checked or not contradicts(launch.trace, access, belief, launch.beliefs, launch.coverings):
            continue
        near, given = ragged.sizes_for(launch, belief)
        is_decided = size is not None and sizes.open_in([size]) <= symbols_of(launch.deciding(access))
        if size is not None and is_decided and (found := of_known_size(launch, access, size, near, given)):
            return found
        is_related = size is not None and not symbols_of([size]).isdisjoint(belief.bound.symbols)
        is_outside = size is not None and is_related and _outside(launch.at(near, given), access, size)
        if is_outside or not (is_decided or _may_be_padded(allocated or 0, belief.bound)):
            samples = launch.at(near, given | _other_bounds(access, belief))
            if found := _implied(launch, samples, access, belief):
                return found
    return None


def past_the_row(launch: TracedLaunch, access: Access) -> Overrun | None:
    """A write by the last tile of a row that runs on into the next row, in a kernel that is written for such tiles."""
    site = launch.site
    for _, length, tile in launch.coverings if access.mode is Mode.WRITE else ():
        rows, column = algebra.split_multiples(access.offset, length)
        element = gcd(*algebra.parts(rows)[1].values())
        is_tiled = origins_of(column) & (BLOCK | THREAD) == BLOCK | THREAD and origins_of(rows) & INDEX
        if not is_tiled or sizes.open_in([column]) - length.symbols or not _minds(launch, length):
            continue
        samples = launch.at(sizes.RAGGED)
        if not samples or not (where := _reached(samples, access)) or where.needs_contents:
            continue
        pitch, ends = element * samples(length), samples(column) + access.size
        is_inside = ends <= pitch
        if np.any(where.mask & (ends >= pitch + element * samples(tile))) or not np.any(where.mask & is_inside):
            continue  # that is no column
        offset = samples(access.offset)
        size = _end(access, offset, where.mask & is_inside)
        if sample := samples.least(where.mask & (samples(column) >= pitch) & (offset >= size), offset):
            belief = Belief(column, length, site.head)  # type: ignore[arg-type]
            return Overrun(Hit(access, sample, where), size, _end(access, offset, where.mask), belief)
    return None


def _minds(launch: TracedLaunch, length: Term) -> bool:
    """The kernel compares a thread's place with the length, and no check out of sight may have restricted it."""
    tests = (each for each in launch.trace.comparisons if origins_of(each) & (BLOCK | THREAD) == BLOCK | THREAD)
    return length.symbols.isdisjoint(launch.site.rounded) and any(length.symbols <= each.symbols for each in tests)


def _may_be_padded(size: Value, bound: Term) -> bool:
    """The allocation follows from the bound, and is not just so many rows."""
    row, rest = algebra.split_multiples(size, bound)
    return not symbols_of([row, rest]).isdisjoint(bound.symbols) or bool(row and rest)


def _other_bounds(access: Access, belief: Belief) -> dict[Symbol, int]:
    """Each other size that guards the access is made far smaller, as that may be the real bound."""
    guards = [each for each in access.conditions if not each.symbols.isdisjoint(belief.subscript.symbols)]
    others = sizes.open_in(guards) - belief.bound.symbols - belief.subscript.symbols
    return {each: max(each.low, 16) for each in in_order(others)}


def _implied(launch: TracedLaunch, samples: Samples | None, access: Access, belief: Belief) -> Overrun | None:
    """The buffer is taken to end where the threads that are in range stop, in this access or in any other."""
    where = _reached(samples, access)
    if not samples or not where or where.is_selective or not samples.knows(belief.holds):
        return None
    offset, is_inside = samples(access.offset), samples.holds([belief.holds])
    siblings = [each for each in launch.accesses if each.region is access.region][:_MOST_SIBLINGS]
    size = max(_end_in_range(launch, samples, each, belief) for each in (access, *siblings))
    sample = samples.least(where.mask & ~np.asarray(is_inside) & (offset >= size), offset)
    if not sample or not np.any(where.mask & is_inside) or _is_within_pitch(sample, access, belief):
        return None
    return Overrun(Hit(access, sample, where), size, _end(access, offset, where.mask), belief)


def _is_within_pitch(sample: Sample, access: Access, belief: Belief) -> bool:
    """Another index steps over rows that are longer than the bound, so the code shows that they are padded."""
    if (step := beliefs.stride(access, belief)) is None:
        return False
    rest = algebra.subtract(access.offset, algebra.multiply(step, belief.subscript))
    indices = {each for term in algebra.parts(rest)[1] for each in algebra.factors(term) if each.origins & INDEX}
    pitches = [sample(algebra.coefficient(rest, each)) for each in indices]
    pitch = min((each for each in pitches if each >= sample(step) * sample(belief.bound)), default=0)
    return sample(step) * sample(belief.subscript) + access.size <= pitch


def _reached(samples: Samples | None, access: Access) -> Where | None:
    is_known = samples and samples.knows(access.offset) and not _holds_address(access.offset)
    return samples.where(access.conditions) if samples and is_known else None


def _end_in_range(launch: TracedLaunch, samples: Samples, access: Access, belief: Belief) -> int:
    """An access counts if a bound on the same size covers its index. Any other may be an overrun itself."""
    bounding = [each for each in launch.beliefs if beliefs.is_indexed(access, each) and samples.knows(each.holds)]
    own = [each for each in bounding if each is belief or beliefs.is_guarded(access, each)]
    where = _reached(samples, access)
    if not where or not any(not each.bound.symbols.isdisjoint(belief.bound.symbols) for each in own):
        return 0
    held = bounding if belief in own and belief.holds not in access.guard else own
    return _end(access, samples(access.offset), where.mask & samples.holds([each.holds for each in held]))
