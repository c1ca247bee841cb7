"""Chooses the kernel, the launch and the arguments: from the user, else from the source, else by a guess."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.findings import Evidence, Severity
from cuda_lint_ir.launch import Dim3, Launch, Pointee, StatedLaunch, Witness
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.structs import replace
from cuda_lint_simulator.flows import counters
from cuda_lint_simulator.run import Argument, ArgumentError

from .._analysis import stated_check
from .._analysis.homes import Home
from .._analysis.launches import SourceLaunch, source_launches
from .._analysis.pipeline import FileAnalysis, KernelAnalysis
from .._analysis.subjects import ListedKernel
from .._analysis.units import Units
from .._config import stated_launches
from .._embedded.readings import readings
from .._errors import UsageError
from . import buffers, embedded, kernels, replaying, sizes
from .records import (
    BLOCK,
    GRID,
    SHARED_BYTES,
    ZEROS,
    Choice,
    Origin,
    Overruled,
    Request,
    Suspected,
    UnknownArgument,
)
from .refused import refused_launch

_MOST_GUESSED_THREADS = 1 << 20  # a run of more would take seconds


def choose(units: Units, request: Request) -> Choice:
    """Works out all that the request leaves open. Raises `UsageError` or `ArgumentError`."""
    choice = (
        replaying.choose_witness(units, request, request.finding) if request.finding else _launching(units, request)
    )
    known = kernels.argument_names(choice.kernel)
    for name in request.arguments:
        if name not in known:
            raise UnknownArgument(choice.kernel, name, known)
    for name in request.fills.keys() - buffers.shapes(choice.kernel).keys():
        raise ArgumentError(choice.kernel, f"'{name}' is neither a pointer nor a variable that the kernel uses")
    return choice


def _launching(units: Units, request: Request) -> Choice:
    found = kernels.homes_in(readings(units, request.path), request.path, units.options.kernel)
    candidates = list(found)
    candidates = [each for each in candidates if each.definition.span.line == request.kernel_line] or candidates
    home = kernels.likeliest(candidates, request.arguments)
    reading = found[home]
    units, request = reading.units, replace(request, path=reading.path)
    stated = _stated_launch(units, home)
    choice = _as_stated(units, home, stated, request) or _inferred(units, home, stated, request)
    others = dict.fromkeys(each.definition.name for each in candidates if each.definition.name != home.definition.name)
    fills = {**dict.fromkeys(counters(choice.kernel), ZEROS), **choice.fills}
    launch = choice.launch._replace(cluster=request.cluster or choice.launch.cluster)
    return embedded.qualified(replace(choice, launch=launch, fills=fills, other_kernels=tuple(others)), reading)


def _stated_launch(units: Units, home: Home) -> StatedLaunch:
    settings = units.options.launches.get(home.definition.name, StatedLaunch())
    try:
        return stated_launches.combined(units.options.launch, stated_launches.above(home.definition.extent), settings)
    except UsageError as error:
        raise UsageError(f"the launch stated above {home.definition.name} is wrong: {error}") from None


def _as_stated(units: Units, home: Home, stated: StatedLaunch, request: Request) -> Choice | None:
    """The launch as it was stated, if that leaves no size or number open. The checker then has nothing to add."""
    if not (stated.grid and stated.block):
        return None
    kernel = kernels.instance(home, units.options.kernel)
    numbers = (
        each for each in kernels.parameter_parts(kernel, request.arguments) if each.leaf.scalar is not Scalar.PTR
    )
    if any(each.path not in request.arguments for each in numbers):
        return None
    if stated.shared_bytes is None and kernels.has_dynamic_shared(kernel):
        return None
    in_source = [] if stated == request.launch else source_launches(*home)  # flags alone need no host code to be run
    return Choice(
        kernel,
        home.unit.device,
        Launch(stated.grid, stated.block, stated.shared_bytes or 0),
        request.arguments,
        dict.fromkeys((GRID, BLOCK, SHARED_BYTES, *request.arguments), Origin.GIVEN),
        fills=request.fills,
        assumptions=kernels.assumptions(home, kernel),
        launch_findings=stated_check.mismatches(home.definition, in_source, units.options),
    )


def _inferred(units: Units, home: Home, stated: StatedLaunch, request: Request) -> Choice:
    """Has the checker find a launch, and lays what the user gave over it."""
    analysis, definition = FileAnalysis(units, request.path), home.definition
    own = (each for each in analysis.subjects if each.span.location == definition.span.location and each.homes)
    subject = next(own, None) or ListedKernel(definition.name, definition.span, homes=[home])
    checked = analysis.kernel(subject)
    kernel, found, source = _found_launch(checked, home, units.options.kernel)
    given = {name for name, part in zip((GRID, BLOCK, SHARED_BYTES), stated, strict=False) if part is not None}
    origins = dict.fromkeys((GRID, BLOCK, SHARED_BYTES), Origin.GUESSED)
    arguments = kernels.completed_arguments(kernel, request, found.arguments)
    origins |= dict.fromkeys(arguments, Origin.GUESSED)
    origins |= {name: Origin.INFERRED for name in _known_parts(source) if name in origins}
    origins |= dict.fromkeys((*given, *request.arguments), Origin.GIVEN)
    shared_bytes = found.launch.shared_bytes if stated.shared_bytes is None else stated.shared_bytes
    if shared_bytes is None and not kernels.has_dynamic_shared(kernel):
        shared_bytes = 0
    block = stated.block or found.launch.block
    grid, fitted = _fitted(kernel, stated.grid or found.launch.grid, block, arguments, origins)
    alarms = [each for each in checked.concluded(units.options.confirm) if each.severity is not Severity.INFO]
    return Choice(
        kernel,
        checked.device or home.unit.device,
        found.launch._replace(grid=grid, block=block, shared_bytes=shared_bytes),
        fitted,
        origins,
        fills={**found.fills, **request.fills},
        assumptions=kernels.assumptions(home, kernel),
        launched_at=source.location if source else checked.report.launched_at,
        suspected=[Suspected(each.claim, each.finding) for each in checked.suspicions],
        launch_findings=[each for each in alarms if each.evidence is Evidence.COMPUTED],
        replayable=[each for each in alarms if each.witness],
        pointees=_allocations(kernel, found, fitted, request),
        overruled=list(_overruled(request.launch, [source] if source else [])),
    )


def _found_launch(
    checked: KernelAnalysis, home: Home, name: str | None
) -> tuple[ir.Function, Witness, SourceLaunch | None]:
    """The instance, its launch with the arguments, and the launch in the source that this comes from, if any."""
    if refused := refused_launch(checked):
        return refused.kernel, Witness(refused.kernel.name, refused.launch, refused.arguments, ()), refused
    kernel, best = checked.kernel, checked.report.launch
    if not (kernel and best):
        reason = f" ({checked.report.reason})" if checked.report.reason else ""
        problem = f"no launch could be inferred{reason}, so give the grid, the block and each number"
        raise ArgumentError(kernels.instance(home, name), problem)
    there = (each for each in checked.launches if each.kernel is kernel and each.location == checked.report.launched_at)
    return kernel, best, max(there, key=lambda each: each.launch.block == best.launch.block, default=None)


def _known_parts(source: SourceLaunch | None) -> set[str]:
    """The sizes and the arguments that the host code leaves no doubt about."""
    if source is None or not source.is_certain:
        return set()
    known = source.known
    parts = {GRID: known.grid, BLOCK: known.block, SHARED_BYTES: known.shared_bytes}
    return {*known.arguments, *(name for name, is_known in parts.items() if is_known)}


def _fitted(
    kernel: ir.Function, grid: Dim3, block: Dim3, arguments: Mapping[str, Argument], origins: Mapping[str, Origin]
) -> tuple[Dim3, dict[str, Argument]]:
    """The grid and the arguments, with the guesses among them made to agree with what was given."""
    given = {name: each for name, each in arguments.items() if origins[name] is Origin.GIVEN}
    integers = {name: int(each) for name, each in given.items() if _is_one_integer(each)}
    ties = sizes.ties(kernel, block) if integers or origins[GRID] is Origin.GIVEN else set()
    is_grid_set = origins[GRID] is Origin.GIVEN
    if origins[GRID] is Origin.GUESSED:
        is_grid_set = any(each.parameter in integers for each in ties)
        grid = sizes.covering_grid(grid, ties, integers) if is_grid_set else _modest(grid, block)
    scalars = {each.path: each.leaf.scalar for each in kernels.parameter_parts(kernel)}
    spanning = sizes.spanning_sizes(grid, ties) if is_grid_set else {}
    guessed = {name: size for name, size in spanning.items() if origins[name] is Origin.GUESSED}
    return grid, {**arguments, **{name: size for name, size in guessed.items() if scalars[name].wrap(size) == size}}


def _is_one_integer(value: Argument) -> bool:
    return np.ndim(value) == 0 and np.asarray(value).dtype.kind in "iu"


def _modest(grid: Dim3, block: Dim3) -> Dim3:
    """Halves a guessed grid until it is quick to run. The checker's may be huge, as it runs only a few blocks."""
    while grid.volume * block.volume > _MOST_GUESSED_THREADS and grid.volume > 1:
        grid = grid._replace(**{Dim3._fields[grid.index(max(grid))]: max(grid) // 2})
    return grid


def _allocations(
    kernel: ir.Function, found: Witness, arguments: Mapping[str, Argument], request: Request
) -> dict[str, Pointee]:
    """What the host allocates for the pointers that were not given. Other numbers than the host's would outdate it."""
    numbers = (each.path for each in kernels.parameter_parts(kernel) if each.leaf.scalar.is_integer)
    if any(not np.array_equal(arguments.get(name, 0), found.arguments.get(name, 0)) for name in numbers):
        return {}
    given = {*request.arguments, *request.fills}
    return {name: each for name, each in found.pointees.items() if name not in given}


def _overruled(given: StatedLaunch, launches: Sequence[SourceLaunch]) -> Iterator[Overruled]:
    for part, words in stated_check.PARTS.items():
        for each in stated_check.contradicted(given, part, launches):
            yield Overruled(words, getattr(each.launch, part), each.location)
