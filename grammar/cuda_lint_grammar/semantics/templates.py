"""Template parameters, and the instantiation of class, alias and variable templates."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cuda_lint_ir.structs import Struct, replace

from .. import limits
from ..errors import OverLimit, Unsupported
from ..syntax import declarations as syntax
from ..syntax import parser, tree
from ..syntax.lookahead import Kind
from ..syntax.stream import Run
from . import constraints, declare, deduction, overloading, records, resolve, specializations, types
from .entities import Constant, Entity, FunctionValue, Overloads, Pack, Template
from .types import PackExpansion, Placeholder, UnknownType

if TYPE_CHECKING:
    from .scopes import Scope


_VALUES = frozenset({Constant, FunctionValue})


class TemplateParameter(Struct, frozen=True):
    name: str
    is_pack: bool = False
    value_type: tree.TypeId | None = None  # None for a type or a template
    default: Run | None = None
    concept: tree.Name | None = None  # that a type has to satisfy
    arity: int = 0  # the number of its own parameters, where it is a template

    @property
    def is_template(self) -> bool:
        return self.arity > 0

    @property
    def placeholder(self) -> Entity:
        placeholder = Placeholder(self.name, self.is_pack, self.value_type is not None)
        return Pack((PackExpansion(placeholder),)) if self.is_pack else placeholder


def parameters(header: Run, scope: Scope) -> list[TemplateParameter]:
    key = ("template parameters", header.start, header.end)
    if key not in header.stream.parsed:
        header.stream.parsed[key] = _read_parameters(header, scope)
    found: list[TemplateParameter] = header.stream.parsed[key]
    return found


def _read_parameters(header: Run, scope: Scope) -> list[TemplateParameter]:
    stream, found = header.stream, list[TemplateParameter]()

    def kind(path: Sequence[str]) -> Kind:
        earlier = next((each for each in found if each.name == path[0]), None)
        if earlier is None:
            return scope.kind(path)
        return Kind.UNKNOWN if len(path) > 1 else Kind.VALUE if earlier.value_type else Kind.TYPE

    for item in header.items():
        start = stream.skip_angles(item.start + 1, item.end) if item.texts[:1] == ["template"] else item.start
        equals = start
        while equals < item.end and stream.texts[equals] != "=":
            equals = stream.skip_angles(equals, item.end) if stream.texts[equals] == "<" else stream.skip(equals)
        head = Run(stream, start, equals)
        default = Run(stream, equals + 1, item.end) if equals < item.end else None
        words = [word for word in head.texts if word != "..."]
        value_type = concept = None
        if words[:1] in (["typename"], ["class"]) and len(words) <= 2:
            name = "".join(words[1:])
        else:
            value_type = parser.parameter(head, kind).type
            name = value_type.declarator.name
            if concept := constraints.concept_of(value_type, scope):
                value_type = None
        is_pack = "..." in head.texts[-2:]
        arity = len(list(Run(stream, item.start + 2, start - 1).items()))
        found.append(TemplateParameter(name or f"#{len(found)}", is_pack, value_type, default, concept, arity))
    return found


def given_by_name(declared: Sequence[TemplateParameter], given: Sequence[Entity]) -> dict[str, Entity]:
    """Matches written arguments to parameters."""
    names: dict[str, Entity] = {}
    for at, parameter in enumerate(declared[: len(given)]):
        if parameter.is_pack:
            names[parameter.name] = Pack(tuple(given[at:]))
            return names
        names[parameter.name] = given[at]
    if len(given) > len(declared):
        raise Unsupported("too many template arguments")
    return names


def bind(declared: Sequence[TemplateParameter], known: dict[str, Entity], outer: Scope) -> Scope:
    """A scope with every parameter bound, from `known` or from its default."""
    scope = outer.child()
    for parameter in declared:
        argument = known.get(parameter.name)
        if argument is None and parameter.is_pack:
            argument = Pack(())
        elif argument is None:
            if parameter.default is None:
                raise Unsupported(f"the template argument '{parameter.name}', which cannot be deduced")
            argument = resolve.argument(parser.expression(parameter.default, scope.kind), scope)
        if parameter.value_type:
            argument = _as_value(argument, _value_type(parameter.value_type, scope))
        elif type(argument) is UnknownType:
            argument = replace(argument, is_type=True)
        elif type(argument) in _VALUES or (
            type(argument) is Pack and not _VALUES.isdisjoint(map(type, argument.items))
        ):
            raise Unsupported(f"a value for the type parameter '{parameter.name}'")
        elif parameter.concept:
            constraints.check_concept(parameter.concept, argument, scope)
        scope.names[parameter.name] = argument
        scope.is_pattern = scope.is_pattern or deduction.is_dependent(argument)
    return scope


def _value_type(written: tree.TypeId, scope: Scope) -> types.Type:
    """The type of a value parameter. In a pack such as `Ts... values`, each value keeps its own."""
    if written.declarator.is_pack and resolve.packs_in(written, scope):
        for inner in resolve.pack_scopes(written, scope):
            resolve.type_id(written, inner)  # it may be an `enable_if` that fails
        return resolve.AUTO
    return resolve.type_id(written, scope)


def _as_value(argument: Entity, type: types.Type) -> Entity:
    if isinstance(argument, Constant):
        if argument.type is type or types.is_unknown(type) or not (scalar := types.scalar_of(type)):
            return Constant(argument.type, argument.value) if argument.is_variable else argument
        value = bool(argument.value) if type.plain == types.BOOL else argument.value
        return Constant(type.plain, scalar.wrap(int(value)) if scalar.is_integer and math.isfinite(value) else value)
    if isinstance(argument, Pack):
        return Pack(tuple(_as_value(each, type) for each in argument.items))
    if isinstance(argument, types.Type) and not types.is_unknown(argument):
        raise Unsupported("a type for a value parameter")
    return argument


def flattened(scope: Scope) -> tuple[Entity, ...]:
    """The arguments that `bind` gave, with packs spread out."""
    found: list[Entity] = []
    for each in scope.names.values():
        found += each.items if type(each) is Pack else (each,)
    return tuple(found)


def spelled(name: str, arguments: Sequence[Entity]) -> str:
    return f"{name}<{', '.join(map(str, arguments))}>"[:400]


def function_value(overloads: Overloads) -> Entity:
    instance = overloading.only_instance(overloads)
    return FunctionValue(instance) if instance else UnknownType(overloads.name)


def instantiate(template: Template, given: tuple[Entity, ...]) -> Entity:
    """The class, type or value that a template gives for the written arguments."""
    if (found := template.instances.get(given)) is not None:
        return found
    with template.scope.unit.nesting:
        declared = primary_parameters(template)
        if _is_open_ended(declared, given):
            is_class = isinstance(template.declarations[0], syntax.RecordDeclaration)
            arguments, found = given, None if is_class else types.UNDEDUCED
        else:
            arguments = flattened(bind(declared, given_by_name(declared, given), template.scope))
        if found is None and (found := template.instances.get(arguments)) is None:
            template.scope.unit.count_instantiation()
            found = template.instances.setdefault(arguments, _create(template, arguments))
        return template.instances.setdefault(given, found)


def _is_open_ended(declared: Sequence[TemplateParameter], given: Sequence[Entity]) -> bool:
    """Whether a pack of unknown length stands for parameters that are no pack, as in `pair<Ts...>`."""
    return any(type(each) is PackExpansion and not its.is_pack for each, its in zip(given, declared, strict=False))


def primary_parameters(template: Template) -> list[TemplateParameter]:
    """The primary template's parameters. Each default may stand on any of its declarations."""
    if template.parameters is None:
        headers = [each.template for each in template.declarations if each.template and not syntax.pattern_of(each)]
        if not headers:
            raise Unsupported(f"the template '{template.name}', which is only specialised here")
        written = (parameters(each, template.scope) for each in headers)
        template.parameters = max(written, key=lambda declared: sum(bool(each.default) for each in declared))
    return template.parameters


