"""Asks z3 whether conditions can hold together. It is sent SMT-LIB text, which is far quicker than its Python API."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from cuda_lint_ir.operations import Op

from ..terms.term import UNBOUNDED, Kind, Symbol, Term, Value

_QUESTION_EFFORT = 400_000
"""z3's `rlimit` for one question: about a tenth of a second. Unlike a time limit, it gives the same answer anywhere."""

_QUICK_EFFORT = _QUESTION_EFFORT // 20
_OVERHEAD = 1000  # the effort that stands for writing and reading a question
_MOST_FAILURES = 3  # questions left undecided at full effort; the later ones about that kernel are likely as hard
_MOST_BITS = 16  # of the operands of a bitwise operation that is spelt out bit by bit
_ENDLESS = UNBOUNDED >> 100  # a bound beyond this says nothing
_VALUE = re.compile(r"\(v(\d+) (\(- )?(\d+)")
_TRUTHS = (Kind.AT_MOST_ZERO, Kind.IS_ZERO, Kind.AND, Kind.NOT)

Model = dict[Symbol, int]


class Undecided(Exception):
    """The solver ran out of its budget."""


class Solver:
    """Answers the questions about one kernel.

    They share a context, since making one takes longer than most questions. z3's effort and its model depend on the
    earlier questions in a context, so two kernels never share one.
    """

    def __init__(self) -> None:
        self.effort = 0  # of all the questions so far
        self.undecided = 0  # how many answers it has had to leave open, quick ones aside
        self._context: Any = None
        self._answers: dict[tuple[str, int], dict[int, int] | Undecided | None] = {}

    def afresh(self) -> Solver:
        """One with a new budget, for easier questions about the same kernel. It takes the context along."""
        other = Solver()
        other._context, self._context = self._context, None
        return other

    def model_of(self, conditions: Sequence[Value], is_quick: bool = False) -> Model | None:
        """Values of the symbols that make all the conditions true, or None if there are none. Raises `Undecided`."""
        script = _Script()
        script.lines += [f"(assert {script.truth(each)})" for each in conditions]
        text, is_full = "".join(script.lines), not is_quick and self.undecided < _MOST_FAILURES
        question = text, _QUESTION_EFFORT if is_full else _QUICK_EFFORT
        if question not in self._answers:  # the instances and launches of a kernel ask much the same
            self._answers[question] = self._values(*question, len(script.symbols))
        values = self._answers[question]
        if isinstance(values, Undecided):
            self.undecided += not is_quick
            raise Undecided
        return None if values is None else {script.symbols[at]: value for at, value in values.items()}

    def _values(self, script: str, effort: int, symbols: int) -> dict[int, int] | Undecided | None:
        import z3  # type: ignore[import-untyped]  # most files never need it

        context, self._context = self._context or z3.Context(), None  # one that was interrupted is not used again
        run = partial(z3.Z3_eval_smtlib2_string, context.ref())
        with suppress(z3.Z3Exception):  # it ran out of its budget outside the search itself
            before, *_, verdict = run(
                f"(get-info :rlimit)(push){script}(set-option :rlimit {effort})(check-sat)(set-option :rlimit 0)"
            ).splitlines()
            if verdict in ("sat", "unsat"):
                names = " ".join(f"v{at}" for at in range(symbols))
                found = _VALUE.findall(run(f"(get-value ({names}))")) if names and verdict == "sat" else []
                self.effort += _OVERHEAD + _count(run("(get-info :rlimit)(pop)")) - _count(before)
                self._context = context
                values = {int(at): -int(digits) if minus else int(digits) for at, minus, digits in found}
                return values if verdict == "sat" else None
        self.effort += effort
        return Undecided()


def _count(reply: str) -> int:
    return int(reply.strip().removeprefix("(:rlimit").removesuffix(")"))


def _number(value: float) -> str:
    return str(int(value)) if value >= 0 else f"(- {int(-value)})"


