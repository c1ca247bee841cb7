"""Chooses, among the translation units that define a kernel, those in which it is checked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.devices import device_named
from cuda_lint_ir.source import Span
from cuda_lint_ir.structs import replace

from .._project.project import UnreadableFile
from .units import Unit, Units

MOST_HOMES = 8  # for one kernel; each costs a run of its host code
_SAMPLED_HOMES = 2  # where there are more: the check is partial either way, so it may as well be quick
MOST_BRANCHES = 4  # that are turned on for one kernel, each in a unit of its own
_MOST_WIDER = 3  # units that are read for the classes that a template needs


class Home(NamedTuple):
    """A kernel, in a translation unit that defines it."""

    unit: Unit
    definition: ir.KernelDefinition


class ChosenHomes(NamedTuple):
    homes: list[Home]
    cuts: list[str]  # the limits that left some out


def choose(units: Units, defining: Sequence[Home], read: Sequence[Unit]) -> ChosenHomes:
    """Picks the homes in which a kernel is checked.

    `read` are all the units that were read for the kernel's file, whether they define it or not.
    """
    homes, cuts = _distinct(defining), []
    name, span, _ = defining[0].definition
    if not any(unit.program.survey.names_instance(name) or unit.has_callers(name) for unit, _ in homes):
        # It may be launched only under conditionals that are off.
        places = {
            branches: unit for unit in reversed(read) for branches in unit.program.survey.branches_launching(name)
        }
        if len(places) > MOST_BRANCHES:
            cuts.append(f"it is launched under over the limit of {MOST_BRANCHES} conditionals that are off")
        turned_on = (units.with_branches(unit, branches) for branches, unit in list(places.items())[:MOST_BRANCHES])
        others = list(defining_in(turned_on, name, span))
        naming = [each for each in others if each.unit.program.survey.names_instance(name)]
        homes = _distinct(naming) or (others[:1] if all(_lacks_context(each, others) for each in homes) else homes)
        homes = [
            each if each.unit.program.survey.names_instance(name) else _with_more_classes(units, each) for each in homes
        ]
    if len(homes) > MOST_HOMES:
        cuts.append(f"it has instances in over the limit of {MOST_HOMES} translation units")
        homes = homes[:_SAMPLED_HOMES]
    return ChosenHomes([on_needed_target(units, each) for each in homes], cuts)


def are_too_many(units: Sequence[Unit], name: str, path: str) -> bool:
    """Whether these units alone put a kernel over the limit, so that reading more would change nothing."""
    found = (Home(unit, each) for unit in units for each in unit.program.kernels() if each.name == name)
    return len(_distinct([each for each in found if each.definition.span.source.path == path])) > MOST_HOMES


def defining_in(units: Iterable[Unit], name: str, span: Span) -> Iterator[Home]:
    """The kernel that is written at `span`, in each of the units that defines it."""
    for unit in units:
        same = (each for each in unit.program.kernels() if each.name == name)
        yield from (Home(unit, each) for each in same if each.span.location == span.location)


def _distinct(homes: Sequence[Home]) -> list[Home]:
    """Leaves out each home whose kernel, launches and instances another has too.

    One that only has templates on the way to the kernel is kept only for a launch that no other has.
    """
    if len(homes) < 2:
        return list(homes)
    name = homes[0].definition.name
    homes = [each for each in homes if not _lacks_context(each, homes)]
    naming = [each for each in homes if each.unit.program.survey.names_instance(name)]
    prints = [each.unit.program.survey.fingerprint(each.definition) for each in naming]
    kept = [
        home
        for at, (home, own) in enumerate(zip(naming, prints, strict=True))
        if own not in prints[:at] and not any(own < other for other in prints)
    ]
    places = {place for each in kept for place in each.unit.program.survey.launch_places(name)}
    for home in homes:
        if new := home.unit.program.survey.launch_places(name) - places:
            kept.append(home)
            places |= new
    return kept or [max(homes, key=lambda each: each.unit.path == each.definition.span.source.path)]


def _lacks_context(home: Home, homes: Sequence[Home]) -> bool:
    """Whether it is the kernel's file on its own, and the kernel uses a name that only an includer defines."""
    if home.unit.path != home.definition.span.source.path:
        return False
    names = home.unit.program.survey.undefined_names(home.definition)
    return any(not each.unit.program.survey.defined_names.isdisjoint(names) for each in homes)


def _with_more_classes(units: Units, home: Home) -> Home:
    """Where a template needs classes that its unit lacks, another that includes the kernel may have them."""
    unit, definition = home
    if not (lacking := unit.program.survey.unsupplied_classes(definition)):
        return home
    project, folders = units.project, units.options.build_of(unit.path).include_folders
    outermost = [
        each for each in project.includers(definition.span.source.path, folders) if not project.includers(each, folders)
    ]
    for path in [each for each in outermost if each != unit.path][:_MOST_WIDER]:
        with suppress(UnreadableFile):
            for other in defining_in([units.variant(path, unit.variant)], definition.name, definition.span):
                survey = other.unit.program.survey
                has_launches = survey.launch_places(definition.name) >= unit.program.survey.launch_places(
                    definition.name
                )
                if has_launches and survey.unsupplied_classes(other.definition) < lacking:
                    return other
    return home


def on_needed_target(units: Units, home: Home) -> Home:
    """Where nobody named a target, a kernel that the default one cannot compile is checked on one that can."""
    unit, definition = home
    if not unit.targets.is_default or unit.variant.device:
        return home
    name = unit.program.architectures.needed_target(definition)
    devices = [device_named(name)] if name else unit.other_targets if unit.program.architectures.refuses_target else []
    others = (units.variant(unit.path, replace(unit.variant, device=each, is_target_needed=True)) for each in devices)
    accepting = (each for each in others if not each.program.architectures.refuses_target)
    return next(defining_in(accepting, definition.name, definition.span), home)
