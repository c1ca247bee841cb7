"""Fills the holes that unknown Python values leave in a CUDA source, by what the code around each one needs.

A size becomes an undefined macro, whose value the front end guesses. A type is guessed here. Unknown code inside a
function becomes a statement that makes the kernel `partial`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from cuda_lint_grammar.guesses.names import Spelling
from cuda_lint_grammar.preprocess.files import COMMENT_OR_LITERAL
from cuda_lint_grammar.syntax import keywords
from cuda_lint_ir.structs import replace

from . import cpp
from .python import templates, terms
from .python.terms import Term, Unknown, Value
from .text import HOLE, Text

_UNFILLED = re.compile(
    rf"""{COMMENT_OR_LITERAL} | (?P<whole> \{{\{{\s*(?P<jinja>[A-Za-z_][\w.|()\[\] *+/-]*?)\s*\}}\}}
    | \$\{{(?P<braced>[^{{}}\n]+)\}} | \$(?P<dollar>[A-Za-z_]\w*)
    | %\((?P<key>\w+)\)[\d.]*[sdifgr] | @(?P<at>\w+)@ )""",
    re.VERBOSE | re.DOTALL,
)
_FORMAT_FIELD = re.compile(r"\{\{|\}\}|\{(\w*)(?:[!:][^{}\s]*)?\}")
_NAMED_PLACEHOLDER = re.compile(r"(?:\$?\{+|\$|%\(|str\()?\s*([A-Za-z_][\w.]*)\s*(?:\}+|\)\w?)?")
_COMMENT_OR_LITERAL = re.compile(COMMENT_OR_LITERAL, re.VERBOSE | re.DOTALL)
_LAST_TOKEN = re.compile(r"(\w+|\S)\s*\Z")
_NEXT_TOKEN = re.compile(r"\s*(\w+|\S|\Z)")
_NUMBER_SUFFIX = re.compile(r"(?:\.0*)?[fFuUlL]{0,3}(?![\w.])")
_DECLARATOR = re.compile(
    rf"\s*(?:const\s*)?[*&][*&\s]*(?:(?:const|__restrict__|__restrict)\s*)*[\w{HOLE}]+\s*[,)=;\[(]"
)
_ABSTRACT_POINTER = re.compile(r"\s*(?:const\s*)?[*&]+\s*[)>]")
_QUALIFIERS = frozenset({"const", "volatile", "static", "extern", "constexpr", "typedef", "__shared__", "__constant__"})
_CASTS = re.compile(r"(?:_cast|numeric_limits|complex|vector)\s*<\s*\Z|\busing\s+\w+\s*=\s*\Z|\bsizeof\s*\(\s*\Z")
_SAME_ON_ALL_DEVICES: dict[Value, str] = {"cudaDevAttrWarpSize": "32", "cudaDevAttrMaxThreadsPerBlock": "1024"}
_CONTEXT = 200  # characters on each side of a hole


class _Role(Enum):
    WORD = auto()  # a name, a part of one, or a part of a comment
    NUMBER = auto()
    TYPE = auto()
    NOTHING = auto()  # declarations or specifiers, whose absence the front end notices if it matters
    STATEMENTS = auto()
    PARAMETERS = auto()


class Filled(NamedTuple):
    text: Text
    macros: dict[Value, str]  # the undefined macro that stands for each unknown size
    types: dict[Value, str]
    gap: str | None


def with_unfilled_as_holes(text: Text) -> Text:
    """Makes holes of the placeholders in a template whose filling was not followed."""
    unknowns: dict[str, Unknown] = {}

    def hole(name: str) -> Text:
        return Text.hole(unknowns.setdefault(name, Unknown(name or "value")), None)

    text = text.substituted(templates.STATEMENT, lambda _: hole("a statement of the template"))
    if re.search(r"\)\s*\{\{\s*\n", text.string):  # the braces of a body are doubled, as for `format`
        return text.substituted(_FORMAT_FIELD, lambda each: Text.made(each[0][0]) if each[1] is None else hole(each[1]))
    names = ("jinja", "braced", "dollar", "key", "at")
    if re.search(r"%\(\w+\)[sd]", text.string):
        text = text.substituted("%%", lambda _: Text.made("%"))
    return text.substituted(
        _UNFILLED, lambda each: hole(next(filter(None, each.group(*names)))) if each["whole"] else None
    )


def fill(text: Text) -> Filled:
    """Puts C++ in the place of each hole. No hole may hold a `Choice`."""
    return _Filler(text).filled() if text.holes else Filled(text, {}, {}, None)


class _Filler:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._code = _COMMENT_OR_LITERAL.sub(lambda each: re.sub(r"[^\n]", " ", each[0]), text.string)
        self._bodies = list(_function_bodies(self._code))
        self._taken = set(re.findall(r"\w+", self._code))
        self._macros: dict[Value, str] = {}
        self._types: dict[Value, str] = {}

    def filled(self) -> Filled:
        roles = [(each, self._role(each.start, each.hole)) for each in self._text.holes]
        self._types = {each.hole: _guessed_type(self._name(each.hole)) for each, role in roles if role is _Role.TYPE}
        changes = []
        for each, role in roles:
            suffix = _NUMBER_SUFFIX.match(self._code, each.start + 1) if role is _Role.NUMBER else None
            new = Text.made(self._spelled(each.hole, role, each.start), each.origin)
            changes.append((each.start, suffix.end() if suffix else each.start + 1, new))
        text = self._text.spliced(changes)
        guesses = [f"{self._name(value)} is {spelling}" for value, spelling in self._types.items()]
        gaps = (
            f"the parameters in {self._name(each.hole)} are not known"
            for each, role in roles
            if role is _Role.PARAMETERS
        )
        return Filled(replace(text, guesses=(*text.guesses, *guesses)), self._macros, self._types, next(gaps, None))

    def _spelled(self, value: Value, role: _Role, at: int) -> str:
        if value in self._types and not _is_glued(self._code, at):
            return self._types[value]
        match role:
            case _Role.NUMBER:
                return self._number(value)
            case _Role.STATEMENTS:
                return f"__embedded_code({cpp.quoted(f'the code that Python puts in for {self._name(value)}')});"
            case _Role.PARAMETERS:
                return f"int {cpp.identifier(self._name(value))}"
            case _Role.WORD if re.search(r"\bu?int\Z", self._code[max(at - 5, 0) : at]):
                return "32"
            case _Role.WORD:
                is_named = isinstance(value, Unknown) and value.has_variable
                return cpp.identifier(self._name(value)) if is_named or not _is_glued(self._code, at) else "X"
        return ""

    def _name(self, value: Value) -> str:
        """What the user calls a value: its variable, or else the placeholder that it fills."""
        if isinstance(value, Unknown) and value.has_variable:
            return value.name
        origins = (each.origin.text for each in self._text.holes if each.hole is value and each.origin)
        named = next(filter(None, map(_NAMED_PLACEHOLDER.fullmatch, origins)), None)
        return named[1] if named else next((each.name for each in terms.unknowns(value)), "value")

    def _number(self, value: Value) -> str:
        """Sizes are guessed one by one, so that the launch agrees. What unseen code gave is guessed only as a whole."""
        is_of_sizes = all(each.is_input or each.has_variable for each in terms.unknowns(value))
        return cpp.expression(value, self._macro, self._macro) if is_of_sizes else self._macro(value)

    def _macro(self, value: Value) -> str:
        if isinstance(value, Term) and value.op == "device" and value.operands[0] in _SAME_ON_ALL_DEVICES:
            return _SAME_ON_ALL_DEVICES[value.operands[0]]
        if value not in self._macros:
            name = self._name(value)
            self._macros[value] = cpp.fresh(cpp.identifier(name).upper(), self._taken)
        return self._macros[value]

    def _role(self, at: int, value: Value) -> _Role:
        code = self._code
        if code[at] != HOLE:
            return _Role.WORD
        before, after = code[max(at - _CONTEXT, 0) : at], code[at + 1 : at + _CONTEXT]
        if _is_glued(code, at):
            is_suffixed = not re.search(r"\w\Z", before) and _NUMBER_SUFFIX.match(after)
            return _Role.NUMBER if is_suffixed else _Role.WORD
        if not isinstance(value, Unknown):
            return _Role.NUMBER
        line = before.rpartition("\n")[2]
        if line.lstrip().startswith("#"):
            return self._role_in_directive(line, after)
        before = re.sub(r"(?m)^[ \t]*#.*", ";", before)
        previous = found[1] if (found := _LAST_TOKEN.search(before)) else ";"
        following = found[1] if (found := _NEXT_TOKEN.match(after)) else ""
        ends_line = bool(re.match(r"[ \t]*(?:\n|\Z)", after))
        is_in_body = any(start < at < end for start, end in self._bodies)
        starts_statement = previous in (";", "{", "}", "else", HOLE) and not re.search(r"=\s*\{\s*\Z", before)
        if starts_statement and (ends_line or following in (";", "}")):
            return _Role.STATEMENTS if is_in_body else _Role.NOTHING
        if following == HOLE and not ends_line:
            is_function = not is_in_body and re.match(rf"\s*{HOLE}\s*\(", after)
            return _Role.TYPE if is_function else _Role.NOTHING
        is_word = following.isidentifier() and not ends_line
        if is_word and following in keywords.RESERVED and following not in ("const", "__restrict__"):
            return _Role.NOTHING
        may_declare = starts_statement or previous in _QUALIFIERS or not is_in_body or before.rstrip().endswith("for (")
        is_cast = previous == "(" and re.match(r"\s*\)[ \t]*[\w(]", after) and not re.search(r"\w\s*\(\s*\Z", before)
        is_pointer = (may_declare and _DECLARATOR.match(after)) or _ABSTRACT_POINTER.match(after)
        if is_word or is_cast or is_pointer or _CASTS.search(before):
            return _Role.TYPE
        if following == "(" or previous in (".", "struct", "class", "namespace") or _follows_type(previous):
            return _Role.WORD
        is_listed = (
            previous in "(,"
            and following in ",)"
            and not re.search(r"(?:__\w+__|alignas)\s*\([^()]*\Z|=[^;]*\Z", before)
        )
        return _Role.PARAMETERS if is_listed and not is_in_body else _Role.NUMBER

    def _role_in_directive(self, line: str, after: str) -> _Role:
        if re.fullmatch(r"\s*#\s*(?:include.*|define\s+|ifn?def\s+)", line):
            return _Role.WORD
        whole = re.fullmatch(r"\s*#\s*define\s+(\w+)\s+", line) if re.match(r"[ \t]*(?:\n|\Z)", after) else None
        declares = (
            rf"(?:[(,;{{]|const|__shared__)\s*{whole[1]}(?:[ \t]+\w|\s*\*\s*(?:__restrict__\s*)?\w+\s*=)"
            if whole
            else ""
        )
        heads = "".join(re.findall(r"__(?:global|device)__[^{;]*", self._code))
        if whole and (re.search(declares, self._code) or re.search(rf"\b{whole[1]}\s*[*&]", heads)):
            return _Role.TYPE
        return _Role.NUMBER


def _is_glued(code: str, at: int) -> bool:
    return bool(re.search(r"\w", code[max(at - 1, 0) : at + 2]))


def _follows_type(previous: str) -> bool:
    return previous.isidentifier() and previous not in keywords.STATEMENTS


def _function_bodies(code: str) -> Iterator[tuple[int, int]]:
    """The ranges between the braces that follow a parameter list, outermost only."""
    depth, start = 0, None
    for brace in re.finditer(r"(\)\s*(?:const\s*)?)?\{|\}", code):
        if start is not None or brace[1]:
            start = brace.end() - 1 if start is None else start
            depth += -1 if brace[0] == "}" else 1
            if not depth:
                yield start, brace.start()
                start = None
    if start is not None:
        yield start, len(code)


def _guessed_type(name: str) -> str:
    return "int" if Spelling.INTEGER_TYPE.matches(name) else "float"
