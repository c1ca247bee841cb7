"""Reads assignments and declarations from the words of a statement, well enough to propose an edit."""

from __future__ import annotations

from collections.abc import Iterator

from cuda_lint_grammar.preprocess.tokens import is_word

from .statements import ASSIGNMENTS, Code

_NO_TYPES = frozenset({"return", "else", "goto", "case", "delete", "throw", "do"})
_QUALIFIERS = frozenset({"extern", "static", "volatile", "const", "__shared__", "__restrict__", "__restrict"})
_MEMBER_SIGNS = (".", "->")
_BOOLEAN_SIGNS = frozenset({"<", ">", "<=", "==", "!=", "&&", "||", "!"})


def names(code: Code, tokens: range) -> set[str]:
    """The names among the tokens, without those of members."""
    return {code.words[at] for at in tokens if is_word(code.words[at]) and code.words[at - 1] not in _MEMBER_SIGNS}


def assignment_sign(code: Code, tokens: range) -> int | None:
    """The outermost `=`, `+=` or the like."""
    words = code.words
    signs = (at for at in code.outermost(tokens) if words[at] in ASSIGNMENTS)
    return next((at for at in signs if not _is_comparison(code, at)), None)


def _is_comparison(code: Code, at: int) -> bool:
    """Whether an `=` ends a `>=`. The lexer makes that two tokens, and `>>=` three."""
    return code.words[at - 1 : at + 1] == [">", "="] and code.words[at - 2] != ">"


def declared_names(code: Code, statement: range) -> Iterator[str]:
    """The names that a simple statement declares."""
    is_declaration = False
    for part in code.split(statement[:-1], ","):
        sign = assignment_sign(code, part)
        target = [code.words[at] for at in code.outermost(range(part.start, part.stop if sign is None else sign))]
        named = [each for each in target if is_word(each)]
        if named and named[0] not in _NO_TYPES:
            is_member = any(each in _MEMBER_SIGNS for each in target)
            is_declaration |= len(named) > 1 and not is_member and (sign is not None or target[-1] != "(")
            if is_declaration:
                yield named[-1]


def saved_condition(code: Code, condition: range, name: str) -> str:
    """The declaration of a variable that holds a condition. Only a cast may use an explicit `operator bool`."""
    text = code.between(condition.start - 1, condition.stop).strip(" ")
    is_boolean = any(code.words[at] in _BOOLEAN_SIGNS for at in code.outermost(condition))
    return f"const bool {name} = {text if is_boolean else f'static_cast<bool>({text})'};"


def element_type(code: Code, name: str, before: int) -> str | None:
    """The type of an array's or a pointer's elements, as its nearest declaration spells it, where that is plain."""
    words = code.words
    for at in reversed(range(before)):
        if words[at] != name or words[at + 1] not in ("[", "=", ",", ")", ";"):
            continue
        start = at
        while is_word(words[start - 1]) or words[start - 1] in ("*", "::"):
            start -= 1
        written = [each for each in words[start:at] if each not in _QUALIFIERS]
        is_at_start = words[start - 1] in (";", "{", "}") or (words[start - 1] in ("(", ",") and "*" in written)
        if is_at_start and written and is_word(written[0]) and written[0] not in _NO_TYPES:
            plain = " ".join(each for each in written if each != "*").replace(" :: ", "::")
            return None if plain == "auto" or written.count("*") + (words[at + 1] == "[") != 1 else plain
    return None
