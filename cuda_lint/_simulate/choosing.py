"""Settles what to run: from the user where they say, else from the project's launch, else by a guess."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.findings import Evidence, Finding, Severity
from cuda_lint_ir.launch import Dim3, Launch, StatedLaunch
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Location
from cuda_lint_simulator.flows import counters
from cuda_lint_simulator.run import Argument, ArgumentError

from .._analysis.launches import source_launches
from .._analysis.pipeline import FileAnalysis, KernelAnalysis
from .._analysis.subjects import Subject
from .._analysis.units import Units
from .._config import stated_launches
from .._errors import UsageError
from .._project.paths import shown_path
from . import buffers, kernels
from .kernels import Home
from .records import BLOCK, GRID, SHARED_BYTES, ZEROS, Choice, FindingAt, Origin, Request, Suspected, UnknownArgument

_MOST_GUESSED_THREADS = 1 << 20


def choose(units: Units, request: Request) -> Choice:
    """Raises `UsageError` or `ArgumentError`."""
    choice = _replaying(units, request, request.finding) if request.finding else _launching(units, request)
    known = kernels.argument_names(choice.kernel)
    for name in request.arguments:
        if name not in known:
            raise UnknownArgument(choice.kernel, name, known)
    for name in request.fills.keys() - buffers.shapes(choice.kernel).keys():
        raise ArgumentError(choice.kernel, f"'{name}' is neither a pointer nor a variable that the kernel uses")
    return choice


def _launching(units: Units, request: Request) -> Choice:
    name = units.options.kernel
    candidates = kernels.homes(units, request.path, name)
    candidates = [each for each in candidates if each.definition.span.line == request.kernel_line] or candidates
    home = kernels.likeliest(candidates, request.arguments)
    stated = _stated_launch(units, home)
    choice = _as_stated(home, name, stated, request) or _inferred(units, home, stated, request)
    others = dict.fromkeys(each.definition.name for each in candidates if each.definition.name != home.definition.name)
    fills = {**dict.fromkeys(counters(choice.kernel), ZEROS), **choice.fills}
    return replace(choice, fills=fills, other_kernels=tuple(others))


def _stated_launch(units: Units, home: Home) -> StatedLaunch:
    settings = units.options.launches.get(home.definition.name, StatedLaunch())
    try:
        return stated_launches.combined(units.options.launch, stated_launches.above(home.definition.extent), settings)
    except UsageError as error:
        raise UsageError(f"the launch stated above {home.definition.name} is wrong: {error}") from None


def _as_stated(home: Home, name: str | None, stated: StatedLaunch, request: Request) -> Choice | None:
    """With all the sizes and numbers given, the checker has nothing to add."""
    if not (stated.grid and stated.block):
        return None
    kernel = home.instance(name)
    numbers = (
        each for each in kernels.parameter_parts(kernel, request.arguments) if each.leaf.scalar is not Scalar.PTR
    )
    if any(each.path not in request.arguments for each in numbers):
        return None
    if stated.shared_bytes is None and kernels.has_dynamic_shared(kernel):
        return None
    return Choice(
        kernel,
        home.unit.device,
        Launch(stated.grid, stated.block, stated.shared_bytes or 0),
        request.arguments,
        dict.fromkeys((GRID, BLOCK, SHARED_BYTES, *request.arguments), Origin.GIVEN),
        fills=request.fills,
        assumptions=kernels.assumptions(home, kernel),
    )


def _inferred(units: Units, home: Home, stated: StatedLaunch, request: Request) -> Choice:
    analysis, definition = FileAnalysis(units, request.path), home.definition
    own = (each for each in analysis.subjects if each.span.location == definition.span.location and each.homes)
    subject = next(own, None) or Subject(definition.name, definition.span, homes=[(home.unit, definition)])
    checked = analysis.kernel(subject)
    kernel, best, launched_at = checked.kernel, checked.report.launch, checked.report.launched_at
    if not (kernel and best):
        reason = f" ({checked.report.reason})" if checked.report.reason else ""
        problem = f"no launch could be inferred{reason}, so give --grid, --block and each number with --arg"
        raise ArgumentError(home.instance(units.options.kernel), problem)
    shared_bytes = best.launch.shared_bytes if stated.shared_bytes is None else stated.shared_bytes
    if shared_bytes is None and not kernels.has_dynamic_shared(kernel):
        shared_bytes = 0
    arguments = _completed(kernel, request, best.arguments)
    fixed = _fixed_parts(subject, kernel, best.launch.block, launched_at)
    block = stated.block or best.launch.block
    grid = stated.grid or (best.launch.grid if GRID in fixed else _modest(best.launch.grid, block))
    origins = {
        name: Origin.INFERRED if name in fixed else Origin.GUESSED for name in (GRID, BLOCK, SHARED_BYTES, *arguments)
    }
    alarms = [each for each in checked.concluded(units.options.confirm) if each.severity is not Severity.INFO]
    stated_parts = (name for name, part in zip((GRID, BLOCK, SHARED_BYTES), stated, strict=True) if part is not None)
    return Choice(
        kernel,
        checked.device or home.unit.device,
        Launch(grid, block, shared_bytes),
        arguments,
        origins | dict.fromkeys((*stated_parts, *request.arguments), Origin.GIVEN),
        fills={**best.fills, **request.fills},
        assumptions=kernels.assumptions(home, kernel),
        launched_at=launched_at,
        suspected=[Suspected(each.claim, each.finding) for each in checked.suspicions],
        broken_limits=[each for each in alarms if each.evidence is Evidence.COMPUTED],
        replayable=[each for each in alarms if each.witness],
    )


def _modest(grid: Dim3, block: Dim3) -> Dim3:
    """Guessed sizes multiply. That costs the checker nothing, as it runs only a few blocks."""
    while grid.volume * block.volume > _MOST_GUESSED_THREADS and grid.volume > 1:
        grid = grid._replace(**{Dim3._fields[grid.index(max(grid))]: max(grid) // 2})
    return grid


def _completed(kernel: ir.Function, request: Request, found: Mapping[str, int | float]) -> dict[str, Argument]:
    """The given arguments, with the checker's for the rest."""
    arguments: dict[str, Argument] = {}
    for path, _, (scalar, _) in kernels.parameter_parts(kernel, request.arguments):
        if scalar is not Scalar.PTR:
            value = found.get(path, 0)
            arguments[path] = (
                scalar.wrap(int(value)) if scalar.is_integer else value if scalar.is_float else bool(value)
            )
        elif found.get(path) == 0 and path not in request.fills:
            arguments[path] = 0
    return arguments | dict(request.arguments)


