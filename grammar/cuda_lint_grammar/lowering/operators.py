"""Lowers operators, built-in and overloaded."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import COMPARISONS, Effect, Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from ..errors import Unsupported, excerpt
from ..guesses import misfits
from ..guesses.misfits import Need
from ..guesses.names import Spelling, is_macro
from ..preprocess.operators import ASSIGNMENTS
from ..semantics import layouts, lookup, overloading, resolve, types
from ..semantics.types import BOOL, Arithmetic, Array, Class, Enumeration, Pointer, Type, Void
from ..syntax import tree
from . import (
    calls,
    comparisons,
    conditionals,
    constants,
    conversions,
    expressions,
    folding,
    member_pointers,
    objects,
    places,
    unknowns,
)
from .operands import FunctionSet, Operand, StringLiteral

if TYPE_CHECKING:
    from .builder import Builder

_ARITHMETIC = {"+": Op.ADD, "-": Op.SUB, "*": Op.MUL, "/": Op.DIV}
_BITWISE = {"%": Op.REM, "&": Op.AND, "|": Op.OR, "^": Op.XOR, "<<": Op.SHL, ">>": Op.SHR}
_OPS = _ARITHMETIC | _BITWISE | {"==": Op.EQ, "!=": Op.NE, "<": Op.LT, "<=": Op.LE, ">": Op.GT, ">=": Op.GE}
_GROWING = (Op.ADD, Op.SUB, Op.MUL, Op.SHL)
_OVERLOADABLE = (Class, Enumeration)
_NARROW_FLOATS = (Scalar.F16, Scalar.BF16)


def in_order(b: Builder, first: tree.Expression, second: tree.Expression) -> tuple[Operand, Operand]:
    """Lowers two operands from left to right.

    Where the second has effects, such as a barrier, the first is read before them.
    """
    one = expressions.lower(b, first)
    mark = len(b.statements)
    other = expressions.lower(b, second)
    if len(b.statements) > mark and expressions.has_effects(b.statements[mark:]):
        one = _read_before(b, one, mark, keeps_place=isinstance(other.type, Class))
    return one, other


def _read_before(b: Builder, operand: Operand, mark: int, keeps_place: bool) -> Operand:
    if keeps_place or not types.scalar_of(operand.type) or types.is_unknown(operand.type):
        return expressions.as_before(b, operand, mark)
    return Operand(operand.type, operand.span, b.saved(places.load(b, operand), operand.span, mark))


def statement(b: Builder, node: tree.Expression) -> None:
    """Lowers an expression whose value is not used."""
    if isinstance(node, tree.Binary) and node.operator in ASSIGNMENTS:
        _assignment(b, node, is_used=False)
    elif isinstance(node, tree.Binary) and node.operator == "," and "," not in b.scope.unit.overloaded_symbols:
        statement(b, node.left)
        statement(b, node.right)
    elif isinstance(node, (tree.Postfix, tree.Unary)) and node.operator in ("++", "--"):
        step(b, node, is_used=False)
    elif isinstance(node, tree.Name) and is_macro(node.text) and b.scope.find(node.text) is None:
        unknowns.call(b, node.text, [], node.span)  # a macro from a header that is missing
    else:
        conversions.discard(b, expressions.lower(b, node))
        if b.is_host and isinstance(node, tree.Call):
            unknowns.after_macro(b, node)


def place(b: Builder, node: tree.Expression) -> Operand:
    """Lowers an expression whose address may be needed."""
    if isinstance(node, tree.Call) and (found := calls.as_place(b, node)):
        return found
    return (
        conditionals.lower(b, node, as_place=True) if isinstance(node, tree.Conditional) else expressions.lower(b, node)
    )


def binary(b: Builder, node: tree.Binary) -> Operand:
    if node.operator in ASSIGNMENTS:
        return _assignment(b, node, is_used=True)
    if node.operator in (",", "&&", "||"):
        if node.operator == "," and "," not in b.scope.unit.overloaded_symbols:
            statement(b, node.left)
            return expressions.lower(b, node.right)
        return _sequenced(b, node.operator, expressions.lower(b, node.left), node.right, node.span)
    return combine(b, node.operator, *in_order(b, node.left, node.right), node.span)


def _sequenced(b: Builder, symbol: str, first: Operand, node: tree.Expression, span: Span) -> Operand:
    """`,`, `&&` and `||`, which evaluate their left side first. An overloaded one evaluates both."""
    may_overload = _may_overload(first) or symbol == "," or symbol in b.scope.unit.overloaded_symbols
    if may_overload and (_may_overload(first) or symbol == "," or not isinstance(first.value, ir.Const)):
        count = len(b.temporaries)
        with b.into([]) as rest:
            second = expressions.lower(b, node)
        if _may_overload(first, second) and lookup.operator(b.scope, symbol, [first, second]):
            first = expressions.as_before(b, first, len(b.statements))
            _adopt(b, rest, count)
            return combine(b, symbol, first, second, span)
        if symbol == ",":
            conversions.discard(b, first)
            _adopt(b, rest, count)
            return second
        return _logical(b, symbol, conversions.condition(b, first), lambda: second, rest, count, span, first.span)
    left = conversions.condition(b, first)
    return _logical(b, symbol, left, lambda: expressions.lower(b, node), [], len(b.temporaries), span, first.span)


def _adopt(b: Builder, statements: list[ir.Statement], count: int) -> None:
    """Emits statements that were lowered aside. The temporaries past `count` are theirs."""
    b.statements += statements
    for at, each in enumerate(b.temporaries[count:], count):
        b.temporaries[at] = each._replace(statements=b.statements) if each.statements is statements else each


def _logical(
    b: Builder,
    symbol: str,
    left: ir.Expression,
    second: Callable[[], Operand],
    rest: list[ir.Statement],
    count: int,
    span: Span,
    left_span: Span,
) -> Operand:
    """`rest` holds what is lowered of the right side so far, and `count` is the number of temporaries before that."""
    is_and = symbol == "&&"
    if isinstance(left, ir.Const) and bool(left.value) != is_and:
        del b.temporaries[count:]
        return Operand(BOOL, span, left)
    if isinstance(left, ir.Const):
        _adopt(b, rest, count)
        return Operand(BOOL, span, conversions.condition(b, second()))
    with b.into(rest):
        right = conversions.condition(b, second())
    if not rest and isinstance(right, ir.Const) and bool(right.value) != is_and:
        conversions.discard(b, Operand(BOOL, left_span, left))
        return Operand(BOOL, span, right)
    if not rest and len(b.temporaries) == count and folding.is_harmless(right):
        return Operand(BOOL, span, folding.apply(Op.AND if is_and else Op.OR, left, right))
    result = b.variable(Leaf(Scalar.BOOL))
    rest.append(ir.Set(result, right, span))
    settle: list[ir.Statement] = [ir.Set(result, folding.FALSE if is_and else folding.TRUE, span)]
    b.emit(ir.If(left, *((rest, settle) if is_and else (settle, rest)), left_span))
    return Operand(BOOL, span, ir.Get(Scalar.BOOL, result))


def _may_overload(*operands: Operand) -> bool:
    return isinstance(operands[0].type, _OVERLOADABLE) or isinstance(operands[-1].type, _OVERLOADABLE)


def combine(b: Builder, symbol: str, left: Operand, right: Operand, span: Span) -> Operand:
    """Applies an operator to two lowered operands. A binary operator that evaluates both sides."""
    if type(left.type) is Arithmetic and type(right.type) is Arithmetic and symbol in _OPS:
        return _on_numbers(b, symbol, left, right, span)
    if _may_overload(left, right) and (
        result := calls.operator(b, symbol, [left, right], span) or comparisons.rewritten(b, symbol, left, right, span)
    ):
        return result
    if symbol in (".*", "->*"):
        return member_pointers.apply(b, symbol, left, right, span)
    if symbol == "<=>":
        return calls.call_library(b, "__cl_three_way", [left, right], span)
    if (types.is_unknown(left.type) or types.is_unknown(right.type)) and (
        result := _on_unknown(b, symbol, left, right, span)
    ):
        return result
    left, right = conversions.arithmetic(b, left), conversions.arithmetic(b, right)
    if symbol not in _OPS:
        raise Unsupported(f"the operator {symbol}", span)
    if isinstance(left.type, (Pointer, Array)) or isinstance(right.type, (Pointer, Array)):
        return _pointer_arithmetic(b, _OPS[symbol], left, right, span)
    result = _on_numbers(b, symbol, left, right, span)
    if result.type is types.INT:
        result.type = next((each.type for each in (left, right) if types.is_unknown(each.type)), result.type)
    return result


def _on_numbers(b: Builder, symbol: str, left: Operand, right: Operand, span: Span) -> Operand:
    op = _OPS[symbol]
    one, other = left.counting_type, right.counting_type
    common = types.promoted(one) if symbol in ("<<", ">>") else types.common_arithmetic(one, other)
    if common.scalar.is_float and symbol in _BITWISE:
        misfits.note(b.scope, common, Need.INTEGER)
        raise Unsupported(f"the operator {symbol} on a floating-point number", span)
    first, second = conversions.scalar_value(b, left, common), conversions.scalar_value(b, right, common)
    may_overflow = op in _GROWING and common.scalar.is_integer and not span.source.is_library
    written = ir.Arithmetic(span, left.span) if may_overflow else None
    value = folding.apply(op, _widened(first), _widened(second), written=written)
    if op in COMPARISONS:
        return Operand(BOOL, span, value)
    return Operand(common, span, folding.convert(value, common.scalar))


def _on_unknown(b: Builder, symbol: str, left: Operand, right: Operand, span: Span) -> Operand | None:
    """Applies an operator to an operand of unknown type.

    None where the operand of unknown type may as well be a number.
    """
    unknown, other = (left, right) if types.is_unknown(left.type) else (right, left)
    if b.is_host and unknown is left and symbol in ("<<", ">>"):
        if symbol == ">>" and right.is_lvalue and not right.type.cv and Spelling.STREAM.matches(excerpt(left.span)):
            return unknowns.call(b, "operator>>", [right], span)
        if symbol == "<<" and (
            Spelling.STREAM.matches(excerpt(left.span)) or not isinstance(right.type, types.Arithmetic)
        ):
            return unknowns.operand("a stream", span)
    is_pointer = isinstance(other.type, (Pointer, Array))
    is_text = isinstance(other, StringLiteral) or (
        is_pointer and symbol not in ("+", "-") and _OPS.get(symbol) not in COMPARISONS
    )
    if isinstance(other.type, (Class, Void)) or is_text:
        return unknowns.call(b, f"operator{symbol}", [left, right], span, what=unknowns.described(unknown))
    return None


def _widened(value: ir.Expression) -> ir.Expression:
    """A half or a bfloat16 as a float.

    One operation on halves, done in single precision and rounded back, is rounded correctly.
    """
    return folding.convert(value, Scalar.F32) if value.type in _NARROW_FLOATS else value


def _pointer_arithmetic(b: Builder, op: Op, left: Operand, right: Operand, span: Span) -> Operand:
    if op in COMPARISONS:
        values = [conversions.scalar_value(b, each, types.NULL) for each in (left, right)]
        return Operand(BOOL, span, folding.apply(op, *values))
    pointer = types.decayed(left.type)
    if op is Op.SUB and isinstance(pointer, Pointer) and isinstance(right.type, (Pointer, Array)):
        distance = folding.apply(Op.SUB, *(folding.convert(places.load(b, each), Scalar.I64) for each in (left, right)))
        size = folding.integer(types.shape_of(pointer.to).size or 1, Scalar.I64)
        return Operand(types.LONG, span, folding.apply(Op.DIV, distance, size))
    if op is Op.ADD and not isinstance(pointer, Pointer):
        return advanced(b, right, left, span)
    if op not in (Op.ADD, Op.SUB):
        raise Unsupported("this operator on a pointer", span)
    return advanced(b, left, right, span, backwards=op is Op.SUB)


def advanced(b: Builder, pointer: Operand, distance: Operand, span: Span, backwards: bool = False) -> Operand:
    type = types.decayed(pointer.type)
    distance = conversions.arithmetic(b, distance)
    steps = types.promoted(distance.type)
    if not isinstance(type, Pointer) or steps.scalar.is_float or isinstance(distance.type, (Pointer, Array)):
        misfits.note(b.scope, *((distance.type, Need.INTEGER) if isinstance(type, Pointer) else (type, Need.POINTER)))
        raise Unsupported(f"indexing a '{pointer.type}' with a '{distance.type}'", span)
    count = conversions.scalar_value(b, distance, steps)
    if backwards:
        count = folding.apply(Op.NEG, folding.convert(count, Scalar.I64))
    return Operand(type, span, folding.index(places.load(b, pointer), count, types.shape_of(type.to).size))


def _assignment(b: Builder, node: tree.Binary, is_used: bool) -> Operand:
    source = expressions.lower(b, node.right)
    mark = len(b.statements)
    target = place(b, node.left)
    if len(b.statements) > mark and expressions.has_effects(b.statements[mark:]):
        source = _read_before(b, source, mark, keeps_place=False)
    if _may_overload(target, source) and (result := calls.operator(b, node.operator, [target, source], node.span)):
        return result
    if node.operator != "=":
        target = _referred_to(b, target)
    if node.operator != "=" or is_used:
        target = places.pinned(b, target)
    if node.operator != "=":
        source = combine(b, node.operator[:-1], target, source, node.span)
    return assign(b, target, source, is_used)


def _referred_to(b: Builder, proxy: Operand) -> Operand:
    """The place that a proxy object refers to.

    An object with an `operator T&` and no `+=` of its own stands for that T.
    """
    conversion = overloading.conversion_function(proxy, types.INT) if isinstance(proxy.type, Class) else None
    if conversion and isinstance(conversion.result, types.Reference):
        return calls.invoke(b, conversion, proxy, [], proxy.span)
    return proxy


def assign(b: Builder, target: Operand, source: Operand, is_used: bool = False) -> Operand:
    if isinstance(target.type, Class):
        record = target.type.record
        if not (isinstance(source.type, Class) and record in source.type.record.lineage()):
            source = conversions.converted(b, source, target.type)
        elif source.type.record is not record:
            source = places.as_base(source, record.type)
        if target.type.record.assigns_by_code:
            for part, original in objects.paired_members(b, target, source):
                _assign_part(b, part, original)
        else:
            objects.copy(b, target, source)
        return target
    value = conversions.scalar_value(b, source, target.type)
    if is_used and target.address and not target.bits:
        value = b.saved(value, target.span)
        target = Operand(target.type, target.span, value, target.address, is_unaligned=target.is_unaligned)
    places.store(b, target, value)
    return target


def _assign_part(b: Builder, target: Operand, source: Operand) -> None:
    if isinstance(target.type, types.Array) and isinstance(types.innermost(target.type), Class):
        objects.for_each_element(b, [target, source], lambda *pair: _assign_part(b, *pair))
    elif isinstance(target.type, types.Array):
        objects.copy(b, target, source)
    elif not (isinstance(target.type, Class) and calls.operator(b, "=", [target, source], target.span)):
        assign(b, target, source)


def step(b: Builder, node: tree.Postfix | tree.Unary, is_used: bool = True) -> Operand:
    target = places.pinned(b, place(b, node.operand))
    return step_place(b, node.operator, target, node.span, isinstance(node, tree.Postfix), is_used)


def step_place(
    b: Builder, symbol: str, target: Operand, span: Span, is_postfix: bool = False, is_used: bool = False
) -> Operand:
    one = Operand(types.INT, span, folding.integer(1))
    if _may_overload(target) and (result := calls.operator(b, symbol, [target, one][: 1 + is_postfix], span)):
        return result
    target = places.pinned(b, _referred_to(b, target)) if isinstance(target.type, Class) else target
    old = Operand(target.type.plain, span, b.saved(places.load(b, target), span)) if is_postfix and is_used else None
    new = assign(b, target, combine(b, symbol[0], old or target, one, span), is_used and not is_postfix)
    return old or new


def unary(b: Builder, node: tree.Unary) -> Operand:
    symbol, span = node.operator, node.span
    if symbol in ("++", "--"):
        return step(b, node)
    if symbol in ("sizeof", "alignof", "sizeof..."):
        return _measure(b, node)
    if symbol == "noexcept":
        return Operand(BOOL, span, folding.FALSE if constants.may_throw(node.operand, b.scope) else folding.TRUE)
    if symbol in ("throw", "delete"):
        if symbol == "throw":
            b.effect(Effect.TRAP, span)
        elif not b.is_host:
            conversions.discard(b, expressions.lower(b, node.operand))
        return Operand(types.VOID, span)
    name = node.operand if symbol == "&" and isinstance(node.operand, tree.Name) else None
    if (
        name
        and len(name.segments) > 1
        and not name.is_parenthesized
        and (pointer := member_pointers.make(b, resolve.name(name, b.scope), span))
    ):
        return pointer
    operand = place(b, node.operand) if symbol == "&" else expressions.lower(b, node.operand)
    if symbol == "&":
        if _may_overload(operand) and (result := calls.operator(b, "&", [operand], span)):
            return result
        if types.is_unknown(operand.type) and not operand.is_lvalue:
            return operand
        return (
            operand
            if isinstance(operand, FunctionSet)
            else Operand(Pointer(operand.type), span, places.address_of(b, operand))
        )
    return unary_on(b, symbol, operand, span)


def unary_on(b: Builder, symbol: str, operand: Operand, span: Span) -> Operand:
    if _may_overload(operand) and (result := calls.operator(b, symbol, [operand], span)):
        return result
    if symbol == "!":
        return Operand(BOOL, span, folding.apply(Op.NOT, conversions.condition(b, operand)))
    operand = conversions.arithmetic(b, operand)
    if symbol == "*":
        return expressions.dereference(b, operand, span)
    type = types.promoted(operand.counting_type)
    if isinstance(operand.type, (Pointer, Array)) and symbol == "+":
        return Operand(types.decayed(operand.type), span, places.load(b, operand))
    if isinstance(operand.type, (Pointer, Array)) or (symbol == "~" and type.scalar.is_float):
        raise Unsupported(f"the operator {symbol} on a '{operand.type}'", span)
    value = conversions.scalar_value(b, operand, type)
    if symbol != "+":
        value = folding.convert(folding.apply(Op.NEG if symbol == "-" else Op.NOT, _widened(value)), type.scalar)
    return Operand(operand.type if types.is_unknown(operand.type) else type, span, value)


def _measure(b: Builder, node: tree.Unary) -> Operand:
    named = resolve.name(node.operand, b.scope) if isinstance(node.operand, tree.Name) else None
    if (
        node.operator == "sizeof..."
        and isinstance(node.operand, tree.Name)
        and (pack := resolve.pack_named(node.operand.text, b.scope))
    ):
        return Operand(types.SIZE, node.span, folding.integer(len(pack.items), Scalar.U64))
    is_type = isinstance(node.operand, tree.TypeId) or (isinstance(named, Type) and not types.is_unknown(named))
    type = types.dereferenced(
        resolve.as_type(node.operand, b.scope) if is_type else constants.unevaluated(node.operand, b).type
    )
    element = types.innermost(type)
    if node.operator == "sizeof..." or isinstance(element, types.Placeholder):
        return unknowns.operand("the size of a template parameter", node.span)
    is_unsized = isinstance(type, Array) and type.length is None and node.operator == "sizeof"
    if is_unsized or (types.is_unknown(element) and b.is_host):
        return Operand(types.SIZE, node.span, unknowns.value(f"'{excerpt(node.span)}'", node.span, scalar=Scalar.U64))
    if types.is_unknown(element):
        b.assume(f"the type {element.plain} has 4 bytes")
    shape = types.shape_of(type)
    size = (
        shape.size
        if node.operator == "sizeof"
        else max(shape.align, layouts.typedef_alignment(_bare_name(node.operand) if is_type else None, b.scope))
    )
    return Operand(types.SIZE, node.span, folding.integer(size, Scalar.U64))


def _bare_name(written: tree.Expression) -> object:
    return (
        written.specifiers.named if isinstance(written, tree.TypeId) and not written.declarator.derivations else written
    )


def fold(b: Builder, node: tree.Fold) -> Operand:
    """Lowers a fold expression: `(pack op ...)` and its kin."""
    terms = [(side, scope) for side in (node.left, node.right) if side for scope in resolve.pack_scopes(side, b.scope)]
    if not terms and node.operator == ",":
        return Operand(types.VOID, node.span)
    if not terms:
        return Operand(BOOL, node.span, folding.TRUE if node.operator == "&&" else folding.FALSE)
    is_logical = node.operator in ("&&", "||")
    from_right = bool(node.left and resolve.packs_in(node.left, b.scope)) and not is_logical and node.operator != ","
    result = None
    for written, scope in reversed(terms) if from_right else terms:
        with b.within(scope):
            if result is None:
                result = expressions.lower(b, written)
            elif is_logical or node.operator == ",":
                result = _sequenced(b, node.operator, result, written, node.span)
            else:
                mark = len(b.statements)
                term = expressions.lower(b, written)
                result = expressions.as_before(b, result, mark) if len(b.statements) > mark else result
                result = combine(b, node.operator, *((term, result) if from_right else (result, term)), node.span)
    assert result
    return result
