"""Faults where threads wait for others: barriers, warp masks and deadlocks."""

from __future__ import annotations

from collections.abc import Sequence

from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.findings import Severity
from cuda_lint_ir.launch import WARP_SIZE
from cuda_lint_ir.source import user_spans
from cuda_lint_ir.structs import replace
from cuda_lint_simulator.results import Fault, MaskProblem, Party, Standing

from ..records import Choice, Role
from .words import Names, Wording, counted

_MOST_PARTIES = 5  # that one finding points at; the report has a colour for six roles
_MOVE_BARRIER = "move the barrier to where every thread reaches it, and keep only the work under the condition"
_VERBS = {
    Standing.WAITING: "wait here",
    Standing.SPINNING: "spin here",
    Standing.RUNNING: "stand still until the rest of the warp comes",
    Standing.RETURNED: "return here",
    Standing.ENDED: "run to the end of the kernel",
}


def _role(party: Party, names: Names, verb: str = "", with_block: bool = False) -> Role:
    label = names.threads(party.ranks, verb or _VERBS[party.standing])
    site = () if party.standing is Standing.ENDED else party.site
    label = f"in {names.block(party.block)}, {label}" if with_block else label
    return Role(label, site, party.block, party.ranks, party.standing is not Standing.RETURNED)


def _elsewhere(party: Party, here: Party) -> str:
    """Completes `thread 3 waits`."""
    if not party.site:
        return "elsewhere"
    mine, theirs = user_spans(here.site), user_spans(party.site)
    if mine[-1] != theirs[-1]:
        return f"on line {theirs[-1].line}"
    return "at it on another trip of a loop" if mine == theirs else "at it in another call"


def _sides(fault: Fault, names: Names) -> tuple[Party, list[Party]]:
    """The threads that wait, and those that they wait for, the likeliest cause first."""
    waiter, mask = names.rank(fault.threads[0]), fault.mask
    here = next((each for each in fault.parties if waiter in each.ranks), fault.parties[0])
    named = (
        replace(each, ranks=tuple(rank for rank in each.ranks if mask is None or mask >> rank % WARP_SIZE & 1))
        for each in fault.parties
        if each is not here
    )
    return here, sorted((each for each in named if each.ranks), key=lambda each: list(Standing).index(each.standing))


def missing_arrival(fault: Fault, names: Names, choice: Choice, hangs: bool) -> Wording:
    if fault.blocks_waiting:
        return _grid_sync(fault, names, choice)
    here, absent = _sides(fault, names)
    waits = names.threads(here.ranks, f"wait at this {'barrier' if fault.mask is None else 'tile sync'}")
    waits = names.within(here.block) + waits
    roles = [_role(here, names)._replace(is_context=False)]
    roles += (_role(each, names, _instead(each, here)) for each in absent[:_MOST_PARTIES])
    if hangs or not absent:
        message = f"{waits} for arrivals that never come: the block hangs"
        return Wording("divergent-barrier", message, roles, "make the barrier's count match the threads that arrive")
    other = absent[0]
    if other.standing is Standing.RETURNED:
        message = f"{waits}, but {names.threads(other.ranks, 'return before it')}"
        help = "keep those threads running, and guard their loads and stores instead of returning"
        return Wording("barrier-after-exit", message, roles, help, Severity.WARNING)
    if other.standing is Standing.ENDED:
        skip = names.threads(other.ranks, "skip")
        message = f"{waits}, which {skip}: that is undefined, and works only while no other barrier follows"
        return Wording("divergent-barrier", message, roles, _MOVE_BARRIER, Severity.WARNING)
    others = names.threads(other.ranks, f"wait {_elsewhere(other, here)}")
    message = f"{waits} while {others}: the block may hang, or go on out of step"
    return Wording("divergent-barrier", message, roles, _MOVE_BARRIER)


def _instead(party: Party, here: Party) -> str:
    if party.standing is not Standing.WAITING:
        return ""
    return "wait here on another trip" if party.site == here.site else "wait here instead"


def _grid_sync(fault: Fault, names: Names, choice: Choice) -> Wording:
    here = fault.parties[0]
    waits = f"{names.block(here.block)} waits at this grid sync"
    roles = [_role(here, names, with_block=True)._replace(is_context=False)]
    if fault.blocks_not_started and not choice.witness:
        help = "launch no more blocks than fit at once, and let each loop over its share of the work"
        return Wording(FaultKind.DEADLOCK.value, f"{waits} {_for_unstarted(fault, choice)}", roles, help)
    if fault.blocks_finished:
        message = f"{waits}, which {counted(fault.blocks_finished, 'block')} ended without reaching: the grid hangs"
    else:
        others = [each for each in fault.parties if each.standing is Standing.WAITING and each.site != here.site]
        roles += (_role(each, names, with_block=True) for each in others[:1])
        message = f"{waits} while other blocks wait at another, or on another trip of a loop: the grid may hang"
    return Wording("divergent-barrier", message, roles, "make every block run the same grid syncs, equally often")


