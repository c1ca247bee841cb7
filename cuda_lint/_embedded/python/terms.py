"""Numbers and conditions that are only known when the script runs."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from cuda_lint_ir.structs import Struct, field

from ..text import Text

Value: TypeAlias = object  # a Python number, None, a tuple of values, a `Text`, or a class of this file or of `values`
Path: TypeAlias = tuple[Value, ...]  # the conditions that all hold where the evaluator is

_MOST_NODES = 120  # of a term; a larger one is of no use in a launch, and costs time to compare
_MOST_ALTERNATIVES = 32  # of one value; each branch that sets it may double them
_MOST_BITS = 128  # of a constant, so that `9 ** 9 ** 9` ends


class Unknown(Struct, eq=False):
    """Any value at all. Its attributes and items are made when they are first asked for, and stay the same."""

    name: str  # as the Python code spells it
    is_input: bool = False  # a caller that is out of sight chooses it freely
    made_from: Text | None = None  # a CUDA source that it may be an altered copy of
    has_variable: bool = False  # the name is that of a variable
    length: int | None = None  # known once it has been unpacked
    parts: dict[Value, Unknown] = field(default_factory=dict)
    file_name: str = ""  # that was given to the call that made it, which may have turned it into a whole path
    owner: Unknown | None = None  # whose part it is

    def part(self, key: Value, name: str) -> Unknown:
        if key not in self.parts:
            self.parts[key] = Unknown(name, self.is_input, self.made_from, owner=self)
        return self.parts[key]

    def attribute(self, name: str) -> Unknown:
        return self.part(name, f"{self.name}.{name}")

    def item(self, index: int) -> Unknown:
        return self.part(index + self.length if index < 0 and self.length else index, f"{self.name}[{index}]")


class Term(Struct, frozen=True, eq=False, weakref=True):
    """An operation on values, at least one of which is not known. `term` makes each only once, so `is` compares two."""

    op: str  # a key of `OPERATIONS`, or "and", "is" (a comparison of things that are no numbers) or "device"
    operands: tuple[Value, ...]
    nodes: int


class Choice(Struct, frozen=True, eq=False):
    """One of two values, as a condition decides."""

    condition: Value
    then: Value
    otherwise: Value
    alternatives: int
    nodes: int


_TERMS: WeakValueDictionary[tuple[str, tuple[Value, ...]], Term] = WeakValueDictionary()
NUMBER = (int, float, Term, Unknown)
OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": lambda base, power: base**power if abs(power) <= _MOST_BITS else None,
    "<<": lambda value, shift: value << shift if shift <= _MOST_BITS else None,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "not": operator.not_,
    "negative": operator.neg,
    "min": min,
    "max": max,
    "abs": abs,
    "int": int,
    "ceil": math.ceil,
    "floor": math.floor,
    "round": round,
    "sqrt": math.sqrt,
    "log2": math.log2,
    "log": math.log,
    "bit_length": int.bit_length,
}


def is_number(value: Value) -> bool:
    """Whether it may be a number."""
    return all(isinstance(each, NUMBER) for each in alternatives(value))


def is_float(value: Value) -> bool:
    """Whether it surely has a fraction. An unknown counts as a whole number."""
    if isinstance(value, Term):
        keeps = value.op in ("+", "-", "*", "**", "negative", "min", "max", "abs")
        return value.op in ("/", "sqrt", "log", "log2") or (keeps and any(map(is_float, value.operands)))
    if isinstance(value, Choice):
        return is_float(value.then) or is_float(value.otherwise)
    return isinstance(value, float) and not value.is_integer()


def apply(op: str, *operands: Value) -> Value:
    """The result of an operation on numbers."""
    if all(isinstance(each, int | float) for each in operands):
        try:
            result = OPERATIONS[op](*operands)
        except (ArithmeticError, TypeError, ValueError):
            result = None
        is_usable = isinstance(result, float) or (isinstance(result, int) and result.bit_length() <= _MOST_BITS)
        return result if is_usable else Unknown(f"the result of {op}")
    simpler = _simplified(op, *operands)
    return term(op, *operands) if simpler is None else simpler


def term(op: str, *operands: Value) -> Value:
    if made := _TERMS.get((op, operands)):
        return made
    if (nodes := 1 + sum(map(_nodes, operands))) > _MOST_NODES and op != "not":
        return Unknown("a long calculation")
    return _TERMS.setdefault((op, operands), Term(op, operands, nodes))


def _nodes(value: Value) -> int:
    return value.nodes if isinstance(value, Term | Choice) else 1


def _simplified(op: str, a: Value, b: Value = None) -> Value:
    """Brings Python's ways to round a quotient into whole numbers that are not negative, on which C++ agrees."""
    match op, a, b:
        case ("*", 1, _) | ("+", 0, _):
            return b
        case ("*" | "//", _, 1) | ("+" | "-", _, 0):
            return a
        case "negative", Term("negative", (inner,)), _:
            return inner
        case "ceil", Term("/", (top, bottom)), _ if not is_float(top) and not is_float(bottom):
            return divided_up(top, bottom)
        case "int" | "floor", Term("/", (top, bottom)), _ if not is_float(top) and not is_float(bottom):
            return apply("//", top, bottom)
        case "int" | "floor" | "ceil" | "round", _, _ if not is_float(a):
            return a
        case "//", Term("negative", (top,)), _:
            return apply("negative", divided_up(top, b))
        case "//", _, _ if _is_negative(b):
            return apply("negative", divided_up(a, apply("negative", b)))
        case "%", Term("negative", (top,)), _:
            return apply("%", apply("-", b, apply("%", top, b)), b)
        case "**", 2, _:
            return apply("<<", 1, b)
        case "**", _, int(power) if 1 <= power <= 4:
            return product([a] * power)
        case "==" | "<=", _, _ if a is b:
            return True
    return None


