"""The whole translation."""

from __future__ import annotations

from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.operations import Effect

from .address_space import AddressSpace, Inputs
from .dependences import follow_reads
from .polling import mark_polling
from .program import Bytecode, Checks
from .read_only import mark_read_only
from .statements import Translator
from .watching import choose_checks


def translate(kernel: ir.Function, inputs: Inputs, checks: Checks) -> Bytecode:
    """The launch's sizes and arguments become constants. For a running program, the grid and the arguments do not."""
    in_memory: set[ir.Variable] = set()
    variables = walk.reachable(kernel).variables
    needs_windows = not walk.effects(kernel).isdisjoint({Effect.ASYNC_PRODUCT, Effect.MAP_SHARED})
    while True:
        # Each local is first tried in registers, and the attempt finds out which ones cannot be.
        bytecode = Bytecode(AddressSpace(inputs), checks)
        if needs_windows:
            bytecode.space.open_windows(variables)
        Translator(bytecode, kernel, in_memory).translate()
        if not bytecode.demoted:
            break
        in_memory |= bytecode.demoted
    bytecode.space.finish()
    bytecode.code = bytecode.assembler.finish()
    mark_polling(bytecode.code)
    follow_reads(bytecode)
    choose_checks(bytecode, checks.claims)
    if not inputs.is_witness:
        mark_read_only(bytecode)
    return bytecode
