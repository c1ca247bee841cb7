"""The arithmetic of cuBLAS, done by NumPy on the allocations, with their bounds checked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuda_lint_ir.meanings import meaning
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar

from .calls import Stopped, answers, signed
from .connection import ApiCall, Program
from .copies import Copies, Rows
from .races import Access, Operation
from .streams import Streams

_NAME = "cuBLAS"
_BFLOAT16, _INT32 = 14, 10
_DTYPES = {0: "f4", 1: "f8", 2: "f2", 3: "i1", 4: "c8", 5: "c16", _INT32: "i4", _BFLOAT16: "u2"}  # by cudaDataType
_CONJUGATE = 2  # of cublasOperation_t, where 0 is nothing and 1 the transpose
_MATRIX_WORDS = 7

Numbers = NDArray[Any]


class _Summary(IntEnum):
    NORM = 0
    SUM_OF_SIZES = 1
    LARGEST = 2
    SMALLEST = 3
    DOT = 4


class _Matrix(NamedTuple):
    """A batch of matrices. With no elements, it has no `rows`."""

    rows: Rows | None  # each of which holds a column
    type: int
    op: int = 0


class Blas:
    def __init__(self, program: Program, streams: Streams, copies: Copies) -> None:
        self._program = program
        self._streams = streams
        self._copies = copies

    @answers("__clCombine")
    def combine(self, call: ApiCall, operands: int, is_sum: int, count: int, kind: int, *rest: int) -> None:
        """C = alpha A B + beta C, or C = alpha A + beta B. What is multiplied by zero is not read."""
        *scalars, is_on_device, stream = rest
        accesses: list[Access] = []
        a, b, c = (self._described(call, operands, at, signed(count), writes=at == 2) for at in range(3))
        alpha, beta = (self._scalar(call, each, kind, bool(is_on_device), accesses) for each in scalars)

        def perform() -> Sequence[Access]:
            accesses.clear()
            if not (target := c()).rows:
                return ()
            total = np.zeros((target.rows.depth, 1, 1))
            if (factor := alpha()) and a().rows:
                left = self._read(a(), accesses)
                total = factor * (left if is_sum else left @ self._read(b(), accesses))
            if (factor := beta()) and (added := b() if is_sum else target).rows:
                total = total + factor * self._read(added, accesses)
            return [*accesses, *self._write(target, total)]

        self._streams.submit(self._streams.find(call, stream), Operation(_NAME, call.stack, perform))

    @answers("__clSummarize")
    def summarize(
        self, call: ApiCall, operands: int, summary: int, result: int, is_on_device: int, handle: int
    ) -> None:
        x, y = (self._described(call, operands, at, 1, writes=False)() for at in range(2))
        is_index = summary in (_Summary.LARGEST, _Summary.SMALLEST)
        target = self._element(call, result, _INT32 if is_index else x.type, bool(is_on_device), writes=True)

        def perform() -> Sequence[Access]:
            accesses: list[Access] = []
            first, second = (self._read(each, accesses).reshape(-1) if each.rows else np.zeros(0) for each in (x, y))
            value = _summarized(_Summary(summary), first, second) if first.size else 0
            return [*accesses, *self._write(target, np.full((1, 1, 1), value))]

        stream = self._streams.find(call, handle)
        self._streams.submit(stream, Operation(_NAME, call.stack, perform))
        if not is_on_device:
            self._streams.wait_for(stream)

    def _described(self, call: ApiCall, operands: int, place: int, count: int, writes: bool) -> Callable[[], _Matrix]:
        """A function for one of the call's matrices. Its bounds are checked only if it is used."""
        words = self._program.read_words(operands + 8 * _MATRIX_WORDS * place, _MATRIX_WORDS)
        address, kind, op, height, width, ld, stride = words
        size = _dtype(kind).itemsize
        if signed(stride) < 0:
            raise Stopped("a negative stride in cuBLAS is not supported")
        sizes = ld * size, stride * size, height * size, width, count
        is_empty = min(height, width, count) <= 0
        return lambda: _Matrix(None if is_empty else self._rows(call, address, sizes, True, writes), kind, op)

    def _rows(self, call: ApiCall, address: int, sizes: Sequence[int], is_on_device: bool, writes: bool) -> Rows:
        rows = self._copies.rows(call, _NAME, writes, address, *sizes, rule="global-out-of-bounds")
        self._copies.check_side(call, _NAME, rows, is_on_device)
        return rows

    def _element(self, call: ApiCall, address: int, kind: int, is_on_device: bool, writes: bool) -> _Matrix:
        size = _dtype(kind).itemsize
        return _Matrix(self._rows(call, address, (size, 0, size, 1, 1), is_on_device, writes), kind)

    def _scalar(
        self, call: ApiCall, address: int, kind: int, is_on_device: bool, accesses: list[Access]
    ) -> Callable[[], Any]:
        """One on the host is read now, and one on the device when the operation runs."""
        if not address:
            return lambda: 1
        element = self._element(call, address, kind, is_on_device, writes=False)
        if is_on_device:
            return lambda: self._read(element, accesses).item()
        value = self._read(element, []).item()
        return lambda: value

    def _read(self, matrix: _Matrix, accesses: list[Access]) -> Numbers:
        """By batch, row and column, in double precision."""
        assert matrix.rows
        accesses += matrix.rows.accesses(writes=False)
        stored = np.ascontiguousarray(self._copies.load(matrix.rows)).view(_dtype(matrix.type))
        if matrix.type == _BFLOAT16:
            stored = np.asarray(meaning(Op.CONVERT, Scalar.BF16, Scalar.F32)(stored))
        values: Numbers = stored.astype(np.result_type(stored, np.float64))
        return values.swapaxes(1, 2) if not matrix.op else values.conj() if matrix.op == _CONJUGATE else values

    def _write(self, matrix: _Matrix, values: Numbers) -> list[Access]:
        rows, dtype = matrix.rows, _dtype(matrix.type)
        assert rows
        stored = np.empty((rows.depth, rows.height, rows.width // dtype.itemsize), dtype)
        values = values if matrix.op else values.swapaxes(1, 2)
        stored[...] = meaning(Op.CONVERT, Scalar.F64, Scalar.BF16)(values) if matrix.type == _BFLOAT16 else values
        self._copies.store(rows, stored.view(np.uint8))
        return rows.accesses(writes=True)


def _dtype(kind: int) -> np.dtype[Any]:
    if kind not in _DTYPES:
        raise Stopped(f"the data type {kind} of cuBLAS is not supported")
    return np.dtype(_DTYPES[kind])


def _summarized(summary: _Summary, x: Numbers, y: Numbers) -> Any:
    """An index counts from 1, as in Fortran."""
    match summary:
        case _Summary.NORM:
            return np.linalg.norm(x)
        case _Summary.SUM_OF_SIZES:
            return abs(x).sum()
        case _Summary.LARGEST:
            return abs(x).argmax() + 1
        case _Summary.SMALLEST:
            return abs(x).argmin() + 1
        case _Summary.DOT:
            return x @ y
