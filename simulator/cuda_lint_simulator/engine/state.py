"""Everything that the machine holds. The host fills in the program and the launch, and the engine makes the rest."""

from __future__ import annotations

from .async_state import Cluster, Completion, Copy, Gate, Product, Reader, Transfer, Visit
from .storage import Bytes, Record, Registers


class Instruction(Record):
    op: int
    result: int  # a register, like the next three
    first: int
    second: int
    third: int
    number: int  # `codes` says what it is for each opcode
    target: int
    blends: bool  # the result is a variable, whose inactive lanes keep their values
    size: int  # of the result or the value, in bytes
    site: int
    access: Access
    routine: Routine
    filling: Filling
    tally: Tally
    operands: list[int]  # further registers, all of 64 bits
    source: Access  # of a bulk copy, whose `access` is to its target
    product: Product
    orders_reads: bool  # a shuffle or a vote that carries a value from memory on to a store
    starts_reading: bool  # a barrier after which nothing writes shared memory until the next


class Access(Record):
    scalar: int  # its place in `operations.SCALARS`
    shift: int  # log2 of the size
    align: int
    displacement: int
    request: int  # the bytes that the hardware would move at once; 0 for the later parts of a vector
    manner: Manner | None  # missing if races here are not looked for
    synchronizes: bool  # atomic or volatile: it may pass on what a fence published
    polls: bool
    is_tested: bool  # it synchronises, and what it reads decides a branch
    scope: int
    is_async: bool
    poisons: int  # the set of spaces where reading unwritten bytes gives poison


class Manner(Record):
    """A class of accesses that the shadow need not tell apart."""

    number: int
    writes: bool
    has_value: bool  # a write that another of the same value does not conflict with
    is_volatile: bool
    synchronizes: bool
    scope: int
    lingers: bool  # a read whose value nothing needs before the next barrier, so that it may not have been made by then
    rivals: list[int]  # by manner, the set of spaces where the two conflict


class Routine(Record):
    """A function that is not inlined."""

    first_site: int
    site_count: int


class Frame(Record):
    """A chain of calls. There is one for each distinct chain, shared by all threads."""

    caller: Frame
    return_pc: int
    depth: int
    order: int  # added to a pc to rank groups: the deepest calls run first
    sites: int  # added to an instruction's site, so that the sum also tells the chain
    callees: Frame | None
    sibling: Frame | None
    previous: Frame | None  # among those with their own sites


class Filling(Record):
    """How a made-up buffer is filled."""

    pattern: int  # its place in `Pattern`
    value: int
    seed: int
    pointee: int  # the start of the buffer that its pointers lead into, or null


class Region(Record):
    """What pointers with one region number point into, or one allocation of a running program."""

    space: int
    origin: int  # the pointer to offset 0
    start: int  # the offsets that are in bounds
    end: int
    base: int  # its place in the block's shared memory, or in the thread's local memory
    window: int  # of a shared one, its 32-bit address in a kernel where those are laid out as on a GPU
    scalar: int  # of a global one, the type that a bulk copy makes its contents up as
    is_open: bool  # its size is a guess, so an access past the end is no fault
    data: Bytes  # of a real global buffer
    marks: Bytes  # of such a one, unless all its bytes are written
    filling: Filling | None  # of a made-up one
    is_written: bool
    is_read_only: bool  # no instruction writes it, so its plain reads need no shadow
    starts_unwritten: bool  # the host has stored nothing in it
    page_shift: int
    recent: Page | None
    newest: Page | None
    table: list[Page | None]  # of a real buffer, its pages by number
    touched_start: int
    touched_end: int


class Page(Record):
    """A block's shared memory, a warp's local memory, or a piece of a global buffer."""

    address: int  # of a global page
    start: int  # where it begins in `data`
    size: int
    data: Bytes
    marks: Bytes  # missing while all its bytes are written and clean
    clean: int  # of shared memory, how many of the first bytes are known to be written and clean
    tags: list[int]  # by byte, the origin of its poison
    narrowest: int  # of the writes to a made-up page
    planes: Plane | None
    published: list[Fact | None]  # by word and scope, what an atomic or volatile read of it acquires
    transfer_shift: int  # log2 of the size of the cells of the next two
    writers: list[Transfer | None]  # the latest asynchronous write of each
    readers: list[Reader | None]
    older: Page | None  # of the same region
    next: Page | None


class Plane(Record):
    """The shadow of one page for the accesses of one manner and size, with a cell for each element."""

    manner: Manner
    shift: int
    is_echo: bool  # of reads that only got back what their own thread wrote, or of writes that changed nothing
    newest: int
    in_flight: int
    latest: list[int]  # stamps
    values: list[int]
    others: list[int]  # the concurrent stamp that was furthest from the latest
    chains: list[Entry | None]  # instead of `others`, all the concurrent stamps
    next: Plane | None


class Entry(Record):
    stamp: int  # of lane 0
    lanes: int
    value: int
    next: Entry | None


