"""Lists the kernels of one file, and finds the translation units that define and launch them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from cuda_lint_grammar.written import WrittenKernel, written_kernels
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.source import Span

from .._project.index import has_launch
from .._project.project import UnreadableFile
from .units import Unit, Units


@dataclass
class Subject:
    """One kernel, and the units that define it."""

    name: str
    span: Span
    written: WrittenKernel | None = None
    homes: list[tuple[Unit, ir.KernelDefinition]] = field(default_factory=list)

    @property
    def is_launched(self) -> bool:
        return any(definition in unit.launches.kernels for unit, definition in self.homes)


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
            for written in written_kernels(units.project.file(path)):
                self._subjects[written.span.start, written.name] = Subject(written.name, written.span, written)
            self._gather()

    @property
    def subjects(self) -> list[Subject]:
        wanted = (self._options.kernel or "").partition("<")[0].rpartition("::")[2].strip()
        return [each for _, each in sorted(self._subjects.items()) if wanted in ("", each.name)]

    @property
    def seen_in(self) -> Sequence[Unit]:
        return self._seen_in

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
