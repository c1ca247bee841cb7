"""What the engine cannot say in its own subset of Python. Each function here has a compiled twin in `native.twins`.

A value's bits are an integer: unsigned for up to 4 bytes, and signed for 8. A function that takes `blends` may change
the other lanes of its result unless that is set.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cuda_lint_ir.contents import made_up, pointee_offset
from cuda_lint_ir.launch import Fill, Pattern
from cuda_lint_ir.meanings import Number, meaning
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar

from .codes import ALL_LANES, OFFSETS, WRITTEN
from .operations import MEANINGS, SCALARS
from .state import Filling, Instruction, Machine
from .storage import Bytes, Record, Registers

R = TypeVar("R", bound=Record)

_BITS: dict[int, np.dtype[Any]] = {1: np.dtype("u1"), 2: np.dtype("u2"), 4: np.dtype("u4"), 8: np.dtype("i8")}
_ALL_WRITTEN = {size: np.full(size, WRITTEN, np.uint8).view(dtype)[0] for size, dtype in _BITS.items()}
_SHIFTS = {size: np.int64(size.bit_length() - 1) for size in _BITS}
_LANES = np.arange(32, dtype=np.int64)
_ZERO_OFFSETS = bytes(32 * 8)
_PATTERNS = tuple(Pattern)


# Integers


@lru_cache(maxsize=4096)
def lanes_in(lanes: int) -> tuple[int, ...]:
    return tuple(lane for lane in range(32) if lanes >> lane & 1)


def lowest(lanes: int) -> int:
    return (lanes & -lanes).bit_length() - 1


def count(lanes: int) -> int:
    return lanes.bit_count()


def mix(state: int, value: int) -> int:
    """A hash of 62 bits."""
    product = ((state ^ value) * 0x2545F4914F6CDD1D + 1) & ((1 << 62) - 1)
    return product ^ product >> 29


def add_bits(registers: Registers, scalar: int, left: int, right: int) -> int:
    kind = SCALARS[scalar]
    if not kind.is_float:
        return Scalar.I64.wrap(left + right) if kind.size == 8 else (left + right) & ((1 << 8 * kind.size) - 1)
    wide = Scalar.F64 if kind is Scalar.F64 else Scalar.F32
    terms = meaning(Op.CONVERT, kind, wide)(np.array([left, right], _BITS[kind.size]).view(kind.dtype))
    return int(meaning(Op.CONVERT, wide, kind)(terms[0] + terms[1]).view(_BITS[kind.size]))


# Allocation


def new(vm: Machine, kind: type[R]) -> R:
    return kind()


def new_table(vm: Machine, kind: type[Record], length: int) -> list[Any]:
    return [None] * length


def new_ints(vm: Machine, length: int) -> list[int]:
    return [0] * length


def new_bytes(vm: Machine, size: int) -> Bytes:
    return Bytes(np.zeros(size, np.uint8))


def new_registers(vm: Machine) -> Registers:
    return Registers([])


# Registers


def reset_registers(vm: Machine, registers: Registers) -> None:
    registers[:] = vm.template


def digest_registers(vm: Machine, registers: Registers) -> int:
    return hash(b"".join([value.tobytes() for value in registers]))


def compute(registers: Registers, instruction: Instruction, lanes: int) -> None:
    function, arity = MEANINGS[instruction.op]
    if arity == 2:
        value = function(registers[instruction.first], registers[instruction.second])
    elif arity == 1:
        value = function(registers[instruction.first])
    else:
        value = function(registers[instruction.first], registers[instruction.second], registers[instruction.third])
    result = instruction.result
    registers[result] = value if lanes == ALL_LANES else np.where(_chosen(lanes), value, registers[result])


def true_lanes(registers: Registers, register: int) -> int:
    flags = registers[register]
    if flags.ndim:
        return _lanes_of(flags.tobytes())
    return ALL_LANES if flags else 0


def equal_lanes(registers: Registers, register: int, value: int) -> int:
    """The lanes where a U32 has this value."""
    values = registers[register]
    if values.ndim:
        return _lanes_of((values == value).tobytes())
    return ALL_LANES if values == value else 0


def lane_bits(registers: Registers, register: int, size: int, lane: int) -> int:
    values = registers[register]
    if values.dtype.kind == "u":
        bits: int = values.item(lane) if values.ndim else int(values)
        return bits - (1 << 64) if bits >> 63 else bits
    return int((values[lane] if values.ndim else values).view(_BITS[size]))


def all_bits(registers: Registers, register: int, size: int, scratch: list[int]) -> list[int]:
    """The bits in every lane. They last until the register or `scratch` changes."""
    values = registers[register].view(_BITS[size])
    bits: list[int] = values.tolist() if values.ndim else [int(values)] * 32
    return bits


def copy_lanes(target: list[int], source: list[int]) -> None:
    target[:] = source


def set_bits(registers: Registers, register: int, size: int, bits: list[int], lanes: int) -> None:
    mask = -1 if size == 8 else (1 << 8 * size) - 1
    _blend(registers, register, np.array([each & mask for each in bits], _BITS[size]), lanes)


def fill_bits(registers: Registers, register: int, size: int, bits: int, lanes: int) -> None:
    _blend(registers, register, _BITS[size].type(bits), lanes)


def make_up(
    registers: Registers, instruction: Instruction, filling: Filling, keys: int, bias: int, lanes: int, blends: bool
) -> None:
    """Loads the elements at the indices `(keys + bias) >> instruction.access.shift`."""
    access, scalar = instruction.access, SCALARS[instruction.access.scalar]
    index = (registers[keys].view(np.int64) + np.int64(bias)) >> np.int64(access.shift)
    if scalar is not Scalar.PTR:
        value = made_up(Fill(_PATTERNS[filling.pattern], filling.value), filling.seed, index, scalar)
    else:
        value = pointee_offset(index) + filling.pointee if filling.pointee else np.int64(0)
    _blend(registers, instruction.result, value, lanes if blends else ALL_LANES)


# Memory, at the offsets in the register OFFSETS


def locate(registers: Registers, pointers: int, origin: int, least: int, most: int, align: int, stride: int) -> int:
    """The lanes where `pointer - origin` is aligned, and from `least` to `most`. Its offset adds `lane * stride`."""
    offsets = registers[pointers].view(np.int64) - np.int64(origin)
    if offsets.ndim:
        lanes = _lanes_of(((offsets - np.int64(least)).view(np.uint64) <= np.uint64(most - least)).tobytes())
        excess = offsets & np.int64(align - 1)
        if excess.tobytes() != _ZERO_OFFSETS:
            lanes &= _lanes_of((excess == 0).tobytes())
    else:
        offset = int(offsets)
        lanes = ALL_LANES if least <= offset <= most and not offset & (align - 1) else 0
    registers[OFFSETS] = offsets + _LANES * stride if stride else offsets
    return lanes


def gather(registers: Registers, result: int, size: int, data: Bytes, lanes: int, blends: bool) -> None:
    old = registers[result]
    values = data.elements(old.dtype).take(registers[OFFSETS] >> _SHIFTS[size], mode="clip")
    registers[result] = np.where(_chosen(lanes), values, old) if blends else values


def scatter(registers: Registers, source: int, size: int, data: Bytes, lanes: int) -> None:
    """Where lanes collide, the highest wins."""
    _put(data, registers[OFFSETS] >> _SHIFTS[size], registers[source], lanes)


def unchanged_lanes(registers: Registers, source: int, size: int, data: Bytes, lanes: int) -> int:
    """The lanes whose bytes already hold the register's value."""
    old = data.elements(_BITS[size]).take(registers[OFFSETS] >> _SHIFTS[size], mode="clip")
    flags = old == registers[source].view(_BITS[size])
    if flags.ndim:
        return _lanes_of(flags.tobytes()) & lanes
    return lanes if flags else 0


