"""Tensor copies (TMA): a box of a tensor map's tensor to a tile in shared memory, or back."""

from __future__ import annotations

from cuda_lint_ir.tensors import MAP_ELEMENTS, Field

from .bounds import check_bounds
from .bulk_copies import BARRIER, TARGET, begin_copy, deposit, fetch, give_to_barrier, join_group, operand, receivers
from .codes import STAGING_HALF, UNKNOWN_MAP, WRITTEN
from .mbarriers import barrier_at, deliver
from .operations import SCALARS, size_of
from .pointers import offset_of, region_number, unmapped
from .primitives import fill_bytes, lanes_in, move_bytes, poke
from .reports import report
from .state import Block, Instruction, Machine, Warp
from .transfers import touch

ADDRESS, IS_KNOWN, ELEMENT, DIMENSIONS, SWIZZLE, FILLS_WITH_NAN, SIZES, STRIDES, BOX, STEPS, POSITION = (
    TARGET + 1 + int(field) for field in Field
)
ELEMENT_SCALARS = sum(SCALARS.index(each) << 4 * place for place, each in enumerate(MAP_ELEMENTS))
ELEMENT_COUNT = len(MAP_ELEMENTS)
TILE_ALIGNMENT = 128
CELL = 16
NAN_PATTERN = 0x7FF7  # repeated, it is a NaN of every width


def copy_tensor(vm: Machine, warp: Warp, instruction: Instruction, lane: int, site: int) -> None:
    copy = begin_copy(vm, warp, instruction, lane, site)
    tile = operand(vm, instruction, TARGET)
    barrier = operand(vm, instruction, BARRIER)
    rows = _count_rows(vm, instruction)
    if not rows and not vm.makes_maps_up:
        report(vm, UNKNOWN_MAP, warp, lane, site)
        return
    row_bytes = operand(vm, instruction, BOX) * size_of(copy.scalar) if rows else CELL
    swizzle = operand(vm, instruction, SWIZZLE) if rows else 0
    pitch = CELL << swizzle if swizzle else row_bytes
    is_sound = check_bounds(vm, warp, lane, site, tile, rows * pitch if rows else CELL, TILE_ALIGNMENT, barrier != 0)
    if not barrier:
        join_group(vm, instruction)
        if is_sound and rows:
            _move_tile(vm, warp.block, tile, rows, row_bytes, swizzle, False)
            _move_box(vm, instruction, rows, row_bytes, True)
        elif is_sound:
            fetch(vm, tile, CELL, 0)
        return
    is_fetched = False
    for rank in lanes_in(receivers(vm, instruction, tile)):
        owner = warp.block.cluster.blocks[rank]
        give_to_barrier(vm, owner, barrier, tile)
        if is_sound and rows:
            if not is_fetched:
                _move_box(vm, instruction, rows, row_bytes, False)
                if row_bytes == CELL << swizzle:
                    _swizzle_staged(vm, offset_of(vm, unmapped(vm, tile)), rows * row_bytes, swizzle)
            is_fetched = True
            _move_tile(vm, owner, unmapped(vm, tile), rows, row_bytes, swizzle, True)
        elif is_sound:
            _guess_load(vm, owner, unmapped(vm, tile))
        deliver(vm, warp, barrier_at(vm, owner, barrier), rows * row_bytes if rows else -1, site)


def _count_rows(vm: Machine, instruction: Instruction) -> int:
    """Those of the box, or 0 if the map is not known or makes no sense. It also sets the copy's type."""
    if operand(vm, instruction, IS_KNOWN) != 1:
        return 0
    element = operand(vm, instruction, ELEMENT)
    dimensions = operand(vm, instruction, DIMENSIONS)
    swizzle = operand(vm, instruction, SWIZZLE)
    if not (0 <= element < ELEMENT_COUNT and 0 < dimensions <= STRIDES - SIZES and 0 <= swizzle <= 3):
        return 0
    vm.copy.scalar = ELEMENT_SCALARS >> 4 * element & 15
    row_bytes = operand(vm, instruction, BOX) * size_of(vm.copy.scalar)
    rows = 1
    for axis in range(1, dimensions):
        if not 0 < operand(vm, instruction, BOX + axis) <= 256 or operand(vm, instruction, STEPS + axis) <= 0:
            return 0
        rows *= _box_length(vm, instruction, axis)
    is_sound = 0 < row_bytes <= (CELL << swizzle if swizzle else 2048) and not row_bytes & (CELL - 1)
    return rows if is_sound and rows * row_bytes <= STAGING_HALF else 0


