"""Keeps the translation units of an earlier text, so that the quick pass can reuse their launches."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cuda_lint_ir.findings import Evidence, Finding
from cuda_lint_ir.source import Location, Source
from cuda_lint_ir.structs import replace

from .._analysis.pipeline import KernelAnalysis
from .._analysis.units import Unit
from .text_change import TextChange


class EarlierUnits(NamedTuple):
    """The units of an earlier text, which differs from the present one only in kernels and comments."""

    units: Mapping[str, Unit]
    sources: Mapping[str, Source]

    def updated(
        self, analysis: KernelAnalysis, sources: Mapping[str, Source], old: Iterable[Finding]
    ) -> KernelAnalysis:
        """Adapts an analysis that reused these launches to the present texts, `sources`.

        The launches' locations are moved. The `old` findings about limits are kept, as only the full pass checks those.
        """
        paths = (path for path, source in self.sources.items() if source is not sources[path])
        edits = {path: TextChange(self.sources[path], sources[path]) for path in paths}

        def moved(at: Location | None) -> Location | None:
            return edits[at.path].moved(at) if at and at.path in edits else at

        return replace(
            analysis,
            report=replace(analysis.report, launched_at=moved(analysis.report.launched_at)),
            findings=[
                *(each for each in analysis.findings if each.evidence is not Evidence.COMPUTED),
                *(each for each in old if each.evidence is Evidence.COMPUTED),
            ],
            suspicions=[
                replace(each, finding=replace(each.finding, launched_at=moved(each.finding.launched_at)))
                for each in analysis.suspicions
            ],
        )
