"""Lowers statements to structured control flow."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Effect, Op
from cuda_lint_ir.source import Span

from .. import limits
from ..errors import OverLimit, Unparsed, Unsupported
from ..guesses import misfits
from ..preprocess.operators import ASSIGNMENTS
from ..semantics import declare, deduction, resolve, types
from ..semantics.entities import Constant, Local
from ..semantics.types import Class, Reference
from ..syntax import declarations as syntax
from ..syntax import extents, parser, splitter, tree
from ..syntax.lookahead import Lookahead
from ..syntax.stream import Run
from . import (
    bodies,
    builder,
    constants,
    conversions,
    expressions,
    folding,
    lifetimes,
    loops,
    objects,
    operators,
    places,
    ptx,
    recovery,
    variables,
)
from .operands import Operand

if TYPE_CHECKING:
    from ..semantics.functions import Instance
    from .builder import Builder

_OUTPUT = frozenset({"printf", "fprintf", "puts", "fflush", "cout", "cerr"})
_CHANGES = ASSIGNMENTS | {"++", "--", "&"}
_CASES = ("case", "default")


class Nested:
    """A scope. The names, the jump targets and the objects that are made within it end with it."""

    __slots__ = ("_alive", "_builder", "_outer", "_targets")

    def __init__(self, b: Builder, place: Run | tree.Statement) -> None:
        if b.nesting >= limits.NESTING:
            raise OverLimit(f"code over the limit of {limits.NESTING} nested statements", place.span)
        self._builder, self._alive, self._targets, self._outer = b, len(b.live_objects), b.targets, b.scope

    def __enter__(self) -> None:
        self._builder.nesting += 1
        self._builder.scope = self._outer.child()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        b = self._builder
        try:
            if len(b.live_objects) > self._alive and error is None and not _has_left(b):
                _destroy_down_to(b, self._alive)
        finally:
            b.nesting -= 1
            b.targets, b.scope = self._targets, self._outer
            del b.live_objects[self._alive :]


def _has_left(b: Builder) -> bool:
    """Nothing can get to the next statement, unless it has a label."""
    return bool(b.statements) and type(b.statements[-1]) in (ir.Break, ir.Return)


def _destroy_down_to(b: Builder, count: int) -> None:
    for each in reversed(b.live_objects[count:]):
        lifetimes.destroy(b, each)


def target(b: Builder, name: str) -> ir.Label:
    """Holds until the end of the current scope."""
    label = ir.Label()
    b.targets = b.targets | {name: builder.Target(label, len(b.live_objects))}
    return label


def close(b: Builder, label: ir.Label, start: int, span: Span) -> None:
    """Makes the statements from `start` on a block that the label leaves, if anything does leave it."""
    if label not in b.used_labels:
        return
    body = b.statements[start:]
    if body and isinstance(last := body[-1], ir.Break) and last.label is label:
        body.pop()
    is_needed = len(body) == len(b.statements) - start or b.used_labels[label] > 1
    b.statements[start:] = [ir.Block(label, body, span)] if is_needed else body


def leave(b: Builder, label: ir.Label, span: Span) -> ir.Break:
    b.used_labels[label] = b.used_labels.get(label, 0) + 1
    return ir.Break(label, span)


def block(b: Builder, tokens: Run) -> None:
    if not tokens.is_empty:
        with Nested(b, tokens):
            _sequence(b, extents.statements(tokens), {}, len(b.statements))


def expression_block(b: Builder, node: tree.StatementExpression) -> Operand:
    if b.instance is None:
        raise Unsupported("a statement expression outside a function", node.span)
    *runs, last = extents.statements(node.body) or [node.body]
    with Nested(b, node):
        has_labels = any(map(_is_label, [*runs, last]))
        if not has_labels:  # the last statement is parsed with their names in scope
            _sequence(b, runs, {}, len(b.statements))
            runs = []
        value = None if _is_label(last) or last.texts[0] in ("using", ";") else parser.statement(last, b.scope.kind)
        if not isinstance(value, tree.Expression):
            _sequence(b, [*runs, last] if last is not node.body else [], {}, len(b.statements))
            return Operand(types.VOID, node.span)
        _sequence(b, runs, {}, len(b.statements))
        result = conversions.settled(expressions.lower(b, value))
        if isinstance(result.type, types.Void):
            return result
        result = conversions.converted(b, result, types.decayed(result.type))
        return Operand(result.type, node.span, b.saved(result.value, node.span)) if result.value else result


def _first(run: Run) -> str:
    return run.stream.texts[run.start]


def _is_label(run: Run) -> bool:
    return extents.label_end(run.stream, run.start, run.end) is not None


def _sequence(b: Builder, runs: Sequence[Run], cases: dict[Run, ir.Label], start: int) -> None:
    """Lowers statements in order, with their labels.

    A jump to a label leaves a block that runs from `start` up to the label.
    """
    named = [
        at for at, run in enumerate(runs) if run.end - run.start == 2 and _is_label(run) and _first(run) not in _CASES
    ]
    if not (named or cases):
        for run in runs:
            if len(b.statements) > start and _has_left(b):
                break
            with recovery.Recovering(b, run):
                _statement(b, run)
        return
    loop_ends = _goto_loops(runs, named)
    inner = {each for at, end in loop_ends.items() for each in range(at + 1, end)}
    gotos = {runs[at]: ir.Label() for at in named if at not in inner}
    labels = cases | gotos
    if gotos:
        b.targets = b.targets | {_first(run): builder.Target(each, len(b.live_objects)) for run, each in gotos.items()}
    for at, run in enumerate(runs):
        if at in inner:
            continue
        if run in labels:
            close(b, labels[run], start, run.span)
            b.used_labels.pop(labels[run], None)  # the next case may share it
            if run in gotos:
                b.targets.pop(_first(run), None)
            if at in loop_ends:
                _backward_goto(b, run, runs[at + 1 : loop_ends[at]])
        elif len(b.statements) > start and _has_left(b):
            _declare_only(b, run)
        else:
            with recovery.Recovering(b, run):
                _statement(b, run)


def _declare_only(b: Builder, run: Run) -> None:
    """Declares what an unreachable statement declares.

    Of code that never runs, only the declarations matter, to what follows a later label.
    """
    if Lookahead(run, b.scope.kind).is_declaration(run.start):
        with b.into([]), suppress(Unsupported):
            _statement(b, run)


def _goto_loops(runs: Sequence[Run], named: list[int]) -> dict[int, int]:
    """For each label that is jumped back to, the index after the last statement that does so. Overlaps are joined."""
    last_jump: dict[str, int] = {}
    for at, run in enumerate(runs) if named else ():
        last_jump |= {name: at for word, name in pairwise(run.texts) if word == "goto"}
    ends: dict[int, int] = {}
    open_loop = None
    for at in named:
        end = last_jump.get(_first(runs[at]), 0) + 1
        if open_loop is not None and at < ends[open_loop]:
            ends[open_loop] = max(ends[open_loop], end)
        elif end > at + 1 and not any(_first(each) in _CASES for each in runs[at:end]):
            ends[open_loop := at] = end
    return ends


def _backward_goto(b: Builder, label: Run, rest: Sequence[Run]) -> None:
    targets = b.targets
    again, done = target(b, _first(label)), ir.Label()
    with b.into([]) as body:
        _sequence(b, rest, {}, 0)
        b.emit(ir.Break(done, label.span))
    b.targets = targets
    b.emit(ir.Loop(done, [], folding.TRUE, [ir.Block(again, body, label.span)], [], label.span))


def _statement(b: Builder, run: Run) -> None:
    first = _first(run)
    if first in ("using", "namespace"):
        _using(b, run)
        return
    if first == "static_assert":
        _static_assert(b, run)
        return
    if b.is_host and _only_prints(b, run):
        return
    if first in _CASES:
        raise Unparsed("a case label inside another statement", run.span)
    match node := parser.statement(run, b.scope.kind):
        case tree.Declaration() | tree.Binary() | tree.Call():
            clause(b, node)
        case tree.Compound():
            block(b, node.tokens)
        case tree.If():
            _if(b, node)
        case tree.Loop():
            loops.loop(b, node)
        case tree.RangeLoop():
            loops.range_loop(b, node)
        case tree.Switch():
            _switch(b, node)
        case tree.Jump():
            jump(b, node)
        case tree.Asm():
            ptx.lower(b, node)
        case _:
            clause(b, node)


def _only_prints(b: Builder, run: Run) -> bool:
    """Whether a host statement does nothing but print.

    Much of a host's code is output, which cannot bear on a launch.
    """
    start = run.start + 2 * (_first(run) == "std")
    if run.stream.texts[start] not in _OUTPUT or run.stream.texts[start + 1] not in ("(", "<<"):
        return False
    return _CHANGES.isdisjoint(texts := run.texts) and b.scope.unit.calls.launching_names.isdisjoint(texts)


def clause(b: Builder, node: tree.Clause | None) -> None:
    if isinstance(node, tree.Declaration):
        variables.declare(b, node)
    elif node is not None:
        with lifetimes.FullExpression(b):
            operators.statement(b, node)


def _using(b: Builder, run: Run) -> None:
    if run.texts[1:2] == ["enum"]:
        enum = resolve.entity(parser.expression(Run(run.stream, run.start + 2, run.end - 1), b.scope.kind), b.scope)
        if isinstance(enum, types.Enumeration):
            variables.declare_enumerators(b, enum)
        return
    outline = splitter.outline(run)
    for namespace in outline.used_namespaces:
        b.scope.use_namespace(namespace)
    for name, (declaration, *_) in outline.names.items():
        if isinstance(declaration, syntax.AliasDeclaration):
            try:
                b.scope.names[name] = declare.alias(b.scope, declaration)
            except Unsupported as error:  # it costs nothing unless the name is used
                b.scope.names[name] = types.UnknownType(name, error.what)


def _static_assert(b: Builder, run: Run) -> None:
    """The compiler has checked it, unless the template's arguments are our guess."""
    if b.instance and b.instance.rests_on_guess and _is_refuted(b, run):
        misfits.note(b.scope, types.VOID, misfits.Need.OTHER)
        b.effect(Effect.ASSERT, run.stream.tokens[run.start].span, folding.FALSE)


