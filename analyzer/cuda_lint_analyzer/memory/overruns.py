"""Finds the accesses that leave a buffer, whether its size is known or only implied."""

from __future__ import annotations

from collections.abc import Iterator
from math import gcd
from typing import NamedTuple

import numpy as np

from ..lanes.records import Mode
from ..symbolic.memory import Region
from ..terms import algebra
from ..terms.evaluation import Numbers
from ..terms.term import ADDRESS, BLOCK, INDEX, THREAD, TRIP, Kind, Term, Value, origins_of, subterms, symbols_of
from ..trace.events import Access
from . import beliefs, sizes
from .beliefs import Belief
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
    buffer = launch.site.buffers.get(region)
    size = buffer.size if buffer else None if region.target is None and region.shape is None else region.size
    return None if sizes.is_lost([size]) else size


def of_known_size(launch: TracedLaunch, access: Access, size: Value, near: int = sizes.ROUND) -> Overrun | None:
    """An overrun that no choice of unrelated sizes would excuse."""
    used = launch.deciding(access)
    is_made_up = launch.site.is_made_up and origins_of(access.offset) & (BLOCK | THREAD * bool(launch.site.assumptions))
    samples = launch.at(near)
    found = None if is_made_up else _outside(samples, access, size)
    if found and samples and sizes.is_lost(sizes.needed(samples.values, launch.site.shape)):
        return None
    if found and found.size >= _LARGEST_INT and any(each.kind in (Kind.APPLY, Kind.WRAP) for each in subterms([size])):
        return None  # the host's own arithmetic has given out
    if found and not 0 <= found.size < sizes.LARGEST_BUFFER:  # a product of many sizes, which cannot all be so large
        return of_known_size(launch, access, size, near // _SHRINKING) if near >= _SHRINKING**2 else None
    for chosen in sizes.excuses(used, size) if found else ():
        other = launch.at(near, chosen)
        if not _outside(other, access, size):
            return None
    return found


def at_tiny_size(launch: TracedLaunch, access: Access, size: Value) -> Overrun | None:
    """A grid of `max(n / 256, 1)` blocks shows that the host expects sizes that are too small for one block."""
    is_expected = any(each.kind is Kind.MAX and 1 in each.operands for each in subterms(launch.site.grid))
    is_free = launch.site.restricted.isdisjoint(symbols_of(launch.site.grid))
    return of_known_size(launch, access, size, sizes.TINY) if is_expected and is_free else None


def _outside(samples: Samples | None, access: Access, size: Value) -> Overrun | None:
    if not samples or not samples.knows(access.offset) or origins_of(access.offset) & ADDRESS:
        return None
    offset, room = samples(access.offset), int(samples(size))
    is_outside = (offset < 0) | (offset + access.size > room)
    if not np.any(is_outside) or not (where := samples.where(access.conditions)):
        return None
    sample = samples.least(where.mask & is_outside, abs(offset))
    return sample and Overrun(Hit(access, sample, where), room, _end(access, offset, where.mask))


def _end(access: Access, offset: Numbers, mask: Numbers) -> int:
    return int(np.where(mask, offset, -1).max()) + access.size


def at_ragged_size(launch: TracedLaunch, access: Access) -> Overrun | None:
    """An overrun at a size that the code itself allows for, by threads that it takes to be out of range."""
    assert access.region
    for belief in launch.beliefs:
        is_checked = not belief.bound.symbols.isdisjoint(launch.site.restricted)
        if is_checked or not beliefs.contradicts(launch.trace, access, belief, launch.beliefs, launch.coverings):
            continue
        size, near = size_of(launch, access.region), _ragged_size(belief)
        if size is not None and sizes.open_in([size]) <= symbols_of(launch.deciding(access)):
            return of_known_size(launch, access, size, near)
        is_related = size is not None and not symbols_of([size]).isdisjoint(belief.bound.symbols)
        if size is None or not is_related or _outside(launch.at(near), access, size):
            found = [_implied(launch, each, access, belief) for each in _ragged(launch, access, belief, near)]
            if all(found):
                return found[0]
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
    return length.symbols.isdisjoint(launch.site.restricted) and any(length.symbols <= each.symbols for each in tests)


def _ragged_size(belief: Belief) -> int:
    """Where each thread has one element and a tile's side is short, it takes an odd size to leave some idle."""
    steps = sorted(algebra.parts(belief.subscript)[1].items(), key=lambda each: each[1])
    tiles = (step for term, step in steps[1:] if term.origins & (BLOCK | TRIP))
    return sizes.ODD if steps[0][1] == 1 and sizes.RAGGED % next(tiles, 32) == 0 else sizes.RAGGED


def _ragged(launch: TracedLaunch, access: Access, belief: Belief, near: int) -> Iterator[Samples | None]:
    """At a ragged size; and with each other size that guards the access far smaller, as that may be the real bound."""
    loaded = beliefs.loaded_sizes(launch.beliefs, near)
    yield launch.at(near, loaded)
    guards = [each for each in access.conditions if not each.symbols.isdisjoint(belief.subscript.symbols)]
    if others := sizes.open_in(guards) - belief.bound.symbols - belief.subscript.symbols:
        yield launch.at(near, loaded | {each: max(each.low, 16) for each in others})


def _implied(launch: TracedLaunch, samples: Samples | None, access: Access, belief: Belief) -> Overrun | None:
    """The buffer is taken to end where the threads that are in range stop, in this access or in any other."""
    where = _reached(samples, access)
    if not samples or not where or where.is_selective:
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
    step = beliefs.stride(access, belief)
    assert step is not None
    rest = algebra.subtract(access.offset, algebra.multiply(step, belief.subscript))
    indices = {each for term in algebra.parts(rest)[1] for each in algebra.factors(term) if each.origins & INDEX}
    pitches = [sample(algebra.coefficient(rest, each)) for each in indices]
    pitch = min((each for each in pitches if each >= sample(step) * sample(belief.bound)), default=0)
    return sample(step) * sample(belief.subscript) + access.size <= pitch


def _reached(samples: Samples | None, access: Access) -> Where | None:
    is_known = samples and samples.knows(access.offset) and not origins_of(access.offset) & ADDRESS
    return samples.where(access.conditions) if samples and is_known else None


def _end_in_range(launch: TracedLaunch, samples: Samples, access: Access, belief: Belief) -> int:
    """An access counts if a bound on the same size covers its index. Any other may be an overrun itself."""
    bounding = [each for each in launch.beliefs if beliefs.stride(access, each) and samples.knows(each.holds)]
    own = [each for each in bounding if each is belief or each.holds in access.guard or each.test in access.guard]
    where = _reached(samples, access)
    if not where or not any(not each.bound.symbols.isdisjoint(belief.bound.symbols) for each in own):
        return 0
    held = bounding if belief in own and belief.holds not in access.guard else own
    return _end(access, samples(access.offset), where.mask & samples.holds([each.holds for each in held]))
