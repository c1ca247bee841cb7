"""One launch to try a kernel on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Dim3, Fill, Launch
from cuda_lint_ir.source import Span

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
    vetted: int = 0  # those that a check out of sight might not
    fill: Fill = Fill()
    fills: Mapping[str, Fill] = {}
    forced: Mapping[ir.If | ir.Loop, bool] = {}  # conditions that are overruled
    accepted: frozenset[str] = frozenset()  # guessed arguments whose values the kernel's own assertions allow
    blocks: Sequence[Dim3] = ()  # the only ones to run, if any are given
    counter: str = ""  # the buffer that counts finished blocks, where it starts as if all others had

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

    @property
    def extents(self) -> set[str]:
        """The arguments that the host covers with a thread for each item, and the grid. Any value of them is meant."""
        if self.is_blind or self.is_invented or self.refused or BLOCK in self.guessed:
            return set()
        in_grid = self.guessed.get(GRID, 0)
        if in_grid & self.vetted:
            return set()
        sizes = {name: size for name, size in self.arguments.items() if self.guessed.get(name, 0) & in_grid}
        names = {name for name, size in sizes.items() if self._covers(size)}
        # As in `<<<(rows * columns + 255) / 256, 256>>>`.
        factors = {name: self.guessed[name] for name in sizes if self.guessed[name].bit_count() == 1}
        product = prod({bit: sizes[name] for name, bit in factors.items()}.values())
        if self.launch.grid.volume > 1 and self._covers(product):
            names |= factors.keys()
        return names and names | {GRID}

    def _covers(self, count: float) -> bool:
        axes = zip(self.launch.grid, self.launch.block, strict=True)
        return any(1 < threads <= count and blocks == -(-count // threads) for blocks, threads in axes)
