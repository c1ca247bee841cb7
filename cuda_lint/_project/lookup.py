"""Answers the questions that need a search of the project's files. `Project` says what each one means."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from cuda_lint_grammar.guesses.names import Spelling
from cuda_lint_grammar.preprocess.files import SourceFile
from cuda_lint_grammar.preprocess.headers import is_system
from cuda_lint_grammar.written import macros_beside_void, written_kernels

from . import linkage
from .containers import Containers
from .index import Index, IndexedFile, KernelMacro
from .paths import closeness, is_container, is_source, is_under, upward
from .symbols import Mention, Symbol
from .tree import Scope, Tree


def _reached(start: str, neighbours: Callable[[str], Iterable[str]]) -> list[str]:
    """The other files that steps from one to its neighbours lead to, the nearest first."""
    found, seen = [start], {start}
    for path in found:
        fresh = [each for each in dict.fromkeys(neighbours(path)) if each not in seen]
        seen.update(fresh)
        found += fresh
    return found[1:]


class Lookup:
    def __init__(self, tree: Tree, unsaved: Mapping[str, str], text: Callable[[str], IndexedFile]) -> None:
        self._tree = tree
        self._unsaved = unsaved
        self._text = text
        self._containers = Containers(tree, unsaved)
        self.may_embed = self._containers.may_embed
        self.readers = self._containers.readers
        self._indexes: dict[Scope, Index] = {}
        self._direct: dict[tuple[str, tuple[str, ...], Index], list[str]] = {}

    def _index(self, near: str) -> Index:
        scope = self._tree.scope(os.path.dirname(near))
        if scope not in self._indexes:
            unsaved = (path for path in self._unsaved if is_under(path, scope.folder) and not is_container(path))
            self._indexes[scope] = Index(list(dict.fromkeys([*self._tree.files(scope), *unsaved])), self._text)
        return self._indexes[scope]

    def _first_file(self, name: str, folders: Iterable[str]) -> tuple[str, ...]:
        paths = (os.path.normpath(os.path.join(folder, name)) for folder in folders)
        return next(((path,) for path in paths if path in self._unsaved or os.path.isfile(path)), ())

    def headers(self, name: str, includer: str, angled: bool, folders: Sequence[str]) -> tuple[str, ...]:
        name, home = name.replace("\\", "/"), os.path.dirname(includer)
        found = self._first_file(name, folders if angled else (home, *folders))
        if found or (angled and (not is_source(name) or is_system(name))):
            return found
        ending = os.sep + os.path.normpath(re.sub(r"^(\.\.?/)+", "", name))
        named = self._index(includer).by_name.get(os.path.basename(ending), ())
        matches = [path for path in named if path.endswith(ending) and path != includer]
        if matches or self._tree.scope(home) == Scope(self._tree.root):
            return tuple(sorted(matches, key=lambda path: (-closeness(path, includer), len(path))))
        # The index covers only a part of the project, so try where includes usually start from.
        above = list(upward(home, self._tree.root))[1:]
        return self._first_file(name, (place for each in above for place in (each, os.path.join(each, "include"))))

    def _direct_includers(self, header: str, folders: tuple[str, ...], index: Index) -> list[str]:
        key = header, folders, index
        if key not in self._direct:
            includes = index.includes.get(os.path.basename(header), ())
            found = (each.includer for each in includes if self.headers(*each, folders)[:1] == (header,))
            self._direct[key] = list(dict.fromkeys(found))
        return self._direct[key]

    def includers(self, path: str, folders: tuple[str, ...]) -> list[str]:
        index = self._index(path)
        return _reached(path, lambda header: self._direct_includers(header, folders, index))

    def included(self, path: str, folders: tuple[str, ...]) -> list[str]:
        def direct(includer: str) -> list[str]:
            return [header for each in self._text(includer).includes for header in self.headers(*each, folders)[:1]]

        return _reached(path, direct)

    def users(self, path: str, folders: tuple[str, ...], names: Sequence[str]) -> list[str]:
        includers = map(self._text, self.includers(path, folders))
        return [each.path for each in includers if not each.words.isdisjoint(name.encode() for name in names)]

    def configurers(self, path: str, folders: tuple[str, ...]) -> list[str]:
        includers = map(self._text, self._direct_includers(path, folders, self._index(path)))
        return [each.path for each in includers if each.declares_before(os.path.basename(path))]

    def _naming(self, name: str, near: str) -> list[IndexedFile]:
        """The likeliest to be linked with `near` first."""
        return sorted(self._index(near).naming(name), key=lambda each: linkage.affinity(each.path, near), reverse=True)

    def definers(self, name: str, near: str) -> list[str]:
        return [each.path for each in self._naming(name, near) if Mention.DEFINES in each.roles(name)]

    def kernel_definer(self, name: str, launcher: str) -> str | None:
        def defines(text: IndexedFile) -> bool:
            specifiers = [macro for macro, kind in self.kernel_macros(text.path) if kind is not KernelMacro.DEFINITION]
            return any(each.name == name for each in written_kernels(SourceFile(text.path, text.text), specifiers))

        return next((each.path for each in self._naming(name, launcher) if defines(each)), None)

    def kernel_macros(self, path: str) -> list[tuple[str, KernelMacro]]:
        index, text = self._index(path), self._text(path).text
        found = {
            name: kind for name, kind in index.kernel_macros.items() if name in text and re.search(rf"\b{name}\b", text)
        }
        for macro, functions in macros_beside_void(text).items():
            is_spelt = Spelling.KERNEL_MACRO.matches(macro)
            if (is_spelt or "threadIdx" in text) and macro not in found and not index.defines_macro(macro):
                if is_spelt:
                    found[macro] = KernelMacro.SPECIFIER
                elif not Spelling.DEVICE_MACRO.matches(macro) and any(map(index.launches, functions)):
                    found[macro] = KernelMacro.LAUNCHED
        return list(found.items())

    def overriders(self, name: str, owner: str, near: str) -> list[str]:
        derives = re.compile(rf"\b(?:class|struct)\b[^;{{}}()]*[^:]:[^:;{{}}()][^;{{}}()]*\b{re.escape(owner)}\b")
        naming = (each for each in self._naming(name, near) if each.roles(name) - {Mention.USES})
        return [each.path for each in naming if derives.search(each.text)]

    def callers(self, name: str, owner: str, definer: str, folders: tuple[str, ...]) -> list[linkage.Caller]:
        naming = self._index(definer).naming(name)
        return linkage.callers(
            Symbol(name, owner), self._text(definer), naming, lambda each: self.includers(each, folders)
        )

    def callees(self, path: str, folders: tuple[str, ...]) -> list[str]:
        found: list[str] = []
        for text, name in linkage.possible_callees(self._text(path), self._index(path).texts):
            if text.path not in found and any(each.path == path for each in self.callers(name, "", text.path, folders)):
                found.append(text.path)
        return found
