"""Follows each allocation through host code: its size, its memory space, and whether it was written or freed."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import Enum, auto
from functools import lru_cache

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.host_operations import Allocator, Direction
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, innermost
from cuda_lint_ir.source import Site, Source

from ..symbolic.executor import Executor
from ..symbolic.memory import Cell, Contents, Region, Space, only_target, targets
from ..terms import algebra
from ..terms.term import ADDRESS, DOUBT, FORGOTTEN, Term, Value, origins_of
from .objects import HostObjects
from .sites import Buffer, Extent, LaunchSite, Use
from .unknowns import name_of

DEVICE_ALIGNMENT = 256  # what cudaMalloc promises
_HOST_ALIGNMENT = 16
_SPACES = {Allocator.DEVICE: Space.DEVICE, Allocator.HOST: Space.HOST}
_OFFLOADING = re.compile(r"(?:pragma\s+|Pragma\s*\(\s*\")(?:omp\s+target|acc)\b")
_MIXED = -1  # as a fill: not all bytes are known to be the same
_ALL = 1 << 62  # as a number of written bytes


class _Fact(Enum):
    """With a region, the key of a slot. As slots, these are merged where paths meet."""

    FREED = auto()
    WRITTEN = auto()
    FILL = auto()


class HostBuffers:
    def __init__(
        self,
        executor: Executor,
        objects: Callable[[], HostObjects],
        record: Callable[[Use, Site, Extent | None, Extent | None, Direction], None],
    ) -> None:
        self.is_deferred = False  # launches may run later than they are made, as in a graph or a stored lambda
        self._executor = executor
        self._objects = objects
        self._record = record
        self._freed_at: dict[Region, Site] = {}
        self._written_at: dict[Region, Site] = {}
        self._kernels: dict[Region, tuple[LaunchSite, ...]] = {}
        self._handed_out: set[Region] = set()
        self._registered: set[Region] = set()

    def allocate(self, size: Value, allocator: Allocator, site: Site) -> Region:
        space = _SPACES.get(allocator, Space.MANAGED)
        alignment = _HOST_ALIGNMENT if space is Space.HOST else DEVICE_ALIGNMENT
        if allocator is Allocator.UNSEEN:
            padding = self._executor.symbols.between(f"what {name_of(site[-1])} adds to the size", DOUBT, 0, _ALL)
            padding.default, size = 0, algebra.add(size, padding)
        region = self._executor.symbols.region("", space, size, alignment)
        region.allocated_at = site
        slots = self._executor.slots
        slots[_Fact.FREED, region] = 0
        if space is Space.DEVICE:
            slots[_Fact.WRITTEN, region], slots[_Fact.FILL, region] = 0, _MIXED
        return region

    def free(self, pointer: Value, site: Site) -> None:
        if extent := self._extent(pointer, 0):
            self._record(Use.FREE, site, extent, None, Direction.DEFAULT)
        for condition, region, _ in targets(pointer):
            if region and (freed := self._executor.slots.get((_Fact.FREED, region))) is not None:
                self._executor.slots[_Fact.FREED, region] = algebra.choice(condition, 1, freed)
                self._freed_at[region] = site

    def copy(self, target: Value, length: Value, source: Value, extent: Value, direction: Value, site: Site) -> None:
        known = Direction(direction) if isinstance(direction, int) and 0 <= direction <= 4 else Direction.DEFAULT
        self._record(Use.COPY, site, self._extent(target, length), self._extent(source, extent), known)
        objects, (region, start) = self._objects(), only_target(source)
        cells = objects.contents(region).cells if region else {}
        for cell in cells.values():
            objects.hand_out(cell.value, only_target(target)[0])
        self._write(target, length, _MIXED, site)
        if isinstance(start, int) and isinstance(length, int) and length == extent:
            inside = {
                at - start: cell for at, cell in cells.items() if start <= at <= start + length - cell.scalar.size
            }
            objects.store(target, inside)

    def fill(self, target: Value, length: Value, byte: Value, site: Site) -> None:
        self._record(Use.FILL, site, self._extent(target, length), None, Direction.DEFAULT)
        self._write(target, length, byte & 0xFF if isinstance(byte, int) else _MIXED, site)

    def _write(self, pointer: Value, length: Value, byte: int, site: Site) -> None:
        slots = self._executor.slots
        for condition, region, offset in targets(pointer):
            if region is None:
                continue
            self._forget_cells(region, offset, length)
            if (written := slots.get((_Fact.WRITTEN, region))) is not None:
                follows_on = algebra.at_most(offset, written) == 1 and not isinstance(condition, Term)
                slots[_Fact.WRITTEN, region] = (
                    algebra.maximum(written, algebra.add(offset, length)) if follows_on else _ALL
                )
                slots[_Fact.FILL, region] = byte if follows_on and offset == 0 and length == region.size else _MIXED
                self._written_at[region] = site

    def _forget_cells(self, region: Region, offset: Value, length: Value) -> None:
        objects = self._objects()
        if isinstance(offset, int) and isinstance(length, int):
            cells = objects.contents(region).cells.items()
            kept = {at: cell for at, cell in cells if not offset - cell.scalar.size < at < offset + length}
            self._executor.slots[region] = Contents(kept, objects.next_version())
        else:
            objects.scramble(region)

    def register(self, pointer: Value) -> None:
        self._registered.update(each.region for each in targets(pointer) if each.region)

    def hand_out(self, region: Region) -> None:
        """Code out of sight has its address, and may write all of it."""
        self._handed_out.add(region)
        if (_Fact.FILL, region) in self._executor.slots:
            self._executor.slots[_Fact.FILL, region] = _MIXED

    def expose(self, pointer: Value) -> None:
        """Code out of sight may write the device's buffers that it leads to, however many objects lie between."""
        for region in self._reached([pointer]) if origins_of(pointer) & ADDRESS else ():
            if region.space in (Space.DEVICE, Space.MANAGED):
                self._objects().overwrite(region)

    def is_freed(self, pointer: Value) -> bool:
        return bool(self._executor.slots.get((_Fact.FREED, only_target(pointer)[0])) == 1)

    def touch(self, use: Use, pointer: Value, size: int, site: Site) -> None:
        """The host's own code reads or writes there."""
        region = only_target(pointer)[0]
        is_out_of_reach = region and region.space is Space.DEVICE and region not in self._registered
        if (is_out_of_reach and not _offloads(site[-1].source)) or self.is_freed(pointer):
            self._record(use, site, self._extent(pointer, size), None, Direction.DEFAULT)

    def reached_from(self, pointers: list[Value]) -> dict[Region, Buffer]:
        """The buffers that a kernel can get at, through these pointers and through those in the buffers."""
        return {region: self._facts(region) for region in self._reached(pointers)}

    def _reached(self, pointers: list[Value]) -> dict[Region, None]:
        found: dict[Region, None] = {}
        for pointer in pointers:
            for region in (each.region for each in targets(pointer)):
                if region and region not in found and region.space is not Space.CODE:
                    found[region] = None
                    pointers += (value for scalar, value in self._cells(region) if scalar is Scalar.PTR)
        return found

    def _cells(self, region: Region) -> list[Cell]:
        return list(self._objects().contents(region).cells.values())

    def after_launch(self, launch: LaunchSite) -> None:
        for region in launch.buffers:
            self._kernels[region] = (*self._kernels.get(region, ()), launch)
            if (_Fact.FILL, region) in self._executor.slots:
                self._executor.slots[_Fact.FILL, region] = _MIXED
        # A kernel may reach any buffer, by way of pointers that were copied to the device.
        for key, held in list(self._executor.slots.items()):
            if (
                type(key) is Region
                and held.cells
                and (key in launch.buffers or key.space in (Space.DEVICE, Space.MANAGED))
            ):
                self._objects().overwrite(key, keeps_pointers=True)

    def _extent(self, pointer: Value, length: Value) -> Extent | None:
        region, offset = only_target(pointer)
        if region is None:
            return None
        buffer = self._facts(region)
        is_known = buffer.size is not None or buffer.is_host_only
        return Extent(region, offset, length, buffer) if is_known else None

    def _facts(self, region: Region) -> Buffer:
        slots, target = self._executor.slots, region.target
        written, fill = slots.get((_Fact.WRITTEN, region)), slots.get((_Fact.FILL, region))
        is_partly_written = written is not None and written != _ALL and not origins_of(written) & (DOUBT | FORGOTTEN)
        is_seen = region not in self._handed_out and not self.is_deferred
        is_variable = (isinstance(target, ir.Variable) and bool(target.name)) or (
            isinstance(target, ir.Global) and target.space is ir.Space.HOST and not target.is_const
        )
        return Buffer(
            size=_size_of(region),
            is_freed=slots.get((_Fact.FREED, region), 0),
            freed_at=self._freed_at.get(region, ()),
            written=written if is_partly_written and is_seen else None,
            written_at=self._written_at.get(region, ()),
            kernels=self._kernels.get(region, ()),
            fill=fill if isinstance(fill, int) and fill != _MIXED and is_seen else None,
            is_host_only=(region.space is Space.HOST or is_variable) and region not in self._registered,
            was_handed_out=region in self._handed_out,
            contents=slots.get(region),
        )


@lru_cache(16)
def _offloads(source: Source) -> bool:
    """It has loops that OpenMP or OpenACC run on the device."""
    return bool(_OFFLOADING.search(source.text))


def _size_of(region: Region) -> Value | None:
    """A variable of a type that is not known looks like an int, so only the size of other variables is trusted."""
    if region.target is None or region.shape is None:
        return region.size
    element = innermost(region.shape)
    is_plain = isinstance(element, Leaf) and (isinstance(region.shape, ArrayShape) or element.scalar is not Scalar.I32)
    return region.shape.size if is_plain and region.name and region.shape.size else None
