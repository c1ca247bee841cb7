"""Decides whether an access goes against a belief about where its array ends."""

from __future__ import annotations

from collections.abc import Sequence

from ..lanes.records import Mode
from ..launches.coverings import Covering
from ..terms import algebra
from ..terms.term import DATA, INDEX, THREAD, TRIP, Kind, Term, symbols_of
from ..trace.events import Access, Trace
from .beliefs import Belief, follows_arguments, is_guarded, is_indexed, stride


def contradicts(
    trace: Trace, access: Access, belief: Belief, others: Sequence[Belief], covered: Sequence[Covering]
) -> bool:
    """Whether the belief is about this buffer, and the access is not meant for the threads that are out of range."""
    if is_guarded(access, belief) or not is_indexed(access, belief):
        return False
    if _is_padding(trace, access) or _is_meant_for(access, belief):
        return False
    if belief.test is None:
        return True
    if any(each.subscript is belief.subscript and is_guarded(access, each) for each in others):
        return False  # its array has a bound of its own
    axes = [axis for axis, index in enumerate(trace.block) if index in belief.subscript.symbols]
    in_loop = belief.subscript.origins & TRIP
    if algebra.at_most(belief.subscript, belief.bound) in access.guard and (
        in_loop or (axes and not follows_arguments(trace))
    ):
        return True
    if axes and not (in_loop or trace.site.is_made_up or belief.bound.origins & DATA):
        return any(not symbols_of([trace.site.grid[axis]]).isdisjoint(belief.bound.symbols) for axis in axes)
    is_covered = any(each.axis in axes and each.items is belief.bound for each in covered)
    if access.mode is not Mode.WRITE and (belief.subscript.origins & THREAD or is_covered) and (axes or in_loop):
        return True
    step, alike = stride(access, belief), [each for each in others if each.bound is belief.bound]
    siblings = (each for each in trace.accesses if each.region is access.region)
    return any(is_guarded(other, each) and stride(other, each) == step for other in siblings for each in alike)


def _is_meant_for(access: Access, belief: Belief) -> bool:
    """It is in the arm for the indices from about the bound on."""
    from_bound = algebra.subtract(belief.bound, belief.subscript)
    for each in access.guard:
        side = each.operands[0] if each.kind in (Kind.AT_MOST_ZERO, Kind.IS_ZERO) else None
        if side is not None and isinstance(algebra.subtract(side, from_bound), int):
            return True
        if each.kind is Kind.IS_ZERO and isinstance(algebra.add(each.operands[0], from_bound), int):
            return True
        if each.kind is Kind.NOT and {belief.holds, belief.test} & {*algebra.conjuncts(each.operands[0])}:
            return True
    return False


def _is_padding(trace: Trace, access: Access) -> bool:
    """As in `out[i] = i < n ? in[i] : 0`."""
    value = access.value
    is_choice = isinstance(value, Term) and value.kind is Kind.CHOICE and value.origins & INDEX
    return access.mode is Mode.WRITE and bool(is_choice or value is trace.padding)
