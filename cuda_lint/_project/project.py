"""The files under a project's root: their texts, which one an `#include` means, and which ones know of a kernel.

The analysis learns of the disk only through the questions here. The cache rests on that: a result stands for as long
as the questions that were asked for it have the same answers.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from cuda_lint_grammar.preprocess.files import SourceFile
from cuda_lint_grammar.written import KERNEL_KEYWORD, WrittenKernel, written_kernels

from . import containers, notebooks, textfile
from .index import IndexedFile, KernelMacro, has_launch
from .linkage import Caller
from .lookup import Lookup
from .paths import CUDA_SUFFIXES, is_container, is_under
from .symbols import Symbol
from .textfile import UnreadableFile
from .tree import Tree

__all__ = ["Project", "Question", "UnreadableFile"]

Question = tuple[Any, ...]  # "text" or a method of `Lookup`, then its arguments: strings, booleans and tuples
_MOST_CACHED_FILES = 1500  # with their tokens; one unit of CUTLASS includes some 500


class Project:
    """Answers questions about a project's files. All paths are absolute.

    It sees the disk as it was when it first looked, so make a new one after a change.
    """

    def __init__(self, root: str, unsaved: Mapping[str, str] | None = None, tree: Tree | None = None) -> None:
        self.root = root
        self.unsaved = {path: textfile.with_plain_newlines(text) for path, text in (unsaved or {}).items()}
        self.tree = tree or Tree(root)
        self._lookup = Lookup(self.tree, self.unsaved, self._text)
        self._files: dict[str, SourceFile] = {}
        self._texts: dict[str, IndexedFile] = {}
        self._answers: dict[Question, Any] = {}
        self._asked: set[Question] = set()

    def with_texts(self, texts: Mapping[str, str]) -> Project:
        """The same project with these texts in place of the files'."""
        return self.refreshed(texts, {**self.unsaved, **texts})

    def refreshed(self, stale: Collection[str], unsaved: Mapping[str, str], relist: bool = False) -> Project:
        """One that reads the stale files again, and keeps the others as they were read and lexed."""
        changed = Project(self.root, unsaved, None if relist else self.tree)
        changed._files = {path: file for path, file in self._files.items() if notebooks.file_of(path) not in stale}
        changed._texts = {path: text for path, text in self._texts.items() if path not in stale}
        changed._answers = {
            question: text
            for question, text in self._answers.items()
            if question[0] == "text" and notebooks.file_of(question[1]) not in stale
        }
        return changed

    @property
    def paths_read(self) -> set[str]:
        return {*self._texts, *(notebooks.file_of(each[1]) for each in self._answers if each[0] == "text")}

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
        if not (found := self._files.pop(path, None)):
            found = SourceFile(path, text)
            found.source.is_foreign = not is_under(path, self.root)
        self._files[path] = found
        if len(self._files) > _MOST_CACHED_FILES:
            del self._files[next(iter(self._files))]
        return found

    def is_cuda(self, path: str) -> bool:
        """Whether it may hold a kernel or a launch."""
        if is_container(path):
            return self.has_embedded_cuda(path)
        return path.lower().endswith(CUDA_SUFFIXES) or self.holds_cuda(path)

    def has_embedded_cuda(self, path: str) -> bool:
        """Whether it may have kernels that are compiled at run time: in its strings or cells, or as Python reads it."""
        if is_container(path):
            return bool(self.answer(("may_embed", path)))
        text = self.text_or_nothing(path)
        return KERNEL_KEYWORD in text and (containers.quotes_kernel(text) or bool(self.readers(path)))

    def readers(self, path: str) -> list[str]:
        """The few Python files and notebooks that may import this module, or read this CUDA file."""
        return list(self.answer(("readers", path)))

    def holds_cuda(self, path: str) -> bool:
        """Whether its own text has a word that makes a kernel or a launch."""
        text = self.text_or_nothing(path)
        return KERNEL_KEYWORD in text or has_launch(text) or bool(self.kernel_macros(path))

    def kernel_macros(self, path: str) -> dict[str, KernelMacro]:
        """The macros in the file that stand for `__global__`, or hold it."""
        return dict(self.answer(("kernel_macros", path)))

    def written_kernels(self, path: str) -> list[WrittenKernel]:
        specifiers = [name for name, kind in self.kernel_macros(path).items() if kind is not KernelMacro.DEFINITION]
        return written_kernels(self.file(path), specifiers)

    def headers(self, name: str, includer: str, angled: bool, folders: Sequence[str] = ()) -> tuple[str, ...]:
        """The files that an `#include` may mean, the likeliest first.

        One beside the includer or in the given folders is the only one. Else they are the paths that end so.
        """
        found: tuple[str, ...] = self.answer(("headers", name, includer, angled, tuple(folders)))
        return found

    def includers(self, path: str, folders: Sequence[str] = ()) -> list[str]:
        """The files that include it, directly or not, whatever their conditionals say. The nearest come first."""
        return list(self.answer(("includers", path, tuple(folders))))

    def included(self, path: str, folders: Sequence[str] = ()) -> list[str]:
        """The files that it includes, directly or not, whatever their conditionals say."""
        return list(self.answer(("included", path, tuple(folders))))

    def users(self, path: str, folders: Sequence[str], names: Collection[str]) -> list[str]:
        """The includers that hold one of the names."""
        return list(self.answer(("users", path, tuple(folders), tuple(sorted(names)))))

    def configurers(self, path: str, folders: Sequence[str]) -> list[str]:
        """The files that define something and then include it, which may give it other sizes or types."""
        return list(self.answer(("configurers", path, tuple(folders))))

    def overriders(self, method: Symbol, near: str) -> list[str]:
        """The files that derive a class from the method's owner, and declare a function of its name."""
        return list(self.answer(("overriders", *method, near)))

    def definers(self, name: str, near: str) -> list[str]:
        """The files that define a function of this name for others to link with. The likeliest for `near` is first."""
        return list(self.answer(("definers", name, near)))

    def definer(self, name: str, launcher: str) -> str | None:
        """The file closest to the launcher that defines a kernel of this name."""
        found: str | None = self.answer(("kernel_definer", name, launcher))
        return found

    def callers(self, symbol: Symbol, definer: str, folders: Sequence[str] = ()) -> list[Caller]:
        """The files that may use a function of `definer` through a declaration."""
        return list(self.answer(("callers", *symbol, definer, tuple(folders))))

    def callees(self, path: str, folders: Sequence[str] = ()) -> list[str]:
        """The files with a launch that define a function to which this one may pass sizes."""
        return list(self.answer(("callees", path, tuple(folders))))

    def answer(self, question: Question) -> Any:
        self._asked.add(question)
        if question not in self._answers:
            kind, *arguments = question
            self._answers[question] = (self._read if kind == "text" else getattr(self._lookup, kind))(*arguments)
        return self._answers[question]

    def note(self, questions: Collection[Question]) -> None:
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

    def _read(self, path: str) -> str | UnreadableFile:
        file, cell = notebooks.split(path)
        try:
            if cell:
                return notebooks.cell_text(self.text(file), cell)
            if path in self.unsaved:
                return self.unsaved[path]
            return textfile.read(path, containers.MOST_BYTES) if is_container(path) else textfile.read(path)
        except UnreadableFile as error:
            return error

    def _text(self, path: str) -> IndexedFile:
        if path not in self._texts:
            text = self._answers.get(("text", path)) or self._read(path)
            self._texts[path] = IndexedFile(path, text if isinstance(text, str) else "")
        return self._texts[path]
