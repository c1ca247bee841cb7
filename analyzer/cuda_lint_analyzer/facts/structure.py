"""What can be said of statements without running them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.operations import SIMULATED_EFFECTS, Effect, Op
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct, replace

BARRIERS = frozenset(
    {Effect.BARRIER, Effect.BARRIER_COUNT, Effect.NAMED_BARRIER, Effect.NAMED_ARRIVE, Effect.GRID_BARRIER}
    | {Effect.WARP_BARRIER, Effect.TILE_BARRIER}
    | SIMULATED_EFFECTS
)
_GEOMETRIC = frozenset({Op.SHL, Op.SHR, Op.MUL, Op.DIV})


class Summary(Struct, frozen=True):
    assigned: frozenset[ir.Variable]
    exits: frozenset[ir.Label | None]  # the labels outside it that it may jump to; None for a return
    callees: frozenset[ir.Function]
    synchronizes: bool  # in its own text
    launches: bool


class Induction(NamedTuple):
    """A variable that each trip of a loop changes by the same amount."""

    variable: ir.Variable
    step: ir.Expression
    scale: int


class Structure:
    """Keeps its answers, so use one for as long as the functions live."""

    def __init__(self) -> None:
        self._summaries: dict[ir.Statement, Summary] = {}
        self._synchronizes: dict[ir.Function, bool] = {}
        self._named: dict[tuple[Span, ir.Function], list[ir.Variable]] = {}
        self._inductions: dict[ir.Loop, list[Induction]] = {}
        self._carried: dict[ir.Loop, list[ir.Variable]] = {}
        self._counters: dict[ir.Loop, ir.Variable | None] = {}
        self._carrying: dict[ir.Loop, bool] = {}
        self._declarations: dict[ir.Function, set[ir.Statement]] = {}

    @staticmethod
    def may_skip_a_commit(loop: ir.Loop) -> bool:
        """It commits asynchronous copies under a condition, as a pipeline does that starts or drains in its loop."""
        branches = (each for each in loop.body if isinstance(each, ir.If))
        inner = (each for branch in branches for each in walk.statements([*branch.then, *branch.otherwise]))
        return any(isinstance(each, ir.Intrinsic) and each.effect is Effect.ASYNC_COMMIT for each in inner)

    def summary(self, statements: Sequence[ir.Statement]) -> Summary:
        assigned: set[ir.Variable] = set()
        exits: set[ir.Label | None] = set()
        callees: set[ir.Function] = set()
        synchronizes = launches = False
        for statement in statements:
            if isinstance(statement, ir.If | ir.Block | ir.Loop):
                inner = self.of(statement)
                assigned |= inner.assigned
                exits |= inner.exits
                callees |= inner.callees
                synchronizes |= inner.synchronizes
                launches |= inner.launches
            elif isinstance(statement, ir.Break | ir.Return):
                exits.add(statement.label if isinstance(statement, ir.Break) else None)
            elif isinstance(statement, ir.Call) and isinstance(statement.callee, ir.FunctionAddress):
                callees.add(statement.callee.function)
            elif isinstance(statement, ir.Intrinsic):
                synchronizes |= statement.effect in BARRIERS
                if statement.effect in (Effect.EXIT, Effect.TRAP):
                    exits.add(None)
            launches |= isinstance(statement, ir.LaunchKernel)
            if variable := walk.assigned(statement):
                assigned.add(variable)
        return Summary(frozenset(assigned), frozenset(exits), frozenset(callees), synchronizes, launches)

    def of(self, statement: ir.If | ir.Block | ir.Loop) -> Summary:
        if statement not in self._summaries:
            found = self.summary([each for body in walk.bodies(statement) for each in body])
            own = set() if isinstance(statement, ir.If) else {statement.label}
            self._summaries[statement] = replace(found, exits=found.exits - own)
        return self._summaries[statement]

    def synchronizes(self, summary: Summary) -> bool:
        """It holds a barrier of any kind, or something that it calls does."""
        for callee in summary.callees:
            if callee not in self._synchronizes:
                self._synchronizes[callee] = False
                self._synchronizes[callee] = self.synchronizes(self.summary(callee.body.statements))
        return summary.synchronizes or any(self._synchronizes[callee] for callee in summary.callees)

    def named_in(self, text: Span, function: ir.Function) -> list[ir.Variable]:
        if (text, function) not in self._named:
            words = set(re.findall(r"\w+", text.text))
            self._named[text, function] = [each for each in function.body.variables if each.name in words]
        return self._named[text, function]

    def declarations(self, function: ir.Function) -> set[ir.Statement]:
        if function not in self._declarations:
            self._declarations[function] = _declarations(function.body)
        return self._declarations[function]

    def carried(self, loop: ir.Loop, function: ir.Function) -> list[ir.Variable]:
        """The registers that the loop assigns, and whose values may outlive a trip."""
        if loop not in self._carried:
            declarations = self.declarations(function)
            fresh = {walk.assigned(each) for each in walk.statements([loop]) if each in declarations}
            kept = (each for each in self.of(loop).assigned - fresh if not each.in_memory)
            self._carried[loop] = sorted(kept, key=lambda each: each.number)
        return self._carried[loop]

    def carries_integers(self, loop: ir.Loop, function: ir.Function) -> bool:
        """A trip hands the next an integer that is no induction variable, in a register or in a local array."""
        if loop not in self._carrying:
            counted = {each.variable for each in self.inductions(loop)}
            others = (each for each in self.carried(loop, function) if each.name and each not in counted)
            stores = (each for each in walk.statements([loop]) if isinstance(each, ir.Store))
            self._carrying[loop] = any(
                isinstance(each.shape, Leaf) and not each.shape.scalar.is_float for each in others
            ) or any(
                each.value.type.size >= 4 and not each.value.type.is_float and _is_in_variable(each.address)
                for each in stores
            )
        return self._carrying[loop]

    def counter(self, loop: ir.Loop) -> ir.Variable | None:
        """The variable by which a person would tell the loop's trips apart."""
        if loop not in self._counters:
            tested = [each.variable for each in walk.expressions([loop.condition]) if isinstance(each, ir.Get)]
            stepped = [variable for each in loop.step if (variable := walk.assigned(each))]
            named = (each for each in (*tested, *stepped) if each.name and not each.in_memory)
            self._counters[loop] = next((each for each in named if each in self.of(loop).assigned), None)
        return self._counters[loop]

    def has_barrier(self, loop: ir.Loop) -> bool:
        return self.synchronizes(self.of(loop))

    def is_counted(self, loop: ir.Loop) -> bool:
        """Of the variables that the loop assigns, its condition tests only induction variables."""
        return is_invariant(loop.condition, self.of(loop).assigned - {each.variable for each in self.inductions(loop)})

    def inductions(self, loop: ir.Loop) -> list[Induction]:
        if loop not in self._inductions:
            self._inductions[loop] = self._find_inductions(loop)
        return self._inductions[loop]

    def _find_inductions(self, loop: ir.Loop) -> list[Induction]:
        assigned = self.of(loop).assigned
        everything = [walk.assigned(each) for each in walk.statements([loop])]
        found = []
        for statement in (*loop.head, *loop.body, *loop.step):
            is_only = isinstance(statement, ir.Set) and everything.count(statement.variable) == 1
            induction = _induction(statement) if isinstance(statement, ir.Set) and is_only else None
            if induction and is_invariant(induction.step, assigned):
                found.append(induction)
        return found


