"""The statements that a finding points at, and where a barrier may stand around them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from cuda_lint_ir.findings import Finding
from cuda_lint_ir.source import Location

from .._project.project import Project
from .divergence import BLOCK_BARRIER, Divergence, Parting
from .edits import offsets_of
from .statements import Code, Function, Kind, Statement

_ALSO_FOR_THE_HOST = re.compile(r"constexpr|\w*HOST\w*|__host__|\w*HD\w*")


class Place(NamedTuple):
    function: Function
    statement: Statement
    text: str  # of the finding's own span, with no spaces
    is_context: bool

    @property
    def code(self) -> Code:
        return self.function.code


class Places:
    def __init__(self, project: Project, may_edit: Callable[[str], bool]) -> None:
        self._found: list[Place] = []
        self._project = project
        self._may_edit = may_edit
        self._codes: dict[str, Code] = {}
        self._divergences: dict[Function, Divergence] = {}
        self._variables: dict[Statement, str] = {}

    def add(self, finding: Finding) -> list[Place]:
        """Gives the finding's places in its own order, leaving out those in no function that could be followed."""
        marked = [(finding.location, False), *((each.location, each.is_context) for each in finding.related)]
        places = [place for each in marked if (place := self._place(*each))]
        self._found += places
        return places

    def _place(self, at: Location, is_context: bool) -> Place | None:
        if at.path not in self._codes:
            self._codes[at.path] = Code(self._project.file(at.path))
        code = self._codes[at.path]
        start, end = offsets_of(code.source, at)
        function = code.function_at(start)
        text = "".join(code.source.text[start:end].split())
        return Place(function, function.innermost(start), text, is_context) if function else None

    def allows(self, function: Function, block: Statement, index: int, barrier: str) -> bool:
        """Whether the barrier may stand before the block's statement of this index."""
        code = function.code
        if not self._may_edit(code.source.path) or any(map(_ALSO_FOR_THE_HOST.fullmatch, code.texts(function.head))):
            return False
        is_else_if = not block.has_braces and code.words[block.first - 1 : block.first + 1] == ["else", "if"]
        most = Parting.NONE if barrier == BLOCK_BARRIER else Parting.FIXED
        return not is_else_if and self._divergence(function).before(block, index) <= most

    def variable_for(self, place: Place) -> str:
        """A name that neither the function nor another statement's fix uses."""
        function = range(place.function.head.start, place.function.body.last)
        taken = {*place.code.texts(function), *self._variables.values()}
        names = (f"staged{number if number > 1 else ''}" for number in count(1))
        return self._variables.setdefault(place.statement, next(each for each in names if each not in taken))

    def _divergence(self, function: Function) -> Divergence:
        """A helper inherits what is known at the calls that lead to it."""
        if function not in self._divergences:
            self._divergences[function] = Divergence(function)  # for recursion
            varying: set[str] = set()
            entry = Parting.NONE
            for call, opener in self._calls(function):
                outside, statement = self._divergence(call.function), call.statement
                assert statement.parent
                entry = max(entry, outside.before(statement.parent, statement.index))
                for parameter, argument in zip(function.signature[1], call.code.arguments(opener), strict=False):
                    if outside.varies(argument, statement):
                        varying.update(parameter[: parameter.index("=") if "=" in parameter else None][-1:])
            self._divergences[function] = Divergence(function, varying, entry)
        return self._divergences[function]

    def _calls(self, function: Function) -> Iterator[tuple[Place, int]]:
        name = function.signature[0]
        for call in (each for each in self._found if each.is_context and each.statement.kind is not Kind.BLOCK):
            words, end = call.code.words, call.statement.last
            for at in (at for at in call.statement.extent if words[at] == name and "(" in words[at:end]):
                yield call, words.index("(", at)
