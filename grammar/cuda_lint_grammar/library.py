"""Loads the prelude: our own models of CUDA's headers and libraries. A header is read when one of its names is used.

A header claims its names in lines like `// provides: sqrtf? cbrtf?`, or `// provides std: pair make_pair` for those in
a namespace. Each word is a regular expression.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from .preprocess.files import SourceFile
from .preprocess.macros import Macro
from .preprocess.preprocessor import Preprocessor
from .syntax import splitter
from .syntax.declarations import GUIDE, Declaration, Outline
from .syntax.stream import Stream

FOLDER = Path(__file__).with_name("prelude")
_PROVIDES = re.compile(r"\n// provides ?([\w:]*): (.*)")
_FIXED_START = re.compile(r"\w+(?![?*{])")
HIP_MODEL = "<prelude>/hip/runtime.h"  # a translation unit that has included this is HIP
_HIP_HEADER = re.compile(r"hip(?:cub|rand)?/.*")
_NAMESPACE = Outline()


class _NoFiles:
    def include(self, name: str, includer: str, angled: bool) -> None:
        return None


@cache
def _file(name: str) -> SourceFile:
    return SourceFile(f"<prelude>/{name}", (FOLDER / name).read_text(encoding="utf-8"), is_library=True)


@cache
def macros() -> dict[str, Macro]:
    """What every translation unit starts with."""
    found = {}
    for name in ("cuda/macros.h", "libraries/frameworks.h"):
        for piece in _file(name).pieces:
            if piece.directive == "define" and piece.macro:
                piece.macro.is_weak = name == "libraries/frameworks.h"
                found[piece.macro.name] = piece.macro
    return found


def hip_header(name: str) -> SourceFile | None:
    """The model of HIP, if the name is that of one of its headers."""
    return _file(HIP_MODEL.removeprefix("<prelude>/")) if _HIP_HEADER.fullmatch(name) else None


def headers() -> list[str]:
    return sorted(path.relative_to(FOLDER).as_posix() for path in FOLDER.glob("*/*.cuh"))


@cache
def _claims() -> dict[str, dict[str, list[str]]]:
    """By the namespace's prefix, such as `std::`, and then by header."""
    found: dict[str, dict[str, list[str]]] = {}
    for header in headers():
        for namespace, words in _PROVIDES.findall(_file(header).source.text):
            found.setdefault(f"{namespace}::" if namespace else "", {}).setdefault(header, []).extend(words.split())
    return found


@cache
def _namespaces() -> frozenset[str]:
    return frozenset(each[: found.end()] for each in _claims() for found in re.finditer("::", each))


@cache
def _matchers(prefix: str) -> list[tuple[str, str, str]]:
    """Each word after its header and the text that its matches start with, which spares compiling most of them."""
    claims = _claims().get(prefix, {}).items()
    return [
        (header, found[0] if (found := _FIXED_START.match(word)) else "", word)
        for header, words in claims
        for word in words
    ]


@cache
def _matchers_by_initial(prefix: str, initial: str) -> list[tuple[str, str, str]]:
    return [each for each in _matchers(prefix) if each[1][:1] in ("", initial)]


def providers(prefix: str, name: str) -> list[str]:
    matching = (
        header
        for header, start, word in _matchers_by_initial(prefix, name[:1])
        if name.startswith(start) and (word == name if word == start else re.fullmatch(word, name))
    )
    return list(dict.fromkeys(matching))


@cache
def outline(header: str) -> Outline:
    return splitter.outline(Stream(Preprocessor(_NoFiles(), macros()).run(_file(header))).whole)


@cache
def declarations(prefix: str, name: str) -> Sequence[Declaration]:
    """Those of a name in the namespace with this prefix."""
    if f"{prefix}{name}::" in _namespaces():
        return [_NAMESPACE]
    found: list[Declaration] = []
    for header in providers(prefix, name.removeprefix(GUIDE)):
        inner = outline(header)
        for namespace in prefix.split("::")[:-1]:
            inner = next(each for each in inner.names[namespace] if isinstance(each, Outline))
        found += inner.names.get(name, ())
    return found
