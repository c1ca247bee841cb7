"""What may keep sizes from a launch without the run knowing how: tests that it cannot decide, and code out of sight."""

from __future__ import annotations

import re

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from .. import names
from ..symbolic.executor import Executor
from ..terms.term import ADDRESS, Symbol, Term, Value, symbols_of

_COMPARISON = re.compile(r"[=!<>]=|%| [<>] ")


class Guards:
    def __init__(self, executor: Executor) -> None:
        self.restricted: set[Symbol] = set()  # those that code out of sight may have checked
        self._executor = executor
        self._macros: dict[int, str] = {}  # by the depth of an open call, a macro out of sight that may have left it
        self._fatal: set[Symbol] = set()  # tested only to end the program
        self._latest: tuple[Span, set[Symbol]] | None = None  # the last unseen call, and what it added to `restricted`
        self._inputs: dict[Symbol, frozenset[Symbol]] = {}  # for the result of an unseen call, what it was given

    @property
    def macro(self) -> str:
        return next(reversed(self._macros.values()), "")

    def undecided(self) -> list[Term]:
        """The conditions on this path whose other outcome lets the program go on."""
        return [each for each in self._executor.guard if self._fatal.isdisjoint(each.symbols)]

    def note_fatal(self, condition: Value) -> None:
        self._fatal |= symbols_of([condition])

    def note_call(self, node: ir.Opaque) -> None:
        """A call may keep bad sizes out, as `CHECK_LE(n, 8)` or `require(n < 8, why)` would."""
        text, executor = node.span.text, self._executor
        if names.RUNTIME_CALL.search(text):
            return
        if check := names.CHECK_MACRO.match(text):
            self._macros[len(executor.stack)] = check[0]
        named = executor.structure.named_in(node.span, executor.stack[-1]) if node.is_call else []
        sizes = {each: each.shape.scalar for each in named if isinstance(each.shape, Leaf)}
        sizes = {each: scalar for each, scalar in sizes.items() if scalar is not Scalar.PTR}
        if len(sizes) == len(named) or _COMPARISON.search(text):
            with executor.peeking():
                added = set(symbols_of(executor.get(*each) for each in sizes.items())) - self.restricted
            self._latest = node.span, added
            self.restricted |= added

    def note_result(self, span: Span, result: Symbol, inputs: frozenset[Symbol]) -> None:
        """A call whose result is used checks nothing by itself, but a test of that result may, as in `if (fits(n))`."""
        if self._latest and self._latest[0] == span:
            inputs |= self._latest[1]
            self.restricted -= self._latest[1]
        self._inputs[result] = frozenset() if result.origins & ADDRESS else inputs

    def note_test(self, condition: Term) -> None:
        for symbol in condition.symbols & self._inputs.keys():
            self.restricted |= self._inputs[symbol]

    def leave_call(self) -> None:
        self._macros.pop(len(self._executor.stack) + 1, None)
