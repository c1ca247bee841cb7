"""Tensor-core products: gathers a warp's fragments, multiplies them as matrices, and deals the sums out again."""

from __future__ import annotations

from .async_state import Fragment, Product, Transfer
from .bounds import check_bounds
from .codes import BY_PRODUCT, FOREIGN_FRAGMENT, LOCAL, NO_PRODUCT_FENCE, PRODUCTS, REGION_SHIFT, WRITTEN
from .completions import group_of
from .matrix_primitives import move_elements, multiply_staged, stage_lanes, stage_register, unstage_lanes
from .pointers import offset_of, region_number
from .poison import use
from .primitives import fill_bytes, lane_bits, lanes_in, lowest, move_bytes, true_lanes
from .reports import fault_key, is_new, report
from .state import Instruction, Machine, Warp
from .tensor_copies import CELL, swizzled
from .transfers import new_transfer, open_cells, touch

TERMS_PER_STEP = 512
ADDRESS_MASK = 0x3FFF  # of a descriptor's fields, which count cells


def multiply(vm: Machine, warp: Warp, product: Product, lanes: int, site: int) -> None:
    _stage(vm, warp, product.a, lanes, site)
    _stage(vm, warp, product.b, lanes, site)
    _stage(vm, warp, product.c, lanes, site)
    _compute(vm, warp, product, lanes, site, True)


def arrange(vm: Machine, warp: Warp, product: Product, lanes: int, site: int) -> None:
    _stage(vm, warp, product.c, lanes, site)
    move_elements(vm, product)
    _unstage(vm, warp, product.d, lanes, site, False)


def start_product(vm: Machine, warp: Warp, instruction: Instruction, lanes: int, site: int) -> None:
    """One warp's share of a wgmma. It is computed at once, and stays in flight until its group is waited for."""
    product = instruction.product
    lane = lowest(lanes)
    group = group_of(vm, warp, PRODUCTS, lane_bits(warp.registers, instruction.first, 4, lane), _warpgroup(vm, warp))
    reading = new_transfer(vm, warp, lane, site, BY_PRODUCT, False, group)
    writing = new_transfer(vm, warp, lane, site, BY_PRODUCT, True, group)
    if product.a.is_described:
        _stage_described(vm, warp, product.a, 16 * (warp.number & 3), reading, site)
    else:
        _stage(vm, warp, product.a, lanes, site)
    _stage_described(vm, warp, product.b, 0, reading, site)
    adds = true_lanes(warp.registers, instruction.second) >> lane & 1 != 0
    if adds:
        _stage(vm, warp, product.c, lanes, site)
    _compute(vm, warp, product, lanes, site, adds)
    open_cells(vm, warp.local, 2)
    for word in range(product.d.words):
        offset = _local_offset(vm, warp, product.d, word, lane, site)
        if offset >= 0:
            is_fresh = not warp.local.writers[offset >> 2]
            if is_fresh and warp.needs_product_fence and is_new(vm, fault_key(NO_PRODUCT_FENCE, site, 0)):
                made = report(vm, NO_PRODUCT_FENCE, warp, lane, site)
                made.pointer = _word_pointer(warp, product.d, word, lane)
                made.size = 4
            warp.local.writers[offset >> 2] = writing


def _warpgroup(vm: Machine, warp: Warp) -> int:
    """Its warps, as a set of four bits."""
    warps = vm.warp_count - (warp.number & ~3)
    return 15 if warps >= 4 else (1 << warps) - 1


def _compute(vm: Machine, warp: Warp, product: Product, lanes: int, site: int, adds: bool) -> None:
    multiply_staged(vm, product, adds)
    vm.steps += product.m * product.n * product.k // TERMS_PER_STEP
    _unstage(vm, warp, product.d, lanes, site, True)


def _word_pointer(warp: Warp, fragment: Fragment, word: int, lane: int) -> int:
    if fragment.operand_count == 1:
        return lane_bits(warp.registers, fragment.operands[0], 8, lane) + word * fragment.word_size
    return lane_bits(warp.registers, fragment.operands[word], 8, lane)


