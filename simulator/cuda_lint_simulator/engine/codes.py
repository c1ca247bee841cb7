"""The numbers that the translator, the engine and the host agree on."""

from typing import Final

ALL_LANES: Final = 0xFFFFFFFF

# Opcodes. Those from FIRST_PURE on are in `operations`.
BRANCH: Final = 0  # the lanes where `first` is true, xor `number`, go to `target`
JUMP: Final = 1
LOOP: Final = 2  # a jump backwards; `number` is 1 if the loop polls
LOAD: Final = 3  # `first` is the pointer
STORE: Final = 4  # `second` is the value; `third` is the group of an asynchronous copy; `result` is for scratch
ATOMIC: Final = 5  # `number` is the operation
CALL: Final = 6
RETURN: Final = 7
EXIT: Final = 8  # `number` is 1 at the end of the kernel
BARRIER: Final = 9  # `first` identifies the loop trips, `second` is the vote; `number` is 1 if any place will do
GRID_BARRIER: Final = 10
WARP_BARRIER: Final = 11  # from here to MATCH, `first` is the mask
TILE_BARRIER: Final = 12  # `number` is 1 if lanes may have exited
SHUFFLE: Final = 13  # `number` is 1 if a bad source lane gives poison
BALLOT: Final = 14
MATCH: Final = 15
ACTIVE_MASK: Final = 16
NAMED_ARRIVE: Final = 17  # `first` is the barrier's number, and `second` its count of threads
NAMED_WAIT: Final = 18  # `second` is the parity of the phase
FENCE: Final = 20  # `number` is the scope
ASYNC_WAIT: Final = 21  # for the groups below `first`, in the set of queues `number`
OPAQUE: Final = 22  # `first` is a pointer that it is handed; `number` is 1 if it may synchronise
MAKE_UP: Final = 23  # `number` is 1 if the value stands for code that was not understood
PRINT_ARGUMENT: Final = 24
PRINT: Final = 25
FAIL: Final = 26  # `number` is the fault
TALLY: Final = 27
CHECK: Final = 28  # the fault `number` where `first` is true; `second` and `third` are 64-bit values that describe it
FIRST_ASYNC: Final = 32  # from here on, they do what the IR's effects of these names do
SPLIT_INIT: Final = 32
SPLIT_INVALIDATE: Final = 33
SPLIT_ARRIVE: Final = 34
SPLIT_DROP: Final = 35
SPLIT_EXPECT: Final = 36
ASYNC_BIND: Final = 37
SPLIT_TEST: Final = 38
SPLIT_WAIT: Final = 39
GROUP_ARRIVE: Final = 40  # `number` is the scope
GROUP_WAIT: Final = 41
PROXY_FENCE: Final = 42
BULK_COPY: Final = 43  # `first` is the thread's open group, as for the next two; `number` is the agent
TENSOR_COPY: Final = 44
ASYNC_PRODUCT: Final = 45  # `second` is whether it adds to the sums
PRODUCT_FENCE: Final = 46
MATRIX_PRODUCT: Final = 47
MATRIX_ARRANGE: Final = 48
FIRST_PURE: Final = 64

# How poison passes through a pure operation, in its `number`.
FROM_ANY_OPERAND: Final = 0
FROM_CHOSEN_OPERAND: Final = 1
UNLESS_OTHER_IS_FALSE: Final = 2
UNLESS_OTHER_IS_TRUE: Final = 3
FROM_BOTH_OPERANDS: Final = 4

# Atomic operations.
ADD: Final = 0
EXCHANGE: Final = 1
COMPARE_EXCHANGE: Final = 2
MIN: Final = 3
MAX: Final = 4
AND: Final = 5
OR: Final = 6
XOR: Final = 7
INCREMENT: Final = 8
DECREMENT: Final = 9

# Scopes, as the IR numbers them.
BLOCK_SCOPE: Final = 0
CLUSTER_SCOPE: Final = 1
DEVICE_SCOPE: Final = 2
SCOPES: Final = 3

# Kinds of gate. The last two have the numbers of their scopes.
NAMED_GATE: Final = 0
CLUSTER_GATE: Final = 1
GRID_GATE: Final = 2
SPLIT_GATE: Final = 3

# Who makes an access.
BY_THREAD: Final = 0
BY_THREAD_COPY: Final = 1  # cp.async
BY_BULK_COPY: Final = 2
BY_ASYNC_STORE: Final = 3
BY_PRODUCT: Final = 4

# A thread's queues of asynchronous work, each a bit of a set.
COPIES: Final = 1
BULK_READS: Final = 2
BULK_WRITES: Final = 4
PRODUCTS: Final = 8

# Registers that every program has.
OFFSETS: Final = 0  # where each lane's access is in its page; never poisoned, so it also stands for no operand
OFFERED: Final = 1  # holds the poison of values that wait in a shuffle or a vote
SCRATCH: Final = 2  # this and the next are for the compiled primitives
BLOCK_X: Final = 4  # then y and z
FIRST_RANK: Final = 7  # of the warp's lane 0

