"""The files under a project's root: their texts, which one an `#include` means, and which ones know of a kernel.

The analysis learns of the disk only through the questions here. The cache rests on that: a result stands for as long
as the questions that were asked for it have the same answers.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from cuda_lint_grammar.preprocess.files import SourceFile

from . import textfile
from .index import Glimpse, Index, glimpse, has_launch
from .paths import CUDA_SUFFIXES, closeness, is_source, is_under, upward
from .textfile import UnreadableFile
from .tree import Scope, Tree

__all__ = ["Includes", "Project", "Question", "UnreadableFile"]

Question = tuple[Any, ...]  # its kind, then its arguments: strings, booleans and tuples of strings
_MOST_CACHED_FILES = 400


class Project:
    """All paths are absolute. It sees the disk as it was when it first looked, so make a new one after a change."""

    def __init__(self, root: str, unsaved: Mapping[str, str] | None = None) -> None:
        self.root = root
        self.unsaved = {path: textfile.with_plain_newlines(text) for path, text in (unsaved or {}).items()}
        self.tree = Tree(root)
        self._files: dict[str, SourceFile] = {}
        self._indexes: dict[Scope, Index] = {}
        self._glimpses: dict[str, Glimpse] = {}
        self._answers: dict[Question, Any] = {}
        self._asked: set[Question] = set()

    def with_texts(self, texts: Mapping[str, str]) -> Project:
        """The same project with these texts in place of the files'."""
        return self.refreshed(texts, {**self.unsaved, **texts})

    def refreshed(self, stale: Collection[str], unsaved: Mapping[str, str], relist: bool = False) -> Project:
        """One that reads the stale files again, and keeps the others as they were read and lexed."""
        changed = Project(self.root, unsaved)
        changed.tree = changed.tree if relist else self.tree
        changed._files = {path: file for path, file in self._files.items() if path not in stale}
        changed._glimpses = {path: seen for path, seen in self._glimpses.items() if path not in stale}
        changed._answers = {
            question: text
            for question, text in self._answers.items()
            if question[0] == "text" and question[1] not in stale
        }
        return changed

    @property
    def paths_read(self) -> set[str]:
        return {*self._glimpses, *(question[1] for question in self._answers if question[0] == "text")}

    def text(self, path: str) -> str:
        """Raises `UnreadableFile`."""
        text: str | UnreadableFile = self.answer(("text", path))
        if isinstance(text, UnreadableFile):
            raise UnreadableFile(*text.args)
        return text

    def text_or_nothing(self, path: str) -> str:
        text = self.answer(("text", path))
        return text if isinstance(text, str) else ""

    def file(self, path: str) -> SourceFile:
        text = self.text(path)
        found = self._files.pop(path, None) or SourceFile(path, text)
        self._files[path] = found
        if len(self._files) > _MOST_CACHED_FILES:
            del self._files[next(iter(self._files))]
        return found

    def is_cuda(self, path: str) -> bool:
        """Whether it may hold a kernel or a launch."""
        text = self.text_or_nothing(path)
        return path.lower().endswith(CUDA_SUFFIXES) or "__global__" in text or has_launch(text)

    def resolve(self, name: str, includer: str, angled: bool, folders: Sequence[str] = ()) -> str | None:
        """Beside the includer, then in the given folders, then the closest path in the project that ends so."""
        found: str | None = self.answer(("resolve", name, includer, angled, tuple(folders)))
        return found

    def includers(self, path: str, folders: Sequence[str] = ()) -> list[str]:
        """The files that include it, directly or not, whatever their conditionals say. The nearest come first."""
        return list(self.answer(("includers", path, tuple(folders))))

    def launchers(self, names: Collection[str], near: str) -> list[str]:
        """The files that have a launch and one of the names."""
        return list(self.answer(("launchers", tuple(names), near)))

    def definer(self, name: str, launcher: str) -> str | None:
        """The file closest to the launcher that defines a kernel of this name."""
        found: str | None = self.answer(("definer", name, launcher))
        return found

    def answer(self, question: Question) -> Any:
        self._asked.add(question)
        if question not in self._answers:
            self._answers[question] = _ANSWERERS[question[0]](self, *question[1:])
        return self._answers[question]

    def note(self, questions: Iterable[Question]) -> None:
        """Counts questions as asked again, for work that is reused."""
        self._asked.update(questions)

    @contextmanager
    def recording(self) -> Iterator[set[Question]]:
        """Gives the set that gathers the questions asked inside."""
        outer, self._asked = self._asked, set()
        try:
            yield self._asked
        finally:
            outer |= self._asked
            self._asked = outer

    def _index(self, near: str) -> Index:
        scope = self.tree.scope(os.path.dirname(near))
        if scope not in self._indexes:
            unsaved = (path for path in self.unsaved if is_under(path, scope.folder))
            self._indexes[scope] = Index(list(dict.fromkeys([*self.tree.files(scope), *unsaved])), self._glimpse)
        return self._indexes[scope]

    def _read(self, path: str) -> str | UnreadableFile:
        try:
            return self.unsaved[path] if path in self.unsaved else textfile.read(path)
        except UnreadableFile as error:
            return error

    def _glimpse(self, path: str) -> Glimpse:
        if path not in self._glimpses:
            text = self._answers.get(("text", path)) or self._read(path)
            self._glimpses[path] = glimpse(path, text if isinstance(text, str) else "")
        return self._glimpses[path]

    def _first_file(self, name: str, folders: Iterable[str]) -> str | None:
        paths = (os.path.normpath(os.path.join(folder, name)) for folder in folders)
        return next((path for path in paths if path in self.unsaved or os.path.isfile(path)), None)

    def _resolve(self, name: str, includer: str, angled: bool, folders: Sequence[str]) -> str | None:
        name, home = name.replace("\\", "/"), os.path.dirname(includer)
        found = self._first_file(name, folders if angled else (home, *folders))
        if found or (angled and not is_source(name)):
            return found
        ending = os.sep + os.path.normpath(re.sub(r"^(\.\.?/)+", "", name))
        named = self._index(includer).by_name.get(os.path.basename(ending), ())
        matches = [path for path in named if path.endswith(ending) and path != includer]
        if matches or self.tree.scope(home) == Scope(self.root):
            return max(matches, key=lambda path: (closeness(path, includer), -len(path)), default=None)
        # The index covers only a part of the project, so try where includes usually start from.
        above = list(upward(home, self.root))[1:]
        return self._first_file(name, (place for each in above for place in (each, os.path.join(each, "include"))))

    def _includers(self, path: str, folders: Sequence[str]) -> list[str]:
        mentions = self._index(path).glance.mentions
        found, seen = [path], {path}
        for header in found:
            for name, includer, angled in mentions.get(os.path.basename(header), ()):
                if includer not in seen and self._resolve(name, includer, angled, folders) == header:
                    seen.add(includer)
                    found.append(includer)
        return found[1:]

    def _launchers(self, names: Sequence[str], near: str) -> list[str]:
        texts = self._index(near).glance.with_launches
        # A pattern that starts with its word is searched for many times faster than one that starts with \b.
        words = [(name, rf"{name}(?<=\b{name})\b" if name.isidentifier() else re.escape(name)) for name in names]
        return [
            path for path, text in texts.items() if any(name in text and re.search(word, text) for name, word in words)
        ]

    def _definer(self, name: str, launcher: str) -> str | None:
        head = re.compile(rf"__global__\b[^;{{}}]*\b{re.escape(name)}\s*\([^;{{}}]*\{{")
        texts = self._index(launcher).glance.with_kernels
        found = [path for path, text in texts.items() if name in text and head.search(text)]
        return max(found, key=lambda each: (each == launcher, closeness(each, launcher)), default=None)


_ANSWERERS: dict[str, Callable[..., object]] = {
    "text": Project._read,
    "resolve": Project._resolve,
    "includers": Project._includers,
    "launchers": Project._launchers,
    "definer": Project._definer,
}


class Includes:
    """What the front end sees of a project."""

    def __init__(self, project: Project, folders: Sequence[str]) -> None:
        self._project = project
        self._folders = tuple(folders)
        self._files: dict[str, SourceFile] = {}

    def include(self, name: str, includer: str, angled: bool) -> SourceFile | None:
        path = self._project.resolve(name, includer, angled, self._folders)
        try:
            return self._files.setdefault(path, self._project.file(path)) if path else None
        except UnreadableFile:
            return None
