"""Writes terms as a programmer would, for messages."""

from __future__ import annotations

from . import algebra
from .term import Kind, Symbol, Term, Value

_INFIX = {Kind.PRODUCT: " * ", Kind.FLOOR_DIV: " / ", Kind.QUOTIENT: " / ", Kind.MOD: " % ", Kind.REMAINDER: " % "}


def text(value: Value, depth: int = 4) -> str:
    """What lies deeper than `depth` is shown as `...`."""
    if not isinstance(value, Term):
        return f"{value:g}" if isinstance(value, float) else str(value)
    if isinstance(value, Symbol):
        return value.name
    if not depth:
        return "..."
    if value.kind is Kind.SUM:
        return _sum(value, depth)
    inner = [_enclosed(each, depth - 1) for each in value.operands]
    if value.kind in _INFIX:
        return _INFIX[value.kind].join(sorted(inner) if value.kind is Kind.PRODUCT else inner)
    if value.kind is Kind.CHOICE:
        return "{} ? {} : {}".format(*inner)
    if value.kind in (Kind.AT_MOST_ZERO, Kind.IS_ZERO):
        return f"{text(value.operands[0], depth)} {'==' if value.kind is Kind.IS_ZERO else '<='} 0"
    if value.kind is Kind.AND:
        return " && ".join(inner)
    name = value.detail[0].value if value.kind is Kind.APPLY else value.kind.name.lower()
    return f"{name}({', '.join(text(each, depth - 1) for each in value.operands)})"


def _enclosed(value: Value, depth: int) -> str:
    is_bare = not isinstance(value, Term) or value.kind in (Kind.SYMBOL, Kind.MIN, Kind.MAX, Kind.APPLY)
    return text(value, depth) if is_bare else f"({text(value, depth)})"


def _sum(value: Term, depth: int) -> str:
    constant, summands = algebra.parts(value)
    pieces = []
    for term, scale in summands.items():
        shown = text(term, depth - 1) if term.kind is Kind.PRODUCT else _enclosed(term, depth - 1)
        pieces.append((scale < 0, shown if abs(scale) == 1 else f"{abs(scale)} * {shown}"))
    pieces = sorted(pieces) + [(constant < 0, str(abs(constant)))] * bool(constant)
    return (
        "".join(f" {'-' if is_negative else '+'} {shown}" for is_negative, shown in pieces).removeprefix(" +").strip()
    )
