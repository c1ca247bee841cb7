"""The evaluator's state: where it is, under which conditions, and what it has recorded."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from itertools import count
from typing import NamedTuple, Protocol

from cuda_lint_grammar.written import KERNEL_KEYWORD
from cuda_lint_ir.source import Source, Span
from cuda_lint_ir.structs import Struct, field

from ..sources import Position
from ..text import Text
from . import terms
from .parsing import Script
from .relevance import Relevance
from .terms import Choice, Path, Term, Unknown, Value
from .values import ABSENT, Array, Contents, Function, Instance, Kernel, Program, Scope, contained

_LONGEST_NAME = 40  # characters of an expression that a message quotes


class Files(Protocol):
    """The project, as the evaluator sees it."""

    def module(self, stem: str) -> Source | None:
        """The Python module at a path that lacks `.py` or `/__init__.py`."""

    def find_module(self, name: str, importer: str) -> str | None:
        """The stem of the module that an absolute import means."""

    def read(self, name: str, reader: str) -> Text | None:
        """The file whose path is or ends with `name`."""


class OutOfSteps(Exception):
    """The evaluation has used up its budget."""


class State(NamedTuple):
    """One way to get to a place in a function."""

    path: Path
    variables: dict[str, Value]


class Exits(Struct):
    """The states in which the running function or loop has been left early."""

    returns: list[State] = field(default_factory=list)
    breaks: list[State] = field(default_factory=list)
    continues: list[State] = field(default_factory=list)


class Records(Struct):
    """What an evaluation has found."""

    programs: list[Program] = field(default_factory=list)
    texts: dict[Text, None] = field(default_factory=dict)  # each string with a kernel that a variable has held
    escaped: dict[Text, None] = field(default_factory=dict)  # those that went to code that is out of sight
    called: set[Position] = field(default_factory=set)  # where the functions that ran are defined
    is_cut_short: bool = False


class Machine:
    def __init__(self, files: Files, script: Script, relevance: Relevance) -> None:
        self.relevance = relevance
        self.files = files
        self.script = script
        self.scope = Scope()
        self.path: Path = ()
        self.is_live = True  # no `return`, `raise`, `break` or `continue` has ended this path
        self.exits = Exits()
        self.records = Records()
        self.steps_left = 0
        self.stack: list[Function] = []
        self.called: set[ast.AST] = set()
        self.functions: dict[ast.AST, Function] = {}  # each that has been defined
        self.modules: dict[str, Scope] = {}  # by stem
        self.own_scripts: list[Script] = []
        self.instances: list[Instance] = []
        self.is_in_loop = False
        self.is_probing = False  # a loop catches the failure of a launch, as when it tries sizes in turn
        self.general_trip: Path = ()  # the path into the innermost trip that stands for many
        self.launch_count = 0
        self.expects_failure = False
        self.literals: dict[ast.AST, list[Text | Span]] = {}
        self._epochs = count(1)
        self.epoch = 0  # a stretch of the run in which every use of an array is seen, in order

    def step(self) -> None:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise OutOfSteps

    def span(self, node: ast.expr | ast.stmt) -> Span:
        return self.script.span(node)

    def unknown(self, node: ast.expr, made_from: Text | None = None) -> Unknown:
        """A new unknown, named after the expression that gives it."""
        words = " ".join(self.span(node).text[: 4 * _LONGEST_NAME].split())
        return Unknown(words if len(words) <= _LONGEST_NAME else f"{words[:_LONGEST_NAME]}...", made_from=made_from)

    @contextmanager
    def changed(self, **attributes: object) -> Iterator[None]:
        """Sets some of its own attributes for a while."""
        old = {name: getattr(self, name) for name in attributes}
        vars(self).update(attributes)
        try:
            yield
        finally:
            vars(self).update(old)

    def new_epoch(self) -> int:
        return next(self._epochs)

    @property
    def state(self) -> State:
        return State(self.path, dict(self.scope.variables))

    def leave(self, exits: list[State] | None = None) -> None:
        """Ends this path. It goes on where the states in `exits` are joined."""
        if exits is not None:
            exits.append(self.state)
        self.is_live = False

    def resume(self, states: Iterable[State]) -> None:
        """Goes on from any of the states, which are in the order in which their paths parted."""
        ordered = list(states)[::-1]
        self.is_live = bool(ordered)
        if ordered:
            self.path, self.scope.variables = reduce(lambda later, earlier: _joined(earlier, later), ordered)

    def assume(self, condition: Value) -> None:
        condition = terms.decided(condition, self.path)
        self.is_live &= condition is not False
        self.path += terms.conjuncts(condition) if self.is_live else ()

    def branch(self, condition: Value, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        """Runs the arms that the condition allows, joins their states, and gives the value of either."""
        condition = terms.decided(condition, self.path)
        if isinstance(condition, bool):
            return then() if condition else otherwise()
        start, states, results = self.state, [], []
        for holds, arm in (condition, then), (terms.negated(condition), otherwise):
            self.path, self.scope.variables, self.is_live = (*start.path, holds), dict(start.variables), True
            self.path += tuple(each for each in terms.conjuncts(holds) if each is not holds)
            result = arm()
            if self.is_live:
                implied = len(start.path) + 1 + sum(each is not holds for each in terms.conjuncts(holds))
                states.append(State((*start.path, holds, *self.path[implied:]), self.scope.variables))
                results.append(result)
        self.resume(states)
        return terms.choice(condition, *results) if results[1:] else next(iter(results), None)

    def for_each(self, value: Value, use: Callable[[Value], Value]) -> Value:
        """Applies `use` to each alternative of a value, under the condition for that one."""
        if not isinstance(value, Choice):
            return use(value)
        self.step()
        return self.branch(
            value.condition, lambda: self.for_each(value.then, use), lambda: self.for_each(value.otherwise, use)
        )

    def for_each_of(self, values: tuple[Value, ...], use: Callable[..., Value], *chosen: Value) -> Value:
        """Applies `use` to each combination of the values' alternatives."""
        if not values:
            return use(*chosen)
        return self.for_each(values[0], lambda each: self.for_each_of(values[1:], use, *chosen, each))

    def written(self, born: Path, new: Value, old: Value) -> Value:
        """What an object that was made on the path `born` holds after a write on the current one."""
        if len(born) < len(self.general_trip) and isinstance(new, int | float | Term):
            return Unknown("a value that a loop changes")
        return terms.choice(terms.all_of(each for each in self.path if each not in born), new, old)

    def note(self, value: Value) -> None:
        """Remembers a string that holds a kernel, in case its way to the compiler is lost."""
        if not isinstance(value, Text):
            return
        arms = (arm for each in value.holes for arm in terms.alternatives(each.hole) if isinstance(arm, Text))
        if KERNEL_KEYWORD in value.string or any(each in self.records.texts for each in arms):
            self.records.texts[value] = None

    def touch(self, value: Value) -> None:
        """Forgets the contents of the arrays in a value."""
        for each in contained(value):
            if isinstance(each, Array):
                each.contents = Contents.UNKNOWN

    def escape(self, value: Value) -> Text | None:
        """Hands a value to code that is out of sight. Gives a CUDA source that is in it."""
        self.touch(value)
        sources = []
        for each in contained(value):
            if isinstance(each, Kernel | Program):
                (each.program if isinstance(each, Kernel) else each).has_unseen_launches = True
            elif isinstance(each, Text) and KERNEL_KEYWORD in each.string:
                self.records.escaped[each] = None
                sources.append(each)
        return sources[0] if len(sources) == 1 else None


def _joined(one: State, other: State) -> State:
    shared = 0
    while shared < min(len(one.path), len(other.path)) and one.path[shared] == other.path[shared]:
        shared += 1
    own, others = one.path[shared:], other.path[shared:]
    condition = terms.all_of(own)
    if own and others and own[0] == terms.negated(others[0]):
        condition = own[0]
        rest = [terms.any_of((terms.negated(each[0]), terms.all_of(each[1:]))) for each in (own, others)]
    else:
        rest = [terms.any_of((condition, terms.all_of(others)))]
    variables = dict(other.variables)
    for name, value in one.variables.items():
        # A path on which a variable is not set would fail at its use, so it need not be told apart.
        if (rival := variables.get(name, ABSENT)) is not value:
            variables[name] = value if rival is ABSENT else terms.choice(condition, value, rival)
    return State((*one.path[:shared], *(each for each in rest if each is not True)), variables)
