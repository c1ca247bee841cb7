"""Checks and fixes a file of any kind. The code for embedded sources is loaded only for a file that may have some."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cuda_lint_ir.findings import Finding

from .._analysis import pipeline
from .._analysis.results import FileReport
from .._analysis.units import Units
from .._config.options import Options
from .._project.paths import is_container
from .._project.project import Project
from .._stack import with_deep_stack

if TYPE_CHECKING:
    from .._fixes.search import Fix


def check_file(units: Units, path: str) -> FileReport:
    plain = FileReport(path) if is_container(path) else pipeline.check_file(units, path)
    if not units.project.has_embedded_cuda(path):
        return plain
    from .checking import check_container

    return check_container(units, path, plain)


def find_fix(
    project: Project, options: Options, home: str, finding: Finding, may_edit: Callable[[str], bool]
) -> Fix | None:
    """See `_fixes.search.find_fix`."""
    from .._fixes import search

    fix = None if is_container(home) else search.find_fix(project, options, home, finding, may_edit)
    if fix or not (search.is_fixable(finding) and project.has_embedded_cuda(home)):
        return fix
    from . import fixing

    return with_deep_stack(lambda: fixing.find_fix(project, options, home, finding, may_edit))