def _local_offset(vm: Machine, warp: Warp, fragment: Fragment, word: int, lane: int, site: int) -> int:
    """Where a word is in each thread's local memory, or -1. A fragment stands for registers, so it is one place."""
    pointer = _word_pointer(warp, fragment, word, lane)
    region = vm.regions[region_number(vm, pointer)]
    offset = offset_of(vm, pointer)
    if region.space != LOCAL:
        report(vm, FOREIGN_FRAGMENT, warp, lane, site)
        return -1
    is_inside = 0 <= offset <= region.end - fragment.word_size
    if is_inside or check_bounds(vm, warp, lane, site, pointer, fragment.word_size, 1, True):
        return region.base + offset
    return -1


def _stage(vm: Machine, warp: Warp, fragment: Fragment, lanes: int, site: int) -> None:
    size = fragment.word_size
    for word in range(fragment.words):
        at = fragment.start + 32 * size * word
        if not fragment.is_in_memory:
            stage_register(vm.staging, at, warp.registers, fragment.operands[word], size)
            continue
        offset = _local_offset(vm, warp, fragment, word, lowest(lanes), site)
        if offset >= 0:
            stage_lanes(vm.staging, at, warp.local.data, offset, vm.local_stride, size)


def _unstage(vm: Machine, warp: Warp, fragment: Fragment, lanes: int, site: int, cleanses: bool) -> None:
    size = fragment.word_size
    page = warp.local
    for word in range(fragment.words):
        offset = _local_offset(vm, warp, fragment, word, lowest(lanes), site)
        if offset >= 0:
            unstage_lanes(
                vm.staging, fragment.start + 32 * size * word, page.data, offset, vm.local_stride, size, lanes
            )
            for lane in lanes_in(lanes if cleanses and page.marks else 0):
                fill_bytes(page.marks, offset + lane * vm.local_stride, size, WRITTEN)


def _stage_described(vm: Machine, warp: Warp, fragment: Fragment, first: int, reading: Transfer, site: int) -> None:
    """Reads the lines from `first` on of a matrix in shared memory, as its descriptor lays it out."""
    lane = reading.stamp & 31
    if warp.is_poisoned:
        use(vm, warp, fragment.operands[0], 1 << lane, site)
    descriptor = lane_bits(warp.registers, fragment.operands[0], 8, lane)
    start = (descriptor & ADDRESS_MASK) * CELL
    leading = (descriptor >> 16 & ADDRESS_MASK) * CELL
    stride = (descriptor >> 32 & ADDRESS_MASK) * CELL
    swizzle = -(descriptor >> 62) & 3
    width = CELL << swizzle
    number = _region_at(vm, start)
    region = vm.regions[number]
    page = warp.block.shared
    for cell in range(2 * fragment.lines):
        if not fragment.is_transposed:  # a cell is half a line
            line = first + (cell >> 1)
            address = (line >> 3) * stride + (line & 7) * width + (cell & 1) * (CELL if swizzle else leading)
        elif swizzle:  # it holds one element of each of eight lines
            across = ((first >> 3) + (cell >> 4)) * CELL
            address = across // width * leading + across % width + (cell & 7) * width + (cell >> 3 & 1) * stride
        else:
            address = ((first >> 3) + (cell >> 4)) * stride + (cell & 7) * CELL + (cell >> 3 & 1) * leading
        offset = swizzled(start + address, swizzle, descriptor >> 49 & 7) - region.window
        pointer = (number << REGION_SHIFT) + offset
        if 0 <= offset <= region.end - CELL or check_bounds(vm, warp, lane, site, pointer, CELL, CELL, False):
            move_bytes(vm.staging, fragment.start + CELL * cell, page.data, region.base + offset, CELL)
            touch(vm, warp, reading, page, pointer, region.base + offset, CELL)
    vm.steps += fragment.lines // 2


def _region_at(vm: Machine, address: int) -> int:
    """The last shared variable that starts no later than a 32-bit address."""
    number = 0
    for place in range(vm.shared_region_count):
        if not place or vm.regions[vm.shared_regions[place]].window <= address:
            number = vm.shared_regions[place]
    return number
