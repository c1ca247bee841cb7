"""Turns addresses in the running program into lines of its source, with the system's own tool."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence

from cuda_lint_ir.source import Location

from ..._project.project import Project
from .connection import Program, Stack

_LINE = re.compile(r"(.+):(\d+)(?: \(discriminator \d+\))?")
_LINE_OF_ATOS = re.compile(r".*\) \((.+):(\d+)\)")
_NOT_THE_USERS = re.compile(r"/usr/(?:include|lib)/|.*/include/c\+\+/|.*/toolkits/[0-9a-f]{16}/include/")


class HostLines:
    def __init__(self, program: Program, executable: str) -> None:
        self._program = program
        self._executable = executable
        self._lines: dict[int, list[tuple[str, int]]] = {}  # several where calls were inlined, the innermost first

    def of(self, stack: Stack, project: Project) -> list[Location]:
        """The calls in the user's files, the innermost first. Each is its line's whole text."""
        unknown: defaultdict[str, dict[int, int]] = defaultdict(dict)
        for address in set(stack) - self._lines.keys():
            file, offset = self._program.locate(address)
            unknown[os.fsdecode(file) or self._executable][address] = offset
        for path, offsets in unknown.items():
            found = [] if path.startswith(("/lib", "/usr/lib")) else _look_up(path, list(offsets.values()))
            self._lines |= {address: found[at] if at < len(found) else [] for at, address in enumerate(offsets)}
        lines = (each for address in stack for each in self._lines[address] if not _NOT_THE_USERS.match(each[0]))
        return list(filter(None, (_whole_line(project, *each) for each in lines)))


def _look_up(path: str, offsets: Sequence[int]) -> list[list[tuple[str, int]]]:
    """The lines at each offset in a program or a library. There are none where the tool is missing."""
    is_mac = sys.platform == "darwin"
    tool = shutil.which("atos") if is_mac else shutil.which("addr2line") or shutil.which("llvm-addr2line")
    if not tool:
        return []
    flags = ["-fullPath", "-l", "0", "-o", path] if is_mac else ["--inlines", "--addresses", "-e", path]
    done = subprocess.run([tool, *flags, *map(hex, offsets)], stdin=subprocess.DEVNULL, capture_output=True)
    said = os.fsdecode(done.stdout)
    groups = (
        [[each] for each in said.splitlines()] if is_mac else map(str.splitlines, re.split(r"(?m)^0x\w+$", said)[1:])
    )
    matches = (map((_LINE_OF_ATOS if is_mac else _LINE).fullmatch, group) for group in groups)
    return [[(os.path.normpath(found[1]), int(found[2])) for found in group if found] for group in matches]


def _whole_line(project: Project, path: str, line: int) -> Location | None:
    """None for a file that is gone, such as the sources of the C library."""
    for text in project.text_or_nothing(path).split("\n")[line - 1 : line]:
        if text.strip():
            return Location(path, line, len(text) - len(text.lstrip()) + 1, line, len(text.rstrip()) + 1)
    return None
