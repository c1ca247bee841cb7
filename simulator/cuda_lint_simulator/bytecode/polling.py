"""Finds the loops that wait for another thread: those whose end depends on an atomic or a volatile read."""

from __future__ import annotations

from collections import defaultdict

from ..engine import codes
from ..engine.state import Instruction

_CARRIED = 1  # the mark of a value that differs from trip to trip; each read that may poll has a higher bit


def mark_polling(code: list[Instruction]) -> None:
    if any(each.access and each.access.synchronizes for each in code):
        for pc, instruction in enumerate(code):
            if instruction.op == codes.LOOP:
                instruction.number = int(_polls(code, instruction.target, pc))


def _polls(code: list[Instruction], start: int, end: int) -> bool:
    body = code[start:end]
    reads = [each for each in body if each.access and each.access.synchronizes and each.op != codes.STORE]
    bits = {read: 2 << place for place, read in enumerate(reads)}
    deciding, moving = _trace_reads(body, start, bits) if reads else (0, 0)
    for read, bit in bits.items():
        # A loop that looks somewhere else each time is searching, and its reads can race like any others.
        read.access.polls |= bool(bit & deciding & ~moving)
    return bool(deciding) or any(each.op == codes.CALL for each in body)


def _trace_reads(body: list[Instruction], start: int, bits: dict[Instruction, int]) -> tuple[int, int]:
    """The reads that decide whether the loop ends, and those whose address changes from trip to trip."""
    end = start + len(body)
    marks: defaultdict[int, int] = defaultdict(int, dict.fromkeys(_carried_registers(body), _CARRIED))
    in_memory = deciding = moving = 0
    while True:
        before = dict(marks), in_memory
        guards: list[tuple[int, int]] = []  # until which pc each marked branch decides what runs
        for pc, instruction in enumerate(body, start):
            op = instruction.op
            guards = [guard for guard in guards if guard[0] > pc]
            mark = marks[instruction.first] | marks[instruction.second] | marks[instruction.third]
            for _, guard_mark in guards:
                mark |= guard_mark
            if op in (codes.EXIT, codes.RETURN) or (op <= codes.JUMP and instruction.target > end):
                deciding |= mark
            elif op <= codes.JUMP:
                guards += [(instruction.target, mark & ~_CARRIED)] if mark & ~_CARRIED else []
            elif instruction in bits:
                moving |= bits[instruction] if marks[instruction.first] & _CARRIED else 0
                mark |= bits[instruction]
            elif op == codes.LOAD:
                mark |= in_memory
            elif op == codes.STORE and not instruction.access.synchronizes:
                in_memory |= mark & ~_CARRIED
            if instruction.result and op != codes.STORE:
                marks[instruction.result] = mark | (marks[instruction.result] if instruction.blends else 0)
        if before == (marks, in_memory):
            return deciding & ~_CARRIED, moving


def _carried_registers(body: list[Instruction]) -> set[int]:
    written: set[int] = set()
    read_first: set[int] = set()
    for instruction in body:
        read_first |= {instruction.first, instruction.second, instruction.third} - written
        written.add(instruction.result)
    return (read_first & written) - {codes.OFFSETS}
