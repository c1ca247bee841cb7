"""What a translation is asked for, and its result."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.faults import Claim
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Site, Source, Span
from cuda_lint_ir.structs import Struct

from ..engine import codes
from ..engine.state import Instruction, Tally
from ..native.heap import PinnedCode
from .address_space import AddressSpace
from .assembler import Assembler
from .values import Register


class Checks(Struct, frozen=True):
    """What a run looks for, and what it records."""

    claims: Sequence[Claim] | None = None  # None for every fault
    arithmetic: Collection[Site] = ()  # the only operations that are checked for overflow, which is often meant
    is_tracing: bool = False
    is_strict: bool = False  # it stops where code that was not understood could change what the threads do


GRID = -1


class LaunchValue(NamedTuple):
    """A scalar in one of a launch's arguments."""

    parameter: int  # or GRID, for the three sizes of the grid
    offset: int
    scalar: Scalar


class AccessNote:
    """What decides which other accesses a load, a store or an atomic conflicts with."""

    __slots__ = ("instruction", "is_atomic", "is_exchanged", "is_incidental", "is_signal", "is_volatile", "lingers")

    def __init__(self, instruction: Instruction, is_volatile: bool, is_atomic: bool, is_signal: bool) -> None:
        self.instruction = instruction
        self.is_volatile = is_volatile
        self.is_atomic = is_atomic
        self.is_signal = is_signal  # the first store after a fence
        self.is_incidental = False  # a read that the source does not ask for, so it may be of unwritten bytes
        self.is_exchanged = False  # a read whose value goes through a shuffle to a store, or such a store
        self.lingers = False


class Bytecode:
    def __init__(self, space: AddressSpace, checks: Checks) -> None:
        self.checks = checks
        self.assembler = Assembler()
        self.space = space
        self.code: list[Instruction] = []
        self.sites: list[Site] = []  # those in a function that is not inlined lack the calls that led to it
        self.kernel_site_count = 0
        self.accesses: list[AccessNote] = []
        self.prints: list[tuple[str, list[Scalar | str]]] = []
        self.refusals: dict[Instruction, str] = {}
        self.unknowns: dict[Span, str] = {}  # what each value stands for that a strict run must not depend on
        self.checked_operations: dict[Span, ir.Apply] = {}
        self.tallies: dict[tuple[Source, int], Tally] = {}
        self.local_template = b""
        # For a running program, each launch puts its own values in these.
        self.launch_registers: dict[LaunchValue, Register] = {}
        self.parameters_in_memory: list[int] = []  # whose bytes make up `local_template`
        self.effects: set[Effect] = set()  # those in code that the launch's constants do not rule out
        self.syncs_in_part = False
        self.scopes = 0  # as a set of bits, those of its fences and atomics
        self.group_barriers = 0  # likewise
        self.demoted: set[ir.Variable] = set()  # were taken for registers, but need memory

    @cached_property
    def pinned(self) -> PinnedCode:
        return PinnedCode(self.code)

    def region_in(self, register: int) -> int:
        """The number of the region that a register points into at the start of a run, or 0."""
        value = self.assembler.template[register]
        number = (
            (int(value) + codes.REGION_REACH) >> codes.REGION_SHIFT
            if value.dtype.char in "LQ" and not value.ndim
            else 0
        )
        return number if number < len(self.space.areas) else 0

    @property
    def has_transfers(self) -> bool:
        return any(each.op in (codes.BULK_COPY, codes.TENSOR_COPY, codes.ASYNC_PRODUCT) for each in self.code)
