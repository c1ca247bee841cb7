"""The methods of strings, lists, dictionaries, files and templates."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ..._project.notebooks import file_of
from ..text import HOLE, Text
from . import arrays, cuda_libraries, formatting, members, templates, terms
from .terms import Choice, Term, Unknown, Value
from .values import ABSENT, Array, Dict, External, File, Kernel, List, Program, Template

if TYPE_CHECKING:
    from .calls import Arguments

_ON_PLAIN_STRINGS = frozenset({"lower", "upper", "title", "capitalize", "startswith", "endswith", "find", "count"})
_LONGEST_REPLACED = 4 << 20  # characters; one `replace` can square the length of a string


def call(receiver: Value, name: str, call: Arguments) -> Value:
    """`ABSENT` where there is no model."""
    match receiver:
        case Text():
            return _of_string(receiver, name, call)
        case List() | tuple():
            return _of_list(receiver, name, call)
        case Dict():
            return _of_dictionary(receiver, name, call)
        case Template():
            table = call.get(0)
            is_safe = name == "safe_substitute" and not call.has_more_keywords
            is_closed = table is ABSENT or (isinstance(table, Dict) and not table.is_open)
            given = {*call.keywords, *(each.string for each in members.some_items(table)[0] if isinstance(each, Text))}
            lookup = formatting.lookup_in(call.m, table, call.keywords)
            return templates.rendered(
                call.m, receiver, lookup, lambda each: is_safe and is_closed and each not in given
            )
        case File():
            return _of_file(receiver, name, call)
        case Kernel() | Program():
            return cuda_libraries.method(receiver, name, call)
        case Array():
            return arrays.method(receiver, name, call)
        case int() | Term() | Unknown() if name == "bit_length":
            return terms.apply(name, receiver)
        case int() | float() | Term() if name in ("item", "astype"):
            return receiver
        case Unknown(made_from=Text()) if name in ("format", "replace", "encode", "decode", "strip"):
            return _of_string(formatting.formatted(receiver), name, call)
        case Unknown() if name in ("joinpath", "with_name") and isinstance(call.get(0), Text):
            return _of_file(File(formatting.formatted(receiver)), name, call)
        case Unknown():
            found = cuda_libraries.call(External(f"?.{name}"), call)
            return arrays.method(receiver, name, call) if found is ABSENT else found
    return ABSENT


def _of_string(text: Text, name: str, call: Arguments) -> Value:
    m, first = call.m, call.get(0)
    match name:
        case "encode" | "decode" | "expandtabs":
            return text
        case "format":
            return formatting.braces(m, text, call.positional, formatting.lookup_in(m, ABSENT, call.keywords))
        case "format_map":
            return formatting.braces(m, text, [], formatting.lookup_in(m, first))
        case "replace" if isinstance(first, Text) and first.is_known and first.string:
            return replaced(call, text, re.escape(first.string), call.get(1), call.get(2, "count", default=-1))
        case "replace":
            return text.assuming(f"the replacement on line {call.span.line} changes nothing else")
        case "join":
            return m.for_each(first, lambda each: _joined(text, each, call))
        case "strip" | "lstrip" | "rstrip":
            which = first.string if isinstance(first, Text) else None
            start = 0 if name == "rstrip" else len(text.string) - len(text.string.lstrip(which))
            return text.cut(start, len(text.string if name == "lstrip" else text.string.rstrip(which)))
        case "split" | "splitlines" if first is ABSENT or (
            isinstance(first, Text) and first.string and not call.positional[1:]
        ):
            return List(list(_split(text, first if isinstance(first, Text) else None, name)), m.path)
    given = [each.string for each in call.positional if isinstance(each, Text) and each.is_known]
    if name in _ON_PLAIN_STRINGS and text.is_known and len(given) == len(call.positional):
        try:
            result = getattr(text.string, name)(*given)
        except TypeError:
            return ABSENT
        return Text.made(result) if isinstance(result, str) else result
    return call.unknown()


def replaced(call: Arguments, text: Text, pattern: str, new: Value, count: Value) -> Value:
    """The text with the first `count` matches of a regular expression replaced, or all if that is negative."""
    text, piece = formatting.with_code_settled(call.m, text), formatting.formatted(new)
    starts = [each.start() for each in re.finditer(pattern, text.string)]
    if len(starts) * len(piece.string) > _LONGEST_REPLACED:
        return call.unknown()
    chosen = set(starts[:count] if isinstance(count, int) and count >= 0 else starts)
    return text.substituted(pattern, lambda found: piece if found.start() in chosen else None)


def _split(text: Text, separator: Text | None, name: str) -> list[Text]:
    if separator is None:
        pattern = r"[^\n]*(?=\n)|[^\n]+" if name == "splitlines" else r"\S+"
        found = (
            each for each in re.finditer(pattern, text.string) if each[0] or text.string[each.start() - 1 :][:1] == "\n"
        )
        return [text.cut(*each.span()) for each in found]
    cuts = [at for each in re.finditer(re.escape(separator.string), text.string) for at in each.span()]
    return [text.cut(start, end) for start, end in zip([0, *cuts[1::2]], [*cuts[::2], len(text.string)], strict=True)]


def _joined(separator: Text, iterable: Value, call: Arguments) -> Text:
    known, is_complete = members.some_items(iterable)
    parts = [_with_separator(separator if at else Text.made(""), each) for at, each in enumerate(known)]
    if is_complete:
        return Text.joined(parts)
    if any(
        "\n" in each.string or ";" in each.string
        for part in known
        for each in terms.alternatives(part)
        if isinstance(each, Text)
    ):
        return Text.joined(parts).assuming(f"the parts that are joined on line {call.span.line} each come once")
    is_named = isinstance(iterable, Unknown) and (iterable.has_variable or iterable.made_from)
    return formatting.formatted(iterable if is_named else call.unknown())


def _with_separator(separator: Text, item: Value) -> Text:
    if isinstance(item, Choice):
        arms = (_with_separator(separator, each) for each in (item.then, item.otherwise))
        return formatting.formatted(terms.choice(item.condition, *arms))
    return Text.made("") if item is ABSENT else separator + formatting.formatted(item)


def _of_list(items: List | tuple[Value, ...], name: str, call: Arguments) -> Value:
    m = call.m
    if name in ("index", "count") or isinstance(items, tuple):
        known = members.items(items)
        return terms.product(known) if name == "numel" and known is not None else call.unknown()
    if name == "copy":
        return List(list(items.items), m.path, items.is_open)
    if name in ("append", "add"):
        m.note(call.get(0))
        members.append(m, items, call.get(0))
    elif name == "extend":
        members.extend(m, items, call.get(0))
    elif name == "insert" and isinstance(at := call.get(0), int) and (at == 0 or members.items(items) is not None):
        items.items.insert(at, m.written(items.born, call.get(1), ABSENT))
    else:
        members.forget(m, items)
        return ABSENT
    return None


def _of_dictionary(table: Dict, name: str, call: Arguments) -> Value:
    m = call.m
    match name:
        case "get" | "setdefault" | "pop":
            key, default = call.get(0), call.get(1, default=None)
            found = m.for_each(key, lambda each: members.looked_up(m, table, each))
            result = m.for_each(found, lambda each: default if each is ABSENT else each)
            if name != "get" and (name == "setdefault" or key in table.entries):
                members.set_item(m, table, key, result if name == "setdefault" else ABSENT)
            return result
        case "items" | "keys" | "values":
            pairs = [(key, each) for key, each in table.entries.items() if each is not ABSENT]
            items = [members.where_present(v, {"keys": k, "values": v}.get(name, (k, v))) for k, v in pairs]
            return List(items, m.path, table.is_open)
        case "copy":
            return Dict(dict(table.entries), m.path, table.is_open)
        case "update":
            members.update(m, table, call.get(0, default=()))
            members.update(m, table, keywords_of(call))
            return None
    members.forget(m, table)
    return ABSENT


def keywords_of(call: Arguments) -> Dict:
    return Dict({Text.made(name): each for name, each in call.keywords.items()}, call.m.path, call.has_more_keywords)


def _of_file(file: File, name: str, call: Arguments) -> Value:
    match name:
        case "read" | "read_text" | "read_bytes":
            return contents(file, call)
        case "readlines":
            return (contents(file, call),)
        case "open" | "resolve" | "absolute" | "expanduser" | "as_posix":
            return file
        case "joinpath" | "with_name":
            start = [Text.hole(call.unknown(), None) if name == "with_name" else file.path]
            return File(_joined(Text.made("/"), (*start, *call.positional), call))
    return ABSENT


def contents(path: Value, call: Arguments) -> Value:
    """The text of a file of the project, which is found by the known end of its path."""
    if isinstance(path, Choice):
        return call.m.for_each(path, lambda each: contents(each, call))
    text = path.path if isinstance(path, File) else path
    if isinstance(text, Text) and text.string == HOLE and isinstance(inner := text.holes[0].hole, Unknown | Choice):
        return contents(inner, call)
    name = text.string.rpartition(HOLE)[2].lstrip("/\\" * (not text.is_known)) if isinstance(text, Text) else ""
    name = path.file_name if isinstance(path, Unknown) else name
    found = call.m.files.read(name, file_of(call.m.script.source.path)) if name else None
    call.m.note(found)
    return found or call.unknown()
