"""How bytes are laid out. Shapes give copies their types and findings their names; accesses never need them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from .scalars import Scalar
from .structs import Struct


class Leaf(NamedTuple):
    scalar: Scalar
    pointee: Shape | None = None  # for a pointer, where known

    @property
    def size(self) -> int:
        return self.scalar.size

    @property
    def align(self) -> int:
        return self.scalar.size


class ArrayShape(Struct, frozen=True):
    element: Shape
    length: int  # 0 where it is not known

    @property
    def size(self) -> int:
        return self.element.size * self.length

    @property
    def align(self) -> int:
        return self.element.align


class Member(Struct, frozen=True):
    name: str  # empty for a base class or an anonymous union
    offset: int
    shape: Shape


class RecordShape(Struct, frozen=True):
    name: str
    members: tuple[Member, ...]  # those of a union overlap
    size: int
    align: int


Shape = Leaf | ArrayShape | RecordShape


class Part(NamedTuple):
    """One scalar in a shape."""

    path: str  # such as `.size[2]`
    offset: int
    leaf: Leaf


def parts(shape: Shape, path: str = "", offset: int = 0) -> Iterator[Part]:
    """Every scalar, in order and with no overlap or padding. Of a union, the largest members come first."""
    if isinstance(shape, Leaf):
        yield Part(path, offset, shape)
    elif isinstance(shape, ArrayShape):
        for index in range(shape.length):
            yield from parts(shape.element, f"{path}[{index}]", offset + index * shape.element.size)
    else:
        members = sorted(shape.members, key=lambda member: (member.offset, -member.shape.size))
        if any(later.offset < earlier.offset + earlier.shape.size for earlier, later in pairwise(members)):
            yield from (part._replace(offset=offset + part.offset) for part in _overlapping(members, path))
            return
        for member in members:
            yield from parts(member.shape, _dotted(path, member.name), offset + member.offset)


def _overlapping(members: list[Member], path: str) -> list[Part]:
    """The scalars of the first members, and those of later ones that lie in their padding."""
    taken: set[int] = set()
    found, left_over = [], set[int]()
    for member in members:
        for part in parts(member.shape, _dotted(path, member.name), member.offset):
            span = range(part.offset, part.offset + part.leaf.size)
            if taken.isdisjoint(span):
                taken.update(span)
                found.append(part)
            left_over.update(span)
    found += (Part(path, at, Leaf(Scalar.U8)) for at in left_over - taken)
    return sorted(found, key=lambda part: part.offset)


@lru_cache(64)
def padding(shape: Shape) -> bytes:
    """One byte for each of the shape's: 1 where no member lies, else 0."""
    if isinstance(shape, Leaf):
        return bytes(shape.size)
    if isinstance(shape, ArrayShape):
        return padding(shape.element) * shape.length
    unused = bytearray(b"\1" * shape.size)
    for member in shape.members:
        place = slice(member.offset, member.offset + member.shape.size)
        unused[place] = bytes(map(min, unused[place], padding(member.shape)))
    return bytes(unused)


def element_name(name: str, shape: Shape, offset: int, size: int) -> str:
    """The source's name for `size` bytes at `offset`, such as `tile[3][4].x`. Only the first index may overrun."""
    while True:
        if isinstance(shape, ArrayShape) and shape.element.size:
            index, offset = divmod(offset, shape.element.size)
            name, shape = f"{name}[{index}]", shape.element
        elif isinstance(shape, RecordShape):
            inside = [m for m in shape.members if m.offset <= offset and offset + size <= m.offset + m.shape.size]
            if not inside:
                return name
            member = min(inside, key=lambda member: innermost(member.shape).size != size)
            name, shape, offset = _dotted(name, member.name), member.shape, offset - member.offset
        else:
            return name
        if offset == 0 and size >= shape.size:
            return name


def innermost(shape: Shape) -> Shape:
    return innermost(shape.element) if isinstance(shape, ArrayShape) else shape


def _dotted(path: str, name: str) -> str:
    return f"{path}.{name}" if name else path
