"""Chooses the translation units in which a file's kernels and launches are seen, and keeps the latest few."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from functools import cached_property

from cuda_lint_analyzer.check import Checker
from cuda_lint_analyzer.launches.inference import Launches
from cuda_lint_analyzer.rules.rule import Targets
from cuda_lint_grammar.preprocess.compilation import Compilation
from cuda_lint_grammar.preprocess.files import Piece
from cuda_lint_grammar.program import TranslationUnit
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import DEFAULT_DEVICE, Device
from cuda_lint_ir.findings import Finding

from .._config.options import Options
from .._project.paths import UNIT_SUFFIXES
from .._project.project import Includes, Project

_MOST_KEPT = 4
_MOST_INCLUDERS = 5


class Unit:
    def __init__(
        self,
        project: Project,
        path: str,
        options: Options,
        forced: Collection[Piece] = (),
        fallback: Device = DEFAULT_DEVICE,
    ) -> None:
        options.check_cancelled()
        build = options.build_of(path)
        devices = build.devices
        self.path = path
        self.forced = forced
        self.targets = Targets(devices or [fallback], is_default=not devices)
        self.device = self.targets.devices[0]
        files = Includes(project, build.include_folders)
        others = [each.architecture for each in self.targets.devices]
        compilation = Compilation(self.device.architecture, others, dict(build.defines), build.forced_includes, forced)
        self.program = TranslationUnit(project.file(path), files, compilation)
        self.checker = Checker(self.targets, options.check_cancelled)
        self._check_cancelled = options.check_cancelled

    @cached_property
    def launches(self) -> Launches:
        return Launches(self.program, self.device, self._check_cancelled)

    def assuming(self, definition: ir.KernelDefinition, finding: Finding) -> Finding:
        """The finding, with the guesses that went into this unit's reading of the kernel and its launches."""
        if self.forced:
            finding = finding.assuming(f"the branch on line {list(self.forced)[-1].span.line} is compiled")
        if self.targets.is_default and self.device is not DEFAULT_DEVICE:
            finding = finding.assuming(f"the target is {self.device.name}")
        return finding


class Units:
    def __init__(self, project: Project, options: Options) -> None:
        self.project = project
        self.options = options
        self._kept: dict[str, Unit] = {}

    def of(self, path: str) -> Unit:
        unit = self._kept.pop(path, None) or Unit(self.project, path, self.options)
        self._kept[path] = unit
        if len(self._kept) > _MOST_KEPT:
            del self._kept[next(iter(self._kept))]
        return unit

    @property
    def kept(self) -> list[Unit]:
        return list(self._kept.values())

    def _includers(self, path: str) -> list[str]:
        return self.project.includers(path, self.options.build_of(path).include_folders)

    def around(self, path: str, kernels: Collection[str]) -> list[str]:
        """A few units that include the file: those likeliest to launch its kernels, from first to last."""
        includers = [each for each in self._includers(path) if _is_unit(each)]
        launchers = self.project.launchers(kernels, path) if includers else []
        launching = {unit for each in launchers for unit in (each, *self._includers(each))}
        likely = [each for each in includers if each in launching] or includers[:1]
        likely.sort(key=lambda each: (not each.lower().endswith(".cu"), each not in launchers))
        if len(likely) <= _MOST_INCLUDERS:
            return likely
        return [likely[at * (len(likely) - 1) // (_MOST_INCLUDERS - 1)] for at in range(_MOST_INCLUDERS)]

    def declaring(self, path: str, name: str) -> Iterator[str]:
        """Units that may launch the kernel through a declaration, as no other definition is closer to them."""
        for launcher in self.project.launchers([name], path):
            if launcher != path and self.project.definer(name, launcher) == path:
                yield from [launcher] if _is_unit(launcher) else self.around(launcher, [name])[:1] or [launcher]


def _is_unit(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in UNIT_SUFFIXES
