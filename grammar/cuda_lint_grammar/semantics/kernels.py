"""Describes a kernel to the checker: its parameters, and the launch sizes that its attributes fix."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import Dim3
from cuda_lint_ir.shapes import Leaf, Shape

from ..errors import Unsupported
from ..syntax import parser
from ..syntax.stream import Run
from . import resolve, types
from .entities import Constant
from .types import Pointer, Signature, Type

if TYPE_CHECKING:
    from .functions import Instance
    from .scopes import Scope


def describe(instance: Instance, definition: ir.KernelDefinition) -> ir.Kernel:
    """Makes the IR's record of a kernel. An attribute may stand on the definition or on a prototype."""
    declaration, scope = instance.declaration, instance.scope
    attributes: dict[str, Run] = {}
    for each in (*instance.overload.prototypes, instance.overload):
        attributes |= each.declaration.launch_attributes
    parameters = [
        ir.Parameter(each.name or f"#{at + 1}", _parameter_shape(each.type), str(each.type.plain))
        for at, each in enumerate(instance.parameters)
    ]
    bounds = _sizes(attributes.get("__launch_bounds__"), scope)
    fixed = attributes.get("__block_size__")
    tuples = [each.stream.inside(each.start) for each in fixed.items() if each.texts[:1] == ["("]] if fixed else []
    block, cluster = [*tuples, None, None][:2]
    return ir.Kernel(
        definition,
        parameters,
        max_threads=bounds[0] if bounds else None,
        is_defined=declaration.body is not None,
        cluster=_dimensions(cluster or attributes.get("__cluster_dims__"), scope),
        block=_dimensions(block, scope),
        grid_counts_clusters=cluster is not None,
    )


def _sizes(written: Run | None, scope: Scope) -> list[int | None]:
    """The values of an attribute's arguments, with None for each that is not a known positive number."""
    try:
        found = resolve.arguments(parser.arguments(written, scope.kind), scope) if written else ()
    except Unsupported:
        return []
    return [int(each.value) if isinstance(each, Constant) and 0 < each.value < 2**32 else None for each in found]


def _dimensions(written: Run | None, scope: Scope) -> Dim3 | None:
    sizes = _sizes(written, scope)
    return Dim3(*filter(None, sizes)) if 0 < len(sizes) <= 3 and all(sizes) else None


def _parameter_shape(type: Type) -> Shape:
    shape = types.shape_of(type)
    if isinstance(shape, Leaf) and isinstance(type, (Pointer, types.Reference)):
        if isinstance(type.to, (types.Void, Signature, types.UnknownType)):
            return shape
        try:
            return shape._replace(pointee=_parameter_shape(type.to))
        except Unsupported:
            return shape
    return shape
