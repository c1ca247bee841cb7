"""A whole check, from the paths that a user named to what they are told."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from cuda_lint_ir.findings import Finding, Severity
from cuda_lint_ir.launch import StatedLaunch
from cuda_lint_ir.structs import Struct, field

from .._analysis.results import FileReport, KernelReport
from .._config.configuration import Configurations, Overrides
from .._errors import suggestion
from .._project.paths import is_container, is_unit
from .._project.project import Project
from .._review.review import Review, order, place_order, review
from .runner import Runner, RunnerOptions
from .selection import Part, Problem, Selection

_FAILING = {"error": (Severity.ERROR,), "warning": (Severity.ERROR, Severity.WARNING), "never": ()}


class CheckedPart(Struct):
    part: Part
    project: Project
    reports: dict[str, FileReport]
    review: Review


class Entry(Struct, frozen=True):
    """A finding, with what it takes to show it."""

    finding: Finding
    home: str  # the file whose check gave it
    project: Project


class Outcome(Struct):
    parts: list[CheckedPart]
    entries: list[Entry] = field(default_factory=list)  # in order of place
    kernels: list[KernelReport] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    suppressed: int = 0
    baselined: int = 0
    has_failed: bool = False  # a finding is as grave as its project's `fail-on`

    @property
    def findings(self) -> list[Finding]:
        return [each.finding for each in self.entries]


class Check:
    """Checks the files under some paths, project by project. Raises `UsageError`."""

    def __init__(self, paths: Iterable[str], overrides: Overrides, runner_options: RunnerOptions) -> None:
        self._selection = Selection(paths, Configurations(overrides, os.getcwd()))
        self._runner_options = runner_options

    def run(self) -> Outcome:
        return self.outcome([self.check_part(part, part.project) for part in self._selection.parts])

    def check_part(self, part: Part, project: Project) -> CheckedPart:
        """Also checks the kernels that the files affect, so a hook's verdict is that of a run on the whole project."""
        runner = Runner(project, lambda: part.configuration.options, self._runner_options)
        others = (path for path in _affected(part, project, runner) if self._selection.may_add(path, part))
        reports = runner.check(sorted({*part.files, *others}))
        launched = {path for each in reports.values() for path in each.launches_into} - reports.keys()
        reports |= runner.check(sorted(path for path in launched if self._selection.may_add(path, part)))
        seen = review(part.configuration.for_check(), project, list(reports.values()))
        return CheckedPart(part, project, reports, seen)

    def outcome(self, parts: list[CheckedPart]) -> Outcome:
        outcome = Outcome(parts, problems=list(self._selection.problems))
        for each in parts:
            seen, reports = each.review, each.reports.values()
            outcome.entries += (Entry(*pair, each.project) for pair in zip(seen.findings, seen.homes, strict=True))
            outcome.kernels += (kernel for report in reports for kernel in report.kernels)
            outcome.problems += (Problem(report.path, report.problem) for report in reports if report.problem)
            outcome.remarks += (*_unknown_kernels(each), *_newer_targets(each), *_narrowed_search(each))
            outcome.suppressed += seen.suppressed
            outcome.baselined += seen.baselined
            failing = _FAILING[each.part.configuration.settings.fail_on]
            outcome.has_failed |= any(finding.severity in failing for finding in seen.findings)
        outcome.entries.sort(key=lambda each: order(each.finding))
        outcome.kernels.sort(key=lambda each: (place_order(each.location), each.name))
        outcome.problems.sort()
        if self._selection.excluded and not any(each.reports for each in parts):
            outcome.remarks.append("the settings exclude every path that was named")
        return outcome


def _affected(part: Part, project: Project, runner: Runner) -> set[str]:
    """The other files whose results the named ones can change, as a header or as a caller."""
    overrides = part.configuration.overrides
    if overrides.launch != StatedLaunch() and not overrides.kernel:
        return set()  # the launch is meant for the files that were named
    named = {path for path in part.named if os.path.isfile(path) and not is_container(path)}
    build_of = part.configuration.options.build_of
    includers: set[str] = set()
    for path in (each for each in named if project.is_cuda(each) or not is_unit(each)):
        found = project.includers(path, build_of(path).include_folders)
        # The check of a header's kernels chooses among the files that only call or instantiate them.
        includers.update(filter(project.holds_cuda, found) if project.written_kernels(path) else found)
    callees = {each for path in named | includers for each in project.callees(path, build_of(path).include_folders)}
    # What a header with no kernel and no launch adds is seen in the units that include it.
    others = (includers | callees) - {*part.files}
    cuda = (each for each in others if (project.is_cuda(each) if is_unit(each) else project.holds_cuda(each)))
    return runner.affected(sorted(cuda), named)


def _newer_targets(checked: CheckedPart) -> list[str]:
    builds = (
        checked.part.configuration.options.build_of(path) for path, each in checked.reports.items() if each.kernels
    )
    devices = {device for build in set(builds) for device in build.devices if device.limits_from}
    return sorted(
        f"{each.name} is newer than cuda-lint, and is given the limits of {each.limits_from}" for each in devices
    )


def _narrowed_search(checked: CheckedPart) -> Iterator[str]:
    tree = checked.project.tree
    folders = (os.path.dirname(path) for path, report in checked.reports.items() if report.kernels)
    if any(tree.is_narrowed(each) for each in folders):
        yield "the project has too many files to search, so launches were looked for only near each kernel"


def _unknown_kernels(checked: CheckedPart) -> Iterator[str]:
    configuration = checked.part.configuration
    if checked.part.is_whole and not configuration.overrides.kernel:
        names = {kernel.name for report in checked.reports.values() for kernel in report.kernels}
        for name in sorted(configuration.settings.launches.keys() - names):
            hint = suggestion(name, names)
            yield f"the settings state a launch for '{name}', and no kernel has that name{hint}"
