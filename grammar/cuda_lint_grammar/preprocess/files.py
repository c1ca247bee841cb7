"""A file cut into directives and plain text. Each piece is lexed once, and only if it is used."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from operator import attrgetter
from typing import Protocol

from cuda_lint_ir.source import Source, Span

from .. import limits
from .macros import Expansion, Macro, read_macro
from .tokens import Token, join, lex

COMMENT_OR_LITERAL = r"""//(?:\\[ \t]*\n|[^\n])*+ | /\*.*?(?:\*/|\Z) | "(?<=R")(?P<tag>[^\s()\\]{0,16})\(.*?\)(?P=tag)"
    | "(?:\\.|[^"\\\n])*+" | '(?<![0-9a-fA-F]')(?:\\.|[^'\\\n]){1,12}' """
_HASH = re.compile(rf"{COMMENT_OR_LITERAL} | \#", re.VERBOSE | re.DOTALL)
_DIRECTIVE = re.compile(
    rf"""(?:[ \t]|/\*.*?\*/|\\[ \t]*\n)*+(?P<name>\w*)
    (?:[^\n\\/"']++ | \\[ \t]*\n | {COMMENT_OR_LITERAL} | [^\n])*+""",
    re.VERBOSE | re.DOTALL,
)
ARCHITECTURE_MACRO = re.compile(r"__CUDA_ARCH_(?!LIST)\w+")
OPENERS = frozenset({"if", "ifdef", "ifndef"})
ALTERNATIVES = frozenset({"elif", "elifdef", "elifndef", "else"})


class Piece:
    """A directive, or the text between two. A directive's range is what follows its name."""

    def __init__(self, source: Source, directive: str | None, start: int, end: int) -> None:
        self.source = source
        self.directive = directive
        self.start = start
        self.end = end
        self.next_branch = -1  # for a conditional: the index of its #elif, #else or #endif
        self.parent: Piece | None = None  # the directive of the innermost branch that it stands in
        self.previous_branch: Piece | None = None  # for an #elif or #else
        self.expansion: tuple[list[Piece], Expansion] | None = None  # the latest, of the pieces from this one on

    @cached_property
    def tokens(self) -> list[Token]:
        return lex(self.source, self.start, self.end)

    @cached_property
    def macro(self) -> Macro | None:
        return read_macro(self.source, self.start, self.end)

    @property
    def span(self) -> Span:
        """From its first token to its last."""
        return join(self.tokens[0], self.tokens[-1]) if self.tokens else Span(self.source, self.start, self.end)

    @property
    def chain(self) -> list[Piece]:
        """For a conditional directive: itself, then the earlier branches of its `#if`, which must all fail."""
        chain = [self]
        while chain[-1].previous_branch:
            chain.append(chain[-1].previous_branch)
        return chain

    @property
    def branches(self) -> tuple[Piece, ...]:
        """The conditional directives that it stands under, outermost first."""
        found, branch = [], self.parent
        while branch:
            found.append(branch)
            branch = branch.parent
        return tuple(reversed(found))


class SourceFile:
    """Keep one for as long as its text stands, and every translation unit shares its tokens."""

    def __init__(self, path: str, text: str, is_library: bool = False) -> None:
        self.source = Source(path, text, is_library)

    @cached_property
    def pieces(self) -> list[Piece]:
        pieces = _cut(self.source) if len(self.source.text) <= limits.FILE_CHARACTERS else []
        open_branches: list[Piece] = []
        for index, piece in enumerate(pieces):
            if open_branches and (piece.directive in ALTERNATIVES or piece.directive == "endif"):
                piece.previous_branch = open_branches.pop()
                piece.previous_branch.next_branch = index
            piece.parent = open_branches[-1] if open_branches else None
            if piece.directive in OPENERS or (piece.previous_branch and piece.directive != "endif"):
                open_branches.append(piece)
        for piece in open_branches:
            piece.next_branch = len(pieces)
        return pieces

    @cached_property
    def guard(self) -> Piece | None:
        """The `#ifndef` of its include guard."""
        directives = [each for each in self.pieces if each.directive not in (None, "pragma")]
        if len(directives) < 3 or directives[0] is not directives[-1].previous_branch:
            return None
        macro = directives[1].macro if directives[1].directive == "define" else None
        is_guard = macro and macro.words <= {"1"} and any(each.text == macro.name for each in directives[0].tokens)
        return directives[0] if is_guard else None

    @cached_property
    def names_architecture(self) -> bool:
        """Whether its text has one of the macros that differ between nvcc's passes."""
        return bool(ARCHITECTURE_MACRO.search(self.source.text))

    @cached_property
    def names_packing(self) -> bool:
        """Whether it may hold a `pack` pragma, in any spelling."""
        return bool(re.search(r"pack(?<=\bpack)\s*\(", self.source.text))

    def pieces_in(self, start: int, end: int) -> list[Piece]:
        """Those that overlap a range of the text."""
        first = bisect_right(self.pieces, start, key=attrgetter("end"))
        return self.pieces[first : bisect_left(self.pieces, end, key=attrgetter("start"))]


class Files(Protocol):
    """Where headers come from. The front end never touches the disk itself."""

    def include(self, name: str, includer: str, angled: bool) -> SourceFile | None:
        """The file that `#include` means, given the path of the one that it stands in."""


def _cut(source: Source) -> list[Piece]:
    text, pieces = source.text, []
    position = plain_start = 0
    comment_end = comment_start = -1
    while found := _HASH.search(text, position):
        position = found.end()
        if found[0] != "#":
            comment_start, comment_end = found.span() if found[0].startswith("/*") else (-1, -1)
            continue
        before = found.start()
        if comment_end >= 0 and not text[comment_end:before].strip(" \t"):
            before = comment_start
        comment_end = -1
        if text[text.rfind("\n", 0, before) + 1 : before].strip():
            continue
        if text[plain_start : found.start()].strip():
            pieces.append(Piece(source, None, plain_start, found.start()))
        directive = _DIRECTIVE.match(text, position)
        assert directive
        position = plain_start = directive.end()
        pieces.append(Piece(source, directive["name"], directive.end("name"), position))
    return [*pieces, Piece(source, None, plain_start, len(text))]
