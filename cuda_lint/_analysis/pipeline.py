"""Checks the kernels and the launches of one file. The result does not depend on which other files are checked."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from cuda_lint_analyzer.launches.inference import relinked
from cuda_lint_analyzer.launches.sites import UNSEEN_OPT_IN, LaunchSite, OptIn
from cuda_lint_analyzer.rules import not_analyzed
from cuda_lint_analyzer.search.families import Sites
from cuda_lint_analyzer.suspicion import Suspicion, conclude
from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.devices import Device
from cuda_lint_ir.findings import Finding, Status
from cuda_lint_ir.launch import StatedLaunch

from .._config import stated_launches
from .._project.project import UnreadableFile
from . import confirmation, launches, targets
from .launches import SourceLaunch
from .results import FileReport, KernelReport
from .subjects import FileSubjects, Subject, is_launched, written_subjects
from .units import Unit, Units

DEBUG_VARIABLE = "CUDA_LINT_DEBUG"  # when set, a bug of ours raises instead of costing a kernel
_ATTRIBUTE = "(?:FuncAttributeMaxDynamicSharedMemorySize|FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED)"
_OPT_IN = re.compile(rf"(?m)^[^/\n]*{_ATTRIBUTE}")


class KernelAnalysis(NamedTuple):
    report: KernelReport
    findings: Sequence[Finding] = ()  # those that need no confirming
    suspicions: Sequence[Suspicion] = ()
    device: Device | None = None
    kernel: ir.Function | None = None  # the instance that `report.launch` is for
    guessed: Sequence[str] = ()  # the parts of that launch that are guesses
    only_traps: bool = False
    telling_families: int = 1  # of launches: so many were needed for these suspicions
    launches: Sequence[SourceLaunch] = ()  # as the source has them

    def concluded(self, confirm: bool) -> list[Finding]:
        verdicts = confirmation.verdicts(self.suspicions, self.device) if confirm and self.device else {}
        return [*self.findings, *conclude(self.suspicions, verdicts)]


class FileAnalysis(FileSubjects):
    def kernel(self, subject: Subject, most_families: int | None = None) -> KernelAnalysis:
        """A bug of ours costs this kernel alone. With `most_families` it is a sketch, which leaves the limits out."""
        try:
            found = self._check(subject, most_families)
            home = self._home(subject) if subject.homes else None
            others = targets.elsewhere(self._units, subject, home, found.kernel, found.only_traps) if home else ()
            checks = (self._check(each, most_families) for each in others)
            return next((each for each in checks if each.kernel), found)
        except Exception as error:
            if os.environ.get(DEBUG_VARIABLE):
                raise
            return _unchecked(subject, Status.SKIPPED, f"internal error: {type(error).__name__}: {error}"[:200])

    def _home(self, subject: Subject) -> tuple[Unit, ir.KernelDefinition]:
        """A file that is included was written to see what its includer declares."""
        return max(subject.homes, key=lambda each: (is_launched(*each), each[0].path != self.path))

    def _stated_launch(self, definition: ir.KernelDefinition) -> StatedLaunch:
        settings = self._options.launches.get(definition.name, StatedLaunch())
        return stated_launches.combined(self._options.launch, stated_launches.above(definition.extent), settings)

    def _check(self, subject: Subject, most_families: int | None) -> KernelAnalysis:
        if not subject.homes:
            if subject.written and subject.written.is_dead:
                return _unchecked(subject, Status.INACTIVE, "it is in a branch that is never compiled for CUDA")
            return _unchecked(subject, Status.SKIPPED, next(iter(subject.cuts), "its declaration could not be read"))
        unit, definition = self._home(subject)
        try:
            stated = self._stated_launch(definition)
            named = self._options.kernel if self._options.kernel and "<" in self._options.kernel else None
            only = unit.program.find_kernel(named) if named else None
        except (ValueError, LookupError) as error:
            return _unchecked(subject, Status.SKIPPED, f"its stated launch is wrong: {error}")
        declarers = (
            []
            if subject.is_launched
            else [self._units.of(each) for each in self._units.declaring(self.path, subject.name)]
        )

        def sites(size: int, like: LaunchSite | None) -> list[LaunchSite]:
            found = [site for home, own in subject.homes for site in home.launches.of(own, size, like)]
            found += [site for declarer in declarers[:3] for site in _linked(declarer, unit, definition, size, like)]
            return [site for site in found if only is None or site.kernel.name == only.name]

        check = unit.checker.check(
            definition, lambda: [only] if only else unit.program.instances(definition), sites, stated, most_families
        )
        findings = check.findings + ([] if most_families else self._limit_findings(unit, definition, sites, stated))
        in_source = [] if most_families else launches.described(sites, unit.device)
        status, reason = check.status, check.reason
        if subject.cuts and status is Status.CHECKED:
            status, reason = Status.PARTIAL, subject.cuts[0]
            findings.append(not_analyzed.finding(subject.name, subject.span.location, reason))
        findings = [subject.assuming(unit, each) for each in findings]
        suspicions = [replace(each, finding=subject.assuming(unit, each.finding)) for each in check.suspicions]
        shared = walk.static_shared_bytes(walk.reachable(check.kernel)[1]) if check.kernel else 0
        report = KernelReport(
            subject.name,
            subject.span.location,
            definition.extent.location,
            status,
            reason,
            check.launch,
            check.launched_at,
            shared,
        )
        return KernelAnalysis(
            report,
            findings,
            suspicions,
            unit.device,
            check.kernel,
            check.guessed,
            check.only_traps,
            check.telling_families,
            in_source,
        )

    def _limit_findings(
        self, unit: Unit, definition: ir.KernelDefinition, sites: Sites, stated: StatedLaunch, with_static: bool = True
    ) -> list[Finding]:
        opt_ins = unit.launches.opt_ins
        findings = unit.checker.check_launches(sites, stated, opt_ins, with_static)
        if any(each.rule == "shared-limit" for each in findings) and self._has_unseen_opt_in(definition, opt_ins):
            return unit.checker.check_launches(sites, stated, [*opt_ins, UNSEEN_OPT_IN], with_static)
        return findings

    def _has_unseen_opt_in(self, definition: ir.KernelDefinition, seen: Sequence[OptIn]) -> bool:
        """A file names the kernel and opts in to more shared memory, in host code that was not run."""
        project, known = self._units.project, {span.source.path for each in seen for span in each.site}
        is_served = any(
            each.kernel and each.kernel.kernel and each.kernel.kernel.definition == definition for each in seen
        )
        own = re.compile(rf"(?m)^[^/\n]*\b{re.escape(definition.name)}\b[^;{{]*{_ATTRIBUTE}")
        paths = (path for path in project.launchers([definition.name], self.path) if path not in known or not is_served)
        return any(
            (own if path in known else _OPT_IN).search(project.text_or_nothing(path))
            and project.definer(definition.name, path)
            in (None, definition.span.source.path, project.definer(definition.name, self.path))
            for path in paths
        )

    def _foreign_launches(self) -> Iterator[tuple[Unit, ir.KernelDefinition]]:
        """It runs no host code for a file that only instantiates templates, of which large projects have hundreds."""
        for unit in self._seen_in:
            own = {each for each in unit.program.kernels() if each.span.source.path == self.path}
            for definition in unit.program.kernels_launched_from(self.path):
                spans = (span for site in unit.launches.of(definition) for span in site.site)
                if definition not in own and any(span.source.path == self.path for span in spans):
                    yield unit, definition

    def launch_findings(self) -> list[Finding]:
        """Of this file's launches of kernels that are defined elsewhere."""
        findings: list[Finding] = []
        for unit, definition in self._foreign_launches() if not self._options.kernel else ():
            sites = partial(unit.launches.of, definition)
            found = self._limit_findings(unit, definition, sites, self._options.launch, with_static=False)
            findings += (unit.assuming(definition, each) for each in found)
        return findings

    def launches_into(self) -> tuple[str, ...]:
        paths = (
            definition.span.source.path
            if definition in unit.program.kernels()
            else self._units.project.definer(definition.name, self.path)
            for unit, definition in self._foreign_launches()
        )
        return tuple(dict.fromkeys(path for path in (*paths, *self.instantiates_in) if path and path != self.path))


