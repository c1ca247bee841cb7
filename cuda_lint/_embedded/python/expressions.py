"""Evaluates expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial

from cuda_lint_ir.source import Span

from ..text import Text
from . import calls, formatting, imports, literals, loops, members, operators, statements, terms
from .machine import Exits, Machine
from .terms import Unknown, Value
from .values import ABSENT, Dict, List, Scope

# A value that doubles on each trip of a loop would soon fill the memory, so one beyond these is taken as unknown.
_LONGEST_TEXT = 4 << 20  # characters
_MOST_PARTS = 100_000  # of a text's source map, or of a tuple


def evaluate(m: Machine, node: ast.expr) -> Value:
    m.step()
    value = imports.loaded(m, terms.narrowed(_evaluate(m, node), m.path))
    return m.unknown(node) if _is_oversized(value) else value


def _is_oversized(value: Value) -> bool:
    if isinstance(value, Text):
        return len(value.string) > _LONGEST_TEXT or len(value.segments) > _MOST_PARTS
    return isinstance(value, tuple) and len(value) > _MOST_PARTS


def condition(m: Machine, node: ast.expr) -> Value:
    """Whether an expression is true: a bool, or a term."""
    if isinstance(node, ast.BoolOp):
        is_and = isinstance(node.op, ast.And)
        parts: list[Value] = []
        with m.changed(path=m.path, is_live=True):
            for each in node.values:
                parts.append(terms.decided(condition(m, each), m.path))
                m.assume(parts[-1] if is_and else terms.negated(parts[-1]))
                if not m.is_live:
                    break
        return terms.all_of(parts) if is_and else terms.any_of(parts)
    return operators.truth(evaluate(m, node))


def _evaluate(m: Machine, node: ast.expr) -> Value:
    value = partial(evaluate, m)
    match node:
        case ast.Name():
            scope = scope_of(m.scope, node.id)
            return scope.variables[node.id] if scope else imports.undefined(m, node.id)
        case ast.Constant(str() | bytes()) | ast.JoinedStr():
            return _string(m, node)
        case ast.Constant():
            return node.value if isinstance(node.value, int | float | None) else m.unknown(node)
        case ast.Attribute():
            return m.for_each(value(node.value), lambda each: members.attribute(m, each, node.attr, node))
        case ast.Call():
            return calls.evaluate(m, node)
        case ast.BinOp():
            return operators.binary(m, node.op, value(node.left), value(node.right), node.left, node.right)
        case ast.Subscript():
            owner, key = value(node.value), value(node.slice)
            return m.for_each(owner, lambda each: members.item(m, each, key, node))
        case ast.Compare():
            operands = [value(each) for each in (node.left, *node.comparators)]
            return terms.all_of(
                operators.compare(m, op, operands[at], operands[at + 1], node) for at, op in enumerate(node.ops)
            )
        case ast.Tuple() | ast.List() | ast.Set():
            items, is_open = spread(m, node.elts)
            return tuple(items) if isinstance(node, ast.Tuple) and not is_open else List(items, m.path, is_open)
        case ast.UnaryOp():
            return operators.unary(m, node)
        case ast.BoolOp():
            return _first_deciding(m, node.values, isinstance(node.op, ast.And))
        case ast.IfExp():
            return m.branch(condition(m, node.test), lambda: value(node.body), lambda: value(node.orelse))
        case ast.Dict():
            return _dictionary(m, node)
        case ast.Slice():
            return members.Slice(*(value(each) if each else None for each in (node.lower, node.upper, node.step)))
        case ast.Lambda():
            return calls.define(m, node)
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            made = List([], m.path)
            made.is_open = _comprehend(m, node.generators, lambda: members.append(m, made, value(node.elt)))
            return made
        case ast.DictComp():
            table = Dict({}, m.path)
            table.is_open = _comprehend(
                m, node.generators, lambda: members.set_item(m, table, value(node.key), value(node.value))
            )
            return table
        case ast.NamedExpr():
            statements.assign(m, node.target, result := value(node.value))
            return result
        case ast.Await():
            return value(node.value)
        case ast.Yield(ast.expr() as given) | ast.YieldFrom(given):
            m.escape(value(given))
    return m.unknown(node)


def scope_of(scope: Scope | None, name: str) -> Scope | None:
    """The innermost scope that has the variable."""
    while scope and name not in scope.variables:
        scope = scope.parent
    return scope


def spread(m: Machine, nodes: Sequence[ast.expr]) -> tuple[list[Value], bool]:
    """The items of a display or the arguments of a call, up to a `*` of unknown length, and whether there was one."""
    found: list[Value] = []
    is_open = False
    for node in nodes:
        value = evaluate(m, node.value if isinstance(node, ast.Starred) else node)
        items = members.items(value) if isinstance(node, ast.Starred) else [value]
        is_open |= items is None
        if is_open:
            m.escape(value)
        else:
            found += items or ()
    return found, is_open


def _string(m: Machine, node: ast.Constant | ast.JoinedStr) -> Text:
    """Within an f-string, Python 3.11 gives wrong places, so the literal's own value has the last word."""
    pieces = node.values if isinstance(node, ast.JoinedStr) else [node]
    fields = [each for each in pieces if isinstance(each, ast.FormattedValue)]
    if node not in m.literals:
        span = m.span(node)
        parsed = [Text.made(_plain(each.value), span) if isinstance(each, ast.Constant) else span for each in pieces]
        written = list(literals.parts(span))
        m.literals[node] = written if _outline(written) == _outline(parsed) else parsed
    pending = iter(fields)
    made = Text.joined(each if isinstance(each, Text) else _field(m, next(pending), each) for each in m.literals[node])
    m.note(made)
    return made