def _induction(statement: ir.Set) -> Induction | None:
    variable, value = statement.variable, unconverted(statement.value)
    if variable.in_memory or value.type.is_float:
        return None
    if isinstance(value, ir.Index) and variable_in(value.base) is variable:
        return Induction(variable, value.index, value.scale)
    if isinstance(value, ir.Apply) and value.op in (Op.ADD, Op.SUB) and variable_in(value.operands[0]) is variable:
        return Induction(variable, value.operands[1], 1 if value.op is Op.ADD else -1)
    return None


def unconverted(value: ir.Expression) -> ir.Expression:
    while isinstance(value, ir.Apply) and value.op is Op.CONVERT:
        value = value.operands[0]
    return value


def variable_in(value: ir.Expression) -> ir.Variable | None:
    plain = unconverted(value)
    return plain.variable if isinstance(plain, ir.Get) else None


def is_pure(value: ir.Expression) -> bool:
    """It can be evaluated again at no risk, as it reads no memory."""
    return not any(isinstance(each, ir.Load) for each in walk.expressions([value]))


def is_invariant(value: ir.Expression, assigned: frozenset[ir.Variable]) -> bool:
    """Loads count as invariant: a loop's bound is often a field of a parameter."""
    return not any(isinstance(each, ir.Get) and each.variable in assigned for each in walk.expressions([value]))


def is_geometric(loop: ir.Loop) -> bool:
    """It halves or doubles what it tests, so it ends soon."""
    tested = {each.variable for each in walk.expressions([loop.condition]) if isinstance(each, ir.Get)}
    for statement in (*loop.head, *loop.body, *loop.step):
        if isinstance(statement, ir.Set) and statement.variable in tested:
            operations = (each for each in walk.expressions([statement.value]) if isinstance(each, ir.Apply))
            for operation in (each for each in operations if each.op in _GEOMETRIC):
                inner = walk.expressions(operation.operands)
                if any(isinstance(each, ir.Get) and each.variable is statement.variable for each in inner):
                    return True
    return False


def _is_in_variable(address: ir.Expression) -> bool:
    while isinstance(address, ir.Index):
        address = address.base
    return isinstance(address, ir.AddressOf) and isinstance(address.target, ir.Variable)


def reaches_variable(loop: ir.Loop) -> bool:
    """It stores in an array or a struct of the function's own, or hands one's address on."""
    operands = (each for statement in walk.statements([loop]) for each in walk.operands(statement))
    return any(isinstance(each, ir.AddressOf) for each in walk.expressions(operands))


def _declarations(body: ir.Body) -> set[ir.Statement]:
    """The assignments that start a variable's life, so that no other lane can need its old value."""
    first: dict[ir.Variable, tuple[ir.Statement, int]] = {}
    outlived: set[ir.Variable] = set(body.parameters)
    open_lists: set[int] = set()

    def visit(statements: list[ir.Statement]) -> None:
        open_lists.add(id(statements))
        for statement in statements:
            if isinstance(statement, ir.Loop):
                visit(statement.head)
            used = [each.variable for each in walk.expressions(walk.operands(statement)) if isinstance(each, ir.Get)]
            if (target := walk.assigned(statement)) and target not in used:
                first.setdefault(target, (statement, id(statements)))
            outlived.update(
                each for each in (*used, target) if each and first.get(each, (None, 0))[1] not in open_lists
            )
            for inner in walk.bodies(statement)[isinstance(statement, ir.Loop) :]:
                visit(inner)
        open_lists.discard(id(statements))

    visit(body.statements)
    return {statement for variable, (statement, _) in first.items() if variable not in outlived}
