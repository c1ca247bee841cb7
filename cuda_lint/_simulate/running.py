"""Runs a launch, and after a fault runs it again to learn what the fault depends on and what it changes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cache

import numpy as np

from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Finding, Severity
from cuda_lint_ir.launch import Fill
from cuda_lint_simulator.results import Ending, Progress, Run
from cuda_lint_simulator.run import DEFAULT_STEPS, Argument, ArgumentError, LaunchError, simulate

from .._config import rule_pages
from . import buffers, guesses, replaying
from .messages import problems
from .records import BLOCK, GRID, SHARED_BYTES, ZEROS, Choice, Difference, Origin, Problem, SimulationResult, Watcher
from .refused import LIMIT_RULES

OTHER_SEEDS = 3  # orders that are tried after a race, to show that it changes the result; each is a whole run
_LEAST_STEPS = 100_000  # for a second run, which may need more than the first
_FATAL = frozenset({Ending.ABORTED, Ending.DEADLOCKED})


class LaunchRunner:
    """Runs a chosen launch, and then the further runs that explain its faults."""

    def __init__(self, choice: Choice, seed: int = 0, max_steps: int = DEFAULT_STEPS) -> None:
        self._choice = choice
        self._watcher = Watcher()
        self._seed = seed
        self._max_steps = max_steps
        self._originals = _copied(choice.arguments)

    def outcome(
        self, watcher: Watcher, is_suppressed: Callable[[Finding], bool], is_traced: bool = False
    ) -> SimulationResult:
        """Runs the launch, which changes the given arrays in place, and rates its faults. Raises `LaunchError`."""
        choice, self._watcher = self._choice, watcher
        try:
            run = self._run("simulating", choice.arguments, self._seed, choice.fill, self._max_steps, is_traced)
        except LaunchError as error:
            if isinstance(error, ArgumentError) or not (limits := _limits_broken_in_source(choice)):
                raise
            nothing = Run(Ending.REFUSED, (), "", {}, 0)
            return SimulationResult(choice, self._seed, nothing, list(map(Problem, limits)), refused_launch=str(error))
        found: list[Problem] = []
        suppressed: list[Problem] = []
        for each in problems.told(choice, run, self._seed):
            # What was suppressed for a check's sake must not hide why this run ended.
            is_cause = _is_fatal(each, run) and each.finding.rule not in rule_pages.ONLY_IN_RUNS
            is_hidden = not (choice.replayed or is_cause) and is_suppressed(each.finding)
            (suppressed if is_hidden else found).append(each)
        found = [each for each in found if not (suppressed and _is_side_effect(each, run))]
        found = problems.distinct(list(_replayed(choice, run, found) if choice.replayed else self._rated(run, found)))
        found = [replaying.as_reported(choice, each) for each in found]
        found[:0] = (Problem(each) for each in choice.launch_findings if not is_suppressed(each))
        has_race = any(each.fault and each.fault.kind.is_race for each in found)
        comparison = self._compare_seeds(run) if has_race and _is_comparable(run) else (None, 0)
        missed = [each for each in choice.replayable if not (run.faults or is_suppressed(each))]
        return SimulationResult(choice, self._seed, run, found, len(problems.distinct(suppressed)), missed, *comparison)

    def traced_again(self, watcher: Watcher) -> Run:
        """Runs the same launch in the same order, with a trace, on copies of the arrays as they first were."""
        self._watcher = watcher
        return self._run("counting", _copied(self._originals), self._seed, self._choice.fill, self._max_steps, True)

    def _run(
        self, doing: str, arguments: Mapping[str, Argument], seed: int, fill: Fill, steps: int, is_traced: bool = False
    ) -> Run:
        choice, watcher = self._choice, self._watcher

        def progress(state: Progress) -> None:
            watcher.progress(f"{doing}: {state}", state.blocks_done / state.blocks)

        return simulate(
            choice.kernel,
            choice.witness or choice.launch,
            arguments,
            device=choice.device,
            seed=seed,
            fill=fill,
            fills=choice.fills,
            pointees=choice.pointees,
            arithmetic=[claim.sites[0] for claim, _ in choice.suspected if claim.kind is FaultKind.INDEX_OVERFLOW],
            trace=is_traced,
            max_steps=steps,
            cancel=watcher.is_cancelled,
            progress=progress,
            on_compile=watcher.on_compile,
        )

    def _rerun(self, doing: str, first: Run, seed: int, fill: Fill) -> Run:
        steps = min(self._max_steps, 2 * first.steps + _LEAST_STEPS)
        return self._run(doing, _copied(self._originals), seed, fill, steps)

    def _rated(self, run: Run, found: list[Problem]) -> Iterator[Problem]:
        """Makes a warning of each fault that may come from a guessed size or from made-up data."""
        choice = self._choice
        made_up = guesses.made_up_buffers(run, choice.fills) if choice.fill != ZEROS else []

        @cache
        def seen_with(fill: Fill) -> set[Hashable]:
            return set(map(problems.identity, self._rerun("trying other inputs", run, self._seed, fill).faults))

        for problem in found:
            assert problem.fault
            checkers = problems.suspected(choice, problem.fault)
            assumptions = list(choice.assumptions)
            if not (checkers and checkers.severity is Severity.ERROR):
                assumptions += _guesses(choice)
                control = guesses.control_fill(problem.fault)
                if made_up and problems.identity(problem.fault) not in seen_with(control):
                    assumptions.append(guesses.about_contents(made_up))
            is_tolerated = bool(checkers and checkers.severity is Severity.WARNING and not checkers.assumptions)
            yield problems.assuming(problem, assumptions, is_tolerated and not _is_fatal(problem, run))

    def _compare_seeds(self, run: Run) -> tuple[Difference | None, int]:
        alike = 1
        for seed in range(self._seed + 1, self._seed + 1 + OTHER_SEEDS):
            other = self._rerun(f"trying seed {seed}", run, seed, self._choice.fill)
            if not _is_comparable(other):
                break
            if difference := buffers.first_difference(self._choice.kernel, (run, other), (self._seed, seed)):
                return difference, 0
            alike += 1
        return None, alike


def _limits_broken_in_source(choice: Choice) -> list[Finding]:
    """The checker's findings of sizes that are too large, less those that the user gave, which are wrong calls."""
    parts = dict(zip(LIMIT_RULES, (BLOCK, GRID, SHARED_BYTES), strict=True))
    limits = (each for each in choice.launch_findings if each.rule in parts)
    return [each for each in limits if choice.origins[parts[each.rule]] is not Origin.GIVEN]


