"""What a simulation gives back. Nothing here refers to the machine."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, NamedTuple

from numpy.typing import NDArray

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.launch import BufferState, Dim3, Thread
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Shape, element_name
from cuda_lint_ir.source import Site, Source
from cuda_lint_ir.structs import Struct


class MaskProblem(Enum):
    CALLER_NOT_IN_MASK = "a calling lane is not in the mask"
    MASKS_DIFFER = "a lane in the mask passes a different mask"
    LANES_NEVER_CALL = "the mask names a live lane that never calls it"
    BAD_SOURCE_LANE = "a value is used that was shuffled from a lane outside the mask, or from one that is absent"


class Hazard(Enum):
    """What exactly is wrong with a use of asynchronous hardware."""

    IN_FLIGHT = "nothing orders the two accesses"
    NO_PROXY_FENCE = "they are ordered, but with no proxy fence between"
    NO_PRODUCT_FENCE = "a wgmma uses registers that were written since the last wgmma.fence"
    BAD_SIZE = "a bulk copy's size, which is `number`, is no multiple of the place's"
    NOT_INITIALIZED = "an mbarrier is used that has not been initialised"
    UNORDERED_INIT = "nothing orders its initialisation before its use"
    BAD_COUNT = "`number` is no count for such a barrier"
    COUNTS_DIFFER = "a named barrier is given the count `number`, and others came with another"
    TOO_MANY_ARRIVALS = "more arrive than the phase still waits for"
    EARLY_ARRIVAL = "nothing orders an arrival after the end of the previous phase"
    ARRIVES_TWICE = "a thread arrives at its cluster's or grid's barrier again before it has waited"
    WAITS_UNARRIVED = "it waits there without having arrived"
    NEVER_COMPLETES = "a phase can never end; `waits` has those who wait"
    NOT_STARTED = "the other block may not have started"
    MAY_HAVE_EXITED = "it may have exited"
    NO_SUCH_BLOCK = "the cluster has no block of the rank `number`"


class Agent(Enum):
    """What makes an access for a thread."""

    THREAD = 0
    THREAD_COPY = 1  # cp.async
    BULK_COPY = 2
    ASYNC_STORE = 3
    PRODUCT = 4


class Actor(Struct, frozen=True):
    site: Site
    thread: Thread
    writes: bool = False
    agent: Agent = Agent.THREAD


class Place(NamedTuple):
    """Some bytes of memory."""

    name: str  # of a variable or a buffer; empty for a null or wild pointer, whose value is then the offset
    offset: int
    size: int
    limit: int | None = None  # the size of the whole, where it is known
    shape: Shape | None = None  # of the whole
    variable: ir.Global | None = None
    state: BufferState = BufferState.WRITTEN
    pointer: int = 0

    @property
    def element(self) -> str:
        """As the source would name it, such as `tile[3][4]`."""
        if not self.name:
            return f"address {self.offset % 2**64:#x}"
        if self.shape is None or (isinstance(self.shape, ArrayShape) and not self.shape.element.size):
            return f"byte {self.offset} of {self.name}"
        return element_name(self.name, self.shape, self.offset, self.size)


class Standing(Enum):
    WAITING = "waiting"  # in a barrier, a shuffle or a vote
    SPINNING = "spinning"  # in a loop; the site is the read that it last polled, if any
    RUNNING = "running"  # or able to, once the other lanes of its warp let it
    RETURNED = "returned"  # by a `return` in the kernel's own body, or by `exit`
    ENDED = "ended"  # by running off the end of the kernel


class Party(Struct, frozen=True):
    """Threads of one block that are in the same place. Two that wait at one site are in different trips of a loop."""

    standing: Standing
    site: Site
    block: Dim3
    ranks: tuple[int, ...]


class BarrierKind(Enum):
    NAMED = "named"
    CLUSTER = "cluster"
    GRID = "grid"
    MBARRIER = "mbarrier"
    WARPGROUP = "warpgroup"  # at which its four warps meet to commit their products


class BarrierName(Struct, frozen=True):
    kind: BarrierKind
    number: int = 0  # of a named one
    place: Place | None = None  # of an mbarrier


class Barrier(Struct, frozen=True):
    """A barrier with phases, as it stands at a fault."""

    name: BarrierName
    phase: int
    expected: int
    arrived: int = 0
    expected_bytes: int = 0
    delivered_bytes: int = 0
    init: Actor | None = None  # of a named barrier, the phase's first arrival
    latest_arrival: Actor | None = None
    bytes_site: Site = ()
    arrivers: tuple[int, ...] = ()  # the ranks in its own block that have arrived in this phase


class Wait(NamedTuple):
    party: Party
    barrier: Barrier


class Overflow(NamedTuple):
    """An operation whose exact result does not fit its type."""

    op: Op
    scalar: Scalar
    left: int
    right: int


class Fault(Struct, frozen=True):
    """One fault that a run observed. Most kinds have one actor, the thread at fault. These have more to tell:

    - A race has the earlier access and then the later. Of an asynchronous one, `hazard` says what is missing.
    - An uninitialised value has the read and then the use.
    - A wrong mask has the caller, and then the lane that disagrees or the use of the result.
    - A fault of a cluster's lifetime has the access, and then a thread of the block whose memory it is.
    - A missing arrival has `parties`, with those at the barrier first.
    - For a misaligned access, the size of `place` is the alignment that was needed.
    - For an invalid pointer that is not null, the state of `place` says what is wrong with it.
    """

    kind: FaultKind
    actors: tuple[Actor, ...]
    place: Place | None = None
    parties: tuple[Party, ...] = ()  # every thread of the warp, of the block, or of the first few blocks concerned
    mask_problem: MaskProblem | None = None
    mask: int | None = None
    source_lane: int | None = None
    blocks_waiting: int = 0  # these three are for a wait across blocks
    blocks_finished: int = 0
    blocks_not_started: int = 0
    pitch: int | None = None  # where it is the distance between a matrix's rows that is misaligned, in bytes
    overflow: Overflow | None = None
    hazard: Hazard | None = None
    number: int = 0
    barrier: Barrier | None = None
    waits: tuple[Wait, ...] = ()  # the likeliest cause first

    @property
    def sites(self) -> tuple[Site, ...]:
        return tuple(actor.site for actor in self.actors)

    @property
    def threads(self) -> tuple[Thread, ...]:
        return tuple(actor.thread for actor in self.actors)


class Ending(Enum):
    FINISHED = "finished"
    ABORTED = "aborted"  # by the last fault, as a GPU would
    DEADLOCKED = "deadlocked"  # the last fault says who waits for whom
    REFUSED = "refused"
    OUT_OF_STEPS = "out of steps"
    OUT_OF_MEMORY = "out of memory"
    CANCELLED = "cancelled"


class Refusal(Struct, frozen=True):
    what: str  # such as "a texture"
    site: Site


class Buffer(Struct, frozen=True):
    """A pointer argument's memory, or a global variable, after the run."""

    is_made_up: bool
    extent: range  # in bytes: all of a real one, and of a made-up one what was touched
    contents: Callable[[], NDArray[Any]]  # of a made-up one, from element 0, or from the first touched if that is less
    may_have_changed: bool = True


