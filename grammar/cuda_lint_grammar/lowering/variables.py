"""Lowers the declarations inside a function."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from ..errors import UnknownLength, Unparsed, Unsupported
from ..guesses import synchronization
from ..semantics import declare as declarations
from ..semantics import deduction, resolve, types
from ..semantics.entities import Constant, Entity, Local, Static
from ..semantics.types import CONST, VOLATILE, Array, Class, Enumeration, Pointer, Reference, Type
from ..syntax import declarations as syntax
from ..syntax import tree
from . import (
    bindings,
    bodies,
    constants,
    conversions,
    elision,
    expressions,
    folding,
    lifetimes,
    objects,
    operators,
    places,
    statics,
    unknowns,
)
from .operands import InitList, Operand

if TYPE_CHECKING:
    from .builder import Builder

_STATIC = frozenset({"static", "extern", "constexpr", "__shared__", "__device__", "__constant__"})


def declare(b: Builder, node: tree.Declaration) -> None:
    specifiers = frozenset(node.specifiers.words)
    _declare_type(b, node)
    base = resolve.specified(node.specifiers, b.scope)
    for declared in node.declared:
        name = declared.declarator.name
        if declared.is_direct and (not declared.arguments or isinstance(declared.arguments[0], tree.TypeId)):
            if synchronization.is_possible(
                [name], b.scope.unit
            ):  # as when a half-typed word stands above `__syncthreads();`
                raise Unparsed(f"a syntax error before '{name}'", node.span)
            continue  # a function's prototype
        if declared.declarator.span is None:
            raise Unparsed("a declaration with no name", node.span)
        try:
            type = resolve.derive(base, declared.declarator, b.scope)
        except UnknownLength as error:
            loose = resolve.derive_loosely(base, declared.declarator, b.scope)
            if "typedef" in specifiers or ("__shared__" in specifiers and not isinstance(loose, Array)):
                raise
            _define_unsized(b, loose, declared, error, "__shared__" in specifiers)
            continue
        if "typedef" in specifiers:
            b.scope.names[name] = type
        elif not specifiers.isdisjoint(_STATIC) and (found := statics.local_variable(b, type, declared, specifiers)):
            b.scope.names[name] = found
            _run_once(b, found, declared)
        else:
            with lifetimes.FullExpression(b):
                _define_local(b, type, declared)


def _define_local(b: Builder, type: Type, declared: tree.Declared) -> None:
    if not (declared.arguments and (isinstance(type, Reference) or type == resolve.DECLTYPE_AUTO)):
        define(b, type, declared, _initializer(b, type, declared))
        return
    source = operators.place(b, written := declared.arguments[0])
    type = type if isinstance(type, Reference) else constants.declared_type_of(written, source, b.scope)
    define(b, type, declared, [source])


def _run_once(b: Builder, variable: Entity, declared: tree.Declared) -> None:
    """Lowers the calls in a host static's initialiser.

    A host's static is often there just for what its initialiser does. Its value may be that of an earlier call.
    """
    if b.is_host and isinstance(variable, Static) and variable.storage.initial is None:
        expressions.lower_all(b, [each for each in declared.arguments or () if isinstance(each, tree.Call)])


def _initializer(b: Builder, type: Type, declared: tree.Declared) -> list[Operand]:
    if not isinstance(type, Pointer) or deduction.is_dependent(type):
        return expressions.lower_all(b, declared.arguments or ())
    # A variable is in scope in its own initialiser, as in `float* p = (float*)malloc(n * sizeof *p)`.
    with b.within(b.scope.child({declared.declarator.name: Local(type, address=folding.NULL)})):
        return expressions.lower_all(b, declared.arguments or ())


def _define_unsized(b: Builder, type: Type, declared: tree.Declared, error: UnknownLength, is_shared: bool) -> None:
    """Declares an array of variable or unknown length. A shared one has all but its bounds checked."""
    name, span = declared.declarator.name, declared.declarator.span
    assert span
    if is_shared:
        storage = ir.Global(name, ir.Space.SHARED, types.shape_of(type), span, is_unsized=True)
        b.scope.names[name] = Static(type, storage)
        b.emit(ir.Opaque(error.what, (ir.AddressOf(storage),), span))
        return
    if not b.is_host:
        b.emit(ir.Opaque(error.what, (), span))
    what = f"'{name}'" if b.is_host else error.what
    is_array = isinstance(type, Array)
    b.scope.names[name] = (
        Local(type, address=b.saved(unknowns.value(what, span, scalar=Scalar.PTR), span)) if is_array else type
    )


def _declare_type(b: Builder, node: tree.Declaration) -> None:
    definition = node.specifiers.named
    if not isinstance(definition, (syntax.RecordDeclaration, syntax.EnumDeclaration)):
        return
    type = declarations.defined_type(b.scope, definition)
    if definition.name:
        b.scope.names[definition.name] = type
    if isinstance(type, Enumeration) and not type.info.declaration.is_scoped:
        declare_enumerators(b, type)
    elif isinstance(type, Class) and not definition.name and not node.declared:
        declared = tree.Declared(tree.Declarator("union", node.span))
        found = statics.local_variable(b, type, declared, frozenset(node.specifiers.words) & {"__shared__"})
        union = expressions.of_entity(b, found, node.span) if found else b.temporary(type, node.span)
        for field in type.record.layout.fields.values():
            b.scope.names[field.name] = Local(
                field.type, address=places.field(union, field, node.span).address, bits=field.bits
            )


def declare_enumerators(b: Builder, type: Enumeration) -> None:
    for name in type.info.declaration.enumerators:
        b.scope.names[name] = type.info.enumerator(name) or types.UnknownType(name)


def define(b: Builder, pattern: Type, declared: tree.Declared, arguments: Sequence[Operand]) -> None:
    """Defines a local variable. A variable that each thread has for itself."""
    name, span = declared.declarator.name, declared.declarator.span
    assert span
    type = objects.deduced_type(pattern, declared, arguments)
    if (
        declared.declarator.bindings
        and not isinstance(type, Reference)
        and arguments
        and isinstance(arguments[0].type, Array)
    ):
        type = arguments[0].type
    if isinstance(type, (types.Void, types.Signature)):
        raise Unsupported(f"the variable '{name}' of type '{type}'", span)
    local = (
        _reference(b, type, name, arguments, span)
        if isinstance(type, Reference)
        else _object(b, type, declared, arguments)
    )
    b.scope.names[name] = local
    if declared.declarator.bindings:
        bindings.declare(b, expressions.of_entity(b, local, span), declared.declarator.bindings)


def _reference(b: Builder, type: Reference, name: str, arguments: Sequence[Operand], span: Span) -> Local:
    if not arguments:
        raise Unsupported(f"the reference '{name}' with no initialiser", span)
    source = arguments[0]
    if isinstance(source, InitList) and len(source.items) == 1 and source.items[0].type.plain == type.to.plain:
        source = source.items[0]
    if source.variable and source.is_lvalue and source.type.plain == type.to.plain:
        return Local(type.to, source.variable, reference=type)
    address = conversions.bind(b, source, type)
    lifetimes.extend(b, address)
    return Local(type.to, address=b.saved(address, span), reference=type)


def _object(b: Builder, type: Type, declared: tree.Declared, arguments: Sequence[Operand]) -> Local | Constant:
    name, span = declared.declarator.name, declared.declarator.span
    assert span
    scalar = types.scalar_of(type)
    if scalar and len(arguments) == 1 and not types.is_unknown(type):
        value = conversions.scalar_value(b, arguments[0], type, declared.is_direct)
        if isinstance(value, ir.Const) and type.cv & (CONST | VOLATILE) == CONST:
            return Constant(type.plain, value.value, is_variable=True)
        variable = b.variable(Leaf(scalar), name)
        b.emit(ir.Set(variable, value, span))
        return Local(type, variable)
    if elision.is_result(b, name, type):
        target = places.at(type, bodies.result_address(b), span)
        objects.initialize(b, target, arguments, declared.is_direct)
        return Local(type, address=target.address)
    adopted = _fresh_temporary(type, arguments)
    if adopted:
        lifetimes.take_over(b, arguments[0].address)
    variable = adopted or b.variable(types.shape_of(type))
    variable.name = name or "binding"
    local = Local(type, variable) if scalar else Local(type, address=ir.AddressOf(variable))
    target = expressions.of_entity(b, local, span)
    if types.is_unknown(type) and not arguments:
        places.store(b, target, unknowns.value(f"'{name}'" if b.is_host else types.blame(type), span))
    elif not adopted:
        objects.initialize(b, target, arguments, declared.is_direct)
    if lifetimes.needs_destruction(type):
        b.live_objects.append(target)
    return local


def _fresh_temporary(type: Type, arguments: Sequence[Operand]) -> ir.Variable | None:
    """The temporary that a variable can take over, if any.

    An object that was just made can become the variable, with no copy.
    """
    if len(arguments) == 1 and arguments[0].is_temporary and arguments[0].type.plain == type.plain:
        address = arguments[0].address
        if isinstance(address, ir.AddressOf) and isinstance(address.target, ir.Variable) and not address.target.name:
            return address.target if address.target.shape == types.shape_of(type) else None
    return None


def hidden(b: Builder, value: Operand) -> Operand:
    """A variable that the source does not name, such as a range loop's iterator."""
    declared = tree.Declared(tree.Declarator("iterator", value.span))
    return expressions.of_entity(b, _object(b, types.decayed(value.type), declared, [value]), value.span)
