"""Finds the kernels in a file's text, in every conditional branch, so that none can be passed over in silence."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct

from .preprocess.branches import is_dead
from .preprocess.files import COMMENT_OR_LITERAL, Piece, SourceFile
from .preprocess.tokens import Token, is_word, scan
from .syntax import keywords

KERNEL_KEYWORD = "__global__"
_MACRO = r"\b([A-Z_][A-Z\d_]++)\s+"
_SPECIFIERS = r"(?:(?:static|inline|__\w+__(?:\s*\([^;{}]*?\))?)\s+)*+"
_BEFORE_VOID = re.compile(rf"{_MACRO}{_SPECIFIERS}\Z")
_AFTER_VOID = re.compile(rf"void(?<=\bvoid)\s+(?:{_MACRO})?{_SPECIFIERS}(\w+)\s*\(")
_LONGEST_SPECIFIERS = 200  # characters


class WrittenKernel(Struct, frozen=True):
    name: str
    span: Span
    branches: tuple[Piece, ...]  # the conditional directives that it stands under, outermost first
    is_dead: bool  # no -D would turn it on for CUDA


def written_kernels(file: SourceFile, macros: Collection[str] = ()) -> list[WrittenKernel]:
    """The kernels that the file defines. `macros` are the names that stand for `__global__`.

    Only their heads are lexed, so no limit on a file's tokens hides one.
    """
    markers = [each for each in (KERNEL_KEYWORD, *macros) if each in file.source.text]
    if not markers:
        return []
    search = re.compile(
        rf"{COMMENT_OR_LITERAL} | (?P<marker>{'|'.join(map(re.escape, markers))})(?![\w$])", re.VERBOSE | re.DOTALL
    )
    text, found = file.source.text, {}
    texts = [each for each in file.pieces if each.directive is None]
    for number, piece in enumerate(texts):
        for each in search.finditer(text, piece.start, piece.end):
            if each["marker"] and not is_word(text[each.start() - 1 : each.start() + 1] if each.start() else ""):
                name = _defined_name(_tokens_from(texts[number:], each.start()), markers)
                if name and name.start not in found:
                    branches = piece.branches
                    found[name.start] = WrittenKernel(name.text, name.span, branches, any(map(is_dead, branches)))
    return list(found.values())


def macros_beside_void(text: str) -> dict[str, list[str]]:
    """Each word in capitals that stands where `__global__` could, with the functions that it stands before."""
    found: dict[str, list[str]] = {}
    for head in _AFTER_VOID.finditer(text):
        before = _BEFORE_VOID.search(text, max(head.start() - _LONGEST_SPECIFIERS, 0), head.start())
        line = text[text.rfind("\n", 0, before.start()) + 1 : before.start()] if before else "#"
        for macro in filter(None, (head[1], before[1] if before and not line.lstrip().startswith("#") else None)):
            found.setdefault(macro, []).append(head[2])
    return found


def _tokens_from(texts: list[Piece], start: int) -> Iterator[Token]:
    """The tokens from an offset on. Of a conditional that the offset stands in, the later branches are left out."""
    own = set(texts[0].branches)
    for piece in texts:
        if all(own.isdisjoint(branch.chain[1:]) for branch in piece.branches):
            yield from scan(piece.source, max(start, piece.start), piece.end)


def _defined_name(tokens: Iterator[Token], markers: Collection[str]) -> Token | None:
    """The last word before a `(` in a head that starts with a marker, if a body follows it."""
    marker = next(tokens)
    name = word = None
    depth, previous = 0, ""
    for token in tokens:
        text = token.text
        if not previous and marker.text != KERNEL_KEYWORD and not is_word(text):
            return None  # the name means something else here
        if text == "{" and (depth <= 0 or previous == ")"):  # a `<` among the parameters may be a comparison
            return name
        if text == ";" or (name and text in markers) or (text == "}" and depth <= 0):
            return None
        if depth == 0 and text == "(" and word:
            name, word = word, None
        elif depth == 0 and is_word(text):
            word = None if text in keywords.RESERVED else token
        depth = max(depth + (text in ("(", "<")) - (text in (")", ">")), 0)
        previous = text
    return None