def _box_length(vm: Machine, instruction: Instruction, axis: int) -> int:
    step = operand(vm, instruction, STEPS + axis)
    return (operand(vm, instruction, BOX + axis) + step - 1) // step


def _guess_load(vm: Machine, owner: Block, tile: int) -> None:
    """Any box has its first cell, so that is watched. No byte of the block's memory counts as unwritten any more."""
    page = owner.shared
    start = vm.regions[region_number(vm, tile)].base + offset_of(vm, tile)
    touch(vm, vm.copy.warp, vm.copy.writing, page, tile, start, CELL)
    if page.marks:
        fill_bytes(page.marks, 0, page.size, WRITTEN)
    vm.guessed_copies = True


def _move_box(vm: Machine, instruction: Instruction, rows: int, row_bytes: int, writes: bool) -> None:
    """Between the tensor and the staging memory. What lies past the tensor's edges is filled in, or left out."""
    copy = vm.copy
    unit = size_of(copy.scalar)
    if not writes:
        fill_bytes(vm.staging, 0, rows * row_bytes, 0)
        for at in range(0, rows * row_bytes if operand(vm, instruction, FILLS_WITH_NAN) else 0, 2):
            poke(vm.staging, at, 2, NAN_PATTERN)
    left = operand(vm, instruction, POSITION) * unit
    first = left if left > 0 else 0
    end = operand(vm, instruction, SIZES) * unit
    size = (end if end < left + row_bytes else left + row_bytes) - first
    for row in range(rows if size > 0 else 0):
        pointer = operand(vm, instruction, ADDRESS) + first
        rest = row
        is_inside = True
        for axis in range(1, operand(vm, instruction, DIMENSIONS)):
            length = _box_length(vm, instruction, axis)
            index = operand(vm, instruction, POSITION + axis) + rest % length * operand(vm, instruction, STEPS + axis)
            rest //= length
            is_inside &= 0 <= index < operand(vm, instruction, SIZES + axis)
            pointer += index * operand(vm, instruction, STRIDES + axis)
        if is_inside and check_bounds(vm, copy.warp, copy.lane, copy.site, pointer, size, unit, writes):
            if writes:
                whole = (size + CELL - 1) & -CELL  # the hardware writes all of a row's last cell
                has_room = offset_of(vm, pointer) + whole <= vm.regions[region_number(vm, pointer)].end
                deposit(vm, copy.warp.block, pointer, whole if has_room else size, row * row_bytes + first - left)
            else:
                fetch(vm, pointer, size, row * row_bytes + first - left)


def _move_tile(vm: Machine, owner: Block, tile: int, rows: int, row_bytes: int, swizzle: int, writes: bool) -> None:
    """Between shared and staging memory. Whole rows that are written have been swizzled already."""
    offset = offset_of(vm, tile)
    if not swizzle or row_bytes == CELL << swizzle:
        if writes:
            deposit(vm, owner, tile, rows * row_bytes, 0)
        else:
            fetch(vm, tile, rows * row_bytes, 0)
            _swizzle_staged(vm, offset, rows * row_bytes, swizzle)
        return
    for at in range(0, rows * row_bytes, CELL):  # a short row still takes the swizzle's whole width
        pointer = tile - offset + swizzled(offset + (at // row_bytes * CELL << swizzle) + at % row_bytes, swizzle, 0)
        if writes:
            deposit(vm, owner, pointer, CELL, at)
        else:
            fetch(vm, pointer, CELL, at)


def swizzled(address: int, swizzle: int, first_row: int) -> int:
    """Where a cell of 16 bytes goes. A swizzle of 1, 2 or 3 is one of 32, 64 or 128 bytes."""
    return address ^ (((address >> 7) - first_row) & ((1 << swizzle) - 1)) << 4


def _swizzle_staged(vm: Machine, offset: int, size: int, swizzle: int) -> None:
    if swizzle:
        move_bytes(vm.staging, STAGING_HALF, vm.staging, 0, size)
        for at in range(0, size, CELL):
            move_bytes(vm.staging, swizzled(offset + at, swizzle, 0) - offset, vm.staging, STAGING_HALF + at, CELL)
