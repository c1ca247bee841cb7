"""Sorts a notebook's cells into Python, CUDA programs, and the files that `%%writefile` makes."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cuda_lint_grammar.written import KERNEL_KEYWORD
from cuda_lint_ir.source import Source, Span
from cuda_lint_ir.structs import Struct, field

from .._config import compiler_flags
from .._config.options import Build
from .._project.index import has_launch
from .._project.paths import is_source, joined
from .python.literals import STRING
from .python.parsing import Script
from .sources import EmbeddedSource, defines_kernel
from .text import Text

_MAGIC = re.compile(r"(?:[ \t]*(?:#[^\n]*)?\n)*[ \t]*%%(?P<name>\w+)(?P<rest>[^\n]*)\n?")
_COMMENT_LINES = re.compile(r"(?:[ \t]*(?:#(?!\s*(?:include|define|if|pragma|undef))[^\n]*)?\n)*")
_STRING_OR_COMMENT = re.compile(rf"\#[^\n]* | {STRING}", re.VERBOSE | re.DOTALL)
_COMPILER_LINE = re.compile(r"(?m)^[ \t]*!?[^#\n]*?\b((?:nvcc|hipcc)\s(?:\\\n|[^\n&|;#])*)")
_CUDA_MAGICS = frozenset({"cu", "cuda", "gpu", "nvcc", "cuda_group_save", "hip"})
_WRITING_MAGICS = frozenset({"writefile", "file"})
_PYTHON_MAGICS = frozenset({"time", "timeit", "capture", "prun", "nsys", "ncu"})


class Written(NamedTuple):
    """A file as one cell leaves it."""

    path: str
    text: Text
    flags: Sequence[str] = ()  # that the cell itself gives


class Notebook(Struct):
    path: str
    scripts: list[Script] = field(default_factory=list)  # the cells of Python, which share their variables
    written_scripts: list[Script] = field(default_factory=list)  # the Python files that cells write
    files: list[Written] = field(default_factory=list)  # in the order of the cells
    commands: list[str] = field(default_factory=list)  # that call a compiler

    def add(self, cell: Source) -> None:
        magic = _MAGIC.match(cell.text)
        name, words = (magic["name"], _words(magic["rest"])) if magic else ("", [])
        start = magic.end() if magic else 0
        body = Text.written(Span(cell, start, len(cell.text)))
        if name in _CUDA_MAGICS:
            self._add_program(cell, body, words)
        elif name in _WRITING_MAGICS and (names := [each for each in words if not each.startswith("-")]):
            self._add_file(joined(os.path.dirname(self.path), names[0]), body, "-a" in words or "--append" in words)
            self.written_scripts += [Script(cell, start)] if names[0].endswith(".py") else []
        elif not magic and KERNEL_KEYWORD in _STRING_OR_COMMENT.sub("", cell.text) and defines_kernel(cell.text):
            comments = _COMMENT_LINES.match(cell.text)
            self._add_program(cell, body.cut(comments.end() if comments else 0), [])
        else:
            self.commands += _COMPILER_LINE.findall(cell.text)
            self.scripts += [Script(cell, start)] if not magic or name in _PYTHON_MAGICS else []

    def _add_program(self, cell: Source, body: Text, words: list[str]) -> None:
        name = _option(words, "-n", "--name")
        path = joined(os.path.dirname(self.path), name) if name else f"{self.path}#{len(self.files)}.cu"
        self.files.append(Written(path, body, _words(_option(words, "-c", "--compiler-args") or "")))

    def _add_file(self, path: str, body: Text, appends: bool) -> None:
        earlier = next((each for each in reversed(self.files) if each.path == path), None)
        if appends and earlier:
            self.files.remove(earlier)
            body = earlier.text + Text.made("" if earlier.text.string.endswith("\n") else "\n") + body
        self.files.append(Written(path, body))

    def sources(self, root: str) -> Iterator[EmbeddedSource]:
        """Each CUDA cell sees the other files as they were last written, or else as they are first written later."""
        files = [each for each in self.files if is_source(each.path)]
        for at, (path, text, flags) in enumerate(files):
            if KERNEL_KEYWORD in text.string or has_launch(text.string):
                ordered = [*reversed(files[at + 1 :]), *files[: at + 1]]
                texts = {
                    each.path: each.text for each in ordered if each.path == path or self._may_join(each, files[at])
                }
                yield EmbeddedSource(path, texts, self.path, self._build(path, flags, root))

    def _may_join(self, other: Written, own: Written) -> bool:
        """Whether another file may be a part of the same program: as a header, an includer, or in one command."""
        name, own_name = os.path.basename(other.path), os.path.basename(own.path)
        is_linked = any(name in each and own_name in each for each in self.commands)
        is_program = "main(" in other.text.string or other.path.startswith(self.path)
        return (
            is_linked
            or name in own.text.string
            or own_name in other.text.string
            or not (is_program or name.endswith((".cu", ".cpp")))
        )

    def _build(self, path: str, flags: Sequence[str], root: str) -> Build:
        command = next((_words(each) for each in self.commands if os.path.basename(path) in each), ["nvcc", *flags])
        known = [each for each in command if not re.search(r"[${]", each)]
        return compiler_flags.read(known or ["nvcc"], os.path.dirname(self.path), root)


def is_cuda_cell(cell: Source) -> bool:
    notebook = Notebook("")
    notebook.add(cell)
    return bool(notebook.files) and not notebook.written_scripts


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line.replace("\\\n", " "))
    except ValueError:
        return line.split()


def _option(words: list[str], *names: str) -> str | None:
    pairs = [*pairwise(words), *(each.partition("=")[::2] for each in words if "=" in each)]
    return next((value for name, value in pairs if name in names), None)
