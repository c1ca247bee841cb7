"""Takes the include folders, the macros and the targets from a command line of nvcc or clang."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from .._errors import UsageError
from .._project import textfile
from .._project.paths import is_under, joined
from . import values
from .options import Build


class _Meaning(Enum):
    INCLUDE_FOLDER = auto()
    SYSTEM_FOLDER = auto()
    FORCED_INCLUDE = auto()
    DEFINE = auto()
    UNDEFINE = auto()
    STANDARD = auto()
    ARCHITECTURE = auto()
    CODE = auto()
    GENERATE_CODE = auto()
    OPTIONS_FILE = auto()
    HOST_COMPILER = auto()  # nvcc preprocesses device code with the host's compiler too
    RELOCATABLE = auto()
    OTHER = auto()  # its value may look like a flag


_FLAGS = {
    _Meaning.INCLUDE_FOLDER: ("-I", "--include-path", "--include-directory", "-iquote"),
    _Meaning.SYSTEM_FOLDER: ("-isystem", "--system-include"),
    _Meaning.FORCED_INCLUDE: ("-include", "--pre-include", "--include", "-FI"),
    _Meaning.DEFINE: ("-D", "--define-macro"),
    _Meaning.UNDEFINE: ("-U", "--undefine-macro"),
    _Meaning.STANDARD: ("-std", "--std"),
    _Meaning.ARCHITECTURE: ("-arch", "--gpu-architecture", "--cuda-gpu-arch", "--offload-arch"),
    _Meaning.CODE: ("-code", "--gpu-code"),
    _Meaning.GENERATE_CODE: ("-gencode", "--generate-code"),
    _Meaning.OPTIONS_FILE: ("--options-file", "-optf"),
    _Meaning.HOST_COMPILER: ("-Xcompiler", "--compiler-options"),
    _Meaning.RELOCATABLE: ("-rdc", "--relocatable-device-code"),
    _Meaning.OTHER: ("-Xptxas", "--ptxas-options", "-Xlinker", "--linker-options", "-Xcudafe", "-Xnvlink", "-o"),
}
_MEANINGS = {flag: meaning for meaning, flags in _FLAGS.items() for flag in flags}
# The macros that nvcc defines for a switch.
_SWITCHES = {
    flag: macro
    for macro, flags in {
        "__CUDACC_RDC__": ("-dc", "--device-c"),
        "__CUDACC_DEBUG__": ("-G", "--device-debug"),
        "__CUDACC_RELAXED_CONSTEXPR__": ("--expt-relaxed-constexpr", "-expt-relaxed-constexpr"),
        "__CUDACC_EXTENDED_LAMBDA__": ("--extended-lambda", "-extended-lambda", "--expt-extended-lambda"),
    }.items()
    for flag in flags
}
_CPLUSPLUS = {
    version: f"{value}L"
    for value, versions in {
        199711: ("98", "03"),
        201103: ("11", "0x"),
        201402: ("14", "1y"),
        201703: ("17", "1z"),
        202002: ("20", "2a"),
        202302: ("23", "2b", "26", "2c", "latest"),
    }.items()
    for version in versions
}
_JOINED = re.compile(r"(-I|-D|-U|-FI|-isystem|-iquote|-std(?=:))[=:]?(.+)|(-[\w-]+)=(.*)", re.DOTALL)
_MSVC_FLAG = re.compile(r"/(?:[DUI]|FI|std:)")
_WINDOWS_PROGRAM = re.compile(r'\s*(?:"?[A-Za-z]:[\\/]|"[^"]*\.exe"|\S*\.exe\b)', re.IGNORECASE)
_WINDOWS_WORD = re.compile(r'(?:\\\\|\\"|"(?:\\\\|\\"|[^"])*+"?|[^\s"])++')
_LIST_ITEM = re.compile(r'(?:\\.|"[^"]*"|[^,])++', re.DOTALL)
_CODE_NAME = re.compile(r"(?:sm|compute|lto)_\d+[af]?")
MOST_OPTIONS_FILES = 64  # they may name each other without end


class _Flag(NamedTuple):
    meaning: _Meaning
    value: str
    is_for_host_compiler: bool = False


def read(command: str | Sequence[object], folder: str, root: str) -> Build:
    """How a command compiles its file. `folder` is where it runs."""
    is_windows = os.name == "nt" or bool(
        _WINDOWS_PROGRAM.match(command if isinstance(command, str) else str(command[0]))
    )
    words = _split(command, is_windows) if isinstance(command, str) else list(map(str, command))
    is_nvcc = any(re.search(r"(?:^|[/\\])nvcc(?:\.exe)?$", word, re.IGNORECASE) for word in words[:3])
    # nvcc hands the host compiler's flags on ahead of its own.
    flags = sorted(_Reader(folder, is_windows).flags(words, is_nvcc), key=lambda each: not each.is_for_host_compiler)

    def paths(meaning: _Meaning) -> list[str]:
        return [joined(folder, each) for each in _values(flags, meaning)]

    # The front end has its own models of the toolkit's headers, and most other libraries' would only cost time.
    system = (each for each in paths(_Meaning.SYSTEM_FOLDER) if is_under(each, root) or _has_cutlass(each))
    folders = dict.fromkeys([*paths(_Meaning.INCLUDE_FOLDER), *system])
    forced = _values(flags, _Meaning.FORCED_INCLUDE)
    return Build(
        tuple(each for each in folders if not holds_toolkit_headers(each)),
        tuple(_defines(flags).items()),
        values.known_targets(_targets(flags, is_nvcc)),
        tuple(path if os.path.isfile(path := joined(folder, name)) else name for name in forced),
    )


def list_items(value: str) -> list[str]:
    """The items of one of nvcc's comma-separated values. A comma in quotes or after a backslash parts nothing."""
    return [each.replace("\\,", ",") for each in _LIST_ITEM.findall(value)]


