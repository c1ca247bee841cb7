"""Checks one kernel: proves what it can, runs launches for the rest, and applies the memory rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PureWindowsPath

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.findings import Finding, Proof, Status
from cuda_lint_ir.launch import Dim3, StatedLaunch
from cuda_lint_ir.operations import Coordinate
from cuda_lint_ir.source import user_spans
from cuda_lint_ir.structs import Struct, replace

from . import launch_check, memory_check
from .facts.structure import Structure
from .lanes.records import Gap
from .lanes.statements import Compiler
from .launches.limits import Targets
from .launches.sites import LaunchSite, is_handed_in
from .proof.kernels import Attempt
from .proof.prover import Fault, Shown
from .rules import not_analyzed, shared_race
from .search import blind, concrete, families
from .search.candidate import Candidate
from .search.exploration import Exploration
from .search.runner import Runner
from .suspicion import Suspicion, family
from .trace.tracer import Tracer, distinct

_MOST_FOR_LEADS = 6  # launches; the least alike come first
_PROVED_FAMILIES = {
    "shared-race": Fault.RACE,
    "divergent-barrier": Fault.DIVERGENCE,
    "shared-out-of-bounds": Fault.OVERRUN,
}


class KernelCheck(Struct, frozen=True):
    status: Status
    reason: str | None
    suspicions: list[Suspicion]
    findings: list[Finding]  # those that need no confirming
    best: Candidate | None  # the launch that suits the kernel best
    proof: Proof | None
    only_traps: bool = False
    needed_families: int | None = 1  # of the first launches, to raise these suspicions; None if a proof's lead did


class Checker:
    """Keeps what it compiles, so use one for the kernels of one translation unit."""

    def __init__(self, targets: Targets, check_cancelled: Callable[[], None] = lambda: None) -> None:
        self._targets, self._device = targets, targets.devices[0]
        self._check_cancelled = check_cancelled
        self._compiler = Compiler()
        self._structure = Structure()

    def check(
        self,
        definition: ir.KernelDefinition,
        instances: Callable[[], Sequence[ir.Function]],
        sites: Sequence[LaunchSite],
        stated: StatedLaunch,
        most_families: int | None = None,
        is_partial: bool = False,
    ) -> KernelCheck:
        """`instances` is asked only where none of the launches can be run. With `most_families` nothing is proved.

        `is_partial` says that launches are missing already, so only the least alike are run, and a few proved.
        """
        tracer = Tracer(self._structure, self._check_cancelled)
        runner = Runner(self._compiler, self._targets, tracer.facts, self._check_cancelled)
        exploration = Exploration(runner)
        sites = [_flattened(concrete.restated(each, stated), tracer) for each in sites]
        runnable = [each for each in sites if families.can_run(each, self._device)]
        launched = families.launched(runnable, self._device)
        traced = distinct([*(each.site for each in launched if each.site), *runnable])
        proving = traced[: _MOST_FOR_LEADS if is_partial else None]
        shown = partial(_shown, runner)
        attempt = Attempt(proving, tracer, self._device, shown) if traced and not most_families else None
        launched = launched[: families.MOST_FAMILIES if is_partial else None]
        exploration.explore(launched, most_families, attempt.settles_barriers if attempt else bool)

        findings: list[Finding] = []
        if exploration.best is None:
            named = dict.fromkeys(site.kernel for site in sites if not (site.is_guessed and site in runnable))
            kernels = [each for each in named if each not in exploration.stubs]
            made_up, findings = self._run_made_up(exploration, tracer, kernels or instances(), stated, bool(sites))
            if made_up and all(each.kernel in exploration.stubs for each in traced):
                traced, attempt = made_up, None if most_families else Attempt(made_up, tracer, self._device, shown)
        known = len(runner.suspicions)
        proof = attempt.proof(_MOST_FOR_LEADS if shown() else None) if attempt else None
        runner.follow(attempt.leads(runner.has_shown) if attempt else ())
        unreached = (
            [shared_race.in_trace(each) for each in attempt.unordered_pairs(runner.has_judged)] if attempt else []
        )
        needed_families = exploration.needed_families if len(runner.suspicions) == known and not unreached else None

        is_refused = sites and not runnable and not any(each.has_handed_in_block for each in sites)
        judged = [each for each in traced[:most_families] if each.kernel not in exploration.stubs and not is_refused]
        in_memory, leads, memory_gap = memory_check.check_kernel(judged, tracer, self._targets)
        runner.follow(leads)

        proof = proof and _standing(proof, exploration, sites, traced)
        best, reason = exploration.best, None
        if (
            gap := exploration.gap(best.kernel if best else instances()[0], bool(proof and proof.is_proved))
            or memory_gap
        ):
            reason, finding = explain_gap(definition, gap)
            findings.append(finding)
        return KernelCheck(
            Status.PARTIAL if gap else Status.CHECKED,
            reason,
            [*runner.suspicions, *unreached, *in_memory],
            findings,
            best,
            proof,
            exploration.only_traps,
            needed_families,
        )

    def _run_made_up(
        self,
        exploration: Exploration,
        tracer: Tracer,
        kernels: Sequence[ir.Function],
        stated: StatedLaunch,
        is_launched: bool,
    ) -> tuple[list[LaunchSite], list[Finding]]:
        """Gives the launches that fit, and what is wrong with a launch that only the user states."""
        findings = []
        if stated.block or stated.grid:
            site = LaunchSite(kernels[0], (kernels[0].span,), stated.grid or Dim3(), stated.block or Dim3())
            findings = [] if is_launched else launch_check.check_launches([site], self._targets, stated)
            stated = stated if all(concrete.validity(site, self._device)) else StatedLaunch()
        exploration.explore(families.made_up(kernels, tracer.facts, stated))
        fitting = exploration.best_of.values()
        return [
            blind.site(each.kernel, tracer.facts(each.kernel), stated, each.launch.block) for each in fitting
        ], findings


def _flattened(site: LaunchSite, tracer: Tracer) -> LaunchSite:
    """A `dim3` that comes from code out of sight has no more axes than the kernel uses."""
    if is_handed_in(site.grid):
        used = tracer.facts(site.kernel).grid_axes
        site = replace(site, grid=tuple(size if axis in used else 1 for axis, size in enumerate(site.grid)))
    is_deep = is_handed_in(site.block[1:]) and not site.has_handed_in_block
    if is_deep and Coordinate.THREAD_Z not in tracer.facts(site.kernel).coordinates:
        site = replace(site, block=(*site.block[:2], 1), assumptions=(*site.assumptions, "the block's z is 1"))
    return site


def _standing(
    proof: Proof, exploration: Exploration, sites: Sequence[LaunchSite], traced: Sequence[LaunchSite]
) -> Proof:
    """The proof, unless the runs have shown that it leaves something out."""
    if proof.is_proved and traced[0].is_made_up and exploration.has_misfit:
        return Proof(False, reason="no launch was found that fits each of its instances")
    if not proof.reason and (fault := next(filter(_contradicts_proof, exploration.runner.suspicions), None)):
        return Proof(False, reason=f"it may have a {fault.finding.rule} on line {fault.finding.location.line}")
    if proof.is_proved and not traced[0].is_made_up and any(each.has_handed_in_block for each in sites):
        return Proof(True, (*proof.assumptions, "no code out of sight launches it with another block"))
    return proof


def _shown(runner: Runner) -> Shown:
    faults = filter(_contradicts_proof, runner.suspicions)
    return {(_PROVED_FAMILIES[family(each.finding.rule)], frozenset(each.places)) for each in faults}


def _contradicts_proof(suspicion: Suspicion) -> bool:
    """As where a run took another block than the proof assumes. What is rough most often turns out to be nothing."""
    return family(suspicion.finding.rule) in _PROVED_FAMILIES and not suspicion.is_rough


def explain_gap(definition: ir.KernelDefinition, gap: Gap) -> tuple[str, Finding]:
    """Why a kernel is only partly checked, and the finding that says so."""
    at = user_spans(gap.site or (definition.span,))[-1]
    where = "" if at == definition.span else f" (line {at.line})"
    if at.source is not definition.span.source:
        where = f" ({PureWindowsPath(at.source.path).name}:{at.line})"
    reason = gap.what + where
    return reason, not_analyzed.finding(
        definition.name, definition.span.location, reason, at.location if where else None
    )
