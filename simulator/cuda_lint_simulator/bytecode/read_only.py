"""Finds reads that no write can race with, and that so need no shadow.

They are those of a buffer that no instruction writes, and of shared memory where no write stands between two barriers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar

from ..engine import codes
from ..engine.operations import opcode
from ..engine.state import Instruction
from .program import Bytecode

_ANYWHERE = -1  # as a set of regions' numbers
_SELECT = opcode(Op.SELECT, Scalar.PTR, Scalar.PTR)
_KEEP_REGION = {  # of their first operand: as in C++, an index does not lead from one buffer to another
    opcode(Op.CONVERT, Scalar.PTR, Scalar.PTR),
    *(opcode(None, index, Scalar.PTR) for index in (Scalar.I32, Scalar.U32, Scalar.I64, Scalar.U64)),
}


def mark_read_only(bytecode: Bytecode) -> None:
    code, regions = bytecode.code, [area.region for area in bytecode.space.areas]
    writes = _writes(bytecode)
    shared = sum(1 << number for number, region in enumerate(regions) if region.space == codes.SHARED)
    for pc, instruction in enumerate(code):
        if instruction.op == codes.BARRIER:
            instruction.starts_reading = not any(
                writes.get(each, 0) & shared or each.op in (codes.CALL, codes.RETURN)
                for each in _interval(code, pc + 1)
            )
    if not bytecode.space.inputs.memory:  # a running program compares one launch's reads with the writes of others
        written = reduce(or_, writes.values(), 0)
        for number, region in enumerate(regions):
            region.is_read_only = region.space == codes.GLOBAL and not written >> number & 1


def _writes(bytecode: Bytecode) -> dict[Instruction, int]:
    """The set of regions that each instruction may write. A pointer from memory or from a number may lead anywhere."""
    writes = {each: _ANYWHERE for each in bytecode.code if _may_write_unseen(each)}
    regions = [1 << bytecode.region_in(register) for register in range(len(bytecode.assembler.template))]
    before: list[int] = []
    while regions != before:
        before = regions.copy()
        for each in bytecode.code:
            if each.op in (codes.STORE, codes.ATOMIC):
                writes[each] = regions[each.first]
            if each.op in _KEEP_REGION:
                found = regions[each.first]
            else:
                found = regions[each.second] | regions[each.third] if each.op == _SELECT else _ANYWHERE
            regions[each.result] = found | regions[each.result] if each.blends else found
        regions = list(map(or_, regions, before))
    return writes


def _may_write_unseen(instruction: Instruction) -> bool:
    return instruction.op == codes.OPAQUE or codes.FIRST_ASYNC <= instruction.op < codes.MATRIX_PRODUCT


def _interval(code: Sequence[Instruction], start: int) -> Iterator[Instruction]:
    """What can run from this pc until a barrier, without following calls."""
    pending, seen = [start], set()
    while pending:
        pc = pending.pop()
        if pc not in seen:
            seen.add(pc)
            yield code[pc]
            if code[pc].op <= codes.LOOP:
                pending.append(code[pc].target)
            if code[pc].op not in (codes.JUMP, codes.LOOP, codes.BARRIER, codes.EXIT, codes.RETURN):
                pending.append(pc + 1)
