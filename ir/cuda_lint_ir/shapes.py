"""How bytes are laid out. Shapes give copies their types and findings their names; accesses never need them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from .scalars import Scalar


class Leaf(NamedTuple):
    scalar: Scalar
    pointee: Shape | None = None  # for a pointer, where known

    @property
    def size(self) -> int:
        return self.scalar.size

    @property
    def align(self) -> int:
        return self.scalar.size


class ArrayShape(NamedTuple):
    element: Shape
    length: int  # 0 where it is not known

    @property
    def size(self) -> int:
        return self.element.size * self.length

    @property
    def align(self) -> int:
        return self.element.align


class Member(NamedTuple):
    name: str  # empty for a base class or an anonymous union
    offset: int
    shape: Shape


class RecordShape(NamedTuple):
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
    """Every scalar, in order and with no overlap or padding. A union is read as its first largest member."""
    if isinstance(shape, Leaf):
        yield Part(path, offset, shape)
    elif isinstance(shape, ArrayShape):
        for index in range(shape.length):
            yield from parts(shape.element, f"{path}[{index}]", offset + index * shape.element.size)
    else:
        covered = 0
        for member in sorted(shape.members, key=lambda member: (member.offset, -member.shape.size)):
            if member.offset >= covered:
                for part in parts(member.shape, _dotted(path, member.name), offset + member.offset):
                    covered = part.offset + part.leaf.size - offset
                    yield part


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
