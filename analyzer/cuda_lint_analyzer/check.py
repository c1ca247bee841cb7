"""The checker's entry point."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import PureWindowsPath
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.devices import Device
from cuda_lint_ir.findings import Finding, Proof, Severity, Status
from cuda_lint_ir.launch import Dim3, StatedLaunch
from cuda_lint_ir.source import user_spans

from . import memory_check
from .facts.structure import Structure
from .lanes.records import Gap
from .lanes.statements import Compiler
from .launches.sites import LaunchSite, OptIn, is_handed_in
from .proof.kernels import prove_kernel
from .rules import all_rules, not_analyzed
from .rules.rule import Configuration, Targets
from .search import blind, concrete, families
from .search.candidate import Candidate
from .search.exploration import Exploration
from .suspicion import Suspicion, family, merge
from .terms.term import Term, bounds
from .trace.tracer import Tracer, distinct

_MOST_MEASURED = 2  # instances of a kernel that are lowered only to count their static shared memory
_MOST_ALIKE = 2  # launches at one place that differ only in their terms, as on the trips of a loop


class KernelCheck(NamedTuple):
    status: Status
    reason: str | None
    suspicions: list[Suspicion]
    findings: list[Finding]  # those that need no confirming
    best: Candidate | None  # the launch that suits the kernel best
    proof: Proof | None
    only_traps: bool = False
    telling_families: int = 1


class Checker:
    """Keeps what it compiles, so use one for the kernels of one translation unit."""

    def __init__(self, targets: Targets, check_cancelled: Callable[[], None] = lambda: None) -> None:
        self._targets = targets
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
    ) -> KernelCheck:
        """`instances` is asked only where none of the launches can be run."""
        device = self._targets.devices[0]
        tracer = Tracer(self._structure, self._check_cancelled)
        exploration = Exploration(self._compiler, self._targets, tracer.sharing, self._check_cancelled)
        sites = [_flattened(concrete.restated(each, stated), tracer) for each in sites]
        launched = families.launched(sites, device)
        exploration.explore(launched, most_families)
        traced = distinct([*(each.site for each in launched if each.site), *filter(_can_start(device), sites)])
        findings: list[Finding] = []
        if exploration.best is None:
            kernels = dict.fromkeys(each.kernel for each in sites)
            unlaunched = [each for each in kernels if each not in exploration.stubs] or instances()
            if stated.block or stated.grid:
                site = _stated_site(unlaunched[0], stated)
                findings += self._limits([site], (), True) if not sites else []
                stated = stated if all(concrete.validity(site, device)) else StatedLaunch()
            exploration.explore(families.made_up(unlaunched, tracer.sharing, stated))
            traced = traced or [
                blind.site(each.kernel, tracer.sharing(each.kernel), stated, each.launch.block)
                for each in exploration.best_of.values()
            ]
        traced = [each for each in traced if each.kernel not in exploration.stubs]
        proof = None
        if not most_families and traced:
            proof, leads = prove_kernel(traced, tracer, device)
            exploration.follow(leads)
        is_refused = sites and not any(each.has_handed_in_block or _can_start(device)(each) for each in sites)
        in_memory, leads = memory_check.check_kernel(
            [] if is_refused else traced[:most_families], tracer, self._targets
        )
        exploration.follow(leads)
        if proof and proof.is_proved and (fault := next(filter(_contradicts_proof, exploration.suspicions), None)):
            proof = Proof(False, reason=f"it may have a {fault.finding.rule} on line {fault.finding.location.line}")
        best, reason = exploration.best, None
        if gap := exploration.gap(best.kernel if best else instances()[0], bool(proof and proof.is_proved)):
            reason, finding = explain_gap(definition, gap)
            findings.append(finding)
        return KernelCheck(
            Status.PARTIAL if gap else Status.CHECKED,
            reason,
            [*exploration.suspicions, *in_memory],
            findings,
            best,
            proof,
            exploration.only_traps,
            exploration.telling_families,
        )

    def check_launches(
        self, sites: Sequence[LaunchSite], stated: StatedLaunch, opt_ins: Sequence[OptIn], with_static: bool = True
    ) -> list[Finding]:
        """Holds one kernel's launches against the limits."""
        return merge(list(self._limits([concrete.restated(each, stated) for each in sites], opt_ins, with_static)))

    def _limits(self, sites: Sequence[LaunchSite], opt_ins: Sequence[OptIn], with_static: bool) -> Iterator[Finding]:
        """Static shared memory is known only by lowering an instance, so it is counted for the greediest few."""
        distinct = _distinct([each for each in sites if each.is_for_target])
        greediest = sorted(distinct, key=lambda each: -bounds(each.shared_bytes or 0)[1])
        measured = islice(dict.fromkeys(each.kernel for each in greediest), _MOST_MEASURED * with_static)
        static = {kernel: _static_shared(kernel) for kernel in measured}
        judged = [(site, self._judge(site, opt_ins, static.get(site.kernel, 0))) for site in distinct]
        # A place that is also reached with sizes that fit most likely has a guard that works.
        fitting = {(site.site[-1], site.kernel) for site, findings in judged if not findings}
        for site, findings in judged:
            is_guarded = site.undecided and (site.site[-1], site.kernel) in fitting
            yield from (replace(each, severity=Severity.INFO) if is_guarded else each for each in findings)

    def _judge(self, site: LaunchSite, opt_ins: Sequence[OptIn], static_shared: int) -> list[Finding]:
        own = [each for each in opt_ins if each.kernel is None or each.kernel.name == site.kernel.name]
        configuration = Configuration(site, self._targets, static_shared, own)
        return [each for rule in all_rules().values() if rule.at_launch for each in rule.at_launch(configuration)]


def _contradicts_proof(suspicion: Suspicion) -> bool:
    """As where a run took another block than the proof assumes. What is rough most often turns out to be nothing."""
    is_covered = family(suspicion.finding.rule) in ("shared-race", "divergent-barrier", "shared-out-of-bounds")
    return is_covered and not suspicion.is_rough


def _flattened(site: LaunchSite, tracer: Tracer) -> LaunchSite:
    """A grid that comes whole from code out of sight has no more axes than the kernel uses."""
    if not is_handed_in(site.grid):
        return site
    used = tracer.sharing(site.kernel).grid_axes
    return replace(site, grid=tuple(size if axis in used else 1 for axis, size in enumerate(site.grid)))


def _can_start(device: Device) -> Callable[[LaunchSite], bool]:
    return lambda site: not site.has_handed_in_block and all(each != 0 for each in concrete.validity(site, device))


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


def _distinct(sites: Sequence[LaunchSite]) -> list[LaunchSite]:
    """Each launch whose sizes are known, and at each place the first few whose sizes are terms."""
    groups: defaultdict[object, dict[object, LaunchSite]] = defaultdict(dict)
    for site in sites:
        fixed = tuple(None if isinstance(each, Term) else each for each in site.shape)
        group = groups[site.kernel, site.site, fixed, site.opt_in and site.opt_in.size, site.undecided]
        if len(group) < _MOST_ALIKE:
            group.setdefault(site.shape, site)
    return [site for group in groups.values() for site in group.values()]


def _static_shared(kernel: ir.Function) -> int:
    return walk.static_shared_bytes(walk.reachable(kernel)[1])


def _stated_site(kernel: ir.Function, stated: StatedLaunch) -> LaunchSite:
    return LaunchSite(kernel, (kernel.span,), stated.grid or Dim3(), stated.block or Dim3())
