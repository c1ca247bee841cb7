"""Faults of single threads and of pairs: races, bad addresses, undefined values, and whatever aborts a launch."""

from __future__ import annotations

import operator

from cuda_lint_ir.faults import FaultKind
from cuda_lint_ir.launch import WARP_SIZE, BufferState
from cuda_lint_ir.operations import Op
from cuda_lint_ir.shapes import ArrayShape
from cuda_lint_ir.source import user_spans
from cuda_lint_simulator.results import Actor, Agent, Fault, Hazard, Place

from .words import Names, Wording, counted

_INVALID = {
    BufferState.HOST: ("which is in the host's memory", "copy it to memory from cudaMalloc, or use cudaMallocManaged"),
    BufferState.FREED: ("which has been freed", "free it after the last launch that uses it"),
}
_ACROSS_BLOCKS = {
    FaultKind.SHARED_RACE: "put a sync of the cluster between the two accesses",
    FaultKind.GLOBAL_RACE: "give each block its own element, use an atomic of device scope for every access, or "
    "split the work into two launches",
}
_NULL = ("through a null pointer", "see where the pointer comes from: it leads into no array")
_OPERATORS = {
    Op.ADD: ("+", operator.add),
    Op.SUB: ("-", operator.sub),
    Op.MUL: ("*", operator.mul),
    Op.SHL: ("<<", operator.lshift),
}
_ABORTS = {
    FaultKind.ASSERTION: ("fails this assertion", ""),
    FaultKind.TRAP: ("traps", ""),
    FaultKind.STACK_OVERFLOW: ("overflows its stack", "bound the recursion, or turn it into a loop"),
    FaultKind.BAD_CALL: ("calls through a pointer that leads to no function of this type", ""),
}


def _verb(actor: Actor) -> str:
    return "writes" if actor.writes else "reads"


