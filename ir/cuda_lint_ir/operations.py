"""The names and signatures of everything that the IR can do. `meanings` says what each pure operation computes."""

from __future__ import annotations

from enum import Enum, IntEnum, auto

from .scalars import Scalar
from .tensors import TENSOR_FIELD_COUNT


class _Name(Enum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name.lower()

    __hash__ = object.__hash__


class Op(_Name):
    """A pure operation. Its operands share one type, except for the condition of SELECT."""

    ADD = auto()
    SUB = auto()
    MUL = auto()
    DIV = auto()
    REM = auto()
    MIN = auto()
    MAX = auto()
    NEG = auto()
    ABS = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    NOT = auto()
    SHL = auto()
    SHR = auto()
    MUL_HIGH = auto()
    POPCOUNT = auto()
    LEADING_ZEROS = auto()
    BIT_REVERSE = auto()
    EQ = auto()
    NE = auto()
    LT = auto()
    LE = auto()
    GT = auto()
    GE = auto()
    SELECT = auto()
    CONVERT = auto()
    BITCAST = auto()
    FMA = auto()
    SQRT = auto()
    FLOOR = auto()
    CEIL = auto()
    TRUNC = auto()
    RINT = auto()
    COPYSIGN = auto()
    POW = auto()
    ATAN2 = auto()
    HYPOT = auto()
    EXP = auto()
    EXP2 = auto()
    EXPM1 = auto()
    LOG = auto()
    LOG2 = auto()
    LOG10 = auto()
    LOG1P = auto()
    SIN = auto()
    COS = auto()
    TAN = auto()
    ASIN = auto()
    ACOS = auto()
    ATAN = auto()
    SINH = auto()
    COSH = auto()
    TANH = auto()
    ASINH = auto()
    ACOSH = auto()
    ATANH = auto()
    CBRT = auto()
    ERF = auto()
    ERFC = auto()
    LGAMMA = auto()


COMPARISONS = frozenset({Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE})
NEGATED = {Op.EQ: Op.NE, Op.NE: Op.EQ, Op.LT: Op.GE, Op.GE: Op.LT, Op.GT: Op.LE, Op.LE: Op.GT}
MIRRORED = {Op.EQ: Op.EQ, Op.NE: Op.NE, Op.LT: Op.GT, Op.GT: Op.LT, Op.LE: Op.GE, Op.GE: Op.LE}
INTEGERS = frozenset({Scalar.I32, Scalar.U32, Scalar.I64, Scalar.U64})
FLOATS = frozenset({Scalar.F32, Scalar.F64})

_SPECIAL_SIGNATURES: list[tuple[tuple[Op, ...], int, frozenset[Scalar]]] = [
    ((Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.REM, Op.MIN, Op.MAX), 2, INTEGERS | FLOATS),
    ((Op.NEG, Op.ABS), 1, INTEGERS | FLOATS),
    ((Op.AND, Op.OR, Op.XOR), 2, INTEGERS | {Scalar.BOOL}),
    ((Op.NOT,), 1, INTEGERS | {Scalar.BOOL}),
    ((Op.SHL, Op.SHR, Op.MUL_HIGH), 2, INTEGERS),
    ((Op.POPCOUNT, Op.LEADING_ZEROS, Op.BIT_REVERSE), 1, frozenset({Scalar.U32, Scalar.U64})),
    (tuple(COMPARISONS), 2, INTEGERS | FLOATS | {Scalar.PTR}),
    ((Op.SELECT,), 3, frozenset(Scalar)),
    ((Op.CONVERT, Op.BITCAST), 1, frozenset(Scalar)),
    ((Op.FMA,), 3, FLOATS),
    ((Op.COPYSIGN, Op.POW, Op.ATAN2, Op.HYPOT), 2, FLOATS),
]
SIGNATURES: dict[Op, tuple[int, frozenset[Scalar]]] = dict.fromkeys(Op, (1, FLOATS)) | {
    op: (arity, types) for ops, arity, types in _SPECIAL_SIGNATURES for op in ops
}
"""Each operation's number of operands, and the types that they may have."""


class Coordinate(_Name):
    """Where a thread is in its launch. All are U32."""

    THREAD_X = auto()
    THREAD_Y = auto()
    THREAD_Z = auto()
    BLOCK_X = auto()
    BLOCK_Y = auto()
    BLOCK_Z = auto()
    BLOCK_DIM_X = auto()
    BLOCK_DIM_Y = auto()
    BLOCK_DIM_Z = auto()
    GRID_DIM_X = auto()
    GRID_DIM_Y = auto()
    GRID_DIM_Z = auto()
    RANK = auto()  # the thread's number in its block, x fastest
    LANE = auto()
    DYNAMIC_SHARED_BYTES = auto()


class AtomicOp(_Name):
    """Each gives the old value. Types: 16 to 64-bit integers; ADD, EXCHANGE, LOAD and STORE also take floats."""

    ADD = auto()
    EXCHANGE = auto()
    COMPARE_EXCHANGE = auto()  # operands: the expected value, then the new one
    MIN = auto()
    MAX = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    INCREMENT = auto()  # old >= operand ? 0 : old + 1
    DECREMENT = auto()  # old == 0 || old > operand ? operand : old - 1
    LOAD = auto()  # no operand
    STORE = auto()


class Scope(IntEnum):
    """The threads that an atomic, a fence or a barrier is meant for. The system counts as the device."""

    BLOCK = 0
    CLUSTER = 1
    DEVICE = 2


class Effect(_Name):
    """An intrinsic that involves other threads or the device. `EFFECTS` has the signatures."""

    BARRIER = auto()  # __syncthreads
    BARRIER_COUNT = auto()  # the same, giving how many threads passed true
    NAMED_BARRIER = auto()  # (id, threads); 0 threads is the whole block; threads may come from different places
    NAMED_ARRIVE = auto()  # the same, without waiting
    SPLIT_INIT = auto()  # (address, arrivals in a phase) of an mbarrier; the address is only the barrier's name
    SPLIT_INVALIDATE = auto()  # (address)
    SPLIT_ARRIVE = auto()  # (address, count); gives the phase's parity, plus 2 if this arrival completed the phase
    SPLIT_DROP = auto()  # (address, count): later phases need that many arrivals fewer
    SPLIT_EXPECT = auto()  # (address, bytes) that the phase also waits for; a negative number delivers them
    SPLIT_WAIT = auto()  # (address, parity): until the latest phase of that parity is complete
    SPLIT_TEST = auto()  # the same, but it gives whether that is so, and does not wait
    GROUP_ARRIVE = auto()  # (whether it releases the thread's accesses) at the barrier of its scope: cluster or grid
    GROUP_WAIT = auto()
    GRID_BARRIER = auto()
    WARP_BARRIER = auto()  # (mask); lanes may come from different places
    TILE_BARRIER = auto()  # the same, but a missing lane is a divergent barrier and not a bad mask
    SHUFFLE = auto()  # (mask, value, source lane from 0 to 31); orders no memory, like the next two
    BALLOT = auto()  # (mask, predicate)
    MATCH = auto()  # (mask, value), giving the lanes with the same value
    ACTIVE_MASK = auto()
    FENCE = auto()  # for its scope
    PROXY_FENCE = auto()  # orders ordinary accesses before the bulk copies and asynchronous products that follow
    ASYNC_COPY = auto()  # (shared target, source, constant size, bytes to read; the rest is zeros)
    ASYNC_COMMIT = auto()
    ASYNC_WAIT = auto()  # (n): until at most the thread's n newest committed groups are in flight
    ASYNC_BIND = auto()  # (address): that mbarrier's phase also waits for the thread's copies so far
    BULK_COPY = auto()  # (target, source, size, mbarrier or null for a group, multicast mask, reduction, element)
    ASYNC_STORE = auto()  # the same for a few bytes of the thread's own, which need no proxy fence
    TENSOR_COPY = auto()  # (shared tile, mbarrier or null to store, multicast mask, reduction), then `tensors.Field`s
    BULK_COMMIT = auto()
    BULK_WAIT = auto()  # (n, whether it only waits for the sources to be read)
    MATRIX_PRODUCT = auto()  # of its form; `tensors.Product` says what the arguments are
    MATRIX_ARRANGE = auto()  # (address of a fragment): deals its elements out anew among the lanes, as its form says
    ASYNC_PRODUCT = auto()  # a wgmma
    PRODUCT_FENCE = auto()
    PRODUCT_COMMIT = auto()
    PRODUCT_WAIT = auto()  # (n)
    CLUSTER_SIZE = auto()  # (constant axis)
    IS_COOPERATIVE = auto()  # the launch
    MAP_SHARED = auto()  # (pointer, rank): the same place in the shared memory of that block of the cluster
    SHARED_RANK = auto()  # (pointer, the running block's rank): the rank of the block that it points into
    TO_SHARED = auto()  # a pointer to its 32-bit shared address, which keeps offsets and alignment
    FROM_SHARED = auto()
    REQUIRE_ALIGNED = auto()  # (pointer, bytes): the address must be a multiple of that power of two
    REQUIRE_PITCH = auto()  # (pointer, bytes from one of its rows to the next, bytes): the same for that distance
    ASSERT = auto()  # a precondition to the checker, a fault to the simulator
    TRAP = auto()  # on the host too: exit, abort, throw
    EXIT = auto()  # the thread ends, as by a return from the kernel


REDUCTIONS = (
    None,
    AtomicOp.ADD,
    AtomicOp.MIN,
    AtomicOp.MAX,
    AtomicOp.INCREMENT,
    AtomicOp.DECREMENT,
    AtomicOp.AND,
    AtomicOp.OR,
    AtomicOp.XOR,
)
"""What a bulk copy may do with its target's old values, by the number that it is given."""

_I32, _U32, _PTR, _BOOL = Scalar.I32, Scalar.U32, Scalar.PTR, Scalar.BOOL
EFFECTS: dict[Effect, tuple[tuple[Scalar | None, ...], Scalar | None]] = {
    Effect.BARRIER: ((), None),
    Effect.BARRIER_COUNT: ((_BOOL,), _U32),
    Effect.NAMED_BARRIER: ((_U32, _U32), None),
    Effect.NAMED_ARRIVE: ((_U32, _U32), None),
    Effect.SPLIT_INIT: ((_PTR, _U32), None),
    Effect.SPLIT_INVALIDATE: ((_PTR,), None),
    Effect.SPLIT_ARRIVE: ((_PTR, _U32), _U32),
    Effect.SPLIT_DROP: ((_PTR, _U32), None),
    Effect.SPLIT_EXPECT: ((_PTR, _I32), None),
    Effect.SPLIT_WAIT: ((_PTR, _U32), None),
    Effect.SPLIT_TEST: ((_PTR, _U32), _BOOL),
    Effect.GROUP_ARRIVE: ((_BOOL,), None),
    Effect.GROUP_WAIT: ((), None),
    Effect.GRID_BARRIER: ((), None),
    Effect.WARP_BARRIER: ((_U32,), None),
    Effect.TILE_BARRIER: ((_U32,), None),
    Effect.SHUFFLE: ((_U32, None, _U32), None),
    Effect.BALLOT: ((_U32, _BOOL), _U32),
    Effect.MATCH: ((_U32, Scalar.U64), _U32),
    Effect.ACTIVE_MASK: ((), _U32),
    Effect.FENCE: ((), None),
    Effect.PROXY_FENCE: ((), None),
    Effect.ASYNC_COPY: ((_PTR, _PTR, _U32, _U32), None),
    Effect.ASYNC_COMMIT: ((), None),
    Effect.ASYNC_WAIT: ((_U32,), None),
    Effect.ASYNC_BIND: ((_PTR,), None),
    Effect.BULK_COPY: ((_PTR, _PTR, _U32, _PTR, _U32, _U32, _U32), None),
    Effect.ASYNC_STORE: ((_PTR, _PTR, _U32, _PTR, _U32, _U32, _U32), None),
    Effect.TENSOR_COPY: ((_PTR, _PTR, _U32, _U32, _PTR, *[Scalar.I64] * (TENSOR_FIELD_COUNT - 1)), None),
    Effect.BULK_COMMIT: ((), None),
    Effect.BULK_WAIT: ((_U32, _BOOL), None),
    Effect.MATRIX_PRODUCT: ((), None),
    Effect.MATRIX_ARRANGE: ((_PTR,), None),
    Effect.ASYNC_PRODUCT: ((), None),
    Effect.PRODUCT_FENCE: ((), None),
    Effect.PRODUCT_COMMIT: ((), None),
    Effect.PRODUCT_WAIT: ((_U32,), None),
    Effect.CLUSTER_SIZE: ((_U32,), _U32),
    Effect.IS_COOPERATIVE: ((), _BOOL),
    Effect.MAP_SHARED: ((_PTR, _U32), _PTR),
    Effect.SHARED_RANK: ((_PTR, _U32), _U32),
    Effect.TO_SHARED: ((_PTR,), _U32),
    Effect.FROM_SHARED: ((_U32,), _PTR),
    Effect.REQUIRE_ALIGNED: ((_PTR, _U32), None),
    Effect.REQUIRE_PITCH: ((_PTR, _U32, _U32), None),
    Effect.ASSERT: ((_BOOL,), None),
    Effect.TRAP: ((), None),
    Effect.EXIT: ((), None),
}
"""The types of each effect's arguments and result. SHUFFLE's value is of any type, and so is its result."""

PRODUCTS = frozenset({Effect.MATRIX_PRODUCT, Effect.ASYNC_PRODUCT})
"""Their forms say what arguments they take."""

SIMULATED_EFFECTS = frozenset(
    {Effect.SPLIT_ARRIVE, Effect.SPLIT_EXPECT, Effect.SPLIT_WAIT, Effect.SPLIT_TEST, Effect.ASYNC_BIND}
    | {Effect.GROUP_ARRIVE, Effect.GROUP_WAIT, Effect.MAP_SHARED}
    | {Effect.BULK_COPY, Effect.ASYNC_STORE, Effect.TENSOR_COPY, Effect.ASYNC_PRODUCT}
)
"""Those that only the simulator can judge, since threads must be suspended and blocks must run side by side."""
