"""Follows pointers through variables and calls, with no regard to the order of statements."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.walk import expressions, operands, reachable, reachable_statements, statements


def flows(functions: Iterable[ir.Function]) -> Iterator[tuple[ir.Variable, ir.Expression]]:
    """Each variable, with each value that it is given."""
    for node in (node for function in functions for node in statements(function.body.statements)):
        if isinstance(node, ir.Set):
            yield node.variable, node.value
        elif isinstance(node, ir.Call) and isinstance(node.callee, ir.FunctionAddress):
            callee = node.callee.function.body
            yield from zip(callee.parameters, node.arguments, strict=False)
            if node.result:
                returns = (each for each in statements(callee.statements) if isinstance(each, ir.Return))
                yield from ((node.result, each.value) for each in returns if each.value)


def counters(kernel: ir.Function) -> list[str]:
    """The pointer parameters to integers that are atomic or volatile: counters, flags and locks, which start as 0."""
    addresses: list[ir.Expression] = []
    for node in reachable_statements(kernel):
        loads = (each for each in expressions(operands(node)) if isinstance(each, ir.Load) and each.volatile)
        addresses += (each.address for each in loads if each.type.is_integer)
        if isinstance(node, ir.Atomic) and node.type.is_integer:
            addresses.append(node.address)
    given = flows(reachable(kernel).functions)
    sources = [(target, _root(value)) for target, value in given if value.type is Scalar.PTR]
    roots = set(map(_root, addresses))
    while found := {source for target, source in sources if target in roots} - roots:
        roots |= found
    parameters = zip(kernel.body.parameters, kernel.as_kernel.parameters, strict=True)
    return [parameter.name for variable, parameter in parameters if variable in roots and parameter.is_scalar]


def _root(address: ir.Expression) -> ir.Variable | None:
    while isinstance(address, ir.Index):
        address = address.base
    return address.variable if isinstance(address, ir.Get) and address.type is Scalar.PTR else None
