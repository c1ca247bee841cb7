"""The compiled twins of `engine.primitives`. Registers and bytes are addresses here."""

from __future__ import annotations

from cuda_lint_ir.contents import SMALL
from cuda_lint_ir.launch import Pattern
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar

from ..engine.codes import ALL_LANES, FIRST_PURE, OFFSETS, SCRATCH
from ..engine.operations import FLOATS, LOG_SIZES, SCALAR_COUNT, SCALARS, opcode, size_of
from ..engine.primitives import lanes_in
from ..engine.state import Filling, Instruction, Machine
from ..engine.storage import Bytes
from .heap import REGISTER_BYTES
from .vectors import (
    agreeing,
    apply,
    blend,
    broadcast,
    calloc,
    free,
    matching,
    memcpy,
    memset,
    multiply_add,
    offsets_within,
    population,
    read,
    read_lanes,
    trailing_zeros,
    unit_bits,
    widen,
    write,
    write_rows,
)

CHUNK = 1 << 20
LINE = 64
WORD = 0xFFFFFFFF

BOOL, I8, U8, I64, F32, F64, PTR = (
    SCALARS.index(each) for each in (Scalar.BOOL, Scalar.I8, Scalar.U8, Scalar.I64, Scalar.F32, Scalar.F64, Scalar.PTR)
)
WIDE_INTEGERS = sum((each.is_integer and each.size >= 4) << place for place, each in enumerate(SCALARS))
ADD_F32, ADD_F64 = (opcode(Op.ADD, each, each) for each in (Scalar.F32, Scalar.F64))
POSITIVE, SPRINKLED, CONSTANT, RAMP, STEPS, BYTES = (
    list(Pattern).index(each)
    for each in (Pattern.POSITIVE, Pattern.SPRINKLED, Pattern.CONSTANT, Pattern.RAMP, Pattern.STEPS, Pattern.BYTES)
)


def address_of(numbers: list[int]) -> int:
    """In compiled code, this and the next only change the type."""
    return id(numbers)


def list_at(address: int) -> list[int]:
    return [address]


def bytes_at(data: Bytes | None) -> int:
    """Compiled code holds bytes as their address already."""
    return data  # type: ignore[return-value]


def run_out_of_memory() -> None:
    """In compiled code, it unwinds the stack without any help from Python."""
    raise MemoryError


def _at(registers: int, register: int) -> int:
    return registers + register * REGISTER_BYTES


# Integers


def lowest(lanes: int) -> int:
    return trailing_zeros(lanes)


def count(lanes: int) -> int:
    return population(lanes)


def mix(state: int, value: int) -> int:
    product = multiply_add(state ^ value, 0x2545F4914F6CDD1D, 1) & ((1 << 62) - 1)
    return product ^ product >> 29


def add_bits(registers: int, scalar: int, left: int, right: int) -> int:
    size = size_of(scalar)
    if not FLOATS >> scalar & 1:
        return multiply_add(left, 1, right) & (-1 if size == 8 else (1 << 8 * size) - 1)
    one = _at(registers, SCRATCH)
    other = _at(registers, SCRATCH + 1)
    broadcast(one, size, left)
    broadcast(other, size, right)
    if size == 2:
        _convert(one, scalar, F32)
        _convert(other, scalar, F32)
    apply(ADD_F64 if size == 8 else ADD_F32, one, one, other, other)
    if size == 2:
        _convert(one, F32, scalar)
    return read(one, size)


def _convert(register: int, source: int, target: int) -> None:
    """In place, so only to a type that is no wider, or by a vectorised conversion."""
    apply(FIRST_PURE + source * SCALAR_COUNT + target, register, register, register, register)


# Allocation


def allocate(vm: Machine, size: int) -> int:
    """Zeroed memory that lasts until `release`."""
    align = LINE if size >= REGISTER_BYTES else 8
    start = (vm.heap_next + align - 1) & -align
    if start + size >= vm.heap_end:
        is_large = size > CHUNK // 8
        length = size + 2 * LINE if is_large else CHUNK
        chunk = calloc(length) if length <= vm.heap_left else 0
        if not chunk:
            run_out_of_memory()
        vm.heap_left -= length
        write(chunk, 8, vm.heap_chunks)
        vm.heap_chunks = chunk
        start = (chunk + LINE) & -LINE
        if is_large:
            return start
        vm.heap_end = chunk + length
    vm.heap_next = start + size
    return start