def _is_refuted(b: Builder, assertion: Run) -> bool:
    stream, opener = assertion.stream, assertion.start + 1
    with suppress(Unsupported):
        for written in parser.arguments(stream.inside(opener), b.scope.kind)[:1] if stream.texts[opener] == "(" else ():
            return isinstance(claim := resolve.entity(written, b.scope), Constant) and not claim.value
    return False


def failed_assertions(instance: Instance) -> int:
    """Counts the false `static_assert`s at the top level of a body. Only its constants and aliases are read for it."""
    b, count = builder.Builder(instance.scope.child(bodies.stand_in_parameters(instance)).child()), 0
    for run in extents.statements(instance.declaration.body) if instance.declaration.body else ():
        if _first(run) == "static_assert":
            count += _is_refuted(b, run)
        elif _first(run) in ("constexpr", "static", "using", "typedef"):
            with suppress(Unsupported):
                _statement(b, run)
    return count


def _tested(b: Builder, node: tree.Clause) -> Operand:
    if not isinstance(node, tree.Declaration):
        return expressions.lower(b, node)
    variables.declare(b, node)
    name = node.declared[0].declarator.name if node.declared else ""
    if name not in b.scope.names:
        raise Unparsed("a condition that declares nothing", node.span)
    return expressions.of_entity(b, b.scope.names[name], node.span)


