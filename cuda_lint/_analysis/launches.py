"""Describes inferred launches as plain data, for the editor and for `simulate`.

Those two see the analyzer's launches only through this module and `launch_reuse`.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from cuda_lint_analyzer.launches.inference import FIRST_SIZE
from cuda_lint_analyzer.launches.sites import LaunchSite
from cuda_lint_analyzer.search import candidate
from cuda_lint_analyzer.search.families import Sites
from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import Device
from cuda_lint_ir.launch import Launch
from cuda_lint_ir.source import Location, user_spans

from .units import Unit


class Known(NamedTuple):
    """Which parts of a launch have one value in the source. The others hold a guess at a run-time value."""

    grid: bool = False
    block: bool = False
    shared_bytes: bool = False
    arguments: frozenset[str] = frozenset()


class SourceLaunch(NamedTuple):
    """One way in which host code launches a kernel."""

    kernel: ir.Function  # the instance
    location: Location
    device: Device
    launch: Launch
    arguments: Mapping[str, int | float]  # as in a witness
    known: Known
    grid_axes: Mapping[str, tuple[int, ...]]  # for each guessed argument, the axes of the grid that grow with it
    is_feasible: bool  # the host's own conditions allow these sizes
    is_certain: bool  # the front end guessed nothing on the way to it


def launched_kernels(unit: Unit) -> list[ir.KernelDefinition]:
    """The kernels that the unit launches, whether it defines them or only declares them."""
    return list(unit.launches.kernels)


def source_launches(unit: Unit, definition: ir.KernelDefinition) -> list[SourceLaunch]:
    """One unit's launches of a kernel as the source has them, whatever the user has stated."""
    return [_described(site, unit.device) for site in unit.launches.of(definition)]


def described(sites: Sites, device: Device) -> list[SourceLaunch]:
    """All the launches that a kernel is checked with, as the source has them."""
    return [_described(site, device) for site in sites(FIRST_SIZE, None)]


def _described(site: LaunchSite, device: Device) -> SourceLaunch:
    guessed = {name: unknowns for name, unknowns in site.argument_unknowns.items() if unknowns}
    known = Known(
        not any(site.grid_unknowns),
        not any(site.block_unknowns),
        not site.shared_unknowns,
        frozenset(site.arguments.keys() - guessed.keys()),
    )
    grid_axes = {
        name: tuple(axis for axis, own in enumerate(site.grid_unknowns) if own & unknowns)
        for name, unknowns in guessed.items()
    }
    at = user_spans(site.site)[-1].location
    return SourceLaunch(
        site.kernel, at, device, site.launch, site.arguments, known, grid_axes, site.is_consistent, not site.guesses
    )


def known_sizes(guessed: Collection[str]) -> Known:
    """Which of the grid, the block and the shared size are not among the guesses of a `KernelAnalysis`."""
    return Known(candidate.GRID not in guessed, candidate.BLOCK not in guessed, candidate.SHARED_BYTES not in guessed)
