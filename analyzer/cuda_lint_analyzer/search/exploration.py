"""Chooses the launches to run a kernel on, and decides which of their suspicions stand."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.findings import Severity
from cuda_lint_ir.launch import WARP_SIZE, Fill, Pattern
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.shapes import Leaf, innermost
from cuda_lint_ir.source import Span

from ..facts.sharing import Sharing
from ..lanes.coverage import Coverage, Turn
from ..lanes.machine import Trial
from ..lanes.records import Gap
from ..lanes.run import BLOCK_STEPS, run_trial
from ..lanes.statements import Compiler
from ..rules import all_rules
from ..rules.rule import Run, Targets
from ..suspicion import Suspicion
from ..taints import Kind
from . import families, fitness, last_block, nudges, preconditions
from .candidate import Candidate, Lead
from .families import Family
from .fitness import Outcome

KERNEL_STEPS = 4 * BLOCK_STEPS
_THOROUGH_STEPS = 1500  # until this many are spent, one more family of launches is worth a run
_MOST_TRIES = 14  # of one family's members
_VOTERS = 3
_MOST_NUDGES = 24


class Exploration:
    def __init__(
        self,
        compiler: Compiler,
        targets: Targets,
        sharing: Callable[[ir.Function], Sharing],
        check_cancelled: Callable[[], None],
    ) -> None:
        self._sharing = sharing
        self._kept: dict[object, list[Suspicion]] = {}
        self.best_of: dict[ir.Function, Candidate] = {}  # the launch that suits each instance best
        self.telling_families = 2  # how many of the first ones it took to show all that was found, at least
        self.stubs: set[ir.Function] = set()  # instances that do nothing but trap
        self._compiler = compiler
        self._targets = targets
        self._check_cancelled = check_cancelled
        self._coverage: dict[ir.Function, Coverage] = {}
        self._gaps: dict[ir.Function, list[Gap]] = {}  # of the instances that had a launch that fits
        self._misfit: Trial | None = None
        self._assumptions: Sequence[str] = ()
        self._spans: set[Span] = set()  # of all that has run
        self._nudged: list[Candidate] = []
        self._steps = 0

    @property
    def suspicions(self) -> list[Suspicion]:
        return [min(alike, key=lambda each: len(each.finding.assumptions)) for alike in self._kept.values()]

    @property
    def best(self) -> Candidate | None:
        return next(iter(self.best_of.values()), None)

    @property
    def only_traps(self) -> bool:
        return not self._gaps and self._misfit is not None and fitness.is_stub(self._misfit)

    def sharing(self, kernel: ir.Function) -> Sharing:
        if kernel not in self._coverage:
            self._coverage[kernel] = Coverage(self._sharing(kernel))
        return self._coverage[kernel].sharing

    def explore(self, chosen: Iterable[Family], most: int | None = None) -> None:
        """Further families are run while that is cheap, and where they may reach code that the others did not."""
        for number, each in enumerate(chosen):
            if self.best and most is not None and number >= most:
                break
            is_cheap = self._steps <= (2 * _THOROUGH_STEPS if number < 2 else _THOROUGH_STEPS // number)
            if not self.best or is_cheap or (self._steps <= KERNEL_STEPS // 2 and self._may_add(each.kernel)):
                self._assumptions, places = each.assumptions, self._places()
                self._explore_family(each)
                if self._places() != places:
                    self.telling_families = max(number + 1, self.telling_families)
        self._nudge()

    def follow(self, leads: Iterable[Lead]) -> None:
        """Runs the launches that a trace suggests. Only what was expected of each counts."""
        for candidate, sites, is_global in leads:
            places = {site[-1] for site in sites}
            if not any(places <= _places_of(each) for each in self.suspicions if not each.is_rough):
                outcome = self._run(candidate, watches_global=is_global)
                expected = [each for each in outcome.suspicions if places & _places_of(each)]
                if expected and outcome.is_valid:
                    self._keep(outcome, expected)

    def _places(self) -> set[object]:
        return {(each.finding.location, each.finding.severity) for each in self.suspicions}

    def _may_add(self, kernel: ir.Function) -> bool:
        if kernel in self._gaps:
            return bool(self._coverage[kernel].open_lists())
        explored = [self.sharing(each).site_spans for each in self._gaps]
        return any(explored) and bool(self.sharing(kernel).site_spans.difference(*explored))

    def _explore_family(self, chosen: Family) -> None:
        outcomes = self._try(chosen.members(families.SIZES))
        if not any(each.is_valid and each.merit[0] for each in outcomes) or self._may_reach_more(outcomes[-1]):
            outcomes += self._try(chosen.members(families.SMALL_SIZES))
        if outcomes and all(fitness.hides_rivals(each.trial) for each in outcomes):
            outcomes += self._try(chosen.members(families.LARGE_SIZES))
        valid = [each for each in outcomes if each.is_valid]
        if not valid and outcomes and all(fitness.is_stub(each.trial) for each in outcomes):
            self.stubs.add(outcomes[0].trial.candidate.kernel)
        if not valid:
            self._misfit = self._misfit or (outcomes[0].trial if outcomes else None)
            if len(outcomes) >= _VOTERS and all(map(fitness.overruns_its_own_size, outcomes)):
                self.best_of.setdefault(chosen.kernel, outcomes[0].trial.candidate)
                self._keep(outcomes[0], fitness.overruns_its_own_size(outcomes[0]))
            return
        merit = max(each.merit for each in valid)
        voters = [each for each in valid if each.merit == merit]
        self.best_of.setdefault(voters[0].trial.candidate.kernel, voters[0].trial.candidate)
        common = set.intersection(*({span for seen in each.trial.blocks for span in seen.spans} for each in voters))
        for outcome in valid:
            # One that is less apt may still be the only one to reach some code.
            is_voter = outcome in voters or (
                outcome.merit[0] and not any(seen.spans <= common for seen in outcome.trial.blocks[:1])
            )
            standing = [
                each
                for each in outcome.suspicions
                if not each.is_guessed or (is_voter and fitness.all_agree(each, voters))
            ]
            self._keep(outcome, standing)
        trial = voters[0].trial
        is_sized = any(trial.causes.has(seen.control_taint, Kind.GUESS) for seen in trial.blocks)
        if is_sized or (trial.candidate.block_follows_size and trial.coverage.sharing.has_warp_effect):
            self._try_ragged(chosen.members(families.RAGGED_SIZES), trial.candidate)
        elif any(seen.control_taint & trial.loaded_sizes for seen in trial.blocks):
            ragged = trial.candidate._replace(size=families.RAGGED_SIZES[0], blocks=[trial.blocks[0].block])
            self._try_ragged([ragged], trial.candidate)
        if trial.coverage.sharing.tests_for_nan:
            self._try_certain([_with_nans(trial)])
        self._try_certain(last_block.finishes(trial), partial(last_block.is_in_order, trial))
        self._try_certain(() if trial.block_taint else preconditions.accepted(trial, chosen))

    def _try_certain(self, candidates: Iterable[Candidate], is_real: Callable[[Trial], bool] = lambda _: True) -> None:
        """The kernel is written for these states, so a fault in one of them needs no vote."""
        for candidate in candidates:
            if self._steps > KERNEL_STEPS // 8:
                break
            outcome = self._run(candidate)
            # A wait may be for one of the blocks that were left out.
            if outcome.is_valid and is_real(outcome.trial) and not any(seen.spins for seen in outcome.trial.blocks):
                self._keep(outcome, [each for each in outcome.suspicions if not each.is_guessed])

    def _try(self, candidates: Iterator[Candidate]) -> list[Outcome]:
        """Stops at a candidate that suits the kernel and shows nothing, or once enough can vote on what it shows."""
        outcomes: list[Outcome] = []
        for candidate in islice(candidates, _MOST_TRIES):
            if any(fitness.are_alike(candidate, each.trial) for each in outcomes):
                continue
            outcomes.append(outcome := self._fitted(candidate))
            valid = [each for each in outcomes if each.is_valid]
            is_clear = outcome.is_valid and not any(each.is_guessed for each in outcome.suspicions)
            enough = (
                sum(all(each.merit) for each in valid) >= _VOTERS or len(valid) > _VOTERS + candidate.is_blind * _VOTERS
            )
            is_clear &= not (fitness.shifts_in_place(outcome.trial) and candidate.size >= candidate.launch.block.volume)
            is_clear &= not fitness.idles_other_blocks(outcome.trial)
            is_done = ((is_clear and all(outcome.merit)) or enough) and not self._may_reach_more(outcome)
            if is_done or fitness.is_stub(outcome.trial) or self._steps > KERNEL_STEPS // 2:
                break
        return outcomes

    def _may_reach_more(self, outcome: Outcome) -> bool:
        """A guess that cannot be changed by itself kept the threads from some code, and other sizes are cheap."""
        trial = outcome.trial
        turns = (
            turn for _, turn in trial.coverage.open_lists() if turn and turn.candidate.kernel is trial.candidate.kernel
        )
        return self._steps < _THOROUGH_STEPS and any(turn.is_guessed and not turn.can_wish for turn in turns)

    def _fitted(self, candidate: Candidate) -> Outcome:
        """An assertion is a precondition, so the guesses are moved to where it holds."""
        outcome = self._run(candidate := preconditions.pinned(candidate))
        for _ in range(4):
            changed = nudges.required(candidate, outcome.trial.assertion_wishes)
            if changed == candidate:
                break
            candidate, outcome = changed, self._run(changed)
        return outcome

    def _try_ragged(self, candidates: Iterable[Candidate], best: Candidate) -> None:
        """A last block that is not full.

        It would raise false races in scans and sorts, so most rules judge only the code that nothing else has reached.
        """
        for candidate in candidates:
            block = candidate.launch.block
            is_natural = block == best.launch.block or (not best.is_blind and block.volume % WARP_SIZE == 0)
            is_natural |= best.block_follows_size and self.sharing(best.kernel).has_warp_effect
            if candidate.kernel is best.kernel and is_natural:
                known = set(self._spans)
                outcome = self._run(preconditions.pinned(candidate), edge_only=True)
                if outcome.is_valid:
                    standing = [
                        each
                        for each in outcome.suspicions
                        if all_rules()[each.finding.rule].needs_ragged_sizes
                        or known.isdisjoint(site[-1] for site in each.claim.sites)
                    ]
                    self._keep(outcome, standing, is_ragged=True)
                    # Only a size that is smaller than a warp parts the lanes where a kernel compares it with theirs.
                    if standing or not (candidate.is_blind and self.sharing(best.kernel).has_warp_effect):
                        return

    def _open(self) -> list[tuple[Coverage, list[ir.Statement], Turn | None]]:
        return [
            (self._coverage[kernel], *each) for kernel in self._gaps for each in self._coverage[kernel].open_lists()
        ]

    def _nudge(self) -> None:
        tried: set[int] = set()
        for _ in range(_MOST_NUDGES):
            found = next((each for each in self._open() if id(each[1]) not in tried), None)
            if found is None or self._steps > KERNEL_STEPS:
                break
            coverage, statements, turn = found
            tried.add(id(statements))
            progress = coverage.reached.get(id(statements), 0)
            if turn is None:
                continue
            for candidate in nudges.attempts(turn, may_force=True):
                self._run_nudged(turn, candidate)
                if coverage.reached.get(id(statements), 0) > progress:
                    tried.discard(id(statements))
                    break
        exits = [turn for kernel in self._gaps for turn in self._coverage[kernel].open_exits()]
        for turn in [
            each for each in exits if any(cause.kind is Kind.DATA for wish in each.wishes for cause in wish.causes)
        ][:3]:
            for candidate in nudges.attempts(turn, may_force=False):
                if self._steps < KERNEL_STEPS // 8:
                    self._run_nudged(turn, candidate)

    def _run_nudged(self, turn: Turn, candidate: Candidate) -> None:
        """The guesses were bent to reach some code, so only what that code is part of counts."""
        if candidate in self._nudged:
            return
        self._nudged.append(candidate)
        known = set(self._spans)
        outcome = self._run(candidate, watches_global=False)
        is_bent = candidate.arguments != turn.candidate.arguments
        fresh = [
            each
            for each in outcome.suspicions
            if not (is_bent and each.is_guessed and known >= {site[-1] for site in each.claim.sites})
        ]
        self._keep(outcome, fresh if outcome.is_valid and outcome.merit[0] else [])

    def _keep(self, outcome: Outcome, suspicions: Iterable[Suspicion], is_ragged: bool = False) -> None:
        kernel = outcome.trial.candidate.kernel
        for each in suspicions:
            if kernel.is_guessed and not (outcome.merit[0] and outcome.merit[1]) and not is_ragged:
                # Made-up template sizes that leave an array too small, or partly unwritten, are not the intended ones.
                each = replace(each, finding=replace(each.finding, severity=Severity.INFO))
            self._kept.setdefault((each.claim, each.is_rough, each.finding.severity), []).append(each)
        gaps = self._gaps.setdefault(kernel, [])
        for seen in outcome.trial.blocks:
            self._spans |= seen.spans
            gaps += seen.gaps
            if not seen.is_complete:
                gaps.append(Gap(f"more work than the limit of {BLOCK_STEPS:,} steps for a block", (kernel.span,)))

    def _run(self, candidate: Candidate, edge_only: bool = False, watches_global: bool = True) -> Outcome:
        self._check_cancelled()
        sharing = self.sharing(candidate.kernel)
        lockstep = not any(each.independent_scheduling for each in self._targets.devices)
        trial = Trial(
            candidate,
            self._coverage[candidate.kernel],
            lockstep,
            watches_global and not (candidate.is_blind or edge_only),
            edge_only,
        )
        if sharing.has_sites or sharing.has_warp_effect or trial.watches_global or Effect.TRAP in sharing.effects:
            run_trial(self._compiler, trial)
        self._steps += trial.steps + 20
        run = Run(
            trial,
            self._targets,
            [*self._assumptions, *(each for function in sharing.functions for each in function.assumptions)],
        )
        suspicions = [suspicion for rule in all_rules().values() if rule.in_run for suspicion in rule.in_run(run)]
        return Outcome(trial, suspicions, fitness.is_valid(trial), fitness.merit(trial))

    def gap(self, kernel: ir.Function, is_proved: bool) -> Gap | None:
        """Why the kernel is not fully checked, if it is not. A proof covers the code that no run reached."""
        if self.only_traps:
            return Gap(
                f"on {self._targets.devices[0].name} it only traps; its code may be for another target", (kernel.span,)
            )
        if not self._gaps:
            gaps = (gap for seen in (self._misfit.blocks if self._misfit else ()) for gap in seen.gaps)
            return next(gaps, Gap("no launch was found that fits its arrays and its assertions", (kernel.span,)))
        unreached = (
            Gap("code that no launch was found to reach", (coverage.first_unreached(statements).span,))
            for coverage, statements, _ in self._open()
            if not is_proved
        )
        return next((gap for gaps in self._gaps.values() for gap in gaps), None) or next(unreached, None)


def _places_of(suspicion: Suspicion) -> set[Span]:
    return {site[-1] for site in suspicion.claim.sites}


def _with_nans(trial: Trial) -> Candidate:
    elements = ((name, innermost(each.shape)) for name, each in trial.buffers.items() if each.shape)
    floats = [name for name, element in elements if isinstance(element, Leaf) and element.scalar.is_float]
    return trial.candidate._replace(fills={**trial.candidate.fills, **dict.fromkeys(floats, Fill(Pattern.BYTES, 0xFF))})