class Probe(Record):
    """The access that the shadow is looking at."""

    warp: Warp
    page: Page
    manner: Manner
    space: int
    origin: int  # the pointer that offset 0 stands for
    shift: int
    stamp: int  # of lane 0
    floor: int  # earlier stamps are ordered before it
    offsets: list[int]
    register: int  # with the values read or written; -1 if `values` has them already
    values: list[int]
    valued: int  # the lanes that another access of the same value does not conflict with
    is_echo: bool  # it is a write that changes nothing
    is_wide: bool  # other blocks can reach the page


class Read(Record):
    """A read of shared memory that has not been stamped."""

    warp: Warp
    manner: Manner
    shift: int
    stamp: int
    lanes: int
    offsets: list[int]
    next: Read | None


class AsyncWrite(Record):
    plane: Plane
    cell: int
    stamp: int
    group: int
    next: AsyncWrite | None


class Fact(Record):
    """Says that some accesses of one block are over, as are all that its parents speak of."""

    block: int
    warp: int
    lanes: int
    lanes_until: int
    warp_until: int
    block_until: int
    signal: int  # the stamp of the write that published it
    left: Fact | None
    right: Fact | None
    is_parent: bool
    serial: int  # in the order of making, so greater than those of its parents
    earlier_fence: Fact | None  # for the one that a proxy fence makes
    search: int  # the last one that reached it
    next_queued: Fact | None
    next_indexed: Fact | None
    next_owned: Fact | None


class Search(Record):
    """A walk through the facts that a thread knows. It is kept, since the next question is often about the same."""

    number: int
    lane_knows: Fact | None
    block_knows: Fact | None
    head: Fact | None
    tail: Fact | None
    index: list[Fact | None]  # of the facts visited, by block and warp
    index_search: list[int]  # the search that each of its buckets is from


class Group(Record):
    """Lanes of one warp that are at one place."""

    pc: int  # where they go on
    lanes: int
    frame: Frame
    state: int
    site: int  # where they wait
    key: int  # a barrier's loop trips, a collective's mask, or the phase of a gate
    awaited: int  # the lanes that a collective needs
    votes: int
    gate: Gate
    completion: Completion | None  # that they wait for there
    next: Group | None


class Warp(Record):
    block: Block
    number: int
    slot: int  # its number in the cluster
    registers: Registers
    local: Page
    present: int  # the lanes that the block has threads for
    live: int
    frame: Frame  # of the running group
    ready: Group  # the head of a list in running order; like the next two, it is no group itself
    waiting: Group
    exited: Group
    spins: int
    polled_site: int
    polled_address: int
    synced: int  # the time of its last barrier with all of its lanes
    met: int  # the lanes at its last warp barrier
    crossed: int  # one more than the site of a collective that lanes elsewhere completed
    offered: list[int]
    sources: list[int]
    is_poisoned: bool
    poison: list[int]  # by register, a set of lanes
    tags: list[int]  # by register and lane, the origin of the poison
    has_knowledge: bool
    knows: list[Fact | None]  # by lane
    has_fenced: bool
    fenced: list[Fact | None]  # by scope and lane, what was fenced by it, or by a thread that it has met since
    async_writes: AsyncWrite | None
    groups: Completion | None  # those of its asynchronous operations that it has yet to wait for, the latest first
    bound: Fact | None  # the end of all its copies that were given to an mbarrier
    owed: list[int]  # by scope and parity, the lanes that have arrived at a group's barrier and not waited yet
    needs_product_fence: bool
    exchanged_at: int  # the time of the whole warp's last collective that orders reads
    exchanges: list[int]  # for each lane, the time and the members of its last such with only a part of the warp
    observed: int  # the pointer, the lanes and the time of its last synchronising read that decided a branch
    observers: int
    observed_at: int


class Block(Record):
    number: int  # in the order of starting
    rank: int  # in the grid, x fastest
    sm: int
    cluster: Cluster
    place: int  # its rank in the cluster
    has_exited: bool
    start: Completion
    prepared: Fact | None  # its start, and the initialisations of its barriers
    visits: Visit | None
    warps: list[Warp]
    shared: Page
    started: int  # times
    resumed: int
    synced: int
    only_reads: bool  # of its shared memory, until the next barrier
    knows: Fact | None
    fenced: list[Fact | None]  # by scope, what its threads fenced before its last barrier
    facts: Fact | None
    gates: Gate | None
    turn: int  # how many warps have had theirs in this pass
    first_warp: int
    warp_stride: int
    history: History
    next: Block | None


class History(Record):
    """What a trace keeps of one block."""

    rank: int
    is_kept: bool
    barriers: int
    turns: list[int]
    turn_count: int
    touches: list[int]
    keeps_touches: bool
    events: list[int]
    event_count: int


class Tally(Record):
    """What a trace counts for one line."""

    runs: int
    lanes: int
    shared_requests: int
    bank_conflicts: int
    global_requests: int
    sectors: int


