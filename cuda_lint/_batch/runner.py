"""Gets the reports of many files: from the cache, from this process, or from a pool where that pays."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cached_property, partial
from typing import TYPE_CHECKING

from cuda_lint_ir.structs import Struct

from .._analysis.results import FileReport
from .._config.options import Options
from .._process import is_full
from .._project.paths import is_container
from .._project.project import Project, UnreadableFile

if TYPE_CHECKING:
    from .cache import ResultCache
    from .worker import Worker

# A worker takes about half a second to start, which either of these repays.
_FILES_FOR_A_WORKER = 4
_CHARACTERS_FOR_A_WORKER = 30_000


class RunnerOptions(Struct, frozen=True):
    """How many processes check the files, whether the cache is used, and who hears of progress. No result changes."""

    jobs: int = 1
    use_cache: bool = True
    on_progress: Callable[[int, int], None] = lambda done, total: None


class Runner:
    """Gets each file's report. Files with no CUDA and cached files are answered without loading the pipeline."""

    def __init__(self, project: Project, options: Callable[[], Options], runner_options: RunnerOptions) -> None:
        self._project = project
        self._options = options
        self._runner_options = runner_options

    def check(self, paths: Iterable[str]) -> dict[str, FileReport]:
        reports = {path: self._at_hand(path) for path in paths}
        pending = [path for path, report in reports.items() if report is None]
        if pending:
            done: list[FileReport] = []

            def show_progress() -> None:
                self._runner_options.on_progress(len(done), len(pending))

            for report in self._analyse(pending, show_progress):
                reports[report.path] = report
                done.append(report)
                show_progress()
            if self._cache:
                self._cache.prune()
        return {path: report for path, report in reports.items() if report}

    def affected(self, candidates: Sequence[str], changed: Set[str]) -> set[str]:
        """The files whose kernels, as these files build them, depend on the changed headers or callers."""
        found: set[str] = set()
        for done, path in enumerate(sorted(candidates, key=self._project.holds_cuda, reverse=True)):
            if self._may_add(path, found | changed):
                show_progress = partial(self._runner_options.on_progress, done, len(candidates))
                found |= self._worker.affected(path, changed, show_progress)
        return found

    def _may_add(self, path: str, known: Set[str]) -> bool:
        """A file that only instantiates templates can add no more than the headers with their kernels."""
        project = self._project
        if project.holds_cuda(path):
            return True
        others = {*project.included(path, self._options().build_of(path).include_folders)} - known
        return any(project.kernel_macros(each) or project.written_kernels(each) for each in others)

    def _at_hand(self, path: str) -> FileReport | None:
        if is_container(path) and not self._project.is_cuda(path):
            return FileReport(path)
        try:
            self._project.text(path)
        except UnreadableFile as error:
            return FileReport(path, problem=str(error))
        if not self._project.is_cuda(path):
            return FileReport(path)
        return self._cache.get(path) if self._cache else None

    def _analyse(self, paths: Sequence[str], while_waiting: Callable[[], None]) -> Iterator[FileReport]:
        lengths = {each: len(self._project.text_or_nothing(each)) for each in paths}
        worthwhile = max(len(paths) // _FILES_FOR_A_WORKER, sum(lengths.values()) // _CHARACTERS_FOR_A_WORKER)
        workers = min(self._runner_options.jobs, len(paths), worthwhile)
        pending = deque(paths)
        while pending and workers < 2 and not is_full():
            yield self._worker.check(pending.popleft(), while_waiting)
        if pending:
            from . import pool

            job = pool.Job(self._project.root, self._project.unsaved, self._options(), self._cache_folder)
            longest_first = sorted(pending, key=lengths.__getitem__, reverse=True)  # so that the workers end together
            yield from pool.check_files(job, longest_first, max(workers, 1), while_waiting)

    @cached_property
    def _cache_folder(self) -> str | None:
        if not self._runner_options.use_cache:
            return None
        from .cache import default_folder

        return default_folder()

    @cached_property
    def _cache(self) -> ResultCache | None:
        if not self._cache_folder:
            return None
        from .cache import ResultCache

        return ResultCache(self._cache_folder, self._project, self._options())

    @cached_property
    def _worker(self) -> Worker:
        from .worker import Worker

        return Worker(self._project, self._options(), self._cache_folder)
