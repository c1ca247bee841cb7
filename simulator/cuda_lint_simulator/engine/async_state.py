"""The records of barriers with phases, of copies and products in flight, and of clusters."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .storage import Bytes, Record

if TYPE_CHECKING:
    from .state import Access, Block, Fact, Warp


class Completion(Record):
    """The end of a barrier's phase, or of a group of asynchronous operations. A thread knows of it, or does not."""

    fact: Fact | None  # missing until it has happened
    cluster: int  # the number of the one whose warps `aware` speaks of
    aware: list[int]  # for each of those warps, the lanes found to know of it; then likewise those that have tested it
    has_transfers: bool
    number: int  # of the phase or the group
    queue: int
    waiters: int  # the lanes whose group it is, or for products the warps; one drops out when it has waited
    next: Completion | None  # in a warp's list of groups
    next_owned: Completion | None


class Gate(Record):
    """A barrier that counts arrivals, phase after phase: a named one, an mbarrier, or that of a cluster or the grid."""

    kind: int
    name: int  # a number, or a pointer
    block: Block | None  # missing in global memory
    expected: int
    arrived: int
    dropped: int
    is_shared: bool  # other blocks have arrived at it
    expected_bytes: int
    delivered_bytes: int
    guessed_since: int  # when a copy of unknown size was started for this phase, if one was
    phase: int
    current: Completion
    previous: Completion | None
    gathered: Fact | None
    fenced: list[Fact | None]  # by scope
    init: Completion | None
    init_stamp: int
    init_block: int  # a rank
    arrival_stamp: int  # of the latest
    arrival_block: int
    bytes_site: int  # where bytes were last expected, plus one
    arrivers: list[int]  # by warp of its block, the lanes that have arrived in this phase
    opened: int  # the time of this phase's first arrival, or 0 if one of them was relaxed
    previously_opened: int
    next: Gate | None


class Transfer(Record):
    """The reads, or the writes, of one asynchronous operation."""

    agent: int
    writes: bool
    reduces: bool
    is_lasting: bool  # a page of global memory refers to it, so it outlives its cluster
    stamp: int  # of the thread that started it
    block: int  # a rank
    cluster: int  # a number
    stream: int  # the reads of one stream end in the order that they start
    completion: Completion
    next_owned: Transfer | None


class Reader(Record):
    """An entry in a cell's list of the transfers that have read it since it was last written."""

    transfer: Transfer | None
    next: Reader | None


class Visit(Record):
    """The latest accesses that one warp made, at one site, to another block's shared memory."""

    block: Block  # the visitor
    place: int  # a stamp without its time
    times: list[int]  # by lane
    pointer: int
    writes: bool
    completion: Completion | None  # where they are asynchronous
    next: Visit | None


class Cluster(Record):
    """Blocks that are resident together. A launch with no clusters has one for each block."""

    number: int  # in the order of starting
    blocks: list[Block]
    live: int  # blocks
    turn: int  # the place of the block that ran last
    idle: int  # how many blocks in a row have run to no effect
    started: int  # times
    synced: int
    gate: Gate | None
    proxy_fence: Fact | None  # the latest
    completions: Completion | None
    transfers: Transfer | None
    next: Cluster | None


class Copy(Record):
    """The bulk copy that is being made."""

    warp: Warp
    lane: int
    site: int
    agent: int
    source: Access  # these give the manners of its accesses to global memory
    target: Access
    reading: Transfer
    writing: Transfer
    reduction: int  # an atomic operation, or -1
    scalar: int  # of an element, or -1 where nothing says


class Fragment(Record):
    """One matrix of a product, and how the lanes hold it. All is first gathered in the machine's staging memory."""

    operands: list[int]  # registers: one for each word, or a single pointer or descriptor
    operand_count: int
    is_in_memory: bool  # the operands are pointers into local memory
    is_described: bool  # it is in shared memory, and is staged in cells of 16 bytes, two for each line
    is_transposed: bool
    lines: int  # of k elements each
    words: int  # for each lane
    word_size: int
    start: int  # in the staging memory, which holds a word for all lanes, and then the next word
    places: Bytes  # for each element, row by row, the bit of the staging memory that it starts at, as an int32
    bits: int
    scalar: int  # the type of an element; of an entry, where there is a table
    mask: int  # the bits of an element that count
    table: Bytes | None  # floats, by the bits of an element that has no type of its own


class Product(Record):
    """`d = a * b + c`. Or, with only `c` and `d`, a move of each element from its place in one to that in the other."""

    m: int
    n: int
    k: int
    a: Fragment
    b: Fragment
    c: Fragment
    d: Fragment
    saturates: bool
    bias: int  # added to each whole sum
    negates: bool
