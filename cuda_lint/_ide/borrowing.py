"""Spares the quick pass the host code. Inferring launches can take seconds, and a kernel's body has no part in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, cast

from cuda_lint_analyzer.launches.inference import Launches, relinked
from cuda_lint_analyzer.launches.sites import LaunchSite, OptIn
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.findings import Evidence, Finding
from cuda_lint_ir.program import Program
from cuda_lint_ir.source import Location, Source

from .._analysis.pipeline import KernelAnalysis
from .._analysis.units import Unit, Units
from .._config.options import Options
from .._project.project import Project
from .edit import Edit


class CannotBorrow(BaseException):
    """A name is not enough to find an overload, or an instance for a lambda. An `Exception` would count as a bug."""


class Lender(NamedTuple):
    """The units of an earlier text, which differs from the present one only inside kernels."""

    units: Mapping[str, Unit]
    sources: Mapping[str, Source]

    def updated(
        self, analysis: KernelAnalysis, sources: Mapping[str, Source], old: Iterable[Finding]
    ) -> KernelAnalysis:
        """A borrowed launch has its place in the earlier text, and only the full pass can judge it again."""
        paths = (path for path, source in self.sources.items() if source is not sources[path])
        edits = {path: Edit(self.sources[path], sources[path]) for path in paths}

        def moved(at: Location | None) -> Location | None:
            return edits[at.path].moved(at) if at and at.path in edits else at

        return analysis._replace(
            report=analysis.report._replace(launched_at=moved(analysis.report.launched_at)),
            findings=[
                *(each for each in analysis.findings if each.evidence is not Evidence.COMPUTED),
                *(each for each in old if each.evidence is Evidence.COMPUTED),
            ],
            suspicions=[
                replace(each, finding=replace(each.finding, launched_at=moved(each.finding.launched_at)))
                for each in analysis.suspicions
            ],
        )


class BorrowingUnits(Units):
    def __init__(self, project: Project, options: Options, lender: Lender) -> None:
        super().__init__(project, options)
        self._lender = lender

    def of(self, path: str) -> Unit:
        old = self._lender.units.get(path)
        if old is None:
            raise CannotBorrow
        if all(self.project.text_or_nothing(at) == each.source.text for at, each in old.program.included.items()):
            return old
        unit = super().of(path)
        if "launches" not in vars(unit):
            unit.launches = cast(Launches, _Borrowed(old.launches, unit.program))
        return unit


class _Borrowed:
    """Stands in for `Launches`: those of the old text, each with its kernel from the new."""

    opt_ins: tuple[OptIn, ...] = ()

    def __init__(self, old: Launches, program: Program) -> None:
        self._old = old
        self._find_kernel = cache(program.find_kernel)
        self._launched = {_key(each): each for each in old.kernels}
        self.kernels = [each for each in program.kernels() if _key(each) in self._launched]

    def of(self, definition: ir.KernelDefinition, *how: Any) -> Iterator[LaunchSite]:
        if sum(_key(each) == _key(definition) for each in self.kernels) > 1:
            raise CannotBorrow
        for site in self._old.of(self._launched[_key(definition)], *how) if definition in self.kernels else ():
            try:
                kernel = self._find_kernel(site.kernel.name)
            except LookupError:
                raise CannotBorrow from None
            if not (kernel.kernel and kernel.kernel.definition == definition):
                raise CannotBorrow
            yield relinked(site, kernel)


def _key(definition: ir.KernelDefinition) -> tuple[str, str]:
    return definition.span.source.path, definition.name
