"""Lists the kernels of one file, and finds the translation units that define and launch them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from cuda_lint_grammar.written import WrittenKernel, written_kernels
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.findings import Finding
from cuda_lint_ir.source import Span

from .._project.index import has_launch
from .._project.project import Project, UnreadableFile
from .units import Unit, Units


@dataclass
class Subject:
    """One kernel, and the units that define it."""

    name: str
    span: Span
    written: WrittenKernel | None = None
    homes: list[tuple[Unit, ir.KernelDefinition]] = field(default_factory=list)

    cuts: list[str] = field(default_factory=list)  # the limits that ended the search for its launches and instances

    @property
    def is_launched(self) -> bool:
        return any(is_launched(*each) for each in self.homes)

    def assuming(self, home: Unit, finding: Finding) -> Finding:
        """The finding, with the guesses about the project that it rests on. `home` is where the kernel was checked."""
        return home.assuming(next(definition for unit, definition in self.homes if unit is home), finding)


def is_launched(unit: Unit, definition: ir.KernelDefinition) -> bool:
    return bool(list(unit.launches.of(definition)))


def written_subjects(project: Project, path: str) -> list[Subject]:
    """The kernels in a file's text, before any unit has been read."""
    return [Subject(each.name, each.span, each) for each in written_kernels(project.file(path))]


class FileSubjects:
    """Raises `UnreadableFile`."""

    def __init__(self, units: Units, path: str) -> None:
        self.path = path
        self._units = units
        self._options = units.options
        text = units.project.text(path)
        self._has_launch = has_launch(text)
        self._is_cuda = units.project.is_cuda(path)
        self._seen_in: list[Unit] = []
        self._subjects: dict[tuple[int, str], Subject] = {}
        if self._is_cuda:
            self._subjects = {(each.span.start, each.name): each for each in written_subjects(units.project, path)}
            self._gather()
            for subject in self._subjects.values():
                subject.cuts += (problem for unit in self._seen_in for _, problem in unit.program.problems)

    @property
    def subjects(self) -> list[Subject]:
        wanted = (self._options.kernel or "").partition("<")[0].rpartition("::")[2].strip()
        return [each for _, each in sorted(self._subjects.items()) if wanted in ("", each.name)]

    @property
    def seen_in(self) -> Sequence[Unit]:
        return self._seen_in

    @property
    def instantiates_in(self) -> list[str]:
        """The files with kernels that this one's explicit instantiations lead to."""
        return [
            each.span.source.path for unit in self._seen_in for each in unit.program.kernels_instantiated_in(self.path)
        ]

    def _see(self, unit: Unit) -> None:
        self._seen_in.append(unit)
        for definition in unit.program.kernels():
            if definition.span.source.path == self.path:
                key = definition.span.start, definition.name
                if key not in self._subjects:  # a macro gives the kernel its name
                    self._subjects = {at: each for at, each in self._subjects.items() if at[0] != key[0] or each.homes}
                self._subjects.setdefault(key, Subject(definition.name, definition.span)).homes.append(
                    (unit, definition)
                )

    def _unlaunched(self) -> list[Subject]:
        return [
            each
            for each in self._subjects.values()
            if not each.is_launched and not (each.written and each.written.is_dead)
        ]

    def _gather(self) -> None:
        units, path = self._units, self.path
        is_header = not path.lower().endswith(".cu")
        if not is_header:
            self._see(units.of(path))
        if self._unlaunched() or (is_header and self._has_launch):
            for includer in units.around(path, [each.name for each in self._unlaunched()] or ["<<<"]):
                with suppress(UnreadableFile):
                    self._see(units.of(includer))
        is_missing = any(not each.homes for each in self._unlaunched())
        if is_header and (is_missing or (not self._seen_in and (self._has_launch or "##" in units.project.text(path)))):
            self._see(units.of(path))
        for subject in self._unlaunched():
            if not subject.homes and subject.written and subject.written.branches:
                main = self._seen_in[0].path if path in self._seen_in[0].program.included else path
                self._see(Unit(units.project, main, self._options, subject.written.branches))
