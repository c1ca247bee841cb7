"""Holds a patch against the checker and the simulator."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from cuda_lint_analyzer.suspicion import family
from cuda_lint_ir.findings import Finding, Severity, Status
from cuda_lint_ir.source import Location, user_spans
from cuda_lint_simulator.results import Ending, Kind, Run
from cuda_lint_simulator.run import LaunchError, simulate

from .._analysis.pipeline import FileAnalysis, KernelAnalysis, check_file
from .._analysis.results import KernelReport
from .._analysis.subjects import Subject
from .._analysis.units import Units
from .._config.options import Options
from .._config.rule_pages import NOT_ANALYZED
from .._project.project import Project
from .edits import Patch

_STEPS = 10_000_000
_KINDS = {"shared-race": Kind.SHARED_RACE, "divergent-barrier": Kind.MISSING_ARRIVAL}
_Lines = frozenset[tuple[str, int]]


class _Checked(NamedTuple):
    subject: Subject
    analysis: KernelAnalysis
    findings: list[Finding]


class Attempt(NamedTuple):
    """What the checker says of the kernel with a patch."""

    patch: Patch
    checked: _Checked
    left: list[Finding]  # what remains of the fault, placed in the original text
    does_harm: bool

    @property
    def is_clean(self) -> bool:
        return not (self.left or self.does_harm)


class Verifier:
    """For one finding. Raises LookupError where the text does not give that finding."""

    def __init__(self, project: Project, options: Options, home: str, finding: Finding) -> None:
        self._project = project
        self._options = replace(options, confirm=True)
        self._home = home
        self._family = family(finding.rule)
        analysis = FileAnalysis(Units(project, self._options), home)
        for number, subject in enumerate(analysis.subjects):
            if subject.name == finding.kernel:
                self._number, self._before = number, self._check(analysis, subject)
                for each in self._before.findings:
                    if family(each.rule) == self._family and _lines(each) & _lines(finding) and each.witness:
                        self.finding = each
                        return
        raise LookupError

    def _check(self, analysis: FileAnalysis, subject: Subject) -> _Checked:
        kernel = analysis.kernel(subject)
        return _Checked(subject, kernel, kernel.concluded(confirm=True))

    def attempt(self, patch: Patch) -> Attempt:
        analysis = FileAnalysis(Units(self._project.with_texts(patch.texts), self._options), self._home)
        checked = self._check(analysis, analysis.subjects[self._number])
        others = [each for each in self._before.findings if each is not self.finding]
        found = [_moved(each, patch.original) for each in checked.findings]
        # A barrier makes no race, so one that shows up now was hidden behind the first.
        left = [
            each
            for each in found
            if family(each.rule) == self._family
            and (_lines(each) & _lines(self.finding) or (each.severity is not Severity.INFO and _is_new(each, others)))
        ]
        is_worse = _is_worse([self._before.analysis.report], [checked.analysis.report])
        does_harm = is_worse or _has_new_alarm([each for each in found if each not in left], others)
        return Attempt(patch, checked, left, does_harm)

    def simulator_agrees(self, attempt: Attempt) -> bool:
        """The launch that showed the fault now runs to its end without it, and shows no other."""
        before, after = self._run(self._before), self._run(attempt.checked)
        if before is None or after is None or after.ending is not Ending.FINISHED:
            return False
        known = _faults(before, lambda at: at)
        kind = _KINDS[self._family]
        return all(
            fault in known and not (fault[0] is kind and fault[1] & _lines(self.finding))
            for fault in _faults(after, attempt.patch.original)
        )

    def _run(self, checked: _Checked) -> Run | None:
        witness = self.finding.witness
        assert witness
        for unit, definition in checked.subject.homes:
            kernels = [*filter(None, [checked.analysis.kernel]), *unit.program.instances(definition)]
            with suppress(LookupError):
                kernels.append(unit.program.find_kernel(witness.kernel))
            for kernel in kernels:
                if kernel.name == witness.kernel and kernel.kernel and kernel.kernel.definition == definition:
                    with suppress(LaunchError):
                        return simulate(kernel, witness, device=unit.device, max_steps=_STEPS)
        return None

    def spares_other_kernels(self, patch: Patch) -> bool:
        """A helper may be called by other kernels, in any file that includes its own."""
        extent = self._before.analysis.report.extent
        edited = [each.location for each in patch.text_edits()]
        if all(at.path == extent.path and extent.line <= at.line <= extent.end_line for at in edited):
            return True
        project = self._project
        includers = (project.includers(path, self._options.build_of(path).include_folders) for path in patch.texts)
        paths = dict.fromkeys([self._home, *patch.texts, *(path for each in includers for path in each)])
        old, new = Units(project, self._options), Units(project.with_texts(patch.texts), self._options)
        for path in filter(project.is_cuda, paths):
            before, after = check_file(old, path), check_file(new, path)
            found = [_moved(each, patch.original) for each in after.findings]
            if _is_worse(before.kernels, after.kernels) or _has_new_alarm(found, before.findings):
                return False
        return True


def _lines(finding: Finding) -> _Lines:
    places = (finding.location, *(each.location for each in finding.related if not each.is_context))
    return frozenset((each.path, each.line) for each in places)


def _moved(finding: Finding, original: Callable[[Location], Location]) -> Finding:
    related = tuple(each._replace(location=original(each.location)) for each in finding.related)
    return replace(finding, location=original(finding.location), related=related)


def _is_new(finding: Finding, known: Iterable[Finding]) -> bool:
    return not any(
        (family(each.rule), each.kernel) == (family(finding.rule), finding.kernel) and _lines(each) & _lines(finding)
        for each in known
    )


def _has_new_alarm(found: Iterable[Finding], known: Sequence[Finding]) -> bool:
    """Even a hint counts, unless it was there."""
    return any(each.rule != NOT_ANALYZED and _is_new(each, known) for each in found)


def _is_worse(before: Iterable[KernelReport], after: Iterable[KernelReport]) -> bool:
    old, new = (Counter(each.status for each in kernels) for kernels in (before, after))
    return new[Status.CHECKED] < old[Status.CHECKED] or new[Status.SKIPPED] > old[Status.SKIPPED]


def _faults(run: Run, original: Callable[[Location], Location]) -> set[tuple[Kind, _Lines]]:
    return {
        (fault.kind, frozenset(original(user_spans(site)[-1].location)[:2] for site in fault.sites))
        for fault in run.faults
    }