# A pointer is `(region << REGION_SHIFT) + offset`, and the offset may be negative.
REGION_SHIFT: Final = 40
REGION_REACH: Final = 1 << 39
RANK_SHIFT: Final = 24  # an offset into another block's shared memory has that block's rank, plus one, from this bit on
MOST_RANKS: Final = 32

# Spaces. The first two are also bits of a set.
SHARED: Final = 1
GLOBAL: Final = 2
LOCAL: Final = 4

# What limits a conflict between two manners, as further bits of that set.
ONLY_BEYOND_SCOPE: Final = 8
UNLESS_EXCHANGED: Final = 16

# The state of each byte, in `Page.marks`.
UNWRITTEN: Final = 0
POISONED: Final = 1
WRITTEN: Final = 0xFF

# A stamp is `time | site << THREAD_BITS | thread`, and time goes in steps of TICK.
THREAD_BITS: Final = 10
THREAD_MASK: Final = (1 << THREAD_BITS) - 1
SITE_MASK: Final = (1 << 20) - 1
TICK: Final = 1 << 30
IN_FLIGHT: Final = (1 << 63) - TICK  # the time of an asynchronous write until it is waited for

# The states of a group of lanes, each a bit of a set.
READY: Final = 1
ASLEEP: Final = 2  # in a polling loop, so that others can run
AT_BARRIER: Final = 4
AT_GRID_BARRIER: Final = 8  # with the whole of its block
AT_COLLECTIVE: Final = 16
AT_GATE: Final = 32
AT_OPAQUE: Final = 64
EXITED: Final = 128

# Why the machine returned to the host.
RUNNING: Final = 0
PAUSED: Final = 1  # its slice of steps is over, or it has faults to hand over
PRINTING: Final = 2
FINISHED: Final = 3

# Faults.
RACE: Final = 0
OUT_OF_BOUNDS: Final = 1
MISALIGNED: Final = 2
UNINITIALIZED: Final = 3
CALLER_NOT_IN_MASK: Final = 4
MASKS_DIFFER: Final = 5
BAD_SOURCE_LANE: Final = 6
LANES_NEVER_CALL: Final = 7
BARRIER_MISSED: Final = 8
TILE_MISSED: Final = 9
GATE_MISSED: Final = 10
GRID_MISSED: Final = 11
ENDLESS_WAIT: Final = 12
GLOBAL_UNINITIALIZED: Final = 13
BAD_ALIGNMENT: Final = 14  # of a pointer that an intrinsic is given
BAD_PITCH: Final = 15
OVERFLOW: Final = 16
BAD_SIZE: Final = 17  # of a bulk copy
ASYNC_RACE: Final = 18
NO_PROXY_FENCE: Final = 19
NO_PRODUCT_FENCE: Final = 20
NOT_INITIALIZED: Final = 21  # from here to UNPAIRED, a misuse of a gate
UNORDERED_INIT: Final = 22
BAD_COUNT: Final = 23
COUNTS_DIFFER: Final = 24
TOO_MANY_ARRIVALS: Final = 25
EARLY_ARRIVAL: Final = 26
UNPAIRED: Final = 27
NOT_STARTED: Final = 28  # these three are of another block of the cluster
MAY_HAVE_EXITED: Final = 29
NO_SUCH_BLOCK: Final = 30
ASSERTION: Final = 48  # no run goes on after this one or a later one
TRAP: Final = 49
STACK_OVERFLOW: Final = 50
BAD_CALL: Final = 51
REFUSAL: Final = 52
UNKNOWN_USED: Final = 53  # a value from code that was not understood decides a branch or an address
UNKNOWN_MAP: Final = 54
FOREIGN_GATE: Final = 55  # a barrier in global memory that the launch does not initialise
FOREIGN_FRAGMENT: Final = 56  # one that is not in a thread's own memory

MAX_CALL_DEPTH: Final = 4096
PAGE_BUCKETS: Final = 1 << 13
TOUCH_FIELDS: Final = 3  # for each shared word, for its reads and then its writes: first stamp, set of warps, count
TURN_FIELDS: Final = 3  # for each turn of a warp: barriers passed before it, warp, steps
MAX_TURNS: Final = 2048
STAY_FIELDS: Final = 4  # for each block: number, SM, and the places of its start and its end among all those events
MAX_STAYS: Final = 4096
EVENT_FIELDS: Final = 5  # for each event at a gate: which of the next five, warp, the gate's name, phase, site
ARRIVES: Final = 0
COPIES_FOR: Final = 1
COMPLETES: Final = 2
WAITS: Final = 3
PASSES: Final = 4
MAX_EVENTS: Final = 2048
STAGING_HALF: Final = 1 << 18  # bytes; more than any block's shared memory
