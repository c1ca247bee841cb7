"""Findings as diagnostics."""

from __future__ import annotations

from lsprotocol import types

from cuda_lint._ide import Finding, Related, Severity, harmless, one_line

from .positions import Positions

SOURCE = "cuda-lint"
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Hint,
}


def diagnostic(finding: Finding, positions: Positions) -> types.Diagnostic:
    related = sorted(dict.fromkeys(finding.related), key=lambda each: each.is_context)
    if finding.witness and finding.launched_at:
        related.append(Related(finding.launched_at, "launched here"))
    return types.Diagnostic(
        positions.range(finding.location),
        harmless(one_line(finding)),
        _SEVERITIES[finding.severity],
        code=finding.rule,
        source=SOURCE,
        related_information=[
            types.DiagnosticRelatedInformation(positions.location(each.location), harmless(each.message))
            for each in related
        ],
    )
