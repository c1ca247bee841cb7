"""Macro definitions and their expansion."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from operator import attrgetter

from cuda_lint_ir.source import Source, Span
from cuda_lint_ir.structs import Struct

from .. import limits
from .tokens import BROKEN, Token, join, lex

_HEAD = re.compile(r"(?:\s|/\*.*?\*/|\\[ \t]*\n)*+([\w$]+)(?:\(([^)]*)\))?", re.DOTALL)
_TEXT = attrgetter("text")
_END = "\0"  # the text of the marker that follows a macro's replacement


class Macro:
    def __init__(self, name: str, parameters: list[str] | None, variadic: bool, body: Span) -> None:
        self.name = name
        self.parameters = parameters  # None for an object-like macro
        self.variadic = variadic
        self.is_weak = False  # it stands in for a library's macro, and `defined` does not see it
        self._body = body

    @cached_property
    def body(self) -> list[Token]:
        return lex(self._body.source, self._body.start, self._body.end)

    @cached_property
    def spellings(self) -> list[tuple[str, Span]]:
        return [(token.text, token.span) for token in self.body]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(map(_TEXT, self.body))

    @cached_property
    def special_words(self) -> frozenset[str]:
        return frozenset({"#", "##", "__VA_OPT__", *(self.parameters or ())})

    @cached_property
    def is_verbatim(self) -> bool:
        return self.special_words.isdisjoint(self.words)

    @property
    def is_value(self) -> bool:
        """Whether it stands for a number or a type, and not for a call, a specifier or nothing."""
        return self.parameters is None and bool(self.words) and not any(each.startswith("__") for each in self.words)


@lru_cache(maxsize=1024)  # units that are given the same macros can share expansions
def define(name: str, value: str) -> Macro | None:
    """The macro of `-DNAME=VALUE`. The name may have parameters."""
    text = f"{name} {value}"
    return read_macro(Source("<command line>", text, is_library=True), 0, len(text))


def read_macro(source: Source, start: int, end: int) -> Macro | None:
    """The macro that the rest of a `#define` line gives."""
    head = _HEAD.match(source.text, start, end)
    if not head:
        return None
    parameters, variadic = None, False
    if head[2] is not None:
        words = [token.text for token in lex(source, *head.span(2))]
        variadic = words[-1:] == ["..."]
        if variadic and words[-2:-1] in ([], [","]):
            words.append("__VA_ARGS__")
        parameters = [word for word in words if word not in (",", "...")]
    return Macro(head[1], parameters, variadic, Span(source, head.end(), end))


_NOWHERE = Span(Source("", ""), 0, 0)
SPECIAL_MACROS = {name: Macro(name, None, False, _NOWHERE) for name in (_END, "__LINE__", "__FILE__", "__COUNTER__")}


class _Painted(Token):
    """A macro's name inside its own expansion. It is never expanded again."""

    __slots__ = ()


class _TooLarge(Exception):
    pass


class Expansion(Struct, frozen=True):
    """What some text expanded to. It holds wherever the words that were looked at mean the same."""

    tokens: list[Token]
    words: set[str]
    macros: dict[str, Macro]  # those among the words
    cost: int


