"""The checker's memory. A pointer is a region's number above bit 40, and a biased offset below."""

from __future__ import annotations

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Fill
from cuda_lint_ir.meanings import NUMPY_TYPES, UNSIGNED, Number
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import RecordShape, Shape, innermost, padding

from .. import taints
from .values import Mask, Value, bits_of, blend

SHIFT = 40
BIAS = 1 << (SHIFT - 1)
MOST_SHARED_BYTES = 1 << 19  # more than any device has
_LARGEST_PADDED = 1 << 10  # a larger struct is a block's workspace, which is not copied out


class Region:
    """As it stands, where null and wild pointers lead."""

    def __init__(self, name: str = "", shape: Shape | None = None) -> None:
        self.name = name
        self.shape = shape
        self.base = 0


class Code(Region):
    def __init__(self, function: ir.Function) -> None:
        super().__init__(function.name)
        self.function = function


class Buffer(Region):
    """Global memory. Its contents are made up, and only atomics and volatile stores change them."""

    def __init__(self, name: str, shape: Shape | None, taint: int, seed: int, fill: Fill | None) -> None:
        super().__init__(name, shape)
        self.taint = taint
        self.seed = seed
        self.fill = fill  # None until the first access chooses it
        self.words: dict[int, int | float] = {}
        self.initial: dict[int, ir.Literal] | None = None
        self.tables: dict[Scalar, Number] = {}  # `initial` as arrays
        self.is_counter = False  # atomics touched it first, so it is taken to start at zero


class Shared(Region):
    def __init__(self, name: str, shape: Shape, size: int | None, size_taint: int, is_dynamic: bool) -> None:
        super().__init__(name, shape)
        self.size = size  # None if it is not known
        self.size_taint = size_taint
        self.is_dynamic = is_dynamic
        self.room = MOST_SHARED_BYTES if size is None else min(size, MOST_SHARED_BYTES)
        self.window = 0  # its 32-bit address
        self.taint = 0  # of all that was stored in it
        self.is_initialized = False  # all of it is, or we have lost track
        padded = self.room + 16 - self.room % 8
        self._bytes = np.zeros(padded, np.uint8)
        self._written = np.zeros(padded, np.uint8)
        element = innermost(shape)
        if isinstance(element, RecordShape) and element.size <= _LARGEST_PADDED and any(unused := padding(element)):
            # Nothing can write padding, and a copy word by word reads it.
            self._written[:] = np.resize(np.frombuffer(unused, np.uint8) * np.uint8(0xFF), padded)
        self._views: dict[Scalar, tuple[Number, Number]] = {}

    def views(self, scalar: Scalar) -> tuple[Number, Number]:
        """The contents, and the marks of what was written, as arrays of the type."""
        if scalar not in self._views:
            self._views[scalar] = self._bytes.view(scalar.dtype), self._written.view(UNSIGNED[scalar.size])
        return self._views[scalar]

    def review(self) -> None:
        """Once everything has been written, reads need no check."""
        if not self.is_initialized and self.size is not None:
            self.is_initialized = bool(self._written[: self.room].all())


class Local(Region):
    """One variable of every thread. A cell is a value at an offset, in the type that it was stored with."""

    def __init__(self, name: str, lanes: int) -> None:
        self.name = name
        self.shape = None
        self.lanes = lanes  # a store by this many threads leaves no lane to keep
        self.cells: dict[int, Value] = {}
        self.cell_size = 0  # while all have the same, a new one overlaps none
        self.missing_taint = taints.CUT  # what a cell that nothing wrote rests on

    def load(self, offset: int, scalar: Scalar) -> Value:
        cell = self.cells.get(offset)
        if cell is not None and cell[0].dtype.type is NUMPY_TYPES[scalar]:
            return cell
        data, taint = self._bits(offset, scalar.size) or (UNSIGNED[scalar.size](0), self.missing_taint)
        return data != 0 if scalar is Scalar.BOOL else data.view(NUMPY_TYPES[scalar]), taint

    def _bits(self, offset: int, size: int) -> Value | None:
        for whole in (1, 2, 4, 8):
            cell = self.cells.get(offset - offset % whole) if whole >= size else None
            if cell is not None and cell[0].itemsize == whole:
                return (bits_of(cell[0]) >> 8 * (offset % whole)).astype(UNSIGNED[size]), cell[1]
        if size == 1 or not any(at in self.cells for at in range(offset, offset + size)):
            return None
        nothing = UNSIGNED[size](0), 0
        low, high = (self._bits(at, size // 2) or nothing for at in (offset, offset + size // 2))
        return low[0].astype(UNSIGNED[size]) | high[0].astype(UNSIGNED[size]) << 4 * size, low[1] | high[1]

    def store(self, offset: int, value: Value, mask: Mask) -> None:
        cells, data = self.cells, value[0]
        old = cells.get(offset)
        if old is None or old[0].dtype.type is not data.dtype.type:
            is_apart = old is None and (data.itemsize == self.cell_size or not cells)
            self.cell_size = data.itemsize if is_apart or data.itemsize == self.cell_size else 0
            old = None if is_apart else self._make_room(offset, data)
        cells[offset] = value if old is None or mask.count >= self.lanes else blend(mask, value, old)

    def _make_room(self, offset: int, data: Number) -> Value | None:
        """Removes what overlaps a new cell, and gives the bytes that were there in the new cell's type."""
        cells, size = self.cells, data.itemsize
        old = self._bits(offset, size)
        if old is None:
            return None
        for whole in (8, 4, 2):
            start = offset - offset % whole
            if whole > size and start in cells and cells[start][0].itemsize == whole:
                halves = {at: self._bits(at, whole // 2) for at in (start, start + whole // 2)}
                cells.update({at: half for at, half in halves.items() if half})
        for at in range(offset, offset + size):
            cells.pop(at, None)
        return old[0] != 0 if data.dtype.type is np.bool_ else old[0].view(data.dtype), old[1]

    def blur(self, taint: int) -> None:
        self.cells = {offset: (data, own | taint) for offset, (data, own) in self.cells.items()}
        self.missing_taint |= taint
