"""Chooses the scalars of a struct that a symbolic run follows. A long array in it is data, and costly to follow."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from itertools import islice

from cuda_lint_ir.shapes import ArrayShape, Leaf, Part, Shape, parts
from cuda_lint_ir.structs import replace

_LONGEST_ARRAY = 16
MOST_PARTS = 1024  # of one struct


def followed(shape: Shape, stored: Collection[int] = ()) -> list[Part]:
    """Those outside long arrays, and those inside at the offsets where something is known to be stored."""
    plain, tabled = _split(shape)
    return plain + [tabled[at] for at in stored if at in tabled] if tabled else plain


def in_long_arrays(shape: Shape) -> Collection[Part]:
    return _split(shape)[1].values()


@lru_cache(256)
def _split(shape: Shape) -> tuple[list[Part], dict[int, Part]]:
    plain = list(islice(parts(_pruned(shape)), MOST_PARTS))
    taken = {each.offset for each in plain}
    return plain, {each.offset: each for each in islice(parts(shape), MOST_PARTS) if each.offset not in taken}


def _pruned(shape: Shape) -> Shape:
    if isinstance(shape, Leaf):
        return shape
    if isinstance(shape, ArrayShape):
        return ArrayShape(_pruned(shape.element), shape.length if shape.length <= _LONGEST_ARRAY else 0)
    return replace(shape, members=tuple(replace(each, shape=_pruned(each.shape)) for each in shape.members))