def _plain(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _outline(parts: Sequence[Text | Span]) -> str:
    return "".join(each.string if isinstance(each, Text) else "\0{}" for each in parts)


def _field(m: Machine, node: ast.FormattedValue, span: Span) -> Text:
    value = evaluate(m, node.value)
    if isinstance(value, Unknown) and not isinstance(node.value, ast.Name | ast.Attribute | ast.Subscript):
        value.name = value.name if value.has_variable else ast.unparse(node.value)
    spec = evaluate(m, node.format_spec) if node.format_spec else None
    return formatting.formatted(value, spec.string if isinstance(spec, Text) else "").standing_at(span)


def _first_deciding(m: Machine, nodes: Sequence[ast.expr], is_and: bool) -> Value:
    first = evaluate(m, nodes[0])
    if not nodes[1:]:
        return first
    decides = terms.negated(operators.truth(first)) if is_and else operators.truth(first)
    return m.branch(decides, lambda: terms.narrowed(first, m.path), lambda: _first_deciding(m, nodes[1:], is_and))


def _dictionary(m: Machine, node: ast.Dict) -> Dict:
    made = Dict({}, m.path)
    for key, value in zip(node.keys, node.values, strict=True):
        if key:
            made.entries[evaluate(m, key)] = evaluate(m, value)
        else:
            members.update(m, made, evaluate(m, value))
    return made


def _comprehend(m: Machine, generators: Sequence[ast.comprehension], add: Callable[[], object]) -> bool:
    """Calls `add` for each item of a comprehension, and says whether there may be others."""
    start, is_open = m.epoch, False

    def level(depth: int) -> None:
        nonlocal is_open
        if depth == len(generators):
            is_open |= m.epoch != start
            add()
            return
        generator = generators[depth]

        def body() -> None:
            passes = terms.all_of(condition(m, each) for each in generator.ifs)
            m.branch(passes, lambda: level(depth + 1), lambda: ABSENT)

        m.for_each(evaluate(m, generator.iter), lambda each: loops.iterate(m, generator, each, body))

    with m.changed(scope=Scope(m.scope, m.path), path=m.path, is_live=True, exits=Exits()):
        level(0)
    return is_open
