"""The whole translation."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.faults import Claim
from cuda_lint_ir.source import Site

from .address_space import Inputs
from .packing import Packing
from .polling import mark_polling
from .program import Bytecode
from .statements import Translator
from .watching import choose_checks


def translate(
    kernel: ir.Function, inputs: Inputs, claims: Sequence[Claim] | None, is_tracing: bool, arithmetic: Collection[Site]
) -> Bytecode:
    """The launch's sizes and arguments become constants. With no claims, every check is on.

    Only the operations at the sites in `arithmetic` are checked for overflow, which is often meant.
    """
    in_memory: set[ir.Variable] = set()
    packing = Packing(kernel)
    while True:
        # Each local is first tried in registers, and the attempt finds out which ones cannot be.
        bytecode = Bytecode(inputs, packing, arithmetic)
        Translator(bytecode, kernel, in_memory, is_tracing).translate()
        if not bytecode.demoted:
            break
        in_memory |= bytecode.demoted
    bytecode.space.finish()
    bytecode.code = bytecode.assembler.finish()
    mark_polling(bytecode.code)
    choose_checks(bytecode, claims)
    return bytecode
