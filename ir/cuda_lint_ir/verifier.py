"""Rejects malformed IR. The tests run it on everything that they lower."""

from __future__ import annotations

from . import host_operations
from . import nodes as ir
from .operations import COMPARISONS, EFFECTS, INTEGERS, PRODUCTS, SIGNATURES, Effect, Op
from .scalars import Scalar
from .shapes import Leaf
from .walk import assigned, bodies, expressions, operands, reachable


class MalformedIR(Exception):
    pass


def verify(root: ir.Function) -> None:
    """Checks a function and all that it can reach."""
    for function in reachable(root).functions:
        _check_statements(function, function.body.statements, ())


def _check_statements(function: ir.Function, body: list[ir.Statement], labels: tuple[ir.Label, ...]) -> None:
    for statement in body:
        problems = [_expression_problem(function, each) for each in expressions(operands(statement))]
        if problem := next(filter(None, [*problems, _statement_problem(function, statement, labels)]), None):
            raise MalformedIR(f"{function.name}, line {statement.span.line}: {problem}")
        inner_labels = (*labels, statement.label) if isinstance(statement, ir.Block | ir.Loop) else labels
        for inner in bodies(statement):
            _check_statements(function, inner, inner_labels)


def _type_of(variable: ir.Variable) -> Scalar | None:
    return variable.shape.scalar if isinstance(variable.shape, Leaf) else None


def _owns(function: ir.Function, variable: ir.Variable) -> bool:
    return function.body.variables[variable.number : variable.number + 1] == [variable]


def _expression_problem(function: ir.Function, node: ir.Expression) -> str | None:
    match node:
        case ir.Const() if node.type.is_integer and node.type.wrap(int(node.value)) != node.value:
            return f"{node.value} is no {node.type.label}"
        case ir.Get() if not _owns(function, node.variable) or _type_of(node.variable) is not node.type:
            return f"a bad read of the variable '{node.variable.name}'"
        case ir.AddressOf(ir.Variable() as variable) if not (_owns(function, variable) and variable.in_memory):
            return f"the variable '{variable.name}' has no address here"
        case ir.Index() if node.base.type is not Scalar.PTR or node.index.type not in INTEGERS:
            return "an index needs a pointer and a 32 or 64-bit integer"
        case ir.Load() if node.address.type is not Scalar.PTR:
            return "a load needs a pointer"
        case ir.Unknown() if node.key.type is not Scalar.U64:
            return "an unknown's key is a u64"
        case ir.Apply() if not _is_well_typed(node):
            return f"{node.op.value} gives no {node.type.label} from {[each.type.label for each in node.operands]}"
    return None


def _is_well_typed(node: ir.Apply) -> bool:
    arity, allowed = SIGNATURES[node.op]
    types = [operand.type for operand in node.operands]
    if len(types) != arity or (node.op is Op.SELECT and types.pop(0) is not Scalar.BOOL):
        return False
    if len(set(types)) != 1 or types[0] not in allowed:
        return False
    if node.op is Op.BITCAST:
        return node.type.size == types[0].size and Scalar.BOOL not in (node.type, types[0])
    return node.op is Op.CONVERT or node.type is (Scalar.BOOL if node.op in COMPARISONS else types[0])


def _statement_problem(function: ir.Function, node: ir.Statement, labels: tuple[ir.Label, ...]) -> str | None:
    target = assigned(node)
    if target and not _owns(function, target):
        return f"the variable '{target.name}' belongs to another function"
    types = [operand.type for operand in operands(node)]
    expected: list[Scalar | None] = list(types)
    gives = _type_of(target) if target else None
    match node:
        case ir.Break() if node.label not in labels:
            return "a break outside its block"
        case ir.Set():
            gives = types[0]
        case ir.If() | ir.Loop():
            expected = [Scalar.BOOL]
        case ir.Store():
            expected[0] = Scalar.PTR
        case ir.Copy() | ir.Opaque():
            expected = [Scalar.PTR] * len(types)
        case ir.Atomic():
            expected, gives = [Scalar.PTR, *[node.type] * len(node.operands)], node.type
        case ir.Intrinsic(effect=Effect.SHUFFLE):
            expected, gives = [Scalar.U32, types[1], Scalar.U32], types[1]
        case ir.Intrinsic() if node.effect in PRODUCTS:
            expected[-1] = Scalar.PTR
        case ir.Intrinsic():
            expected, gives = list(EFFECTS[node.effect][0]), EFFECTS[node.effect][1]
        case ir.HostCall():
            parameters, gives = host_operations.SIGNATURES[node.op]
            expected = list(parameters)
        case ir.Call(callee=ir.FunctionAddress(callee)):
            expected = [Scalar.PTR, *map(_type_of, callee.body.parameters)]
    if types != expected or (target and _type_of(target) is not gives):
        return f"wrong types in a {type(node).__name__}"
    return None