def _fixed_parts(subject: Subject, kernel: ir.Function, block: Dim3, launched_at: Location | None) -> set[str]:
    """Those that the host code leaves no doubt about."""
    launches = (each for home in subject.homes for each in source_launches(*home))
    here = [each for each in launches if each.kernel is kernel and each.location == launched_at]
    found = max(here, key=lambda each: each.launch.block == block, default=None)
    if found is None or not found.is_certain:
        return set()
    known = found.known
    sizes = {GRID: known.grid, BLOCK: known.block, SHARED_BYTES: known.shared_bytes}
    return {*known.arguments, *(name for name, is_known in sizes.items() if is_known)}


def _replaying(units: Units, request: Request, wanted: FindingAt) -> Choice:
    found: list[tuple[Finding, KernelAnalysis, Subject]] = []
    for path in dict.fromkeys((request.path, wanted.path)):
        analysis = FileAnalysis(units, path)
        for subject in analysis.subjects:
            checked = analysis.kernel(subject)
            found += [(each, checked, subject) for each in checked.concluded(confirm=True)]
        if matches := [each for each in found if _closeness(each[0], wanted)]:
            break
    else:
        places = dict.fromkeys(
            f"{shown_path(each.location.path)}:{each.location.line}" for each, *_ in found if each.witness
        )
        hint = f"there are some at {', '.join(places)}" if places else "the checker has none to replay in this file"
        raise UsageError(f"there is no finding at {shown_path(wanted.path)}:{wanted.line}; {hint}")
    finding, checked, subject = max(
        matches, key=lambda each: (bool(each[0].witness), _closeness(each[0], wanted), -each[0].severity.rank)
    )
    witness = finding.witness
    if witness is None:
        raise UsageError(
            f"the {finding.rule} finding on line {wanted.line} comes from no run, so there is none to replay"
        )
    suspicions = [each for each in checked.suspicions if each.finding.witness == witness]
    suspicions = [each for each in suspicions if each.finding.location == finding.location]
    kernel, home = suspicions[0].kernel, Home(*subject.homes[0])
    arguments = _completed(kernel, request, witness.arguments)
    origins = dict.fromkeys((GRID, BLOCK, SHARED_BYTES, *arguments), Origin.WITNESS)
    return Choice(
        kernel,
        checked.device or home.unit.device,
        witness.launch,
        arguments,
        origins | dict.fromkeys(request.arguments, Origin.GIVEN),
        witness.fill,
        {**witness.fills, **request.fills},
        kernels.assumptions(home, kernel),
        finding.launched_at,
        [Suspected(each.claim, each.finding) for each in suspicions],
        finding,
    )


def _closeness(finding: Finding, wanted: FindingAt) -> int:
    """2 for a finding on that line, 1 for one that involves it, and else 0."""

    def covers(at: Location) -> bool:
        return at.path == wanted.path and at.line <= wanted.line <= at.end_line

    if wanted.rule not in (None, finding.rule):
        return 0
    return 2 if covers(finding.location) else int(any(covers(each.location) for each in finding.related))
