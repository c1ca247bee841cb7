"""Joins a translation unit with the files that call into it, and with those that define the helpers it calls."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from cuda_lint_grammar.passes.exports import Export
from cuda_lint_grammar.program import TranslationUnit
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.structs import Struct

from .._project.linkage import Caller
from .._project.paths import is_unit, portable
from .._project.project import Project, UnreadableFile
from .._project.symbols import Symbol
from . import assumptions
from .includes import Includes

MOST_CALLERS = 12  # files for one kernel; each costs a run of its host code
_MOST_READ = 48  # to find them


class HostFile(NamedTuple):
    """A file that was read only for its host code."""

    program: TranslationUnit
    includes: Includes


class _Callee(Struct, frozen=True):
    """Functions whose callers are still to be found."""

    exports: Sequence[Export]
    libraries: tuple[TranslationUnit, ...]  # what a caller links with, the unit that defines the functions first
    assumed: tuple[str, ...]


class LinkedProgram:
    """Implements `Program`. Its host roots include those of the other files that lead to its kernels."""

    def __init__(
        self,
        project: Project,
        program: TranslationUnit,
        folders: Sequence[str],
        read: Callable[[str], HostFile],
        asking: Callable[[], AbstractContextManager[None]],
    ) -> None:
        """`asking` gives the context in which to ask the project, so that its questions are recorded."""
        self._asking = asking
        self.unfinished: set[str] = set()  # the kernels that have too many callers
        self.files_used: set[str] = set()  # the callers that have been found so far, and their headers
        self._project = project
        self._program = program
        self._folders = folders
        self._read = read
        self._callers: dict[tuple[str, tuple[TranslationUnit, ...]], HostFile] = {}
        self._foreign_roots: dict[str, list[ir.Function]] = {}
        self.kernels = program.kernels
        self.instances = program.instances
        self.find_kernel = program.find_kernel
        self.host_launchers = program.host_launchers
        if helpers := list(self._helpers()):
            program.link_with(helpers)

    def host_roots(self, kernel: str | None = None) -> Sequence[ir.Function]:
        names = [kernel] if kernel else [each.name for each in self._program.kernels()]
        foreign = (root for name in names for root in self.foreign_roots(name))
        return list(dict.fromkeys([*self._program.host_roots(kernel), *foreign]))

    def foreign_roots(self, kernel: str) -> list[ir.Function]:
        """The host roots of other files that lead to the kernel."""
        if kernel not in self._foreign_roots:
            with self._asking():
                self._foreign_roots[kernel] = list(self._search(kernel))
        return self._foreign_roots[kernel]

    def _helpers(self) -> Iterator[TranslationUnit]:
        path = next(iter(self._program.included))
        definers = (self._project.definers(name, path)[:1] for name in self._program.exports.undefined_kernel_takers())
        for each in dict.fromkeys(definer for found in definers for definer in found):
            if each not in self._program.included and self._project.is_cuda(each):
                yield self._read(each).program

    def _search(self, kernel: str) -> Iterator[ir.Function]:
        """Breadth first: the files that use the kernel or its launchers, then those that call these."""
        exports = self._program.exports
        pending = deque([_Callee([*exports.kernels(kernel), *exports.launchers(kernel)], (self._program,), ())])
        seen, run = {next(iter(self._program.included))}, 0
        while pending:
            callee = pending.popleft()
            names = {each.name for each in callee.exports}
            for caller, export in self._callers_of(callee):
                if caller.path in seen:
                    continue
                if len(seen) > _MOST_READ:
                    self.unfinished.add(kernel)
                    return
                seen.add(caller.path)
                try:
                    program, includes = self._linked(caller.path, callee.libraries)
                except UnreadableFile:
                    continue
                facts = program.exports.calls_of(names - {kernel}, kernel)
                assumed = (*callee.assumed, *self._choice(caller, export))
                pending.append(_Callee(facts.forwarding, (program, *callee.libraries), assumed))
                if not facts.spelling:
                    continue
                if (run := run + 1) > MOST_CALLERS:
                    self.unfinished.add(kernel)
                    return
                self.files_used.update(program.included)
                assumed += tuple(assumptions.about(self._project, program, includes, names))
                for root in program.roots_through(facts.spelling, names):
                    root.assumptions += (each for each in assumed if each not in root.assumptions)
                    yield root

    def _callers_of(self, callee: _Callee) -> Iterator[tuple[Caller, Export]]:
        for export in dict.fromkeys(callee.exports):
            for caller in self._project.callers(Symbol(export.name, export.owner), export.path, self._folders):
                yield caller, export
            if len(callee.libraries) > 1 and not is_unit(export.path):  # a wrapper in a header needs no linking
                for path in self._project.users(export.path, self._folders, [export.name]):
                    yield Caller(path, None), export

    def _linked(self, path: str, libraries: tuple[TranslationUnit, ...]) -> HostFile:
        if (path, libraries) not in self._callers:
            self._callers[path, libraries] = file = self._read(path)
            file.program.link_with(libraries)
        return self._callers[path, libraries]

    def _choice(self, caller: Caller, export: Export) -> Iterator[str]:
        if caller.rival:
            user, chosen, rival = (
                portable(each, self._project.root) for each in (caller.path, export.path, caller.rival)
            )
            yield f"{user} is linked with the {export.name} of {chosen} and not that of {rival}"
