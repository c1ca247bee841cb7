"""The contents of global memory after a run."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cuda_lint_ir.contents import made_up
from cuda_lint_ir.launch import Fill, Pattern
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, Shape, parts
from cuda_lint_ir.structs import replace

from ..bytecode.address_space import Area
from ..engine.state import Region
from ..results import Buffer
from .arguments import element_scalar
from .execution import Execution

MAX_CONTENTS = 1 << 30  # bytes

Written = list[tuple[int, NDArray[np.uint8], NDArray[np.uint8]]]
"""The offset, the data and the marks of each page that was written."""


def collect_buffers(execution: Execution) -> dict[str, Buffer]:
    """There are none for a launch of a running program, whose memory is its own."""
    if execution.plan.inputs.memory:
        return {}
    vm, buffers = execution.vm, {}
    for number, area in enumerate(execution.bytecode.space.areas):
        region = vm.regions[number]
        if area.array is not None:
            buffers[area.name] = Buffer(False, range(area.array.nbytes), area.array.view)
        elif area.region.data and area.name not in buffers:
            buffers[area.name] = Buffer(False, range(region.end), partial(_typed, area.region.data.raw, area.shape))
        elif region.filling:
            extent = range(region.touched_start, region.touched_end) or range(0)
            if extent or not area.name.startswith("*"):
                written = _written_pages(region)
                contents = partial(_contents, area, extent, written)
                buffers[area.name] = Buffer(True, extent, contents, bool(written))
    for name, pointee in execution.plan.inputs.pointees.items():
        whole = buffers.get(pointee.buffer)
        if whole and name not in buffers:
            buffers[name] = _from_offset(whole, pointee.offset)
    return buffers


def _from_offset(whole: Buffer, offset: int) -> Buffer:
    """An allocation as an argument sees it that points so many bytes into it."""
    extent = range(max(whole.extent.start - offset, 0), whole.extent.stop - offset) if offset else whole.extent

    def contents() -> NDArray[Any]:
        elements = whole.contents()
        return elements[(offset - min(whole.extent.start, 0)) // elements.itemsize :] if offset else elements

    return replace(whole, extent=extent or range(0), contents=contents)


def _written_pages(region: Region) -> Written:
    written: Written = []
    page = region.newest if region.is_written else None
    while page:
        if page.marks:
            data, marks = page.data.prefix(page.size).copy(), page.marks.prefix(page.size).copy()
            written.append((page.address - region.origin, data, marks))
        page = page.older
    return written


def _contents(area: Area, extent: range, written: Written) -> NDArray[Any]:
    element = area.shape
    while isinstance(element, ArrayShape):
        element = element.element
    if element is None or not element.size:
        element = Leaf(Scalar.U8)
    first = min(extent.start, 0) // element.size
    length = -(-max(extent.stop, area.variable.shape.size if area.variable else 0) // element.size) - first
    if length * element.size > MAX_CONTENTS:
        raise MemoryError(f"the accesses to {area.name} span {length * element.size} bytes")
    raw = _unwritten(area, element, first, length)
    for offset, data, marks in written:
        at = np.flatnonzero(marks)
        raw[at + (offset - first * element.size)] = data[at]
    return _typed(raw, element)


def _unwritten(area: Area, element: Shape, first: int, length: int) -> NDArray[np.uint8]:
    """What loads of the element's own parts would give. Pointers are left null."""
    filling = area.region.filling
    assert filling
    fill = Fill(list(Pattern)[filling.pattern], filling.value)
    rows = np.zeros((length, element.size), np.uint8)
    starts = np.arange(first, first + length, dtype=np.int64) * element.size
    for _, offset, leaf in parts(element):
        if leaf.scalar is not Scalar.PTR:
            values = np.empty(length, leaf.scalar.dtype)
            with np.errstate(all="ignore"):
                values[:] = made_up(fill, filling.seed, (starts + offset) // leaf.size, leaf.scalar)
            rows[:, offset : offset + leaf.size] = values.view(np.uint8).reshape(length, leaf.size)
    return rows.reshape(-1)


def _typed(raw: NDArray[np.uint8], shape: Shape | None) -> NDArray[Any]:
    scalar = element_scalar(shape)
    if scalar is None or raw.size % scalar.size:
        return raw
    return raw.view("float16" if scalar is Scalar.F16 else scalar.dtype)
