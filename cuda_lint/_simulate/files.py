"""Simulates a kernel of a project's file. Commands and editors come in here."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from cuda_lint_ir.findings import Finding, Status
from cuda_lint_ir.source import Source
from cuda_lint_ir.structs import replace
from cuda_lint_simulator.run import LaunchError

from .._analysis.results import KernelReport
from .._analysis.units import Units
from .._config.configuration import Configuration
from .._errors import UsageError
from .._project.notebooks import file_of
from .._project.paths import shown_path
from .._project.project import Project, UnreadableFile
from .._review.suppressions import FileComments, Suppression
from .._stack import with_deep_stack
from .choosing import choose
from .records import Choice, Request, SimulationResult, Watcher
from .running import LaunchRunner


def simulate_with_report(
    configuration: Configuration, project: Project, request: Request, watcher: Watcher | None = None
) -> tuple[SimulationResult, str]:
    """The outcome and its HTML page. Raises `UsageError` with a message for users.

    All text comes from the project, so unsaved buffers count. A run that is cancelled still has a page.
    """
    from .report.page import page

    outcome = simulate_file(configuration, project, request, watcher, is_traced=True)
    return outcome, page(outcome, project)


def simulate_file(
    configuration: Configuration,
    project: Project,
    request: Request,
    watcher: Watcher | None = None,
    is_traced: bool = False,
) -> SimulationResult:
    """Chooses a launch and runs it. Raises `UsageError`."""

    def work() -> SimulationResult:
        units = Units(project, replace(configuration.options, kernel=request.kernel, launch=request.launch))
        choice = choose(units, request)
        runner = LaunchRunner(choice, request.seed, request.max_steps)
        return runner.outcome(watcher or Watcher(), suppressor(configuration, project, choice), is_traced)

    for path in (request.path, *([request.finding.path] if request.finding else [])):
        require_readable(project, path)
    try:
        return with_deep_stack(work)
    except LaunchError as error:
        raise UsageError(str(error)) from None


def require_readable(project: Project, path: str) -> None:
    try:
        project.text(path)
    except UnreadableFile as error:
        raise UsageError(f"{shown_path(path)}: {error}") from None


def suppressor(configuration: Configuration, project: Project, choice: Choice) -> Callable[[Finding], bool]:
    """A test of whether a comment or the settings' `ignore` suppresses a finding, as it would in a check."""
    definition = choice.definition
    home = definition.span.location.path
    file = file_of(home)
    kernel = KernelReport(definition.name, definition.span.location, definition.extent.location, Status.CHECKED)

    @cache
    def suppressions(path: str) -> list[Suppression]:
        return FileComments(Source(path, project.text_or_nothing(path)), [kernel] * (path == home)).suppressions

    def is_suppressed(finding: Finding) -> bool:
        paths = {home, finding.location.path, *(each.location.path for each in finding.related)}
        comments = (each for path in paths for each in suppressions(path))
        return finding.rule in configuration.settings.ignore or any(each.covers(finding, file) for each in comments)

    return is_suppressed
