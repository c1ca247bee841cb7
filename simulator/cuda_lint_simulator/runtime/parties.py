"""Lists where the threads of a stopped machine are."""

from __future__ import annotations

from collections.abc import Iterator

from ..engine import codes
from ..engine.primitives import lanes_in
from ..engine.state import Block, Group, Machine, Warp
from ..results import Party, Standing
from .execution import Execution


def resident_blocks(vm: Machine) -> Iterator[Block]:
    """At the end of a round."""
    block = vm.later
    while block:
        yield block
        block = block.next


def groups_in(vm: Machine, block: Block) -> Iterator[tuple[Warp, Group]]:
    for index in range(vm.warp_count):
        warp = block.warps[index]
        for head in (warp.waiting, warp.ready, warp.exited):
            group = head.next
            while group:
                yield warp, group
                group = group.next


def parties_in(
    execution: Execution, block: Block, first_site: int = -1, only_warp: int | None = None
) -> tuple[Party, ...]:
    ranks: dict[tuple[Standing, int, int, int], list[int]] = {}
    for warp, group in groups_in(execution.vm, block):
        if only_warp in (None, warp.number):
            ranks.setdefault(_standing(execution, group), []).extend(
                32 * warp.number + lane for lane in lanes_in(group.lanes)
            )
    position = execution.plan.inputs.launch.grid.position(block.rank)
    order = sorted(ranks, key=lambda key: (key[:2] != (Standing.WAITING, first_site), min(ranks[key])))
    return tuple(Party(key[0], execution.site(key[1]), position, tuple(sorted(ranks[key]))) for key in order)


def _standing(execution: Execution, group: Group) -> tuple[Standing, int, int, int]:
    """With the site, and what else tells two parties apart."""
    if group.state == codes.EXITED:
        is_at_end = execution.bytecode.code[group.pc - 1].number
        return Standing.ENDED if is_at_end else Standing.RETURNED, group.site, 0, 0
    if group.state == codes.READY:
        return Standing.RUNNING, -1, 0, 0
    if group.state == codes.ASLEEP:
        return Standing.SPINNING, group.site, 0, 0
    return Standing.WAITING, group.site, group.pc, group.key
