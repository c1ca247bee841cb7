"""A translation unit as the project builds it, with its launches and its checker, and a store of the latest ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from functools import cached_property

from cuda_lint_analyzer.check import Checker
from cuda_lint_analyzer.launches.inference import Launches
from cuda_lint_analyzer.rules.rule import Targets
from cuda_lint_grammar.preprocess.compilation import Compilation
from cuda_lint_grammar.preprocess.files import Piece
from cuda_lint_grammar.program import TranslationUnit
from cuda_lint_grammar.written import KERNEL_KEYWORD
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import DEFAULT_DEVICE, Device, device_named
from cuda_lint_ir.findings import Finding
from cuda_lint_ir.structs import Struct, replace

from .._config.options import Options
from .._project.project import Project, Question
from . import assumptions
from .includes import Includes
from .linking import HostFile, LinkedProgram

GENERATIONS = tuple(map(device_named, ("sm_90a", "sm_100a", "sm_120a", "sm_89", "sm_75", "sm_70", "sm_61")))
_MOST_KEPT = 24  # units; each holds on to its tokens and its IR
_MOST_KEPT_TOKENS = 8_000_000  # for units as large as CUTLASS makes them


class Variant(Struct, frozen=True):
    """How a unit departs from the build that the project describes."""

    forced: tuple[Piece, ...] = ()  # conditional branches to take whatever their conditions say
    device: Device | None = None  # the target to use in place of the usual one
    is_target_needed: bool = False  # no older one compiles the kernel, so the target is no guess
    kernel_macros: tuple[str, ...] = ()  # undefined ones, to be taken for `__global__`


AS_BUILT = Variant()


class Unit:
    """One translation unit, read for one target. Raises `UnreadableFile`."""

    def __init__(self, project: Project, path: str, options: Options, variant: Variant = AS_BUILT) -> None:
        self.path = path
        self.variant = variant
        self.forced = variant.forced
        self.questions: set[Question] = set()  # all that it has asked of the project, for the result cache
        self._project = project
        self._options = options
        self._assumptions: dict[ir.KernelDefinition, list[str]] = {}
        with self._asking():
            self._build = options.build_of(path)
            named = self._build.devices
            self.device = variant.device or next(iter(named), DEFAULT_DEVICE)
            others = [] if variant.device else named[1:]
            self.targets = Targets([self.device, *others], not named, options.large_sizes)
            self.program, self._includes = self._read(path, is_host_only=False)
        self.checker = Checker(self.targets, options.check_cancelled)

    @property
    def other_targets(self) -> list[Device]:
        """Where to look for code that its target leaves out: the build's others, then one of each generation.

        Targets that the user named are the only ones.
        """
        devices = [*self._build.devices, *(() if self._options.build.targets else GENERATIONS)]
        return [each for each in dict.fromkeys(devices) if each.architecture != self.device.architecture]

    @cached_property
    def launches(self) -> Launches:
        return Launches(self._linked, self.device, self._options.check_cancelled)

    def has_callers(self, kernel: str) -> bool:
        """Whether host code in another file leads to the kernel."""
        return bool(self._linked.foreign_roots(kernel))

    def is_called_from(self, paths: Set[str]) -> bool:
        """Whether one of these files, or one that includes it, gives sizes to a launch in this unit."""
        has_any = [self.has_callers(each.name) for each in self.program.kernels()]
        return any(has_any) and not paths.isdisjoint(self._linked.files_used)

    def cuts(self, kernel: str) -> Iterator[str]:
        """The limits that have ended the search for the kernel's launches and instances in this unit."""
        yield from (f"its translation unit is {problem}" for _, problem in self.program.problems)
        if kernel in self._linked.unfinished:
            yield "too many other files lead to its launches"
        if self.program.survey.has_oversized_macro(kernel):
            yield "a macro in the host code that launches it is over a limit"
        for name in self.program.survey.unfinished_searches(kernel):
            yield f"the instances of {name} are too many to find"

    def assuming(self, definition: ir.KernelDefinition, finding: Finding) -> Finding:
        """The finding, with the guesses that went into this unit's reading of the kernel and its launches."""
        for each in self.assumptions(definition):
            finding = finding.assuming(each)
        return finding

    def assumptions(self, definition: ir.KernelDefinition) -> list[str]:
        if definition not in self._assumptions:
            with self._asking():
                found = assumptions.about(self._project, self.program, self._includes, [definition.name], definition)
            if self.forced:
                found.append(f"the branch on line {self.forced[-1].span.line} is compiled")
            if self.variant.device not in (None, *self._build.devices) and not self.variant.is_target_needed:
                found.append(f"the target is {self.device.name}")
            self._assumptions[definition] = found
        return self._assumptions[definition]

    @cached_property
    def _linked(self) -> LinkedProgram:
        with self._asking():
            return LinkedProgram(
                self._project,
                self.program,
                self._build.include_folders,
                lambda path: self._read(path, True),
                self._asking,
            )

    def _read(self, path: str, is_host_only: bool) -> HostFile:
        """Another file of the program is read with its own flags, and with the macros that the variant turned on."""
        self._options.check_cancelled()
        build = self._options.build_of(path)
        architectures = [each.architecture for each in build.devices]
        implied = self.program.implied_defines if is_host_only else {}
        is_cuda = not is_host_only or self._project.is_cuda(path)
        compilation = Compilation(
            self.device.architecture,
            architectures,
            dict.fromkeys(self.variant.kernel_macros, KERNEL_KEYWORD) | dict(build.defines) | implied,
            build.forced_includes,
            self.forced,
            is_cuda,
        )
        includes = Includes(self._project, build.include_folders)
        return HostFile(TranslationUnit(self._project.file(path), includes, compilation, is_host_only), includes)

    @contextmanager
    def _asking(self) -> Iterator[None]:
        with self._project.recording() as asked:
            try:
                yield
            finally:
                self.questions |= asked


class Units:
    """Makes units, and keeps the latest for the next file, since neighbours share them."""

    def __init__(self, project: Project, options: Options) -> None:
        self.project = project
        self.options = options
        self._kept: dict[tuple[str, Variant], Unit] = {}

    def of(self, path: str) -> Unit:
        """The unit as the project builds it."""
        return self._kept_or_new(path, AS_BUILT)

    def variant(self, path: str, variant: Variant) -> Unit:
        return self.of(path) if variant == AS_BUILT else self._kept_or_new(path, variant)

    def with_branches(self, unit: Unit, branches: Iterable[Piece]) -> Unit:
        """The same unit, with some more conditional branches turned on."""
        return self.variant(unit.path, replace(unit.variant, forced=(*unit.forced, *branches)))

    def _kept_or_new(self, path: str, variant: Variant) -> Unit:
        unit = self._kept.pop((path, variant), None) or Unit(self.project, path, self.options, variant)
        self.project.note(unit.questions)
        self._kept[path, variant] = unit
        while len(self._kept) > _MOST_KEPT or sum(each.program.length for each in self.kept[:-1]) > _MOST_KEPT_TOKENS:
            del self._kept[next(iter(self._kept))]
        return unit

    @property
    def kept(self) -> list[Unit]:
        return list(self._kept.values())
