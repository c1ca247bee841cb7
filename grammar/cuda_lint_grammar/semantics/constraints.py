"""Concepts and `requires`. A condition that cannot be worked out is taken to hold."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar

from ..errors import OverLimit, Unparsed, Unsupported
from ..syntax import declarations as syntax
from ..syntax import extents, parser, tree
from ..syntax.stream import Run
from . import evaluation, functions, resolve, templates, types
from .entities import Constant, Entity, Local, Pack, Template

if TYPE_CHECKING:
    from .scopes import Scope


def concept_of(written: tree.TypeId, scope: Scope) -> tree.Name | None:
    """The `C` of the template parameter `C T`, where it is a concept and not the type of a value."""
    named = written.specifiers.named
    if not isinstance(named, tree.Name) or named.segments[0].decltype or written.declarator.derivations:
        return None
    found = _template(named, scope)
    return named if found and isinstance(found.declarations[0], syntax.ConceptDeclaration) else None


def _template(named: tree.Name, scope: Scope) -> Template | None:
    if any(each.arguments is not None for each in named.segments[:-1]):
        return None
    bare = tree.Name((*named.segments[:-1], tree.Segment(named.segments[-1].identifier)), named.is_rooted, named.span)
    found = resolve.name(bare, scope)
    return found if isinstance(found, Template) else None


def check_concept(concept: tree.Name, argument: Entity, scope: Scope) -> None:
    template = _template(concept, scope)
    given = resolve.arguments(concept.segments[-1].arguments or (), scope)
    for each in argument.items if isinstance(argument, Pack) else [argument]:
        if template and templates.instantiate(template, (each, *given)) == Constant(types.BOOL, False):
            raise Unsupported(f"the type '{each}', which does not satisfy {concept.text}")


def holds(condition: Run, scope: Scope) -> bool:
    if scope.is_pattern:
        return True
    try:
        found = resolve.entity(parser.expression(condition, scope.kind), scope)
    except OverLimit:
        raise
    except Unsupported as error:
        return isinstance(error, Unparsed)
    return not isinstance(found, Constant) or bool(found.value)


def are_met(node: tree.Requirements, scope: Scope) -> bool:
    """Whether each requirement is well formed, and its nested conditions and result constraints hold."""
    try:
        written = [parser.parameter(each, scope.kind) for each in node.parameters.items()] if node.parameters else []
        parameters = functions.parameter_types(written, scope)
        scope = scope.child(
            {each.name: Local(types.dereferenced(each.type), address=ir.Const(Scalar.PTR, 0)) for each in parameters}
        )
        return all(_is_met(each, scope) for each in extents.statements(node.body))
    except Unsupported as error:
        return isinstance(error, Unparsed)


def _is_met(requirement: Run, scope: Scope) -> bool:
    stream, start, end = requirement
    first = stream.texts[start]
    if first == "requires":
        return holds(Run(stream, start + 1, end - 1), scope)
    if first in ("->", "noexcept"):  # the rest of `{ e } -> C;`
        return True
    if first == "{" and (arrow := stream.find("->", end, stop := stream.find(";", end, len(stream.tokens)))) < stop:
        concept = parser.expression(Run(stream, arrow + 1, stop), scope.kind)
        result = evaluation.declared_type(
            parser.expression(stream.inside(start), scope.kind), scope, as_expression=True
        )
        if isinstance(concept, tree.Name):
            check_concept(concept, result, scope)
        return True
    written = parser.expression(stream.inside(start) if first == "{" else Run(stream, start, end - 1), scope.kind)
    if first == "typename":
        resolve.entity(written, scope)
    else:
        evaluation.declared_type(written, scope)
    return True