def _create(template: Template, arguments: tuple[Entity, ...]) -> Entity:
    primary = template.declarations[0]
    if isinstance(primary, syntax.RecordDeclaration):

        def definition() -> tuple[syntax.RecordDeclaration, Scope]:
            declaration, scope = specializations.choose(template, arguments)
            if not isinstance(declaration, syntax.RecordDeclaration):
                raise Unsupported(f"the template '{template.name}', which is declared as two different things")
            return declaration, scope

        return records.Record(None, definition, template, arguments).type
    is_sequence = template.name == "std::make_integer_sequence"
    if (is_sequence or not isinstance(primary, syntax.AliasDeclaration)) and any(
        map(deduction.is_dependent, arguments)
    ):
        return types.UNDEDUCED
    if is_sequence:
        return _integer_sequence(template, *arguments)
    declaration, scope = specializations.choose(template, arguments)
    if isinstance(declaration, syntax.AliasDeclaration):
        return declare.alias(scope, declaration)
    if isinstance(declaration, syntax.ConceptDeclaration):
        is_open = any(map(types.is_unknown, arguments))
        return Constant(types.BOOL, is_open or constraints.holds(declaration.condition, scope))
    name = template.name.rpartition("::")[2]
    if not isinstance(declaration, syntax.ObjectDeclaration):
        raise Unsupported(f"the template '{template.name}', which is declared as two different things")
    return declare.object_entity(scope, name, declaration) or UnknownType(spelled(name, arguments))


def _integer_sequence(maker: Template, type: Entity, count: Entity) -> Entity:
    """Expands `std::make_integer_sequence`, which by recursion would cost an instantiation for each number."""
    sequence = maker.scope.find_here("integer_sequence")
    if not (isinstance(count, Constant) and isinstance(sequence, Template)):
        return count
    if count.value > limits.INSTANTIATIONS:
        raise OverLimit(f"templates over the limit of {limits.INSTANTIATIONS:,} instantiations")
    return instantiate(sequence, (type, *(Constant(count.type, each) for each in range(int(count.value)))))
