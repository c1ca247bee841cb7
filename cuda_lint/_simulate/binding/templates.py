"""Deduces a kernel's template arguments from the arrays that it is called with.

It has the front end instantiate the kernel's head with each combination of the arrays' element types and dimensions,
and keeps the one whose parameters fit best. So aliases, traits and default arguments all work as they do in C++.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf, Shape, parts

from .arguments import Value, accessor, parameter_shapes
from .dlpack import Tensor

Instantiate = Callable[[str], ir.Function | None]
"""Gives the kernel for a name with template arguments, or None where they do not fit."""

_MOST_DEDUCED = 4  # template arguments; the combinations to try grow as a power of this
_TYPES = {
    "bool": ("bool", Scalar.BOOL),
    "int8": ("signed char", Scalar.I8),
    "uint8": ("unsigned char", Scalar.U8),
    "int16": ("short", Scalar.I16),
    "uint16": ("unsigned short", Scalar.U16),
    "int32": ("int", Scalar.I32),
    "uint32": ("unsigned", Scalar.U32),
    "int64": ("long", Scalar.I64),
    "uint64": ("unsigned long", Scalar.U64),
    "float16": ("__half", Scalar.F16),
    "bfloat16": ("__nv_bfloat16", Scalar.BF16),
    "float32": ("float", Scalar.F32),
    "float64": ("double", Scalar.F64),
    "float8_e4m3fn": ("__nv_fp8_e4m3", Scalar.U8),
    "float8_e5m2": ("__nv_fp8_e5m2", Scalar.U8),
}


class ArgumentType(NamedTuple):
    """What one argument tells of the template's arguments. A Python number tells nothing, as it has no C++ type."""

    path: str
    spelling: str  # of its element type, in C++
    scalar: Scalar
    dimensions: int


def argument_types(values: Mapping[str, Value]) -> tuple[ArgumentType, ...]:
    found = []
    for path, value in values.items():
        tensor = Tensor(np.asarray(value), value.dtype.name) if isinstance(value, np.generic) else value
        if isinstance(tensor, Tensor) and tensor.type_name in _TYPES:
            found.append(ArgumentType(path, *_TYPES[tensor.type_name], tensor.array.ndim))
    return tuple(found)


def deduce(name: str, given: tuple[ArgumentType, ...], instantiate: Instantiate) -> ir.Function | None:
    """The one instance that fits best. `name` may have the first template arguments already, as in `sum<256>`."""
    words = [*dict.fromkeys(each.spelling for each in given), *dict.fromkeys(str(each.dimensions) for each in given)]
    fits: dict[ir.Function, int] = {}
    for count in range(_MOST_DEDUCED + 1):
        for arguments in product(words, repeat=count):
            kernel = instantiate(_spelled(name, arguments))
            if kernel and kernel not in fits and all(_show_in_head(name, arguments, kernel, instantiate)):
                shapes = parameter_shapes(kernel)
                fits[kernel] = sum(_fit(each, shapes.get(each.path)) for each in given)
    best = [kernel for kernel, fit in fits.items() if fit == max(fits.values())]
    return best[0] if len(best) == 1 else None


def _spelled(name: str, arguments: tuple[str, ...]) -> str:
    plain, _, explicit = name.strip().removesuffix(">").partition("<")
    return f"{plain}<{', '.join(filter(None, (explicit.strip(), *arguments)))}>"


def _show_in_head(
    name: str, arguments: tuple[str, ...], kernel: ir.Function, instantiate: Instantiate
) -> Iterator[bool]:
    """For each argument, whether the parameters depend on it. If they do not, it would be a guess."""
    own = [each.shape for each in kernel.as_kernel.parameters]
    for at, word in enumerate(arguments):
        others = [str(int(word) + 1)] if word.isdigit() else [each for each, _ in _TYPES.values() if each != word]
        variants = (instantiate(_spelled(name, (*arguments[:at], each, *arguments[at + 1 :]))) for each in others)
        yield any([each.shape for each in variant.as_kernel.parameters] != own for variant in variants if variant)


def _fit(given: ArgumentType, shape: Shape | None) -> int:
    """Points for the right type and for an accessor's right dimensions. An array outweighs a number, which converts."""
    element, dimensions = accessor(shape) or (shape, None)
    if isinstance(element, Leaf) and element.scalar is Scalar.PTR:
        element = element.pointee
    scalars = {each.leaf.scalar for each in parts(element)} if element else set()
    return (scalars == {given.scalar}) * (2 if given.dimensions else 1) + (dimensions == given.dimensions)
