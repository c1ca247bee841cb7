"""Faults of asynchronous copies and products, of barriers with phases, and of clusters."""

from __future__ import annotations

from collections.abc import Iterator

from cuda_lint_ir.findings import Severity
from cuda_lint_ir.source import user_spans
from cuda_lint_simulator.results import Actor, Agent, Barrier, BarrierKind, BarrierName, Fault, Hazard, Party, Standing

from ..records import Role
from .words import Names, Wording, counted

_MOST_OTHERS = 3  # absent parties that one finding points at, so that its excerpt stays short
_AGENTS = {
    Agent.THREAD_COPY: "an asynchronous copy",
    Agent.BULK_COPY: "a bulk copy",
    Agent.ASYNC_STORE: "an asynchronous store",
    Agent.PRODUCT: "a wgmma",
}
_BARRIERS = {
    BarrierKind.CLUSTER: "the cluster's barrier",
    BarrierKind.GRID: "the grid's barrier",
    BarrierKind.WARPGROUP: "the commit of their warpgroup",
}
_ABSENCES = {Standing.RETURNED: "return", Standing.ENDED: "run to the end of the kernel"}


def barrier_title(name: BarrierName) -> str:
    if name.kind is BarrierKind.NAMED:
        return f"named barrier {name.number}"
    return f"the mbarrier {name.place.element}" if name.place else _BARRIERS[name.kind]


def _who(actor: Actor, names: Names, with_block: bool) -> str:
    thread = names.thread(actor.thread, with_block)
    return thread if actor.agent is Agent.THREAD else f"{_AGENTS[actor.agent]} of {thread}"


def _access_role(actor: Actor, names: Names, with_block: bool) -> Role:
    label = f"{_who(actor, names, with_block)} {'writes' if actor.writes else 'reads'} here"
    return names.role(actor, "")._replace(label=label)


def async_race(fault: Fault, names: Names) -> Wording:
    assert fault.place
    rule, later, element = fault.kind.value, fault.actors[-1], fault.place.element
    within = names.within(later.thread.block)
    if fault.hazard is Hazard.NO_PRODUCT_FENCE:
        message = f"{within}this wgmma uses {element}, which was written since the last wgmma.fence"
        help = "run wgmma.fence between writing its registers and starting it"
        return Wording(rule, message, [names.role(later, "starts it here")], help, Severity.WARNING)
    earlier = fault.actors[0]
    is_across = earlier.thread.block != later.thread.block
    roles = [_access_role(each, names, is_across) for each in (later, earlier)]
    does = f"{'' if is_across else within}{_who(later, names, is_across)} {'writes' if later.writes else 'reads'}"
    other = _who(earlier, names, is_across)
    if fault.hazard is Hazard.NO_PROXY_FENCE:
        message = (
            f"{does} {element}, which {other} {'wrote' if earlier.writes else 'read'}, with no proxy fence between"
        )
        help = "after those accesses, and before the barrier that follows them, run fence.proxy.async"
        return Wording(rule, message, roles, help, Severity.WARNING if later.writes else Severity.ERROR)
    message = f"{does} {element} while {other} may still be {'writing' if earlier.writes else 'reading'} it"
    return Wording(rule, message, roles, _race_help(later if earlier.agent is Agent.THREAD else earlier))


def _race_help(transfer: Actor) -> str:
    if transfer.agent is Agent.PRODUCT and transfer.writes:
        return "run wgmma.commit_group and wgmma.wait_group before anything else touches the sums"
    if transfer.agent is Agent.THREAD_COPY:
        return "commit the copy, and wait for its group or its barrier, before its target is used"
    if transfer.writes:
        return "start the copy only after its target's last use, and wait for its phase or group before the next"
    wait = "wgmma.wait_group" if transfer.agent is Agent.PRODUCT else "cp.async.bulk.wait_group.read"
    return f"finish the writes before it starts, and run {wait} and then a barrier before the next ones"


def cluster_lifetime(fault: Fault, names: Names) -> Wording:
    assert fault.place
    rule, actor = fault.kind.value, fault.actors[0]
    roles = [_access_role(actor, names, True)]
    does = f"{_who(actor, names, True)} {'writes' if actor.writes else 'reads'} {fault.place.element} of"
    if fault.hazard is Hazard.NO_SUCH_BLOCK:
        size = counted(names.launch.cluster.volume if names.launch.cluster else 1, "block")
        message = f"{does} the block of rank {fault.number}, but the cluster has {size}"
        return Wording(rule, message, roles, "keep the rank below the cluster's size")
    owner = names.block(fault.actors[1].thread.block)
    if fault.hazard is Hazard.NOT_STARTED:
        help = "sync the cluster before the first access to another block's shared memory"
        return Wording(rule, f"{does} {owner}, which may not have started", roles, help)
    help = "sync the cluster after the last access to another block's shared memory, before any block ends"
    return Wording(rule, f"{does} {owner}, which may have exited", roles, help)