def mark_written(registers: Registers, size: int, marks: Bytes, lanes: int) -> None:
    _put(marks, registers[OFFSETS] >> _SHIFTS[size], _ALL_WRITTEN[size], lanes)


def not_written(registers: Registers, size: int, marks: Bytes, lanes: int) -> int:
    """The lanes with a byte that is not marked as written."""
    flags = marks.elements(_BITS[size]).take(registers[OFFSETS] >> _SHIFTS[size], mode="clip") != _ALL_WRITTEN[size]
    if flags.ndim:
        return _lanes_of(flags.tobytes()) & lanes
    return lanes if flags else 0


# Memory, at one place


def peek(data: Bytes, offset: int, size: int) -> int:
    bits: int = data.elements(_BITS[size]).item(offset // size)
    return bits


def poke(data: Bytes, offset: int, size: int, bits: int) -> None:
    data.elements(_BITS[size])[offset // size] = bits


def fill_bytes(data: Bytes, start: int, size: int, byte: int) -> None:
    data.raw[start : start + size] = byte


def move_bytes(target: Bytes, start: int, source: Bytes, source_start: int, size: int) -> None:
    """The two stretches must not overlap."""
    target.raw[start : start + size] = source.raw[source_start : source_start + size]


def make_up_bytes(
    vm: Machine, registers: Registers, filling: Filling, scalar: int, offset: int, size: int, at: int
) -> None:
    """Stages `size` bytes of a made-up buffer, from `offset` on, as elements of a type that is no pointer."""
    kind = SCALARS[scalar]
    index = np.arange(offset // kind.size, (offset + size) // kind.size, dtype=np.int64)
    values = made_up(Fill(_PATTERNS[filling.pattern], filling.value), filling.seed, index, kind)
    vm.staging.raw[at : at + size].view(kind.dtype)[:] = values


@lru_cache(maxsize=4096)
def _chosen(lanes: int) -> NDArray[np.bool_]:
    chosen: NDArray[np.bool_] = (lanes >> _LANES & 1).astype(np.bool_)
    return chosen


@lru_cache(maxsize=4096)
def _lanes_of(flags: bytes) -> int:
    return int.from_bytes(np.packbits(np.frombuffer(flags, np.uint8), bitorder="little").tobytes(), "little")


def _blend(registers: Registers, register: int, bits: Number, lanes: int) -> None:
    old = registers[register]
    values = bits.view(old.dtype)
    registers[register] = values if lanes == ALL_LANES else np.where(_chosen(lanes), values, old)


def _put(data: Bytes, index: Number, values: Number, lanes: int) -> None:
    elements = data.elements(values.dtype)
    if not index.ndim:
        elements[index] = values[lanes.bit_length() - 1] if values.ndim else values
    elif lanes == ALL_LANES:
        elements.put(index, values)
    else:
        chosen = _chosen(lanes)
        elements.put(index[chosen], values[chosen] if values.ndim else values)
