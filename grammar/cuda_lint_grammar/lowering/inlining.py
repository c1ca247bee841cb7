"""Puts short functions in place of their calls.

The prelude's are inlined so that `expf(x)` costs what an operator does. So are a project's `constexpr` templates that
only compute, since a library such as CuTe spends hundreds of such calls on one index.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct

from ..errors import excerpt
from ..semantics import types
from . import folding
from .rewriting import Rewriter

if TYPE_CHECKING:
    from ..semantics.functions import Instance
    from .builder import Builder

CALL_TEXT = "{}"
"""In the name of an unknown value, stands for the text of the user's call."""

_MOST_TOKENS = 500
_MOST_STATEMENTS = 40
_MOST_EAGER = 200  # bodies that wait for a callee's; past that, a callee is lowered when it is needed
_COMPUTING = (ir.Set, ir.Store, ir.Copy, ir.If)
_LOOP_FREE = (*_COMPUTING, ir.Atomic, ir.Intrinsic, ir.HostCall, ir.Call, ir.Opaque)


class Plan(Struct, frozen=True):
    parameters: list[ir.Variable]
    statements: list[ir.Statement]
    result: ir.Expression | None
    reads: Counter[ir.Variable]
    writes: Counter[ir.Variable | None]
    is_library: bool
    accessed: Sequence[ir.Expression]  # the pointers, other than to its own variables, that it loads or stores through


def is_glue(instance: Instance) -> bool:
    """Whether it is a `constexpr` template of the project's, or a lambda inside one."""
    overload = instance.overload
    if overload.is_library or not instance.depth:
        return False
    if overload.record and overload.record.captures is not None:
        return overload.record.maker is not None and is_glue(overload.record.maker)
    return "constexpr" in overload.specifiers


def plan(b: Builder, instance: Instance, arguments: Sequence[ir.Expression]) -> Plan | None:
    """None for a call that stays one. A finding has to name the function that made an access, so such a call stays."""
    unit, is_library = instance.scope.unit, instance.overload.is_library
    if b.is_unevaluated:
        return None
    if instance not in unit.inlining_plans:
        if not (instance.function.length <= _MOST_TOKENS if is_library else is_glue(instance)):
            return None
        if instance in unit.being_lowered or len(unit.being_lowered) > _MOST_EAGER:
            return None
        unit.inlining_plans[instance] = _plan(instance)
    found = unit.inlining_plans[instance]
    if found is None or is_library or b.instance is None or is_glue(b.instance):
        return found
    given = dict(zip(found.parameters, arguments, strict=False))
    bases = (given.get(each.variable) if type(each) is ir.Get else None for each in found.accessed)
    return found if all(each and _is_private(each) for each in bases) else None


def _is_private(address: ir.Expression) -> bool:
    """Whether it lies in a thread's own variable or in a constant, at a known offset."""
    base, offset = folding.root(address)
    is_own = type(base) is ir.AddressOf and (isinstance(base.target, ir.Variable) or base.target.is_const)
    return is_own and offset is not None


def _plan(instance: Instance) -> Plan | None:
    body, is_library = instance.function.body, instance.overload.is_library
    last = body.statements[-1] if body.statements else None
    statements, result = (body.statements[:-1], last.value) if isinstance(last, ir.Return) else (body.statements, None)
    nested = list(walk.statements(statements))
    if len(nested) > _MOST_STATEMENTS or (types.scalar_of(instance.result) is not None) != bool(result):
        return None
    if not all(isinstance(each, _LOOP_FREE if is_library else _COMPUTING) for each in nested):
        return None
    roots = [operand for statement in nested for operand in walk.operands(statement)] + ([result] if result else [])
    expressions = list(walk.expressions(roots))
    if not is_library and (instance.function.assumptions or any(type(each) is ir.Unknown for each in expressions)):
        return None
    reads = Counter(each.variable for each in expressions if type(each) is ir.Get)
    addresses = () if is_library else _addresses(nested, expressions)
    accessed = [
        folding.root(each)[0] if folding.root(each)[1] is not None else each
        for each in addresses
        if not _is_private(each)
    ]
    return Plan(body.parameters, statements, result, reads, Counter(map(walk.assigned, nested)), is_library, accessed)


def _addresses(statements: Sequence[ir.Statement], expressions: Sequence[ir.Expression]) -> Iterator[ir.Expression]:
    yield from (each.address for each in expressions if type(each) is ir.Load)
    for each in statements:
        if type(each) is ir.Store:
            yield each.address
        elif type(each) is ir.Copy:
            yield from (each.target, each.source)


def expand(b: Builder, plan: Plan, arguments: Sequence[ir.Expression], span: Span) -> ir.Expression | None:
    """Emits the body and gives the returned value. The prelude's code takes the call's span throughout."""
    b.has_inlined_glue |= not plan.is_library
    if not (plan.statements or plan.reads) and type(plan.result) in (ir.Const, type(None)):
        b.statements += (
            ir.Set(b.variable(Leaf(each.type)), each, span) for each in arguments if not folding.is_harmless(each)
        )
        return plan.result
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


class _Copier(Rewriter):
    """Copies a plan's code, with the caller's variables and the arguments in place of the callee's."""

    def __init__(self, b: Builder, plan: Plan, span: Span) -> None:
        self.builder = b
        self.plan = plan
        self.call = span
        self.values: dict[ir.Variable, ir.Expression] = {}
        self.variables: dict[ir.Variable, ir.Variable] = {}

    def span(self, original: Span) -> Span:
        return self.call if self.plan.is_library else original

    def variable(self, original: ir.Variable) -> ir.Variable:
        if original not in self.variables:
            self.variables[original] = self.builder.variable(original.shape)
            self.variables[original].in_memory = original.in_memory
        return self.variables[original]

    def get(self, node: ir.Get) -> ir.Expression:
        return self.values.get(node.variable) or ir.Get(node.type, self.variable(node.variable))

    def unknown(self, node: ir.Unknown) -> ir.Unknown:
        found = super().unknown(node)
        if not self.call.source.is_library:
            found.what = found.what.replace(CALL_TEXT, excerpt(self.call))
        return found

    def assignment(self, node: ir.Set) -> list[ir.Statement]:
        value, variable = self.expression(node.value), node.variable
        is_single = self.plan.writes[variable] == 1 and not variable.in_memory and variable not in self.plan.parameters
        if is_single and isinstance(value, (ir.Const, ir.AddressOf, ir.Where)):
            self.values[variable] = value
            return []
        return [ir.Set(self.variable(variable), value, self.span(node.span))]
