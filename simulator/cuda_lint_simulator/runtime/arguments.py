"""Checks a launch's arguments against the kernel's parameters and global variables."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, Shape, parts
from cuda_lint_ir.walk import reachable

from ..bytecode.address_space import Argument
from .setup import LaunchError


class ArgumentError(LaunchError):
    """The message ends with the kernel's parameters."""

    def __init__(self, kernel: ir.Function, problem: str) -> None:
        listed = ", ".join(f"{each.type_name} {each.name}".strip() for each in kernel.as_kernel.parameters)
        super().__init__(f"{problem}; the kernel is {kernel.name}({listed})")


def checked_arguments(kernel: ir.Function, arguments: Mapping[str, Argument]) -> dict[str, Argument]:
    """The arguments, with a copy in place of any array that is read-only. Raises `ArgumentError`."""
    shapes: dict[str, Shape] = {}
    for parameter in kernel.as_kernel.parameters:
        shapes[parameter.name] = parameter.shape
        shapes |= {part.path: part.leaf for part in parts(parameter.shape, parameter.name)}
    variables = {}
    if not arguments.keys() <= shapes.keys():
        variables = {each.name: each for each in reachable(kernel).variables if each.space is not ir.Space.SHARED}
    checked = {}
    for name, value in arguments.items():
        if name in shapes:
            problem = _parameter_problem(shapes[name], value)
        elif name in variables:
            problem = _variable_problem(variables[name], value)
        else:
            problem = "is neither a parameter nor a variable that the kernel uses"
        if problem:
            raise ArgumentError(kernel, f"'{name}' {problem}")
        checked[name] = value.copy() if isinstance(value, np.ndarray) and not value.flags.writeable else value
    return checked


def element_scalar(shape: Shape | None) -> Scalar | None:
    """The one type that a shape is made of, if it is made of one."""
    if isinstance(shape, ArrayShape):
        return element_scalar(shape.element)
    if shape is None or isinstance(shape, Leaf):
        return shape.scalar if shape else None
    scalars = {element_scalar(member.shape) for member in shape.members}
    return scalars.pop() if len(scalars) == 1 else None


def _parameter_problem(shape: Shape, value: Argument) -> str | None:
    if not isinstance(shape, Leaf):
        if isinstance(value, np.ndarray | np.generic) and value.nbytes == shape.size:
            return None
        return f"is a struct: give its {shape.size} bytes as an array, or its parts by name"
    if shape.scalar is not Scalar.PTR:
        return _number_problem(shape.scalar, value)
    if isinstance(value, np.ndarray):
        return _array_problem(shape.pointee, value)
    is_null = isinstance(value, int | np.integer) and value == 0
    return None if is_null else "is a pointer, so it takes an array, or 0 for null"


def _variable_problem(variable: ir.Global, value: Argument) -> str | None:
    shape = variable.shape
    if variable.is_const:
        return "is const"
    if not isinstance(value, np.ndarray):
        return _parameter_problem(shape, value) if isinstance(shape, Leaf) else "takes an array"
    if shape.size and value.nbytes > shape.size:
        return f"has {shape.size} bytes, and the array has {value.nbytes}"
    return _array_problem(shape.pointee if isinstance(shape, Leaf) and shape.scalar is Scalar.PTR else shape, value)


def _number_problem(scalar: Scalar, value: Argument) -> str | None:
    number = value.item() if isinstance(value, np.ndarray | np.generic) and value.size == 1 else value
    if not isinstance(number, int | float):
        return "takes one number"
    if scalar.is_float:
        return f"cannot hold {number}" if isinstance(number, int) and abs(number) > sys.float_info.max else None
    if isinstance(number, float) and not number.is_integer():
        return f"takes a whole number, not {number}"
    fits = number in (0, 1) if scalar is Scalar.BOOL else scalar.wrap(int(number)) == number
    return None if fits else f"cannot hold {number}"


def _array_problem(element: Shape | None, array: NDArray[Any]) -> str | None:
    if array.dtype.hasobject or not array.dtype.isnative:
        return f"cannot take an array of {array.dtype}"
    if not array.flags.c_contiguous:
        return "takes a contiguous array"
    scalar = element_scalar(element)
    while isinstance(element, ArrayShape):
        element = element.element
    if element is None or array.dtype == np.uint8:
        return None
    if scalar is None or array.dtype.kind == "V":
        if array.dtype.kind == "V" and (
            array.itemsize == element.size or (scalar and not array.itemsize % scalar.size)
        ):
            return None
        return f"takes records of {element.size} bytes, or their bytes as uint8, not an array of {array.dtype}"
    size, kind = array.dtype.itemsize // (2 if array.dtype.kind == "c" else 1), array.dtype.kind
    is_float = scalar in (Scalar.F32, Scalar.F64)
    if size == scalar.size and ((kind in "fc") == is_float or (size == 2 and scalar is not Scalar.BF16)):
        return None
    wanted = "float16" if scalar is Scalar.F16 else scalar.dtype
    return f"takes an array of {wanted}, not of {array.dtype}"
