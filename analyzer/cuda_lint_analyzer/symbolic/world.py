"""What the executor asks of the side that it runs: host code, or a kernel."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Span

from ..terms.term import Term, Value
from .loops import General, Progress
from .memory import Contents, Region


class World(Protocol):
    def execute(self, node: ir.Statement) -> None:
        """Runs a statement that is neither an assignment, a store nor control flow."""

    def leaf(self, node: ir.Expression) -> Value:
        """The value of a coordinate, of an `Unknown`, or of the address of a global or a function."""

    def float_operation(self, node: ir.Apply, operands: tuple[Value, ...]) -> Value:
        """Applies an operation that takes or gives a float."""

    def choice(self, condition: Value, chosen: Value, other: Value) -> Value:
        """Merges the values of two paths."""

    def assigned(self, node: ir.Set, value: Value) -> Value:
        """Sees each assignment, and gives the value to assign."""

    def refined(self, condition: Term) -> Value:
        """The condition, with what else is known on this path."""

    def undefined(self, name: str, scalar: Scalar) -> Value:
        """The value of a variable that nothing has set."""

    def load(self, address: Value, scalar: Scalar, span: Span, volatile: bool, unaligned: bool = False) -> Value: ...

    def store(self, address: Value, scalar: Scalar, value: Value, span: Span, unaligned: bool = False) -> None: ...

    def initial(self, region: Region) -> Contents:
        """What a region holds before the run has stored in it."""

    def unlisted(self, region: Region, contents: Contents, offset: int, scalar: Scalar) -> Value | None:
        """What a region holds where it has no cell, or None if that is undefined."""

    def unrolls(self, loop: ir.Loop, progress: Progress) -> bool:
        """Whether the next trip runs by itself. If not, one general trip stands for all that are left."""

    def remembers_exit(self, conditions: Sequence[Term]) -> bool:
        """Whether the other paths go on knowing that these did not all hold. To forget that only admits more paths."""

    def round_counts(self) -> bool:
        """Between two trips, it may give a count of its own a simpler form. Gives whether it has."""

    def leave_loop(self) -> None:
        """Is told that some path has got past a loop."""

    def forgotten(self, name: str, scalar: Scalar, first: Value | None, spread: int) -> Value:
        """Stands for a variable that a loop changes in a way that has no closed form."""

    def scrambled(self, region: Region, contents: Contents) -> int:
        """The `rest` of an object that has changed in unknown places."""

    def spread(self, value: Value) -> int:
        """Among which threads a value may differ."""

    def begin_trip(self) -> int:
        """Marks how much has been recorded, before a general trip."""

    def discard_trip(self, mark: int) -> None:
        """Drops what was recorded since the mark, as the trip will be run again with better values."""

    def end_trip(self, mark: int, general: General) -> None:
        """What was recorded since the mark stands."""
