"""From a pointer to the region that it belongs to, and in a cluster to the block."""

from __future__ import annotations

from .codes import MOST_RANKS, RANK_SHIFT, REGION_SHIFT, SHARED
from .state import Machine


def region_number(vm: Machine, pointer: int) -> int:
    """Region 0 is empty, and takes null and wild pointers."""
    number = ((pointer >> (REGION_SHIFT - 1)) + 1) >> 1
    return number if 0 < number < vm.region_count else 0


def space_of(vm: Machine, pointer: int) -> int:
    return vm.regions[region_number(vm, pointer)].space


def offset_of(vm: Machine, pointer: int) -> int:
    return pointer - (region_number(vm, pointer) << REGION_SHIFT)


def rank_field(vm: Machine, pointer: int) -> int:
    """For a pointer that was mapped into a block of the cluster, that block's rank plus one. Otherwise 0."""
    if not vm.maps_shared or space_of(vm, pointer) != SHARED:
        return 0
    field = (offset_of(vm, pointer) + (1 << (RANK_SHIFT - 1))) >> RANK_SHIFT
    return field if 0 < field <= MOST_RANKS else 0


def unmapped(vm: Machine, pointer: int) -> int:
    """The same place, as its own block points at it."""
    return pointer - (rank_field(vm, pointer) << RANK_SHIFT)