def _is_negative(value: Value) -> bool:
    return value < 0 if isinstance(value, int) else isinstance(value, Term) and value.op == "negative"


def divided_up(top: Value, bottom: Value) -> Value:
    return apply("//", apply("+", top, apply("-", bottom, 1)), bottom)


def product(factors: Iterable[Value]) -> Value:
    start: Value = 1
    return reduce(lambda a, b: apply("*", a, b), factors, start)


def negated(condition: Value) -> Value:
    if isinstance(condition, Term) and condition.op == "not":
        return condition.operands[0]
    return not condition if isinstance(condition, bool) else term("not", condition)


def all_of(conditions: Iterable[Value]) -> Value:
    unsure = tuple(dict.fromkeys(each for each in conditions if each is not True))
    if any(each is False for each in unsure):
        return False
    return term("and", *unsure) if unsure[1:] else unsure[0] if unsure else True


def any_of(conditions: Iterable[Value]) -> Value:
    return negated(all_of(map(negated, conditions)))


def conjuncts(condition: Value) -> Path:
    """The conditions that hold if this one does."""
    if isinstance(condition, Term) and condition.op == "and":
        return tuple(part for each in condition.operands for part in conjuncts(each))
    return () if condition is True else (condition,)


def decided(condition: Value, path: Path) -> Value:
    """True or False where the path settles the condition, and else the condition."""
    if isinstance(condition, bool) or not path:
        return condition
    if condition in path:
        return True
    if negated(condition) in path:
        return False
    match condition:
        case Term("not", (inner,)):
            return negated(decided(inner, path))
        case Term("and", operands):
            return all_of(decided(each, path) for each in operands)
        case Term("is" | "==", (subject, constant)) if not isinstance(constant, Term | Unknown | Choice):
            tests = (each.operands for each in path if isinstance(each, Term) and each.op == condition.op)
            if any(one == subject and not isinstance(other, Term | Unknown | Choice) for one, other in tests):
                return False  # it equals another constant
    return condition


def choice(condition: Value, then: Value, otherwise: Value) -> Value:
    if isinstance(condition, bool):
        return then if condition else otherwise
    if then is otherwise or (type(then) is type(otherwise) and then == otherwise):
        return then
    if isinstance(then, tuple) and isinstance(otherwise, tuple) and len(then) == len(otherwise):
        return tuple(choice(condition, *each) for each in zip(then, otherwise, strict=True))
    count = sum(each.alternatives if isinstance(each, Choice) else 1 for each in (then, otherwise))
    if count > _MOST_ALTERNATIVES:
        return Unknown("one of many values")
    return Choice(condition, then, otherwise, count, _nodes(condition) + _nodes(then) + _nodes(otherwise))


def narrowed(value: Value, path: Path) -> Value:
    """The value without the outer alternatives that the path rules out."""
    while isinstance(value, Choice) and isinstance(holds := decided(value.condition, path), bool):
        value = value.then if holds else value.otherwise
    return value


def alternatives(value: Value) -> Iterator[Value]:
    if isinstance(value, Choice):
        yield from alternatives(value.then)
        yield from alternatives(value.otherwise)
    else:
        yield value


def subterms(value: Value) -> Iterator[Value]:
    """The value and all that it is computed from."""
    yield value
    if isinstance(value, Choice):
        value = value.condition, value.then, value.otherwise
    elif isinstance(value, Term) and value.op != "is":
        value = value.operands
    for each in value if isinstance(value, tuple) else ():
        yield from subterms(each)


def unknowns(*values: Value) -> list[Unknown]:
    return list(dict.fromkeys(each for each in subterms(values) if isinstance(each, Unknown)))