def race(fault: Fault, names: Names) -> Wording:
    assert fault.place
    one, other = sorted(fault.actors, key=lambda each: each.writes)
    is_across = one.thread.block != other.thread.block
    is_in_warp = not is_across and len({names.rank(each) // WARP_SIZE for each in fault.threads}) == 1
    rule, barrier = fault.kind.value, "__syncthreads()"
    if is_across:
        unordered = "with nothing to order them"
        help = _ACROSS_BLOCKS[fault.kind]
    else:
        if is_in_warp and fault.kind is FaultKind.SHARED_RACE:
            rule, barrier = "warp-race", "__syncwarp()"
        unordered = f"with no {barrier if rule == 'warp-race' else 'barrier'} between"
        help = _race_help(one, other, barrier)
    if Agent.THREAD_COPY in (one.agent, other.agent) and not is_across:
        help = f"wait for the copy and then call {barrier}, between these accesses"
    message = (
        f"{'' if is_across else names.within(one.thread.block)}{names.thread(one.thread, is_across)} {_verb(one)} "
        f"{fault.place.element} while {names.thread(other.thread, is_across)} {_verb(other)} it, {unordered}"
    )
    return Wording(rule, message, [names.role(each, f"{_verb(each)} here", is_across) for each in (one, other)], help)


def _race_help(one: Actor, other: Actor, barrier: str) -> str:
    if one.site != other.site:
        return f"put {barrier} on every path between the two accesses, the way round a loop included"
    if one.writes:
        return "give each thread its own element, or let only one thread write"
    return "use an atomic, such as atomicAdd, for the update"


def out_of_bounds(fault: Fault, names: Names) -> Wording:
    (actor,), place = fault.actors, fault.place
    assert place
    doing = f"{names.within(actor.thread.block)}{names.thread(actor.thread)} {_verb(actor)} {place.element}"
    help = "guard the index, or make the array large enough"
    if not place.name:
        where = "through a wild pointer"
        help = "see where the pointer comes from: it leads into no array"
    elif place.offset < 0:
        where = "before its start"
    else:
        where = f"past the end of its {_size(place)}"
        if place.variable and place.variable.is_dynamic:
            help = "pass enough bytes, not elements, as the launch's third argument"
    return Wording(fault.kind.value, f"{doing}, {where}", [names.role(actor, f"{_verb(actor)} here")], help)


def invalid_pointer(fault: Fault, names: Names) -> Wording:
    (actor,), place = fault.actors, fault.place
    assert place
    why, help = _INVALID.get(place.state, _NULL)
    message = f"{names.within(actor.thread.block)}{names.thread(actor.thread)} {_verb(actor)} {place.element}, {why}"
    return Wording(fault.kind.value, message, [names.role(actor, f"{_verb(actor)} here")], help)


def overflow(fault: Fault, names: Names) -> Wording:
    assert fault.overflow
    (actor,), (op, scalar, left, right) = fault.actors, fault.overflow
    symbol, compute = _OPERATORS[op]
    bits = 8 * scalar.size
    wrapped = scalar.wrap(compute(left, right) if op is not Op.SHL or 0 <= right < bits else 0)
    message = (
        f"{names.within(actor.thread.block)}{names.thread(actor.thread)} computes {left:,} {symbol} {right:,} "
        f"in {bits} bits, which wraps to {wrapped:,}"
    )
    return Wording(fault.kind.value, message, [names.role(actor, "overflows here")], "widen an operand first")


def _size(place: Place) -> str:
    if place.limit is None:
        return "address range"
    is_in_bytes = place.variable is not None and place.variable.is_dynamic
    size = place.shape.element.size if isinstance(place.shape, ArrayShape) and not is_in_bytes else 0
    if not size or place.limit % size:
        return counted(place.limit, "byte")
    assert isinstance(place.shape, ArrayShape)
    return counted(place.limit // size, "row" if isinstance(place.shape.element, ArrayShape) else "element")


def misaligned(fault: Fault, names: Names) -> Wording:
    (actor,), place = fault.actors, fault.place
    assert place
    if fault.hazard is Hazard.BAD_SIZE:
        message = f"this copy moves {counted(fault.number, 'byte')}, and it needs a multiple of {place.size}"
        help = f"round the size to a multiple of {place.size} bytes, and copy what is left by hand"
        return Wording(fault.kind.value, message, [names.role(actor, "starts it here")], help)
    if fault.pitch is not None:
        message = (
            f"{names.within(actor.thread.block)}the rows of this matrix in {place.name} are {fault.pitch:,} bytes "
            f"apart, and this call needs a multiple of {place.size}"
        )
        help = f"pad each row to a multiple of {place.size} bytes"
        return Wording(fault.kind.value, message, [names.role(actor, "calls here")], help)
    message = (
        f"{names.within(actor.thread.block)}{names.thread(actor.thread)} {_verb(actor)} at byte {place.offset} of "
        f"{place.name}, and this access needs a multiple of {place.size}"
    )
    help = f"keep the offset a multiple of {place.size} bytes, or use a narrower type"
    return Wording(fault.kind.value, message, [names.role(actor, f"{_verb(actor)} here")], help)


def uninitialized(fault: Fault, names: Names) -> Wording:
    (read, use), place = fault.actors, fault.place
    assert place
    reads = f"{names.within(read.thread.block)}{names.thread(read.thread)} reads {place.element}"
    return Wording(
        fault.kind.value,
        f"{reads}, which {'no thread' if fault.kind is FaultKind.SHARED_UNINITIALIZED else 'nothing'} has written",
        [names.role(read, "reads here"), names.role(use, "uses the value here")._replace(is_context=True)],
        "write every element that is read, with a neutral value where there is no data",
    )


def abort(fault: Fault, names: Names) -> Wording:
    (actor,), (doing, help) = fault.actors, _ABORTS[fault.kind]
    if fault.kind is FaultKind.ASSERTION and len(text := " ".join(user_spans(actor.site)[-1].text.split())) <= 80:
        doing = f"fails {text}"
    message = f"{names.within(actor.thread.block)}{names.thread(actor.thread)} {doing}, which aborts the launch"
    return Wording(fault.kind.value, message, [names.role(actor, "stops here")], help)
