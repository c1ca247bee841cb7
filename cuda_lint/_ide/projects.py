"""Finds each file's project and settings as the command line would, and reads them again when they change."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping, Sequence

from cuda_lint_ir.source import Source

from .._config import compile_commands
from .._config.configuration import Configuration, Configurations, Overrides
from .._config.settings import FILE_NAMES, Settings, SettingsError, file_in
from .._errors import UsageError
from .._project.paths import CONTAINER_SUFFIXES, HEADER_SUFFIXES, UNIT_SUFFIXES, is_under, upward
from .._project.project import Project
from .._review import baseline
from . import notices
from .disk import FileStamps
from .snapshot import Notice

CONFIGURATION_FILES = (*FILE_NAMES, compile_commands.FILE_NAME, "CMakeLists.txt", ".gitignore")
SOURCE_SUFFIXES = (*UNIT_SUFFIXES, *HEADER_SUFFIXES, *CONTAINER_SUFFIXES)


def working_folder(path: str, folders: Sequence[str]) -> str:
    """The innermost of the editor's folders that holds the file. It plays the command line's working directory."""
    return max((each for each in folders if is_under(path, each)), key=len, default=os.path.dirname(path))


class Projects:
    """The projects and configurations of the open files. `buffers` holds their unsaved texts."""

    def __init__(self, buffers: Mapping[str, str]) -> None:
        self._buffers = buffers
        self._folders: Sequence[str] = ()
        self._finders: dict[str, Configurations] = {}  # by the folder that stands for the working directory
        self._configurations: dict[str, Configuration] = {}  # by a file's folder
        self._errors: dict[str, Notice] = {}  # likewise, where the configuration is wrong
        self._projects: dict[str, Project] = {}  # by root
        self._texts, self._listings, self._configuration_stamps = FileStamps(), FileStamps(), FileStamps()

    @property
    def errors(self) -> list[Notice]:
        return list(self._errors.values())

    def set_folders(self, folders: Sequence[str]) -> None:
        self._folders = folders
        self._forget_settings()

    def configuration(self, path: str) -> Configuration:
        folder = os.path.dirname(path)
        if folder not in self._configurations:
            working = working_folder(path, self._folders)
            try:
                found = self._finders.setdefault(working, Configurations(Overrides(), working)).of(folder)
                notice = _check_other_files(found)
            except SettingsError as error:
                notice = notices.wrong_configuration(error, _source(error.path), error.keys, error.line)
            if notice:
                self._errors[folder] = notice
                found = Configuration(working, Settings(compile_commands=False), Overrides())
            self._configurations[folder] = found
        return self._configurations[folder]

    def project(self, path: str) -> Project:
        root = self.configuration(path).root
        if root not in self._projects:
            self._projects[root] = Project(root, self._buffers)
        return self._projects[root]

    def is_new(self, path: str) -> bool:
        return self.configuration(path).root not in self._projects

    def keep_only(self, paths: Collection[str]) -> None:
        """Frees the projects that none of these files is in."""
        roots = {self.configuration(path).root for path in paths}
        self._projects = {root: project for root, project in self._projects.items() if root in roots}
        self._configurations = {folder: each for folder, each in self._configurations.items() if each.root in roots}
        self._errors = {folder: each for folder, each in self._errors.items() if folder in self._configurations}
        self._finders = self._finders if roots else {}

    def refresh(self, paths: Collection[str], relist: bool = False) -> None:
        self._projects = {root: each.refreshed(paths, self._buffers, relist) for root, each in self._projects.items()}

    def follow_disk(self, notified: Collection[str] = ()) -> bool:
        """Forgets what has changed on disk, and says whether anything has. The editor knows that `notified` have."""
        projects = self._projects.values()
        texts = self._texts.changed({path for each in projects for path in each.paths_read} - self._buffers.keys())
        listings = self._listings.changed({folder for each in projects for folder in each.tree.folders_read})
        configuration = self._configuration_stamps.changed(set(self._configuration_files()))
        configuration |= {path for path in notified if not path.lower().endswith(SOURCE_SUFFIXES)}
        if configuration:
            self._forget_settings()
        if texts or listings or configuration or notified:
            self.refresh({*texts, *notified} - self._buffers.keys(), relist=True)
            return True
        return False

    def _forget_settings(self) -> None:
        self._finders, self._configurations, self._errors = {}, {}, {}

    def _configuration_files(self) -> Iterator[str]:
        """The files that decide the configuration, or would if they existed."""
        folders = {above for folder in self._configurations for above in upward(folder)}
        yield from (os.path.join(folder, name) for folder in folders for name in CONFIGURATION_FILES)
        for configuration in set(self._configurations.values()):
            if database := _database(configuration):
                yield from (database, os.path.join(database, compile_commands.FILE_NAME))
            if configuration.settings.baseline:
                yield configuration.settings.baseline


def _database(configuration: Configuration) -> str | None:
    given = configuration.settings.compile_commands
    return compile_commands.find(configuration.root) if given is True else given or None


def _check_other_files(configuration: Configuration) -> Notice | None:
    """Reads the compilation database and the baseline, to find now the mistake that would stop a check."""
    settings, settings_file = configuration.settings, file_in(configuration.root)
    key, path = "compile-commands", _database(configuration)
    try:
        configuration.options.build_of(configuration.root)
        key, path = "baseline", settings.baseline
        if path:
            baseline.read(path)
    except UsageError as error:
        if settings_file and not (path and os.path.isfile(path)):
            return notices.wrong_configuration(error, _source(settings_file), [key])
        return notices.wrong_configuration(error, Source(path or configuration.root, ""))
    return None


def _source(path: str) -> Source:
    return Source(path, Project(os.path.dirname(path)).text_or_nothing(path))
