"""One reading of a translation unit, and what can be told of its kernels and host code without lowering any."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain

from cuda_lint_ir import nodes as ir

from .. import library
from ..errors import Unsupported
from ..preprocess.compilation import Compilation
from ..preprocess.files import Files, SourceFile
from ..preprocess.preprocessor import Preprocessor
from ..semantics import functions
from ..semantics.unit import Unit
from ..syntax import declarations as syntax
from ..syntax import parallel_algorithms, splitter
from ..syntax.stream import Run, Stream
from . import host_code
from .definitions import Definitions, Dependencies, outlines
from .host_code import HostCode
from .instances import Defined, Instances


def preprocessed(file: SourceFile, files: Files, compilation: Compilation, is_device_pass: bool) -> Preprocessor:
    """A preprocessor that has run on the file."""
    macros = library.macros() | compilation.macros(is_device_pass)
    for name in () if compilation.is_cuda else ("__CUDACC__", "__NVCC__"):
        del macros[name]
    preprocessor = Preprocessor(files, macros, compilation.forced_branches, library.hip_header)
    implied = ["hip/hip_runtime.h"] if file.source.path.lower().endswith(".hip") else []
    preprocessor.run(file, [*implied, *compilation.forced_includes])
    return preprocessor


class Pass:
    """A kernel is given to its methods by its plain name, as is a function of another unit that leads to a launch."""

    def __init__(self, preprocessor: Preprocessor) -> None:
        self.preprocessor = preprocessor
        self.path = next(iter(preprocessor.included))
        self.unit = Unit(parallel_algorithms.expand(Stream(preprocessor.tokens)))
        self.instances = Instances(self.unit)
        self.definitions = Definitions(self.unit, preprocessor)
        self._host_instances: dict[syntax.FunctionDeclaration, list[ir.Function]] = {}
        self._host_code: dict[frozenset[str], HostCode] = {}
        self._leading: dict[str, set[str]] = {}

    @cached_property
    def kernels(self) -> dict[ir.KernelDefinition, Defined]:
        found = (each for each in self.unit.calls.functions if "__global__" in each[1].specifiers)
        return {functions.kernel_definition(declaration): (path, declaration) for path, declaration in found}

    @cached_property
    def declarations(self) -> list[syntax.Declaration]:
        """Those in its namespaces."""
        return [each for outline in outlines(self.unit.outline) for each in chain(*outline.names.values())]

    @cached_property
    def functions_declared(self) -> list[syntax.FunctionDeclaration]:
        """The prototypes and the definitions among them."""
        return [each for each in self.declarations if isinstance(each, syntax.FunctionDeclaration)]

    def dependencies_of(self, kernel: ir.KernelDefinition) -> Dependencies:
        return self.definitions.dependencies([self.kernels[kernel][1].extent])

    @cached_property
    def instantiations(self) -> list[syntax.FunctionDeclaration]:
        """The explicit ones of function templates."""
        written = (each for outline in outlines(self.unit.outline) for each in chain(*outline.instantiations.values()))
        return [each for each in written if "extern" not in each.specifiers]

    def add_launch_words(self, names: set[str]) -> None:
        """Counts a call of one of these functions of other units as a launch."""
        self.unit.calls.add_launch_words(names)
        self._leading.clear()
        self._host_code.clear()

    def leading_to(self, names: Iterable[str]) -> set[str]:
        """The names, and those through which host code can get to one of them."""
        for name in (names := set(names)) - self._leading.keys():
            self._leading[name] = self.unit.calls.leading_to([name])
        return set().union(*(self._leading[name] for name in names))

    def host_code(self, names: Collection[str] | None) -> HostCode:
        """The functions that have to run for the launches of these kernels, or for all launches."""
        calls = self.unit.calls
        targets = frozenset(calls.launch_words if names is None else names)
        if targets not in self._host_code:
            leading = self.leading_to(targets) if calls.launching else set()
            launching = [each for each in calls.launching if not leading.isdisjoint(each[1].words)]
            uncalled = {*calls.roots, *filter(self._is_instantiated, launching)}
            self._host_code[targets] = host_code.choose(launching, uncalled, targets, self._is_spelled)
        return self._host_code[targets]

    def _is_spelled(self, defined: Defined) -> bool:
        return not self.is_generic(defined) or self._is_instantiated(defined) or self._owner_is_instantiated(defined)

    def _is_instantiated(self, defined: Defined) -> bool:
        return bool(defined[1].templates) and any(each.name == defined[1].name for each in self.instantiations)

    def _owner_is_instantiated(self, defined: Defined) -> bool:
        return any(splitter.last_name(each) == owner_of(defined) for each in self._instantiated_classes)

    @cached_property
    def _instantiated_classes(self) -> list[Run]:
        return [each for outline in outlines(self.unit.outline) for each in outline.instantiated_classes]

    def roots(self, names: Collection[str] | None) -> list[ir.Function]:
        """The functions to run host code from. A template among them may have its address taken by another."""
        code = self.host_code(names)
        spelled = self.host_instances(code.spelled_roots, ())
        return spelled + self.host_instances(code.template_roots, spelled)

    def host_instances(self, chosen: Iterable[Defined], roots: Sequence[ir.Function]) -> list[ir.Function]:
        found = []
        for defined in chosen:
            if defined[1] not in self._host_instances:
                self._host_instances[defined[1]] = []
                with suppress(Unsupported):
                    self._host_instances[defined[1]] = self.instances.of(defined, 1, roots)
            found += self._host_instances[defined[1]]
        return found

    def host_tokens(self, names: Collection[str] | None) -> list[Run]:
        """Those of `host_code`, and of the explicit instantiations that lead to the names."""
        functions_ = self.host_code(names).functions
        called = {*(names or ()), *(each.name for _, each in functions_)}
        owners = set(map(owner_of, functions_))
        written = (each for each in self.instantiations if each.name in called)
        code = [each.extent for each in (*(declaration for _, declaration in functions_), *written)]
        return [*code, *(each for each in self._instantiated_classes if splitter.last_name(each) in owners)]

    def host_view(self) -> set[tuple[str, ...]]:
        """All the tokens that its launches depend on. Two passes with the same view launch alike."""
        return self.definitions.host_view(self.host_tokens(None))

    def is_generic(self, defined: Defined) -> bool:
        """Whether it is a template, or a method of one."""
        path, declaration = defined
        return (
            any(not each.is_empty for each in declaration.templates)
            or "auto" in declaration.parameters.texts
            or not self._class_templates.isdisjoint(path)
        )

    @cached_property
    def _class_templates(self) -> set[str]:
        return {each.name for each in self.declarations if isinstance(each, syntax.RecordDeclaration) and each.template}


def owner_of(defined: Defined) -> str:
    """The name of a function's class or of its innermost namespace. It is empty if it has neither."""
    path, declaration = defined
    return splitter.last_name(declaration.qualifier) if declaration.qualifier else "".join(path[-1:])
