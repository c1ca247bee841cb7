"""What the names in a translation unit tell of its kernels and launches. Nothing here lowers any code.

The choice of translation units rests on it, and so do the assumptions that a finding names.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Set
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.source import Location

from ..preprocess.branches import is_dead
from ..preprocess.files import ARCHITECTURE_MACRO, Piece
from ..preprocess.headers import MissingHeader
from ..semantics import functions
from ..semantics.call_graph import called_as
from ..syntax import declarations as syntax
from ..syntax import splitter
from ..syntax.stream import Run
from .call_arguments import PLAIN_DATA, calls_of
from .compiler_pass import Pass, owner_of
from .definitions import Dependencies
from .instances import Defined
from .linker import is_exported

# What ptxas and the toolkit's headers refuse before a capability, by the first target that takes all of it.
_NEWER_FEATURES = {
    "sm_100a": re.compile(r'".*\b(?:tcgen05|clusterlaunchcontrol)\.|tcgen05_\w+', re.DOTALL),
    "sm_90a": re.compile(
        r'".*(?:\b(?:cp\.(?:reduce\.)?async\.bulk|wgmma|setmaxnreg|stmatrix|elect\.sync|griddepcontrol|mapa|multimem'
        r"|barrier\.cluster|fence\.proxy\.async|expect_tx|try_wait)\b|%n?cluster)"
        r"|__cluster_dims__|this_cluster|cp_async_bulk\w*|barrier_arrive_tx|fence_proxy_async\w*",
        re.DOTALL,
    ),
}


class Export(NamedTuple):
    """A kernel, or a host function that leads to one, which another unit could use through a declaration."""

    name: str
    owner: str  # its class or its innermost namespace, if it has one
    path: str  # of the file that defines it


class CallerFacts(NamedTuple):
    spelling: set[str]  # the functions that launch the kernel, or that give one of its launchers a size
    forwarding: list[Export]  # those through which yet other files can


class Guesses(NamedTuple):
    """What a kernel and its launches depend on that the rest of the project could change."""

    paths: set[str]  # the files that they take something from
    words: set[str]
    defaults: dict[str, MissingHeader]  # by macro, a missing header that may define it
    virtual_methods: list[tuple[str, str]]  # each after its class
    weak_functions: list[str]


class Survey:
    def __init__(self, device: Pass, host: Pass) -> None:
        self._device = device
        self._host = host

    def kernels_launched_from(self, path: str) -> list[ir.KernelDefinition]:
        if not any(each.span.source.path == path for _, each in self._host.unit.calls.launching):
            return []
        defined = {each.name for each in self._device.kernels}
        prototypes = (each for each in self._host_functions if "__global__" in each.specifiers and not each.body)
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

    @cached_property
    def _host_functions(self) -> list[syntax.FunctionDeclaration]:
        return [each for each in self._host.declarations if isinstance(each, syntax.FunctionDeclaration)]

    def names_instance(self, kernel: str) -> bool:
        """Whether code that is no template leads to the kernel, so that no template argument needs a guess."""
        instantiated = (each.name == kernel for each in self._host.instantiations)
        return bool(self._host.host_code([kernel]).spelled_roots) or any(instantiated)

    def launch_places(self, kernel: str) -> set[Location]:
        """The host functions that name the kernel themselves."""
        return {each.span.location for _, each in self._host.host_code([kernel]).functions if kernel in each.words}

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

    def exports(self, kernel: str) -> list[Export]:
        """The host functions that lead to the kernel, and to which a caller in another file can give sizes."""
        return self._exported(self._host.host_code([kernel]).functions)

    def calls_of(self, launchers: Collection[str], kernel: str) -> CallerFacts:
        """What this unit does with another's kernel and with the functions that launch it."""
        calls = calls_of(self._host, launchers)
        direct = [each for each in self._host.host_code([kernel]).functions if kernel in each[1].words]
        return CallerFacts(
            {called_as(*each) for each in (*calls.spelling, *direct)}, self._exported([*calls.forwarding, *direct])
        )

    def _exported(self, functions_: Iterable[Defined]) -> list[Export]:
        host = self._host
        instantiated = {each.name for each in host.instantiations}
        return [
            Export(each.name, owner_of((path, each)), each.span.source.path)
            for path, each in functions_
            if each.span.source.path == host.path or each.name in instantiated
            if is_exported(each) or "inline" in each.specifiers
            if each.name.isidentifier() and each.name != "main"
            if any(map(PLAIN_DATA.fullmatch, each.parameters.texts))
        ]

    def kernel_exports(self, kernel: str) -> list[Export]:
        own = (each for each in self._device.kernels.values() if each[1].name == kernel and is_exported(each[1]))
        return [Export(kernel, owner_of((path, each)), each.span.source.path) for path, each in own]

    def undefined_kernel_takers(self) -> list[str]:
        """The functions with no definition that host code may hand a kernel to, as for an opt-in or a launch."""
        host = self._host
        kernels = {each.name for each in self._host_functions if "__global__" in each.specifiers}
        hosts = [each for _, each in host.unit.calls.functions if each.body and not each.runs_on_device]
        if not any(
            each.body and not kernels.isdisjoint(each.words) and _takes_address(each.body, kernels) for each in hosts
        ):
            return []
        prototypes = (each for each in self._host_functions if not each.body and not each.runs_on_device)
        takers = {each.name for each in prototypes if _takes_pointer_to_code(each)} - {each.name for each in hosts}
        return sorted(name for name in takers if any(name in each.words for each in hosts))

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

    def kernel_code(self, definition: ir.KernelDefinition) -> Dependencies:
        return self._device.definitions.dependencies([self._device.kernels[definition][1].extent])

    def depends_on_architecture(self, definition: ir.KernelDefinition) -> bool:
        return any(map(ARCHITECTURE_MACRO.fullmatch, self.kernel_code(definition).words))

    def tests_architecture(self, branches: Collection[Piece]) -> bool:
        """Whether the target may decide one of the conditionals."""
        tests = (test for each in branches for test in each.chain)
        return any(map(ARCHITECTURE_MACRO.fullmatch, self._device.definitions.dependencies(tests).words))

    @cached_property
    def refuses_target(self) -> bool:
        """Whether it has come to an `#error` that another target would not."""
        errors = (each for each in self._device.preprocessor.pieces_read if each.directive == "error")
        return any(self.tests_architecture(each.branches) for each in errors)

    def needed_target(self, definition: ir.KernelDefinition) -> str | None:
        """The first target that compiles the kernel, where it uses instructions that are newer than sm_80."""
        newer = self._newer_words
        code = self._device.definitions.used([self._device.kernels[definition][1].extent]) if newer else ()
        used = {newer[word] for run in code for word in newer.keys() & run.texts}
        return next((target for target in _NEWER_FEATURES if target in used), None)

    @cached_property
    def _newer_words(self) -> dict[str, str]:
        return {word: target for word in set(self._device.unit.stream.texts) if (target := _first_target(word))}

    @property
    def has_defaults(self) -> bool:
        """Whether a missing header may override any macro."""
        return bool(self._device.preprocessor.overridable or self._host.preprocessor.overridable)

    @cached_property
    def has_overridable_functions(self) -> bool:
        return not {"virtual", "weak"}.isdisjoint(self._host.unit.stream.texts)

    def guesses(self, names: Collection[str], definition: ir.KernelDefinition | None = None) -> Guesses:
        """For the host code that leads to the names, and for the kernel if it is defined here."""
        parts = [self._host.definitions.dependencies(self._host.host_tokens(names))]
        parts += [self.kernel_code(definition)] if definition and definition in self._device.kernels else []
        words = set().union(*(each.words for each in parts))
        overridable = self._device.preprocessor.overridable | self._host.preprocessor.overridable
        return Guesses(
            set().union(*(each.paths for each in parts)),
            words,
            {name: header for name, header in overridable.items() if name in words},
            list(self._virtual_methods([run for each in parts for run in each.code])) if "virtual" in words else [],
            [each.name for each in self._host_functions if "weak" in words and each.name in words and _is_weak(each)],
        )

    def may_depend_on(self, kernels: Collection[ir.KernelDefinition], headers: Set[str]) -> bool:
        """Whether a change in one of the headers can have changed the kernels or their launches.

        A macro that was deleted leaves no trace. So a header of nothing but directives always counts, and any header
        does for code that falls back on the default of a macro.
        """
        files = [each for path in headers if (each := self._device.preprocessor.included.get(path))]
        if not files:
            return False
        if any(all(piece.directive or not piece.tokens for piece in each.pieces) for each in files):
            return True
        own = (self._device.kernels[each][1].extent for each in kernels if each in self._device.kernels)
        host_code = self._host.host_tokens([each.name for each in kernels])
        parts = self._device.definitions.dependencies(own), self._host.definitions.dependencies(host_code)
        words = parts[0].words | parts[1].words
        uses_default = any(map(self._device.definitions.has_default, words))
        return uses_default or any(not headers.isdisjoint(each.paths) for each in parts)

    def _virtual_methods(self, code: list[Run]) -> Iterator[tuple[str, str]]:
        """Those that the code declares, and names once more."""
        runs = set(code)
        counts = Counter(word for run in runs for word in run.texts)
        for record in (*self._device.declarations, *self._host.declarations):
            if isinstance(record, syntax.RecordDeclaration) and record.body in runs and "virtual" in record.body.texts:
                for method in chain(*splitter.outline(record.body, record).names.values()):
                    if (
                        isinstance(method, syntax.FunctionDeclaration)
                        and "virtual" in method.specifiers
                        and counts[method.name] > 1
                    ):
                        yield record.name, method.name


@cache  # the units of a project have most of their words in common
def _first_target(word: str) -> str | None:
    return next((target for target, pattern in _NEWER_FEATURES.items() if pattern.match(word)), None)


def _is_weak(function: syntax.FunctionDeclaration) -> bool:
    return (
        bool(function.body)
        and "weak" in Run(function.extent.stream, function.extent.start, function.parameters.start).texts
    )


def _takes_address(body: Run, kernels: Collection[str]) -> bool:
    """Whether it names one of the kernels other than to launch it."""
    stream = body.stream
    after = (at + 1 for at in range(body.start, body.end) if stream.texts[at] in kernels)
    return any(
        stream.texts[stream.skip_angles(at, body.end) if stream.texts[at] == "<" else at] != "<<<" for at in after
    )


def _takes_pointer_to_code(prototype: syntax.FunctionDeclaration) -> bool:
    return not {"void", "cudaFunction_t", "CUfunction"}.isdisjoint(prototype.parameters.texts)
