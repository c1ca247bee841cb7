"""The statements that a finding points at, and where a barrier may stand around them."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from cuda_lint_ir.findings import Finding
from cuda_lint_ir.source import Location

from .._project.project import Project
from .edits import offsets_of
from .statements import Code, Function, Statement, StatementKind

# What a missing header's macro for `__host__ __device__` tends to be called. The IR knows of the defined ones.
_HOST_MACRO = re.compile(r"\w*(HOST|HD)\w*")


class Place(NamedTuple):
    """A statement that a finding points at."""

    function: Function
    statement: Statement
    text: str  # of the finding's own span, with no spaces
    is_context: bool

    @property
    def code(self) -> Code:
        return self.function.code


class Places:
    def __init__(self, project: Project, may_edit: Callable[[str], bool]) -> None:
        self._project = project
        self._may_edit = may_edit
        self._codes: dict[str, Code] = {}
        self._variables: dict[tuple[Statement, str], str] = {}

    def of(self, finding: Finding) -> list[Place]:
        """Gives the finding's places in its own order, leaving out those in no function that could be followed."""
        marked = [(finding.location, False), *((each.location, each.is_context) for each in finding.related)]
        return [place for each in marked if (place := self._place(*each))]

    def _place(self, at: Location, is_context: bool) -> Place | None:
        if at.path not in self._codes:
            self._codes[at.path] = Code(self._project.file(at.path))
        code = self._codes[at.path]
        start, end = offsets_of(code.source, at)
        function = code.function_at(start)
        text = "".join(code.source.text[start:end].split())
        return Place(function, function.innermost(start), text, is_context) if function else None

    def allows(self, function: Function, block: Statement) -> bool:
        """Whether a barrier may be proposed in a block. The IR decides later whether all threads reach it."""
        code = function.code
        is_else_if = not block.has_braces and code.words[block.first - 1 : block.first + 1] == ["else", "if"]
        is_for_the_host = any(map(_HOST_MACRO.fullmatch, code.texts(function.head)))
        return self._may_edit(code.source.path) and not (is_else_if or is_for_the_host or function.has_conditional_jump)

    def allows_declaration(self, function: Function, block: Statement) -> bool:
        """Whether a variable may be declared in a block as well. No `case` or `goto` may jump over one."""
        is_in_switch = block.parent is not None and block.parent.kind is StatementKind.SWITCH
        return self.allows(function, block) and not is_in_switch and "goto" not in function.words

    def new_name(self, place: Place, stem: str) -> str:
        """A name for a variable that neither the function nor another statement's fix uses."""
        taken = {*place.function.words, *self._variables.values()}
        names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
        return self._variables.setdefault((place.statement, stem), next(each for each in names if each not in taken))
