"""Lists a project's source files, leaving out what git ignores."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from cuda_lint_ir.structs import Struct

from . import textfile
from .ignoring import Git
from .paths import is_container, is_source, is_under

MOST_ENTRIES = 50_000  # of any kind, in one scope
MOST_SOURCES = 5_000  # in one scope; a search reads them all
_TOOL_FOLDERS = frozenset({"node_modules", "__pycache__", "site-packages", "CMakeFiles"})


class Listing(Struct, frozen=True):
    files: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    entries: int = 0
    problem: str | None = None
    containers: tuple[str, ...] = ()  # the Python files and notebooks


class Scope(Struct, frozen=True):
    """Where the headers and the launches of a file are looked for."""

    folder: str
    is_deep: bool = True  # with the folders under it


class Tree:
    """Lists the folders under a root. Links to folders are not followed, and each folder is read once.

    Outside a repository, where git has no say, hidden folders and those of package managers are left out.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        self._git = Git(root)
        self._listings: dict[str, Listing] = {}
        self._only_tracked: set[str] = set()  # ignored folders, which are read for the files that git tracks in them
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
            has_parent = parent != folder and is_under(parent, self.root) and not self._is_left_out(folder, True)
            if not self._fits(folder):
                self._scopes[folder] = Scope(folder, is_deep=False)
            else:
                wider = self.scope(parent) if has_parent else None
                self._scopes[folder] = wider if wider and wider.is_deep else Scope(folder)
        return self._scopes[folder]

    def is_narrowed(self, folder: str) -> bool:
        """Whether the limits keep a search from this folder to a part of the project."""
        scope = self.scope(folder)
        return not scope.is_deep or (scope.folder != self.root and not self._fits(self.root))

    def files(self, scope: Scope) -> list[str]:
        if not scope.is_deep:
            return list(self._listing(scope.folder).files[:MOST_SOURCES])
        return [path for _, listing in self.walk(scope.folder) for path in listing.files]

    def containers(self, scope: Scope) -> list[str]:
        listings = (each for _, each in self.walk(scope.folder, lambda _: not scope.is_deep))
        return [path for each in listings for path in each.containers]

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
                wanted = (each for each in sorted(entries) if each[1] or is_source(each[0]) or is_container(each[0]))
                kept = [each for each in wanted if not self._is_left_out(*each)]
                self._listings[folder] = Listing(
                    tuple(path for path, is_folder in kept if not is_folder and is_source(path)),
                    tuple(path for path, is_folder in kept if is_folder),
                    len(entries),
                    containers=tuple(path for path, is_folder in kept if not is_folder and is_container(path)),
                )
            except OSError as error:
                self._listings[folder] = Listing(problem=textfile.cause(error))
        return self._listings[folder]

    def _is_left_out(self, path: str, is_folder: bool) -> bool:
        folder, name = os.path.split(path)
        is_of_a_tool = is_folder and (name.startswith(".") or name in _TOOL_FOLDERS)
        if is_of_a_tool and (name == ".git" or not self._git.repository_of(path)):
            return True
        if folder not in self._only_tracked and not self._git.ignores(path, is_folder):
            return False
        if not self._git.tracks(path):
            return True
        self._only_tracked.add(path)
        return False
