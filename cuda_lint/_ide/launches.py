"""Lists the launches that are written in a file."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from cuda_lint_analyzer.launches.sites import LaunchSite
from cuda_lint_ir import walk
from cuda_lint_ir.devices import Device
from cuda_lint_ir.source import Location, user_spans

from .._analysis.pipeline import FileAnalysis
from .outlook import LaunchFacts, WrittenLaunch


def written_launches(analysis: FileAnalysis, check_cancelled: Callable[[], None]) -> Iterator[WrittenLaunch]:
    """Where a launch runs in several ways, one that the host's own conditions allow."""
    found: dict[Location, tuple[LaunchSite, Device]] = {}
    for unit in analysis.seen_in:
        for definition in unit.launches.kernels:
            for site in unit.launches.of(definition):
                at = user_spans(site.site)[-1].location
                if at.path == analysis.path and (at not in found or site.is_consistent > found[at][0].is_consistent):
                    found[at] = site, unit.device
    for at, (site, device) in sorted(found.items()):
        check_cancelled()
        yield WrittenLaunch(at, _facts(site, device))


def _facts(site: LaunchSite, device: Device) -> LaunchFacts:
    is_defined = site.kernel.kernel and site.kernel.kernel.is_defined
    return LaunchFacts(
        site.kernel.name,
        site.launch,
        device,
        walk.static_shared_bytes(walk.reachable(site.kernel)[1]) if is_defined else None,
        not any(site.grid_unknowns),
        not any(site.block_unknowns),
        not site.shared_unknowns,
    )
