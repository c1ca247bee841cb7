"""Lists the kernels in a file without parsing it.

It shares nothing with cuda-lint's front end, so that a kernel which that loses still counts. Macros are not expanded,
though a few libraries' names for `__global__` are known. Every branch of an `#if` counts, unless it is literally dead.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .product import Place
from .sources import CUDA_SUFFIXES

_COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\n|[^\n])* | /\*.*?\*/
      | \b(?:u8|[uUL])?R"(?P<tag>[^\s()\\]{0,16})\(.*?\)(?P=tag)"
      | "(?:\\.|[^"\\\n])*"
      | \b(?P<number>\d(?:'?\w)*)  # matched only so that 1'000 opens no literal
      | '(?:\\.|[^'\\\n])+'""",
    re.DOTALL | re.VERBOSE,
)
_LOGICAL_LINE = re.compile(r"(?:[^\n]*\\[ \t]*\n)*[^\n]*\n")
_DIRECTIVE = re.compile(r"\s*#\s*(\w*)(.*)", re.DOTALL)
_LITERAL_CONDITIONS = {"0": False, "false": False, "1": True, "true": True}
_HEAD_TOKEN = re.compile(r"\w+|\[\[.*?\]\]|\S")
_BRACKETS = {"(": re.compile("[()]"), "{": re.compile("[{}]"), "<": re.compile("[<>]")}
_GLOBAL = re.compile(r"\b(?:__global__|CUTLASS_GLOBAL|CUCO_KERNEL|CUDF_KERNEL|RAFT_KERNEL)\b")
_SHARED = re.compile(r"\b__shared__\b")
_BARRIER = re.compile(r"\b__syncthreads(?:_and|_or|_count)?\s*\(")


class Definition(NamedTuple):
    """A kernel as it is written. The flags describe its own text, and not that of its callees."""

    name: str
    place: Place  # of the name
    end_line: int
    declares_shared: bool
    has_barrier: bool


def definitions(root: Path, entries: Iterable[str]) -> Iterator[Definition]:
    """The kernels in these files and folders under the root, in order."""
    paths = {path for entry in entries for path in (root / entry, *(root / entry).rglob("*"))}
    for path in sorted(each for each in paths if each.name.endswith(CUDA_SUFFIXES) and each.is_file()):
        code = code_only(path.read_text(encoding="utf-8-sig", errors="replace"))
        for name, start in filter(None, (_name_and_body(code, each.end()) for each in _GLOBAL.finditer(code))):
            end = _closing(code, start)
            yield Definition(
                name[0],
                Place(path.relative_to(root).as_posix(), code.count("\n", 0, name.start()) + 1),
                code.count("\n", 0, end) + 1,
                bool(_SHARED.search(code, start, end)),
                bool(_BARRIER.search(code, start, end)),
            )


@dataclass
class _Branch:
    """The current branch of an open `#if`."""

    start: int  # the index of its first line
    is_dead: bool
    is_last: bool  # no later branch counts


def code_only(source: str) -> str:
    """The text with spaces in place of comments, literals, directives and dead branches."""
    text = _COMMENT_OR_LITERAL.sub(lambda found: found["number"] or _blank(found[0]), source + "\n")
    lines: list[str] = []
    branches: list[_Branch] = []
    for line in _LOGICAL_LINE.findall(text):
        directive = _DIRECTIVE.match(line)
        lines.append(_blank(line) if directive or any(each.is_dead for each in branches) else line)
        if not directive:
            continue
        word, holds = directive[1], _LITERAL_CONDITIONS.get(directive[2].strip("() \t\n"))
        is_over = False
        if branches and (word == "endif" or word.startswith("el")):
            ended = branches.pop()
            body = "".join(lines[ended.start :])
            is_over = ended.is_last or body.count("{") != body.count("}")  # another would open the same brace again
        if word.startswith(("if", "el")):
            branches.append(_Branch(len(lines), is_over or holds is False, is_over or holds is True))
    return "".join(lines)


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _closing(code: str, start: int) -> int:
    """The offset of the bracket that closes the one at `start`, or else the end of the code."""
    depth = 0
    for bracket in _BRACKETS[code[start]].finditer(code, start):
        depth += 1 if bracket[0] == code[start] else -1
        if depth == 0:
            return bracket.start()
    return len(code) - 1


def _name_and_body(code: str, position: int) -> tuple[re.Match[str], int] | None:
    """The name and the opening brace of the function whose head goes on at `position`. None for a declaration."""
    name = word = None
    while token := _HEAD_TOKEN.search(code, position):
        position = _closing(code, token.start()) + 1 if token[0] in ("(", "<") else token.end()
        if token[0] == "(" and word and word[0] not in ("__attribute__", "noexcept"):
            name, word = word, None  # attributes come before the name, so the last `word(` is the name
        elif token[0] in ("{", ";", "}", ")", "__global__"):
            return (name, token.start()) if name and token[0] == "{" else None
        elif token[0].isidentifier():
            word = token
    return None
