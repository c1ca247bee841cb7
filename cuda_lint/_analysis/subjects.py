"""Lists the kernels of one file, and finds the translation units that define and launch them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from cuda_lint_grammar.preprocess.files import Piece
from cuda_lint_grammar.written import WrittenKernel
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.findings import Finding
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import Struct, field, replace

from .._config.options import plain_kernel_name
from .._project.index import KernelMacro, has_launch, launched_names
from .._project.paths import CUDA_UNIT_SUFFIXES
from .._project.project import Project
from . import homes
from .homes import Home
from .includers import Includers
from .units import AS_BUILT, Unit, Units, Variant


class ListedKernel(Struct):
    """One kernel of the file, and the units in which it is checked."""

    name: str
    span: Span
    written: WrittenKernel | None = None
    homes: Sequence[Home] = ()
    search_cuts: list[str] = field(default_factory=list)  # the limits that ended the search for its homes

    @property
    def cuts(self) -> list[str]:
        """The limits that kept some of its launches or instances from being seen. Ask after it has been checked."""
        return [*self.search_cuts, *(cut for unit, _ in self.homes for cut in unit.cuts(self.name))]

    def assuming(self, home: Unit, finding: Finding) -> Finding:
        """The finding, with the guesses about the project that it rests on. `home` is where the kernel was checked.

        Its launch may come from another home. Where several could have made it, the guesses of all of them count.
        """
        at = finding.launched_at
        making = [each for each in self.homes if at and at.path in each.unit.program.included]
        for unit, definition in making or (each for each in self.homes if each.unit is home):
            finding = unit.assuming(definition, finding)
        return finding


def is_launched(unit: Unit, definition: ir.KernelDefinition) -> bool:
    return bool(list(unit.launches.of(definition)))


def written_subjects(project: Project, path: str) -> list[ListedKernel]:
    """The kernels in a file's text, before any unit has been read."""
    return [ListedKernel(each.name, each.span, each) for each in project.written_kernels(path)]


