"""Signs that a guessed template argument is of the wrong kind, which lowering notes and the guessing then mends."""

from __future__ import annotations

from enum import Enum, auto
from typing import TYPE_CHECKING

from cuda_lint_ir.structs import Struct

if TYPE_CHECKING:
    from ..semantics.scopes import Scope
    from ..semantics.types import Type


class Need(Enum):
    INTEGER = auto()
    POINTER = auto()
    CLASS = auto()
    CALLABLE = auto()
    OTHER = auto()  # a statement was lost, and no type is known to be at fault


class Misfit(Struct, frozen=True):
    found: Type
    need: Need
    member: str = ""  # that the class has to have


def note(scope: Scope, found: Type, need: Need, member: str = "") -> None:
    """Records that the function which is being lowered uses a type as what it is not."""
    for instance in scope.unit.being_lowered[-1:]:
        if instance.rests_on_guess:
            instance.misfits.append(Misfit(found.plain, need, member))
