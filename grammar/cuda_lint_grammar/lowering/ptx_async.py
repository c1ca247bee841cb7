"""The PTX instructions of mbarriers, asynchronous copies and clusters. Each says whether it knows the form."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import REDUCTIONS, AtomicOp, Effect, Op, Scope
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.tensors import MAP_ELEMENTS, MOST_DIMENSIONS

from ..semantics import types
from . import folding

if TYPE_CHECKING:
    from .ptx import Instruction

_U32 = Scalar.U32
_ZERO, _ONE = folding.integer(0, _U32), folding.integer(1, _U32)
_ATOMICS = {name: AtomicOp(name) for name in ("add", "min", "max", "and", "or", "xor")} | {
    "exch": AtomicOp.EXCHANGE,
    "cas": AtomicOp.COMPARE_EXCHANGE,
    "inc": AtomicOp.INCREMENT,
    "dec": AtomicOp.DECREMENT,
}
_OTHER_COPIES = ("im2col", "gather4", "scatter4", "cta_group::2", "cp_mask")


def atomic_op(i: Instruction) -> AtomicOp | None:
    return next((_ATOMICS[word] for word in i.words if word in _ATOMICS), None)


def mbarrier(i: Instruction) -> bool:
    """An arrival's state is its phase's parity, which is all that a test can tell of it."""
    name = i.words[1]
    if name in ("arrive", "arrive_drop"):
        barrier, count = i.address(1), i.read(i.operands[2], _U32) if i.operands[2:] else _ONE
        if "expect_tx" in i.words:
            i.effect(Effect.SPLIT_EXPECT, barrier, count)
            count = _ONE
        if name == "arrive_drop":
            i.effect(Effect.SPLIT_DROP, barrier, count)
        i.write(i.operands[0], i.effect(Effect.SPLIT_ARRIVE, barrier, count))
    elif name in ("test_wait", "try_wait"):
        i.write(i.operands[0], i.effect(Effect.SPLIT_TEST, i.address(1), i.read(i.operands[2], _U32)))
    elif name in ("expect_tx", "complete_tx"):
        size = i.read(i.operands[1], Scalar.I32)
        i.effect(Effect.SPLIT_EXPECT, i.address(0), size if name == "expect_tx" else folding.apply(Op.NEG, size))
    elif name == "init":
        i.effect(Effect.SPLIT_INIT, i.address(0), i.read(i.operands[1], _U32))
    elif name == "inval":
        i.effect(Effect.SPLIT_INVALIDATE, i.address(0))
    else:
        return False
    return True


def copy(i: Instruction) -> bool:
    if "bulk" in i.words:
        return _bulk(i)
    name = i.words[2]
    if name == "mbarrier":
        i.effect(Effect.ASYNC_BIND, barrier := i.address(0))
        if "noinc" in i.words:
            i.effect(Effect.SPLIT_ARRIVE, barrier, _ONE)
    elif name in ("commit_group", "wait_all", "wait_group"):
        if name != "wait_group":
            i.effect(Effect.ASYNC_COMMIT)
        if name != "commit_group":
            i.effect(Effect.ASYNC_WAIT, i.read(i.operands[0], _U32) if i.operands else _ZERO)
    else:
        return _thread_copy(i)
    return True


def _thread_copy(i: Instruction) -> bool:
    size = i.read(i.operands[2], _U32)
    if not isinstance(size, ir.Const):
        return False
    read: ir.Expression = size
    if len(i.operands) > 3 + ("L2::cache_hint" in i.words):
        register = i.registers.get(i.operands[3].lstrip("!"))
        if register and register.type == types.BOOL:  # whether to ignore the source
            read = folding.apply(Op.SELECT, i.read(i.operands[3], Scalar.BOOL), _ZERO, size)
        else:
            read = i.read(i.operands[3], _U32)
    i.effect(Effect.ASYNC_COPY, i.address(0), i.address(1), size, read)
    return True


def _bulk(i: Instruction) -> bool:
    if "commit_group" in i.words:
        i.effect(Effect.BULK_COMMIT)
    elif "wait_group" in i.words:
        i.effect(Effect.BULK_WAIT, i.read(i.operands[0], _U32), folding.TRUE if "read" in i.words else folding.FALSE)
    elif "prefetch" not in i.words:
        return not any(each in i.opcode for each in _OTHER_COPIES) and _bulk_copy(i)
    return True


def _bulk_copy(i: Instruction) -> bool:
    is_shared = [word != "global" for word in i.words if word == "global" or word.startswith("shared")]
    is_tensor, has_barrier = "tensor" in i.words, "mbarrier::" in i.opcode
    target, source = i.address(0, is_shared[0]), i.address(1, is_shared[1])
    place = 2 if is_tensor else 3
    barrier = i.address(place, True) if has_barrier else folding.NULL
    ranks = i.read(i.operands[place + 1], Scalar.U16) if "multicast::cluster" in i.words else _ZERO
    if not is_tensor:
        return _transfer(i, Effect.BULK_COPY, target, source, i.read(i.operands[2], _U32), barrier, ranks)
    tile, tensor_map = (target, source) if has_barrier else (source, target)
    written = i.operands[has_barrier].partition(",")[2].strip("[]{} \t\n").split(",")
    position = [i.read(each.strip(), Scalar.I32) for each in written][:MOST_DIMENSIONS]
    reduction = folding.integer(REDUCTIONS.index(atomic_op(i)))
    i.call("__cl_copy_tensor", tile, tensor_map, barrier, ranks, reduction, *position)
    return True


def _transfer(i: Instruction, effect: Effect, *operands: ir.Expression) -> bool:
    op = atomic_op(i)
    if op not in REDUCTIONS or (op and i.types[0] not in MAP_ELEMENTS):
        return False
    numbers = REDUCTIONS.index(op), MAP_ELEMENTS.index(i.types[0]) if op else 0
    i.effect(effect, *operands, *map(folding.integer, numbers))
    return True


def store(i: Instruction) -> bool:
    """`st.async` and `red.async`."""
    if not i.types or "mbarrier::" not in i.opcode:
        return False
    values, shape = i.gather(1)
    return _transfer(i, Effect.ASYNC_STORE, i.address(0), values, folding.integer(shape.size), i.address(2), _ZERO)


def cluster_barrier(i: Instruction) -> bool:
    if "arrive" in i.words:
        releases = folding.FALSE if "relaxed" in i.words else folding.TRUE
        i.builder.emit(ir.Intrinsic(None, Effect.GROUP_ARRIVE, (releases,), i.span, Scope.CLUSTER))
    else:
        i.builder.emit(ir.Intrinsic(None, Effect.GROUP_WAIT, (), i.span, Scope.CLUSTER))
    return True


def map_address(i: Instruction) -> None:
    mapped = i.effect(Effect.MAP_SHARED, i.address(1), i.read(i.operands[2], _U32))
    i.write(i.operands[0], i.effect(Effect.TO_SHARED, mapped) if ".shared" in i.opcode else mapped)


def rank_of_address(i: Instruction) -> None:
    i.write(i.operands[0], i.effect(Effect.SHARED_RANK, i.address(1), i.read("%cluster_ctarank", _U32)))
