"""Fills in the templates of `string.Template`, Jinja and Mako. The expressions of the last two are read as Python."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..text import Text
from . import formatting, members, operators
from .formatting import Lookup
from .machine import Machine
from .terms import Unknown, Value
from .values import Template

_DOLLAR = re.compile(r"\$(?:\$|(?P<key>[A-Za-z_]\w*)|\{(?P<braced>[A-Za-z_]\w*)\})")
_EXPRESSIONS = {"jinja2": re.compile(r"\{\{-?(.*?)-?\}\}", re.DOTALL), "mako": re.compile(r"\$\{([^{}]*)\}")}
STATEMENT = re.compile(
    r"\{%[-+]?(.*?)-?%\}|<%(.*?)%>|\{#()(?s:.*?)#\}|(?m:^[ \t]*% *((?:end|for\b|if\b|el)[^\n]*))", re.DOTALL
)
_OPENERS = ("for", "if")


class _Part(NamedTuple):
    """A statement, and the text that follows it."""

    keyword: str
    code: str
    statement: Text
    following: Text


def rendered(m: Machine, template: Template, named: Lookup, keeps: Callable[[str], bool]) -> Text:
    """`keeps` tells the names that `safe_substitute` leaves."""
    text = formatting.with_code_settled(m, template.text)
    if pattern := _EXPRESSIONS.get(template.package):
        return Text.joined(_Renderer(m, pattern).run(list(_parts(text)), named))

    def filled(found: re.Match[str]) -> Text | None:
        name = found["key"] or found["braced"]
        return Text.made("$") if not name else None if keeps(name) else formatting.formatted(named(name))

    return text.substituted(_DOLLAR, filled)


def _parts(text: Text) -> Iterator[_Part]:
    found = list(STATEMENT.finditer(text.string))
    starts = [*(each.start() for each in found), len(text.string)]
    yield _Part("", "", text.cut(0, 0), text.cut(0, starts[0]))
    for each, end in zip(found, starts[1:], strict=True):
        keyword, _, code = " ".join(each[each.lastindex or 0].split()).rstrip(":").partition(" ")
        yield _Part(keyword, code, text.cut(*each.span()), text.cut(each.end(), end))


class _Renderer:
    """A statement that cannot be run leaves a hole for unknown code, and its body once."""

    def __init__(self, m: Machine, expression: re.Pattern[str]) -> None:
        self._m = m
        self._expression = expression

    def run(self, parts: Sequence[_Part], named: Lookup) -> Iterator[Text]:
        at = 0
        while at < len(parts):
            self._m.step()
            part = parts[at]
            if part.keyword in _OPENERS:
                arms, at = _arms(parts, at)
                yield from (self._loop if part.keyword == "for" else self._branch)(arms, named)
                part = parts[at] if at < len(parts) else part._replace(following=Text.made(""))
            elif part.keyword == "set" and (assignment := re.fullmatch(r"(\w+) ?=(.*)", part.code)):
                named = _with(named, {assignment[1]: self._value(assignment[2], named)})
            elif part.keyword:
                yield _unknown_code(part)
            yield self._filled(part.following, named)
            at += 1

    def _loop(self, arms: list[list[_Part]], named: Lookup) -> Iterator[Text]:
        head, *body = arms[0]
        targets, _, iterable = head.code.partition(" in ")
        names, items = re.findall(r"\w+", targets), members.items(self._value(iterable, named))
        if items is None:
            yield _unknown_code(head)
        for item in [Unknown(targets)] if items is None else items:
            values = (members.items(item) or ()) if names[1:] else [item]
            yield from self.run([_as_text(head), *body], _with(named, dict(zip(names, values, strict=False))))

    def _branch(self, arms: list[list[_Part]], named: Lookup) -> Iterator[Text]:
        for head, *body in arms:
            holds = head.keyword == "else" or operators.truth(self._value(head.code, named))
            if holds is not False:
                text = Text.joined(self.run([_as_text(head), *body], named))
                yield text if holds is True else text.assuming(f"the template's test of {head.code} holds")
                return

    def _filled(self, text: Text, named: Lookup) -> Text:
        return text.substituted(self._expression, lambda found: formatting.formatted(self._value(found[1], named)))

    def _value(self, code: str, named: Lookup) -> Value:
        return formatting.evaluated(self._m, code.strip(), named, code.strip())


def _arms(parts: Sequence[_Part], start: int) -> tuple[list[list[_Part]], int]:
    """The arms of the block that opens at `start`, each with its head first, and where the block closes."""
    arms, depth = [[parts[start]]], 0
    for at in range(start + 1, len(parts)):
        keyword = parts[at].keyword
        depth += (keyword in _OPENERS) - (keyword in ("endfor", "endif"))
        if depth < 0:
            return arms, at
        if not depth and keyword in ("elif", "else"):
            arms.append([])
        arms[-1].append(parts[at])
    return arms, len(parts)


def _as_text(part: _Part) -> _Part:
    return part._replace(keyword="")


def _unknown_code(part: _Part) -> Text:
    return Text.hole(Unknown("a statement of the template"), part.statement.origin(0, len(part.statement.string)))


def _with(named: Lookup, own: dict[str, Value]) -> Lookup:
    return lambda name: own[name] if name in own else named(name)
