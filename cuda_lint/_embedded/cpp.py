"""Spells Python's names, strings and terms in C++."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable

from cuda_lint_grammar.syntax import keywords

from .python import terms
from .python.terms import Choice, Term, Unknown, Value

_FORMS = {
    "negative": "(-{0})",
    "not": "(!{0})",
    "min": "({0} < {1} ? {0} : {1})",
    "max": "({0} < {1} ? {1} : {0})",
    "abs": "({0} < 0 ? -{0} : {0})",
    "/": "((double){0} / {1})",
    "//": "({0} / {1})",
    "**": "pow({0}, {1})",
    "int": "((long){0})",
    "ceil": "((long)ceil({0}))",
    "floor": "((long)floor({0}))",
    "round": "((long)rint({0}))",
    "sqrt": "sqrt((double){0})",
    "log": "log((double){0})",
    "log2": "log2((double){0})",
    "bit_length": "(64 - __builtin_clzll({0}))",
}
_LONGEST = 4000  # characters of one expression; `min` and `max` repeat their operands


def identifier(name: str) -> str:
    """`x_shape_0` for `x.shape[0]`."""
    word = re.sub(r"[^A-Za-z0-9]+", "_", name.removeprefix("self.")).strip("_") or "value"
    return f"_{word}" if word[0].isdigit() else word


def fresh(word: str, taken: set[str]) -> str:
    """The word, or one like it that is not yet taken. It is taken from then on."""
    while word in taken or word in keywords.RESERVED:
        word += "_"
    taken.add(word)
    return word


def quoted(text: str) -> str:
    return json.dumps(text.replace("\\", "/").replace('"', "'"), ensure_ascii=False)


def expression(value: Value, spell: Callable[[Unknown], str], other: Callable[[Value], str] | None = None) -> str:
    """A number or a condition. `spell` gives an unknown's name, and `other` that of what is no arithmetic."""

    def spelled(part: Value) -> str:
        match part:
            case bool():
                return str(int(part))
            case int() | float() if math.isfinite(part) and abs(part) < 1 << 63:
                number = part if terms.is_float(part) else int(part)
                return f"({number})" if number < 0 else str(number)
            case Unknown():
                return spell(part)
            case Choice():
                text = f"({spelled(part.condition)} ? {spelled(part.then)} : {spelled(part.otherwise)})"
            case Term("and", operands):
                text = f"({' && '.join(map(spelled, operands))})"
            case Term("//", operands) if any(map(terms.is_float, operands)):
                text = spelled(terms.term("floor", terms.term("/", *operands)))
            case Term(op, operands) if op in terms.OPERATIONS:
                text = _FORMS.get(op, f"({{0}} {op} {{1}})").format(*map(spelled, operands))
            case _:
                text = ""
        if text and len(text) <= _LONGEST:
            return text
        return other(part) if other else spell(Unknown("value"))

    return spelled(value)
