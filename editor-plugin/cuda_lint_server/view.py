"""One open document with its results, as the features need it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from cuda_lint._ide import CheckedKernel, DocumentResults, Location, ReportedFinding, Severity, Snapshot, file_of

from .positions import Positions, contains


@dataclass(frozen=True)
class View:
    path: str
    snapshot: Snapshot
    positions: Positions

    @property
    def uri(self) -> str:
        return self.positions.uri(self.path)

    @property
    def results(self) -> DocumentResults:
        return self.snapshot.documents[self.path]

    @property
    def findings(self) -> list[ReportedFinding]:
        return [each for each in self.snapshot.findings if each.location.path == self.path]

    def kernel_at(self, line: int, column: int) -> CheckedKernel | None:
        return next((each for each in self.results.kernels if contains(each.report.extent, line, column)), None)

    def findings_of(self, kernel: CheckedKernel) -> list[ReportedFinding]:
        """The kernel's findings, in whatever file they lie, the gravest first."""
        name = kernel.report.name
        overloads = [each.report.extent for each in self._kernels_by_name[name] if each is not kernel]
        own = (each for each in self._findings_by_kernel[name] if not any(_is_in(each, at) for at in overloads))
        return sorted(own, key=lambda each: each.finding.severity.rank)

    def alarms_of(self, kernel: CheckedKernel) -> list[ReportedFinding]:
        return [each for each in self.findings_of(kernel) if each.finding.severity is not Severity.INFO]

    @cached_property
    def _kernels_by_name(self) -> defaultdict[str, list[CheckedKernel]]:
        found = defaultdict(list)
        documents = (each for path, each in self.snapshot.documents.items() if file_of(path) == file_of(self.path))
        for each in (kernel for results in documents for kernel in results.kernels):
            found[each.report.name].append(each)
        return found

    @cached_property
    def _findings_by_kernel(self) -> defaultdict[str, list[ReportedFinding]]:
        found = defaultdict(list)
        for each in self.snapshot.findings:
            if each.home == file_of(self.path) and not each.is_second_mark:
                found[each.finding.kernel].append(each)
        return found


def _is_in(shown: ReportedFinding, extent: Location) -> bool:
    at = shown.finding.location
    return at.path == extent.path and contains(extent, at.line, at.column)
