"""Works out which value of a guess, or of some data, would turn a condition."""

from __future__ import annotations

import math
from collections.abc import Iterator

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import COMPARISONS, MIRRORED, NEGATED, Op
from cuda_lint_ir.scalars import Scalar

from ..facts.structure import is_pure
from ..taints import Kind
from . import expressions
from .coverage import MASKED, Flip
from .machine import Machine
from .values import Frame, in_lane

_BEYOND = {Op.NE: 1, Op.GT: 1, Op.LT: -1}


def flips(m: Machine, f: Frame, condition: ir.Expression, wanted: bool, taint: int) -> Iterator[Flip]:
    """`taint` is that of the whole condition, and stands for a side that cannot be evaluated again."""
    if not isinstance(condition, ir.Apply):
        if isinstance(condition, ir.Get | ir.Load):
            yield from _compare(m, f, condition, Op.NE if wanted else Op.EQ, condition, ir.Const(Scalar.I32, 0), taint)
    elif condition.op is Op.NOT:
        yield from flips(m, f, condition.operands[0], not wanted, taint)
    elif condition.op in (Op.AND, Op.OR):
        for operand in condition.operands:
            if not is_pure(operand) or not (m.mask.pick(expressions.value(operand)(m, f)[0]) == wanted).all():
                yield from flips(m, f, operand, wanted, taint)
    elif condition.op is Op.CONVERT:
        yield from _compare(
            m, f, condition, Op.NE if wanted else Op.EQ, condition.operands[0], ir.Const(Scalar.I32, 0), taint
        )
    elif condition.op in COMPARISONS:
        op, (left, right) = condition.op if wanted else NEGATED[condition.op], condition.operands
        yield from _compare(m, f, condition, op, left, right, taint)
        yield from _compare(m, f, condition, MIRRORED[op], right, left, taint)


def _compare(
    m: Machine, f: Frame, test: ir.Expression, op: Op, free: ir.Expression, fixed: ir.Expression, taint: int
) -> Iterator[Flip]:
    if not is_pure(fixed) or free.type is Scalar.PTR:
        return
    lane = int(m.mask.lanes[-1 if op in (Op.GT, Op.GE) else 0])
    data, bound_taint = expressions.value(fixed)(m, f)
    bound, is_exact = in_lane(data, lane), op is Op.EQ and not bound_taint and not data.ndim
    seen = 0
    if is_pure(free):
        data, taint = expressions.value(free)(m, f)
        seen = in_lane(data, lane)
    causes = tuple(m.causes.of(taint, Kind.GUESS, Kind.DATA))
    if math.isinf(bound) and op is Op.EQ and (contents := tuple(m.causes.of(taint, Kind.DATA))):
        yield Flip(test, contents, 0, MASKED)
    elif causes and math.isfinite(bound + seen) and abs(bound) < 2**31:
        yield Flip(test, causes, int(seen), int(bound) + _BEYOND.get(op, 0), is_exact)
