"""What a project's build files say of each source file."""

from __future__ import annotations

import os

from cuda_lint_ir.structs import replace

from .._project.paths import upward
from . import cmake, compile_commands
from .compile_commands import Database
from .options import Build


class BuildFiles:
    def __init__(self, root: str, database: str | bool) -> None:
        """`database` is the path of a `compile_commands.json`, or whether to look for one."""
        path = compile_commands.find(root) if database is True else database
        self._root = root
        self._database = Database(path, root) if path else None
        self._builds: dict[str, Build] = {}
        self._cmake_lists: dict[str, cmake.Lists] = {}

    def build_of(self, path: str) -> Build:
        if path not in self._builds:
            build = self._database.build_of(path) if self._database else Build()
            self._builds[path] = build if build.targets else replace(build, targets=self._targets_above(path))
        return self._builds[path]

    def _targets_above(self, path: str) -> tuple[str, ...]:
        lists: cmake.Lists = {}
        for folder in reversed(list(upward(os.path.dirname(path), self._root))):
            if folder not in self._cmake_lists:
                self._cmake_lists[folder] = cmake.read(os.path.join(folder, "CMakeLists.txt"), lists)
            lists = self._cmake_lists[folder]
        return cmake.targets(lists)
