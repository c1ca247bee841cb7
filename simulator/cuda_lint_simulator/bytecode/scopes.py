"""Where the variables of each function, and of each inlined call, are kept."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Site
from cuda_lint_ir.walk import assigned, statements

from .assembler import Assembler, Section, Target
from .values import Local, Register, Value


class Unit:
    """The kernel, or a function that is not inlined, with all that is inlined into it."""

    def __init__(self, assembler: Assembler, is_kernel: bool) -> None:
        self.is_kernel = is_kernel
        self.registers: list[Register] = []
        self.sites: dict[Site, int] = {}
        self.stack_size = 0
        self.calls: list[tuple[Section, Section]] = []  # where its registers are to be saved and restored
        self.clock = 0
        self._assembler = assembler
        self._free: defaultdict[Scalar, deque[tuple[int, Register]]] = defaultdict(deque)

    def take(self, scalar: Scalar, since: int) -> Register:
        """A register that nothing has used since that time, for a variable may be live anywhere in its scope."""
        free = self._free[scalar]
        if free and free[0][0] <= since:
            return free.popleft()[1]
        self.registers.append(self._assembler.register(scalar))
        return self.registers[-1]

    def give_back(self, registers: Sequence[Register]) -> None:
        self.clock += 1
        for register in registers:
            self._free[register.type].append((self.clock, register))


class Scope:
    """One call of a function."""

    def __init__(
        self, function: ir.Function, unit: Unit, assignments: Counter[ir.Variable], caller: Scope | None = None
    ) -> None:
        self.function = function
        self.unit = unit
        self.assignments = assignments
        self.caller = caller  # if it is inlined
        self.calls: Site = ()
        self.result: ir.Variable | None = None  # the caller's
        self.end = Target()
        self.nesting = 0
        self.bindings: dict[ir.Variable, Value] = {}
        self.locals: dict[ir.Variable, Local] = {}
        self.exits: dict[ir.Label, Target] = {}
        self._opened = unit.clock
        self._registers: list[Register] = []

    def register(self, scalar: Scalar) -> Register:
        self._registers.append(self.unit.take(scalar, self._opened))
        return self._registers[-1]

    @contextmanager
    def binding(self, variable: ir.Variable, value: Value) -> Iterator[None]:
        """Lets a value stand in for a variable that has a register."""
        register, self.bindings[variable] = self.bindings[variable], value
        try:
            yield
        finally:
            self.bindings[variable] = register

    def close(self) -> None:
        self.unit.give_back(self._registers)

    def is_inside(self, function: ir.Function) -> bool:
        return self.function is function or (self.caller is not None and self.caller.is_inside(function))


def count_assignments(body: Sequence[ir.Statement]) -> Counter[ir.Variable]:
    return Counter(filter(None, map(assigned, statements(body))))
