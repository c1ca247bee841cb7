"""Tells whether a host function can get to a kernel at all.

The front end's call graph goes by names, so a logging library may seem to lead to a launch. Lowering such code to find
out costs far less than running it.
"""

from __future__ import annotations

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk

_MOST_TOKENS = 40_000  # that are lowered to find out, for one root


class Reach:
    def __init__(self) -> None:
        self._fruitless: set[ir.Function] = set()

    def leads_to_kernel(self, root: ir.Function) -> bool:
        pending, seen, tokens = [root], {root}, 0
        while pending:
            function = pending.pop()
            tokens += function.length
            statements = list(walk.statements(function.body.statements))
            named = walk.expressions(operand for each in statements for operand in walk.operands(each))
            functions = [each.function for each in named if type(each) is ir.FunctionAddress]
            launches = any(isinstance(each, ir.LaunchKernel) for each in statements)
            if launches or tokens > _MOST_TOKENS or any(each.kernel for each in functions):
                return True
            fresh = [each for each in dict.fromkeys(functions) if each.may_launch and each not in seen]
            pending += (each for each in fresh if each not in self._fruitless)
            seen.update(fresh)
        self._fruitless |= seen
        return False