def barrier_misuse(fault: Fault, names: Names) -> Wording:
    if fault.hazard is Hazard.NEVER_COMPLETES:
        return _hang(fault, names)
    assert fault.barrier and fault.hazard
    (actor,), barrier = fault.actors, fault.barrier
    title, expected = barrier_title(barrier.name), counted(barrier.expected, "arrival")
    limits = "a multiple of 32" if barrier.name.kind is BarrierKind.NAMED else "from 1 to 1,048,575"
    does, help = {
        Hazard.NOT_INITIALIZED: (f"uses {title}, which is not initialised yet", "initialise it, and then sync"),
        Hazard.UNORDERED_INIT: (
            f"uses {title} with nothing to order that after its initialisation",
            "put __syncthreads() after the initialisation, or a sync of the cluster if other blocks use it",
        ),
        Hazard.BAD_COUNT: (f"gives {title} the count {fault.number:,}, which must be {limits}", f"make it {limits}"),
        Hazard.COUNTS_DIFFER: (
            f"gives {title} the count {fault.number:,}, while others have come with {barrier.expected:,}",
            "pass the number of all the threads that arrive or wait, in each of them",
        ),
        Hazard.TOO_MANY_ARRIVALS: (
            f"arrives at {title} beyond the {expected} that a phase takes",
            "initialise it with the number of arrivals in one phase",
        ),
        Hazard.EARLY_ARRIVAL: (
            f"arrives at {title} for phase {barrier.phase}, though the phase before may not have ended",
            f"check that a phase has exactly {expected}, and that nobody arrives again before it is over",
        ),
        Hazard.ARRIVES_TWICE: (f"arrives at {title} again before it has waited there", "wait after each arrival"),
        Hazard.WAITS_UNARRIVED: (f"waits at {title} without having arrived", "arrive before each wait"),
    }[fault.hazard]
    message = f"{names.within(actor.thread.block)}{names.thread(actor.thread)} {does}"
    severity = Severity.WARNING if fault.hazard is Hazard.EARLY_ARRIVAL else Severity.ERROR
    roles = [names.role(actor, "uses it here"), *_setting_up(barrier, names)]
    return Wording(fault.kind.value, message, roles, help, severity)


def _setting_up(barrier: Barrier, names: Names) -> Iterator[Role]:
    if barrier.init:
        verb = "comes with a count of" if barrier.name.kind is BarrierKind.NAMED else "gives it a count of"
        yield names.role(barrier.init, f"{verb} {barrier.expected:,}")


def _hang(fault: Fault, names: Names) -> Wording:
    (party, barrier), *others = fault.waits
    title = barrier_title(barrier.name)
    waits = names.within(party.block) + names.threads(party.ranks, f"wait for ever at {title}")
    roles = [Role(names.threads(party.ranks, "wait here"), party.site, party.block, party.ranks)]
    if barrier.arrived >= barrier.expected > 0 and barrier.expected_bytes != barrier.delivered_bytes:
        expected = counted(barrier.expected_bytes, "byte")
        message = (
            f"{waits}: phase {barrier.phase} expects {expected}, and its copies deliver {barrier.delivered_bytes:,}"
        )
        if barrier.bytes_site:
            roles.append(Role(f"{expected} are expected here", barrier.bytes_site, party.block, ()))
        help = "expect exactly the bytes of all the copies that are given this barrier in one phase"
        return Wording(fault.kind.value, message, roles, help)
    message = (
        f"{waits}: phase {barrier.phase} needs {counted(barrier.expected, 'arrival')}, and gets {barrier.arrived:,}"
    )
    roles += _setting_up(barrier, names)
    if barrier.latest_arrival and barrier.latest_arrival != barrier.init:
        roles.append(names.role(barrier.latest_arrival, "is the last to arrive"))
    elsewhere = {each.party: barrier_title(each.barrier.name) for each in others if each.barrier.name != barrier.name}
    absent = [each for each in fault.parties if each.site != party.site and _may_be_awaited(each, party, barrier)]
    absent.sort(key=lambda each: (each.block != party.block, each.standing is not Standing.WAITING))
    for place, each in enumerate(absent[:_MOST_OTHERS]):
        is_waiting = each.standing not in _ABSENCES
        at = f"at {elsewhere[each]}" if each in elsewhere else f"on line {user_spans(each.site)[-1].line}"
        label = names.threads(each.ranks, f"wait {at}" if is_waiting else _ABSENCES[each.standing])
        label += f" in {names.block(each.block)}" if each.block != party.block else ""
        message += "" if place else f", while {label}"
        roles.append(Role(label, () if each.standing is Standing.ENDED else each.site, each.block, each.ranks, True))
    if barrier.name.kind in _BARRIERS:
        return Wording("divergent-barrier", message, roles, "make every thread reach it, equally often")
    help = "make the count match the arrivals, in every phase"
    if barrier.phase and not barrier.arrived:
        help = f"if the wait is for phase {barrier.phase - 1}, which has ended, flip its parity; else {help}"
    return Wording(fault.kind.value, message, roles, help)


def _may_be_awaited(party: Party, waiter: Party, barrier: Barrier) -> bool:
    if party.block == waiter.block:
        return not set(party.ranks) <= set(barrier.arrivers)
    return barrier.name.kind is not BarrierKind.NAMED