class Progress(NamedTuple):
    blocks_done: int
    blocks: int
    steps: int

    def __str__(self) -> str:
        return f"{self.blocks_done:,} of {self.blocks:,} blocks, {self.steps:,} steps"


class Stay(Struct, frozen=True):
    """A block on an SM. Starts and ends are numbered in the order that they happened, which is no measure of time."""

    block: Dim3
    sm: int
    started: int
    ended: int | None


class WarpTurn(Struct, frozen=True):
    """One warp running until it waits or its time slice ends."""

    barriers: int  # how many block barriers came before it
    warp: int
    partition: int
    steps: int


class Happening(Enum):
    ARRIVES = 0
    COPIES = 1  # a copy is started that counts for the phase
    COMPLETES = 2
    WAITS = 3  # and the phase is not complete yet
    PASSES = 4


class BarrierEvent(Struct, frozen=True):
    happening: Happening
    warp: int | None  # None for one of another block
    barrier: BarrierName
    phase: int
    site: Site


class Timeline(Struct, frozen=True):
    """The order that one block's warps ran in."""

    block: Dim3
    turns: tuple[WarpTurn, ...]
    turns_dropped: int
    events: tuple[BarrierEvent, ...] = ()  # the first of those at its barriers with phases
    events_dropped: int = 0


class Touch(Struct, frozen=True):
    first: Actor
    warps: int  # a set of bits
    accesses: int


class WordUse(Struct, frozen=True):
    place: Place
    reads: Touch | None
    writes: Touch | None


class Scene(Struct, frozen=True):
    """The block that a fault was in, and its shared accesses between the barriers on either side of the fault."""

    timeline: Timeline
    barriers: int  # how many block barriers came before the fault
    words: tuple[WordUse, ...]
    events: int = 0  # how many of the timeline's came before the fault


class LineCounts(Struct, frozen=True):
    source: Source
    line: int
    runs: int  # of its statements, by a warp
    active_lanes: int  # summed over those
    shared_requests: int
    bank_conflicts: int  # the passes that those took beyond the fewest possible
    global_requests: int
    sectors: int


class Trace(Struct, frozen=True):
    stays: tuple[Stay, ...]
    stays_dropped: int
    first_block: Timeline | None
    scenes: Mapping[int, Scene]  # by the fault's place in `Run.faults`, for the first few
    lines: tuple[LineCounts, ...]


class Run(NamedTuple):
    ending: Ending
    faults: tuple[Fault, ...]
    printed: str
    buffers: Mapping[str, Buffer]
    steps: int  # warp instructions
    refusal: Refusal | None = None
    trace: Trace | None = None
    unreached: tuple[Site, ...] = ()  # the barriers with phases and the asynchronous operations that no thread got to
    guessed_copies: bool = False  # a tensor map was made up
