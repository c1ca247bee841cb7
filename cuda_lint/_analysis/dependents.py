"""Decides which files need another check after some headers have changed."""

from __future__ import annotations

from collections.abc import Set

from .._project.project import UnreadableFile
from .units import Units


def affected(units: Units, includer: str, changed: Set[str]) -> set[str]:
    """The files whose kernels depend on a changed header, in their code or in a launch, as `includer` builds them.

    The changed headers are left out, as their own checks look at every unit that can show something new.
    """
    try:
        program = units.of(includer).program
        written = {each.span.start for each in units.project.written_kernels(includer) if not each.is_dead}
    except UnreadableFile:
        return set()
    survey, defined = program.survey, program.kernels()
    own = [each for each in defined if each.span.source.path == includer]
    by_file = {includer: own} if own else {}
    for each in (*survey.kernels_launched_from(includer), *survey.kernels_instantiated_in(includer)):
        path = each.span.source.path if each in defined else includer
        if path not in changed and each not in own:
            by_file.setdefault(path, []).append(each)
    found = {path for path, kernels in by_file.items() if survey.may_depend_on(kernels, changed)}
    # Of a kernel that this build leaves out, nothing is known.
    return found | {includer} if written - {each.span.start for each in own} else found
