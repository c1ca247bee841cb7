"""Tells which other parts of a project can change a kernel or its launches, without lowering them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Set
from functools import cached_property
from itertools import chain

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.structs import Struct

from ..preprocess.headers import MissingHeader
from ..syntax import declarations as syntax
from ..syntax import splitter
from ..syntax.stream import Run
from .compiler_pass import Pass


class Guesses(Struct, frozen=True):
    """What a kernel and its launches depend on that the rest of the project could change."""

    paths: set[str]  # the files that they take something from
    words: set[str]
    defaults: dict[str, MissingHeader]  # by macro, a missing header that may define it
    virtual_methods: list[tuple[str, str]]  # each after its class
    weak_functions: list[str]


class Influences:
    def __init__(self, device: Pass, host: Pass) -> None:
        self._device = device
        self._host = host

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
        parts += [self._device.dependencies_of(definition)] if definition and definition in self._device.kernels else []
        words = set().union(*(each.words for each in parts))
        overridable = self._device.preprocessor.overridable | self._host.preprocessor.overridable
        return Guesses(
            set().union(*(each.paths for each in parts)),
            words,
            {name: header for name, header in overridable.items() if name in words},
            list(self._virtual_methods([run for each in parts for run in each.code])) if "virtual" in words else [],
            [
                each.name
                for each in self._host.functions_declared
                if "weak" in words and each.name in words and _is_weak(each)
            ],
        )

    def may_depend_on(self, kernels: Collection[ir.KernelDefinition], headers: Set[str]) -> bool:
        """Whether a change in one of the headers can have changed the kernels or their launches.

        A macro that was deleted leaves no trace. So a header of nothing but directives always counts, and any header
        does for code that falls back on the default of a macro after it.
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
        definitions = self._device.definitions
        defaults = filter(None, map(definitions.default_of, words))
        uses_default = any(definitions.may_precede(each.source.path, piece) for piece in defaults for each in files)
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


def _is_weak(function: syntax.FunctionDeclaration) -> bool:
    return (
        bool(function.body)
        and "weak" in Run(function.extent.stream, function.extent.start, function.parameters.start).texts
    )
