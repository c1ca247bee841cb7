"""Tells which calls of a launcher in another file say anything about its launches.

The launcher is run with unknown arguments in any case. A caller adds to that only if it spells one out, and running
every caller in a large library would take far longer than the check itself.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from cuda_lint_ir.structs import Struct

from ..preprocess import literals
from ..preprocess.tokens import is_word
from ..semantics.call_graph import called_as
from ..syntax import keywords
from ..syntax.declarations import FunctionDeclaration
from ..syntax.stream import Run
from .compiler_pass import Pass
from .instances import Defined

PLAIN_DATA = re.compile(r"int|unsigned|long|short|char|float|double|dim3|uint|size_t|u?int\d+_t")
_SMALLEST_SIZE = 2  # a 0 or a 1 is mostly a stream, a flag or a stride
_DEEPEST_DEFINITION = 8  # variables that are each computed from the next


class Calls(Struct, frozen=True):
    spelling: list[Defined]  # the functions that give a launcher a constant, or that are a whole program
    forwarding: list[Defined]  # those that hand their own parameters on to it, so that their callers may


def calls_of(own: Pass, launchers: Collection[str]) -> Calls:
    found, names = Calls([], []), set(launchers)
    waiting = list(own.host_code(launchers).functions)
    while ready := [each for each in waiting if not names.isdisjoint(each[1].words)]:
        fresh = set()
        for defined in ready:
            function = _Function(own, defined[1])
            arguments = list(function.arguments(names))
            if defined[1].name == "main" or any(map(function.is_size, arguments)):
                found.spelling.append(defined)
            elif any(map(function.is_forwarded, arguments)):
                found.forwarding.append(defined)
                fresh.add(called_as(*defined))
        waiting = [each for each in waiting if each not in (*found.spelling, *found.forwarding)]
        if fresh <= names:
            break
        names |= fresh
    return found


class _Function:
    def __init__(self, own: Pass, declaration: FunctionDeclaration) -> None:
        assert declaration.body
        self._body = declaration.body
        self._stream = declaration.body.stream
        self._own = own
        plain = (each for each in declaration.parameters.items() if any(map(PLAIN_DATA.fullmatch, each.texts)))
        self._parameters = {word for each in plain for word in self._names(each)}

    def arguments(self, callees: Collection[str]) -> Iterator[Run]:
        """Those of each call, and the object of a method's, with what it was constructed from."""
        stream, texts = self._stream, self._stream.texts
        for at in (at for at in range(self._body.start, self._body.end) if texts[at] in callees):
            opener = stream.skip_angles(at + 1, self._body.end) if texts[at + 1] == "<" else at + 1
            yield from stream.inside(opener).items() if texts[opener] == "(" else ()
            if texts[at - 1] in (".", "->"):
                openers = (each for each in range(at, self._body.start, -1) if stream.partner.get(each) == at - 2)
                yield Run(stream, next(openers, at - 2), at - 1)

    def is_size(self, argument: Run) -> bool:
        """Whether it is computed from constants alone."""
        code = self._with_definitions(argument)
        texts = {text for run in code for text in run.texts}
        unset = {name for run in code for name in self._names(run) if not any(self._definitions(name))}
        if not texts.isdisjoint((".", "->")) or not unset <= self._own.definitions.names:
            return False
        texts.update(text for name in unset for run in self._own.definitions.of(name) for text in run.texts)
        return any(number[0] >= _SMALLEST_SIZE for text in texts if (number := literals.integer(text)))

    def is_forwarded(self, argument: Run) -> bool:
        return any(not self._parameters.isdisjoint(run.texts) for run in self._with_definitions(argument))

    def _with_definitions(self, argument: Run) -> list[Run]:
        """The argument, and what the variables in it were set to."""
        found, seen, latest = [argument], set[str](), [argument]
        for _ in range(_DEEPEST_DEFINITION):
            names = {name for run in latest for name in self._names(run)} - seen
            seen |= names
            latest = [run for name in sorted(names) for run in self._definitions(name)]
            found += latest
        return found

    def _definitions(self, name: str) -> Iterator[Run]:
        """What follows `name =`, or stands in the brackets of `Type name(...)`."""
        stream, texts, end = self._stream, self._stream.texts, self._body.end
        for at in (at for at in range(self._body.start, end) if texts[at] == name and texts[at - 1] not in (".", "->")):
            if texts[at + 1] == "=":
                yield Run(stream, at + 2, min(stream.find(each, at + 2, end) for each in (";", ",")))
            elif texts[at + 1] in ("(", "{") and (is_word(texts[at - 1]) or texts[at - 1] == ">"):
                yield stream.inside(at + 1)

    def _names(self, code: Run) -> Iterator[str]:
        texts = (each for each in code.texts if is_word(each) and each not in keywords.RESERVED)
        return (each for each in texts if not PLAIN_DATA.fullmatch(each))
