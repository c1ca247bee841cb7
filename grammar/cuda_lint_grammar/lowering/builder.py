"""The state of lowering one function."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import EFFECTS, Effect
from cuda_lint_ir.shapes import Leaf, Shape
from cuda_lint_ir.source import Span

from .. import limits
from ..errors import OverLimit
from ..semantics.types import Type, shape_of
from . import folding
from .operands import Operand

if TYPE_CHECKING:
    from ..semantics.functions import Instance
    from ..semantics.scopes import Scope
    from .lifetimes import Temporary


class Target(NamedTuple):
    """Where a jump goes, and how many objects are alive there."""

    label: ir.Label
    live_objects: int


class Builder:
    def __init__(self, scope: Scope, instance: Instance | None = None) -> None:
        self.scope = scope
        self.instance = instance  # None for a constant expression
        self.body = ir.Body()
        self.statements = self.body.statements
        self.this: Operand | None = None
        self.result_address: ir.Variable | None = None
        self.live_objects: list[Operand] = []  # those with destructors, oldest first
        self.temporaries: list[Temporary] = []
        self.origins: dict[
            ir.Variable, tuple[list[ir.Statement], int]
        ] = {}  # where each temporary object's code starts
        self.targets: dict[str, Target] = {}  # by `break`, `continue` or a label's name
        self.used_labels: dict[ir.Label, int] = {}  # how many jumps go to each
        self.may_throw = False  # it has called a function that is not `noexcept`
        self.is_host = False
        self.is_unevaluated = False  # only types matter, as in `decltype`
        self.has_inlined_glue = False
        self.depth = 0
        self.nesting = 0
        self.chained = 0  # `else` branches around the current statement

    def emit(self, statement: ir.Statement) -> None:
        self.statements.append(statement)

    def into(self, statements: list[ir.Statement]) -> _Diversion:
        return _Diversion(self, statements)

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    @contextmanager
    def deeper(self, span: Span) -> Iterator[None]:
        """Counts one more level of nesting.

        For what can recur with no expression in between, such as one conversion that needs another.
        """
        self.check_depth(span)
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def check_depth(self, span: Span) -> None:
        if self.depth > limits.EXPRESSION_DEPTH:
            raise OverLimit(f"an expression over the limit of {limits.EXPRESSION_DEPTH:,} nested operators", span)

    def variable(self, shape: Shape, name: str = "") -> ir.Variable:
        variable = ir.Variable(name, shape, len(self.body.variables), not isinstance(shape, Leaf))
        self.body.variables.append(variable)
        return variable

    def temporary(self, type: Type, span: Span) -> Operand:
        """An object with no name, not yet initialised."""
        variable = self.variable(shape_of(type))
        if variable.in_memory:
            self.origins[variable] = self.statements, len(self.statements)
            return Operand(type, span, address=ir.AddressOf(variable), is_temporary=True)
        return Operand(type, span, variable=variable, is_temporary=True)

    def saved(self, value: ir.Expression, span: Span, position: int | None = None) -> ir.Expression:
        """The value as it is now, or as it was before the statement at `position`."""
        if _is_fixed(value):
            return value
        variable = self.variable(Leaf(value.type))
        self.statements.insert(len(self.statements) if position is None else position, ir.Set(variable, value, span))
        return ir.Get(value.type, variable)

    def reusable(self, value: ir.Expression, span: Span) -> ir.Expression:
        """An expression that is cheap to evaluate twice, and reads no memory."""
        base, offset = folding.root(value)
        is_register = isinstance(base, ir.Get) and not base.variable.in_memory
        return value if is_register and offset is not None else self.saved(value, span)

    def owns(self, variable: ir.Variable) -> bool:
        variables = self.body.variables
        return variable.number < len(variables) and variables[variable.number] is variable

    def effect(self, effect: Effect, span: Span, *arguments: ir.Expression) -> ir.Expression:
        """Emits an intrinsic and gives its result, which is null if it has none."""
        parameters, scalar = EFFECTS[effect]
        converted = tuple(
            folding.convert(each, to or each.type) for each, to in zip(arguments, parameters, strict=True)
        )
        scalar = arguments[1].type if effect is Effect.SHUFFLE else scalar
        result = self.variable(Leaf(scalar)) if scalar else None
        self.emit(ir.Intrinsic(result, effect, converted, span))
        return ir.Get(scalar, result) if scalar and result else folding.NULL

    def assume(self, assumption: str) -> None:
        if self.instance:
            self.instance.assume(assumption)


class _Diversion:
    """Within it, statements go to another list. As a generator, it would cost three times as much."""

    __slots__ = ("_builder", "_outer", "_statements")

    def __init__(self, builder: Builder, statements: list[ir.Statement]) -> None:
        self._builder, self._statements, self._outer = builder, statements, builder.statements

    def __enter__(self) -> list[ir.Statement]:
        self._builder.statements = self._statements
        return self._statements

    def __exit__(self, *error: object) -> None:
        self._builder.statements = self._outer


def _is_fixed(value: ir.Expression) -> bool:
    base, offset = folding.root(value)
    if isinstance(base, ir.Get):
        return offset is not None and not base.variable.name and not base.variable.in_memory
    return offset is not None and isinstance(base, (ir.Const, ir.AddressOf, ir.FunctionAddress, ir.Where))
