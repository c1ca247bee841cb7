"""Gives the IR functions that a function's definition stands for: itself, or instances of it if it is a template."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.structs import replace

from ..errors import Unsupported
from ..guesses import class_arguments, template_arguments
from ..lowering.operands import stand_in
from ..preprocess.files import SourceFile
from ..preprocess.tokens import lex
from ..semantics import functions, overloading, resolve, templates, types
from ..semantics.call_graph import Path
from ..semantics.entities import Entity, Namespace, Overloads, Template
from ..semantics.scopes import Scope
from ..semantics.unit import Unit
from ..syntax import declarations as syntax
from ..syntax import parser, splitter
from ..syntax.stream import Stream
from .counterparts import Counterparts
from .instance_search import InstanceSearch

Defined = tuple[Path, syntax.FunctionDeclaration]
"""A function's definition, after the names of the namespaces and classes that it stands in."""


class Instances:
    """Its methods raise `Unsupported` for a declaration that cannot be read."""

    def __init__(self, unit: Unit) -> None:
        self.search = InstanceSearch(unit)
        self._unit = unit
        self._counterparts = Counterparts(unit)
        self._guessed_classes: set[Entity] = set()

    def of(self, defined: Defined, variants: int, roots: Sequence[ir.Function]) -> list[ir.Function]:
        """For a template: its explicit instantiations, or those that the roots lead to, or else `variants` guesses."""
        overload, scope = self.overload(*defined)
        found = [each.function for each in self._explicit_instances(overload, scope)]
        if not found and (overload.template_parameters or (scope.record and scope.record.template)):
            found = self.search.find(overload.declaration, roots)
        guessed = [] if found else template_arguments.variants(overload, variants, self._guessed_around(scope))
        return list(dict.fromkeys([*found, *(each.function for each in guessed)]))

    def _guessed_around(self, scope: Scope) -> list[Entity]:
        classes = (each.record.type for each in scope.enclosing() if each.record)
        return [each for each in classes if each in self._guessed_classes]

    def matching(self, defined: Defined, wanted: functions.Instance) -> ir.Function | None:
        """The instance that has the name and the parameter types of `wanted`, which is another unit's."""
        overload, scope = self.overload(*defined)

        def candidates() -> Iterator[functions.Instance | None]:
            if not overload.template_parameters:
                yield overload.instance({})
            elif wanted.arguments:
                yield from self._explicit_instances(overload, scope)
                if not any(map(types.is_unknown, wanted.arguments)):
                    yield _exact_instance(Overloads(wanted.name, (overload,), self._counterparts.of(wanted.arguments)))

        return next((each.function for each in candidates() if each and _signature(each) == _signature(wanted)), None)

    def spelled(self, defined: Defined, arguments: str, may_guess: bool) -> functions.Instance | None:
        """The instance for template arguments such as `<float, 256>`. None where they do not fit."""
        scope = self._scope_of(*defined)
        text = SourceFile("<command line>", defined[1].name + arguments).source
        found: Entity = resolve.entity(parser.expression(Stream(lex(text, 0, len(text.text))).whole, scope.kind), scope)
        if not isinstance(found, Overloads) or any(map(types.is_unknown, found.arguments or ())):
            return None
        own = tuple(each for each in found.candidates if each.declaration is defined[1])
        choose = overloading.only_instance if may_guess else _exact_instance
        return choose(replace(found, candidates=own)) or choose(found)

    def overload(self, path: Path, declaration: syntax.FunctionDeclaration) -> tuple[functions.Overload, Scope]:
        """The function as the front end knows it, and the scope that it stands in."""
        scope = self._scope_of(path, declaration)
        overloads = scope.find_here(declaration.name)
        candidates = overloads.candidates if isinstance(overloads, Overloads) else ()
        related = chain(candidates, candidates[0].relatives if candidates else ())
        overload = next((each for each in related if each.declaration is declaration), None)
        return overload or functions.Overload(declaration, scope, scope.record), scope

    def _scope_of(self, path: Path, declaration: syntax.FunctionDeclaration) -> Scope:
        scope = self._unit.root
        owner = [splitter.last_name(declaration.qualifier)] if declaration.qualifier else []
        if declaration.home:
            scope = next((each for each in _namespaces(scope) if each.outline is declaration.home), scope)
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
        guess = class_arguments.owner_of_launcher(template)
        if isinstance(guess, types.Class) and not all(map(types.is_unknown, guess.record.arguments)):
            self._guessed_classes.add(guess)
        return guess

    def _explicit_instances(self, overload: functions.Overload, scope: Scope) -> Iterator[functions.Instance]:
        if not overload.template_parameters:
            return
        outlines = dict.fromkeys(each for each in (scope.outline, self._unit.outline) if each)
        name = overload.declaration.name
        for written in (each for outline in outlines for each in outline.instantiations.get(name, ())):
            with suppress(Unsupported):
                given = parser.arguments(written.arguments, scope.kind) if written.arguments else ()
                wanted = functions.Overload(written, scope, None).instance({}).parameter_types
                arguments = [stand_in(each, written.span) for each in wanted]
                if ranked := overloading.rank(overload, resolve.arguments(given, scope), arguments, None):
                    yield ranked[1]


def _exact_instance(overloads: Overloads) -> functions.Instance | None:
    """The instance that the written arguments name in full. If a guess made it first, it is a guess no longer."""
    for overload in sorted(overloads.candidates, key=lambda each: each.declaration.body is None):
        with suppress(Unsupported):
            instance = overload.instance(
                templates.given_by_name(overload.template_parameters, overloads.arguments or ())
            )
            function = instance.function
            function.assumptions = [each for each in function.assumptions if each not in instance.guesses]
            instance.guesses, instance.is_guessed, function.is_guessed = [], False, False
            return instance
    return None


def _signature(instance: functions.Instance) -> list[str]:
    return [instance.name, *map(str, instance.parameter_types)]


def _namespaces(scope: Scope) -> Iterator[Scope]:
    """Those inside a scope, at any depth."""
    for name, declarations in list(scope.outline.names.items()) if scope.outline else ():
        is_namespace = any(isinstance(each, syntax.Outline) for each in declarations)
        if is_namespace and isinstance(found := scope.find_here(name), Namespace):
            yield found.scope
            yield from _namespaces(found.scope)
