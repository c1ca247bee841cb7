"""Launches, and the witnesses that let the simulator replay a finding."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from .structs import Struct

WARP_SIZE = 32
LARGEST_BLOCK = 1024  # threads, on every device
LARGEST_CLUSTER = 16  # blocks; no device allows more


class Dim3(NamedTuple):
    x: int = 1
    y: int = 1
    z: int = 1

    @staticmethod
    def along(axis: int, index: int) -> Dim3:
        """The position that lies so far from the origin on one axis."""
        return Dim3(*(index * (axis == other) for other in range(3)))

    @property
    def volume(self) -> int:
        return self.x * self.y * self.z

    def position(self, rank: int) -> Dim3:
        """The coordinates of the rank-th place in a grid or block of this size, x fastest."""
        return Dim3(rank % self.x, rank // self.x % self.y, rank // (self.x * self.y))

    def rank(self, at: Dim3) -> int:
        """The number of the place at these coordinates. It undoes `position`."""
        return at.x + self.x * (at.y + self.y * at.z)

    def __str__(self) -> str:
        """As it is written in a launch."""
        if self.z != 1:
            return f"dim3({self.x}, {self.y}, {self.z})"
        return f"dim3({self.x}, {self.y})" if self.y != 1 else str(self.x)


class Thread(NamedTuple):
    block: Dim3
    thread: Dim3


class Launch(NamedTuple):
    grid: Dim3
    block: Dim3
    shared_bytes: int | None = 0  # dynamic; None where it is not known, and no access then overruns it
    cooperative: bool = False
    cluster: Dim3 | None = None  # from the launch's attributes; a kernel may fix its own instead

    def __str__(self) -> str:
        return f"<<<{self.grid}, {self.block}{f', {self.shared_bytes}' if self.shared_bytes else ''}>>>"


class StatedLaunch(NamedTuple):
    """The parts of a launch that the user gave. They replace the inferred ones."""

    grid: Dim3 | None = None
    block: Dim3 | None = None
    shared_bytes: int | None = None


class Pattern(Enum):
    """How made-up memory is filled. `contents.made_up` defines each."""

    HASH = "hash"
    POSITIVE = "positive"
    SPRINKLED = "sprinkled"
    CONSTANT = "constant"
    RAMP = "ramp"
    STEPS = "steps"
    BYTES = "bytes"  # every byte is the fill's value, as after cudaMemset


class Fill(Struct, frozen=True):
    pattern: Pattern = Pattern.HASH
    value: int = 0


class BufferState(Enum):
    """What a kernel finds behind a pointer."""

    WRITTEN = "written"  # device, managed or pinned memory, with contents
    UNWRITTEN = "unwritten"  # the same, but nothing has been stored in it
    HOST = "host"  # plain host memory, which a kernel cannot use
    FREED = "freed"


class Pointee(Struct, frozen=True):
    """The allocation that a pointer argument points into. Its start is aligned as `cudaMalloc` aligns it."""

    buffer: str  # names it and seeds its made-up contents; arguments with the same name point into one allocation
    size: int | None = None  # of the whole allocation in bytes, where that is known
    offset: int = 0  # of the pointer from the allocation's start
    state: BufferState = BufferState.WRITTEN


class Witness(Struct, frozen=True):
    """A whole launch, with all that is needed to run it.

    `arguments` is keyed on a parameter's name plus the path of a part of it: `n`, `params.size[1]`. A number that is
    left out is 0. A pointer is null if it is given as 0, and else points where `pointees` says, or at a made-up
    buffer of unknown size that is named by the same key.

    A global variable that is not const and has no initialiser is made up too, under its name.
    """

    kernel: str
    launch: Launch
    arguments: Mapping[str, int | float]  # an F16 or BF16 is given as its value
    blocks: tuple[Dim3, ...]  # the blocks that need to run
    threads: tuple[Thread, ...] = ()  # those that the finding names
    fill: Fill = Fill()
    fills: Mapping[str, Fill] = {}  # by buffer, where it differs from `fill`
    seed: int = 0
    pointees: Mapping[str, Pointee] = {}  # keyed as `arguments` is
