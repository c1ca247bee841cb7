"""Shows on the IR that a patch is safe under any launch, which no run of the checker or the simulator can."""

from __future__ import annotations

from collections.abc import Iterator

from cuda_lint_analyzer.facts.uniformity import Divergence, divergences
from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.operations import FLOATS, Effect
from cuda_lint_ir.shapes import Leaf

from .edits import Patch
from .equivalence import are_equivalent, is_barrier


def is_safe(patch: Patch, old: ir.Function, new: ir.Function) -> bool:
    """Whether a kernel's patched instance still builds, does the same work, and has all threads reach its barriers."""
    barriers = list(_new_barriers(patch, new))
    if not barriers:  # every patch has one, so this instance does not run the patched code
        return True
    found = divergences(new)
    for function, barrier in barriers:
        if function.runs_on_host or found.get(barrier, Divergence.FREE) > _most_divergence(barrier):
            return False
    variables = (each for function in walk.reachable(new).functions for each in function.body.variables)
    are_plain = all(_is_plain(each) for each in variables if each.name in patch.variables)
    return are_plain and are_equivalent(old, new, patch.original)


def _new_barriers(patch: Patch, kernel: ir.Function) -> Iterator[tuple[ir.Function, ir.Statement]]:
    for function in walk.reachable(kernel).functions:
        for statement in walk.statements(function.body.statements):
            if is_barrier(statement) and patch.is_new(statement.span):
                yield function, statement


def _most_divergence(barrier: ir.Statement) -> Divergence:
    """A warp's barrier may stand under a test such as `t < 32`. The checker sees whether that splits a warp."""
    is_for_a_warp = isinstance(barrier, ir.Intrinsic) and barrier.effect is Effect.WARP_BARRIER
    return Divergence.FIXED if is_for_a_warp else Divergence.NONE


def _is_plain(variable: ir.Variable) -> bool:
    """Whether a variable that a fix declares is sure to compile: it has a built-in type, and no reference binds to it.

    A class may lack a constructor, or be impossible to copy. So may `half` and its kin, which are scalars in the IR.
    """
    if not isinstance(variable.shape, Leaf) or variable.in_memory:
        return False
    return variable.shape.scalar in FLOATS or not variable.shape.scalar.is_float
