"""What host code does about an opt-in to more shared memory that a device may refuse."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.structs import replace

from ..terms.assignment import Assignment
from ..terms.term import STATUS, Symbol, Term, symbols_of
from .sites import LaunchSite, OptIn


class Reactions:
    """What one run does with the symbols that stand for the opt-ins' results."""

    def __init__(self) -> None:
        self.heeded: set[Symbol] = set()  # a failure skips the launch or is noted, and the program goes on
        self.answered: set[Symbol] = set()  # there is another way for when it fails
        self.kept: dict[ir.Global, set[Symbol]] = {}  # what went into each global variable
        self._read: dict[Symbol, ir.Global] = {}  # the variable that each symbol was read from

    def note_store(self, variable: ir.Global, symbols: Iterable[Symbol]) -> None:
        self.kept.setdefault(variable, set()).update(symbols)

    def note_load(self, variable: ir.Global, symbols: Iterable[Symbol]) -> None:
        self._read |= dict.fromkeys(symbols, variable)

    def note_launch(self, launch: LaunchSite, guard: Iterable[Term]) -> None:
        likely = Assignment(0)
        fallbacks = (each for each in guard if not each.origins & STATUS or not likely(each))
        self.answered |= launch.symbols | symbols_of(fallbacks)

    @property
    def deciding(self) -> set[ir.Global]:
        """The global variables that decide a launch."""
        return {variable for symbol, variable in self._read.items() if symbol in self.answered}


def judged(opt_in: OptIn, runs: Sequence[Reactions]) -> OptIn:
    """One root may try an opt-in, and leave the result in a global variable for another."""
    holders = {variable for run in runs for variable, symbols in run.kept.items() if opt_in.status in symbols}
    is_probe = opt_in.is_probe or any(
        opt_in.status in run.answered or (holders and holders & run.deciding) for run in runs
    )
    return replace(opt_in, is_probe=is_probe, is_heeded=any(opt_in.status in run.heeded for run in runs))
