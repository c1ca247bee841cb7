"""Looks into the buffers that a run leaves."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, Shape, element_name
from cuda_lint_ir.walk import reachable
from cuda_lint_simulator.results import Run

from .kernels import parameter_parts
from .records import Difference

Array = NDArray[Any]

_MOST_COMPARED_BYTES = 128 << 20  # of one made-up buffer, which has to be built in full for each of two runs


def shapes(kernel: ir.Function) -> dict[str, Shape]:
    """The shape of what each pointer argument leads to, and of each global variable that the host could set."""
    found: dict[str, Shape] = {
        path: ArrayShape(leaf.pointee if leaf.pointee and leaf.pointee.size else Leaf(Scalar.U8), 0)
        for path, _, leaf in parameter_parts(kernel)
        if leaf.scalar is Scalar.PTR
    }
    for variable in reachable(kernel).variables:
        if variable.space is not ir.Space.SHARED and not variable.is_const:
            found.setdefault(variable.name, variable.shape)
    return found


def is_comparable(run: Run) -> bool:
    """Whether a run's buffers are small enough to compare. A few far-apart writes make a made-up one huge."""
    written = (each.extent for each in run.buffers.values() if each.is_made_up and each.may_have_changed)
    return all(max(each.stop, 0) - min(each.start, 0) <= _MOST_COMPARED_BYTES for each in written)


def first_difference(kernel: ir.Function, runs: tuple[Run, Run], seeds: tuple[int, int]) -> Difference | None:
    for name, shape in shapes(kernel).items():
        for one, other, start in _comparable(name, *runs):
            differs = (_bytes(one) != _bytes(other)).any(axis=1)
            if one.dtype.kind == "f":
                differs &= ~(np.isnan(one) & np.isnan(other))
            if differs.any():
                at = int(differs.argmax())
                element = element_name(name, shape, start + at * one.itemsize, one.itemsize)
                return Difference(element, seeds, (str(one[at]), str(other[at])), name, int(differs.sum()))
    return None


def _comparable(name: str, run: Run, other_run: Run) -> Iterator[tuple[Array, Array, int]]:
    """The elements that both runs have, and the offset of the first. Made-up buffers differ in extent."""
    one, other = run.buffers.get(name), other_run.buffers.get(name)
    if one and other and (one.may_have_changed or other.may_have_changed):
        arrays = [each.contents().reshape(-1) for each in (one, other)]
        starts = [min(each.extent.start, 0) for each in (one, other)]
        start = max(starts)
        arrays = [array[(start - own) // array.itemsize :] for array, own in zip(arrays, starts, strict=True)]
        length = min(map(len, arrays))
        yield arrays[0][:length], arrays[1][:length], start


def _bytes(array: Array) -> NDArray[np.uint8]:
    return array.view(np.uint8).reshape(len(array), array.itemsize)
