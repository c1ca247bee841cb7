"""Keeps the programs that `cuda-lint run` has built, so that an unchanged one is not built again."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..._project import textfile

MOST_KEPT = 64  # programs; each is about a fifth of a megabyte
_PREREQUISITE = re.compile(r"(?:\\[ #]|\S)+")
_ENVIRONMENT = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")  # these steer the compiler


class ProgramCache:
    """One command's place in the cache. Whatever is wrong with it counts as a miss."""

    def __init__(self, cache_folder: str, command: object) -> None:
        context = repr((command, os.getcwd(), [os.environ.get(each) for each in _ENVIRONMENT]))
        self._folder = Path(cache_folder, "programs", hashlib.sha256(os.fsencode(context)).hexdigest()[:32])
        self._record = self._folder / "inputs.json"
        self._start = time.time_ns()

    def get(self) -> str | None:
        with suppress(OSError, ValueError, AttributeError):
            hashes = {path: _hash(path) for path in json.loads(self._record.read_bytes())}
            if (program := self._program(hashes)).is_file():
                self._folder.touch()
                return str(program)
        return None

    def put(self, program: str, inputs: Iterable[str]) -> None:
        """Keeps a copy of a program that was built from these files, unless one has changed since the build began."""
        with suppress(OSError):
            hashes = {path: _hash(path) for path in sorted(inputs)}
            if any(os.stat(path).st_mtime_ns >= self._start for path in hashes):
                return
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir(parents=True)
            draft = shutil.copy(program, self._folder / f"draft-{os.getpid()}")
            os.replace(draft, self._program(hashes))
            textfile.write_atomically(str(self._record), json.dumps(list(hashes)).encode())
            for oldest in sorted(self._folder.parent.iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
                shutil.rmtree(oldest, ignore_errors=True)

    def _program(self, hashes: dict[str, str]) -> Path:
        return self._folder / hashlib.sha256(json.dumps(hashes).encode()).hexdigest()[:32]


def prerequisites(rule: str) -> list[str]:
    """The files in a make rule that a compiler wrote."""
    words = _PREREQUISITE.findall(rule.replace("\\\n", " ").partition(": ")[2])
    return [re.sub(r"\\([ #])", r"\1", each).replace("$$", "$") for each in words]


def _hash(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
