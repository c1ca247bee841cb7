"""The front end's entry point: one translation unit, lowered on demand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from itertools import chain

from cuda_lint_ir import nodes as ir

from . import library
from .errors import Unsupported
from .guesses import template_arguments
from .instance_search import InstanceSearch
from .lowering.operands import stand_in
from .preprocess.compilation import Compilation
from .preprocess.files import Files, SourceFile
from .preprocess.preprocessor import Preprocessor
from .preprocess.tokens import lex
from .semantics import functions, overloading, resolve, types, unit
from .semantics.call_graph import LAUNCH_WORDS, Path
from .semantics.entities import Entity, Namespace, Overloads, Template
from .semantics.scopes import Scope
from .syntax import declarations as syntax
from .syntax import parser, splitter
from .syntax.stream import Stream


class TranslationUnit:
    """Implements `cuda_lint_ir.program.Program`."""

    def __init__(self, file: SourceFile, files: Files, compilation: Compilation) -> None:
        preprocessor = Preprocessor(files, library.macros() | compilation.macros(True), compilation.forced_branches)
        self._unit = unit.Unit(Stream(preprocessor.run(file, compilation.forced_includes)))
        self._search = InstanceSearch(self._unit)
        self._instances_of: dict[syntax.FunctionDeclaration, list[ir.Function]] = {}
        self.included = preprocessor.included  # by path, the file itself first
        self.problems = preprocessor.problems
        self.missing_headers = list(preprocessor.missing_headers.values())

    @cached_property
    def _kernels(self) -> dict[ir.KernelDefinition, tuple[Path, syntax.FunctionDeclaration]]:
        found = (each for each in self._unit.calls.functions if "__global__" in each[1].specifiers)
        return {functions.kernel_definition(declaration): (path, declaration) for path, declaration in found}

    def kernels(self) -> Sequence[ir.KernelDefinition]:
        return list(self._kernels)

    def host_roots(self, kernel: str | None = None) -> Sequence[ir.Function]:
        """A template among them may have its address taken by one of the others."""
        roots = self._leading_to(kernel, self._unit.calls.roots)
        plain = self._host_instances((each for each in roots if not each[1].templates), ())
        return plain + self._host_instances((each for each in roots if each[1].templates), plain)

    def host_launchers(self, kernel: str | None = None) -> Sequence[ir.Function]:
        launchers = [
            each for each in self._leading_to(kernel, self._unit.calls.launching) if each[1].words & LAUNCH_WORDS
        ]
        return self._host_instances(launchers, self.host_roots(kernel))

    def _leading_to(
        self, kernel: str | None, functions: list[tuple[Path, syntax.FunctionDeclaration]]
    ) -> list[tuple[Path, syntax.FunctionDeclaration]]:
        names = self._unit.calls.leading_to([kernel]) if kernel and functions else None
        return [each for each in functions if names is None or not names.isdisjoint(each[1].words)]

    def kernels_launched_from(self, path: str) -> list[ir.KernelDefinition]:
        """The kernels that a host function in that file may lead to, declared ones included. It lowers nothing."""
        words = {word for _, each in self._unit.calls.launching if each.span.source.path == path for word in each.words}
        declared = _kernel_declarations(self._unit.outline) if words else ()
        found = (each for each in declared if not words.isdisjoint(self._unit.calls.leading_to([each.name])))
        return list(map(functions.kernel_definition, found))

    def kernels_instantiated_in(self, path: str) -> list[ir.KernelDefinition]:
        """The kernels that the explicit instantiations in that file may lead to."""
        written = (
            each for outline in _outlines(self._unit.outline) for each in chain(*outline.instantiations.values())
        )
        names = {each.name for each in written if each.span.source.path == path and "extern" not in each.specifiers}
        return [each for each in self._kernels if names and names & self._unit.calls.leading_to([each.name])]

    def may_launch_in(self, path: str) -> bool:
        """Whether a host function in that file may lead to a launch. It lowers nothing."""
        return any(each.span.source.path == path for _, each in self._unit.calls.launching)

    def _host_instances(
        self, chosen: Iterable[tuple[Path, syntax.FunctionDeclaration]], roots: Sequence[ir.Function]
    ) -> list[ir.Function]:
        found = []
        for path, declaration in chosen:
            if declaration not in self._instances_of:
                self._instances_of[declaration] = []
                with suppress(Unsupported):
                    self._instances_of[declaration] = self._instances(path, declaration, 1, roots)
            found += self._instances_of[declaration]
        return found

    def instances(self, definition: ir.KernelDefinition) -> Sequence[ir.Function]:
        try:
            roots = self.host_roots(definition.name)
            return self._instances(*self._kernels[definition], template_arguments.VARIANTS, roots)
        except Unsupported as error:
            return [_stub(definition, error)]

    def _instances(
        self, path: Path, declaration: syntax.FunctionDeclaration, variants: int, roots: Sequence[ir.Function]
    ) -> list[ir.Function]:
        """For a template: its explicit instantiations, or those that the roots lead to, or else some guesses."""
        scope = self._scope_of(path, declaration)
        overloads = scope.find_here(declaration.name)
        candidates = overloads.candidates if isinstance(overloads, Overloads) else ()
        related = chain(candidates, candidates[0].relatives if candidates else ())
        overload = next((each for each in related if each.declaration is declaration), None)
        if overload is None:
            overload = functions.Overload(declaration, scope, scope.record)
        found = (
            [each.function for each in self._explicit_instances(overload, scope)]
            if overload.template_parameters
            else []
        )
        if not found and (overload.template_parameters or (scope.record and scope.record.template)):
            found = self._search.find(declaration, roots)
        return list(dict.fromkeys(found or (each.function for each in template_arguments.variants(overload, variants))))

    def _scope_of(self, path: Path, declaration: syntax.FunctionDeclaration) -> Scope:
        scope = self._unit.root
        owner = [splitter.last_name(declaration.qualifier)] if declaration.qualifier else []
        for name in (*path, *owner):
            found = scope.find(name) or next((s.find(name) for s in _namespaces(scope) if s.declarations(name)), None)
            if isinstance(found, Template):
                found = self._class_instance(found)
            if not isinstance(found, (Namespace, types.Class)):
                raise Unsupported(f"the class or namespace '{name}', which was not found", declaration.span)
            scope = found.scope if isinstance(found, Namespace) else found.record.scope
        return scope

    def _class_instance(self, template: Template) -> Entity:
        """The first that is instantiated explicitly, if any is."""
        for outline in (template.scope.outline, self._unit.outline):
            for written in outline.instantiated_classes if outline else ():
                if splitter.last_name(written) == template.name.rpartition("::")[2]:
                    with suppress(Unsupported):
                        return resolve.entity(parser.expression(written, template.scope.kind), template.scope)
        return template_arguments.class_instance(template)

    def _explicit_instances(self, overload: functions.Overload, scope: Scope) -> Iterator[functions.Instance]:
        outlines = dict.fromkeys(each for each in (scope.outline, self._unit.outline) if each)
        name = overload.declaration.name
        for written in (each for outline in outlines for each in outline.instantiations.get(name, ())):
            with suppress(Unsupported):
                given = parser.arguments(written.arguments, scope.kind) if written.arguments else ()
                wanted = functions.Overload(written, scope, None).instance({}).parameter_types
                arguments = [stand_in(each, written.span) for each in wanted]
                if ranked := overloading.rank(overload, resolve.arguments(given, scope), arguments, None):
                    yield ranked[1]

    def find_kernel(self, name: str) -> ir.Function:
        plain = name.partition("<")[0].strip()
        matches = [
            (definition, path)
            for definition, (path, _) in self._kernels.items()
            if "::".join(("", *path, definition.name)).endswith("::" + plain.removeprefix("::"))
        ]
        if not matches:
            names = sorted({each.name for each in self._kernels})
            close = get_close_matches(plain, names, 1)
            hint = (
                f"did you mean {close[0]}?" if close else f"there are: {', '.join(names)}" if names else "there is none"
            )
            raise LookupError(f"no kernel is named {plain}; {hint}")
        definition, path = matches[0]
        if "<" not in name:
            return self.instances(definition)[0]
        try:
            scope = self._scope_of(path, self._kernels[definition][1])
            text = SourceFile("<command line>", definition.name + name[name.index("<") :]).source
            written = parser.expression(Stream(lex(text, 0, len(text.text))).whole, scope.kind)
            found: Entity = resolve.entity(written, scope)
            unknown = (
                [each for each in found.arguments or () if types.is_unknown(each)]
                if isinstance(found, Overloads)
                else []
            )
            instance = overloading.only_instance(found) if isinstance(found, Overloads) and not unknown else None
        except Unsupported as error:
            raise LookupError(f"cannot read the kernel name {name}: {error.what}") from None
        if instance is None:
            raise LookupError(f"the template arguments in {name} do not fit the kernel")
        return instance.function


def _namespaces(scope: Scope) -> Iterator[Scope]:
    """Those inside a scope, at any depth."""
    for name, declarations in list(scope.outline.names.items()) if scope.outline else ():
        is_namespace = any(isinstance(each, syntax.Outline) for each in declarations)
        if is_namespace and isinstance(found := scope.find_here(name), Namespace):
            yield found.scope
            yield from _namespaces(found.scope)


def _outlines(outline: syntax.Outline) -> Iterator[syntax.Outline]:
    yield outline
    for each in chain(*outline.names.values()):
        if isinstance(each, syntax.Outline):
            yield from _outlines(each)


def _kernel_declarations(outline: syntax.Outline) -> Iterator[syntax.FunctionDeclaration]:
    for each in (each for inner in _outlines(outline) for each in chain(*inner.names.values())):
        if isinstance(each, syntax.FunctionDeclaration) and "__global__" in each.specifiers:
            yield each


def _stub(definition: ir.KernelDefinition, error: Unsupported) -> ir.Function:
    """A kernel whose head could not be read."""
    span = error.span if error.span and not error.span.source.is_library else definition.span
    body = ir.Body(statements=[ir.Opaque(error.what, (), span, may_synchronize=True)])
    return ir.Function(definition.name, definition.span, lambda: body, ir.Kernel(definition, ()))
