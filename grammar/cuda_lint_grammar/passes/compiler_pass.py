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
from ..syntax import parallel_algorithms
from ..syntax.stream import Run, Stream
from .definitions import Definitions, outlines
from .instances import Defined, Instances


def preprocessed(file: SourceFile, files: Files, compilation: Compilation, is_device_pass: bool) -> Preprocessor:
    """A preprocessor that has run on the file."""
    macros = library.macros() | compilation.macros(is_device_pass)
    for name in () if compilation.is_cuda else ("__CUDACC__", "__NVCC__"):
        del macros[name]
    preprocessor = Preprocessor(files, macros, compilation.forced_branches)
    preprocessor.run(file, compilation.forced_includes)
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
    def instantiations(self) -> list[syntax.FunctionDeclaration]:
        """The explicit ones of function templates."""
        written = (each for outline in outlines(self.unit.outline) for each in chain(*outline.instantiations.values()))
        return [each for each in written if "extern" not in each.specifiers]

    def add_launch_words(self, names: set[str]) -> None:
        """Counts a call of one of these functions of other units as a launch."""
        self.unit.calls.add_launch_words(names)
        self._leading.clear()

    def leading_to(self, names: Iterable[str]) -> set[str]:
        """The names, and those through which host code can get to one of them."""
        for name in (names := set(names)) - self._leading.keys():
            self._leading[name] = self.unit.calls.leading_to([name])
        return set().union(*(self._leading[name] for name in names))

    def launching(self, names: Collection[str] | None, among: Sequence[Defined] | None = None) -> list[Defined]:
        """The host functions that may launch, and that lead to one of the names if any are given."""
        among = self.unit.calls.launching if among is None else among
        leading = self.leading_to(names) if names is not None and among else None
        return [each for each in among if leading is None or not leading.isdisjoint(each[1].words)]

    def roots(self, names: Collection[str] | None) -> list[ir.Function]:
        """The launching functions that no other calls. A template among them may have its address taken by one."""
        roots = self.launching(names, self.unit.calls.roots)
        plain = self.host_instances((each for each in roots if not each[1].templates), ())
        return plain + self.host_instances((each for each in roots if each[1].templates), plain)

    def host_instances(self, chosen: Iterable[Defined], roots: Sequence[ir.Function]) -> list[ir.Function]:
        found = []
        for defined in chosen:
            if defined[1] not in self._host_instances:
                self._host_instances[defined[1]] = []
                with suppress(Unsupported):
                    self._host_instances[defined[1]] = self.instances.of(defined, 1, roots)
            found += self._host_instances[defined[1]]
        return found

    def host_code(self, names: Collection[str] | None) -> list[Run]:
        """The functions and the explicit instantiations that lead to one of the names."""
        leading = self.leading_to(names) if names is not None else None
        written = (each for each in self.instantiations if leading is None or each.name in leading)
        classes = (each for outline in outlines(self.unit.outline) for each in outline.instantiated_classes)
        launching = self.launching(names)
        owners = {
            name for path, each in launching for name in (*path[-1:], *(each.qualifier.texts if each.qualifier else ()))
        }
        code = [each.extent for each in (*(declaration for _, declaration in launching), *written)]
        return [*code, *(each for each in classes if not owners.isdisjoint(each.texts))]

    def host_view(self) -> set[tuple[str, ...]]:
        """All the tokens that its launches depend on. Two passes with the same view launch alike."""
        return self.definitions.host_view(self.host_code(None))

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