def condition(b: Builder, node: tree.Clause, header: Run, is_constexpr: bool = False) -> ir.Expression:
    def lower() -> ir.Expression:
        if is_constexpr and not isinstance(node, tree.Declaration) and (known := constants.evaluate(node, b.scope)):
            return conversions.condition(b, expressions.of_entity(b, known, node.span))
        with lifetimes.FullExpression(b) as expression:
            value = conversions.condition(b, _tested(b, node))
            return b.saved(value, node.span) if expression.has_temporaries else value

    return recovery.tested(b, header, lower)


def _if(b: Builder, node: tree.If) -> None:
    with Nested(b, node):
        clause(b, node.setup)
        test = condition(b, node.condition, node.header, node.is_constexpr)
        if isinstance(test, ir.Const):
            if taken := node.then if test.value else node.otherwise:
                block(b, taken.tokens)
            return
        with b.into([]) as then:
            block(b, node.then.tokens)
        with b.into([]) as otherwise:
            if node.otherwise:
                _else(b, node.otherwise.tokens)
        b.emit(ir.If(test, then, otherwise, node.condition.span))


def _else(b: Builder, tokens: Run) -> None:
    """Lowers an `else` branch. A chain of `else if` may be long, and is no deep nesting to its reader."""
    relief = 2 * (_first(tokens) == "if" and b.chained < limits.EXPRESSION_DEPTH)
    b.nesting -= relief
    b.chained += 1
    try:
        block(b, tokens)
    finally:
        b.nesting += relief
        b.chained -= 1


