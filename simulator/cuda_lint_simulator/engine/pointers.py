"""From a pointer to the region that it belongs to, and in a cluster to the block."""

from __future__ import annotations

from .codes import MOST_RANKS, RANK_SHIFT, REGION_SHIFT, SHARED
from .state import Machine


def region_number(vm: Machine, pointer: int) -> int:
    """Region 0 is empty, and takes null and wild pointers."""
    number = ((pointer >> (REGION_SHIFT - 1)) + 1) >> 1
    if number < vm.first_region:
        return _allocation_number(vm, pointer)
    return number if number < vm.region_count else 0


def _allocation_number(vm: Machine, address: int) -> int:
    low = 0
    high = vm.allocation_count
    while low < high:
        middle = (low + high) >> 1
        if address < vm.reaches[2 * middle]:
            high = middle
        elif address >= vm.reaches[2 * middle + 1]:
            low = middle + 1
        else:
            return vm.region_count + middle
    return 0


def space_of(vm: Machine, pointer: int) -> int:
    return vm.regions[region_number(vm, pointer)].space


def offset_of(vm: Machine, pointer: int) -> int:
    return pointer - vm.regions[region_number(vm, pointer)].origin


def rank_field(vm: Machine, pointer: int) -> int:
    """For a pointer that was mapped into a block of the cluster, that block's rank plus one. Otherwise 0."""
    if not vm.maps_shared or space_of(vm, pointer) != SHARED:
        return 0
    field = (offset_of(vm, pointer) + (1 << (RANK_SHIFT - 1))) >> RANK_SHIFT
    return field if 0 < field <= MOST_RANKS else 0


def unmapped(vm: Machine, pointer: int) -> int:
    """The same place, as its own block points at it."""
    return pointer - (rank_field(vm, pointer) << RANK_SHIFT)
