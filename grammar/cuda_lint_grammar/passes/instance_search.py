"""Finds the instances of a function template that the unit's host code names, with their real arguments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.scalars import Scalar

from ..semantics.unit import Unit
from ..syntax.declarations import FunctionDeclaration

_MOST_FOUND = 32
_MOST_TOKENS = 60_000  # of host code lowered in one search, since dispatch tables can name thousands of instances


class InstanceSearch:
    def __init__(self, unit: Unit) -> None:
        self.unfinished: set[FunctionDeclaration] = set()  # the templates whose search a limit ended
        self._unit = unit
        self._named: dict[ir.Function, list[ir.Function]] = {}

    def find(self, wanted: FunctionDeclaration, roots: Sequence[ir.Function]) -> list[ir.Function]:
        """Those that code has named already, or else depth first through the functions whose words lead there."""
        if named := [each.function for each in self._unit.named[wanted] if not each.rests_on_guess]:
            return named
        leading = self._unit.calls.leading_to([wanted.name])
        pending = [(root, False) for root in reversed(roots)]
        seen: set[ir.Function] = set()
        found: list[ir.Function] = []
        spent = 0
        while pending and len(found) < _MOST_FOUND and spent < _MOST_TOKENS:
            function, may_be_handed_it = pending.pop()
            instance = self._unit.instances[function]
            if function in seen:
                continue
            seen.add(function)
            if instance.declaration is wanted:
                found += [function] * (not instance.rests_on_guess)
            elif not instance.is_kernel and (
                not leading.isdisjoint(instance.declaration.words) or (may_be_handed_it and instance.is_handed_code)
            ):
                spent += function.length
                pending += [(each, True) for each in reversed(self._named_by(function))]
        if any(function not in seen for function, _ in pending):
            self.unfinished.add(wanted)
        return found

    def _named_by(self, function: ir.Function) -> list[ir.Function]:
        if function not in self._named:
            operands = [
                each for statement in walk.statements(function.body.statements) for each in walk.operands(statement)
            ]
            self._named[function] = list(dict.fromkeys(_functions_in(operands[::-1])))
        return self._named[function]


def _functions_in(roots: Sequence[ir.Expression]) -> Iterator[ir.Function]:
    for each in walk.expressions(roots):
        if isinstance(each, ir.FunctionAddress):
            yield each.function
        elif isinstance(each, ir.AddressOf) and isinstance(each.target, ir.Global) and _holds_pointers(each.target):
            yield from (
                cell.function for cell in (each.target.initial or {}).values() if isinstance(cell, ir.FunctionAddress)
            )


def _holds_pointers(variable: ir.Global) -> bool:
    return variable.shape.align == Scalar.PTR.size
