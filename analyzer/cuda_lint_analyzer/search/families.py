"""Sorts a kernel's launches into families. The members of one differ only in what was guessed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import count, product
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import Device
from cuda_lint_ir.launch import Dim3, StatedLaunch
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.structs import Struct

from ..facts.kernel import KernelFacts
from ..launches.sites import LaunchSite
from ..symbolic.memory import only_target
from ..terms.assignment import Assignment
from ..terms.term import ADDRESS, DEVICE, Term, Value
from . import blind, concrete
from .candidate import Candidate

FIRST_SIZE = 256
SIZES = (FIRST_SIZE, 2048, 64)
SMALL_SIZES = (32, 8, 2)  # for when none of those suits the kernel
LARGE_SIZES = (1 << 15,)  # for when none of them takes more than one block
RAGGED_SIZES = (1000, 1056, 116, 20)
MOST_FAMILIES = 12


class Family(Struct, frozen=True):
    kernel: ir.Function  # of its first member
    members: Callable[[Sequence[int]], Iterator[Candidate]]  # for these sizes, the likeliest first
    site: LaunchSite | None = None


class _Novelty(NamedTuple):
    """How much a launch would add to those that were chosen. The weightiest comes first, so that these compare."""

    is_real: bool  # none of its template arguments is made up
    is_unassuming: bool  # the first one at least should rest on no guess of the front end
    is_new_instance: bool
    has_new_nulls: bool  # another set of its pointers is null, which most often selects other code
    shared_room: int  # negative by as much as it is over the limit
    block_distance: int  # in doublings, to the nearest chosen block
    is_new_place: bool
    is_for_target: bool
    block_nearness: int  # to the usual 256 threads


def _identity(site: LaunchSite) -> Hashable:
    """All that is not guessed, and which pointers lead into one buffer."""

    def fixed(value: Value | None) -> Value | None:
        return None if isinstance(value, Term) else value

    pointers = [only_target(value)[0] for scalar, value in site.arguments.values() if scalar is Scalar.PTR]
    aliases = tuple(region and pointers.index(region) for region in pointers)
    numbers = (value for _, value in site.arguments.values())
    return site.kernel, site.site[-1], *map(fixed, (*site.block, site.shared_bytes, *numbers)), aliases


def can_run(site: LaunchSite, device: Device) -> bool:
    """Its block is known well enough, and the device may accept it."""
    return not site.has_handed_in_block and all(each != 0 for each in concrete.validity(site, device))


def launched(sites: Sequence[LaunchSite], device: Device) -> list[Family]:
    """The most revealing first: each next one is as unlike those before it as can be."""
    distinct: dict[Hashable, LaunchSite] = {}
    for site in sorted(sites, key=lambda each: not each.is_for_target):
        distinct.setdefault(_identity(site), site)
    likely = Assignment(FIRST_SIZE)
    pending = {site: int(likely(site.threads)).bit_length() for site in distinct.values()}
    chosen: dict[LaunchSite, int] = {}
    nulls = {site: [name for name, each in site.arguments.items() if each == (Scalar.PTR, 0)] for site in pending}

    def novelty(site: LaunchSite) -> _Novelty:
        return _Novelty(
            not site.is_guessed,
            not site.assumptions or bool(chosen),
            all(other.kernel is not site.kernel for other in chosen),
            all(nulls[other] != nulls[site] for other in chosen),
            min(0, device.shared_opt_in - likely(site.shared_bytes or 0)),
            min((abs(pending[site] - other) for other in chosen.values()), default=0),
            all(other.site[-1] != site.site[-1] for other in chosen),
            site.is_for_target,
            -abs(pending[site] - FIRST_SIZE.bit_length()),
        )

    while pending and len(chosen) < MOST_FAMILIES:
        site = max(pending, key=novelty)
        chosen[site] = pending.pop(site)
    return [Family(site.kernel, partial(_variants, site, device), site) for site in (*chosen, *pending)]


def _variants(site: LaunchSite, device: Device, sizes: Sequence[int]) -> Iterator[Candidate]:
    """Launches that the host's own conditions would refuse come last, and only if there are no others."""

    def resized(size: int) -> Candidate | None:
        if size != FIRST_SIZE and all(each.origins & (DEVICE | ADDRESS) for each in site.symbols):
            return None
        return concrete.candidate(site, device, concrete.likely_values(site, device, size))

    yield from (each for each in map(resized, sizes) if each and not each.refused)
    if sizes is SMALL_SIZES:
        everything = list(filter(None, map(resized, (*SIZES, *SMALL_SIZES))))
        least = min((each.refused.bit_count() for each in everything), default=0)
        yield from (each for each in everything if least and each.refused.bit_count() == least)


def made_up(
    kernels: Sequence[ir.Function], facts_of: Callable[[ir.Function], KernelFacts], stated: StatedLaunch
) -> list[Family]:
    """Instances with guessed sizes among their template arguments have to agree, so they are one family."""

    def members(instances: Sequence[ir.Function], sizes: Sequence[int]) -> Iterator[Candidate]:
        """The likeliest first. An instance is lowered only when its first turn comes."""
        by_turn: defaultdict[int, list[tuple[ir.Function, Dim3, int]]] = defaultdict(list)
        for turn in count():
            for kernel in instances[turn : turn + 1]:
                blocks = [stated.block] if stated.block else blind.blocks(kernel, facts_of(kernel))
                for (rank, block), (order, size) in product(enumerate(blocks), enumerate(sizes)):
                    by_turn[turn + rank + 2 * order].append((kernel, block, size))
            if not by_turn and turn >= len(instances):
                return
            for kernel, block, size in by_turn.pop(turn, ()):
                # A size that is smaller than the block leaves most of a kernel's loops idle.
                size = 4 * block.volume if size == FIRST_SIZE and block.y == 1 else size
                yield blind.candidate(kernel, facts_of(kernel), stated, block, size)

    guessed = [each for each in kernels if each.is_guessed]
    groups = [[each] for each in kernels if not each.is_guessed] + [guessed] * bool(guessed)
    return [Family(group[0], partial(members, group)) for group in groups[:MOST_FAMILIES]]
