"""Reads from the race shadow which bytes of an allocation a launch has touched."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ..engine import codes
from ..engine.pointers import region_number
from ..memory import Allocation, Footprint, Offsets
from ..native.heap import words_of
from .execution import Execution


def footprints(execution: Execution, allocation: Allocation) -> Iterator[Footprint]:
    """One for each plane of the shadow, over all the allocation's pages. The machine must still be there."""
    vm = execution.vm
    pieces: defaultdict[tuple[int, int, bool], list[tuple[Offsets, Offsets]]] = defaultdict(list)
    manners = {}
    page = vm.regions[region_number(vm, allocation.address)].newest
    while page:
        plane = page.planes
        while plane:
            manner, shift = plane.manner, plane.shift
            manners[manner.number] = manner
            stamps = words_of(plane.latest, page.size >> shift)
            cells = np.flatnonzero(stamps)
            if cells.size:
                sites = stamps[cells] >> codes.THREAD_BITS & codes.SITE_MASK
                pieces[manner.number, shift, plane.is_echo].append(
                    _runs(page.start + (cells << shift), 1 << shift, sites)
                )
            plane = plane.next
        page = page.older
    for (number, _, _), found in pieces.items():
        found.sort(key=lambda each: int(each[0][0, 0]))
        (starts, ends), (site_starts, numbers) = (np.concatenate(each, axis=1) for each in zip(*found, strict=True))
        distinct = np.flatnonzero(np.bincount(numbers))
        sites_used, manner = [execution.site(each) for each in distinct.tolist()], manners[number]
        traits = manner.writes, manner.synchronizes, manner.is_volatile
        places = np.asarray(np.searchsorted(distinct, numbers), np.int64)
        yield Footprint(allocation, starts, ends, *traits, sites_used, site_starts, places)


def _runs(offsets: Offsets, size: int, sites: Offsets) -> tuple[Offsets, Offsets]:
    """The starts and the ends of the unbroken runs of cells; and the offsets where the site changes, with each site."""
    breaks = np.flatnonzero(offsets[1:] != offsets[:-1] + size)
    firsts, lasts = np.append(0, breaks + 1), np.append(breaks, offsets.size - 1)
    changes = np.append(0, np.flatnonzero(sites[1:] != sites[:-1]) + 1)
    return np.array([offsets[firsts], offsets[lasts] + size]), np.array([offsets[changes], sites[changes]])
