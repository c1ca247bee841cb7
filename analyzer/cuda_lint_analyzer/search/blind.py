"""Makes up launches for a kernel that nothing in sight launches, from its bounds, its arrays and the axes it uses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from math import prod

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.launch import LARGEST_BLOCK, WARP_SIZE, Dim3, Launch, StatedLaunch
from cuda_lint_ir.operations import Coordinate, Effect
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import ArrayShape, Part, Shape

from ..facts.kernel import KernelFacts
from ..launches.sites import Argument, LaunchSite
from ..symbolic import layouts
from ..symbolic.memory import Symbols
from ..terms.term import INPUT
from .candidate import BLOCK, GRID, Candidate

_FEW_BLOCKS = 4
_LINES = (256, 128, 64, 32, 512, 1024, 16)
_PLANES = (Dim3(16, 16), Dim3(32, 8), Dim3(32, 32), Dim3(8, 8), Dim3(32, 4), Dim3(16, 8), Dim3(32, 2), Dim3(4, 4))
_SOLIDS = (Dim3(8, 8, 4), Dim3(4, 4, 4), Dim3(32, 4, 2), Dim3(8, 8, 8), Dim3(2, 2, 2))


def blocks(kernel: ir.Function, facts: KernelFacts) -> list[Dim3]:
    """The likeliest first."""
    assert kernel.kernel
    bound, used = kernel.kernel.max_threads, facts.coordinates
    extents = [extent for each in facts.shared if (extent := _extents(each))]
    if Coordinate.THREAD_Z in used:
        found = [*(Dim3(*map(_rounded, each[::-1][:3])) for each in extents if len(each) >= 3), *_SOLIDS]
    elif Coordinate.THREAD_Y in used:
        tiles = [Dim3(_rounded(each[-1]), _rounded(each[-2])) for each in extents if len(each) >= 2]
        exact = [Dim3(each[-1], each[-2]) for each in extents if len(each) == 2]
        bounded = [Dim3(width, bound // width) for width in (WARP_SIZE, 16) if bound and bound >= width]
        found = [*bounded, *tiles, *_PLANES, *exact]
    elif not bound and _is_for_one_warp(facts, extents):
        found = [Dim3(WARP_SIZE)]
    else:
        lengths = sorted(
            {length for each in extents for length in (each[-1], _rounded(each[-1])) if length % WARP_SIZE == 0},
            reverse=True,
        )
        odd = [each[-1] for each in extents if len(each) == 1]
        long = [each for each in lengths if each > WARP_SIZE]
        short = [_rounded(each[-1]) for each in extents if len(each) > 1 and 8 <= each[-1] < WARP_SIZE]
        is_small = odd and len(odd) == len(extents) and max(odd) < WARP_SIZE and kernel.is_guessed
        only = [odd[0], odd[0] // 2] if is_small else []  # sorts and scans give each thread two elements
        found = [Dim3(length) for length in (bound or 0, *only, *long, *_LINES[:4], *short[:1], *_LINES, *odd)]
    return [
        each
        for each in dict.fromkeys(found)
        if 0 < each.volume <= (bound or 1024) and each.volume <= 1024 and each.z <= 64
    ] or [Dim3(1)]


def _is_for_one_warp(facts: KernelFacts, extents: list[list[int]]) -> bool:
    """It synchronises only warps, and nothing in it hints at a larger block."""
    is_warp_only = Effect.WARP_BARRIER in facts.effects and Effect.BARRIER not in facts.effects
    return (
        is_warp_only
        and Coordinate.BLOCK_DIM_X not in facts.coordinates
        and all(prod(each) <= WARP_SIZE for each in extents)
    )


def _extents(variable: ir.Global) -> list[int]:
    found, shape = [], variable.shape
    while isinstance(shape, ArrayShape) and shape.length:
        found.append(shape.length)
        shape = shape.element
    return found


def _rounded(length: int) -> int:
    """Without its padding or its halo."""
    return length - length % WARP_SIZE if length > 2 * WARP_SIZE else 1 << (length.bit_length() - 1)


def candidate(kernel: ir.Function, facts: KernelFacts, stated: StatedLaunch, block: Dim3, size: int) -> Candidate:
    """The grid covers `size` threads on each axis that the kernel uses, and every integer argument is `size`."""
    axes = [Coordinate(f"block_{axis}") in facts.coordinates for axis in "xyz"]
    spanning = Dim3(
        *(
            max(-(-size // threads), 2 * (size % 2 == 0)) if is_used else 1
            for threads, is_used in zip(block, axes, strict=True)
        )
    )
    launch = Launch(
        stated.grid or spanning, block, stated.shared_bytes, cooperative=Effect.GRID_BARRIER in facts.effects
    )
    arguments = _arguments(kernel, size)
    names = [*arguments, *[BLOCK] * (not stated.block), *[GRID] * (not stated.grid)]
    return Candidate(
        kernel, launch, arguments, {name: 1 << at for at, name in enumerate(names)}, size, is_blind=not stated.block
    )


def doubled(made: Candidate) -> Candidate | None:
    """With twice the threads, if its block is made up and may be so large."""
    assert made.kernel.kernel
    block = made.launch.block
    if not made.is_blind or 2 * block.volume > min(made.kernel.kernel.max_threads or LARGEST_BLOCK, LARGEST_BLOCK):
        return None
    block = block._replace(y=2 * block.y) if block.y > 1 and block.y < block.x else block._replace(x=2 * block.x)
    return made._replace(launch=made.launch._replace(block=block))


def _arguments(kernel: ir.Function, size: int) -> dict[str, int | float]:
    return made_up(kernel, size, layouts.followed) | made_up(kernel, size, layouts.in_long_arrays)


def made_up(kernel: ir.Function, size: int, among: Callable[[Shape], Iterable[Part]]) -> dict[str, int | float]:
    """A number for each of those parts of the parameters."""
    numbers = ((name, scalar) for name, scalar in _parameters(kernel, among) if scalar is not Scalar.PTR)
    return {name: 0.5 if scalar.is_float else 1 if scalar.size == 1 else size for name, scalar in numbers}


def _parameters(kernel: ir.Function, among: Callable[[Shape], Iterable[Part]]) -> Iterator[tuple[str, Scalar]]:
    assert kernel.kernel
    for parameter in kernel.kernel.parameters:
        yield from ((parameter.name + each.path, each.leaf.scalar) for each in among(parameter.shape))


def site(kernel: ir.Function, facts: KernelFacts, stated: StatedLaunch, block: Dim3) -> LaunchSite:
    """The launch with that block, any arguments, and any grid on the axes that the kernel uses."""
    symbols = Symbols()
    arguments = {
        name: Argument(scalar, symbols.new(name, INPUT, scalar))
        for name, scalar in _parameters(kernel, layouts.followed)
    }
    sizes = {axis: symbols.between(f"gridDim.{'xyz'[axis]}", INPUT, 1, (1 << 31) - 1) for axis in facts.grid_axes}
    for size in sizes.values():
        size.default = _FEW_BLOCKS
    return LaunchSite(
        kernel,
        (kernel.span,),
        stated.grid or tuple(sizes.get(axis, 1) for axis in range(3)),
        block,
        stated.shared_bytes,
        arguments,
        is_cooperative=Effect.GRID_BARRIER in facts.effects,
        assumptions=() if stated.block else (f"the block is {block}",),
        is_made_up=True,
    )
