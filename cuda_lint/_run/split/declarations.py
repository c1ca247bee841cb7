"""Lists a translation unit's functions, classes and variables, and finds the names that declarators declare."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from cuda_lint_grammar.preprocess.tokens import Token, is_word, lex
from cuda_lint_grammar.syntax import declarations as syntax
from cuda_lint_grammar.syntax import keywords, splitter
from cuda_lint_grammar.syntax.stream import Run, Stream
from cuda_lint_ir.source import Source

EXECUTION_SPACES = frozenset({"__global__", "__device__", "__host__"})


class Function(NamedTuple):
    declaration: syntax.FunctionDeclaration
    namespaces: tuple[str, ...]
    classes: tuple[syntax.RecordDeclaration, ...]  # that it is written in, outermost first


class Variable(NamedTuple):
    name: str
    declaration: syntax.ObjectDeclaration
    namespaces: tuple[str, ...]


class Declarations:
    """The functions, variables and classes of a translation unit. Each list is in the order of the source."""

    def __init__(self, stream: Stream) -> None:
        self.functions: list[Function] = []
        self.variables: list[Variable] = []  # of namespaces
        self.classes: dict[str, syntax.RecordDeclaration] = {}  # by plain name
        self._read(splitter.outline(stream.whole), (), ())
        self.functions.sort(key=lambda each: each.declaration.extent.start)
        self.variables.sort(key=lambda each: each.declaration.tokens.start)

    def _read(
        self, outline: syntax.Outline, namespaces: tuple[str, ...], classes: tuple[syntax.RecordDeclaration, ...]
    ) -> None:
        qualified = (each for each in chain(*outline.qualified.values()) if each.home is outline)
        self.functions += (Function(each, namespaces, classes) for each in qualified)
        for name, declarations in outline.names.items():
            for each in declarations:
                if isinstance(each, syntax.FunctionDeclaration):
                    self.functions.append(Function(each, namespaces, classes))
                elif isinstance(each, syntax.Outline):
                    self._read(each, (*namespaces, name), classes)
                elif isinstance(each, syntax.RecordDeclaration) and each.body:
                    self.classes.setdefault(name, each)
                    self._read(splitter.outline(each.body, each), namespaces, (*classes, each))
                elif isinstance(each, syntax.ObjectDeclaration) and not classes:
                    self.variables.append(Variable(name, each, namespaces))

    def owner(self, function: Function) -> syntax.RecordDeclaration | None:
        """The class that a function is a member of."""
        if qualifier := function.declaration.qualifier:
            return self.classes.get(splitter.last_name(qualifier))
        return function.classes[-1] if function.classes and "friend" not in function.declaration.specifiers else None

    def specifiers(self, function: Function) -> frozenset[str]:
        """A member's definition outside its class need not repeat those that its declarations inside agree on."""
        declaration, owner = function.declaration, self.owner(function)
        inside = members(owner).get(declaration.name, ()) if owner and declaration.qualifier else ()
        agreed = [each.specifiers for each in inside if isinstance(each, syntax.FunctionDeclaration)]
        return declaration.specifiers.union(frozenset.intersection(*agreed) if agreed else ())

    def runs_on_host(self, function: Function) -> bool:
        specifiers = self.specifiers(function)
        return "__host__" in specifiers or specifiers.isdisjoint(EXECUTION_SPACES)


def members(record: syntax.RecordDeclaration) -> dict[str, list[syntax.Declaration]]:
    return splitter.outline(record.body, record).names if record.body else {}


def spelled(run: Run) -> str:
    """The tokens on one line."""
    return "".join(run.stream.texts[at] + " " * (not run.stream.touches(at)) for at in range(run.start, run.end))


def written_at(place: Token, code: str) -> list[Token]:
    """The tokens of some code of ours, as if a macro at `place` had made them."""
    lexed = lex(Source("", code, is_library=True), 0, len(code))
    return [Token(each.text, place.source, place.start, place.end, each.span) for each in lexed]


def parameters(run: Run) -> Iterator[Run]:
    """The items of a parameter list."""
    return (each for each in run.items() if each.texts != ["void"])


def after_type(run: Run) -> int | None:
    """The index after the specifiers that start a declaration, or None if they name no type."""
    stream, at, end = run
    texts, has_type = stream.texts, False
    while (at := stream.skip_attributes(at)) < end:
        if texts[at] in keywords.BUILTIN_TYPES:
            at, has_type = at + 1, True
        elif texts[at] in keywords.SPECIFIERS or texts[at] in keywords.TYPE_PREFIXES:
            at += 1
        elif has_type:
            break
        elif texts[at] in keywords.DECLTYPES or texts[at] == "::" or stream.is_name(at):
            at, has_type = _after_name(stream, at, end), True
        else:
            break
    return min(at, end) if has_type else None


def _after_name(stream: Stream, at: int, end: int) -> int:
    texts = stream.texts
    while True:
        at += texts[at] == "::"
        at += texts[at] == "template"
        at = stream.skip(at + 1) if texts[at] in keywords.DECLTYPES else at + 1
        if texts[at] == "<" and (after := stream.skip_angles(at, end)) > at + 1:
            at = after
        if texts[at] != "::" or not is_word(texts[at + 1]):
            return at


def declared_name(declarator: Run) -> int | None:
    """The index of the name in a declarator such as `* const p = 0` or `(*rows)[4]`."""
    stream, at, end = declarator
    texts = stream.texts
    while (at := stream.skip_attributes(at)) < end:
        if stream.is_name(at):
            return at if at + 1 == end or texts[at + 1] in _AFTER_NAME else None
        is_nested = texts[at] == "(" and texts[at + 1] in ("*", "&") and texts[stream.skip(at)] in ("(", "[")
        if not (is_nested or texts[at] in _BEFORE_NAME):
            return None
        at += 1
    return None


def parameter_name(parameter: Run) -> int | None:
    """The index of a parameter's name, if it has one."""
    at = after_type(parameter)
    return None if at is None else declared_name(parameter._replace(start=at))


_BEFORE_NAME = keywords.CV | {"*", "&", "&&", "..."}
_AFTER_NAME = frozenset({"=", "(", "{", "[", ")", ":", ";", ",", "__attribute__"})
