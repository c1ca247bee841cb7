"""Analyses files in this process, and caches their reports. Importing it loads the whole pipeline."""

from __future__ import annotations

from collections.abc import Callable, Set

from cuda_lint_ir.structs import replace

from .._analysis import dependents
from .._analysis.results import INTERNAL_ERROR, FileReport
from .._analysis.units import Units
from .._config.options import Build, Options
from .._embedded.files import check_file
from .._project.project import Project
from .._stack import with_deep_stack
from .cache import BUILD, ResultCache


class Worker:
    def __init__(self, project: Project, options: Options, cache_folder: str | None) -> None:
        self._project = project
        self._units = RecordingUnits(project, options)
        self._cache = ResultCache(cache_folder, project, options) if cache_folder else None

    def affected(self, path: str, changed: Set[str], while_waiting: Callable[[], None]) -> set[str]:
        try:
            return with_deep_stack(lambda: dependents.affected(self._units, path, changed), while_waiting)
        except Exception:  # its check will meet the same bug of ours, and report it
            return {path}

    def check(self, path: str, while_waiting: Callable[[], None] = lambda: None) -> FileReport:
        with self._project.recording() as questions:
            report = with_deep_stack(lambda: check_file(self._units, path), while_waiting)
        # A failure of ours may be a passing one, such as a lack of memory.
        has_failed = report.problem or any((each.reason or "").startswith(INTERNAL_ERROR) for each in report.kernels)
        if self._cache and not has_failed:
            self._cache.put(report, questions)
        return report


class RecordingUnits(Units):
    """Units that record, among the project's questions, whose build flags they looked up."""

    def __init__(self, project: Project, options: Options) -> None:
        def found_build(path: str) -> Build:
            project.note([(BUILD, path)])
            return options.found_build(path) if options.found_build else Build()

        super().__init__(project, replace(options, found_build=found_build))
