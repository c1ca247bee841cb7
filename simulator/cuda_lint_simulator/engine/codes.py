"""The numbers that the translator, the engine and the host agree on."""

from typing import Final

ALL_LANES: Final = 0xFFFFFFFF

# Opcodes. Those from FIRST_PURE on are in `operations`.
BRANCH: Final = 0  # the lanes where `first` is true, xor `number`, go to `target`
JUMP: Final = 1
LOOP: Final = 2  # a jump backwards; `number` is 1 if the loop polls
LOAD: Final = 3  # `first` is the pointer
STORE: Final = 4  # `second` is the value; `third` is the group of an asynchronous copy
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
GATE_INIT: Final = 17  # gates are the named and the split barriers; `first` is the name
GATE_ARRIVE: Final = 18  # `number` is 1 for a named barrier, whose thread count is `second`
GATE_WAIT: Final = 19
FENCE: Final = 20
ASYNC_WAIT: Final = 21  # for the copies of the groups below `first`
OPAQUE: Final = 22  # `first` is a pointer that it is handed; `number` is 1 if it may synchronise
MAKE_UP: Final = 23
PRINT_ARGUMENT: Final = 24
PRINT: Final = 25
FAIL: Final = 26  # `number` is the fault
TALLY: Final = 27
CHECK: Final = 28  # the fault `number` where `first` is true; `second` and `third` are 64-bit values that describe it
FIRST_PURE: Final = 32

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

# Registers that every program has.
OFFSETS: Final = 0  # where each lane's access is in its page; never poisoned, so it also stands for no operand
OFFERED: Final = 1  # holds the poison of values that wait in a shuffle or a vote
SCRATCH: Final = 2  # this and the next are for the compiled primitives
BLOCK_X: Final = 4  # then y and z
FIRST_RANK: Final = 7  # of the warp's lane 0

# A pointer is `(region << REGION_SHIFT) + offset`, and the offset may be negative.
REGION_SHIFT: Final = 40
REGION_REACH: Final = 1 << 39

# Spaces. The first two are also bits of a set.
SHARED: Final = 1
GLOBAL: Final = 2
LOCAL: Final = 4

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
ASSERTION: Final = 48  # no run goes on after this one or a later one
TRAP: Final = 49
STACK_OVERFLOW: Final = 50
BAD_CALL: Final = 51
REFUSAL: Final = 52

MAX_CALL_DEPTH: Final = 4096
PAGE_BUCKETS: Final = 1 << 13
TOUCH_FIELDS: Final = 3  # for each shared word, for its reads and then its writes: first stamp, set of warps, count
TURN_FIELDS: Final = 3  # for each turn of a warp: barriers passed before it, warp, steps
MAX_TURNS: Final = 2048
STAY_FIELDS: Final = 4  # for each block: number, SM, and the places of its start and its end among all those events
MAX_STAYS: Final = 4096
