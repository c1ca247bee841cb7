"""Finds the launch that the source makes and the device refuses.

The checker goes on to try such a kernel under a made-up launch. Users must be shown their own, and never that one.
"""

from __future__ import annotations

from cuda_lint_ir.findings import Severity

from .._analysis.launches import SourceLaunch
from .._analysis.pipeline import KernelAnalysis

LIMIT_RULES = ("block-limit", "grid-limit", "shared-limit")


def refused_launch(analysis: KernelAnalysis) -> SourceLaunch | None:
    """A launch in the source that breaks a limit, where the source has none that can run."""
    if analysis.report.launched_at:
        return None
    alarms = (each for each in analysis.findings if each.rule in LIMIT_RULES and each.severity is not Severity.INFO)
    places = {each.launched_at for each in alarms}
    return next((each for each in analysis.launches if each.location in places), None)
