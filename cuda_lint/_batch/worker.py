"""Analyses files in this process, and caches their reports. Importing it loads the whole pipeline."""

from __future__ import annotations

from dataclasses import replace

from .._analysis.pipeline import check_file
from .._analysis.results import INTERNAL_ERROR, FileReport
from .._analysis.units import Unit, Units
from .._config.options import Build, Options
from .._project.project import Project, Question
from .._stack import with_deep_stack
from .cache import BUILD, ResultCache


class Worker:
    def __init__(self, project: Project, options: Options, cache_folder: str | None) -> None:
        self._project = project
        self._units = RecordingUnits(project, options)
        self._cache = ResultCache(cache_folder, project, options) if cache_folder else None

    def check(self, path: str) -> FileReport:
        with self._project.recording() as questions:
            report = with_deep_stack(lambda: check_file(self._units, path))
        # A failure of ours may be a passing one, such as a lack of memory.
        has_failed = report.problem or any((each.reason or "").startswith(INTERNAL_ERROR) for each in report.kernels)
        if self._cache and not has_failed:
            self._cache.put(report, questions)
        return report


class RecordingUnits(Units):
    """A file depends on all that its units asked, even where a unit was made for an earlier file."""

    def __init__(self, project: Project, options: Options) -> None:
        def found_build(path: str) -> Build:
            project.note([(BUILD, path)])
            return options.found_build(path) if options.found_build else Build()

        super().__init__(project, replace(options, found_build=found_build))
        self._asked: dict[str, set[Question]] = {}

    def of(self, path: str) -> Unit:
        with self.project.recording() as questions:
            unit = super().of(path)
        self._asked[path] = questions or self._asked[path]
        self.project.note(self._asked[path])
        return unit
