"""Runs statements."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial

from ..text import Text
from . import calls, expressions, imports, loops, members, operators, terms
from .machine import Machine, State
from .terms import Unknown, Value
from .values import ABSENT, Array, Class, Function, List, Scope

RESULT = "return"  # the variable that holds what a function returns; no real one can have this name
_EXPECTING_FAILURE = ("raises", "assertRaises", "assertRaisesRegex", "assert_raises")


def run(m: Machine, statements: Sequence[ast.stmt]) -> None:
    for statement in statements:
        if not m.is_live:
            return
        m.step()
        _run_one(m, statement)


def run_module(m: Machine, statements: Sequence[ast.stmt]) -> None:
    """Runs top-level code. It goes on after a statement that always fails, so that the later functions get defined."""
    for statement in statements:
        before = m.state if isinstance(statement, ast.If | ast.Try | ast.With | ast.For | ast.While) else None
        path = m.path
        run(m, [statement])
        if not m.is_live:
            m.resume([before or State(path, m.scope.variables)])


def _run_one(m: Machine, node: ast.stmt) -> None:
    value = partial(expressions.evaluate, m)
    match node:
        case ast.Expr(ast.Constant()):
            pass
        case ast.Expr():
            value(node.value)
        case ast.Assign():
            result = value(node.value)
            for target in node.targets:
                assign(m, target, result)
        case ast.AnnAssign(value=ast.expr() as given):
            assign(m, node.target, value(given))
        case ast.AugAssign():
            _update(m, node)
        case ast.If():
            m.branch(expressions.condition(m, node.test), lambda: run(m, node.body), lambda: run(m, node.orelse))
        case ast.For() | ast.AsyncFor():
            loops.run_for(m, node)
        case ast.While():
            loops.run_while(m, node)
        case ast.Return():
            result = value(node.value) if node.value else None
            if m.is_live:
                assign_name(m, RESULT, result)
                m.leave(m.exits.returns)
        case ast.Break():
            m.leave(m.exits.breaks)
        case ast.Continue():
            m.leave(m.exits.continues)
        case ast.Raise():
            m.leave()
        case ast.Assert():
            m.assume(expressions.condition(m, node.test))
        case ast.With() | ast.AsyncWith():
            _run_with(m, node)
        case ast.Try() | ast.TryStar():
            _run_try(m, node)
        case ast.Match():
            _run_cases(m, value(node.subject), node.cases)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            assign_name(m, node.name, calls.define(m, node))
        case ast.ClassDef():
            assign_name(m, node.name, _define_class(m, node))
        case ast.Import() | ast.ImportFrom():
            imports.run(m, node)
        case ast.Global():
            m.scope.outer_names |= dict.fromkeys(node.names, m.scope.module)
        case ast.Nonlocal():
            m.scope.outer_names |= {name: expressions.scope_of(m.scope.parent, name) or m.scope for name in node.names}
        case ast.Delete():
            for target in (each for each in node.targets if isinstance(each, ast.Subscript)):
                members.forget(m, value(target.value))


def assign(m: Machine, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name():
            assign_name(m, target.id, value)
        case ast.Tuple(targets) | ast.List(targets):
            star = next((at for at, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
            items = m.for_each(value, lambda each: _unpacked(m, each, target, len(targets), star))
            for at, each in enumerate(targets if m.is_live else ()):
                assign(m, each, items[at] if isinstance(items, tuple) else m.unknown(each))
        case ast.Starred():
            assign(m, target.value, value)
        case ast.Attribute():
            m.note(value)
            _name_after_variable(value, m.unknown(target).name)
            m.for_each(
                expressions.evaluate(m, target.value), lambda each: members.set_attribute(m, each, target.attr, value)
            )
        case ast.Subscript():
            m.note(value)
            owner, key = expressions.evaluate(m, target.value), expressions.evaluate(m, target.slice)
            m.for_each(owner, lambda each: members.set_item(m, each, key, value))


def assign_name(m: Machine, name: str, value: Value) -> None:
    m.note(value)
    if name != RESULT:
        _name_after_variable(value, name)
    if (outer := m.scope.outer_names.get(name, m.scope)) is not m.scope:
        outer.variables[name] = m.written(outer.born, value, outer.variables.get(name, value))
    else:
        m.scope.variables[name] = value


def _name_after_variable(value: Value, name: str) -> None:
    """Names a value after the first variable that holds it, for messages."""
    if isinstance(value, Unknown) and not value.has_variable and name.strip("_"):
        value.name, value.has_variable = name, True
    elif isinstance(value, Array):
        value.name = value.name or name


def _unpacked(m: Machine, value: Value, target: ast.expr, count: int, star: int | None) -> tuple[Value, ...]:
    items = members.items(value)
    if items is not None and star is not None and len(items) >= count - 1:
        end = len(items) - (count - star - 1)
        return (*items[:star], List(list(items[star:end]), m.path), *items[end:])
    if items is not None and len(items) == count:
        return tuple(items)
    m.touch(value)
    whole = value if isinstance(value, Unknown) else m.unknown(target)
    if star is None:
        whole.length = count
    return tuple(
        m.unknown(target) if at == star else whole.item(at if star is None or at < star else at - count)
        for at in range(count)
    )


def _update(m: Machine, node: ast.AugAssign) -> None:
    old, operand = expressions.evaluate(m, node.target), expressions.evaluate(m, node.value)
    if isinstance(old, List) and isinstance(node.op, ast.Add):
        members.extend(m, old, operand)
    elif isinstance(old, Array):
        m.touch(old)
    else:
        assign(m, node.target, operators.binary(m, node.op, old, operand, node.target, node.value))


def _run_with(m: Machine, node: ast.With | ast.AsyncWith) -> None:
    expects_failure = m.expects_failure
    for item in node.items:
        manager = expressions.evaluate(m, item.context_expr)
        expects_failure |= calls.last_name(item.context_expr) in _EXPECTING_FAILURE
        if item.optional_vars:
            assign(m, item.optional_vars, manager)
    before = m.state
    with m.changed(expects_failure=expects_failure):
        run(m, node.body)
    if expects_failure and not m.is_live:
        m.resume([before])


def _run_try(m: Machine, node: ast.Try | ast.TryStar) -> None:
    """The body is taken to succeed. A handler runs for its launches, and for what the body left unknown."""
    before = m.state
    with m.changed(is_probing=m.is_probing or (m.is_in_loop and bool(node.handlers))):
        run(m, node.body)
    run(m, node.orelse)
    states = [m.state] if m.is_live else []
    for handler in node.handlers:
        returns = len(m.exits.returns)
        m.resume([State((*before.path, Unknown("an exception")), dict(before.variables))])
        run(m, handler.body)
        if m.is_live and states:
            kept = states[0].variables
            kept |= {name: new for name, new in m.scope.variables.items() if _is_better(new, kept.get(name, ABSENT))}
        elif m.is_live:
            states.append(m.state)
        elif states:
            del m.exits.returns[returns:]
    m.resume(states)
    run(m, node.finalbody)


def _is_better(new: Value, old: Value) -> bool:
    """Whether a handler's value should stand for the body's, as where it compiles the kernel that a cache lacked."""
    return old is ABSENT or (isinstance(old, Unknown) and new is not None and not terms.is_number(new))


def _run_cases(m: Machine, subject: Value, cases: Sequence[ast.match_case]) -> None:
    if not cases:
        return
    case = cases[0]
    for each in ast.walk(case.pattern):
        if isinstance(each, ast.MatchAs | ast.MatchStar) and each.name:
            assign_name(m, each.name, Unknown(each.name))
    holds = terms.all_of((_matches(m, subject, case.pattern), not case.guard or expressions.condition(m, case.guard)))
    m.branch(holds, lambda: run(m, case.body), lambda: _run_cases(m, subject, cases[1:]))


def _matches(m: Machine, subject: Value, pattern: ast.pattern) -> Value:
    match pattern:
        case ast.MatchValue():
            return operators.equal(subject, expressions.evaluate(m, pattern.value))
        case ast.MatchOr():
            return terms.any_of(_matches(m, subject, each) for each in pattern.patterns)
        case ast.MatchAs(pattern=None):
            return True
    return Unknown(f"the pattern on line {pattern.lineno}")


def _define_class(m: Machine, node: ast.ClassDef) -> Class:
    bases = [expressions.evaluate(m, each) for each in node.bases]
    scope = Scope(m.scope, m.path)
    with m.changed(scope=scope, path=m.path, is_live=True):
        run(m, node.body)
    annotated = (each.target for each in node.body if isinstance(each, ast.AnnAssign))
    made = Class(node.name, bases, scope.variables, [each.id for each in annotated if isinstance(each, ast.Name)])
    for each in scope.variables.values():
        if isinstance(each, Function) and each.scope is scope:
            each.owner, each.scope = made, m.scope
    made.attributes["__name__"] = Text.made(node.name)
    return made
