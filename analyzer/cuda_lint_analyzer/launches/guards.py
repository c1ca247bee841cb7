"""What may keep sizes from a launch without the run knowing how: tests that it cannot decide, and code out of sight."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.shapes import Leaf
from cuda_lint_ir.source import Span

from .. import names
from ..symbolic.executor import Executor
from ..terms.term import ADDRESS, Kind, Symbol, Term, Value, subterms, symbols_of

_COMPARISON = re.compile(r"[=!<>]=|%| [<>] ")
_ROUNDING = re.compile(r"==|%| & ")
_STRING = re.compile(r'"(\\.|[^"\\])*"')
_FREE_CALL = re.compile(r"([\w:]+)(<.*>)?\s*\([^&]*")


class Guards:
    def __init__(self, executor: Executor) -> None:
        self.restricted: set[Symbol] = set()  # those that code out of sight may have checked
        self._executor = executor
        self._may_be_round: set[Symbol] = set()  # if it is checked, that may be for more than its range
        self._macros: dict[int, str] = {}  # by the depth of an open call, a macro out of sight that may have left it
        self._fatal: set[Symbol] = set()  # tested only to end the program
        self._latest: tuple[Span, set[Symbol]] | None = None  # the last unseen call, and what it added to `restricted`
        self._inputs: dict[Symbol, frozenset[Symbol]] = {}  # for the result of an unseen call, what it was given

    @property
    def macro(self) -> str:
        return next(reversed(self._macros.values()), "")

    @property
    def rounded(self) -> frozenset[Symbol]:
        """Those that a check out of sight may hold to round values."""
        return frozenset(self.restricted & self._may_be_round)

    def undecided(self) -> list[Term]:
        """The conditions on this path whose other outcome lets the program go on."""
        return [each for each in self._executor.guard if self._fatal.isdisjoint(each.symbols)]

    def note_fatal(self, condition: Value) -> None:
        self._fatal |= symbols_of([condition])

    def note_forgotten(self, conditions: Sequence[Term]) -> None:
        """The other paths go on without knowing that a path has ended under these."""
        self.restricted |= conditions[-1].symbols
        exact = (Kind.MOD, Kind.REMAINDER, Kind.APPLY, Kind.IS_ZERO)
        tests = (each for each in subterms(conditions[-1:]) if each.kind in exact and len(each.symbols) == 1)
        self._may_be_round |= symbols_of(tests)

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
                given = symbols_of(executor.get(*each) for each in sizes.items())
            self._latest = node.span, set(given) - self.restricted
            self.restricted |= given
            if _may_round(_STRING.sub("", text)):
                self._may_be_round |= given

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


def _may_round(call: str) -> bool:
    """It tests a remainder or an equality, or it is a function of plain numbers that may test anything."""
    if _COMPARISON.search(call):
        return bool(_ROUNDING.search(call))
    name = _FREE_CALL.fullmatch(call)
    return name is not None and not names.CALLS_NOTHING_BACK.fullmatch(name[1])
