"""Judges from a run whether its guesses are ones that the kernel was written for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cuda_lint_ir.launch import WARP_SIZE

from .. import taints
from ..lanes.machine import Trial
from ..lanes.records import Mode
from ..lanes.regions import Shared
from ..suspicion import Suspicion, family
from ..taints import Kind
from .candidate import BLOCK, Candidate
from .families import FIRST_SIZE

_STUB_STEPS = 20


class Fitness(NamedTuple):
    """Signs that the guesses are what the kernel was written for. The weightiest comes first, so that these compare."""

    stays_inside: bool  # of its shared arrays
    reads_only_written: bool
    repeats: bool  # each loop with a barrier
    has_warps: bool  # more than one


class JudgedRun(NamedTuple):
    trial: Trial
    suspicions: list[Suspicion]
    is_valid: bool
    fitness: Fitness


def are_alike(candidate: Candidate, trial: Trial) -> bool:
    """No guess mattered in the trial, so a candidate that differs only in its guesses would show the same."""
    other = trial.candidate
    is_same_shape = candidate.kernel is other.kernel and candidate.launch[1:] == other.launch[1:]
    return (
        is_same_shape
        and not shifts_in_place(trial)
        and not idles_other_blocks(trial)
        and not any(
            cause.key != BLOCK
            for seen in trial.blocks
            for cause in trial.causes.of(seen.control_taint | (seen.failed_assertion or 0), Kind.GUESS)
        )
    )


def shifts_in_place(trial: Trial) -> bool:
    """A buffer is written at fixed places and read at guessed ones, so a smaller guess could make them meet."""
    accesses = [each for seen in trial.blocks[:1] for _, each in seen.global_accesses]
    guessed = trial.causes.masks[Kind.GUESS]
    written = {each.region for each in accesses if each.mode is Mode.WRITE and not each.taint & guessed}
    return any(each.region in written and each.address_taint & guessed for each in accesses if each.mode is Mode.READ)


def idles_other_blocks(trial: Trial) -> bool:
    """The first guess is work for one block, and so shows nothing of how several get along."""
    candidate, first = trial.candidate, trial.blocks[:1]
    if candidate.size == FIRST_SIZE and hides_rivals(trial):
        return True
    if candidate.is_blind or not candidate.size == FIRST_SIZE <= candidate.launch.block.volume:
        return False
    guards = (each.guard_taint for seen in first for _, each in seen.global_accesses if each.mode >= Mode.WRITE)
    is_bounded = any(trial.causes.has(each, Kind.GUESS) for each in guards)
    return is_bounded and bool(trial.grid_taint) == (candidate.launch.grid.volume == 1)


def hides_rivals(trial: Trial) -> bool:
    """The guessed grid is one block, which writes where any other block would too."""
    accesses = (each for seen in trial.blocks[:1] for _, each in seen.global_accesses)
    is_alone = bool(trial.grid_taint) and trial.candidate.launch.grid.volume == 1 and trial.watches_global
    return is_alone and any(each.mode is Mode.WRITE and not each.address_taint & taints.BLOCK for each in accesses)


def is_stub(trial: Trial) -> bool:
    """Projects put a trap in place of the code that a target or a template argument rules out."""
    is_certain = any(seen.failed_assertion == 0 for seen in trial.blocks[:1])
    return is_certain and not trial.coverage.facts.has_points and trial.steps <= _STUB_STEPS


def is_valid(trial: Trial) -> bool:
    """A guess that overruns an array or fails an assertion is wrong. What the project really launches never is."""
    causes, is_guessed = trial.causes, trial.candidate.kernel.is_guessed
    if is_stub(trial):
        return False
    for seen in trial.blocks:
        failed = seen.failed_assertion
        if failed is not None and not causes.has(failed, Kind.DATA) and (is_guessed or causes.has(failed, Kind.GUESS)):
            return False
        for access, _, _ in seen.overruns:
            assert isinstance(access.region, Shared)
            taint = access.address_taint | access.region.size_taint | trial.block_taint
            is_rough = causes.has(access.address_taint, Kind.DATA) or access.address_taint & (
                taints.CUT | causes.opaque
            )
            is_free = trial.is_free(taint | access.guard_taint)
            if not is_rough and (is_guessed or (causes.has(taint, Kind.GUESS) and not is_free)):
                return False
    return True


def of(trial: Trial) -> Fitness:
    reads_only_written = not any(seen.unwritten_reads.keys() & seen.uses.keys() for seen in trial.blocks[:1])
    repeats = all(trips >= 2 for seen in trial.blocks[:1] for trips in seen.most_trips.values())
    has_warps = trial.candidate.launch.block.volume > WARP_SIZE or not trial.block_taint
    stays_inside = all(trial.is_free(each.access.taint) for seen in trial.blocks for each in seen.overruns)
    return Fitness(stays_inside, reads_only_written, repeats, has_warps)


def all_agree(suspicion: Suspicion, voters: Sequence[JudgedRun]) -> bool:
    """Each voter that ran the same places found the same fault there."""
    lines = suspicion.places
    for trial, suspicions, _, _ in voters:
        has_run_them = lines <= {span for seen in trial.blocks for span in seen.spans}
        has_found = any(
            family(each.finding.rule) == family(suspicion.finding.rule) and lines & each.places for each in suspicions
        )
        if has_run_them and not has_found:
            return False
    return True
