"""Remembers which 32-bit operations went into a value and could wrap, since a term's normal form forgets that."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from cuda_lint_ir import nodes as ir
from cuda_lint_ir.operations import Op
from cuda_lint_ir.scalars import Scalar
from cuda_lint_ir.source import Site
from cuda_lint_ir.structs import Struct

from ..terms.term import Term, Value, bounds

CARRIERS = frozenset({Op.ADD, Op.SUB, Op.MUL, Op.SHL, Op.DIV, Op.CONVERT})
"""The operations that pass a wrong number on. A mask or a remainder is how a hash makes use of one."""

_MOST_KEPT = 6  # for one value: those that can grow largest


class Narrow(Struct, frozen=True):
    """One operation whose exact result may not fit its type."""

    exact: Value
    scalar: Scalar
    site: Site
    written: ir.Arithmetic | None  # None for a conversion to the type
    guard: tuple[Term, ...]


class Wrapped(int):
    """A constant that an overflow went into."""

    causes: tuple[Narrow, ...]


class Overflows:
    def __init__(self) -> None:
        self._causes: dict[Term, tuple[Narrow, ...]] = {}

    def of(self, value: Value) -> tuple[Narrow, ...]:
        """The earliest first."""
        if isinstance(value, Term):
            return self._causes.get(value, ())
        return value.causes if isinstance(value, Wrapped) else ()

    def carry(self, result: Value, operands: Sequence[Value], own: Narrow | None = None) -> Value:
        """Notes that a result rests on its operands, and gives it back."""
        inherited = [*filter(None, map(self.of, operands))]
        if len(inherited) == 1 and not own and isinstance(result, Term):
            self._causes[result] = inherited[0]  # they are sorted out already
        elif inherited or own:
            causes = chain(*inherited, [own] if own else ())
            distinct = {(each.exact, each.site[-1]): each for each in causes}.values()
            least = sorted(bounds(each.exact)[1] for each in distinct)[-_MOST_KEPT:][0]
            kept = tuple(each for each in distinct if bounds(each.exact)[1] >= least)[:_MOST_KEPT]
            if isinstance(result, Term):
                self._causes[result] = kept
            else:
                result = Wrapped(result)
                result.causes = kept
        return result
