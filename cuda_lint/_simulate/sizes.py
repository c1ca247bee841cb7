"""Makes guessed sizes agree with given ones: a guessed `width` with a given grid, and a guessed grid with a given `n`.

Left apart, they cause faults that no real launch has, such as rows that overlap because the grid is wider than `width`.
What ties a parameter to the grid is read off the kernel's index arithmetic: it bounds an index that grows with
`blockIdx`, as in `x < width`, or it is the stride of the rows that such an index runs along, as in `y * width + x`.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.launch import Dim3
from cuda_lint_ir.operations import Coordinate, Op
from cuda_lint_ir.shapes import Leaf

_BLOCK_INDEX = (Coordinate.BLOCK_X, Coordinate.BLOCK_Y, Coordinate.BLOCK_Z)
_BLOCK_DIM = (Coordinate.BLOCK_DIM_X, Coordinate.BLOCK_DIM_Y, Coordinate.BLOCK_DIM_Z)
_COMPARISONS = frozenset({Op.LT, Op.LE, Op.GT, Op.GE})
_MOST_CALLS = 500  # that are followed; index arithmetic is near the top of a kernel, and recursion must end
_DEEPEST_CALL = 6  # index arithmetic is seldom in a helper that is nested deeper


class Tie(NamedTuple):
    """A parameter that spans one axis of the grid."""

    parameter: str
    axis: int
    per_block: int  # how many of its items one block covers


def ties(kernel: ir.Function, block: Dim3) -> set[Tie]:
    return _Tracer(kernel, block).ties


def covering_grid(guess: Dim3, ties: Collection[Tie], sizes: Mapping[str, int]) -> Dim3:
    """The guessed grid, changed on each axis that one of the sizes spans, so that it just covers that size."""

    def blocks(axis: int) -> int:
        own = (each for each in ties if each.axis == axis and each.parameter in sizes)
        return max(min((-(-sizes[each.parameter] // each.per_block) for each in own), default=guess[axis]), 1)

    return Dim3(*map(blocks, range(3)))


def spanning_sizes(grid: Dim3, ties: Collection[Tie]) -> dict[str, int]:
    """For each tied parameter, the size that the grid just covers."""
    spans = sorted((grid[each.axis] * each.per_block, each.parameter) for each in ties)
    return {parameter: span for span, parameter in spans}  # the largest wins


class _Value(NamedTuple):
    """As much of an integer as matters here. Terms that do not grow with `blockIdx` are left out."""

    constant: int | None = None
    steps: tuple[int, ...] = (0, 0, 0)  # how much it grows from one block to the next, on each axis
    parameter: str = ""  # it is this parameter, give or take a constant
    strides: frozenset[str] = frozenset()  # it has a further term that is a multiple of each of these parameters

    def times(self, factor: int) -> _Value:
        constant = None if self.constant is None else self.constant * factor
        return _Value(constant, tuple(each * factor for each in self.steps))


class _Tracer:
    """Goes once through each statement of a kernel and of its callees, in order, whatever the branches say."""

    def __init__(self, kernel: ir.Function, block: Dim3) -> None:
        self.ties: set[Tie] = set()
        self._block = block
        self._calls = 0
        names = (
            each.name if isinstance(each.shape, Leaf) and each.shape.scalar.is_integer else ""
            for each in kernel.as_kernel.parameters
        )
        self._call(kernel, [_Value(parameter=each) for each in names], 0)

    def _call(self, function: ir.Function, arguments: Sequence[_Value], depth: int) -> _Value:
        self._calls += 1
        if self._calls > _MOST_CALLS or depth > _DEEPEST_CALL:
            return _Value()
        variables = dict(zip(function.body.parameters, arguments, strict=False))
        returned = _Value()
        for statement in walk.statements(function.body.statements):
            values = [self._value(each, variables) for each in walk.operands(statement)]
            result = values[0] if values and isinstance(statement, ir.Set | ir.Return) else _Value()
            if isinstance(statement, ir.Call) and isinstance(statement.callee, ir.FunctionAddress):
                result = self._call(statement.callee.function, values[1:], depth + 1)
            if isinstance(statement, ir.Return):
                returned = result
            elif variable := walk.assigned(statement):
                variables[variable] = result
        return returned

    def _value(self, expression: ir.Expression, variables: Mapping[ir.Variable, _Value]) -> _Value:
        match expression:
            case ir.Const(scalar, int(value)) if scalar.is_integer:
                return _Value(value)
            case ir.Get(_, variable):
                return variables.get(variable, _Value())
            case ir.Where(coordinate) if coordinate in _BLOCK_INDEX:
                return _Value(steps=Dim3.along(_BLOCK_INDEX.index(coordinate), 1))
            case ir.Where(coordinate) if coordinate in _BLOCK_DIM:
                return _Value(self._block[_BLOCK_DIM.index(coordinate)])
            case ir.Apply(_, op, operands):
                return self._applied(op, [self._value(each, variables) for each in operands])
            case ir.Index(base, index):
                return self._sum(self._value(base, variables), self._value(index, variables))
            case ir.Load(_, address):
                self._value(address, variables)
        return _Value()

    def _applied(self, op: Op, operands: Sequence[_Value]) -> _Value:
        left, right = operands[0], operands[-1]
        if op is Op.CONVERT:
            return left
        if op is Op.ADD:
            return self._sum(left, right)
        if op is Op.SUB and right.constant is not None:
            return self._sum(left, right.times(-1))
        if op is Op.SHL and right.constant is not None and 0 <= right.constant < 64:
            return left.times(1 << right.constant)
        if op in (Op.DIV, Op.SHR) and right.constant and right.constant > 0:
            divisor = right.constant if op is Op.DIV else 1 << min(right.constant, 64)
            constant = None if left.constant is None else left.constant // divisor
            return _Value(constant, tuple(each // divisor for each in left.steps))
        for one, other in (left, right), (right, left):
            if op is Op.MUL and one.constant is not None:
                return other.times(one.constant)
            if op is Op.MUL and one.parameter and not other.parameter and other.constant is None:
                return _Value(strides=frozenset([one.parameter]))
            if op in _COMPARISONS and one.parameter and not other.strides:
                self._tie(one.parameter, other)
        return _Value()

    def _sum(self, left: _Value, right: _Value) -> _Value:
        for one, other in (left, right), (right, left):
            if one.constant is not None:
                return other if other.constant is None else _Value(one.constant + other.constant)
        steps = tuple(map(sum, zip(left.steps, right.steps, strict=True)))
        total = _Value(steps=steps, strides=left.strides | right.strides)
        for parameter in total.strides if len(total.strides) == 1 else ():
            self._tie(parameter, total)
        return total

    def _tie(self, parameter: str, index: _Value) -> None:
        axes = [axis for axis, step in enumerate(index.steps) if step]
        if len(axes) == 1 and index.steps[axes[0]] > 0:
            self.ties.add(Tie(parameter, axes[0], index.steps[axes[0]]))