def check_file(units: Units, path: str) -> FileReport:
    try:
        analysis = FileAnalysis(units, path)
        kernels = [analysis.kernel(subject) for subject in analysis.subjects]
        findings = [finding for each in kernels for finding in each.concluded(units.options.confirm)]
        return FileReport(
            path,
            tuple(each.report for each in kernels),
            (*findings, *analysis.launch_findings()),
            analysis.launches_into(),
        )
    except UnreadableFile as error:
        return FileReport(path, problem=str(error))
    except Exception as error:
        if os.environ.get(DEBUG_VARIABLE):
            raise
        reason = f"internal error: {type(error).__name__}: {error}"[:200]
        lost = [_unchecked(each, Status.SKIPPED, reason) for each in written_subjects(units.project, path)]
        findings = [finding for each in lost for finding in each.findings]
        return FileReport(path, tuple(each.report for each in lost), tuple(findings), problem=None if lost else reason)


def _linked(
    declarer: Unit, home: Unit, definition: ir.KernelDefinition, size: int, like: LaunchSite | None
) -> Iterator[LaunchSite]:
    for declared in declarer.launches.kernels:
        for site in declarer.launches.of(declared, size, like) if declared.name == definition.name else ():
            assert site.kernel.kernel
            with suppress(LookupError):
                kernel = home.program.find_kernel(site.kernel.name)
                if kernel.kernel and not site.kernel.kernel.is_defined and kernel.kernel.definition == definition:
                    yield relinked(site, kernel)


def _unchecked(subject: Subject, status: Status, reason: str) -> KernelAnalysis:
    at = subject.span.location
    findings = [] if status is Status.INACTIVE else [not_analyzed.finding(subject.name, at, reason)]
    return KernelAnalysis(KernelReport(subject.name, at, at, status, reason), findings)
