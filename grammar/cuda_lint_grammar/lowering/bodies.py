"""Lowers a whole function: its parameters, a constructor's initialisers, and its statements."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf

from .. import limits
from ..errors import Unsupported
from ..guesses import synchronization
from ..semantics import deduction, resolve, types
from ..semantics.entities import Entity, Local, Pack
from ..semantics.types import CONST, Class, Pointer, Reference, Type
from ..syntax import parser, tree
from ..syntax.declarations import CONSTRUCTOR
from ..syntax.stream import UNCLOSED_BRACE
from . import (
    builder,
    expressions,
    folding,
    inlining,
    lambdas,
    lifetimes,
    objects,
    places,
    recovery,
    simplification,
    statements,
    virtuals,
)
from .operands import InitList, Operand

if TYPE_CHECKING:
    from ..semantics.functions import Instance
    from ..semantics.scopes import Scope
    from .builder import Builder


def lower(instance: Instance) -> ir.Body:
    declaration, unit = instance.declaration, instance.scope.unit
    b = builder.Builder(instance.scope.child(), instance)
    if not instance.overload.is_library:
        b.scope.horizon = instance.overload.horizon
    b.is_host = (
        instance.overload.specifiers.isdisjoint({"__device__", "__global__"}) and not instance.overload.is_library
    )
    unit.being_lowered.append(instance)
    unit.tokens_lowered += declaration.body.end - declaration.body.start if declaration.body else 0
    try:
        _declare_parameters(b, instance)
        body = declaration.body
        if body is None:
            b.emit(ir.Opaque(f"{declaration.name}(), whose definition was not found", (), declaration.span, True, True))
        elif UNCLOSED_BRACE in declaration.words:
            lost = body.stream.tokens[body.start + body.texts.index(UNCLOSED_BRACE)]
            b.emit(ir.Opaque(UNCLOSED_BRACE[1:], (), lost.span, may_synchronize=True))
        elif instance.depth > limits.INSTANTIATION_DEPTH:
            what = f"templates over the limit of {limits.INSTANTIATION_DEPTH} nested instantiations"
            b.emit(ir.Opaque(what, (), declaration.span, may_synchronize=True))
        elif instance.recurs_on_unknown:
            what = types.blame(deduction.first_unknown(instance.arguments))
            pointers = tuple(ir.Get(Scalar.PTR, each) for each in b.body.parameters if each.shape == Leaf(Scalar.PTR))
            b.emit(
                ir.Opaque(what, pointers, declaration.span, synchronization.is_possible(declaration.words, unit), True)
            )
            recovery.return_unknown(b, what, declaration.span)
        else:
            if declaration.name == CONSTRUCTOR:
                with recovery.Recovering(b, declaration.initializers or body):
                    _initialize_members(b, instance)
            statements.block(b, body)
    finally:
        unit.being_lowered.pop()
    for assumption in unit.missing_macros.assumptions(declaration.extent):
        b.assume(assumption)
    if deduction.is_dependent(instance.declared_result) and instance.deduced_result is None:
        instance.deduced_result = types.VOID
    if b.has_inlined_glue:
        simplification.simplify(b.body, inlining.is_glue(instance))
    return b.body


def _parameter(b: Builder, scalar: Scalar, name: str) -> ir.Get:
    variable = b.variable(Leaf(scalar), name)
    b.body.parameters.append(variable)
    return ir.Get(scalar, variable)


def result_address(b: Builder) -> ir.Get:
    """Where a function puts the object that it returns. With `auto`, a `return` is the first to ask for it."""
    if b.result_address is None:
        b.result_address = b.variable(Leaf(Scalar.PTR), "result")
        b.body.parameters.insert(0, b.result_address)
    return ir.Get(Scalar.PTR, b.result_address)


def _declare_parameters(b: Builder, instance: Instance) -> None:
    overload, span = instance.overload, instance.declaration.span
    if isinstance(instance.declared_result, Class):
        result_address(b)
    if overload.has_this:
        assert overload.record
        b.this = places.at(
            Class(overload.record, cv=CONST * instance.declaration.is_const), _parameter(b, Scalar.PTR, "this"), span
        )
        if overload.record.captures is not None:
            _declare_captures(b, b.this)
    locals_ = []
    for parameter in instance.parameters:
        value = _parameter(b, types.scalar_of(parameter.type) or Scalar.PTR, parameter.name or "unnamed")
        is_indirect = isinstance(parameter.type, (Class, Reference))
        locals_.append(_local(parameter.type, value) if is_indirect else Local(parameter.type, value.variable))
    b.scope.names |= _by_name(instance, locals_)


def _local(type: Type, address: ir.Expression) -> Local:
    return Local(types.dereferenced(type), address=address, reference=type if isinstance(type, Reference) else None)


def stand_in_parameters(instance: Instance) -> dict[str, Entity]:
    """The parameters by name, with no storage. For a `decltype` in the result type, which needs only their types."""
    return _by_name(instance, [_local(each.type, folding.NULL) for each in instance.parameters])


def _by_name(instance: Instance, locals_: list[Local]) -> dict[str, Entity]:
    names: dict[str, Entity] = {}
    for written in instance.overload.parameters:
        own = [local for each, local in zip(instance.parameters, locals_, strict=True) if each.written is written]
        names[written.type.declarator.name] = Pack(tuple(own)) if written.type.declarator.is_pack else own[0]
    return names


def _declare_captures(b: Builder, closure: Operand) -> None:
    assert isinstance(closure.type, Class)
    b.this = None
    for field in closure.type.record.layout.ordered:
        place = places.field(closure, field, closure.span)
        name, is_element, _ = field.name.partition(lambdas.PACK_MARK)
        local = Local(place.type, address=place.address, is_captured=True)
        if name == lambdas.THIS:
            pointee = field.type.to if isinstance(field.type, Pointer) else None
            b.this = places.at(pointee, places.load(b, place), closure.span) if pointee else place
        elif is_element:
            earlier = b.scope.names.get(name)
            b.scope.names[name] = Pack((*(earlier.items if isinstance(earlier, Pack) else ()), local))
        else:
            b.scope.names[name] = local


def _initialize_members(b: Builder, instance: Instance) -> None:
    record, this, run = instance.overload.record, b.this, instance.declaration.initializers
    assert record and this
    given: dict[object, tuple[tuple[tree.Expression, ...], Scope]] = {}
    for item, scope in resolve.expanded(parser.arguments(run, b.scope.kind) if run else (), b.scope):
        if isinstance(item, tree.Call) and isinstance(name := item.callee, tree.Name):
            arguments = item.arguments
        elif isinstance(item, tree.Cast) and isinstance(name := item.type, tree.Name):
            arguments = (item.operand,)
        else:
            raise Unsupported("this member initialiser", item.span)
        given[name.text if name.text in record.layout.fields else resolve.name(name, scope)] = arguments, scope

    def lowered(key: object) -> tuple[list[Operand], bool]:
        if key not in given:
            return [], True
        with b.within(given[key][1]):
            arguments = expressions.lower_all(b, given[key][0]) or [InitList([], this.span)]
        return arguments, not (len(arguments) == 1 and isinstance(arguments[0], InitList))

    if record.type in given:
        objects.initialize(b, this, *lowered(record.type))
        return
    for base in record.bases:
        with lifetimes.FullExpression(b):
            objects.initialize(b, places.as_base(this, base.type), *lowered(base.type))
    virtuals.tag(b, this)
    in_unions = [
        field for name, field in record.layout.fields.items() if name in given and field not in record.layout.ordered
    ]
    for field in [*record.layout.ordered, *in_unions]:
        is_idle = record.declaration.key == "union" and field.name not in given and (given or not field.initializer)
        with lifetimes.FullExpression(b):
            if not is_idle:
                objects.initialize_field(
                    b, this, field, *(lowered(field.name) if field.name in given else (None, False))
                )
