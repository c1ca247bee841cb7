"""Reads Python's string literals character by character, which `ast` does not tell the places of."""

from __future__ import annotations

import codecs
import re
import warnings
from collections.abc import Iterator

from cuda_lint_ir.source import Span

from ..text import Text

STRING = r"""(?P<prefix>(?<!\w)[rRbBuUfF]{1,2})?(?P<quoted>
    \"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\" | '''(?:[^'\\]++|\\.|'(?!''))*+'''
    | "(?:[^"\\\n]++|\\.)*+" | '(?:[^'\\\n]++|\\.)*+')"""
_STRING_OR_COMMENT = re.compile(rf"\#[^\n]* | {STRING}", re.VERBOSE | re.DOTALL)
_ESCAPE = r"""\\(?:[\n\\'"abfnrtv]|[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|N\{[\w -]+\})"""
_BRACE = r"\{\{|\}\}|\{"
_SPECIAL = {
    (False, False): re.compile(_ESCAPE),
    (False, True): re.compile(f"{_ESCAPE}|{_BRACE}"),
    (True, False): re.compile("(?!)"),
    (True, True): re.compile(_BRACE),
}
"""What does not stand for itself, by whether the literal is raw and whether it is an f-string."""
_IN_FIELD = re.compile(rf"[{{}}] | {STRING}", re.VERBOSE | re.DOTALL)


def parts(span: Span) -> Iterator[Text | Span]:
    """The contents of the adjacent literals in a range. A field of an f-string comes as its span, with its braces."""
    source = span.source
    for literal in _STRING_OR_COMMENT.finditer(source.text, span.start, span.end):
        if quoted := literal["quoted"]:
            quotes = 3 if quoted[:3] in ('"""', "'''") else 1
            body = Span(source, literal.start("quoted") + quotes, literal.end() - quotes)
            prefix = (literal["prefix"] or "").lower()
            yield from _body_parts(body, _SPECIAL["r" in prefix, "f" in prefix])


def _body_parts(body: Span, special: re.Pattern[str]) -> Iterator[Text | Span]:
    source, at = body.source, body.start
    while found := special.search(source.text, at, body.end):
        yield Text.written(Span(source, at, found.start()))
        at = _field_end(body, found.start()) if found[0] == "{" else found.end()
        span = Span(source, found.start(), at)
        yield span if found[0] == "{" else Text.made(_unescaped(found[0]), span)
    yield Text.written(Span(source, at, body.end))


def _field_end(body: Span, start: int) -> int:
    depth = 0
    for found in _IN_FIELD.finditer(body.source.text, start, body.end):
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth:
            return found.end()
    return body.end


def _unescaped(escape: str) -> str:
    if escape in ("{{", "}}"):
        return escape[0]
    with warnings.catch_warnings(action="ignore"):
        return codecs.decode(escape.encode(), "unicode_escape", "replace")
