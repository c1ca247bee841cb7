"""Finds a build for a kernel that does nothing in the usual one, as when its body stands under `#if __CUDA_ARCH__`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, starmap

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.structs import replace

from . import homes
from .subjects import ListedKernel, homes_in
from .units import GENERATIONS, Unit, Units


def elsewhere(
    units: Units,
    subject: ListedKernel,
    home: tuple[Unit, ir.KernelDefinition],
    kernel: ir.Function | None,
    only_traps: bool,
) -> Iterator[ListedKernel]:
    """The subject in each other build where it has a body, if the check of `kernel` in `home` found none."""
    unit, definition = home
    if only_traps or _does_nothing(kernel or unit.program.instances(definition)[0]):  # no launch may have fitted a trap
        yield from _on_other_targets(units, subject, unit, definition)
        yield from _with_own_branches(units, subject, unit, definition)


def _with_own_branches(
    units: Units, subject: ListedKernel, unit: Unit, definition: ir.KernelDefinition
) -> Iterator[ListedKernel]:
    """With each conditional in its body turned on that a `-D` would turn on."""
    program = unit.program
    off = (each for each in program.survey.branches_within(definition) if not program.architectures.decide(each[-1:]))
    for branches in islice(off, homes.MOST_BRANCHES):
        other = next(homes_in([units.with_branches(unit, branches)], subject), None)
        if other and not _does_nothing(other.unit.program.instances(other.definition)[0]):
            yield replace(subject, homes=[homes.on_needed_target(units, other)])


def _on_other_targets(
    units: Units, subject: ListedKernel, unit: Unit, definition: ir.KernelDefinition
) -> Iterator[ListedKernel]:
    """Where the user has ruled those targets out, it is the same subject with that as the reason to be partial."""
    if not (unit.program.reads_architecture and unit.program.architectures.affect(definition)):
        return
    allowed = unit.other_targets
    for device in dict.fromkeys((*allowed, *GENERATIONS)):
        variants = (
            (each.path, replace(each.variant, device=device, is_target_needed=False)) for each, _ in subject.homes
        )
        others = starmap(units.variant, variants)
        first = next(homes_in(islice(others, 1), subject), None)
        if not first or _does_nothing(first.unit.program.instances(first.definition)[0]):
            continue
        if device in allowed:
            yield replace(subject, homes=[first, *homes_in(others, subject)])
        else:
            reason = f"it does nothing on {unit.device.name}, and has a body on {device.name}"
            yield replace(subject, search_cuts=[reason, *subject.search_cuts])
            return


def _does_nothing(kernel: ir.Function) -> bool:
    """Whether all that it can do is to set its own variables, print and trap."""
    return not any(map(_has_effect, walk.reachable_statements(kernel)))


def _has_effect(statement: ir.Statement) -> bool:
    if isinstance(statement, ir.Store | ir.Copy):
        address = statement.address if isinstance(statement, ir.Store) else statement.target
        while isinstance(address, ir.Index):
            address = address.base
        return not (isinstance(address, ir.AddressOf) and isinstance(address.target, ir.Variable))
    if isinstance(statement, ir.Intrinsic):
        return statement.effect not in (Effect.TRAP, Effect.ASSERT)
    return isinstance(statement, ir.Atomic | ir.Opaque)