def _is_comparable(run: Run) -> bool:
    return run.ending is Ending.FINISHED and buffers.is_comparable(run)


def _is_fatal(problem: Problem, run: Run) -> bool:
    return run.ending in _FATAL and problem.fault is run.faults[-1]


def _is_side_effect(problem: Problem, run: Run) -> bool:
    """Whether it only follows from another fault. Suppressing that one must not bring it to light."""
    assert problem.fault
    return problems.follows(problem.fault, list(run.faults)) and not _is_fatal(problem, run)


def _copied(arguments: Mapping[str, Argument]) -> dict[str, Argument]:
    """Copies the arrays. One that is passed twice stays one array."""
    arrays = {id(each): each for each in arguments.values() if isinstance(each, np.ndarray)}
    copies = {key: each.copy() for key, each in arrays.items()}
    return {name: copies.get(id(value), value) for name, value in arguments.items()}


def _guesses(choice: Choice) -> list[str]:
    launch = choice.launch
    values: dict[str, object] = {BLOCK: launch.block, GRID: launch.grid, **choice.arguments}
    values |= {SHARED_BYTES: launch.shared_bytes} if launch.shared_bytes else {}
    guessed = [f"{name} is {value}" for name, value in values.items() if choice.origins[name] is Origin.GUESSED]
    return guesses.shortened(guessed)


def _replayed(choice: Choice, run: Run, found: list[Problem]) -> Iterator[Problem]:
    """Keeps the fault that a witness is for, and one that ends its run. Others may come from its guesses."""
    assert choice.replayed
    for problem in found:
        assert problem.fault
        is_warning = choice.replayed.severity is not Severity.ERROR
        if problems.suspected(choice, problem.fault):
            yield problems.assuming(problem, choice.replayed.assumptions, is_warning)
        elif _is_fatal(problem, run):
            yield problems.assuming(problem, ["the witness's arguments and made-up contents can occur"])