def release(vm: Machine) -> None:
    while vm.heap_chunks:
        chunk = vm.heap_chunks
        vm.heap_chunks = read(chunk, 8)
        free(chunk)


def new_ints(vm: Machine, length: int) -> list[int]:
    return list_at(allocate(vm, 8 * length))


def new_bytes(vm: Machine, size: int) -> int:
    return allocate(vm, size)


def new_registers(vm: Machine) -> int:
    return allocate(vm, vm.register_count * REGISTER_BYTES)


# Registers


def reset_registers(vm: Machine, registers: int) -> None:
    memcpy(registers, vm.template, vm.register_count * REGISTER_BYTES)  # type: ignore[arg-type]


def digest_registers(vm: Machine, registers: int) -> int:
    digest = 0
    for address in range(_at(registers, SCRATCH + 2), _at(registers, vm.register_count), 8):
        word = read(address, 8)
        digest = mix(digest + (word >> 60 & 15), word)
    return digest


def compute(registers: int, instruction: Instruction, lanes: int) -> None:
    result = _at(registers, instruction.result)
    target = result if lanes == ALL_LANES else _at(registers, SCRATCH)
    first = _at(registers, instruction.first)
    apply(instruction.op, target, first, _at(registers, instruction.second), _at(registers, instruction.third))
    if lanes != ALL_LANES:
        blend(result, result, target, instruction.size, lanes)


def true_lanes(registers: int, register: int) -> int:
    return matching(_at(registers, register), 1, 0) ^ ALL_LANES


def equal_lanes(registers: int, register: int, value: int) -> int:
    return matching(_at(registers, register), 4, value)


def lane_bits(registers: int, register: int, size: int, lane: int) -> int:
    return read(_at(registers, register) + lane * size, size)


def all_bits(registers: int, register: int, size: int, scratch: list[int]) -> list[int]:
    if size == 8:
        return list_at(_at(registers, register))
    widen(address_of(scratch), _at(registers, register), size)
    return scratch


def copy_lanes(target: list[int], source: list[int]) -> None:
    memcpy(address_of(target), address_of(source), 32 * 8)


def set_bits(registers: int, register: int, size: int, bits: list[int], lanes: int) -> None:
    for lane in lanes_in(lanes):
        write(_at(registers, register) + lane * size, size, bits[lane])


def fill_bits(registers: int, register: int, size: int, bits: int, lanes: int) -> None:
    target = _at(registers, register)
    broadcast(_at(registers, SCRATCH), size, bits)
    blend(target, target, _at(registers, SCRATCH), size, lanes)


def make_up(
    registers: int, instruction: Instruction, filling: Filling, keys: int, bias: int, lanes: int, blends: bool
) -> None:
    access = instruction.access
    _make_up(registers, _at(registers, instruction.result), access.scalar, filling, keys, bias, access.shift, lanes)


