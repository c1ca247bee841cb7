"""Finds and reads a `compile_commands.json`. No command in it is ever run."""

from __future__ import annotations

import json
import os
from functools import cached_property
from typing import NamedTuple

from .._errors import UsageError
from .._project import textfile
from .._project.paths import closeness, joined, shown_path
from . import compiler_flags
from .options import Build

FILE_NAME = "compile_commands.json"
_USUAL_FOLDERS = ("", "build", "build/*", "build[-_]*", "cmake-build-*", "out/build/*")
_MOST_BYTES = 512 << 20  # the database of a large project is far larger than any source file


def find(root: str) -> str | None:
    from glob import glob

    for folder in _USUAL_FOLDERS:
        if found := glob(os.path.join(folder, FILE_NAME), root_dir=root):
            return os.path.normpath(os.path.join(root, min(found)))
    return None


class _Entry(NamedTuple):
    folder: str
    command: str | list[str]


class Database:
    """Tells how each file is compiled, from one `compile_commands.json`. Raises `UsageError`."""

    def __init__(self, path: str, root: str) -> None:
        path = os.path.join(path, FILE_NAME) if os.path.isdir(path) else path
        self._root = root
        self._entries: dict[str, _Entry] = {}
        real_folders: dict[str, str] = {}
        try:
            for file, entry in _read(path):
                folder, name = os.path.split(file)
                real = real_folders.get(folder) or real_folders.setdefault(folder, os.path.realpath(folder))
                self._entries.setdefault(os.path.normcase(os.path.join(real, name)), entry)
        except (textfile.UnreadableFile, ValueError, RecursionError) as error:
            is_syntax = isinstance(error, json.JSONDecodeError | RecursionError)
            raise UsageError(
                f"{shown_path(path)}: {'it is not valid JSON: ' * is_syntax}{textfile.cause(error)}; "
                "generate it again, or set compile-commands = false"
            ) from None

    def build_of(self, path: str) -> Build:
        """A file that is not listed, such as a header or a new one, is built like the closest `.cu` file that is."""
        key = os.path.normcase(os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path)))
        if key not in self._entries:
            key = max(self._cuda_files, key=lambda each: closeness(each, key), default=key)
        if key not in self._entries:
            return Build()
        folder, command = self._entries[key]
        return compiler_flags.read(command, folder, self._root)

    @cached_property
    def _cuda_files(self) -> list[str]:
        """One for each folder."""
        files = sorted((each for each in self._entries if each.lower().endswith(".cu")), reverse=True)
        return sorted({os.path.dirname(each): each for each in files}.values())


def _read(path: str) -> list[tuple[str, _Entry]]:
    document = json.loads(textfile.read(path, _MOST_BYTES))
    if not isinstance(document, list):
        raise ValueError("it is not a list of commands")
    entries = []
    for number, each in enumerate(document, 1):
        given = each if isinstance(each, dict) else {}
        file, folder = given.get("file"), given.get("directory", "")
        command = given.get("arguments") or given.get("command")
        if not (isinstance(file, str) and isinstance(folder, str) and isinstance(command, str | list)):
            raise ValueError(f"entry {number} needs a 'file', and a 'command' or its 'arguments'")
        folder = joined(os.path.dirname(path), folder)
        entries.append((joined(folder, file), _Entry(folder, command)))
    return entries
