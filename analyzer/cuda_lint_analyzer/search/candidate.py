"""One launch to try a kernel on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Dim3, Fill, Launch, Pointee, Witness
from cuda_lint_ir.source import Site, Span

# The parts of a launch other than its arguments. No parameter can have these names.
GRID, BLOCK, SHARED_BYTES = "<grid>", "<block>", "<shared bytes>"


class Candidate(NamedTuple):
    kernel: ir.Function
    launch: Launch
    arguments: Mapping[str, int | float]  # as in a witness
    guessed: Mapping[str, int]  # each part that is a guess, with a mask: parts that share a bit hang together
    size: int  # what stands for an unknown size
    launched_at: Span | None = None
    is_blind: bool = False  # not even the block comes from the project or the user
    is_invented: bool = False  # the host code that makes it was instantiated with made-up sizes
    refused: int = 0  # the bits of the guesses that the host's own checks would not let through
    extents: frozenset[str] = frozenset()  # the sizes that the host rounds its grid up from, so any value is meant
    block_follows_size: bool = False  # the host computes the block from a size of the data
    fill: Fill = Fill()
    fills: Mapping[str, Fill] = {}
    pointees: Mapping[str, Pointee] = {}  # as in a witness
    forced: Mapping[ir.If | ir.Loop, bool] = {}  # conditions that are overruled
    accepted: frozenset[str] = frozenset()  # guessed arguments whose values the kernel's own assertions allow
    blocks: Sequence[Dim3] = ()  # the only ones to run, if any are given
    least_trips: int = 0  # no loop is cut short before it has made so many
    assumptions: Sequence[str] = ()  # of the front end, about the host code that makes it
    counter: str = ""  # the buffer that counts finished blocks, where it starts as if all others had

    @property
    def witness(self) -> Witness:
        """This launch, with its first block as the one to run."""
        first = (Dim3(0, 0, 0),)
        return Witness(
            self.kernel.name, self.launch, self.arguments, first, (), self.fill, self.fills, 0, self.pointees
        )

    def is_tied(self, name: str) -> bool:
        """The host derives the argument and the launch's shape from the same value."""
        return bool(self.guessed[name] & (self.guessed.get(BLOCK, 0) | self.guessed.get(SHARED_BYTES, 0)))

    def with_argument(self, name: str, new: int) -> Candidate:
        """The host's other copies of that value change too."""
        old = self.arguments[name]
        twins = {
            other: type(old)(new)
            for other, value in self.arguments.items()
            if value == old and self.guessed.get(other) == self.guessed[name]
        }
        return self._replace(arguments={**self.arguments, **twins})


class Lead(NamedTuple):
    """A launch under which a trace suggests a fault at these places."""

    candidate: Candidate
    sites: tuple[Site, ...]
    is_global: bool = False  # the fault is in global memory
