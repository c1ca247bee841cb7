"""Phrases that the messages share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from cuda_lint_ir.findings import Severity
from cuda_lint_ir.launch import Dim3, Launch, Thread
from cuda_lint_simulator.results import Actor

from ..._output.terminal import listed
from ..records import Role

_MOST_RANGES = 3  # of threads that a message spells out, as in "0-3, 8 and 16-31"


class Wording(NamedTuple):
    rule: str
    message: str
    roles: Sequence[Role]
    help: str = ""
    severity: Severity = Severity.ERROR


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def ranges(numbers: Iterable[int]) -> list[range]:
    """Ascending numbers, as unbroken stretches."""
    stretches = ([number for _, number in group] for _, group in groupby(enumerate(numbers), lambda at: at[1] - at[0]))
    return [range(each[0], each[-1] + 1) for each in stretches]


def spelled(stretch: range) -> str:
    return str(stretch[0]) if len(stretch) == 1 else f"{stretch[0]}-{stretch[-1]}"


def position(size: Dim3, at: Dim3) -> str:
    if size.z > 1:
        return f"({at.x}, {at.y}, {at.z})"
    return f"({at.x}, {at.y})" if size.y > 1 else str(at.x)


class Names:
    """Names the threads and the blocks of one launch, as messages do."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch

    def rank(self, thread: Thread) -> int:
        return self.launch.block.rank(thread.thread)

    def block(self, at: Dim3) -> str:
        return f"block {position(self.launch.grid, at)}"

    def ranked(self, rank: int) -> str:
        return f"thread {position(self.launch.block, self.launch.block.position(rank))}"

    def thread(self, thread: Thread, with_block: bool = False) -> str:
        of_block = f" of {self.block(thread.block)}" if with_block and self.launch.grid.volume > 1 else ""
        return self.ranked(self.rank(thread)) + of_block

    def within(self, block: Dim3) -> str:
        """Starts a message about one block, unless it is the first."""
        return f"in {self.block(block)}, " if any(block) else ""

    def threads(self, ranks: Sequence[int], verb: str) -> str:
        """Such as `threads 0-15 wait`. The verb's first word takes an s for one thread."""
        if len(ranks) == 1:
            first, space, rest = verb.partition(" ")
            return f"{self.ranked(ranks[0])} {first}s{space}{rest}"
        stretches = ranges(ranks)
        if self.launch.block.x == self.launch.block.volume and len(stretches) <= _MOST_RANGES:
            return f"threads {listed(map(spelled, stretches))} {verb}"
        return f"{self.ranked(ranks[0])} and {counted(len(ranks) - 1, 'other')} {verb}"

    def role(self, actor: Actor, doing: str, with_block: bool = False) -> Role:
        label = f"{self.thread(actor.thread, with_block)} {doing}"
        return Role(label, actor.site, actor.thread.block, [self.rank(actor.thread)])
