"""Sorts a kernel's launches into families. The members of one differ only in what was guessed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import Device
from cuda_lint_ir.launch import Dim3, Fill, Pattern, StatedLaunch
from cuda_lint_ir.source import user_spans

from ..facts.sharing import Sharing
from ..launches.inference import FIRST_SIZE
from ..launches.sites import DEVICE, LaunchSite
from . import blind
from .candidate import BLOCK, GRID, SHARED_BYTES, Candidate

SIZES = (FIRST_SIZE, 2048, 64)
SMALL_SIZES = (32, 8, 2)  # for when none of those suits the kernel
LARGE_SIZES = (1 << 15,)  # for when none of them takes more than one block
RAGGED_SIZES = (1000, 1056, 116, 20)

Sites = Callable[[int, LaunchSite | None], Iterable[LaunchSite]]
"""A kernel's launches, given the size that stands for what is unknown, and perhaps the one that is of interest."""


class Family(NamedTuple):
    kernel: ir.Function  # of its first member
    members: Callable[[Sequence[int]], Iterator[Candidate]]  # for these sizes, the likeliest first
    assumptions: Sequence[str] = ()


def restated(site: LaunchSite, stated: StatedLaunch) -> LaunchSite:
    launch = site.launch
    if stated.grid:
        site = site._replace(grid_unknowns=(0, 0, 0))
    if stated.block:
        site = site._replace(block_unknowns=(0, 0, 0))
    if stated.shared_bytes is not None:
        site, launch = site._replace(shared_unknowns=0), launch._replace(shared_bytes=stated.shared_bytes)
    return site._replace(launch=launch._replace(grid=stated.grid or launch.grid, block=stated.block or launch.block))


def can_run(site: LaunchSite, device: Device) -> bool:
    grid, block = site.launch.grid, site.launch.block
    assert site.kernel.kernel
    fits = all(
        0 < size <= most for size, most in zip((*grid, *block), (*device.max_grid, *device.max_block), strict=True)
    )
    return fits and block.volume <= min(device.max_threads, site.kernel.kernel.max_threads or device.max_threads)


_SHAPE = 6  # the items of an identity that come before the arguments


def _identity(site: LaunchSite) -> tuple[object, ...]:
    """All that is not guessed."""
    launch = site.launch
    sizes = zip((*launch.block, launch.shared_bytes), (*site.block_unknowns, site.shared_unknowns), strict=True)
    fixed = [value for name, value in site.arguments.items() if not site.argument_unknowns.get(name)]
    return site.kernel, site.site[-1], *(None if unknowns else size for size, unknowns in sizes), *fixed


def launched(sites: Sites, device: Device, needs_sizes: Callable[[ir.Function], bool]) -> list[Family]:
    """The most telling first: each next one is as unlike those before it as can be."""
    pending = {_identity(site): site for site in sorted(sites(FIRST_SIZE, None), key=lambda each: not each.refused)}
    pending = {
        key: site for key, site in pending.items() if (can_run(site, device) or site.unknowns) and _tells_block(site)
    }
    chosen: list[tuple[tuple[object, ...], LaunchSite]] = []

    def novelty(site: LaunchSite) -> tuple[object, ...]:
        threads = site.launch.block.volume
        others = [other for _, other in chosen]
        is_new_kernel = all(other.kernel is not site.kernel for other in others)
        distance = min(
            (abs(threads.bit_length() - other.launch.block.volume.bit_length()) for other in others), default=0
        )
        is_new_place = all(other.site[-1] != site.site[-1] for other in others)
        return (
            not site.is_guessed,
            not site.guesses or bool(chosen),
            is_new_kernel,
            min(0, device.shared_opt_in - (site.launch.shared_bytes or 0)),
            distance,
            is_new_place,
            not site.refused,
            -abs(threads.bit_length() - 9),
        )

    while pending and len(chosen) < _MOST_FAMILIES:
        key = max(pending, key=lambda each: novelty(pending[each]))
        chosen.append((key, pending.pop(key)))
    return [
        Family(site.kernel, partial(_variants, sites, device, key, site, needs_sizes), site.guesses)
        for key, site in chosen
    ]


_MOST_FAMILIES = 12


