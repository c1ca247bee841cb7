"""Finds the local names that are in scope at a place in a function, from its tokens alone.

The host's compiler knows what they mean. We only have to tell it which to hand over with a lambda.
"""

from __future__ import annotations

import re
from enum import Enum, auto

from cuda_lint_grammar.syntax import keywords
from cuda_lint_grammar.syntax.stream import Run

from .declarations import after_type, declared_name, parameter_name, parameters

_HEADED = frozenset({"if", "for", "while", "switch", "catch"})
_INTEGER_WORD = re.compile(r"bool|char|short|int|long|(un)?signed|std|::|s?size_t|u?int(\d+_t)?|ptrdiff_t")


class Meaning(Enum):
    VARIABLE = auto()
    CONSTANT = auto()  # an integer that can be a template argument
    TYPE = auto()


class LocalNames:
    """Gathers what is declared on the way to the token at `target`."""

    def __init__(self, target: int) -> None:
        self.meanings: dict[str, Meaning] = {}
        self.usings: list[str] = []  # the directives and declarations that bring other names in
        self._target = target

    def add_template_parameters(self, header: Run) -> None:
        for item in header.items():
            is_type = item.texts[0] in ("class", "typename")
            name = declared_name(item._replace(start=item.start + 1)) if is_type else None
            is_type, name = name is not None, name or parameter_name(item)
            if name and item.stream.texts[name - 1] != "...":
                self.meanings[item.stream.texts[name]] = Meaning.TYPE if is_type else Meaning.CONSTANT

    def add_parameters(self, run: Run) -> None:
        for name in filter(None, map(parameter_name, parameters(run))):
            self.meanings[run.stream.texts[name]] = Meaning.VARIABLE

    def add_statements(self, run: Run) -> None:
        """For a run that holds the target."""
        stream, at, end = run
        while (stop := _statement_end(Run(stream, at, end))) <= self._target:
            self._declare(Run(stream, at, stop))
            at = stop
        word = stream.texts[at]
        if word == "{":
            self.add_statements(stream.inside(at))
        elif word not in _HEADED:
            self._declare(Run(stream, at, stop))
            self._add_expression(Run(stream, at, stop))
        else:
            header = stream.inside(stream.find("(", at, stop))
            self._add_header(header)
            if self._target < header.end:
                self._add_expression(header)
            else:
                self.add_statements(Run(stream, header.end + 1, stop))

    def _add_header(self, header: Run) -> None:
        """A condition declares a name only with an initialiser, unlike the `a * b` or `a && b` that may stand there."""
        stream, at, end = header
        is_catch = stream.texts[at - 2] == "catch"
        while at < end:
            part = Run(stream, at, stream.find(";", at, end))
            if is_catch or not {"=", ":", "{"}.isdisjoint(part.texts) or (at == header.start and part.end < end):
                self._declare(part)
            at = part.end + 1

    def _add_expression(self, run: Run) -> None:
        """Enters the lambdas around the target."""
        stream, at, _ = run
        captures = None
        while stream.skip(at) <= self._target:
            captures = at if stream.texts[at] == "[" else captures
            at = stream.skip(at)
        if at == self._target:
            return
        if stream.texts[at] != "{" or captures is None:
            self._add_expression(stream.inside(at))
            return
        for item in stream.inside(captures).items():
            if "=" in item.texts[1:]:
                self.meanings[item.texts[item.texts[0] == "&"]] = Meaning.VARIABLE
        if (opener := stream.find("(", captures, at)) < at:
            self.add_parameters(stream.inside(opener))
        self.add_statements(stream.inside(at))

    def _declare(self, statement: Run) -> None:
        stream, start, end = statement
        texts = stream.texts
        end -= texts[end - 1] == ";"
        if texts[start] == "using" and texts[start + 2] == "=":
            self.meanings[texts[start + 1]] = Meaning.TYPE
        elif texts[start] in ("using", "namespace"):
            self.usings.append(" ".join(statement.texts))
        elif (at := after_type(Run(stream, start, end))) is not None:
            specifiers = set(texts[start:at])
            if texts[bindings := at + (texts[at] in ("&", "&&"))] == "[" and "auto" in specifiers:
                self.meanings |= {each.texts[0]: Meaning.VARIABLE for each in stream.inside(bindings).items()}
            for item in Run(stream, at, end).items():
                if (name := declared_name(item)) is None or item.end > self._target:
                    break
                self.meanings[texts[name]] = self._meaning(specifiers, item, name)

    def _meaning(self, specifiers: set[str], declarator: Run, name: int) -> Meaning:
        if "typedef" in specifiers:
            return Meaning.TYPE
        stream, initializer = declarator.stream, range(name + 1, declarator.end)
        is_integer = name == declarator.start and all(map(_INTEGER_WORD.fullmatch, specifiers - keywords.SPECIFIERS))
        if not is_integer or stream.texts[name + 1] not in ("=", "{", "("):
            return Meaning.VARIABLE
        is_known = all(
            self.meanings.get(stream.texts[at]) is Meaning.CONSTANT
            for at in initializer
            if stream.texts[at].isidentifier() or "." in stream.texts[at]
        )
        return (
            Meaning.CONSTANT if "constexpr" in specifiers or ("const" in specifiers and is_known) else Meaning.VARIABLE
        )


def _statement_end(run: Run) -> int:
    """The index after the first statement. A label, or a word such as `else`, counts as one of its own."""
    stream, at, end = run
    word = stream.texts[at]
    if word == "{":
        return stream.skip(at)
    if word in _HEADED:
        return _statement_end(Run(stream, stream.skip(stream.find("(", at, end)), end))
    if word in ("else", "do", "try"):
        return at + 1
    is_label = word == "case" or stream.texts[at + 1] == ":"
    return min(stream.find(":" if is_label else ";", at, end) + 1, end)
