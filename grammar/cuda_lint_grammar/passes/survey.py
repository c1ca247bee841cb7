"""Tells where a translation unit launches and instantiates its kernels. It goes by names, and lowers no code."""

from __future__ import annotations

from collections.abc import Collection, Set
from functools import cached_property
from itertools import chain

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.source import Location

from ..guesses.similar_classes import SURE_MEMBERS
from ..preprocess.branches import is_dead
from ..preprocess.files import Piece
from ..semantics import functions
from .compiler_pass import Pass, owner_of


class Survey:
    def __init__(self, device: Pass, host: Pass) -> None:
        self._device = device
        self._host = host

    def kernels_launched_from(self, path: str) -> list[ir.KernelDefinition]:
        """The kernels that a host function in that file may lead to, declared ones included."""
        if not any(each.span.source.path == path for _, each in self._host.unit.calls.launching):
            return []
        defined = {each.name for each in self._device.kernels}
        prototypes = (
            each for each in self._host.functions_declared if "__global__" in each.specifiers and not each.body
        )
        declared = (functions.kernel_definition(each) for each in prototypes if each.name not in defined)
        return [
            kernel
            for kernel in (*self._device.kernels, *declared)
            if any(each.span.source.path == path for _, each in self._host.host_code([kernel.name]).functions)
        ]

    def kernels_instantiated_in(self, path: str) -> list[ir.KernelDefinition]:
        """The kernels that the explicit instantiations in that file may lead to."""
        names = {each.name for each in self._host.instantiations if each.span.source.path == path}
        return [each for each in self._device.kernels if names and names & self._host.leading_to([each.name])]

    def names_instance(self, kernel: str) -> bool:
        """Whether code that is no template leads to the kernel, so that no template argument needs a guess."""
        instantiated = (each.name == kernel for each in self._host.instantiations)
        return bool(self._host.host_code([kernel]).spelled_roots) or any(instantiated)

    def launch_places(self, kernel: str) -> set[Location]:
        """The host functions that name the kernel themselves."""
        return {each.span.location for _, each in self._host.host_code([kernel]).functions if kernel in each.words}

    def unsupplied_classes(self, definition: ir.KernelDefinition) -> int:
        """Counts the template parameters of the kernel and of its launchers that no class in sight fits."""
        roots = self._host.host_code([definition.name]).template_roots
        own = self._device.kernels[definition]
        count = 0
        for reading, (_, declaration) in [(self._device, own), *((self._host, each) for each in roots)]:
            usage = reading.unit.usage(declaration.extent)
            for name in (
                each.texts[-1] for header in declaration.templates for each in header.items() if not each.is_empty
            ):
                members = usage.members(name) if name.isidentifier() else frozenset()
                count += len(members) >= SURE_MEMBERS and not reading.unit.classes.having(members, name, False)
        return count

    def fingerprint(self, definition: ir.KernelDefinition) -> frozenset[int]:
        """Hashes of the code that the kernel and its launches depend on. A unit with a subset shows nothing new."""
        own = self._device.definitions.fingerprint([self._device.kernels[definition][1].extent])
        return own | self._host.definitions.fingerprint(self._host.host_tokens([definition.name]))

    @cached_property
    def defined_names(self) -> Set[str]:
        """Those of its macros, and of what its namespaces declare."""
        return self._device.preprocessor.macros.keys() | self._device.definitions.names

    def undefined_names(self, definition: ir.KernelDefinition) -> set[str]:
        """The other words in the kernel and in what it uses. Most are keywords, members and local variables."""
        code = self._device.definitions.used([self._device.kernels[definition][1].extent])
        return {word for run in code for word in run.texts} - self.defined_names

    def entry_names(self, kernels: Collection[str]) -> set[str]:
        """The names of the kernels, and of the functions and macros in headers through which a file can launch one."""
        host = self._host
        leading = host.leading_to(kernels)
        launching = (each for each in host.unit.calls.launching if not leading.isdisjoint(each[1].words))
        shared = (each for each in launching if each[1].span.source.path != host.path)
        names = {name for path, each in shared for name in (each.name, owner_of((path, each))) if name in leading}
        names = {name for name in (*names, *kernels) if name.isidentifier()}
        return names | host.definitions.macros_naming(names)

    def branches_launching(self, kernel: str, path: str | None = None) -> list[tuple[Piece, ...]]:
        """The conditional branches that were not taken and that may launch the kernel, each with those around it."""
        unread = [each for each in self._unread if path in (None, each.source.path)]
        return self._branches_naming(self._host.leading_to([kernel]) - {"main"} if unread else (), unread)

    def branches_using(self, macros: Collection[str], path: str) -> list[tuple[Piece, ...]]:
        """Likewise, the branches of one file that use one of the macros."""
        return self._branches_naming(
            macros, [each for each in self._unread if each.source.path == path and not each.directive]
        )

    def branches_within(self, definition: ir.KernelDefinition) -> list[tuple[Piece, ...]]:
        """Likewise, the branches inside a kernel, the longest first."""
        source, start, end, _ = definition.extent
        inside = (each for each in self._unread if each.source is source and start < each.start and each.end <= end)
        return list(dict.fromkeys(each.branches for each in sorted(inside, key=lambda each: each.start - each.end)))

    def _branches_naming(self, names: Collection[str], unread: list[Piece]) -> list[tuple[Piece, ...]]:
        naming = (
            each
            for each in unread
            if any(each.source.text.find(name, each.start, each.end) >= 0 for name in names)
            and any(token.text in names for token in each.tokens)
        )
        return list(dict.fromkeys(each.branches for each in naming))

    @cached_property
    def _unread(self) -> list[Piece]:
        preprocessor = self._host.preprocessor
        pieces = (each for file in preprocessor.included.values() for each in file.pieces)
        unread = (each for each in pieces if each.parent and each not in preprocessor.pieces_read)
        return [each for each in unread if each.directive in (None, "define") and not any(map(is_dead, each.branches))]

    def unfinished_searches(self, kernel: str) -> list[str]:
        """The templates on the way to the kernel whose instances were too many or too costly to find."""
        names = self._host.leading_to([kernel])
        cut = chain(self._host.instances.search.unfinished, self._device.instances.search.unfinished)
        return sorted({each.name for each in cut if each.name in names})

    def has_oversized_macro(self, kernel: str) -> bool:
        """Whether a macro over a limit was dropped from host code that may launch the kernel."""
        host = self._host
        dropped = {each.text for each in host.preprocessor.dropped_macros}
        functions_ = (each for _, each in host.unit.calls.functions if dropped and not each.runs_on_device)
        code = [each.extent for each in functions_ if not dropped.isdisjoint(each.words)]
        return bool(code) and not host.leading_to([kernel]).isdisjoint(host.definitions.dependencies(code).words)
