"""Pointers and objects in a symbolic run. A pointer is the symbol of a region plus an offset."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Shape
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import Struct

from ..terms import algebra
from ..terms.operations import limits
from ..terms.term import ADDRESS, Kind, Symbol, Term, Value, remembered

_MOST_TARGETS = 8  # regions that one pointer is followed into
_MOST_PICKED = 16  # cells among which an index that is no constant is followed
_ADDRESS_SHIFT = 40


class Space(Enum):
    LOCAL = auto()  # a function's variable
    SHARED = auto()
    DEVICE = auto()
    MANAGED = auto()  # both the host and kernels may use it, as also pinned memory
    TENSOR = auto()  # a framework's, on whichever side that keeps it
    HOST = auto()
    UNKNOWN = auto()  # the pointer comes from code or memory that is out of sight
    CODE = auto()


GLOBAL = (Space.DEVICE, Space.MANAGED, Space.TENSOR, Space.UNKNOWN)
"""The spaces that are global memory to a kernel."""


class Region(Symbol):
    """A variable, an allocation or a function. As a term it is the address of its first byte."""

    __slots__ = ("alignment", "allocated_at", "shape", "size", "space", "target")

    def __init__(self, name: str, number: int, space: Space) -> None:
        super().__init__(name, number, ADDRESS, int(space is not Space.UNKNOWN), 1 << 62)
        self.default = (number % (1 << 20) + 1) << _ADDRESS_SHIFT
        self.space = space
        self.size: Value | None = None  # in bytes
        self.alignment = 1
        self.shape: Shape | None = None
        self.target: ir.Variable | ir.Global | ir.Function | None = None
        self.allocated_at: Site = ()


class Symbols:
    """Makes the symbols of one analysis, numbered in order."""

    def __init__(self, first: int = 0) -> None:
        self.made: list[Symbol] = []
        self._first = first

    def new(self, name: str, origin: int, scalar: Scalar, spread: int = 0) -> Symbol:
        """Any value of a type. For a pointer, that is a region of which nothing is known."""
        if scalar is Scalar.PTR:
            symbol: Symbol = self.region(name, Space.UNKNOWN)
            symbol.origins |= origin
        else:
            symbol = self.between(name, origin, *limits(scalar))
        symbol.is_float, symbol.spread = scalar.is_float, spread
        return symbol

    def between(self, name: str, origin: int, low: int, high: int) -> Symbol:
        self.made.append(Symbol(name, self._first + len(self.made), origin, low, high))
        return self.made[-1]

    def region(self, name: str, space: Space, size: Value | None = None, alignment: int = 1) -> Region:
        self.made.append(region := Region(name, self._first + len(self.made), space))
        region.size, region.alignment = size, alignment
        return region

    def like(self, symbol: Symbol, spread: int = 0) -> Symbol:
        """Another value of the same kind."""
        if isinstance(symbol, Region):
            return self.new(symbol.name, symbol.origins, Scalar.PTR, max(symbol.spread, spread))
        other = self.between(symbol.name, symbol.origins, symbol.low, symbol.high)
        other.is_float, other.spread, other.default = symbol.is_float, max(symbol.spread, spread), symbol.default
        return other


class Target(NamedTuple):
    """Where a pointer leads under a condition. With no region it is null or wild, and the offset is the address."""

    condition: Value
    region: Region | None
    offset: Value


def targets(pointer: Value) -> Sequence[Target]:
    is_address = isinstance(pointer, Term) and pointer.origins & ADDRESS
    return _listed_targets(pointer) if is_address else (Target(1, None, pointer),)


@remembered
def _listed_targets(pointer: Value) -> Sequence[Target]:
    found = list(islice(_targets(pointer, 1), _MOST_TARGETS + 1))
    return (*found[:_MOST_TARGETS], *[Target(1, None, pointer)] * (len(found) > _MOST_TARGETS))


def _targets(pointer: Value, condition: Value) -> Iterator[Target]:
    constant, summands = algebra.parts(pointer)
    for term in [each for each, scale in summands.items() if scale == 1 and each.origins & ADDRESS]:
        if type(term) is Region or term.kind is Kind.CHOICE:
            rest = algebra.total(constant, {each: scale for each, scale in summands.items() if each is not term})
            if type(term) is Region:
                yield Target(condition, term, rest)
                return
            if _may_be_pointer(term):
                test, *arms = term.operands
                for arm, holds in zip(arms, (test, algebra.negation(test)), strict=True):
                    if both := algebra.both([condition, holds]):
                        yield from _targets(algebra.add(arm, rest), both)
                return
    yield Target(condition, None, pointer)


@remembered
def _may_be_pointer(value: Value) -> bool:
    if not isinstance(value, Term) or not value.origins & ADDRESS:
        return False
    inner = value.operands[1:] if value.kind is Kind.CHOICE else value.operands if value.kind is Kind.SUM else ()
    return type(value) is Region or any(map(_may_be_pointer, inner))


def only_target(pointer: Value) -> tuple[Region | None, Value]:
    """The region and the offset of a pointer that leads into just one region, or else may only be null."""
    found = [each for each in targets(pointer) if each.region or each.offset != 0]
    return (found[0].region, found[0].offset) if len(found) == 1 else (None, pointer)


class Cell(NamedTuple):
    scalar: Scalar
    value: Value


class Contents(Struct, frozen=True):
    """What an object holds. It is replaced and never changed, so that copying a run's state is cheap."""

    cells: dict[int, Cell]  # by offset
    rest: int | None = None  # grows when the other bytes change; None where nothing has written them

    def read(self, offset: Value, scalar: Scalar) -> Value | None:
        """None where the cells do not tell."""
        if isinstance(offset, Term):
            return self._pick(offset, scalar)
        cell = self.cells.get(int(offset))
        if cell is None or cell.scalar is scalar:
            return cell and cell.value
        is_same = cell.scalar.size == scalar.size >= 4 and not (cell.scalar.is_float or scalar.is_float)
        return None if not is_same else cell.value if isinstance(cell.value, Term) else scalar.wrap(int(cell.value))

    def _pick(self, offset: Term, scalar: Scalar) -> Value | None:
        if not self.cells or scalar.is_float:
            return None
        constant, summands = algebra.parts(offset)
        stride = min(map(abs, summands.values()))
        if any(each % stride for each in summands.values()):
            return None
        low, high = max(offset.low, 0), min(offset.high, max(self.cells))
        places = range(low + (constant - low) % stride, high + 1, stride)
        if not 0 < len(places) <= _MOST_PICKED or (offset.high > high and self.rest is not None):
            return None
        values = {at: value for at in places if (value := self.read(at, scalar)) is not None}
        return algebra.select(offset, values, values.pop(places[-1])) if len(values) == len(places) else None

    def written(self, offset: int, cell: Cell, rest: int) -> Contents:
        """`rest` then stands for the other bytes, if this overwrites a part of a cell."""
        cells, size = self.cells.copy(), cell.scalar.size
        old = cells.get(offset)
        is_split = False
        if old is None or old.scalar.size != size:
            for at in range(offset - 7, offset + size):
                if (other := cells.get(at)) and at + other.scalar.size > offset:
                    del cells[at]
                    is_split |= at < offset or at + other.scalar.size > offset + size
        cells[offset] = cell
        return Contents(cells, rest if is_split else self.rest)


def merged(
    condition: Value,
    one: Contents,
    other: Contents,
    choice: Callable[[Value, Value, Value], Value],
    missing: Callable[[Contents, int, Scalar], Value | None],
) -> Contents:
    """`missing` gives what an object holds where it has no cell, or None if that is undefined."""
    cells = {}
    for offset, cell in (other.cells | one.cells).items():
        mine, theirs = one.cells.get(offset), other.cells.get(offset)
        if mine is theirs:
            cells[offset] = cell
        elif not (mine and theirs and mine.scalar.size != theirs.scalar.size):
            values = [each.read(offset, cell.scalar) for each in (one, other)]
            first, second = (
                missing(each, offset, cell.scalar) if value is None else value
                for each, value in zip((one, other), values, strict=True)
            )
            if first is not None and second is not None:
                cell = Cell(cell.scalar, choice(condition, first, second))
            cells[offset] = cell
    return Contents(cells, max((each.rest for each in (one, other) if each.rest is not None), default=None))
