"""Decides whether two versions of a kernel make each thread do the same work in the same order, barriers aside.

This is translation validation. Each function is executed symbolically to one term, which stands for all its effects and
its result. Equal terms are one object, so two functions are equivalent if their terms are identical. Variables leave no
trace in a term, so a value may be kept in a new one. Within a branch its condition is known, so `if (c) { A; B; }` and
`if (c) A; if (c) B;` give one term exactly where `A` leaves the value of `c` alone.

The answer "no" may be wrong, which only costs a fix.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import Enum

from cuda_lint_analyzer.facts.structure import Structure
from cuda_lint_ir import nodes as ir
from cuda_lint_ir import walk
from cuda_lint_ir.operations import Effect
from cuda_lint_ir.source import Location
from cuda_lint_ir.structs import Struct

_PLAIN_BARRIERS = frozenset({Effect.BARRIER, Effect.WARP_BARRIER})


def are_equivalent(old: ir.Function, new: ir.Function, original: Callable[[Location], Location]) -> bool:
    """`original` gives the place in the old text of one in the new, by which global variables are matched."""
    terms = _Terms()
    return _Program(terms, lambda at: at).function(old) is _Program(terms, original).function(new)


def is_barrier(statement: ir.Statement, depth: int = 4) -> bool:
    """Whether it is a block or warp barrier, or a call of a wrapper, at most `depth` deep, that does nothing else."""
    if isinstance(statement, ir.Intrinsic):
        return statement.effect in _PLAIN_BARRIERS
    if isinstance(statement, ir.Call) and isinstance(statement.callee, ir.FunctionAddress) and depth:
        body = statement.callee.function.body.statements
        return len(body) == 1 and is_barrier(body[0], depth - 1)
    return False


class _Term(Struct, eq=False):
    kind: str
    parts: tuple[Hashable, ...]


class _Terms:
    """Makes terms, and gives the same object for the same kind and parts."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, tuple[Hashable, ...]], _Term] = {}

    def __call__(self, kind: str, *parts: Hashable) -> _Term:
        return self._known.setdefault((kind, parts), _Term(kind, parts))

    def bag(self, kind: str, members: Iterable[_Term]) -> _Term:
        """A term whose parts count in any order."""
        return self(kind, *sorted(members, key=id))

    def choice(self, condition: _Term, then: _Term, otherwise: _Term) -> _Term:
        return then if then is otherwise else self("choice", condition, then, otherwise)


class _Program:
    """One version of the code."""

    def __init__(self, terms: _Terms, original: Callable[[Location], Location]) -> None:
        self.terms = terms
        self.original = original
        self.structure = Structure()
        self._functions: dict[ir.Function, _Term] = {}

    def function(self, function: ir.Function) -> _Term:
        if function not in self._functions:
            self._functions[function] = self.terms("recursion", function.name)
            self._functions[function] = _Execution(self, function.body).run()
        return self._functions[function]


class _State(Enum):
    """What is followed beside the variables."""

    EFFECTS = "all that the thread has done so far, in order"
    READS = "the loads since the last effect, in any order"


_Values = dict[ir.Variable | _State, _Term]


