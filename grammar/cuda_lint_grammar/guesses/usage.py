"""What the text of a template asks of its parameters. It lowers nothing.

A library keeps a parameter's name as it hands the argument down, so the templates that the code names count too.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ..syntax.stream import Run

if TYPE_CHECKING:
    from ..semantics.call_graph import CallGraph
    from ..syntax.declarations import FunctionDeclaration

_MOST_CALLEES = 150
_SHORTEST_SHARED_NAME = 4  # a `T` of one template says nothing of another's
_DECORATIONS = frozenset({"const", "volatile", "&", "&&", "*", "__restrict__", "__restrict"})
_AFTER_VARIABLE = frozenset({",", ")", ";", "=", "(", "{"})


class Usage:
    def __init__(self, code: Run, calls: CallGraph) -> None:
        self._code = code
        self._calls = calls
        self._members: dict[str, frozenset[str]] = {}

    def own_members(self, parameter: str) -> set[str]:
        """Those that the code names in the type, or in a variable of it."""
        return _members_in(self._code, parameter)

    def members(self, parameter: str) -> frozenset[str]:
        """Likewise, with those that its callees name."""
        if parameter not in self._members:
            callees = self._callees if len(parameter) >= _SHORTEST_SHARED_NAME and self._is_class(parameter) else ()
            code = [self._code, *(each.extent for each in callees)]
            self._members[parameter] = frozenset().union(*(_members_in(each, parameter) for each in code))
        return self._members[parameter]

    def _is_class(self, parameter: str) -> bool:
        """Whether it may be one. A type that the code only points to is one of numbers."""
        texts = self._code.texts
        uses = (at for at, text in enumerate(texts[:-1]) if text == parameter)
        return bool(self.own_members(parameter)) or not any(texts[at + 1] == "*" for at in uses)

    def is_two_bytes(self, parameter: str) -> bool:
        """Whether an assertion says so, as code for tensor cores does."""
        name = parameter.rstrip("_")
        claim = f"static_assert ( sizeof ( {name} ) == 2"
        callees = self._callees if len(name) >= _SHORTEST_SHARED_NAME else ()
        code = [self._code, *(each.extent for each in callees if name in each.words and "static_assert" in each.words)]
        return any(f"{claim} {end}" in " ".join(each.texts) for each in code for end in ",)")

    @property
    def has_assertions(self) -> bool:
        """Whether any of its callees has one."""
        return any("static_assert" in each.words for each in self._callees)

    @cached_property
    def _callees(self) -> Sequence[FunctionDeclaration]:
        """The function templates that the code leads to, nearest first."""
        found: list[FunctionDeclaration] = []
        seen: set[str] = set()
        pending = [frozenset(self._code.texts)]
        for words in pending:
            fresh = [each for word in sorted(words - seen) for each in self._calls.definitions(word) if each.templates]
            seen |= words
            found += fresh
            pending += (each.words for each in fresh)
            if len(found) >= _MOST_CALLEES:
                break
        return found


def _members_in(code: Run, type: str) -> set[str]:
    stream, texts = code.stream, code.texts
    found: set[str] = set()
    if type not in texts:
        return found
    depths: dict[str, int] = {}  # of the pointers between each variable and an object of the type
    texts += ["", "", ""]
    for at, text in enumerate(texts):
        after = at + 1
        if text == type and texts[after] == "::":
            found.add(texts[after + 1 + (texts[after + 1] == "template")])
        elif text == type:
            while texts[after] in _DECORATIONS:
                after += 1
            if stream.is_name(code.start + after) and texts[after + 1] in _AFTER_VARIABLE:
                depths[texts[after]] = texts[at:after].count("*")
        elif text in depths and texts[at - 1] not in (".", "->", "::"):
            depth = depths[text]
            while texts[after] == "[":
                after, depth = stream.skip(code.start + after) - code.start, depth - 1
            if (texts[after], depth) in ((".", 0), ("->", 1)):
                found.add(texts[after + 1 + (texts[after + 1] == "template")])
    return found
