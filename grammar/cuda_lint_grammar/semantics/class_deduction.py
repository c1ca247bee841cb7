"""Deduces a class template's arguments from an initialiser, as in `std::pair p(1, 2.0)`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..errors import Unsupported
from ..syntax import declarations as syntax
from . import functions, overloading, records, templates, types
from .entities import Overloads, Template
from .evaluation import InitList, Operand
from .types import Class, Type


def deduce(template: Template, arguments: Sequence[Operand]) -> Type:
    if len(arguments) == 1 and isinstance(arguments[0], InitList):
        arguments = arguments[0].items
    only = arguments[0].type if len(arguments) == 1 else None
    if isinstance(only, Class) and only.record.template is template:
        return only.plain
    guides = template.scope.find_here(syntax.GUIDE + template.name.rpartition("::")[2])
    if isinstance(guides, Overloads) and (guide := overloading.choose(guides, arguments)):
        return guide.result
    declared = templates.primary_parameters(template)
    for patterns in _signatures(template, declared, len(arguments)):
        with suppress(Unsupported):
            if (deduced := overloading.deduce_all(patterns, arguments)) is None:
                continue
            found = templates.instantiate(
                template, templates.flattened(templates.bind(declared, deduced, template.scope))
            )
            if isinstance(found, Class):
                return found
    return types.UnknownType(template.name, f"the template arguments of '{template.name}', which could not be deduced")


def _signatures(template: Template, declared: list[templates.TemplateParameter], count: int) -> Iterator[list[Type]]:
    """The parameters of each constructor that takes so many arguments; for an aggregate, its fields."""
    primary = max(
        (each for each in template.declarations if isinstance(each, syntax.RecordDeclaration) and not each.arguments),
        key=lambda each: each.body is not None,
        default=None,
    )
    if primary is None or primary.template is None:
        return
    own = templates.parameters(primary.template, template.scope)  # the definition may name them differently
    open_scope = template.scope.pattern({a.name: b.placeholder for a, b in zip(own, declared, strict=False)})
    record = records.Record(None, lambda: (primary, open_scope), template, templates.flattened(open_scope))
    if record.constructors is None:
        yield [each.type for each in record.layout.ordered]
        return
    for overload in record.constructors.candidates:
        with suppress(Unsupported):
            scope = overload.scope.pattern({each.name: each.placeholder for each in overload.template_parameters})
            parameters = functions.parameter_types(overload.parameters, scope)
            is_open_ended = any(each.written.type.declarator.is_pack for each in parameters)
            if is_open_ended or (len(parameters) >= count and all(each.written.default for each in parameters[count:])):
                yield [each.type for each in parameters]
