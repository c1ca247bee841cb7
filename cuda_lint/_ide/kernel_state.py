"""Keeps one kernel's results, and carries them across edits."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from cuda_lint_analyzer.suspicion import Suspicion, conclude
from cuda_lint_ir import walk
from cuda_lint_ir.faults import Verdict
from cuda_lint_ir.findings import Evidence, Finding, Status
from cuda_lint_ir.source import Location
from cuda_lint_ir.structs import Struct, field, replace

from .._analysis.launches import known_sizes
from .._analysis.pipeline import KernelAnalysis
from .._analysis.results import KernelReport
from .._analysis.subjects import ListedKernel
from .._simulate.refused import refused_launch
from .launches import launch_facts
from .snapshot import LaunchFacts
from .text_change import TextChange

_WORD = re.compile(r"[^\W\d]\w*")
_DEFINED = re.compile(r"#\s*define\s+(\w+)|(\w+)\s*=(?!=)")
_MARGIN = 2  # lines: a statement that is added to a helper, or a size that is set above a launch

_Replay = tuple[Location, str]  # a suspicion's place, and the rest of what it claims


class KernelState(Struct):
    """The latest results of one kernel, and the lines and words that they depend on."""

    report: KernelReport
    facts: LaunchFacts | None = None
    findings: list[Finding] = field(default_factory=list)
    verdicts: dict[_Replay, Verdict] = field(default_factory=dict)
    lines: set[tuple[str, int]] = field(default_factory=set)  # of its helpers, its macros and its launch
    words: frozenset[str] = frozenset()  # the identifiers in its text
    needed_families: int | None = 1  # of launches, that a quick pass must try to show the findings again
    keeps_old_findings: bool = False  # it looks half typed, and these are the results from before
    is_dirty: bool = False  # an edit has probably changed its findings

    @staticmethod
    def of(subject: ListedKernel, analysis: KernelAnalysis, verdicts: Mapping[Suspicion, Verdict]) -> KernelState:
        findings = [*analysis.findings, *conclude(analysis.suspicions, verdicts)]
        places = [analysis.report.launched_at, *(each.location for each in findings)]
        return KernelState(
            analysis.report,
            _facts(analysis),
            findings,
            {_replay(suspicion): verdict for suspicion, verdict in verdicts.items()},
            {*_lines_run(analysis), *((at.path, at.line) for at in places if at)},
            frozenset(word for _, definition in subject.homes[:1] for word in _WORD.findall(definition.extent.text)),
            analysis.needed_families,
        )

    def verdicts_for(self, analysis: KernelAnalysis) -> dict[Suspicion, Verdict]:
        """The old verdicts that fit a new analysis. Without them, each keystroke would make errors into warnings."""
        return {each: verdict for each in analysis.suspicions if (verdict := self.verdicts.get(_replay(each)))}

    def is_broken_in(self, report: KernelReport) -> bool:
        """Whether something new stops the kernel's check. Most often that is half-typed code."""
        is_stopped = report.status in (Status.PARTIAL, Status.SKIPPED)
        return is_stopped and _without_numbers(report.reason) != _without_numbers(self.report.reason)

    def is_affected_by(self, edit: TextChange, is_in_a_kernel: bool) -> bool:
        """Guesses whether an edit changes the findings. A wrong guess only delays them until the full pass."""
        if self.contains(edit) or any(edit.is_near(path, line, line, _MARGIN) for path, line in self._outer_lines()):
            return True
        if is_in_a_kernel:
            return False
        defined = {macro or variable for macro, variable in _DEFINED.findall(edit.surroundings)}
        is_above = edit.is_near(self.report.extent.path, self.report.extent.line - 1, self.report.extent.line)
        return is_above or self.report.name in _WORD.findall(edit.surroundings) or not self.words.isdisjoint(defined)

    @property
    def awaits_verdicts(self) -> bool:
        return any(each.witness and each.evidence is Evidence.STATIC for each in self.findings)

    @property
    def has_gaps(self) -> bool:
        """Whether its check rests on something unknown."""
        return self.report.status in (Status.PARTIAL, Status.SKIPPED) or any(each.assumptions for each in self.findings)

    def has_in_body(self, path: str, lines: range) -> bool:
        return (
            path == self.report.extent.path
            and self.report.location.line < lines[0] <= lines[-1] <= self.report.extent.end_line
        )

    def contains(self, edit: TextChange) -> bool:
        extent = self.report.extent
        return edit.is_near(extent.path, extent.line, extent.end_line)

    def _outer_lines(self) -> Iterator[tuple[str, int]]:
        extent = self.report.extent
        return (each for each in self.lines if each[0] != extent.path or not extent.line <= each[1] <= extent.end_line)

    def follow(self, edit: TextChange) -> bool:
        """Moves every location through an edit. False if the kernel's name was deleted."""
        report = self.report
        location, extent = edit.moved(report.location), edit.moved(report.extent)
        if not (location and extent):
            return False
        launched_at = report.launched_at and edit.moved(report.launched_at)
        proof = None if self.is_dirty else report.proof  # it was of other code
        self.report = replace(report, location=location, extent=extent, launched_at=launched_at, proof=proof)
        self.findings = edit.moved_findings(self.findings)
        self.verdicts = {(to, claim): each for (at, claim), each in self.verdicts.items() if (to := edit.moved(at))}
        self.lines = {(path, edit.moved_line(path, line)) for path, line in self.lines}
        return True


def _facts(analysis: KernelAnalysis) -> LaunchFacts | None:
    """Describes the launch that the kernel was checked with, or else the source's own if the device refuses that."""
    best = analysis.report.launch
    if refused := refused_launch(analysis):
        return launch_facts(refused)._replace(is_refused=True)
    if not (best and analysis.device):
        return None
    return LaunchFacts(
        best.kernel, best.launch, analysis.device, analysis.report.static_shared_bytes, known_sizes(analysis.guessed)
    )


def _replay(suspicion: Suspicion) -> _Replay:
    finding = suspicion.finding
    return finding.location, repr((finding.rule, suspicion.is_rough, finding.witness))


def _lines_run(analysis: KernelAnalysis) -> Iterator[tuple[str, int]]:
    for function in walk.reachable(analysis.kernel)[0] if analysis.kernel else ():
        for span in (function.span, *(each.span for each in walk.statements(function.body.statements))):
            written = (each for each in (span, span.spelling) if each and not each.source.is_library)
            yield from ((each.source.path, each.line) for each in written)


def _without_numbers(reason: str | None) -> str:
    return re.sub(r"\d+", "", reason or "")
