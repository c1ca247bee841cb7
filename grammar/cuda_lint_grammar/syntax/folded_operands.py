"""Reads the operands whose parts stay runs of tokens until they are lowered. Each reader also gives the next index."""

from __future__ import annotations

import re

from ..preprocess.tokens import Token, join
from . import keywords, tree
from .lookahead import Lookahead
from .stream import Run

_LONG_TABLE = 200  # tokens
_MOST_TABLES = 32
_TABLES: dict[tuple[Token, Token, int], tree.Numbers | None] = {}  # units share a header's tokens, and so its tables
_NUMBER = re.compile(r"-?\d[\da-zA-Z.+-]*")


def lambda_(reader: Lookahead, start: int, end: int) -> tuple[tree.Expression, int] | None:
    stream, texts = reader.stream, reader.texts
    at = stream.skip(start)
    template, parameters, result = None, None, None
    while at < end and texts[at] not in ("{", ",", ";"):
        if (after := stream.skip_attributes(at)) > at:
            at = after
        elif texts[at] == "<":
            after = stream.skip_angles(at, end)
            template, at = template or Run(stream, at + 1, after - 1), after
        elif texts[at] == "->":
            result = Run(stream, at + 1, at := stream.find("{", at, end))
        else:
            if texts[at] == "(" and texts[at - 1] not in ("noexcept", "requires"):
                parameters = parameters or stream.inside(at)
            at = stream.skip(at)
    if at >= end or texts[at] != "{":
        return None
    span = join(stream.tokens[start], stream.tokens[stream.skip(start) - 1])
    parameters = parameters or Run(stream, at, at)
    return tree.Lambda(stream.inside(start), template, parameters, result, stream.inside(at), span), stream.skip(at)


def allocation(reader: Lookahead, start: int, end: int) -> tuple[tree.Expression, int] | None:
    stream, texts = reader.stream, reader.texts
    at, placement, initializer = start + 1, None, None
    if texts[at] == "(":
        placement, at = stream.inside(at), stream.skip(at)
    first, has_type = at, False
    while at < end:
        if texts[at] in keywords.BUILTIN_TYPES | keywords.CV | keywords.TYPE_PREFIXES or texts[at] == "*":
            at, has_type = at + 1, has_type or texts[at] in keywords.BUILTIN_TYPES
        elif not has_type and reader.starts_name(at):
            at, has_type = reader.name_end(at, is_type=True)[0], True
        else:
            break
    type = Run(stream, first, at)
    if placement and not has_type:  # `new (T)`
        type, placement = placement, None
    lengths = []
    while at < end and texts[at] == "[":
        lengths.append(stream.inside(at))
        at = stream.skip(at)
    if at < end and texts[at] in ("(", "{"):
        initializer = Run(stream, at, at := stream.skip(at))
    count = lengths[0] if lengths else None
    return tree.Allocation(placement, type, count, tuple(lengths[1:]), initializer, Run(stream, start, at).span), at


def requirements(reader: Lookahead, start: int, end: int) -> tuple[tree.Expression, int] | None:
    stream, at = reader.stream, start + 1
    parameters = stream.inside(at) if reader.texts[at] == "(" else None
    at = stream.skip(at) if parameters else at
    if at >= end or reader.texts[at] != "{":
        return None
    return tree.Requirements(parameters, stream.inside(at), stream.tokens[start].span), stream.skip(at)


def numbers(inside: Run) -> tree.Numbers | None:
    """The contents of a pair of braces, if they are a long list of numbers and nothing else."""
    if inside.end - inside.start < _LONG_TABLE or inside.stream.texts[inside.start][0] not in "-0123456789":
        return None
    tokens = inside.stream.tokens
    if any(each.spelling for each in tokens[inside.start : inside.end]):
        return None  # a macro in it may mean something else in the next unit
    key = tokens[inside.start], tokens[inside.end - 1], inside.end - inside.start
    if key not in _TABLES:
        if len(_TABLES) >= _MOST_TABLES:
            del _TABLES[next(iter(_TABLES))]
        texts = " ".join(inside.texts).replace("- ", "-").removesuffix(" ,").split(" , ")
        _TABLES[key] = tree.Numbers(texts, inside.span) if all(map(_NUMBER.fullmatch, texts)) else None
    return _TABLES[key]
