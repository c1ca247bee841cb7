"""Python's operators, on any values."""

from __future__ import annotations

import ast

from ..text import Text
from . import arrays, expressions, formatting, members, terms
from .machine import Machine
from .terms import Choice, Term, Unknown, Value
from .values import ABSENT, Array, Dict, DType, External, File, List

_SIGNS: dict[type[ast.operator], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
}
_LONGEST_REPETITION = 4096  # items or characters


def binary(m: Machine, op: ast.operator, a: Value, b: Value, left: ast.expr, right: ast.expr) -> Value:
    sign = _SIGNS.get(type(op), "")
    carries_source = any(isinstance(each, Unknown) and each.made_from for each in (a, b))
    if sign and terms.is_number(a) and terms.is_number(b) and not carries_source:
        return terms.apply(sign, a, b)
    if sign == "+" and (
        carries_source or any(isinstance(each, Text) for one in (a, b) for each in terms.alternatives(one))
    ):
        return _operand_text(m, a, left) + _operand_text(m, b, right)
    if sign == "%" and isinstance(a, Text):
        return formatting.percent(m, a, b)
    if isinstance(a, Choice) or isinstance(b, Choice):
        return m.for_each(a, lambda one: m.for_each(b, lambda other: binary(m, op, one, other, left, right)))
    result = _on_objects(m, sign, a, b)
    return m.unknown(left, m.escape((a, b))) if result is ABSENT else result


def _operand_text(m: Machine, value: Value, node: ast.expr) -> Text:
    text = formatting.formatted(value)
    return text if isinstance(node, ast.Constant | ast.JoinedStr | ast.BinOp) else text.standing_at(m.span(node))


def _on_objects(m: Machine, sign: str, a: Value, b: Value) -> Value:
    match sign, a, b:
        case "+", tuple(), tuple():
            return (*a, *b)
        case "+", List() | tuple(), _:
            whole = List([], m.path)
            members.extend(m, whole, a)
            members.extend(m, whole, b)
            return whole
        case "*", int(), Text() | tuple() | List():
            return _on_objects(m, sign, b, a)
        case "*", Text() as text, int(times) if len(text.string) * times <= _LONGEST_REPETITION:
            return Text.joined([text] * times)
        case "*", tuple() | List(), int(times) if (items := members.items(a)) is not None:
            if len(items) * times <= _LONGEST_REPETITION:
                return tuple(items) * times if isinstance(a, tuple) else List(list(items) * times, m.path)
        case "|", Dict(), _:
            merged = Dict({}, m.path)
            members.update(m, merged, a)
            members.update(m, merged, b)
            return merged
        case ("/", File(), _) | ("/", Unknown() | Term(), Text()):
            return File(formatting.formatted(a) + Text.made("/") + formatting.formatted(b))
        case (_, Array(), _) | (_, _, Array()):
            return arrays.combined(sign, a, b)
    return ABSENT


def unary(m: Machine, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return terms.negated(expressions.condition(m, node.operand))
    operand = expressions.evaluate(m, node.operand)
    if isinstance(node.op, ast.UAdd):
        return operand
    if not terms.is_number(operand):
        return m.unknown(node)
    negative = terms.apply("negative", operand)
    return negative if isinstance(node.op, ast.USub) else terms.apply("-", negative, 1)


def truth(value: Value) -> Value:
    """Whether a value counts as true: a bool, or a term."""
    match value:
        case Choice():
            return _either(value.condition, truth(value.then), truth(value.otherwise))
        case Term() | Unknown():
            return value
        case None | int() | float() | tuple():
            return bool(value)
        case Text():
            return bool(value.string) if value.is_known or len(value.string) > len(value.holes) else Unknown("a string")
        case List() | Dict():
            known, is_complete = members.some_items(value)
            is_filled = any(ABSENT not in terms.alternatives(each) for each in known)
            return is_filled or (bool(known or not is_complete) and Unknown("a collection"))
        case External() | Array():
            return terms.term("is", value, True)
    return True


def _either(condition: Value, then: Value, otherwise: Value) -> Value:
    if then is otherwise:
        return then
    return terms.any_of((terms.all_of((condition, then)), terms.all_of((terms.negated(condition), otherwise))))


def compare(m: Machine, op: ast.cmpop, a: Value, b: Value, node: ast.expr) -> Value:
    match op:
        case ast.Eq() | ast.Is():
            return equal(a, b)
        case ast.NotEq() | ast.IsNot():
            return terms.negated(equal(a, b))
        case ast.In():
            return _contains(m, b, a, node)
        case ast.NotIn():
            return terms.negated(_contains(m, b, a, node))
    if not (terms.is_number(a) and terms.is_number(b)):
        return m.unknown(node)
    operands = (a, b) if isinstance(op, ast.Lt | ast.LtE) else (b, a)
    return terms.apply("<" if isinstance(op, ast.Lt | ast.Gt) else "<=", *operands)


def equal(a: Value, b: Value) -> Value:
    if a is b or (type(a) is type(b) and a == b):
        return True
    if terms.is_number(a) and terms.is_number(b):
        return terms.apply("==", *((b, a) if isinstance(a, int | float) else (a, b)))
    for one, other in (a, b), (b, a):
        if isinstance(one, Choice):
            return _either(one.condition, equal(one.then, other), equal(one.otherwise, other))
        if isinstance(one, DType) and isinstance(named := arrays.dtype(other), DType):
            return one == named
    if isinstance(a, tuple | List) and isinstance(b, tuple | List):
        own, others = members.items(a), members.items(b)
        if own is not None and others is not None:
            return len(own) == len(others) and terms.all_of(map(equal, own, others))
    for one, other in (a, b), (b, a):
        if isinstance(one, Unknown) or (other is not None and _is_unsure(one)):
            return terms.term("is", one, other)
    return False


def _is_unsure(value: Value) -> bool:
    """Whether it may equal a value that looks different."""
    return isinstance(value, Term | External | Array | List | Dict) or (isinstance(value, Text) and not value.is_known)


def _contains(m: Machine, container: Value, item: Value, node: ast.expr) -> Value:
    if isinstance(container, Text) and isinstance(item, Text) and item.is_known:
        return item.string in container.string or (not container.is_known and m.unknown(node))
    if isinstance(container, Choice):
        then, otherwise = (_contains(m, each, item, node) for each in (container.then, container.otherwise))
        return _either(container.condition, then, otherwise)
    known, is_complete = members.some_items(container)
    found = terms.any_of(equal(item, each) for each in known)
    return found if is_complete or found is True else terms.term("is", (item, "in", container), True)
