"""Finds a project's root and its settings, and lays the flags over them."""

from __future__ import annotations

import os
from copy import copy
from functools import cached_property

from cuda_lint_ir.launch import StatedLaunch
from cuda_lint_ir.structs import Struct, field, replace

from .._project.ignoring import Patterns
from .._project.paths import is_under, upward
from . import rule_pages, settings
from .build_files import BuildFiles
from .options import Build, Options
from .settings import Settings


class Overrides(Struct, frozen=True):
    """What a caller sets over the settings. Paths are absolute, and names are those that `values` gives."""

    build: Build = field(default_factory=Build)
    compile_commands: str | None = None
    launch: StatedLaunch = field(default_factory=StatedLaunch)
    kernel: str | None = None
    confirm: bool = True
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    baseline: str | bool = True  # or whether to use the one in the settings
    fail_on: str | None = None

    def laid_over(self, found: Settings) -> Settings:
        """A rule that is selected here is reported, even if the settings ignore it."""
        return replace(
            found,
            compile_commands=self.compile_commands or found.compile_commands,
            confirm=self.confirm and found.confirm,
            select=found.select if self.select is None else self.select,
            ignore=(*found.ignore, *self.ignore) if self.select is None else self.ignore,
            baseline=found.baseline if self.baseline is True else self.baseline or None,
            fail_on=self.fail_on or found.fail_on,
        )


class Configuration:
    """The settings and the options of one project. It reads each file once, so make a new one after a change."""

    def __init__(self, root: str, found: Settings, overrides: Overrides) -> None:
        self.root = root
        self.settings = overrides.laid_over(found)
        self.overrides = overrides

    @cached_property
    def options(self) -> Options:
        """Raises `UsageError` for a `compile_commands.json` that cannot be read."""
        given, found = self.overrides, self.settings
        return Options(
            given.build.over(Build(found.include_dirs, found.defines, found.arch)),
            BuildFiles(self.root, found.compile_commands).build_of,
            given.launch,
            found.launches,
            given.kernel,
            found.confirm,
            found.large_sizes,
        )

    def for_check(self) -> Configuration:
        """The same, less the rules that only a run reports. A check cannot tell that their suppressions are unused."""
        narrowed = copy(self)
        narrowed.settings = replace(self.settings, ignore=(*self.settings.ignore, *rule_pages.ONLY_IN_RUNS))
        return narrowed

    def excludes(self, path: str, is_folder: bool = False) -> bool:
        if not self.settings.exclude or not is_under(path, self.root):
            return False
        return self._excluded.cover(path, is_folder)

    @cached_property
    def _excluded(self) -> Patterns:
        return Patterns(self.root, self.settings.exclude)


class Configurations:
    """Gives each file the configuration of the nearest root above it. A root has settings or `.git`."""

    def __init__(self, overrides: Overrides, working_folder: str) -> None:
        self._overrides = overrides
        self._working_folder = working_folder
        self._marked: dict[str, Configuration | None] = {}
        self._unmarked: dict[str, Configuration] = {}

    def of(self, folder: str, named: str | None = None) -> Configuration:
        """With no root above it, the root is the working folder. Outside that, it is the folder that was named."""
        if found := next(filter(None, map(self._at, upward(folder))), None):
            return found
        root = self._working_folder if is_under(folder, self._working_folder) else named or folder
        return self._unmarked.setdefault(root, Configuration(root, Settings(), self._overrides))

    def _at(self, folder: str) -> Configuration | None:
        if folder not in self._marked:
            found = settings.read(folder) or (Settings() if os.path.lexists(os.path.join(folder, ".git")) else None)
            self._marked[folder] = Configuration(folder, found, self._overrides) if found else None
        return self._marked[folder]


def configure(path: str, overrides: Overrides | None = None, working_folder: str | None = None) -> Configuration:
    """For a folder, or for a file, which need not exist. An editor gives its workspace as the working folder.

    Raises `UsageError` for settings that are wrong.
    """
    path = os.path.abspath(path)
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    return Configurations(overrides or Overrides(), working_folder or os.getcwd()).of(folder)
