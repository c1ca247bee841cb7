"""Mutates candidates until the runs have reached each barrier and shared access, as a coverage-guided fuzzer does."""

from __future__ import annotations

from ..lanes.coverage import UntakenBranch
from ..taints import Kind
from . import mutations
from .candidate import Candidate
from .runner import KERNEL_STEPS, Runner

_MOST_BRANCHES = 24  # that are worked on
_MOST_EXITS = 3  # jumps that some data takes, and that may skip a barrier


def reach_more(runner: Runner) -> None:
    tried: set[int] = set()
    done: list[Candidate] = []
    for _ in range(_MOST_BRANCHES):
        found = next((each for each in runner.unreached() if id(each[1]) not in tried), None)
        if found is None or runner.steps > KERNEL_STEPS:
            break
        coverage, statements, branch = found
        tried.add(id(statements))
        progress = coverage.reached.get(id(statements), 0)
        for candidate in mutations.attempts(branch, may_force=True) if branch else ():
            assert branch
            _run(runner, branch, candidate, done)
            if coverage.reached.get(id(statements), 0) > progress:
                tried.discard(id(statements))
                break
    exits = (branch for kernel in runner.gaps for branch in runner.coverage[kernel].open_exits())
    on_data = [each for each in exits if any(cause.kind is Kind.DATA for flip in each.flips for cause in flip.causes)]
    for branch in on_data[:_MOST_EXITS]:
        for candidate in mutations.attempts(branch, may_force=False):
            if runner.steps < KERNEL_STEPS // 2:
                _run(runner, branch, candidate, done)


def _run(runner: Runner, branch: UntakenBranch, candidate: Candidate, done: list[Candidate]) -> None:
    """Where an argument was changed to reach some code, a fault that rests on it counts only in that code."""
    if candidate in done:
        return
    done.append(candidate)
    known = set(runner.spans)
    run = runner.run(candidate, watches_global=False)
    is_changed = candidate.arguments != branch.candidate.arguments
    fresh = [each for each in run.suspicions if not (is_changed and each.is_guessed and known >= each.places)]
    runner.keep(run, fresh if run.is_valid and run.fitness.stays_inside else [])
