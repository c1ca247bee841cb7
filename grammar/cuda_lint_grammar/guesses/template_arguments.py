"""Plausible arguments for a template that nothing in sight instantiates. Each guess is named as an assumption."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ..errors import Unsupported
from ..semantics import resolve, templates, types
from ..semantics.entities import Constant, Entity, Template
from ..semantics.types import Enumeration, Type, UnknownType
from .names import Spelling, template_values

if TYPE_CHECKING:
    from ..semantics.functions import Instance, Overload
    from ..semantics.scopes import Scope
    from ..semantics.templates import TemplateParameter

VARIANTS = 3


def complete(overload: Overload, known: dict[str, Entity], variant: int = 0) -> Instance:
    """The instance for the known arguments, with a guess for each that is missing or unknown."""
    chosen = dict(known)
    scope = overload.scope.child(chosen)
    guesses, is_guessed = [], False
    for parameter in overload.template_parameters:
        given = known.get(parameter.name)
        if isinstance(given, UnknownType) or (given is None and not parameter.default and not parameter.is_pack):
            chosen[parameter.name] = guess = _guess(parameter, overload, scope, variant)
            if not isinstance(guess, UnknownType):
                guesses.append(f"the template argument {parameter.name} is {guess}")
            is_guessed |= isinstance(guess, Constant) and guess.type != types.BOOL
    is_new = len(overload.instances)
    instance = overload.instance(chosen)
    if len(overload.instances) > is_new:
        instance.guesses, instance.is_guessed = guesses, is_guessed
    return instance


def variants(overload: Overload, count: int) -> list[Instance]:
    """Up to `count` instances. A guess that the declaration itself refuses is passed over."""
    found, refusal = [], None
    for variant in range(VARIANTS if overload.template_parameters else 1):
        try:
            found.append(complete(overload, {}, variant))
        except Unsupported as error:
            refusal = error
    if refusal and not found:
        raise refusal
    return found[:count]


def class_instance(template: Template) -> Entity:
    """For a launch in a method of a class template."""
    declared = [each for each in templates.primary_parameters(template) if not each.default and not each.is_pack]
    return templates.instantiate(template, tuple(_not_given(each.name) for each in declared))


def _not_given(name: str) -> UnknownType:
    return UnknownType(name, f"the template argument {name}, which no code in sight supplies")


def _guess(parameter: TemplateParameter, overload: Overload, scope: Scope, variant: int) -> Entity:
    if parameter.value_type is None:
        return _guess_type(parameter.name, overload)
    type = resolve.type_id(parameter.value_type, scope).plain
    if type == types.BOOL:
        return Constant(type, variant != 1)
    if isinstance(type, Enumeration):
        names = list(type.info.declaration.enumerators)
        return (type.info.enumerator(names[variant % len(names)]) if names else None) or _not_given(parameter.name)
    if not isinstance(type, types.Arithmetic):
        return _not_given(parameter.name)
    return Constant(type, template_values(parameter.name)[variant])


def _guess_type(name: str, overload: Overload) -> Type:
    """A number, unless the code asks for a type or treats it as a class."""
    if name.islower() and isinstance(namesake := overload.scope.unit.prelude.find_here(name), Type):
        return namesake  # as in `template <class half, class half2>`
    texts = overload.declaration.extent.texts
    asserted = re.search(rf"static_assert \( (?:std :: )?is_same(?:_v)? < {re.escape(name)} , (\w+) >", " ".join(texts))
    if asserted and (wanted := resolve.one_word_type(asserted[1], overload.scope)):
        return wanted
    uses = [at for at, text in enumerate(texts[:-2]) if text == name]
    objects = {texts[at + 1] if texts[at + 1] != "&" else texts[at + 2] for at in uses}
    has_members = any(
        text in objects and texts[at + 1] in (".", "(") for at, text in enumerate(texts[:-1]) if text.isidentifier()
    )
    if has_members or any(texts[at + 1] == "::" for at in uses):
        return _not_given(name)
    return types.INT if Spelling.INTEGER_TYPE.matches(name) else types.FLOAT
