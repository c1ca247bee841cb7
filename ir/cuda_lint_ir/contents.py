"""The contents of made-up memory, so that the checker and the simulator see the same data.

Made-up memory has no type until it is read: bytes that nothing wrote give `made_up` of the load's own type, at the
index `offset // size`. A pointer read from the buffer `p` leads into the made-up buffer `*p`.
"""

from __future__ import annotations

import zlib

import numpy as np

from .launch import Fill, Pattern
from .meanings import NUMPY_TYPES, Number, meaning, select
from .operations import Op
from .scalars import Scalar

SMALL = 32  # made-up integers stay under this, so that most tables can be indexed with them
MAX_POINTER_DEPTH = 3  # pointers in a buffer with this many stars are null, which ends every list


def buffer_seed(name: str, seed: int) -> int:
    return zlib.crc32(name.encode("utf-8", "replace"), seed & 0xFFFFFFFF)


def pointee_offset(index: Number) -> Number:
    """Where in `*p` the pointer at `p[index]` leads: far from where its neighbours do."""
    return (index & 0x3FFF) << 24


def scramble(seed: int, index: Number) -> Number:
    word = (index.astype(np.uint32) + np.uint32(seed)) * np.uint32(0x9E3779B1)
    word = (word ^ word >> 15) * np.uint32(0x85EBCA77)
    return word ^ word >> 13


def made_up(fill: Fill, seed: int, index: Number, scalar: Scalar) -> Number:
    """The elements at `index` (int64) of a buffer with this `buffer_seed`. Not for pointers."""
    pattern = fill.pattern
    if pattern is Pattern.CONSTANT:
        return _as(scalar, np.int64(fill.value))
    if pattern is Pattern.BYTES:
        repeated = np.full(scalar.size, fill.value & 0xFF, np.uint8)
        return repeated[0] != 0 if scalar is Scalar.BOOL else repeated.view(NUMPY_TYPES[scalar])[0]
    if pattern is Pattern.RAMP:
        return _as(scalar, index)
    if pattern is Pattern.STEPS and scalar.is_integer and scalar.size >= 4:
        return _as(scalar, ((index & 15) + 1) * fill.value)
    word = scramble(seed, index)
    if scalar.is_float:
        unit = ((word >> 8) + 1).astype(np.float32) * np.float32(2.0**-24)
        value = meaning(Op.CONVERT, Scalar.F32, scalar)(unit if pattern is Pattern.POSITIVE else unit * 2 - 1)
    else:
        span = {Scalar.BOOL: 2, Scalar.U8: 256, Scalar.I8: 128}.get(scalar, SMALL)
        whole = (word >> 8) % span
        value = (whole | 1 if pattern is Pattern.POSITIVE else whole).astype(NUMPY_TYPES[scalar])
    if pattern is Pattern.SPRINKLED:
        return select(word & 3 == 0, _as(scalar, np.int64(fill.value)), value)
    return value


def _as(scalar: Scalar, whole: Number) -> Number:
    return meaning(Op.CONVERT, Scalar.I64, scalar)(whole)
