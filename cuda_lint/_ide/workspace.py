"""Keeps the results of the open files up to date, with those of the closed files that affect them."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby

from cuda_lint_ir.findings import Finding, Severity
from cuda_lint_ir.source import Location, Source
from cuda_lint_ir.structs import replace

from .._analysis.results import INTERNAL_ERROR
from .._analysis.units import Units
from .._batch.worker import RecordingUnits
from .._config import rule_pages
from .._config.options import Options
from .._embedded.files import find_fix
from .._errors import UsageError
from .._fixes.search import Fix
from .._project import notebooks, textfile
from .._project.paths import is_container, is_under
from .._review.review import order, review
from . import notices, related_files
from .embedded import OpenCell, notebook_text
from .file_state import FileState
from .half_typed import HalfTypedFiles
from .projects import Projects
from .snapshot import CheckedKernel, DocumentResults, Notice, ReportedFinding, Snapshot, WrittenLaunch
from .text_change import TextChange


class Workspace:
    """The files of an editor. Use it from one thread.

    `check_cancelled` may raise a `BaseException` at any time in a pass, and the next pass takes the work up again.
    `on_compile` is called before the simulator is compiled, and may raise `EngineMissing` to put that off.
    """

    def __init__(self, check_cancelled: Callable[[], None], on_compile: Callable[[], None]) -> None:
        self.buffers: dict[str, str] = {}  # the one that was edited last is last
        self.projects = Projects(self.buffers)
        self.is_settled = True  # the command line would now say the same
        self._check_cancelled = check_cancelled
        self._on_compile = on_compile
        self._versions: dict[str, int] = {}
        self._cells: dict[str, dict[str, OpenCell]] = {}  # of each open notebook, by their paths
        self._files: dict[str, FileState] = {}
        self._units: dict[str, Units] = {}  # by root
        self._half_typed = HalfTypedFiles()
        self._unmatched: list[Notice] = []  # stated launches of kernels that do not exist
        self._fixes: dict[object, Fix | None] = {}

    @property
    def has_half_typed_code(self) -> bool:
        """Whether some code looks half typed. It keeps its old findings until `settle`."""
        return bool(self._half_typed.paths) or any(
            each.keeps_old_findings for file in self._files.values() for each in file.kernels
        )

    @property
    def has_kernels(self) -> bool:
        return any(each.kernels for each in self._files.values())

    @property
    def needs_indexing(self) -> bool:
        return any(map(self.projects.is_new, self.buffers))

    def edit(self, path: str, text: str, version: int) -> None:
        """Sets a file's text, and opens the file if it is not open."""
        is_watched = path in self.buffers and any(
            path in each.sources and (each.kernels or each.launches) for each in self._files.values()
        )
        old = self.projects.project(path).file(path) if is_watched and not is_container(path) else None
        self.buffers.pop(path, None)
        self.buffers[path], self._versions[path] = textfile.with_plain_newlines(text), version
        self.projects.refresh([path])
        edit = self._follow_texts().get(path)
        if old and edit:
            self._half_typed.follow(old, self.projects.project(path).file(path), edit.hunks[-1].new_end)

    def edit_notebook(self, path: str, cells: Sequence[OpenCell]) -> None:
        """Sets a notebook's cells. Each is then a document of its own, under its `cell_path`."""
        self._cells[path] = {notebooks.cell_path(path, number): each for number, each in enumerate(cells, 1)}
        self.edit(path, notebook_text(cells), version=0)

    def close(self, path: str) -> None:
        self._cells.pop(path, None)
        self.buffers.pop(path, None)
        self._versions.pop(path, None)
        self._half_typed.forget(path)
        self.projects.refresh([path], relist=True)
        self._follow_texts()
        if not self.buffers:
            self._keep_only([])
            self._unmatched = []

    def set_folders(self, folders: Sequence[str]) -> None:
        self.projects.set_folders(folders)
        self._follow_texts()

    def follow_disk(self, notified: Collection[str] = ()) -> bool:
        """Takes in changes on disk, and says whether there were any. The editor knows that `notified` have changed."""
        if not self.projects.follow_disk(notified):
            return False
        self._follow_texts()
        return True

    def _follow_texts(self) -> dict[str, TextChange]:
        """Moves all places to where they are in the texts as they now stand."""
        self.is_settled = False
        self._fixes.clear()
        self._units.clear()
        edits: dict[str, TextChange] = {}
        for file in self._files.values():
            file.check, project = None, self.projects.project(file.path)
            for path, old in list(file.sources.items()):
                if (text := project.text_or_nothing(path)) != old.text:
                    if path not in edits or (edits[path].old.text, edits[path].new.text) != (old.text, text):
                        edits[path] = TextChange(old, Source(path, text))
                    file.follow(edits[path])
        return edits

    def quick_pass(self) -> Iterator[None]:
        """Rechecks what the edits have probably changed. It yields after each kernel."""
        opened = [self._track(path) for path in self._open_paths()]
        launched = (self._files[path] for each in opened for path in each.launches_into if path in self._files)
        for file in dict.fromkeys([*opened, *launched]):
            if file.is_dirty and self._half_typed.paths.isdisjoint(file.sources):
                yield from file.quick_pass(self._units_for(file.path))
                self._drop_earlier_units()

    def settle(self) -> Iterator[tuple[int, int]]:
        """The full pass. After each kernel, it yields how many files are done, and how many it knows of so far."""
        for path in list(self._half_typed.paths):
            self._half_typed.accept(self.projects.project(path).file(path))
        pending = self._open_paths()
        included: dict[str, list[str]] = {}  # the open files in each of their includers
        for done, path in enumerate(pending):
            file, project = self._track(path), self.projects.project(path)
            if not (file.dependencies and file.dependencies.are_unchanged(project, self._options(path))):
                file.dependencies = None
                yield from ((done, len(pending)) for _ in file.full_pass(self._units_for(path), self._on_compile))
                self._drop_earlier_units()
            if path in self.buffers:
                includers = self._beside(path, related_files.includers(project, self._options(path), path))
                included |= {each: [*included.get(each, ()), path] for each in includers}
                more = [*self._beside(path, file.launches_into), *includers]
            else:
                more = self._beside(path, related_files.callers(project, file.launches_into, included.get(path, ())))
            pending += (each for each in dict.fromkeys(more) if each not in pending)
        self._keep_only(pending)
        self._unmatched = list(self._unmatched_launches())
        self.is_settled = all(each.dependencies for each in self._files.values())

    def _unmatched_launches(self) -> Iterator[Notice]:
        kernels = {kernel.report.name for file in self._files.values() for kernel in file.kernels}
        for configuration, path in {self.projects.configuration(path): path for path in self._open_paths()}.items():
            yield from notices.unmatched_launches(configuration, self.projects.project(path), path, kernels)

    def has_settled(self, path: str) -> bool:
        return path in self._files and self._files[path].dependencies is not None

    def fix(self, shown: ReportedFinding) -> Fix | None:
        """Searches for a verified fix, which takes several checks. The answer is kept until the next edit."""
        finding, home, _ = shown
        configuration = self.projects.configuration(home)

        def may_edit(path: str) -> bool:
            return path in self.buffers or (is_under(path, configuration.root) and not configuration.excludes(path))

        key = home, order(finding)
        if key not in self._fixes:
            project, options = self.projects.project(home), self._options(home)
            self._fixes[key] = find_fix(project, options, home, finding, may_edit)
        return self._fixes[key]

    def _open_paths(self) -> list[str]:
        """The open files that the settings do not exclude, starting with the one that was edited last."""
        return [path for path in reversed(self.buffers) if not self.projects.configuration(path).excludes(path)]

    def _track(self, path: str) -> FileState:
        return self._files.get(path) or self._files.setdefault(path, FileState(path))

    def _keep_only(self, paths: Collection[str]) -> None:
        self._files = {path: self._files[path] for path in paths}
        self._units.clear()
        self.projects.keep_only(self.buffers)

    def _options(self, path: str) -> Options:
        return replace(self.projects.configuration(path).options, check_cancelled=self._check_cancelled)

    def _units_for(self, path: str) -> Units:
        """The translation units of the file's project, which its files share."""
        root = self.projects.configuration(path).root
        if root not in self._units:
            self._units[root] = RecordingUnits(self.projects.project(path), self._options(path))
        return self._units[root]

    def _drop_earlier_units(self) -> None:
        """Frees the earlier units of all but the file that is being edited, as they are large."""
        for file in self._files.values():
            if file.path != next(reversed(self.buffers)):
                file.earlier = None

    def _beside(self, path: str, others: Sequence[str]) -> list[str]:
        """Those of the other files that are in the same project, and not excluded."""
        root = self.projects.configuration(path).root
        configured = ((each, self.projects.configuration(each)) for each in others)
        return [each for each, found in configured if found.root == root and not found.excludes(each)]

    def snapshot(self) -> Snapshot:
        files = sorted(self._files.values(), key=self._root_of)
        opened = [each for each in files if each.path in self.buffers]
        sources = {path: source for each in files for path, source in each.sources.items()}
        sources |= {path: Source(path, text) for path, text in self.buffers.items() if path not in sources}
        cells = {path: cell for each in self._cells.values() for path, cell in each.items()}
        sources |= {path: Source(path, textfile.with_plain_newlines(cell.text)) for path, cell in cells.items()}
        findings: list[ReportedFinding] = []
        failures = {each.path: problem for each in opened if (problem := each.report.problem)}
        for root, group in groupby(files, key=self._root_of):
            try:
                findings += self._reviewed(list(group))
            except Exception as error:
                problem = str(error)
                if not isinstance(error, UsageError):
                    traceback.print_exc()
                    problem = f"{INTERNAL_ERROR}: {error!r}"
                failures |= {each.path: problem for each in opened if self._root_of(each) == root}
        found = [*self.projects.errors, *self._unmatched, *(notice for each in opened for notice in each.notices)]
        found += (
            notices.not_checked(sources[next(iter(self._cells.get(path, ())), path)], problem)
            for path, problem in failures.items()
        )
        sources = {each.source.path: each.source for each in found} | sources
        documents = {
            path: self._results(path, self._versions[path]) for path in self.buffers if path not in self._cells
        }
        documents |= {path: self._results(path, cell.version) for path, cell in cells.items()}
        distinct = {(each.location, each.message): each for each in found}
        return Snapshot(documents, findings, sources, list(distinct.values()), self.is_settled)

    def _root_of(self, file: FileState) -> str:
        return self.projects.configuration(file.path).root

    def _reviewed(self, files: Sequence[FileState]) -> Iterator[ReportedFinding]:
        reports = [each.report for each in files if each.has_checked_all or each.path in self.buffers]
        configuration = self.projects.configuration(files[0].path).for_check()
        seen = review(configuration, self.projects.project(files[0].path), reports)
        for finding, home in zip(seen.findings, seen.homes, strict=True):
            is_early = finding.rule == rule_pages.UNUSED_SUPPRESSION.name and not self._files[home].has_checked_all
            if not is_early and (home in self.buffers or notebooks.file_of(finding.location.path) in self.buffers):
                yield ReportedFinding(finding, home, finding.location)
                if home in self.buffers and (at := self._second_mark(finding, home)):
                    yield ReportedFinding(finding, home, at)

    def _second_mark(self, finding: Finding, home: str) -> Location | None:
        """For an alarm that lies in another file, the call in `home` that leads there, or else its kernel's name."""
        if notebooks.file_of(finding.location.path) == home or finding.severity is Severity.INFO:
            return None
        kernels = [each.report for each in self._files[home].kernels if each.report.name == finding.kernel]
        related = sorted(finding.related, key=lambda each: not each.is_context)
        places = [*(each.location for each in related), *(each.location for each in kernels)]
        return next((each for each in places if notebooks.file_of(each.path) == home), None)

    def _results(self, path: str, version: int) -> DocumentResults:
        home, cell = notebooks.split(path)
        file = self._files.get(home) or FileState(home)
        kernels = [CheckedKernel(each.report, each.facts) for each in file.kernels if each.report.location.path == path]
        launches = [self._completed(each, file) for each in file.launches if not cell or each.location.path == path]
        return DocumentResults(version, kernels, launches, can_simulate=not file.is_embedded)

    def _completed(self, launch: WrittenLaunch, file: FileState) -> WrittenLaunch:
        """Adds the static shared size to a launch of a kernel that another file defines."""
        if launch.facts.static_shared_bytes is None:
            homes = (self._files[path] for path in file.launches_into if path in self._files)
            for facts in (kernel.facts for home in homes for kernel in home.kernels):
                if facts and facts.kernel == launch.facts.kernel:
                    return launch._replace(facts=launch.facts._replace(static_shared_bytes=facts.static_shared_bytes))
        return launch
