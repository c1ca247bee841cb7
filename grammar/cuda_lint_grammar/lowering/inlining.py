"""Puts the prelude's short functions in place of their calls, so that `expf(x)` costs what an operator does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.source import Span

from ..errors import excerpt
from ..semantics import types
from . import folding

if TYPE_CHECKING:
    from ..semantics.functions import Instance
    from .builder import Builder

CALL_TEXT = "{}"
"""In the name of an unknown value, stands for the text of the user's call."""
_MOST_TOKENS = 500
_MOST_STATEMENTS = 40
_LOOP_FREE = (ir.Set, ir.Store, ir.Copy, ir.Atomic, ir.Intrinsic, ir.HostCall, ir.Call, ir.Opaque, ir.If)


class Plan(NamedTuple):
    parameters: list[ir.Variable]
    statements: list[ir.Statement]
    result: ir.Expression | None
    reads: Counter[ir.Variable]
    writes: Counter[ir.Variable | None]


def plan(instance: Instance) -> Plan | None:
    """None for a function that stays a call."""
    unit = instance.scope.unit
    if not instance.overload.is_library or instance.function.length > _MOST_TOKENS or instance in unit.being_lowered:
        return None
    if instance not in unit.inlining_plans:
        unit.inlining_plans[instance] = _plan(instance.function.body, types.scalar_of(instance.result) is not None)
    return unit.inlining_plans[instance]


def _plan(body: ir.Body, has_result: bool) -> Plan | None:
    last = body.statements[-1] if body.statements else None
    statements, result = (body.statements[:-1], last.value) if isinstance(last, ir.Return) else (body.statements, None)
    nested = list(walk.statements(statements))
    if (
        len(nested) > _MOST_STATEMENTS
        or has_result != bool(result)
        or not all(isinstance(s, _LOOP_FREE) for s in nested)
    ):
        return None
    roots = [operand for statement in nested for operand in walk.operands(statement)] + ([result] if result else [])
    reads = Counter(each.variable for each in walk.expressions(roots) if type(each) is ir.Get)
    return Plan(body.parameters, statements, result, reads, Counter(map(walk.assigned, nested)))


def expand(b: Builder, plan: Plan, arguments: Sequence[ir.Expression], span: Span) -> ir.Expression | None:
    """Emits the body, with the call's span throughout, and gives the returned value."""
    copier = _Copier(b, plan, span)
    for parameter, argument in zip(plan.parameters, arguments, strict=True):
        if parameter.in_memory or plan.writes[parameter]:
            b.emit(ir.Set(copier.variable(parameter), argument, span))
        elif plan.reads[parameter] == 1 and (not plan.statements or _is_in_registers(argument)):
            copier.values[parameter] = argument
        elif plan.reads[parameter] or not folding.is_harmless(argument):
            copier.values[parameter] = b.reusable(argument, span)
    b.statements += copier.statements(plan.statements)
    return copier.expression(plan.result) if plan.result else None


def _is_in_registers(value: ir.Expression) -> bool:
    """Nothing that the callee does can change it."""
    return not any(
        type(each) in (ir.Load, ir.Unknown) or (type(each) is ir.Get and each.variable.in_memory)
        for each in walk.expressions([value])
    )


class _Copier:
    def __init__(self, b: Builder, plan: Plan, span: Span) -> None:
        self.builder = b
        self.plan = plan
        self.span = span
        self.values: dict[ir.Variable, ir.Expression] = {}
        self.variables: dict[ir.Variable, ir.Variable] = {}

    def variable(self, original: ir.Variable) -> ir.Variable:
        if original not in self.variables:
            self.variables[original] = self.builder.variable(original.shape)
            self.variables[original].in_memory = original.in_memory
        return self.variables[original]

    def expression(self, node: ir.Expression) -> ir.Expression:
        if type(node) is ir.Get:
            return self.values.get(node.variable) or ir.Get(node.type, self.variable(node.variable))
        if type(node) is ir.Apply:
            return folding.apply(node.op, *map(self.expression, node.operands), result=node.type, written=node.written)
        if type(node) is ir.Index:
            return folding.index(self.expression(node.base), self.expression(node.index), node.scale)
        if type(node) is ir.Load:
            return replace(node, address=self.expression(node.address), span=self.span)
        if type(node) is ir.AddressOf and isinstance(node.target, ir.Variable):
            return ir.AddressOf(self.variable(node.target))
        if type(node) is ir.Unknown:
            return ir.Unknown(node.type, self.named(node.what), self.expression(node.key), self.span, node.is_data)
        return node

    def named(self, what: str) -> str:
        return what if self.span.source.is_library else what.replace(CALL_TEXT, excerpt(self.span))

    def statements(self, nodes: list[ir.Statement]) -> list[ir.Statement]:
        copied: list[ir.Statement] = []
        for node in nodes:
            if type(node) is ir.If:
                copied += self.branch(node)
            elif type(node) is ir.Set:
                copied += self.assignment(node)
            else:
                copied.append(clone := copy(node))
                for name in node.__slots__:
                    setattr(clone, name, self.field(getattr(node, name)))
        return copied

    def branch(self, node: ir.If) -> list[ir.Statement]:
        condition = self.expression(node.condition)
        if isinstance(condition, ir.Const):
            return self.statements(node.then if condition.value else node.otherwise)
        return [ir.If(condition, self.statements(node.then), self.statements(node.otherwise), self.span)]

    def assignment(self, node: ir.Set) -> list[ir.Statement]:
        value, variable = self.expression(node.value), node.variable
        is_single = self.plan.writes[variable] == 1 and not variable.in_memory and variable not in self.plan.parameters
        if is_single and isinstance(value, (ir.Const, ir.AddressOf, ir.Where)):
            self.values[variable] = value
            return []
        return [ir.Set(self.variable(variable), value, self.span)]

    def field(self, value: Any) -> Any:
        if isinstance(value, Span):
            return self.span
        if isinstance(value, ir.Variable):
            return self.variable(value)
        if type(value) is tuple:
            return tuple(map(self.expression, value))
        return self.expression(value) if isinstance(value, ir.Expression) else value
