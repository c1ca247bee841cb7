"""Lists the launches that are written in a file."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from cuda_lint_ir import walk
from cuda_lint_ir.source import Location

from .._analysis.launches import SourceLaunch, launched_kernels, source_launches
from .._analysis.pipeline import FileAnalysis
from .snapshot import LaunchFacts, WrittenLaunch


def written_launches(analysis: FileAnalysis, check_cancelled: Callable[[], None]) -> Iterator[WrittenLaunch]:
    """One for each place. Where a place launches in several ways, it is one that the host's own conditions allow."""
    found: dict[Location, SourceLaunch] = {}
    for unit in analysis.seen_in:
        main = unit.program.included.get(analysis.path)
        is_embedded = main and main.source.locate(0, 0).path != analysis.path  # all its places are in other files
        for definition in launched_kernels(unit):
            for each in source_launches(unit, definition):
                at = each.location
                if (is_embedded or at.path == analysis.path) and (
                    at not in found or each.is_feasible > found[at].is_feasible
                ):
                    found[at] = each
    for at, each in sorted(found.items()):
        check_cancelled()
        yield WrittenLaunch(at, launch_facts(each))


def launch_facts(found: SourceLaunch) -> LaunchFacts:
    kernel = found.kernel
    is_defined = kernel.kernel and kernel.kernel.is_defined
    static_bytes = walk.static_shared_bytes(walk.reachable(kernel)[1]) if is_defined else None
    return LaunchFacts(kernel.name, found.launch, found.device, static_bytes, found.known)
