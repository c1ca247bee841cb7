"""Turns a launch that is given as terms into one that can be run, by giving its symbols values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from cuda_lint_ir.devices import Device
from cuda_lint_ir.launch import BufferState, Dim3, Fill, Launch, Pattern, Pointee, StatedLaunch
from cuda_lint_ir.meanings import fold
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.structs import replace

from ..launches.coverings import by_thread, coverings
from ..launches.sites import Buffer, LaunchSite, Sizes
from ..symbolic import layouts
from ..symbolic.memory import Region, targets
from ..terms import algebra
from ..terms.assignment import Assignment, satisfying
from ..terms.operations import limits
from ..terms.term import ADDRESS, DEVICE, INPUT, Kind, Symbol, Term, Value, in_order, origins_of, subterms, symbols_of
from . import blind
from .candidate import BLOCK, GRID, SHARED_BYTES, Candidate

_QUOTIENT = 2
_DIVISOR = 8  # at most, for a stride or a group's size; one as large as what it divides leaves a single item
_FARTHEST = 1 << 37  # bytes into an allocation; the engines' regions hold no more


def restated(site: LaunchSite, stated: StatedLaunch) -> LaunchSite:
    """The launch with the parts that the user states. Run-time sizes are then those that give the stated grid."""
    if stated == StatedLaunch():
        return site
    follows = zip(site.grid, stated.grid or (), strict=False) if stated.block in (None, site.block) else ()
    agreed = [each for own, given in follows if isinstance(each := algebra.equal(own, given), Term)]
    return replace(
        site,
        grid=stated.grid or site.grid,
        block=stated.block or site.block,
        shared_bytes=site.shared_bytes if stated.shared_bytes is None else stated.shared_bytes,
        conditions=(*site.conditions, *agreed),
    )


def validity(site: LaunchSite, device: Device) -> list[Value]:
    """The conditions for the launch to start at all."""
    assert site.kernel.kernel
    sizes = zip((*site.grid, *site.block), (*device.max_grid, *device.max_block), strict=True)
    found = [test for size, most in sizes for test in (algebra.at_most(1, size), algebra.at_most(size, most))]
    return [*found, algebra.at_most(site.threads, min(device.max_threads, site.kernel.kernel.max_threads or 1 << 30))]


def likely_values(
    site: LaunchSite, device: Device, size: int, chosen: Mapping[Symbol, int] | None = None
) -> Assignment:
    """Values near `size` with which the host makes the launch, the launch starts and no argument overflows."""
    preferences = [*validity(site, device), algebra.at_most(site.shared_bytes or 0, device.shared_opt_in)]
    for scalar, value in site.arguments.values():
        if scalar.is_integer and isinstance(value, Term):
            preferences += [algebra.both([algebra.at_most(0, value), algebra.at_most(value, limits(scalar)[1])])]
    # A count that is divided by other sizes, as in `numel / (rows * columns)`, is a multiple of them.
    for term in subterms([*site.grid, *(each.value for each in site.arguments.values())]):
        if term.kind in (Kind.FLOOR_DIV, Kind.QUOTIENT) and isinstance(term.operands[0], Symbol):
            preferences += [algebra.at_most(_QUOTIENT, term)] * (origins_of(term.operands[1]) == INPUT)
        elif term.kind in (Kind.FLOOR_DIV, Kind.QUOTIENT) and _is_open_divisor(site, term.operands[1]):
            preferences.append(algebra.at_most(term.operands[1], _DIVISOR))
    return satisfying(Assignment(size, chosen), site.relevant_conditions, preferences)


def _is_open_divisor(site: LaunchSite, value: Value) -> bool:
    is_open = isinstance(value, Symbol) and value.origins == INPUT and value.default is None
    return is_open and value not in symbols_of(site.block)


def launch_of(site: LaunchSite, values: Assignment) -> Launch:
    def dim3(sizes: Sizes) -> Dim3:
        return Dim3(*(Scalar.U32.wrap(int(values(each))) for each in sizes))

    shared = None if site.shared_bytes is None else max(0, int(values(site.shared_bytes)))
    return Launch(
        dim3(site.grid), dim3(site.block), shared, site.is_cooperative, dim3(site.cluster) if site.cluster else None
    )


def arguments_of(site: LaunchSite, values: Assignment) -> dict[str, int | float]:
    """As a witness has them: the numbers, and the pointers that are null."""
    numbers = {name: _number(values(value), scalar) for name, (scalar, value) in site.arguments.items()}
    return {name: each for name, each in numbers.items() if site.arguments[name].scalar is not Scalar.PTR or not each}


def candidate(site: LaunchSite, device: Device, values: Assignment) -> Candidate | None:
    """None if the launch would not start. A guessed grid is cut to the limit, as only a few of its blocks are run."""
    launch = launch_of(site, values)
    axes = zip(site.grid, launch.grid, device.max_grid, strict=True)
    launch = launch._replace(
        grid=Dim3(*(min(size, most) if isinstance(term, Term) else size for term, size, most in axes))
    )
    if values.violated(validity(replace(site, grid=launch.grid), device)):
        return None
    bits = {symbol: 1 << at for at, symbol in enumerate(in_order(site.symbols)) if not symbol.origins & ADDRESS}

    def mask(symbols: Iterable[Symbol]) -> int:
        return sum(bits.get(each, 0) for each in symbols)

    numbers = {name: each for name, each in site.arguments.items() if each.scalar is not Scalar.PTR}
    parts = {name: symbols_of([value]) for name, (_, value) in numbers.items()}
    parts |= {GRID: symbols_of(site.grid), BLOCK: symbols_of(site.block), SHARED_BYTES: symbols_of([site.shared_bytes])}
    places = dict(_places(site, values))
    pointees = _pointees(
        site, values, places, symbols_of(each.value for each in numbers.values() if each.scalar.is_integer)
    )
    aliased = [
        name for name, each in pointees.items() if sum(other.buffer == each.buffer for other in pointees.values()) > 1
    ]
    parts |= {name: symbols_of([site.arguments[name].value]) for name in aliased}
    in_arrays = blind.made_up(site.kernel, values.size, layouts.in_long_arrays)
    unfollowed = {name: value for name, value in in_arrays.items() if name not in site.arguments}
    is_blind = site.is_made_up and bool(site.assumptions)  # its one assumption is the block
    invented = [*unfollowed, *[BLOCK] * is_blind]
    refused = symbols_of(values.violated(site.relevant_conditions))
    return Candidate(
        kernel=site.kernel,
        launch=launch,
        arguments=unfollowed | arguments_of(site, values),
        guessed={name: 1 << at for at, name in enumerate(invented, len(site.symbols))}
        | {name: own for name, symbols in parts.items() if (own := mask(symbols))},
        size=values.size,
        launched_at=site.span,
        is_blind=is_blind,
        is_invented=site.is_guessed,
        refused=mask(refused),
        extents=frozenset() if refused or site.is_guessed else _extents(site, parts),
        block_follows_size=_block_follows_size(site),
        fills={name: fill for name, (region, _) in places.items() if (fill := _fill(site.buffers.get(region)))},
        pointees=pointees,
        assumptions=() if site.is_made_up else site.assumptions,
    )


def _number(value: float, scalar: Scalar) -> int | float:
    if scalar in (Scalar.F16, Scalar.BF16) and not isinstance(value, float):
        return float(fold(Op.CONVERT, scalar, Scalar.F64, int(value) & 0xFFFF))
    return float(value) if scalar.is_float else scalar.wrap(int(value))


def _places(site: LaunchSite, values: Assignment) -> Iterator[tuple[str, tuple[Region, int]]]:
    """The region and the offset of each pointer argument that has them."""
    for name, (scalar, pointer) in site.arguments.items():
        for condition, region, offset in targets(pointer) if scalar is Scalar.PTR else ():
            if region and values(condition) and abs(values(offset)) < _FARTHEST:
                yield name, (region, int(values(offset)))


def _pointees(
    site: LaunchSite, values: Assignment, places: Mapping[str, tuple[Region, int]], sizes: frozenset[Symbol]
) -> dict[str, Pointee]:
    """An allocation's size is given only where it follows from the same symbols as all the launch's own sizes."""
    free = {each for each in sizes | symbols_of(site.grid) if not each.origins & DEVICE}
    names: dict[Region, list[str]] = {}
    for name, (region, _) in places.items():
        names.setdefault(region, []).append(name)
    found = {}
    for name, (region, offset) in places.items():
        buffer = site.buffers.get(region) or Buffer(None)
        is_sized = buffer.size is not None and symbols_of([buffer.size]) == free and 0 < values(buffer.size) < _FARTHEST
        if is_sized or len(names[region]) > 1:
            size = int(values(buffer.size or 0)) if is_sized else None
            found[name] = Pointee(names[region][0], size, offset, state_of(buffer))
    return found


def state_of(buffer: Buffer) -> BufferState:
    if buffer.is_freed == 1:
        return BufferState.FREED
    if buffer.is_host_only and not buffer.was_handed_out:
        return BufferState.HOST
    return BufferState.UNWRITTEN if buffer.written == 0 and not buffer.kernels else BufferState.WRITTEN


def _fill(buffer: Buffer | None) -> Fill | None:
    if buffer is None or buffer.fill is None:
        return None
    return Fill(Pattern.BYTES, buffer.fill) if buffer.fill else Fill(Pattern.CONSTANT, 0)


def _extents(site: LaunchSite, parts: Mapping[str, frozenset[Symbol]]) -> frozenset[str]:
    covered = symbols_of(each.items for each in by_thread(site))
    if not covered or parts[BLOCK] or not parts[GRID].isdisjoint(site.rounded):
        return frozenset()
    return frozenset(name for name, symbols in parts.items() if symbols and symbols <= covered) | {GRID}


def _block_follows_size(site: LaunchSite) -> bool:
    """The block is computed from a size that the kernel is given too, and not picked by a caller."""
    own = {each for each in symbols_of(site.block) if not each.origins & DEVICE and each.default is None}
    given = symbols_of(value for scalar, value in site.arguments.values() if scalar.is_integer)
    dividing = symbols_of(each.per_block for each in coverings(site))
    return bool(own) and not symbols_of(site.block[1:]) and own <= given and own.isdisjoint(site.restricted | dividing)
