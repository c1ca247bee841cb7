"""Finds the extent of a class or enum definition, wherever it stands."""

from __future__ import annotations

from ..guesses.names import is_macro
from ..preprocess.tokens import PackedKey
from . import keywords
from .declarations import EnumDeclaration, RecordDeclaration
from .stream import Run, Stream

Definition = tuple[RecordDeclaration | EnumDeclaration, int]


def read_type_definition(stream: Stream, at: int, end: int, template: Run | None = None) -> Definition | None:
    """The definition or forward declaration at `at`, and the index after it. Each is read once, so it has identity."""
    if stream.texts[at] not in keywords.CLASS_KEYS and stream.texts[at] != "enum":
        return None
    key = ("definition", at, 0)
    if key not in stream.parsed:
        stream.parsed[key] = _read(stream, at, end, template)
    found: Definition | None = stream.parsed[key]
    return found


def _read(stream: Stream, start: int, end: int, template: Run | None) -> Definition | None:
    texts = stream.texts
    is_scoped = texts[start] == "enum" and texts[start + 1] in keywords.CLASS_KEYS
    at = first = start + 1 + is_scoped
    names: list[int] = []
    attributes, arguments, bases = [], None, None
    while at < end:
        if (after := stream.skip_attributes(at)) > at:
            attributes.append(Run(stream, at, after))
            at = after
        elif texts[at] == "<" and names:
            after = stream.skip_angles(at, end)
            arguments, at = Run(stream, at + 1, after - 1), after
        elif texts[at] in ("::", "final"):
            at += 1
        elif stream.is_name(at):
            names.append(at)
            at += 1
        else:
            break
    # Of two names, one is a macro from a missing header, or else this declares a variable: `struct A a{}`.
    if len(names) > 1 and not is_macro(texts[names[-2]]) and texts[names[-1] - 1] != "::":
        return None
    if texts[at] == ":":
        opener = min(stream.find("{", at, end), stream.find(";", at, end))
        bases, at = Run(stream, at + 1, opener), opener
    has_body = texts[at] == "{"
    if not has_body and (texts[at] != ";" or len(names) != 1):
        return None
    name, span = (texts[names[-1]], stream.tokens[names[-1]].span) if names else ("", stream.tokens[first - 1].span)
    body, after = (stream.inside(at), stream.skip(at)) if has_body else (None, at)
    attributes.append(Run(stream, after, stream.skip_attributes(after)))
    if texts[start] == "enum":
        return EnumDeclaration(
            name, span, is_scoped, bases, _enumerators(body) if body else {}, tuple(attributes)
        ), after
    key = stream.tokens[start]
    packing = key.packing if isinstance(key, PackedKey) else None
    owner = texts[names[-2]] if len(names) > 1 and texts[names[-1] - 1] == "::" else ""
    return RecordDeclaration(
        key.text, name, span, template, arguments, bases, body, tuple(attributes), owner, packing
    ), after


def _enumerators(body: Run) -> dict[str, Run | None]:
    stream, found = body.stream, {}
    for item in body.items():
        equals = stream.find("=", item.start, item.end)
        found[stream.texts[item.start]] = Run(stream, equals + 1, item.end) if equals < item.end else None
    return found
