"""Which element of a matrix each lane holds in each of its registers, as tables for the engine.

The layouts of `mma.sync` and `wgmma` are those of the PTX ISA. CUDA leaves wmma's open; these are an H100's.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.tensors import Arrangement, Element, Family, Product, Role

from ..engine.async_state import Fragment
from ..engine.operations import SCALARS
from ..engine.storage import Bytes

Places = NDArray[np.int64]

ROOM = 1 << 15  # bytes of staging memory for each matrix
_SCALARS = {Element.F16: Scalar.F16, Element.BF16: Scalar.BF16, Element.S32: Scalar.I32, Element.F64: Scalar.F64}
_TABLED = (Element.B1, Element.S4, Element.U4, Element.S8, Element.U8, Element.E4M3, Element.E5M2)
_TF32_BITS = 0xFFFFE000


class _Shape(NamedTuple):
    family: Family
    m: int
    n: int
    k: int


def fragment(form: Product, role: Role, element: Element, slot: int, is_described: bool = False) -> Fragment:
    """All but its operands. `slot` is its place in the staging memory."""
    lines, is_transposed = (form.m, form.transposes_a) if role is Role.A else (form.n, form.transposes_b)
    if is_described:
        places = _described_places(lines, form.k, element.bits, is_transposed)
        places = places.T if role is Role.B else places
    else:
        places = _register_places(_Shape(form.family, form.m, form.n, form.k), role, element)
    made = Fragment(
        is_described=is_described,
        is_transposed=is_transposed,
        lines=lines,
        words=form.words(role, element),
        word_size=element.word_bits // 8,
        start=slot * ROOM,
        places=_table(places + 8 * slot * ROOM),
        bits=element.bits,
        scalar=SCALARS.index(_SCALARS.get(element, Scalar.F32)),
        mask=_TF32_BITS if element is Element.TF32 else Scalar.I64.wrap((1 << element.bits) - 1),
    )
    if form.counts_differences and role is not Role.SUMS:
        # a xor b is 1/2 - (1 - 2a)(1 - 2b) / 2, and the product's bias adds the halves.
        made.table = _floats([-0.5, 0.5] if role is Role.A else [1, -1])
    elif element in _TABLED:
        made.table = _floats(_values(element))
    return made


@cache
def arrangement(form: Arrangement) -> tuple[Places, Places] | None:
    """The bits that elements move from and those that they move to, within a fragment. None where nothing moves."""
    held = _register_places(_Shape(Family.WMMA, form.m, form.n, form.k), form.role, form.element)
    held = (held if form.by_rows else held.T).reshape(-1)  # in the order of memory
    bits, word_bits = form.element.bits, form.element.word_bits
    piece, inner = np.divmod(np.arange(held.size) * bits, 8 * form.piece_bytes)
    word, bit = np.divmod(piece // 32 * 8 * form.piece_bytes + inner, word_bits)
    in_pieces = (word * 32 + piece % 32) * word_bits + bit
    if form.is_store:
        return None if (held == in_pieces).all() else (held, in_pieces)
    size = held.size * bits
    repeats = 8 * 32 * form.fragment_bytes // size
    if repeats == 1 and (held == in_pieces).all():
        return None
    return np.tile(in_pieces, repeats), (held + size * np.arange(repeats)[:, None]).reshape(-1)


def moved(places: Places, form: Arrangement, slot: int) -> Fragment:
    """One side of an arrangement."""
    word_size = form.element.word_bits // 8
    return Fragment(
        words=form.fragment_bytes // word_size,
        word_size=word_size,
        start=slot * ROOM,
        places=_table(places + 8 * slot * ROOM),
        bits=form.element.bits,
    )


@cache
def _register_places(shape: _Shape, role: Role, element: Element) -> Places:
    """For each row and column, the element's first bit, where each word comes for all the lanes before the next."""
    family, m, n, k = shape
    is_swapped = family is Family.WMMA and m < n  # the hardware then multiplies the transposes
    word_bits = element.word_bits
    if role is Role.SUMS:
        places = _tiles(*((n, m) if is_swapped else (m, n)), 2, 16, element.bits, word_bits)
        return places.T if is_swapped else places
    is_first = (role is Role.A) != is_swapped
    places = _tiles(
        m if role is Role.A else n, k, word_bits // element.bits, 16 if is_first else 8, element.bits, word_bits
    )
    return places if role is Role.A else places.T


def _tiles(lines: int, length: int, run: int, height: int, bits: int, word_bits: int) -> Places:
    """Four lanes share a line, each with `run` neighbours. Eight lines make a tile, and `height` lines a band.

    A lane's elements go down a band's tiles first, then along the band, and then to the next band.
    """
    line, place = np.indices((lines, length))
    stacked = min(height, lines) // 8
    tile = (line // (8 * stacked) * (length // (4 * run)) + place // (4 * run)) * stacked + line // 8 % stacked
    word, bit = np.divmod((tile * run + place % run) * bits, word_bits)
    places: Places = (word * 32 + line % 8 * 4 + place // run % 4) * word_bits + bit
    return places


def _described_places(lines: int, k: int, bits: int, is_transposed: bool) -> Places:
    line, depth = np.indices((lines, k))
    places: Places = ((line // 8 * k + depth) * 8 + line % 8 if is_transposed else line * k + depth) * bits
    return places


def _values(element: Element) -> NDArray[np.float64]:
    """Of each pattern of bits."""
    codes = np.arange(1 << element.bits)
    if element is Element.E5M2:
        return (codes << 8).astype(np.uint16).view(np.float16).astype(np.float64)
    if element is Element.E4M3:
        exponent, fraction = codes >> 3 & 15, codes & 7
        size = np.where(exponent, (8 + fraction) * 2.0 ** (exponent - 10), fraction * 2.0**-9)
        return np.where(codes & 127 == 127, np.nan, np.where(codes & 128, -size, size))
    is_signed = element in (Element.S4, Element.S8)
    return (codes - is_signed * (codes >> element.bits - 1 << element.bits)).astype(np.float64)


def _floats(values: list[float] | NDArray[np.float64]) -> Bytes:
    return Bytes(np.array(values, np.float32).view(np.uint8))


def _table(places: Places) -> Bytes:
    return Bytes(np.ascontiguousarray(places, np.int32).reshape(-1).view(np.uint8))
