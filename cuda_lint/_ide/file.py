"""The results for one file, which a quick pass patches after an edit and a full pass settles."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from cuda_lint_ir.findings import Finding
from cuda_lint_ir.source import Source

from .._analysis import confirmation
from .._analysis.launch_reuse import CannotReuse, UnitsAfterEdit
from .._analysis.pipeline import check_file
from .._analysis.results import FileReport
from .._analysis.subjects import Subject
from .._analysis.units import Units
from .._project.project import UnreadableFile
from .borrowing import Lender
from .edit import Edit
from .kernel import Kernel
from .launches import written_launches
from .outlook import WrittenLaunch
from .round import Basis, Round
from .unfinished import open_brackets


class EngineMissing(Exception):
    """A replay needs the compiled simulator, which is not ready."""


class TrackedFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self.launches: list[WrittenLaunch] = []
        self.launches_into: tuple[str, ...] = ()
        self.sources: dict[str, Source] = {}  # the texts that it has read, to which all its places refer
        self.basis: Basis | None = None  # set while it is settled
        self.round: Round | None = None
        self.lender: Lender | None = None
        self.is_touched = True  # it needs a quick pass
        self.is_whole = False  # each of its kernels has had some pass
        self._kernels: list[Kernel | None] = []  # in a pass, one for each subject
        self._other_findings: list[Finding] = []
        self._problem: str | None = None

    @property
    def kernels(self) -> list[Kernel]:
        return [each for each in self._kernels if each]

    @property
    def report(self) -> FileReport:
        findings = (*(finding for each in self.kernels for finding in each.findings), *self._other_findings)
        kernels = tuple(each.report for each in self.kernels)
        return FileReport(self.path, kernels, findings, self.launches_into, self._problem)

    def follow(self, edit: Edit) -> None:
        self.sources[edit.path] = edit.new
        self.basis = None
        if not all(any(each.has_in_body(edit.path, lines) for each in self.kernels) for lines in edit.old_lines):
            self.lender = None
        is_in_a_kernel = any(each.holds(edit) for each in self.kernels)
        for kernel in self.kernels:
            kernel.is_touched |= kernel.feels(edit, is_in_a_kernel)
        self._kernels = [each for each in self.kernels if each.follow(edit)]
        self._other_findings = edit.moved_findings(self._other_findings)
        self.launches = [each._replace(location=at) for each in self.launches if (at := edit.moved(each.location))]
        self.is_touched |= edit.path == self.path or any(each.is_touched for each in self.kernels)

    def quick_pass(self, units: Units) -> Iterator[None]:
        """Checks the kernels that are touched or new. It yields after each."""
        if self.lender:
            look = Round(self.path, UnitsAfterEdit(units.project, units.options, self.lender.units), self.sources)
            with suppress(CannotReuse):
                yield from self._run(look, self._quick_steps(look, self.lender))
        if self.is_touched:
            look = self.round = self.round or Round(self.path, units, self.sources)
            yield from self._run(look, self._quick_steps(look, None))

    def full_pass(self, units: Units, on_compile: Callable[[], None]) -> Iterator[None]:
        """Checks and confirms every kernel. It stays unsettled if `on_compile` raises `EngineMissing`."""
        look = self.round = self.round or Round(self.path, units, self.sources)
        yield from self._run(look, self._full_steps(look, on_compile))
        self.round = None

    def _run(self, look: Round, steps: Iterator[None]) -> Iterator[None]:
        self._problem = None
        try:
            yield from look.recorded(steps)
        except Exception as error:
            if not isinstance(error, UnreadableFile):
                traceback.print_exc()
            yield from look.recorded(self._salvage(look))
        self.is_touched, self.is_whole = False, True

    def _quick_steps(self, look: Round, lender: Lender | None) -> Iterator[None]:
        subjects = look.analysis.subjects
        self._pair_with(subjects)
        for at, subject in enumerate(subjects):
            old = self._kernels[at]
            if old is None or old.is_touched:
                # The launches that showed the old findings are enough to keep them steady until the full pass.
                analysis = look.kernel(subject, old.telling_families if lender and old else None)
                if lender:
                    analysis = lender.updated(analysis, self.sources, old.findings if old else ())
                if old and old.is_broken_in(analysis.report):
                    old.is_touched, old.is_held = False, True
                else:
                    self._kernels[at] = Kernel.of(subject, analysis, old.verdicts_for(analysis) if old else {})
                yield
        if not lender:
            self._other_findings = look.analysis.launch_findings()
            self._offer(look)

    def _full_steps(self, look: Round, on_compile: Callable[[], None]) -> Iterator[None]:
        options = look.units.options

        def cancel() -> bool:
            options.check_cancelled()
            return False

        subjects, is_confirmed = look.analysis.subjects, True
        self._pair_with(subjects)
        waiting = [bool(each and each.awaits_verdicts) for each in self._kernels]
        for at in sorted(range(len(subjects)), key=lambda at: not waiting[at]):
            old, analysis, verdicts = self._kernels[at], look.kernel(subjects[at]), {}
            try:
                if options.confirm and analysis.device:
                    verdicts = confirmation.verdicts(analysis.suspicions, analysis.device, cancel, on_compile)
            except EngineMissing:
                verdicts, is_confirmed = old.verdicts_for(analysis) if old else {}, False
            self._kernels[at] = Kernel.of(subjects[at], analysis, verdicts)
            yield
        self._other_findings = look.analysis.launch_findings()
        self.launches_into = look.analysis.launches_into()
        self.launches = list(written_launches(look.analysis, options.check_cancelled))
        self.basis = look.basis if is_confirmed else None
        self._offer(look)

    def _offer(self, look: Round) -> None:
        """Not where a kernel that was left open has swallowed the host code, nor for a branch that was forced on."""
        units = [*look.units.kept, *look.analysis.seen_in]
        is_fit = self.kernels and not open_brackets(look.units.project.file(self.path))
        is_fit = is_fit and not any(each.forced for each in units)
        self.lender = Lender({each.path: each for each in units}, dict(self.sources)) if is_fit else None

    def _salvage(self, look: Round) -> Iterator[None]:
        """The command line knows what to say of a file that cannot be read, or that meets a bug of ours."""
        report = check_file(Units(look.units.project, look.units.options), self.path)
        self._kernels = [Kernel(each) for each in report.kernels]
        self._other_findings, self._problem = list(report.findings), report.problem
        self.launches, self.launches_into, self.basis, self.lender = [], report.launches_into, look.basis, None
        yield

    def _pair_with(self, subjects: Sequence[Subject]) -> None:
        """A kernel is known by where its name starts, so it may be renamed. Only a macro puts several in one place."""
        places: dict[tuple[int, int], list[Kernel]] = {}
        for kernel in reversed(self.kernels):
            places.setdefault(kernel.report.location[1:3], []).append(kernel)
        self._kernels = [there.pop() if (there := places.get(each.span.location[1:3])) else None for each in subjects]
