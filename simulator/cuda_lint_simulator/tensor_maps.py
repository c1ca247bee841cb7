"""Tensor maps for kernels that are run from Python, where no host code encodes them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.tensors import MAP_ELEMENTS, MOST_DIMENSIONS

from .bytecode.address_space import Argument

_MARK = 0x7E4503A9  # as in the prelude's tensor_map.cuh, which also has the fields
_SWIZZLES = (0, 32, 64, 128)
_ALIGNMENT = 16
_LONGEST_BOX = 256


def tensor_map(
    array: NDArray[Any], box: Sequence[int], *, swizzle: int = 0, fill_with_nan: bool = False, bfloat16: bool = False
) -> dict[str, Argument]:
    """The argument for a `CUtensorMap` parameter, as `cuTensorMapEncodeTiled` would make it for this array.

    `box` is a tile's shape, with its axes in the array's order. `swizzle` is in bytes: 0, 32, 64 or 128. `bfloat16`
    says that an array of uint16 holds those, which matters to reductions alone. Raises ValueError for what the driver
    would refuse.
    """
    if not 1 <= array.ndim == len(box) <= MOST_DIMENSIONS or not all(0 < each <= _LONGEST_BOX for each in box):
        raise ValueError(f"the box needs a length from 1 to {_LONGEST_BOX} for each of the array's 1 to 5 axes")
    row_bytes = box[-1] * array.itemsize
    if row_bytes % _ALIGNMENT or any(each % _ALIGNMENT for each in array.strides[:-1]):
        raise ValueError(f"the rows of the array and of the box must be multiples of {_ALIGNMENT} bytes")
    if swizzle not in _SWIZZLES or row_bytes > (swizzle or row_bytes):
        raise ValueError("the swizzle must be 0, 32, 64 or 128 bytes, and no narrower than the box's rows")
    dtypes = [np.dtype(each.dtype) for each in MAP_ELEMENTS]
    dtype = array.dtype if array.dtype in dtypes else np.dtype(f"u{array.itemsize}")
    element = MAP_ELEMENTS.index(Scalar.BF16) if bfloat16 else dtypes.index(dtype)
    sizes, strides, lengths = array.shape[::-1], array.strides[-2::-1], box[::-1]
    return encoded(array, element, sizes, strides, lengths, [1] * len(box), _SWIZZLES.index(swizzle), fill_with_nan)


def encoded(
    address: NDArray[Any],
    element: int,
    sizes: Sequence[int],
    strides: Sequence[int],
    box: Sequence[int],
    steps: Sequence[int],
    swizzle: int,
    fills_with_nan: bool,
) -> dict[str, Argument]:
    """A map's fields by their paths, from the arguments of `cuTensorMapEncodeTiled`."""
    fields: dict[str, Argument] = {"address": address, "element": element, "dimensions": len(sizes)}
    fields |= {"swizzle": swizzle, "fills_with_nan": int(fills_with_nan), "mark": _MARK}
    for name, values in {"sizes": sizes, "strides": strides, "box": box, "steps": steps}.items():
        padded = [*values, *[1] * (MOST_DIMENSIONS - len(sizes))]
        fields |= {f"{name}[{axis}]": each for axis, each in enumerate(padded)}
    return fields
