"""The primitives of tensor-core products. Each function here has a compiled twin in `native.matrix_twins`."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cuda_lint_ir.meanings import UNSIGNED, meaning
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar

from .async_state import Fragment, Product
from .codes import ALL_LANES
from .operations import SCALARS
from .primitives import lanes_in
from .state import Machine
from .storage import Bytes, Registers

_INT32 = np.dtype(np.int32)


def stage_register(staging: Bytes, at: int, registers: Registers, register: int, size: int) -> None:
    """Writes the register's 32 values from `at` on."""
    _words(staging, size)[at // size :][:32] = registers[register].view(UNSIGNED[size])


def stage_lanes(staging: Bytes, at: int, data: Bytes, offset: int, stride: int, size: int) -> None:
    """The same for a word of each lane's local memory."""
    _words(staging, size)[at // size :][:32] = _words(data, size)[offset // size :: stride // size]


def unstage_lanes(staging: Bytes, at: int, data: Bytes, offset: int, stride: int, size: int, lanes: int) -> None:
    chosen = slice(32) if lanes == ALL_LANES else list(lanes_in(lanes))
    _words(data, size)[offset // size :: stride // size][chosen] = _words(staging, size)[at // size :][chosen]


def move_elements(vm: Machine, product: Product) -> None:
    """Copies `n` staged elements from their places in `c` to those in `d`."""
    elements, bits = _words(vm.staging, product.c.bits // 8), product.c.bits
    elements[product.d.places.elements(_INT32) // bits] = elements[product.c.places.elements(_INT32) // bits]


def multiply_staged(vm: Machine, product: Product, adds: bool) -> None:
    """Sums in double precision, in the order of k, and rounds once. Only the products of doubles can be inexact."""
    a = _decoded(vm, product.a).reshape(product.m, product.k)
    b = _decoded(vm, product.b).reshape(product.k, product.n)
    sums = (_decoded(vm, product.c) if adds else np.zeros(product.m * product.n)).reshape(product.m, product.n)
    scalar, fused = SCALARS[product.d.scalar], meaning(Op.FMA, Scalar.F64, Scalar.F64)
    for column, row in zip(-a.T if product.negates else a.T, b, strict=True):
        sums = fused(column[:, None], row, sums) if scalar is Scalar.F64 else sums + column[:, None] * row
    if scalar is Scalar.I32:
        whole = sums.astype(np.int64) + product.bias
        results = (whole.clip(-(2**31), 2**31 - 1) if product.saturates else whole).astype(np.int32)
    else:
        results = meaning(Op.CONVERT, Scalar.F64, scalar)(sums)
    places = product.d.places.elements(_INT32) // product.d.bits
    _words(vm.staging, scalar.size)[places] = results.reshape(-1).view(UNSIGNED[scalar.size])


def _decoded(vm: Machine, fragment: Fragment) -> NDArray[np.float64]:
    places, size = fragment.places.elements(_INT32), max(fragment.bits // 8, 1)
    bits = _words(vm.staging, size)[places // (8 * size)]
    if fragment.bits < 64:
        bits = bits >> (places & 7).astype(bits.dtype) & bits.dtype.type(fragment.mask)
    scalar = SCALARS[fragment.scalar]
    values = fragment.table.elements(np.dtype(np.float32))[bits] if fragment.table else bits.view(scalar.dtype)
    decoded: NDArray[np.float64] = meaning(Op.CONVERT, scalar, Scalar.F64)(values)
    return decoded


def _words(data: Bytes, size: int) -> NDArray[Any]:
    return data.elements(np.dtype(UNSIGNED[size]))
