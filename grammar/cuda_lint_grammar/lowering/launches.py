"""Lowers `kernel<<<grid, block, bytes>>>(arguments)`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import replace

from ..errors import Unsupported, excerpt
from ..semantics import overloading, types
from ..semantics.entities import Overloads
from ..semantics.types import Class, Pointer, Signature, Type
from ..syntax import tree
from . import calls, conversions, expressions, folding, places, unknowns
from .operands import FunctionSet, InitList, Operand

if TYPE_CHECKING:
    from ..semantics.functions import Instance
    from .builder import Builder


def lower(b: Builder, node: tree.Call) -> Operand:
    configuration = [item for each in node.configuration or () for item in _tolerantly(b, each)]
    if len(configuration) < 2:
        raise Unsupported("a launch without a grid and a block", node.span)
    grid, block = (dimensions(b, each) for each in configuration[:2])
    shared = (
        conversions.scalar_value(b, configuration[2], types.SIZE)
        if configuration[2:]
        else folding.integer(0, Scalar.U64)
    )
    arguments = [_tolerantly(b, each) for each in node.arguments]
    kernel, parameters = _kernel(
        b, expressions.lower(b, node.callee), spread := [item for each in arguments for item in each]
    )
    spread += [unknowns.operand("a missing argument", node.span)] * (len(parameters) - len(spread))
    values = tuple(_passed(b, argument, type) for argument, type in zip(spread, parameters, strict=False))
    if b.instance and b.instance.declaration.runs_on_device and "__host__" not in b.instance.declaration.specifiers:
        pointers = tuple(each for each in values if each.type is Scalar.PTR)
        b.emit(ir.Opaque("a launch from the device", pointers, node.span, is_call=True))
    else:
        b.emit(ir.LaunchKernel(kernel, grid, block, shared, values, node.span, sizes_span=_chevrons(node)))
    return Operand(types.VOID, node.span)


def _chevrons(node: tree.Call) -> Span | None:
    """The span of `<<<...>>>`: all between the kernel's name and the parenthesis that opens the arguments."""
    whole, name = node.span, node.callee.span
    if whole.spelling or name.source is not whole.source or not whole.start <= name.end < whole.end:
        return None
    between = whole.source.text[name.end : whole.end].removesuffix("(")
    return Span(whole.source, name.end + len(between) - len(between.lstrip()), name.end + len(between.rstrip()))


def builtin(b: Builder, arguments: list[Operand], span: Span) -> Operand:
    """`__cl_launch(kernel, grid, block, addresses of the arguments, shared bytes, is cooperative[, cluster])`."""
    kernel, grid, block, addresses, shared, cooperative = arguments[:6]
    cluster = dimensions(b, arguments[6]) if arguments[6:] else ()
    sizes = dimensions(b, grid), dimensions(b, block), conversions.scalar_value(b, shared, types.SIZE)
    is_cooperative = conversions.condition(b, cooperative) is folding.TRUE
    b.emit(
        ir.LaunchKernel(
            places.load(b, kernel), *sizes, (places.load(b, addresses),), span, is_cooperative, True, cluster
        )
    )
    return Operand(types.VOID, span)


def dimensions(b: Builder, operand: Operand) -> tuple[ir.Expression, ...]:
    if isinstance(operand, InitList) or not isinstance(operand.type, Class):
        items = operand.items[:3] if isinstance(operand, InitList) else [operand]
        values = [b.saved(conversions.scalar_value(b, each, types.UNSIGNED), operand.span) for each in items]
        return (*values, *[folding.integer(1, Scalar.U32)] * (3 - len(values)))
    if operand.type.record.name not in ("dim3", "uint3"):
        dim3 = b.scope.unit.prelude.find_here("dim3")
        assert isinstance(dim3, Class)
        operand = conversions.converted(b, operand, dim3)
    address = b.reusable(places.address_of(b, operand), operand.span)
    return tuple(ir.Load(Scalar.U32, folding.offset(address, 4 * axis), operand.span) for axis in range(3))


def _tolerantly(b: Builder, written: tree.Expression) -> list[Operand]:
    """An argument that we cannot read must not cost the launch."""
    mark = len(b.statements)
    try:
        return expressions.lower_all(b, [written])
    except Unsupported:
        del b.statements[mark:]
        return [unknowns.operand(f"'{excerpt(written.span)}'", written.span)]


def _kernel(b: Builder, callee: Operand, arguments: list[Operand]) -> tuple[ir.Expression, tuple[Type, ...]]:
    if isinstance(callee, FunctionSet):
        instance = overloading.choose(callee.overloads, arguments) or _nearest(callee.overloads, len(arguments))
        if instance:
            arguments[:] = calls.with_defaults(b, instance, arguments)
            return ir.FunctionAddress(instance.function), instance.parameter_types
    signature = callee.type.to if isinstance(callee.type, Pointer) else callee.type
    if isinstance(signature, Signature):
        return places.load(b, callee), signature.parameters
    return unknowns.value("the kernel", callee.span, scalar=Scalar.PTR), ()


def _nearest(overloads: Overloads, count: int) -> Instance | None:
    """Where no kernel fits the arguments' types, one that takes as many of them."""
    taking = tuple(each for each in overloads.candidates if len(each.parameter_runs) >= count or each.is_open_ended)
    exact = tuple(each for each in taking if len(each.parameter_runs) == count)
    return overloading.only_instance(replace(overloads, candidates=exact or taking or overloads.candidates))


def _passed(b: Builder, argument: Operand, type: Type) -> ir.Expression:
    try:
        return calls.passed(b, [argument], [type])[0]
    except Unsupported as error:
        return unknowns.value(error.what, argument.span, scalar=types.scalar_of(type) or Scalar.PTR)
