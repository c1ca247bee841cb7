"""Python's ways to put values into a string. A value that is not known leaves a hole."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from itertools import count

from cuda_lint_ir.structs import replace

from ..text import Text
from . import expressions, members, terms
from .machine import Machine
from .terms import Choice, Path, Unknown, Value
from .values import ABSENT, Dict, DType, External, File, Scope

_PERCENT = re.compile(r"%(?:\((?P<key>[^)]*)\))?(?P<spec>[-+ #0]*\d{0,2}(?:\.\d{1,2})?[hlL]?[a-zA-Z%])")
_BRACES = re.compile(r"\{\{|\}\}|\{(?P<key>\w*)(?P<members>[^{}!:]*)(?:![rsa])?(?::(?P<spec>[^{}]*))?\}")

Lookup = Callable[[str], Value]


def formatted(value: Value, spec: str = "") -> Text:
    """The value as `format` gives it."""
    match value:
        case Text():
            return value
        case File():
            return value.path
        case DType():
            return Text.made(value.name)
        case Unknown(made_from=Text() as source):
            return source.assuming(f"{value.name} is the source as it is written")
        case None | int() | float():
            try:
                return Text.made(format(value, "" if re.search(r"\d{3}", spec) else spec))
            except (TypeError, ValueError):
                return Text.made(str(value))
    return Text.hole(value if isinstance(value, Choice) or terms.is_number(value) else Unknown("value"), None)


def settled(text: Text, path: Path, prefers_then: bool = True) -> Text:
    """The text with one alternative picked for each `Choice` in it. The picks are added to its conditions."""
    picks = list(text.conditions)

    def pick(value: Value) -> Value:
        while isinstance(value := terms.narrowed(value, (*path, *picks)), Choice):
            picks.extend(terms.conjuncts(value.condition if prefers_then else terms.negated(value.condition)))
            value = value.then if prefers_then else value.otherwise
        return value

    def resolved(part: Text) -> Text:
        chosen = [(each, pick(each.hole)) for each in part.holes if isinstance(each.hole, Choice)]
        texts = ((at, resolved(formatted(value)) if value is not ABSENT else Text.made("")) for at, value in chosen)
        return part.spliced((at.start, at.start + 1, new.standing_at(at.origin)) for at, new in texts)

    whole = resolved(text)
    return replace(whole, conditions=tuple(dict.fromkeys((*whole.conditions, *picks))))


def with_code_settled(m: Machine, text: Text) -> Text:
    """The text as a template. Alternatives that are code are picked now, as they may hold placeholders."""
    arms = (arm for each in text.holes for arm in terms.alternatives(each.hole))
    return settled(text, m.path) if any(isinstance(each, Text) and len(each.string) > 24 for each in arms) else text


def lookup_in(m: Machine, table: Value, keywords: dict[str, Value] | None = None) -> Lookup:
    """Finds values by name in keyword arguments, and then in a mapping. A name that is in neither is unknown."""
    missing = table if isinstance(table, Unknown) else Unknown("")

    def find(name: str) -> Value:
        if keywords and name in keywords:
            return keywords[name]
        found = m.for_each(
            table, lambda each: each.entries.get(Text.made(name), ABSENT) if isinstance(each, Dict) else ABSENT
        )
        return missing.part(Text.made(name), name) if found is ABSENT else found

    return find


def percent(m: Machine, template: Text, values: Value) -> Text:
    named, numbers = lookup_in(m, values), count()
    template = with_code_settled(m, template)
    needed = sum(each["spec"] != "%" for each in _PERCENT.finditer(template.string))
    given = values if isinstance(values, tuple) else (values,) if needed == 1 else members.items(values) or ()

    def filled(found: re.Match[str]) -> Text:
        if found["spec"] == "%":
            return Text.made("%")
        at = next(numbers)
        value = named(found["key"]) if found["key"] else given[at] if at < len(given) else Unknown("value")
        try:
            return Text.made(f"%{found['spec']}" % value) if isinstance(value, int | float) else formatted(value)
        except (TypeError, ValueError, OverflowError):
            return formatted(value)

    return template.substituted(_PERCENT, filled)


def braces(m: Machine, template: Text, positional: list[Value], named: Lookup) -> Text:
    """The result of `str.format`."""
    numbers = count()

    def filled(found: re.Match[str]) -> Text:
        if found[0] in ("{{", "}}"):
            return Text.made(found[0][0])
        key = found["key"] or str(next(numbers))
        is_given = key.isdecimal() and int(key) < len(positional)
        value = positional[int(key)] if is_given else named(key if key.isidentifier() else f"value{key}")
        if found["members"]:
            code = "it" + re.sub(r"\[([A-Za-z_]\w*)\]", r"['\1']", found["members"])
            value = evaluated(m, code, lambda _: value, name=key + found["members"])
        return formatted(value, found["spec"] or "")

    return with_code_settled(m, template).substituted(_BRACES, filled)


def evaluated(m: Machine, code: str, named: Lookup, name: str) -> Value:
    """The value of an expression in a template, which reads much like Python."""
    try:
        tree = ast.parse(code, mode="eval").body
    except (SyntaxError, ValueError):
        return Unknown(name)
    variables = {each.id: named(each.id) for each in ast.walk(tree) if isinstance(each, ast.Name)}
    variables |= {each: External(each) for each in ("range", "enumerate", "len") if each in variables and each != code}
    with m.changed(scope=Scope(variables=variables), path=m.path, is_live=True):
        value = expressions.evaluate(m, tree)
    if isinstance(value, Unknown) and not value.has_variable:
        value.name = name
    return value


def dedented(text: Text) -> Text:
    """The result of `textwrap.dedent`."""
    margins = re.findall(r"(?m)^[ \t]*(?=\S)", text.string)
    margin = min(margins, key=len, default="")
    return text.substituted(f"(?m)^{margin}", lambda _: Text.made("")) if margin else text
