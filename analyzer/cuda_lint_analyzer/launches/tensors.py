"""The shapes of a framework's tensors, as terms.

A tensor that the code makes has the sizes that it is made with. One that it is given has a symbol for each size that is
asked for, and its number of elements is their product times what the other axes hold.
"""

from __future__ import annotations

from collections.abc import Iterator

from cuda_lint_ir.host_operations import HostOp
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import Struct, field

from ..symbolic.memory import Region, Space, Symbols
from ..terms import algebra
from ..terms.substitution import Substitution
from ..terms.term import INPUT, Symbol, Value
from .buffers import DEVICE_ALIGNMENT
from .unknowns import name_of

_LARGEST_SIZE = 1 << 40
_HIGHEST_RANK = 64


class _Shape(Struct, eq=False):
    axes: list[Value] | None = None  # of one that the code makes
    sizes: dict[Value, Symbol] = field(default_factory=dict)  # the rest are of one that it is given
    rank: Symbol | None = None
    count: Symbol | None = None
    rest: Symbol | None = None
    is_counted: bool = False  # the code asks for its number of elements


class _Tensor(Struct, eq=False):
    shape: _Shape
    made_at: Site = ()
    strides: dict[Value, Symbol] = field(default_factory=dict)
    data: dict[Value, Region] = field(default_factory=dict)  # by the size of an element


class Tensors:
    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._tensors: dict[Value, _Tensor] = {}

    def call(self, op: HostOp, values: list[Value], site: Site) -> Value:
        name = name_of(site[-1])
        if op is HostOp.TENSOR_NEW:
            return self._made(_Shape([]), name, site)
        tensor = self._tensors.setdefault(values[0], _Tensor(_Shape()))
        shape = tensor.shape
        match op:
            case HostOp.TENSOR_AXIS if shape.axes is not None:
                shape.axes.append(values[1])
            case HostOp.TENSOR_LIKE:
                return self._made(shape, name, site)
            case HostOp.TENSOR_RESIZE:
                self._tensors[values[0]] = _Tensor(_Shape())
            case HostOp.TENSOR_RANK if shape.axes is not None:
                return len(shape.axes)
            case HostOp.TENSOR_RANK:
                shape.rank = shape.rank or self._symbols.between(name, INPUT, 0, _HIGHEST_RANK)
                shape.rank.default = 2
                return shape.rank
            case HostOp.TENSOR_COUNT:
                shape.is_counted = True
                return self._count(shape, name)
            case HostOp.TENSOR_SIZE | HostOp.TENSOR_STRIDE:
                return self._along(tensor, values[1], name, is_stride=op is HostOp.TENSOR_STRIDE)
            case HostOp.TENSOR_DATA:
                return self._data(tensor, values[1], name)
        return 0

    def _made(self, shape: _Shape, name: str, site: Site) -> Symbol:
        handle = self._symbols.new(name, INPUT, Scalar.I32)
        self._tensors[handle] = _Tensor(shape, site)
        return handle

    def _size(self, name: str) -> Symbol:
        return self._symbols.between(name or "a tensor's size", INPUT, 0, _LARGEST_SIZE)

    def _count(self, shape: _Shape, name: str) -> Value:
        if shape.axes is not None:
            return algebra.multiply_all(shape.axes)
        shape.count = shape.count or self._size(name)
        return shape.count

    def _along(self, tensor: _Tensor, axis: Value, name: str, is_stride: bool) -> Value:
        axes = tensor.shape.axes
        if axes is not None and isinstance(axis, int) and -len(axes) <= axis < len(axes):
            return algebra.multiply_all(axes[axis % len(axes) + 1 :]) if is_stride else axes[axis]
        if tensor.shape.rank and isinstance(behind := algebra.subtract(axis, tensor.shape.rank), int):
            axis = behind
        known = tensor.strides if is_stride else tensor.shape.sizes
        if axis not in known:
            known[axis] = self._size(name)
        return known[axis]

    def _data(self, tensor: _Tensor, element: Value, name: str) -> Region:
        if element not in tensor.data:
            count = self._count(tensor.shape, f"{name.partition('.')[0]}.numel()")
            size = algebra.multiply(count, element) if element else None
            region = tensor.data[element] = self._symbols.region(name, Space.TENSOR, size)
            region.allocated_at, region.low = tensor.made_at, 0
            region.alignment = DEVICE_ALIGNMENT if tensor.made_at else 1
        return tensor.data[element]

    def relations(self, known: Substitution) -> Iterator[tuple[Symbol, Value]]:
        """How the symbols of each given tensor hang together, with the ranks that a path has found."""
        for shape in dict.fromkeys(each.shape for each in self._tensors.values()):
            rank = known(shape.rank) if shape.rank else None
            sizes = _by_axis(shape.sizes, rank)
            for axis, symbol in shape.sizes.items():
                if isinstance(axis, int) and isinstance(rank, int) and rank and sizes[axis % rank] is not symbol:
                    yield symbol, sizes[axis % rank]
            if shape.count and sizes:
                shape.rest = shape.rest or self._symbols.between(
                    f"the rest of {shape.count.name}", INPUT, 1, _LARGEST_SIZE
                )
                shape.rest.default = 4 if shape.is_counted and min(sizes) < 0 else 1
                yield (
                    shape.count,
                    algebra.multiply(algebra.multiply_all(sizes.values()), 1 if len(sizes) == rank else shape.rest),
                )

    def suggest_strides(self) -> None:
        """The likeliest strides are those of a contiguous tensor, as far as its sizes were asked for."""
        for tensor in self._tensors.values():
            sizes = _by_axis(tensor.shape.sizes, None)
            for axis, stride in tensor.strides.items():
                if isinstance(axis, int):
                    later = range(axis + 1, 0 if axis < 0 else max([-1, *sizes]) + 1)
                    if all(each in sizes for each in later) and (later or axis == -1 or (axis > 0 and axis in sizes)):
                        stride.default = algebra.multiply_all(sizes[each] for each in later)


def _by_axis(sizes: dict[Value, Symbol], rank: Value | None) -> dict[int, Symbol]:
    plain = {axis: symbol for axis, symbol in sizes.items() if isinstance(axis, int)}
    return {axis % rank: symbol for axis, symbol in plain.items()} if isinstance(rank, int) and rank else plain
