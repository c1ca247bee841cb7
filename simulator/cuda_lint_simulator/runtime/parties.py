"""Lists where the threads of a stopped machine are."""

from __future__ import annotations

from collections.abc import Iterator

from cuda_lint_ir.structs import Struct

from ..engine import codes
from ..engine.primitives import lanes_in
from ..engine.state import Block, Group, Machine, Warp
from ..results import Party, Standing
from .execution import Execution


class _Whereabouts(Struct, frozen=True):
    """Where a group of lanes is. Groups that agree in all of it are one party."""

    standing: Standing
    site: int
    pc: int = 0
    key: int = 0  # tells the trips of a loop apart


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
    ranks: dict[_Whereabouts, list[int]] = {}
    for warp, group in groups_in(execution.vm, block):
        if only_warp in (None, warp.number):
            ranks.setdefault(_whereabouts(execution, group), []).extend(
                32 * warp.number + lane for lane in lanes_in(group.lanes)
            )
    position = execution.plan.inputs.launch.grid.position(block.rank)
    order = sorted(ranks, key=lambda key: ((key.standing, key.site) != (Standing.WAITING, first_site), min(ranks[key])))
    return tuple(Party(key.standing, execution.site(key.site), position, tuple(sorted(ranks[key]))) for key in order)


def _whereabouts(execution: Execution, group: Group) -> _Whereabouts:
    if group.state == codes.EXITED:
        is_at_end = execution.bytecode.code[group.pc - 1].number
        return _Whereabouts(Standing.ENDED if is_at_end else Standing.RETURNED, group.site)
    if group.state == codes.READY:
        return _Whereabouts(Standing.RUNNING, -1)
    if group.state == codes.ASLEEP:
        return _Whereabouts(Standing.SPINNING, group.site)
    return _Whereabouts(Standing.WAITING, group.site, group.pc, group.key)
