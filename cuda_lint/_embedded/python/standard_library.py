"""Models of Python's built-ins and standard library, as far as they build sources and sizes."""

from __future__ import annotations

import itertools
import re
import sys
from functools import reduce
from typing import TYPE_CHECKING

from cuda_lint_ir.structs import replace

from ..text import Text
from . import arrays, calls, formatting, members, methods, operators, terms
from .terms import Choice, Term, Unknown, Value
from .values import ABSENT, Array, Class, Dict, External, File, Instance, List, Partial, Range, Template

if TYPE_CHECKING:
    from .calls import Arguments

_RUNS_PROGRAMS = frozenset({"subprocess", "os", "threading", "multiprocessing", "concurrent", "ctypes"})
_ROUNDING = {"trunc": "int", **{each: each for each in ("ceil", "floor", "round", "abs", "sqrt", "log2", "log")}}
_TYPES: dict[str, type] = {"int": int, "float": float, "str": Text, "tuple": tuple, "list": List, "dict": Dict}
_MOST_COMBINATIONS = 256  # of `itertools.product`, as many as a loop runs trips


def is_harmless(callee: External) -> bool:
    """Whether it surely compiles and launches nothing."""
    is_standard = "." not in callee.name or callee.package in sys.stdlib_module_names
    return (
        is_standard
        and callee.package not in _RUNS_PROGRAMS
        and not (callee.name == callee.last and callee.last[0].isupper())
    )


def call(callee: External, call: Arguments) -> Value:
    """`ABSENT` where there is no model."""
    package, name, first = callee.package if "." in callee.name else "", callee.last, call.get(0)
    if package in ("", "math", "numpy", "cupy", "triton", "builtins") and call.positional:
        found = _arithmetic(name, call)
        if found is not ABSENT:
            return found
    if not package:
        return _built_in(name, call)
    match package, name:
        case (("string" | "jinja2" | "mako") as kind, "Template") if not terms.is_number(first):
            return Template(formatting.formatted(call.get(0, "source", "text")), kind)
        case ("textwrap", "dedent") | ("inspect", "cleandoc"):
            return formatting.dedented(formatting.with_code_settled(call.m, formatting.formatted(first)))
        case ("textwrap", "indent") | ("copy", _) | ("os", "abspath" | "realpath" | "normpath" | "fspath"):
            return _copy(first, call)
        case "re", "sub":
            return _substituted(call)
        case ("os", "join") | ("pathlib", "Path" | "PurePath"):
            path = methods.call(Text.made("/"), "join", replace(call, positional=[tuple(call.positional)]))
            return File(path) if package == "pathlib" and isinstance(path, Text) else path
        case "io" | "codecs", "open":
            return _built_in(name, call)
        case "functools", "partial":
            return Partial(first, call.positional[1:], call.keywords)
        case ("functools", "lru_cache" | "cache") | ("typing", "cast") if call.positional:
            return call.positional[-1]
        case "itertools", "product" if not call.keywords:
            factors = [members.items(each) for each in call.positional]
            combinations = itertools.product(*(each for each in factors if each is not None))
            found = tuple(itertools.islice(combinations, _MOST_COMBINATIONS))
            return ABSENT if None in factors else List(list(found), call.m.path, len(found) == _MOST_COMBINATIONS)
        case "collections", "OrderedDict" | "defaultdict" if name == "OrderedDict" or not call.positional[1:]:
            return _built_in("dict", call) if name == "OrderedDict" else Dict({}, call.m.path, is_open=True)
        case "collections", "namedtuple" if isinstance(first, Text):
            fields = formatting.formatted(methods.call(Text.made(" "), "join", replace(call, positional=[call.get(1)])))
            names = call.get(1) if isinstance(call.get(1), Text) else fields
            return Class(first.string, [], {}, re.findall(r"\w+", formatting.formatted(names).string))
        case "types", "SimpleNamespace":
            return Instance(Class(name, [], {}, []), dict(call.keywords), call.m.path)
        case "sys", "exit":
            return _built_in(name, call)
    return ABSENT


def _arithmetic(name: str, call: Arguments) -> Value:
    operands = call.positional
    if name in ("min", "max", "sum", "prod") and len(operands) == 1 and not call.keywords:
        if name == "prod" and isinstance(operands[0], Unknown) and arrays.is_shape(operands[0]):
            return arrays.count(operands[0])
        operands = list(members.items(operands[0]) or [None])
    elif call.keywords or call.has_more_positional:
        return ABSENT
    if not all(map(terms.is_number, operands)):
        return ABSENT
    op = {"sum": "+", "prod": "*", "minimum": "min", "maximum": "max", "pow": "**"}.get(name, name)
    match op, operands:
        case "min" | "max" | "+" | "*", _:
            return reduce(lambda a, b: terms.apply(op, a, b), operands)
        case "**", [a, b]:
            return terms.apply(op, a, b)
        case "divmod", [a, b]:
            return terms.apply("//", a, b), terms.apply("%", a, b)
        case "cdiv", [a, b]:
            return terms.divided_up(a, b)
        case "log", [a, 2]:
            return terms.apply("log2", a)
        case "float", [a]:
            return float(a) if isinstance(a, int) else a
        case "int" | "long", [a]:
            return terms.apply("int", a)
        case _, [a] if op in _ROUNDING:
            return terms.apply(_ROUNDING[op], a)
    return ABSENT


