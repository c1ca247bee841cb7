"""Takes the include folders, the macros and the targets from a command line of nvcc or clang."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from .._errors import UsageError
from .._project import textfile
from .._project.paths import is_under
from . import values
from .options import Build

_FLAGS = {
    "include": ("-I", "--include-path", "--include-directory", "-iquote"),
    "system": ("-isystem", "--system-include"),
    "define": ("-D", "--define-macro"),
    "undefine": ("-U", "--undefine-macro"),
    "target": (
        *("-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode", "--generate-code"),
        *("--cuda-gpu-arch", "--offload-arch"),
    ),
    "options": ("--options-file", "-optf"),
    "for another tool": ("-Xcompiler", "-Xptxas", "-Xlinker", "-Xcudafe", "-o"),
}
_MEANINGS = {flag: meaning for meaning, flags in _FLAGS.items() for flag in flags}
_JOINED = re.compile(r"(-I|-D|-U|-isystem|-iquote)=?(.+)|(-[\w-]+)=(.*)", re.DOTALL)
_WINDOWS_WORD = re.compile(r'(?:\\"|"(?:\\"|[^"])*+"?|[^\s"])++')
_LIST_ITEM = re.compile(r'(?:\\.|"[^"]*"|[^,])++', re.DOTALL)


def read(command: str | Sequence[object], folder: str, root: str) -> Build:
    """`folder` is where the command runs."""
    words = _split(command) if isinstance(command, str) else list(map(str, command))
    is_nvcc = any(re.search(r"(?:^|[/\\])nvcc(?:\.exe)?$", word, re.IGNORECASE) for word in words[:3])
    folders: dict[str, list[str]] = {"include": [], "system": []}
    defines: dict[str, str] = {}
    targets: list[str] = []
    for meaning, value in _flags(words, folder, is_nvcc, set()):
        if meaning in folders:
            folders[meaning].append(os.path.normpath(os.path.join(folder, value)))
        elif meaning == "define":
            with suppress(UsageError):
                defines.update([values.define(value)])
        elif meaning == "undefine":
            defines.pop(value, None)
        elif meaning == "target":
            targets += re.findall(r"(?:sm|compute|lto)_(\d+)", value)
    # The front end has its own models of the toolkit's headers, and other libraries' would only cost time.
    kept = [*folders["include"], *(each for each in folders["system"] if is_under(each, root))]
    own = (each for each in dict.fromkeys(kept) if not os.path.isfile(os.path.join(each, "cuda_runtime_api.h")))
    return Build(tuple(own), tuple(defines.items()), values.known_targets(targets))


def _flags(words: Iterable[str], folder: str, is_nvcc: bool, opened: set[str]) -> Iterator[tuple[str, str]]:
    """Each flag's meaning and value, with response files read in place."""
    remaining = iter(words)
    for word in remaining:
        if word.startswith("@"):
            meaning, value = "options", word[1:]
        elif word in _MEANINGS:
            meaning, value = _MEANINGS[word], next(remaining, "")
        elif (joined := _JOINED.fullmatch(word)) and (joined[1] or joined[3]) in _MEANINGS:
            meaning, value = _MEANINGS[joined[1] or joined[3]], joined[2] or joined[4]
        else:
            continue
        for item in [each.replace("\\,", ",") for each in _LIST_ITEM.findall(value)] if is_nvcc else [value]:
            if meaning != "options":
                yield meaning, item
            elif (path := os.path.normpath(os.path.join(folder, item))) not in opened and len(opened) < 64:
                opened.add(path)
                with suppress(textfile.UnreadableFile):  # some build tools remove them after a build
                    yield from _flags(_split(textfile.read(path)), folder, is_nvcc, opened)


def _split(command: str) -> list[str]:
    """On Windows a backslash is a part of a path, and escapes only a quote."""
    if os.name != "nt":
        with suppress(ValueError):
            return shlex.split(command)
    return [re.sub(r'\\(")|"', r"\1", word) for word in _WINDOWS_WORD.findall(command)]
