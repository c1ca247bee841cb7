"""Lowers the calls that host code makes of the CUDA runtime and of libraries whose headers are out of sight."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.host_operations import SIGNATURES, HostOp
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from ..semantics import types
from ..syntax import tree
from . import conversions, folding, frameworks, places, unknowns
from .operands import Operand

if TYPE_CHECKING:
    from .builder import Builder


def builtin(b: Builder, op: HostOp, arguments: Sequence[Operand], span: Span) -> Operand:
    """Emits one `HostCall`, with its arguments converted to the types that the operation takes."""
    parameters, scalar = SIGNATURES[op]
    values = (places.load(b, conversions.settled(each)) for each in arguments)
    converted = tuple(folding.convert(each, to) for each, to in zip(values, parameters, strict=True))
    result = b.variable(Leaf(scalar)) if scalar else None
    b.emit(ir.HostCall(result, op, converted, span))
    if scalar and result:
        return Operand(types.OF_SCALAR[scalar], span, ir.Get(scalar, result))
    return Operand(types.VOID, span)


def function(b: Builder, name: str, arguments: Sequence[Operand], span: Span) -> Operand | None:
    """Lowers a call of an undeclared function that has a model. Gives None for any other."""
    if name in ("cudaGetLastError", "cudaPeekAtLastError"):
        return builtin(b, HostOp.LAST_STATUS, [], span)
    return None


def method(b: Builder, owner: Operand, written: tree.Member, arguments: Sequence[Operand], span: Span) -> Operand:
    """Lowers a call of a method of an object whose type is unknown, such as a framework's tensor."""
    by_value = [Operand(each.type, each.span, places.load(b, each)) if each.variable else each for each in arguments]
    return unknowns.call(b, written.name.text, by_value, span, frameworks.method_result(written.name, b.scope))
