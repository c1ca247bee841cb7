"""What one run of a block observes. The rules turn these into findings."""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Dim3
from cuda_lint_ir.meanings import Number
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.source import Site, Span
from cuda_lint_ir.structs import Struct, field

if TYPE_CHECKING:
    from .clocks import Clock
    from .regions import Region


class Mode(IntEnum):
    READ = 0
    ATOMIC_READ = 1
    WRITE = 2
    ATOMIC = 3


class Trip(Struct, frozen=True):
    """One trip of a loop, inside those of the loops around it."""

    outer: Trip | None
    loop: ir.Loop
    number: int
    counter: str
    value: Number  # of the counter


class Access(Struct, eq=False):
    site: Site
    region: Region
    mode: Mode
    size: int
    lanes: Number
    offsets: Number  # one for each of `lanes`, or an int for all
    values: list[Number]  # what was read or written, part by part, in every lane of the block
    address_taint: int
    guard_taint: int  # of the conditions that it stands under
    value_taint: int
    clock: Clock
    trip: Trip | None
    order: int
    is_volatile: bool = False
    is_async: bool = False
    is_retried: bool = False  # a compare-and-swap, which tolerates a stale first read

    @property
    def taint(self) -> int:
        return self.address_taint | self.guard_taint


class Party(Struct, frozen=True):
    access: Access
    lane: int
    block: Dim3


class Race(NamedTuple):
    first: Party  # in the order that they were run
    second: Party
    offset: int
    taint: int


class Divergence(Struct, eq=False):
    """A barrier that some threads were not at."""

    site: Site
    effect: Effect
    arrived: Number  # a mask's bits
    missing: Number
    split: Site  # the condition that parted them
    taint: int
    trip: Trip | None
    other_barrier: Site | None = None  # where the missing threads went instead
    other_lane: int = -1
    returned_at: Span | None = None


class BadMask(Struct, eq=False):
    site: Site
    mask: int
    lane: int  # a caller
    other: int  # the thread that is named but absent, or that is read from; -1 if the caller is not in the mask
    taint: int
    is_source: bool = False
    split: Site = ()  # the condition that left the absent thread behind
    blocks_at: Site | None = None  # a barrier where the absent thread waits instead


class Overrun(NamedTuple):
    access: Access
    lane: int
    offset: int


class Use(Struct, frozen=True):
    """A value that may be poisoned reached a global store, an address or a branch."""

    span: Span
    taint: int
    is_private: bool  # a branch that may steer nothing that matters


class Spin(Struct, frozen=True):
    """A polling loop that no thread left."""

    poll: Access
    taint: int


class Gap(NamedTuple):
    """Why the kernel is not fully checked."""

    what: str
    site: Site


class Observations(Struct, eq=False):
    block: Dim3
    races: list[Race] = field(default_factory=list)
    early_uses: list[Race] = field(default_factory=list)  # of a thread's own asynchronous copy, which comes first
    divergences: list[Divergence] = field(default_factory=list)
    bad_masks: list[BadMask] = field(default_factory=list)
    overruns: list[Overrun] = field(default_factory=list)
    unwritten_reads: dict[int, Overrun] = field(default_factory=dict)  # by the bit of their poison
    absent_sources: dict[int, BadMask] = field(default_factory=dict)  # likewise
    uses: dict[int, Use] = field(default_factory=dict)  # likewise
    spins: list[Spin] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    global_accesses: list[tuple[int, Access]] = field(default_factory=list)  # after how many grid barriers
    grid_barriers: list[tuple[Site, int]] = field(default_factory=list)  # each with its taint
    block_splits: dict[int, Site] = field(default_factory=dict)  # after so many, a condition on the block's index
    stored_in: set[Region] = field(default_factory=set)  # the shared regions that had a plain store
    failed_assertion: int | None = None  # its taint
    control_taint: int = 0  # of everything that decided which barriers and shared accesses ran
    branch_taint: int = 0  # of all conditions
    lane_taint: int = 0  # of the conditions and the shared addresses that may differ between its threads
    write_taint: int = 0  # of the conditions that kept threads from writing shared memory
    grid_taint: int = 0  # of those that decided which grid barriers ran
    spans: set[Span] = field(default_factory=set)  # of the shared accesses, barriers and warp intrinsics that ran
    most_trips: dict[ir.Loop, int] = field(default_factory=dict)  # of the loops with a barrier
    is_complete: bool = True
