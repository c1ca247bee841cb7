"""Checks one version of a file, and records what the results depend on."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from cuda_lint_ir.source import Source

from .._analysis.pipeline import FileAnalysis, KernelAnalysis, Sketch
from .._analysis.subjects import ListedKernel
from .._analysis.units import Units
from .._batch.cache import BUILD
from .._config.options import Options
from .._project.project import Project, Question


class Dependencies:
    """The options of a check, and each question that it asked of the project, with the answer."""

    def __init__(self, options: Options) -> None:
        self.answers: dict[Question, object] = {}
        self._options = options.key

    def are_unchanged(self, project: Project, options: Options) -> bool:
        answers = (answer == _answer(project, options, question) for question, answer in self.answers.items())
        return self._options == options.key and all(answers)


class FileCheck:
    """The analysis of one version of a file. The full pass reuses the quick pass's, if nothing changed between."""

    def __init__(self, path: str, units: Units, sources: dict[str, Source]) -> None:
        """Each text that is read is added to `sources`."""
        self.units = units
        self.dependencies = Dependencies(units.options)
        self._path = path
        self._sources = sources
        self._kernels: dict[int, KernelAnalysis] = {}

    @cached_property
    def analysis(self) -> FileAnalysis:
        return FileAnalysis(self.units, self._path)

    def kernel(self, subject: ListedKernel, sketch: Sketch | None = None) -> KernelAnalysis:
        if sketch:
            return self.analysis.kernel(subject, sketch)
        if id(subject) not in self._kernels:
            self._kernels[id(subject)] = self.analysis.kernel(subject)
        return self._kernels[id(subject)]

    def recorded(self, steps: Iterator[None]) -> Iterator[None]:
        """Runs the steps, and records what they ask. What other checks ask between two steps is left out."""
        while True:
            with self.units.project.recording() as asked:
                try:
                    next(steps)
                except StopIteration:
                    return
                finally:
                    self._record(asked)
            yield

    def _record(self, asked: set[Question]) -> None:
        project = self.units.project
        for question in asked - self.dependencies.answers.keys():
            self.dependencies.answers[question] = _answer(project, self.units.options, question)
            if question[0] == "text" and (path := question[1]) not in self._sources:
                self._sources[path] = Source(path, project.text_or_nothing(path))


def _answer(project: Project, options: Options, question: Question) -> object:
    answer = options.build_of(question[1]) if question[0] == BUILD else project.answer(question)
    return answer.args if isinstance(answer, Exception) else answer
