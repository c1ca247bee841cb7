"""The result of a translation."""

from __future__ import annotations

from collections.abc import Collection

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Site, Source, Span

from ..engine.state import Instruction, Tally
from .address_space import AddressSpace, Inputs
from .assembler import Assembler
from .packing import Packing


class AccessNote:
    """What decides which other accesses a load, a store or an atomic conflicts with."""

    __slots__ = ("instruction", "is_atomic", "is_incidental", "is_signal", "is_volatile")

    def __init__(self, instruction: Instruction, is_volatile: bool, is_atomic: bool, is_signal: bool) -> None:
        self.instruction = instruction
        self.is_volatile = is_volatile
        self.is_atomic = is_atomic
        self.is_signal = is_signal  # the first store after a fence
        self.is_incidental = False  # a read that the source does not ask for, so it may be of unwritten bytes


class Bytecode:
    def __init__(self, inputs: Inputs, packing: Packing, arithmetic: Collection[Site]) -> None:
        self.arithmetic = arithmetic
        self.checked_operations: dict[Span, ir.Apply] = {}
        self.packing = packing
        self.assembler = Assembler()
        self.space = AddressSpace(inputs)
        self.code: list[Instruction] = []
        self.sites: list[Site] = []  # those in a function that is not inlined lack the calls that led to it
        self.kernel_site_count = 0
        self.accesses: list[AccessNote] = []
        self.prints: list[tuple[str, list[Scalar | str]]] = []
        self.refusals: dict[Instruction, str] = {}
        self.tallies: dict[tuple[Source, int], Tally] = {}
        self.local_template = b""
        self.syncs_in_part = False
        self.has_fences = False
        self.demoted: set[ir.Variable] = set()  # were taken for registers, but need memory
