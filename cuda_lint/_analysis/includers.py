"""Finds the translation units that can show something new about the kernels of one file."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from .._project.paths import CUDA_UNIT_SUFFIXES, is_unit
from .._project.project import UnreadableFile
from . import homes
from .units import Unit, Units, Variant

MOST_READ = 32  # units for one file
_FIRST_READ = homes.MOST_HOMES + 2  # where these already have too many instances, no more are read
_MOST_READ_TOKENS = 6_000_000  # in all of them, since one that includes CUTLASS takes as long as twenty others
_SPREAD = 2  # so many files from far apart are read first


class Includers:
    """Reads the units that include a file and name a way to its kernels, or that set its macros.

    Where no unit includes a header that names a kernel, the outermost header that does stands in for one.
    """

    def __init__(self, units: Units, path: str, variant: Variant) -> None:
        self.found: list[Unit] = []
        self.unread: list[str] = []  # the files that a limit left out
        self._units = units
        self._project = units.project
        self._path = path
        self._variant = variant
        self._folders = units.options.build_of(path).include_folders
        self._tried: set[str] = set()
        self._kernels: Collection[str] = ()
        self._most_read = MOST_READ

    def search(self, kernels: Collection[str]) -> None:
        """Each unit that is read may show more names that lead to the kernels, such as a wrapper's or a macro's."""
        project, path, folders = self._project, self._path, self._folders
        self._kernels = kernels
        if path.lower().endswith(CUDA_UNIT_SUFFIXES):
            self.read(path)
        includers = project.includers(path, folders)
        if not includers:
            return
        names, asked = set(kernels), set[str]()
        self._read_all(project.configurers(path, folders) if kernels else (), names_kernel=False)
        while True:
            self._read_all(project.users(path, folders, names - asked) if kernels else (), names_kernel=not asked)
            if all(each.path == path for each in self.found):  # it was written to see what its includer declares
                self._read_context(includers)
            asked |= names
            names = names.union(*(each.program.survey.entry_names(kernels) for each in self.found))
            if names == asked:
                return

    def _read_context(self, includers: Sequence[str]) -> None:
        """Reads the nearest unit that includes the file. With none, it reads the file and an outermost header."""
        if not any(map(is_unit, includers)):
            self.read(self._path)
        self.read(self._unit_for(self._path))

    def _unit_for(self, header: str) -> str:
        """The nearest unit that includes the header. With none, an outermost header that does, or itself."""
        includers = self._project.includers(header, self._folders)
        outermost = (each for each in includers if not self._project.includers(each, self._folders))
        return next(chain(_cuda_first(list(filter(is_unit, includers))), outermost, includers[-1:]), header)

    def read(self, path: str) -> None:
        if path not in self._tried:
            self._tried.add(path)
            with suppress(UnreadableFile):
                self.found.append(self._units.variant(path, self._variant))

    def _read_all(self, users: Sequence[str], names_kernel: bool) -> None:
        """Units come first, as they mostly include the headers among the users."""
        headers = [each for each in reversed(users) if not is_unit(each)]
        for user in (*_spread(_cuda_first(list(filter(is_unit, users)))), *headers):
            if user in self._tried or any(user in each.program.included for each in self.found if not is_unit(user)):
                continue
            unit = user if is_unit(user) else self._unit_for(user)
            if unit in self._tried or not (names_kernel or is_unit(unit)):
                continue
            tokens = sum(each.program.length for each in self.found)
            if len(self.found) >= self._most_read or tokens >= _MOST_READ_TOKENS:
                self.unread.append(user)
                continue
            self.read(unit)
            if len(self.found) == _FIRST_READ and all(
                homes.are_too_many(self.found, each, self._path) for each in self._kernels
            ):
                self._most_read = _FIRST_READ


def _cuda_first(paths: Sequence[str]) -> list[str]:
    return sorted(paths, key=lambda each: not each.lower().endswith(CUDA_UNIT_SUFFIXES))


def _spread(paths: Sequence[str]) -> Iterator[str]:
    """The paths in an order whose first few lie far apart, since neighbours in a folder tend to be alike."""
    stride = -(-len(paths) // _SPREAD)
    return (each for start in range(stride) for each in paths[start::stride])
