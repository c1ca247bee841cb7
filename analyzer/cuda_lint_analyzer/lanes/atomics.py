"""The results of atomic operations when many threads make them at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.meanings import Number
from cuda_lint_ir.operations import AtomicOp

from .values import Value

_UPDATES: dict[AtomicOp, Callable[..., Number]] = {
    AtomicOp.ADD: np.add,
    AtomicOp.MIN: np.minimum,
    AtomicOp.MAX: np.maximum,
    AtomicOp.AND: np.bitwise_and,
    AtomicOp.OR: np.bitwise_or,
    AtomicOp.XOR: np.bitwise_xor,
    AtomicOp.LOAD: lambda old: old,
    AtomicOp.STORE: lambda old, new: new,
    AtomicOp.EXCHANGE: lambda old, new: new,
    AtomicOp.COMPARE_EXCHANGE: lambda old, expected, new: np.where(old == expected, new, old),
    AtomicOp.INCREMENT: lambda old, bound: np.where(old >= bound, 0, old + 1),
    AtomicOp.DECREMENT: lambda old, bound: np.where((old == 0) | (old > bound), bound, old - 1),
}
_EXACT_TURNS = 32  # past so many threads on one cell, the rest go at once


def apply(op: AtomicOp, cells: Number, index: Number, operands: Sequence[Number]) -> Number:
    """Updates `cells[index]` for each thread in turn, and gives what each of them saw."""
    if not len(index) or op is AtomicOp.LOAD:
        return cells[index]
    order = np.argsort(index, kind="stable")
    sorted_index = index[order]
    first = np.searchsorted(sorted_index, sorted_index)
    old = np.empty(len(index), cells.dtype)
    if op is AtomicOp.INCREMENT and operands[0].min() >= int(cells[index].max()) + len(index):
        op, operands = AtomicOp.ADD, [np.ones_like(operands[0])]
    if op is AtomicOp.ADD:
        before = np.cumsum(operands[0][order], dtype=cells.dtype) - operands[0][order]
        old[order] = cells[sorted_index] + (before - before[first])
        np.add.at(cells, index, operands[0])
        return old
    turn = np.minimum(np.arange(len(index)) - first, _EXACT_TURNS)
    for number in range(int(turn.max()) + 1):
        rows = order[turn == number]
        old[rows] = cells[index[rows]]
        cells[index[rows]] = _UPDATES[op](old[rows], *(each[rows] for each in operands))
    return old


def only_polls(node: ir.Atomic) -> bool:
    """It is there to read the word, and leaves it as it was."""
    values = [each.value if isinstance(each, ir.Const) else None for each in node.operands]
    if node.op is AtomicOp.COMPARE_EXCHANGE:
        return None not in values and values[0] == values[1]
    return node.op is AtomicOp.LOAD or (node.op in (AtomicOp.ADD, AtomicOp.OR, AtomicOp.MAX) and values == [0])


def counts_down(op: AtomicOp, operands: Sequence[Value]) -> bool:
    if op is AtomicOp.ADD and (step := operands[0][0]).dtype.kind in "iu":
        return bool((step + step.dtype.type(1) == 0).all())
    return op is AtomicOp.DECREMENT
