"""Outlines the statements of a function as they are written, to find the places where text can go.

The front end's tree cannot serve for that, as its macros are expanded and its inactive branches are gone.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto

from cuda_lint_grammar.preprocess import files
from cuda_lint_grammar.preprocess.tokens import Token, is_word
from cuda_lint_ir.structs import Struct, field

OPENERS = {"(": ")", "[": "]", "{": "}"}
ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<="})
JUMPS = frozenset({"return", "break", "continue", "goto"})
_BEFORE_A_BODY = frozenset({")", "const", "noexcept", "override"})


class StatementKind(Enum):
    BLOCK = auto()
    IF = auto()
    LOOP = auto()
    SWITCH = auto()
    SIMPLE = auto()


class Statement(Struct, eq=False):
    """A range of tokens. The body of a branch or a loop is always a block, which may have no braces."""

    kind: StatementKind
    first: int  # of the file's tokens
    last: int
    head: range = range(0)  # what stands in the parentheses
    children: list[Statement] = field(default_factory=list)
    parent: Statement | None = None
    has_braces: bool = True

    def __post_init__(self) -> None:
        for child in self.children:
            child.parent = self

    @property
    def extent(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def index(self) -> int:
        return self.parent.children.index(self) if self.parent else 0

    def outward(self) -> Iterator[Statement]:
        yield self
        if self.parent:
            yield from self.parent.outward()


class Function:
    def __init__(self, code: Code, head: range, body: Statement) -> None:
        self.code = code
        self.head = head
        self.body = body

    def innermost(self, offset: int) -> Statement:
        tokens, found = self.code.tokens, self.body
        while inner := [each for each in found.children if tokens[each.first].start <= offset < tokens[each.last].end]:
            found = inner[0]
        return found

    @property
    def words(self) -> list[str]:
        return self.code.texts(range(self.head.start, self.body.last))

    @property
    def has_conditional_jump(self) -> bool:
        """Whether a jump stands under an `#if`, so that another build may let other threads through."""
        depths = self.code.conditional_depths
        return any(self.code.words[at] in JUMPS and depths[at] > depths[self.body.first] for at in self.body.extent)


class Code:
    """One file's tokens, from every conditional branch."""

    def __init__(self, file: files.SourceFile) -> None:
        self.source = file.source
        self.tokens: list[Token] = []
        self.conditional_depths: list[int] = []  # for each token, the number of `#if`s around it
        depth = 0
        for piece in file.pieces:
            depth += (piece.directive in files.OPENERS) - (piece.directive == "endif")
            if not piece.directive:
                self.tokens += piece.tokens
                self.conditional_depths += [depth] * len(piece.tokens)
        self.words = [token.text for token in self.tokens]
        self._closers: dict[int, int] = {}
        self._functions: dict[int, Function] = {}
        waiting: list[int] = []
        for at, word in enumerate(self.words):
            if word in OPENERS:
                waiting.append(at)
            elif waiting and word == OPENERS[self.words[waiting[-1]]]:
                self._closers[waiting.pop()] = at

    def texts(self, tokens: range) -> list[str]:
        return self.words[tokens.start : tokens.stop]

    def text(self, tokens: range) -> str:
        return self.source.text[self.tokens[tokens[0]].start : self.tokens[tokens[-1]].end] if tokens else ""

    def outermost(self, tokens: range) -> Iterator[int]:
        """The tokens that are in no brackets, with each opener standing for its group."""
        at = tokens.start
        while at < tokens.stop:
            yield at
            at = self._closers.get(at, at) + 1

    def split(self, tokens: range, *separators: str) -> list[range]:
        cuts = [at for at in self.outermost(tokens) if self.words[at] in separators]
        return list(map(range, [tokens.start, *(at + 1 for at in cuts)], [*cuts, tokens.stop]))

    def between(self, before: int, after: int) -> str:
        """All the text between two tokens, comments included."""
        return self.source.text[self.tokens[before].end : self.tokens[after].start]

    def function_at(self, offset: int) -> Function | None:
        """The function around an offset. None where there is none, or its statements cannot be told apart."""
        at = head = 0
        while at < len(self.words) and self.tokens[at].start <= offset:
            closer = self._closers.get(at, at)
            is_inside = self.words[at] == "{" and (closer == at or offset < self.tokens[closer].end)
            if is_inside and self.words[at - 1] in _BEFORE_A_BODY:
                try:
                    return self._functions.setdefault(at, Function(self, range(head, at), self._statement(at)))
                except LookupError:
                    return None
            ends_head = self.words[at] in ("{", ";")
            at = at + 1 if is_inside else closer + 1
            head = at if ends_head else head
        return None

    def _statement(self, at: int) -> Statement:
        word = self.words[at]
        if word == "{":
            children, inner = [], at + 1
            while inner < self._closers[at]:
                children.append(self._statement(inner))
                inner = children[-1].last + 1
            return Statement(StatementKind.BLOCK, at, self._closers[at], children=children)
        if word == "do":
            body = self._body(at + 1)
            closer = self._closers[body.last + 2]
            return Statement(StatementKind.LOOP, at, closer + 1, range(body.last + 3, closer), [body])
        opener = at + 1 + (self.words[at + 1] == "constexpr")
        if is_word(word) and self.words[opener] == "(":
            closer = self._closers[opener]
            # A macro with a block after it is taken for the head of a loop.
            if word in ("if", "for", "while", "switch") or self.words[closer + 1] == "{":
                bodies = [self._body(closer + 1)]
                if word == "if" and self.words[bodies[0].last + 1] == "else":
                    bodies.append(self._body(bodies[0].last + 2))
                kind = {"if": StatementKind.IF, "switch": StatementKind.SWITCH}.get(word, StatementKind.LOOP)
                return Statement(kind, at, bodies[-1].last, range(opener + 1, closer), bodies)
        ending = ":" if word in ("case", "default") else ";"
        for last in self.outermost(range(at, len(self.words))):
            if self.words[last] in (ending, "}"):
                return Statement(StatementKind.SIMPLE, at, max(at, last - (self.words[last] == "}")))
        raise LookupError

    def _body(self, at: int) -> Statement:
        body = self._statement(at)
        if body.kind is StatementKind.BLOCK:
            return body
        return Statement(StatementKind.BLOCK, body.first, body.last, children=[body], has_braces=False)
