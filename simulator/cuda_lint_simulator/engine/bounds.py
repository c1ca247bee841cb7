"""Reports accesses that lie outside their region or are misaligned."""

from __future__ import annotations

from .codes import MISALIGNED, OUT_OF_BOUNDS, REGION_REACH
from .pointers import offset_of, region_number, unmapped
from .reports import fault_key, is_new, report
from .state import Machine, Warp


def check_bounds(
    vm: Machine, warp: Warp, lane: int, site: int, pointer: int, size: int, align: int, writes: bool
) -> bool:
    """Says whether an access can be made. If not, it has been reported, unless its region's size is a guess."""
    pointer = unmapped(vm, pointer)
    number = region_number(vm, pointer)
    region = vm.regions[number]
    offset = offset_of(vm, pointer)
    is_outside = offset < region.start or offset > region.end - size
    is_misaligned = number != 0 and offset & (align - 1) != 0
    if is_outside and not (region.is_open and 0 <= offset < REGION_REACH):
        if size > 8 and region.start <= offset < region.end:
            pointer += region.end - offset  # of a long copy, the first byte outside tells the most
        _report(vm, warp, lane, site, OUT_OF_BOUNDS, pointer, size if size <= 8 else 1, writes)
    if is_misaligned:
        _report(vm, warp, lane, site, MISALIGNED, (pointer - offset_of(vm, pointer)) + offset, align, writes)
    return not is_outside and not is_misaligned


def _report(vm: Machine, warp: Warp, lane: int, site: int, kind: int, pointer: int, size: int, writes: bool) -> None:
    if is_new(vm, fault_key(kind, site, region_number(vm, pointer))):
        made = report(vm, kind, warp, lane, site)
        made.writes = writes
        made.pointer = pointer
        made.size = size
