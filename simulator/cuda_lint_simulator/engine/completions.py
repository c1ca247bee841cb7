"""Completions: who knows that a phase or a group of asynchronous operations is over, and the waits for groups."""

from __future__ import annotations

from .async_state import Cluster, Completion
from .codes import PRODUCTS
from .ordering import lanes_reaching, learn, new_fact
from .primitives import lanes_in, lowest, new, new_ints
from .state import Machine, Warp

NO_CLUSTER = -1


def new_completion(vm: Machine, cluster: Cluster | None) -> Completion:
    """One of a cluster is taken back when that cluster ends."""
    completion = vm.spare_completions
    slots = 2 * vm.cluster_size * vm.warp_count
    if completion:
        vm.spare_completions = completion.next_owned
        for slot in range(slots):
            completion.aware[slot] = 0
    else:
        completion = new(vm, Completion)
        completion.aware = new_ints(vm, slots)
    completion.fact = None
    completion.has_transfers = False
    completion.cluster = NO_CLUSTER
    if cluster:
        completion.cluster = cluster.number
        completion.next_owned = cluster.completions
        cluster.completions = completion
    return completion


def happened(vm: Machine, warp: Warp) -> Completion:
    """A completion that nobody knows of yet, though it needs nothing more to happen."""
    completion = new_completion(vm, warp.block.cluster)
    completion.fact = new_fact(vm, warp.block, None, None)
    return completion


def recycle_completions(vm: Machine, cluster: Cluster) -> None:
    completion = cluster.completions
    while completion:
        following = completion.next_owned
        completion.next_owned = vm.spare_completions
        vm.spare_completions = completion
        completion = following
    cluster.completions = None


def tell(vm: Machine, warp: Warp, lanes: int, completion: Completion) -> None:
    if completion.cluster == warp.block.cluster.number:
        lanes &= ~completion.aware[warp.slot]
        completion.aware[warp.slot] |= lanes
    learn(vm, warp, lanes, completion.fact)


def was_told(warp: Warp, lane: int, completion: Completion) -> bool:
    """The quick half of `is_aware`."""
    return completion.cluster == warp.block.cluster.number and completion.aware[warp.slot] >> lane & 1 != 0


def is_aware(vm: Machine, warp: Warp, lane: int, completion: Completion) -> bool:
    """Whether it has happened before what this lane does now, in every order that the threads may run in."""
    return not unaware(vm, warp, 1 << lane, completion)


def unaware(vm: Machine, warp: Warp, lanes: int, completion: Completion) -> int:
    fact = completion.fact
    if not fact:
        return lanes
    is_own = completion.cluster == warp.block.cluster.number
    if is_own:
        lanes &= ~completion.aware[warp.slot]
    left = lanes
    while left:
        alike = lanes_reaching(vm, warp, lowest(left), fact)
        if alike < 0:
            left &= alike
            continue
        left &= ~alike
        lanes &= ~alike
        if is_own:
            completion.aware[warp.slot] |= alike
    return lanes


def group_of(vm: Machine, warp: Warp, queue: int, number: int, waiters: int) -> Completion:
    """The completion of a group of operations. That of a warpgroup's products is listed with its first warp."""
    owner = warp.block.warps[warp.number & ~3] if queue == PRODUCTS else warp
    group = owner.groups
    while group:
        if group.queue == queue and group.number == number and group.waiters == waiters:
            return group
        group = group.next
    return add_group(vm, owner, queue, number, waiters)


def add_group(vm: Machine, warp: Warp, queue: int, number: int, waiters: int) -> Completion:
    group = happened(vm, warp)
    group.queue = queue
    group.number = number
    group.waiters = waiters
    group.next = warp.groups
    warp.groups = group
    return group


def wait_for_groups(vm: Machine, warp: Warp, lanes: int, queues: int, limits: list[int]) -> None:
    """Tells each lane of its groups in these queues whose numbers are below its entry in `limits`."""
    owner = warp.block.warps[warp.number & ~3] if queues == PRODUCTS else warp
    before = owner.groups
    group = before
    while group:
        if group.queue & queues:
            due = 0
            for lane in lanes_in(lanes if queues == PRODUCTS else lanes & group.waiters):
                due |= (group.number < limits[lane]) << lane
            if due:
                tell(vm, warp, due, group)
                group.waiters &= ~(1 << (warp.number & 3) if queues == PRODUCTS else due)
        if group.waiters:
            before = group
        elif group is owner.groups:
            owner.groups = group.next
        elif before:
            before.next = group.next
        group = group.next
