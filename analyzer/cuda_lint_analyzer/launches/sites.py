"""The launches that host code makes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Launch
from cuda_lint_ir.source import Site

DEVICE = 1
"""In a mask of unknowns, the bit for what the host asked the device about itself."""

_NO_INPUT = re.compile(r"(?i)(block|thread|grid|tile|warp)[^.>(]*$|^the (loop|undeclared)")


class Sized(NamedTuple):
    value: int
    unknowns: int  # a mask of the run-time values that it comes from


class OptIn(NamedTuple):
    """A call that sets how much dynamic shared memory a kernel may have."""

    kernel: ir.Function | None  # None if it is not known which
    size: Sized
    site: Site
    status: int = 0  # the unknown that stands for its result
    is_probe: bool = False  # the host has another way for when it fails
    is_heeded: bool = False  # the host goes on after a failure, and may have such a way out of sight


UNSEEN_OPT_IN = OptIn(None, Sized(1 << 32, 0), ())


class LaunchSite(NamedTuple):
    """One launch, with `size` standing for each value that is only known at run time."""

    kernel: ir.Function
    root: ir.Function  # the host function whose run made it
    site: Site
    launch: Launch
    grid_unknowns: tuple[int, ...] = (0, 0, 0)  # for each axis
    block_unknowns: tuple[int, ...] = (0, 0, 0)
    shared_unknowns: int = 0
    arguments: Mapping[str, int | float] = {}  # as in a witness
    argument_unknowns: Mapping[str, int] = {}
    cleared: frozenset[str] = frozenset()  # pointer arguments whose buffers hold zeros
    opt_in: OptIn | None = None
    size: int = 0
    against: int = 0  # the unknowns whose stand-ins would not have led here
    beyond: int = 0  # those of them that are out of a range that the host allows
    suits_device: bool = False  # the host has tested what the device can do, so it may not get here on another
    guesses: tuple[str, ...] = ()  # what the front end assumed of the functions on the way
    is_guessed: bool = False  # a size among the template arguments on the way was made up
    names: Mapping[int, str] = {}  # of the unknowns, by bit
    hedge: str = ""  # what has to be assumed for these sizes to get here
    suggested: Mapping[int, int] = {}  # by bit, stand-ins that the host's bounds would let through
    sizeless: int = 0  # the unknowns that are pointers, or stand for loops
    vetted: int = 0  # those that code out of sight may have checked
    stand_ins: Mapping[int, int] = {}  # by bit; an unknown that has none only casts doubt on a value

    @property
    def unknowns(self) -> int:
        whole = self.shared_unknowns
        for each in (*self.grid_unknowns, *self.block_unknowns, *self.argument_unknowns.values()):
            whole |= each
        return whole

    @property
    def refused(self) -> int:
        """Its unknowns whose stand-ins the host's own conditions do not allow."""
        return self.against & self.unknowns

    @property
    def emptying(self) -> int:
        """Its unknowns whose stand-ins leave no block to run."""
        whole = 0
        for size, unknowns in zip(self.launch.grid, self.grid_unknowns, strict=True):
            whole |= 0 if size else unknowns
        return whole

    @property
    def is_consistent(self) -> bool:
        """The host would make a launch of this shape."""
        shape = self.shared_unknowns | DEVICE
        for each in (*self.grid_unknowns, *self.block_unknowns):
            shape |= each
        is_guessed = bool(shape & ~DEVICE)
        return not (self.beyond if is_guessed else self.against) & shape

    def is_input(self, unknowns: int) -> bool:
        """A size of the data goes into it. A caller that picks the launch's own shape answers for that."""
        names = self.named(unknowns & ~DEVICE & ~self.handed_in)
        return not all(_NO_INPUT.search(name) for name in names)

    @property
    def handed_in(self) -> int:
        """The unknowns of a whole `dim3` that comes as it is from a caller that is out of sight."""
        whole = 0
        for sizes, unknowns in (self.launch.grid, self.grid_unknowns), (self.launch.block, self.block_unknowns):
            if all(unknowns) and len(set(unknowns)) == 1 and set(sizes) == {self.size}:
                whole |= unknowns[0]
        return whole

    def named(self, unknowns: int) -> list[str]:
        return [self.names[bit] for bit in self._shown(unknowns)]

    def assumed(self, unknowns: int) -> list[str]:
        """What was taken for each of them, in words."""
        shown = self._shown(unknowns)
        doubts = [self.names[bit] for bit in shown if bit not in self.stand_ins]
        return [f"{self.names[bit]} is {self.stand_ins[bit]}" for bit in shown if bit in self.stand_ins] + [
            f"{name} keeps its value" if name.isidentifier() else f"{name} leaves the sizes as they are"
            for name in doubts
        ]

    def _shown(self, unknowns: int) -> list[int]:
        """The sizes among them, if there are any."""
        shown = unknowns & ~self.sizeless or unknowns
        bits = []
        while lowest := shown & -shown:
            bits.append(lowest)
            shown ^= lowest
        return [bit for bit in bits if bit in self.names]
