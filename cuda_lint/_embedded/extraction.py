"""Finds the embedded sources in which a file's kernels are compiled."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence, Set
from functools import cached_property

from cuda_lint_ir.source import Source

from .._project import notebooks
from .._project.paths import is_container, upward
from .._project.project import Project, UnreadableFile
from . import nvrtc_strings, python_sources, sources
from .cells import Notebook, Written
from .python import evaluation
from .python.machine import Records
from .python.parsing import Script
from .python.relevance import Relevance
from .sources import EmbeddedSource
from .text import Text


def sources_of(project: Project, path: str) -> list[EmbeddedSource]:
    """Those that the file compiles, and those in which other files compile its kernels. Raises `UnreadableFile`."""
    if not is_container(path):
        readings = [_Reading(project, each) for each in project.readers(path) if _is_readable(project, each)]
        read = python_sources.compiled([each for reading in readings for each in reading.records], project.root)
        return [*nvrtc_strings.sources(project, path), *(each for each in read if _has_kernel_in(each, path))]
    own = _Reading(project, path)
    has_kernels = "__global__" in project.text(path)
    names = {name for each in own.relevance for name in each.names}
    readers = project.readers(path) if has_kernels else []
    others = [_Reading(project, each, names) for each in readers if _is_readable(project, each)]
    foreign = [each for reading in others for each in reading.records]
    own.called_elsewhere = {place for each in foreign for place in each.called}
    found = python_sources.compiled([*own.records, *foreign], project.root)
    found = [each for each in found if each.container == path or _has_kernel_in(each, path)]
    seen = {sources.position(span) for each in found for span in sources.kernel_keywords(each.texts[each.path])}
    for cell in own.notebook.sources(project.root):
        places = set(map(sources.position, sources.kernel_keywords(cell.texts[cell.path])))
        found += [] if places and places <= seen else [cell]
    for scripts, records in zip(own.programs, own.records, strict=True):
        found += python_sources.lost(scripts, records, seen)
    return found


def _is_readable(project: Project, path: str) -> bool:
    try:
        return bool(notebooks.cells(project.text(path)) if notebooks.is_notebook(path) else project.text(path))
    except UnreadableFile:
        return False


def _has_kernel_in(source: EmbeddedSource, path: str) -> bool:
    return any(
        notebooks.file_of(each.source.path) == path for each in sources.kernel_keywords(source.texts[source.path])
    )


class _Reading:
    """A Python file or a notebook, evaluated when its records are first asked for."""

    def __init__(self, project: Project, path: str, imported: Set[str] = frozenset()) -> None:
        self.notebook = Notebook(path)
        self.called_elsewhere: set[sources.Position] = set()
        self._files = _Files(project, self.notebook.files)
        if notebooks.is_notebook(path):
            for cell in (each for each in notebooks.cells(project.text(path)) if each.is_code):
                self.notebook.add(Source(notebooks.cell_path(path, cell.number), cell.text))
        else:
            self.notebook.scripts.append(Script(Source(path, project.text(path))))
        self.programs = [
            each for each in (self.notebook.scripts, *([one] for one in self.notebook.written_scripts)) if each
        ]
        self.relevance = [Relevance(each, imported) for each in self.programs]

    @cached_property
    def records(self) -> list[Records]:
        """One for each of the `programs`."""
        programs = zip(self.programs, self.relevance, strict=True)
        return [evaluation.evaluate(self._files, *each, self.called_elsewhere) for each in programs]


class _Files:
    """Implements the evaluator's `Files`."""

    def __init__(self, project: Project, written: Sequence[Written]) -> None:
        self._project = project
        self._written = written

    def module(self, stem: str) -> Source | None:
        paths = (f"{stem}.py", os.path.join(stem, "__init__.py"))
        return next((Source(each, text) for each in paths if (text := self._project.text_or_nothing(each))), None)

    def find_module(self, name: str, importer: str) -> str | None:
        stems = (os.path.join(folder, *name.split(".")) for folder in self._import_folders(importer))
        return next((each for each in stems if self._is_module(each)), None)

    def _is_module(self, stem: str) -> bool:
        paths = (f"{stem}.py", os.path.join(stem, "__init__.py"))
        return any(isinstance(self._project.answer(("text", each)), str) for each in paths)

    def _import_folders(self, importer: str) -> Iterator[str]:
        yield from upward(os.path.dirname(importer), self._project.root)
        yield os.path.join(self._project.root, "src")

    def read(self, name: str, reader: str) -> Text | None:
        own = (each.text for each in reversed(self._written) if os.path.basename(each.path) == os.path.basename(name))
        if text := next(own, None):
            return text
        path = next(iter(self._project.headers(name, reader, angled=False, folders=[self._project.root])), None)
        return Text.whole(Source(path, self._project.text_or_nothing(path))) if path else None
