"""The opcodes of the pure operations, and their meanings in the un-jitted engine."""

from __future__ import annotations

from functools import cache
from typing import Final, NamedTuple

import numpy as np

from cuda_lint_ir.meanings import Meaning, Number, meaning
from cuda_lint_ir.operations import COMPARISONS, SIGNATURES, Op
from cuda_lint_ir.scalars import Scalar

from .codes import FIRST_PURE

SCALARS: Final = tuple(Scalar)
SCALAR_COUNT: Final = len(SCALARS)
# By a scalar's place in SCALARS: two sets, and a table of two bits for each.
FLOATS: Final = sum(each.is_float << place for place, each in enumerate(SCALARS))
SIGNED: Final = sum(each.is_signed << place for place, each in enumerate(SCALARS))
LOG_SIZES: Final = sum((each.size.bit_length() - 1) << 2 * place for place, each in enumerate(SCALARS))
F32: Final = SCALARS.index(Scalar.F32)


def size_of(scalar: int) -> int:
    return 1 << (LOG_SIZES >> 2 * scalar & 3)


class Operation(NamedTuple):
    op: Op | None  # None for `pointer + index * scale`, whose scale is a constant U64
    operand: Scalar  # the type of the values of SELECT, and of an index
    result: Scalar


@cache
def operations() -> dict[Operation, int]:
    """Every operation with its opcode. Conversions come first, by source and then by target."""
    listed = [Operation(Op.CONVERT, source, target) for source in SCALARS for target in SCALARS]
    for op, (_, allowed) in SIGNATURES.items():
        types = [scalar for scalar in SCALARS if scalar in allowed]
        if op is Op.BITCAST:
            types.remove(Scalar.BOOL)
            listed += [Operation(op, old, new) for old in types for new in types if old.size == new.size]
        elif op is not Op.CONVERT:
            listed += [Operation(op, each, Scalar.BOOL if op in COMPARISONS else each) for each in types]
    listed += [Operation(None, index, Scalar.PTR) for index in (Scalar.I32, Scalar.U32, Scalar.I64, Scalar.U64)]
    return {operation: FIRST_PURE + place for place, operation in enumerate(listed)}


MEANINGS: Final[dict[int, tuple[Meaning, int]]] = {}
"""The function and the number of operands of each opcode that has been handed out."""


@cache
def opcode(op: Op | None, operand: Scalar, result: Scalar) -> int:
    code = operations()[Operation(op, operand, result)]
    MEANINGS[code] = (meaning(op, operand, result), SIGNATURES[op][0]) if op else (_index, 3)
    return code


def _index(base: Number, index: Number, scale: Number) -> Number:
    return base + index.astype(np.uint64) * scale
