"""The pages of global memory, each made when it is first touched."""

from __future__ import annotations

from .codes import PAGE_BUCKETS
from .primitives import mix, new, new_bytes, new_table
from .state import Machine, Page, Region


def page_at(vm: Machine, region: Region, address: int, offset: int) -> Page:
    """The page that starts at this address, which is `offset` bytes into the region."""
    page = region.recent
    if page and page.address == address:
        return page
    page = _made_up_page(vm, region, address) if region.filling else _real_page(vm, region, address, offset)
    region.recent = page
    return page


def _made_up_page(vm: Machine, region: Region, address: int) -> Page:
    """A made-up buffer may have no bounds, so its pages are found by a hash."""
    bucket = mix(0, address >> 12) % PAGE_BUCKETS
    page = vm.pages[bucket]
    while page and page.address != address:
        page = page.next
    if not page:
        page = _new_page(vm, region, address)
        page.next = vm.pages[bucket]
        vm.pages[bucket] = page
    return page


def _real_page(vm: Machine, region: Region, address: int, offset: int) -> Page:
    if not region.table:
        region.table = new_table(vm, Page, (region.end >> region.page_shift) + 1)
    page = region.table[offset >> region.page_shift]
    if not page:
        page = _new_page(vm, region, address)
        page.data = region.data
        page.marks = region.marks
        page.start = offset
        if offset + page.size > region.end:
            page.size = region.end - offset
        region.table[offset >> region.page_shift] = page
    return page


def _new_page(vm: Machine, region: Region, address: int) -> Page:
    page = new(vm, Page)
    page.address = address
    page.size = 1 << region.page_shift
    page.narrowest = 8
    page.older = region.newest
    region.newest = page
    return page


def prepare_write(vm: Machine, region: Region, page: Page, size: int) -> None:
    """Gives a page of a made-up buffer its own bytes, for writes of `size` bytes each."""
    if not page.data:
        page.data = new_bytes(vm, page.size)
        page.marks = new_bytes(vm, page.size)
        region.is_written = True
    if size < page.narrowest:
        page.narrowest = size


def note_extent(region: Region, offset: int, size: int) -> None:
    if offset < region.touched_start:
        region.touched_start = offset
    if offset + size > region.touched_end:
        region.touched_end = offset + size
