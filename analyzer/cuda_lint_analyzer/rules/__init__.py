"""The rules. Each module here is one, with its explanation and its examples."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .rule import Rule

_SHARED_MODULES = ("races", "rule")


def names() -> list[str]:
    """The rules' names, which are their modules'. It imports none of them, as that would load NumPy."""
    return [each.name.replace("_", "-") for each in iter_modules(__path__) if each.name not in _SHARED_MODULES]


@cache
def all_rules() -> dict[str, Rule]:
    return {name: import_module(f"{__name__}.{name.replace('-', '_')}").RULE for name in names()}
