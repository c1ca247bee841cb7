"""Which declarations and macros some code depends on. It goes by names alone, so it is cheap and errs towards yes."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cached_property
from itertools import chain
from operator import attrgetter

from cuda_lint_ir.structs import Struct

from ..preprocess.files import Piece
from ..preprocess.preprocessor import Preprocessor
from ..semantics.unit import Unit
from ..syntax import declarations as syntax
from ..syntax.stream import Run

_TEXT = attrgetter("text")


class Dependencies(Struct, frozen=True):
    """What some code may depend on, through declarations, macros and conditionals."""

    words: set[str]  # as they are written, and as macros made them
    paths: set[str]  # of the files that define them, and of those that include these
    code: list[Run]


class Definitions:
    """The declarations of one pass by name. Kernels are left out, since to launch one is not to depend on its code."""

    def __init__(self, unit: Unit, preprocessor: Preprocessor) -> None:
        self._unit = unit
        self._preprocessor = preprocessor
        self._names_in: dict[Run, Set[str]] = {}
        self._written: dict[Run | Piece, set[str]] = {}
        self._hashes: dict[Run, int] = {}

    @property
    def names(self) -> Set[str]:
        return self._declarations.keys()

    def of(self, name: str) -> list[Run]:
        return self._declarations.get(name, [])

    def used(self, code: Iterable[Run]) -> set[Run]:
        """The code, and the declarations that it depends on once its macros are expanded."""
        return self._closure(code, self._declared_in)

    def fingerprint(self, code: Iterable[Run]) -> frozenset[int]:
        """A hash for each declaration that the code depends on. A unit whose hashes another has too adds nothing."""
        runs = self.used(code)
        for run in runs - self._hashes.keys():
            self._hashes[run] = hash(tuple(run.texts))
        return frozenset(map(self._hashes.__getitem__, runs))

    def host_view(self, code: Iterable[Run]) -> set[tuple[str, ...]]:
        """The tokens that host code depends on, less the functions that only the device runs."""
        texts = list(self._unit.stream.texts)
        for _, each in self._unit.calls.functions:
            if each.runs_on_device and each.specifiers.isdisjoint({"__host__", "constexpr"}):
                texts[each.extent.start : each.extent.end] = [""] * (each.extent.end - each.extent.start)
        runs = self._closure(code, lambda run: self._declarations.keys() & texts[run.start : run.end])
        return {tuple(filter(None, texts[run.start : run.end])) for run in runs} - {()}

    def dependencies(self, code: Iterable[Run | Piece]) -> Dependencies:
        found = Dependencies(set(), set(), [])
        pending: list[Run | Piece] = list(code)
        starts = set(pending)
        seen = set(pending)
        while pending:
            item = pending.pop()
            words, around = self._words_of(item), self._piece_at(item)
            if isinstance(item, Run):
                found.code.append(item)
            if around and item not in starts:  # a conditional may have chosen it over another definition
                words = words | self._conditions_of(around)
            found.paths.update(each.source.path for each in self._inclusion(around))
            for word in words - found.words:
                fresh = {*self._declarations.get(word, ()), *self._macros.get(word, ())} - seen
                seen |= fresh
                pending += fresh
            found.words.update(words)
        return found

    def default_of(self, name: str) -> Piece | None:
        """The `#define` that gave the macro its value under a conditional that tests it, as `#ifndef TILE` does."""
        read = (each for each in self._macros.get(name, ()) if each in self._preprocessor.pieces_read)
        values = (each for each in read if each.macro and each.macro.is_value)
        return next((each for each in values if each.parent and name in map(_TEXT, each.parent.tokens)), None)

    def may_precede(self, header: str, piece: Piece) -> bool:
        """Whether some of the header was read before the piece."""
        order, path = list(self._preprocessor.included), piece.source.path
        around = self._inclusion(self._preprocessor.included_by.get(header))
        return order.index(header) <= order.index(path) or any(each.source.path == path for each in around)

    def macros_naming(self, names: Set[str]) -> set[str]:
        """The macros through which code can use one of the names."""
        found: set[str] = set()
        while names := {
            name
            for name, pieces in self._macros.items()
            if name not in found
            for piece in pieces
            if piece.macro and not names.isdisjoint(piece.macro.words)
        }:
            found |= names
        return found

    def _closure(self, code: Iterable[Run], names_in: Callable[[Run], Set[str]]) -> set[Run]:
        found, seen = set(code), set[str]()
        pending = list(found)
        while pending:
            names = names_in(pending.pop()) - seen
            seen |= names
            fresh = {run for name in names for run in self._declarations[name]} - found
            found |= fresh
            pending += fresh
        return found

    def _declared_in(self, run: Run) -> Set[str]:
        if run not in self._names_in:
            self._names_in[run] = self._declarations.keys() & run.texts
        return self._names_in[run]

    @cached_property
    def _declarations(self) -> dict[str, list[Run]]:
        """A method counts as a part of its class, wherever it is defined."""
        found: defaultdict[str, list[Run]] = defaultdict(list)
        whole = self._unit.outline
        for name, declarations in chain.from_iterable(each.names.items() for each in outlines(whole)):
            found[name] += (run for each in declarations for run in _code_of(each))
        namespaces = {name for each in outlines(whole) for name, held in each.names.items() if _has_namespace(held)}
        for (owner, name), functions in whole.qualified.items():
            found[name if owner in namespaces else owner] += (run for each in functions for run in _code_of(each))
        for (owner, _), members in whole.members.items():
            found[owner] += (each.initializer for each in members)
        return dict(found)

    @cached_property
    def _macros(self) -> dict[str, list[Piece]]:
        """The `#define` lines of every branch, since another `-D` may choose another one."""
        found = defaultdict(list)
        for piece in (each for file in self._preprocessor.included.values() for each in file.pieces):
            if piece.directive == "define" and piece.macro:
                found[piece.macro.name].append(piece)
        return dict(found)

    def _words_of(self, item: Run | Piece) -> set[str]:
        if isinstance(item, Piece):
            return set(item.macro.words if item.directive == "define" and item.macro else map(_TEXT, item.tokens))
        if item not in self._written:
            self._written[item] = words = set(item.texts)
            source, start, end, _ = item.span
            for piece in file.pieces_in(start, end) if (file := self._preprocessor.included.get(source.path)) else ():
                first, last = (bisect_left(piece.tokens, each, key=attrgetter("start")) for each in (start, end))
                words.update(map(_TEXT, piece.tokens[first:last]))
        return self._written[item]

    def _piece_at(self, item: Run | Piece) -> Piece | None:
        if isinstance(item, Piece):
            return item
        first = item.stream.tokens[min(item.start, len(item.stream.tokens) - 1)]
        file = self._preprocessor.included.get(first.source.path)
        return next(iter(file.pieces_in(first.start, first.end)), None) if file else None

    def _inclusion(self, piece: Piece | None) -> Iterator[Piece]:
        """The piece, and the `#include` lines that led to its file."""
        while piece:
            yield piece
            piece = self._preprocessor.included_by.get(piece.source.path)

    def _conditions_of(self, piece: Piece) -> set[str]:
        """The words of the conditionals that decide whether the piece is read."""
        if piece not in self._written:
            tests = (test for each in self._inclusion(piece) for branch in each.branches for test in branch.chain)
            self._written[piece] = {token.text for test in tests for token in test.tokens}
        return self._written[piece]


def outlines(outline: syntax.Outline) -> Iterator[syntax.Outline]:
    """A namespace, and those inside it at any depth."""
    yield outline
    for each in chain.from_iterable(outline.names.values()):
        if isinstance(each, syntax.Outline):
            yield from outlines(each)


def _has_namespace(declarations: Iterable[syntax.Declaration]) -> bool:
    return any(isinstance(each, syntax.Outline) for each in declarations)


def _code_of(declaration: syntax.Declaration) -> list[Run]:
    parts: Iterable[Run | None] = ()
    match declaration:
        case syntax.FunctionDeclaration() if "__global__" not in declaration.specifiers:
            parts = [declaration.extent]
        case syntax.RecordDeclaration():
            parts = [declaration.template, declaration.arguments, declaration.bases, declaration.body]
        case syntax.EnumDeclaration():
            parts = declaration.enumerators.values()
        case syntax.ObjectDeclaration():
            parts = [declaration.template, declaration.tokens]
        case syntax.AliasDeclaration():
            parts = [declaration.template, declaration.target]
        case syntax.ConceptDeclaration():
            parts = [declaration.condition]
    return [each for each in parts if each is not None and not each.is_empty]