class FileKernels:
    """Lists a file's kernels, each with the translation units that define it. Raises `UnreadableFile`."""

    def __init__(self, units: Units, path: str) -> None:
        self.path = path
        self._units = units
        self._options = units.options
        self._seen_in: list[Unit] = []
        self._base = AS_BUILT  # what the other variants of its units start from
        self._subjects: dict[tuple[int, str], ListedKernel] = {}
        units.project.text(path)
        if units.project.is_cuda(path):
            self._subjects = {(each.span.start, each.name): each for each in written_subjects(units.project, path)}
            self._gather()

    @property
    def subjects(self) -> list[ListedKernel]:
        wanted = plain_kernel_name(self._options.kernel or "")
        return [each for _, each in sorted(self._subjects.items()) if wanted in ("", each.name)]

    @property
    def seen_in(self) -> Sequence[Unit]:
        """The units in which the file's own launches are looked at."""
        return self._seen_in

    @property
    def instantiates_in(self) -> list[str]:
        """The files with kernels that this one's explicit instantiations lead to."""
        kernels = (each for unit in self._seen_in for each in unit.program.survey.kernels_instantiated_in(self.path))
        return [each.span.source.path for each in kernels]

    @property
    def switched_off_in(self) -> Iterator[str]:
        """The included files in which a kernel that this one launches stands under a conditional that is off."""
        project = self._units.project
        for unit in self._seen_in[:1]:
            compiled = {each.name for each in unit.program.kernels()}
            names = (each for each in launched_names(project.text(self.path)) if each not in compiled)
            definers = (project.definer(each, self.path) for each in names)
            yield from (each for each in definers if each and each in unit.program.included)

    def _gather(self) -> None:
        project = self._units.project
        text = project.text(self.path)
        is_unit = self.path.lower().endswith(CUDA_UNIT_SUFFIXES)
        if not (is_unit or self._subjects or has_launch(text) or "##" in text or project.kernel_macros(self.path)):
            return
        macros = project.kernel_macros(self.path)
        self._base = Variant(kernel_macros=tuple(name for name, kind in macros.items() if kind is KernelMacro.LAUNCHED))
        self._search(self._base)
        writing = [name for name, kind in macros.items() if kind is KernelMacro.DEFINITION]
        for unit in self._seen_in[:1] if writing else ():
            for branches in unit.program.survey.branches_using(writing, self.path):
                self._search(replace(self._base, forced=branches))
        for subject in self._homeless():
            if not subject.homes and subject.written and subject.written.branches:
                self._search_branch(subject, subject.written.branches)
        for subject in self._homeless():
            subject.search_cuts += (
                f"its translation unit is {cut}" for unit in self._seen_in for _, cut in unit.program.problems
            )
        self._seen_in[:1] = map(self._as_checked, self._seen_in[:1])
        self._see_foreign_launches()

    def _as_checked(self, unit: Unit) -> Unit:
        """The unit on the target that all the kernels which the file launches need, so that its host code runs once."""
        launched = {each.span.location for each in unit.program.kernels_launched_from(self.path)}
        own = {each.span.location: each for each in self._subjects.values()}
        if not launched <= own.keys():
            return unit
        checked = {home.unit for at in launched for home in own[at].homes}
        other = checked.pop() if len(checked) == 1 else unit
        return other if (other.path, other.forced) == (unit.path, unit.forced) else unit

    def _homeless(self) -> list[ListedKernel]:
        return [
            each for each in self._subjects.values() if not each.homes and not (each.written and each.written.is_dead)
        ]

    def _search(self, variant: Variant) -> None:
        """Gives homes to the kernels that have none yet, and that this variant of the build compiles."""
        search = Includers(self._units, self.path, variant)
        search.search([each.name for each in self._homeless()])
        defined = {each.span.start for unit in search.found for each in self._own_kernels(unit)}
        if not search.found or any(each.span.start not in defined for each in self._homeless()):
            search.read(self.path)
        if named_by_macros := {name for _, name in self._homes(search).keys() - self._subjects.keys()}:
            search.search(named_by_macros)
        defining = self._homes(search)
        for key, found in defining.items():
            if key not in self._subjects:  # what was listed at this place is the macro that gives the kernel its name
                known = self._subjects.items()
                self._subjects = {at: each for at, each in known if at[0] != key[0] or at in defining or each.homes}
            subject = self._subjects.setdefault(key, ListedKernel(key[1], found[0].definition.span))
            if not subject.homes:
                subject.homes, subject.search_cuts = homes.choose(self._units, found, search.found)
                subject.search_cuts += ["too many files include it and may launch it"] * bool(search.unread)
        including = (each for each in search.found if self.path in each.program.included)
        self._seen_in += [unit for unit in [next(including, None)] if unit and (defining or not self._seen_in)]

    def _homes(self, search: Includers) -> dict[tuple[int, str], list[Home]]:
        defining: dict[tuple[int, str], list[Home]] = {}
        for unit in search.found:
            for definition in self._own_kernels(unit):
                defining.setdefault((definition.span.start, definition.name), []).append(Home(unit, definition))
        return defining

    def _own_kernels(self, unit: Unit) -> list[ir.KernelDefinition]:
        return [each for each in unit.program.kernels() if each.span.source.path == self.path]

    def _search_branch(self, subject: ListedKernel, branches: tuple[Piece, ...]) -> None:
        """For a kernel under a conditional that is off: another target may turn it on, or else it is forced."""
        unit = self._seen_in[0] if self._seen_in else self._units.of(self.path)
        if unit.program.reads_architecture and unit.program.architectures.decide(branches):
            variants = (replace(self._base, device=each) for each in unit.other_targets)
            if variant := next(
                (each for each in variants if any(homes_in([self._units.variant(unit.path, each)], subject))), None
            ):
                return self._search(variant)
        return self._search(replace(self._base, forced=branches))

    def _see_foreign_launches(self) -> None:
        """Turns on the conditionals in which this file alone launches a kernel of another."""
        for unit in self._seen_in[:1]:
            survey = unit.program.survey
            foreign = (each.name for each in unit.program.kernels() if each.span.source.path != self.path)
            branches = (
                each
                for name in foreign
                for each in survey.branches_launching(name, self.path)
                if not survey.names_instance(name)
            )
            chosen = list(dict.fromkeys(branches))[: homes.MOST_BRANCHES]
            self._seen_in += [self._units.with_branches(unit, each) for each in chosen]


def homes_in(units: Iterable[Unit], subject: ListedKernel) -> Iterator[Home]:
    """The subject in each of the units that defines it."""
    return homes.defining_in(units, subject.name, subject.span)
