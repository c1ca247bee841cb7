"""Finds the headers of one translation unit for the front end, and remembers where it had to choose."""

from __future__ import annotations

from collections.abc import Sequence

from cuda_lint_grammar.preprocess.files import SourceFile

from .._project.project import Project, UnreadableFile


class Includes:
    """Implements the front end's `Files`."""

    def __init__(self, project: Project, folders: Sequence[str]) -> None:
        self.rivals: dict[str, Sequence[str]] = {}  # for a header that was chosen, the others that its name may mean
        self._project = project
        self._folders = tuple(folders)
        self._files: dict[str, SourceFile] = {}

    def include(self, name: str, includer: str, angled: bool) -> SourceFile | None:
        found = self._project.headers(name, includer, angled, self._folders)
        if found[1:]:
            self.rivals[found[0]] = found[1:]
        try:
            return self._files.setdefault(found[0], self._project.file(found[0])) if found else None
        except UnreadableFile:
            return None