def _for_unstarted(fault: Fault, choice: Choice) -> str:
    return (
        f"for {counted(fault.blocks_not_started, 'block')} that can never start: only {fault.blocks_waiting:,} fit on "
        f"{choice.device.name} at once, and they all wait"
    )


def endless_wait(fault: Fault, names: Names, choice: Choice) -> Wording:
    block = fault.threads[0].block if fault.actors else fault.parties[0].block
    parties = [each for each in fault.parties if each.block == block] or list(fault.parties)
    parties.sort(key=lambda each: (each.standing is not Standing.SPINNING, each.standing is not Standing.WAITING))
    roles = [_role(each, names) for each in parties[:_MOST_PARTIES]]
    if not (fault.actors and fault.place):
        message = f"{names.block(block)} repeats the same steps for ever, and no thread can change that"
        return Wording(fault.kind.value, message, roles)
    actor = fault.actors[0]
    is_listed = parties[0].standing is Standing.SPINNING and parties[0].block == block
    ranks = parties[0].ranks if is_listed else (names.rank(actor.thread),)
    roles[:is_listed] = [Role(names.threads(ranks, f"spin on {fault.place.element} here"), actor.site, block, ranks)]
    spins = f"{names.block(block)} spins on {fault.place.element}"
    if fault.kind is FaultKind.CROSS_BLOCK_WAIT:
        help = "split the kernel in two, or launch no more blocks than fit, cooperatively and with a grid sync"
        if choice.witness:
            message = f"{spins} for as long as no other block runs, and nothing promises that one does"
            return Wording(fault.kind.value, message, roles, help)
        return Wording(fault.kind.value, f"{spins}, waiting {_for_unstarted(fault, choice)}", roles, help)
    spin = names.within(block) + names.threads(ranks, f"spin on {fault.place.element}")
    reason, help = _why_unchanged(parties, names, choice)
    return Wording(fault.kind.value, f"{spin} for ever: {reason}", roles, help)


def _why_unchanged(parties: Sequence[Party], names: Names, choice: Choice) -> tuple[str, str]:
    held = next((each for each in parties if each.standing is Standing.RUNNING), None)
    if held and not choice.device.independent_scheduling:
        stuck = names.threads(held.ranks, "stand still")
        help = "do the guarded work inside the loop, so that no lane has to leave it first"
        return f"a warp runs in lockstep on {choice.device.name}, so {stuck} meanwhile", help
    if waiting := next((each for each in parties if each.standing is Standing.WAITING), None):
        line = user_spans(waiting.site)[-1].line
        others = names.threads(waiting.ranks, f"wait on line {line} for the spinning to end")
        return f"{others}, and no other thread will change it", "set it before any barrier that the spinner must reach"
    return "every other thread has ended or spins too", "make sure that some thread sets it, on every path"


def warp_mask(fault: Fault, names: Names) -> Wording:
    caller, rule = fault.actors[0], fault.kind.value
    within, rank = names.within(caller.thread.block), names.rank(caller.thread)
    who, mask = names.thread(caller.thread), f"{fault.mask or 0:#010x}"
    calls = names.role(caller, f"calls with the mask {mask}")
    if fault.mask_problem is MaskProblem.BAD_SOURCE_LANE:
        source = fault.source_lane or 0
        roles = [
            names.role(caller, f"shuffles from lane {source}"),
            names.role(fault.actors[1], "uses the result here")._replace(is_context=True),
        ]
        message = f"{within}{who} shuffles from lane {source}, which takes no part, and the undefined result is used"
        return Wording(rule, message, roles, "read only from lanes that are in the mask and make the call")
    if fault.mask_problem is MaskProblem.CALLER_NOT_IN_MASK:
        message = f"{within}{who} makes this call, but the mask {mask} leaves out its lane, {rank % WARP_SIZE}"
        return Wording(rule, message, [calls], "name every lane that makes the call in its mask")
    if fault.mask_problem is MaskProblem.MASKS_DIFFER:
        other = fault.actors[1]
        message = f"{within}{who} passes the mask {mask}, but {names.thread(other.thread)}, which is in it, does not"
        roles = [calls, names.role(other, "passes another mask")]
        return Wording(rule, message, roles, "pass the same mask in every lane that it names")
    here, absent = _sides(fault, names)
    roles = [_role(here, names, f"call with the mask {mask}")._replace(is_context=False)]
    roles += (_role(each, names, _instead(each, here)) for each in absent[:_MOST_PARTIES])
    missing = names.threads(absent[0].ranks, "skip") if absent else "some skip"
    message = f"{within}this call waits for every lane in the mask {mask}, but {missing} it: the warp may hang"
    help = "compute the mask with __ballot_sync before the threads part, or let every lane make the call"
    return Wording(rule, message, roles, help)
