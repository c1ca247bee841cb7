"""The checker's entry point."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.findings import Finding, Severity, Status
from cuda_lint_ir.launch import Dim3, Launch, StatedLaunch, Witness
from cuda_lint_ir.source import Location, user_spans

from .lanes.statements import Compiler
from .launches.inference import FIRST_SIZE
from .launches.sites import LaunchSite, OptIn
from .rules import all_rules, not_analyzed
from .rules.rule import Configuration, Targets
from .search import families
from .search.exploration import Exploration
from .search.families import Sites
from .suspicion import Suspicion, merge

_LARGE_SIZE = 70_000  # a plausible number of rows or tokens that is past the limits of a block and of a grid's y
_MOST_MEASURED = 2


class KernelCheck(NamedTuple):
    status: Status
    reason: str | None
    suspicions: list[Suspicion]
    findings: list[Finding]  # those that need no confirming
    launch: Witness | None  # the launch that suits the kernel best
    launched_at: Location | None
    kernel: ir.Function | None  # the instance that it is for
    guessed: Sequence[str] = ()  # the parts of that launch that are guesses, named as in a `Candidate`
    only_traps: bool = False
    telling_families: int = 1


class Checker:
    """Keeps what it compiles, so use one for the kernels of one translation unit."""

    def __init__(self, targets: Targets, check_cancelled: Callable[[], None] = lambda: None) -> None:
        self._targets = targets
        self._check_cancelled = check_cancelled
        self._compiler = Compiler()

    def check(
        self,
        definition: ir.KernelDefinition,
        instances: Callable[[], Sequence[ir.Function]],
        sites: Sites,
        stated: StatedLaunch,
        most_families: int | None = None,
    ) -> KernelCheck:
        """`instances` is asked only where none of the launches can be run."""
        exploration = Exploration(self._compiler, self._targets, self._check_cancelled)
        device = self._targets.devices[0]

        def restated(size: int, like: LaunchSite | None) -> list[LaunchSite]:
            return [families.restated(each, stated) for each in sites(size, like)]

        found = families.launched(restated, device, lambda kernel: exploration.sharing(kernel).has_sites)
        exploration.explore(found, most_families)
        findings: list[Finding] = []
        if exploration.best is None:
            launched = dict.fromkeys(each.kernel for each in sites(FIRST_SIZE, None))
            unlaunched = [each for each in launched if each not in exploration.stubs] or instances()
            runnable = stated
            if stated.block or stated.grid:
                site = _stated_site(unlaunched[0], stated)
                findings += self.limits([site], (), True) if not any(sites(FIRST_SIZE, None)) else []
                runnable = stated if families.can_run(site, device) else StatedLaunch()
            exploration.explore(families.made_up(unlaunched, exploration.sharing, runnable))
        best, reason = exploration.best, None
        if gap := exploration.gap(best.kernel if best else instances()[0]):
            at = user_spans(gap.site)[-1]
            where = "" if at == definition.span else f" (line {at.line})"
            if at.source is not definition.span.source:
                where = f" ({at.source.path.replace(chr(92), '/').rpartition('/')[2]}:{at.line})"
            reason = gap.what + where
            findings.append(
                not_analyzed.finding(definition.name, definition.span.location, reason, at.location if where else None)
            )
        status = Status.PARTIAL if gap else Status.CHECKED
        if best is None:
            return KernelCheck(
                status, reason, exploration.suspicions, findings, None, None, None, (), exploration.only_traps
            )
        witness = Witness(best.kernel.name, best.launch, best.arguments, (Dim3(0, 0, 0),), fills=best.fills)
        launched_at = best.launched_at.location if best.launched_at else None
        return KernelCheck(
            status,
            reason,
            exploration.suspicions,
            findings,
            witness,
            launched_at,
            best.kernel,
            list(best.guessed),
            telling_families=exploration.telling_families,
        )

    def check_launches(
        self, sites: Sites, stated: StatedLaunch, opt_ins: Sequence[OptIn], with_static: bool = True
    ) -> list[Finding]:
        """Holds one kernel's launches against the limits, and tries a large size where one could break them."""
        first = [families.restated(each, stated) for each in sites(FIRST_SIZE, None)]
        # Hints count here too: a product of sizes is past a limit already, and with large ones it would wrap around.
        findings = [
            each
            for each in self.limits(first, opt_ins, with_static)
            if each.severity is not Severity.INFO or each.rule != "shared-limit"
        ]
        for like in islice({each.site[-1]: each for each in first if _may_overflow(each)}.values(), 2):
            large = [
                site for each in sites(_LARGE_SIZE, like) if _may_overflow(site := families.restated(each, stated))
            ]
            findings += [each for each in self.limits(large, opt_ins, False) if each.rule != "shared-limit"]
        return merge(findings)

    def limits(self, sites: Sequence[LaunchSite], opt_ins: Sequence[OptIn], with_static: bool) -> Iterator[Finding]:
        """Static shared memory is known only by lowering an instance, so it is counted for the greediest few."""
        greediest = dict.fromkeys(
            each.kernel for each in sorted(sites, key=lambda each: -(each.launch.shared_bytes or 0))
        )
        static = {kernel: _static_shared(kernel) for kernel in islice(greediest, _MOST_MEASURED * with_static)}
        judged = [
            (site, self._judge(site, opt_ins, static.get(site.kernel, 0))) for site in sites if site.is_consistent
        ]
        # A place that is also reached with sizes that fit most likely has a guard that works.
        fitting = {(site.site[-1], site.kernel) for site, findings in judged if not findings}
        for site, findings in judged:
            is_guarded = site.hedge and (site.site[-1], site.kernel) in fitting
            yield from (replace(each, severity=Severity.INFO) if is_guarded else each for each in findings)

    def _judge(self, site: LaunchSite, opt_ins: Sequence[OptIn], static_shared: int) -> list[Finding]:
        own = [each for each in opt_ins if each.kernel in (site.kernel, None)]
        configuration = Configuration(site, self._targets, static_shared, own)
        return [each for rule in all_rules().values() if rule.at_launch for each in rule.at_launch(configuration)]


def _static_shared(kernel: ir.Function) -> int:
    return walk.static_shared_bytes(walk.reachable(kernel)[1])


def _may_overflow(site: LaunchSite) -> bool:
    """A run-time size reaches the block, or the grid's y or z."""
    return any(site.is_input(each) for each in (*site.block_unknowns, *site.grid_unknowns[1:]))


def _stated_site(kernel: ir.Function, stated: StatedLaunch) -> LaunchSite:
    return LaunchSite(kernel, kernel, (kernel.span,), Launch(stated.grid or Dim3(), stated.block or Dim3(), 0))
