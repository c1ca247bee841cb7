"""Decides which accesses the shadow watches, which of them conflict, and which values can be poison."""

from __future__ import annotations

from collections.abc import Sequence

from cuda_lint_ir.faults import Claim, FaultKind
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import Struct

from ..engine import codes
from ..engine.state import Manner
from .program import AccessNote, Bytecode

_RACE_SPACES = {
    FaultKind.SHARED_RACE: codes.SHARED,
    FaultKind.GLOBAL_RACE: codes.GLOBAL,
    FaultKind.ASYNC_RACE: codes.SHARED,
}
_POISON_SPACES = {FaultKind.SHARED_UNINITIALIZED: codes.SHARED, FaultKind.GLOBAL_UNINITIALIZED: codes.GLOBAL}
_ANYWHERE = codes.SHARED | codes.GLOBAL


class _Traits(Struct, frozen=True):
    op: int
    is_volatile: bool
    is_atomic: bool
    polls: bool
    is_signal: bool
    is_async: bool
    scope: int
    is_exchanged: bool
    lingers: bool
    claimed: frozenset[Site]


def choose_checks(bytecode: Bytecode, claims: Sequence[Claim] | None) -> None:
    """Turns on every check, or only what these claims need. Each claimed site then has a shadow of its own."""
    races = [claim for claim in claims or () if claim.kind in _RACE_SPACES]
    manners: dict[_Traits, Manner] = {}
    for note in bytecode.accesses:
        instruction, site = note.instruction, note.instruction.site
        claimed = _claimed(bytecode, site, races)
        if claims is None or claimed:
            traits = _traits(note, claimed)
            if traits not in manners:
                writes, has_value = traits.op != codes.LOAD, traits.op == codes.STORE
                manners[traits] = Manner(
                    number=len(manners),
                    writes=writes,
                    has_value=has_value,
                    is_volatile=traits.is_volatile,
                    synchronizes=traits.is_volatile or traits.is_atomic,
                    scope=traits.scope,
                    lingers=traits.lingers,
                )
            instruction.access.manner = manners[traits]
        if not note.is_incidental:
            wanted = (space for kind, space in _POISON_SPACES.items() if _is_wanted(bytecode, site, claims, kind))
            instruction.access.poisons = sum(wanted)
    for traits, manner in manners.items():
        manner.rivals = [
            _conflicts(traits, other) & (-1 if claims is None else ~_ANYWHERE | _claimed_spaces(traits, other, races))
            for other in manners
        ]
    for instruction in bytecode.code:
        if instruction.op == codes.SHUFFLE:
            instruction.number = int(_is_wanted(bytecode, instruction.site, claims, FaultKind.WARP_MASK))


def _traits(note: AccessNote, claimed: frozenset[Site]) -> _Traits:
    op, access = note.instruction.op, note.instruction.access
    return _Traits(
        op,
        note.is_volatile,
        note.is_atomic,
        access.polls,
        note.is_signal,
        access.is_async,
        access.scope,
        note.is_exchanged,
        note.lingers,
        claimed,
    )


def _conflicts(one: _Traits, other: _Traits) -> int:
    """The spaces where two such accesses race unless something orders them, with what limits that."""
    if one.op == other.op == codes.LOAD:
        return 0
    if one.is_atomic and other.is_atomic:
        return codes.GLOBAL | codes.ONLY_BEYOND_SCOPE if min(one.scope, other.scope) < codes.DEVICE_SCOPE else 0
    if (one.is_volatile or one.is_atomic) and (other.is_volatile or other.is_atomic):
        # A volatile flag is meant to be written while it is read: that is how it orders other accesses.
        if one.polls or other.polls:
            return 0
        if (one.is_signal or other.is_signal) and not one.op == other.op == codes.STORE:
            return codes.SHARED
    is_exchange = one.is_exchanged and other.is_exchanged and codes.LOAD in (one.op, other.op)
    return _ANYWHERE | codes.UNLESS_EXCHANGED * is_exchange


def _claimed_spaces(one: _Traits, other: _Traits, races: Sequence[Claim]) -> int:
    spaces = 0
    for claim in races:
        first, last = claim.sites[0], claim.sites[-1]
        if (first in one.claimed and last in other.claimed) or (last in one.claimed and first in other.claimed):
            spaces |= _RACE_SPACES[claim.kind]
    return spaces


def _is_wanted(bytecode: Bytecode, number: int, claims: Sequence[Claim] | None, kind: FaultKind) -> bool:
    return claims is None or bool(_claimed(bytecode, number, [claim for claim in claims if claim.kind is kind]))


def _claimed(bytecode: Bytecode, number: int, claims: Sequence[Claim]) -> frozenset[Site]:
    """The claimed sites that an instruction may be at. Its callers are not known yet if it is not inlined."""
    own = bytecode.sites[number]
    start = 0 if number < bytecode.kernel_site_count else -len(own)
    return frozenset(site for claim in claims for site in claim.sites if site[start:] == own)
