"""Finds a target for a kernel that does nothing on the usual one, as when its body stands under `#if __CUDA_ARCH__`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.devices import device_named
from cuda_lint_ir.operations import Effect

from .subjects import Subject
from .units import Unit, Units

_OTHER_TARGETS = ("sm_90a", "sm_100a", "sm_120a", "sm_89", "sm_75", "sm_70", "sm_61")


def elsewhere(
    units: Units, subject: Subject, home: tuple[Unit, ir.KernelDefinition], kernel: ir.Function | None, only_traps: bool
) -> Iterator[Subject]:
    """The subject on each other target where it has a body, if the check of `kernel` in `home` found none."""
    unit = home[0]
    if not unit.targets.is_default or not (only_traps or (kernel and _does_nothing(kernel))):
        return
    for name in _OTHER_TARGETS:
        other = Unit(units.project, unit.path, units.options, unit.forced, device_named(name))
        own = [each for each in other.program.kernels() if (each.name, each.span) == (subject.name, subject.span)]
        if own and not _does_nothing(other.program.instances(own[0])[0]):
            yield replace(subject, homes=[(other, own[0])])


def _does_nothing(kernel: ir.Function) -> bool:
    """Whether all that it can do is to set its own variables, print and trap."""
    functions = walk.reachable(kernel)[0]
    return not any(_has_effect(each) for function in functions for each in walk.statements(function.body.statements))


def _has_effect(statement: ir.Statement) -> bool:
    if isinstance(statement, ir.Store | ir.Copy):
        address = statement.address if isinstance(statement, ir.Store) else statement.target
        while isinstance(address, ir.Index):
            address = address.base
        return not (isinstance(address, ir.AddressOf) and isinstance(address.target, ir.Variable))
    if isinstance(statement, ir.Intrinsic):
        return statement.effect not in (Effect.TRAP, Effect.ASSERT)
    return isinstance(statement, ir.Atomic | ir.Opaque)