def holds_toolkit_headers(folder: str) -> bool:
    """Whether an include folder is that of NVIDIA's toolkit, for which our own headers stand in."""
    return os.path.isfile(os.path.join(folder, "cuda_runtime_api.h"))


def _has_cutlass(folder: str) -> bool:
    return os.path.isdir(os.path.join(folder, "cutlass"))


def _values(flags: Iterable[_Flag], meaning: _Meaning) -> list[str]:
    return [each.value for each in flags if each.meaning is meaning]


def _defines(flags: Iterable[_Flag]) -> dict[str, str]:
    defines: dict[str, str] = {}
    for meaning, value, _ in flags:
        if meaning is _Meaning.DEFINE:
            with suppress(UsageError):
                defines.update([values.define(value)])
        elif meaning is _Meaning.UNDEFINE:
            defines.pop(value, None)
        elif meaning is _Meaning.STANDARD and (version := _CPLUSPLUS.get(value.partition("++")[2])):
            defines["__cplusplus"] = version
        elif meaning is _Meaning.RELOCATABLE and value == "true":
            defines["__CUDACC_RDC__"] = "1"
    return defines


def _targets(flags: Sequence[_Flag], is_nvcc: bool) -> Iterator[str]:
    """Pairs each GPU that code is generated for with the virtual architecture that it is generated from."""
    architectures, codes = _values(flags, _Meaning.ARCHITECTURE), _values(flags, _Meaning.CODE)
    if is_nvcc and architectures and codes:
        yield from (f"{architectures[-1]}/{code}" for code in _CODE_NAME.findall(",".join(codes)))
    else:
        yield from architectures[-1:] if is_nvcc else _CODE_NAME.findall(",".join(architectures))
    for value in _values(flags, _Meaning.GENERATE_CODE):
        if virtual := re.search(rf"arch=\W?({_CODE_NAME.pattern})", value):
            yield from (f"{virtual[1]}/{code}" for code in _CODE_NAME.findall(value.replace(virtual[0], "")))


class _Reader:
    """Reads one command, with its response files in place."""

    def __init__(self, folder: str, is_windows: bool) -> None:
        self._folder = folder
        self._is_windows = is_windows
        self._opened: set[str] = set()

    def flags(self, words: Iterable[str], is_nvcc: bool) -> Iterator[_Flag]:
        for meaning, whole in self._pairs(words, is_nvcc):
            is_list = is_nvcc and meaning is not _Meaning.GENERATE_CODE
            for value in list_items(whole) if is_list else [whole]:
                if meaning is _Meaning.HOST_COMPILER:
                    passed = self.flags(_split(value.strip('"'), self._is_windows), is_nvcc=False)
                    yield from (each._replace(is_for_host_compiler=True) for each in passed)
                elif meaning is _Meaning.OPTIONS_FILE:
                    yield from self.flags(self._words_in(joined(self._folder, value)), is_nvcc)
                else:
                    yield _Flag(meaning, value)

    def _pairs(self, words: Iterable[str], is_nvcc: bool) -> Iterator[tuple[_Meaning, str]]:
        remaining = iter(words)
        for word in remaining:
            if self._is_windows and _MSVC_FLAG.match(word):
                word = f"-{word[1:]}"
            if word.startswith("@"):
                yield _Meaning.OPTIONS_FILE, word[1:]
            elif word in _MEANINGS:
                yield _MEANINGS[word], next(remaining, "")
            elif word in _SWITCHES and is_nvcc:
                yield _Meaning.DEFINE, _SWITCHES[word]
            elif (found := _JOINED.fullmatch(word)) and (found[1] or found[3]) in _MEANINGS:
                yield _MEANINGS[found[1] or found[3]], found[2] or found[4]

    def _words_in(self, path: str) -> list[str]:
        if path not in self._opened and len(self._opened) < MOST_OPTIONS_FILES:
            self._opened.add(path)
            with suppress(textfile.UnreadableFile):  # some build tools remove them after a build
                return _split(textfile.read(path), self._is_windows)
        return []


def _split(command: str, is_windows: bool) -> list[str]:
    """Cuts a command into words. On Windows a backslash is a part of a path, and escapes only before a quote."""
    if not is_windows:
        with suppress(ValueError):
            return shlex.split(command)

    def unquoted(found: re.Match[str]) -> str:
        pairs, is_escaped = divmod(len(found[1]), 2)
        return "\\" * pairs + '"' * is_escaped

    return [re.sub(r'(\\*)"', unquoted, word) for word in _WINDOWS_WORD.findall(command)]
