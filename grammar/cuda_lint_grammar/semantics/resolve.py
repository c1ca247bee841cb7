"""Gives written names, types and template arguments their meaning in a scope."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.structs import replace

from ..errors import UnknownLength, Unsupported, excerpt
from ..guesses import members, misfits
from ..guesses.misfits import Need
from ..syntax import keywords, mentions, parser, tree
from ..syntax.declarations import CONVERSION
from . import declare, deduction, evaluation, templates, types
from .entities import Constant, Entity, FunctionValue, Namespace, Overloads, Pack, Static, Template
from .types import (
    UNDEDUCED,
    Array,
    Class,
    Enumeration,
    PackExpansion,
    Placeholder,
    Pointer,
    Reference,
    Signature,
    Type,
    UnknownType,
)

if TYPE_CHECKING:
    from .scopes import Scope

AUTO, DECLTYPE_AUTO = Placeholder("auto"), Placeholder("decltype(auto)")
# Many libraries define these, and all in the same way.
_SIZED_TYPES = {
    each.dtype: types.OF_SCALAR[each] for each in Scalar if each.is_integer or each in (Scalar.F32, Scalar.F64)
}


def name(written: tree.Name, scope: Scope, within: Scope | None = None) -> Entity:
    """Looks a written name up.

    An undeclared name is an `UnknownType`. `within` is the class to look in first, after a `.`.
    """
    found: Entity | None = None
    first = written.segments[0]
    if len(written.segments) == 1 and first.arguments is None and not (within or first.decltype or written.is_rooted):
        found = scope.find(first.identifier)
        return _undeclared(written, None, scope) if found is None else found
    for at, segment in enumerate(written.segments):
        owner = found
        if segment.decltype:
            if isinstance(segment.decltype, tree.TypeId):  # `decltype(auto)`, or GNU's `typeof(int)`
                return type_id(segment.decltype, scope, DECLTYPE_AUTO)
            if _is_undecided(segment.decltype, scope):
                return UNDEDUCED
            found = evaluation.declared_type(segment.decltype, scope)
        elif at:
            assert found is not None
            if deduction.is_dependent(found):
                return UNDEDUCED
            if isinstance(found, UnknownType) or (isinstance(found, types.Arithmetic) and scope.is_in_function):
                misfits.note(scope, found, Need.CLASS, segment.identifier)
            found = _member(found, segment.identifier, written)
        elif within and (found := within.find_here(segment.identifier)):
            pass
        elif written.is_rooted:
            found = (scope.unit.prelude if written.span.source.is_library else scope.unit.root).find(segment.identifier)
        else:
            found = (scope.find_qualifier if len(written.segments) > 1 else scope.find)(segment.identifier)
        if found is None:
            return _undeclared(written, owner, scope)
        if segment.arguments is not None:
            found = _specialize(found, arguments(segment.arguments, scope), written)
    assert found is not None
    return found


def _undeclared(written: tree.Name, owner: Entity | None, scope: Scope) -> Entity:
    if sized := _SIZED_TYPES.get(written.segments[-1].identifier):
        return sized
    if isinstance(owner, Namespace):  # by its full name, which tells the library that it is from
        skipped = next((at for at, each in enumerate(written.segments) if each.identifier == owner.scope.name), 0)
        return UnknownType(owner.scope.prefix + "::".join(each.identifier for each in written.segments[skipped + 1 :]))
    if len(written.segments) == 1 and written.segments[0].arguments is None and not written.span.source.is_library:
        value = scope.unit.missing_macros.value(written.text)
        if value is not None:
            return Constant(types.INT, value)
    if isinstance(owner, UnknownType):
        return UnknownType(written.text, owner.reason, types.origin_of(owner), is_unsupplied=owner.is_unsupplied)
    return UnknownType(written.text)


def _member(owner: Entity | None, identifier: str, written: tree.Name) -> Entity | None:
    if isinstance(owner, Namespace):
        return owner.scope.find_here(identifier)
    if isinstance(owner, Enumeration):
        return owner.info.enumerator(identifier)
    if isinstance(owner, (UnknownType, Template)):
        return None
    if isinstance(owner, Class):
        found = owner.record.scope.find_here(identifier)
        # The prelude leaves members out, but a trait's missing `type` is meant to fail.
        is_meant = identifier in ("type", "value") or written.span.source.is_library
        if found is not None or (owner.record.has_unknown_base if is_meant else owner.record.is_open):
            return found
    raise Unsupported(f"the member '{written.text}', which was not found", written.span)


def _specialize(found: Entity, given: tuple[Entity, ...], written: tree.Name) -> Entity:
    if isinstance(found, Overloads):
        if any(map(deduction.is_dependent, given)):
            return UNDEDUCED
        return replace(found, arguments=given)
    if isinstance(found, Class) and found.record.template:
        found = found.record.template  # a class's own name, inside it
    if isinstance(found, Template):
        return templates.instantiate(found, given)
    if isinstance(found, Placeholder):
        return found if found is UNDEDUCED else replace(found, arguments=given)
    return found if isinstance(found, UnknownType) else UnknownType(written.text)


def entity(written: tree.Expression, scope: Scope) -> Entity:
    """A template argument: a type, a template or a constant. What is not known is an `UnknownType`."""
    if isinstance(written, tree.TypeId):
        return type_id(written, scope)
    if isinstance(written, tree.Name):
        found = name(written, scope)
        found = members.as_value(found, written, scope) if type(found) is UnknownType else found
        if isinstance(found, (Type, Constant, FunctionValue, Template, Namespace, Overloads, Pack)):
            return found
        if isinstance(found, Static) and isinstance(found.type, Class) and not found.type.record.methods(CONVERSION):
            return found
    if _is_undecided(written, scope):
        return UNDEDUCED
    if value := evaluation.constant(written, scope):
        return value
    text = excerpt(written.span)
    return UnknownType(text, f"the value of {text}, which could not be worked out")


def argument(written: tree.Expression, scope: Scope) -> Entity:
    found = entity(written, scope)
    return templates.function_value(found) if isinstance(found, Overloads) else found


def arguments(written: Iterable[tree.Expression], scope: Scope) -> tuple[Entity, ...]:
    found = []
    for item, inner in expanded(written, scope):
        each = argument(item, inner)
        found.append(PackExpansion(each) if inner is not scope and inner.is_open_expansion else each)
    return tuple(found)


def expanded(items: Iterable[tree.Expression], scope: Scope) -> Iterator[tuple[tree.Expression, Scope]]:
    """The items of a list, with each `pattern...` repeated in a scope for each element of its packs."""
    for item in items:
        if type(item) is tree.Expansion:
            yield from ((item.pattern, inner) for inner in pack_scopes(item.pattern, scope))
        elif type(item) is tree.TypeId and item.declarator.is_pack:
            yield from ((item, inner) for inner in pack_scopes(item, scope))
        else:
            yield item, scope


def pack_scopes(pattern: tree.Node, scope: Scope) -> list[Scope]:
    """A scope for each element of the packs that a pattern names, in which their names stand for that element."""
    packs = packs_in(pattern, scope)
    if not packs:
        return [scope]
    found = []
    for row in zip(*(pack.items for pack in packs.values()), strict=False):
        found.append(inner := scope.child())
        inner.packs = packs
        for identifier, item in zip(packs, row, strict=True):
            inner.names[identifier] = item.pattern if type(item) is PackExpansion else item
            inner.is_open_expansion |= type(item) is PackExpansion
    return found


def packs_in(pattern: tree.Node, scope: Scope) -> dict[str, Pack]:
    found = {}
    for identifier in _identifiers(pattern, scope).unexpanded:
        if pack := pack_named(identifier, scope):
            found[identifier] = pack
    return found


def pack_named(identifier: str, scope: Scope | None) -> Pack | None:
    """The whole pack of that name, even inside an expansion that has bound the name to one element."""
    while scope and identifier not in scope.names:
        scope = scope.parent
    found = scope and (scope.packs.get(identifier) or scope.names[identifier])
    return found if type(found) is Pack else None


def _is_undecided(written: tree.Expression, scope: Scope) -> bool:
    found = (_bound(each, scope) for each in _identifiers(written, scope).all) if scope.is_pattern else ()
    return any(each is not None and deduction.is_dependent(each) for each in found)


def _identifiers(node: tree.Node, scope: Scope) -> mentions.Identifiers:
    known = scope.unit.identifiers
    return known.get(node) or known.setdefault(node, mentions.identifiers(node))


def _bound(identifier: str, scope: Scope | None) -> Entity | None:
    while scope and identifier not in scope.names:
        scope = scope.parent
    return scope.names[identifier] if scope else None


def as_type(written: tree.Expression, scope: Scope) -> Type:
    found = entity(written, scope)
    if not isinstance(found, Type):
        raise Unsupported(f"'{excerpt(written.span)}' in place of a type", written.span)
    return found


def one_word_type(word: str, scope: Scope) -> Type | None:
    found = types.builtin_type((word,)) if word in keywords.BUILTIN_TYPES else scope.find(word)
    return found if isinstance(found, Type) else None


def type_id(written: tree.TypeId, scope: Scope, auto: Type = AUTO) -> Type:
    return derive(specified(written.specifiers, scope, auto), written.declarator, scope)


def specified(specifiers: tree.Specifiers, scope: Scope, auto: Type = AUTO) -> Type:
    words, named = specifiers.words, specifiers.named
    base: Entity
    if named is None and "__int128" in words:
        base = scope.unit.prelude.find_here("__uint128_t" if "unsigned" in words else "__int128_t") or types.LONG
        assert isinstance(base, Type)
    elif named is None:
        base = auto if "auto" in words else types.builtin_type(words)
    elif isinstance(named, tree.Name):
        base = name(named, scope)
        if type(base) is UnknownType:
            base = members.as_type(base, named, scope)
        elif isinstance(base, Template):
            base = Placeholder(base.name, template=base)
        elif not isinstance(base, Type):
            base = UnknownType(named.text)
    else:
        base = declare.defined_type(scope, named)
    return base.qualified(_qualifiers(words)) if words else base


@cache
def _qualifiers(words: tuple[str, ...]) -> int:
    return types.CONST * ("const" in words) | types.VOLATILE * ("volatile" in words)


def derive(type: Type, declarator: tree.Declarator, scope: Scope) -> Type:
    for derivation in declarator.derivations:
        if isinstance(derivation, tree.ArrayOf):
            type = Array(type, _length(derivation.length, scope))
        elif isinstance(derivation, tree.FunctionOf):
            items = (item for item in derivation.parameters.items() if item.texts not in (["void"], ["..."]))
            written = [parser.parameter(item, scope.kind).type for item in items]
            given = arguments(written, scope)
            type = Signature(type, tuple(types.decayed(each) for each in given if isinstance(each, Type)))
        elif derivation.owner:
            owner = as_type(parser.expression(derivation.owner, scope.kind), scope)
            type = member_pointer(owner, type, scope).qualified(_qualifiers(derivation.qualifiers))
        elif derivation.symbol == "*":
            type = Pointer(types.dereferenced(type), cv=_qualifiers(derivation.qualifiers))
        elif isinstance(type, types.Void):
            raise Unsupported("a reference to void")
        elif isinstance(type, Reference):
            type = Reference(type.to, type.is_rvalue and derivation.symbol == "&&")
        else:
            type = Reference(type, derivation.symbol == "&&")
    return type


def member_pointer(owner: Type, member: Type, scope: Scope) -> Type:
    """The type `member owner::*`."""
    template = scope.unit.prelude.find_here("__cl_member")
    assert isinstance(template, Template)
    found = templates.instantiate(template, (owner.plain, member))
    assert isinstance(found, Type)
    return found


def derive_loosely(type: Type, declarator: tree.Declarator, scope: Scope) -> Type:
    """Applies a declarator to a type. An array whose size is not known gets none."""
    try:
        return derive(type, declarator, scope)
    except UnknownLength as error:
        if not isinstance(declarator.derivations[-1], tree.ArrayOf):
            return UnknownType(declarator.name, error.what)
        element = derive_loosely(type, replace(declarator, derivations=declarator.derivations[:-1]), scope)
        is_sized = not (isinstance(element, Array) and element.length is None)
        return Array(element, None) if is_sized else UnknownType(declarator.name, error.what)


def _length(written: tree.Expression | None, scope: Scope) -> int | Placeholder | None:
    if written is None:
        return None
    found = entity(written, scope)
    if isinstance(found, Constant) and found.value >= 0:
        return int(found.value)
    if isinstance(found, Placeholder):
        return found
    if scope.is_pattern:
        return UNDEDUCED
    problem = "which is negative" if isinstance(found, Constant) else "whose value is not known"
    raise UnknownLength(f"the array size '{excerpt(written.span)}', {problem}", written.span)
