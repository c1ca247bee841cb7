"""Lowers loops."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from ..errors import Unsupported, excerpt
from ..semantics import resolve, types
from ..semantics.entities import Constant, Local
from ..semantics.types import Array, Class
from ..syntax import tree
from ..syntax.stream import Run
from . import (
    calls,
    conversions,
    expressions,
    folding,
    lifetimes,
    operators,
    places,
    recovery,
    statements,
    unknowns,
    variables,
)
from .operands import FunctionSet, InitList, Operand

if TYPE_CHECKING:
    from .builder import Builder

_MOST_COPIES = 64


def _body(b: Builder, tokens: Run, span: Span) -> None:
    start, label = len(b.statements), statements.target(b, "continue")
    statements.block(b, tokens)
    statements.close(b, label, start, span)


def loop(b: Builder, node: tree.Loop) -> None:
    with statements.Nested(b, node):
        with recovery.Recovering(b, node.header):
            statements.clause(b, node.setup)
        label = statements.target(b, "break")
        if isinstance(node.condition, tree.Declaration):
            _with_declared_condition(b, node, node.condition, label)
            return
        with b.into([]) as head:
            if not node.tests_first:
                _body(b, node.body.tokens, node.span)
            condition = statements.condition(b, node.condition, node.header) if node.condition else folding.TRUE
        if isinstance(condition, ir.Const) and not condition.value:
            start = len(b.statements)
            b.statements += head
            statements.close(b, label, start, node.span)
            return
        with b.into([]) as body:
            if node.tests_first:
                _body(b, node.body.tokens, node.span)
        with b.into([]) as step, recovery.Recovering(b, node.header):
            statements.clause(b, node.step)
        b.emit(ir.Loop(label, head, condition, body, step, node.condition.span if node.condition else node.span))


def _with_declared_condition(b: Builder, node: tree.Loop, declaration: tree.Declaration, label: ir.Label) -> None:
    """The condition's variable is made and destroyed on every trip."""
    with b.into([]) as body, statements.Nested(b, node):
        condition = statements.condition(b, declaration, node.header)
        with b.into([]) as leaving:
            statements.jump(b, tree.Jump("break", None, node.span))
        b.emit(ir.If(condition, [], leaving, declaration.span))
        _body(b, node.body.tokens, node.span)
        with recovery.Recovering(b, node.header):
            statements.clause(b, node.step)
    b.emit(ir.Loop(label, [], folding.TRUE, body, [], declaration.span))


def range_loop(b: Builder, node: tree.RangeLoop) -> None:
    with statements.Nested(b, node):
        if "constexpr" in node.variable.specifiers.words and node.span.source.is_library:
            _unrolled(b, node)
            return
        statements.clause(b, node.setup)
        span = node.range.span
        with lifetimes.FullExpression(b):
            items = expressions.lower(b, node.range)
            if isinstance(items, InitList) and items.items:
                items = conversions.converted(b, items, Array(types.decayed(items.items[0].type), None))
            lifetimes.extend(b, items.address)
            items = places.at(items.type, b.saved(items.address, span), span) if items.address else items
        walk = _by_iterator if isinstance(items.type, Class) else _by_count
        head, condition, current, step = walk(b, items, span)
        label = statements.target(b, "break")
        with b.into([]) as body, statements.Nested(b, node.range):
            declared = tree.Declared(node.variable.declarator)
            with lifetimes.FullExpression(b):
                variables.define(b, resolve.type_id(node.variable, b.scope), declared, [current()])
            _body(b, node.body.tokens, node.span)
        b.emit(ir.Loop(label, head, condition, body, step, span))


_Walk = tuple[list[ir.Statement], ir.Expression, Callable[[], Operand], list[ir.Statement]]
"""A loop's head and condition, what lowers the current element, and its step."""


def _by_count(b: Builder, items: Operand, span: Span, count: ir.Expression | None = None) -> _Walk:
    if isinstance(items.type, Array) and isinstance(items.type.length, int):
        count = folding.integer(items.type.length)
    elif count is None and not (types.is_unknown(items.type) or isinstance(items.type, Array)):
        raise Unsupported(f"a range loop over a '{items.type}'", span)
    what = f"'{excerpt(span)}'" if b.is_host else unknowns.described(items)
    counter = b.variable(Leaf(Scalar.I32))
    position = ir.Get(Scalar.I32, counter)
    b.emit(ir.Set(counter, folding.integer(0), span))

    def current() -> Operand:
        if types.is_unknown(items.type):
            return unknowns.operand(f"an element of {what}", span, [position])
        return expressions.dereference(b, operators.advanced(b, items, Operand(types.INT, span, position), span), span)

    more = folding.apply(Op.LT, position, count or unknowns.value(f"the length of {what}", span))
    return [], more, current, [ir.Set(counter, folding.apply(Op.ADD, position, folding.integer(1)), span)]


def _by_iterator(b: Builder, items: Operand, span: Span) -> _Walk:
    assert isinstance(items.type, Class)

    def method(name: str) -> Operand:
        assert isinstance(items.type, Class)
        if found := items.type.record.methods(name):
            return calls.call_value(b, FunctionSet(found, span, items), [], span)
        return calls.call_by_argument(b, name, [items], span)

    first = method("begin")
    is_modelled = items.type.record.declaration.span.source.is_library  # its length may be all that is known of it
    if isinstance(first.type, types.Pointer) and is_modelled and items.type.record.methods("size"):
        first = Operand(first.type, span, b.saved(places.load(b, first), span))
        return _by_count(b, first, span, b.saved(conversions.scalar_value(b, method("size"), types.INT), span))
    position, end = variables.hidden(b, first), variables.hidden(b, method("end"))
    with b.into([]) as head:
        more = conversions.condition(b, operators.combine(b, "!=", position, end, span))
    with b.into([]) as step:
        operators.step_place(b, "++", position, span)
    return head, more, lambda: operators.unary_on(b, "*", position, span), step


def _unrolled(b: Builder, node: tree.RangeLoop) -> None:
    """The prelude's `for (constexpr int i : n)`, which repeats its body with a constant i from 0 to n - 1."""
    count, name = resolve.entity(node.range, b.scope), node.variable.declarator.name
    if not isinstance(count, Constant):
        raise Unsupported(types.blame(count) if isinstance(count, types.Type) else "this range loop", node.range.span)
    if count.value <= _MOST_COPIES:
        for position in range(int(count.value)):
            with b.within(b.scope.child({name: Constant(types.INT, position)})):
                _body(b, node.body.tokens, node.span)
        return
    _, more, _, step = _by_count(b, unknowns.operand("", node.span), node.span, folding.integer(int(count.value)))
    assert isinstance(step[0], ir.Set)
    with b.into([]) as body, b.within(b.scope.child({name: Local(types.INT, step[0].variable)})):
        _body(b, node.body.tokens, node.span)
    b.emit(ir.Loop(ir.Label(), [], more, body, step, node.span))
