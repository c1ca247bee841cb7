"""The last line of a report."""

from __future__ import annotations

from collections import Counter

from cuda_lint_ir.findings import Severity, Status

from .._batch.check import Outcome
from .._config.rule_pages import NOT_ANALYZED
from .._review.proofs import proof_of
from .terminal import Painter, Style, counted


def summary(outcome: Outcome, paint: Painter, is_verbose: bool) -> str:
    statuses = Counter(each.status for each in outcome.kernels)
    unchecked = statuses[Status.PARTIAL] + statuses[Status.SKIPPED]
    findings = outcome.findings
    severities = Counter(each.severity for each in findings)
    hints = sum(each.severity is Severity.INFO and each.rule != NOT_ANALYZED for each in findings)
    proved = sum(proof_of(each).is_proved for each in outcome.kernels)
    alarms = [
        paint(counted(severities[each], each.value), Style[each.name])
        for each in (Severity.ERROR, Severity.WARNING)
        if severities[each]
    ]
    tallies = [
        *(alarms or [paint("no errors or warnings", Style.GOOD)]),
        *[counted(hints, "hint")] * bool(hints),
        *[f"{outcome.suppressed} suppressed"] * bool(outcome.suppressed),
        *[f"{outcome.baselined} in the baseline"] * bool(outcome.baselined),
        *[f"{proved} proved"] * bool(proved),
    ]
    checked = statuses[Status.CHECKED]
    sentences = [f"Checked {checked} of {checked + unchecked} kernels: {', '.join(tallies)}."]
    if unchecked:
        sentences.append(paint(f"{counted(unchecked, 'kernel was', 'kernels were')} not fully checked.", Style.WARNING))
    if outcome.problems:
        sentences.append(paint(f"{counted(len(outcome.problems), 'path')} could not be checked.", Style.ERROR))
    if severities[Severity.INFO] and not is_verbose:
        sentences.append("Run with --verbose for the details.")
    return " ".join(sentences)
