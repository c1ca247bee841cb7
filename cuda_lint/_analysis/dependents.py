"""Decides which files need another check after some others have changed."""

from __future__ import annotations

from collections.abc import Set

from .._project.project import UnreadableFile
from .units import Units


def affected(units: Units, path: str, changed: Set[str]) -> set[str]:
    """The files whose kernels, as the unit of `path` has them, depend on a changed header or caller.

    The changed headers are left out, as their own checks look at every unit that can show something new.
    """
    try:
        unit = units.of(path)
        written = {each.span.start for each in units.project.written_kernels(path) if not each.is_dead}
    except UnreadableFile:
        return set()
    survey, defined = unit.program.survey, unit.program.kernels()
    own = [each for each in defined if each.span.source.path == path]
    by_file = {path: own} if own else {}
    for each in (*survey.kernels_launched_from(path), *survey.kernels_instantiated_in(path)):
        home = each.span.source.path if each in defined else path
        if home not in changed and each not in own:
            by_file.setdefault(home, []).append(each)
    found = {home for home, kernels in by_file.items() if unit.program.influences.may_depend_on(kernels, changed)}
    has_hidden_kernel = written - {each.span.start for each in own}  # nothing is known of one that is not compiled
    return found | {path} if has_hidden_kernel or unit.is_called_from(changed) else found
