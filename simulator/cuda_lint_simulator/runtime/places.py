"""Names the bytes that a pointer, or an offset in shared memory, leads to."""

from __future__ import annotations

from cuda_lint_ir.launch import BufferState
from cuda_lint_ir.shapes import ArrayShape

from ..bytecode.address_space import Area
from ..engine import codes
from ..engine.pointers import region_number
from ..results import Place
from .execution import Execution


def area_at(execution: Execution, pointer: int) -> Area:
    return execution.bytecode.space.areas[region_number(execution.vm, pointer)]


def place_at(execution: Execution, pointer: int, size: int) -> Place:
    area, memory = area_at(execution, pointer), execution.plan.inputs.memory
    if region_number(execution.vm, pointer):
        return _place_in(area, pointer - area.region.origin, size)
    state = BufferState.HOST if memory and memory.is_host_address(pointer) else BufferState.WRITTEN
    return Place("", pointer, size, state=state, pointer=pointer)


def shared_place(execution: Execution, offset: int, size: int) -> Place:
    """The place at an offset in a block's shared memory."""
    space = execution.bytecode.space
    areas = [*space.static_shared, *filter(None, [space.dynamic_shared])]
    area = next(area for area in reversed(areas) if area.region.base <= offset and area.region.end)
    return _place_in(area, offset - area.region.base, size)


def _place_in(area: Area, offset: int, size: int) -> Place:
    region, shape = area.region, area.shape
    if shape and region.space not in (codes.SHARED, codes.LOCAL) and not area.variable:
        shape = ArrayShape(shape, 0)
    limit = None if region.is_open or region.end == codes.REGION_REACH else region.end
    return Place(area.name, offset, size, limit, shape, area.variable, area.state, region.origin + offset)
