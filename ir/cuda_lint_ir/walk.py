"""Traversals of the IR."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from . import nodes as ir
from .operations import Effect


def bodies(statement: ir.Statement) -> Sequence[list[ir.Statement]]:
    """The statement lists directly inside a statement."""
    if isinstance(statement, ir.If):
        return statement.then, statement.otherwise
    if isinstance(statement, ir.Loop):
        return statement.head, statement.body, statement.step
    return (statement.body,) if isinstance(statement, ir.Block) else ()


def statements(body: Sequence[ir.Statement]) -> Iterator[ir.Statement]:
    """Every statement at any depth, in source order."""
    pending = list(reversed(body))
    while pending:
        statement = pending.pop()
        yield statement
        for inner in reversed(bodies(statement)):
            pending.extend(reversed(inner))


def operands(statement: ir.Statement) -> Sequence[ir.Expression]:
    """The expressions that a statement itself evaluates."""
    match statement:
        case ir.Set():
            return (statement.value,)
        case ir.Store():
            return statement.address, statement.value
        case ir.If() | ir.Loop():
            return (statement.condition,)
        case ir.Call():
            return statement.callee, *statement.arguments
        case ir.Copy():
            return statement.target, statement.source
        case ir.Intrinsic() | ir.HostCall():
            return statement.arguments
        case ir.Return():
            return (statement.value,) if statement.value else ()
        case ir.Atomic():
            return statement.address, *statement.operands
        case ir.Opaque():
            return statement.pointers
        case ir.Print():
            return [argument for argument in statement.arguments if not isinstance(argument, str)]
        case ir.LaunchKernel():
            sizes = *statement.grid, *statement.block, *statement.cluster, statement.shared_bytes
            return statement.kernel, *sizes, *statement.arguments
    return ()


def expressions(roots: Iterable[ir.Expression]) -> Iterator[ir.Expression]:
    """The expressions and everything in them."""
    pending = list(roots)
    while pending:
        expression = pending.pop()
        yield expression
        if type(expression) is ir.Apply:
            pending += expression.operands
        elif type(expression) is ir.Index:
            pending += (expression.base, expression.index)
        elif type(expression) is ir.Load:
            pending.append(expression.address)
        elif type(expression) is ir.Unknown:
            pending.append(expression.key)


def assigned(statement: ir.Statement) -> ir.Variable | None:
    """The variable that a statement itself sets."""
    if isinstance(statement, ir.Set):
        return statement.variable
    return statement.result if isinstance(statement, ir.Call | ir.Atomic | ir.Intrinsic | ir.HostCall) else None


class Reachable(NamedTuple):
    functions: list[ir.Function]
    variables: list[ir.Global]


def reachable(root: ir.Function) -> Reachable:
    """The functions and globals that a function can get to, in a fixed order with itself first."""
    functions = [root]
    variables: list[ir.Global] = []
    seen: set[object] = {root}
    for function in functions:
        fresh = [each for each in _mentions(function) if each not in seen]
        seen.update(fresh)
        functions += (each for each in fresh if isinstance(each, ir.Function))
        variables += (each for each in fresh if isinstance(each, ir.Global))
    return Reachable(functions, variables)


def _mentions(function: ir.Function) -> list[ir.Function | ir.Global]:
    """What it names, and what the initialisers of those variables do."""
    if function.mentions is None:
        named: dict[ir.Function | ir.Global, None] = {}
        pending = [operand for statement in statements(function.body.statements) for operand in operands(statement)]
        while pending:
            found, pending = expressions(reversed(pending)), []
            for expression in found:
                if type(expression) is ir.FunctionAddress:
                    named[expression.function] = None
                elif type(expression) is ir.AddressOf:
                    target = expression.target
                    if isinstance(target, ir.Global) and target not in named:
                        named[target] = None
                        pending += (target.initial or {}).values()
        function.mentions = list(named)
    return function.mentions


def reachable_statements(root: ir.Function) -> Iterator[ir.Statement]:
    """Every statement of a function, and of all that it can get to."""
    return (each for function in reachable(root).functions for each in statements(function.body.statements))


def assumptions(root: ir.Function) -> list[str]:
    """What the front end had to guess about a function, and about all that it can get to."""
    return [each for function in reachable(root).functions for each in function.assumptions]


def effects(root: ir.Function) -> set[Effect]:
    """Those of a function, and of all that it can get to."""
    return {each.effect for each in reachable_statements(root) if type(each) is ir.Intrinsic}


def static_shared_bytes(variables: Iterable[ir.Global]) -> int:
    """The least room that the static shared variables need, whatever order the compiler gives them."""
    return sum(each.shape.size for each in variables if each.space is ir.Space.SHARED and not each.is_dynamic)
