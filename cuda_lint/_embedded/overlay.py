"""Shows an embedded source to the pipeline as if it were a file of the project."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from cuda_lint_grammar.preprocess.files import SourceFile
from cuda_lint_ir.structs import replace

from .._config.options import Build, Options
from .._project.project import Project, Question
from .._project.tree import Scope, Tree
from .sources import EmbeddedSource, MappedSource

_HEADERS = os.path.join(os.path.dirname(__file__), "headers")
_FOR_GENERATED_CODE = "cuda-lint/generated.cuh"
_LIBRARY_HEADERS = {
    _FOR_GENERATED_CODE: "generated.cuh",
    r"cupy/complex\.cuh|pycuda-complex\.hpp": "complex.cuh",
    r"cupy/(?:carray|float16)\.cuh": "float16.cuh",
    r"cupy/.*|pycuda-helpers\.hpp": "nothing.cuh",
}


class Overlay(Project):
    """The source's files, in front of the project.

    They may include the project's headers. No other file includes, calls or launches anything in them.
    With `is_mapped`, places are in the user's file; without, they are in these texts, as a search for a fix needs.
    """

    def __init__(
        self, project: Project, source: EmbeddedSource, is_mapped: bool, changed: Mapping[str, str] = {}
    ) -> None:
        texts = {path: changed.get(path, text.string) for path, text in source.texts.items()}
        super().__init__(project.root, texts, _NoFiles(project.root))
        self._project = (
            project.with_texts(others) if (others := {k: v for k, v in changed.items() if k not in texts}) else project
        )
        self._source = source
        self._is_mapped = is_mapped
        self._own: dict[str, SourceFile] = {}

    def with_texts(self, texts: Mapping[str, str]) -> Project:
        return Overlay(self._project, self._source, is_mapped=False, changed={**self.unsaved, **texts})

    def file(self, path: str) -> SourceFile:
        if path.startswith(_HEADERS):
            return _library_header(path)
        if path not in self.unsaved:
            return self._project.file(path)
        if path not in self._own:
            self._own[path] = SourceFile(path, self.unsaved[path])
            if self._is_mapped:
                self._own[path].source = MappedSource(path, self._source.texts[path])
        return self._own[path]

    def answer(self, question: Question) -> Any:
        kind, argument = question[:2]
        if kind == "text" and argument not in self.unsaved:
            return self._project.answer(question)
        if kind == "headers":
            return self._headers(argument, question)
        return super().answer(question)

    def _headers(self, name: str, question: Question) -> tuple[str, ...]:
        if model := next((file for pattern, file in _LIBRARY_HEADERS.items() if re.fullmatch(pattern, name)), None):
            return (os.path.join(_HEADERS, model),)
        ending = os.sep + os.path.normpath(re.sub(r"^(\.\.?/)+", "", name))
        own = tuple(each for each in self.unsaved if each.endswith(ending))
        return own[:1] or tuple(self._project.answer(question))


class _NoFiles(Tree):
    def scope(self, folder: str) -> Scope:
        return Scope(os.path.abspath(os.sep))

    def files(self, scope: Scope) -> list[str]:
        return []


@cache
def _library_header(path: str) -> SourceFile:
    with open(path, encoding="utf-8") as file:
        return SourceFile(path, file.read(), is_library=True)


def options_for(source: EmbeddedSource, options: Options) -> Options:
    """The user's flags and settings, over the flags that the source is compiled with."""

    def found_build(path: str) -> Build:
        return source.build.over(Build(forced_includes=(_FOR_GENERATED_CODE,)))

    return replace(options, found_build=found_build)
