"""Describes inferred launches as plain data, for the editor and for `simulate`.

Those two see the analyzer's launches only through this module and `launch_reuse`.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from cuda_lint_analyzer.launches.sites import LaunchSite
from cuda_lint_analyzer.search import candidate, concrete
from cuda_lint_analyzer.search.families import FIRST_SIZE
from cuda_lint_analyzer.terms.term import Term
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import Device
from cuda_lint_ir.launch import Launch
from cuda_lint_ir.source import Location
from cuda_lint_ir.structs import Struct

from .units import Unit


class Known(Struct, frozen=True):
    """Which parts of a launch have one value in the source. The others hold a guess at a run-time value."""

    grid: bool = False
    block: bool = False
    shared_bytes: bool = False
    arguments: frozenset[str] = frozenset()


class SourceLaunch(Struct, frozen=True):
    """One way in which host code launches a kernel."""

    kernel: ir.Function  # the instance
    location: Location
    device: Device
    launch: Launch
    arguments: Mapping[str, int | float]  # as in a witness
    known: Known
    is_feasible: bool  # the host's own conditions allow these sizes
    is_certain: bool  # the front end guessed nothing on the way to it


def launched_kernels(unit: Unit) -> list[ir.KernelDefinition]:
    """The kernels that the unit launches, whether it defines them or only declares them."""
    named = (each for path in unit.program.included for each in unit.program.kernels_launched_from(path))
    return [each for each in dict.fromkeys(named) if unit.launches.of(each)]


def source_launches(unit: Unit, definition: ir.KernelDefinition) -> list[SourceLaunch]:
    """One unit's launches of a kernel as the source has them, whatever the user has stated."""
    return [_described(site, unit.device) for site in unit.launches.of(definition)]


def described(sites: Sequence[LaunchSite], device: Device) -> Sequence[SourceLaunch]:
    """All the launches that a kernel is checked with, as the source has them. Each is worked out when asked for."""
    return _Described(sites, device)


class _Described(Sequence[SourceLaunch]):
    def __init__(self, sites: Sequence[LaunchSite], device: Device) -> None:
        self._sites, self._device = sites, device

    def __len__(self) -> int:
        return len(self._sites)

    def __getitem__(self, at: Any) -> Any:
        return _described(self._sites[at], self._device)


def _described(site: LaunchSite, device: Device) -> SourceLaunch:
    values = concrete.likely_values(site, device, FIRST_SIZE)
    arguments = concrete.arguments_of(site, values)
    grid, block, shared_bytes = (
        not any(isinstance(each, Term) for each in sizes) for sizes in (site.grid, site.block, [site.shared_bytes])
    )
    fixed = frozenset(name for name in arguments if not isinstance(site.arguments[name].value, Term))
    is_feasible = site.is_for_target and not values.violated(site.relevant_conditions)
    return SourceLaunch(
        site.kernel,
        site.span.location,
        device,
        concrete.launch_of(site, values),
        arguments,
        Known(grid, block, shared_bytes, fixed),
        is_feasible,
        not site.assumptions,
    )


def known_sizes(guessed: Collection[str]) -> Known:
    """Which of the grid, the block and the shared size are not among the guesses of a `KernelAnalysis`."""
    return Known(candidate.GRID not in guessed, candidate.BLOCK not in guessed, candidate.SHARED_BYTES not in guessed)
