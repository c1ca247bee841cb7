"""Turns findings and notices into diagnostics."""

from __future__ import annotations

import os

from lsprotocol import types

from cuda_lint._ide import Level, Notice, Related, ReportedFinding, Severity, harmless, one_line

from .positions import Positions

SOURCE = "cuda-lint"
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Hint,
}
_LEVELS = {
    Level.ERROR: types.DiagnosticSeverity.Error,
    Level.WARNING: types.DiagnosticSeverity.Warning,
    Level.INFORMATION: types.DiagnosticSeverity.Information,
    Level.HINT: types.DiagnosticSeverity.Hint,
}


def of_finding(reported: ReportedFinding, positions: Positions) -> types.Diagnostic:
    finding, message = reported.finding, one_line(reported.finding)
    related = sorted(dict.fromkeys(finding.related), key=lambda each: each.is_context)
    if reported.is_second_mark:
        message = f"in {os.path.basename(finding.location.path)}:{finding.location.line}: {message}"
        related = [Related(finding.location, finding.label or "the fault is here"), *related]
    if finding.witness and finding.launched_at:
        related.append(Related(finding.launched_at, "launched here"))
    return types.Diagnostic(
        positions.range(reported.location),
        harmless(message),
        _SEVERITIES[finding.severity],
        code=finding.rule,
        source=SOURCE,
        related_information=[
            types.DiagnosticRelatedInformation(positions.location(each.location), harmless(each.message))
            for each in related
            if not (reported.is_second_mark and each.location == reported.location)
        ],
    )


def of_notice(notice: Notice, positions: Positions) -> types.Diagnostic:
    at = positions.range(notice.location)
    return types.Diagnostic(at, harmless(notice.message), _LEVELS[notice.level], code=notice.code, source=SOURCE)
