"""Keeps one file's results. After an edit, the quick pass patches them and the full pass replaces them."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from cuda_lint_ir.findings import Finding
from cuda_lint_ir.source import Location, Source

from .._analysis import confirmation
from .._analysis.launch_reuse import CannotReuse, UnitsAfterEdit
from .._analysis.pipeline import Sketch
from .._analysis.results import FileReport
from .._analysis.subjects import ListedKernel
from .._analysis.units import Units
from .._embedded.files import check_file
from .._project import notebooks
from .._project.paths import is_container
from .._project.project import UnreadableFile
from . import notices
from .earlier_units import EarlierUnits
from .file_check import Dependencies, FileCheck
from .half_typed import open_brackets
from .kernel_state import KernelState
from .launches import written_launches
from .snapshot import Notice, WrittenLaunch
from .text_change import TextChange


class EngineMissing(Exception):
    """A replay needs the compiled simulator, which is not ready."""


class FileState:
    """The latest results of one file, open or not. A pass yields after each kernel, so it can be interrupted."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.launches: list[WrittenLaunch] = []
        self.launches_into: tuple[str, ...] = ()
        self.notices: list[Notice] = []
        self.sources: dict[str, Source] = {}  # the texts that it has read, to which all its places refer
        self.dependencies: Dependencies | None = None  # set while it is settled
        self.check: FileCheck | None = None
        self.earlier: EarlierUnits | None = None
        self.is_dirty = True  # it needs a quick pass
        self.has_checked_all = False  # each of its kernels has had some pass
        self.is_embedded = is_container(path)  # its kernels are in strings or cells, and only the full pass checks them
        self._kernels: list[KernelState | None] = []  # in a pass, one for each subject
        self._other_findings: list[Finding] = []
        self._problem: str | None = None

    @property
    def kernels(self) -> list[KernelState]:
        return [each for each in self._kernels if each]

    @property
    def report(self) -> FileReport:
        findings = (*(finding for each in self.kernels for finding in each.findings), *self._other_findings)
        kernels = tuple(each.report for each in self.kernels)
        return FileReport(self.path, kernels, findings, self.launches_into, self._problem)

    def follow(self, edit: TextChange) -> None:
        """Moves every location through an edit of a file that was read, and marks what it may have changed."""
        self.sources[edit.path] = edit.new
        self.dependencies = None
        if not all(any(each.has_in_body(edit.path, lines) for each in self.kernels) for lines in edit.old_code_lines):
            self.earlier = None
        is_in_a_kernel = any(each.contains(edit) for each in self.kernels)
        for kernel in self.kernels:
            kernel.is_dirty |= kernel.is_affected_by(edit, is_in_a_kernel)
        self._kernels = [each for each in self.kernels if each.follow(edit)]
        self._other_findings = edit.moved_findings(self._other_findings)
        self.launches = [each._replace(location=at) for each in self.launches if (at := edit.moved(each.location))]
        self.notices = [_moved(each, at, edit) for each in self.notices if (at := edit.moved(each.location))]
        self.is_dirty |= edit.path == self.path or any(each.is_dirty for each in self.kernels)

    def quick_pass(self, units: Units) -> Iterator[None]:
        """Checks the kernels that are dirty or new, with the earlier launches where those still apply."""
        if self.is_embedded:
            self.is_dirty = False
        if self.earlier:
            check = FileCheck(self.path, UnitsAfterEdit(units.project, units.options, self.earlier.units), self.sources)
            with suppress(CannotReuse):
                yield from self._run(check, self._quick_steps(check, self.earlier))
        if self.is_dirty:
            check = self.check = self.check or FileCheck(self.path, units, self.sources)
            yield from self._run(check, self._quick_steps(check, None))

    def full_pass(self, units: Units, on_compile: Callable[[], None]) -> Iterator[None]:
        """Checks and confirms every kernel. It stays unsettled if `on_compile` raises `EngineMissing`."""
        check = self.check = self.check or FileCheck(self.path, units, self.sources)
        yield from self._run(check, self._steps_of_either_kind(check, on_compile))
        self.check = None

    def _run(self, check: FileCheck, steps: Iterator[None]) -> Iterator[None]:
        self._problem = None
        try:
            yield from check.recorded(steps)
        except Exception as error:
            if not isinstance(error, UnreadableFile):
                traceback.print_exc()
            yield from check.recorded(self._fall_back(check))
        self.is_dirty, self.has_checked_all = False, True

    def _quick_steps(self, check: FileCheck, earlier: EarlierUnits | None) -> Iterator[None]:
        subjects = check.analysis.subjects
        self._pair_with(subjects)
        for at, subject in enumerate(subjects):
            old = self._kernels[at]
            if old is None or old.is_dirty:
                # The launches that showed the old findings are enough to keep them steady until the full pass.
                analysis = check.kernel(subject, Sketch(old.needed_families, bool(earlier)) if old else None)
                if earlier:
                    analysis = earlier.updated(analysis, self.sources, old.findings if old else ())
                if old and old.is_broken_in(analysis.report):
                    old.is_dirty, old.keeps_old_findings = False, True
                else:
                    new = KernelState.of(subject, analysis, old.verdicts_for(analysis) if old else {})
                    new.facts = old.facts if earlier and old and old.facts and old.facts.is_refused else new.facts
                    self._kernels[at] = new
                yield
        if not earlier:
            self._other_findings = check.analysis.launch_findings()
            self._keep_units(check)

    def _steps_of_either_kind(self, check: FileCheck, on_compile: Callable[[], None]) -> Iterator[None]:
        self.is_embedded = is_container(self.path) or check.units.project.has_embedded_cuda(self.path)
        yield from (self._embedded_steps if self.is_embedded else self._full_steps)(check, on_compile)

    def _embedded_steps(self, check: FileCheck, on_compile: Callable[[], None]) -> Iterator[None]:
        """Gives each embedded source a full pass of its own, and joins the results as the command line does."""
        project, parts = check.units.project, list[FileState]()

        def check_part(units: Units, path: str) -> FileReport:
            parts.append(part := FileState(path))
            own = FileCheck(path, units, {})
            list(part._run(own, part._full_steps(own, on_compile)))
            return part.report

        report = FileReport(self.path) if is_container(self.path) else check_part(check.units, self.path)
        if project.has_embedded_cuda(self.path):
            from .._embedded.checking import check_container

            report = check_container(check.units, self.path, report, check_part)
        for at in (*(each.location for each in report.kernels), *(each.location for each in report.findings)):
            project.text_or_nothing(at.path)  # so that a cell's places follow its edits
        facts = {each.report.location: each.facts for part in parts for each in part.kernels}
        self._take(report, [KernelState(each, facts.get(each.location)) for each in report.kernels])
        launches = (each for part in parts for each in part.launches)
        self.launches = [each for each in launches if notebooks.file_of(each.location.path) == self.path]
        self.dependencies = check.dependencies if all(each.dependencies for each in parts) else None
        yield

    def _full_steps(self, check: FileCheck, on_compile: Callable[[], None]) -> Iterator[None]:
        options = check.units.options

        def cancel() -> bool:
            options.check_cancelled()
            return False

        subjects, is_confirmed = check.analysis.subjects, True
        self._pair_with(subjects)
        waiting = [bool(each and each.awaits_verdicts) for each in self._kernels]
        for at in sorted(range(len(subjects)), key=lambda at: not waiting[at]):
            old, analysis, verdicts = self._kernels[at], check.kernel(subjects[at]), {}
            try:
                if options.confirm and analysis.device:
                    verdicts = confirmation.verdicts(analysis.suspicions, analysis.device, cancel, on_compile)
            except EngineMissing:
                verdicts, is_confirmed = old.verdicts_for(analysis) if old else {}, False
            self._kernels[at] = KernelState.of(subjects[at], analysis, verdicts)
            yield
        self._other_findings = check.analysis.launch_findings()
        self.launches_into = check.analysis.launches_into()
        self.launches = list(written_launches(check.analysis, options.check_cancelled))
        has_gaps = any(each.has_gaps for each in self.kernels)
        self.notices = notices.missing_headers(check.analysis, has_gaps) if self.kernels or self.launches else []
        self.dependencies = check.dependencies if is_confirmed else None
        self._keep_units(check)

    def _keep_units(self, check: FileCheck) -> None:
        """Keeps this check's units for the next quick pass, if their launches can be trusted.

        They cannot be where an unclosed kernel has swallowed the host code, or an `#if` branch was forced on.
        """
        units = [*check.units.kept, *check.analysis.seen_in]
        is_fit = self.kernels and not open_brackets(check.units.project.file(self.path))
        is_fit = is_fit and not any(each.forced for each in units)
        self.earlier = EarlierUnits({each.path: each for each in units}, dict(self.sources)) if is_fit else None

    def _fall_back(self, check: FileCheck) -> Iterator[None]:
        """Takes the command line's report, which covers a file that cannot be read or that meets a bug of ours."""
        report = check_file(Units(check.units.project, check.units.options), self.path)
        self._take(report, [KernelState(each) for each in report.kernels])
        self.dependencies = check.dependencies
        yield

    def _take(self, report: FileReport, kernels: Sequence[KernelState]) -> None:
        self._kernels, self._other_findings, self._problem = list(kernels), list(report.findings), report.problem
        self.launches, self.launches_into, self.notices, self.earlier = [], report.launches_into, [], None

    def _pair_with(self, subjects: Sequence[ListedKernel]) -> None:
        """Lines the old results up with the kernels that the file now has.

        A kernel is known by where its name starts, so it may be renamed. Only a macro puts several in one place.
        """
        places: dict[tuple[int, int], list[KernelState]] = {}
        for kernel in reversed(self.kernels):
            places.setdefault(kernel.report.location[1:3], []).append(kernel)
        self._kernels = [there.pop() if (there := places.get(each.span.location[1:3])) else None for each in subjects]


def _moved(notice: Notice, at: Location, edit: TextChange) -> Notice:
    return notice._replace(location=at, source=edit.new) if at.path == edit.path else notice
