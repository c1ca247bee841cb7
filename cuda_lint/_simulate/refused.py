"""Finds the launch that the source makes and that cannot run: the device refuses it, or the kernel aborts it.

The checker goes on to try such a kernel under a made-up launch. Users must be shown their own, and never that one.
"""

from __future__ import annotations

from cuda_lint_ir.findings import Severity

from .._analysis.launches import SourceLaunch
from .._analysis.pipeline import KernelAnalysis

LIMIT_RULES = ("block-limit", "grid-limit", "shared-limit")


def refused_launch(analysis: KernelAnalysis) -> SourceLaunch | None:
    """A launch in the source that breaks a limit or leaves nothing open, where the checker could use none."""
    if analysis.report.launched_at:
        return None
    alarms = (each for each in analysis.findings if each.rule in LIMIT_RULES and each.severity is not Severity.INFO)
    places = {each.launched_at for each in alarms}
    too_large = (each for each in analysis.launches if each.location in places)
    return next(too_large, None) or next(filter(_is_settled, analysis.launches), None)


def _is_settled(source: SourceLaunch) -> bool:
    """Whether no part of it is a guess, which a failed assertion could be blamed on."""
    known = source.known
    has_all_parts = known.grid and known.block and known.shared_bytes and known.arguments == set(source.arguments)
    return has_all_parts and source.is_certain and source.is_feasible
