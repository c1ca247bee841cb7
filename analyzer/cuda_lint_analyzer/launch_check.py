"""Holds a kernel's launches against the limits of the devices."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.findings import Finding, Severity
from cuda_lint_ir.launch import StatedLaunch
from cuda_lint_ir.structs import replace

from .launches.limits import Configuration, Targets
from .launches.sites import LaunchSite, OptIn
from .rules import all_rules
from .search import concrete
from .suspicion import merge
from .terms.term import Term, bounds

_MOST_MEASURED = 2  # instances of a kernel that are lowered only to count their static shared memory
_MOST_ALIKE = 2  # launches at one place that differ only in their terms, as on the trips of a loop
_MOST_JUDGED = 64  # launches at one place; dispatch code can make thousands


def check_launches(
    sites: Sequence[LaunchSite],
    targets: Targets,
    stated: StatedLaunch,
    opt_ins: Sequence[OptIn] = (),
    with_static: bool = True,
) -> list[Finding]:
    return merge(list(_findings([concrete.restated(each, stated) for each in sites], targets, opt_ins, with_static)))


def _findings(
    sites: Sequence[LaunchSite], targets: Targets, opt_ins: Sequence[OptIn], with_static: bool
) -> Iterator[Finding]:
    """Static shared memory is known only by lowering an instance, so it is counted for the greediest few."""
    greediest = sorted(
        (each for each in sites if each.is_for_target), key=lambda each: -bounds(each.shared_bytes or 0)[1]
    )
    measured = islice(dict.fromkeys(each.kernel for each in greediest), _MOST_MEASURED * with_static)
    static = {kernel: _static_shared(kernel) for kernel in measured}
    chosen = _distinct(greediest)
    judged = [(site, _judge(site, targets, opt_ins, static.get(site.kernel, 0))) for site in sites if site in chosen]
    # A place that is also reached with sizes that fit most likely has a guard that works.
    fitting = {(site.site[-1], site.kernel) for site, findings in judged if not findings}
    for site, findings in judged:
        is_guarded = site.undecided and (site.site[-1], site.kernel) in fitting
        yield from (replace(each, severity=Severity.INFO) if is_guarded else each for each in findings)


def _judge(site: LaunchSite, targets: Targets, opt_ins: Sequence[OptIn], static_shared: int) -> list[Finding]:
    own = [each for each in opt_ins if each.kernel is None or each.kernel.name == site.kernel.name]
    configuration = Configuration(site, targets, static_shared, own)
    return [each for rule in all_rules().values() if rule.at_launch for each in rule.at_launch(configuration)]


def _distinct(sites: Sequence[LaunchSite]) -> set[LaunchSite]:
    """Each launch whose sizes are known, and at each place the first few whose sizes are terms."""
    groups: defaultdict[object, dict[object, LaunchSite]] = defaultdict(dict)
    for site in sites:
        fixed = tuple(None if isinstance(each, Term) else each for each in site.shape)
        group = groups[site.kernel, site.site, fixed, site.opt_in and site.opt_in.size, site.undecided]
        if len(group) < _MOST_ALIKE:
            group.setdefault(site.shape, site)
    by_place: defaultdict[object, list[LaunchSite]] = defaultdict(list)
    for site in (site for group in groups.values() for site in group.values()):
        by_place[site.site[-1], site.block].append(site)
    return {site for alike in by_place.values() for site in alike[:_MOST_JUDGED]}


def _static_shared(kernel: ir.Function) -> int:
    return walk.static_shared_bytes(walk.reachable(kernel)[1])
