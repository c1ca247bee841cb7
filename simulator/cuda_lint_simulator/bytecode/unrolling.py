"""Finds the short counted loops that are better translated trip by trip, with the counter as a constant in each."""

from __future__ import annotations

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.structs import Struct

from .expressions import Evaluator
from .values import Constant

MAX_TRIPS = 32
MAX_EXPRESSIONS = 1024  # in all trips together


class Counting(Struct, frozen=True):
    counter: ir.Variable
    values: list[Constant]  # in each trip, and then after the last


def counting(evaluator: Evaluator, start: ir.Statement | None, loop: ir.Loop) -> Counting | None:
    """`start` is the statement just before the loop."""
    if loop.head or len(loop.step) != 1 or not isinstance(start, ir.Set) or not isinstance(loop.step[0], ir.Set):
        return None
    counter = start.variable
    if evaluator.bytecode.checks.arithmetic:  # a check for overflow needs its instructions
        return None
    if loop.step[0].variable is not counter or counter.in_memory or counter.number < 0:
        return None
    most = _most_trips(loop, counter)
    values: list[Constant] = []
    value = _known(evaluator, start.value)
    while value and len(values) <= most:
        values.append(value)
        with evaluator.scope.binding(counter, value):
            goes_on, value = _known(evaluator, loop.condition), _known(evaluator, loop.step[0].value)
        if not goes_on:
            return None
        if not goes_on.value:
            return Counting(counter, values)
    return None


def _most_trips(loop: ir.Loop, counter: ir.Variable) -> int:
    """Barriers and polling need to know their loops, so only plain arithmetic and plain accesses are repeated."""
    body = list(walk.statements(loop.body))
    if not all(isinstance(each, ir.Set | ir.Store | ir.If) and walk.assigned(each) is not counter for each in body):
        return 0
    inner = list(walk.expressions(operand for each in body for operand in walk.operands(each)))
    if any(isinstance(each, ir.Load | ir.Store) and each.volatile for each in (*body, *inner)):
        return 0
    return min(MAX_TRIPS, MAX_EXPRESSIONS // (len(inner) + 1))


def _known(evaluator: Evaluator, node: ir.Expression) -> Constant | None:
    """Its value, if that takes no instruction."""
    for each in walk.expressions([node]):
        is_bound = type(each) is ir.Get and isinstance(evaluator.scope.bindings.get(each.variable), Constant)
        if not is_bound and type(each) not in (ir.Const, ir.Apply):
            return None
    value = evaluator.evaluate(node)
    return value if isinstance(value, Constant) else None