def _tells_block(site: LaunchSite) -> bool:
    """Not so where a whole `dim3` is handed in by a caller that is out of sight."""
    return not all(each & ~DEVICE and not site.is_input(each) for each in site.block_unknowns)


def _variants(
    sites: Sites,
    device: Device,
    key: tuple[object, ...],
    first: LaunchSite,
    needs_sizes: Callable[[ir.Function], bool],
    sizes: Sequence[int],
) -> Iterator[Candidate]:
    """Launches that the host's own conditions would refuse come last, and only if there are no others."""

    def nearest(size: int, like: LaunchSite) -> LaunchSite | None:
        matching = (
            _within_grid(each, device) for each in sites(size, like) if _identity(each)[:_SHAPE] == key[:_SHAPE]
        )
        runnable = (each for each in matching if can_run(each, device))
        return min(runnable, key=lambda each: (_identity(each) != key, _refusals(each)), default=None)

    def resized(size: int) -> LaunchSite | None:
        if size != FIRST_SIZE and not first.unknowns & ~DEVICE:
            return None
        found = nearest(size, plain)
        bounded = nearest(size, found) if found and found.refused and found.suggested and size == FIRST_SIZE else None
        return bounded if bounded and not bounded.refused else found

    plain = first._replace(suggested={})
    if first.refused and not needs_sizes(first.kernel):
        yield from map(_candidate, filter(None, [nearest(FIRST_SIZE, plain)]))
        return
    yield from (_candidate(site) for site in map(resized, sizes) if site and not site.refused)
    if sizes is SMALL_SIZES:
        everything = list(filter(None, map(resized, (*SIZES, *SMALL_SIZES))))
        least = min(map(_refusals, everything), default=0)
        yield from (_candidate(site) for site in everything if least and _refusals(site) == least)


def _refusals(site: LaunchSite) -> int:
    return site.refused.bit_count()


def _within_grid(site: LaunchSite, device: Device) -> LaunchSite:
    """A product of guesses easily overflows the grid, and only its first and last blocks are run."""
    axes = zip(site.launch.grid, site.grid_unknowns, device.max_grid, strict=True)
    grid = Dim3(*(min(size, most) if unknowns else size for size, unknowns, most in axes))
    return site._replace(launch=site.launch._replace(grid=grid))


def _candidate(site: LaunchSite) -> Candidate:
    grid, block = (each[0] | each[1] | each[2] for each in (site.grid_unknowns, site.block_unknowns))
    parts = {**site.argument_unknowns, GRID: grid, BLOCK: block, SHARED_BYTES: site.shared_unknowns}
    fills = dict.fromkeys(sorted(site.cleared), Fill(Pattern.CONSTANT, 0))
    guessed = {name: unknowns for name, unknowns in parts.items() if unknowns}
    return Candidate(
        site.kernel,
        site.launch,
        site.arguments,
        guessed,
        site.size,
        user_spans(site.site)[-1],
        False,
        site.is_guessed,
        site.refused,
        site.vetted,
        fills=fills,
    )


def made_up(
    kernels: Sequence[ir.Function], sharing_of: Callable[[ir.Function], Sharing], stated: StatedLaunch
) -> list[Family]:
    """Instances with guessed sizes among their template arguments have to agree, so they are one family."""

    def members(instances: Sequence[ir.Function], sizes: Sequence[int]) -> Iterator[Candidate]:
        options = [
            (kernel, [stated.block] if stated.block else blind.blocks(kernel, sharing_of(kernel)))
            for kernel in instances
        ]
        combinations = [
            (rank + 2 * order + number, kernel, block, size)
            for number, (kernel, blocks) in enumerate(options)
            for rank, block in enumerate(blocks)
            for order, size in enumerate(sizes)
        ]
        for _, kernel, block, size in sorted(combinations, key=lambda each: each[0]):
            # A size that is smaller than the block leaves most of a kernel's loops idle.
            yield blind.candidate(
                kernel,
                sharing_of(kernel),
                stated,
                block,
                4 * block.volume if size == FIRST_SIZE and block.y == 1 else size,
            )

    guessed = [each for each in kernels if each.is_guessed]
    groups = [[each] for each in kernels if not each.is_guessed] + [guessed] * bool(guessed)
    return [Family(group[0], partial(members, group)) for group in groups[:_MOST_FAMILIES]]
