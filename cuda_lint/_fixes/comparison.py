"""Compares what a check says before a patch with what it says after."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from cuda_lint_analyzer.suspicion import family
from cuda_lint_ir.findings import Finding, Status
from cuda_lint_ir.source import Location
from cuda_lint_ir.structs import replace

from .._analysis.results import FileReport, KernelReport
from .._config.rule_pages import NOT_ANALYZED
from .edits import Patch

Lines = frozenset[tuple[str, int]]


def lines(finding: Finding) -> Lines:
    """The path and line of each place that takes part in a fault."""
    places = (finding.location, *(each.location for each in finding.related if not each.is_context))
    return frozenset((each.path, each.line) for each in places)


def moved(finding: Finding, original: Callable[[Location], Location]) -> Finding:
    """A finding in the patched text, placed in the original."""
    related = tuple(each._replace(location=original(each.location)) for each in finding.related)
    return replace(finding, location=original(finding.location), related=related)


def is_new(finding: Finding, known: Iterable[Finding]) -> bool:
    return not any(
        (family(each.rule), each.kernel) == (family(finding.rule), finding.kernel) and lines(each) & lines(finding)
        for each in known
    )


def has_new_fault(found: Iterable[Finding], known: Sequence[Finding]) -> bool:
    """Whether any finding was not there before. Even a hint counts."""
    return any(each.rule != NOT_ANALYZED and is_new(each, known) for each in found)


def checks_less(before: Iterable[KernelReport], after: Iterable[KernelReport]) -> bool:
    old, new = (Counter(each.status for each in kernels) for kernels in (before, after))
    return new[Status.CHECKED] < old[Status.CHECKED] or new[Status.SKIPPED] > old[Status.SKIPPED]


def does_harm(before: FileReport, after: FileReport, patch: Patch) -> bool:
    found = [moved(each, patch.original) for each in after.findings]
    return checks_less(before.kernels, after.kernels) or has_new_fault(found, before.findings)
