"""Runs the unusual states that a kernel is written for: a last block that is not full, NaNs, the last block to end."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from cuda_lint_ir.launch import WARP_SIZE, Fill, Pattern
from cuda_lint_ir.shapes import Leaf, innermost

from ..lanes.machine import Trial
from ..rules import all_rules
from ..taints import Kind
from . import last_block, preconditions
from .candidate import Candidate
from .families import RAGGED_SIZES, Family
from .runner import KERNEL_STEPS, Runner

_STEPS = KERNEL_STEPS // 8  # once the kernel has had so many, the rarer states are left out


def run_all(runner: Runner, family: Family, trials: Sequence[Trial], is_proved: bool) -> None:
    """`trials` are those of the family that suit the kernel best."""
    trial = trials[0]
    may_leave_gaps = any(trial.causes.has(seen.write_taint, Kind.GUESS) for seen in trial.blocks)  # in shared memory
    if not is_proved or may_leave_gaps or trial.coverage.facts.has_warp_effect:
        _run_ragged(runner, _ragged(family, trial), trial.candidate)
    if trial.coverage.facts.tests_for_nan:
        _run_certain(runner, [_with_nans(max(trials, key=lambda each: len(each.blocks)))])
    _run_certain(runner, last_block.finishes(trial), partial(last_block.is_in_order, trial))
    _run_certain(runner, () if trial.block_taint else preconditions.accepted(trial, family))


def _ragged(family: Family, trial: Trial) -> Iterable[Candidate]:
    candidate = trial.candidate
    is_sized = any(trial.causes.has(seen.control_taint, Kind.GUESS) for seen in trial.blocks)
    if is_sized or (candidate.block_follows_size and trial.coverage.facts.has_warp_effect):
        return family.members(RAGGED_SIZES)
    if any(seen.control_taint & trial.loaded_sizes for seen in trial.blocks):
        return [candidate._replace(size=RAGGED_SIZES[0], blocks=[trial.blocks[0].block])]
    return ()


def _run_ragged(runner: Runner, candidates: Iterable[Candidate], best: Candidate) -> None:
    """Ragged sizes would raise false races in scans and sorts, so most rules judge only the code that is new."""
    uses_warps = runner.facts(best.kernel).has_warp_effect
    for candidate in candidates:
        block = candidate.launch.block
        is_natural = block == best.launch.block or (not best.is_blind and block.volume % WARP_SIZE == 0)
        if candidate.kernel is not best.kernel or not (is_natural or (best.block_follows_size and uses_warps)):
            continue
        known = set(runner.spans)
        run = runner.run(candidate, edge_only=True)
        if run.is_valid:
            rules = all_rules()
            standing = [
                each
                for each in run.suspicions
                if rules[each.finding.rule].needs_ragged_sizes or known.isdisjoint(each.places)
            ]
            runner.keep(run, standing, is_ragged=True)
            # Only a size that is smaller than a warp parts the lanes where a kernel compares it with theirs.
            if standing or not (candidate.is_blind and uses_warps):
                return


def _run_certain(
    runner: Runner, candidates: Iterable[Candidate], is_real: Callable[[Trial], bool] = lambda _: True
) -> None:
    """The kernel is written for these states, so a fault in one of them needs no vote."""
    for candidate in candidates:
        if runner.steps > _STEPS:
            break
        run = runner.run(candidate)
        # A wait may be for one of the blocks that were left out.
        if run.is_valid and is_real(run.trial) and not any(seen.spins for seen in run.trial.blocks):
            runner.keep(run, [each for each in run.suspicions if not each.is_guessed])


def _with_nans(trial: Trial) -> Candidate:
    elements = ((name, innermost(each.shape)) for name, each in trial.buffers.items() if each.shape)
    floats = [name for name, element in elements if isinstance(element, Leaf) and element.scalar.is_float]
    return trial.candidate._replace(fills={**trial.candidate.fills, **dict.fromkeys(floats, Fill(Pattern.BYTES, 0xFF))})
