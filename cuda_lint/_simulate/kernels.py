"""Finds a file's kernels, and what the front end had to guess about them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Part, parts
from cuda_lint_ir.walk import reachable
from cuda_lint_simulator.run import Argument

from .._analysis.homes import Home
from .._analysis.launches import launched_kernels
from .._analysis.pipeline import FileAnalysis
from .._analysis.units import Unit, Units
from .._config.options import plain_kernel_name
from .._embedded.readings import Reading
from .._errors import UsageError, unknown
from .._project.paths import shown_path
from . import guesses
from .records import Request


def instance(home: Home, name: str | None) -> ir.Function:
    """The instance that a name with template arguments asks for, or else the kernel's first. Raises `UsageError`."""
    if name and "<" in name:
        return _find(home.unit, name)
    return home.unit.program.instances(home.definition)[0]


def homes(units: Units, path: str, name: str | None = None) -> list[Home]:
    """All the kernels, or all with this name: the file's own before those of its headers. Raises `UsageError`."""
    found: list[Home] = []
    for group in _groups(units, path):
        found = [each for each in group if not name or each.definition.name == plain_kernel_name(name)]
        if found:
            break
    if name and "::" in name.partition("<")[0] and found:
        kernel = _find(found[0].unit, name).kernel
        found = [each for each in found if kernel and each.definition == kernel.definition]
    if name and not found:
        _find(units.of(path), name)  # for its message, which lists the kernels
    if not found:
        raise UsageError(f"{shown_path(path)} defines no kernel")
    return found


def homes_in(readings: Sequence[Reading], path: str, name: str | None) -> dict[Home, Reading]:
    """As `homes`, over all the readings of the file or the cell at `path`."""
    if len(readings) == 1 and not readings[0].source:
        return dict.fromkeys(homes(readings[0].units, path, name), readings[0])

    def named(name: str | None) -> dict[Home, Reading]:
        found: dict[Home, Reading] = {}
        for each in readings:
            with suppress(UsageError):  # another reading may have the kernel
                found |= dict.fromkeys(homes(each.units, each.path, name), each)
        return found

    if found := named(name):
        return {home: each for home, each in found.items() if home.definition.span.location.path == path} or found
    if name and (others := named(None)):
        if same := [each for home, each in others.items() if home.definition.name == plain_kernel_name(name)]:
            homes(same[0].units, same[0].path, name)  # for its message, which says what is wrong with the rest
        raise unknown("kernel", name, sorted({each.definition.name for each in others}))
    raise UsageError(f"{shown_path(path)} defines no kernel")


def _groups(units: Units, path: str) -> Iterator[list[Home]]:
    """The kernels that a name may mean, cheapest first. Those that need an includer cost a search of the project."""
    is_unit = path.lower().endswith(".cu")
    if is_unit:
        unit = units.of(path)
        yield [Home(unit, each) for each in unit.program.kernels() if each.span.source.path == path]
    subjects = FileAnalysis(units, path).subjects
    yield [max(each.homes, key=lambda home: home.unit.path != path) for each in subjects if each.homes]
    yield [Home(units.of(path), each) for each in units.of(path).program.kernels()]


def _find(unit: Unit, name: str) -> ir.Function:
    try:
        return unit.program.find_kernel(name)
    except LookupError as error:
        raise UsageError(str(error)) from None


def likeliest(candidates: list[Home], argument_names: Collection[str]) -> Home:
    """The kernel that takes the most of these arguments. Among equals, the first that is launched."""

    def fit(home: Home) -> tuple[int, bool]:
        taken = (
            sum(each.name in argument_names for each in instance(home, None).as_kernel.parameters)
            if argument_names
            else 0
        )
        return taken, home.definition in launched_kernels(home.unit)

    return candidates[0] if len(candidates) == 1 else max(candidates, key=fit)


def parameter_parts(kernel: ir.Function, except_for: Collection[str] = ()) -> list[Part]:
    """Every scalar and pointer that the kernel is passed, less those of the named parameters."""
    return [
        part
        for each in kernel.as_kernel.parameters
        if each.name not in except_for
        for part in parts(each.shape, each.name)
    ]


def argument_names(kernel: ir.Function) -> list[str]:
    """Each name that a value can be given under: the parameters, their parts, and the global variables it uses."""
    variables = (each.name for each in reachable(kernel).variables if each.space is not ir.Space.SHARED)
    names = (
        *(each.name for each in kernel.as_kernel.parameters),
        *(each.path for each in parameter_parts(kernel)),
        *variables,
    )
    return list(dict.fromkeys(names))


def has_dynamic_shared(kernel: ir.Function) -> bool:
    return any(each.is_dynamic for each in reachable(kernel).variables)


def assumptions(home: Home, kernel: ir.Function) -> tuple[str, ...]:
    found = guesses.about_code(kernel)
    if home.unit.forced:
        found.append("the preprocessor branch that holds the kernel is compiled")
    return tuple(dict.fromkeys(found))


def completed_arguments(kernel: ir.Function, request: Request, found: Mapping[str, int | float]) -> dict[str, Argument]:
    """The given arguments, with the checker's for the rest."""
    arguments: dict[str, Argument] = {}
    for path, _, (scalar, _) in parameter_parts(kernel, request.arguments):
        if scalar is not Scalar.PTR:
            value = found.get(path, 0)
            arguments[path] = (
                scalar.wrap(int(value)) if scalar.is_integer else value if scalar.is_float else bool(value)
            )
        elif found.get(path) == 0 and path not in request.fills:
            arguments[path] = 0
    return arguments | dict(request.arguments)
