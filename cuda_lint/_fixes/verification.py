"""Tries a patch for a race or a divergent barrier on the IR, then on the checker, then on the simulator."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from typing import NamedTuple

from cuda_lint_analyzer.suspicion import family
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Finding, Severity
from cuda_lint_ir.source import Location, user_spans
from cuda_lint_ir.structs import replace
from cuda_lint_simulator.results import Ending, Run
from cuda_lint_simulator.run import LaunchError, simulate

from .._analysis.confirmation import WITNESS_STEPS
from .._analysis.pipeline import FileAnalysis, KernelAnalysis, check_file
from .._analysis.subjects import ListedKernel
from .._analysis.units import Units
from .._config.options import Options
from .._project.project import Project
from . import comparison, safety
from .comparison import Lines, lines
from .edits import Patch

_KINDS = {"shared-race": FaultKind.SHARED_RACE, "divergent-barrier": FaultKind.MISSING_ARRIVAL}


class _Checked(NamedTuple):
    subject: ListedKernel
    analysis: KernelAnalysis
    findings: list[Finding]


class _SimulatedFault(NamedTuple):
    kind: FaultKind
    lines: Lines  # in the original text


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
    """Tries patches for one finding. Raises LookupError where the text does not give that finding."""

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
                    if family(each.rule) == self._family and lines(each) & lines(finding) and each.witness:
                        self.finding = each
                        return
        raise LookupError

    def _check(self, analysis: FileAnalysis, subject: ListedKernel) -> _Checked:
        kernel = analysis.kernel(subject)
        return _Checked(subject, kernel, kernel.concluded(confirm=True))

    def attempt(self, patch: Patch) -> Attempt | None:
        """Checks the patched kernel. None for a patch that the first instance already shows to be unsafe."""
        analysis = FileAnalysis(Units(self._project.with_texts(patch.texts), self._options), self._home)
        subjects = analysis.subjects[self._number :]
        if not subjects or not _is_safe(patch, self._before.subject, subjects[0], most_instances=1):
            return None
        checked = self._check(analysis, subjects[0])
        others = [each for each in self._before.findings if each is not self.finding]
        found = [comparison.moved(each, patch.original) for each in checked.findings]
        # A barrier makes no race, so one that shows up now was hidden behind the first.
        left = [
            each
            for each in found
            if family(each.rule) == self._family
            and (
                lines(each) & lines(self.finding)
                or (each.severity is not Severity.INFO and comparison.is_new(each, others))
            )
        ]
        is_worse = comparison.checks_less([self._before.analysis.report], [checked.analysis.report])
        does_harm = is_worse or comparison.has_new_fault([each for each in found if each not in left], others)
        return Attempt(patch, checked, left, does_harm)

    def simulator_agrees(self, attempt: Attempt) -> bool:
        """Whether the launch that showed the fault now runs to its end without it, and shows no other."""
        before, after = self._run(self._before), self._run(attempt.checked)
        if before is None or after is None or after.ending is not Ending.FINISHED:
            return False
        known = _faults(before, lambda at: at)
        kind = _KINDS[self._family]
        return all(
            fault in known and not (fault.kind is kind and fault.lines & lines(self.finding))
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
                        return simulate(kernel, witness, device=unit.device, max_steps=WITNESS_STEPS)
        return None

    def suits_all_users(self, attempt: Attempt) -> bool:
        """Whether the patch is safe in every instance of the kernel, and in every other kernel that calls its code."""
        patch, extent = attempt.patch, self._before.analysis.report.extent
        edited = [each.location for each in patch.text_edits()]
        if all(at.path == extent.path and extent.line <= at.line <= extent.end_line for at in edited):
            return _is_safe(patch, self._before.subject, attempt.checked.subject)
        project, options = self._project, replace(self._options, kernel=None)
        includers = (project.includers(path, options.build_of(path).include_folders) for path in patch.texts)
        paths = dict.fromkeys([self._home, *patch.texts, *(path for each in includers for path in each)])
        old, new = Units(project, options), Units(project.with_texts(patch.texts), options)
        for path in filter(project.is_cuda, paths):
            kernels = zip_longest(FileAnalysis(old, path).subjects, FileAnalysis(new, path).subjects)
            if not all(one and other and _is_safe(patch, one, other) for one, other in kernels):
                return False
            if comparison.does_harm(check_file(old, path), check_file(new, path), patch):
                return False
        return True


def _instances(subject: ListedKernel) -> Iterator[ir.Function]:
    """A kernel's instances in each unit that defines it: those that are named first, as launches cost more to find."""
    for unit, definition in subject.homes:
        yield from unit.program.instances(definition)
    for unit, definition in subject.homes:
        yield from dict.fromkeys(site.kernel for site in unit.launches.of(definition))


def _is_safe(patch: Patch, old: ListedKernel, new: ListedKernel, most_instances: int | None = None) -> bool:
    pairs = islice(zip_longest(_instances(old), _instances(new)), most_instances)
    return all(
        one and other and one.name == other.name and safety.is_safe(patch, one, other)
        for one, other in dict.fromkeys(pairs)
    )


def _faults(run: Run, original: Callable[[Location], Location]) -> set[_SimulatedFault]:
    return {
        _SimulatedFault(fault.kind, frozenset(original(user_spans(site)[-1].location)[:2] for site in fault.sites))
        for fault in run.faults
    }
