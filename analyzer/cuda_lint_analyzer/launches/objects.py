"""The contents of the host's variables and buffers, and what code out of sight may do to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from itertools import count

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf, element_name

from ..symbolic.executor import Executor
from ..symbolic.memory import Cell, Contents, Region, Space, only_target, targets
from ..terms import algebra
from ..terms.term import ADDRESS, Term, Value
from .unknowns import Unknowns

MOST_CELLS = 512  # of one object; a larger one is data, and its contents decide no launch
_DEEPEST_REACH = 2  # pointers that code out of sight is taken to follow
_UNWRITTEN = Contents({})
_ALLOCATED = (Space.DEVICE, Space.MANAGED, Space.HOST)


class HostObjects:
    def __init__(
        self, executor: Executor, unknowns: Unknowns, is_main: bool, hand_out: Callable[[Region], None]
    ) -> None:
        """`hand_out` is told of each region that code out of sight can get at."""
        self.trusts_globals = is_main  # nothing ran before, so they still have their initial values
        self.trusts_zeros = is_main  # of those: no function of another file has been called
        self.kept: set[Value] = set()  # terms that are taken to have survived code out of sight
        self._executor = executor
        self._unknowns = unknowns
        self._hand_out = hand_out
        self._versions = count(1)
        self._regions: dict[ir.Global | ir.Function, Region] = {}
        self._rewritten: dict[Region, None] = {}  # stored in after code out of sight got hold of them
        self._swaps = Counter[Region]()  # pointers that were stored in it at a place that is not known

    def region_of(self, target: ir.Global | ir.Function) -> Region:
        region = self._regions.get(target)
        if region is None:
            space = Space.CODE if isinstance(target, ir.Function) else Space.UNKNOWN
            region = self._regions[target] = self._unknowns.symbols.region(target.name, space)
            region.target, region.low = target, 1
            if isinstance(target, ir.Global):
                region.shape, region.allocated_at = target.shape, (target.span,)
        return region

    def contents(self, region: Region) -> Contents:
        found: Contents | None = self._executor.slots.get(region)
        return found or self.initial(region)

    def stored(self, address: Value) -> list[int]:
        """How far from the address the cells of its object lie."""
        region, offset = only_target(address)
        return [at - offset for at in self.contents(region).cells] if region and isinstance(offset, int) else []

    def initial(self, region: Region) -> Contents:
        return _UNWRITTEN if region.space is Space.LOCAL else Contents({}, 0)

    def next_version(self) -> int:
        return next(self._versions)

    def load(self, address: Value, scalar: Scalar, name: str) -> Value:
        value: Value | None = None
        for condition, region, offset in reversed([each for each in targets(address) if each.region]):
            assert region
            contents = self.contents(region)
            found = None if _kernels_may_write(region) else contents.read(offset, scalar)
            found = self._unlisted(region, contents, offset, scalar, name) if found is None else found
            value = found if value is None else algebra.choice(condition, found, value, not scalar.is_float)
        return self._unknowns.get(("memory", address), name, scalar) if value is None else value

    def unlisted(self, region: Region, contents: Contents, offset: int, scalar: Scalar) -> Value | None:
        return None if contents.rest is None else self._unlisted(region, contents, offset, scalar, "")

    def _unlisted(self, region: Region, contents: Contents, offset: Value, scalar: Scalar, name: str) -> Value:
        target = region.target
        if region.shape and region.name and isinstance(offset, int) and (not name or isinstance(region.shape, Leaf)):
            name = element_name(region.name, region.shape, offset, scalar.size)
        identity: Hashable = target if isinstance(target, ir.Global) else region, offset
        if scalar is Scalar.PTR and self._swaps[region]:  # or `swap(buffers[i], other)` would make the two one
            identity = identity, self._swaps[region]
        first = self._initializer(target, offset, scalar) if isinstance(target, ir.Global) else None
        if first is None:
            return self._unknowns.get(identity, name or f"a value in {region.name}", scalar)
        assert isinstance(target, ir.Global)
        is_trusted = self.trusts_globals and (bool(first) or self.trusts_zeros) and not contents.rest
        is_function = isinstance(first, Region) and first.space is Space.CODE
        if target.is_const or is_function or (is_trusted and not _kernels_may_write(region)):
            return first
        return self._unknowns.in_doubt(identity, name, scalar, None if scalar is Scalar.PTR else first)

    def _initializer(self, variable: ir.Global, offset: Value, scalar: Scalar) -> Value | None:
        initial = variable.initial
        if initial is None or len(initial) > MOST_CELLS:
            return None
        if not initial and variable.is_const:
            return 0.0 if scalar.is_float else 0
        wanted = (
            initial.items() if isinstance(offset, Term) else [(at, initial[at]) for at in initial.keys() & {offset}]
        )
        cells = {int(at): Cell(each.type, self._executor.evaluate(each)) for at, each in wanted}
        return Contents(cells).read(offset, scalar)

    def store(self, address: Value, cells: dict[int, Cell]) -> None:
        """Stores each cell at its own distance from the address."""
        for condition, region, offset in targets(address):
            if region is None or isinstance(offset, Term) or not (region.space is Space.LOCAL or region.target):
                for cell in cells.values():
                    self.hand_out(cell.value, region)
            if region is None:
                continue
            contents = self.contents(region)
            if isinstance(offset, Term) or len(contents.cells) + len(cells) > MOST_CELLS:
                self._swaps[region] += any(each.scalar is Scalar.PTR for each in cells.values())
                self.scramble(region)
                continue
            for at, (scalar, value) in cells.items():
                if isinstance(condition, Term):
                    old = self.load(algebra.add(region, offset + at), scalar, "")
                    value = algebra.choice(condition, value, old, not scalar.is_float)
                contents = contents.written(int(offset) + at, Cell(scalar, value), contents.rest or 0)
            self._executor.slots[region] = contents
            if contents.rest:
                self._rewritten[region] = None

    def scramble(self, region: Region) -> None:
        """Something was stored in it, at a place that is not known."""
        contents = self.contents(region)
        for cell in contents.cells.values():
            self.hand_out(cell.value)
        if contents.cells or not contents.rest:
            self._executor.slots[region] = Contents({}, self.next_version())

    def hand_out(self, value: Value, into: Region | None = None) -> None:
        """A pointer to host memory is of no use to whoever finds it in device memory."""
        for region in _regions_in(value):
            if not (into and into.space is Space.DEVICE and region.space is Space.HOST):
                self._hand_out(region)

    def overwrite(self, pointer: Value, depth: int = 0, keeps_pointers: bool = False) -> None:
        """What the pointer leads to may have changed. A term is taken to stay, and a constant is then in doubt."""
        for region in _regions_in(pointer):
            if region.space is Space.CODE or (isinstance(region.target, ir.Global) and region.target.is_const):
                continue
            if not keeps_pointers:
                self._hand_out(region)
            old, cells = self.contents(region), {}
            for offset, (scalar, value) in old.cells.items():
                inner = list(_regions_in(value))
                if not isinstance(value, Term) or (not keeps_pointers and any(map(_is_allocation, inner))):
                    name = element_name(region.name, region.shape, offset, scalar.size) if region.shape else ""
                    cells[offset] = Cell(scalar, self._unknowns.in_doubt((region, offset), name, scalar, value))
                else:
                    cells[offset] = Cell(scalar, value)
                    self.kept.add(value)
            if cells != old.cells or not old.rest:
                self._executor.slots[region] = Contents(cells, old.rest or self.next_version())
            for cell in old.cells.values() if depth < _DEEPEST_REACH else ():
                self.overwrite(cell.value, depth + 1, keeps_pointers)

    def _stored_globals(self) -> list[Region]:
        return [each for each in self._regions.values() if each in self._executor.slots]

    def distrust_globals(self) -> None:
        """A function of this file was passed over, and may have set any of them."""
        self.trusts_globals = False
        for region in self._stored_globals():
            self.overwrite(region)

    def distrust_escaped(self) -> None:
        """Code out of sight may have kept an address that it was given, as a parser of options or a callback does."""
        for region in self._stored_globals():
            for cell in self.contents(region).cells.values():
                self.hand_out(cell.value)
        rewritten, self._rewritten = self._rewritten, {}
        for region in (each for each in rewritten if each in self._executor.slots):
            self.overwrite(region, keeps_pointers=True)

    def forget_zeros(self, region: Region) -> None:
        """Code out of sight may have filled in what is zero or was never set."""
        contents = self.contents(region)
        cells = {at: cell for at, cell in contents.cells.items() if cell.value}
        if len(cells) < len(contents.cells) or contents.rest is None:
            self._executor.slots[region] = Contents(cells, contents.rest or 0)


def _regions_in(value: Value) -> Iterator[Region]:
    if isinstance(value, Term) and value.origins & ADDRESS:
        yield from (each.region for each in targets(value) if each.region)


def _is_allocation(region: Region) -> bool:
    return region.space in _ALLOCATED


def _kernels_may_write(region: Region) -> bool:
    return (
        isinstance(region.target, ir.Global) and region.target.space is ir.Space.DEVICE and not region.target.is_const
    )