class Report(Record):
    """A fault, as the engine hands it to the host."""

    kind: int
    site: int
    block: int  # a rank, like the next
    thread: int
    writes: bool
    other_site: int
    other_block: int
    other_thread: int
    other_writes: bool
    pointer: int
    size: int
    number: int  # a mask, a source lane, or an offset in shared memory
    agent: int
    other_agent: int
    is_silent: bool  # the write of this race left the bytes as they were
    events: int  # how many its block's history had
    stuck: Block | None  # whose threads the host should list before the run goes on
    history: History | None
    touches: list[int]
    since: int
    next: Report | None


class Seen(Record):
    key: int
    next: Seen | None


class Machine(Record):
    # The program
    code: list[Instruction]
    template: Registers
    register_count: int
    regions: list[Region]
    region_count: int  # of those that a pointer's own bits number; a program's allocations come after them
    first_region: int  # a pointer below this one's is an address in a running program
    reaches: list[int]  # for each allocation in order, the first address that belongs to it and the first after those
    allocation_count: int
    shared_size: int
    shared_marks: Bytes  # as each block starts with them: only padding counts as written
    local_stride: int
    local_template: Bytes
    local_template_size: int
    site_count: int
    site_capacity: int
    syncs_in_part: bool  # it has barriers of part of a warp or block, or fences
    has_fences: bool
    scopes: int  # the set of those that its fences and atomics name
    keeps_facts: bool  # it has completions to know of
    keeps_reads: bool  # of shared memory matter even after the block's next barrier
    transfer_shift: int
    maps_shared: bool  # it takes pointers into other blocks' shared memory
    group_barriers: int  # the set of the scopes whose barriers it uses
    shared_regions: list[int]  # their numbers, by window
    shared_region_count: int
    makes_maps_up: bool
    is_strict: bool  # it stops at code that was not understood, where that may matter
    tracks_poison: bool
    chain_samples: int  # how many stamps from other blocks, or of other values, stand for all such in a cell

    # The launch
    grid_x: int
    grid_y: int
    cluster_x: int
    cluster_y: int
    cluster_z: int
    cluster_size: int
    thread_count: int
    warp_count: int
    block_count: int
    listed_blocks: list[int]  # the first rank of each cluster to run, unless it is all of them
    next_rank: int
    rank_stride: int
    sm_count: int
    blocks_per_sm: int
    is_lockstep: bool
    random: int  # 0 for the plain order
    warp_quantum: int
    block_quantum: int
    measures_extents: bool

    # Between the host and the engine
    steps: int
    pause_at: int
    stop: int
    reports: Report | None
    reached: list[int]  # by site, the last round that it ran in
    print_number: int
    print_lanes: int
    print_arguments: list[int]
    passed_opaque: bool
    guessed_copies: bool  # a tensor map was made up
    unwritten_reads: list[int]  # the pointers that the tags of poison from global memory refer to
    unwritten_count: int
    unwritten_capacity: int
    finished: int  # blocks

    # The scheduler
    started: int
    resident: int
    running: Block | None
    warp: Warp
    pending: Block | None  # the resident blocks that have yet to run in this round
    later: Block | None
    sm_loads: list[int]
    next_sm: int
    attention: int  # the step count at which a loop must hand control back
    turn_start: int
    warp_deadline: int  # 0 between turns
    block_deadline: int
    cluster_deadline: int
    naps: int
    round: int
    round_start: int
    changed: bool  # memory, in this block's turn
    progressed: bool  # in this round
    idle_rounds: int
    digest: int
    digest_round: int

    # Calls
    root: Frame
    frames: Frame | None
    frame_count: int

    # Order
    now: int
    synced: int  # the time of the last grid barrier
    switches: list[int]  # the time and the number of each block that came to run
    switch_count: int
    switch_capacity: int
    ranks: list[int]  # for each of those, the block's rank
    gates: Gate | None
    grid_gate: Gate | None
    search: Search
    fact_count: int
    shares_facts: bool  # a grid barrier has passed facts from one cluster to another
    cleared: list[
        int
    ]  # for each thread, a stamp up to which a transfer is known to follow it, and a key to the transfer

    # The trace
    is_tracing: bool
    tallies: list[Tally]
    stays: list[int]
    stay_events: int
    first_history: History | None
    histories_left: int

    # Storage
    pages: list[Page | None]
    seen: list[Seen | None]
    probe: Probe
    late_probe: Probe
    first_read: Read | None  # of those put off, which are all from one block and one interval
    last_read: Read
    reads: int
    scratch: list[int]  # 32 of each
    scratch_values: list[int]
    scratch_results: list[int]
    staging: Bytes
    workspace: Bytes  # for the compiled products
    copy: Copy
    spare_clusters: Cluster | None
    spare_completions: Completion | None
    spare_transfers: Transfer | None
    spare_groups: Group | None
    spare_entries: Entry | None
    spare_reads: Read | None
    spare_facts: Fact | None
    spare_writes: AsyncWrite | None
    heap_next: int  # these four are for the compiled primitives
    heap_end: int
    heap_chunks: int
    heap_left: int
