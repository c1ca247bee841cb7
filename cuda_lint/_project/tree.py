"""Lists a project's source files, leaving out what git ignores."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from . import textfile
from .paths import is_source, is_under, upward

MOST_ENTRIES = 50_000  # of any kind, in one scope
MOST_SOURCES = 5_000
_SKIPPED_FOLDERS = frozenset({"node_modules", "__pycache__", "site-packages", "CMakeFiles"})


class Patterns:
    """Lines in the syntax of `.gitignore`, relative to a folder."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._prefix = len(os.path.join(folder, ""))
        valid = []
        for line in lines:
            with suppress(ValueError, re.error):  # git passes over a line that it cannot read, too
                GitIgnoreSpec.from_lines([line])
                valid.append(line)
        self._spec = GitIgnoreSpec.from_lines(valid)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether a path under the folder is left out. None where no line speaks of it."""
        return self._spec.check_file(path[self._prefix :] + "/" * is_folder).include


class Listing(NamedTuple):
    files: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    entries: int = 0
    problem: str | None = None


class Scope(NamedTuple):
    """Where the headers and the launches of a file are looked for."""

    folder: str
    is_deep: bool = True  # with the folders under it


class Tree:
    """Hidden folders are left out, and links to folders are not followed. Each folder is read once."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._top = next((each for each in upward(root) if os.path.lexists(os.path.join(each, ".git"))), root)
        self._listings: dict[str, Listing] = {}
        self._patterns: dict[str, tuple[Patterns, ...]] = {}
        self._scopes: dict[str, Scope] = {}

    def walk(self, folder: str, is_pruned: Callable[[str], bool] = lambda _: False) -> Iterator[tuple[str, Listing]]:
        """In a fixed order."""
        pending = [folder]
        while pending:
            folder = pending.pop()
            listing = self._listing(folder)
            yield folder, listing
            pending += (each for each in reversed(listing.folders) if not is_pruned(each))

    def scope(self, folder: str) -> Scope:
        """The root, or in a huge project the largest folder around this one that is within the limits."""
        if folder not in self._scopes:
            parent = os.path.dirname(folder)
            has_parent = parent != folder and is_under(parent, self._root) and not self._is_left_out(folder)
            if not self._fits(folder):
                self._scopes[folder] = Scope(folder, is_deep=False)
            else:
                wider = self.scope(parent) if has_parent else None
                self._scopes[folder] = wider if wider and wider.is_deep else Scope(folder)
        return self._scopes[folder]

    def files(self, scope: Scope) -> list[str]:
        if not scope.is_deep:
            return list(self._listing(scope.folder).files[:MOST_SOURCES])
        return [path for _, listing in self.walk(scope.folder) for path in listing.files]

    @property
    def folders_read(self) -> list[str]:
        return list(self._listings)

    def _fits(self, folder: str) -> bool:
        entries = sources = 0
        for _, listing in self.walk(folder):
            entries, sources = entries + listing.entries, sources + len(listing.files)
            if entries > MOST_ENTRIES or sources > MOST_SOURCES:
                return False
        return True

    def _listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            try:
                with os.scandir(folder) as found:
                    entries = [(each.path, each.is_dir(follow_symlinks=False)) for each in found]
                files = (path for path, is_folder in entries if not is_folder and is_source(path))
                self._listings[folder] = Listing(
                    tuple(sorted(path for path in files if not self._is_ignored(path, is_folder=False))),
                    tuple(sorted(path for path, is_folder in entries if is_folder and not self._is_left_out(path))),
                    len(entries),
                )
            except OSError as error:
                self._listings[folder] = Listing(problem=textfile.cause(error))
        return self._listings[folder]

    def _is_left_out(self, folder: str) -> bool:
        name = os.path.basename(folder)
        return name.startswith(".") or name in _SKIPPED_FOLDERS or self._is_ignored(folder, is_folder=True)

    def _is_ignored(self, path: str, is_folder: bool) -> bool:
        verdicts = (each.verdict(path, is_folder) for each in self._patterns_in(os.path.dirname(path)))
        return next((verdict for verdict in verdicts if verdict is not None), False)

    def _patterns_in(self, folder: str) -> tuple[Patterns, ...]:
        """The nearest first. An ignored folder is only ever read because the user named it, so it starts afresh."""
        if folder not in self._patterns:
            parent = os.path.dirname(folder)
            inherits = parent != folder and is_under(parent, self._top) and not self._is_ignored(folder, is_folder=True)
            patterns = self._patterns_in(parent) if inherits else ()
            with suppress(textfile.UnreadableFile):
                patterns = (Patterns(folder, textfile.read(os.path.join(folder, ".gitignore")).split("\n")), *patterns)
            self._patterns[folder] = patterns
        return self._patterns[folder]
