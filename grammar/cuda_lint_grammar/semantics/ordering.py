"""Orders two functions whose conversions are equally good, by the standard's partial ordering of templates."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import OverLimit, Unsupported
from . import deduction, types
from .types import PackExpansion, Reference, Type

if TYPE_CHECKING:
    from .functions import Overload


def compare(one: Overload, other: Overload, count: int) -> int:
    """Negative if the first is better for a call with `count` arguments, positive if the second is, else zero."""
    own, theirs = bool(one.template_parameters), bool(other.template_parameters)
    if not (own and theirs):
        is_replaced = any(each.is_library for each in (one, other)) and not (
            one.declaration.body and other.declaration.body
        )
        return 0 if is_replaced else own - theirs  # a model stands in for the function that a prototype declares
    known = one.scope.unit.orderings
    if (one, other, count) not in known:
        known[one, other, count] = _by_patterns(one, other, count) or _constraints(other) - _constraints(one)
    return known[one, other, count]


def _constraints(overload: Overload) -> int:
    return len(overload.declaration.constraints) + sum(bool(each.concept) for each in overload.template_parameters)


def _by_patterns(one: Overload, other: Overload, count: int) -> int:
    try:
        own, theirs = _patterns(one, other, count), _patterns(other, one, count)
    except OverLimit:
        raise
    except Unsupported:
        return 0
    fits_theirs, fits_own = _covers(theirs, own), _covers(own, theirs)
    if fits_theirs != fits_own:
        return -1 if fits_theirs else 1
    if not fits_own:
        return 0
    by_references = sum(_by_reference(*pair) for pair in zip(own, theirs, strict=False))
    return by_references or one.is_open_ended - other.is_open_ended


def _patterns(overload: Overload, rival: Overload, count: int) -> list[Type]:
    """The parameters that the call gives arguments for. An operator's first one is left out against a method's."""
    found = [each.type for each in overload.patterns({})]
    is_free_operator = rival.has_this and overload.record is not rival.record and not overload.has_this
    return found[is_free_operator : count + is_free_operator]


def _covers(general: Sequence[Type], special: Sequence[Type]) -> bool:
    """Whether the first list's placeholders can be deduced from the second list."""
    return deduction.Matcher().match_all([_bare(each) for each in general], [_bare(each) for each in special])


def _bare(type: Type) -> Type:
    if isinstance(type, PackExpansion) and isinstance(type.pattern, Type):
        return PackExpansion(_bare(type.pattern))
    return types.dereferenced(type).plain


def _by_reference(own: Type, theirs: Type) -> int:
    """Of two references to the same pattern, an lvalue one is more specialised, and then a more qualified one."""
    if isinstance(own, PackExpansion) and isinstance(theirs, PackExpansion):
        assert isinstance(own.pattern, Type) and isinstance(theirs.pattern, Type)
        own, theirs = own.pattern, theirs.pattern
    if not (isinstance(own, Reference) and isinstance(theirs, Reference)):
        return 0
    return own.is_rvalue - theirs.is_rvalue or theirs.to.cv.bit_count() - own.to.cv.bit_count()