class _Execution:
    """Executes one function's body symbolically.

    A loop or a labelled block is a region. A variable that it sets is a symbol inside it and another after it, and each
    symbol is defined by the values that flow into it. Only the definitions of symbols that are used count in the end.
    """

    def __init__(self, program: _Program, body: ir.Body) -> None:
        self._program = program
        self._body = body
        self._term = term = program.terms
        self._values: _Values = {each: term("parameter", at) for at, each in enumerate(body.parameters)}
        self._values |= dict.fromkeys(_State, term("start"))
        self._addresses = self._symbols("address", term("start"), (each for each in body.variables if each.in_memory))
        self._path = term("start")  # the branches around the current statement
        self._regions: dict[ir.Label, tuple[_Term, dict[ir.Variable, _Term]]] = {}  # each with its symbols afterwards
        self._definitions: defaultdict[_Term, list[_Term]] = defaultdict(list)

    def run(self) -> _Term:
        self._statements(self._body.statements)
        effects = self._effect("return")
        seen, pending = {effects}, [effects]
        while pending:
            term = pending.pop()
            inner = (*term.parts, *self._definitions.get(term, ())) if term.kind != "function" else ()
            pending += (fresh := {each for each in inner if isinstance(each, _Term)} - seen)
            seen |= fresh
        used = (each for symbol in seen for each in self._definitions.get(symbol, ()))
        return self._term("function", effects, self._term.bag("definitions", used))

    def _symbols(self, kind: str, owner: _Term, variables: Iterable[ir.Variable]) -> dict[ir.Variable, _Term]:
        """A symbol for each variable. Those of one name are told apart by their order."""
        counts: Counter[str] = Counter()
        symbols = {}
        for variable in sorted(variables, key=lambda each: each.number):
            counts[variable.name] += 1
            symbols[variable] = self._term(kind, owner, variable.name, counts[variable.name])
        return symbols

    def _effect(self, kind: str, *parts: Hashable) -> _Term:
        values = self._values
        values[_State.EFFECTS] = self._term(kind, values[_State.EFFECTS], values[_State.READS], *parts)
        values[_State.READS] = self._term("start")
        return values[_State.EFFECTS]

    def _unknown_effect(self, *parts: Hashable) -> _Term:
        """Code that was not understood may change any variable."""
        effect = self._effect("unknown", *parts)
        for variable in self._values.keys() - _State:
            self._values[variable] = self._term("changed", effect, self._values[variable])
        return effect

    def _statements(self, statements: Sequence[ir.Statement]) -> None:
        for statement in statements:
            match statement:
                case ir.Set():
                    self._assign(statement.variable, self._value(statement.value))
                case ir.If():
                    self._branch(statement)
                case ir.Loop() | ir.Block():
                    self._region(statement)
                case ir.Break():
                    self._leave(statement.label, self._term("always"))
                case _ if not is_barrier(statement):
                    self._other(statement)

    def _other(self, statement: ir.Statement) -> None:
        operands = [self._value(each) for each in walk.operands(statement)]
        options = (getattr(statement, name) for name in statement.__struct_fields__)
        parts: list[Hashable] = [*operands, *(each for each in options if isinstance(each, Enum | int | str))]
        if isinstance(statement, ir.Copy):
            parts.append(statement.shape.size)
        kind = type(statement).__name__
        effect = self._unknown_effect(*parts) if isinstance(statement, ir.Opaque) else self._effect(kind, *parts)
        if variable := walk.assigned(statement):
            self._assign(variable, effect)

    def _assign(self, variable: ir.Variable, value: _Term) -> None:
        if variable.in_memory:
            self._effect("set", self._addresses[variable], value)
        else:
            self._values[variable] = value

    def _branch(self, branch: ir.If) -> None:
        reads = self._values[_State.READS]
        condition = self._value(branch.condition)
        before, path = self._values, self._path
        then, otherwise = (self._arm(before, path, condition, *each) for each in enumerate(walk.bodies(branch)))
        undefined = self._term("undefined")
        self._path, self._values = (
            path,
            {
                each: self._term.choice(condition, then.get(each, undefined), otherwise.get(each, undefined))
                for each in then | otherwise
            },
        )
        if self._values == before:  # it held only barriers, so nothing hangs on what its condition read
            self._values[_State.READS] = reads

    def _arm(self, before: _Values, path: _Term, condition: _Term, side: int, body: list[ir.Statement]) -> _Values:
        """The values after one side of a branch. An earlier choice by the same condition is settled there."""
        self._path, self._values = self._term("path", path, condition, side), dict(before)
        for variable, value in before.items():
            if value.kind == "choice" and value.parts[0] is condition:
                chosen = value.parts[1 + side]
                assert isinstance(chosen, _Term)
                self._values[variable] = chosen
        self._statements(body)
        return self._values

    def _region(self, statement: ir.Loop | ir.Block) -> None:
        region = self._effect(type(statement).__name__, self._path)
        assigned = [each for each in self._program.structure.of(statement).assigned if not each.in_memory]
        after = self._symbols("after", region, assigned)
        self._regions[statement.label] = region, after
        if isinstance(statement, ir.Loop):
            carried = self._symbols("carried", region, assigned)
            self._define(carried, region)
            self._values.update(carried.items())
            self._statements(statement.head)
            self._leave(statement.label, self._value(statement.condition))
            self._statements([*statement.body, *statement.step])
            self._define(carried, self._effect("repeat", region))
        else:
            self._statements(statement.body)
            self._define(after, self._effect("end", region))
        self._values.update(after.items())

    def _leave(self, label: ir.Label, condition: _Term) -> None:
        region, after = self._regions[label]
        self._define(after, self._effect("leave", region, condition, self._path))

    def _define(self, symbols: dict[ir.Variable, _Term], moment: _Term) -> None:
        """At that moment, each variable's value flows into its symbol."""
        for variable, symbol in symbols.items():
            value = self._values.get(variable, self._term("undefined"))
            self._definitions[symbol].append(self._term("definition", symbol, moment, value))

    def _value(self, expression: ir.Expression) -> _Term:
        term = self._term
        match expression:
            case ir.Const():
                return term("constant", expression.type, repr(expression.value))
            case ir.Get(variable=variable) if variable.in_memory:
                return term("load", expression.type, self._values[_State.EFFECTS], self._addresses[variable])
            case ir.Get():
                return self._values.get(expression.variable, term("undefined"))
            case ir.AddressOf(target=ir.Variable() as variable):
                return self._addresses[variable]
            case ir.AddressOf(target=ir.Global() as variable):
                return term("global", variable.name, self._program.original(variable.span.location))
            case ir.FunctionAddress():
                return self._program.function(expression.function)
            case ir.Where():
                return term("coordinate", expression.coordinate)
            case ir.Apply():
                return term("apply", expression.op, expression.type, *map(self._value, expression.operands))
            case ir.Index():
                return term("index", self._value(expression.base), self._value(expression.index), expression.scale)
            case ir.Load():
                return self._load(expression)
        assert isinstance(expression, ir.Unknown)
        parts = expression.type, expression.what, self._value(expression.key)
        return self._effect("data", *parts) if expression.is_data else self._unknown_effect(*parts)

    def _load(self, load: ir.Load) -> _Term:
        """Loads between two effects may swap, but none may be repeated: another thread could write in between."""
        address = self._value(load.address)
        value = self._term("load", load.type, self._values[_State.EFFECTS], address)
        reads = self._values[_State.READS]
        earlier = [each for each in reads.parts if isinstance(each, _Term)] if reads.kind == "reads" else [reads]
        self._values[_State.READS] = self._term.bag("reads", [*earlier, value])
        return value
