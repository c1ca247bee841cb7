"""Runs candidate launches of one kernel, and keeps what stands of them: suspicions, coverage and gaps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Severity
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.source import Site, Span
from cuda_lint_ir.structs import replace

from ..facts.kernel import KernelFacts
from ..lanes.coverage import Coverage, UntakenBranch
from ..lanes.machine import Trial
from ..lanes.records import Gap
from ..lanes.run import BLOCK_STEPS, run_trial
from ..lanes.statements import Compiler
from ..rules import all_rules
from ..rules.rule import Run, Targets
from ..suspicion import Suspicion
from . import fitness
from .candidate import Candidate, Lead
from .fitness import JudgedRun

KERNEL_STEPS = 4 * BLOCK_STEPS  # for all the runs of one kernel; each kind of run gets a share
_OVERHEAD = 20  # steps that a run costs before its first statement


class Runner:
    def __init__(
        self,
        compiler: Compiler,
        targets: Targets,
        facts: Callable[[ir.Function], KernelFacts],
        check_cancelled: Callable[[], None],
    ) -> None:
        self.targets = targets
        self.facts = facts
        self.coverage: dict[ir.Function, Coverage] = {}
        self.gaps: dict[ir.Function, list[Gap]] = {}  # of the instances that had a launch that fits
        self.spans: set[Span] = set()  # of all that has run
        self.steps = 0
        self._compiler = compiler
        self._check_cancelled = check_cancelled
        self._kept: dict[object, list[Suspicion]] = {}

    @property
    def suspicions(self) -> list[Suspicion]:
        return [each for alike in self._kept.values() for each in _clearest(alike)]

    def run(self, candidate: Candidate, edge_only: bool = False, watches_global: bool | None = None) -> JudgedRun:
        """With `edge_only`, only the block in which the data ends is run.

        Unless it is told to, it does not watch global memory there, nor under a made-up block.
        """
        self._check_cancelled()
        facts = self.facts(candidate.kernel)
        coverage = self.coverage.setdefault(candidate.kernel, Coverage(facts))
        lockstep = not any(each.independent_scheduling for each in self.targets.devices)
        watches_global = not (candidate.is_blind or edge_only) if watches_global is None else watches_global
        trial = Trial(candidate, coverage, lockstep, watches_global, edge_only)
        if facts.has_points or facts.has_warp_effect or watches_global or Effect.TRAP in facts.effects:
            run_trial(self._compiler, trial)
        self.steps += trial.steps + _OVERHEAD
        run = Run(trial, self.targets, [*candidate.assumptions, *facts.guesses])
        suspicions = [suspicion for rule in all_rules().values() if rule.in_run for suspicion in rule.in_run(run)]
        return JudgedRun(trial, suspicions, fitness.is_valid(trial), fitness.of(trial))

    def keep(self, run: JudgedRun, suspicions: Iterable[Suspicion], is_ragged: bool = False) -> None:
        """Counts the run as one that fits the kernel, and those of its suspicions as standing."""
        kernel = run.trial.candidate.kernel
        # Made-up template sizes that leave an array too small, or partly unwritten, are not the intended ones.
        is_made_up = kernel.is_guessed or run.trial.candidate.is_invented
        is_unintended = is_made_up and not (run.fitness.stays_inside and run.fitness.reads_only_written)
        for each in suspicions:
            if is_unintended and not is_ragged:
                each = replace(each, finding=replace(each.finding, severity=Severity.INFO))
            self._kept.setdefault((each.claim, each.is_rough, each.finding.severity), []).append(each)
        gaps = self.gaps.setdefault(kernel, [])
        for seen in run.trial.blocks:
            self.spans |= seen.spans
            gaps += seen.gaps
            if not seen.is_complete:
                gaps.append(Gap(f"more work than the limit of {BLOCK_STEPS:,} steps for a block", (kernel.span,)))

    def has_shown(self, sites: Sequence[Site]) -> bool:
        places = {site[-1] for site in sites}
        return any(places <= each.places for each in self.suspicions if not each.is_rough)

    def has_judged(self, places: set[Span]) -> bool:
        """The runs raise an alarm on these accesses, or ran them and saw nothing, as when the values are equal."""
        about = [each for each in self.suspicions if places <= each.places]
        if not about:  # a loaded index that leads out of its array meets nothing there
            strays = (each.places for each in self.suspicions if each.claim.kind is FaultKind.SHARED_OUT_OF_BOUNDS)
            return places <= self.spans.difference(*strays)
        return any(each.finding.severity is not Severity.INFO and not each.is_rough for each in about)

    def follow(self, leads: Iterable[Lead]) -> None:
        """Runs the launches that a trace suggests. Only what was expected of each counts."""
        for candidate, sites, is_global in leads:
            places = {site[-1] for site in sites}
            if not self.has_shown(sites):
                run = self.run(candidate, watches_global=is_global)
                expected = [each for each in run.suspicions if places & each.places]
                if expected and run.is_valid:
                    self.keep(run, expected, is_ragged=True)

    def unreached(self) -> list[tuple[Coverage, list[ir.Statement], UntakenBranch | None]]:
        """The statement lists with a coverage point that no run has reached, and what kept the runs from each."""
        coverages = (self.coverage[kernel] for kernel in self.gaps)
        return [(coverage, *each) for coverage in coverages for each in coverage.open_lists()]


def _clearest(alike: Sequence[Suspicion]) -> list[Suspicion]:
    """The one with the fewest assumptions. Its threads may happen to store equal values, so the last is a spare."""
    best = min(alike, key=lambda each: len(each.finding.assumptions))
    return [best] if best is alike[-1] or best.is_rough else [best, replace(alike[-1], is_spare=True)]
