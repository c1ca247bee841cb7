"""Puts into words the guesses that a simulated fault rests on, for `simulate` and for `check` alike.

A fault may come from made-up contents. To tell, the launch is run again on other contents, its control.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.launch import Fill, Pattern
from cuda_lint_simulator.results import Fault, Run

from .._output.terminal import listed
from .records import ZEROS

_MOST_NAMED = 5  # guessed sizes and arguments in one finding; a longer list is not read


def about_code(kernel: ir.Function) -> list[str]:
    """What the front end had to guess about an instance of a kernel and its callees."""
    is_unexplained = kernel.is_guessed and not kernel.assumptions
    return [*walk.assumptions(kernel), *[f"the kernel is {kernel.name}"] * is_unexplained]


def shortened(guesses: list[str]) -> list[str]:
    """The first few guesses about a launch, and one that stands for the rest."""
    return guesses if len(guesses) <= _MOST_NAMED else [*guesses[:_MOST_NAMED], "the other guessed arguments suit"]


def made_up_buffers(run: Run, chosen: Collection[str]) -> list[str]:
    """The buffers that a run used with made-up contents, less those whose contents were `chosen`."""
    return [name for name, each in run.buffers.items() if each.is_made_up and each.extent and name not in chosen]


def control_fill(fault: Fault) -> Fill:
    """Contents under which a fault that data causes should end: distinct indices for a race, and else zeros."""
    return Fill(Pattern.RAMP) if fault.kind.is_race else ZEROS


def about_contents(buffers: Sequence[str]) -> str:
    return f"the made-up contents of {listed(buffers)} can occur"