def _switch(b: Builder, node: tree.Switch) -> None:
    with Nested(b, node):
        clause(b, node.setup)
        with lifetimes.FullExpression(b):
            tested = conversions.arithmetic(b, _tested(b, node.condition))
            type, span = types.promoted(tested.type), node.condition.span
            value = b.reusable(conversions.scalar_value(b, tested, type), span)
        runs = extents.statements(node.body.tokens)
        if extents.has_nested_case(runs):
            raise Unparsed("a case label inside another statement", node.span)
        cases = _case_labels(runs)
        start, end = len(b.statements), target(b, "break")
        chosen = next((label for run, label in cases.items() if _first(run) == "default"), end)
        for run, label in cases.items():
            matches = _matches(b, run, value, type) if _first(run) == "case" else folding.FALSE
            if not isinstance(matches, ir.Const):
                b.emit(ir.If(matches, [leave(b, label, span)], [], span))
            elif matches.value:
                chosen = label
        b.emit(leave(b, chosen, span))
        _sequence(b, runs, cases, start)
        close(b, end, start, span)


def _case_labels(runs: Sequence[Run]) -> dict[Run, ir.Label]:
    """Cases that follow each other share a label."""
    labels: dict[Run, ir.Label] = {}
    for before, run in pairwise([None, *runs]):
        if run and _first(run) in _CASES:
            labels[run] = labels[before] if before in labels else ir.Label()
    return labels


def _matches(b: Builder, case: Run, value: ir.Expression, type: types.Type) -> ir.Expression:
    stream, start, end = case.stream, case.start + 1, case.end - 1

    def compared(op: Op, tokens: Run) -> ir.Expression:
        written = parser.expression(tokens, b.scope.kind)
        known = constants.evaluate(written, b.scope)
        limit = expressions.of_entity(b, known, case.span) if known else expressions.lower(b, written)
        return folding.apply(op, value, conversions.scalar_value(b, limit, type))

    dots = stream.find("...", start, end)
    if dots == end:
        return compared(Op.EQ, Run(stream, start, end))
    return folding.apply(Op.AND, compared(Op.GE, Run(stream, start, dots)), compared(Op.LE, Run(stream, dots + 1, end)))


def jump(b: Builder, node: tree.Jump) -> None:
    if node.keyword == "return":
        with lifetimes.FullExpression(b) as expression:
            value = _returned(b, node.operand) if node.operand else None
            value = b.saved(value, node.span) if value and (b.live_objects or expression.has_temporaries) else value
        _destroy_down_to(b, 0)
        b.emit(ir.Return(value, node.span))
        return
    found = b.targets.get(node.operand.text if isinstance(node.operand, tree.Name) else node.keyword)
    if found is None:
        raise Unsupported("a goto into a block" if node.operand else f"a stray {node.keyword}", node.span)
    _destroy_down_to(b, found.live_objects)
    b.emit(leave(b, found.label, node.span))


def _returned(b: Builder, node: tree.Expression) -> ir.Expression | None:
    instance = b.instance
    assert instance
    type = instance.deduced_result or instance.declared_result
    operand = (
        operators.place(b, node)
        if isinstance(type, Reference) or type == resolve.DECLTYPE_AUTO
        else expressions.lower(b, node)
    )
    if type == resolve.DECLTYPE_AUTO:
        type = instance.deduced_result = constants.declared_type_of(node, operand, b.scope)
    elif deduction.is_dependent(type):
        type = instance.deduced_result = objects.deduced_type(type, None, [operand])
    if isinstance(type, types.Void):
        conversions.discard(b, operand)
        return None
    if isinstance(type, Reference):
        return conversions.bind(b, operand, type)
    if isinstance(type, Class):
        address = bodies.result_address(b)
        if not (isinstance(operand.address, ir.Get) and operand.address.variable is address.variable):
            source = replace(operand, is_expiring=True) if _is_own_variable(b, node) else operand
            objects.initialize(b, places.at(type.plain, address, node.span), [source])
        return None
    return conversions.scalar_value(b, operand, type)


def _is_own_variable(b: Builder, node: tree.Expression) -> bool:
    """Whether it names a local object or a parameter, which `return` moves from."""
    named = b.scope.find(node.text) if isinstance(node, tree.Name) else None
    return isinstance(named, Local) and not named.reference and not named.is_captured
