"""Checks the kernels and the launches of one file. The result does not depend on which other files are checked."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from cuda_lint_analyzer import launch_check, memory_check
from cuda_lint_analyzer.check import explain_gap
from cuda_lint_analyzer.launches.sites import OptIn
from cuda_lint_analyzer.rules import not_analyzed, shared_limit
from cuda_lint_analyzer.suspicion import Suspicion, conclude
from cuda_lint_grammar.library import HIP_MODEL
from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.devices import Device
from cuda_lint_ir.findings import Finding, Proof, Status
from cuda_lint_ir.launch import StatedLaunch
from cuda_lint_ir.structs import Struct, replace

from .._config import stated_launches
from .._project.project import UnreadableFile
from . import confirmation, engine_check, hip, launches, stated_check, targets
from .includers import Includers
from .launches import SourceLaunch
from .results import FileReport, KernelReport, internal_error
from .subjects import FileKernels, ListedKernel, homes_in, is_launched, written_subjects
from .units import AS_BUILT, Unit, Units

DEBUG_VARIABLE = "CUDA_LINT_DEBUG"  # when set, a bug of ours raises instead of costing a kernel
_OPT_IN_CALL = "FuncSetAttribute"  # how the runtime's, the driver's and HIP's names end


class Sketch(NamedTuple):
    """A check that is cut down for a keystroke."""

    most_families: int | None  # of launches that are run, with no proof; None for the whole check
    has_stale_launches: bool  # they are from an earlier text, so they are not held against the limits


class KernelAnalysis(Struct, frozen=True):
    report: KernelReport
    findings: Sequence[Finding] = ()  # those that need no confirming
    suspicions: Sequence[Suspicion] = ()
    device: Device | None = None
    kernel: ir.Function | None = None  # the instance that `report.launch` is for
    guessed: Sequence[str] = ()  # the parts of that launch that are guesses
    only_traps: bool = False
    needed_families: int | None = 1  # of launches, for these suspicions; None where it took the solver or the engine
    launches: Sequence[SourceLaunch] = ()  # as the source has them

    def concluded(self, confirm: bool) -> list[Finding]:
        verdicts = confirmation.verdicts(self.suspicions, self.device) if confirm and self.device else {}
        return [*self.findings, *conclude(self.suspicions, verdicts)]


class FileAnalysis(FileKernels):
    def kernel(self, subject: ListedKernel, sketch: Sketch | None = None) -> KernelAnalysis:
        """A bug of ours costs this kernel alone."""
        try:
            found = self._check(subject, sketch)
            home = self._home(subject) if subject.homes else None
            others = targets.elsewhere(self._units, subject, home, found.kernel, found.only_traps) if home else ()
            checks = (self._check(each, sketch) for each in others)
            found = next((each for each in checks if each.kernel), found)
            return hip.qualified(found) if home and HIP_MODEL in home[0].program.included else found
        except Exception as error:
            if os.environ.get(DEBUG_VARIABLE):
                raise
            return _unchecked(subject, Status.SKIPPED, internal_error(error))

    def _home(self, subject: ListedKernel) -> tuple[Unit, ir.KernelDefinition]:
        """A file that is included was written to see what its includer declares."""
        return max(subject.homes, key=lambda each: (is_launched(*each), each[0].path != self.path))

    def _stated_launch(self, definition: ir.KernelDefinition) -> StatedLaunch:
        settings = self._options.launches.get(definition.name, StatedLaunch())
        return stated_launches.combined(self._options.launch, stated_launches.above(definition.extent), settings)

    def _check(self, subject: ListedKernel, sketch: Sketch | None) -> KernelAnalysis:
        most_families, is_stale = sketch or (None, False)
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
        sites = [site for home, own in subject.homes for site in home.launches.of(own)]
        sites = [site for site in sites if only is None or site.kernel.name == only.name]
        check = unit.checker.check(
            definition,
            lambda: [only] if only else unit.program.instances(definition),
            sites,
            stated,
            most_families,
            bool(subject.search_cuts),
        )
        findings = list(check.findings)
        if not is_stale:
            opt_ins = [each for home, own in subject.homes for each in home.launches.opt_ins(own)]
            findings += launch_check.check_launches(sites, unit.targets, stated, opt_ins)
        in_source = [] if is_stale else launches.described(sites, unit.device)
        if stated != StatedLaunch():
            findings += stated_check.mismatches(definition, in_source, self._options)
        status, reason, best = check.status, check.reason, check.best
        simulated = engine_check.EngineCheck()
        if best and not most_families:
            simulated = engine_check.check(best, unit.device, self._options.confirm, self._options.check_cancelled)
        if simulated.gap and status is Status.CHECKED:
            status, (reason, finding) = Status.PARTIAL, explain_gap(definition, simulated.gap)
            findings.append(finding)
        unfinished = filter(None, (home.launches.unfinished(own) for home, own in subject.homes))
        cuts = [*subject.cuts, *(f"{each.name}() is more work than the limit for host code" for each in unfinished)]
        if cuts and status is Status.CHECKED:
            status, reason = Status.PARTIAL, cuts[0]
            findings.append(not_analyzed.finding(subject.name, subject.span.location, reason))
        unfollowed = next(filter(None, (home.launches.unfollowed(own) for home, own in subject.homes)), None)
        findings = [subject.assuming(unit, each) for each in findings]
        suspicions = [
            replace(each, finding=subject.assuming(unit, each.finding))
            for each in (*simulated.suspicions, *check.suspicions)
        ]
        report = KernelReport(
            subject.name,
            subject.span.location,
            definition.extent.location,
            status,
            reason,
            best.witness if best else None,
            best.launched_at.location if best and best.launched_at else None,
            walk.static_shared_bytes(walk.reachable(best.kernel)[1]) if best else 0,
            _standing(
                check.proof,
                reason or simulated.objection,
                unfollowed,
                [each for home, own in subject.homes for each in home.assumptions(own)],
            ),
        )
        return KernelAnalysis(
            report,
            findings,
            suspicions,
            unit.device,
            best.kernel if best else None,
            list(best.guessed) if best else (),
            check.only_traps,
            None if simulated.suspicions else check.needed_families,
            in_source,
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
        """Of this file's host code: its uses of memory, and its launches of kernels that are defined elsewhere."""
        findings: list[Finding] = []
        for unit in self._seen_in[:1] if not self._options.kernel else ():
            launched = unit.program.kernels_launched_from(self.path)
            findings += memory_check.check_host(unit.launches.accesses(self.path, launched))
        for unit, definition in self._foreign_launches() if not self._options.kernel else ():
            check = partial(
                launch_check.check_launches, unit.launches.of(definition), unit.targets, self._options.launch
            )
            opt_ins = unit.launches.opt_ins(definition)
            found = check(opt_ins, with_static=False)
            if any(each.rule == shared_limit.RULE.name for each in found):
                found = check([*opt_ins, *self._opt_ins_elsewhere(unit, definition)], with_static=False)
            findings += (unit.assuming(definition, each) for each in found)
        return findings

    def _opt_ins_elsewhere(self, launching: Unit, definition: ir.KernelDefinition) -> Iterator[OptIn]:
        """Those in the other translation units that include the kernel's file, and that have text for one."""
        search = Includers(self._units, definition.span.source.path, AS_BUILT)
        search.search([definition.name])
        for unit, own in homes_in(search.found, ListedKernel(definition.name, definition.span)):
            texts = (
                each.source.text for at, each in unit.program.included.items() if at not in launching.program.included
            )
            if any(definition.name in each or _OPT_IN_CALL in each for each in texts):
                yield from unit.launches.opt_ins(own)

    def launches_into(self) -> tuple[str, ...]:
        paths = (
            definition.span.source.path
            if definition in unit.program.kernels()
            else self._units.project.definer(definition.name, self.path)
            for unit, definition in self._foreign_launches()
        )
        found = (*paths, *self.instantiates_in, *self.switched_off_in)
        return tuple(dict.fromkeys(path for path in found if path and path != self.path))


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
        reason = internal_error(error)
        lost = [_unchecked(each, Status.SKIPPED, reason) for each in written_subjects(units.project, path)]
        findings = [finding for each in lost for finding in each.findings]
        return FileReport(path, tuple(each.report for each in lost), tuple(findings), problem=None if lost else reason)


def _standing(
    proof: Proof | None, reason: str | None, unfollowed: ir.Function | None, assumptions: Sequence[str]
) -> Proof | None:
    """A proof is for all of the kernel and all of its launches, and rests on the guesses about the project too."""
    if not proof or not proof.is_proved:
        return proof
    if reason or unfollowed:
        return Proof(False, reason=reason or f"{unfollowed and unfollowed.name} has more paths than were followed")
    return Proof(True, tuple(dict.fromkeys((*proof.assumptions, *assumptions))))


def _unchecked(subject: ListedKernel, status: Status, reason: str) -> KernelAnalysis:
    at = subject.span.location
    findings = [] if status is Status.INACTIVE else [not_analyzed.finding(subject.name, at, reason)]
    return KernelAnalysis(KernelReport(subject.name, at, at, status, reason), findings)
