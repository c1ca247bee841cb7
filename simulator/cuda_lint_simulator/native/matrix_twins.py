"""The compiled twins of `engine.matrix_primitives`. Registers and bytes are addresses here."""

from __future__ import annotations

from cuda_lint_ir.scalars import Scalar

from ..engine.async_state import Fragment, Product
from ..engine.codes import FIRST_PURE
from ..engine.operations import F32, SCALAR_COUNT, SCALARS, size_of
from ..engine.primitives import lanes_in
from ..engine.state import Machine
from .heap import REGISTER_BYTES
from .twins import F64, I64, bytes_at
from .vectors import add_multiple, add_multiple_fused, apply, memcpy, memset, read, write

I32 = SCALARS.index(Scalar.I32)
SIGN = -1 << 63
# Where the matrices are in the workspace, as doubles, after room for three registers.
A_AT = 1 << 10
B_AT = 1 << 16
SUMS_AT = 3 << 16


def stage_register(staging: int, at: int, registers: int, register: int, size: int) -> None:
    memcpy(staging + at, registers + register * REGISTER_BYTES, 32 * size)


def stage_lanes(staging: int, at: int, data: int, offset: int, stride: int, size: int) -> None:
    for lane in range(32):
        write(staging + at + lane * size, size, read(data + offset + lane * stride, size))


def unstage_lanes(staging: int, at: int, data: int, offset: int, stride: int, size: int, lanes: int) -> None:
    for lane in lanes_in(lanes):
        write(data + offset + lane * stride, size, read(staging + at + lane * size, size))


def move_elements(vm: Machine, product: Product) -> None:
    staging = bytes_at(vm.staging)
    size = product.c.bits >> 3
    for index in range(product.n):
        bits = read(staging + (read(bytes_at(product.c.places) + 4 * index, 4) >> 3), size)
        write(staging + (read(bytes_at(product.d.places) + 4 * index, 4) >> 3), size, bits)


def multiply_staged(vm: Machine, product: Product, adds: bool) -> None:
    m = product.m
    n = product.n
    k = product.k
    a = bytes_at(vm.workspace) + A_AT
    b = bytes_at(vm.workspace) + B_AT
    sums = bytes_at(vm.workspace) + SUMS_AT
    _decode(vm, product.a, a, m * k)
    _decode(vm, product.b, b, k * n)
    if adds:
        _decode(vm, product.c, sums, m * n)
    else:
        memset(sums, 0, 8 * m * n)
    for index in range(m * k if product.negates else 0):
        write(a + 8 * index, 8, read(a + 8 * index, 8) ^ SIGN)
    is_fused = product.d.scalar == F64
    for column in range(0, n, 8):
        for depth in range(k):
            for row in range(m):
                target = sums + 8 * (row * n + column)
                if is_fused:
                    add_multiple_fused(target, a + 8 * (row * k + depth), b + 8 * (depth * n + column))
                else:
                    add_multiple(target, a + 8 * (row * k + depth), b + 8 * (depth * n + column))
    _encode(vm, product, sums)


def _convert(target: int, source: int, old: int, new: int) -> None:
    apply(FIRST_PURE + old * SCALAR_COUNT + new, target, source, source, source)


def _decode(vm: Machine, fragment: Fragment, target: int, count: int) -> None:
    """Gathers 32 elements at a time into a register, and converts that."""
    staging = bytes_at(vm.staging)
    gathered = bytes_at(vm.workspace)
    singles = gathered + REGISTER_BYTES
    table = bytes_at(fragment.table)
    mask = fragment.mask
    size = size_of(fragment.scalar)
    for first in range(0, count, 32):
        places = bytes_at(fragment.places) + 4 * first
        if table:
            for lane in range(32):
                place = read(places + 4 * lane, 4)
                write(
                    gathered + 4 * lane, 4, read(table + 4 * (read(staging + (place >> 3), 1) >> (place & 7) & mask), 4)
                )
        elif size == 2:
            for lane in range(32):
                write(gathered + 2 * lane, 2, read(staging + (read(places + 4 * lane, 4) >> 3), 2))
        else:
            for lane in range(32):
                write(gathered + size * lane, size, read(staging + (read(places + 4 * lane, 4) >> 3), size) & mask)
        if size == 2:
            _convert(singles, gathered, fragment.scalar, F32)
            _convert(target + 8 * first, singles, F32, F64)
        else:
            _convert(target + 8 * first, gathered, fragment.scalar, F64)


def _encode(vm: Machine, product: Product, sums: int) -> None:
    staging = bytes_at(vm.staging)
    converted = bytes_at(vm.workspace)
    scalar = product.d.scalar
    size = size_of(scalar)
    for first in range(0, product.m * product.n, 32):
        places = bytes_at(product.d.places) + 4 * first
        _convert(converted, sums + 8 * first, F64, I64 if scalar == I32 else scalar)
        for lane in range(32):
            if scalar == I32:
                bits = read(converted + 8 * lane, 8) + product.bias
                if product.saturates:
                    bits = -(1 << 31) if bits < -(1 << 31) else (1 << 31) - 1 if bits >= 1 << 31 else bits
            else:
                bits = read(converted + size * lane, size)
            write(staging + (read(places + 4 * lane, 4) >> 3), size, bits)