class _Script:
    """Names each term once, so that the text is no larger than the terms."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.symbols: list[Symbol] = []
        self._names: dict[Term, str] = {}

    def truth(self, value: Value) -> str:
        if not isinstance(value, Term):
            return "true" if value else "false"
        return self._name(value) if value.kind in _TRUTHS else f"(distinct {self._name(value)} 0)"

    def integer(self, value: Value) -> str:
        if not isinstance(value, Term):
            return _number(value)
        return f"(ite {self._name(value)} 1 0)" if value.kind in _TRUTHS else self._name(value)

    def _name(self, term: Term) -> str:
        if term not in self._names:
            is_open = term.kind in (Kind.SYMBOL, Kind.APPLY) or (term.kind is Kind.CHOICE and term.detail)
            formula = self._bitwise(term) if is_open else self._formula(term)
            if isinstance(term, Symbol):
                name = f"v{len(self.symbols)}"
                self.symbols.append(term)
            else:
                name = f"t{len(self._names)}"
            self._names[term] = name
            if formula:
                self.lines.append(f"(define-fun {name} () {'Bool' if term.kind in _TRUTHS else 'Int'} {formula})")
            else:
                self.lines.append(f"(declare-const {name} Int)")
                self.lines += [f"(assert {each})" for each in self._facts(term, name)]
        return self._names[term]

    def _formula(self, term: Term) -> str:
        kind = term.kind
        if kind is Kind.AND or kind is Kind.NOT:
            return _call("and" if kind is Kind.AND else "not", map(self.truth, term.operands))
        if kind is Kind.CHOICE:
            return _call("ite", [self.truth(term.operands[0]), *map(self.integer, term.operands[1:])])
        operands = [self.integer(each) for each in term.operands]
        if kind is Kind.SUM:
            scaled = (f"(* {_number(scale)} {each})" for each, scale in zip(operands, term.detail[1], strict=True))
            return _call("+", [_number(term.detail[0]), *scaled])
        if kind is Kind.WRAP:
            return f"(+ (mod (- {operands[0]} {_number(term.low)}) {term.high - term.low + 1}) {_number(term.low)})"
        return _call("*", operands) if kind is Kind.PRODUCT else _FORMULAS[kind].format(*operands)

    def _bitwise(self, term: Term) -> str:
        """A bitwise operation on small numbers, as a sum over its bits. Empty for any other."""
        if term.kind is not Kind.APPLY or term.detail[0] not in _BIT_OPERATORS:
            return ""
        if not all(0 <= low <= high < 1 << _MOST_BITS for low, high in map(_bounds, term.operands)):
            return ""
        operands, operator = [self.integer(each) for each in term.operands], _BIT_OPERATORS[term.detail[0]]
        bits = (
            f"(ite {_call(operator, (f'(= (mod (div {each} {1 << at}) 2) 1)' for each in operands))} {1 << at} 0)"
            for at in range(term.high.bit_length())
        )
        return _call("+", ["0", *bits])

    def _facts(self, term: Term, name: str) -> Iterable[str]:
        """What is known of a value that has no formula."""
        if term.low > -_ENDLESS:
            yield f"(>= {name} {_number(term.low)})"
        if term.high < _ENDLESS:
            yield f"(<= {name} {_number(term.high)})"
        op = term.detail[0] if term.kind is Kind.APPLY and term.detail[1].is_integer else None
        if op is Op.SHR:
            value, count = map(self.integer, term.operands)
            cases = f"(ite (= {count} 0) (= {name} {value}) (<= 0 (* 2 {name}) {value}))"
            yield f"(=> (and (>= {value} 0) (>= {count} 0)) {cases})"
        elif op is Op.SHL and term.operands[0] == 1:
            count = self.integer(term.operands[1])
            yield from (f"(=> (= {count} {at}) (= {name} {1 << at}))" for at in range(8 * term.detail[1].size - 1))
        elif op is Op.AND:
            yield from (f"(=> (>= {each} 0) (<= 0 {name} {each}))" for each in map(self.integer, term.operands))


def _bounds(value: Value) -> tuple[Any, Any]:
    return (value.low, value.high) if isinstance(value, Term) else (value, value)


def _call(operator: str, operands: Iterable[str]) -> str:
    return f"({operator} {' '.join(operands)})"


_BIT_OPERATORS = {Op.AND: "and", Op.OR: "or", Op.XOR: "xor"}
_FORMULAS = {
    Kind.FLOOR_DIV: "(div {0} {1})",
    Kind.MOD: "(mod {0} {1})",
    Kind.QUOTIENT: "(ite (>= {0} 0) (div {0} {1}) (- (div (- {0}) {1})))",
    Kind.REMAINDER: "(ite (>= {0} 0) (mod {0} {1}) (- (mod (- {0}) {1})))",
    Kind.MIN: "(ite (<= {0} {1}) {0} {1})",
    Kind.MAX: "(ite (>= {0} {1}) {0} {1})",
    Kind.AT_MOST_ZERO: "(<= {0} 0)",
    Kind.IS_ZERO: "(= {0} 0)",
}
