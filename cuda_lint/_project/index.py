"""What the bare text of a project's files tells: which include what, and which name a function or hold a launch."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from cuda_lint_grammar.syntax.parallel_algorithms import ALGORITHMS
from cuda_lint_grammar.written import KERNEL_KEYWORD

from . import symbols

_INCLUDE = re.compile(r'#[ \t]*include[ \t]*(?:"([^"\n]+)"|<([^>\n]+)>)')
_DEFINE = re.compile(r"#[ \t]*define[ \t]+(\w+)((?:\\\n|[^\n])*)")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_CHEVRONS = re.compile(r"<[ ]*<[ ]*<")
_BEFORE_CHEVRONS = r"\s*(?:<[^;{}]*>\s*)?"  # what may follow a kernel's name: its template arguments
_LAUNCHED_NAME = re.compile(rf"\b(\w+){_BEFORE_CHEVRONS}$")
_LONGEST_HEAD = 400  # characters of a kernel's name and template arguments; it keeps the search linear
_LAUNCH_CALL = re.compile(r"cu(?:da)?(?:Launch(?:Cooperative)?Kernel|FuncSetAttribute|GraphAddKernelNode)")
_ALGORITHM_CALL = re.compile(
    "|".join(rf"{owner}\s*::\s*(?:{'|'.join(names)})\b" for owner, names in ALGORITHMS.items())
)
_NO_WORD = bytes(each if chr(each).isalnum() or each == ord("_") or each > 127 else ord(" ") for each in range(256))
_SEARCHES_BEFORE_INDEX = 60  # an index of every word costs about as much as so many searches for one


def has_launch(text: str) -> bool:
    """Whether it launches a kernel, opts one in, or gives a device lambda to a parallel algorithm."""
    if _CHEVRONS.search(text) or _LAUNCH_CALL.search(text):
        return True
    return ("__device__" in text or "KOKKOS_" in text) and bool(_ALGORITHM_CALL.search(text))


def launched_names(text: str) -> list[str]:
    """The names that stand before `<<<`, or before template arguments that do."""
    heads = (text[max(each.start() - _LONGEST_HEAD, 0) : each.start()] for each in _CHEVRONS.finditer(text))
    return list(dict.fromkeys(found[1] for found in map(_LAUNCHED_NAME.search, heads) if found))


def _words(text: str) -> set[bytes]:
    return set(text.encode(errors="replace").translate(_NO_WORD).split())


class KernelMacro(Enum):
    """How a macro makes a kernel."""

    SPECIFIER = auto()  # it is defined as `__global__`, or it is undefined and spelt so
    LAUNCHED = auto()  # it is undefined, and stands before a function that is launched
    DEFINITION = auto()  # it takes arguments, or writes a whole kernel


class Include(NamedTuple):
    """One `#include` line, in whatever conditional branch."""

    name: str
    includer: str
    angled: bool


class IndexedFile:
    """One file's text, and what has been worked out from it."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._roles: dict[str, set[symbols.Mention]] = {}

    @cached_property
    def includes(self) -> list[Include]:
        found = _INCLUDE.finditer(self.text)
        names = [each.groups() for each in found if not _is_in_comment(self.text, each.start())]
        return [Include((quoted or angled).replace("\\", "/"), self.path, bool(angled)) for quoted, angled in names]

    @cached_property
    def has_launch(self) -> bool:
        return has_launch(self.text)

    @cached_property
    def macros(self) -> list[tuple[str, str]]:
        """Each `#define`, as its name and the rest of it."""
        return _DEFINE.findall(self.text)

    @cached_property
    def defined_names(self) -> set[str]:
        return symbols.defined_names(self.text)

    @cached_property
    def defines_main(self) -> bool:
        return symbols.defines_main(self.text)

    @cached_property
    def words(self) -> set[bytes]:
        """Bytes are split into words many times faster than a string is."""
        return _words(self.text)

    def declares_before(self, header: str) -> bool:
        """Whether it defines a macro or declares something ahead of its last mention of the header."""
        start = _COMMENT.sub("", self.text[: self.text.rfind(header)])
        return ";" in start or any(body.strip() for _, body in _DEFINE.findall(start))

    def roles(self, name: str) -> set[symbols.Mention]:
        if name not in self._roles:
            self._roles[name] = symbols.roles(self.text, name)
        return self._roles[name]


class Index:
    """The files of one scope. None is read until a question needs its text."""

    def __init__(self, paths: Sequence[str], read: Callable[[str], IndexedFile]) -> None:
        self._paths = paths
        self._read = read
        self._naming: dict[str, list[IndexedFile]] = {}

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._paths:
            found[os.path.basename(path)].append(path)
        return dict(found)

    @cached_property
    def texts(self) -> list[IndexedFile]:
        return list(map(self._read, self._paths))

    @cached_property
    def includes(self) -> dict[str, list[Include]]:
        """By the last part of the header's name."""
        found = defaultdict(list)
        for each in (include for text in self.texts for include in text.includes):
            found[each.name.rpartition("/")[2]].append(each)
        return dict(found)

    def naming(self, word: str) -> list[IndexedFile]:
        """The files that hold the word."""
        if word not in self._naming:
            if len(self._naming) >= _SEARCHES_BEFORE_INDEX:
                return self._by_word.get(word.encode(errors="replace"), [])
            search = re.compile(rf"{re.escape(word)}(?<=\b{re.escape(word)})\b").search
            self._naming[word] = [each for each in self.texts if word in each.text and search(each.text)]
        return self._naming[word]

    @cached_property
    def _by_word(self) -> dict[bytes, list[IndexedFile]]:
        found = defaultdict(list)
        for text in self.texts:
            for word in _words(text.text):
                found[word].append(text)
        return dict(found)

    @cached_property
    def kernel_macros(self) -> dict[str, KernelMacro]:
        """The macros that expand to `__global__`."""
        found: dict[str, KernelMacro] = {}
        pending = [KERNEL_KEYWORD]
        for word in pending:
            for name, body in (macro for text in self.naming(word) for macro in text.macros):
                if name not in found and name != KERNEL_KEYWORD and re.search(rf"\b{word}\b", body):
                    writes_more = found.get(word) is KernelMacro.DEFINITION or body.startswith("(") or "{" in body
                    found[name] = KernelMacro.DEFINITION if writes_more else KernelMacro.SPECIFIER
                    pending.append(name)
        return found

    def launches(self, kernel: str) -> bool:
        launch = re.compile(rf"\b{kernel}{_BEFORE_CHEVRONS}{_CHEVRONS.pattern}")
        return any(each.has_launch and launch.search(each.text) for each in self.naming(kernel))

    def defines_macro(self, name: str) -> bool:
        return any(defined == name for text in self.naming(name) for defined, _ in text.macros)


def _is_in_comment(text: str, at: int) -> bool:
    """A `/*` counts only at the start of a line, since elsewhere it may be in a pattern for file names."""
    opener = text.rfind("/*", 0, at)
    is_open = opener > text.rfind("*/", 0, at) and not _line_before(text, opener).strip()
    return is_open or "//" in _line_before(text, at)


def _line_before(text: str, at: int) -> str:
    return text[text.rfind("\n", 0, at) + 1 : at]
