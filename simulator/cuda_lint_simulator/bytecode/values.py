"""What the translator knows an expression to be."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.meanings import NUMPY_TYPES, Number
from cuda_lint_ir.scalars import Scalar

if TYPE_CHECKING:
    from .scopes import Scope


class Register:
    __slots__ = ("is_temporary", "number", "type")

    def __init__(self, number: int, type: Scalar, is_temporary: bool = False) -> None:
        self.number = number
        self.type = type
        self.is_temporary = is_temporary  # it lasts for one statement, so all of its lanes may be written


class Constant:
    __slots__ = ("type", "value")

    def __init__(self, type: Scalar, value: Number) -> None:
        self.type = type
        self.value = value  # a NumPy scalar


class Local:
    """A variable whose address is taken. While the address is only ever followed, its parts can be registers."""

    def __init__(self, variable: ir.Variable, size: int, scope: Scope) -> None:
        self.variable = variable
        self.size = size
        self.scope = scope
        self.home: tuple[Register | Constant, int] | None = None  # a pointer and an offset, if it is in memory
        self.contents: bytes | None = None  # of a kernel's parameter that is only read
        self.parameter: int | None = None  # its place, if those contents change from launch to launch
        self.slots: dict[int, Register] = {}  # by offset
        self.covered: set[int] = set()


class LocalAddress:
    __slots__ = ("local", "offset")
    type = Scalar.PTR

    def __init__(self, local: Local, offset: int) -> None:
        self.local = local
        self.offset = offset


Value = Register | Constant | LocalAddress


def constant(scalar: Scalar, value: float) -> Constant:
    """Integers wrap."""
    if scalar.is_integer or scalar is Scalar.PTR:
        value = scalar.wrap(int(value))
    return Constant(scalar, NUMPY_TYPES[scalar](value))


def decoded(scalar: Scalar, contents: bytes, offset: int) -> Constant:
    if scalar is Scalar.BOOL:
        return constant(scalar, contents[offset] != 0)
    return Constant(scalar, np.frombuffer(contents, scalar.dtype, 1, offset)[0])
