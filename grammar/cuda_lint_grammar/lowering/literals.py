"""Lowers numbers, characters and strings."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.meanings import fold
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import replace

from ..errors import Unsupported
from ..preprocess import literals
from ..semantics import types
from ..semantics.entities import Constant, Overloads
from ..semantics.types import CONST, Array, Pointer, Type
from ..syntax import tree
from ..syntax.declarations import CONSTRUCTOR, DESTRUCTOR
from . import calls, folding, unknowns
from .operands import FunctionSet, Operand, StringLiteral

if TYPE_CHECKING:
    from .builder import Builder

_ELEMENTS = {"L": types.WIDE_CHARS["wchar_t"], "u": types.WIDE_CHARS["char16_t"], "U": types.WIDE_CHARS["char32_t"]}


def lower(b: Builder, node: tree.Literal) -> Operand:
    text, span = node.text, node.span
    if number := _number(text, span):
        return number
    if text in ("true", "false"):
        return Operand(types.BOOL, span, folding.TRUE if text == "true" else folding.FALSE)
    if text == "nullptr":
        return Operand(types.NULL, span, folding.NULL)
    if text == "this" and b.this:
        return Operand(Pointer(b.this.type), span, b.this.address)
    if text == "this" and b.is_host:  # a macro from a missing header made the function a method
        return unknowns.operand("'this'", span)
    if text.endswith("'"):
        return _character(text, span)
    number_text, is_suffixed, suffix = text.partition("_")
    operators_found = b.scope.find(f'operator""_{suffix}') if is_suffixed else None
    if isinstance(operators_found, Overloads):
        if not any(each.parameter_runs for each in operators_found.candidates):  # a template over its characters
            characters = tuple(Constant(types.CHAR, ord(each)) for each in number_text)
            return calls.call_value(b, FunctionSet(replace(operators_found, arguments=characters), span), [], span)
        argument = lower(b, tree.Literal(number_text + "ull" * bool(literals.integer(number_text)), span))
        return calls.call_value(b, FunctionSet(operators_found, span), [argument], span)
    raise Unsupported(f"the literal {text[:40]}", span)


@lru_cache(maxsize=4096)
def _integer(text: str) -> tuple[Type, ir.Const] | None:
    number = literals.integer(text)
    if number is None:
        return None
    type = _integer_type(*number, is_decimal=text[0] != "0")
    return type, folding.integer(number[0], type.scalar)


def _integer_type(value: int, suffix: str, is_decimal: bool) -> types.Arithmetic:
    ladder = [(types.INT, types.UNSIGNED), (types.LONG, types.SIZE), (types.LONG_LONG, types.UNSIGNED_LONG_LONG)]
    for signed, unsigned in ladder[suffix.count("l") :]:
        if "u" not in suffix and signed.scalar.wrap(value) == value:
            return signed
        if ("u" in suffix or not is_decimal) and unsigned.scalar.wrap(value) == value:
            return unsigned
    return types.UNSIGNED_LONG_LONG


def table(node: tree.Numbers) -> Iterator[Operand]:
    for text in node.texts:
        number = _number(text.removeprefix("-"), node.span)
        if number is None or number.value is None:
            raise Unsupported(f"the literal {text[:40]}", node.span)
        yield Operand(number.type, node.span, folding.apply(Op.NEG, number.value)) if text[0] == "-" else number


@lru_cache(maxsize=4)  # a header's table is the same in every unit
def cells(node: tree.Numbers, scalar: Scalar) -> dict[int, ir.Literal]:
    """The contents of an array that the numbers initialise, by byte offset."""
    values = (folding.convert(each.value, scalar) for each in table(node) if each.value)
    return {at * scalar.size: each for at, each in enumerate(values) if isinstance(each, ir.Const)}


def _number(text: str, span: Span) -> Operand | None:
    if integer := _integer(text):
        return Operand(integer[0], span, integer[1])
    if (real := literals.floating(text)) is None:
        return None
    if real[1] == "f":
        return Operand(types.FLOAT, span, ir.Const(Scalar.F32, fold(Op.CONVERT, Scalar.F64, Scalar.F32, real[0])))
    return Operand(types.DOUBLE, span, ir.Const(Scalar.F64, real[0]))


def _character(text: str, span: Span) -> Operand:
    type = _ELEMENTS.get(literals.prefix(text), types.CHAR)
    codes = literals.code_units(text, type.scalar.size)[-4:]
    if type is types.CHAR and len(codes) > 1:
        return Operand(types.INT, span, folding.integer(int.from_bytes(bytes(each & 0xFF for each in codes))))
    return Operand(type, span, folding.integer(codes[-1] if codes else 0, type.scalar))


def string(b: Builder, node: tree.String) -> Operand:
    prefixes = (each for each in map(literals.prefix, node.pieces) if each in _ELEMENTS)
    element = _ELEMENTS.get(next(prefixes, ""), types.CHAR)
    scalar = element.scalar
    units = [unit for each in node.pieces for unit in literals.code_units(each, scalar.size)]
    type = Array(element.qualified(CONST), len(units) + 1)

    def contents() -> dict[int, ir.Literal]:
        return {at * scalar.size: folding.integer(unit, scalar) for at, unit in enumerate(units)}

    storage = ir.Global(
        "string", ir.Space.CONSTANT, types.shape_of(type), node.span, is_const=True, initialize=contents
    )
    return StringLiteral(node.value, type, node.span, ir.AddressOf(storage))


def function_name(b: Builder, span: Span) -> Operand:
    """`__func__`."""
    function = b.instance or next(reversed(b.scope.unit.being_lowered), None)
    name = function.declaration.name if function else ""
    if function and function.overload.record and name in (CONSTRUCTOR, DESTRUCTOR):
        name = "~" * (name == DESTRUCTOR) + function.overload.record.declaration.name
    return string(b, tree.String(name, span, (f'R"({name})"',)))
