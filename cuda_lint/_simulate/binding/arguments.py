"""Matches the values of a call with a kernel's parameters."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, RecordShape, Shape, parts
from cuda_lint_simulator.run import Argument, ArgumentError

from .. import buffers, kernels
from . import dlpack
from .dlpack import Tensor

Value = Tensor | np.generic | int | float
"""One number or array. A null pointer is 0."""


class Call:
    """The values of one call, by the paths of the parameters that they go to, such as `view.shape[1]`."""

    def __init__(self, kernel: ir.Function, positional: Sequence[object], named: Mapping[str, object]) -> None:
        """Of a template, any instance will do as `kernel`. Raises `ArgumentError`."""
        self._kernel = kernel
        self._tensors: dict[int, Tensor] = {}  # by identity, so that one that is passed twice stays one array
        parameters = kernel.as_kernel.parameters
        if len(positional) > len(parameters):
            raise ArgumentError(kernel, f"{len(positional)} arguments were given, and it takes {len(parameters)}")
        given = dict(zip((each.name for each in parameters), positional, strict=False))
        for name in given.keys() & named.keys():
            raise ArgumentError(kernel, f"'{name}' is given twice")
        self.values = {
            path: value for name, each in {**given, **named}.items() for path, value in self._flattened(name, each)
        }

    def _flattened(self, name: str, value: object) -> Iterator[tuple[str, Value]]:
        """The numbers and arrays in a value. A struct may be given as a dict, and an array in it as a list."""
        if isinstance(value, Mapping):
            yield from (part for key, each in value.items() for part in self._flattened(f"{name}.{key}", each))
        elif isinstance(value, list | tuple) and "." in name:
            yield from (part for index, each in enumerate(value) for part in self._flattened(f"{name}[{index}]", each))
        elif value is None or isinstance(value, int | float | np.generic):
            yield name, 0 if value is None else value
        elif isinstance(value, np.ndarray):
            yield name, self._tensors.setdefault(id(value), dlpack.of_array(value))
        elif isinstance(value, dlpack.Exporter):
            try:
                yield name, self._tensors.setdefault(id(value), dlpack.view(value))
            except BufferError as error:
                raise ArgumentError(self._kernel, f"'{name}' {error}") from None
        else:
            problem = f"'{name}' takes a number, a NumPy array or a CPU tensor, not a {type(value).__name__}"
            raise ArgumentError(self._kernel, problem)

    def arguments(self, kernel: ir.Function) -> dict[str, Argument]:
        """The arguments for the simulator. Nothing is made up, so a missing one raises `ArgumentError`."""
        shapes = parameter_shapes(kernel)
        arguments: dict[str, Argument] = {}
        for name, value in self.values.items():
            if isinstance(value, Tensor):
                arguments |= _tensor_arguments(kernel, name, value, shapes.get(name))
            else:
                arguments[name] = value
        for parameter in kernel.as_kernel.parameters:
            is_whole = parameter.name in arguments
            for path, _, leaf in parts(parameter.shape, parameter.name):
                if path not in arguments and (not is_whole or leaf.scalar is Scalar.PTR):
                    raise ArgumentError(kernel, f"'{path}' is missing")
        return arguments


def parameter_shapes(kernel: ir.Function) -> dict[str, Shape]:
    """The shape of each parameter, and of each member of one, by its path."""
    found: dict[str, Shape] = {each.path: each.leaf for each in kernels.parameter_parts(kernel)}
    pending = [(each.name, each.shape) for each in kernel.as_kernel.parameters]
    for path, shape in pending:
        found.setdefault(path, shape)
        members = shape.members if isinstance(shape, RecordShape) else ()
        pending += ((f"{path}.{each.name}" if each.name else path, each.shape) for each in members)
    return found


def accessor(shape: Shape | None) -> tuple[Shape | None, int] | None:
    """The element and the number of dimensions, if the shape is that of PyTorch's packed tensor accessor."""
    if not (isinstance(shape, RecordShape) and "PackedTensorAccessor" in shape.name):
        return None
    match {each.name: each.shape for each in shape.members}:
        case {"pointer": Leaf(Scalar.PTR, element), "sizes": ArrayShape(_, dimensions)}:
            return element, dimensions
    return None


def _tensor_arguments(kernel: ir.Function, name: str, tensor: Tensor, shape: Shape | None) -> dict[str, Argument]:
    array, sizes = tensor.array, {}
    if found := accessor(shape):
        if array.ndim != found[1]:
            raise ArgumentError(kernel, f"'{name}' takes {found[1]} dimensions, not {array.ndim}")
        sizes = {f"{name}.sizes[{axis}]": size for axis, size in enumerate(array.shape)}
        name = f"{name}.pointer"
    elif isinstance(shape, Leaf) and shape.scalar is not Scalar.PTR and tensor.type_name == "bfloat16":
        return {name: (array.astype(np.uint32) << 16).view(np.float32)}  # the number, and not its bits
    if array.dtype.name != tensor.type_name and not _takes_bits(buffers.shapes(kernel).get(name), tensor):
        raise ArgumentError(kernel, f"'{name}' does not take {tensor.type_name}")
    return {name: array, **sizes}


def _takes_bits(buffer: Shape | None, tensor: Tensor) -> bool:
    """Whether a buffer can hold floats of a type that NumPy lacks. The simulator sees only their bits."""
    element = buffer.element if isinstance(buffer, ArrayShape) else buffer
    scalars = {each.leaf.scalar for each in parts(element)} if element else set()
    return {each for each in scalars if each.is_float} <= ({Scalar.BF16} if tensor.type_name == "bfloat16" else set())