def _built_in(name: str, call: Arguments) -> Value:
    m, first = call.m, call.get(0)
    match name:
        case "print":
            return None
        case "str" | "repr" | "bytes" | "format" if first is not ABSENT:
            return first if isinstance(first, Unknown) else formatting.formatted(first)
        case "bool":
            return operators.truth(first) if first is not ABSENT else False
        case "range" | "xrange" if 1 <= len(call.positional) <= 3:
            bounds = [0, *call.positional] if len(call.positional) == 1 else call.positional
            return Range(bounds[0], bounds[1], call.get(2, default=1)) if all(map(terms.is_number, bounds)) else ABSENT
        case "dict":
            made = Dict({}, m.path)
            members.update(m, made, () if first is ABSENT else first)
            members.update(m, made, methods.keywords_of(call))
            return made
        case "open":
            return File(formatting.formatted(first))
        case "locals" | "globals" | "vars" if first is ABSENT:
            scope = m.scope.module if name == "globals" else m.scope
            return Dict({Text.made(key): each for key, each in scope.variables.items()}, m.path)
        case "zip":
            columns = [members.items(each) for each in call.positional]
            return ABSENT if None in columns else tuple(zip(*filter(None, columns), strict=False))
        case "map" if len(call.positional) == 2 and (items := members.items(call.positional[1])) is not None:
            return tuple(calls.call(m, first, replace(call, positional=[each])) for each in items)
        case "exit" | "quit":
            m.leave()
            return None
    if isinstance(first, Choice):
        return m.for_each(first, lambda each: _on_one(name, each, call))
    return _on_one(name, first, call)


def _on_one(name: str, value: Value, call: Arguments) -> Value:
    """A built-in that looks at its first argument."""
    m, items, second = call.m, members.items(value), call.get(1)
    match name:
        case "int" if isinstance(value, Array):
            return value
        case "int" if isinstance(value, Text) and re.fullmatch(r"\d{1,30}", value.string):
            return int(value.string)
        case "len" if isinstance(value, Text) and value.is_known:
            return len(value.string)
        case "len" if items is not None or isinstance(value, Array | Unknown):
            return len(items) if items is not None else arrays.length(value, call)
        case "tuple" | "list" | "set" if value is ABSENT or items is not None:
            unique = dict.fromkeys(items or ()) if name == "set" else items or ()
            return tuple(unique) if name == "tuple" else List(list(unique), m.path)
        case "tuple" | "list" | "iter":
            return _copy(value, call)
        case "reversed" if items is not None:
            return tuple(reversed(items))
        case "enumerate" if items is not None and isinstance(start := call.get(1, "start", default=0), int):
            return tuple(enumerate(items, start))
        case "any" | "all" if items is not None:
            return (terms.any_of if name == "any" else terms.all_of)(map(operators.truth, items))
        case "getattr" if isinstance(second, Text) and second.is_known:
            return members.attribute(m, value, second.string, call.node)
        case "setattr" if isinstance(second, Text) and second.is_known:
            members.set_attribute(m, value, second.string, call.get(2))
            return None
        case "isinstance":
            return _is_instance(value, second)
        case "type" if isinstance(value, Instance):
            return value.of
    return call.unknown() if isinstance(call.get(0), Choice) else ABSENT


def _copy(value: Value, call: Arguments) -> Value:
    if isinstance(value, List | Dict):
        return methods.call(value, "copy", call)
    return ABSENT if isinstance(value, Instance | Array) else value


def _is_instance(value: Value, kinds: Value) -> Value:
    if isinstance(kinds, tuple):
        return terms.any_of(_is_instance(value, each) for each in kinds)
    if isinstance(value, Instance) and isinstance(kinds, Class):
        return kinds in value.of.lineage
    if isinstance(kinds, External) and kinds.name in _TYPES and not isinstance(value, Term | Unknown | External):
        return isinstance(value, _TYPES[kinds.name])
    return terms.term("is", (value, "instance of", kinds), True)


def _substituted(call: Arguments) -> Value:
    """The result of `re.sub`. Only a pattern with no repetition is run, since another could take very long."""
    pattern, new, text = call.get(0, "pattern"), call.get(1, "repl"), call.get(2, "string")
    if not isinstance(text, Text):
        return text if isinstance(text, Unknown) and text.made_from else ABSENT
    is_plain = isinstance(pattern, Text) and re.fullmatch(r"(?:\\[^\w]|\\b|[\w@#<>=!%&~: -])+", pattern.string)
    if is_plain and isinstance(pattern, Text) and "\\" not in formatting.formatted(new).string and not call.keywords:
        return methods.replaced(call, text, pattern.string, new, call.get(3) or -1)
    return call.m.unknown(call.node, text if "\n" in text.string else None)
