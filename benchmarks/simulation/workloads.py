"""Each workload's launch, its input and its right result. Inputs are small whole numbers, so sums are exact."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

PORTABLE = Path(__file__).with_name("portable.cu")
TENSOR_CORES = Path(__file__).with_name("tensor_cores.cu")


class Workload(NamedTuple):
    kernel: str
    size: int
    grid: tuple[int, ...]
    block: tuple[int, ...]
    given: NDArray[Any]
    expected: NDArray[Any]
    launches: int = 1
    source: Path = PORTABLE


def _numbers(*shape: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).integers(0, 8, shape, np.int8).astype(np.float32)


def product(size: int = 256) -> Workload:
    matrix = _numbers(size, size)
    return Workload("product", size, (size // 16, size // 16), (16, 16), matrix.ravel(), (matrix @ matrix).ravel())


def reduction(size: int = 1 << 20) -> Workload:
    given = _numbers(size)
    return Workload("reduction", size, (size // 256,), (256,), given, given.reshape(-1, 256).sum(axis=1))


def stencil(size: int = 1024) -> Workload:
    given = _numbers(size + 2, size + 2)
    expected = given[:-2, 1:-1] + given[2:, 1:-1] + given[1:-1, :-2] + given[1:-1, 2:] - 4 * given[1:-1, 1:-1]
    return Workload("stencil", size, (size // 16, size // 16), (16, 16), given.ravel(), expected.ravel())


def collatz(size: int = 1 << 16) -> Workload:
    values, steps = np.arange(1, size + 1), np.zeros(size, np.int32)
    while (values != 1).any():
        steps += values != 1
        values = np.where(values == 1, 1, np.where(values % 2, 3 * values + 1, values // 2))
    return Workload("collatz", size, (size // 256,), (256,), np.arange(1, size + 1, dtype=np.int32), steps)


def gemm(size: int = 256) -> Workload:
    plain = product(size)
    halves = plain.given.astype(np.float16)
    return Workload("gemm", size, (size // 64, size // 16), (128,), halves, plain.expected, source=TENSOR_CORES)


def accumulate(size: int = 256, launches: int = 1000) -> Workload:
    given = _numbers(size)
    return Workload("accumulate", size, (size // 256,), (256,), given, launches * given, launches)


def scale(size: int = 1 << 20) -> Workload:
    """For the figure of memory: a million threads over 16 MB."""
    given = _numbers(2 * size)
    return Workload("scale", size, (size // 256,), (256,), given, 2 * given)
