"""Python files and notebooks, which may contain CUDA: which of them do, and which use another file's."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping

from cuda_lint_grammar.preprocess.files import COMMENT_OR_LITERAL

from . import notebooks, textfile
from .paths import closeness, is_container, is_under
from .tree import Scope, Tree

MOST_BYTES = 512 << 20  # a notebook keeps its pictures and its outputs too
CUDA_WORDS = ("__global__", "RawKernel", "RawModule", "SourceModule", "load_inline", "CreateProgram", "LaunchConfig")
"""A file with none of these neither holds a kernel nor compiles one."""
COMPILING_NAME = "Raw(?:Kernel|Module)|SourceModule|load_inline|Program|LaunchConfig|compile_(?:with_cache|using_nvrtc)"
"""A pattern for the names by which Python libraries compile a CUDA source."""
_COMPILES = re.compile(f"{COMPILING_NAME}|compile_kernel".encode())
_MOST_READERS = 4  # of one file; each costs an evaluation of its Python


class Containers:
    def __init__(self, tree: Tree, unsaved: Mapping[str, str]) -> None:
        self._tree = tree
        self._unsaved = unsaved
        self._bytes: dict[Scope, dict[str, bytes]] = {}
        self._with_cuda: set[str] = set()  # those of them with one of the words

    def may_embed(self, path: str) -> bool:
        """Whether it has one of the `CUDA_WORDS`, or cannot be read. Its text is neither decoded nor kept."""
        try:
            return _has_cuda_word(self._read(path))
        except textfile.UnreadableFile:
            return True

    def readers(self, path: str) -> list[str]:
        """The nearest few that may import this Python module, or read and compile this CUDA file."""
        files = self._all_near(path)
        if is_container(path):
            imports = _importing(path)
            found = [each for each, data in files.items() if each != path and imports(data)]
        else:
            name = os.path.basename(path).encode(errors="replace")
            naming = (each for each, data in files.items() if each in self._with_cuda and name in data)
            found = [each for each in naming if _COMPILES.search(files[each])]
        return sorted(found, key=lambda each: -closeness(each, path))[:_MOST_READERS]

    def _read(self, path: str) -> bytes:
        if path in self._unsaved:
            return self._unsaved[path].encode(errors="replace")
        return textfile.read_bytes(path, MOST_BYTES)

    def _all_near(self, path: str) -> dict[str, bytes]:
        scope = self._tree.scope(os.path.dirname(path))
        if scope not in self._bytes:
            self._bytes[scope] = dict(self._candidates(scope))
        return self._bytes[scope]

    def _candidates(self, scope: Scope) -> Iterator[tuple[str, bytes]]:
        unsaved = (each for each in self._unsaved if is_container(each) and is_under(each, scope.folder))
        for path in dict.fromkeys([*self._tree.containers(scope), *unsaved]):
            try:
                data = self._read(path)
            except textfile.UnreadableFile:
                continue
            if _has_cuda_word(data):
                self._with_cuda.add(path)
            if path in self._with_cuda or not notebooks.is_notebook(path):
                yield path, data


def quotes_kernel(cpp: str) -> bool:
    """Whether a C++ text has `__global__` in a string literal."""
    if 'R"' not in cpp and not re.search(r'__global__[^\n]*["\\]', cpp):
        return False
    literals = re.finditer(COMMENT_OR_LITERAL, cpp, re.VERBOSE | re.DOTALL)
    return any("__global__" in each[0] for each in literals if each[0].startswith('"'))


def _has_cuda_word(data: bytes) -> bool:
    return any(word.encode() in data for word in CUDA_WORDS)


def _importing(module: str) -> Callable[[bytes], bool]:
    """Tells the files whose imports name a module."""
    folder, name = os.path.split(os.path.splitext(module)[0])
    word = (os.path.basename(folder) if name == "__init__" else name).encode(errors="replace")
    pattern = re.compile(rb"\b(?:from|import)[ \t](?:[\w., \t]*|[\w. \t]*\([\w\s,]*)\b%s\b" % re.escape(word))
    return lambda data: word in data and pattern.search(data) is not None
