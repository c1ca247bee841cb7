"""Applies the memory rules to a kernel's launches, and to the host's own uses of memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from cuda_lint_ir.findings import Finding

from .lanes.records import Gap
from .launches.coverings import coverings
from .launches.limits import Targets
from .launches.sites import HostAccess, LaunchSite
from .memory import collisions, sizes
from .memory.host import HostUse
from .memory.launch import TracedLaunch
from .rules import all_rules
from .search.candidate import Lead
from .suspicion import Suspicion, merge
from .terms.term import ADDRESS
from .trace.tracer import Tracer

_MOST_LAUNCHES = 24  # after so many, only those with known sizes are judged
_MOST_OPEN = 4  # from one file, with sizes that are only known at run time
_MOST_SWEPT = 2  # of those, which are searched for blocks that collide, and tried at very large sizes
_STEPS = 6000  # once tracing has taken so many, only the launches that a proof has traced anyway are judged
_MOST_ACCESSES = 1500  # after so many, in all launches together, only launches with known sizes are judged


class MemoryCheck(NamedTuple):
    suspicions: list[Suspicion]  # the first of each rule and severity at each place
    leads: list[Lead]  # launches in which blocks may collide
    gap: Gap | None  # a launch with known sizes that there was no budget for


def check_kernel(sites: Sequence[LaunchSite], tracer: Tracer, targets: Targets) -> MemoryCheck:
    """Each launch whose sizes are all known is judged, since it could give an error. Of the others, a few are."""
    leads: list[Lead] = []
    found: dict[object, Suspicion] = {}
    accesses, gap = 0, None
    for number, site in enumerate(_chosen(sites)):
        if not number or _is_known(site):
            trace = tracer.trace(site)
            gap = gap or (None if trace else Gap(f"its {len(sites)} launches are more work than the limit", site.site))
        else:
            trace = tracer.trace(site, _STEPS) if number < _MOST_LAUNCHES and accesses <= _MOST_ACCESSES else None
        if trace:
            wants_hints = number < _MOST_SWEPT and all(each.finding.witness for each in found.values())
            launch = TracedLaunch(trace, targets, partial(tracer.trace, budget=_STEPS), wants_hints)
            leads += collisions.leads(launch) if number < _MOST_SWEPT else ()
            accesses += len(launch.accesses)
            for each in (each for rule in all_rules().values() if rule.on_trace for each in rule.on_trace(launch)):
                finding = each.finding
                found.setdefault((finding.rule, finding.severity, finding.witness and finding.location), each)
    return MemoryCheck(list(found.values()), leads, gap)


def _is_known(site: LaunchSite) -> bool:
    """Its shape, its numbers and the size of a buffer are constants."""
    has_sized_buffer = any(isinstance(each.size, int) for each in site.buffers.values())
    return has_sized_buffer and all(each.origins == ADDRESS for each in site.symbols)


def _chosen(sites: Sequence[LaunchSite]) -> list[LaunchSite]:
    """A function that the project calls gets only its callers' sizes. Known sizes are far cheaper to judge."""
    called = {caller for each in sites for caller in each.callers[1:]}
    sites = [each for each in sites if not each.callers or each.callers[0] not in called] or sites
    grids: dict[object, LaunchSite] = {}  # dispatch code gives ragged sizes to only some of its instances
    sites = sorted(sites, key=lambda each: grids.setdefault(frozenset(coverings(each)), each) is not each)
    by_file: defaultdict[str, list[LaunchSite]] = defaultdict(list)  # each file may give a template other code
    for site in sites:
        own = by_file[site.site[0].source.path]
        own += [site] * (len(own) < _MOST_OPEN or not sizes.open_in(site.symbols))
    return [site for turn in zip_longest(*by_file.values()) for site in turn if site]


def check_host(accesses: Sequence[HostAccess]) -> list[Finding]:
    rules = [rule.on_host for rule in all_rules().values() if rule.on_host]
    return merge([finding for each in accesses for rule in rules for finding in rule(HostUse(each))])
