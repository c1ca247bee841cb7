"""Runs a kernel's families of launches. A fault that rests on a guess stands only if the fitting guesses agree."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from cuda_lint_ir import nodes as ir

from ..lanes.machine import Trial
from ..lanes.records import Gap
from ..taints import Kind
from . import blind, edge_cases, families, fitness, mutations, reaching
from .candidate import Candidate
from .families import Family
from .fitness import JudgedRun
from .runner import KERNEL_STEPS, Runner

_THOROUGH_STEPS = 1500  # until this many are spent, one more family of launches is worth a run
_MOST_TRIES = 14  # of one family's members
_VOTERS = 3
_MOST_REFITS = 4  # of one candidate to the kernel's assertions


class Exploration:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.best_of: dict[ir.Function, Candidate] = {}  # the launch that suits each instance best
        self.needed_families = 2  # how many of the first ones it took to show all that was found, at least
        self.stubs: set[ir.Function] = set()  # instances that do nothing but trap
        self._left_out: list[ir.Function] = []  # instances with code of their own, for which no steps were left
        self._misfit: Trial | None = None  # the first of a family of which no member fits

    @property
    def best(self) -> Candidate | None:
        return next(iter(self.best_of.values()), None)

    @property
    def has_misfit(self) -> bool:
        return self._misfit is not None and not fitness.is_stub(self._misfit)

    @property
    def only_traps(self) -> bool:
        return not self.runner.gaps and self._misfit is not None and not self.has_misfit

    def explore(self, chosen: Iterable[Family], most: int | None = None, is_proved: Callable[[], bool] = bool) -> None:
        """Further families are run while that is cheap, and where they may reach code that the others did not.

        A proved kernel is run only for the rules that proofs do not cover. `is_proved` is first asked after a family
        has run, since a fault that it shows spares the solver.
        """
        runner = self.runner
        for number, family in enumerate(chosen):
            if self._left_out or (self.best and most is not None and number >= most):
                break
            is_cheap = runner.steps <= (2 * _THOROUGH_STEPS if number < 2 else _THOROUGH_STEPS // number)
            may_add = bool(self.best) and not is_cheap and not is_proved() and self._may_add(family.kernel)
            if may_add and runner.steps > KERNEL_STEPS // 2:
                self._left_out += [family.kernel] * (family.kernel not in runner.gaps)
            elif not self.best or is_cheap or may_add:
                places = self._places()
                if best := self._vote(self._run_members(family)):
                    edge_cases.run_all(runner, family, best, is_proved())
                if self._places() != places:
                    self.needed_families = max(number + 1, self.needed_families)
        if not is_proved() or any(runner.facts(each).has_warp_effect for each in runner.gaps):
            reaching.reach_more(runner)

    def _places(self) -> set[object]:
        return {(each.finding.location, each.finding.severity) for each in self.runner.suspicions}

    def _may_add(self, kernel: ir.Function) -> bool:
        runner = self.runner
        if kernel in runner.gaps:
            return bool(runner.coverage[kernel].open_lists())
        explored = [runner.facts(each).point_spans for each in runner.gaps]
        return any(explored) and bool(runner.facts(kernel).point_spans.difference(*explored))

    def _run_members(self, family: Family) -> list[JudgedRun]:
        runs = self._try(family.members(families.SIZES))
        if not any(each.is_valid and each.fitness.stays_inside for each in runs) or self._may_reach_more(runs[-1]):
            runs += self._try(family.members(families.SMALL_SIZES))
        if runs and all(fitness.hides_rivals(each.trial) for each in runs):
            runs += self._try(family.members(families.LARGE_SIZES))
        return runs

    def _vote(self, runs: list[JudgedRun]) -> list[Trial]:
        """Keeps what stands of one family's runs, and gives those that suit the kernel best."""
        has_points = [each.trial.coverage.facts.has_points for each in runs]
        # An instance whose made-up arguments switch all its shared code off says nothing of the others.
        valid = [each for each, has in zip(runs, has_points, strict=True) if each.is_valid and has == any(has_points)]
        if not valid:
            if runs and all(fitness.is_stub(each.trial) for each in runs):
                self.stubs.add(runs[0].trial.candidate.kernel)
            self._misfit = self._misfit or (runs[0].trial if runs else None)
            return []
        fittest = max(each.fitness for each in valid)
        voters = [each for each in valid if each.fitness == fittest]
        self.best_of.setdefault(voters[0].trial.candidate.kernel, voters[0].trial.candidate)
        common = set.intersection(*({span for seen in each.trial.blocks for span in seen.spans} for each in voters))
        for run in valid:
            # One that fits less well may still be the only one to reach some code.
            is_alone = run.fitness.stays_inside and not any(seen.spans <= common for seen in run.trial.blocks[:1])
            agreed = [
                each for each in run.suspicions if (run in voters or is_alone) and fitness.all_agree(each, voters)
            ]
            self.runner.keep(run, [each for each in run.suspicions if not each.is_guessed or each in agreed])
        return [each.trial for each in voters]

    def _try(self, candidates: Iterator[Candidate]) -> list[JudgedRun]:
        """Stops at a candidate that suits the kernel and shows nothing, or once enough can vote on what it shows."""
        runs: list[JudgedRun] = []
        for candidate in islice(candidates, _MOST_TRIES):
            if any(fitness.are_alike(candidate, each.trial) for each in runs):
                continue
            runs.append(run := self._fitted(candidate))
            valid = [each for each in runs if each.is_valid]
            is_clear = run.is_valid and all(run.fitness) and not any(each.is_guessed for each in run.suspicions)
            is_clear &= not (fitness.shifts_in_place(run.trial) and candidate.size >= candidate.launch.block.volume)
            is_clear &= not fitness.idles_other_blocks(run.trial)
            can_vote = sum(all(each.fitness) for each in valid) >= _VOTERS
            can_vote |= len(valid) > _VOTERS + candidate.is_blind * _VOTERS
            is_done = (is_clear or can_vote) and not self._may_reach_more(run)
            if is_done or fitness.is_stub(run.trial) or self.runner.steps > KERNEL_STEPS // 2:
                break
        return runs

    def _may_reach_more(self, run: JudgedRun) -> bool:
        """A guess that cannot be changed by itself kept the threads from some code, and other sizes are cheap."""
        branches = (each for _, each in run.trial.coverage.open_lists() if each and each.is_guessed)
        is_stuck = any(each.candidate.kernel is run.trial.candidate.kernel and not each.can_flip for each in branches)
        return is_stuck and self.runner.steps < _THOROUGH_STEPS

    def _fitted(self, candidate: Candidate) -> JudgedRun:
        """An assertion is a precondition, so the guesses are moved to where it holds."""
        run = self.runner.run(candidate)
        for _ in range(_MOST_REFITS):
            changed = mutations.required(candidate, run.trial.assertion_flips)
            if changed == candidate:
                break
            candidate, run = changed, self.runner.run(changed)
        return self._filled(self._with_valid_data(run))

    def _with_valid_data(self, run: JudgedRun) -> JudgedRun:
        """Nothing after a failed assertion counts, so a fault is tried again on data that the kernel may accept."""
        failed = [seen.failed_assertion or 0 for seen in run.trial.blocks]
        buffers = [str(each.key) for taint in failed for each in run.trial.causes.of(taint, Kind.DATA)]
        for candidate in mutations.with_plain_data(run.trial.candidate, buffers) if buffers and run.suspicions else ():
            other = self.runner.run(candidate)
            if other.is_valid and all(seen.failed_assertion is None for seen in other.trial.blocks):
                return other
        return run

    def _filled(self, run: JudgedRun) -> JudgedRun:
        """A fault under a made-up block that leaves an array partly unwritten is tried again with more threads."""
        larger = run
        while larger.suspicions and larger.is_valid and not larger.fitness.reads_only_written:
            if self.runner.steps > KERNEL_STEPS // 4 or not (candidate := blind.doubled(larger.trial.candidate)):
                break
            larger = self.runner.run(candidate)
        return larger if larger.is_valid and larger.fitness > run.fitness else run

    def gap(self, kernel: ir.Function, is_proved: bool) -> Gap | None:
        """Why the kernel is not fully checked, if it is not. A proof covers the code that no run reached."""
        runner = self.runner
        if self.only_traps:
            target = runner.targets.devices[0].name
            return Gap(f"on {target} it only traps; its code may be for another target", (kernel.span,))
        if not runner.gaps:
            gaps = (gap for seen in (self._misfit.blocks if self._misfit else ()) for gap in seen.gaps)
            return next(gaps, Gap("no launch was found that fits its arrays and its assertions", (kernel.span,)))
        unreached = (
            Gap("code that no launch was found to reach", (coverage.first_unreached(statements).span,))
            for coverage, statements, _ in runner.unreached()
            if not is_proved
        )
        left_out = (Gap(f"{each.name}, for which no steps were left", (kernel.span,)) for each in self._left_out)
        return next(chain((gap for gaps in runner.gaps.values() for gap in gaps), unreached, left_out), None)
