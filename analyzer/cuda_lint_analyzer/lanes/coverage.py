"""Which of a kernel's coverage points the runs have reached, and what might get a run to the others."""

from __future__ import annotations

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.structs import Struct, field

from ..facts.kernel import KernelFacts
from ..search.candidate import Candidate
from ..taints import Cause

MASKED = -(1 << 62)  # minus infinity as a half, hugely negative as a float, 0 as an int


class Flip(Struct, frozen=True):
    """Setting these causes to this value may turn a condition. `seen` is what the compared expression was."""

    test: ir.Expression  # granting one flip for a test is enough
    causes: tuple[Cause, ...]
    seen: int
    value: int
    is_exact: bool = False  # no other value will do


class UntakenBranch(Struct, frozen=True):
    """A condition that kept every thread from some code, and that could have gone the other way."""

    candidate: Candidate
    node: ir.If | ir.Loop
    wanted: bool
    taint: int
    is_guessed: bool
    flips: tuple[Flip, ...]
    small_buffers: tuple[str, ...]  # buffers of small made-up numbers, where it also rests on one of made-up sizes

    @property
    def can_flip(self) -> bool:
        """One guess or one buffer decides it."""
        return bool(self.flips) and all(len(each.causes) == 1 for each in self.flips)


class Coverage(Struct, eq=False):
    """Code that only conditions with no taint keep threads from is dead under these launches."""

    facts: KernelFacts
    reached: dict[int, int] = field(default_factory=dict)  # for each list by id, how many of its statements ran
    skipped: dict[int, tuple[list[ir.Statement], UntakenBranch | None]] = field(default_factory=dict)
    untaken_exits: dict[int, UntakenBranch] = field(
        default_factory=dict
    )  # arms that only jump, but may jump past a barrier
    uncontested: set[int] = field(default_factory=set)  # patterns of accesses that need no second look

    def lacks(self, statements: list[ir.Statement]) -> bool:
        return self.reached.get(id(statements), 0) <= self.facts.last_point(statements)

    def open_lists(self) -> list[tuple[list[ir.Statement], UntakenBranch | None]]:
        return [each for each in self.skipped.values() if self.lacks(each[0])]

    def first_unreached(self, statements: list[ir.Statement]) -> ir.Statement:
        return next(each for each in statements[self.reached.get(id(statements), 0) :] if self.facts.is_point(each))

    def open_exits(self) -> list[UntakenBranch]:
        return [branch for key, branch in self.untaken_exits.items() if key not in self.reached]