def make_up_bytes(vm: Machine, registers: int, filling: Filling, scalar: int, offset: int, size: int, at: int) -> None:
    unit = size_of(scalar)
    for lane in range(32):
        write(_at(registers, OFFSETS) + 8 * lane, 8, lane * unit)
    for done in range(0, size, 32 * unit):
        piece = size - done if size - done < 32 * unit else 32 * unit
        lanes = (1 << piece // unit) - 1
        _make_up(
            registers,
            bytes_at(vm.workspace),
            scalar,
            filling,
            OFFSETS,
            offset + done,
            LOG_SIZES >> 2 * scalar & 3,
            lanes,
        )
        memcpy(bytes_at(vm.staging) + at + done, bytes_at(vm.workspace), piece)


def _make_up(
    registers: int, result: int, scalar: int, filling: Filling, keys: int, bias: int, shift: int, lanes: int
) -> None:
    """Works out each lane as an I64 or as an F32, and converts them all at once."""
    size = size_of(scalar)
    if filling.pattern == BYTES and scalar != PTR:
        byte = filling.value & 0xFF
        bits = int(byte != 0) if scalar == BOOL else multiply_add(byte, 0x0101010101010101, 0)
        broadcast(_at(registers, SCRATCH), size, bits)
        blend(result, result, _at(registers, SCRATCH), size, lanes)
        return
    wholes = _at(registers, SCRATCH)
    reals = _at(registers, SCRATCH + 1)
    real_lanes = 0
    for lane in lanes_in(lanes):
        index = (read(_at(registers, keys) + 8 * lane, 8) + bias) >> shift
        word = _scramble(filling.seed, index)
        whole = filling.value
        if scalar == PTR:
            whole = filling.pointee + ((index & 0x3FFF) << 24) if filling.pointee else 0
        elif filling.pattern == RAMP:
            whole = index
        elif filling.pattern == STEPS and WIDE_INTEGERS >> scalar & 1:
            whole = multiply_add((index & 15) + 1, filling.value, 0)
        elif filling.pattern != CONSTANT and (filling.pattern != SPRINKLED or word & 3 != 0):
            if FLOATS >> scalar & 1:
                real_lanes |= 1 << lane
                unit = (word >> 8) + 1
                write(reals + 4 * lane, 4, unit_bits(unit if filling.pattern == POSITIVE else 2 * unit - (1 << 24)))
            span = 2 if scalar == BOOL else 256 if scalar == U8 else 128 if scalar == I8 else SMALL
            whole = (word >> 8) % span | (filling.pattern == POSITIVE)
        write(wholes + 8 * lane, 8, whole)
    if lanes != real_lanes:
        _convert(wholes, I64, scalar)
        blend(result, result, wholes, size, lanes)
    if real_lanes:
        _convert(reals, F32, scalar)
        blend(result, result, reals, size, real_lanes)


def _scramble(seed: int, index: int) -> int:
    word = multiply_add((index & WORD) + seed, 0x9E3779B1, 0) & WORD
    word = multiply_add(word ^ word >> 15, 0x85EBCA77, 0) & WORD
    return word ^ word >> 13


# Memory, at the offsets in the register OFFSETS.


def locate(registers: int, pointers: int, origin: int, least: int, most: int, align: int, stride: int) -> int:
    offsets = _at(registers, OFFSETS)
    lanes = offsets_within(offsets, _at(registers, pointers), origin, least, most - least, align)
    if stride:
        for lane in range(32):
            write(offsets + 8 * lane, 8, multiply_add(lane, stride, read(offsets + 8 * lane, 8)))
    return lanes


def gather(registers: int, result: int, size: int, data: int, lanes: int, blends: bool) -> None:
    offsets = _at(registers, OFFSETS)
    target = _at(registers, result)
    if lanes == ALL_LANES:
        read_lanes(target, data, offsets, size)
        return
    for lane in lanes_in(lanes):
        write(target + size * lane, size, read(data + list_at(offsets)[lane], size))


def scatter(registers: int, source: int, size: int, data: int, lanes: int) -> None:
    offsets = _at(registers, OFFSETS)
    values = _at(registers, source)
    if lanes != ALL_LANES or not write_rows(values, data, offsets, size):
        for lane in lanes_in(lanes):
            write(data + list_at(offsets)[lane], size, read(values + size * lane, size))


def unchanged_lanes(registers: int, source: int, size: int, data: int, lanes: int) -> int:
    gather(registers, SCRATCH, size, data, lanes, False)
    return agreeing(_at(registers, SCRATCH), _at(registers, source), size) & lanes


def mark_written(registers: int, size: int, marks: int, lanes: int) -> None:
    broadcast(_at(registers, SCRATCH), size, -1)
    scatter(registers, SCRATCH, size, marks, lanes)


def not_written(registers: int, size: int, marks: int, lanes: int) -> int:
    gather(registers, SCRATCH, size, marks, lanes, False)
    return lanes & ~matching(_at(registers, SCRATCH), size, -1)


# Memory, at one place


def peek(data: int, offset: int, size: int) -> int:
    return read(data + offset, size)


def poke(data: int, offset: int, size: int, bits: int) -> None:
    write(data + offset, size, bits)


def fill_bytes(data: int, start: int, size: int, byte: int) -> None:
    memset(data + start, byte, size)


def move_bytes(target: int, start: int, source: int, source_start: int, size: int) -> None:
    if size == 16:
        memcpy(target + start, source + source_start, 16)
    else:
        memcpy(target + start, source + source_start, size)
