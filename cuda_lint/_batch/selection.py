"""Turns the paths that a user named into the files to check, by project."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

from cuda_lint_ir.structs import Struct, field

from .._config.configuration import Configuration, Configurations
from .._project.project import Project


class Problem(NamedTuple):
    """A file or a folder that could not be checked."""

    path: str
    message: str


class Part(Struct):
    """What was asked for in one project."""

    configuration: Configuration
    project: Project
    files: list[str] = field(default_factory=list)
    named: list[str] = field(default_factory=list)  # those that were named one by one
    is_whole: bool = False  # the root was walked


class Selection:
    def __init__(self, paths: Iterable[str], configurations: Configurations) -> None:
        self.problems: list[Problem] = []
        self.excluded = 0  # of the paths that were named
        self._configurations = configurations
        self._parts: dict[str, Part] = {}
        for path in dict.fromkeys(map(os.path.abspath, paths)):
            is_folder = os.path.isdir(path)
            part = self._part(path if is_folder else os.path.dirname(path))
            if part.configuration.excludes(path, is_folder):
                self.excluded += 1
            elif is_folder:
                self._walk(path, part)
            else:
                part.files.append(path)
                part.named.append(path)
        self._drop_second_names()

    @property
    def parts(self) -> list[Part]:
        return [part for _, part in sorted(self._parts.items())]

    def may_add(self, path: str, part: Part) -> bool:
        """Whether a file that was not asked for can be checked along with the part."""
        home = self._configurations.of(os.path.dirname(path), part.configuration.root)
        return home is part.configuration and not home.excludes(path)

    def _part(self, folder: str, named: str | None = None) -> Part:
        configuration = self._configurations.of(folder, named)
        if configuration.root not in self._parts:
            self._parts[configuration.root] = Part(configuration, Project(configuration.root))
        return self._parts[configuration.root]

    def _walk(self, top: str, outermost: Part) -> None:
        def is_excluded(folder: str) -> bool:
            return self._configurations.of(os.path.dirname(folder), top).excludes(folder, is_folder=True)

        for folder, listing in outermost.project.tree.walk(top, is_excluded):
            if listing.problem:
                self.problems.append(Problem(folder, listing.problem))
                continue
            part = self._part(folder, top)
            part.is_whole |= folder == part.configuration.root
            # A link to nothing, such as an editor's lock, hides no kernel.
            files = (
                path
                for path in (*listing.files, *listing.containers)
                if os.path.exists(path) or not os.path.islink(path)
            )
            part.files += (path for path in files if not part.configuration.excludes(path))

    def _drop_second_names(self) -> None:
        """A file that links also lead to is checked once, under its own name if that is among them."""
        paths = sorted((path for part in self.parts for path in part.files), key=os.path.islink, reverse=True)
        kept = set({os.path.realpath(path): path for path in paths}.values())
        for part in self.parts:
            part.files = sorted(kept.intersection(part.files))
            part.named = sorted(kept.intersection(part.named))
