"""Follows the values that reads give through the code, since an instruction that needs a value waits for its read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import or_

from ..engine import codes
from ..engine.state import Instruction
from .program import AccessNote, Bytecode

_COLLECTIVES = (codes.SHUFFLE, codes.BALLOT, codes.MATCH)
_PRIVATE = 1  # the mark of a pointer into the thread's own memory; each read has two higher bits
_MEMORY = -1  # stands, as a register, for all of the thread's own memory


def follow_reads(bytecode: Bytecode) -> None:
    """Marks the reads whose values are shuffled on to a store, decide a branch, or linger past a barrier."""
    notes = {note.instruction: note for note in bytecode.accesses}
    reads = [each for each in bytecode.code if each in notes and each.op != codes.STORE]
    if any(each.op in _COLLECTIVES for each in bytecode.code):
        _mark_exchanged(bytecode, reads, notes)
    if synchronizing := [each for each in reads if each.access.synchronizes]:
        tested = _union(first for each, first, _ in _flow(bytecode, synchronizing) if each.op == codes.BRANCH)
        for place, read in enumerate(synchronizing):
            read.access.is_tested = bool(tested & _marks(place))
    if bytecode.has_transfers:
        flow = _flow(bytecode, reads, ends_at_barriers=True)
        needed = _union(first | second for each, first, second in flow if _needs_operands(each, first))
        for place, read in enumerate(reads):
            notes[read].lingers = not needed & _marks(place)


def _mark_exchanged(bytecode: Bytecode, reads: Sequence[Instruction], notes: Mapping[Instruction, AccessNote]) -> None:
    exchanged = _union(4 << 2 * place for place in range(len(reads)))
    flow = list(_flow(bytecode, reads))
    stored = 0
    for instruction, address, value in flow:
        if instruction.op == codes.STORE and value & exchanged and not address & _PRIVATE:
            notes[instruction].is_exchanged = True
            stored |= value & exchanged
    for place, read in enumerate(reads):
        notes[read].is_exchanged = bool(stored & _marks(place))
    for instruction, _, value in flow:
        if instruction.op in _COLLECTIVES and value & (stored | stored >> 1):
            instruction.orders_reads = True


def _needs_operands(instruction: Instruction, first: int) -> bool:
    """Whether it cannot be put off past a barrier, as arithmetic can."""
    if instruction.op in (codes.LOAD, codes.STORE):
        return not first & _PRIVATE
    return instruction.op in (codes.ATOMIC, codes.BRANCH, *_COLLECTIVES)


def _marks(place: int) -> int:
    """Of a read's value: as it was read, and after a shuffle."""
    return 6 << 2 * place


def _union(marks: Iterator[int]) -> int:
    return reduce(or_, marks, 0)


def _flow(
    bytecode: Bytecode, reads: Sequence[Instruction], ends_at_barriers: bool = False
) -> Iterator[tuple[Instruction, int, int]]:
    """Each instruction that is not pure, with the marks of its first operand and of its second. No loop is repeated."""
    bits = {read: 2 << 2 * place for place, read in enumerate(reads)}
    plain = _union(iter(bits.values()))
    marks = dict.fromkeys(_private_pointers(bytecode), _PRIVATE)
    skipping: dict[int, dict[int, int]] = {}  # by pc, the marks of the lanes that jump there
    for pc, instruction in enumerate(bytecode.code):
        _merge(marks, skipping.pop(pc, {}))
        op = instruction.op
        first, second = marks.get(instruction.first, 0), marks.get(instruction.second, 0)
        result = first | second | marks.get(instruction.third, 0)
        if op < codes.FIRST_PURE:
            yield instruction, first, second
        if op <= codes.JUMP:
            _merge(skipping.setdefault(instruction.target, {}), marks)
        elif op == codes.BARRIER and ends_at_barriers:
            marks = {register: _PRIVATE for register, mark in marks.items() if mark & _PRIVATE}
        elif op in (codes.LOAD, codes.ATOMIC):
            result = marks.get(_MEMORY, 0) if first & _PRIVATE else bits.get(instruction, 0)
        elif op in _COLLECTIVES:
            result = (second | (second & plain) << 1) & ~_PRIVATE
        elif op == codes.STORE and first & _PRIVATE:
            _merge(marks, {_MEMORY: second & ~_PRIVATE})
        elif op == codes.MATRIX_PRODUCT:
            held = (*instruction.product.a.operands, *instruction.product.b.operands, *instruction.product.c.operands)
            _merge(marks, {_MEMORY: _union(marks.get(each, 0) for each in held) & ~_PRIVATE})
        if op != codes.STORE and instruction.result and result:
            marks[instruction.result] = result
        elif op != codes.STORE:
            marks.pop(instruction.result, None)


def _merge(marks: dict[int, int], others: Mapping[int, int]) -> None:
    for register, mark in others.items():
        marks[register] = marks.get(register, 0) | mark


def _private_pointers(bytecode: Bytecode) -> Iterator[int]:
    areas = bytecode.space.areas
    for register in range(len(bytecode.assembler.template)):
        if areas[bytecode.region_in(register)].region.space == codes.LOCAL:
            yield register
