"""The memory of a symbolic thread. Its own variables have contents; a load from anywhere else gives a new symbol."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Leaf, innermost
from cuda_lint_ir.structs import replace

from ..launches.buffers import DEVICE_ALIGNMENT
from ..symbolic.executor import Executor
from ..symbolic.memory import Cell, Contents, Region, Space, targets
from ..terms import algebra
from ..terms.term import ADDRESS, DATA, FORGOTTEN, THREAD, Symbol, Term, Value, is_float, symbols_of
from .events import Trace, is_of_host
from .spread import BY_THREAD

PARAMETER, SCRAMBLED = 0, 1
"""As the `rest` of a thread's object: its other bytes are the same in all threads, or may be anything."""

_SHARED_ALIGNMENT = 1024  # what the simulator gives each array, and the most that code asks for
_MOST_CELLS = 512
_UNWRITTEN = Contents({})


def is_local(region: Region) -> bool:
    return region.space is Space.LOCAL and not is_of_host(region)


class ThreadObjects:
    def __init__(self, executor: Executor, trace: Trace) -> None:
        self.has_lost_shared_address = False  # so a pointer of unknown origin may lead into shared memory
        self.reused: list[tuple[Region, Symbol]] = []  # loads that were taken to give what an earlier one gave
        self._executor = executor
        self._trace = trace
        self._regions: dict[Hashable, Region] = {}
        self._loaded: dict[Hashable, Symbol] = {}
        self._has_lost_local = False
        self._losing: set[Region] = set()  # as objects may point to each other
        self._read_alike: set[Region | None] = set()
        self._stores: Counter[Region | None] = Counter()
        self._any_float = trace.symbols.new("a float", DATA, Scalar.F32, BY_THREAD)
        self._padding = trace.padding = trace.symbols.like(self._any_float)

    @property
    def rereads_what_it_writes(self) -> bool:
        """A load from one address was taken to give all threads the same, though the kernel stores in that buffer."""
        return any(self._stores[region] for region in self._read_alike)

    def unknown(self, name: str, scalar: Scalar, spread: int, origin: int = DATA) -> Symbol:
        """Floats that differ between threads are all one symbol, as nothing more is ever asked of them."""
        if scalar.is_float and spread == BY_THREAD:
            return self._any_float
        return self._trace.symbols.new(name, origin, scalar, spread)

    def region_of(self, target: ir.Global | ir.Function) -> Region:
        is_dynamic = isinstance(target, ir.Global) and target.is_dynamic
        key = "dynamic" if is_dynamic else target
        if key not in self._regions:
            region = self._regions[key] = self._trace.symbols.region(target.name, Space.CODE)
            region.target = target
            if isinstance(target, ir.Global):
                is_shared = target.space is ir.Space.SHARED
                region.space = Space.SHARED if is_shared else Space.DEVICE
                region.size = self._trace.site.shared_bytes if is_dynamic else target.shape.size or None
                region.shape, region.allocated_at = target.shape, (target.span,)
                region.alignment = _SHARED_ALIGNMENT if is_shared else DEVICE_ALIGNMENT
                if is_dynamic and not isinstance(target.shape, ArrayShape):
                    region.shape = ArrayShape(target.shape, 0)
        return self._regions[key]

    def contents(self, region: Region) -> Contents:
        found: Contents | None = self._executor.slots.get(region)
        return found or _UNWRITTEN

    def read(self, region: Region | None, offset: Value, scalar: Scalar, is_volatile: bool) -> Value:
        if region is None or is_volatile:
            is_alike = not is_volatile and not self._may_be_own(offset)
            symbol = self.unknown("a loaded value", scalar, self._trace.spread(offset) if is_alike else BY_THREAD)
            self._read_alike.update([None] * (symbol.spread < BY_THREAD))
            self._trace.flags.update([symbol] * bool(region and isinstance(offset, int) and not scalar.is_float))
            return symbol
        if is_local(region):
            contents = self.contents(region)
            value = contents.read(offset, scalar)
            return self._unlisted(region, contents, offset, scalar) if value is None else value
        name, spread = self._trace.name_of(region), max(self._trace.spread(offset), region.spread)
        spread = BY_THREAD if region.space is Space.UNKNOWN and self._may_be_own(region) else spread
        if spread < BY_THREAD and region.space is not Space.SHARED and not scalar.is_float:
            self._read_alike.add(region)
        if region.space is Space.SHARED or scalar.is_float:
            return self.unknown(name, scalar, spread)
        if not self._stores[region] and (known := self._known(region, offset, scalar)) is not None:
            return known
        key = region, offset, scalar, self._stores[region]
        if key in self._loaded:
            self.reused.append((region, self._loaded[key]))
        else:
            self._loaded[key] = symbol = self.unknown(f"*{name}" if scalar is Scalar.PTR else name, scalar, spread)
            self._bound_by_table(symbol, region, scalar)
        return self._loaded[key]

    def _may_be_own(self, address: Value) -> bool:
        """A pointer that was lost track of may lead to an object of the thread's, which each has at one address."""
        return self._has_lost_local and any(
            not is_of_host(each) and (each.origins & (DATA | FORGOTTEN) or isinstance(each, Region))
            for each in symbols_of([address])
        )

    def _known(self, region: Region, offset: Value, scalar: Scalar) -> Value | None:
        """What the host or a constant's initialiser has put there."""
        target, buffer = region.target, self._trace.site.buffers.get(region)
        if isinstance(target, ir.Global) and target.is_const and target.initial and isinstance(offset, int):
            literal = target.initial.get(offset)
            return self._executor.evaluate(literal) if literal and literal.type is scalar else None
        if buffer and buffer.contents and not self._executor.open_loops:
            return buffer.contents.read(offset, scalar)
        return None

    @staticmethod
    def _bound_by_table(symbol: Symbol, region: Region, scalar: Scalar) -> None:
        target = region.target
        if isinstance(target, ir.Global) and target.is_const and target.initial and scalar.is_integer:
            values = [
                each.value for each in target.initial.values() if isinstance(each, ir.Const) and each.type is scalar
            ]
            if len(values) == len(target.initial):
                symbol.low, symbol.high = int(min(0, *values)), int(max(0, *values))

    def _unlisted(self, region: Region, contents: Contents, offset: Value, scalar: Scalar) -> Value:
        if contents.rest != PARAMETER:
            for cell in contents.cells.values() if scalar.size >= 4 and not scalar.is_float else ():
                self.lose(cell.value)
            return self.unknown(region.name, scalar, BY_THREAD, FORGOTTEN)
        key = region, offset, scalar
        if key not in self._loaded:
            self._loaded[key] = self.unknown(region.name, scalar, self._trace.spread(offset))
        return self._loaded[key]

    def unlisted(self, region: Region, contents: Contents, offset: int, scalar: Scalar) -> Value | None:
        """In a general trip, what this trip has not written may hold what an earlier one wrote."""
        is_undefined = contents.rest is None and not (self._executor.open_loops and region.name)
        return None if is_undefined else self._unlisted(region, contents, offset, scalar)

    def write(self, condition: Value, region: Region | None, offset: Value, cells: dict[int, Cell]) -> None:
        if region is None or not is_local(region):
            for cell in cells.values():
                self.lose(cell.value)
            self._stores[region] += 1
            return
        for cell in cells.values() if region in self._trace.unseen_writes else ():
            self.lose(cell.value)
        contents = self.contents(region)
        element = innermost(region.shape) if isinstance(region.shape, ArrayShape) else None
        holds_floats = isinstance(element, Leaf) and element.scalar.is_float
        if holds_floats or isinstance(offset, Term) or isinstance(condition, Term) or len(contents.cells) > _MOST_CELLS:
            self.scramble(region, *(each.value for each in cells.values()))
            return
        rest = None if contents.rest is None else SCRAMBLED
        for at, cell in cells.items():
            contents = contents.written(int(offset) + at, cell, SCRAMBLED)
        self._executor.slots[region] = contents if rest is None else replace(contents, rest=rest)

    def scramble(self, region: Region, *stored: Value) -> None:
        contents = self.contents(region)
        for value in (*stored, *(each.value for each in contents.cells.values())):
            self.lose(value)
        if contents.cells or contents.rest != SCRAMBLED:
            self._executor.slots[region] = Contents({}, SCRAMBLED)

    def lose(self, value: Value | None) -> None:
        """The value goes where it is not followed."""
        if isinstance(value, Term) and value.origins & ADDRESS:
            for region in (each for each in value.symbols if isinstance(each, Region)):
                self.has_lost_shared_address |= region.space is Space.SHARED
                self._has_lost_local |= is_local(region)
                self._trace.unseen_writes.add(region)
                if region not in self._losing:
                    self._lose_contents(region)

    def _lose_contents(self, region: Region) -> None:
        """Whoever has the address of a thread's object can read the pointers in it."""
        self._losing.add(region)
        for cell in self.contents(region).cells.values() if is_local(region) else ():
            self.lose(cell.value)
        self._losing.remove(region)

    def reached_from(self, pointer: Value) -> list[Region]:
        """The regions that code can get at through the pointer, and through the pointers in the thread's objects."""
        found: list[Region] = []
        pending = [pointer]
        for each in pending:
            for region in (target.region for target in targets(each)):
                if region and region not in found:
                    found.append(region)
                    cells = self.contents(region).cells.values() if is_local(region) else ()
                    pending += (value for _, value in cells if isinstance(value, Term) and value.origins & ADDRESS)
        return found

    def choice(self, condition: Value, chosen: Value, other: Value) -> Value:
        if (is_float(chosen) or is_float(other)) and chosen != other and isinstance(condition, Term):
            is_padded = condition.origins & THREAD and not (isinstance(chosen, Term) and isinstance(other, Term))
            if is_padded and self._trace.spread(condition) == BY_THREAD:
                return self._padding
            return self.unknown("a float", Scalar.F32, max(map(self._trace.spread, (condition, chosen, other))))
        return algebra.choice(condition, chosen, other)
