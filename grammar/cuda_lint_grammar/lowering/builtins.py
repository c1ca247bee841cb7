"""What the language itself provides, and the `__cl_` intrinsics that the prelude is written in.

`__cl_NAME` is any `Op`, `Effect` or `Coordinate`, and `__cl_atomic_NAME` any `AtomicOp`, by its lower-case name.
`__cl_host_NAME` is any `HostOp`. The rest are in `_SPECIAL`. An atomic, a fence or a group's barrier may have a
constant `Scope` as its last argument.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.host_operations import HostOp
from cuda_lint_ir.operations import COMPARISONS, EFFECTS, SIGNATURES, AtomicOp, Coordinate, Effect, Op, Scope
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, Shape, parts
from cuda_lint_ir.source import Span
from cuda_lint_ir.tensors import Arrangement, Element, Family, Product, Role

from ..errors import Unsupported
from ..semantics import resolve, types
from ..semantics.entities import Entity, Local, Overloads
from ..semantics.types import Class, Pointer, Type
from ..syntax import tree
from . import calls, conversions, expressions, folding, host_calls, launches, places, unknowns
from .operands import Operand, StringLiteral

if TYPE_CHECKING:
    from .builder import Builder

PREFIX = "__cl_"
_COORDINATES = {"threadIdx": "thread", "blockIdx": "block", "blockDim": "block_dim", "gridDim": "grid_dim"}
_BY_NAME = {each.value: each for kind in (Op, Effect, Coordinate) for each in kind}
_DEVICE_LIBRARY = frozenset({"printf", "memcpy"})
_WORD_ATOMICS = (AtomicOp.ADD, AtomicOp.EXCHANGE, AtomicOp.LOAD, AtomicOp.STORE)  # these also take floats
_ATOMIC_OPERANDS = {AtomicOp.LOAD: 0, AtomicOp.COMPARE_EXCHANGE: 2}  # the others have one
_ELEMENTS = tuple(Element)
_LONGEST_COPY = 1024  # bytes that memcpy moves as one access


def coordinate(b: Builder, node: tree.Member) -> Operand | None:
    """`threadIdx.x` and the like."""
    base, axis = node.base, node.name.text
    if not (isinstance(base, tree.Name) and base.text in _COORDINATES and axis in ("x", "y", "z")):
        return None
    if isinstance(b.scope.find(base.text), Local):
        return None  # host code likes these names for its own variables
    return Operand(types.UNSIGNED, node.span, ir.Where(Coordinate(f"{_COORDINATES[base.text]}_{axis}")))


def variable(b: Builder, name: tree.Name) -> Operand | None:
    if name.text in _COORDINATES:
        axes = [ir.Where(Coordinate(f"{_COORDINATES[name.text]}_{axis}")) for axis in "xyz"]
        maker = "make_uint3" if name.text.endswith("Idx") else f"{PREFIX}make_dim3"
        return calls.call_library(b, maker, [Operand(types.UNSIGNED, name.span, each) for each in axes], name.span)
    return None


def call(b: Builder, node: tree.Call, callee: tree.Name) -> Operand | None:
    """None if the name is no intrinsic."""
    name, span = callee.segments[-1].identifier, node.span
    if name in _DEVICE_LIBRARY and not b.is_host and not _is_defined(resolve.name(callee, b.scope)):
        name = PREFIX + name
    elif not (name.startswith(PREFIX) and (callee.span.spelling or callee.span).source.is_library):
        return None
    name = name.removeprefix(PREFIX)
    if name.startswith("host_"):
        return host_calls.builtin(b, HostOp(name.removeprefix("host_")), expressions.lower_all(b, node.arguments), span)
    builtin = _BY_NAME.get(name)
    if not (builtin or name in _SPECIAL or name.startswith("atomic_")):
        return None
    arguments = [conversions.settled(each) for each in expressions.lower_all(b, node.arguments)]
    if name in _SPECIAL:
        given = [resolve.as_type(each, b.scope) for each in callee.segments[-1].arguments or ()]
        return _SPECIAL[name](b, given, arguments, span)
    if isinstance(builtin, Coordinate):
        return Operand(types.UNSIGNED, span, ir.Where(builtin))
    if isinstance(builtin, Op):
        return _operation(b, builtin, arguments, span)
    if isinstance(builtin, Effect):
        return _effect(b, builtin, arguments, span)
    return _atomic(b, AtomicOp(name.removeprefix("atomic_")), arguments, span)


def _is_defined(found: Entity) -> bool:
    return (
        any(each.declaration.body for each in found.candidates)
        if isinstance(found, Overloads)
        else not types.is_unknown(found)
    )


def _operation(b: Builder, op: Op, arguments: list[Operand], span: Span) -> Operand:
    common = types.common_arithmetic(arguments[0].type, arguments[-1].type)
    wide = types.FLOAT if common in (types.HALF, types.BFLOAT) else common
    if wide.scalar not in SIGNATURES[op][1] or any(isinstance(each.type, (Pointer, types.Array)) for each in arguments):
        raise Unsupported(f"{op.value} of a '{arguments[0].type}'", span)
    value = folding.apply(op, *(conversions.scalar_value(b, each, wide) for each in arguments))
    return (
        Operand(types.BOOL, span, value)
        if op in COMPARISONS
        else Operand(common, span, folding.convert(value, common.scalar))
    )


def _effect(b: Builder, effect: Effect, arguments: list[Operand], span: Span) -> Operand:
    if effect is Effect.ASSERT:
        values = [conversions.condition(b, arguments[0]) if len(arguments) == 1 else folding.TRUE]
        if isinstance(values[0], ir.Const) and values[0].value:
            return Operand(types.VOID, span)
    else:
        values = [places.load(b, each) for each in arguments]
    if len(values) > len(EFFECTS[effect][0]):
        b.emit(ir.Intrinsic(None, effect, tuple(values[:-1]), span, Scope(_constant(b, arguments[-1]))))
        return Operand(types.VOID, span)
    if effect is Effect.ASYNC_COPY and not isinstance(values[2], ir.Const):
        raise Unsupported("an asynchronous copy whose size is not a constant", span)
    result = b.effect(effect, span, *values)
    if result is folding.NULL:
        return Operand(types.VOID, span)
    return Operand(arguments[1].type.plain if effect is Effect.SHUFFLE else types.OF_SCALAR[result.type], span, result)


def _atomic(b: Builder, op: AtomicOp, arguments: list[Operand], span: Span) -> Operand:
    type = expressions.dereference(b, arguments[0], span).type.plain
    scalar = types.scalar_of(type)
    if scalar is None or scalar.size < 2 or (scalar.is_float and op not in _WORD_ATOMICS):
        raise Unsupported(f"this atomic operation on a '{type}'", span)
    held = Scalar.U64 if scalar is Scalar.PTR else scalar
    end = 1 + _ATOMIC_OPERANDS.get(op, 1)
    operands = tuple(folding.convert(conversions.scalar_value(b, each, type), held) for each in arguments[1:end])
    scope = Scope(_constant(b, arguments[end])) if arguments[end:] else Scope.DEVICE
    result = None if op is AtomicOp.STORE else b.variable(Leaf(held))
    b.emit(ir.Atomic(result, op, held, conversions.scalar_value(b, arguments[0], types.NULL), operands, span, scope))
    return Operand(type, span, folding.convert(ir.Get(held, result), scalar)) if result else Operand(types.VOID, span)


def _bit_cast(b: Builder, given: list[Type], arguments: list[Operand], span: Span) -> Operand:
    """`__cl_bits<T>(x)`: the same bits as another scalar type."""
    return Operand(
        given[0], span, folding.bitcast(places.load(b, arguments[0]), types.scalar_of(given[0]) or Scalar.U64)
    )


def _data(b: Builder, given: list[Type], arguments: list[Operand], span: Span) -> Operand:
    """`__cl_data<T>("what", inputs...)`: a value that can be anything, and depends on the inputs alone."""
    assert isinstance(arguments[0], StringLiteral)
    type, what = given[0].plain, arguments[0].text
    inputs = [places.load(b, each) for each in arguments[1:]]
    if scalar := types.scalar_of(type):
        return Operand(type, span, unknowns.value(what, span, inputs, scalar, is_data=True))
    key = b.saved(unknowns.value(what, span, inputs).key, span)
    result = b.temporary(type, span)
    for _, offset, leaf in parts(types.shape_of(type)):
        value = unknowns.value(what, span, [key, folding.integer(offset)], leaf.scalar, is_data=True)
        b.emit(ir.Store(folding.offset(places.address_of(b, result), offset), value, span))
    return result


def _unknown(b: Builder, given: list[Type], arguments: list[Operand], span: Span) -> Operand:
    """`__cl_unknown<T>("what")`: a value that has no model, such as one that the host only learns when it runs."""
    assert isinstance(arguments[0], StringLiteral)
    return unknowns.of_type(b, given[0].plain, arguments[0].text, span)


def _assuming(b: Builder, given: list[Type], arguments: list[Operand], span: Span) -> Operand:
    """`__cl_assuming("what")`: all that is found through the enclosing function rests on this."""
    assert isinstance(arguments[0], StringLiteral)
    b.assume(arguments[0].text)
    return Operand(types.VOID, span)


def _product(b: Builder, given: list[Type], arguments: list[Operand], span: Span) -> Operand:
    """`__cl_product(m, n, k, a, b, c, d, saturates, xors, four fragments)`, with types as places in `Element`."""
    m, n, k, *elements, saturates, xors = (_constant(b, each) for each in arguments[:9])
    a, other, c, d = (_ELEMENTS[each] for each in elements)
    form = Product(Family.WMMA, m, n, k, a, other, c, d, bool(saturates), bool(xors))
    fragments = tuple(conversions.scalar_value(b, each, types.NULL) for each in arguments[9:])
    b.emit(ir.Intrinsic(None, Effect.MATRIX_PRODUCT, fragments, span, form=form))
    return Operand(types.VOID, span)


def _arrange(b: Builder, given: list[Type], arguments: list[Operand], span: Span) -> Operand:
    """`__cl_arrange(fragment, ...)`, and then the fields of an `Arrangement`."""
    role, m, n, k, element, by_rows, piece, size, is_store = (_constant(b, each) for each in arguments[1:])
    form = Arrangement(list(Role)[role], m, n, k, _ELEMENTS[element], bool(by_rows), piece, size, bool(is_store))
    fragment = conversions.scalar_value(b, arguments[0], types.NULL)
    b.emit(ir.Intrinsic(None, Effect.MATRIX_ARRANGE, (fragment,), span, form=form))
    return Operand(types.VOID, span)


def _constant(b: Builder, argument: Operand) -> int:
    value = places.load(b, argument)
    if not isinstance(value, ir.Const):
        raise Unsupported("a scope or a matrix's shape that is not a constant", argument.span)
    return int(value.value)


def _exchange(b: Builder, given: list[Type], arguments: list[Operand], span: Span) -> Operand:
    """`__cl_exchange(mask, value, lane)`: a shuffle of a value of any type. A class goes a scalar at a time."""
    mask, value, lane = arguments
    if not isinstance(value.type, Class):
        shuffled = b.effect(Effect.SHUFFLE, span, *(places.load(b, each) for each in arguments))
        return Operand(types.decayed(value.type), span, shuffled)
    members, source = (b.reusable(places.load(b, each), span) for each in (mask, lane))
    address, result = b.reusable(places.address_of(b, value), span), b.temporary(value.type.plain, span)
    for _, offset, leaf in parts(types.shape_of(value.type)):
        shuffled = b.effect(
            Effect.SHUFFLE, span, members, ir.Load(leaf.scalar, folding.offset(address, offset), span), source
        )
        b.emit(ir.Store(folding.offset(places.address_of(b, result), offset), shuffled, span))
    return result


def _unsupported(b: Builder, given: list[Type], arguments: list[Operand], span: Span) -> Operand:
    """`__cl_unsupported("what", pointers...)`: something that may synchronise, and that has no model."""
    assert isinstance(arguments[0], StringLiteral)
    pointers = tuple(places.load(b, each) for each in arguments[1:])
    b.emit(ir.Opaque(arguments[0].text, pointers, span, may_synchronize=True, is_call=True))
    return Operand(types.VOID, span)


def _printf(b: Builder, given: list[Type], arguments: list[Operand], span: Span) -> Operand:
    if not arguments or not isinstance(arguments[0], StringLiteral):
        return unknowns.call(b, "printf", arguments, span, types.INT)
    values: list[ir.Expression | str] = []
    for argument in arguments[1:]:
        if isinstance(argument, StringLiteral):
            values.append(argument.text)
        else:
            value = places.load(b, conversions.arithmetic(b, argument))
            wide = Scalar.F64 if value.type.is_float else Scalar.I32 if value.type.size < 4 else value.type
            values.append(folding.convert(value, wide))
    b.emit(ir.Print(arguments[0].text, tuple(values), span))
    return Operand(types.INT, span, folding.integer(len(values)))


def _memcpy(b: Builder, given: list[Type], arguments: list[Operand], span: Span) -> Operand:
    size = places.load(b, arguments[2]) if len(arguments) == 3 else None
    if not (isinstance(size, ir.Const) and 0 < size.value <= _LONGEST_COPY):
        return calls.call_library(b, f"{PREFIX}copy_bytes", arguments, span)
    target, source = (conversions.scalar_value(b, each, types.NULL) for each in arguments[:2])
    target = b.reusable(target, span)
    b.emit(ir.Copy(target, source, _copied_shape(arguments[0].type, arguments[1].type, int(size.value)), span, span))
    return Operand(Pointer(types.VOID), span, target)


def _copied_shape(target: Type, source: Type, size: int) -> Shape:
    """The elements of the less aligned side where they divide the size, since memcpy promises no more."""
    pointers = [each for each in map(types.decayed, (source, target)) if isinstance(each, Pointer)]
    element = min((types.shape_of(each.to) for each in pointers), key=lambda each: each.align, default=Leaf(Scalar.U8))
    if not element.size or size % element.size:
        element = Leaf(Scalar.U8)
    return element if size == element.size else ArrayShape(element, size // element.size)


_SPECIAL: dict[str, Callable[[Builder, list[Type], list[Operand], Span], Operand]] = {
    "bits": _bit_cast,
    "data": _data,
    "exchange": _exchange,
    "unknown": _unknown,
    "assuming": _assuming,
    "product": _product,
    "arrange": _arrange,
    "unsupported": _unsupported,
    "launch": lambda b, given, arguments, span: launches.builtin(b, arguments, span),
    "printf": _printf,
    "memcpy": _memcpy,
}
