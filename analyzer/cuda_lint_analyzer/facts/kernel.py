"""What can be said of a whole kernel without running it, and above all its coverage points.

Those are the statements that the runs must reach for it to count as checked: barriers, and all that may
touch shared memory.
"""

from __future__ import annotations

from functools import cached_property
from math import inf

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.operations import COMPARISONS, Coordinate, Effect, Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import parts
from cuda_lint_ir.source import Span

from .structure import BARRIERS

_ASYNC_EFFECTS = (Effect.ASYNC_COPY, Effect.ASYNC_WAIT)
_WARP_EFFECTS = frozenset({Effect.SHUFFLE, Effect.BALLOT, Effect.MATCH})


class KernelFacts:
    """Pointers are followed with no regard to order or to the caller, which errs towards "may be shared"."""

    def __init__(self, kernel: ir.Function) -> None:
        self.functions, self.globals = walk.reachable(kernel)
        self.shared = [each for each in self.globals if each.space is ir.Space.SHARED]
        self._statements = {each: list(walk.statements(each.body.statements)) for each in self.functions}
        everything = [statement for statements in self._statements.values() for statement in statements]
        self.effects = {each.effect for each in everything if isinstance(each, ir.Intrinsic)}
        self.has_barrier = not BARRIERS.isdisjoint(self.effects)
        self.has_warp_effect = not _WARP_EFFECTS.isdisjoint(self.effects)
        self._pointers: set[ir.Variable | ir.Function] = set()  # variables that hold one, and functions that return one
        self._holders: set[ir.Variable | ir.Function] = set()  # likewise for the address of an object with one inside
        self._own_points: dict[ir.Function, bool] = {}
        self._last: dict[int, int] = {}
        while self.shared and self._propagate():
            pass
        self.has_points = self.last_point(kernel.body.statements) >= 0

    @cached_property
    def guesses(self) -> list[str]:
        """Of the front end, about the kernel's code."""
        return [each for function in self.functions for each in function.assumptions]

    @cached_property
    def _expressions(self) -> list[ir.Expression]:
        everything = (statement for statements in self._statements.values() for statement in statements)
        return list(walk.expressions(operand for statement in everything for operand in walk.operands(statement)))

    @cached_property
    def coordinates(self) -> set[Coordinate]:
        return {each.coordinate for each in self._expressions if type(each) is ir.Where}

    @cached_property
    def operations(self) -> set[Op]:
        return {each.op for each in self._expressions if type(each) is ir.Apply}

    @property
    def tests_for_nan(self) -> bool:
        return any(_is_nan_test(each) for each in self._expressions if type(each) is ir.Apply)

    @property
    def grid_axes(self) -> list[int]:
        """Those whose index or size it reads."""
        names = {each.value for each in self.coordinates}
        return [at for at, axis in enumerate("xyz") if names & {f"block_{axis}", f"grid_dim_{axis}"}]

    @property
    def asks_grid(self) -> bool:
        return not self.coordinates.isdisjoint({Coordinate.GRID_DIM_X, Coordinate.GRID_DIM_Y, Coordinate.GRID_DIM_Z})

    @cached_property
    def point_spans(self) -> set[Span]:
        """Where its coverage points are written, to tell whether another instance of the template has any more."""
        simple = (each for statements in self._statements.values() for each in statements if not walk.bodies(each))
        return {each.span for each in simple if not each.span.source.is_library and self.is_point(each)}

    def _propagate(self) -> bool:
        before = len(self._pointers) + len(self._holders)
        for function, statements in self._statements.items():
            for statement in statements:
                if isinstance(statement, ir.Set):
                    self._flow(statement.value, statement.variable)
                elif isinstance(statement, ir.Return) and statement.value:
                    self._flow(statement.value, function)
                elif isinstance(statement, ir.Store) and statement.value.type is Scalar.PTR:
                    if self._may_be_shared(statement.value) or self._holds(statement.value):
                        self._mark_holder(statement.address)
                elif isinstance(statement, ir.Copy) and self._holds(statement.source):
                    if statement.shape.size <= _LARGEST_HOLDER and _has_pointer(statement):
                        self._mark_holder(statement.target)
                elif (
                    isinstance(statement, ir.Intrinsic) and statement.effect is Effect.FROM_SHARED and statement.result
                ):
                    self._pointers.add(statement.result)
                elif isinstance(statement, ir.Call) and isinstance(statement.callee, ir.FunctionAddress):
                    self._flow_through_call(statement, statement.callee.function)
        return len(self._pointers) + len(self._holders) > before

    def _flow_through_call(self, call: ir.Call, callee: ir.Function) -> None:
        for argument, parameter in zip(call.arguments, callee.body.parameters, strict=False):
            self._flow(argument, parameter)
            if parameter in self._holders:
                self._mark_holder(argument)
        for marked in (self._pointers, self._holders):
            if call.result and callee in marked:
                marked.add(call.result)

    def _flow(self, value: ir.Expression, target: ir.Variable | ir.Function) -> None:
        if value.type.size == 8 and not value.type.is_float:
            if self._may_be_shared(value):
                self._pointers.add(target)
            if self._holds(value):
                self._holders.add(target)

    def _mark_holder(self, address: ir.Expression) -> None:
        for base in _bases(address):
            variable = (
                base.variable if isinstance(base, ir.Get) else base.target if isinstance(base, ir.AddressOf) else None
            )
            if isinstance(variable, ir.Variable):
                self._holders.add(variable)

    def _holds(self, address: ir.Expression) -> bool:
        return any(
            (isinstance(base, ir.Get) and base.variable in self._holders)
            or (isinstance(base, ir.AddressOf) and (base.target in self._holders or base.target in self._pointers))
            or (isinstance(base, ir.Load) and self._holds(base.address))
            for base in _bases(address)
        )

    def _may_be_shared(self, address: ir.Expression) -> bool:
        return any(
            (isinstance(base, ir.Get) and base.variable in self._pointers)
            or (isinstance(base, ir.AddressOf) and base.target in self.shared)
            or (isinstance(base, ir.Load) and base.type is Scalar.PTR and self._holds(base.address))
            for base in _bases(address)
        )

    def last_point(self, statements: list[ir.Statement]) -> int:
        """The index of the last statement that is or holds a coverage point, or -1."""
        if id(statements) not in self._last:
            backwards = range(len(statements) - 1, -1, -1)
            self._last[id(statements)] = next((at for at in backwards if self.is_point(statements[at])), -1)
        return self._last[id(statements)]

    def holds_point(self, statement: ir.Statement) -> bool:
        return any(self.last_point(inner) >= 0 for inner in walk.bodies(statement))

    def is_point(self, statement: ir.Statement) -> bool:
        if isinstance(statement, ir.Intrinsic) and (statement.effect in BARRIERS or statement.effect in _ASYNC_EFFECTS):
            return True
        if isinstance(statement, ir.Opaque) and (statement.may_synchronize or statement.named_like_barrier):
            return True
        if self.holds_point(statement):
            return True
        if isinstance(statement, ir.Call) and self._is_point_call(statement):
            return True
        if not self.shared:
            return False
        operands = walk.operands(statement)
        addresses = [each.address for each in walk.expressions(operands) if type(each) is ir.Load]
        if isinstance(statement, ir.Store | ir.Atomic):
            addresses.append(statement.address)
        elif isinstance(statement, ir.Copy | ir.Opaque):
            addresses += operands
        return any(map(self._may_be_shared, addresses))

    def _is_point_call(self, call: ir.Call) -> bool:
        if not isinstance(call.callee, ir.FunctionAddress):
            return bool(self.shared) or self.has_barrier
        callee = call.callee.function
        if callee not in self._own_points:
            self._own_points[callee] = False
            self._own_points[callee] = self.last_point(callee.body.statements) >= 0
        return self._own_points[callee]


_LARGEST_HOLDER = 4096


def _is_nan_test(node: ir.Apply) -> bool:
    """As `isnan` and `isfinite` are lowered: `x != x`, or a comparison of `abs(x)` with infinity."""
    if node.op not in COMPARISONS or not node.operands[0].type.is_float:
        return False
    left, right = node.operands
    if isinstance(left, ir.Get) and isinstance(right, ir.Get):
        return left.variable is right.variable
    return isinstance(left, ir.Apply) and left.op is Op.ABS and isinstance(right, ir.Const) and right.value == inf


def _has_pointer(copy: ir.Copy) -> bool:
    return any(part.leaf.scalar is Scalar.PTR for part in parts(copy.shape))


def _bases(address: ir.Expression) -> list[ir.Expression]:
    while type(address) is ir.Index:
        address = address.base
    if type(address) is ir.Apply:
        return [base for operand in address.operands if operand.type.size == 8 for base in _bases(operand)]
    return [address]
