"""Checks an edited kernel against the launches that were inferred before the edit.

Running host code can take seconds, and an edit inside a kernel's body cannot change what it launches.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, cached_property

from cuda_lint_analyzer.launches.inference import Launches, relinked
from cuda_lint_analyzer.launches.sites import LaunchSite, OptIn
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.program import Program

from .._config.options import Options
from .._project.project import Project
from .units import Unit, Units


class CannotReuse(BaseException):
    """An earlier launch could not be matched with its kernel in the new text, as for an overload or a lambda.

    It is no `Exception`, which the pipeline would report as a bug of its own.
    """


class UnitsAfterEdit(Units):
    """Units of the present text that take their launches from `earlier`, the units of a text before some edits."""

    def __init__(self, project: Project, options: Options, earlier: Mapping[str, Unit]) -> None:
        super().__init__(project, options)
        self._earlier = earlier
        self._edited: dict[str, Unit] = {}

    def of(self, path: str) -> Unit:
        earlier = self._earlier.get(path)
        if earlier is None:
            raise CannotReuse
        if all(self.project.text_or_nothing(at) == each.source.text for at, each in earlier.program.included.items()):
            return earlier
        if path not in self._edited:
            self._edited[path] = _EditedUnit(self.project, self.options, earlier)
        return self._edited[path]


class _EditedUnit(Unit):
    def __init__(self, project: Project, options: Options, earlier: Unit) -> None:
        super().__init__(project, earlier.path, options)
        self._earlier = earlier

    @cached_property
    def launches(self) -> Launches:
        return _ReusedLaunches(self._earlier, self.program)


class _ReusedLaunches(Launches):
    """The launches of an earlier text, each linked to its kernel in the new program. No host code is run."""

    def __init__(self, earlier: Unit, program: Program) -> None:
        self._earlier = earlier
        self._program = program
        self._find_kernel = cache(program.find_kernel)

    def of(self, definition: ir.KernelDefinition) -> Sequence[LaunchSite]:
        before, now = (
            [each for each in program.kernels() if _key(each) == _key(definition)]
            for program in (self._earlier.program, self._program)
        )
        if len(before) > 1 or len(now) > 1:
            raise CannotReuse
        return [self._relinked(site, definition) for each in before for site in self._earlier.launches.of(each)]

    def _relinked(self, site: LaunchSite, definition: ir.KernelDefinition) -> LaunchSite:
        try:
            kernel = self._find_kernel(site.kernel.name)
        except LookupError:
            raise CannotReuse from None
        if not (kernel.kernel and kernel.kernel.definition == definition):
            raise CannotReuse
        return relinked(site, kernel)

    def opt_ins(self, definition: ir.KernelDefinition) -> list[OptIn]:
        return []  # only the limits need them, and those wait for the full pass

    def unfollowed(self, definition: ir.KernelDefinition) -> ir.Function | None:
        return None

    def unfinished(self, definition: ir.KernelDefinition) -> ir.Function | None:
        return self._earlier.launches.unfinished(definition)


def _key(definition: ir.KernelDefinition) -> tuple[str, str]:
    return definition.span.source.path, definition.name