class Expander:
    def __init__(self, macros: dict[str, Macro]) -> None:
        self.macros = macros
        self.dropped: list[Token] = []  # what stands in for each use of a macro that was over a limit
        self._active: list[str] = []
        self._counter = 0
        self._produced = 0
        self._allowed = 0
        self._used: set[Macro] = set()
        self._pasted: set[str] = set()
        self._is_repeatable = True

    def expansion(self, tokens: list[Token], output: list[Token]) -> tuple[Expansion | None, list[Token]]:
        """As `expand`, and also gives a record of the expansion, where it can be used again."""
        self._used, self._pasted, self._is_repeatable = set(), set(), True
        start, produced = len(output), self._produced
        unfinished = self.expand(tokens, output)
        if unfinished or not self._is_repeatable:
            return None, unfinished
        words = self._pasted.union(map(_TEXT, tokens), *(each.words for each in self._used))
        return Expansion(output[start:], words, self._macros_among(words), self._produced - produced), []

    def repeat(self, expansion: Expansion, output: list[Token]) -> bool:
        """False if it does not hold here."""
        is_affordable = self._produced + expansion.cost <= limits.UNIT_EXPANSION_TOKENS
        if not is_affordable or self._macros_among(expansion.words) != expansion.macros:
            return False
        self._produced += expansion.cost
        output += expansion.tokens
        return True

    def _macros_among(self, words: set[str]) -> dict[str, Macro]:
        return {word: self.macros[word] for word in self.macros.keys() & words}

    def expand(self, tokens: list[Token], output: list[Token]) -> list[Token]:
        """Appends the expansion. Returns the tokens of a last use whose arguments have not ended yet."""
        if self.macros.keys().isdisjoint(map(_TEXT, tokens)):
            output += tokens
            return []
        pending = tokens[::-1]
        macros, append, active = self.macros, output.append, self._active
        while pending:
            token = pending.pop()
            if token.text not in macros:
                append(token)
                continue
            mark = len(output)
            self._allowed = min(self._produced + limits.EXPANSION_TOKENS, limits.UNIT_EXPANSION_TOKENS)
            try:
                if not self._replace(token, pending, output, 0):
                    return [token, *reversed(pending)]
                while active:
                    inner = pending.pop()
                    if inner.text not in macros or not self._replace(inner, pending, output, 0):
                        append(inner)
            except _TooLarge as error:
                self._is_repeatable = False
                self._active.clear()
                del pending[next((at for at, each in enumerate(pending) if each.text == _END), len(pending)) :]
                output[mark:] = [token.respelled(f"{BROKEN}the macro {token.text}, which is over the limit of {error}")]
                self.dropped.append(output[-1])
        return []

    def expanded(self, tokens: list[Token]) -> list[Token]:
        output: list[Token] = []
        unfinished = self.expand(tokens, output)
        return output + unfinished

    def _replace(self, name: Token, pending: list[Token], output: list[Token], depth: int) -> bool:
        """Handles one macro name. False if its arguments do not end."""
        macro = self.macros[name.text]
        if name.text in SPECIAL_MACROS:
            self._special(name, output)
        elif type(name) is _Painted or name.text in self._active:
            output.append(_Painted(name.text, name.source, name.start, name.end, name.spelling))
        elif macro.parameters is None:
            self._push(macro, self._substitute(macro, {}, name.span, depth), name, pending)
        elif next((each.text for each in reversed(pending) if each.text != _END), "") != "(":
            output.append(name)
        elif use := self._take_arguments(macro, pending):
            self._push(macro, self._substitute(macro, use[0], join(name, use[1]), depth), name, pending)
        else:
            return False
        return True

    def _special(self, name: Token, output: list[Token]) -> None:
        if name.text == _END:
            if self._active:
                self._active.pop()
        elif name.text == "__COUNTER__":
            output.append(name.respelled(str(self._counter)))
            self._counter += 1
            self._is_repeatable = False
        else:
            output.append(name.respelled(str(name.span.line) if name.text == "__LINE__" else '"file"'))

    def _push(self, macro: Macro, replacement: list[Token], name: Token, pending: list[Token]) -> None:
        self._produced += len(replacement) + 1
        if self._produced > self._allowed:
            whole_unit = self._allowed == limits.UNIT_EXPANSION_TOKENS
            raise _TooLarge(f"{self._allowed if whole_unit else limits.EXPANSION_TOKENS:,} expanded tokens")
        self._active.append(macro.name)
        pending.append(name.respelled(_END))
        pending += reversed(replacement)

    def _take_arguments(self, macro: Macro, pending: list[Token]) -> tuple[dict[str, list[Token]], Token] | None:
        """The arguments by parameter, and the closing parenthesis."""
        parameters = macro.parameters or []
        arguments: list[list[Token]] = [[]]
        depth = ended = 0
        for at in range(len(pending) - 1, -1, -1):
            token = pending[at]
            text = token.text
            if text == _END:
                ended += 1
                continue
            depth += (text == "(") - (text == ")")
            if depth == 0:
                del pending[at:]
                del self._active[len(self._active) - ended :]
                del arguments[0][0]
                arguments += [[]] * (len(parameters) - len(arguments))
                return dict(zip(parameters, arguments, strict=False)), token
            if text == "," and depth == 1 and not (macro.variadic and len(arguments) == len(parameters)):
                arguments.append([])
            else:
                arguments[-1].append(token)
        return None

    def _expand_argument(self, tokens: list[Token], depth: int) -> list[Token]:
        if depth >= limits.MACRO_NESTING:
            raise _TooLarge(f"{limits.MACRO_NESTING} nested macros")
        if self.macros.keys().isdisjoint(map(_TEXT, tokens)):
            return tokens
        pending = tokens[::-1]
        output: list[Token] = []
        while pending:
            token = pending.pop()
            if token.text not in self.macros or not self._replace(token, pending, output, depth + 1):
                output.append(token)
        return output

    def _substitute(self, macro: Macro, arguments: dict[str, list[Token]], use: Span, depth: int) -> list[Token]:
        source, start, end, _ = use
        self._used.add(macro)
        body = [Token(text, source, start, end, at) for text, at in macro.spellings]
        if macro.is_verbatim:
            return body
        rest = (macro.parameters or [""])[-1] if macro.variadic else ""
        if macro.variadic and "__VA_OPT__" in macro.words:
            body = _resolve_optional(body, bool(arguments[rest]))
        expansions: dict[str, list[Token]] = {}
        result: list[Token] = []
        left_is_empty = False
        at = 0
        count = len(body)
        while at < count:
            if body[at].text not in macro.special_words:
                result.append(body[at])
                at, left_is_empty = at + 1, False
                continue
            pasted = body[at].text == "##" and 0 < at < len(body) - 1
            at += pasted
            token = body[at]
            following = body[at + 1].text if at + 1 < len(body) else ""
            if token.text == "#" and following in arguments:
                piece = [token.respelled(_stringify(arguments[following]))]
                at += 1
            elif token.text not in arguments:
                piece = [token]
            elif pasted or following == "##":
                piece = arguments[token.text]
            else:
                if token.text not in expansions:
                    expansions[token.text] = self._expand_argument(arguments[token.text], depth)
                piece = expansions[token.text]
            at += 1
            if pasted and token.text == rest and body[at - 3].text == ",":
                result[-1:] = [result[-1], *piece] if piece else []  # GNU's `, ## __VA_ARGS__`
            elif pasted and piece and not left_is_empty:
                joined = _paste(result[-1], piece[0], use)
                self._pasted.update(map(_TEXT, joined))
                result[-1:] = [*joined, *piece[1:]]
            else:
                result += piece
            left_is_empty = not piece and (left_is_empty or not pasted)
        return result


def _resolve_optional(body: list[Token], keep: bool) -> list[Token]:
    result: list[Token] = []
    depth = -1
    for token in body:
        if depth < 0 and token.text == "__VA_OPT__":
            depth = 0
        elif depth < 0:
            result.append(token)
        else:
            depth += (token.text == "(") - (token.text == ")")
            if depth == 0:
                depth = -1
            elif keep and not (depth == 1 and token.text == "("):
                result.append(token)
    return result


def _paste(left: Token, right: Token, use: Span) -> list[Token]:
    text = left.text + right.text
    pieces = [text] if text.isidentifier() else [each.text for each in lex(Source("", text), 0, len(text))]
    if pieces == [left.text, right.text]:
        # Lexed apart, as `>` and `=` are, so they must be seen to touch.
        spelled = Source(use.source.path, text, is_library=True)
        return [Token(each.text, use.source, use.start, use.end, each.span) for each in lex(spelled, 0, len(text))]
    return [Token(piece, use.source, use.start, use.end, left.spelling or right.spelling) for piece in pieces]


def _stringify(tokens: list[Token]) -> str:
    text = "".join(" " * (at > 0 and not tokens[at - 1].touches(each)) + each.text for at, each in enumerate(tokens))
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
