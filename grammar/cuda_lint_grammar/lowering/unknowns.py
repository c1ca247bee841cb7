"""Stand-ins for what is undeclared or not understood. They keep a kernel checkable around the gap."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Span

from ..errors import excerpt
from ..guesses import synchronization
from ..guesses.names import Spelling, is_macro
from ..semantics import types
from ..semantics.entities import Local
from ..semantics.types import CONST, Array, Class, Pointer, Type, UnknownType
from ..syntax import tree
from . import calls, conversions, expressions, folding, host_calls, places
from .operands import FunctionSet, InitList, Operand, StringLiteral

if TYPE_CHECKING:
    from .builder import Builder

_MIXER = folding.integer(0x9E3779B1, Scalar.U64)


def value(
    what: str, span: Span, inputs: Iterable[ir.Expression] = (), scalar: Scalar = Scalar.I32, is_data: bool = False
) -> ir.Unknown:
    key: ir.Expression = folding.integer(0, Scalar.U64)
    for each in inputs:
        bits = each.key if isinstance(each, ir.Unknown) else folding.bitcast(each, Scalar.U64)
        key = folding.apply(Op.ADD, bits, folding.apply(Op.MUL, key, _MIXER))
    return ir.Unknown(scalar, what, key, span, is_data)


def operand(what: str, span: Span, inputs: Iterable[ir.Expression] = (), origin: str = "") -> Operand:
    """A value of which even the type is unknown."""
    return Operand(UnknownType("unknown", what, origin), span, value(what, span, inputs))


def of_type(b: Builder, type: Type, what: str, span: Span, inputs: Iterable[ir.Expression] = ()) -> Operand:
    if isinstance(type, types.Reference):
        return places.at(type, value(what, span, inputs, Scalar.PTR), span)
    if scalar := types.scalar_of(type):
        return Operand(type, span, value(what, span, inputs, scalar))
    if isinstance(type, types.Void):
        return Operand(type, span)
    result = b.temporary(type, span)
    b.emit(ir.Opaque(what, (places.address_of(b, result),), span))
    return result


def described(source: Operand) -> str:
    """What to blame for a value that comes from an unknown one."""
    return source.value.what if isinstance(source.value, ir.Unknown) else types.blame(source.type)


def part_of(b: Builder, owner: Operand, span: Span, inputs: Sequence[ir.Expression] = ()) -> Operand:
    """A member or an element of something whose type is unknown."""
    if owner.address and not folding.is_local(owner.address):
        b.emit(ir.Opaque(described(owner), (owner.address,), span))
    what = f"'{excerpt(span)}'" if b.is_host else described(owner)
    return operand(what, span, [*inputs, *([owner.value] if owner.value else [])], types.origin_of(owner.type))


def call(
    b: Builder,
    name: str,
    arguments: Sequence[Operand],
    span: Span,
    result: Type | None = None,
    what: str = "",
    may_synchronize: bool = False,
    origin: str = "",
) -> Operand:
    """Emits a call of a function whose body we cannot see.

    `what` says why, where that is not for want of a definition. `origin` is the undeclared name that the callee, or
    its object, comes from.
    """
    if b.is_host and (modelled := host_calls.function(b, name, arguments, span)):
        return modelled
    if rounded := _rounded(b, name, arguments, span):
        return rounded
    allocation = host_calls.unseen_allocation(b, name, arguments, result, span) if b.is_host and result else None
    pointers, numbers = _reached(b, name, arguments, span)
    origin = origin or name
    if not b.is_host and not what and Spelling.CUTE_FUNCTION.matches(name) and b.scope.unit.uses_cute:
        origin = f"cute::{name}"
    library = None if b.is_host else synchronization.library_of(origin)
    if library and not what:
        what = library.gap(origin, b.scope.unit)
    named_like_barrier = not (b.is_host or library) and synchronization.is_named_like_barrier(name)
    may_synchronize = not b.is_host and (may_synchronize or library is not None)
    blamed = what or f"{name}(), whose definition was not found"
    b.emit(
        ir.Opaque(
            blamed,
            tuple(pointers),
            span,
            may_synchronize,
            is_call=not allocation,
            callee=name,
            named_like_barrier=named_like_barrier,
        )
    )
    if result is None and Spelling.RUNTIME_CALL.matches(name):
        return Operand(types.INT, span, folding.integer(0))  # it succeeds
    source = f"'{excerpt(span)}'" if b.is_host else what or f"the result of {name}()"
    return allocation or of_type(b, result or UnknownType("unknown", source, origin), source, span, numbers)


def _rounded(b: Builder, name: str, arguments: Sequence[Operand], span: Span) -> Operand | None:
    """The result of a helper such as `ceil_div` or `align_up`. Most projects take these from a library of theirs."""
    if len(arguments) != 2 or not all(map(host_calls.is_number, arguments)) or isinstance(arguments[0].value, ir.Const):
        return None
    divides = Spelling.ROUNDING_DIVISION.matches(name)
    if not divides and not Spelling.ROUNDING_UP.matches(name):
        return None
    does = "divides and rounds up" if divides else "rounds up to a multiple"
    b.assume(f"{name}(), whose definition was not found, {does}")
    scalar = types.LONG if divides else types.SIZE
    count, step = (b.saved(conversions.scalar_value(b, each, scalar), span) for each in arguments)
    if divides:
        last_item = folding.apply(Op.ADD, count, folding.apply(Op.SUB, step, folding.integer(1, Scalar.I64)))
        return Operand(scalar, span, folding.apply(Op.DIV, last_item, step))
    # As a sum, so that an address is still seen to lead into its array.
    missing = folding.apply(Op.SUB, step, folding.apply(Op.REM, count, step))
    return Operand(scalar, span, folding.apply(Op.ADD, count, folding.apply(Op.REM, missing, step)))


def call_unknown(b: Builder, callee: Type, arguments: Sequence[Operand], span: Span) -> Operand:
    """Emits a call of something unknown.

    A call of an undeclared name, be it a function or a type, or of something that is unknown for another reason.
    """
    what = callee.reason if isinstance(callee, UnknownType) else ""
    return call(b, str(callee.plain), arguments, span, what=what, origin=types.origin_of(callee))


def after_macro(b: Builder, node: tree.Call) -> None:
    """Forgets the variables that an undefined macro is given.

    A macro out of sight that stands as a statement may assign to its arguments, as `CLAMP(threads, 1024);` does.
    """
    name = node.callee.text if isinstance(node.callee, tree.Name) else ""
    if not is_macro(name) or Spelling.READING_MACRO.matches(name) or b.scope.find(name) is not None:
        return
    for argument in node.arguments:
        root = argument
        while isinstance(root, tree.Member):
            root = root.base
        if isinstance(root, tree.Name) and isinstance(b.scope.find(root.text), Local):
            place = expressions.lower(b, argument)
            if place.is_lvalue and not place.type.cv & CONST and not isinstance(place.type, Pointer):
                b.emit(ir.Opaque(f"{name}()", (places.address_of(b, place),), node.span))


def _reached(
    b: Builder, name: str, arguments: Sequence[Operand], span: Span
) -> tuple[list[ir.Expression], list[ir.Expression]]:
    """The pointers through which a call may read and write, and the numbers that it is given."""
    pointers: list[ir.Expression] = []
    numbers: list[ir.Expression] = []
    changes_variables = b.is_host and not Spelling.TAKES_VALUES.matches(name)
    changes_objects = b.is_host and Spelling.MAY_TAKE_OBJECTS.matches(name)
    for argument in _spread(arguments):
        type = argument.type
        if isinstance(argument, FunctionSet) and b.is_host and (argument.overloads.arguments or _is_kernel(argument)):
            pointers.append(conversions.function_address(argument, types.VOID))  # it shows which instance is in use
        if isinstance(argument, (FunctionSet, StringLiteral)) or isinstance(type, types.Void):
            continue
        if isinstance(type, Class) and type.record.captures is not None:
            calls.call_if_possible(b, argument)
        elif isinstance(type, (Pointer, Array)):
            pointee = type.to if isinstance(type, Pointer) else type.element
            if not (b.is_host and pointee.cv & CONST):
                pointers.append(places.load(b, argument))
            elif isinstance(pointee, (Class, Pointer)):
                host_calls.expose(b, places.load(b, argument), span)
        elif isinstance(type, Class) or (argument.address and types.is_unknown(type)):
            may_change = changes_variables or (isinstance(type, Class) and (changes_objects or argument.is_expiring))
            if not b.is_host or (may_change and not type.cv & CONST):
                pointers.append(places.address_of(b, argument))
            elif isinstance(type, Class):
                host_calls.expose(b, places.address_of(b, argument), span)
        elif changes_variables and argument.is_lvalue and not type.cv & CONST and not argument.bits:
            pointers.append(places.address_of(b, argument))
        else:
            numbers.append(number := b.saved(places.load(b, argument), span))
            if b.is_host and number.type is Scalar.U64 and not isinstance(number, ir.Const):  # it may be an address
                host_calls.expose(b, number, span)
    return pointers, numbers


def _is_kernel(functions: FunctionSet) -> bool:
    return all("__global__" in each.declaration.specifiers for each in functions.overloads.candidates)


def _spread(arguments: Iterable[Operand]) -> Iterable[Operand]:
    for argument in arguments:
        yield from _spread(argument.items) if isinstance(argument, InitList) else [argument]
