"""Answers the questions that C++ leaves to the names in scope: is this a template, a type, a declaration?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto

from .. import limits
from ..errors import OverLimit
from ..guesses.names import Spelling
from ..preprocess.tokens import is_word
from . import keywords
from .stream import Run


class Kind(Enum):
    UNKNOWN = auto()
    VALUE = auto()
    TYPE = auto()
    TYPE_TEMPLATE = auto()
    VALUE_TEMPLATE = auto()


Oracle = Callable[[Sequence[str]], Kind]
"""What a name is, given as its identifiers without template arguments."""

POINTERS = frozenset({"*", "&", "&&"})
_TYPE_WORDS = keywords.BUILTIN_TYPES | keywords.CV | keywords.TYPE_PREFIXES
_DECLARATION_WORDS = _TYPE_WORDS | keywords.SPECIFIERS
_NO_OPERAND = frozenset({"::", "<<<", ")", ",", ";", "{", "}", "]", "", "...", "?", ":", "==", "!=", ".", "||"})
_AFTER_DECLARATOR = frozenset({"=", ";", ",", "[", ":", "(", "{"})


class Lookahead:
    def __init__(self, run: Run, oracle: Oracle) -> None:
        self.stream, self.start, self.end = run
        self.texts = run.stream.texts
        self.oracle = oracle
        self.angles: dict[int, int | None] = {}  # the `>` of each `<` that has been judged; None for less-than
        self.depth = 0

    def descend(self, at: int) -> None:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise OverLimit(f"code over the limit of {limits.NESTING} nested brackets", self.stream.tokens[at].span)

    def starts_name(self, at: int) -> bool:
        return self.stream.is_name(at) or self.texts[at] in keywords.DECLTYPES or self.texts[at] in ("::", "operator")

    def name_end(self, at: int, is_member: bool = False, is_type: bool = False) -> tuple[int, Kind]:
        """The index after a qualified name, and what it names. Judges each `<` on the way."""
        texts = self.texts
        path: list[str] | None = None if is_member else []
        at += texts[at] == "::"
        while True:
            announced = texts[at] == "template"
            at += announced
            if texts[at] in keywords.DECLTYPES:
                at, path, kind = self.stream.skip(at + 1), None, Kind.TYPE
            elif texts[at] == "operator":
                at = self.operator_end(at)
                closer = self.angle_end(at, Kind.VALUE_TEMPLATE) if texts[at] == "<" else None
                return closer + 1 if closer else at, Kind.VALUE
            else:
                at += texts[at] == "~"
                if path is not None:
                    path.append(texts[at])
                kind = self.oracle(path) if path and not (announced or is_type) else Kind.UNKNOWN
                if announced or is_type:
                    kind = Kind.TYPE_TEMPLATE if is_type else Kind.VALUE_TEMPLATE
                at += 1
                if texts[at] == "<" and at < self.end and (closer := self.angle_end(at, kind)):
                    at, path = closer + 1, None
                if kind is Kind.TYPE_TEMPLATE or kind is Kind.VALUE_TEMPLATE:
                    kind = Kind.TYPE if kind is Kind.TYPE_TEMPLATE else Kind.UNKNOWN if announced else Kind.VALUE
            if texts[at] != "::" or at >= self.end or not (is_word(texts[at + 1]) or texts[at + 1] == "~"):
                return at, kind
            at += 1

    def member_star(self, at: int) -> int | None:
        """The index of the `*`, if a `C::*` starts here."""
        if not self.stream.is_name(at) or self.texts[at + 1] not in ("::", "<"):
            return None
        after = self.name_end(at)[0]
        return after + 1 if self.texts[after : after + 2] == ["::", "*"] else None

    def operator_end(self, at: int) -> int:
        at += 3 if self.texts[at + 1] in ("(", "[") else 2
        return at + (self.texts[at - 1] == ">" and self.texts[at] in (">", "="))

    def angle_end(self, opener: int, kind: Kind) -> int | None:
        if opener not in self.angles:
            self.descend(opener)
            is_template = kind in (Kind.TYPE_TEMPLATE, Kind.VALUE_TEMPLATE, Kind.TYPE)
            self.angles[opener] = None if kind is Kind.VALUE else self.find_angle_end(opener, is_template)
            self.depth -= 1
        return self.angles[opener]

    def find_angle_end(self, opener: int, is_template: bool) -> int | None:
        texts, at = self.texts, opener + 1
        is_logical = False
        while at < self.end and texts[at] not in (";", "=", ")", "]", "}"):
            if texts[at] == ">" and texts[at + 1] == "=" and self.stream.touches(at):
                at += 2
            elif texts[at] == ">":
                following = texts[at + 1] if at + 1 < self.end else ""
                if is_template or texts[opener + 1] in _TYPE_WORDS or following in _NO_OPERAND or at == opener + 1:
                    return at
                is_closer = following in ("(", ">") or following in POINTERS or is_word(following)
                is_shift = following == ">" and self.depth == 1 and self.stream.touches(at) and texts[at + 2] != ">"
                return at if is_closer and not is_logical and not is_shift else None
            elif self.starts_name(at):
                at = self.name_end(at, is_member=texts[at - 1] in (".", "->"))[0]
            elif texts[at] in keywords.CASTS and texts[at + 1] == "<":
                at = (self.angle_end(at + 1, Kind.TYPE_TEMPLATE) or at) + 1
            elif texts[at] == "<" and not is_template:
                return None
            else:
                is_logical |= texts[at] in ("&&", "||", "?")
                at = self.stream.skip(at)
        return None

    def type_kind(self, start: int, end: int) -> Kind:
        """What some tokens name.

        TYPE if the tokens can only be a type, UNKNOWN for a lone name that may be one, and else VALUE.
        """
        texts, at = self.texts, start
        kind = None
        is_decorated = False
        while (at := self.stream.skip_attributes(at)) < end:
            if texts[at] in _TYPE_WORDS:
                is_decorated = True
                kind = Kind.TYPE if texts[at] in keywords.BUILTIN_TYPES else kind
                at += 1
            elif kind is None and self.starts_name(at):
                at, kind = self.name_end(at)
            else:
                break
        if kind is None or (kind is Kind.VALUE and not is_decorated):
            return Kind.VALUE
        while (at := self.stream.skip_attributes(at)) < end:
            is_nested = (
                texts[at] == "(" and texts[at + 1] in POINTERS and texts[self.stream.partner[at] - 1] in POINTERS
            )
            is_nested = is_nested or (texts[at] == "(" and self.member_star(at + 1) is not None)
            if star := self.member_star(at):
                at, is_decorated = star + 1, True
            elif is_nested or texts[at] in POINTERS or texts[at] in keywords.CV:
                is_decorated = True
                at = self.stream.skip(self.stream.skip(at)) if is_nested else at + 1
            elif texts[at] == "[" and (is_decorated or kind is Kind.TYPE):
                at, is_decorated = self.stream.skip(at), True
            elif texts[at] == "..." and is_decorated:
                at += 1
            elif texts[at] == "(" and kind is Kind.TYPE and self.holds_parameters(at):
                at, is_decorated = self.stream.skip(at), True
            else:
                return Kind.VALUE
        return Kind.TYPE if is_decorated else kind

    def holds_parameters(self, opener: int) -> bool:
        """Whether a parenthesis holds parameters.

        After a type, as in `void(int)`, where `float(x)` converts and `T()` makes a value.
        """
        inside = self.stream.inside(opener)
        if inside.is_empty:
            return self.texts[opener - 1] == "void"
        first = next(inside.items())
        if self.texts[opener + 1] in _TYPE_WORDS:
            return self.stream.find("(", first.start, first.end) == first.end and "{" not in first.texts
        is_named = self.stream.is_name(first.end - 1) and self.stream.is_name(first.end - 2)
        return is_named or self.type_kind(first.start, first.end - (self.texts[first.end - 1] == "...")) is Kind.TYPE

    def is_cast(self, opener: int) -> bool:
        closer = self.stream.partner[opener]
        kind = self.type_kind(opener + 1, closer)
        following = self.texts[closer + 1] if closer + 1 < self.end else ""
        if kind is Kind.VALUE or (following in _NO_OPERAND and following not in ("{", "::")):
            return False
        if kind is Kind.TYPE or Spelling.TYPE.matches(self.texts[closer - 1]):
            return True
        if following == "(":
            inside = self.stream.inside(closer + 1)
            return not inside.is_empty and self.stream.find(",", inside.start, inside.end) == inside.end
        starts_operand = following[0].isalnum() or following[0] in "_\"'" or following[1:2].isdigit()
        return (starts_operand and following not in ("and", "or", "xor")) or following in ("!", "~", "{")

    def is_declaration(self, at: int) -> bool:
        texts, stream = self.texts, self.stream
        at = stream.skip_attributes(at)
        if texts[at] in _DECLARATION_WORDS and texts[at] != "typename":
            makes_value = texts[at] in keywords.BUILTIN_TYPES and texts[at + 1] in ("(", "{")
            return not makes_value or self.is_nested_declarator(at + 1)
        at += texts[at] == "typename"
        if not self.starts_name(at):
            return False
        at, kind = self.name_end(at)
        at = stream.skip_attributes(at)
        if stream.is_name(at) or texts[at] in _DECLARATION_WORDS:
            return True
        if kind is Kind.VALUE:
            return False
        if texts[at] not in POINTERS:
            return kind is Kind.TYPE and self.is_nested_declarator(at)
        while texts[at] in POINTERS or texts[at] in keywords.CV:
            at = stream.skip_attributes(at + 1)
        return kind is Kind.TYPE or (stream.is_name(at) and texts[at + 1] in _AFTER_DECLARATOR)

    def is_nested_declarator(self, at: int) -> bool:
        texts = self.texts
        if texts[at] == "(" and texts[at + 2] == ")" and texts[at - 1] in keywords.BUILTIN_TYPES:
            return self.stream.is_name(at + 1) and texts[at + 3] in ("[", "=")
        if texts[at] == "(" and self.member_star(at + 1):
            return True
        return texts[at] == "(" and texts[at + 1] in POINTERS and texts[self.stream.skip(at)] in ("(", "[", "=")
