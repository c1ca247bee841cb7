"""Turns the reports of a project's files into what its user sees."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cuda_lint_ir.findings import Evidence, Finding, Related, Severity, Status
from cuda_lint_ir.launch import StatedLaunch
from cuda_lint_ir.source import Location, Source
from cuda_lint_ir.structs import Struct, field, replace

from .._analysis.results import FileReport
from .._config import rule_pages
from .._config.configuration import Configuration
from .._project import notebooks
from .._project.paths import is_container
from .._project.project import Project
from . import baseline, proofs
from .suppressions import FileComments, Suppression


class Review(Struct):
    findings: list[Finding] = field(default_factory=list)  # in order of place
    homes: list[str] = field(default_factory=list)  # for each finding, the file whose check gave it
    suppressed: int = 0
    baselined: int = 0


def review(configuration: Configuration, project: Project, reports: Sequence[FileReport]) -> Review:
    """Applies suppressions, select and ignore, severities and the baseline, and adds the findings about comments.

    All text comes from the project, so unsaved buffers count. Raises `UsageError` for a wrong baseline.
    """
    return _Reviewer(configuration, project, reports).review()


def order(finding: Finding) -> tuple[object, ...]:
    return place_order(finding.location), finding.rule, finding.kernel, finding.message


def place_order(at: Location) -> tuple[object, ...]:
    """Sorts a notebook's cells by their numbers."""
    file, cell = notebooks.split(at.path)
    return file, cell or 0, *at[1:]


class _Reviewer:
    def __init__(self, configuration: Configuration, project: Project, reports: Sequence[FileReport]) -> None:
        self._configuration = configuration
        self._settings = configuration.settings
        self._project = project
        self._reports = {each.path: each for each in sorted(reports, key=lambda each: each.path) if not each.problem}
        self._comments: dict[str, FileComments] = {}

    def review(self) -> Review:
        result = Review()
        found = [*_merged(list(self._reports.values())), *self._invalid_comments(), *self._missing_proofs()]
        shown = [each for each in found if self._settings.reports(each[0].rule)]
        open_findings = [(finding, home) for finding, home in shown if not self._suppresses(finding, home)]
        result.suppressed = len(shown) - len(open_findings)
        if self._settings.reports(rule_pages.UNUSED_SUPPRESSION.name):
            open_findings += self._unused_suppressions()
        known = baseline.Baseline(baseline.read(self._settings.baseline) if self._settings.baseline else ())
        hints: dict[object, int] = {}
        for finding, home in sorted(open_findings, key=lambda each: order(each[0])):
            finding = self._rated(finding)
            is_alarm = finding.severity is not Severity.INFO
            if is_alarm and self._settings.baseline and known.accepts(baseline_entry(self._project, finding)):
                result.baselined += 1
            elif (at := hints.setdefault(_gist(finding), len(result.findings))) < len(result.findings):
                first = result.findings[at]
                result.findings[at] = replace(first, related=(*first.related, Related(finding.location, "also here")))
            else:
                result.findings.append(finding)
                result.homes.append(home)
        return result

    def _comments_in(self, path: str) -> FileComments:
        if path not in self._comments:
            report = self._reports.get(notebooks.file_of(path))
            kernels = [each for each in report.kernels if each.location.path == path] if report else []
            self._comments[path] = FileComments(Source(path, self._project.text_or_nothing(path)), kernels)
        return self._comments[path]

    def _all_comments(self) -> Iterator[tuple[FileComments, str]]:
        """With the file that they are in. A Python file with no kernels may speak of comments, but has none."""
        for path, report in self._reports.items():
            if not is_container(path) or report.kernels or report.launches_into:
                cells = notebooks.cells(self._project.text(path)) if notebooks.is_notebook(path) else None
                parts = [notebooks.cell_path(path, each.number) for each in cells if each.is_code] if cells else [path]
                yield from ((self._comments_in(each), path) for each in parts)

    def _invalid_comments(self) -> Iterator[tuple[Finding, str]]:
        return ((finding, path) for comments, path in self._all_comments() for finding in comments.invalid)

    def _missing_proofs(self) -> Iterator[tuple[Finding, str]]:
        for report in self._reports.values() if self._settings.require_proofs else ():
            yield from ((finding, report.path) for finding in proofs.missing_proofs(report.kernels))

    def _suppresses(self, finding: Finding, home: str) -> bool:
        kernels = self._reports[home].kernels if home in self._reports else ()
        paths = {
            *[home] * (not is_container(home)),
            *(each.location.path for each in kernels if each.name == finding.kernel),
            finding.location.path,
            *(each.location.path for each in finding.related),
        }
        covering = [
            each for path in paths for each in self._comments_in(path).suppressions if each.covers(finding, home)
        ]
        for each in covering:
            each.used.add(finding.rule)
        return bool(covering)

    def _unused_suppressions(self) -> Iterator[tuple[Finding, str]]:
        overrides = self._configuration.overrides
        if overrides.kernel or overrides.launch != StatedLaunch():
            return
        for comments, path in self._all_comments():
            for each in comments.suppressions:
                idle = [rule for rule in each.rules if rule not in each.used and self._settings.reports(rule)]
                if idle and self._saw_all_for(each, path):
                    yield from ((each.unused(rule), path) for rule in idle)

    def _saw_all_for(self, suppression: Suppression, path: str) -> bool:
        """Whether every kernel that could give a finding there was fully checked."""
        if suppression.kernel:
            return suppression.kernel.status is Status.CHECKED
        if is_container(path) and self._reports[path].launches_into:
            return False
        includers = self._project.includers(path, self._configuration.options.build_of(path).include_folders)
        users = [path, *filter(self._project.is_cuda, includers)]
        return all(
            each in self._reports
            and all(kernel.status in (Status.CHECKED, Status.INACTIVE) for kernel in self._reports[each].kernels)
            for each in users
        )

    def _rated(self, finding: Finding) -> Finding:
        """The finding with the severity that the settings give its rule. A hint stays info."""
        severity = self._settings.severity.get(finding.rule)
        is_hint = finding.severity is Severity.INFO and finding.rule != rule_pages.NOT_ANALYZED
        return replace(finding, severity=severity) if severity and not is_hint else finding


def _gist(finding: Finding) -> object:
    """Equal for the hints that say one thing of many launches in a file: that the same size breaks the same limit."""
    is_of_a_size = finding.severity is Severity.INFO and finding.evidence is Evidence.COMPUTED and finding.assumptions
    return (finding.location.path, finding.rule, finding.message, finding.assumptions) if is_of_a_size else object()


def baseline_entry(project: Project, finding: Finding) -> baseline.AcceptedFinding:
    path = finding.location.path
    return baseline.entry(finding, Source(path, project.text_or_nothing(path)))


def _merged(reports: Sequence[FileReport]) -> Iterator[tuple[Finding, str]]:
    """Each fault once, with the file whose check gave it. One at a launch may come from several.

    Kernels of one name in two files may call the same helper, so the calls tell their faults apart.
    """
    places = defaultdict(list)
    for report in reports:
        for finding in report.findings:
            is_called = any(each.is_context for each in finding.related) and finding.evidence is not Evidence.COMPUTED
            places[finding.location[:2], finding.kernel, is_called and report.path].append((finding, report.path))
    for group in places.values():
        if len(group) == 1:
            yield group[0]
            continue
        from cuda_lint_analyzer.suspicion import merge  # it loads the IR, which most cached runs can do without

        for kept in merge(sorted((finding for finding, _ in group), key=lambda each: each.rule)):
            yield kept, next(home for finding, home in group if order(finding) == order(kept))
