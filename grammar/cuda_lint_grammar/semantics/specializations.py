"""Chooses among a class or variable template's specialisations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cuda_lint_ir.structs import Struct

from ..errors import OverLimit, Unsupported
from ..syntax import declarations as syntax
from ..syntax import parser, tree
from . import constraints, deduction, resolve, templates
from .entities import Entity, Template
from .types import PackExpansion

if TYPE_CHECKING:
    from .scopes import Scope
    from .templates import TemplateParameter


class Specialization(Struct, frozen=True):
    declaration: syntax.RecordDeclaration | syntax.ObjectDeclaration
    home: Scope
    parameters: list[TemplateParameter]
    written: tuple[tree.Expression, ...]
    patterns: tuple[Entity, ...]  # the written arguments and the primary's defaults, with placeholders
    is_plain: bool  # its patterns are all that it asks: a match needs no substitution to prove it


def choose(template: Template, arguments: tuple[Entity, ...]) -> tuple[syntax.Declaration, Scope]:
    """The most specialised declaration that matches, in a scope with its own parameters."""
    best: tuple[Specialization, Scope] | None = None
    primaries = []
    for declaration in template.declarations:
        if syntax.pattern_of(declaration) is None:
            primaries.append(declaration)
        elif (special := _read(template, declaration)) and (scope := _match(template, special, arguments)):
            best = (special, scope) if best is None or _is_better(special, best[0]) else best
    if best:
        return best[0].declaration, best[1]
    primary = max(primaries, key=_has_body)
    assert primary.template
    declared = templates.parameters(primary.template, template.scope)
    return primary, templates.bind(declared, templates.given_by_name(declared, arguments), template.scope)


def _has_body(declaration: syntax.Declaration) -> bool:
    return isinstance(declaration, syntax.RecordDeclaration) and declaration.body is not None


def _read(template: Template, declaration: syntax.TemplateDeclaration) -> Specialization | None:
    """Works out a specialisation's patterns, once. None if they cannot be read."""
    if declaration not in template.specializations:
        header, pattern = declaration.template, syntax.pattern_of(declaration)
        assert header and pattern and isinstance(declaration, (syntax.RecordDeclaration, syntax.ObjectDeclaration))
        home = template.homes.get(declaration, template.scope)
        try:
            declared = templates.parameters(header, home)
            open_scope = home.pattern({each.name: each.placeholder for each in declared})
            written = parser.arguments(pattern, open_scope.kind)
            patterns = resolve.arguments(written, open_scope)
            is_plain = all(_is_bare(each) for each in written) and len(written) == len(
                templates.primary_parameters(template)
            )
            if not any(isinstance(each, PackExpansion) for each in patterns):
                patterns = _completed(template, patterns)
            template.specializations[declaration] = Specialization(
                declaration, home, declared, written, patterns, is_plain
            )
        except OverLimit:
            raise
        except Unsupported:
            template.specializations[declaration] = None
    return template.specializations[declaration]


def _is_bare(written: tree.Expression) -> bool:
    """Whether an argument is a literal or one name, perhaps with qualifiers, `*`, `&` or `...`."""
    inner: object = written.pattern if isinstance(written, tree.Expansion) else written
    if isinstance(inner, tree.TypeId) and all(
        isinstance(each, tree.PointerTo) for each in inner.declarator.derivations
    ):
        inner = inner.specifiers.named or tree.Literal("", inner.span)
    if isinstance(inner, tree.Name):
        return len(inner.segments) == 1 and inner.segments[0].arguments is None and not inner.segments[0].decltype
    return isinstance(inner, tree.Literal)


def _completed(template: Template, given: tuple[Entity, ...]) -> tuple[Entity, ...]:
    primary = templates.primary_parameters(template)
    return templates.flattened(templates.bind(primary, templates.given_by_name(primary, given), template.scope))


def _match(template: Template, special: Specialization, arguments: tuple[Entity, ...]) -> Scope | None:
    """A scope with the specialisation's parameters deduced, if its patterns then give the same arguments."""
    matcher = deduction.Matcher()
    if not matcher.match_all(special.patterns, arguments):
        return None
    try:
        scope = templates.bind(special.parameters, matcher.deduced, special.home)
        if not special.is_plain and _completed(template, resolve.arguments(special.written, scope)) != arguments:
            return None
    except OverLimit:
        raise
    except Unsupported:
        return None
    return scope if all(constraints.holds(each, scope) for each in special.declaration.constraints) else None


def _is_better(one: Specialization, other: Specialization) -> bool:
    """The standard's partial ordering: the better one is matched by the other's patterns, and not the reverse."""
    fits_other = deduction.Matcher().match_all(other.patterns, one.patterns)
    if fits_other != deduction.Matcher().match_all(one.patterns, other.patterns):
        return fits_other
    return _precedence(one) > _precedence(other)


def _precedence(special: Specialization) -> tuple[bool, int, int, bool]:
    """Among equals: an explicit specialisation, then the more constrained, one with no pack, and a definition."""
    constrained = len(special.declaration.constraints) + sum(bool(each.concept) for each in special.parameters)
    packs = sum(each.is_pack for each in special.parameters)
    return not special.parameters, constrained, -packs, _has_body(special.declaration)
