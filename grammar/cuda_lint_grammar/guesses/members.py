"""Guesses the numbers and number types in a template argument that nothing supplies, such as `Ref::size_type`."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from ..semantics import types
from ..semantics.entities import Constant, Entity
from ..semantics.types import Type, UnknownType
from ..syntax import tree
from .names import Spelling, template_values

if TYPE_CHECKING:
    from ..semantics.scopes import Scope

_Guess = TypeVar("_Guess", Type, Constant)


def as_type(unknown: UnknownType, written: tree.Name, scope: Scope) -> Type:
    name = _member(unknown, written)
    if Spelling.NUMBER_MEMBER.matches(name):
        return _assumed(types.INT if Spelling.INTEGER_TYPE.matches(name) else types.FLOAT, written, scope)
    return unknown


def as_value(unknown: UnknownType, written: tree.Name, scope: Scope) -> Entity:
    name = _member(unknown, written)
    if name and Spelling.FLAG_MEMBER.matches(name):
        return _assumed(Constant(types.BOOL, True), written, scope)
    if name and (Spelling.SIZE_MACRO.matches(name.upper()) and not Spelling.NUMBER_MEMBER.matches(name)):
        return _assumed(Constant(types.INT, template_values(name)[0]), written, scope)
    return unknown


def _member(unknown: UnknownType, written: tree.Name) -> str:
    return written.segments[-1].identifier if unknown.is_unsupplied and len(written.segments) > 1 else ""


def _assumed(guess: _Guess, written: tree.Name, scope: Scope) -> _Guess:
    """The functions that are being lowered all rest on it, since a class that they share may keep it."""
    for instance in scope.unit.being_lowered:
        if instance.rests_on_guess:
            instance.assume(f"{written.text} is {guess}")
            instance.own_function.is_guessed |= isinstance(guess, Constant)
    return guess
