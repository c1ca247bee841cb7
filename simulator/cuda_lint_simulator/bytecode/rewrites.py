"""Says some operations again in simpler IR."""

from __future__ import annotations

from collections.abc import Callable

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, Member, RecordShape, Shape
from cuda_lint_ir.source import Span

_MOST_SELECTS = 4  # that may stand in for one branch; every lane computes them all
_U32, _U64 = Scalar.U32, Scalar.U64


def plain_assignments(node: ir.If) -> list[ir.Set]:
    """The statements of both arms, if they only give a few registers values that need no memory."""
    everything = [*node.then, *node.otherwise]
    sets = [each for each in everything if isinstance(each, ir.Set) and not each.variable.in_memory]
    if len(sets) != len(everything) or len(sets) > _MOST_SELECTS or any(each.value.type is Scalar.PTR for each in sets):
        return []
    is_plain = all(
        type(each) in (ir.Const, ir.Apply) or (type(each) is ir.Get and not each.variable.in_memory)
        for each in walk.expressions(each.value for each in sets)
    )
    return sets if is_plain else []


def split_copy(copy: ir.Copy) -> list[ir.Statement]:
    """A copy that is too large for registers, as copies of its elements or members."""
    statements: list[ir.Statement] = []
    target, source = kept(copy.target, statements, copy.span), kept(copy.source, statements, copy.span)

    def piece(shape: Shape, index: ir.Expression, scale: int) -> ir.Copy:
        places = ir.Index(target, index, scale), ir.Index(source, index, scale)
        return ir.Copy(*places, shape, copy.span, copy.source_span, copy.volatile)

    if isinstance(copy.shape, ArrayShape):
        element, length = copy.shape.element, ir.Const(_U32, copy.shape.length)
        return statements + _repeat(length, lambda index: [piece(element, index, element.size)], copy.span)
    assert isinstance(copy.shape, RecordShape)
    covered = 0
    for member in sorted(copy.shape.members, key=lambda member: (member.offset, -member.shape.size)):
        if member.offset >= covered:
            statements.append(piece(member.shape, ir.Const(_U32, member.offset), 1))
            covered = member.offset + member.shape.size
    return statements


def async_copy(node: ir.Intrinsic, known_size: int | None) -> list[ir.Statement]:
    """The loads and stores of an asynchronous copy."""
    statements: list[ir.Statement] = []
    span = node.span
    target, source, size, readable = (kept(argument, statements, span) for argument in node.arguments)

    def copy_byte(index: ir.Expression) -> list[ir.Statement]:
        place = ir.Index(target, index, 1)
        copied = ir.Store(place, ir.Load(Scalar.U8, ir.Index(source, index, 1), span), span)
        return [ir.If(_test(Op.LT, index, readable), [copied], [ir.Store(place, ir.Const(Scalar.U8, 0), span)], span)]

    bytewise = _repeat(size, copy_byte, span)
    if not known_size or known_size % 4:
        return statements + bytewise
    words = ArrayShape(Leaf(_U32), known_size // 4)
    shape = RecordShape("", (Member("", 0, words),), known_size, known_size if known_size in (8, 16) else 4)
    zero = ir.Const(_U32, 0)
    zeros = _repeat(ir.Const(_U32, words.length), lambda word: [ir.Store(ir.Index(target, word, 4), zero, span)], span)
    in_part = ir.If(_test(Op.EQ, readable, zero), zeros, bytewise, span)
    whole = ir.Copy(target, source, shape, span, span)
    return [*statements, ir.If(_test(Op.GE, readable, size), [whole], [in_part], span)]


def bit_field_unit(store: ir.Store) -> ir.Load | None:
    """For a write to a bit field, the read of the bits around it, which go back as they were."""
    value, is_masked = store.value, False
    while isinstance(value, ir.Apply) and value.op in (Op.CONVERT, Op.OR, Op.AND):
        is_masked |= value.op is Op.AND and value.type is _U64 and isinstance(value.operands[1], ir.Const)
        value = value.operands[0]
    return value if is_masked and isinstance(value, ir.Load) and value.address is store.address else None


def overflows(op: Op, left: ir.Expression, right: ir.Expression, result: ir.Expression) -> ir.Expression:
    """Whether the exact value of an integer sum, difference, product or left shift is not its wrapped `result`."""
    scalar = result.type
    zero = ir.Const(scalar, 0)

    def apply(op: Op, *operands: ir.Expression) -> ir.Expression:
        return ir.Apply(scalar, op, operands)

    if op is Op.SHL:
        return _test(Op.NE, apply(Op.SHR, result, right), left)
    if op is Op.MUL:
        sign = apply(Op.SHR, result, ir.Const(scalar, 8 * scalar.size - 1)) if scalar.is_signed else zero
        return _test(Op.NE, apply(Op.MUL_HIGH, left, right), sign)
    if not scalar.is_signed:
        return _test(Op.LT, result, left) if op is Op.ADD else _test(Op.LT, left, right)
    other = apply(Op.XOR, right, result if op is Op.ADD else left)
    return _test(Op.LT, apply(Op.AND, apply(Op.XOR, left, result), other), zero)


def is_no_multiple(value: ir.Expression, multiple: int) -> ir.Expression:
    """Of a power of two."""
    bits = ir.Apply(_U64, Op.CONVERT, (value,))
    return _test(Op.NE, ir.Apply(_U64, Op.AND, (bits, ir.Const(_U64, multiple - 1))), ir.Const(_U64, 0))


def _test(op: Op, left: ir.Expression, right: ir.Expression) -> ir.Expression:
    return ir.Apply(Scalar.BOOL, op, (left, right))


def kept(value: ir.Expression, statements: list[ir.Statement], span: Span) -> ir.Expression:
    variable = ir.Variable("", Leaf(value.type), -1)
    statements.append(ir.Set(variable, value, span))
    return ir.Get(value.type, variable)


def _repeat(
    count: ir.Expression, body: Callable[[ir.Expression], list[ir.Statement]], span: Span
) -> list[ir.Statement]:
    counter = ir.Variable("", Leaf(_U32), -1)
    index = ir.Get(_U32, counter)
    step = ir.Set(counter, ir.Apply(_U32, Op.ADD, (index, ir.Const(_U32, 1))), span)
    loop = ir.Loop(ir.Label(), [], _test(Op.LT, index, count), body(index), [step], span)
    return [ir.Set(counter, ir.Const(_U32, 0), span), loop]
