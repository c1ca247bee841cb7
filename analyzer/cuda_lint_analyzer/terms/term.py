"""The nodes of terms.

A term is a formula over mathematical integers, in which a truth value is 0 or 1 and a pointer is a `Region` plus an
offset. Equal formulas are one object, so `is` compares them. Build them with `algebra`, which
keeps them in normal form.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import cache, lru_cache, partial
from typing import Any, TypeVar, cast
from weakref import ref

UNBOUNDED = 1 << 200  # stands for infinity in an interval


class Kind(Enum):
    SYMBOL = auto()
    SUM = auto()  # detail: the constant, and a coefficient for each operand
    PRODUCT = auto()
    FLOOR_DIV = auto()
    MOD = auto()  # never negative for a positive divisor
    QUOTIENT = auto()  # C's division, which rounds towards zero
    REMAINDER = auto()
    MIN = auto()
    MAX = auto()
    CHOICE = auto()  # operands: a condition, the value where it holds, and the value elsewhere
    AT_MOST_ZERO = auto()
    IS_ZERO = auto()
    AND = auto()
    NOT = auto()
    WRAP = auto()  # detail: the integer type whose range the operand is brought into
    APPLY = auto()  # detail: an `Op` that has no algebra here, the type of its operands and that of its result

    __hash__ = object.__hash__


# What a value comes from. A term's `origins` is the union of these bits over its symbols.
INPUT = 1  # the host learns it at run time, as an argument, from a file or as a tensor's size
DOUBT = 2  # the host had a value for it, which code that was not followed may have changed
DEVICE = 4  # the host asked the device
STATUS = 8  # whether a launch or an opt-in failed
ADDRESS = 16
THREAD = 32
BLOCK = 64
TRIP = 128  # the number of a loop's trip, from 0
DATA = 256  # a kernel loaded it
FORGOTTEN = 512  # it has a definite value, which the analysis lost track of
INDEX = THREAD | BLOCK | TRIP
HOST = INPUT | DOUBT | DEVICE | STATUS


class Term:
    """A formula that is no constant. Its value lies between `low` and `high`."""

    __slots__ = ("__weakref__", "_symbols", "depth", "detail", "high", "kind", "low", "operands", "origins", "rank")

    kind: Kind
    operands: tuple[Value, ...]
    detail: Any
    low: int
    high: int
    origins: int
    depth: int  # of its nesting
    rank: int  # a hash of its structure that is the same in every process, for sorting operands
    _symbols: frozenset[Symbol] | None

    @property
    def symbols(self) -> frozenset[Symbol]:
        if self._symbols is None:
            self._symbols = symbols_of(self.operands)
        return self._symbols


Value = int | float | Term
"""A constant or a term. Only `APPLY` and `CHOICE` take floats."""


class Symbol(Term):
    """One unknown value. `number` orders the symbols of one analysis by age."""

    __slots__ = ("default", "is_argument_count", "is_float", "limit", "name", "number", "spread")

    def __init__(self, name: str, number: int, origin: int, low: int, high: int) -> None:
        self.kind, self.operands, self.detail = Kind.SYMBOL, (), None
        self.low, self.high, self.origins, self.rank = low, high, origin, hash((number, origin))
        self._symbols, self.depth = frozenset((self,)), 0
        self.name = name
        self.number = number
        self.is_float = False
        self.is_argument_count = False  # it is the argc of main
        self.default: Value | None = None  # its likeliest value, where one is known
        self.limit: Value | None = None  # for an index or a trip: how many there are
        self.spread = 0  # in a kernel: among which threads it may differ, as in `trace.spread`

    def __repr__(self) -> str:
        return f"{self.name}#{self.number}"


_interned: dict[tuple[Kind, tuple[Value, ...], Any], ref[Term]] = {}  # a WeakValueDictionary runs Python for each


_work = [0]
_LOWEST, _SUM, _TYPED = -UNBOUNDED, Kind.SUM, (Kind.APPLY, Kind.WRAP)  # `make` is the hottest function
_forgetters: list[Callable[[], None]] = []
_MOST_REMEMBERED = 1 << 14  # results of one function
_Function = TypeVar("_Function", bound=Callable[..., Any])


def remembered(function: _Function) -> _Function:
    """Keeps the results of a pure function of values until `start_work`. The trips of a loop ask for the same again."""
    cached = lru_cache(_MOST_REMEMBERED, typed=True)(function)
    _forgetters.append(cached.cache_clear)
    return cast(_Function, cached)


def start_work() -> None:
    """Sets `work` to zero, and forgets the remembered results, so that no run's work depends on the runs before it."""
    _work[0] = 0
    for forget in _forgetters:
        forget()


def work() -> int:
    """A measure of all the terms that have been asked for, by which a run bounds its time in a repeatable way."""
    return _work[0]


def make(kind: Kind, operands: tuple[Value, ...], low: int, high: int, detail: Any = None) -> Term:
    """The one term with these parts."""
    key = kind, operands, detail
    _work[0] += 1 + len(operands)
    known = _interned.get(key)
    if (term := known() if known else None) is None:
        term = Term()
        _interned[key] = ref(term, partial(_interned.pop, key))
        term.kind, term.operands, term.detail, term._symbols = kind, operands, detail, None
        term.low, term.high = low if low > _LOWEST else _LOWEST, high if high < UNBOUNDED else UNBOUNDED
        origins, depth, ranks = 0, 0, [kind._value_, detail if kind is _SUM else 0]
        for operand in operands:
            if isinstance(operand, Term):
                origins |= operand.origins
                ranks.append(operand.rank)
                depth = operand.depth if operand.depth > depth else depth
            else:
                ranks.append(2 * operand if operand == operand else 0)
        if kind in _TYPED:
            ranks += _spelling(detail)
        term.origins, term.depth, term.rank = origins, depth + 1, hash(tuple(ranks))
    return term


@cache
def _spelling(detail: object) -> bytes:
    return repr(detail).encode()


def bounds(value: Value) -> tuple[int, int]:
    """The least and the greatest that an integer value can be."""
    if isinstance(value, Term):
        return value.low, value.high
    return (value, value) if isinstance(value, int) else (-UNBOUNDED, UNBOUNDED)


def is_float(value: Value) -> bool:
    if isinstance(value, Term):
        return value.is_float if isinstance(value, Symbol) else value.kind is Kind.APPLY and value.detail[2].is_float
    return isinstance(value, float)


def origins_of(*values: Value) -> int:
    found = 0
    for value in values:
        if isinstance(value, Term):
            found |= value.origins
    return found


def symbols_of(values: Iterable[Value | None]) -> frozenset[Symbol]:
    sets = [each.symbols for each in values if isinstance(each, Term)]
    return sets[0] if len(sets) == 1 else frozenset().union(*sets)


def in_order(symbols: Iterable[Symbol]) -> list[Symbol]:
    """The oldest first. A set's own order differs from run to run."""
    return sorted(symbols, key=lambda each: each.number)


def subterms(roots: Iterable[Value]) -> Iterator[Term]:
    """Every term in the values, each once."""
    pending = [each for each in roots if isinstance(each, Term)]
    seen = set(pending)
    while pending:
        term = pending.pop()
        yield term
        for operand in term.operands:
            if isinstance(operand, Term) and operand not in seen:
                seen.add(operand)
                pending.append(operand)
